//! Numbers.

use super::Parser;
use super::ast::ExpressionKind;
use crate::diagnostic::{Result, error};
use crate::language::features;
use crate::preprocess::Token;
use crate::program::Scalar;

/// The value of the whole number that `text` starts with, and the rest.
pub fn integer_digits(text: &str) -> Option<(u64, &str)> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let length = digits.find(|each: char| !each.is_digit(radix.max(10))).unwrap_or(digits.len());
    Some((u64::from_str_radix(&digits[..length], radix).ok()?, &digits[length..]))
}

fn integer(text: &str) -> Option<(Scalar, u64)> {
    let (value, suffix) = integer_digits(text)?;
    let scalar = match suffix {
        "" => Scalar::I32,
        "u" | "U" => Scalar::U32,
        "l" | "L" => Scalar::I64,
        "ul" | "UL" | "uL" | "Ul" => Scalar::U64,
        "s" | "S" => Scalar::I16,
        "us" | "US" => Scalar::U16,
        _ => return None,
    };
    Some((scalar, value))
}

fn float(text: &str) -> Option<(Scalar, u64)> {
    let digits = text.trim_end_matches(['f', 'F', 'l', 'L', 'h', 'H']);
    digits.contains(['.', 'e', 'E']).then_some(())?;
    Some(match &text[digits.len()..] {
        "" | "f" | "F" => (Scalar::F32, digits.parse::<f32>().ok()?.to_bits().into()),
        "lf" | "LF" => (Scalar::F64, digits.parse::<f64>().ok()?.to_bits()),
        "hf" | "HF" => (Scalar::F16, Scalar::F16.from_real(digits.parse().ok()?)),
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(super) fn number(&mut self, token: Token) -> Result<ExpressionKind> {
        let text = &self.context.names[token.name];
        let Some((scalar, bits)) = integer(text).or_else(|| float(text)) else {
            return self.fail(error(token.span, format!("`{text}` is not a valid number")));
        };
        if bits > scalar.mask() {
            let message = format!("`{text}` does not fit in {} bits", scalar.bits());
            return self.fail(error(token.span, message));
        }
        if text.ends_with(|last: char| last.is_ascii_alphabetic()) && scalar != Scalar::I32 {
            let gate =
                if scalar == Scalar::F32 { features::V120 } else { features::arithmetic(scalar) };
            let language = self.language();
            if !language.allows(gate) {
                let what = format!("the suffix of a `{}`", scalar.name());
                return self.fail(language.refusal(gate, token.span, what));
            }
        }
        Ok(ExpressionKind::Literal(scalar, bits))
    }
}
