//! The built-in constants. Limits are those of a desktop GPU.

use crate::language::Extension::*;
use crate::language::features::*;
use crate::language::{Gate, NEVER, since, with};
use crate::program::Scalar::{self, I32, U32};

/// Those that the checker holds shaders to.
pub mod limits {
    use std::ops::RangeInclusive;

    pub const DRAW_BUFFERS: i32 = 8;
    pub const TEXTURE_COORDINATES: i32 = 8;
    pub const TEXEL_OFFSETS: RangeInclusive<i32> = -8..=7;
    pub const GATHER_OFFSETS: RangeInclusive<i32> = -32..=31;
    pub const DISTANCES: i32 = 8;
    pub const GEOMETRY_VERTICES: i32 = 256;
    pub const GEOMETRY_INVOCATIONS: i32 = 32;
    pub const STREAMS: i32 = 4;
    pub const PATCH_VERTICES: i32 = 32;
    pub const MESH_OUTPUTS: i32 = 256;
    pub const IMAGE_UNITS: i32 = 64;
    pub const TEXTURE_UNITS: i32 = 192;
    pub const BLOCK_BINDINGS: i32 = 96;
    pub const COUNTER_BINDINGS: i32 = 16;
    pub const COUNTER_BYTES: i32 = 16384;
    pub const FEEDBACK_BUFFERS: i32 = 4;
    pub const FEEDBACK_COMPONENTS: i32 = 128;
    pub const LOCATIONS: i32 = 4096;
    /// Along each axis, and in all.
    pub const WORKGROUP_SIZE: i32 = 1024;
}

type Group = (Gate, Scalar, &'static [(&'static str, i32)]);

