//! The settings that the hardware starts a wave with: `COMPUTE_PGM_RSRC1` to `3`; or
//! `SPI_SHADER_PGM_RSRC1` and `2` of a vertex, primitive or pixel shader, which share many fields.

use realgar_isa::{Feature, Target};
use serde::{Deserialize, Serialize};

/// The three registers, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registers(pub [u32; 3]);

/// Some bits of one register.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    register: usize,
    shift: u32,
    width: u32,
}

const fn rsrc(number: usize, shift: u32, width: u32) -> Field {
    Field { register: number - 1, shift, width }
}

/// VGPRs in steps of [`vgpr_step`], less one.
pub const VGPR_BLOCKS: Field = rsrc(1, 0, 6);
/// SGPRs in steps of [`SGPR_STEP`], less one, on GPUs that allocate them.
pub const SGPR_BLOCKS: Field = rsrc(1, 6, 4);
/// Rounding and denormals, as in the low byte of the MODE register.
pub const FLOAT_MODE: Field = rsrc(1, 12, 8);
pub const DX10_CLAMP: Field = rsrc(1, 21, 1);
pub const IEEE_MODE: Field = rsrc(1, 23, 1);
pub const FP16_OVERFLOW: Field = rsrc(1, 26, 1);
/// Whether a workgroup may spread over both compute units of a workgroup processor.
pub const WGP_MODE: Field = rsrc(1, 29, 1);
/// Whether loads and samples return in the order of issue.
pub const MEMORY_ORDERED: Field = rsrc(1, 30, 1);

pub const SCRATCH_ENABLE: Field = rsrc(2, 0, 1);
pub const USER_SGPRS: Field = rsrc(2, 1, 5);
/// Whether each of the workgroup's ids has an SGPR, after the user SGPRs.
pub const WORKGROUP_ID_ENABLE: [Field; 3] = [rsrc(2, 7, 1), rsrc(2, 8, 1), rsrc(2, 9, 1)];
/// Whether the next SGPR has the wave's place in its workgroup.
pub const WORKGROUP_INFO_ENABLE: Field = rsrc(2, 10, 1);
/// How many of the invocation's ids are given after X.
pub const EXTRA_LOCAL_IDS: Field = rsrc(2, 11, 2);
/// LDS in steps of [`LDS_STEP`]. An HSA queue fills this in from the dispatch packet.
pub const LDS_BLOCKS: Field = rsrc(2, 15, 9);

/// The VGPRs that the halves of a wave64 share, in steps of [`SHARED_VGPR_STEP`].
pub const SHARED_VGPR_BLOCKS: Field = rsrc(3, 0, 4);
/// Code to fetch before the wave starts, in steps of [`PREFETCH_STEP`].
pub const PREFETCH_BLOCKS: Field = rsrc(3, 4, 8);

/// Where primitive and pixel shaders have [`MEMORY_ORDERED`].
pub const GRAPHICS_MEMORY_ORDERED: Field = rsrc(1, 25, 1);
/// Where every graphics shader has [`SHARED_VGPR_BLOCKS`].
pub const GRAPHICS_SHARED_VGPR_BLOCKS: Field = rsrc(2, 28, 4);
/// Where the vertex stage has [`MEMORY_ORDERED`], and the last VGPR that the hardware fills there.
pub const VERTEX_STAGE_MEMORY_ORDERED: Field = rsrc(1, 27, 1);
pub const VERTEX_STAGE_LAST_VGPR: Field = rsrc(1, 24, 2);
/// The last of a primitive's VGPRs, and of a vertex's, that the hardware fills.
pub const LAST_PRIMITIVE_VGPR: Field = rsrc(1, 29, 2);
pub const LAST_VERTEX_VGPR: Field = rsrc(2, 16, 2);

pub const SGPR_STEP: u32 = 8;
pub const SHARED_VGPR_STEP: u32 = 8;
pub const LDS_STEP: u32 = 512;
pub const PREFETCH_STEP: u32 = 128;

/// The unit of [`VGPR_BLOCKS`].
pub const fn vgpr_step(wave_size: u32) -> u32 {
    const LANES_IN_A_BLOCK: u32 = 256;
    LANES_IN_A_BLOCK / wave_size
}

/// Where a primitive shader's VGPRs of a vertex start.
pub fn first_vertex_vgpr(target: Target) -> u32 {
    if target.has(Feature::COMPACT_PRIMITIVES) { 3 } else { 5 }
}

/// The sixth bit of a graphics shader's [`USER_SGPRS`].
fn user_sgprs_top(target: Target) -> Field {
    rsrc(2, if target.has(Feature::WORKGROUP_PROCESSORS) { 27 } else { 28 }, 1)
}

impl Field {
    pub const fn max(self) -> u32 {
        (1 << self.width) - 1
    }
}

impl Registers {
    pub fn get(&self, field: Field) -> u32 {
        self.0[field.register] >> field.shift & field.max()
    }

    pub fn has(&self, field: Field) -> bool {
        self.get(field) != 0
    }

    pub fn set(&mut self, field: Field, value: impl Into<u32>) {
        let value = value.into();
        assert!(value <= field.max(), "{value} fits in {field:?}");
        let register = &mut self.0[field.register];
        *register = *register & !(field.max() << field.shift) | value << field.shift;
    }

    pub fn graphics_user_sgprs(&self, target: Target) -> u32 {
        self.get(user_sgprs_top(target)) << USER_SGPRS.width | self.get(USER_SGPRS)
    }

    pub fn set_graphics_user_sgprs(&mut self, target: Target, count: u32) {
        self.set(USER_SGPRS, count & USER_SGPRS.max());
        self.set(user_sgprs_top(target), count >> USER_SGPRS.width);
    }

    /// The VGPRs that a wave may use.
    pub fn vgprs(&self, wave_size: u32) -> u32 {
        (self.get(VGPR_BLOCKS) + 1) * vgpr_step(wave_size)
    }
}
