//! Instructions that RDNA1 and RDNA2 need a wait state or three between: an image instruction with
//! an address list and some of its neighbours, and an atomic and a change of the denormal mode.

use realgar_isa::Opcode::*;
use realgar_isa::{Flags, Format, Hazard, Instruction, Operand, Target, WaitCounts};

use super::super::registers::{self, EXEC};
use super::{Cures, Item, State, Watch, nop};

pub(super) const HAZARDS: Hazard = Hazard::ADDRESS_LIST_NEIGHBOURS
    .union(Hazard::EXEC_BEFORE_ADDRESS_LIST)
    .union(Hazard::FLOAT_ATOMIC_MODE);

/// An address list of more registers than this makes an instruction of four words or more.
const SHORT_LIST: u32 = 5;
/// The bits of a buffer's offset that go wrong after such an instruction.
const DISTURBED_OFFSET: i32 = 0b110;
const AFTER_ATOMIC: usize = 3;

/// What the last instruction may have been.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Recent {
    wrote_lane: bool,
    set_exec: bool,
    had_long_list: bool,
    /// The wait states that an atomic is still owed.
    atomic: usize,
}

impl State for Recent {
    fn join(&mut self, other: &Self) -> bool {
        let joined = Self {
            wrote_lane: self.wrote_lane || other.wrote_lane,
            set_exec: self.set_exec || other.set_exec,
            had_long_list: self.had_long_list || other.had_long_list,
            atomic: self.atomic.max(other.atomic),
        };
        std::mem::replace(self, joined) != joined
    }
}

/// The registers in its address list, or 0 if it has none.
pub(in crate::finish) fn listed(instruction: &Instruction) -> u32 {
    let count = |operand: &Operand| match operand {
        Operand::List(list) => list.count(),
        _ => 0,
    };
    instruction.operands[..2].iter().map(count).sum()
}

impl Watch for Recent {
    fn issue(&mut self, issue: &[Item], cures: &mut Cures, target: Target) {
        let instruction = &issue[0].instruction;
        let (info, listed) = (instruction.info(), listed(instruction));
        let is_disturbed = match info.format {
            Format::Mubuf | Format::Mtbuf => {
                self.had_long_list && instruction.modifiers.offset & DISTURBED_OFFSET != 0
            }
            _ => self.wrote_lane && listed > 0,
        };
        if (is_disturbed && target.has(Hazard::ADDRESS_LIST_NEIGHBOURS))
            || (self.set_exec
                && listed > SHORT_LIST
                && target.has(Hazard::EXEC_BEFORE_ADDRESS_LIST))
        {
            cures.before(nop(1));
        }
        let sets_mode = instruction.opcode == s_denorm_mode;
        if sets_mode && self.atomic > 0 && target.has(Hazard::FLOAT_ATOMIC_MODE) {
            cures.before(nop(self.atomic));
        }
        let atomic = match info.format {
            format if format.is_vector_memory() && info.has(Flags::ATOMIC) => AFTER_ATOMIC,
            format if self.atomic == 0 || sets_mode || format.is_valu() => 0,
            _ if WaitCounts::of(instruction, target) != WaitCounts::NONE => 0,
            _ => self.atomic - 1,
        };
        *self = Self {
            wrote_lane: instruction.opcode == v_writelane_b32,
            set_exec: info.format.is_salu()
                && registers::scalar_writes(instruction, target) & EXEC != 0,
            had_long_list: listed > SHORT_LIST,
            atomic,
        };
    }
}
