//! The table of layout qualifiers: what each sets, and where it may stand.

use spirv::{ExecutionMode as Mode, ImageFormat};

use crate::builtins::limits;
use crate::language::Extension::*;
use crate::language::features::*;
use crate::language::{Gate, NEVER, Only, Stages, since, with};
use crate::program::{Key, Packing, Scalar};

bitflags::bitflags! {
    /// What a declaration declares.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Sites: u32 {
        const INPUT = 1 << 0;
        const OUTPUT = 1 << 1;
        const IN_BLOCK = 1 << 2;
        const OUT_BLOCK = 1 << 3;
        const IN_MEMBER = 1 << 4;
        const OUT_MEMBER = 1 << 5;
        /// A uniform outside any block, of any type.
        const UNIFORM = 1 << 6;
        const DESCRIPTOR = 1 << 7;
        const STORAGE_IMAGE = 1 << 8;
        const SUBPASS = 1 << 9;
        const COUNTER = 1 << 10;
        const UNIFORM_BLOCK = 1 << 11;
        const BUFFER_BLOCK = 1 << 12;
        const SHARED_BLOCK = 1 << 13;
        const MEMORY_MEMBER = 1 << 14;
        const CONSTANT = 1 << 15;
        /// A payload, or the data of a callable shader.
        const RAY_DATA = 1 << 16;
        const FRAG_COORD = 1 << 17;
        const FRAG_DEPTH = 1 << 18;
        /// `layout(...) in;` and the like, and `layout(...);`.
        const ALL_INPUTS = 1 << 19;
        const ALL_OUTPUTS = 1 << 20;
        const ALL_UNIFORMS = 1 << 21;
        const ALL_BUFFERS = 1 << 22;
        const ALL_SHARED = 1 << 23;
        const ALONE = 1 << 24;

        const VARYING_BLOCK = Self::IN_BLOCK.bits() | Self::OUT_BLOCK.bits();
        const VARYING_MEMBER = Self::IN_MEMBER.bits() | Self::OUT_MEMBER.bits();
        const VARYING = Self::INPUT.bits() | Self::OUTPUT.bits();
        const ANY_OUTPUT = Self::OUTPUT.bits() | Self::OUT_BLOCK.bits() | Self::OUT_MEMBER.bits();
        const BOUND_BLOCK = Self::UNIFORM_BLOCK.bits() | Self::BUFFER_BLOCK.bits();
        const MEMORY_BLOCK = Self::BOUND_BLOCK.bits() | Self::SHARED_BLOCK.bits();
        const ALL_BLOCKS =
            Self::ALL_UNIFORMS.bits() | Self::ALL_BUFFERS.bits() | Self::ALL_SHARED.bits();
        const PACKED = Self::MEMORY_BLOCK.bits() | Self::ALL_BLOCKS.bits();
    }
}

#[derive(Clone, Copy)]
pub struct Row {
    pub name: &'static str,
    pub key: Key,
    pub value: Value,
    pub sites: Sites,
    pub stages: Stages,
    pub gate: Gate,
    /// Whether Vulkan's GLSL has it in every version.
    pub is_always_in_vulkan: bool,
}

#[derive(Clone, Copy)]
pub enum Value {
    /// The word itself stands for this value.
    Word(u32),
    /// The shader gives one in this range.
    Number(u32, u32),
}

/// Of the rows that have one name, the first that suits the site and the stage applies.
pub fn rows() -> impl Iterator<Item = Row> {
    let formats = FORMATS.iter().map(|&(name, format, _, gate)| {
        word(name, Key::Format, format as u32, Sites::STORAGE_IMAGE, gate)
    });
    ROWS.iter().copied().chain(formats)
}

/// The type of an image that has this format.
pub fn format_scalar(format: u32) -> Option<Scalar> {
    FORMATS.iter().find(|row| row.1 as u32 == format).map(|row| row.2)
}

const fn word(name: &'static str, key: Key, value: u32, sites: Sites, gate: Gate) -> Row {
    Row {
        name,
        key,
        value: Value::Word(value),
        sites,
        stages: Stages::ALL,
        gate,
        is_always_in_vulkan: false,
    }
}

const fn number(
    name: &'static str,
    key: Key,
    least: u32,
    most: i32,
    sites: Sites,
    gate: Gate,
) -> Row {
    Row { value: Value::Number(least, most as u32), ..word(name, key, 0, sites, gate) }
}

const fn input(name: &'static str, key: Key, mode: Mode, stages: Stages, gate: Gate) -> Row {
    word(name, key, mode as u32, Sites::ALL_INPUTS, gate).of(stages)
}

const fn switch(name: &'static str, mode: Mode, stages: Stages, gate: Gate) -> Row {
    input(name, Key::Mode(mode), mode, stages, gate)
}

