//! RDNA3 does not track a transcendental's result. In wave64 it also forwards results wrongly
//! across a change of EXEC, and loses track of an SGPR that it is reading as a lane mask.

use realgar_isa::{DepCounters, Dpp, Flags, Format, Hazard, Instruction, Reg, Target, Type};
use smallvec::SmallVec;

use super::super::registers::{self, ALLOCATED, Scalars, covers};
use super::{Cures, Item, State, Watch, wait};

/// A transcendental's result is safe after more than this many vector instructions, or more than
/// one further transcendental.
const TRANS_SHADOW: u8 = 5;
/// A result is no longer forwarded wrongly after more than this many vector instructions.
const FORWARDING_SHADOW: u8 = 7;

/// A VGPR that the vector ALU may not have written yet.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Write {
    reg: Reg,
    /// The vector instructions since.
    age: u8,
    /// If a transcendental wrote it: how many have followed.
    trans_age: Option<u8>,
    precedes_exec_write: bool,
}

#[derive(Clone, Default)]
pub(super) struct Recent {
    writes: SmallVec<[Write; 8]>,
    /// The SGPRs that may still be being read as a lane mask.
    masks: Scalars,
}

impl State for Recent {
    fn join(&mut self, other: &Self) -> bool {
        let before = (self.writes.len(), self.masks);
        for write in &other.writes {
            if !self.writes.contains(write) {
                self.writes.push(*write);
            }
        }
        self.masks |= other.masks;
        before != (self.writes.len(), self.masks)
    }
}

impl Watch for Recent {
    fn after_jump() -> Self {
        Self { masks: ALLOCATED, ..Self::default() }
    }

    fn issue(&mut self, issue: &[Item], cures: &mut Cures, target: Target) {
        let first = &issue[0].instruction;
        let info = first.info();
        if info.format.is_valu() {
            if !self.writes.is_empty() && self.is_too_early(issue, target) {
                cures.before(wait(DepCounters { va_vdst: 0, ..DepCounters::NONE }));
                self.writes.clear();
            }
            self.record(issue, target);
        } else if info.format.is_vector_memory() || matches!(info.format, Format::Ds | Format::Exp)
        {
            // These wait for every earlier vector result by themselves.
            self.writes.clear();
        } else if info.has(Flags::WRITES_EXEC)
            || (Reg::EXEC..=Reg::EXEC_HI).contains(&first.definitions[0])
        {
            self.writes.iter_mut().for_each(|write| write.precedes_exec_write = true);
        }
        if target.has(Hazard::LANE_MASK_WRITE)
            && (info.format.is_valu() || info.format.is_salu())
            && let Some(cure) = self.lane_masks(first, target)
        {
            cures.after(cure);
        }
    }
}

impl Recent {
    fn is_too_early(&self, issue: &[Item], target: Target) -> bool {
        let is_read = |write: &&Write| {
            let reads = issue.iter().flat_map(|item| item.instruction.reads(target));
            // With DPP, a lane that has no source keeps what its destination had.
            let permuting = issue.iter().filter(|item| item.instruction.modifiers.dpp != Dpp::None);
            let kept = permuting.flat_map(|item| item.instruction.writes(target));
            reads.chain(kept).any(|range| covers(range, write.reg))
        };
        let read: SmallVec<[&Write; 4]> = self.writes.iter().filter(is_read).collect();
        let straddles = |first: &&Write| {
            first.precedes_exec_write
                && read.iter().any(|second| second.reg != first.reg && second.age < first.age)
        };
        (target.has(Hazard::TRANSCENDENTAL_USE)
            && read.iter().any(|write| {
                write.trans_age.is_some_and(|later| later <= 1) && write.age <= TRANS_SHADOW
            }))
            || (target.has(Hazard::PARTIAL_FORWARDING) && read.iter().any(straddles))
    }

    fn record(&mut self, issue: &[Item], target: Target) {
        let (is_trans, forwards) =
            (issue[0].instruction.opcode.has(Flags::TRANS), target.has(Hazard::PARTIAL_FORWARDING));
        self.writes.retain(|write| {
            (write.age, write.trans_age) =
                (write.age + 1, write.trans_age.map(|later| later + u8::from(is_trans)));
            write.age <= if forwards { FORWARDING_SHADOW } else { TRANS_SHADOW }
        });
        if is_trans || forwards {
            for (first, dwords) in
                issue[0].instruction.writes(target).filter(|(reg, _)| reg.is_vgpr())
            {
                let write = |at| Write {
                    reg: first.offset(at),
                    age: 0,
                    trans_age: is_trans.then_some(0),
                    precedes_exec_write: false,
                };
                self.writes.extend((0..dwords).map(write));
            }
        }
    }

    /// The wait that must follow an instruction which overwrites a mask that may still be in use.
    /// Mesa takes a later read of any SGPR to end the danger, but LLVM does not, so nor does this.
    fn lane_masks(&mut self, instruction: &Instruction, target: Target) -> Option<Instruction> {
        let (info, written) = (instruction.info(), registers::scalar_writes(instruction, target));
        let overwritten = written & self.masks;
        if info.format.is_valu()
            && let Some(mask) = info.operands.iter().position(|slot| slot.ty == Type::Mask)
        {
            self.masks |= registers::scalar_operand(instruction, mask, target) & ALLOCATED;
        }
        self.masks &= !written;
        (overwritten != 0).then(|| match (info.format.is_salu(), overwritten >> Reg::VCC.index()) {
            (true, _) => wait(DepCounters { sa_sdst: 0, ..DepCounters::NONE }),
            (false, 0) => wait(DepCounters { va_sdst: 0, ..DepCounters::NONE }),
            (false, _) => wait(DepCounters { va_vcc: 0, ..DepCounters::NONE }),
        })
    }
}
