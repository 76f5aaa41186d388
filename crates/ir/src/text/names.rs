//! The words for enumerations and flags.

use crate::abi::{Abi, Content, DescriptorKind, Packing, PixelInput, RegisterFile};
use crate::float::{Denormals, Rounding};
use crate::rays::Table;
use crate::{
    ArgumentKind, AtomicOp, Dimension, Hint, Interpolation, Location, Number, Scope, Stage,
    SystemValue, Type,
};

pub trait Named: Copy + PartialEq + 'static {
    const NAMES: &[(Self, &str)];

    fn word(self) -> &'static str {
        Self::NAMES.iter().find(|row| row.0 == self).expect("every variant has a name").1
    }

    fn named(word: &str) -> Option<Self> {
        Self::NAMES.iter().find(|row| row.1 == word).map(|row| row.0)
    }
}

macro_rules! named {
    ($($ty:ident { $($variant:ident $word:literal),* })*) => {$(
        impl Named for $ty {
            const NAMES: &[(Self, &str)] = &[$((Self::$variant, $word)),*];
        }
    )*};
}

named! {
    Type { Void "void", B1 "1", B8 "8", B16 "16", B32 "32", B64 "64", Deref "deref" }
    ArgumentKind { Value "value", Global "global", Constant "constant", Shared "shared" }
    Hint { None "none", Remove "remove", Keep "keep" }
    Scope { Invocation "invocation", Subgroup "subgroup", Workgroup "workgroup", Device "device" }
    AtomicOp {
        IAdd "iadd", And "and", Or "or", Xor "xor", IMin "imin", UMin "umin", IMax "imax",
        UMax "umax", Exchange "exchange", FAdd "fadd", FMin "fmin", FMax "fmax",
        CompareSwap "compare_swap", FCompareSwap "fcompare_swap"
    }
    SystemValue {
        LocalInvocationId "local_invocation_id", LocalInvocationIndex "local_invocation_index",
        WorkgroupId "workgroup_id", WorkgroupCount "workgroup_count", SubgroupId "subgroup_id",
        WorkgroupSize "workgroup_size", GlobalOffset "global_offset", Dimensions "dimensions",
        VertexIndex "vertex_index", InstanceIndex "instance_index", BaseVertex "base_vertex",
        BaseInstance "base_instance", DrawIndex "draw_index", ViewIndex "view_index",
        FragmentPosition "fragment_position", FrontFacing "front_facing", SampleId "sample_id",
        Coverage "coverage", PerspectiveCenter "perspective_center",
        PerspectiveCentroid "perspective_centroid", PerspectiveSample "perspective_sample",
        LinearCenter "linear_center", LinearCentroid "linear_centroid",
        LinearSample "linear_sample",
        LaunchId "launch_id", LaunchSize "launch_size", Traversal "traversal",
        RecursionLimit "recursion_limit", Payload "payload", Ray "ray", ShaderRecord "shader_record"
    }
    Stage {
        Compute "compute", Vertex "vertex", Fragment "fragment", RayGeneration "ray_generation",
        AnyHit "any_hit", ClosestHit "closest_hit", Miss "miss", Intersection "intersection",
        Callable "callable", RayLaunch "ray_launch", Traversal "traversal"
    }
    Table { Generation "generation", Miss "miss", Hit "hit", Callable "callable" }
    Number { Float "float", Int "int", Uint "uint" }
    Dimension { D1 "1d", D2 "2d", D3 "3d", Cube "cube", Buffer "buffer" }
    Interpolation {
        Flat "flat", PerVertex "per_vertex", Perspective "perspective",
        PerspectiveCentroid "perspective_centroid", PerspectiveSample "perspective_sample",
        Linear "linear", LinearCentroid "linear_centroid", LinearSample "linear_sample"
    }
    // Numbered locations are written as their numbers.
    Location {
        SecondColor "second_color", Position "position", PointSize "point_size",
        ClipDistance "clip_distance", CullDistance "cull_distance", Layer "layer",
        Viewport "viewport", PrimitiveId "primitive_id", PointCoord "point_coord", Depth "depth",
        Stencil "stencil", SampleMask "sample_mask"
    }
    Denormals { Any "any", Preserve "preserve", Flush "flush" }
    Rounding { NearestEven "nearest", TowardZero "zero" }
    Abi { Vulkan "vulkan", Hsa "hsa" }
    Packing {
        Flat "flat", PerVertex "per_vertex", Blended "blended", Blended16 "blended16", R32 "r32",
        Gr32 "gr32", Ar32 "ar32", Abgr32 "abgr32", Float16 "float16", Unorm16 "unorm16",
        Snorm16 "snorm16", Uint16 "uint16", Sint16 "sint16"
    }
    RegisterFile { Scalar "scalar", Vector "vector" }
    DescriptorKind {
        StorageBuffer "storage", UniformBuffer "uniform", Sampler "sampler",
        SampledImage "sampled_image", CombinedImageSampler "combined", StorageImage "storage_image",
        UniformTexelBuffer "uniform_texels", StorageTexelBuffer "storage_texels",
        InputAttachment "input_attachment",
        AccelerationStructure "acceleration_structure"
    }
}

