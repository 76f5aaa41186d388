//! What the note says of vertex and fragment shaders, for a driver to set up the fixed functions.

use serde::{Deserialize, Serialize};

/// How a vertex shader is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VertexKind {
    /// On the hardware's vertex stage.
    Legacy,
    /// As a primitive shader (NGG) that passes its primitives through, and asks for room for them.
    Primitive,
    /// Likewise, but with no message.
    SilentPrimitive,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vertex {
    pub kind: VertexKind,
    pub buffers: Vec<VertexBuffer>,
    /// What each parameter export holds, or each 16 bytes of a record of the attribute ring.
    pub parameters: Vec<Transfer>,
    /// What the position exports hold.
    pub exports: Vec<Transfer>,
}

/// A descriptor of records, whose stride is the binding's and whose bounds are checked by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VertexBuffer {
    pub binding: u32,
    /// It counts the elements that have this many bytes in the buffer.
    pub extent: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fragment {
    /// `SPI_PS_INPUT_ENA`, and `SPI_PS_INPUT_ADDR`.
    pub input_enable: u32,
    /// What each attribute that it loads must be.
    pub parameters: Vec<Transfer>,
    /// The channels of the depth export, and then each colour export.
    pub exports: Vec<Transfer>,
    pub modes: Vec<Mode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    EarlyTests,
    EarlyAndLateTests,
    PostDepthCoverage,
    PerSample,
    OriginLowerLeft,
    IntegerCenter,
    DepthGreater,
    DepthLess,
    DepthUnchanged,
    Discards,
    WritesMemory,
}

/// Components of one location that pass together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transfer {
    pub location: Location,
    pub first_component: u8,
    /// Which of those from the first on are written, or read.
    pub mask: u8,
    pub packing: Packing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Location {
    Numbered(u8),
    SecondColor,
    Position,
    PointSize,
    ClipDistance,
    CullDistance,
    Layer,
    Viewport,
    PrimitiveId,
    PointCoord,
    Depth,
    Stencil,
    SampleMask,
}

/// How an attribute is prepared; or, from `R32` on, a value of `SPI_SHADER_COL_FORMAT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Packing {
    Flat,
    PerVertex,
    Blended,
    Blended16,
    R32,
    Gr32,
    Ar32,
    Abgr32,
    Float16,
    Unorm16,
    Snorm16,
    Uint16,
    Sint16,
}
