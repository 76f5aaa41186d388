//! Checkers of what the passes make. They share no code with those passes.

mod contents;
mod order;
mod structure;

use realgar_isa::{Bundle, Target, decode};

pub use self::contents::contents;
pub use self::order::order;
pub use self::structure::structure;
use crate::Binary;

/// What is wrong, and where.
pub type Fault = String;

fn require(holds: bool, fault: impl FnOnce() -> Fault) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(fault()) }
}

pub fn legality(bundle: &Bundle, vgprs: u32, target: Target) -> Result<(), Fault> {
    bundle.check(target, vgprs).map_err(|why| format!("{why} in `{}`", bundle.text(target, None)))
}

/// Every instruction reads back, is legal, and stays within the VGPRs that are declared.
pub fn encoding(binary: &Binary, target: Target) -> Result<(), Fault> {
    let mut words = &binary.words[..binary.size / 4];
    while !words.is_empty() {
        let (bundle, length) = decode(words, target).map_err(|error| error.to_string())?;
        legality(&bundle, binary.statistics.counts.vgprs + binary.shared_vgprs, target)?;
        words = &words[length..];
    }
    Ok(())
}

#[cfg(test)]
mod tests;
