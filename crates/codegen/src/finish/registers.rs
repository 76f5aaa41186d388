//! Sets of registers, as bits.

use std::ops::{BitOr, BitOrAssign};

use realgar_isa::{Flags, Instruction, Operand, Reg, Target};

/// A bit for each scalar register that can be written.
pub(super) type Scalars = u128;

pub(super) const VCC: Scalars = 0b11 << Reg::VCC.index();
pub(super) const M0: Scalars = 1 << Reg::M0.index();
pub(super) const EXEC: Scalars = 0b11 << Reg::EXEC.index();
/// The numbered SGPRs and VCC.
pub(super) const ALLOCATED: Scalars = (1 << Reg::TTMP0.index()) - 1;

#[inline]
fn bits(first: Reg, dwords: u32) -> u128 {
    ((1u128 << dwords) - 1).rotate_left(first.number())
}

fn is_tracked(reg: Reg) -> bool {
    reg.index() < Reg::SCALAR_COUNT && reg != Reg::NULL
}

/// Those that one operand names.
#[inline]
pub(super) fn scalar_operand(instruction: &Instruction, index: usize, target: Target) -> Scalars {
    match instruction.operands[index] {
        Operand::Reg(reg) if is_tracked(reg) => {
            bits(reg, instruction.operand_type(index, target).dwords())
        }
        _ => 0,
    }
}

/// Those that the operands name.
#[inline]
pub(super) fn scalar_reads(instruction: &Instruction, target: Target) -> Scalars {
    let operands = 0..instruction.operands().len();
    operands.fold(0, |set, index| set | scalar_operand(instruction, index, target))
}

/// Those that the definitions name, and EXEC where the opcode implies it.
#[inline]
pub(super) fn scalar_writes(instruction: &Instruction, target: Target) -> Scalars {
    let implied = if instruction.opcode.has(Flags::WRITES_EXEC) { EXEC } else { 0 };
    let named = instruction.definitions.iter().enumerate().filter(|&(_, &reg)| is_tracked(reg));
    named.fold(implied, |set, (index, &reg)| {
        set | bits(reg, instruction.definition_type(index, target).dwords())
    })
}

/// VGPRs that are 128 apart share a bit, so two sets may seem to meet when they do not.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Registers {
    pub scalars: Scalars,
    pub vectors: u128,
}

impl Registers {
    #[inline]
    pub fn of(ranges: impl IntoIterator<Item = (Reg, u32)>) -> Self {
        let mut set = Self::default();
        for (first, dwords) in ranges {
            *(if first.is_vgpr() { &mut set.vectors } else { &mut set.scalars }) |=
                bits(first, dwords);
        }
        set
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        (self.scalars & other.scalars) | (self.vectors & other.vectors) != 0
    }
}

impl BitOr for Registers {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self { scalars: self.scalars | other.scalars, vectors: self.vectors | other.vectors }
    }
}

impl BitOrAssign for Registers {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// Whether a run of registers holds `reg`.
#[inline]
pub(super) fn covers((first, dwords): (Reg, u32), reg: Reg) -> bool {
    (first..first.offset(dwords)).contains(&reg)
}
