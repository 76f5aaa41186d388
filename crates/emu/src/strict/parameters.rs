//! A parameter load writes its register out of turn, while earlier instructions may still need it.

use realgar_isa::{
    Counter, DepCounters, Feature, Flags, Format, Instruction, Opcode, ParameterLoad, Reg, Target,
    WaitCounts,
};

use super::Footprint;
use crate::{Result, Stop};

#[derive(Clone)]
pub struct ParameterHazards {
    /// Counts of vector instructions: now, at the last transcendental, and those sure to be done.
    valu: u64,
    last_trans: u64,
    drained: u64,
    /// The count at which each register was last touched.
    touched: Vec<u64>,
    /// The registers of memory instructions since the last vector instruction or export.
    in_memory: Vec<(Reg, Counter)>,
}

impl Default for ParameterHazards {
    fn default() -> Self {
        let touched = vec![0; Reg::COUNT];
        Self { valu: 0, last_trans: 0, drained: 0, touched, in_memory: Vec::new() }
    }
}

impl ParameterHazards {
    pub fn check(
        &mut self,
        instruction: &Instruction,
        footprint: &Footprint,
        target: Target,
    ) -> Result {
        let (info, immediate) = (instruction.info(), instruction.modifiers.immediate());
        let registers = footprint.reads.iter().chain(&footprint.writes);
        match (info.format, instruction.opcode) {
            (Format::Ldsdir, _) => {
                let load = ParameterLoad::unpack(immediate);
                if target.has(Feature::PARAMETER_AWAITS_MEMORY) && !load.overtakes_memory {
                    self.in_memory.clear();
                }
                return self.load(instruction.definitions[0], load.va_vdst);
            }
            (format, _) if format.is_valu() => {
                self.valu += 1;
                self.last_trans = if info.has(Flags::TRANS) { self.valu } else { self.last_trans };
                registers.for_each(|reg| self.touched[reg.index()] = self.valu);
                self.in_memory.clear();
            }
            (Format::Exp, _) => {
                self.drained = self.valu;
                self.in_memory.clear();
            }
            (format, _) if format.is_vector_memory() || format == Format::Ds => {
                let counter = match format {
                    Format::Ds => Counter::Lds,
                    _ if footprint.writes.is_empty() => Counter::VectorStore,
                    _ => Counter::VectorLoad,
                };
                self.drained = self.valu;
                self.in_memory.extend(registers.map(|&reg| (reg, counter)));
            }
            (_, Opcode::s_waitcnt_depctr) => {
                let counters = DepCounters::unpack(immediate);
                self.drain(counters.va_vdst);
                self.in_memory.retain(|_| counters.vm_vsrc != 0);
            }
            _ => {
                let wait = WaitCounts::of(instruction, target);
                self.in_memory.retain(|&(_, counter)| wait.get(counter) != Some(0));
            }
        }
        Ok(())
    }

    /// Transcendentals finish out of order, so only a wait for all is sure while one is under way.
    fn drain(&mut self, left: u8) {
        if left == 0 || left < DepCounters::NONE.va_vdst && self.last_trans <= self.drained {
            self.drained = self.drained.max(self.valu.saturating_sub(left.into()));
        }
    }

    fn load(&mut self, result: Reg, left: u8) -> Result {
        self.drain(left);
        let touched = self.touched[result.index()];
        let is_covered = |between: u64| {
            between >= DepCounters::NONE.va_vdst.into()
                || between >= left.into() && self.last_trans < touched
        };
        if touched > self.drained && !is_covered(self.valu - touched) {
            return Err(Stop::Hazard("a parameter load overtakes the vector ALU"));
        } else if self.in_memory.iter().any(|&(reg, _)| reg == result) {
            return Err(Stop::Hazard("a parameter load overtakes a memory instruction"));
        }
        Ok(())
    }
}
