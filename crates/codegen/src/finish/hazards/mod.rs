//! Cures the dependencies that the hardware does not track. They reach across branches.
//!
//! Each kind has a walk of its own, which is skipped if the GPU lacks the hazard or the code lacks
//! the instructions. No cure is the start of a hazard that an earlier walk looks for.

mod exports;
mod gcn;
mod neighbours;
mod parameters;
mod permutes;
mod rdna1;
mod rdna3;
mod rdna4;

use realgar_isa::{DepCounters, Flags, Format, Hazard, Instruction, Opcode, Target};

pub(super) use self::neighbours::listed;
pub(super) use self::rdna1::branch_cure;
use super::flow::{self, Edits, State};
use super::{Block, Contents, Item};

pub(super) fn cure(blocks: &mut [Block], contents: Contents, target: Target) {
    let has_any = |hazards: Hazard| hazards.iter().any(|hazard| target.has(hazard));
    if target.has(Hazard::CMPX_PERMLANE) && contents.flags.contains(Flags::PERMUTE) {
        watch::<permutes::Recent>(blocks, contents, target);
    }
    if contents.has(Format::Ldsdir) {
        parameters::secure(blocks, target);
    }
    if target.has(Hazard::WAIT_STATES) {
        watch::<gcn::Recent>(blocks, contents, target);
    }
    if has_any(rdna1::HAZARDS) {
        watch::<rdna1::Recent>(blocks, contents, target);
    }
    if has_any(neighbours::HAZARDS)
        && (contents.has(Format::Mimg) || contents.flags.contains(Flags::ATOMIC))
    {
        watch::<neighbours::Recent>(blocks, contents, target);
    }
    if has_any(Hazard::PARTIAL_FORWARDING | Hazard::LANE_MASK_WRITE)
        || (target.has(Hazard::TRANSCENDENTAL_USE) && contents.flags.contains(Flags::TRANS))
    {
        watch::<rdna3::Recent>(blocks, contents, target);
    }
    if target.has(Hazard::SGPR_READ_TRACKING) {
        watch::<rdna4::Recent>(blocks, contents, target);
    }
    if target.has(Hazard::EXPORT_PRIORITY) && contents.has(Format::Exp) {
        exports::yield_after(blocks);
    }
    if contents.is_jumped_to() {
        blocks.iter_mut().for_each(|block| settle_before_jump(&mut block.code, target));
    }
}

/// Ends every hazard that can be waited out, since the code that follows is not known.
fn settle_before_jump(code: &mut Vec<Item>, target: Target) {
    const MOST_WAIT_STATES: usize = 5;
    let Some(at) = code.iter().position(|item| item.instruction.opcode.has(Flags::JUMP)) else {
        return;
    };
    let cures = [
        target.has(Hazard::WAIT_STATES).then(|| nop(MOST_WAIT_STATES)),
        target.has(Hazard::LDS_BRANCH_VECTOR_MEMORY).then(branch_cure),
        target.has(Opcode::s_waitcnt_depctr).then(|| wait(DepCounters::unpack(0))),
    ];
    code.splice(at..at, cures.into_iter().flatten().map(Item::from));
}

/// What has happened lately that may yet be the first half of a hazard.
trait Watch: State {
    /// What other code may have left, that no wait ends.
    fn after_jump() -> Self {
        Self::default()
    }
    /// Follows an instruction or a pair, and the cures that it turns out to need.
    fn issue(&mut self, issue: &[Item], cures: &mut Cures, target: Target);
}

/// Where the cures of one instruction go.
struct Cures<'a> {
    edits: &'a mut Edits,
    index: usize,
}

impl Cures<'_> {
    fn before(&mut self, cure: Instruction) {
        self.edits.inserted.push((self.index, cure));
    }

    fn after(&mut self, cure: Instruction) {
        self.edits.inserted.push((self.index + 1, cure));
    }
}

fn watch<W: Watch>(blocks: &mut [Block], contents: Contents, target: Target) {
    let start = if contents.is_jumped_to() { W::after_jump() } else { W::default() };
    flow::solve_from(start, blocks, |block, recent: &mut W, edits| {
        let mut cures = Cures { edits, index: 0 };
        for issue in block.issues() {
            recent.issue(issue, &mut cures, target);
            cures.index += issue.len();
        }
        if let Some(opcode) = block.first_branch() {
            recent.issue(&[Instruction::with_immediate(opcode, 0).into()], &mut cures, target);
        }
    });
}

fn wait(counters: DepCounters) -> Instruction {
    Instruction::with_immediate(Opcode::s_waitcnt_depctr, counters.pack())
}

fn nop(wait_states: usize) -> Instruction {
    Instruction::with_immediate(Opcode::s_nop, wait_states as u16 - 1)
}
