//! Sets M0 where LDS needs it, and drops the moves that put there what it holds already.

use realgar_isa::Opcode::s_mov_b32;
use realgar_isa::{Flags, Format, Hazard, Instruction, Operand, Reg, Target};

use super::flow::{self, State};
use super::registers::{self, M0};
use super::{Block, Contents, Item};

/// A bound that lets every address through.
const UNBOUNDED: Operand = Operand::u32(u32::MAX);

/// What M0 is a copy of. It is `None` until the wave gets here, and off if that is unknown.
#[derive(Clone, Copy, Default, PartialEq)]
struct Known(Option<Operand>);

impl State for Known {
    fn join(&mut self, other: &Self) -> bool {
        let joined =
            if self.0.is_none() || self == other { *other } else { Self(Some(Operand::Off)) };
        std::mem::replace(self, joined) != joined
    }
}

impl Known {
    /// Follows an instruction, and gives whether all it does is put in M0 what is there.
    fn repeats(&mut self, instruction: &Instruction, target: Target) -> bool {
        if (instruction.opcode, instruction.definitions[0]) == (s_mov_b32, Reg::M0) {
            return self.0.replace(instruction.operands[0]) == Some(instruction.operands[0]);
        }
        let source = self.0.and_then(Operand::reg).map_or(0, |reg| 1 << reg.index());
        if registers::scalar_writes(instruction, target) & (source | M0) != 0 {
            self.0 = Some(Operand::Off);
        }
        false
    }
}

/// Moves between lanes use the LDS unit, but none of its memory.
fn has_lds_address(instruction: &Instruction) -> bool {
    let info = instruction.info();
    info.format == Format::Ds && !info.has(Flags::PERMUTE)
}

pub(super) fn set(blocks: &mut [Block], contents: Contents, target: Target) {
    let mut items = blocks.iter().flat_map(|block| &block.code);
    let bounds_lds =
        target.has(Hazard::LDS_NEEDS_M0) && items.any(|item| has_lds_address(&item.instruction));
    if !bounds_lds && !contents.flags.contains(Flags::READS_M0) {
        return;
    }
    let unbound = Instruction::new(s_mov_b32, &[Reg::M0], &[UNBOUNDED]);
    // Little else writes M0 in such a shader, so this is usually the only move, and in no loop.
    if bounds_lds {
        blocks[0].code.insert(0, unbound.into());
    }
    flow::solve(blocks, |block, known: &mut Known, edits| {
        known.0.get_or_insert_default();
        for (index, Item { instruction, .. }) in block.code.iter().enumerate() {
            if bounds_lds && has_lds_address(instruction) && !known.repeats(&unbound, target) {
                edits.inserted.push((index, unbound));
            }
            edits.removed.extend(known.repeats(instruction, target).then_some(index));
        }
    });
}
