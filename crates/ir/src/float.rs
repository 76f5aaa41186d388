//! Floating-point modes, and floats of each width as host numbers.

use half::f16;

use crate::Type;

/// What arithmetic does with denormal operands and results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Denormals {
    /// The compiler may choose. The reference keeps them, except in the approximate 32-bit
    /// operations, where the hardware cannot.
    #[default]
    Any,
    Preserve,
    Flush,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounding {
    #[default]
    NearestEven,
    TowardZero,
}

/// How the floats of one width behave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatMode {
    pub denormals: Denormals,
    pub rounding: Rounding,
}

/// A shader's float controls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatModes {
    pub f16: FloatMode,
    pub f32: FloatMode,
    pub f64: FloatMode,
}

impl FloatModes {
    pub fn of(&self, ty: Type) -> FloatMode {
        match ty {
            Type::B16 => self.f16,
            Type::B64 => self.f64,
            _ => self.f32,
        }
    }
}

/// The number that `bits` stand for. Every float of every width is an `f64` exactly.
pub fn to_host(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::B16 => f16::from_bits(bits as u16).to_f64(),
        Type::B32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of the float nearest to `number`, ties to even.
pub fn from_host(ty: Type, number: f64) -> u64 {
    match ty {
        Type::B16 => f16::from_f32(round_to_odd(number)).to_bits().into(),
        Type::B32 => (number as f32).to_bits().into(),
        _ => number.to_bits(),
    }
}

/// The bits of the nearest float that is no further from zero than `number`.
pub fn from_host_toward_zero(ty: Type, number: f64) -> u64 {
    let nearest = from_host(ty, number);
    nearest - u64::from(to_host(ty, nearest).abs() > number.abs())
}

/// Narrows so that a second rounding, to fewer bits still, gives what one rounding would.
fn round_to_odd(number: f64) -> f32 {
    let truncated = from_host_toward_zero(Type::B32, number);
    let inexact = to_host(Type::B32, truncated).abs() < number.abs();
    f32::from_bits(truncated as u32 | u32::from(inexact))
}

/// The bits of a float that hold its fraction.
pub const fn fraction_bits(ty: Type) -> u32 {
    match ty {
        Type::B16 => 10,
        Type::B32 => 23,
        _ => 52,
    }
}

pub const fn is_denormal(ty: Type, bits: u64) -> bool {
    let magnitude = bits & !ty.sign_bit();
    magnitude != 0 && magnitude >> fraction_bits(ty) == 0
}

/// Replaces a denormal by the zero of its sign.
pub const fn flush(ty: Type, bits: u64) -> u64 {
    if is_denormal(ty, bits) { bits & ty.sign_bit() } else { bits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_to_half_rounds_once() {
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!(from_host(Type::B16, tie), 0x3c00);
        assert_eq!(from_host(Type::B16, tie + 2f64.powi(-50)), 0x3c01);
    }

    #[test]
    fn rounding_toward_zero_never_overflows() {
        assert_eq!(from_host_toward_zero(Type::B16, -1e9), 0xfbff);
        assert_eq!(from_host_toward_zero(Type::B16, f64::INFINITY), 0x7c00);
    }
}
