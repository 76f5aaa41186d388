//! Converts between the bits of one channel and the number that a shader sees.

use half::f16;

use super::{Numeric, Texel};

/// The exponent of the unsigned and the shared-exponent floats is that of a half.
const EXPONENT_BITS: u32 = 5;
const EXPONENT_BIAS: i32 = 15;
const HALF_MAGNITUDE_BITS: u32 = 15;
const SHARED_MANTISSA_BITS: i32 = 9;
const LARGEST_SHARED: f64 = 65408.0;

pub fn decode(numeric: Numeric, width: u32, bits: u64) -> u64 {
    let signed = (bits << (64 - width)) as i64 >> (64 - width);
    let largest = (u64::MAX >> (64 - width)) as f64;
    let value = match numeric {
        Numeric::Sint if width < 32 => return (signed as u32).into(),
        Numeric::Float if width == 16 => f16::from_bits(bits as u16).to_f64(),
        Numeric::Uint | Numeric::Sint | Numeric::Float | Numeric::SharedExponent => return bits,
        Numeric::Unorm => bits as f64 / largest,
        Numeric::Snorm => (signed as f64 / (largest / 2.0).floor()).max(-1.0),
        Numeric::Uscaled => bits as f64,
        Numeric::Sscaled => signed as f64,
        Numeric::Ufloat => f16::from_bits((bits as u16) << (HALF_MAGNITUDE_BITS - width)).to_f64(),
        Numeric::Srgb => from_srgb(bits as f64 / largest),
    };
    (value as f32).to_bits().into()
}

/// Bits above `width` in the result mean nothing.
pub fn encode(numeric: Numeric, width: u32, component: u64) -> u64 {
    if width == 64 {
        return component;
    }
    let (dword, float) = (component as u32, f32::from_bits(component as u32));
    let value = f64::from(float);
    let largest = (u64::MAX >> (64 - width)) as f64;
    let largest_signed = (largest / 2.0).floor();
    let signed_range = |value: f64| value.clamp(-largest_signed - 1.0, largest_signed);
    let number = match numeric {
        Numeric::Float if width == 16 => return f16::from_f32(float).to_bits().into(),
        Numeric::Float | Numeric::SharedExponent => return component,
        Numeric::Ufloat => return to_unsigned_float(value, width - EXPONENT_BITS),
        Numeric::Uint => f64::from(dword).min(largest),
        Numeric::Sint => signed_range((dword as i32).into()),
        Numeric::Unorm => value.clamp(0.0, 1.0) * largest,
        Numeric::Snorm => value.clamp(-1.0, 1.0) * largest_signed,
        Numeric::Uscaled => value.clamp(0.0, largest),
        Numeric::Sscaled => signed_range(value),
        Numeric::Srgb => to_srgb(value.clamp(0.0, 1.0)) * largest,
    };
    // A NaN becomes 0.
    number.round_ties_even() as i64 as u64
}

fn from_srgb(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }
}

fn to_srgb(value: f64) -> f64 {
    if value <= 0.0031308 { value * 12.92 } else { 1.055 * libm::pow(value, 1.0 / 2.4) - 0.055 }
}

fn to_unsigned_float(value: f64, mantissa_bits: u32) -> u64 {
    let infinity = ((1 << EXPONENT_BITS) - 1) << mantissa_bits;
    if value.is_nan() {
        return infinity | 1 << (mantissa_bits - 1);
    } else if value == f64::INFINITY {
        return infinity;
    } else if value <= 0.0 {
        return 0;
    }
    let exponent = libm::ilogb(value).max(1 - EXPONENT_BIAS);
    let mantissa = libm::scalbn(value, mantissa_bits as i32 - exponent).round_ties_even() as u64;
    // The mantissa's leading bit, and any carry from rounding, add to the exponent.
    ((((exponent + EXPONENT_BIAS - 1) as u64) << mantissa_bits) + mantissa).min(infinity - 1)
}

/// From three mantissas and an exponent to floats.
pub fn apply_exponent(Texel([red, green, blue, exponent]): Texel) -> Texel {
    let power = exponent as i32 - EXPONENT_BIAS - SHARED_MANTISSA_BITS;
    let scale = |mantissa: u64| libm::scalbnf(mantissa as f32, power);
    Texel::from_floats([scale(red), scale(green), scale(blue), 1.0])
}

/// From floats to three mantissas and an exponent.
pub fn share_exponent(texel: Texel) -> Texel {
    let clamp = |value: f32| if value > 0.0 { f64::from(value).min(LARGEST_SHARED) } else { 0.0 };
    let [red, green, blue, _] = texel.floats().map(clamp);
    let largest = red.max(green).max(blue);
    let mantissa = |value: f64, exponent: i32| {
        libm::scalbn(value, EXPONENT_BIAS + SHARED_MANTISSA_BITS - exponent).round() as u64
    };
    let mut exponent = libm::ilogb(largest).max(-EXPONENT_BIAS - 1) + EXPONENT_BIAS + 1;
    exponent += (mantissa(largest, exponent) >> SHARED_MANTISSA_BITS) as i32;
    let [red, green, blue] = [red, green, blue].map(|value| mantissa(value, exponent));
    Texel([red, green, blue, exponent as u64])
}
