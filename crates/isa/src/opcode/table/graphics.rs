//! The opcodes of images, interpolation and export.

macro_rules! rows { ($($earlier:tt)*) => { opcodes! { $($earlier)*
    Vintrp {
        v_vintrp_p1_f32 [0 0 0 - -] (F32) (VF32) READS_M0;
        v_vintrp_p2_f32 [1 1 1 - -] (F32) (VF32 VF32) TIED READS_M0;
        v_vintrp_mov_f32 [2 2 2 - -] (F32) () READS_M0;
        v_vintrp_p1ll_f16 [628 628 834 - -] (F32) (VF32) READS_M0 NO_OPSEL CLAMP;
        v_vintrp_p2_f16 [630 631 858 - -] (F16) (VF32 VF32) READS_M0 NO_OPSEL CLAMP;
        v_vintrp_p2_legacy_f16 [- 630 - - -] (F16) (VF32 VF32) READS_M0 NO_OPSEL CLAMP;
    }
    Vinterp {
        v_interp_p10_f32 [- - - 0 0] (F32) (VF32 VF32 VF32) CLAMP;
        v_interp_p2_f32 [- - - 1 1] (F32) (VF32 VF32 VF32) CLAMP;
        v_interp_p10_f16_f32 [- - - 2 2] (F32) (VF16 VF32 VF16) CLAMP;
        v_interp_p2_f16_f32 [- - - 3 3] (F16) (VF16 VF32 VF32) CLAMP;
        v_interp_p10_rtz_f16_f32 [- - - 4 4] (F32) (VF16 VF32 VF16) CLAMP;
        v_interp_p2_rtz_f16_f32 [- - - 5 5] (F16) (VF16 VF32 VF32) CLAMP;
    }
    Ldsdir {
        lds_param_load [- - - 0 0] (V32) () READS_EXEC READS_M0;
    }
    Exp {
        exp [0 0 0 0 0] () (CHANNEL CHANNEL CHANNEL CHANNEL) READS_EXEC;
    }
    Mimg {
        image_load [0 0 0 0 0] (TEXEL) (PLACE R256) LOAD;
        image_load_mip [1 1 1 1 1] (TEXEL) (PLACE R256) LOAD LOD;
        image_store [8 8 8 6 6] () (TEXEL PLACE R256) STORE;
        image_store_mip [9 9 9 7 7] () (TEXEL PLACE R256) STORE LOD;
        image_atomic_swap [16 16 15 10 10] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_cmpswap [17 17 16 11 11] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_add [18 18 17 12 12] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_sub [19 19 18 13 13] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_smin [20 20 20 14 14] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_umin [21 21 21 15 15] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_smax [22 22 22 16 16] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_umax [23 23 23 17 17] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_and [24 24 24 18 18] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_or [25 25 25 19 19] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_xor [26 26 26 20 20] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_inc [27 27 27 21 21] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_atomic_dec [28 28 28 22 22] (TEXEL) (TEXEL PLACE R256) ATOMIC;
        image_get_resinfo [14 14 14 23 23] (TEXEL) (PLACE R256) QUERY LOD;
        image_msaa_load [- - - 24 24] (TEXEL) (PLACE R256) LOAD GATHER;
        image_bvh64_intersect_ray [- - 231 26 26] {RAY_INTERSECTION} (TEXEL) (PLACE R128) LOAD RAY;
        image_sample [32 32 32 27 27] (TEXEL) (PLACE R256 R128) SAMPLE;
        image_sample_d [34 34 34 28 28] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS;
        image_sample_l [36 36 36 29 29] (TEXEL) (PLACE R256 R128) SAMPLE LOD;
        image_sample_b [37 37 37 30 30] (TEXEL) (PLACE R256 R128) SAMPLE BIAS;
        image_sample_lz [39 39 39 31 31] (TEXEL) (PLACE R256 R128) SAMPLE LOD_ZERO;
        image_sample_c [40 40 40 32 32] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE;
        image_sample_c_d [42 42 42 33 33] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE GRADIENTS;
        image_sample_c_l [44 44 44 34 34] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE LOD;
        image_sample_c_b [45 45 45 35 35] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE BIAS;
        image_sample_c_lz [47 47 47 36 36] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE LOD_ZERO;
        image_sample_o [48 48 48 37 37] (TEXEL) (PLACE R256 R128) SAMPLE OFFSETS;
        image_sample_d_o [50 50 50 38 38] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS OFFSETS;
        image_sample_l_o [52 52 52 39 39] (TEXEL) (PLACE R256 R128) SAMPLE LOD OFFSETS;
        image_sample_b_o [53 53 53 40 40] (TEXEL) (PLACE R256 R128) SAMPLE BIAS OFFSETS;
        image_sample_lz_o [55 55 55 41 41] (TEXEL) (PLACE R256 R128) SAMPLE LOD_ZERO OFFSETS;
        image_sample_c_o [56 56 56 42 42] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE OFFSETS;
        image_sample_c_d_o [58 58 58 43 43] (TEXEL) (PLACE R256 R128)
            SAMPLE COMPARE GRADIENTS OFFSETS;
        image_sample_c_l_o [60 60 60 44 44] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE LOD OFFSETS;
        image_sample_c_b_o [61 61 61 45 45] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE BIAS OFFSETS;
        image_sample_c_lz_o [63 63 63 46 46] (TEXEL) (PLACE R256 R128)
            SAMPLE COMPARE LOD_ZERO OFFSETS;
        image_gather4 [64 64 64 47 47] (TEXEL) (PLACE R256 R128) SAMPLE GATHER;
        image_gather4_l [68 68 68 48 48] (TEXEL) (PLACE R256 R128) SAMPLE GATHER LOD;
        image_gather4_b [69 69 69 49 49] (TEXEL) (PLACE R256 R128) SAMPLE GATHER BIAS;
        image_gather4_lz [71 71 71 50 50] (TEXEL) (PLACE R256 R128) SAMPLE GATHER LOD_ZERO;
        image_gather4_c [72 72 72 51 51] (TEXEL) (PLACE R256 R128) SAMPLE GATHER COMPARE;
        image_gather4_c_lz [79 79 79 52 52] (TEXEL) (PLACE R256 R128)
            SAMPLE GATHER COMPARE LOD_ZERO;
        image_gather4_o [80 80 80 53 53] (TEXEL) (PLACE R256 R128) SAMPLE GATHER OFFSETS;
        image_gather4_lz_o [87 87 87 54 54] (TEXEL) (PLACE R256 R128)
            SAMPLE GATHER LOD_ZERO OFFSETS;
        image_gather4_c_lz_o [95 95 95 55 55] (TEXEL) (PLACE R256 R128)
            SAMPLE GATHER COMPARE LOD_ZERO OFFSETS;
        image_get_lod [96 96 96 56 56] (TEXEL) (PLACE R256 R128) QUERY SAMPLER;
        image_sample_d_g16 [- - 162 57 57] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS G16;
        image_sample_c_d_g16 [- - 170 58 58] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE GRADIENTS G16;
        image_sample_d_o_g16 [- - 178 59 59] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS OFFSETS G16;
        image_sample_c_d_o_g16 [- - 186 60 60] (TEXEL) (PLACE R256 R128)
            SAMPLE COMPARE GRADIENTS OFFSETS G16;
        image_sample_cl [33 33 33 64 64] (TEXEL) (PLACE R256 R128) SAMPLE MIN_LOD;
        image_sample_d_cl [35 35 35 65 65] (TEXEL) (PLACE R256 R128) SAMPLE GRADIENTS MIN_LOD;
        image_sample_b_cl [38 38 38 66 66] (TEXEL) (PLACE R256 R128) SAMPLE BIAS MIN_LOD;
        image_sample_c_cl [41 41 41 67 67] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE MIN_LOD;
        image_sample_c_d_cl [43 43 43 68 68] (TEXEL) (PLACE R256 R128)
            SAMPLE COMPARE GRADIENTS MIN_LOD;
        image_sample_c_b_cl [46 46 46 69 69] (TEXEL) (PLACE R256 R128) SAMPLE COMPARE BIAS MIN_LOD;
        image_sample_cl_o [49 49 49 70 70] (TEXEL) (PLACE R256 R128) SAMPLE MIN_LOD OFFSETS;
        image_sample_d_cl_o [51 51 51 71 71] (TEXEL) (PLACE R256 R128)
            SAMPLE GRADIENTS MIN_LOD OFFSETS;
        image_sample_b_cl_o [54 54 54 72 72] (TEXEL) (PLACE R256 R128) SAMPLE BIAS MIN_LOD OFFSETS;
        image_sample_c_cl_o [57 57 57 73 73] (TEXEL) (PLACE R256 R128)
            SAMPLE COMPARE MIN_LOD OFFSETS;
        image_sample_c_d_cl_o [59 59 59 74 74] (TEXEL) (PLACE R256 R128)
            SAMPLE COMPARE GRADIENTS MIN_LOD OFFSETS;
        image_sample_c_b_cl_o [62 62 62 75 75] (TEXEL) (PLACE R256 R128)
            SAMPLE COMPARE BIAS MIN_LOD OFFSETS;
        image_sample_c_d_cl_g16 [- - 171 84 84] (TEXEL) (PLACE R256 R128)
            SAMPLE COMPARE GRADIENTS MIN_LOD G16;
        image_sample_d_cl_o_g16 [- - 179 85 85] (TEXEL) (PLACE R256 R128)
            SAMPLE GRADIENTS MIN_LOD OFFSETS G16;
        image_sample_c_d_cl_o_g16 [- - 187 86 86] (TEXEL) (PLACE R256 R128)
            SAMPLE COMPARE GRADIENTS MIN_LOD OFFSETS G16;
        image_sample_d_cl_g16 [- - 163 95 95] (TEXEL) (PLACE R256 R128)
            SAMPLE GRADIENTS MIN_LOD G16;
        image_gather4_cl [65 65 65 96 96] (TEXEL) (PLACE R256 R128) SAMPLE GATHER MIN_LOD;
        image_gather4_b_cl [70 70 70 97 97] (TEXEL) (PLACE R256 R128) SAMPLE GATHER BIAS MIN_LOD;
        image_gather4_c_cl [73 73 73 98 98] (TEXEL) (PLACE R256 R128) SAMPLE GATHER COMPARE MIN_LOD;
        image_gather4_c_l [76 76 76 99 99] (TEXEL) (PLACE R256 R128) SAMPLE GATHER COMPARE LOD;
        image_gather4_c_b [77 77 77 100 100] (TEXEL) (PLACE R256 R128) SAMPLE GATHER COMPARE BIAS;
        image_gather4_c_b_cl [78 78 78 101 101] (TEXEL) (PLACE R256 R128)
            SAMPLE GATHER COMPARE BIAS MIN_LOD;
    }
}}}
pub(super) use rows;
