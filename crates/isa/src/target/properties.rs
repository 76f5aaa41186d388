//! What only some GPUs have, and what only some get wrong.

/// Declares a set of flags, numbered in order.
macro_rules! properties {
    ($(#[$doc:meta])* $set:ident { $($(#[doc = $text:literal])* $name:ident,)* }) => {
        bitflags::bitflags! {
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct $set: u64 {$(
                $(#[doc = $text])*
                const $name = 1 << Position::$name as u32;
            )*}
        }

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name,)* }
    };
}

pub use features::Feature;
pub use hazards::Hazard;

mod features {
    properties! {
        /// What only some GPUs have. For one instruction, ask whether the target has its opcode.
        Feature {
            /// Waves of 32 lanes as well as of 64.
            WAVE32,
            /// Two vector operations in one instruction (VOPD), in wave32.
            DUAL_ISSUE,
            /// The two of a pair may read one VGPR through the same port.
            DUAL_SHARED_SOURCE,
            /// [`Reg::NULL`](crate::Reg::NULL).
            NULL_REGISTER,
            /// `v_cmpx` writes a lane mask as well as EXEC.
            CMPX_WRITES_MASK,
            /// 16-bit operations name either half of a VGPR and leave the other half alone.
            TRUE16,
            /// So do those that have only a 64-bit encoding.
            OPSEL,
            /// Every 16-bit result leaves the other half of its VGPR alone. For GPUs without this,
            /// see [`Target::keeps_other_half`](crate::Target::keeps_other_half).
            KEEPS_OTHER_HALF,
            /// Arithmetic on pairs of 16-bit values.
            PACKED_MATH,
            /// The 64-bit vector encodings can carry a literal.
            LONG_LITERAL,
            /// The 64-bit vector encodings can carry DPP.
            LONG_DPP,
            DPP8,
            /// DPP can shift the whole wave, and broadcast to the rows above.
            DPP_ACROSS_ROWS,
            /// DPP has `row_share` and `row_xmask`, and can read inactive lanes.
            DPP_ROW_SHARE,
            /// The 32-bit vector encodings can take a byte or a half of each VGPR.
            SDWA,
            /// SDWA reads SGPRs and inline constants too, and a comparison writes any mask.
            SDWA_SCALARS,
            /// `v_mad_f32` and its forms, which round twice and flush denormals.
            MAD,
            /// `v_mad_mix*`, likewise.
            MAD_MIX,
            FMA_MIX,
            /// `v_fmac_f32` and `v_xnor_b32`.
            FMAC,
            /// `v_fmac_dx9_zero_f32` and `v_fma_dx9_zero_f32`.
            FMA_DX9,

            /// Dot products of bytes and halves.
            DOTS,
            /// Those that accumulate in their destination.
            ACCUMULATING_DOTS,
            /// Float arithmetic on the scalar unit.
            SCALAR_FLOATS,
            /// The MODE register has the bits for IEEE mode and for clamping NaN to zero.
            IEEE_MODE_BITS,
            /// `v_min` and `v_max` flush denormals as other float operations do.
            MIN_MAX_FLUSH,
            /// `*_atomic_csub_u32` and `global_*_addtid_b32`.
            LATER_MEMORY,
            /// `image_bvh64_intersect_ray`.
            RAY_INTERSECTION,
            /// `s_clause`.
            CLAUSES,
            /// `s_delay_alu`.
            DELAY_HINTS,
            /// The three work-item ids arrive in one VGPR, ten bits each.
            PACKED_WORK_ITEM_IDS,
            /// The ids of the workgroup and of the wave arrive in trap registers.
            IDS_IN_TRAP_REGISTERS,
            /// The workgroup's information has the wave's number in a field of its own.
            WAVE_ID_IN_GROUP_INFO,
            /// The hardware sets up the base of scratch memory.
            ARCHITECTED_SCRATCH,
            /// Otherwise, that base is [`Reg::FLAT_SCRATCH`](crate::Reg::FLAT_SCRATCH) if this is
            /// set, and a hardware register if not.
            FLAT_SCRATCH_REGISTER,
            /// A scratch instruction needs no register for its address.
            CONSTANT_SCRATCH_ADDRESS,
            /// It can have both a VGPR and an SGPR.
            TWO_SCRATCH_ADDRESSES,
            /// A scalar load takes an SGPR and a constant as offsets at once.
            TWO_SCALAR_OFFSETS,
            /// The scalar offset of a buffer instruction can be an inline constant.
            CONSTANT_BUFFER_OFFSET,
            /// Cache policy is a scope and a temporal hint, rather than a bit for each cache.
            CACHE_SCOPES,
            /// A wave can give up its VGPRs while its last stores are still under way.
            EARLY_VGPR_RELEASE,
            /// In wave64, `ds_permute` and `ds_bpermute` stay inside each half of the wave.
            HALF_WAVE_PERMUTE,
            /// A wave64 can have further VGPRs that its two halves share.
            SHARED_VGPRS,
            /// Vector loads and stores of device memory take any address. It is a setting of
            /// `SH_MEM_CONFIG`, which Linux's driver makes.
            UNALIGNED_ACCESS,
            /// A sampler rounds an array's layer to the nearest, so the code need not. It is a
            /// setting of `TA_CNTL2`. A cube's layer must still be whole, for it is added to the
            /// face.
            ROUNDS_LAYER,
            /// An image instruction says its dimensions. Without this it says only whether there
            /// are layers, and the descriptor says the rest.
            IMAGE_DIMENSIONS,
            /// The last register of an address list starts a run of all the remaining dwords.
            PARTIAL_ADDRESS_LIST,
            /// [`Control::D16`](crate::Control::D16) and the buffer opcodes like it have two
            /// halves in each register.
            PACKED_D16,
            /// [`Control::A16`](crate::Control::A16). Where no opcode has
            /// [`Flags::G16`](crate::Flags::G16), it narrows gradients too.
            A16,
            /// Vertex shaders run as primitive shaders.
            NGG,
            /// A parameter load can wait by itself for memory instructions to read their registers.
            PARAMETER_AWAITS_MEMORY,
            /// Parameters go through memory, rather than being exported.
            ATTRIBUTE_RING,
            /// [`Control::COMPRESSED`](crate::Control::COMPRESSED) and
            /// [`Control::VALID_MASK`](crate::Control::VALID_MASK).
            COMPRESSED_EXPORTS,
            /// The two sources of a blend have export targets of their own.
            DUAL_SOURCE_TARGETS,
            /// An export of only red and alpha has the alpha second.
            ADJACENT_ALPHA,
            /// The viewport's index is exported in the high half of the layer.
            PACKED_VIEWPORT,
            /// A primitive shader that passes its primitives through need not ask for room.
            IMPLICIT_ALLOCATION,
            /// A primitive shader gets its primitive in three VGPRs rather than five, with nine
            /// bits for each vertex rather than ten.
            COMPACT_PRIMITIVES,
            /// Compute units come in pairs, over which a workgroup may spread.
            WORKGROUP_PROCESSORS,
            /// Addresses have 48 bits and a sign.
            HIGH_ADDRESSES,
            /// It has a mode in which an access that faults is tried again.
            XNACK,
            /// It has a mode with error correction, in which a load writes whole registers.
            SRAM_ECC,
        }
    }
}

