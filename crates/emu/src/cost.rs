//! What a run took.

use realgar_isa::{Bundle, Target};

/// Of all the waves of a launch together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub instructions: u64,
    /// On a model in which each wave runs alone.
    pub cycles: u64,
    /// The instructions that ran, in order of address.
    pub profile: Vec<Visits>,
}

impl Cost {
    /// For an engine that has no machine code, and no model of time.
    pub fn of_steps(steps: u64) -> Self {
        Self { instructions: steps, cycles: steps, profile: Vec::new() }
    }
}

/// How often one instruction ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visits {
    /// From the entry point.
    pub offset: i64,
    pub target: Target,
    pub bundle: Bundle,
    pub count: u64,
    /// The active lanes, summed over those times.
    pub lanes: u64,
}
