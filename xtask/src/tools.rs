//! Runs outside programs.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// A file of the checkout.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A file of the benchmark's folder.
pub fn bench(path: &str) -> PathBuf {
    project("bench").join(path)
}

/// Cargo, in the checkout.
pub fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(project(""));
    command
}

pub fn file_of(bytes: &[u8]) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    file.write_all(bytes)?;
    Ok(file)
}

/// What a program that must succeed says, on standard output and then on standard error.
pub fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output =
        command.output().with_context(|| format!("cannot run `{program}`, which this needs"))?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "{program}: {}: {}", output.status, said.trim());
    Ok(said)
}

/// Runs a program on a file that holds `input`.
pub fn run_on(command: &mut Command, input: &[u8]) -> Result<String> {
    run(command.arg(file_of(input)?.path()))
}