type MakeContent = fn(u32) -> Content;

/// Each kind of argument: its word, and how to make it from its number.
pub const CONTENTS: [(&str, MakeContent); 35] = [
    ("set", Content::DescriptorSet),
    ("set_table", |_| Content::SetTable),
    ("push_constants", |_| Content::PushConstants),
    ("inline_push_constants", Content::InlinePushConstants),
    ("workgroup_count", |_| Content::WorkgroupCount),
    ("kernel_arguments", |_| Content::KernelArguments),
    ("padding", |_| Content::Padding),
    ("workgroup_id", |axis| Content::WorkgroupId(axis as u8)),
    ("workgroup_info", |_| Content::WorkgroupInfo),
    ("packed_local_ids", |axes| Content::PackedLocalIds(axes as u8)),
    ("workgroup_ids_yz", |_| Content::WorkgroupIdsYz),
    ("local_id", |axis| Content::LocalId(axis as u8)),
    ("ray_launch", |_| Content::RayLaunch),
    ("turn", |_| Content::Turn),
    ("next_handle", |_| Content::NextHandle),
    ("stack", |_| Content::Stack),
    ("call_operands", |_| Content::CallOperands),
    ("scratch_base", |_| Content::ScratchBase),
    ("scratch_offset", |_| Content::ScratchOffset),
    ("group_info", |_| Content::GroupInfo),
    ("attribute_ring", |_| Content::AttributeRing),
    ("vertex_buffer", Content::VertexBuffer),
    ("vertex_buffer_table", |_| Content::VertexBufferTable),
    ("base_vertex", |_| Content::BaseVertex),
    ("base_instance", |_| Content::BaseInstance),
    ("draw_index", |_| Content::DrawIndex),
    ("view_index", |_| Content::ViewIndex),
    ("wave_info", |_| Content::WaveInfo),
    ("ring_offset", |_| Content::RingOffset),
    ("primitive", |_| Content::Primitive),
    ("primitive_id", |_| Content::PrimitiveId),
    ("vertex_id", |_| Content::VertexId),
    ("instance_id", |_| Content::InstanceId),
    ("primitive_mask", |_| Content::PrimitiveMask),
    ("pixel", |bit| {
        let input = PixelInput::ALL.into_iter().find(|&input| input as u32 == bit);
        input.map_or(Content::Padding, Content::Pixel)
    }),
];

pub fn content_words(content: Content) -> String {
    let number = match content {
        Content::DescriptorSet(number) | Content::InlinePushConstants(number) => number,
        Content::WorkgroupId(number)
        | Content::PackedLocalIds(number)
        | Content::LocalId(number) => number.into(),
        Content::VertexBuffer(number) => number,
        Content::Pixel(input) => input as u32,
        _ => 0,
    };
    let (word, _) = CONTENTS
        .iter()
        .find(|(_, make)| make(number) == content)
        .expect("every content has a name");
    format!("{word},{number}")
}

pub fn flag_words<F: bitflags::Flags>(flags: &F) -> String {
    flags.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join(",")
}
