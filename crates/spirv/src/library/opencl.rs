//! The functions of OpenCL that work on integers, on a float's bits, or on whole vectors.

use realgar_ir::{Builder, Op, Type, Value};

use super::{Scalars, conversions, floats, integers, linear};

pub fn distance_apart(b: &mut Builder, x: Value, y: Value, [min, max]: [Op; 2]) -> Value {
    let [low, high] = [min, max].map(|op| b.arithmetic(op, &[x, y]));
    b.isub(high, low)
}

/// Half the sum, which cannot overflow. `shift` tells whether they are signed.
pub fn mean(b: &mut Builder, x: Value, y: Value, shift: Op, rounds_up: bool) -> Value {
    let different = b.ixor(x, y);
    let half = b.with_constant(shift, different, 1);
    let [both, join] = if rounds_up { [Op::ior, Op::isub] } else { [Op::iand, Op::iadd] };
    let common = b.arithmetic(both, &[x, y]);
    b.arithmetic(join, &[common, half])
}

pub fn leading_zeros(b: &mut Builder, x: Value) -> Value {
    let (ty, highest) = (b.type_of(x), b.ufind_msb(x));
    let top = b.u32(ty.bits() - 1);
    let count = b.isub(top, highest);
    b.resize(ty, count, false)
}

pub fn trailing_zeros(b: &mut Builder, x: Value) -> Value {
    let (ty, lowest) = (b.type_of(x), b.find_lsb(x));
    let count = b.with_constant(Op::umin, lowest, ty.bits().into());
    b.resize(ty, count, false)
}

pub fn rotate(b: &mut Builder, x: Value, count: Value) -> Value {
    let count = b.resize(Type::B32, count, false);
    let back = b.ineg(count);
    let (up, down) = (b.ishl(x, count), b.ushr(x, back));
    b.ior(up, down)
}

pub fn multiply_add(b: &mut Builder, multiply: Op, [x, y, z]: [Value; 3]) -> Value {
    let product = b.arithmetic(multiply, &[x, y]);
    b.iadd(product, z)
}

pub fn saturated_multiply_add(
    b: &mut Builder,
    operands @ [x, y, z]: [Value; 3],
    signed: bool,
) -> Value {
    let ty = b.type_of(x);
    if ty < Type::B32 {
        let wide = operands.map(|each| b.resize(Type::B32, each, signed));
        let sum = multiply_add(b, Op::imul, wide);
        return conversions::saturated(b, ty, sum, [signed; 2]);
    }
    let extension = |b: &mut Builder, low| match signed {
        true => b.with_constant(Op::ishr, low, (ty.bits() - 1).into()),
        false => b.int(ty, 0),
    };
    let (low, high) = (b.imul(x, y), if signed { b.imul_high(x, y) } else { b.umul_high(x, y) });
    let ((low, carry), above) = (integers::add_with_carry(b, low, z), extension(b, z));
    let high = [above, carry].into_iter().fold(high, |sum, term| b.iadd(sum, term));
    let (expected, sign) = (extension(b, low), extension(b, high));
    let (fits, limit) =
        (b.ieq(high, expected), b.with_constant(Op::ixor, sign, ty.mask() >> u32::from(signed)));
    b.select(fits, low, limit)
}

pub fn exponent_of(b: &mut Builder, x: Value) -> Value {
    let (exponent, is_finite) = (b.frexp_exponent(x), floats::is_finite(b, x));
    let (usual, is_zero) = (b.with_constant(Op::isub, exponent, 1), b.with_float(Op::feq, x, 0.0));
    let [least, greatest] = [i32::MIN, i32::MAX].map(|end| b.u32(end as u32));
    let nonzero = b.select(is_finite, usual, greatest);
    b.select(is_zero, least, nonzero)
}

pub fn next_after(b: &mut Builder, x: Value, y: Value) -> Value {
    let ty = b.type_of(x);
    let (rises, is_negative) = (b.flt(x, y), b.with_constant(Op::ilt, x, 0));
    let (grows, [one, minus_one]) =
        (b.ixor(rises, is_negative), [1, u64::MAX].map(|it| b.int(ty, it)));
    let step = b.select(grows, one, minus_one);
    let exceptions = [
        (b.with_float(Op::feq, x, 0.0), floats::with_sign(b, one, y)),
        (b.feq(x, y), y),
        (floats::is_unordered(b, x, y), b.float(ty, f64::NAN)),
    ];
    exceptions.into_iter().fold(b.iadd(x, step), |usual, (holds, own)| b.select(holds, own, usual))
}

/// A zero keeps its sign, and a NaN gives zero.
pub fn sign(b: &mut Builder, x: Value) -> Value {
    let (unit, is_zero) = (floats::sign(b, x), b.with_float(Op::feq, x, 0.0));
    b.select(is_zero, x, unit)
}

/// What is above the floor, and the floor.
pub fn fraction(b: &mut Builder, x: Value) -> [Value; 2] {
    let (usual, zero) = (b.ffract(x), b.with_constant(Op::iand, x, b.type_of(x).sign_bit()));
    let (is_zero, is_infinite) = (b.with_float(Op::feq, x, 0.0), floats::is_infinite(b, x));
    let is_signed_zero = b.ior(is_zero, is_infinite);
    [b.select(is_signed_zero, zero, usual), b.ffloor(x)]
}

/// The vector in a scale where its squares neither overflow nor vanish, and that power of two.
fn rescaled(b: &mut Builder, vector: &[Value]) -> (Scalars, Value) {
    let sizes: Scalars = vector.iter().map(|&each| b.fabs(each)).collect();
    let largest =
        sizes.into_iter().reduce(|all, each| b.fmax(all, each)).expect("a vector has a component");
    let exponent = b.frexp_exponent(largest);
    let back = b.ineg(exponent);
    (vector.iter().map(|&each| b.ldexp(each, back)).collect(), exponent)
}

pub fn length(b: &mut Builder, vector: &[Value]) -> Value {
    let (moderate, exponent) = rescaled(b, vector);
    let length = linear::length(b, &moderate);
    b.ldexp(length, exponent)
}

/// Zeros stay as they are. If any component is infinite, only such components count.
pub fn normalize(b: &mut Builder, vector: &[Value]) -> Scalars {
    let ty = b.type_of(vector[0]);
    let infinite: Scalars = vector.iter().map(|&each| floats::is_infinite(b, each)).collect();
    let any = infinite.iter().fold(b.bool(false), |any, &each| b.ior(any, each));
    let finite = |(&x, &is_infinite): (&Value, &Value)| {
        let (unit, zero) = (floats::sign(b, x), b.with_float(Op::fmul, x, 0.0));
        let direction = b.select(is_infinite, unit, zero);
        b.select(any, direction, x)
    };
    let finite: Scalars = vector.iter().zip(&infinite).map(finite).collect();
    let (moderate, _) = rescaled(b, &finite);
    let square = linear::dot(b, &moderate, &moderate);
    let (is_zero, one, inverse) =
        (b.with_float(Op::feq, square, 0.0), b.float(ty, 1.0), b.frsq(square));
    let factor = b.select(is_zero, one, inverse);
    moderate.into_iter().map(|each| b.fmul(each, factor)).collect()
}
