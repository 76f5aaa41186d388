//! The gates that several parts of the front end ask about.

use super::Extension::*;
use super::{Gate, NEVER, Only, Stage, since, with};
use crate::program::Scalar;

pub const ALWAYS: Gate = since(0, 0);
pub const NOWHERE: Gate = since(NEVER, NEVER);
pub const DESKTOP: Gate = since(0, NEVER);
pub const VULKAN: Gate = ALWAYS.only(Only::Vulkan);
pub const DEPRECATED: Gate = ALWAYS.only(Only::Deprecated);
pub const COMPATIBILITY: Gate = DESKTOP.only(Only::Compatibility);
pub const V120: Gate = since(120, 300);
pub const V130: Gate = since(130, 300);

pub const ARRAYS_OF_ARRAYS: Gate = since(430, 310).or(&[ARB_arrays_of_arrays]);
pub const ATOMIC_COUNTERS: Gate =
    since(420, 310).or(&[ARB_shader_atomic_counters]).only(Only::OpenGl);
pub const BARYCENTRIC: Gate = with(&[EXT_fragment_shader_barycentric]);
pub const BUFFER_REFERENCE: Gate = with(&[EXT_buffer_reference]);
pub const CLIP_DISTANCE: Gate = since(130, NEVER).or(&[EXT_clip_cull_distance]);
pub const COMPUTE: Gate = since(430, 310).or(&[ARB_compute_shader]);
pub const COOPERATIVE_MATRIX: Gate = with(&[KHR_cooperative_matrix]);
pub const CUBE_ARRAYS: Gate =
    since(400, 320).or(&[ARB_texture_cube_map_array, EXT_texture_cube_map_array]);
pub const CULL_DISTANCE: Gate = since(450, NEVER).or(&[ARB_cull_distance, EXT_clip_cull_distance]);
pub const DEMOTE: Gate = with(&[EXT_demote_to_helper_invocation]);
pub const DOUBLE: Gate =
    since(400, NEVER).or(&[ARB_gpu_shader_fp64, EXT_shader_explicit_arithmetic_types_float64]);
pub const ENHANCED_LAYOUTS: Gate = since(440, NEVER).or(&[ARB_enhanced_layouts]);
pub const GEOMETRY: Gate = since(150, 320).or(&[EXT_geometry_shader]);
pub const GPU_SHADER5: Gate = since(400, 320).or(&[ARB_gpu_shader5, EXT_gpu_shader5]);
pub const IMAGES: Gate = since(420, 310).or(&[ARB_shader_image_load_store]);
pub const INTERPOLATE_AT: Gate =
    since(400, 320).or(&[ARB_gpu_shader5, OES_shader_multisample_interpolation]);
pub const IO_BLOCKS: Gate = since(150, 320).or(&[EXT_shader_io_blocks, EXT_mesh_shader]);
pub const MEMORY_SCOPES: Gate = with(&[KHR_memory_scope_semantics]);
pub const MESH: Gate = with(&[EXT_mesh_shader]);
pub const NON_UNIFORM: Gate = with(&[EXT_nonuniform_qualifier]);
pub const PACK_420: Gate = since(420, NEVER).or(&[ARB_shading_language_420pack]);
/// What ES 3.10 took from [`PACK_420`]: bindings, and qualifiers in any order.
pub const PACK_420_OR_ES: Gate = since(420, 310).or(&[ARB_shading_language_420pack]);
pub const RAY_QUERY: Gate = with(&[EXT_ray_query]);
pub const RAY_TRACING: Gate = with(&[EXT_ray_tracing]);
pub const RAYS: Gate = with(&[EXT_ray_tracing, EXT_ray_query]);
pub const SAMPLE_VARIABLES: Gate = since(400, 320).or(&[ARB_sample_shading, OES_sample_variables]);
pub const SPIRV_INTRINSICS: Gate = with(&[EXT_spirv_intrinsics]);
pub const STORAGE_BUFFERS: Gate = since(430, 310).or(&[ARB_shader_storage_buffer_object]);
pub const STREAMS: Gate = since(400, NEVER).or(&[ARB_gpu_shader5]);
pub const SUBGROUP: Gate = with(&[KHR_shader_subgroup_basic]);
pub const TESSELLATION: Gate =
    since(400, 320).or(&[ARB_tessellation_shader, EXT_tessellation_shader]);
pub const UNIFORM_BLOCKS: Gate = since(140, 300).or(&[ARB_uniform_buffer_object]);

/// Any of them brings the conversions between all widths.
pub const EXPLICIT_TYPES: Gate = with(&[
    EXT_shader_explicit_arithmetic_types_int8,
    EXT_shader_explicit_arithmetic_types_int16,
    EXT_shader_explicit_arithmetic_types_int32,
    EXT_shader_explicit_arithmetic_types_int64,
    EXT_shader_explicit_arithmetic_types_float16,
    EXT_shader_explicit_arithmetic_types_float32,
    EXT_shader_explicit_arithmetic_types_float64,
]);

/// For computing with a type.
pub fn arithmetic(scalar: Scalar) -> Gate {
    use Scalar::*;
    match scalar {
        Bool | I32 | F32 => ALWAYS,
        U32 => V130,
        F64 => DOUBLE,
        I8 | U8 => with(&[EXT_shader_explicit_arithmetic_types_int8]),
        I16 | U16 => with(&[EXT_shader_explicit_arithmetic_types_int16, AMD_gpu_shader_int16]),
        I64 | U64 => with(&[EXT_shader_explicit_arithmetic_types_int64, ARB_gpu_shader_int64]),
        F16 => with(&[EXT_shader_explicit_arithmetic_types_float16, AMD_gpu_shader_half_float]),
    }
}

/// For loading, storing and converting a type.
pub fn storage(scalar: Scalar) -> Gate {
    use Scalar::*;
    match scalar {
        I8 | U8 => with(&[EXT_shader_explicit_arithmetic_types_int8, EXT_shader_8bit_storage]),
        I16 | U16 => with(&[
            EXT_shader_explicit_arithmetic_types_int16,
            EXT_shader_16bit_storage,
            AMD_gpu_shader_int16,
        ]),
        F16 => with(&[
            EXT_shader_explicit_arithmetic_types_float16,
            EXT_shader_16bit_storage,
            AMD_gpu_shader_half_float,
        ]),
        _ => arithmetic(scalar),
    }
}

/// For a shader of a stage.
pub fn stage(stage: Stage) -> Gate {
    match stage {
        Stage::Vertex | Stage::Fragment => ALWAYS,
        Stage::TessellationControl | Stage::TessellationEvaluation => TESSELLATION,
        Stage::Geometry => GEOMETRY,
        Stage::Compute => COMPUTE,
        Stage::Task | Stage::Mesh => MESH.only(Only::Vulkan),
        _ => since(460, NEVER).only(Only::Vulkan),
    }
}
