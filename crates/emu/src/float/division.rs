//! The steps of a correctly rounded division, and of the reduction of a large angle.
//!
//! `v_div_scale` moves the operands away from the ends of the range, Newton's method runs on them,
//! `v_div_fmas` undoes the scaling in its last step, and `v_div_fixup` supplies the special cases.
//! The manual's pseudocode for the three does not divide correctly as it stands: it has one scale
//! with the wrong sign, undoes scaling in one direction only, and tests the wrong operand for
//! overflow. What is here does, which a test shows with the sequence that LLVM emits.

use super::arithmetic::scaled_fma;
use super::{Float, Mode, power_of_two};

/// The exponent of the factor by which operands are scaled.
fn scale<F: Float>() -> i32 {
    if F::BITS == 64 { 128 } else { 64 }
}

/// Scales `value`, which is one of the other two operands. The flag says that only one of them is
/// scaled, so that the quotient is too.
pub fn div_scale<F: Float>(value: F, denominator: F, numerator: F) -> (F, bool) {
    if denominator.is_zero() || numerator.is_zero() {
        return (F::invalid(), false);
    }
    let (huge_quotient, tiny_numerator) = if F::BITS == 64 { (768, 53) } else { (96, 23) };
    let is_tiny = |x: f64| x.abs() < power_of_two(1 - F::BIAS);
    let tiny_reciprocal = is_tiny(denominator.widen().recip());
    let tiny_quotient = is_tiny(numerator.widen() / denominator.widen());
    let gap = numerator.biased_exponent() - denominator.biased_exponent();
    let (of_denominator, of_numerator) = match () {
        () if gap >= huge_quotient => (1, 0),
        () if denominator.is_denormal() => (1, 1),
        () if tiny_reciprocal && tiny_quotient => (-1, 0),
        () if tiny_reciprocal => (-1, -1),
        () if tiny_quotient => (0, 1),
        () if numerator.biased_exponent() <= tiny_numerator => (1, 1),
        () => (0, 0),
    };
    let direction = if value == denominator { of_denominator } else { of_numerator };
    let scaled = value.widen() * power_of_two(direction * scale::<F>());
    (Mode::DEFAULT.round(scaled), of_denominator != of_numerator)
}

/// The last step of the iteration. The estimate's size tells which way it was scaled.
pub fn div_fmas<F: Float>(a: F, b: F, estimate: F, was_scaled: bool, mode: Mode) -> F {
    let direction = if estimate.biased_exponent() > F::BIAS { 1 } else { -1 };
    scaled_fma(a, b, estimate, if was_scaled { direction * scale::<F>() } else { 0 }, mode)
}

pub fn div_fixup<F: Float>(quotient: F, denominator: F, numerator: F, mode: Mode) -> F {
    let negative = denominator.is_negative() != numerator.is_negative();
    let gap = numerator.biased_exponent() - denominator.biased_exponent();
    let vanishes = F::BITS > 16 && gap < -(F::BIAS + F::FRACTION_BITS as i32 + 1);
    let overflows = quotient.is_infinite() || quotient.is_nan();
    match () {
        () if numerator.is_nan() => numerator.quieted(),
        () if denominator.is_nan() => denominator.quieted(),
        () if numerator.is_zero() && denominator.is_zero() => F::invalid(),
        () if numerator.is_infinite() && denominator.is_infinite() => F::invalid(),
        () if denominator.is_zero() || numerator.is_infinite() => F::infinity().with_sign(negative),
        () if denominator.is_infinite() || numerator.is_zero() => {
            F::from_pattern(0).with_sign(negative)
        }
        () if vanishes => F::underflow(negative, mode.rounding::<F>()),
        () if overflows => F::overflow(negative, mode.rounding::<F>()),
        () => quotient.with_sign(negative),
    }
}

/// The first 1201 bits of 2/π.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_0000,
];

/// The 53 bits of 2/π that are segment `segment` of those that matter to an angle of this size.
pub fn trig_preop(angle: f64, segment: u32) -> f64 {
    /// Above this exponent, leading bits of 2/π only add whole turns.
    const SKIPS_BITS: i32 = 1077;
    /// From this exponent the result is scaled up, or it would be denormal.
    const SCALES: i32 = 1968;
    let digits = f64::MANTISSA_DIGITS as i32;
    let exponent = angle.biased_exponent();
    let skipped = (segment & 31) as i32 * digits + (exponent - SKIPS_BITS).max(0);
    let word = |index| u128::from(TWO_OVER_PI.get(index).copied().unwrap_or(0));
    let first = skipped as usize / 64;
    let bits = (word(first) << 64 | word(first + 1)) << (skipped % 64) >> (128 - digits);
    libm::scalbn(bits as f64, -digits - skipped + if exponent >= SCALES { 128 } else { 0 })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::float::approximate::rcp;
    use crate::float::arithmetic::{fma, mul};

    fn divide<F: Float>(numerator: F, denominator: F) -> F {
        let mode = Mode::DEFAULT;
        let (below, _) = div_scale(denominator, denominator, numerator);
        let (above, was_scaled) = div_scale(numerator, denominator, numerator);
        let refine = |x| fma(fma(below.negated(), x, F::exactly(1.0), mode), x, x, mode);
        let residue = |quotient| fma(below.negated(), quotient, above, mode);
        let reciprocal =
            if F::BITS == 64 { refine(refine(rcp(below))) } else { refine(rcp(below)) };
        let mut quotient = mul(above, reciprocal, mode);
        if F::BITS == 32 {
            quotient = fma(residue(quotient), reciprocal, quotient, mode);
        }
        let quotient = div_fmas(residue(quotient), reciprocal, quotient, was_scaled, mode);
        div_fixup(quotient, denominator, numerator, mode)
    }

    fn divides_as_the_host<F: Float + std::ops::Div<Output = F>>() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100_000 {
            let [a, b] = std::array::from_fn(|_| {
                let bits = random.u64(..) >> (64 - F::BITS);
                F::from_pattern(match random.u8(..8) {
                    0 => (bits & F::FRACTION) >> random.u32(..F::FRACTION_BITS),
                    1 => bits | (F::EXPONENT - (3 << F::FRACTION_BITS)),
                    2 => bits & !F::FRACTION,
                    _ => bits,
                })
            });
            let (ours, host) = (divide(a, b), a / b);
            let same = ours.pattern() == host.pattern() || (ours.is_nan() && host.is_nan());
            assert!(same, "{:#x} / {:#x}", a.pattern(), b.pattern());
        }
    }

    #[test]
    fn the_usual_sequence_divides_correctly_over_the_whole_range() {
        divides_as_the_host::<f32>();
        divides_as_the_host::<f64>();
    }

    #[test]
    fn the_segments_add_up_to_two_over_pi() {
        assert_eq!(trig_preop(1.0, 0) + trig_preop(1.0, 1), std::f64::consts::FRAC_2_PI);
        assert_eq!(trig_preop(1.0, 0).to_bits(), 0x3fe4_5f30_6dc9_c882);
    }
}
