//! On RDNA1, one unit may overwrite a scalar register that another has yet to read; and LDS and
//! vector memory lose their order across a branch.

use realgar_isa::Opcode::*;
use realgar_isa::{
    Counter, DepCounters, Flags, Format, Hazard, Instruction, Operand, Reg, Target, Type,
    WaitCounts,
};

use super::super::registers::{self, EXEC, M0, Scalars};
use super::{Cures, Item, State, Watch, wait};

pub(super) const HAZARDS: Hazard = Hazard::VECTOR_MEMORY_SGPR_READ
    .union(Hazard::SCALAR_MEMORY_SGPR_READ)
    .union(Hazard::EXEC_READ)
    .union(Hazard::LDS_BRANCH_VECTOR_MEMORY);

/// The two units, as bits of a set.
const LDS: u8 = 1;
const VECTOR_MEMORY: u8 = 2;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Recent {
    /// What vector memory and LDS may have yet to read.
    for_vector_memory: Scalars,
    for_scalar_memory: Scalars,
    /// Whether something other than the vector ALU may have yet to read EXEC.
    is_exec_wanted: bool,
    /// The units that may have had the last access, with no branch since, and with one.
    accessed: u8,
    accessed_before_branch: u8,
}

impl State for Recent {
    fn join(&mut self, other: &Self) -> bool {
        let joined = Self {
            for_vector_memory: self.for_vector_memory | other.for_vector_memory,
            for_scalar_memory: self.for_scalar_memory | other.for_scalar_memory,
            is_exec_wanted: self.is_exec_wanted || other.is_exec_wanted,
            accessed: self.accessed | other.accessed,
            accessed_before_branch: self.accessed_before_branch | other.accessed_before_branch,
        };
        std::mem::replace(self, joined) != joined
    }
}

/// The wait that keeps LDS and vector memory in order, even for loads.
pub(in crate::finish) fn branch_cure() -> Instruction {
    Instruction::new(s_waitcnt_vscnt, &[], &[Reg::NULL.into()])
}

impl Recent {
    fn vector_alu(&mut self, instruction: &Instruction, cures: &mut Cures, target: Target) {
        self.for_vector_memory = 0;
        let written = registers::scalar_writes(instruction, target);
        if written == 0 {
            return;
        }
        if written & self.for_scalar_memory != 0 && target.has(Hazard::SCALAR_MEMORY_SGPR_READ) {
            cures.before(Instruction::new(s_mov_b32, &[Reg::NULL], &[Operand::u32(0)]));
            self.for_scalar_memory = 0;
        }
        if written & EXEC != 0 && self.is_exec_wanted && target.has(Hazard::EXEC_READ) {
            cures.before(wait(DepCounters { sa_sdst: 0, ..DepCounters::NONE }));
        }
        // Writing a lane mask waits for the other units by itself.
        let writes_mask = instruction.info().definitions.iter().any(|slot| slot.ty == Type::Mask);
        self.is_exec_wanted &= !writes_mask && written & EXEC == 0;
    }

    fn scalar(&mut self, instruction: &Instruction, cures: &mut Cures, target: Target) {
        let (info, written) = (instruction.info(), registers::scalar_writes(instruction, target));
        if written & self.for_vector_memory != 0 && target.has(Hazard::VECTOR_MEMORY_SGPR_READ) {
            cures.before(wait(DepCounters { vm_vsrc: 0, ..DepCounters::NONE }));
            self.for_vector_memory = 0;
        }
        let read = registers::scalar_reads(instruction, target);
        self.is_exec_wanted |=
            read & EXEC != 0 || info.flags.intersects(Flags::READS_EXEC | Flags::MESSAGE);
        if info.format == Format::Smem {
            self.for_scalar_memory |= read;
        } else if written != 0 || info.has(Flags::WRITES_SCC) {
            self.for_scalar_memory = 0;
        } else if info.has(Flags::BRANCH) {
            self.accessed_before_branch |= std::mem::take(&mut self.accessed);
        } else if *instruction == branch_cure() {
            (self.accessed, self.accessed_before_branch) = (0, 0);
        } else if WaitCounts::of(instruction, target).get(Counter::Lds) == Some(0) {
            self.for_scalar_memory = 0;
        }
    }

    fn access(&mut self, unit: u8, instruction: &Instruction, cures: &mut Cures, target: Target) {
        if self.accessed_before_branch & !unit != 0 && target.has(Hazard::LDS_BRANCH_VECTOR_MEMORY)
        {
            cures.before(branch_cure());
        }
        (self.accessed, self.accessed_before_branch) = (unit, 0);
        let m0 = if instruction.opcode.has(Flags::READS_M0) { M0 } else { 0 };
        self.for_vector_memory |= registers::scalar_reads(instruction, target) | EXEC | m0;
        self.is_exec_wanted = true;
    }
}

impl Watch for Recent {
    fn issue(&mut self, issue: &[Item], cures: &mut Cures, target: Target) {
        let instruction = &issue[0].instruction;
        match instruction.info().format {
            format if format.is_valu() => self.vector_alu(instruction, cures, target),
            format if format.is_vector_memory() => {
                self.access(VECTOR_MEMORY, instruction, cures, target)
            }
            Format::Ds => self.access(LDS, instruction, cures, target),
            _ => self.scalar(instruction, cures, target),
        }
    }
}