const fn output(name: &'static str, mode: Mode, stages: Stages) -> Row {
    word(name, Key::Primitive, mode as u32, Sites::ALL_OUTPUTS, ALWAYS).of(stages)
}

const fn count(name: &'static str, mode: Mode, least: u32, most: i32, stages: Stages) -> Row {
    number(name, Key::Count(mode), least, most, Sites::ALL_OUTPUTS, ALWAYS).of(stages)
}

const fn size(name: &'static str, axis: u8) -> Row {
    number(name, Key::LocalSize(axis), 1, limits::WORKGROUP_SIZE, Sites::ALL_INPUTS, ALWAYS)
        .of(Stages::WORKGROUP)
}

const fn size_id(name: &'static str, axis: u8) -> Row {
    number(name, Key::LocalSizeId(axis), 0, ANY, Sites::ALL_INPUTS, ALWAYS).of(Stages::WORKGROUP)
}

const fn location(sites: Sites, gate: Gate) -> Row {
    number("location", Key::Location, 0, limits::LOCATIONS - 1, sites, gate).in_vulkan()
}

const fn packing(name: &'static str, packing: Packing, sites: Sites, gate: Gate) -> Row {
    word(name, Key::Packing, packing as u32, sites, gate)
}

const fn depth(name: &'static str, value: u32) -> Row {
    word(
        name,
        Key::Depth,
        value,
        Sites::FRAG_DEPTH,
        since(420, NEVER).or(&[ARB_conservative_depth]),
    )
}

const fn interlock(name: &'static str, mode: Mode) -> Row {
    input(name, Key::Interlock, mode, FRAG, with(&[ARB_fragment_shader_interlock]))
}

const fn feedback(name: &'static str, key: Key, most: i32, sites: Sites) -> Row {
    number(name, key, 0, most, sites, ENHANCED_LAYOUTS).of(Stages::LAST_VERTEX.union(Stages::TESC))
}

impl Row {
    const fn of(self, stages: Stages) -> Self {
        Self { stages, ..self }
    }

    const fn in_vulkan(self) -> Self {
        Self { is_always_in_vulkan: true, ..self }
    }
}

const ANY: i32 = i32::MAX;
const TESE: Stages = Stages::TESE;
const GEOM: Stages = Stages::GEOM;
const FRAG: Stages = Stages::FRAG;
const OUTPUTS: Sites = Sites::ANY_OUTPUT.union(Sites::ALL_OUTPUTS);
const BOUND: Sites = Sites::BOUND_BLOCK.union(Sites::DESCRIPTOR);
const ORDERED: Sites = Sites::PACKED.union(Sites::MEMORY_MEMBER);
const ATTRIBUTES: Gate =
    since(330, 300).or(&[ARB_explicit_attrib_location, ARB_separate_shader_objects]);
const SEPARATE: Gate =
    since(410, 310).or(&[ARB_separate_shader_objects, EXT_separate_shader_objects]);
