//! The GPUs, one row each. A generation is the one before it, with what changed.

use super::{Family, Feature, Gpu, Hazard, Limits, SgprPool};

const KIB: u32 = 1024;

/// `base`, with some members added and some taken away.
macro_rules! changed {
    ($set:ident: $base:expr $(, + $($added:ident)*)? $(, - $($removed:ident)*)?) => {
        $base $($(.union($set::$added))*)? $($(.difference($set::$removed))*)?
    };
}

macro_rules! gpus {
    ($($name:ident $machine:literal $base:ident [$($chip:ident)*] $products:literal;)*) => {
        pub(super) static GPUS: &[Gpu] = &[$(Gpu {
            name: stringify!($name),
            chips: &[$(stringify!($chip)),*],
            products: $products,
            elf_machine: $machine,
            ..$base
        }),*];
    };
}

gpus! {
    gfx803  0x2a GCN3         [polaris10 polaris11 polaris12] "Radeon RX 460 to 590";
    gfx900  0x2c VEGA         [vega10]    "Radeon RX Vega 56, Vega 64";
    gfx906  0x2f VEGA_7NM     [vega20]    "Radeon VII; Instinct MI50, MI60";
    gfx90c  0x32 VEGA         [renoir cezanne] "Ryzen 4000 and 5000 graphics";
    gfx1010 0x33 RDNA1        [navi10]    "Radeon RX 5600, 5700";
    gfx1030 0x36 RDNA2        [navi21]    "Radeon RX 6800, 6900 XT, 6950 XT";
    gfx1031 0x37 RDNA2        [navi22]    "Radeon RX 6700, 6750 XT";
    gfx1032 0x38 RDNA2_LATER  [navi23]    "Radeon RX 6600, 6650 XT";
    gfx1033 0x39 RDNA2        [vangogh]   "Steam Deck";
    gfx1034 0x3e RDNA2_LATER  [navi24]    "Radeon RX 6400, 6500 XT";
    gfx1035 0x3d RDNA2_LATER  [rembrandt] "Radeon 660M, 680M";
    gfx1036 0x45 RDNA2_LATER  [raphael]   "Ryzen 7000 and 9000 desktop graphics";
    gfx1100 0x41 RDNA3_LARGE  [navi31]    "Radeon RX 7900 XTX, 7900 XT, 7900 GRE; Pro W7900, W7800";
    gfx1101 0x46 RDNA3        [navi32]    "Radeon RX 7700 XT, 7800 XT";
    gfx1102 0x47 RDNA3_SMALL  [navi33]    "Radeon RX 7600";
    gfx1103 0x44 RDNA3_APU    [phoenix]   "Radeon 740M, 760M, 780M";
    gfx1150 0x43 RDNA3_5      [strixpoint] "Radeon 880M, 890M";
    gfx1151 0x4a RDNA3_5_HALO [strixhalo] "Radeon 8050S, 8060S";
    gfx1200 0x48 RDNA4        [navi44]    "Radeon RX 9060, 9060 XT";
    gfx1201 0x4e RDNA4        [navi48]    "Radeon RX 9070, 9070 XT; AI Pro R9700";
}

const GCN3: Gpu = Gpu {
    name: "",
    chips: &[],
    architecture: "GCN3",
    products: "",
    elf_machine: 0,
    family: Family::Gfx8,
    features: changed!(Feature: Feature::empty(),
        + CMPX_WRITES_MASK DPP_ACROSS_ROWS SDWA MAD IEEE_MODE_BITS FLAT_SCRATCH_REGISTER
          CONSTANT_BUFFER_OFFSET COMPRESSED_EXPORTS),
    hazards: changed!(Hazard: Hazard::empty(),
        + WAIT_STATES LDS_NEEDS_M0 UNSIGNED_PACKED_ALPHA PIXEL_EXPORT_NEEDED INTEGER_GATHER
          CUBE_LAYER_CLAMP NARROW_TRIG_RANGE),
    limits: Limits {
        sgprs: 102,
        sgpr_pool: Some(SgprPool { size: 800, step: 16, extra: [2, 2] }),
        vgprs: 256,
        user_sgprs: 16,
        graphics_user_sgprs: 16,
        // Polaris. Fiji runs the same code, and has room for 10.
        waves_per_simd: 8,
        wave64_vgprs_per_simd: 256,
        wave64_vgpr_step: 4,
        wave64_vgpr_field_step: 4,
        simds_per_lds: 4,
        lds_size: 64 * KIB,
        lds_per_workgroup: 64 * KIB,
        lds_step: 512,
        scratch_step: KIB,
        workgroup_size: 1024,
        constant_bus: 1,
        clause_length: 0,
        address_list: 1,
        sample_address_list: 1,
        code_prefetch: 0,
        start_prefetch: 0,
        buffer_offset: unsigned(12),
        global_offset: unsigned(0),
        flat_offset: unsigned(0),
        lds_offset: unsigned(16),
        scalar_offset: unsigned(20),
        scalar_buffer_offset: unsigned(20),
        counters: [15, 0, 15, 7, 0, 0, 0],
    },
};

