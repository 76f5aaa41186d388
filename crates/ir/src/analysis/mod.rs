//! Facts about a whole function, each found in about one pass.

mod divergence;
mod jumps;
mod liveness;

pub use divergence::Divergence;
pub use jumps::Jumps;
pub use liveness::Liveness;
