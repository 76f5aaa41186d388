//! The scalar types, and the bits of their values.

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

/// What decides between instructions. Tables have a column for each, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Float,
    Signed,
    Unsigned,
    Bool,
}

/// The name, the prefix of its vectors, the class and the bits in memory.
const SCALARS: [(&str, &str, Class, u32); 12] = [
    ("bool", "b", Class::Bool, 32),
    ("int8_t", "i8", Class::Signed, 8),
    ("uint8_t", "u8", Class::Unsigned, 8),
    ("int16_t", "i16", Class::Signed, 16),
    ("uint16_t", "u16", Class::Unsigned, 16),
    ("int", "i", Class::Signed, 32),
    ("uint", "u", Class::Unsigned, 32),
    ("int64_t", "i64", Class::Signed, 64),
    ("uint64_t", "u64", Class::Unsigned, 64),
    ("float16_t", "f16", Class::Float, 16),
    ("float", "", Class::Float, 32),
    ("double", "d", Class::Float, 64),
];

impl Scalar {
    pub const ALL: [Self; 12] = {
        use Scalar::*;
        [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64]
    };

    pub fn name(self) -> &'static str {
        SCALARS[self as usize].0
    }

    pub fn prefix(self) -> &'static str {
        SCALARS[self as usize].1
    }

    pub fn class(self) -> Class {
        SCALARS[self as usize].2
    }

    pub fn bits(self) -> u32 {
        SCALARS[self as usize].3
    }

    pub fn is_float(self) -> bool {
        self.class() == Class::Float
    }

    pub fn is_integer(self) -> bool {
        matches!(self.class(), Class::Signed | Class::Unsigned)
    }

    /// The one of another class that has as many bits; or itself, if there is none.
    pub fn with_class(self, class: Class) -> Self {
        let is_wanted = |each: &Self| each.class() == class && each.bits() == self.bits();
        Self::ALL.into_iter().find(is_wanted).unwrap_or(self)
    }

    pub(crate) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The number that an integer's or a Boolean's bits stand for.
    pub(crate) fn to_whole(self, bits: u64) -> i128 {
        let unused = 64 - self.bits();
        match self.class() {
            Class::Signed => ((bits << unused) as i64 >> unused).into(),
            _ => bits.into(),
        }
    }

    /// The number that a float's bits stand for.
    pub(crate) fn to_real(self, bits: u64) -> f64 {
        match self {
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest float.
    #[expect(clippy::wrong_self_convention, reason = "`self` is the type, and not the value")]
    pub(crate) fn from_real(self, real: f64) -> u64 {
        match self {
            Self::F16 => f16::from_f32(round_to_odd(real)).to_bits().into(),
            Self::F32 => (real as f32).to_bits().into(),
            _ => real.to_bits(),
        }
    }
}

/// Narrows so that a second rounding, to fewer bits still, gives what one rounding would.
fn round_to_odd(real: f64) -> f32 {
    let nearest = real as f32;
    let truncated = nearest.to_bits() - u32::from(f64::from(nearest).abs() > real.abs());
    f32::from_bits(truncated | u32::from(f64::from(nearest) != real))
}
