//! The operations whose results IEEE 754 or the hardware manual fixes to the bit.
//!
//! A 16- or 32-bit operation is done in `f64`, where products are exact and sums are rounded to
//! odd; one more rounding, in any direction, then gives the correctly rounded result. 64-bit
//! operations use the host when they round to nearest, and software floats otherwise.

use rustc_apfloat::ieee::{Double, Quad};
use rustc_apfloat::{Float as _, FloatConvert, Round, Status};

use super::{Float, Mode, Rounding, power_of_two};

/// Replaces a NaN that the host chose with the hardware's: the first NaN operand, made quiet.
#[inline]
pub fn propagate<F: Float, const N: usize>(result: F, operands: [F; N]) -> F {
    if !result.is_nan() {
        return result;
    }
    operands.into_iter().find(|operand| operand.is_nan()).map_or(F::invalid(), F::quieted)
}

pub fn add<F: Float>(a: F, b: F, mode: Mode) -> F {
    propagate(fused(a.widen(), 1.0, b.widen(), 0, mode), [a, b])
}

pub fn sub<F: Float>(a: F, b: F, mode: Mode) -> F {
    add(a, b.negated(), mode)
}

pub fn mul<F: Float>(a: F, b: F, mode: Mode) -> F {
    // Adding a zero of the product's own sign changes nothing in any rounding mode.
    let zero = if a.is_negative() == b.is_negative() { 0.0 } else { -0.0 };
    propagate(fused(a.widen(), b.widen(), zero, 0, mode), [a, b])
}

pub fn fma<F: Float>(a: F, b: F, c: F, mode: Mode) -> F {
    scaled_fma(a, b, c, 0, mode)
}

/// `(a * b + c) * 2^scale`, rounded once.
pub fn scaled_fma<F: Float>(a: F, b: F, c: F, scale: i32, mode: Mode) -> F {
    propagate(fused(a.widen(), b.widen(), c.widen(), scale, mode), [a, b, c])
}

#[inline]
fn fused<F: Float>(a: f64, b: f64, c: f64, scale: i32, mode: Mode) -> F {
    let rounding = mode.rounding::<F>();
    if F::BITS < 64 {
        mode.round(sum_to_odd(a * b, c, rounding) * power_of_two(scale))
    } else if rounding == Rounding::NearestEven && scale == 0 {
        F::exactly(a.mul_add(b, c))
    } else {
        F::exactly(fused_in_software([a, b, c], scale, rounding))
    }
}

/// The sum, with its last bit set if it is inexact.
#[inline]
fn sum_to_odd(a: f64, b: f64, rounding: Rounding) -> f64 {
    let sum = a + b;
    if sum == 0.0 && rounding == Rounding::Down {
        return -(-a - b);
    }
    let b_taken = sum - a;
    let error = (a - (sum - b_taken)) + (b - b_taken);
    if !sum.is_finite() || error == 0.0 {
        return sum;
    }
    let was_rounded_away = (error < 0.0) != (sum < 0.0);
    f64::from_bits((sum.to_bits() - u64::from(was_rounded_away)) | 1)
}

#[cold]
fn fused_in_software(operands: [f64; 3], scale: i32, rounding: Rounding) -> f64 {
    let round = match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::Up => Round::TowardPositive,
        Rounding::Down => Round::TowardNegative,
        Rounding::TowardZero => Round::TowardZero,
    };
    let [a, b, c]: [Quad; 3] =
        operands.map(|each| Double::from_bits(each.to_bits().into()).convert(&mut false).value);
    let product = (a * b).value;
    let truncated = product.add_r(c, Round::TowardZero);
    let sum = if truncated.status.contains(Status::INEXACT) {
        Quad::from_bits(truncated.value.to_bits() | 1)
    } else {
        product.add_r(c, round).value
    };
    let result: Double = sum.scalbn(scale).convert_r(round, &mut false).value;
    f64::from_bits(result.to_bits() as u64)
}

pub fn ldexp<F: Float>(value: F, exponent: i32, mode: Mode) -> F {
    // Past this, every finite value of the format overflows or underflows alike.
    let limit = 2 * (F::BIAS + F::FRACTION_BITS as i32);
    let exponent = exponent.clamp(-limit, limit);
    let result = match (F::BITS, mode.rounding::<F>()) {
        (64, Rounding::NearestEven) => F::exactly(libm::scalbn(value.widen(), exponent)),
        _ => fused(value.widen(), 1.0, 0f64.copysign(value.widen()), exponent, mode),
    };
    propagate(result, [value])
}

/// Converts between formats.
#[inline]
pub fn convert<From: Float, To: Float>(value: From, mode: Mode) -> To {
    if !value.is_nan() {
        return mode.round(value.widen());
    }
    let payload = value.pattern() << (64 - From::FRACTION_BITS) >> (64 - To::FRACTION_BITS);
    To::from_pattern(To::EXPONENT | To::QUIET | payload).with_sign(value.is_negative())
}

