//! What a GPU can do: its features, its hazards and its limits.
//!
//! Passes ask a [`Target`] for one of those, never for its generation, so a new GPU is a new row.

mod gpus;
mod occupancy;

use std::fmt;
use std::ops::Range;

pub use occupancy::{Occupancy, Resource, Usage};

use crate::{Counter, Flags, Format, Opcode, Type};

/// GPUs that share opcode numbers and bit layouts. It selects a column of the opcode table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Gfx11,
}

impl Family {
    pub const COUNT: usize = 1;
    pub const ALL: [Self; Self::COUNT] = [Self::Gfx11];
}

bitflags::bitflags! {
    /// What only some GPUs have. For a single instruction, ask whether the target has its opcode.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Feature: u32 {
        /// Waves of 32 lanes as well as of 64.
        const WAVE32 = 1 << 0;
        /// Two vector operations in one instruction (VOPD), in wave32.
        const DUAL_ISSUE = 1 << 1;
        /// 16-bit operations name either half of a VGPR and leave the other half alone.
        const TRUE16 = 1 << 2;
        /// Arithmetic on pairs of 16-bit values.
        const PACKED_MATH = 1 << 3;
        /// The 64-bit vector encodings can carry a literal.
        const LONG_LITERAL = 1 << 4;
        /// The 64-bit vector encodings can carry DPP.
        const LONG_DPP = 1 << 5;
        const DPP8 = 1 << 6;
        /// Stores have a wait counter of their own.
        const STORE_COUNTER = 1 << 7;
        /// `s_clause`.
        const CLAUSES = 1 << 8;
        /// `s_delay_alu`.
        const DELAY_HINTS = 1 << 9;
        /// The three work-item ids arrive in one VGPR, ten bits each.
        const PACKED_WORK_ITEM_IDS = 1 << 10;
        /// The hardware sets up the base of scratch memory.
        const ARCHITECTED_SCRATCH = 1 << 11;
        /// A wave can give up its VGPRs while its last stores are still under way.
        const EARLY_VGPR_RELEASE = 1 << 12;
        /// In wave64, `ds_permute` and `ds_bpermute` stay inside each half of the wave.
        const HALF_WAVE_PERMUTE = 1 << 13;
        /// Vector loads and stores of device memory take any address. It is a setting of
        /// `SH_MEM_CONFIG`, which Linux's driver makes.
        const UNALIGNED_ACCESS = 1 << 14;
        /// A sampler rounds an array's layer to the nearest, so the code need not. It is a setting
        /// of `TA_CNTL2`. A cube's layer must still be whole, for it is added to the face.
        const ROUNDS_LAYER = 1 << 15;
    }
}

bitflags::bitflags! {
    /// Dependencies that the hardware does not track, and its bugs.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Hazard: u32 {
        /// `v_permlane*` directly after `v_cmpx` sees the old EXEC.
        const CMPX_PERMLANE = 1 << 0;
        /// A transcendental result may be read before it is written.
        const TRANSCENDENTAL_USE = 1 << 1;
        /// Wave64: forwarding fails for two sources written either side of a change of EXEC.
        const PARTIAL_FORWARDING = 1 << 2;
        /// Wave64: an SGPR that was read as a lane mask, and then rewritten, may read stale.
        const LANE_MASK_WRITE = 1 << 3;
        /// An LDS parameter or direct load may overwrite a VGPR that is still in use.
        const LDS_DIRECT_WRITE = 1 << 4;
        /// The result of a 64-bit multiply-add must not overlap its sources.
        const WIDE_MAD_OVERLAP = 1 << 5;
        /// A scratch access goes wrong if its VGPR and SGPR addresses carry out of bit 1.
        const SCRATCH_ADDRESS_CARRY = 1 << 6;
        /// A wave32 kernel must start with at least 16 user and system SGPRs.
        const FEW_INITIAL_SGPRS = 1 << 7;
        /// The message that releases the VGPRs needs an `s_nop` before it.
        const VGPR_RELEASE_NOP = 1 << 8;
        /// A typed fetch must be aligned to its whole size, not just to a channel's.
        const TYPED_FETCH_ALIGNMENT = 1 << 9;
        /// `image_msaa_load` disregards the descriptor's choice of channels.
        const MSAA_LOAD_SWIZZLE = 1 << 10;
    }
}

