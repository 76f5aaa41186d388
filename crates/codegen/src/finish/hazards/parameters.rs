//! A parameter load writes its register out of turn, so it must wait for the instructions that may
//! still be using that.

use realgar_isa::{
    DepCounters, Feature, Flags, Format, Hazard, Instruction, ParameterLoad, Reg, Target,
};

use super::super::registers::covers;
use super::{Block, Item, State, flow, wait};

/// The registers of memory instructions that may not have read them.
#[derive(Clone, Default)]
struct InMemory(Vec<(Reg, u32)>);

impl State for InMemory {
    fn join(&mut self, other: &Self) -> bool {
        let before = self.0.len();
        other.0.iter().for_each(|&range| self.note(range));
        before != self.0.len()
    }
}

impl InMemory {
    fn note(&mut self, range: (Reg, u32)) {
        if range.0.is_vgpr() && !self.0.contains(&range) {
            self.0.push(range);
        }
    }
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
    flow::solve(blocks, |block, in_memory: &mut InMemory, edits| {
        for (index, Item { instruction, .. }) in block.code.iter().enumerate() {
            let (format, result) = (instruction.info().format, instruction.definitions[0]);
            if format.is_valu() || format == Format::Exp {
                in_memory.0.clear();
            } else if drains(format) {
                registers(instruction, target).for_each(|range| in_memory.note(range));
            } else if format == Format::Ldsdir {
                let must_wait = overtakes && in_memory.0.iter().any(|&range| covers(range, result));
                let waits_itself = target.has(Feature::PARAMETER_AWAITS_MEMORY);
                if must_wait {
                    let cure = wait(DepCounters { vm_vsrc: 0, ..DepCounters::NONE });
                    edits.inserted.extend((!waits_itself).then_some((index, cure)));
                    in_memory.0.clear();
                }
                let overtakes_memory = waits_itself && !must_wait;
                let va_vdst = match overtakes {
                    true => {
                        unrelated(&block.code[..index], result, std::ptr::eq(block, entry), target)
                    }
                    false => DepCounters::NONE.va_vdst,
                };
                let load = ParameterLoad::unpack(instruction.modifiers.immediate());
                edits
                    .immediates
                    .push((index, ParameterLoad { va_vdst, overtakes_memory, ..load }.pack()));
            }
        }
    });
}
