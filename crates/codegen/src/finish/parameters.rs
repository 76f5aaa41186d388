//! Makes parameter loads safe, and sets M0 for them no more often than is needed.
//!
//! Such a load writes its register out of turn, so it must wait for the instructions that may still
//! be using that.

use realgar_isa::Opcode::*;
use realgar_isa::{
    DepCounters, Flags, Format, Hazard, Instruction, Operand, ParameterLoad, Reg, Target,
};

use super::flow::{self, State};
use super::{Block, Item};

#[derive(Clone, Default, PartialEq)]
struct Known {
    /// What M0 is a copy of. It is `None` until the wave gets here, and off if that is unknown.
    m0: Option<Operand>,
    /// The registers of memory instructions that may not have read them.
    in_memory: Vec<(Reg, u32)>,
}

impl State for Known {
    fn join(&mut self, other: &Self) -> bool {
        let before = (self.m0, self.in_memory.len());
        self.m0 =
            if self.m0.is_none() || self.m0 == other.m0 { other.m0 } else { Some(Operand::Off) };
        other.in_memory.iter().for_each(|&range| self.note(range));
        before != (self.m0, self.in_memory.len())
    }
}

impl Known {
    fn note(&mut self, range: (Reg, u32)) {
        if range.0.is_vgpr() && !self.in_memory.contains(&range) {
            self.in_memory.push(range);
        }
    }

    /// Follows an instruction, and gives whether all it does is put in M0 what is there.
    fn repeats_m0(&mut self, instruction: &Instruction, target: Target) -> bool {
        if (instruction.opcode, instruction.definitions[0]) == (s_mov_b32, Reg::M0) {
            return self.m0.replace(instruction.operands[0]) == Some(instruction.operands[0]);
        }
        let source = self.m0.and_then(Operand::reg).unwrap_or(Reg::M0);
        let changes = |range| covers(range, source) || covers(range, Reg::M0);
        if self.m0 != Some(Operand::Off) && instruction.writes(target).any(changes) {
            self.m0 = Some(Operand::Off);
        }
        false
    }
}

fn covers((first, dwords): (Reg, u32), reg: Reg) -> bool {
    (first..first.offset(dwords)).contains(&reg)
}

fn registers(instruction: &Instruction, target: Target) -> impl Iterator<Item = (Reg, u32)> {
    instruction.reads(target).chain(instruction.writes(target))
}

/// These issue only once all earlier vector results are there.
fn drains(format: Format) -> bool {
    format.is_vector_memory() || matches!(format, Format::Ds | Format::Exp)
}

/// How many of the vector instructions that `before` ends with have nothing to do with `reg`.
fn unrelated(before: &[Item], reg: Reg, is_entry: bool, target: Target) -> u8 {
    let (mut count, all) = (0, DepCounters::NONE.va_vdst);
    for item in before.iter().rev() {
        let info = item.instruction.info();
        if drains(info.format) {
            return all;
        } else if !info.format.is_valu() {
            continue;
        }
        // The two of a pair count once.
        count -= u8::from(item.is_paired);
        match count {
            _ if count == all => return all,
            // It may finish after later ones.
            _ if info.has(Flags::TRANS) => return 0,
            _ if registers(&item.instruction, target).any(|range| covers(range, reg)) => {
                return count;
            }
            _ => count += 1,
        }
    }
    if is_entry { all } else { 0 }
}

pub(super) fn secure(blocks: &mut [Block], target: Target) {
    let (overtakes, entry) = (target.has(Hazard::LDS_DIRECT_WRITE), blocks.as_ptr());
    flow::solve(blocks, |block, known: &mut Known, edits| {
        known.m0.get_or_insert_default();
        for (index, Item { instruction, .. }) in block.code.iter().enumerate() {
            let (format, result) = (instruction.info().format, instruction.definitions[0]);
            if known.repeats_m0(instruction, target) {
                edits.removed.push(index);
            } else if format.is_valu() || format == Format::Exp {
                known.in_memory.clear();
            } else if drains(format) {
                registers(instruction, target).for_each(|range| known.note(range));
            } else if format == Format::Ldsdir {
                if overtakes && known.in_memory.iter().any(|&range| covers(range, result)) {
                    let wait = DepCounters { vm_vsrc: 0, ..DepCounters::NONE }.pack();
                    edits
                        .inserted
                        .push((index, Instruction::with_immediate(s_waitcnt_depctr, wait)));
                    known.in_memory.clear();
                }
                let va_vdst = match overtakes {
                    true => {
                        unrelated(&block.code[..index], result, std::ptr::eq(block, entry), target)
                    }
                    false => DepCounters::NONE.va_vdst,
                };
                let load = ParameterLoad::unpack(instruction.modifiers.immediate());
                edits.immediates.push((index, ParameterLoad { va_vdst, ..load }.pack()));
            }
        }
    });
}
