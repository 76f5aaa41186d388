//! Integer division, which the hardware does not have, from a reciprocal that is slightly too
//! small.

use realgar_ir::{Builder, Facts, Flags, Op, Type, Value};
use realgar_opt::division as by_constant;

use super::wide::{apply_sign, sign_mask};

/// Just under 2^32, by more than the error of the hardware's reciprocal.
const RECIPROCAL_SCALE: f64 = 4294966784.0;
/// Just under one, by more than the error of a few operations on doubles.
const UNDERESTIMATE: f64 = 1.0 - 1.0 / (1u64 << 48) as f64;

pub fn lower(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    b.flags = Flags::STRICT;
    let ty = b.type_of(x);
    let (quotient, remainder) = match (op, b.constant(y)) {
        (_, Some(0)) => return b.undef(ty),
        (Op::udiv | Op::umod, _) => unsigned(b, x, y),
        (_, Some(divisor)) if ty == Type::B32 => {
            let quotient = by_constant::signed(b, x, ty.signed(divisor));
            (quotient, remainder_of(b, x, y, quotient))
        }
        _ => {
            let [x_size, y_size] = [x, y].map(|each| super::lower(b, Op::iabs, ty, &[each]));
            let ((quotient, remainder), [x_sign, y_sign]) =
                (unsigned(b, x_size, y_size), [x, y].map(|each| sign_mask(b, each)));
            let sign = b.ixor(x_sign, y_sign);
            (apply_sign(b, quotient, sign), apply_sign(b, remainder, x_sign))
        }
    };
    match op {
        Op::udiv | Op::idiv => quotient,
        Op::umod | Op::irem => remainder,
        _ => {
            // A remainder is moved to the divisor's side of zero, if it is on the other.
            let y_sign = sign_mask(b, y);
            let oriented = apply_sign(b, remainder, y_sign);
            let is_opposite = sign_mask(b, oriented);
            let step = b.iand(is_opposite, y);
            b.iadd(remainder, step)
        }
    }
}

fn remainder_of(b: &mut Builder, x: Value, y: Value, quotient: Value) -> Value {
    let nearby = b.imul(quotient, y);
    b.isub(x, nearby)
}

/// The quotient and the remainder. Whichever is not wanted is dead code.
fn unsigned(b: &mut Builder, x: Value, y: Value) -> (Value, Value) {
    let ty = b.type_of(x);
    if ty == Type::B64 && b.facts(x).or(b.facts(y)).fits_bits(32) {
        let [x, y] = [x, y].map(|each| b.trunc(Type::B32, each));
        let (quotient, remainder) = unsigned(b, x, y);
        return (b.zext(ty, quotient), b.zext(ty, remainder));
    }
    if let Some(divisor @ 1..) = b.constant(y) {
        let quotient = match ty == Type::B64 && !divisor.is_power_of_two() && divisor >> 63 != 0 {
            true => correct(b, x, y, None).0,
            false => by_constant::unsigned(b, x, divisor, super::lower),
        };
        b.assume(quotient, Facts::at_most(b.facts(x).max / divisor));
        let remainder = remainder_of(b, x, y, quotient);
        b.assume(remainder, Facts::at_most(divisor - 1));
        return (quotient, remainder);
    }
    if ty == Type::B64 { unsigned64(b, x, y) } else { unsigned32(b, x, y) }
}

/// Adds one to the quotient if the remainder is still as large as the divisor.
fn correct(b: &mut Builder, remainder: Value, y: Value, quotient: Option<Value>) -> (Value, Value) {
    let (is_short, less) = (b.uge(remainder, y), b.isub(remainder, y));
    let step = b.bool_to_int(b.type_of(y), is_short);
    (quotient.map_or(step, |quotient| b.iadd(quotient, step)), b.umin(remainder, less))
}

/// After Rodeheffer, "Software Integer Division" (2008): one Newton step leaves the quotient at
/// most two short.
fn unsigned32(b: &mut Builder, x: Value, y: Value) -> (Value, Value) {
    let divisor = b.u2f(Type::B32, y);
    let inverse = b.frcp(divisor);
    let scaled = b.with_float(Op::fmul, inverse, RECIPROCAL_SCALE);
    let (rough, negated) = (b.f2u(Type::B32, scaled), b.ineg(y));
    let error = b.imul(rough, negated);
    let step = b.umul_high(rough, error);
    let reciprocal = b.iadd(rough, step);
    let quotient = b.umul_high(x, reciprocal);
    let remainder = remainder_of(b, x, y, quotient);
    let (quotient, remainder) = correct(b, remainder, y, Some(quotient));
    correct(b, remainder, y, Some(quotient))
}

/// Doubles give 47 bits of the quotient, and then the rest from what is left over.
fn unsigned64(b: &mut Builder, x: Value, y: Value) -> (Value, Value) {
    let convert = |b: &mut Builder, op, value| super::lower(b, op, Type::B64, &[value]);
    let (nearly_one, divisor) = (b.float(Type::B64, UNDERESTIMATE), convert(b, Op::u2f, y));
    let inverse = b.fdiv(nearly_one, divisor);
    let (mut quotient, mut remainder) = (b.int(Type::B64, 0), x);
    for _ in 0..2 {
        let left = convert(b, Op::u2f, remainder);
        let estimate = b.fmul(left, inverse);
        let part = convert(b, Op::f2u, estimate);
        (quotient, remainder) = (b.iadd(quotient, part), remainder_of(b, remainder, y, part));
    }
    correct(b, remainder, y, Some(quotient))
}
