//! Runs other compilers' code on the emulator. That code works on real GPUs, so a wrong result or
//! an alarm is the emulator's fault. With its waits or hazard cures taken out, it must be stopped.

pub mod aco;
pub mod clang;
pub mod images;
mod sabotage;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use realgar_device::Program;
use realgar_isa::{Hazard, Target};

pub use self::sabotage::Cure;
use crate::targets::Targets;

const COMMON_HAZARDS: Hazard = (Hazard::WAIT_STATES.union(Hazard::VECTOR_MEMORY_SGPR_READ))
    .union(Hazard::LANE_MASK_WRITE)
    .union(Hazard::SGPR_READ_TRACKING);

type Runner = Box<dyn Fn(&[Program]) -> Result<(), realgar_script::Error>>;

/// A test, compiled.
pub struct Test {
    programs: Vec<Program>,
    run: Runner,
}

#[derive(clap::Args)]
pub struct Suite {
    #[arg(required = true)]
    tests: Vec<PathBuf>,
    /// How many may fail to compile or to pass, on each GPU and in each wave size
    #[arg(long, default_value_t = 0)]
    exceptions: usize,
    #[command(flatten)]
    targets: Targets,
}

impl Test {
    /// Gives the cures without which the emulator stops.
    fn check(&self, target: Target) -> Result<Vec<Cure>> {
        (self.run)(&self.programs)?;
        let is_missed = |cure: &Cure| {
            let broken: Vec<Program> =
                self.programs.iter().map(|each| cure.take_out(each, target)).collect();
            (self.run)(&broken).is_err_and(|error| cure.is_named_by(&error.to_string()))
        };
        Ok(Cure::ALL.into_iter().filter(is_missed).collect())
    }
}

impl Suite {
    pub fn check(&self, compile: impl Fn(&Path, Target) -> Result<Test> + Sync) -> Result<()> {
        let (mut hazards, mut fewest) = (0, self.tests.len());
        for target in self.targets.iter() {
            let check = |path: &PathBuf| {
                let outcome = compile(path, target).and_then(|test| test.check(target));
                outcome
                    .inspect_err(|error| println!("{target}: {}: {error:#}", path.display()))
                    .ok()
            };
            let passed: Vec<Vec<Cure>> = self.tests.par_iter().filter_map(check).collect();
            let stopped =
                Cure::ALL.map(|cure| passed.iter().filter(|missed| missed.contains(&cure)).count());
            println!(
                "{target}: {} of {} pass; with their waits taken out {} are stopped, \
                 and with their hazard cures {}",
                passed.len(),
                self.tests.len(),
                stopped[0],
                stopped[1]
            );
            fewest = fewest.min(passed.len());
            ensure!(stopped[0] > 0, "the emulator does not notice missing waits");
            hazards += stopped[1];
        }
        ensure!(fewest + self.exceptions >= self.tests.len(), "too few pass");
        // Some GPUs have no hazard that such code meets.
        let has_hazards =
            self.targets.iter().any(|target| target.gpu().hazards.intersects(COMMON_HAZARDS));
        ensure!(hazards > 0 || !has_hazards, "the emulator does not notice missing hazard cures");
        Ok(())
    }
}
