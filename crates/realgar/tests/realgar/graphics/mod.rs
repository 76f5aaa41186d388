//! What only shaders that draw, or use images, can do.

mod fetch;
mod images;
pub mod pipelines;