const VEGA: Gpu = Gpu {
    architecture: "Vega",
    family: Family::Gfx9,
    features: changed!(Feature: GCN3.features,
        + PACKED_MATH SDWA_SCALARS MAD_MIX  MIN_MAX_FLUSH TWO_SCALAR_OFFSETS
          UNALIGNED_ACCESS PACKED_D16 A16 OPSEL PACKED_VIEWPORT HIGH_ADDRESSES XNACK),
    hazards: changed!(Hazard: Hazard::empty(),
        + WAIT_STATES M0_READ NEGATIVE_SCRATCH_OFFSET D16_GATHER_RANGE FLAT_1D_IMAGES
          PIXEL_EXPORT_NEEDED),
    limits: Limits {
        sgpr_pool: Some(SgprPool { size: 800, step: 16, extra: [2, 6] }),
        graphics_user_sgprs: 32,
        waves_per_simd: 10,
        global_offset: signed(13),
        flat_offset: unsigned(12),
        scalar_offset: signed(21),
        counters: [63, 0, 15, 7, 0, 0, 0],
        ..GCN3.limits
    },
    ..GCN3
};

const VEGA_7NM: Gpu = Gpu {
    features: changed!(Feature: VEGA.features, + FMA_MIX FMAC DOTS SRAM_ECC, - MAD_MIX),
    ..VEGA
};

const RDNA1: Gpu = Gpu {
    architecture: "RDNA1",
    family: Family::Gfx10,
    features: changed!(Feature: VEGA.features,
        + WAVE32 NULL_REGISTER LONG_LITERAL DPP8 DPP_ROW_SHARE FMA_MIX FMAC CLAUSES
          HALF_WAVE_PERMUTE SHARED_VGPRS IMAGE_DIMENSIONS NGG ADJACENT_ALPHA WORKGROUP_PROCESSORS
          KEEPS_OTHER_HALF,
        - CMPX_WRITES_MASK DPP_ACROSS_ROWS MAD_MIX FLAT_SCRATCH_REGISTER),
    hazards: changed!(Hazard: Hazard::empty(),
        + VECTOR_MEMORY_SGPR_READ SCALAR_MEMORY_SGPR_READ EXEC_READ LDS_BRANCH_VECTOR_MEMORY
          BRANCH_OFFSET_3F ADDRESS_LIST_NEIGHBOURS LDS_MISALIGNED FLOAT_ATOMIC_MODE DLC_WITH_GLC
          CMPX_PERMLANE TYPED_FETCH_ALIGNMENT EARLY_ALLOCATION EMPTY_POSITION_EXPORT
          UNALIGNED_NEGATIVE_SCRATCH_OFFSET PREFETCH_HANG),
    limits: Limits {
        sgprs: 106,
        sgpr_pool: None,
        waves_per_simd: 20,
        wave64_vgprs_per_simd: 512,
        lds_size: 128 * KIB,
        constant_bus: 2,
        clause_length: 63,
        address_list: 5,
        sample_address_list: 5,
        code_prefetch: 3 * 64,
        global_offset: signed(12),
        // The hardware disregards it.
        flat_offset: unsigned(0),
        counters: [63, 63, 63, 7, 0, 0, 0],
        ..VEGA.limits
    },
    ..VEGA
};

const RDNA2: Gpu = Gpu {
    architecture: "RDNA2",
    features: changed!(Feature: RDNA1.features,
        + FMA_DX9 DOTS ACCUMULATING_DOTS LATER_MEMORY CONSTANT_SCRATCH_ADDRESS WAVE_ID_IN_GROUP_INFO
          RAY_INTERSECTION,
        - MAD XNACK),
    hazards: changed!(Hazard: Hazard::empty(),
        + FLOAT_ATOMIC_MODE EXEC_BEFORE_ADDRESS_LIST DLC_WITH_GLC TYPED_FETCH_ALIGNMENT),
    limits: Limits {
        waves_per_simd: 16,
        wave64_vgpr_step: 8,
        lds_step: KIB,
        address_list: 13,
        sample_address_list: 13,
        flat_offset: unsigned(11),
        ..RDNA1.limits
    },
    ..RDNA1
};

