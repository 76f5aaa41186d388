//! Simple functions of floats, and conversions.

use realgar_ir::float::Denormals;
use realgar_ir::{Builder, Flags, Op, Type, Value, float};

const SMALLEST_NORMAL_HALF: f64 = 1.0 / 16384.0;
/// Past this, scaling any half overflows or underflows.
const HALF_EXPONENT_RANGE: i64 = 64;

pub fn divide(b: &mut Builder, x: Value, y: Value) -> Value {
    if b.type_of(x) == Type::B64 {
        return b.fdiv(x, y);
    }
    let inverse = b.frcp(y);
    b.fmul(x, inverse)
}

/// `x - y * round(x / y)`.
pub fn remainder(b: &mut Builder, x: Value, y: Value, round: Op) -> Value {
    let quotient = divide(b, x, y);
    let whole = b.arithmetic(round, &[quotient]);
    let nearby = b.fmul(y, whole);
    b.fsub(x, nearby)
}

pub fn is_nan(b: &mut Builder, x: Value) -> Value {
    b.flags |= Flags::STRICT;
    let is_number = b.feq(x, x);
    b.inot(is_number)
}

pub fn is_infinite(b: &mut Builder, x: Value) -> Value {
    b.flags |= Flags::STRICT;
    let size = b.fabs(x);
    b.with_float(Op::feq, size, f64::INFINITY)
}

pub fn is_finite(b: &mut Builder, x: Value) -> Value {
    b.flags |= Flags::STRICT;
    let size = b.fabs(x);
    b.with_float(Op::flt, size, f64::INFINITY)
}

pub fn is_normal(b: &mut Builder, x: Value) -> Value {
    let (ty, size) = (b.type_of(x), b.fabs(x));
    let infinity = float::from_host(ty, f64::INFINITY);
    let least = infinity & infinity.wrapping_neg();
    let above = b.with_constant(Op::isub, size, least);
    b.with_constant(Op::ult, above, infinity - least)
}

pub fn is_unordered(b: &mut Builder, x: Value, y: Value) -> Value {
    let [x, y] = [x, y].map(|each| is_nan(b, each));
    b.ior(x, y)
}

/// The size of `size`, which must not be negative, with the sign of `sign`.
pub fn with_sign(b: &mut Builder, size: Value, sign: Value) -> Value {
    let ty = b.type_of(size);
    let rest = b.int(ty, !ty.sign_bit());
    b.bit_select(rest, size, sign)
}

pub fn sign(b: &mut Builder, x: Value) -> Value {
    let one = b.float(b.type_of(x), 1.0);
    let (unit, is_nonzero) = (with_sign(b, one, x), b.with_float(Op::fne, x, 0.0));
    let zero = b.float(b.type_of(x), 0.0);
    b.select(is_nonzero, unit, zero)
}

/// Gives just `x` and just `y` at the ends, which `x + a * (y - x)` does not.
pub fn mix(b: &mut Builder, x: Value, y: Value, a: Value) -> Value {
    let one = b.float(b.type_of(a), 1.0);
    let rest = b.fsub(one, a);
    let (first, second) = (b.fmul(x, rest), b.fmul(y, a));
    b.fadd(first, second)
}

pub fn step(b: &mut Builder, edge: Value, x: Value) -> Value {
    let [zero, one] = [0.0, 1.0].map(|number| b.float(b.type_of(x), number));
    let is_below = b.flt(x, edge);
    b.select(is_below, zero, one)
}

pub fn smooth_step(b: &mut Builder, low: Value, high: Value, x: Value) -> Value {
    let (distance, width) = (b.fsub(x, low), b.fsub(high, low));
    let ratio = divide(b, distance, width);
    let t = b.fsat(ratio);
    let (square, slope) = (b.fmul(t, t), polynomial(b, t, &[3.0, -2.0]));
    b.fmul(square, slope)
}

/// By Horner's rule. The constant term comes first.
pub fn polynomial(b: &mut Builder, x: Value, coefficients: &[f64]) -> Value {
    let (&top, rest) = coefficients.split_last().expect("a polynomial has a term");
    rest.iter().rfold(b.float(b.type_of(x), top), |sum, &coefficient| {
        let product = b.fmul(sum, x);
        b.with_float(Op::fadd, product, coefficient)
    })
}

