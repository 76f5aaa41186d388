//! Constants as operands: those that an operand field holds, and those that need a literal.
//!
//! An inline constant is free. A literal is a further 32-bit word, of which an instruction has at
//! most one, and it counts against the constant bus.

use crate::Type;

const ZERO_CODE: u32 = 128;
const LARGEST_INTEGER: i64 = 64;
const SMALLEST_INTEGER: i64 = -16;
const FIRST_FLOAT_CODE: u32 = 240;

/// 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/2π, in the order of their codes.
const HALVES: [u64; 9] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const BRAIN_HALVES: [u64; 9] =
    [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22];
#[rustfmt::skip]
const SINGLES: [u64; 9] = [
    0x3f00_0000, 0xbf00_0000, 0x3f80_0000, 0xbf80_0000, 0x4000_0000, 0xc000_0000,
    0x4080_0000, 0xc080_0000, 0x3e22_f983,
];
#[rustfmt::skip]
const DOUBLES: [u64; 9] = [
    0x3fe0 << 48, 0xbfe0 << 48, 0x3ff0 << 48, 0xbff0 << 48, 0x4000 << 48, 0xc000 << 48,
    0x4010 << 48, 0xc010 << 48, 0x3fc4_5f30_6dc9_c882,
];

/// A packed operand gets the float in its low half only, and a 16-bit integer gets a single.
fn floats(ty: Type) -> &'static [u64; 9] {
    match ty {
        Type::F16 | Type::PackedF16 => &HALVES,
        Type::Bf16 | Type::PackedBf16 => &BRAIN_HALVES,
        _ if ty.is_64_bit() => &DOUBLES,
        _ => &SINGLES,
    }
}

/// The operand code that stands for `value`, if there is one.
#[inline]
pub(crate) fn inline_code(value: u64, ty: Type) -> Option<u32> {
    let integer = match ty {
        _ if ty.is_64_bit() => value as i64,
        _ if ty.is_16_bit() && value <= u64::from(u16::MAX) => i64::from(value as i16),
        _ => i64::from(u32::try_from(value).ok()? as i32),
    };
    match integer {
        0..=LARGEST_INTEGER => Some(ZERO_CODE + integer as u32),
        SMALLEST_INTEGER..0 => Some(ZERO_CODE + (LARGEST_INTEGER - integer) as u32),
        _ => Some(FIRST_FLOAT_CODE + floats(ty).iter().position(|&bits| bits == value)? as u32),
    }
}

/// The constant that an operand code stands for, if it is one.
pub(crate) fn inline_value(code: u32, ty: Type) -> Option<u64> {
    let integer = match i64::from(code.checked_sub(ZERO_CODE)?) {
        small @ 0..=LARGEST_INTEGER => small,
        large if LARGEST_INTEGER - large >= SMALLEST_INTEGER => LARGEST_INTEGER - large,
        _ => return floats(ty).get(code.checked_sub(FIRST_FLOAT_CODE)? as usize).copied(),
    };
    Some(if ty.is_64_bit() { integer as u64 } else { u64::from(integer as u32) })
}

/// The literal word that stands for `value`, if there is one. It is the high half of a double, and
/// the low half of a 64-bit integer.
#[inline]
pub(crate) fn literal_word(value: u64, ty: Type) -> Option<u32> {
    let word = if ty == Type::F64 { (value >> 32) as u32 } else { value as u32 };
    (literal_value(word, ty) == value).then_some(word)
}

pub(crate) fn literal_value(word: u32, ty: Type) -> u64 {
    match ty {
        Type::F64 => u64::from(word) << 32,
        Type::I64 => i64::from(word as i32) as u64,
        _ => u64::from(word),
    }
}

/// Whether an operand of type `ty` can hold `value` without a literal. A lane mask's type is
/// [`Type::resolve`]d first.
#[inline]
pub fn is_inline(value: u64, ty: Type) -> bool {
    inline_code(value, ty).is_some()
}

/// Whether a literal can give `value` to an operand of type `ty`. Most 64-bit values do not fit.
#[inline]
pub fn is_literal(value: u64, ty: Type) -> bool {
    literal_word(value, ty).is_some()
}
