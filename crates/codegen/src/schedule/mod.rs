//! Orders each block's code: first for the latency of loads, and then for dual issue.

mod loads;
mod pairs;

use realgar_isa::Feature;

pub use self::pairs::{accumulator, ports};
use crate::mir::{Demand, Liveness, Program};

/// Never raises the demand for registers past `limit`.
pub fn schedule(program: &mut Program, liveness: &mut Liveness, limit: Demand) {
    loads::hoist(program, liveness, limit);
    if program.target.has(Feature::DUAL_ISSUE) {
        pairs::plan(program, liveness, limit);
    }
}
