//! Float arithmetic, in software, so that every width rounds once and in either direction.

use std::f64::consts::TAU;

use realgar_ir::float::{Denormals, FloatModes, Rounding, flush};
use realgar_ir::{Op, Properties, Slot, Type};
use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

pub fn evaluate(
    op: Op,
    ty: Type,
    to: Type,
    mut operands: [u64; 3],
    modes: FloatModes,
) -> Option<u64> {
    match op {
        Op::fneg => return Some(operands[0] ^ ty.sign_bit()),
        Op::fabs => return Some(operands[0] & !ty.sign_bit()),
        _ => {}
    }
    let flushed = |ty: Type, bits: u64| match modes.of(ty).denormals {
        Denormals::Flush => flush(ty, bits),
        Denormals::Any if ty == Type::B32 && op.has(Properties::APPROXIMATE) => flush(ty, bits),
        _ => bits,
    };
    for (operand, _) in
        operands.iter_mut().zip(op.info().operands).filter(|(_, slot)| **slot == Slot::Float)
    {
        *operand = flushed(ty, *operand);
    }
    let round = match (op, modes.of(to).rounding) {
        (Op::f2f16_rtz, _) => Round::TowardZero,
        (Op::f2f16_rte, _) | (_, Rounding::NearestEven) => Round::NearestTiesToEven,
        _ => Round::TowardZero,
    };
    let is_float_result =
        op.info().result == Slot::Float || matches!(op, Op::f2f16_rte | Op::f2f16_rtz);
    let bits = match if is_float_result { to } else { ty } {
        Type::B16 => in_format::<Half>(op, ty, to, operands, round),
        Type::B32 if let Some(bits) = on_host(op, operands, round) => Some(bits),
        Type::B32 => in_format::<Single>(op, ty, to, operands, round),
        _ => in_format::<Double>(op, ty, to, operands, round),
    }?;
    Some(if is_float_result { flushed(to, bits) } else { bits })
}

/// The commonest operations on singles, which a picture needs millions of. NaNs, whose bits differ
/// between hosts, are left to software.
fn on_host(op: Op, operands: [u64; 3], round: Round) -> Option<u64> {
    let [a, b, c] = operands.map(|bits| f32::from_bits(bits as u32));
    let result = match op {
        Op::fadd => a + b,
        Op::fmul => a * b,
        Op::ffma => a.mul_add(b, c),
        _ => return None,
    };
    (round == Round::NearestTiesToEven && !result.is_nan()).then_some(result.to_bits().into())
}

fn widened(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::B16 => half::f16::from_bits(bits as u16).into(),
        Type::B32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// `F` is the format of the result, or if that is no float, of the operands.
fn in_format<F: Float>(op: Op, ty: Type, to: Type, operands: [u64; 3], round: Round) -> Option<u64>
where
    Double: FloatConvert<F>,
{
    let ([a, b, c], [x, y, _]) =
        (operands.map(|bits| F::from_bits(bits.into())), operands.map(|bits| widened(ty, bits)));
    let rounded =
        |number: f64| Double::from_bits(number.to_bits().into()).convert_r(round, &mut false).value;
    let is_first_less = x < y || (x == y && x.is_sign_negative());
    let value: F = match op {
        Op::feq => return Some((x == y).into()),
        Op::fne => return Some((!x.is_nan() && !y.is_nan() && x != y).into()),
        Op::flt => return Some((x < y).into()),
        Op::fge => return Some((x >= y).into()),
        Op::f2u | Op::f2i => return to_integer(x, to, op == Op::f2i),
        Op::frexp_exponent => {
            return Some(if a.is_finite_non_zero() { (a.ilogb() + 1) as u64 } else { 0 });
        }
        Op::u2f => F::from_u128_r(operands[0].into(), round).value,
        Op::i2f => F::from_i128_r(ty.signed(operands[0]).into(), round).value,
        Op::f2f | Op::f2f16_rte | Op::f2f16_rtz | Op::fcanonicalize => rounded(x),
        Op::fadd => a.add_r(b, round).value,
        Op::fmul => a.mul_r(b, round).value,
        Op::ffma => a.mul_add_r(b, c, round).value,
        Op::fdiv => a.div_r(b, round).value,
        Op::fmin | Op::fmax if x.is_nan() || y.is_nan() => {
            if x.is_nan() {
                b
            } else {
                a
            }
        }
        Op::fmin | Op::fmax => {
            if is_first_less == (op == Op::fmin) {
                a
            } else {
                b
            }
        }
        Op::fsat => rounded(if x > 0.0 { x.min(1.0) } else { 0.0 }),
        Op::ffloor => a.round_to_integral(Round::TowardNegative).value,
        Op::fceil => a.round_to_integral(Round::TowardPositive).value,
        Op::ftrunc => a.round_to_integral(Round::TowardZero).value,
        Op::fround_even => a.round_to_integral(Round::NearestTiesToEven).value,
        Op::ffract => {
            let (fraction, one) = (
                a.sub_r(a.round_to_integral(Round::TowardNegative).value, round).value,
                rounded(1.0),
            );
            if fraction == one { one.next_down().value } else { fraction }
        }
        Op::ldexp => a.scalbn_r(operands[1] as i32, round),
        Op::frexp_mantissa => {
            if a.is_finite_non_zero() {
                a.scalbn(-a.ilogb() - 1)
            } else {
                a
            }
        }
        Op::frcp => rounded(x.recip()),
        Op::frsq => rounded(x.sqrt().recip()),
        Op::fsqrt => rounded(x.sqrt()),
        Op::fexp2 => rounded(libm::exp2(x)),
        Op::flog2 => rounded(libm::log2(x)),
        Op::fsin_turns => rounded(sine(x)),
        Op::fcos_turns => rounded(sine(0.25 - libm::remainder(x, 1.0).abs())),
        _ => unreachable!("{} is not float arithmetic", op.name()),
    };
    Some(value.to_bits() as u64)
}

/// Of an angle in turns. Only a zero angle gives -0.
fn sine(turns: f64) -> f64 {
    let part = libm::remainder(turns, 1.0);
    let size = libm::sin(TAU * part.abs().min(0.5 - part.abs()));
    if size == 0.0 && turns != 0.0 { 0.0 } else { size.copysign(part) }
}

fn to_integer(number: f64, to: Type, signed: bool) -> Option<u64> {
    let (whole, top) = (number as i128, 1i128 << (to.bits() - 1));
    let clamped = if signed { whole.clamp(-top, top - 1) } else { whole.clamp(0, 2 * top - 1) };
    (to == Type::B32 || (clamped == whole && !number.is_nan())).then_some(clamped as u64)
}