const RDNA2_LATER: Gpu =
    Gpu { features: changed!(Feature: RDNA2.features, + IMPLICIT_ALLOCATION), ..RDNA2 };

const RDNA3: Gpu = Gpu {
    architecture: "RDNA3",
    family: Family::Gfx11,
    features: changed!(Feature: RDNA2.features,
        + DUAL_ISSUE TRUE16 LONG_DPP DELAY_HINTS PACKED_WORK_ITEM_IDS ARCHITECTED_SCRATCH
          EARLY_VGPR_RELEASE ROUNDS_LAYER PARTIAL_ADDRESS_LIST ATTRIBUTE_RING IMPLICIT_ALLOCATION
          DUAL_SOURCE_TARGETS TWO_SCRATCH_ADDRESSES,
        - SDWA SDWA_SCALARS SHARED_VGPRS COMPRESSED_EXPORTS),
    hazards: changed!(Hazard: Hazard::empty(),
        + CMPX_PERMLANE TRANSCENDENTAL_USE PARTIAL_FORWARDING LANE_MASK_WRITE LDS_DIRECT_WRITE
          WIDE_MAD_OVERLAP SCRATCH_ADDRESS_CARRY VGPR_RELEASE_NOP TYPED_FETCH_ALIGNMENT
          MSAA_LOAD_SWIZZLE RING_STORE_ORDER LOAD_WRITES_INACTIVE_LANES),
    limits: Limits {
        wave64_vgprs_per_simd: 768,
        wave64_vgpr_step: 12,
        scratch_step: 256,
        clause_length: 32,
        address_list: 5,
        sample_address_list: 5,
        code_prefetch: 3 * 128,
        start_prefetch: 63 * 128,
        global_offset: signed(13),
        flat_offset: unsigned(12),
        ..RDNA2.limits
    },
    ..RDNA2
};

const RDNA3_LARGE: Gpu =
    Gpu { hazards: changed!(Hazard: RDNA3.hazards, + FEW_INITIAL_SGPRS), ..RDNA3 };

const RDNA3_APU: Gpu = Gpu {
    limits: Limits { wave64_vgprs_per_simd: 512, wave64_vgpr_step: 8, ..RDNA3.limits },
    ..RDNA3
};

const RDNA3_SMALL: Gpu = Gpu { hazards: RDNA3_LARGE.hazards, ..RDNA3_APU };

const RDNA3_5: Gpu = Gpu {
    architecture: "RDNA3.5",
    features: changed!(Feature: RDNA3.features, + SCALAR_FLOATS),
    hazards: changed!(Hazard: RDNA3.hazards,
        + EXPORT_PRIORITY UNORDERED_LOAD_WRITES,
        - TRANSCENDENTAL_USE WIDE_MAD_OVERLAP MSAA_LOAD_SWIZZLE),
    ..RDNA3_APU
};

const RDNA3_5_HALO: Gpu = Gpu { limits: RDNA3.limits, ..RDNA3_5 };

const RDNA4: Gpu = Gpu {
    architecture: "RDNA4",
    family: Family::Gfx12,
    features: changed!(Feature: RDNA3_5.features,
        + DUAL_SHARED_SOURCE IDS_IN_TRAP_REGISTERS CACHE_SCOPES COMPACT_PRIMITIVES
          PARAMETER_AWAITS_MEMORY,
        - IEEE_MODE_BITS CONSTANT_BUFFER_OFFSET HALF_WAVE_PERMUTE WAVE_ID_IN_GROUP_INFO),
    hazards: changed!(Hazard: Hazard::empty(),
        + CMPX_PERMLANE LDS_DIRECT_WRITE VGPR_RELEASE_NOP TYPED_FETCH_ALIGNMENT
          SGPR_READ_TRACKING UNORDERED_LOAD_WRITES),
    limits: Limits {
        sample_address_list: 4,
        start_prefetch: 255 * 128,
        buffer_offset: unsigned(23),
        global_offset: signed(24),
        flat_offset: signed(24),
        scalar_offset: signed(24),
        scalar_buffer_offset: unsigned(23),
        counters: [63, 63, 63, 7, 63, 7, 31],
        ..RDNA3.limits
    },
    ..RDNA3
};

const fn unsigned(bits: u32) -> std::ops::Range<i32> {
    0..1 << bits
}

const fn signed(bits: u32) -> std::ops::Range<i32> {
    -(1 << (bits - 1))..1 << (bits - 1)
}
