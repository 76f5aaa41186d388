//! The part of a register that a result goes to, and the part that an SDWA source comes from.

use realgar_isa::Opcode::*;
use realgar_isa::{Instruction, Modifiers, Rest, SubDword, Target};

use super::lanewise::{LANE_BITS, LANES, Lanes, Type};
use crate::bits::{signed_field, unsigned_field};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Placement {
    shift: u32,
    bits: u32,
    rest: Rest,
}

impl Placement {
    pub const WHOLE: Self = Self { shift: 0, bits: 32, rest: Rest::Zero };

    pub fn of(instruction: &Instruction, result: Option<Type>, target: Target) -> Self {
        let (opcode, modifiers) = (instruction.opcode, instruction.modifiers);
        let own = result.map_or(32, Type::bits).min(32);
        if let Some(SubDword { result, rest, .. }) = modifiers.sub_dword() {
            let (shift, bits) = result.bits();
            return Self { shift, bits: bits.min(own), rest };
        } else if own == 32 {
            return Self::WHOLE;
        }
        let high = matches!(opcode, v_fma_mixhi_f16 | v_mad_mixhi_f16)
            || modifiers.opsel & Modifiers::DEFINITION_HIGH != 0;
        let rest = if target.keeps_other_half(opcode) { Rest::Kept } else { Rest::Zero };
        Self { shift: 16 * u32::from(high), bits: 16, rest }
    }

    /// Puts `values` into the lanes of `register` that are `written`.
    #[inline]
    pub fn write(self, values: &Lanes, written: u32, register: &mut Lanes) {
        if self.bits == 32 && written == u32::MAX {
            *register = *values;
            return;
        }
        let (spare, field) = (32 - self.bits, (u32::MAX >> (32 - self.bits)) << self.shift);
        let given = if self.rest == Rest::Sign { u32::MAX } else { field };
        let changed = if self.rest == Rest::Kept { field } else { u32::MAX };
        for lane in 0..LANES {
            let value = (((values[lane] << spare) as i32 >> spare) << self.shift) as u32 & given;
            let changed = if written & LANE_BITS[lane] != 0 { changed } else { 0 };
            register[lane] = register[lane] & !changed | value & changed;
        }
    }
}

/// Takes the byte or the half that SDWA names of a source.
pub fn select(parts: SubDword, index: usize, source: &mut Lanes) {
    let Some(&(piece, is_signed)) = parts.sources.get(index) else { return };
    let (shift, bits) = piece.bits();
    *source = match is_signed {
        true => source.map(|word| signed_field(word.into(), shift, bits) as u32),
        false => source.map(|word| unsigned_field(word.into(), shift, bits) as u32),
    };
}
