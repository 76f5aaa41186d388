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

pub fn compile(path: &Path, target: Target, include: &Path) -> Result<Test> {
    let test = ProgramTest::parse(&realgar_script::read_text(path)?)?;
    let source = test.source_file.as_ref().map_or(path.into(), |name| path.with_file_name(name));
    let folder = tempfile::tempdir()?;
    let object = folder.path().join("test.hsaco");
    run(Command::new("clang-22")
        .args(["-x", "cl", if test.version >= 20 { "-cl-std=CL2.0" } else { "-cl-std=CL1.2" }])
        .args(["-w", "-Wno-error=incompatible-pointer-types", "-O2", "-nogpulib"])
        .args(["--target=amdgcn-amd-amdhsa", &format!("-mcpu={}", target.gpu().name)])
        .args(target.is_wave64().then_some("-mwavefrontsize64"))
        .args(["-Xclang", "-mlink-builtin-bitcode", "-Xclang", LIBCLC])
        .args(&test.build_options)
        .args([Path::new("-include"), include, &source, Path::new("-o"), &object]))?;
    let run = move |programs: &[Program]| match programs {
        [Program::Hsa(object)] => test.run(object),
        _ => Err(realgar_script::Error::Failed("clang made no AMDHSA object".into())),
    };
    Ok(Test { programs: vec![Program::load(&std::fs::read(object)?)?], run: Box::new(run) })
}
