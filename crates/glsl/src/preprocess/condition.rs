//! The expressions of `#if` and `#line`.

use super::{Kind, Preprocessor, Punctuation, Token};
use crate::diagnostic::{Result, error, unsupported};
use crate::syntax::{MAX_NESTING, integer_digits};

struct Cursor<'t> {
    /// The last is the end of the line, which is never passed.
    rest: &'t [Token],
    /// Whether the value matters, which it does not after `0 &&`.
    is_live: bool,
    depth: usize,
}

impl Cursor<'_> {
    fn take(&mut self) -> Token {
        let token = self.rest[0];
        self.rest = &self.rest[usize::from(!token.ends_line())..];
        token
    }
}

impl Preprocessor<'_, '_> {
    /// The value of a whole line, before expansion.
    pub(super) fn evaluate(&mut self, line: &[Token]) -> Result<i64> {
        let end = line[line.len() - 1];
        self.pending.extend(line.iter().rev());
        let mut tokens = Vec::with_capacity(line.len());
        loop {
            let token = self.next_expanded()?;
            match self.text(token) {
                _ if token.ends_line() => break,
                "defined" => tokens.push(self.defined()?),
                _ => tokens.push(token),
            }
        }
        tokens.push(end);
        match self.evaluate_prefix(&tokens)? {
            (value, [_]) => Ok(value),
            (_, rest) => self.expected("an operator or the end of the line", rest[0]),
        }
    }

    /// Reads the operand of `defined`, and gives a number in its place.
    fn defined(&mut self) -> Result<Token> {
        let first = self.next_unexpanded()?;
        let name = if first.is(Punctuation::Open) { self.next_unexpanded()? } else { first };
        if name.kind != Kind::Identifier {
            return self.expected("a macro's name", name);
        }
        if first.is(Punctuation::Open) {
            let close = self.next_unexpanded()?;
            if !close.is(Punctuation::Close) {
                return self.expected("`)`", close);
            }
        }
        Ok(self.number(self.macros.is_defined(name.name).into(), name.span))
    }

    /// The value of the expression that some expanded tokens start with, and the rest of them.
    pub(super) fn evaluate_prefix<'t>(&mut self, line: &'t [Token]) -> Result<(i64, &'t [Token])> {
        let mut cursor = Cursor { rest: line, is_live: true, depth: 0 };
        Ok((self.binary(&mut cursor, 1)?, cursor.rest))
    }

    fn binary(&mut self, cursor: &mut Cursor, least: u8) -> Result<i64> {
        use Punctuation::*;
        let mut left = self.unary(cursor)?;
        while let Kind::Punctuation(operator) = cursor.rest[0].kind
            && let Some(precedence) = operator.precedence().filter(|&it| it >= least)
        {
            let (span, was_live) = (cursor.take().span, cursor.is_live);
            cursor.is_live &= !matches!((operator, left != 0), (AndAnd, false) | (OrOr, true));
            let right = self.binary(cursor, precedence + 1)?;
            cursor.is_live = was_live;
            left = match operator {
                Slash | Percent if right == 0 && !was_live => 0,
                Slash | Percent if right == 0 => return self.fail(error(span, "division by zero")),
                Slash => left.wrapping_div(right),
                Percent => left.wrapping_rem(right),
                Star => left.wrapping_mul(right),
                Plus => left.wrapping_add(right),
                Minus => left.wrapping_sub(right),
                ShiftLeft => left.wrapping_shl(right as u32),
                ShiftRight => left.wrapping_shr(right as u32),
                And => left & right,
                Or => left | right,
                Xor => left ^ right,
                Less => (left < right).into(),
                Greater => (left > right).into(),
                LessEqual => (left <= right).into(),
                GreaterEqual => (left >= right).into(),
                Equal => (left == right).into(),
                NotEqual => (left != right).into(),
                AndAnd => (left != 0 && right != 0).into(),
                OrOr => (left != 0 || right != 0).into(),
                _ => return self.fail(error(span, "the preprocessor does not have this operator")),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, cursor: &mut Cursor) -> Result<i64> {
        let token = cursor.take();
        cursor.depth += 1;
        if cursor.depth > MAX_NESTING {
            return self.fail(unsupported(token.span, format!("nesting over {MAX_NESTING} deep")));
        }
        let value = match token.kind {
            Kind::Punctuation(Punctuation::Plus) => self.unary(cursor)?,
            Kind::Punctuation(Punctuation::Minus) => self.unary(cursor)?.wrapping_neg(),
            Kind::Punctuation(Punctuation::Tilde) => !self.unary(cursor)?,
            Kind::Punctuation(Punctuation::Not) => (self.unary(cursor)? == 0).into(),
            Kind::Punctuation(Punctuation::Open) => {
                match (self.binary(cursor, 1)?, cursor.take()) {
                    (value, close) if close.is(Punctuation::Close) => value,
                    (_, other) => return self.expected("`)`", other),
                }
            }
            Kind::Number => match integer_digits(self.text(token)) {
                Some((value, "" | "u" | "U")) => value as i64,
                _ => return self.expected("a whole number", token),
            },
            Kind::Identifier if self.language.is_es() && cursor.is_live => {
                let message = format!("the macro `{}` is not defined", self.text(token));
                return self.fail(error(token.span, message));
            }
            Kind::Identifier => 0,
            _ => return self.expected("an expression", token),
        };
        cursor.depth -= 1;
        Ok(value)
    }
}
