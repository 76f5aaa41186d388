//! GCN3 and Vega: dependencies that need some wait states between their two instructions.

use realgar_isa::Opcode::*;
use realgar_isa::{Dpp, Flags, Format, HardwareField, Hazard, Operand, Reg};

use super::{Event, M0, VCC, refuse_if};
use crate::Result;

const SGPR_TO_MEMORY: u64 = 5;
const SGPR_TO_LANE_SELECT: u64 = 4;
const VCC_TO_DIVISION: u64 = 4;
const VGPR_TO_DPP: u64 = 2;
const EXEC_TO_DPP: u64 = 5;
const SET_TO_HARDWARE_REGISTER: u64 = 2;
/// A store of more dwords than this reads its data late.
const PROMPT_DWORDS: u32 = 2;

/// Times count wait states, and each is that just after the instruction.
#[derive(Clone)]
pub struct Tracker {
    now: u64,
    /// When the vector ALU last wrote each register.
    written: [u64; Reg::COUNT],
    m0_written: u64,
    last_set: (u8, u64),
    /// The data of a wide store: its first register, its dwords, and the time.
    stored: (Reg, u32, u64),
    is_vccz_stale: bool,
}

impl Default for Tracker {
    fn default() -> Self {
        Self {
            now: SGPR_TO_MEMORY,
            written: [0; Reg::COUNT],
            m0_written: 0,
            last_set: (0, 0),
            stored: (Reg::VCC, 0, 0),
            is_vccz_stale: false,
        }
    }
}

impl Tracker {
    pub fn check(&mut self, event: Event) -> Result {
        match event.format {
            format if format.is_valu() => self.check_vector(event)?,
            format if format.is_vector_memory() => {
                let mut scalars = event.footprint.reads.iter().filter(|reg| reg.is_scalar());
                refuse_if(
                    scalars.any(|&reg| self.is_fresh(reg, SGPR_TO_MEMORY)),
                    "vector memory reads an SGPR too soon after the vector ALU wrote it",
                )?;
            }
            _ => self.check_scalar(event)?,
        }
        let is_prompt = event.opcode == s_sendmsg
            || event.target.has(Hazard::M0_READ)
                && event.opcode.has(Flags::READS_M0)
                && !(event.format.is_valu() && event.opcode.has(Flags::RELATIVE));
        refuse_if(is_prompt && self.m0_written == self.now, "M0 is read just after it is set")?;
        self.now += event.wait_states();
        self.record(event);
        Ok(())
    }

    fn is_fresh(&self, reg: Reg, wait_states: u64) -> bool {
        self.now - self.written[reg.index()] < wait_states
    }

    fn check_vector(&self, Event { instruction, footprint, opcode, .. }: Event) -> Result {
        let is_fresh = |operand: usize, wait_states| {
            instruction.operands[operand].reg().is_some_and(|reg| self.is_fresh(reg, wait_states))
        };
        refuse_if(
            matches!(opcode, v_readlane_b32 | v_writelane_b32) && is_fresh(1, SGPR_TO_LANE_SELECT),
            "an SGPR selects a lane too soon after the vector ALU wrote it",
        )?;
        refuse_if(
            matches!(opcode, v_div_fmas_f32 | v_div_fmas_f64)
                && self.is_fresh(Reg::VCC, VCC_TO_DIVISION),
            "v_div_fmas comes too soon after the vector ALU wrote VCC",
        )?;
        if instruction.modifiers.dpp != Dpp::None {
            refuse_if(is_fresh(0, VGPR_TO_DPP), "DPP reads a VGPR too soon after it was written")?;
            refuse_if(
                self.is_fresh(Reg::EXEC, EXEC_TO_DPP),
                "DPP comes too soon after the vector ALU wrote EXEC",
            )?;
        }
        let (data, dwords, time) = self.stored;
        refuse_if(
            time == self.now
                && footprint.writes.iter().any(|reg| (data..data.offset(dwords)).contains(reg)),
            "the data of a wide store is overwritten at once",
        )
    }

    fn check_scalar(&self, Event { instruction, opcode, .. }: Event) -> Result {
        let (register, time) = self.last_set;
        refuse_if(
            matches!(opcode, s_getreg_b32 | s_setreg_b32 | s_setreg_imm32_b32)
                && HardwareField::unpack(instruction.modifiers.immediate()).register == register
                && self.now - time < SET_TO_HARDWARE_REGISTER,
            "a hardware register is used too soon after it was set",
        )?;
        refuse_if(
            opcode.has(Flags::READS_VCC) && self.is_vccz_stale,
            "a branch tests VCC after only half of it was written",
        )
    }

    fn record(&mut self, Event { instruction, footprint, opcode, format, target, .. }: Event) {
        if footprint.scalar_writes & VCC != 0 {
            self.is_vccz_stale = footprint.scalar_writes & VCC != VCC;
        }
        if format.is_valu() {
            footprint.writes.iter().for_each(|reg| self.written[reg.index()] = self.now);
        } else if matches!(opcode, s_setreg_b32 | s_setreg_imm32_b32) {
            let field = HardwareField::unpack(instruction.modifiers.immediate());
            self.last_set = (field.register, self.now);
        } else if format.is_salu() && footprint.scalar_writes & M0 != 0 {
            self.m0_written = self.now;
        } else if opcode.info().flags.intersects(Flags::STORE | Flags::ATOMIC) {
            let at = match format {
                Format::Flat | Format::Global | Format::Scratch => 1,
                // An SGPR as the offset delays the next instruction enough.
                Format::Mubuf | Format::Mtbuf if instruction.operands[3].reg().is_none() => 0,
                _ => return,
            };
            let dwords = instruction.operand_type(at, target).dwords();
            if let Operand::Reg(data) = instruction.operands[at]
                && dwords > PROMPT_DWORDS
            {
                self.stored = (data, dwords, self.now);
            }
        }
    }
}