const MEMBER_LOCATIONS: Gate = since(440, 320).or(&[ARB_enhanced_layouts, EXT_shader_io_blocks]);
const CONVENTIONS: Gate = since(150, NEVER).or(&[ARB_fragment_coord_conventions]);
const OPENGL_BLOCKS: Gate = UNIFORM_BLOCKS.only(Only::OpenGl);
const SCALAR_LAYOUT: Gate = with(&[EXT_scalar_block_layout]);
const DERIVATIVES: Gate = with(&[NV_compute_shader_derivatives]);
const QUADS: Gate = with(&[EXT_shader_quad_control]);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    location(Sites::INPUT, ATTRIBUTES).of(Stages::VERT),
    location(Sites::OUTPUT, ATTRIBUTES).of(FRAG),
    location(Sites::VARYING.union(Sites::VARYING_BLOCK).union(Sites::RAY_DATA), SEPARATE),
    location(Sites::VARYING_MEMBER, MEMBER_LOCATIONS),
    location(Sites::UNIFORM, since(430, 310).or(&[ARB_explicit_uniform_location])),
    number("component", Key::Component, 0, 3, Sites::VARYING.union(Sites::VARYING_MEMBER),
        ENHANCED_LAYOUTS),
    number("index", Key::Index, 0, 1, Sites::OUTPUT,
        since(330, NEVER).or(&[ARB_explicit_attrib_location, EXT_blend_func_extended])).of(FRAG),
    number("binding", Key::Binding, 0, ANY, Sites::COUNTER.union(Sites::BUFFER_BLOCK), ALWAYS),
    number("binding", Key::Binding, 0, ANY, BOUND, PACK_420_OR_ES).in_vulkan(),
    number("set", Key::Set, 0, ANY, BOUND, VULKAN),
    number("offset", Key::Offset, 0, limits::COUNTER_BYTES - 4, Sites::COUNTER, ALWAYS),
    number("offset", Key::Offset, 0, ANY, Sites::MEMORY_MEMBER, ENHANCED_LAYOUTS).in_vulkan(),
    number("align", Key::Align, 1, ANY, Sites::MEMORY_BLOCK.union(Sites::MEMORY_MEMBER),
        ENHANCED_LAYOUTS).in_vulkan(),
    packing("std140", Packing::Std140, Sites::PACKED, UNIFORM_BLOCKS),
    packing("std430", Packing::Std430, Sites::PACKED, STORAGE_BUFFERS).in_vulkan(),
    packing("scalar", Packing::Scalar, Sites::PACKED, SCALAR_LAYOUT),
    packing("shared", Packing::Shared, Sites::PACKED, OPENGL_BLOCKS),
    packing("packed", Packing::Packed, Sites::PACKED, OPENGL_BLOCKS),
    word("row_major", Key::RowMajor, 1, ORDERED, UNIFORM_BLOCKS),
    word("column_major", Key::RowMajor, 0, ORDERED, UNIFORM_BLOCKS),
    word("push_constant", Key::PushConstant, 1, Sites::UNIFORM_BLOCK, VULKAN),
    word("shaderRecordEXT", Key::ShaderRecord, 1, Sites::BUFFER_BLOCK, RAY_TRACING)
        .of(Stages::RAY_TRACING),
    word("buffer_reference", Key::BufferReference, 1, Sites::BUFFER_BLOCK, BUFFER_REFERENCE),
    number("buffer_reference_align", Key::BufferReferenceAlign, 1, ANY, Sites::BUFFER_BLOCK,
        BUFFER_REFERENCE),
    number("constant_id", Key::ConstantId, 0, ANY, Sites::CONSTANT, ALWAYS),
    number("input_attachment_index", Key::InputAttachment, 0, ANY, Sites::SUBPASS, VULKAN),
    feedback("xfb_buffer", Key::XfbBuffer, limits::FEEDBACK_BUFFERS - 1, OUTPUTS),
    feedback("xfb_stride", Key::XfbStride, 4 * limits::FEEDBACK_COMPONENTS, OUTPUTS),
    feedback("xfb_offset", Key::XfbOffset, ANY, Sites::ANY_OUTPUT),
    number("stream", Key::Stream, 0, limits::STREAMS - 1, OUTPUTS, STREAMS).of(GEOM),

    size("local_size_x", 0), size("local_size_y", 1), size("local_size_z", 2),
    size_id("local_size_x_id", 0), size_id("local_size_y_id", 1), size_id("local_size_z_id", 2),
    input("derivative_group_quadsNV", Key::DerivativeGroup, Mode::DerivativeGroupQuadsKHR,
        Stages::COMP, DERIVATIVES),
    input("derivative_group_linearNV", Key::DerivativeGroup, Mode::DerivativeGroupLinearKHR,
        Stages::COMP, DERIVATIVES),

    count("vertices", Mode::OutputVertices, 1, limits::PATCH_VERTICES, Stages::TESC),
    input("triangles", Key::Primitive, Mode::Triangles, TESE.union(GEOM), ALWAYS),
    input("quads", Key::Primitive, Mode::Quads, TESE, ALWAYS),
    input("isolines", Key::Primitive, Mode::Isolines, TESE, ALWAYS),
    input("equal_spacing", Key::Spacing, Mode::SpacingEqual, TESE, ALWAYS),
    input("fractional_even_spacing", Key::Spacing, Mode::SpacingFractionalEven, TESE, ALWAYS),
    input("fractional_odd_spacing", Key::Spacing, Mode::SpacingFractionalOdd, TESE, ALWAYS),
    input("cw", Key::Winding, Mode::VertexOrderCw, TESE, ALWAYS),
    input("ccw", Key::Winding, Mode::VertexOrderCcw, TESE, ALWAYS),
    switch("point_mode", Mode::PointMode, TESE, ALWAYS),

    input("points", Key::Primitive, Mode::InputPoints, GEOM, ALWAYS),
    input("lines", Key::Primitive, Mode::InputLines, GEOM, ALWAYS),
    input("lines_adjacency", Key::Primitive, Mode::InputLinesAdjacency, GEOM, ALWAYS),
    input("triangles_adjacency", Key::Primitive, Mode::InputTrianglesAdjacency, GEOM, ALWAYS),
    number("invocations", Key::Count(Mode::Invocations), 1, limits::GEOMETRY_INVOCATIONS,
        Sites::ALL_INPUTS, since(400, 310).or(&[ARB_gpu_shader5])).of(GEOM),
    output("points", Mode::OutputPoints, GEOM.union(Stages::MESH)),
    output("line_strip", Mode::OutputLineStrip, GEOM),
    output("triangle_strip", Mode::OutputTriangleStrip, GEOM),
    count("max_vertices", Mode::OutputVertices, 0, limits::GEOMETRY_VERTICES, GEOM),

    output("lines", Mode::OutputLinesEXT, Stages::MESH),
    output("triangles", Mode::OutputTrianglesEXT, Stages::MESH),
    count("max_vertices", Mode::OutputVertices, 1, limits::MESH_OUTPUTS, Stages::MESH),
    count("max_primitives", Mode::OutputPrimitivesEXT, 1, limits::MESH_OUTPUTS, Stages::MESH),

    word("origin_upper_left", Key::Mode(Mode::OriginUpperLeft), 1, Sites::FRAG_COORD, CONVENTIONS),
    word("pixel_center_integer", Key::Mode(Mode::PixelCenterInteger), 1, Sites::FRAG_COORD,
        CONVENTIONS),
    depth("depth_any", Mode::DepthReplacing as u32),
    depth("depth_greater", Mode::DepthGreater as u32),
    depth("depth_less", Mode::DepthLess as u32),
    depth("depth_unchanged", Mode::DepthUnchanged as u32),
    switch("early_fragment_tests", Mode::EarlyFragmentTests, FRAG, IMAGES),
    switch("post_depth_coverage", Mode::PostDepthCoverage, FRAG, with(&[EXT_post_depth_coverage])),
    switch("quad_derivatives", Mode::QuadDerivativesKHR, FRAG, QUADS),
    switch("full_quads", Mode::RequireFullQuadsKHR, FRAG, QUADS),
    interlock("pixel_interlock_ordered", Mode::PixelInterlockOrderedEXT),
    interlock("pixel_interlock_unordered", Mode::PixelInterlockUnorderedEXT),
    interlock("sample_interlock_ordered", Mode::SampleInterlockOrderedEXT),
    interlock("sample_interlock_unordered", Mode::SampleInterlockUnorderedEXT),
    word("primitive_culling", Key::PrimitiveCulling, 1, Sites::ALONE,
        with(&[EXT_ray_flags_primitive_culling])),
];

