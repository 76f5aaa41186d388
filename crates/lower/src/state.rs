//! What lowering must know beside the shader: the ABI, and the state of its pipeline.

use std::collections::BTreeMap;

use realgar_ir::Location;
use realgar_ir::abi::{Abi, BindingLayout};
use realgar_isa::{NumberFormat, VertexFormat};

#[derive(Clone, Debug)]
pub struct State {
    pub abi: Abi,
    /// Whether descriptors may be null, and vertices may lie outside their buffers.
    pub robust: bool,
    /// From [`crate::bindings`].
    pub bindings: Vec<BindingLayout>,
    /// By binding. With `None` there is one, which has each input in 32-bit channels.
    pub vertex_buffers: Option<Vec<VertexBuffer>>,
    /// By location. With `None` each output has four 32-bit channels.
    pub colors: Option<BTreeMap<u32, ColorTarget>>,
    /// 1, 2, 4 or 8, at the standard positions.
    pub samples: u32,
    pub multiview: bool,
    /// For a vertex shader: what its fragment shader declares, if that is known.
    pub consumed: Option<Vec<Location>>,
}

#[derive(Clone, Debug)]
pub struct VertexBuffer {
    pub stride: u32,
    /// How many instances share an element, and with zero all do. `None` for one to each vertex.
    pub divisor: Option<u32>,
    /// A power of two that divides its address.
    pub alignment: u32,
    pub attributes: Vec<VertexAttribute>,
}

#[derive(Clone, Copy, Debug)]
pub struct VertexAttribute {
    pub location: u32,
    pub offset: u32,
    pub format: VertexFormat,
}

#[derive(Clone, Copy, Debug)]
pub struct ColorTarget {
    /// The widths of red, green, blue and alpha; 0 where there is none.
    pub bits: [u8; 4],
    pub number: NumberFormat,
    /// Blending may read the alpha that the target lacks, and takes only floats.
    pub blends: bool,
    pub dual_source: bool,
}
