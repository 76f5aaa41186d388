//! What scripts call the values of the drawing and sampling state.
//!
//! Amber's `less_or_equal`, Vulkan's `VK_COMPARE_OP_LESS_OR_EQUAL` and OpenGL's `GL_LEQUAL` are one
//! row: case and prefixes are ignored, and a row lists its synonyms.

use realgar_device::draw::state::{
    BlendOp, Factor, Operand, PolygonMode, Provoking, StencilOp, Term, Topology,
};
use realgar_memory::{AddressMode, Border, Compare, Filter};

use crate::Result;
use crate::words::{Words, unknown};

pub trait Named: Sized {
    const WHAT: &str;
    const VULKAN_PREFIX: &str;

    /// From a name in lower case, with no prefix.
    fn from_bare(name: &str) -> Option<Self>;

    fn named(word: &str) -> Result<Self> {
        let name = word.to_ascii_lowercase();
        let bare = name.strip_prefix(Self::VULKAN_PREFIX).or(name.strip_prefix("gl_"));
        Self::from_bare(bare.unwrap_or(&name)).ok_or_else(|| unknown(Self::WHAT, word))
    }
}

impl Words<'_> {
    pub fn named<T: Named>(&mut self) -> Result<T> {
        T::named(self.word(T::WHAT)?)
    }
}

macro_rules! names {
    ($($ty:ty, $what:literal, $prefix:literal { $($names:pat => $value:expr,)* })*) => {$(
        impl Named for $ty {
            const WHAT: &str = $what;
            const VULKAN_PREFIX: &str = $prefix;

            fn from_bare(name: &str) -> Option<Self> {
                match name {
                    $($names => Some($value),)*
                    _ => None,
                }
            }
        }
    )*};
}

names! {
    bool, "the switch", "vk_" {
        "on" | "true" | "1" => true,
        "off" | "false" | "0" => false,
    }
    Topology, "the topology", "vk_primitive_topology_" {
        "point_list" | "points" => Self::Points,
        "line_list" | "lines" => Self::Lines,
        "line_strip" => Self::LineStrip,
        "line_loop" => Self::LineLoop,
        "line_list_with_adjacency" | "lines_adjacency" => Self::LinesAdjacent,
        "line_strip_with_adjacency" | "line_strip_adjacency" => Self::LineStripAdjacent,
        "triangle_list" | "triangles" => Self::Triangles,
        "triangle_strip" => Self::TriangleStrip,
        "triangle_fan" => Self::TriangleFan,
        "triangle_list_with_adjacency" | "triangles_adjacency" => Self::TrianglesAdjacent,
        "triangle_strip_with_adjacency" | "triangle_strip_adjacency" => Self::TriangleStripAdjacent,
    }
    PolygonMode, "the polygon mode", "vk_polygon_mode_" {
        "fill" => Self::Fill,
        "line" => Self::Line,
        "point" => Self::Point,
    }
    Provoking, "the provoking vertex", "vk_provoking_vertex_mode_" {
        "first" => Self::First,
        "last" => Self::Last,
    }
    Compare, "the comparison", "vk_compare_op_" {
        "never" => Self::Never,
        "less" => Self::Less,
        "equal" => Self::Equal,
        "less_or_equal" | "lequal" => Self::LessOrEqual,
        "greater" => Self::Greater,
        "not_equal" | "notequal" => Self::NotEqual,
        "greater_or_equal" | "gequal" => Self::GreaterOrEqual,
        "always" => Self::Always,
    }
    StencilOp, "the stencil operation", "vk_stencil_op_" {
        "keep" => Self::Keep,
        "zero" => Self::Zero,
        "replace" => Self::Replace,
        "increment_and_clamp" => Self::Increment,
        "decrement_and_clamp" => Self::Decrement,
        "invert" => Self::Invert,
        "increment_and_wrap" => Self::IncrementWrapping,
        "decrement_and_wrap" => Self::DecrementWrapping,
    }
    BlendOp, "the blend operation", "vk_blend_op_" {
        "add" => Self::Add,
        "subtract" | "substract" => Self::Subtract,
        "reverse_subtract" | "reverse_substract" => Self::ReverseSubtract,
        "min" => Self::Min,
        "max" => Self::Max,
    }
    Term, "the blend factor", "vk_blend_factor_" {
        "zero" => Self::Zero,
        "src_color" => Self::Color(Operand::Source),
        "src_alpha" => Self::Alpha(Operand::Source),
        "src1_color" => Self::Color(Operand::SecondSource),
        "src1_alpha" => Self::Alpha(Operand::SecondSource),
        "dst_color" => Self::Color(Operand::Destination),
        "dst_alpha" => Self::Alpha(Operand::Destination),
        "constant_color" => Self::Color(Operand::Constant),
        "constant_alpha" => Self::Alpha(Operand::Constant),
        "src_alpha_saturate" => Self::AlphaSaturate,
    }
    Filter, "the filter", "vk_filter_" {
        "nearest" => Self::Nearest,
        "linear" => Self::Linear,
    }
    AddressMode, "the address mode", "vk_sampler_address_mode_" {
        "repeat" => Self::Repeat,
        "mirrored_repeat" => Self::MirroredRepeat,
        "clamp_to_edge" => Self::ClampToEdge,
        "clamp_to_border" => Self::ClampToBorder,
        "mirror_clamp_to_edge" | "mirrored_clamp_to_edge" => Self::MirrorClampToEdge,
    }
    Border, "the border colour", "vk_border_color_" {
        "float_transparent_black" | "int_transparent_black" => Self::TransparentBlack,
        "float_opaque_black" | "int_opaque_black" => Self::OpaqueBlack,
        "float_opaque_white" | "int_opaque_white" => Self::OpaqueWhite,
    }
}

impl Named for Factor {
    const WHAT: &str = Term::WHAT;
    const VULKAN_PREFIX: &str = Term::VULKAN_PREFIX;

    fn from_bare(name: &str) -> Option<Self> {
        match name.strip_prefix("one_minus_") {
            Some(rest) => Term::from_bare(rest).map(Self::OneMinus),
            None if name == "one" => Some(Self::OneMinus(Term::Zero)),
            None => Term::from_bare(name).map(Self::Of),
        }
    }
}
