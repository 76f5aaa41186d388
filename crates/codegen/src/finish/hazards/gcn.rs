//! GCN's wait states: some results are not there until a few instructions later. Any instruction
//! counts as one, and `s_nop` makes up the rest.
//!
//! The guide's table has three more rows, for what realgar never emits: VCCZ or EXECZ as an
//! operand, VCC named by its number, and VSKIP.

use realgar_isa::Opcode::*;
use realgar_isa::{Dpp, Flags, Format, Hazard, Instruction, Target};

use super::super::registers::{self, EXEC, M0, Registers, Scalars, VCC};
use super::{Cures, Item, State, Watch, nop};

/// The wait states from the vector ALU's write of an SGPR to each kind of use.
const BEFORE_VECTOR_MEMORY: usize = 5;
const BEFORE_LANE_SELECT: usize = 4;
const BEFORE_DIVISION: usize = 4;
const EXEC_BEFORE_DPP: usize = 5;
/// From the write of a VGPR.
const BEFORE_DPP: usize = 2;
const AFTER_SETREG: usize = 2;
/// A store reads this much of its data as it issues.
const PROMPT_DWORDS: u32 = 2;

/// In each array, the index is the wait states that have passed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Recent {
    /// Those that the vector ALU wrote.
    sgprs: [Scalars; BEFORE_VECTOR_MEMORY],
    vgprs: [u128; BEFORE_DPP],
    /// The data that the last instruction has yet to store.
    stored: u128,
    has_set_m0: bool,
    /// The wait states that `s_setreg` is still owed.
    setreg: usize,
}

impl State for Recent {
    fn join(&mut self, other: &Self) -> bool {
        let joined = Self {
            sgprs: std::array::from_fn(|age| self.sgprs[age] | other.sgprs[age]),
            vgprs: std::array::from_fn(|age| self.vgprs[age] | other.vgprs[age]),
            stored: self.stored | other.stored,
            has_set_m0: self.has_set_m0 || other.has_set_m0,
            setreg: self.setreg.max(other.setreg),
        };
        std::mem::replace(self, joined) != joined
    }
}

/// How many of the `wait_states` after the last write of one of `used` have yet to pass.
fn owed(written: &[u128], used: u128, wait_states: usize) -> usize {
    written[..wait_states].iter().position(|set| set & used != 0).map_or(0, |age| wait_states - age)
}

fn push<const N: usize>(history: &mut [u128; N], latest: u128) {
    history.copy_within(..N - 1, 1);
    history[0] = latest;
}

/// The data of a store that reads some of it late.
fn late_data(instruction: &Instruction, target: Target) -> u128 {
    let (info, operands) = (instruction.info(), instruction.operands());
    let index = match info.format {
        _ if !info.flags.intersects(Flags::STORE | Flags::ATOMIC) => return 0,
        // An offset in an SGPR takes the time that is needed, and so does an image's descriptor.
        Format::Mubuf | Format::Mtbuf if operands[3].reg().is_none() => 0,
        Format::Flat | Format::Global | Format::Scratch => 1,
        _ => return 0,
    };
    let dwords = instruction.operand_type(index, target).dwords();
    Registers::of(operands[index].reg().filter(|_| dwords > PROMPT_DWORDS).map(|reg| (reg, dwords)))
        .vectors
}

impl Recent {
    fn needed(&self, instruction: &Instruction, written: Registers, target: Target) -> usize {
        let info = instruction.info();
        let of_unit = match instruction.opcode {
            v_readlane_b32 | v_writelane_b32 => {
                let lane = registers::scalar_operand(instruction, 1, target);
                owed(&self.sgprs, lane, BEFORE_LANE_SELECT)
            }
            v_div_fmas_f32 | v_div_fmas_f64 => owed(&self.sgprs, VCC, BEFORE_DIVISION),
            s_getreg_b32 | s_setreg_b32 | s_setreg_imm32_b32 => self.setreg,
            _ if info.format.is_vector_memory() => {
                let used = registers::scalar_reads(instruction, target) | EXEC;
                owed(&self.sgprs, used, BEFORE_VECTOR_MEMORY)
            }
            _ if instruction.modifiers.dpp != Dpp::None => {
                // The lanes that sit out keep their old value, so the result counts as a source.
                let used = Registers::of(instruction.reads(target)) | written;
                owed(&self.vgprs, used.vectors, BEFORE_DPP).max(owed(
                    &self.sgprs,
                    EXEC,
                    EXEC_BEFORE_DPP,
                ))
            }
            _ => 0,
        };
        let reads_new_m0 = self.has_set_m0
            && info.has(Flags::READS_M0)
            && (info.has(Flags::MESSAGE) || target.has(Hazard::M0_READ));
        let overwrites_data = info.format.is_valu() && self.stored & written.vectors != 0;
        of_unit.max((reads_new_m0 || overwrites_data).into())
    }

    /// One wait state passes, in which these are written.
    fn pass(&mut self, sgprs: Scalars, vgprs: u128) {
        push(&mut self.sgprs, sgprs);
        push(&mut self.vgprs, vgprs);
        (self.stored, self.has_set_m0, self.setreg) = (0, false, self.setreg.saturating_sub(1));
    }
}

impl Watch for Recent {
    fn issue(&mut self, issue: &[Item], cures: &mut Cures, target: Target) {
        let instruction = &issue[0].instruction;
        let (info, written) = (instruction.info(), Registers::of(instruction.writes(target)));
        let needed = self.needed(instruction, written, target);
        if needed > 0 {
            cures.before(nop(needed));
            (0..needed).for_each(|_| self.pass(0, 0));
        }
        if info.format.is_valu() {
            let exec = if info.has(Flags::WRITES_EXEC) { EXEC } else { 0 };
            return self.pass(written.scalars | exec, written.vectors);
        }
        self.pass(0, written.vectors);
        self.has_set_m0 = written.scalars & M0 != 0;
        self.stored = late_data(instruction, target);
        if matches!(instruction.opcode, s_setreg_b32 | s_setreg_imm32_b32) {
            self.setreg = AFTER_SETREG;
        }
    }
}
