//! The extensions that the front end has.

macro_rules! extensions {
    ($($family:ident: $($name:ident)*;)*) => {
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Extension { $($($name,)*)* }

        const EXTENSIONS: &[(Extension, &str, Family)] =
            &[$($((Extension::$name, concat!("GL_", stringify!($name)), Family::$family),)*)*];
    };
}

#[derive(Clone, Copy)]
enum Family {
    Desktop,
    Es,
    Both,
}

extensions! {
    Desktop:
        AMD_conservative_depth AMD_gpu_shader_half_float AMD_gpu_shader_int16
        AMD_shader_stencil_export AMD_shader_trinary_minmax AMD_texture_gather_bias_lod
        AMD_vertex_shader_layer AMD_vertex_shader_viewport_index ARB_arrays_of_arrays
        ARB_compatibility ARB_compute_shader ARB_conservative_depth ARB_cull_distance
        ARB_derivative_control ARB_draw_buffers ARB_draw_instanced ARB_enhanced_layouts
        ARB_explicit_attrib_location ARB_explicit_uniform_location ARB_fragment_coord_conventions
        ARB_fragment_layer_viewport ARB_fragment_shader_interlock ARB_gpu_shader5
        ARB_gpu_shader_fp64 ARB_gpu_shader_int64 ARB_post_depth_coverage ARB_sample_shading
        ARB_separate_shader_objects ARB_shader_atomic_counter_ops ARB_shader_atomic_counters
        ARB_shader_ballot ARB_shader_bit_encoding ARB_shader_clock ARB_shader_draw_parameters
        ARB_shader_group_vote ARB_shader_image_load_store ARB_shader_image_size
        ARB_shader_precision ARB_shader_stencil_export ARB_shader_storage_buffer_object
        ARB_shader_texture_image_samples ARB_shader_texture_lod ARB_shader_viewport_layer_array
        ARB_shading_language_420pack ARB_shading_language_include ARB_shading_language_packing
        ARB_sparse_texture2 ARB_sparse_texture_clamp ARB_tessellation_shader
        ARB_texture_cube_map_array ARB_texture_gather ARB_texture_multisample
        ARB_texture_query_levels ARB_texture_query_lod ARB_texture_rectangle
        ARB_uniform_buffer_object ARB_vertex_attrib_64bit ARB_viewport_array EXT_texture_array
        INTEL_shader_atomic_float_minmax MESA_shader_integer_functions NV_shader_atomic_float
        NV_shader_atomic_int64;
    Es:
        EXT_blend_func_extended EXT_clip_cull_distance EXT_conservative_depth EXT_draw_buffers
        EXT_frag_depth EXT_geometry_point_size EXT_geometry_shader EXT_gpu_shader5
        EXT_separate_shader_objects EXT_shader_implicit_conversions EXT_shader_io_blocks
        EXT_shader_non_constant_global_initializers EXT_shader_texture_lod
        EXT_tessellation_point_size EXT_tessellation_shader EXT_texture_buffer
        EXT_texture_cube_map_array NV_image_formats NV_shader_noperspective_interpolation
        OES_geometry_point_size OES_geometry_shader OES_gpu_shader5 OES_sample_variables
        OES_shader_image_atomic OES_shader_io_blocks OES_shader_multisample_interpolation
        OES_standard_derivatives OES_tessellation_point_size OES_tessellation_shader
        OES_texture_3D OES_texture_buffer OES_texture_cube_map_array
        OES_texture_storage_multisample_2d_array OES_viewport_array;
    Both:
        EXT_buffer_reference EXT_buffer_reference2 EXT_buffer_reference_uvec2
        EXT_control_flow_attributes EXT_control_flow_attributes2 EXT_debug_printf
        EXT_demote_to_helper_invocation EXT_device_group EXT_expect_assume
        EXT_fragment_invocation_density EXT_fragment_shader_barycentric EXT_fragment_shading_rate
        EXT_integer_dot_product EXT_maximal_reconvergence EXT_mesh_shader EXT_multiview
        EXT_nontemporal_keyword EXT_nonuniform_qualifier EXT_null_initializer
        EXT_opacity_micromap EXT_post_depth_coverage EXT_ray_cull_mask
        EXT_ray_flags_primitive_culling EXT_ray_query EXT_ray_tracing
        EXT_ray_tracing_position_fetch EXT_samplerless_texture_functions EXT_scalar_block_layout
        EXT_shader_16bit_storage EXT_shader_8bit_storage EXT_shader_atomic_float
        EXT_shader_atomic_float2 EXT_shader_atomic_int64 EXT_shader_explicit_arithmetic_types
        EXT_shader_explicit_arithmetic_types_float16 EXT_shader_explicit_arithmetic_types_float32
        EXT_shader_explicit_arithmetic_types_float64 EXT_shader_explicit_arithmetic_types_int16
        EXT_shader_explicit_arithmetic_types_int32 EXT_shader_explicit_arithmetic_types_int64
        EXT_shader_explicit_arithmetic_types_int8 EXT_shader_image_int64
        EXT_shader_image_load_formatted EXT_shader_integer_mix EXT_shader_quad_control
        EXT_shader_realtime_clock EXT_shader_subgroup_extended_types_float16
        EXT_shader_subgroup_extended_types_int16 EXT_shader_subgroup_extended_types_int64
        EXT_shader_subgroup_extended_types_int8 EXT_shared_memory_block
        EXT_spec_constant_composites EXT_spirv_intrinsics EXT_subgroup_uniform_control_flow
        EXT_terminate_invocation EXT_texture_offset_non_const EXT_texture_shadow_lod
        EXT_uniform_buffer_unsized_array
        GOOGLE_cpp_style_line_directive GOOGLE_include_directive KHR_cooperative_matrix
        KHR_memory_scope_semantics KHR_shader_subgroup_arithmetic KHR_shader_subgroup_ballot
        KHR_shader_subgroup_basic KHR_shader_subgroup_clustered KHR_shader_subgroup_quad
        KHR_shader_subgroup_rotate KHR_shader_subgroup_shuffle
        KHR_shader_subgroup_shuffle_relative KHR_shader_subgroup_vote KHR_vulkan_glsl
        NV_compute_shader_derivatives NV_shader_sm_builtins;
}

