//! On RDNA3.5 a wave that has exported must give way to the others for a moment, or the GPU may
//! hang. So it runs at a raised priority, and drops that after each run of exports.

use realgar_isa::Opcode::*;
use realgar_isa::{Format, Instruction, Reg};

use super::{Block, Edits, Item, nop};

const USUAL_PRIORITY: u16 = 2;
const LOWEST_PRIORITY: u16 = 0;

pub(super) fn yield_after(blocks: &mut [Block]) {
    let priority = |level| Instruction::with_immediate(s_setprio, level);
    let is_export = |item: &Item| item.instruction.info().format == Format::Exp;
    let exported = Instruction::new(s_waitcnt_expcnt, &[], &[Reg::NULL.into()]);
    let last = [priority(LOWEST_PRIORITY), nop(1), nop(1)];
    let others = [last[0], exported, last[1], last[2], priority(USUAL_PRIORITY)];
    for (id, block) in blocks.iter_mut().enumerate() {
        let (mut edits, mut end) = (Edits::default(), 0);
        edits.inserted.extend((id == 0).then_some((0, priority(USUAL_PRIORITY))));
        for run in block.code.chunk_by(|a, b| is_export(a) == is_export(b)) {
            end += run.len();
            if is_export(&run[0]) {
                let is_last =
                    end == block.code.len() && block.branch.is_none() && block.next.is_none();
                let cure = if is_last { &last[..] } else { &others };
                edits.inserted.extend(cure.iter().map(|&each| (end, each)));
            }
        }
        edits.apply(&mut block.code);
    }
}
