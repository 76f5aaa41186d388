//! The result of a compile.

use realgar_codegen::Binary;
use realgar_ir::abi::RegisterFile;
use realgar_ir::{Op, Properties, Shader};
use realgar_isa::{Resource, Target};

/// One shader's machine code, and all that is known of it.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// Without its code.
    pub(crate) shader: Shader,
    pub(crate) target: Target,
    pub(crate) binary: Binary,
    pub(crate) discards: bool,
    pub(crate) writes_memory: bool,
    /// Empty unless they were asked for.
    pub(crate) sources: realgar_spirv::Sources,
}

/// What stops a SIMD from holding more waves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// It holds as many as it can.
    WaveSlots,
    /// The vector registers.
    Vgprs,
    /// The shared memory.
    Lds,
    /// The scalar registers.
    Sgprs,
}

/// What a shader costs. These are counts and a model, not measurements on a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The lanes of a wave.
    pub wave_size: u32,
    /// All of them, with waits and hints. A dual-issue pair is one.
    pub instructions: u32,
    /// Bytes, without padding and constant data.
    pub code_size: u32,
    /// Those that the code names, without VCC.
    pub sgprs: u32,
    /// Those that the hardware allocates: what the code names, rounded up to its step.
    pub vgprs: u32,
    /// Dwords that were moved to lanes of a VGPR.
    pub spilled_sgprs: u32,
    /// Dwords that were moved to scratch memory.
    pub spilled_vgprs: u32,
    /// Bytes of scratch memory for each wave.
    pub scratch: u32,
    /// Bytes of a ray-tracing shader's frame on the stack, for each lane.
    pub stack: u32,
    /// Bytes of shared memory for each workgroup.
    pub lds: u32,
    /// Waves on each SIMD.
    pub waves: u32,
    /// Why there are no more waves.
    pub limited_by: Limit,
    /// The most waves that a SIMD can hold.
    pub max_waves: u32,
    /// How many fewer VGPRs, of those that the code names, would make room for one more wave. It
    /// takes this and the next two together; all are zero if the SIMD is full.
    pub excess_vgprs: u32,
    /// Likewise for SGPRs.
    pub excess_sgprs: u32,
    /// Likewise for bytes of shared memory.
    pub excess_lds: u32,
    /// Vector ALU instructions.
    pub valu: u32,
    /// Scalar ALU instructions.
    pub salu: u32,
    /// Vector memory instructions.
    pub vmem: u32,
    /// Scalar memory instructions.
    pub smem: u32,
    /// Dual-issue pairs.
    pub vopd: u32,
    /// Copies that register allocation added.
    pub copies: u32,
    /// Branch instructions.
    pub branches: u32,
    /// Cycles for one wave to go once through all the code, stalling at each wait for memory.
    pub latency: u32,
}

impl Compiled {
    pub(crate) fn new(shader: Shader, target: Target, binary: Binary) -> Self {
        let (mut discards, mut writes_memory) = (false, false);
        for instruction in shader.body.values().map(|value| &shader.body[value]) {
            let op = instruction.op;
            discards |= op == Op::demote;
            writes_memory |= op.has(Properties::WRITES)
                && op != Op::store_scratch
                && instruction.access().is_some();
        }
        let shader = Shader { body: Default::default(), ..shader };
        Self { shader, target, binary, discards, writes_memory, sources: Default::default() }
    }

    /// Those that the code names, or that the hardware fills.
    pub(crate) fn vgprs(&self) -> u32 {
        self.binary
            .statistics
            .counts
            .vgprs
            .max(self.shader.interface.registers(RegisterFile::Vector))
    }

    /// Those that the code names, and those that the hardware puts after them.
    pub(crate) fn sgprs(&self) -> u32 {
        let all = self.binary.statistics;
        all.counts.sgprs + self.target.extra_sgprs(all.scratch > 0)
    }

    /// The name of the entry point.
    pub fn entry(&self) -> &str {
        &self.shader.name
    }

    /// An ELF code object, in the ABI that was asked for.
    pub fn object(&self) -> Vec<u8> {
        crate::objects::write(self)
    }

    /// Text that `llvm-mc` assembles to the same code.
    pub fn assembly(&self) -> String {
        self.listing().assembly(false)
    }

    /// What the shader costs.
    pub fn statistics(&self) -> Statistics {
        let (all, target) = (self.binary.statistics, self.target);
        let excess = target.excess(all.usage);
        Statistics {
            wave_size: target.lanes(),
            instructions: all.counts.instructions,
            code_size: self.binary.size as u32,
            sgprs: all.counts.sgprs,
            vgprs: self.vgprs().next_multiple_of(target.vgpr_step()).min(target.limits().vgprs),
            spilled_sgprs: all.spilled_sgprs,
            spilled_vgprs: all.spilled_vgprs,
            scratch: (all.scratch * target.lanes()).next_multiple_of(target.limits().scratch_step),
            stack: self.shader.interface.stack_size,
            lds: self.shader.interface.shared_size,
            waves: all.occupancy.waves,
            limited_by: match all.occupancy.limited_by {
                Resource::WaveSlots => Limit::WaveSlots,
                Resource::Vgprs => Limit::Vgprs,
                Resource::Lds => Limit::Lds,
                Resource::Sgprs => Limit::Sgprs,
            },
            max_waves: target.limits().waves_per_simd,
            excess_vgprs: excess.vgprs,
            excess_sgprs: excess.sgprs,
            excess_lds: excess.lds,
            valu: all.counts.valu,
            salu: all.counts.salu,
            vmem: all.counts.vmem,
            smem: all.counts.smem,
            vopd: all.counts.vopd,
            copies: all.copies,
            branches: all.counts.branches,
            latency: all.counts.latency,
        }
    }
}
