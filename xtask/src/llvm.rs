//! Runs LLVM's tools.

use std::io::Write;
use std::process::{Command, Output};

use anyhow::{Context, Result};
use realgar_isa::Target;

/// Runs `program` on a file that holds `input`.
pub fn run_on(program: &str, arguments: &[String], input: &[u8]) -> Result<Output> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(input)?;
    let output = Command::new(program).args(arguments).arg(file.path()).output();
    output.with_context(|| format!("cannot run `{program}`, which this check needs"))
}

pub fn target_options(target: Target) -> [String; 2] {
    let features = format!("-mattr=+real-true16,+wavefrontsize{}", target.lanes());
    [format!("-mcpu={}", target.gpu().name), features]
}

/// The bytes of each instruction of `text`, or else LLVM's complaints.
pub fn assemble(text: &str, target: Target) -> Result<Vec<Vec<u8>>> {
    let mut arguments = vec!["-triple=amdgcn".to_owned(), "-show-encoding".to_owned()];
    arguments.extend(target_options(target));
    let output = run_on("llvm-mc-22", &arguments, text.as_bytes())?;
    anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let byte = |text: &str| Ok(u8::from_str_radix(text.trim_start_matches("0x"), 16)?);
    String::from_utf8(output.stdout)?
        .lines()
        .filter_map(|line| line.split_once("encoding: [")?.1.strip_suffix(']'))
        .map(|bytes| bytes.split(',').map(byte).collect())
        .collect()
}
