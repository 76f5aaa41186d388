//! What the table's folds are written in: operands as host numbers, and arithmetic on them that
//! Rust lacks.

use crate::float::{self, Denormals, FloatModes, Rounding};
use crate::{Op, Properties, Slot, Type};

const QUIET_NAN: u64 = 0x7ff8 << 48;

/// The circumstances of one constant fold.
#[derive(Clone, Copy, Debug)]
pub struct Evaluation {
    pub op: Op,
    /// The working type: that of the operands whose width the row leaves open.
    pub ty: Type,
    pub result: Type,
    pub float_modes: FloatModes,
}

impl Evaluation {
    /// The result for constant `operands`, if the operation has a definite one.
    pub fn fold(&self, operands: &[u64]) -> Option<u64> {
        self.op.info().fold?(self, operands)
    }

    fn flushed(&self, ty: Type, bits: u64) -> u64 {
        let flushes = match self.float_modes.of(ty).denormals {
            Denormals::Any => ty == Type::B32 && self.op.has(Properties::APPROXIMATE),
            Denormals::Preserve => false,
            Denormals::Flush => true,
        };
        if flushes { float::flush(ty, bits) } else { bits }
    }

    pub(super) fn shift(&self, count: u64) -> u32 {
        count as u32 % self.ty.bits()
    }

    pub(super) fn saturate(&self, number: i128) -> i64 {
        let largest = i128::from(self.result.mask() >> 1);
        number.clamp(-largest - 1, largest) as i64
    }

    /// Rounds to the result's precision at once; going through `f64` would round twice.
    pub(super) fn integer_to_float(&self, number: i128) -> f64 {
        if self.result == Type::B32 { (number as f32).into() } else { number as f64 }
    }

    pub(super) fn float_to_integer(&self, number: f64, signed: bool) -> Option<u64> {
        match (self.result, signed) {
            (Type::B32, true) => Some(number as i32 as u64),
            (Type::B32, false) => Some((number as u32).into()),
            (_, true) => (number.abs() < 2f64.powi(63)).then_some(number as i64 as u64),
            (_, false) => (number > -1.0 && number < 2f64.powi(64)).then_some(number as u64),
        }
    }

    pub(super) fn fma(&self, a: f64, b: f64, c: f64) -> f64 {
        match self.ty {
            Type::B32 => libm::fmaf(a as f32, b as f32, c as f32).into(),
            _ => libm::fma(a, b, c),
        }
    }

    pub(super) fn fract(&self, a: f64) -> f64 {
        let below_one = float::to_host(self.ty, float::from_host(self.ty, 1.0) - 1);
        let fraction = a - a.floor();
        if fraction > below_one { below_one } else { fraction }
    }

    pub(super) fn narrowed(&self, a: f64, round: fn(Type, f64) -> u64) -> Option<u64> {
        (!a.is_nan()).then(|| self.flushed(Type::B16, round(Type::B16, a)))
    }
}

pub(super) fn minimum(a: f64, b: f64) -> f64 {
    if b.is_nan() || (!a.is_nan() && a.total_cmp(&b).is_le()) { a } else { b }
}

pub(super) fn maximum(a: f64, b: f64) -> f64 {
    -minimum(-a, -b)
}

/// The angle is reduced exactly, so whole and half turns give zero.
pub(super) fn sine_of_turns(turns: f64) -> f64 {
    let part = if turns == 0.0 { turns } else { turns - turns.round_ties_even() };
    let quarter = if part.abs() > 0.25 { 0.5f64.copysign(part) - part } else { part };
    libm::sin(std::f64::consts::TAU * quarter)
}

/// The remainder with the sign of the divisor.
pub(super) fn floored_remainder(a: i64, b: i64) -> Option<i64> {
    let remainder = (b != 0).then(|| a.wrapping_rem(b))?;
    Some(if remainder != 0 && (remainder ^ b) < 0 { remainder + b } else { remainder })
}

