//! LLVM as a judge of what realgar makes.

pub mod encodings;
mod formats;
pub mod graphics;
pub mod judge;
mod mir;

use std::process::Command;

use anyhow::Result;
use realgar_isa::{Feature, Target};

use crate::tools::run_on;

/// One of LLVM's programs, such as `llc`, set for a target.
fn tool(name: &str, target: Target) -> Command {
    let mut command = Command::new(format!("{name}-22"));
    command.arg(format!("--mcpu={}", target.gpu().name));
    let halves = if target.has(Feature::TRUE16) { "+real-true16," } else { "" };
    // Without it, LLVM has a barrier wait for all memory, in case a fault must be retried.
    let barriers = if name == "llc" { "+back-off-barrier," } else { "" };
    command.arg(format!("--mattr={halves}{barriers}-xnack,+wavefrontsize{}", target.lanes()));
    command
}

/// The bytes of each instruction of `text`.
fn assemble(text: &str, target: Target) -> Result<Vec<Vec<u8>>> {
    assemble_with(&mut tool("llvm-mc", target), text)
}

fn assemble_with(assembler: &mut Command, text: &str) -> Result<Vec<Vec<u8>>> {
    let byte = |text: &str| Ok(u8::from_str_radix(text.trim_start_matches("0x"), 16)?);
    run_on(assembler.args(["-triple=amdgcn", "-show-encoding"]), text.as_bytes())?
        .lines()
        .filter_map(|line| line.split_once("encoding: [")?.1.strip_suffix(']'))
        .map(|bytes| bytes.split(',').map(byte).collect())
        .collect()
}
