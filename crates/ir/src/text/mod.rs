//! The IR as text, which reads back.
//!
//! ```text
//! realgar-ir 1
//! shader "main" workgroup=64,1,1 subgroup=32
//! variable @0 "data" space=storage size=0 align=4 binding=0,0,1
//! %0 = block
//!   %1:32 = system_value value=local_invocation_id
//!   %2:deref = deref_resource 0:32 variable=@0
//!   %3:deref = deref_index %2 %1 stride=4
//!   store_deref %3 7:32 align=4
//!   exit to=%0
//! end
//! ```
//!
//! A line has its results, an operation, its operands and then its attributes. Constants are
//! written where they are used. `;` starts a comment. `docs/ir.md` has the details.

mod fields;
mod names;
mod parse;
mod print;

pub use parse::{ParseError, parse, parse_for};

const HEADER: &str = "realgar-ir";
const VERSION: u32 = 1;

/// Whether `text` says that it is IR.
pub fn is_ir(text: &str) -> bool {
    let mut lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';'));
    lines.next().is_some_and(|line| line.starts_with(HEADER))
}
