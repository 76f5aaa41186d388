//! What vertex and fragment shaders have that compute shaders have not.
//!
//! An input is read afresh wherever it is loaded. An output is a private variable, which is
//! stored to its slots when the entry point has returned.

mod fragment;
mod inputs;
mod interface;
mod outputs;

use realgar_ir::{Region, Value};

pub use self::fragment::is_fragment_op;
use self::interface::Scalar;
use self::outputs::Output;

#[derive(Default)]
pub struct Graphics {
    /// The scalars of each input variable, in order of offset.
    inputs: Vec<Vec<Scalar>>,
    /// In order of variable.
    outputs: Vec<Output>,
    /// With perspective and without: how `i` and `j` change along x and along y.
    slopes: Option<[[[Value; 2]; 2]; 2]>,
    /// What a discarded lane exits.
    pub entry_region: Option<Region>,
    /// How many loops are open.
    pub loops: u32,
}
