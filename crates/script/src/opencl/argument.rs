//! `INDEX [buffer] TYPE[LENGTH] [repeat] VALUES [tolerance N [ulp]]`.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::Double;

use crate::data::{Format, Kind, Layout, Number, Scalar, Spelling, Type};
use crate::expect::{Comparison, Probe, Tolerance};
use crate::model::MAX_BUFFER_BYTES;
use crate::words::{Words, integer, unknown};
use crate::{Error, Result};

const VECTOR_LENGTHS: [usize; 6] = [1, 2, 3, 4, 8, 16];

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub index: usize,
    pub is_buffer: bool,
    /// In bytes.
    pub size: usize,
    /// Has no values if the argument is `NULL`: a null pointer, or local memory.
    pub probe: Probe,
}

impl Argument {
    pub fn parse(text: &str) -> Result<Self> {
        let mut words = Words::new(text);
        words.next_statement()?;
        let (index, is_buffer, spelling) =
            (words.integer()?, words.accept("buffer"), words.word("a type")?);
        let (element, length) =
            spelling.trim_end_matches(']').split_once('[').unwrap_or((spelling, "1"));
        let format = format(element)?;
        let (scalar, count) =
            (format.field(0).1, integer::<u32>(length)? as usize * format.numbers_per_element());
        let size = format.size_of(count);
        if size > MAX_BUFFER_BYTES {
            return Err(Error::Unsupported(format!("a buffer of {size} bytes")));
        }

        let (is_null, repeats, mut values) =
            (words.accept("NULL") || words.accept("null"), words.accept("repeat"), Vec::new());
        while words.peek().is_some_and(|word| word != "tolerance") {
            values.push(number(words.word("a number")?, scalar)?);
        }
        if repeats {
            values = values.into_iter().cycle().take(count).collect();
        }
        if values.len() != if is_null { 0 } else { count } {
            return Err(Error::Failed(format!("{spelling} is given {} numbers", values.len())));
        }
        let bound = if words.accept("tolerance") { words.number()?.to_f64() } else { 0.0 };
        let tolerances = match (scalar.kind, words.accept("ulp")) {
            (Kind::Float, true) => vec![Tolerance::Ulps(bound, scalar)],
            (Kind::Signed | Kind::Unsigned, _) if bound == 0.0 => Vec::new(),
            _ => vec![Tolerance::Absolute(bound)],
        };
        words.end_of_statement()?;
        let probe = Probe { offset: 0, format, comparison: Comparison::Equal(tolerances), values };
        Ok(Self { index, is_buffer, size, probe })
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.size];
        self.probe.format.write(self.probe.values.iter().copied(), &mut bytes)?;
        Ok(bytes)
    }
}

fn format(name: &str) -> Result<Format> {
    let (scalar, length) = name.split_at(name.trim_end_matches(char::is_numeric).len());
    let length = Some(length.parse().unwrap_or(1)).filter(|length| VECTOR_LENGTHS.contains(length));
    let (scalar, length) = Scalar::named(scalar, Spelling::OpenCl)
        .zip(length)
        .ok_or_else(|| unknown("the type", name))?;
    Type::Vector(scalar, length).format(Layout::Std430)
}

/// A number as C writes it, rounded or wrapped to its type.
fn number(word: &str, scalar: Scalar) -> Result<Number> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let bits = match (scalar.kind, digits.parse::<Number>()) {
        (Kind::Float, Ok(size)) => {
            scalar.bits(Number::Float(size.to_f64().copysign(sign.into())))?
        }
        (Kind::Float, Err(error)) => {
            let hexadecimal: Double = word.trim_end_matches('f').parse().map_err(|_| error)?;
            scalar.bits(Number::Float(f64::from_bits(hexadecimal.to_bits() as u64)))?
        }
        _ => (integer::<i128>(digits)? * i128::from(sign)) as u64,
    };
    Ok(scalar.read(&bits.to_le_bytes()))
}
