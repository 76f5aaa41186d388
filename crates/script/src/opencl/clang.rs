//! Has clang turn OpenCL C into SPIR-V.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::run::failed;

/// Distributions name each version. Older ones have no SPIR-V back end of their own.
const PROGRAMS: [&str; 2] = ["clang-22", "clang"];

/// `standard` is such as `CL1.2`.
pub fn to_spirv(source: &Path, standard: &str, options: &[OsString]) -> Result<Vec<u8>> {
    let run = |program: &str| {
        let mut command = Command::new(program);
        command.args(["-x", "cl", "--target=spirv64", "-O0", "-c", "-o", "-"]);
        // With no optimisation, C99 would leave an `inline` function undefined.
        command.args(["-fgnu89-inline", "-mllvm", "--spirv-ext=+SPV_INTEL_subgroups"]);
        command.arg("-Wno-error=incompatible-pointer-types").arg(format!("-cl-std={standard}"));
        // After `./`, no name looks like an option.
        command.args(options).arg(Path::new(".").join(source)).output().ok()
    };
    let done = PROGRAMS.into_iter().find_map(run);
    let done =
        done.ok_or_else(|| failed("cannot run `clang-22` or `clang`, which OpenCL C needs"))?;
    let said = String::from_utf8_lossy(&done.stderr);
    match done.status.success() {
        true => Ok(done.stdout),
        false => {
            let error = said.lines().find(|line| line.contains("error"));
            Err(failed(format!("clang: {}", error.unwrap_or("it failed"))))
        }
    }
}
