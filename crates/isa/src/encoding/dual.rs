//! Dual issue (VOPD): which two operations can share an instruction, and its bits.

use super::decode::Decoder;
use super::encode::Encoder;
use super::frames::frame;
use super::layout::{Field, Place, bits, operand_place};
use crate::{
    Bundle, Class, Dpp, Feature, Format, Instruction, Opcode, Operand, Reg, Target, Type,
    is_inline, is_short,
};

pub(super) const MARK: (Field, u32) = (bits(31, 26), 0b11_0010);
const OPCODES: [Field; 2] = [bits(25, 22), bits(21, 17)];
const FIRST_SOURCES: [Field; 2] = [bits(8, 0), bits(40, 32)];
const SECOND_SOURCES: [Field; 2] = [bits(16, 9), bits(48, 41)];
const X_RESULT: Field = bits(63, 56);
/// Without its lowest bit, which is the opposite of X's.
const Y_RESULT: Field = bits(55, 49);

/// A VGPR is in the bank of its number modulo this.
pub const VGPR_BANKS: u32 = 4;
const SCALARS: usize = 2;

/// Whether `x` and `y`, as they stand, can be encoded as a pair. It does not ask whether one
/// depends on the other.
///
/// LLVM cannot assemble a pair that needs [`Feature::DUAL_SHARED_SOURCE`], so this refuses it.
#[inline]
pub fn can_pair(x: &Instruction, y: &Instruction, target: Target) -> bool {
    fit_together(x, y, false, target)
}

/// Whether the hardware runs `x` and `y` as a pair.
pub(crate) fn is_legal_pair(x: &Instruction, y: &Instruction, target: Target) -> bool {
    target.has(Feature::DUAL_ISSUE)
        && fit_together(x, y, target.has(Feature::DUAL_SHARED_SOURCE), target)
}

fn fit_together(x: &Instruction, y: &Instruction, may_share: bool, target: Target) -> bool {
    let plain = |each: &Instruction| each.modifiers.dpp == Dpp::None && is_short(each, target);
    // `v_fmamk` reads its addend through the third port, as `v_fmac` does.
    let port = |each: &Instruction, index: usize| {
        each.operands[index].reg().filter(|reg| reg.is_vgpr()).map(Reg::number)
    };
    // Such a GPU also gives the second of two moves the third port.
    let are_moves = may_share && [x.opcode, y.opcode] == [crate::Opcode::v_mov_b32; 2];
    let clash = |index, banks| match (port(x, index), port(y, index)) {
        _ if are_moves => false,
        (Some(a), Some(b)) if a == b && may_share => false,
        (Some(a), Some(b)) => a % banks == b % banks,
        _ => false,
    };
    x.opcode.is_dual_x()
        && y.opcode.is_dual_y()
        && x.definitions[0].number() % 2 != y.definitions[0].number() % 2
        && !(clash(0, VGPR_BANKS) || clash(1, VGPR_BANKS) || clash(2, 2))
        && plain(x)
        && plain(y)
        && scalars_fit(x, y)
}

fn scalars_fit(x: &Instruction, y: &Instruction) -> bool {
    let (mut scalars, mut count) = ([Operand::Off; 2 * Instruction::MAX_OPERANDS], 0);
    for each in [x, y] {
        for (&operand, slot) in each.operands().iter().zip(each.info().operands) {
            // A condition comes apart from VCC as data.
            let operand = if slot.ty == Type::Mask { Operand::Off } else { operand };
            let is_scalar = match operand {
                Operand::Constant(bits) => {
                    slot.class == Class::Literal || !is_inline(bits, slot.ty)
                }
                other => !other.is_vgpr(),
            };
            if is_scalar && !scalars[..count].contains(&operand) {
                scalars[count] = operand;
                count += 1;
            }
        }
    }
    count <= SCALARS && !matches!(scalars, [Operand::Constant(_), Operand::Constant(_), ..])
}

pub(super) fn encode(encoder: &mut Encoder, x: &Instruction, y: &Instruction) -> u128 {
    let mut bits = MARK.0.put(MARK.1)
        | X_RESULT.put(x.definitions[0].number())
        | Y_RESULT.put(y.definitions[0].number() >> 1);
    for (side, each) in [x, y].into_iter().enumerate() {
        bits |= OPCODES[side].put(each.opcode.dual_number().expect("the opcode can be paired"));
        for index in 0..each.operands().len() {
            let code = encoder.code(each, index);
            let short = frame(encoder.family, Format::Vop2, each.info());
            bits |= match operand_place(each.info(), short, index) {
                Place::Code(_) => FIRST_SOURCES[side].put(code),
                Place::Vgpr(_) => SECOND_SOURCES[side].put(code),
                _ => 0,
            };
        }
    }
    bits
}

pub(super) fn decode(decoder: &mut Decoder) -> Option<Bundle> {
    let x_result = X_RESULT.get(decoder.bits);
    let results = [x_result, Y_RESULT.get(decoder.bits) << 1 | !x_result & 1];
    let mut side = |side: usize| {
        let number = Some(OPCODES[side].get(decoder.bits));
        let opcode = *Opcode::ALL.iter().find(|opcode| opcode.dual_number() == number)?;
        let mut each = Instruction::new(opcode, &[Reg::vgpr(results[side])], &[]);
        for index in 0..opcode.info().operands.len() {
            let short = frame(decoder.family, Format::Vop2, opcode.info());
            let place = match operand_place(opcode.info(), short, index) {
                Place::Code(_) => Place::Code(FIRST_SOURCES[side]),
                Place::Vgpr(_) => Place::Vgpr(SECOND_SOURCES[side]),
                other => other,
            };
            each.operands[index] = decoder.operand(&mut each, index, place)?;
        }
        Some(each)
    };
    Some(Bundle::dual(side(0)?, side(1)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_source_of_either_may_be_scalar() {
        let sources = [Reg::sgpr(2).into(), Operand::vgpr(1), Operand::u32(0x1234_5678)];
        let x = Instruction::new(Opcode::v_fmaak_f32, &[Reg::vgpr(0)], &sources);
        let y = Instruction::new(Opcode::v_mov_b32, &[Reg::vgpr(3)], &[Operand::vgpr(6)]);
        let target = Target::by_name("gfx1100", 32).unwrap();
        assert!(can_pair(&x, &y, target) && x.swapped().is_none());
    }
}