/// The formats that ES lacks.
const MORE: Gate = DESKTOP.or(&[NV_image_formats]);

#[rustfmt::skip]
const FORMATS: &[(&str, ImageFormat, Scalar, Gate)] = {
    use ImageFormat::*;
    use Scalar::*;
    &[
        ("rgba32f", Rgba32f, F32, ALWAYS), ("rgba16f", Rgba16f, F32, ALWAYS),
        ("rg32f", Rg32f, F32, MORE), ("rg16f", Rg16f, F32, MORE),
        ("r11f_g11f_b10f", R11fG11fB10f, F32, MORE), ("r32f", R32f, F32, ALWAYS),
        ("r16f", R16f, F32, MORE), ("rgba16", Rgba16, F32, MORE), ("rgb10_a2", Rgb10A2, F32, MORE),
        ("rgba8", Rgba8, F32, ALWAYS), ("rg16", Rg16, F32, MORE), ("rg8", Rg8, F32, MORE),
        ("r16", R16, F32, MORE), ("r8", R8, F32, MORE), ("rgba16_snorm", Rgba16Snorm, F32, MORE),
        ("rgba8_snorm", Rgba8Snorm, F32, ALWAYS), ("rg16_snorm", Rg16Snorm, F32, MORE),
        ("rg8_snorm", Rg8Snorm, F32, MORE), ("r16_snorm", R16Snorm, F32, MORE),
        ("r8_snorm", R8Snorm, F32, MORE), ("rgba32i", Rgba32i, I32, ALWAYS),
        ("rgba16i", Rgba16i, I32, ALWAYS), ("rgba8i", Rgba8i, I32, ALWAYS),
        ("rg32i", Rg32i, I32, MORE), ("rg16i", Rg16i, I32, MORE), ("rg8i", Rg8i, I32, MORE),
        ("r32i", R32i, I32, ALWAYS), ("r16i", R16i, I32, MORE), ("r8i", R8i, I32, MORE),
        ("rgba32ui", Rgba32ui, U32, ALWAYS), ("rgba16ui", Rgba16ui, U32, ALWAYS),
        ("rgb10_a2ui", Rgb10a2ui, U32, MORE), ("rgba8ui", Rgba8ui, U32, ALWAYS),
        ("rg32ui", Rg32ui, U32, MORE), ("rg16ui", Rg16ui, U32, MORE), ("rg8ui", Rg8ui, U32, MORE),
        ("r32ui", R32ui, U32, ALWAYS), ("r16ui", R16ui, U32, MORE), ("r8ui", R8ui, U32, MORE),
        ("r64i", R64i, I64, ALWAYS), ("r64ui", R64ui, U64, ALWAYS),
    ]
};
