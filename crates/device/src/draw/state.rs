//! What a draw is told, apart from its shaders and its memory. The defaults are Vulkan's.

use realgar_memory::{Compare, Format};

/// The state that compiled code depends on.
#[derive(Clone, Debug, PartialEq)]
pub struct Linkage {
    pub attributes: Vec<Attribute>,
    pub bindings: Vec<VertexBinding>,
    /// By location.
    pub colors: Vec<Option<Format>>,
    pub depth_stencil: Option<Format>,
    pub samples: u32,
    /// A bit for each clip distance that counts.
    pub clip_mask: u8,
    pub dual_source: bool,
    pub convention: Convention,
}

impl Default for Linkage {
    fn default() -> Self {
        Self {
            attributes: Vec::new(),
            bindings: Vec::new(),
            colors: Vec::new(),
            depth_stencil: None,
            samples: 1,
            clip_mask: u8::MAX,
            dual_source: false,
            convention: Convention::Vulkan,
        }
    }
}

/// Either way, y grows from the first row of a target to the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// The first row is the top of the picture, and z runs from 0 to w.
    Vulkan,
    /// The first row is the bottom, and z runs from -w to w.
    OpenGl,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute {
    pub location: u32,
    /// An index into [`Linkage::bindings`].
    pub binding: usize,
    pub offset: u32,
    pub format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexBinding {
    pub stride: u32,
    /// How many instances share an element, and with zero all do. `None` for one to each vertex.
    pub divisor: Option<u32>,
}

/// The state that only the fixed functions see.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub topology: Topology,
    /// Whether an index of all ones starts a new run.
    pub restarts: bool,
    /// A primitive that names one past the last gets the first. With none, the whole target.
    pub viewports: Vec<Viewport>,
    pub rasterizer: Rasterizer,
    pub depth: Depth,
    pub stencil: Stencils,
    /// For every target that does not hold integers.
    pub blend: Blend,
    /// A bit for each channel that is not written, from red.
    pub kept_channels: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topology {
    Points,
    Lines,
    LineStrip,
    LineLoop,
    LinesAdjacent,
    LineStripAdjacent,
    #[default]
    Triangles,
    TriangleStrip,
    TriangleFan,
    TrianglesAdjacent,
    TriangleStripAdjacent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub corner: [f32; 2],
    /// A negative height turns the picture over.
    pub size: [f32; 2],
    /// Of the near plane and of the far one.
    pub depths: [f32; 2],
}

impl Viewport {
    pub fn whole(size: [u32; 2]) -> Self {
        Self { corner: [0.0; 2], size: size.map(|side| side as f32), depths: [0.0, 1.0] }
    }

    pub(super) fn scale_and_centre(self) -> ([f64; 2], [f64; 2]) {
        let scale = self.size.map(|side| f64::from(side) / 2.0);
        (scale, [0, 1].map(|axis| f64::from(self.corner[axis]) + scale[axis]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rasterizer {
    /// Whether the draw ends after its vertex shader.
    pub discards: bool,
    pub provoking: Provoking,
    pub polygon_mode: PolygonMode,
    pub front_is_clockwise: bool,
    pub culls_front: bool,
    pub culls_back: bool,
    pub line_width: f32,
    /// In place of the shader's.
    pub point_size: Option<f32>,
    pub depth_bias: DepthBias,
}

impl Default for Rasterizer {
    fn default() -> Self {
        Self {
            discards: false,
            provoking: Provoking::First,
            polygon_mode: PolygonMode::Fill,
            front_is_clockwise: false,
            culls_front: false,
            culls_back: false,
            line_width: 1.0,
            point_size: None,
            depth_bias: DepthBias::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provoking {
    First,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolygonMode {
    Fill,
    Line,
    Point,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DepthBias {
    pub constant: f32,
    pub slope: f32,
    pub clamp: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Depth {
    pub tests: bool,
    /// Only if it tests.
    pub writes: bool,
    pub compare: Compare,
    /// Whether depths are clamped to the viewport's, and not clipped.
    pub clamps: bool,
    /// What the depth already in the target must lie between.
    pub bounds: Option<[f32; 2]>,
}

impl Default for Depth {
    fn default() -> Self {
        Self { tests: false, writes: false, compare: Compare::Always, clamps: false, bounds: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stencils {
    pub tests: bool,
    pub front: Stencil,
    pub back: Stencil,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stencil {
    pub compare: Compare,
    pub reference: u8,
    pub compare_mask: u8,
    pub write_mask: u8,
    pub on_fail: StencilOp,
    pub on_depth_fail: StencilOp,
    pub on_pass: StencilOp,
}

impl Default for Stencil {
    fn default() -> Self {
        Self {
            compare: Compare::Always,
            reference: 0,
            compare_mask: u8::MAX,
            write_mask: u8::MAX,
            on_fail: StencilOp::Keep,
            on_depth_fail: StencilOp::Keep,
            on_pass: StencilOp::Keep,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StencilOp {
    Keep,
    Zero,
    Replace,
    Increment,
    Decrement,
    Invert,
    IncrementWrapping,
    DecrementWrapping,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Blend {
    pub is_on: bool,
    pub color: Equation,
    pub alpha: Equation,
    pub constant: [f32; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Equation {
    pub source: Factor,
    pub op: BlendOp,
    pub destination: Factor,
}

impl Default for Equation {
    fn default() -> Self {
        Self {
            source: Factor::OneMinus(Term::Zero),
            op: BlendOp::Add,
            destination: Factor::Of(Term::Zero),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlendOp {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    Of(Term),
    OneMinus(Term),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Zero,
    Color(Operand),
    Alpha(Operand),
    /// The source's alpha, as far as the destination's leaves room.
    AlphaSaturate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Source,
    SecondSource,
    Destination,
    Constant,
}