#[inline]
pub fn to_integral<F: Float>(value: F, rounding: Rounding) -> F {
    propagate(F::exactly(rounding.to_integer(value.widen())), [value])
}

/// `value - floor(value)`, which never rounds up to 1.
pub fn fract<F: Float>(value: F, mode: Mode) -> F {
    let result = propagate(sub(value, to_integral(value, Rounding::Down), mode), [value]);
    let one = F::exactly(1.0);
    if result == one { F::from_pattern(one.pattern() - 1) } else { result }
}

/// A fraction of at least a half and under 1, and an exponent.
pub fn frexp<F: Float>(value: F) -> (F, i32) {
    if value.is_nan() || value.is_infinite() {
        return (propagate(value, [value]), 0);
    }
    let (fraction, exponent) = libm::frexp(value.widen());
    (F::exactly(fraction), exponent)
}

/// Whether `a` is below `b`, where -0 is below +0 and neither is NaN.
#[inline(always)]
fn is_below<F: Float>(a: F, b: F) -> bool {
    (a < b) | ((a == b) & a.is_negative())
}

/// What minimum and maximum share: a NaN loses, unless it signals in IEEE mode.
#[inline(always)]
fn choose<F: Float>(a: F, b: F, a_wins: bool, mode: Mode) -> F {
    let ieee = mode.has(Mode::IEEE);
    let chosen = if b.is_nan() | a_wins { a } else { b };
    let chosen = if ieee & b.is_signalling() { b.quieted() } else { chosen };
    let quiets = ieee | mode.has(Mode::FIXED_RULES) & b.is_nan();
    if quiets & a.is_signalling() { a.quieted() } else { chosen }
}

#[inline(always)]
pub fn min<F: Float>(a: F, b: F, mode: Mode) -> F {
    choose(a, b, is_below(a, b), mode)
}

#[inline(always)]
pub fn max<F: Float>(a: F, b: F, mode: Mode) -> F {
    choose(a, b, is_below(b, a), mode)
}

#[inline(always)]
pub fn median<F: Float>(a: F, b: F, c: F, mode: Mode) -> F {
    let low = min(a, b, mode);
    if a.is_nan() | b.is_nan() | c.is_nan() {
        return min(low, c, mode);
    }
    max(low, min(max(a, b, mode), c, mode), mode)
}

/// Whether `classes` has the bit for the value's class. From bit 0: signalling NaN, quiet NaN,
/// then infinity, normal, denormal and zero below zero, and the same in reverse above it.
pub fn is_in_class<F: Float>(value: F, classes: u32) -> bool {
    let steps_from_zero = match () {
        () if value.is_zero() => 0,
        () if value.is_denormal() => 1,
        () if value.is_infinite() => 3,
        () => 2,
    };
    let bit = match () {
        () if value.is_nan() => u32::from(!value.is_signalling()),
        () if value.is_negative() => 5 - steps_from_zero,
        () => 6 + steps_from_zero,
    };
    classes >> bit & 1 != 0
}

#[cfg(test)]
mod tests {
    use rustc_apfloat::ieee::{Half, Single};

    use super::*;

    const ROUNDS: [Round; 4] =
        [Round::NearestTiesToEven, Round::TowardPositive, Round::TowardNegative, Round::TowardZero];

    /// Compares with software floats of the format itself, in each rounding mode.
    fn agrees_with<F: Float, Soft: rustc_apfloat::Float>() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..40_000 {
            // Short fractions and near exponents make ties and cancellation common.
            let near = random.u64(..) & F::EXPONENT;
            let bits: [u64; 3] = std::array::from_fn(|_| {
                let bits = random.u64(..) >> (64 - F::BITS);
                match random.u8(..4) {
                    0 => bits,
                    1 => bits & !F::EXPONENT,
                    2 => bits & !(F::FRACTION >> 2),
                    _ => bits & !F::EXPONENT | near,
                }
            });
            let (round, mode) = (ROUNDS[case % 4], Mode(Mode::DEFAULT.0 | (case as u32 % 4 * 5)));
            let [a, b, c] = bits.map(F::from_pattern);
            let [x, y, z] = bits.map(|each| Soft::from_bits(each.into()));
            for (ours, soft) in [
                (add(a, b, mode), x.add_r(y, round).value),
                (sub(a, b, mode), x.sub_r(y, round).value),
                (mul(a, b, mode), x.mul_r(y, round).value),
                (fma(a, b, c, mode), x.mul_add_r(y, z, round).value),
            ] {
                let same = u128::from(ours.pattern()) == soft.to_bits();
                assert!(same || (ours.is_nan() && soft.is_nan()), "{bits:x?}, {round:?}");
            }
        }
    }

    #[test]
    fn every_format_rounds_correctly_in_every_direction() {
        agrees_with::<half::f16, Half>();
        agrees_with::<f32, Single>();
        agrees_with::<f64, Double>();
    }
}
