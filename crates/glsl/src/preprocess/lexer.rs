//! Cuts one file's text into tokens.

use std::rc::Rc;

use super::token::{Kind, Punctuation, Token};
use crate::names::{Name, Names};
use crate::source::Span;

pub struct Lexer {
    text: Rc<str>,
    /// The offset of the text among all the sources.
    base: u32,
    position: usize,
    /// The start of a comment that has no end.
    pub open_comment: Option<Span>,
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

impl Lexer {
    pub fn new(text: Rc<str>, base: u32) -> Self {
        Self { text, base, position: 0, open_comment: None }
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + end as u32 }
    }

    pub fn next(&mut self, names: &mut Names) -> Token {
        let before = self.position;
        self.skip_space();
        let (start, rest) = (self.position, &self.text[self.position..]);
        let (kind, length) = match rest.as_bytes() {
            [] => (Kind::End, 0),
            [b'\n', ..] => (Kind::EndOfLine, 1),
            bytes @ ([b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) => (Kind::Number, number(bytes)),
            bytes @ [first, ..] if is_word(first) => {
                (Kind::Identifier, bytes.iter().take_while(|byte| is_word(byte)).count())
            }
            bytes @ [b'"', ..] => string(bytes).map_or((Kind::Stray, 1), |it| (Kind::Text, it)),
            bytes => match Punctuation::starting(bytes) {
                Some((punctuation, length)) => (Kind::Punctuation(punctuation), length),
                None => (Kind::Stray, rest.ceil_char_boundary(1)),
            },
        };
        let name = match kind {
            Kind::End | Kind::EndOfLine | Kind::Punctuation(_) => Name::default(),
            _ => names.intern(&rest[..length]),
        };
        self.position += length;
        let span = self.span(start, self.position);
        Token { kind, is_spaced: start > before, is_inert: false, name, span }
    }

    fn skip_space(&mut self) {
        loop {
            let rest = &self.text.as_bytes()[self.position..];
            let text = || &self.text[self.position..];
            self.position += match rest {
                [b' ' | b'\t' | 0x0b | 0x0c, ..] => 1,
                [b'/', b'/', ..] => text().find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => match text()[2..].find("*/") {
                    Some(length) => length + 4,
                    None => {
                        self.open_comment = Some(self.span(self.position, self.position + 2));
                        rest.len()
                    }
                },
                _ => return,
            };
        }
    }
}

/// The length of anything that starts like a number. The parser decides whether it is one.
fn number(bytes: &[u8]) -> usize {
    let is_hexadecimal = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let point =
        bytes.iter().position(|byte| !byte.is_ascii_digit()).filter(|&at| bytes[at] == b'.');
    let continues = |&at: &usize| match bytes[at - 1..] {
        [b'e' | b'E', b'+' | b'-', ..] => !is_hexadecimal,
        _ => is_word(&bytes[at]) || Some(at) == point,
    };
    1 + (1..bytes.len()).take_while(continues).count()
}

/// The length of a string with its quotes, if it ends on its line.
fn string(bytes: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        length += match &bytes[length..] {
            [] | [b'\n', ..] => return None,
            [b'"', ..] => return Some(length + 1),
            [b'\\', b'"' | b'\\', ..] => 2,
            _ => 1,
        };
    }
}
