//! What simulated shaders read and write. Internal to realgar: no stable interface.
//!
//! [`Memory`] is a checked address space. A [`Format`] says what the bytes of a texel mean, an
//! [`Image`] or a [`TexelBuffer`] where the texels lie, and a [`Sampler`] how they are filtered.
//! [`bvh`] has the nodes that rays are tested against.
//! The interpreter and the emulator share all of it, and it knows of neither.

pub mod bvh;
mod format;
mod image;
mod sampling;
mod space;

pub use format::{Format, Numeric, Order, Texel};
pub use image::{Dimension, Image, Place, Source, Swizzle, TexelBuffer};
pub use sampling::{
    AddressMode, Border, Compare, Filter, Gradients, Location, Lod, Lookup, Reduction, Sampler,
};
pub use space::{ALIGNMENT, Fault, Memory};
