//! Compiles piglit's OpenCL tests with clang.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use realgar_device::Program;
use realgar_isa::Target;
use realgar_script::opencl::ProgramTest;

use super::Test;
use crate::tools::run;

/// Where Debian's `libclc-22` has the built-in functions.
const LIBCLC: &str = "/usr/lib/clc/amdgcn-amd-amdhsa.bc";

/// clang, ready to be told what to make of a test's program, with its built-in functions.
pub fn command(test: &ProgramTest, path: &Path, target: Target, include: &Path) -> Command {
    let mut clang = Command::new("clang-22");
    clang
        .args(["-x", "cl", &format!("-cl-std={}", test.standard())])
        .args(["-w", "-Wno-error=incompatible-pointer-types", "-O2", "-nogpulib"])
        .args(["--target=amdgcn-amd-amdhsa", &format!("-mcpu={}", target.gpu().name)])
        .args(target.is_wave64().then_some("-mwavefrontsize64"))
        .args(["-Xclang", "-mlink-builtin-bitcode", "-Xclang", LIBCLC])
        .args(&test.build_options)
        .args([Path::new("-include"), include, &test.source(path)]);
    clang
}

pub fn compile(path: &Path, target: Target, include: &Path) -> Result<Test> {
    let test = ProgramTest::parse(&realgar_script::read_text(path)?)?;
    let folder = tempfile::tempdir()?;
    let object = folder.path().join("test.hsaco");
    run(command(&test, path, target, include).arg("-o").arg(&object))?;
    let run = move |programs: &[Program]| match programs {
        [Program::Hsa(object)] => test.run(object),
        _ => Err(realgar_script::Error::Failed("clang made no AMDHSA object".into())),
    };
    Ok(Test { programs: vec![Program::load(&std::fs::read(object)?)?], run: Box::new(run) })
}
