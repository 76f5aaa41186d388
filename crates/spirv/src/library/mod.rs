//! What SPIR-V has and the IR has not, built from what the IR has, at Vulkan's precision.

pub mod conversions;
pub mod floats;
pub mod integers;
pub mod lanes;
pub mod linear;
pub mod opencl;
pub mod packing;
pub mod transcendental;

/// A composite, flattened. A matrix is a column after another.
pub type Scalars = smallvec::SmallVec<[realgar_ir::Value; 4]>;