/// The sizes and ranges of a GPU. Sizes of memory are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// SGPRs of a wave, without VCC.
    pub sgprs: u32,
    pub vgprs: u32,
    pub user_sgprs: u32,
    /// Those of a vertex or a fragment shader.
    pub graphics_user_sgprs: u32,
    pub waves_per_simd: u32,
    pub wave64_vgprs_per_simd: u32,
    pub wave64_vgpr_step: u32,
    /// The unit of the VGPR count in a program's resource word.
    pub wave64_vgpr_field_step: u32,
    /// How many SIMDs share one LDS of `lds_size`.
    pub simds_per_lds: u32,
    pub lds_size: u32,
    pub lds_per_workgroup: u32,
    pub lds_step: u32,
    /// The unit of the LDS size in a compute program's resource word.
    pub lds_field_step: u32,
    /// The step in which a wave's scratch memory is allocated.
    pub scratch_step: u32,
    pub workgroup_size: u32,
    /// Distinct SGPRs and literals that one vector operation can read.
    pub constant_bus: u32,
    pub clause_length: u32,
    /// The most registers in an image address's [`VgprList`](crate::VgprList).
    pub address_list: u32,
    /// How far instruction fetch may run past the end of the code.
    pub code_prefetch: u32,
    pub buffer_offset: Range<i32>,
    /// Of scratch instructions too.
    pub global_offset: Range<i32>,
    pub flat_offset: Range<i32>,
    pub lds_offset: Range<i32>,
    pub scalar_offset: Range<i32>,
    pub scalar_buffer_offset: Range<i32>,
    /// The largest value of each [`Counter`].
    pub counters: [u8; Counter::COUNT],
}

/// One GPU.
#[derive(Debug, PartialEq, Eq)]
pub struct Gpu {
    /// The name that LLVM uses.
    pub name: &'static str,
    pub chips: &'static [&'static str],
    pub architecture: &'static str,
    pub products: &'static str,
    /// The `EF_AMDGPU_MACH` part of an ELF header's flags.
    pub elf_machine: u32,
    pub family: Family,
    pub features: Feature,
    pub hazards: Hazard,
    pub limits: Limits,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TargetError {
    #[error("unknown GPU `{name}`; did you mean `{nearest}`? The GPUs are: {}", gpu_names())]
    UnknownGpu { name: String, nearest: &'static str },
    #[error("{gpu} has no waves of {lanes} lanes")]
    WaveSize { gpu: &'static str, lanes: u32 },
}

fn gpu_names() -> String {
    Gpu::all().iter().map(|gpu| gpu.name).collect::<Vec<_>>().join(", ")
}

impl Gpu {
    pub fn all() -> &'static [Gpu] {
        gpus::GPUS
    }

    /// Finds a GPU by its LLVM name or its chip's name, in any case.
    pub fn by_name(name: &str) -> Result<&'static Gpu, TargetError> {
        let wanted = name.to_ascii_lowercase();
        let (distance, nearest, gpu) = Self::all()
            .iter()
            .flat_map(|gpu| [&gpu.name].into_iter().chain(gpu.chips).map(move |name| (*name, gpu)))
            .map(|(known, gpu)| (strsim::levenshtein(known, &wanted), known, gpu))
            .min_by_key(|&(distance, ..)| distance)
            .expect("the table of GPUs is not empty");
        match distance {
            0 => Ok(gpu),
            _ => Err(TargetError::UnknownGpu { name: name.to_owned(), nearest }),
        }
    }

    pub fn by_elf_machine(machine: u32) -> Option<&'static Gpu> {
        Self::all().iter().find(|gpu| gpu.elf_machine == machine)
    }

    /// The wave sizes on offer, smallest first.
    pub fn wave_sizes(&self) -> &'static [WaveSize] {
        match self.features.contains(Feature::WAVE32) {
            true => &[WaveSize::Wave32, WaveSize::Wave64],
            false => &[WaveSize::Wave64],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaveSize {
    Wave32 = 32,
    Wave64 = 64,
}

impl WaveSize {
    pub const fn lanes(self) -> u32 {
        self as u32
    }
}

/// A GPU and a wave size: all that code generation needs to know about the hardware.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Target {
    gpu: &'static Gpu,
    wave_size: WaveSize,
}