#[rustfmt::skip]
const GROUPS: &[Group] = &[
    (ALWAYS, I32, &[
        ("gl_MaxVertexAttribs", 32), ("gl_MaxVertexTextureImageUnits", 32),
        ("gl_MaxCombinedTextureImageUnits", 192), ("gl_MaxTextureImageUnits", 32),
        ("gl_MaxDrawBuffers", limits::DRAW_BUFFERS),
    ]),
    (DESKTOP, I32, &[
        ("gl_MaxVertexUniformComponents", 16384), ("gl_MaxFragmentUniformComponents", 16384),
        ("gl_MaxVaryingFloats", 128),
    ]),
    (COMPATIBILITY, I32, &[
        ("gl_MaxLights", 8), ("gl_MaxClipPlanes", 8), ("gl_MaxTextureUnits", 8),
        ("gl_MaxTextureCoords", limits::TEXTURE_COORDINATES),
    ]),
    (since(410, 100), I32, &[
        ("gl_MaxVertexUniformVectors", 4096), ("gl_MaxFragmentUniformVectors", 4096),
        ("gl_MaxVaryingVectors", 32),
    ]),
    (since(NEVER, 300), I32, &[
        ("gl_MaxVertexOutputVectors", 32), ("gl_MaxFragmentInputVectors", 32),
    ]),
    (V130, I32, &[
        ("gl_MinProgramTexelOffset", *limits::TEXEL_OFFSETS.start()),
        ("gl_MaxProgramTexelOffset", *limits::TEXEL_OFFSETS.end()),
    ]),
    (since(130, NEVER), I32, &[
        ("gl_MaxVaryingComponents", 128),
    ]),
    (CLIP_DISTANCE, I32, &[
        ("gl_MaxClipDistances", limits::DISTANCES),
    ]),
    (CULL_DISTANCE, I32, &[
        ("gl_MaxCullDistances", limits::DISTANCES),
        ("gl_MaxCombinedClipAndCullDistances", limits::DISTANCES),
    ]),
    (GEOMETRY, I32, &[
        ("gl_MaxVertexOutputComponents", 128), ("gl_MaxGeometryInputComponents", 128),
        ("gl_MaxGeometryOutputComponents", 128), ("gl_MaxFragmentInputComponents", 128),
        ("gl_MaxGeometryTextureImageUnits", 32),
        ("gl_MaxGeometryOutputVertices", limits::GEOMETRY_VERTICES),
        ("gl_MaxGeometryTotalOutputComponents", 1024), ("gl_MaxGeometryUniformComponents", 16384),
        ("gl_MaxGeometryVaryingComponents", 128),
    ]),
    (TESSELLATION, I32, &[
        ("gl_MaxPatchVertices", limits::PATCH_VERTICES), ("gl_MaxTessGenLevel", 64),
        ("gl_MaxTessPatchComponents", 120), ("gl_MaxTessControlTotalOutputComponents", 4096),
        ("gl_MaxTessControlInputComponents", 128), ("gl_MaxTessControlOutputComponents", 128),
        ("gl_MaxTessControlTextureImageUnits", 32), ("gl_MaxTessControlUniformComponents", 16384),
        ("gl_MaxTessEvaluationInputComponents", 128), ("gl_MaxTessEvaluationOutputComponents", 128),
        ("gl_MaxTessEvaluationTextureImageUnits", 32),
        ("gl_MaxTessEvaluationUniformComponents", 16384),
    ]),
    (since(410, NEVER).or(&[ARB_viewport_array, OES_viewport_array]), I32, &[
        ("gl_MaxViewports", 16),
    ]),
    (since(450, 320).or(&[OES_sample_variables]), I32, &[
        ("gl_MaxSamples", 8),
    ]),
    (IMAGES, I32, &[
        ("gl_MaxImageUnits", limits::IMAGE_UNITS),
        ("gl_MaxCombinedImageUnitsAndFragmentOutputs", 72),
        ("gl_MaxCombinedShaderOutputResources", 72), ("gl_MaxImageSamples", 8),
        ("gl_MaxVertexImageUniforms", 64), ("gl_MaxTessControlImageUniforms", 64),
        ("gl_MaxTessEvaluationImageUniforms", 64), ("gl_MaxGeometryImageUniforms", 64),
        ("gl_MaxFragmentImageUniforms", 64), ("gl_MaxComputeImageUniforms", 64),
        ("gl_MaxCombinedImageUniforms", 64),
    ]),
    (since(420, 310).or(&[ARB_shader_atomic_counters]), I32, &[
        ("gl_MaxAtomicCounterBindings", limits::COUNTER_BINDINGS),
        ("gl_MaxAtomicCounterBufferSize", limits::COUNTER_BYTES),
        ("gl_MaxVertexAtomicCounters", 4096), ("gl_MaxVertexAtomicCounterBuffers", 16),
        ("gl_MaxTessControlAtomicCounters", 4096), ("gl_MaxTessControlAtomicCounterBuffers", 16),
        ("gl_MaxTessEvaluationAtomicCounters", 4096),
        ("gl_MaxTessEvaluationAtomicCounterBuffers", 16), ("gl_MaxGeometryAtomicCounters", 4096),
        ("gl_MaxGeometryAtomicCounterBuffers", 16), ("gl_MaxFragmentAtomicCounters", 4096),
        ("gl_MaxFragmentAtomicCounterBuffers", 16), ("gl_MaxComputeAtomicCounters", 4096),
        ("gl_MaxComputeAtomicCounterBuffers", 16), ("gl_MaxCombinedAtomicCounters", 4096),
        ("gl_MaxCombinedAtomicCounterBuffers", 16),
    ]),
    (COMPUTE, I32, &[
        ("gl_MaxComputeUniformComponents", 16384), ("gl_MaxComputeTextureImageUnits", 32),
    ]),
    (ENHANCED_LAYOUTS, I32, &[
        ("gl_MaxTransformFeedbackBuffers", limits::FEEDBACK_BUFFERS),
        ("gl_MaxTransformFeedbackInterleavedComponents", limits::FEEDBACK_COMPONENTS),
    ]),
    (with(&[EXT_blend_func_extended]), I32, &[
        ("gl_MaxDualSourceDrawBuffersEXT", 1),
    ]),
    (MEMORY_SCOPES, I32, &[
        ("gl_ScopeDevice", 1), ("gl_ScopeWorkgroup", 2), ("gl_ScopeSubgroup", 3),
        ("gl_ScopeInvocation", 4), ("gl_ScopeQueueFamily", 5), ("gl_SemanticsRelaxed", 0),
        ("gl_SemanticsAcquire", 0x2), ("gl_SemanticsRelease", 0x4),
        ("gl_SemanticsAcquireRelease", 0x8), ("gl_SemanticsMakeAvailable", 0x2000),
        ("gl_SemanticsMakeVisible", 0x4000), ("gl_SemanticsVolatile", 0x8000),
        ("gl_StorageSemanticsNone", 0), ("gl_StorageSemanticsBuffer", 0x40),
        ("gl_StorageSemanticsShared", 0x100), ("gl_StorageSemanticsImage", 0x800),
        ("gl_StorageSemanticsOutput", 0x1000),
    ]),
    (RAY_TRACING, I32, &[
        ("gl_ScopeShaderCallEXT", 6),
    ]),
    (COOPERATIVE_MATRIX, I32, &[
        ("gl_MatrixUseA", 0), ("gl_MatrixUseB", 1), ("gl_MatrixUseAccumulator", 2),
        ("gl_MatrixOperandsSaturatingAccumulation", 0x10),
        ("gl_CooperativeMatrixLayoutRowMajor", 0), ("gl_CooperativeMatrixLayoutColumnMajor", 1),
        ("gl_CooperativeMatrixLayoutRowBlockedInterleavedARM", 4202),
        ("gl_CooperativeMatrixLayoutColumnBlockedInterleavedARM", 4203),
    ]),
    (with(&[EXT_fragment_shading_rate]), I32, &[
        ("gl_ShadingRateFlag2VerticalPixelsEXT", 1), ("gl_ShadingRateFlag4VerticalPixelsEXT", 2),
        ("gl_ShadingRateFlag2HorizontalPixelsEXT", 4),
        ("gl_ShadingRateFlag4HorizontalPixelsEXT", 8),
    ]),
    (RAYS, U32, &[
        ("gl_RayFlagsNoneEXT", 0), ("gl_RayFlagsOpaqueEXT", 1), ("gl_RayFlagsNoOpaqueEXT", 2),
        ("gl_RayFlagsTerminateOnFirstHitEXT", 4), ("gl_RayFlagsSkipClosestHitShaderEXT", 8),
        ("gl_RayFlagsCullBackFacingTrianglesEXT", 16),
        ("gl_RayFlagsCullFrontFacingTrianglesEXT", 32), ("gl_RayFlagsCullOpaqueEXT", 64),
        ("gl_RayFlagsCullNoOpaqueEXT", 128), ("gl_HitKindFrontFacingTriangleEXT", 254),
        ("gl_HitKindBackFacingTriangleEXT", 255),
    ]),
    (with(&[EXT_ray_flags_primitive_culling]), U32, &[
        ("gl_RayFlagsSkipTrianglesEXT", 256), ("gl_RayFlagsSkipAABBEXT", 512),
    ]),
    (with(&[EXT_opacity_micromap]), U32, &[
        ("gl_RayFlagsForceOpacityMicromap2StateEXT", 1024),
    ]),
    (RAY_QUERY, U32, &[
        ("gl_RayQueryCandidateIntersectionEXT", 0), ("gl_RayQueryCommittedIntersectionEXT", 1),
        ("gl_RayQueryCommittedIntersectionNoneEXT", 0),
        ("gl_RayQueryCommittedIntersectionTriangleEXT", 1),
        ("gl_RayQueryCommittedIntersectionGeneratedEXT", 2),
        ("gl_RayQueryCandidateIntersectionTriangleEXT", 0),
        ("gl_RayQueryCandidateIntersectionAABBEXT", 1),
    ]),
];

/// The gate, the type of the components, and their values.
pub fn constant(name: &str) -> Option<(Gate, Scalar, &'static [i32])> {
    match name {
        "gl_MaxComputeWorkGroupCount" => Some((COMPUTE, I32, &[65535; 3])),
        "gl_MaxComputeWorkGroupSize" => Some((COMPUTE, I32, &[limits::WORKGROUP_SIZE; 3])),
        _ => GROUPS.iter().find_map(|(gate, scalar, rows)| {
            let (_, value) = rows.iter().find(|row| row.0 == name)?;
            Some((*gate, *scalar, std::slice::from_ref(value)))
        }),
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    GROUPS.iter().flat_map(|group| group.2).map(|row| row.0).chain(["gl_WorkGroupSize"])
}
