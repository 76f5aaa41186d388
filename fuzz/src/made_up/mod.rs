//! Makes up tiny shaders around one or two operations that are chosen at random, as their types,
//! operands and attributes are. Mutating real shaders seldom gives an odd use that is still read.

mod ir;
mod spirv;

use fastrand::Rng;

pub use self::ir::ir;
pub use self::spirv::spirv;

fn pick<T: Clone>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())].clone()
}

/// For a mutator: every other time, puts a new input in `data` and gives its size.
pub fn sometimes(make: fn(&mut Rng) -> Vec<u8>, data: &mut [u8], seed: u32) -> Option<usize> {
    let rng = &mut Rng::with_seed(!u64::from(seed));
    let made = rng.bool().then(|| make(rng))?;
    data.get_mut(..made.len())?.copy_from_slice(&made);
    Some(made.len())
}