/// `count` bits of `a` from `offset` on, both modulo 32, extended as `a` is.
pub(super) fn bit_field(a: i64, offset: u64, count: u64, signed: bool) -> u64 {
    let field = (a >> (offset % 32)) as u64 & ((1 << (count % 32)) - 1);
    let sign = if signed { (1 << (count % 32)) >> 1 } else { 0 };
    (field ^ sign).wrapping_sub(sign)
}

pub(super) fn highest_bit(a: u64) -> u64 {
    a.checked_ilog2().map_or(u64::MAX, u64::from)
}

/// The sum of the products of four pairs of bytes.
pub(super) fn dot4(a: u64, a_signed: bool, b: u64, b_signed: bool) -> i128 {
    let byte = |word: u64, i: u64, signed| bit_field(word as i64, 8 * i, 8, signed) as i64;
    (0..4).map(|i| byte(a, i, a_signed) * byte(b, i, b_signed)).sum::<i64>().into()
}

/// One type for each word that the table uses for an operand or a result.
#[allow(non_camel_case_types)]
pub(super) mod slot {
    use super::*;

    macro_rules! slots {
        ($($name:ident = $slot:expr;)*) => {$(
            pub struct $name;
            impl $name {
                pub const SLOT: Slot = $slot;
            }
        )*};
    }

    slots! {
        void = Slot::Exactly(Type::Void);
        deref = Slot::Exactly(Type::Deref);
        bool = Slot::Exactly(Type::B1);
        b16 = Slot::Exactly(Type::B16);
        b32 = Slot::Exactly(Type::B32);
        s32 = Slot::Exactly(Type::B32);
        b64 = Slot::Exactly(Type::B64);
        bits = Slot::Bits;
        int = Slot::Int;
        sint = Slot::Int;
        float = Slot::Float;
        float_bits = Slot::Float;
    }

    macro_rules! unsigned {
        ($($name:ident)*) => {$(
            impl $name {
                pub fn read(_: &Evaluation, operand: u64) -> u64 {
                    operand
                }

                pub fn write(at: &Evaluation, result: impl Into<Option<u64>>) -> Option<u64> {
                    Some(result.into()? & at.result.mask())
                }
            }
        )*};
    }
    unsigned!(b32 bits int float_bits);

    impl b16 {
        pub fn write(_: &Evaluation, result: Option<u64>) -> Option<u64> {
            result
        }
    }

    impl bool {
        pub fn read(_: &Evaluation, operand: u64) -> core::primitive::bool {
            operand != 0
        }

        pub fn write(_: &Evaluation, result: core::primitive::bool) -> Option<u64> {
            Some(result.into())
        }
    }

    impl sint {
        pub fn read(at: &Evaluation, operand: u64) -> i64 {
            at.ty.signed(operand)
        }

        pub fn write(at: &Evaluation, result: impl Into<Option<i64>>) -> Option<u64> {
            Some(result.into()? as u64 & at.result.mask())
        }
    }

    impl s32 {
        pub fn read(_: &Evaluation, operand: u64) -> i64 {
            Type::B32.signed(operand)
        }

        pub fn write(at: &Evaluation, result: i64) -> Option<u64> {
            sint::write(at, result)
        }
    }

    impl float {
        pub fn read(at: &Evaluation, operand: u64) -> f64 {
            crate::float::to_host(at.ty, at.flushed(at.ty, operand))
        }

        /// The host rounds only to nearest, so under another mode the hardware is left to it.
        pub fn write(at: &Evaluation, result: f64) -> Option<u64> {
            let to_nearest = at.float_modes.of(at.result).rounding == Rounding::NearestEven;
            // Which NaN the host gives must not show in the code.
            let result = if result.is_nan() { f64::from_bits(QUIET_NAN) } else { result };
            to_nearest.then(|| at.flushed(at.result, crate::float::from_host(at.result, result)))
        }
    }
}