/// `x` times two to the power of a signed integer of any width.
pub fn scale(b: &mut Builder, x: Value, exponent: Value) -> Value {
    let is_half = b.type_of(x) == Type::B16;
    let mut exponent = exponent;
    if b.type_of(exponent) == Type::B64 || (is_half && b.type_of(exponent) == Type::B32) {
        let limit = if is_half { HALF_EXPONENT_RANGE } else { i32::MAX.into() };
        let [low, high] = [-limit, limit].map(|end| b.int(b.type_of(exponent), end as u64));
        exponent = b.clamp(exponent, (Op::imax, low), (Op::imin, high));
    }
    let exponent = b.resize(Type::B32, exponent, true);
    b.ldexp(x, exponent)
}

/// The fraction and the whole part, each with the sign of `x`.
pub fn split_whole(b: &mut Builder, x: Value) -> (Value, Value) {
    let whole = b.ftrunc(x);
    let (fraction, zero) = (b.fsub(x, whole), b.float(b.type_of(x), 0.0));
    let is_whole = b.feq(x, whole);
    let fraction = b.select(is_whole, zero, fraction);
    (with_sign(b, fraction, x), whole)
}

/// Rounds to what a normal half can hold.
pub fn quantize(b: &mut Builder, x: Value) -> Value {
    b.flags |= Flags::STRICT;
    let (half, size) = (b.f2f16_rte(x), b.fabs(x));
    let is_tiny = b.with_float(Op::flt, size, SMALLEST_NORMAL_HALF);
    let (zero, rounded) =
        (b.with_constant(Op::iand, x, Type::B32.sign_bit()), b.f2f(Type::B32, half));
    b.select(is_tiny, zero, rounded)
}

pub fn resize(b: &mut Builder, to: Type, x: Value) -> Value {
    match (b.type_of(x), to) {
        (from, _) if from == to => x,
        (Type::B64, Type::B16) => {
            let single = round_to_odd(b, x);
            b.f2f(to, single)
        }
        (Type::B16, Type::B64) => {
            let single = b.f2f(Type::B32, x);
            b.f2f(to, single)
        }
        _ => b.f2f(to, x),
    }
}

/// For an operation that only moves bits, but must flush a denormal if the shader asks for that.
pub fn flushed(b: &mut Builder, x: Value) -> Value {
    let flushes = b.float_modes().of(b.type_of(x)).denormals == Denormals::Flush;
    if flushes { b.fcanonicalize(x) } else { x }
}

pub fn negate(b: &mut Builder, x: Value) -> Value {
    let x = flushed(b, x);
    b.fneg(x)
}

pub fn absolute(b: &mut Builder, x: Value) -> Value {
    let x = flushed(b, x);
    b.fabs(x)
}

/// Narrows to a half by the operation `round`.
pub fn narrow(b: &mut Builder, to: Type, x: Value, round: Op) -> Value {
    if to != Type::B16 {
        return resize(b, to, x);
    }
    let single = match (b.type_of(x), round) {
        (Type::B64, Op::f2f16_rtz) => {
            // What is finite must stay so as a single.
            let size = b.fabs(x);
            let is_finite = b.with_float(Op::flt, size, f64::INFINITY);
            let capped = b.with_float(Op::fmin, x, f32::MAX.into());
            let capped = b.with_float(Op::fmax, capped, f32::MIN.into());
            let x = b.select(is_finite, capped, x);
            round_to_odd(b, x)
        }
        (Type::B64, _) => round_to_odd(b, x),
        _ => x,
    };
    b.arithmetic(round, &[single])
}

/// A double as a single that rounds to the same half as the double would: the low word only
/// matters in that it is not zero, so it becomes one bit, which a single holds exactly.
fn round_to_odd(b: &mut Builder, x: Value) -> Value {
    let (low, high) = (b.trunc(Type::B32, x), b.high_half(Type::B32, x));
    let (sticky, zero) = (b.with_constant(Op::umin, low, 1), b.u32(0));
    let high = b.ior(high, sticky);
    let shortened = b.pack(Type::B64, zero, high);
    b.f2f(Type::B32, shortened)
}

pub fn from_integer(b: &mut Builder, to: Type, x: Value, signed: bool) -> Value {
    let x = b.resize(b.type_of(x).max(Type::B32), x, signed);
    if signed { b.i2f(to, x) } else { b.u2f(to, x) }
}

pub fn to_integer(b: &mut Builder, to: Type, x: Value, signed: bool) -> Value {
    let wide = to.max(Type::B32);
    let whole = if signed { b.f2i(wide, x) } else { b.f2u(wide, x) };
    b.resize(to, whole, signed)
}
