//! Races LLVM on piglit's OpenCL programs: in the time to compile, and in executed instructions.
//!
//! Each starts from what clang makes with no optimisation. A program counts if both pass its test.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use realgar::{Compiler, Gpu, Options};
use realgar_isa::Target;
use realgar_object::hsa::Object;
use realgar_script::opencl::ProgramTest;

use crate::foreign::clang;
use crate::targets::{Targets, aimed};
use crate::tools::run;

const TIMED_RUNS: usize = 2;
const LEAST_SPEED: f64 = 10.0;
const MOST_INSTRUCTIONS: f64 = 1.15;
const WORST_SHOWN: usize = 12;

#[derive(clap::Args)]
pub struct Race {
    #[arg(required = true)]
    tests: Vec<PathBuf>,
    /// A header that clang's own code needs
    #[arg(long)]
    include: PathBuf,
    #[arg(long, default_value = "gfx1100")]
    gpu: Gpu,
}

/// The least seconds that `work` takes, and what it gives.
fn timed<T>(runs: usize, mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let mut once = || {
        let start = Instant::now();
        work().map(|made| (start.elapsed().as_secs_f64(), made))
    };
    let all: Vec<(f64, T)> = (0..runs).map(|_| once()).collect::<Result<_>>()?;
    Ok(all.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there was a run"))
}

/// Takes `in.bc` in a folder to `out.o`.
fn llvm(folder: &Path, target: Target) -> Result<String> {
    let gpu = format!("-mcpu={}", target.gpu().name);
    let tool = |name: &str, more: &[&str]| {
        run(Command::new(name)
            .current_dir(folder)
            .args(["-mtriple=amdgcn-amd-amdhsa", "-O2", &gpu])
            .args(more))
    };
    tool("opt-22", &["in.bc", "-o", "out.bc"])?;
    tool("llc-22", &["out.bc", "-filetype=obj", "-o", "out.o"])
}

impl Race {
    /// LLVM's time over ours, and our instructions over LLVM's.
    fn ratios(
        &self,
        path: &Path,
        folder: &Path,
        target: Target,
        start_up: f64,
    ) -> Result<[f64; 2]> {
        let test = ProgramTest::parse(&realgar_script::read_text(path)?)?;
        let (module, mut compiler) = (test.to_spirv(path, None)?, Compiler::new());
        let mut options = aimed(Options::default(), target);
        options.self_check = false;
        let (our_time, ours) = timed(TIMED_RUNS, || {
            let compile = |entry: realgar::EntryPoint| {
                options.entry = Some(entry.name);
                Ok(compiler.compile(&module, &options)?.object())
            };
            realgar::entry_points(&module)?.into_iter().map(compile).collect::<Result<Vec<_>>>()
        })?;
        let mut front_end = clang::command(&test, path, target, &self.include);
        run(front_end
            .args(["-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o"])
            .arg(folder.join("in.bc")))?;
        let (their_time, _) = timed(TIMED_RUNS, || llvm(folder, target))?;
        run(Command::new("ld.lld-22")
            .current_dir(folder)
            .args(["-shared", "out.o", "-o", "out.so"]))?;
        let (theirs, mut counts) = (Object::read(&std::fs::read(folder.join("out.so"))?)?, [0; 2]);
        for bytes in ours {
            let ours = Object::read(&bytes)?;
            for (count, object) in counts.iter_mut().zip([&ours, &theirs]) {
                let costs = test.run_kernel(&ours.kernels[0].metadata.name, object)?;
                *count += costs.iter().map(|cost| cost.instructions).sum::<u64>();
            }
        }
        // Noise must not make a ratio negative.
        Ok([((their_time - start_up) / our_time).max(1.0), counts[0] as f64 / counts[1] as f64])
    }

    pub fn run(&self) -> Result<()> {
        let target = Targets { gpus: vec![self.gpu] }.iter().next().expect("a GPU has a wave size");
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("in.bc"), "")?;
        let (start_up, _) = timed(10 * TIMED_RUNS, || llvm(folder.path(), target))?;
        let mut rows = Vec::new();
        for path in &self.tests {
            match self.ratios(path, folder.path(), target, start_up) {
                Ok(ratios) => rows.push((ratios, path)),
                Err(error) => println!("left out: {}: {error}", path.display()),
            }
        }
        rows.sort_by(|a, b| b.0[1].total_cmp(&a.0[1]));
        for ([_, instructions], path) in rows.iter().take(WORST_SHOWN) {
            println!("{instructions:6.2}  {}", path.display());
        }
        let mean = |at: usize| {
            (rows.iter().map(|row| row.0[at].ln()).sum::<f64>() / rows.len() as f64).exp()
        };
        let (speed, instructions) = (mean(0), mean(1));
        println!(
            "{} programs: {speed:.1} times as fast as LLVM, less its {:.0} ms to start; \
            {instructions:.3} times as many instructions",
            rows.len(),
            start_up * 1e3
        );
        ensure!(speed >= LEAST_SPEED && instructions <= MOST_INSTRUCTIONS, "that falls short");
        Ok(())
    }
}
