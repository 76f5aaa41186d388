//! What a GPU can do: its features, its hazards and its limits.
//!
//! Passes ask a [`Target`] for one of those, never for its generation, so a new GPU is a new row.

mod gpus;
mod occupancy;
mod properties;

use std::fmt;
use std::ops::Range;

pub use occupancy::{Occupancy, Resource, Usage};
pub use properties::{Feature, Hazard};

use crate::{Counter, Flags, Format, Opcode, Type};

/// GPUs that share opcode numbers and bit layouts. It selects a column of the opcode table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

impl Family {
    pub const COUNT: usize = 5;
    pub const ALL: [Self; Self::COUNT] =
        [Self::Gfx8, Self::Gfx9, Self::Gfx10, Self::Gfx11, Self::Gfx12];
}

/// The SGPRs of a SIMD, where they are few enough to limit its waves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SgprPool {
    pub size: u32,
    pub step: u32,
    /// What a wave takes beyond its numbered SGPRs, without and with scratch memory.
    pub extra: [u32; 2],
}

/// The sizes and ranges of a GPU. Sizes of memory are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// SGPRs of a wave, without VCC.
    pub sgprs: u32,
    pub sgpr_pool: Option<SgprPool>,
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
    /// The step in which a wave's scratch memory is allocated.
    pub scratch_step: u32,
    pub workgroup_size: u32,
    /// Distinct SGPRs and literals that one vector operation can read.
    pub constant_bus: u32,
    pub clause_length: u32,
    /// The most registers in an image address's [`VgprList`](crate::VgprList).
    pub address_list: u32,
    /// Likewise, with a sampler.
    pub sample_address_list: u32,
    /// How far instruction fetch may run past the end of the code.
    pub code_prefetch: u32,
    /// The most code that can be fetched before a compute wave starts.
    pub start_prefetch: u32,
    pub buffer_offset: Range<i32>,
    /// Of scratch instructions too.
    pub global_offset: Range<i32>,
    pub flat_offset: Range<i32>,
    pub lds_offset: Range<i32>,
    pub scalar_offset: Range<i32>,
    pub scalar_buffer_offset: Range<i32>,
    /// The largest value of each [`Counter`], or 0 if another counts for it.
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
        let info = self.info();
        info.number(target.gpu.family).is_some() && target.gpu.features.contains(info.needs)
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

    /// The counter that counts for `kind`: itself, if the GPU has it.
    #[inline]
    pub fn counter(self, kind: Counter) -> Counter {
        match kind {
            _ if self.limits().counters[kind as usize] > 0 => kind,
            Counter::Scalar => Counter::Lds,
            _ => Counter::VectorLoad,
        }
    }

    pub fn counter_max(self, kind: Counter) -> u8 {
        self.limits().counters[self.counter(kind) as usize]
    }

    /// The shortest encoding of an opcode that the GPU has.
    #[inline]
    pub fn format(self, opcode: Opcode) -> Format {
        opcode.info().format_in(self.gpu.family)
    }

    /// Whether the 64-bit encoding of a vector opcode has `opsel` for its 16-bit operands.
    #[inline]
    pub fn has_opsel(self, opcode: Opcode) -> bool {
        let is_long = matches!(self.format(opcode), Format::Vop3 | Format::Vop3p);
        (self.has(Feature::TRUE16) || self.has(Feature::OPSEL) && is_long)
            && !opcode.has(Flags::NO_OPSEL)
    }

    /// Whether a 16-bit result leaves the other half of its VGPR alone, rather than clearing it.
    pub fn keeps_other_half(self, opcode: Opcode) -> bool {
        use Opcode::*;
        let accumulates = matches!(opcode, v_mac_f16 | v_madak_f16 | v_madmk_f16 | v_vintrp_p2_f16);
        self.has(Feature::KEEPS_OTHER_HALF)
            || self.has_opsel(opcode)
            || accumulates && self.has(Feature::OPSEL)
    }

    /// Whether an opcode can take [`Control::SDWA`](crate::Control::SDWA).
    #[inline]
    pub fn has_sdwa(self, opcode: Opcode) -> bool {
        let info = opcode.info();
        self.has(Feature::SDWA)
            && self.format(opcode).is_short_valu()
            && info.has(Flags::DPP)
            && !info.flags.intersects(Flags::SHORT_ONLY | Flags::INDEXES_REGISTERS)
            && !(info.has(Flags::TIED) && self.has(Feature::SDWA_SCALARS))
    }

    /// Whether an opcode can take [`Dpp`](crate::Dpp), in some encoding.
    #[inline]
    pub fn has_dpp(self, opcode: Opcode) -> bool {
        opcode.has(Flags::DPP)
            && (self.has(Feature::LONG_DPP)
                || self.format(opcode).is_short_valu() && opcode.format() != Format::Vopc)
    }

    /// How many distinct SGPRs and literals a vector operation can read, lane masks included.
    #[inline]
    pub fn constant_bus(self, opcode: Opcode) -> u32 {
        if opcode.has(Flags::ONE_SCALAR) { 1 } else { self.limits().constant_bus }
    }

    /// How many registers a [`VgprList`](crate::VgprList) names for an address of `dwords`. With
    /// one, they must all be side by side.
    pub fn address_list_length(self, opcode: Opcode, dwords: u32) -> u32 {
        let limits = self.limits();
        let most = match opcode.has(Flags::SAMPLER) || opcode.has(Flags::GATHER) {
            _ if opcode.has(Flags::RAY) && self.has(Feature::PARTIAL_ADDRESS_LIST) => 1,
            true => limits.sample_address_list,
            false => limits.address_list,
        };
        if dwords <= most || self.has(Feature::PARTIAL_ADDRESS_LIST) { dwords.min(most) } else { 1 }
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
            // Buffer instructions stand in for these.
            Format::Scratch if !self.has(opcode) => limits.buffer_offset.clone(),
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
