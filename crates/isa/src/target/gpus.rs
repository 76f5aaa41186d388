//! The GPUs, one row each.

use super::{Family, Feature, Gpu, Hazard, Limits};

const KIB: u32 = 1024;

pub(super) static GPUS: &[Gpu] = &[Gpu {
    name: "gfx1100",
    chips: &["navi31"],
    architecture: "RDNA3",
    products: "Radeon RX 7900 XTX, 7900 XT, 7900 GRE; Radeon Pro W7900, W7800",
    elf_machine: 0x41,
    family: Family::Gfx11,
    features: Feature::all(),
    hazards: Hazard::all(),
    limits: RDNA3,
}];

const RDNA3: Limits = Limits {
    sgprs: 106,
    vgprs: 256,
    user_sgprs: 16,
    graphics_user_sgprs: 32,
    waves_per_simd: 16,
    wave64_vgprs_per_simd: 768,
    wave64_vgpr_step: 12,
    wave64_vgpr_field_step: 4,
    simds_per_lds: 4,
    lds_size: 128 * KIB,
    lds_per_workgroup: 64 * KIB,
    lds_step: KIB,
    lds_field_step: 512,
    scratch_step: 256,
    workgroup_size: 1024,
    constant_bus: 2,
    clause_length: 32,
    address_list: 5,
    code_prefetch: 3 * 128,
    buffer_offset: unsigned(12),
    global_offset: signed(13),
    flat_offset: unsigned(12),
    lds_offset: unsigned(16),
    scalar_offset: signed(21),
    scalar_buffer_offset: unsigned(20),
    counters: [63, 63, 63, 7],
};

const fn unsigned(bits: u32) -> std::ops::Range<i32> {
    0..1 << bits
}

const fn signed(bits: u32) -> std::ops::Range<i32> {
    -(1 << (bits - 1))..1 << (bits - 1)
}
