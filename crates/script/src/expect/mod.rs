//! Compares what a buffer holds with what a script expects.

mod likeness;
mod pixels;

use std::cmp::Ordering;
use std::str::FromStr;

pub use self::likeness::Likeness;
pub use self::pixels::PixelProbe;
use crate::data::{Format, Kind, Number, Scalar};
use crate::words::unknown;
use crate::{Error, Result};

/// How far a value may be from the one expected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    Absolute(f64),
    /// Of the expected value.
    Percent(f64),
    /// Units in the last place of a float of this type.
    Ulps(f64, Scalar),
}

impl Tolerance {
    /// What Amber allows where a script says nothing.
    const FLOAT_DEFAULT: Self = Self::Percent(1e-6);

    fn allows(self, actual: f64, expected: f64) -> bool {
        if !expected.is_finite() {
            return actual == expected || actual.is_nan() && expected.is_nan();
        }
        let bound = match self {
            Self::Absolute(bound) => bound,
            Self::Percent(percent) => percent / 100.0 * expected.abs(),
            Self::Ulps(count, scalar) => {
                let bits =
                    scalar.bits(Number::Float(expected.abs())).expect("a float takes any number");
                count
                    * (scalar.read(&(bits + 1).to_le_bytes()).to_f64() - expected.abs())
                        .min(expected.abs().max(1.0))
            }
        };
        (actual - expected).abs() <= bound
    }
}

impl FromStr for Tolerance {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        Ok(match word.strip_suffix('%') {
            Some(number) => Self::Percent(number.parse::<Number>()?.to_f64()),
            None => Self::Absolute(word.parse::<Number>()?.to_f64()),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Comparison {
    /// Equal, within one tolerance for all components or one for each. With none, integers are
    /// compared exactly.
    Equal(Vec<Tolerance>),
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    /// From `==`, `<` and so on.
    pub fn of_sign(sign: &str) -> Result<Self> {
        Ok(match sign {
            "==" => Self::Equal(Vec::new()),
            "!=" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::LessOrEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterOrEqual,
            _ => return Err(unknown("the comparison", sign)),
        })
    }

    pub(crate) fn holds(&self, actual: Number, expected: Number, component: usize) -> bool {
        let (order, equal) = match (actual, expected) {
            (Number::Integer(a), Number::Integer(b)) => (Some(a.cmp(&b)), a == b),
            _ => {
                let (a, b) = (actual.to_f64(), expected.to_f64());
                (a.partial_cmp(&b), Tolerance::FLOAT_DEFAULT.allows(a, b))
            }
        };
        match self {
            Self::Equal(tolerances) => match tolerances.get(component).or(tolerances.first()) {
                Some(tolerance) => tolerance.allows(actual.to_f64(), expected.to_f64()),
                None => equal,
            },
            Self::NotEqual => !equal,
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::LessOrEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        }
    }

    fn wording(&self) -> &'static str {
        match self {
            Self::Equal(tolerances) if tolerances.is_empty() => "",
            Self::Equal(_) => "about ",
            Self::NotEqual => "anything but ",
            Self::Less => "less than ",
            Self::LessOrEqual => "at most ",
            Self::Greater => "more than ",
            Self::GreaterOrEqual => "at least ",
        }
    }
}

/// A run of values expected in a buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    pub offset: usize,
    pub format: Format,
    pub comparison: Comparison,
    pub values: Vec<Number>,
}

impl Probe {
    /// Checks the bytes of the buffer called `name`.
    pub fn check(&self, name: &str, bytes: &[u8]) -> Result<()> {
        for (index, &value) in self.values.iter().enumerate() {
            let (offset, scalar) = self.format.field(index);
            let at = self.offset + offset;
            let Some(field) = bytes.get(at..at + scalar.size) else {
                let size = bytes.len();
                return Err(Error::Failed(format!(
                    "{name} has {size} bytes, and no value at {at}"
                )));
            };
            let (actual, expected) = (scalar.read(field), as_compared(value, scalar)?);
            if !self.comparison.holds(actual, expected, index % self.format.numbers_per_element()) {
                let wording = self.comparison.wording();
                return Err(Error::Failed(format!(
                    "{name} has {actual} at byte {at}, expected {wording}{expected}"
                )));
            }
        }
        Ok(())
    }
}

/// An expected value in the buffer's type, except that halves are compared as singles.
fn as_compared(value: Number, mut scalar: Scalar) -> Result<Number> {
    match (scalar.kind, value) {
        (Kind::Float, _) => scalar.size = scalar.size.max(size_of::<f32>()),
        (_, Number::Float(_)) => return Ok(value),
        _ => {}
    }
    Ok(scalar.read(&scalar.bits(value)?.to_le_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Layout, Spelling, Type};

    fn check(ty: &str, comparison: Comparison, value: &str, bytes: &[u8]) -> Result<()> {
        let scalar = Scalar::named(ty, Spelling::CommandLine).unwrap();
        let format = Type::Vector(scalar, 1).format(Layout::Std430).unwrap();
        let values = vec![value.parse().unwrap()];
        Probe { offset: 0, format, comparison, values }.check("out", bytes)
    }

    fn within(tolerance: &str) -> Comparison {
        Comparison::Equal(vec![tolerance.parse().unwrap()])
    }

    #[test]
    fn large_integers_are_compared_exactly() {
        let bytes = (u64::MAX - 1).to_le_bytes();
        assert!(check("u64", Comparison::Equal(vec![]), "-2", &bytes).is_ok());
        assert!(check("u64", Comparison::Equal(vec![]), "-1", &bytes).is_err());
    }

    #[test]
    fn a_tolerance_is_absolute_or_a_percentage() {
        let bytes = 204f32.to_le_bytes();
        assert!(check("f32", within("3%"), "200", &bytes).is_ok());
        let error = check("f32", within("3"), "200", &bytes).unwrap_err();
        assert_eq!(error.to_string(), "out has 204.0 at byte 0, expected about 200.0");
    }

    #[test]
    fn no_tolerance_hides_a_nan_or_an_infinity() {
        assert!(check("f32", within("1e30"), "0", &f32::NAN.to_le_bytes()).is_err());
        assert!(check("f32", within("1%"), "inf", &1f32.to_le_bytes()).is_err());
        assert!(check("f32", Comparison::LessOrEqual, "0", &f32::NAN.to_le_bytes()).is_err());
        assert!(check("f32", within("1"), "nan", &f32::NAN.to_le_bytes()).is_ok());
    }

    #[test]
    fn a_value_past_the_end_fails() {
        assert!(check("u32", Comparison::NotEqual, "1", &[0; 3]).is_err());
    }

    #[test]
    fn a_difference_between_buffers_is_located() {
        let error =
            Likeness::SameBytes.check(("a", &[0, 0, 0, 0, 1, 2]), ("b", &[0, 0, 0, 0, 1, 3]));
        assert_eq!(error.unwrap_err().to_string(), "at byte 4, a has 0x201 but b has 0x301");
    }
}
