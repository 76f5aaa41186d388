//! Floating-point arithmetic as the vector ALU does it, under the wave's MODE register.
//!
//! Nothing here depends on the host's rounding mode or on which NaN the host prefers. Denormals
//! are flushed where operands are read and results are written, so these functions keep them.

pub mod approximate;
pub mod arithmetic;
pub mod division;
mod format;

pub use format::{Float, power_of_two};
use realgar_isa::{Feature, Target};

/// A rounding direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
}

impl Rounding {
    /// Rounds to a whole number.
    #[inline]
    pub fn to_integer(self, value: f64) -> f64 {
        match self {
            Self::NearestEven => value.round_ties_even(),
            Self::Up => value.ceil(),
            Self::Down => value.floor(),
            Self::TowardZero => value.trunc(),
        }
    }
}

/// The MODE register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode(pub u32);

impl Mode {
    /// The rounding and denormal fields each have two bits for 32-bit floats, then two for the
    /// rest.
    pub const ROUND_SHIFT: u32 = 0;
    pub const DENORMAL_SHIFT: u32 = 4;
    pub const DENORMALS: u32 = 0xf << Self::DENORMAL_SHIFT;
    pub const DX10_CLAMP: u32 = 1 << 8;
    pub const IEEE: u32 = 1 << 9;
    pub const FP16_OVERFLOW: u32 = 1 << 23;
    /// No bit of the register: it marks the rules of a GPU that lacks those two. A NaN always
    /// clamps to zero and loses in a minimum, and `omod` always works.
    pub const FIXED_RULES: u32 = 1 << 26;
    /// Rounds to nearest, and keeps denormals.
    pub const DEFAULT: Self = Self(Self::DENORMALS);
    /// Rounds toward zero, and keeps denormals.
    pub const TRUNCATING: Self = Self(Self::DEFAULT.0 | 0xf << Self::ROUND_SHIFT);

    /// The mode once `bits` have been written to the register.
    pub fn written(bits: u32, target: Target) -> Self {
        match target.has(Feature::IEEE_MODE_BITS) {
            true => Self(bits & !Self::FIXED_RULES),
            false => Self(bits & !(Self::IEEE | Self::DX10_CLAMP) | Self::FIXED_RULES),
        }
    }

    #[inline(always)]
    fn field<F: Float>(self, shift: u32) -> u32 {
        self.0 >> (shift + if F::BITS == 32 { 0 } else { 2 }) & 3
    }

    #[inline(always)]
    pub fn rounding<F: Float>(self) -> Rounding {
        match self.field::<F>(Self::ROUND_SHIFT) {
            0 => Rounding::NearestEven,
            1 => Rounding::Up,
            2 => Rounding::Down,
            _ => Rounding::TowardZero,
        }
    }

    #[inline(always)]
    pub fn keeps_input_denormals<F: Float>(self) -> bool {
        self.field::<F>(Self::DENORMAL_SHIFT) & 1 != 0
    }

    #[inline(always)]
    pub fn keeps_output_denormals<F: Float>(self) -> bool {
        self.field::<F>(Self::DENORMAL_SHIFT) & 2 != 0
    }

    #[inline(always)]
    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    /// The value as an instruction sees it.
    #[inline(always)]
    pub fn input<F: Float>(self, value: F) -> F {
        value.flushed_unless(self.keeps_input_denormals::<F>())
    }

    /// The value as an instruction writes it.
    #[inline(always)]
    pub fn output<F: Float>(self, value: F) -> F {
        value.flushed_unless(self.keeps_output_denormals::<F>())
    }

    /// Rounds a result into `F`.
    #[inline]
    pub fn round<F: Float>(self, value: f64) -> F {
        let rounded = F::narrow(value, self.rounding::<F>());
        let saturates = F::BITS == 16 && self.has(Self::FP16_OVERFLOW);
        if saturates && rounded.is_infinite() && value.is_finite() {
            return F::largest().with_sign(value < 0.0);
        }
        rounded
    }

    /// The `clamp` modifier: limits a result to the range from 0 to 1.
    pub fn clamp<F: Float>(self, value: F) -> F {
        if value.is_nan() && !self.has(Self::DX10_CLAMP | Self::FIXED_RULES) {
            value
        } else if value.is_nan() || value.is_negative() {
            F::from_pattern(0)
        } else {
            F::exactly(value.widen().min(1.0))
        }
    }

    /// The `omod` modifier, which most GPUs ignore in IEEE mode and where they keep denormals.
    pub fn scale<F: Float>(self, value: F, factor: f64) -> F {
        let is_ignored = self.has(Self::IEEE) || self.keeps_output_denormals::<F>();
        if is_ignored && !self.has(Self::FIXED_RULES) || value.is_nan() {
            return value;
        }
        let scaled = arithmetic::mul(value, F::exactly(factor), self).flushed();
        if scaled.is_zero() { F::from_pattern(0) } else { scaled }
    }
}