mod hazards {
    properties! {
        /// Dependencies that the hardware does not track, and its bugs.
        Hazard {
            /// Several dependencies between the units need wait states.
            WAIT_STATES,
            /// Interpolation and relative moves need a wait state after a write of M0.
            M0_READ,
            /// M0 bounds the addresses of LDS instructions.
            LDS_NEEDS_M0,
            /// A scratch access with an SGPR address faults on a negative offset.
            NEGATIVE_SCRATCH_OFFSET,
            /// A gather of 16-bit data is dropped if four registers would pass the wave's last.
            D16_GATHER_RANGE,
            /// The alpha of a signed 2-10-10-10 format is read as unsigned.
            UNSIGNED_PACKED_ALPHA,
            /// A one-dimensional image is addressed as a two-dimensional one.
            FLAT_1D_IMAGES,
            /// Every fragment wave must export something.
            PIXEL_EXPORT_NEEDED,
            /// All waves of a primitive shader's group must have started before it asks for room.
            EARLY_ALLOCATION,
            /// The first position is skipped if EXEC is zero, unless it is the last or has the
            /// valid mask. That hangs the GPU.
            EMPTY_POSITION_EXPORT,
            /// Pixel waves may start at the last position, before the attribute ring is written.
            RING_STORE_ORDER,
            /// A gather of integers reads as if its coordinates were half a texel larger.
            INTEGER_GATHER,
            /// A cube's layer and face are clamped at zero as one number.
            CUBE_LAYER_CLAMP,
            /// The sine and cosine take an angle of more than 256 turns as zero.
            NARROW_TRIG_RANGE,

            /// The scalar unit may overwrite an SGPR that vector memory or LDS has yet to read.
            VECTOR_MEMORY_SGPR_READ,
            /// The vector ALU may overwrite an SGPR that a scalar load has yet to read.
            SCALAR_MEMORY_SGPR_READ,
            /// The vector ALU may overwrite EXEC before another unit has read it.
            EXEC_READ,
            /// LDS and vector memory lose their order across a branch.
            LDS_BRANCH_VECTOR_MEMORY,
            /// A branch of 0x3f words goes astray.
            BRANCH_OFFSET_3F,
            /// An image instruction with an address list disturbs its neighbours and its clause.
            ADDRESS_LIST_NEIGHBOURS,
            /// A wide LDS access must be aligned to its size.
            LDS_MISALIGNED,
            /// A scratch access with a VGPR address goes wrong at a negative offset that is no
            /// multiple of four.
            UNALIGNED_NEGATIVE_SCRATCH_OFFSET,
            /// `s_set_inst_prefetch_distance` can hang.
            PREFETCH_HANG,
            /// `s_denorm_mode` may overtake a float atomic.
            FLOAT_ATOMIC_MODE,
            /// A long address list directly after EXEC is set sees no lanes.
            EXEC_BEFORE_ADDRESS_LIST,
            /// A coherent load needs DLC as well as GLC, and a store or an atomic must not have it.
            DLC_WITH_GLC,

            /// `v_permlane*` directly after `v_cmpx` sees the old EXEC.
            CMPX_PERMLANE,
            /// A transcendental result may be read before it is written.
            TRANSCENDENTAL_USE,
            /// Wave64: forwarding fails for two sources written either side of a change of EXEC.
            PARTIAL_FORWARDING,
            /// Wave64: an SGPR that was read as a lane mask, and then rewritten, may read stale.
            LANE_MASK_WRITE,
            /// An LDS parameter or direct load may overwrite a VGPR that is still in use.
            LDS_DIRECT_WRITE,
            /// The result of a 64-bit multiply-add must not overlap its sources.
            WIDE_MAD_OVERLAP,
            /// A scratch access goes wrong if its VGPR and SGPR addresses carry out of bit 1.
            SCRATCH_ADDRESS_CARRY,
            /// A wave32 kernel must start with at least 16 user and system SGPRs.
            FEW_INITIAL_SGPRS,
            /// The message that releases the VGPRs needs an `s_nop` before it.
            VGPR_RELEASE_NOP,
            /// A typed fetch must be aligned to its whole size, not just to a channel's.
            TYPED_FETCH_ALIGNMENT,
            /// `image_msaa_load` disregards the descriptor's choice of channels.
            MSAA_LOAD_SWIZZLE,
            /// A wave must lower its priority after a run of exports.
            EXPORT_PRIORITY,
            /// A load may undo a later write of its VGPR, even in lanes that it does not load.
            LOAD_WRITES_INACTIVE_LANES,

            /// Once the vector ALU has read an SGPR, later writes of it are not tracked.
            SGPR_READ_TRACKING,
            /// Even two loads of one kind may write a VGPR out of order.
            UNORDERED_LOAD_WRITES,
        }
    }
}