/// What [`Target::has`] can be asked about: a [`Feature`], a [`Hazard`] or an [`Opcode`].
pub trait Property {
    fn holds_for(self, target: Target) -> bool;
}

impl Property for Feature {
    #[inline]
    fn holds_for(self, target: Target) -> bool {
        let absent = if target.is_wave64() { Feature::DUAL_ISSUE } else { Feature::empty() };
        target.gpu.features.difference(absent).contains(self)
    }
}

impl Property for Hazard {
    #[inline]
    fn holds_for(self, target: Target) -> bool {
        let absent = match target.wave_size {
            WaveSize::Wave32 => Hazard::PARTIAL_FORWARDING | Hazard::LANE_MASK_WRITE,
            WaveSize::Wave64 => Hazard::FEW_INITIAL_SGPRS,
        };
        target.gpu.hazards.difference(absent).contains(self)
    }
}

impl Property for Opcode {
    #[inline]
    fn holds_for(self, target: Target) -> bool {
        self.info().number(target.gpu.family).is_some()
    }
}

impl Target {
    pub fn new(gpu: &'static Gpu, lanes: u32) -> Result<Self, TargetError> {
        match gpu.wave_sizes().iter().find(|size| size.lanes() == lanes) {
            Some(&wave_size) => Ok(Self { gpu, wave_size }),
            None => Err(TargetError::WaveSize { gpu: gpu.name, lanes }),
        }
    }

    pub fn by_name(gpu: &str, lanes: u32) -> Result<Self, TargetError> {
        Self::new(Gpu::by_name(gpu)?, lanes)
    }

    /// Every GPU in every wave size that it offers.
    pub fn all() -> impl Iterator<Item = Self> {
        let sizes = |gpu: &'static Gpu| {
            gpu.wave_sizes().iter().map(move |&wave_size| Self { gpu, wave_size })
        };
        Gpu::all().iter().flat_map(sizes)
    }

    pub fn gpu(self) -> &'static Gpu {
        self.gpu
    }

    pub fn wave_size(self) -> WaveSize {
        self.wave_size
    }

    pub fn lanes(self) -> u32 {
        self.wave_size.lanes()
    }

    pub fn is_wave64(self) -> bool {
        self.wave_size == WaveSize::Wave64
    }

    /// How many SGPRs a lane mask takes.
    pub fn mask_dwords(self) -> u32 {
        self.lanes() / 32
    }

    #[inline]
    pub fn has(self, property: impl Property) -> bool {
        property.holds_for(self)
    }

    pub fn limits(self) -> &'static Limits {
        &self.gpu.limits
    }

    pub fn counter_max(self, counter: Counter) -> u8 {
        self.limits().counters[counter as usize]
    }

    /// How many distinct SGPRs and literals a vector operation can read, lane masks included.
    #[inline]
    pub fn constant_bus(self, opcode: Opcode) -> u32 {
        if opcode.has(Flags::ONE_SCALAR) { 1 } else { self.limits().constant_bus }
    }

    /// How many registers a [`VgprList`](crate::VgprList) names for an address of `dwords`.
    pub fn address_list_length(self, dwords: u32) -> u32 {
        dwords.min(self.limits().address_list)
    }

    /// The values that [`Modifiers::offset`](crate::Modifiers::offset) can take on a memory
    /// instruction. The range is empty for any other.
    pub fn offset_range(self, opcode: Opcode) -> Range<i32> {
        let (info, limits) = (opcode.info(), self.limits());
        match info.format {
            Format::Smem if info.operands.first().is_some_and(|base| base.ty == Type::B128) => {
                limits.scalar_buffer_offset.clone()
            }
            Format::Smem => limits.scalar_offset.clone(),
            Format::Ds => limits.lds_offset.clone(),
            Format::Mubuf | Format::Mtbuf => limits.buffer_offset.clone(),
            Format::Global | Format::Scratch => limits.global_offset.clone(),
            Format::Flat => limits.flat_offset.clone(),
            _ => 0..0,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} wave{}", self.gpu.name, self.lanes())
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
