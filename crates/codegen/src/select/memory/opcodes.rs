//! The instructions that reach memory, by kind and size.

use realgar_ir::AtomicOp;
use realgar_isa::Opcode::{self, *};

/// By [`realgar_ir::Addressing`], and then by size: a byte, a half, and one to four dwords.
pub const LOADS: [[Opcode; 6]; 4] = [
    [
        buffer_load_u8,
        buffer_load_u16,
        buffer_load_b32,
        buffer_load_b64,
        buffer_load_b96,
        buffer_load_b128,
    ],
    [
        global_load_u8,
        global_load_u16,
        global_load_b32,
        global_load_b64,
        global_load_b96,
        global_load_b128,
    ],
    [
        scratch_load_u8,
        scratch_load_u16,
        scratch_load_b32,
        scratch_load_b64,
        scratch_load_b96,
        scratch_load_b128,
    ],
    [ds_load_u8, ds_load_u16, ds_load_b32, ds_load_b64, ds_load_b96, ds_load_b128],
];
pub const STORES: [[Opcode; 6]; 4] = [
    [
        buffer_store_b8,
        buffer_store_b16,
        buffer_store_b32,
        buffer_store_b64,
        buffer_store_b96,
        buffer_store_b128,
    ],
    [
        global_store_b8,
        global_store_b16,
        global_store_b32,
        global_store_b64,
        global_store_b96,
        global_store_b128,
    ],
    [
        scratch_store_b8,
        scratch_store_b16,
        scratch_store_b32,
        scratch_store_b64,
        scratch_store_b96,
        scratch_store_b128,
    ],
    [ds_store_b8, ds_store_b16, ds_store_b32, ds_store_b64, ds_store_b96, ds_store_b128],
];
/// The first of each run of opcodes that convert.
pub const FORMAT_LOADS: Opcode = buffer_load_format_x;
pub const FORMAT_STORES: Opcode = buffer_store_format_x;
pub const TYPED_LOADS: Opcode = tbuffer_load_format_x;
/// That of three dwords, and the others by the logarithm of their number.
pub const SCALAR_LOADS: [(Opcode, [Opcode; 5]); 2] = [
    (
        s_buffer_load_b96,
        [
            s_buffer_load_b32,
            s_buffer_load_b64,
            s_buffer_load_b128,
            s_buffer_load_b256,
            s_buffer_load_b512,
        ],
    ),
    (s_load_b96, [s_load_b32, s_load_b64, s_load_b128, s_load_b256, s_load_b512]),
];

/// For 32 and for 64 bits: on a buffer, on a global address, in LDS, and in LDS with a result.
/// Lowering has replaced those that are `v_nop` here.
pub fn atomic_opcodes(op: AtomicOp) -> [[Opcode; 4]; 2] {
    match op {
        AtomicOp::IAdd => [
            [buffer_atomic_add_u32, global_atomic_add_u32, ds_add_u32, ds_add_rtn_u32],
            [buffer_atomic_add_u64, global_atomic_add_u64, ds_add_u64, ds_add_rtn_u64],
        ],
        AtomicOp::And => [
            [buffer_atomic_and_b32, global_atomic_and_b32, ds_and_b32, ds_and_rtn_b32],
            [buffer_atomic_and_b64, global_atomic_and_b64, ds_and_b64, ds_and_rtn_b64],
        ],
        AtomicOp::Or => [
            [buffer_atomic_or_b32, global_atomic_or_b32, ds_or_b32, ds_or_rtn_b32],
            [buffer_atomic_or_b64, global_atomic_or_b64, ds_or_b64, ds_or_rtn_b64],
        ],
        AtomicOp::Xor => [
            [buffer_atomic_xor_b32, global_atomic_xor_b32, ds_xor_b32, ds_xor_rtn_b32],
            [buffer_atomic_xor_b64, global_atomic_xor_b64, ds_xor_b64, ds_xor_rtn_b64],
        ],
        AtomicOp::IMin => [
            [buffer_atomic_min_i32, global_atomic_min_i32, ds_min_i32, ds_min_rtn_i32],
            [buffer_atomic_min_i64, global_atomic_min_i64, ds_min_i64, ds_min_rtn_i64],
        ],
        AtomicOp::UMin => [
            [buffer_atomic_min_u32, global_atomic_min_u32, ds_min_u32, ds_min_rtn_u32],
            [buffer_atomic_min_u64, global_atomic_min_u64, ds_min_u64, ds_min_rtn_u64],
        ],
        AtomicOp::IMax => [
            [buffer_atomic_max_i32, global_atomic_max_i32, ds_max_i32, ds_max_rtn_i32],
            [buffer_atomic_max_i64, global_atomic_max_i64, ds_max_i64, ds_max_rtn_i64],
        ],
        AtomicOp::UMax => [
            [buffer_atomic_max_u32, global_atomic_max_u32, ds_max_u32, ds_max_rtn_u32],
            [buffer_atomic_max_u64, global_atomic_max_u64, ds_max_u64, ds_max_rtn_u64],
        ],
        AtomicOp::Exchange => [
            [
                buffer_atomic_swap_b32,
                global_atomic_swap_b32,
                ds_storexchg_rtn_b32,
                ds_storexchg_rtn_b32,
            ],
            [
                buffer_atomic_swap_b64,
                global_atomic_swap_b64,
                ds_storexchg_rtn_b64,
                ds_storexchg_rtn_b64,
            ],
        ],
        AtomicOp::CompareSwap => [
            [
                buffer_atomic_cmpswap_b32,
                global_atomic_cmpswap_b32,
                ds_cmpstore_b32,
                ds_cmpstore_rtn_b32,
            ],
            [
                buffer_atomic_cmpswap_b64,
                global_atomic_cmpswap_b64,
                ds_cmpstore_b64,
                ds_cmpstore_rtn_b64,
            ],
        ],
        AtomicOp::FCompareSwap => [
            [
                buffer_atomic_cmpswap_f32,
                global_atomic_cmpswap_f32,
                ds_cmpstore_f32,
                ds_cmpstore_rtn_f32,
            ],
            [v_nop, v_nop, ds_cmpstore_f64, ds_cmpstore_rtn_f64],
        ],
        AtomicOp::FAdd => {
            [[buffer_atomic_add_f32, global_atomic_add_f32, ds_add_f32, ds_add_rtn_f32], [v_nop; 4]]
        }
        AtomicOp::FMin => [
            [buffer_atomic_min_f32, global_atomic_min_f32, ds_min_f32, ds_min_rtn_f32],
            [v_nop, v_nop, ds_min_f64, ds_min_rtn_f64],
        ],
        AtomicOp::FMax => [
            [buffer_atomic_max_f32, global_atomic_max_f32, ds_max_f32, ds_max_rtn_f32],
            [v_nop, v_nop, ds_max_f64, ds_max_rtn_f64],
        ],
    }
}