impl Extension {
    pub fn all() -> impl Iterator<Item = Self> {
        EXTENSIONS.iter().map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        EXTENSIONS[self as usize].1
    }

    pub fn is_offered(self, is_es: bool) -> bool {
        match EXTENSIONS[self as usize].2 {
            Family::Desktop => !is_es,
            Family::Es => is_es,
            Family::Both => true,
        }
    }

    /// Those that it turns on as well. Of two that are alike, gates name only the one implied.
    fn implied(self) -> &'static [Self] {
        use Extension::*;
        match self {
            AMD_conservative_depth | EXT_conservative_depth => &[ARB_conservative_depth],
            AMD_shader_stencil_export => &[ARB_shader_stencil_export],
            ARB_post_depth_coverage => &[EXT_post_depth_coverage],
            ARB_sparse_texture_clamp => &[ARB_sparse_texture2],
            EXT_buffer_reference2 | EXT_buffer_reference_uvec2 => &[EXT_buffer_reference],
            EXT_control_flow_attributes2 => &[EXT_control_flow_attributes],
            EXT_geometry_shader | EXT_tessellation_shader | OES_shader_io_blocks => {
                &[EXT_shader_io_blocks]
            }
            EXT_shader_atomic_float2 => &[EXT_shader_atomic_float],
            EXT_shader_explicit_arithmetic_types => &[
                EXT_shader_explicit_arithmetic_types_float16,
                EXT_shader_explicit_arithmetic_types_float32,
                EXT_shader_explicit_arithmetic_types_float64,
                EXT_shader_explicit_arithmetic_types_int8,
                EXT_shader_explicit_arithmetic_types_int16,
                EXT_shader_explicit_arithmetic_types_int32,
                EXT_shader_explicit_arithmetic_types_int64,
            ],
            EXT_shader_subgroup_extended_types_float16 => {
                &[EXT_shader_explicit_arithmetic_types_float16]
            }
            EXT_shader_subgroup_extended_types_int8 => &[EXT_shader_explicit_arithmetic_types_int8],
            EXT_shader_subgroup_extended_types_int16 => {
                &[EXT_shader_explicit_arithmetic_types_int16]
            }
            EXT_shader_subgroup_extended_types_int64 => {
                &[EXT_shader_explicit_arithmetic_types_int64]
            }
            KHR_shader_subgroup_arithmetic
            | KHR_shader_subgroup_ballot
            | KHR_shader_subgroup_clustered
            | KHR_shader_subgroup_quad
            | KHR_shader_subgroup_rotate
            | KHR_shader_subgroup_shuffle
            | KHR_shader_subgroup_shuffle_relative
            | KHR_shader_subgroup_vote => &[KHR_shader_subgroup_basic],
            NV_shader_atomic_float => &[EXT_shader_atomic_float],
            NV_shader_atomic_int64 => &[EXT_shader_atomic_int64],
            OES_geometry_point_size => &[EXT_geometry_point_size],
            OES_geometry_shader => &[EXT_geometry_shader],
            OES_gpu_shader5 => &[EXT_gpu_shader5],
            OES_tessellation_point_size => &[EXT_tessellation_point_size],
            OES_tessellation_shader => &[EXT_tessellation_shader],
            OES_texture_buffer => &[EXT_texture_buffer],
            OES_texture_cube_map_array => &[EXT_texture_cube_map_array],
            _ => &[],
        }
    }
}

/// A set of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extensions([u64; EXTENSIONS.len().div_ceil(64)]);

impl Extensions {
    pub fn contains(&self, extension: Extension) -> bool {
        self.0[extension as usize / 64] >> (extension as usize % 64) & 1 != 0
    }

    /// Turns it on or off, with those that it implies.
    pub fn set(&mut self, extension: Extension, is_on: bool) {
        let (word, bit) = (&mut self.0[extension as usize / 64], 1 << (extension as usize % 64));
        *word = if is_on { *word | bit } else { *word & !bit };
        extension.implied().iter().for_each(|&each| self.set(each, is_on));
    }
}
