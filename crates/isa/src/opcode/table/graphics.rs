//! The opcodes of images, interpolation and export.

macro_rules! rows { ($($earlier:tt)*) => { opcodes! { $($earlier)*
    Vinterp {
        v_interp_p10_f32 [0] (F32) (VF32 VF32 VF32) CLAMP;
        v_interp_p2_f32 [1] (F32) (VF32 VF32 VF32) CLAMP;
        v_interp_p10_f16_f32 [2] (F32) (VF16 VF32 VF16) CLAMP;
        v_interp_p2_f16_f32 [3] (F16) (VF16 VF32 VF32) CLAMP;
        v_interp_p10_rtz_f16_f32 [4] (F32) (VF16 VF32 VF16) CLAMP;
        v_interp_p2_rtz_f16_f32 [5] (F16) (VF16 VF32 VF32) CLAMP;
    }
    Ldsdir {
        lds_param_load [0] (V32) () READS_EXEC READS_M0;
    }
    Exp {
        exp [0] () (CHANNEL CHANNEL CHANNEL CHANNEL) READS_EXEC;
    }
    Mimg {
        image_load [0] (TEXEL) (PLACE R256) LOAD;
        image_load_mip [1] (TEXEL) (PLACE R256) LOAD LOD;
        image_store [6] () (TEXEL PLACE R256) STORE;
        image_store_mip [7] () (TEXEL PLACE R256) STORE LOD;
        image_atomic_swap [10] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_cmpswap [11] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_add [12] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_sub [13] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_smin [14] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_umin [15] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_smax [16] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_umax [17] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_and [18] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_or [19] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_xor [20] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_inc [21] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_dec [22] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_get_resinfo [23] (TEXEL) (PLACE R256) QUERY LOD;
        image_msaa_load [24] (TEXEL) (PLACE R256) LOAD GATHER;
        image_sample [27] (TEXEL) (PLACE R256 R128) SAMPLE;
        image_sample_d [28] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS;
        image_sample_l [29] (TEXEL) (PLACE R256 R128) SAMPLE LOD;
        image_sample_b [30] (TEXEL) (PLACE R256 R128) SAMPLE BIAS;
        image_sample_lz [31] (TEXEL) (PLACE R256 R128) SAMPLE LOD_ZERO;
        image_sample_c [32] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE;
        image_sample_c_d [33] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE GRADIENTS;
        image_sample_c_l [34] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE LOD;
        image_sample_c_b [35] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE BIAS;
        image_sample_c_lz [36] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE LOD_ZERO;
        image_sample_o [37] (TEXEL) (PLACE R256 R128) SAMPLE OFFSETS;
        image_sample_d_o [38] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS OFFSETS;
        image_sample_l_o [39] (TEXEL) (PLACE R256 R128) SAMPLE LOD OFFSETS;
        image_sample_b_o [40] (TEXEL) (PLACE R256 R128) SAMPLE BIAS OFFSETS;
        image_sample_lz_o [41] (TEXEL) (PLACE R256 R128) SAMPLE LOD_ZERO OFFSETS;
        image_sample_c_o [42] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE OFFSETS;
        image_sample_c_d_o [43] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE GRADIENTS OFFSETS;
        image_sample_c_l_o [44] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE LOD OFFSETS;
        image_sample_c_b_o [45] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE BIAS OFFSETS;
        image_sample_c_lz_o [46] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE LOD_ZERO OFFSETS;
        image_gather4 [47] (TEXEL) (PLACE R256 R128) SAMPLE GATHER;
        image_gather4_l [48] (TEXEL) (PLACE R256 R128) SAMPLE GATHER LOD;
        image_gather4_b [49] (TEXEL) (PLACE R256 R128) SAMPLE GATHER BIAS;
        image_gather4_lz [50] (TEXEL) (PLACE R256 R128) SAMPLE GATHER LOD_ZERO;
        image_gather4_c [51] (TEXEL) (PLACE R256 R128) SAMPLE GATHER COMPARE;
        image_gather4_c_lz [52] (TEXEL) (PLACE R256 R128) SAMPLE GATHER COMPARE LOD_ZERO;
        image_gather4_o [53] (TEXEL) (PLACE R256 R128) SAMPLE GATHER OFFSETS;
        image_gather4_lz_o [54] (TEXEL) (PLACE R256 R128) SAMPLE GATHER LOD_ZERO OFFSETS;
        image_gather4_c_lz_o [55] (TEXEL) (PLACE R256 R128) SAMPLE GATHER COMPARE LOD_ZERO OFFSETS;
        image_get_lod [56] (TEXEL) (PLACE R256 R128) QUERY SAMPLER;
        image_sample_d_g16 [57] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS G16;
        image_sample_c_d_g16 [58] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE GRADIENTS G16;
        image_sample_d_o_g16 [59] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS OFFSETS G16;
        image_sample_c_d_o_g16 [60] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE GRADIENTS OFFSETS G16;
        image_sample_cl [64] (TEXEL) (PLACE R256 R128) SAMPLE MIN_LOD;
        image_sample_d_cl [65] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS MIN_LOD;
        image_sample_b_cl [66] (TEXEL) (PLACE R256 R128) SAMPLE BIAS MIN_LOD;
        image_sample_c_cl [67] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE MIN_LOD;
        image_sample_c_d_cl [68] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE GRADIENTS MIN_LOD;
        image_sample_c_b_cl [69] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE BIAS MIN_LOD;
        image_sample_cl_o [70] (TEXEL) (PLACE R256 R128) SAMPLE MIN_LOD OFFSETS;
        image_sample_d_cl_o [71] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS MIN_LOD OFFSETS;
        image_sample_b_cl_o [72] (TEXEL) (PLACE R256 R128) SAMPLE BIAS MIN_LOD OFFSETS;
        image_sample_c_cl_o [73] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE MIN_LOD OFFSETS;
        image_sample_c_d_cl_o [74] (TEXEL) (PLACE R256 R128) SAMPLE
            COMPARE GRADIENTS MIN_LOD OFFSETS;
        image_sample_c_b_cl_o [75] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE BIAS MIN_LOD OFFSETS;
        image_sample_c_d_cl_g16 [84] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE GRADIENTS MIN_LOD G16;
        image_sample_d_cl_o_g16 [85] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS MIN_LOD OFFSETS G16;
        image_sample_c_d_cl_o_g16 [86] (TEXEL) (PLACE R256 R128) SAMPLE
            COMPARE GRADIENTS MIN_LOD OFFSETS G16;
        image_sample_d_cl_g16 [95] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS MIN_LOD G16;
        image_gather4_cl [96] (TEXEL) (PLACE R256 R128) SAMPLE GATHER MIN_LOD;
        image_gather4_b_cl [97] (TEXEL) (PLACE R256 R128) SAMPLE GATHER BIAS MIN_LOD;
        image_gather4_c_cl [98] (TEXEL) (PLACE R256 R128) SAMPLE GATHER COMPARE MIN_LOD;
        image_gather4_c_l [99] (TEXEL) (PLACE R256 R128) SAMPLE GATHER COMPARE LOD;
        image_gather4_c_b [100] (TEXEL) (PLACE R256 R128) SAMPLE GATHER COMPARE BIAS;
        image_gather4_c_b_cl [101] (TEXEL) (PLACE R256 R128) SAMPLE GATHER COMPARE BIAS MIN_LOD;
    }
}}}
pub(super) use rows;
