//! Compares the interpreter with lavapipe, so that a misreading of SPIR-V shows.
//!
//! Each shader runs in a process of its own, which starts through the loader that lavapipe needs.

// Every call into Vulkan is unsafe. All handles come from one device, and outlive their uses.
#![allow(unsafe_code)]

mod kernel;
mod rays;
mod scene;
mod vulkan;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use realgar_ir::{Builder, Mode, Shader};
use realgar_verify::{Trial, Verdict};

use self::kernel::Kernel;
use crate::kernels::COMPUTE_BOUND;
use crate::shaders::{self, Subject};
use crate::tools::{bench, file_of, run};

const SUBGROUP_SIZE: u32 = 8;
const TIME_LIMIT_S: &str = "300";
const TIMED_RUNS: usize = 5;
const MOST_SLOWDOWN: f64 = 25.0;

#[derive(clap::Subcommand)]
pub enum Job {
    Compare { module: PathBuf, entry: Option<String> },
    Rays { script: PathBuf },
    Speed,
}

/// Does a [`Job`] in a new process, and gives what it says.
pub fn start(job: &str, arguments: &[&OsStr]) -> Result<String> {
    run(Command::new("timeout")
        .envs([
            ("LP_NUM_THREADS", "1"),
            ("LP_NATIVE_VECTOR_WIDTH", "256"),
            ("MESA_SHADER_CACHE_DISABLE", "true"),
        ])
        .arg(TIME_LIMIT_S)
        .args([bench("peers/lavapipe"), std::env::current_exe()?])
        .args(["on-lavapipe", job])
        .args(arguments))
}

fn read(module: &[u8], entry: Option<&str>) -> Result<Shader, realgar_spirv::Error> {
    let options = realgar_spirv::Options {
        entry,
        specializations: &BTreeMap::new(),
        subgroup_size: SUBGROUP_SIZE,
        robust: true,
        exact: false,
        mode: Mode::Plain,
        maths: realgar_spirv::Maths::Missing,
    };
    realgar_spirv::read(module, options, &mut Builder::default())
}

pub fn check(inputs: &[PathBuf]) -> Result<()> {
    let mut subjects = shaders::gather(inputs)?;
    subjects.retain(|each| {
        !read(&each.source, each.options.entry.as_deref()).is_err_and(|error| error.is_unsupported)
    });
    let compare = |subject: &Subject| {
        let module = file_of(&subject.source)?;
        let entry = subject.options.entry.as_ref().map(OsStr::new);
        start("compare", &Vec::from_iter([module.path().as_os_str()].into_iter().chain(entry)))
    };
    let said: Vec<String> = subjects
        .par_iter()
        .map(|each| compare(each).unwrap_or_else(|error| format!("Fail({error})")))
        .collect();
    for (subject, said) in subjects.iter().zip(&said).filter(|(_, said)| !said.starts_with("Pass"))
    {
        println!("{}: {}", subject.name, said.trim());
    }
    let [passed, inconclusive] = ["Pass", "Inconclusive"]
        .map(|verdict| said.iter().filter(|said| said.starts_with(verdict)).count());
    let failed = said.len() - passed - inconclusive;
    println!("{passed} agree with lavapipe, {failed} differ, {inconclusive} are inconclusive");
    ensure!(passed > 0 && failed == 0, "the interpreter and lavapipe differ");
    Ok(())
}

pub fn check_rays(scripts: &[PathBuf]) -> Result<()> {
    let run = |script: &PathBuf| {
        let said = start("rays", &[script.as_os_str()]);
        println!(
            "{}: {}",
            script.display(),
            said.as_ref().map_or_else(ToString::to_string, Clone::clone).trim()
        );
        said.is_err()
    };
    let failed = scripts.par_iter().filter(|script| run(script)).count();
    ensure!(failed == 0, "lavapipe disagrees about {failed} of {} scripts", scripts.len());
    Ok(())
}

impl Job {
    pub fn run(&self) -> Result<()> {
        match self {
            Self::Compare { module, entry } => compare(module, entry.as_deref()),
            Self::Rays { script } => rays::check(script),
            Self::Speed => speed(),
        }
    }
}

fn compare(path: &Path, entry: Option<&str>) -> Result<()> {
    let module = std::fs::read(path)?;
    let reference = read(&module, entry)?;
    let kernel = Kernel::new(&module, &reference)?;
    let judge = |trial: &Trial| {
        let (found, tolerances) = (kernel.run(trial.inputs), trial.tolerances());
        trial.judge(found.map(|run| run.0).map_err(|error| error.to_string()), |buffer| {
            tolerances[buffer]
        })
    };
    let verdict: Verdict = realgar_verify::on_made_up_inputs(&reference, 0, judge);
    println!("{verdict:?}");
    Ok(())
}

fn speed() -> Result<()> {
    let (module, inputs) = (COMPUTE_BOUND.module()?, COMPUTE_BOUND.inputs());
    let kernel = Kernel::new(&module, &read(&module, None)?)?;
    let program =
        realgar_script::program(&module, &Default::default(), realgar_script::Engine::Emulator)?;
    let (mut ours, mut theirs) = (f64::MAX, f64::MAX);
    for _ in 0..TIMED_RUNS {
        theirs = theirs.min(kernel.run(&inputs)?.1.as_secs_f64());
        let (mut memory, start) = (inputs.memory.clone(), Instant::now());
        program.dispatch(
            &inputs.resources,
            &mut memory,
            inputs.groups,
            realgar_device::STEP_LIMIT,
        )?;
        ours = ours.min(start.elapsed().as_secs_f64());
    }
    println!(
        "emulator {:.1} ms, lavapipe {:.1} ms: {:.1} times as long",
        ours * 1e3,
        theirs * 1e3,
        ours / theirs
    );
    ensure!(ours <= MOST_SLOWDOWN * theirs, "the emulator is too slow");
    Ok(())
}
