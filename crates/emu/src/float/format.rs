//! The three binary formats, behind one trait, and rounding into them.

use half::f16;

use super::Rounding;

/// Two to the power of `exponent`, which is that of a normal `f64`.
#[inline]
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + f64::BIAS) as u64) << f64::FRACTION_BITS)
}

/// An IEEE 754 binary format.
pub trait Float: Copy + PartialOrd + 'static {
    const BITS: u32;
    const FRACTION_BITS: u32;
    const SIGN: u64 = 1 << (Self::BITS - 1);
    const FRACTION: u64 = (1 << Self::FRACTION_BITS) - 1;
    const EXPONENT: u64 = Self::SIGN - 1 - Self::FRACTION;
    const QUIET: u64 = 1 << (Self::FRACTION_BITS - 1);
    const BIAS: i32 = (Self::EXPONENT >> (Self::FRACTION_BITS + 1)) as i32;

    fn pattern(self) -> u64;
    fn from_pattern(bits: u64) -> Self;
    fn widen(self) -> f64;
    /// Converts a value that the format holds exactly.
    fn exactly(value: f64) -> Self;

    /// Rounds `value` once.
    #[inline]
    fn narrow(value: f64, rounding: Rounding) -> Self {
        if Self::BITS == 64 || (Self::BITS == 32 && rounding == Rounding::NearestEven) {
            return Self::exactly(value);
        }
        if !value.is_finite() {
            return Self::exactly(value);
        }
        let exponent = (value.biased_exponent() - f64::BIAS).max(1 - Self::BIAS);
        let last_place = exponent - Self::FRACTION_BITS as i32;
        let units = rounding.to_integer(value * power_of_two(-last_place));
        let rounded = units * power_of_two(last_place);
        if rounded.abs() > Self::largest().widen() {
            return Self::overflow(value < 0.0, rounding);
        }
        Self::exactly(rounded)
    }

    /// What a result that is too large becomes.
    fn overflow(negative: bool, rounding: Rounding) -> Self {
        let away = if negative { Rounding::Down } else { Rounding::Up };
        let infinite = rounding == Rounding::NearestEven || rounding == away;
        if infinite { Self::infinity() } else { Self::largest() }.with_sign(negative)
    }

    /// What a result far below the smallest denormal becomes.
    fn underflow(negative: bool, rounding: Rounding) -> Self {
        let away = if negative { Rounding::Down } else { Rounding::Up };
        Self::from_pattern(u64::from(rounding == away)).with_sign(negative)
    }

    #[inline(always)]
    fn infinity() -> Self {
        Self::from_pattern(Self::EXPONENT)
    }

    #[inline(always)]
    fn largest() -> Self {
        Self::from_pattern(Self::EXPONENT - 1)
    }

    /// The result of an invalid operation.
    #[inline(always)]
    fn invalid() -> Self {
        Self::from_pattern(Self::SIGN | Self::EXPONENT | Self::QUIET)
    }

    #[inline(always)]
    fn magnitude(self) -> u64 {
        self.pattern() & (Self::SIGN - 1)
    }

    #[inline(always)]
    fn biased_exponent(self) -> i32 {
        (self.magnitude() >> Self::FRACTION_BITS) as i32
    }

    #[inline(always)]
    fn is_negative(self) -> bool {
        self.pattern() & Self::SIGN != 0
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.magnitude() == 0
    }

    #[inline(always)]
    fn is_denormal(self) -> bool {
        self.biased_exponent() == 0 && !self.is_zero()
    }

    #[inline(always)]
    fn is_infinite(self) -> bool {
        self.magnitude() == Self::EXPONENT
    }

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.magnitude() > Self::EXPONENT
    }

    #[inline(always)]
    fn is_signalling(self) -> bool {
        self.is_nan() && self.pattern() & Self::QUIET == 0
    }

    #[inline(always)]
    fn quieted(self) -> Self {
        Self::from_pattern(self.pattern() | Self::QUIET)
    }

    #[inline(always)]
    fn negated(self) -> Self {
        Self::from_pattern(self.pattern() ^ Self::SIGN)
    }

    #[inline(always)]
    fn with_sign(self, negative: bool) -> Self {
        Self::from_pattern(self.magnitude() | if negative { Self::SIGN } else { 0 })
    }

    #[inline(always)]
    fn flushed(self) -> Self {
        self.flushed_unless(false)
    }

    /// Has no branch, so that loops over lanes vectorise.
    #[inline(always)]
    fn flushed_unless(self, keep: bool) -> Self {
        let kept = if keep { u64::MAX } else { Self::SIGN };
        let bits = self.pattern();
        Self::from_pattern(if bits & Self::EXPONENT == 0 { bits & kept } else { bits })
    }
}

macro_rules! formats {
    ($($float:ty: $bits:ty, $widen:expr, $exactly:expr;)*) => {$(
        impl Float for $float {
            const BITS: u32 = <$bits>::BITS;
            const FRACTION_BITS: u32 = <$float>::MANTISSA_DIGITS - 1;

            #[inline(always)]
            fn pattern(self) -> u64 {
                self.to_bits().into()
            }

            #[inline(always)]
            fn from_pattern(bits: u64) -> Self {
                Self::from_bits(bits as $bits)
            }

            #[inline(always)]
            fn widen(self) -> f64 {
                $widen(self)
            }

            #[inline(always)]
            fn exactly(value: f64) -> Self {
                $exactly(value)
            }
        }
    )*};
}

formats! {
    f16: u16, f16::to_f64_const, f16::from_f64_const;
    f32: u32, f64::from, |value| value as f32;
    f64: u64, std::convert::identity, std::convert::identity;
}
