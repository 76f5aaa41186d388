//! Exponentials and trigonometry, from the hardware's few approximations.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI, TAU};

use realgar_ir::{Builder, Op, Type, Value};

use super::floats::{divide, polynomial, resize, with_sign};

/// `atan(x) / x` in powers of `x²`, for `x` from 0 to 1: a least-squares fit of the relative error
/// at Chebyshev nodes, which is within 6e-6.
const ARCTANGENT: [f64; 6] =
    [0.999994975, -0.332963531, 0.19539514, -0.120579357, 0.05673525, -0.013187235];

pub fn exp(b: &mut Builder, x: Value) -> Value {
    let power = b.with_float(Op::fmul, x, LOG2_E);
    b.fexp2(power)
}

pub fn log(b: &mut Builder, x: Value) -> Value {
    let power = b.flog2(x);
    b.with_float(Op::fmul, power, LN_2)
}

pub fn pow(b: &mut Builder, x: Value, y: Value) -> Value {
    match b.float_constant(y) {
        Some(1.0) => super::floats::flushed(b, x),
        Some(2.0) => b.fmul(x, x),
        Some(0.5) => b.fsqrt(x),
        _ => {
            let power = b.flog2(x);
            let power = b.fmul(power, y);
            b.fexp2(power)
        }
    }
}

pub fn sin(b: &mut Builder, x: Value) -> Value {
    let turns = b.with_float(Op::fmul, x, 1.0 / TAU);
    b.fsin_turns(turns)
}

pub fn cos(b: &mut Builder, x: Value) -> Value {
    let turns = b.with_float(Op::fmul, x, 1.0 / TAU);
    b.fcos_turns(turns)
}

pub fn tan(b: &mut Builder, x: Value) -> Value {
    let (sine, cosine) = (sin(b, x), cos(b, x));
    divide(b, sine, cosine)
}

/// Works on singles, since halves would lose too much on the way.
fn in_single<const N: usize>(
    b: &mut Builder,
    x: [Value; N],
    f: impl FnOnce(&mut Builder, [Value; N]) -> Value,
) -> Value {
    let ty = b.type_of(x[0]);
    let wide = x.map(|x| resize(b, ty.max(Type::B32), x));
    let result = f(b, wide);
    resize(b, ty, result)
}

/// `limit - angle` where `condition` holds.
fn reflect_if(b: &mut Builder, condition: Value, limit: f64, angle: Value) -> Value {
    let limit = b.float(b.type_of(angle), limit);
    let reflected = b.fsub(limit, angle);
    b.select(condition, reflected, angle)
}

/// The angle of a point, were it in the first quadrant. A scale applies to both its sides.
fn acute_angle(b: &mut Builder, y: Value, x: Value, scale: Option<Value>) -> Value {
    let (rise, run) = (b.fabs(y), b.fabs(x));
    let (small, large) = (b.fmin(rise, run), b.fmax(rise, run));
    let [small, large] = [small, large].map(|side| scale.map_or(side, |by| b.fmul(side, by)));
    let ratio = divide(b, small, large);
    // This also takes 0/0 to zero.
    let ratio = b.fsat(ratio);
    let square = b.fmul(ratio, ratio);
    let factor = polynomial(b, square, &ARCTANGENT);
    let (angle, is_steep) = (b.fmul(factor, ratio), b.flt(run, rise));
    reflect_if(b, is_steep, FRAC_PI_2, angle)
}

pub fn atan(b: &mut Builder, x: Value) -> Value {
    in_single(b, [x], |b, [x]| {
        let one = b.float(b.type_of(x), 1.0);
        let angle = acute_angle(b, x, one, None);
        with_sign(b, angle, x)
    })
}

pub fn atan2(b: &mut Builder, y: Value, x: Value) -> Value {
    in_single(b, [y, x], |b, [y, x]| {
        // The reciprocal of a huge number is too small to be normal.
        let (rise, run) = (b.fabs(y), b.fabs(x));
        let large = b.fmax(rise, run);
        let is_modest = b.with_float(Op::flt, large, 2f64.powi(64));
        let [one, quarter] = [1.0, 0.25].map(|number| b.float(b.type_of(x), number));
        let scale = b.select(is_modest, one, quarter);
        let (angle, is_left) = (acute_angle(b, y, x, Some(scale)), b.with_float(Op::flt, x, 0.0));
        let angle = reflect_if(b, is_left, PI, angle);
        with_sign(b, angle, y)
    })
}

/// The square root of `constant + factor * x²`.
fn root_of_quadratic(b: &mut Builder, x: Value, constant: f64, factor: f64) -> Value {
    let (scaled, constant) = (b.with_float(Op::fmul, x, factor), b.float(b.type_of(x), constant));
    let sum = b.ffma(scaled, x, constant);
    b.fsqrt(sum)
}

pub fn asin(b: &mut Builder, x: Value) -> Value {
    in_single(b, [x], |b, [x]| {
        let cosine = root_of_quadratic(b, x, 1.0, -1.0);
        let angle = acute_angle(b, x, cosine, None);
        with_sign(b, angle, x)
    })
}

pub fn acos(b: &mut Builder, x: Value) -> Value {
    in_single(b, [x], |b, [x]| {
        let sine = root_of_quadratic(b, x, 1.0, -1.0);
        let (angle, is_left) = (acute_angle(b, sine, x, None), b.with_float(Op::flt, x, 0.0));
        reflect_if(b, is_left, PI, angle)
    })
}

/// Half of `e^x` plus `sign` times half of `e^-x`.
fn hyperbolic(b: &mut Builder, x: Value, sign: f64) -> Value {
    let negated = b.fneg(x);
    let (rising, falling) = (exp(b, x), exp(b, negated));
    let falling = b.with_float(Op::fmul, falling, sign);
    let sum = b.fadd(rising, falling);
    b.with_float(Op::fmul, sum, 0.5)
}

pub fn sinh(b: &mut Builder, x: Value) -> Value {
    hyperbolic(b, x, -1.0)
}

pub fn cosh(b: &mut Builder, x: Value) -> Value {
    hyperbolic(b, x, 1.0)
}

/// `1 - 2 / (e^2x + 1)`, which is right at both infinities.
pub fn tanh(b: &mut Builder, x: Value) -> Value {
    let power = b.with_float(Op::fmul, x, 2.0 * LOG2_E);
    let grown = b.fexp2(power);
    let sum = b.with_float(Op::fadd, grown, 1.0);
    let inverse = b.frcp(sum);
    polynomial(b, inverse, &[1.0, -2.0])
}

pub fn asinh(b: &mut Builder, x: Value) -> Value {
    let (size, root) = (b.fabs(x), root_of_quadratic(b, x, 1.0, 1.0));
    let sum = b.fadd(size, root);
    let area = log(b, sum);
    with_sign(b, area, x)
}

pub fn acosh(b: &mut Builder, x: Value) -> Value {
    let root = root_of_quadratic(b, x, -1.0, 1.0);
    let sum = b.fadd(x, root);
    log(b, sum)
}

pub fn atanh(b: &mut Builder, x: Value) -> Value {
    let (above, below) = (polynomial(b, x, &[1.0, 1.0]), polynomial(b, x, &[1.0, -1.0]));
    let ratio = divide(b, above, below);
    let power = b.flog2(ratio);
    b.with_float(Op::fmul, power, LN_2 / 2.0)
}
