//! The hardware's bugs that one instruction shows by itself.

use realgar_isa::{Control, Flags, Format, Hazard, Instruction, Opcode, Operand, Target};

use super::refuse_if;
use crate::Result;

const BAD_BRANCH: u16 = 0x3f;

/// In a wave that has `vgprs` VGPRs.
pub fn check_alone(instruction: &Instruction, target: Target, vgprs: u32) -> Result {
    let (info, modifiers) = (instruction.info(), instruction.modifiers);
    let refuse =
        |hazard: Hazard, happens: bool, what| refuse_if(target.has(hazard) && happens, what);

    let overlaps = info.has(Flags::EARLY_CLOBBER)
        && instruction.writes(target).take(1).any(|(result, width)| {
            // The addend may be the result itself.
            let mut factors = instruction.operands[..2].iter().filter_map(|each| each.reg());
            factors.any(|reg| (result..result.offset(width)).contains(&reg))
        });
    refuse(Hazard::WIDE_MAD_OVERLAP, overlaps, "a wide result overlaps a source")?;

    if info.format == Format::Scratch && modifiers.offset < 0 {
        let has_sgpr = instruction.operands[info.sources().len() - 1] != Operand::Off;
        let is_ragged = instruction.operands[0].is_vgpr() && modifiers.offset % 4 != 0;
        refuse(Hazard::NEGATIVE_SCRATCH_OFFSET, has_sgpr, "a scratch offset is negative")?;
        refuse(
            Hazard::UNALIGNED_NEGATIVE_SCRATCH_OFFSET,
            is_ragged,
            "a scratch offset is negative, and no multiple of four",
        )?;
    }
    refuse_if(
        info.format == Format::Flat
            && !target.offset_range(instruction.opcode).contains(&modifiers.offset),
        "a flat instruction has an offset that would be disregarded",
    )?;
    refuse(
        Hazard::D16_GATHER_RANGE,
        info.has(Flags::GATHER)
            && modifiers.has(Control::D16)
            && instruction.definitions[0].number() + 4 > vgprs,
        "a gather of 16-bit data is too near the last VGPR",
    )?;
    refuse(
        Hazard::BRANCH_OFFSET_3F,
        info.has(Flags::BRANCH) && modifiers.immediate() == BAD_BRANCH,
        "a branch has the offset 0x3f",
    )?;
    refuse(
        Hazard::PREFETCH_HANG,
        instruction.opcode == Opcode::s_set_inst_prefetch_distance,
        "setting the prefetch distance can hang",
    )?;
    refuse(
        Hazard::DLC_WITH_GLC,
        info.flags.intersects(Flags::STORE | Flags::ATOMIC) && modifiers.has(Control::DLC),
        "a store or an atomic with DLC can hang",
    )
}
