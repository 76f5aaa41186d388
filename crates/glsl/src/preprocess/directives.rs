//! Lines that start with `#`.

use super::{Kind, Preprocessor, Token};
use crate::diagnostic::{Result, did_you_mean, error, warning};
use crate::source::Span;

const DIRECTIVES: [&str; 14] = [
    "define",
    "undef",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "error",
    "pragma",
    "extension",
    "version",
    "line",
    "include",
];

pub struct Conditional {
    pub span: Span,
    state: State,
    has_else: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Reading,
    /// No arm has been taken yet.
    Searching,
    /// An arm has been, or the whole conditional is skipped.
    Done,
}

impl Preprocessor<'_, '_> {
    pub(super) fn is_skipping(&self) -> bool {
        self.conditionals.last().is_some_and(|conditional| conditional.state != State::Reading)
    }

    /// Reads the rest of the line, and obeys it.
    pub(super) fn directive(&mut self, hash: Token) -> Result {
        let mut tokens = vec![self.lex()];
        while !tokens[tokens.len() - 1].ends_line() {
            tokens.push(self.lex());
        }
        self.is_at_line_start = true;
        // The line keeps its end, so that there is always a token to blame.
        let (word, line) = (tokens[0], &tokens[1..]);
        let span = hash.span.to(word.span);
        let name = DIRECTIVES.into_iter().find(|&name| name == self.text(word)).unwrap_or_default();
        if name != "version" {
            self.begin(hash)?;
        }
        match name {
            "if" | "ifdef" | "ifndef" => {
                let state = if self.is_skipping() { State::Done } else { self.test(name, line)? };
                self.conditionals.push(Conditional { span, state, has_else: false });
                Ok(())
            }
            "elif" | "else" | "endif" => self.next_arm(name, span, line),
            _ if self.is_skipping() || word.ends_line() => Ok(()),
            "define" => self.define(line),
            "undef" => self.undefine(line),
            "include" => self.include(line),
            "line" => self.renumber(line),
            "version" => self.version(span, line),
            "extension" => self.extension(span, line),
            "pragma" => self.pragma(span, line),
            "error" => self.fail(error(span, format!("#error {}", self.spell(line)))),
            _ => {
                let report = error(span, format!("unknown directive `#{}`", self.text(word)));
                self.fail(report.help(did_you_mean(self.text(word), DIRECTIVES)))
            }
        }
    }

    fn test(&mut self, directive: &str, line: &[Token]) -> Result<State> {
        let holds = match directive {
            "if" | "elif" => self.evaluate(line)? != 0,
            _ if line[0].kind != Kind::Identifier => return self.expected("a name", line[0]),
            _ => {
                self.expect_end(line[1])?;
                self.macros.is_defined(line[0].name) == (directive == "ifdef")
            }
        };
        Ok(if holds { State::Reading } else { State::Searching })
    }

    fn next_arm(&mut self, directive: &str, span: Span, line: &[Token]) -> Result {
        let is_open = self.conditionals.len() > self.files[self.files.len() - 1].conditionals;
        let Some(mut conditional) = self.conditionals.pop_if(|_| is_open) else {
            return self.fail(error(span, format!("`#{directive}` has no `#if`")));
        };
        if directive != "elif" && !self.is_skipping() {
            self.expect_end(line[0])?;
        }
        conditional.state = match (directive, conditional.state) {
            ("endif", _) => return Ok(()),
            _ if conditional.has_else => {
                return self.fail(error(span, format!("`#{directive}` comes after `#else`")));
            }
            ("else", State::Searching) => State::Reading,
            (_, State::Searching) => self.test(directive, line)?,
            _ => State::Done,
        };
        conditional.has_else = directive == "else";
        self.conditionals.push(conditional);
        Ok(())
    }

    /// Desktop compilers have always let words follow a directive, and shaders rely on it.
    pub(super) fn expect_end(&mut self, token: Token) -> Result {
        match token.ends_line() {
            true => {}
            false if self.language.is_es() => return self.expected("the end of the line", token),
            false => self.context.reports.warn(warning(token.span, "this is ignored")),
        }
        Ok(())
    }

    fn renumber(&mut self, line: &[Token]) -> Result {
        let (end, line) = (line[line.len() - 1], self.expand_line(line)?);
        let (number, rest) = self.evaluate_prefix(&line)?;
        let Ok(number) = u32::try_from(number) else {
            return self.fail(error(line[0].span, "this is no line number"));
        };
        let (name, rest) = match rest[0].kind {
            Kind::Text => (Some(self.text(rest[0]).trim_matches('"').to_string()), &rest[1..]),
            _ if rest[0].ends_line() => (None, rest),
            _ => {
                let (string, rest) = self.evaluate_prefix(rest)?;
                self.macros.source_string = string;
                (None, rest)
            }
        };
        // Before 3.30, the number is that of the directive's own line.
        let number = number.saturating_add(u32::from(!self.language.is_since(330, 0)));
        self.context.sources.renumber(end.span.start, number, name.as_deref());
        self.expect_end(rest[0])
    }

    /// The tokens' text, with a space wherever there was any.
    pub(super) fn spell(&self, tokens: &[Token]) -> String {
        let pieces =
            tokens.iter().flat_map(|&it| [if it.is_spaced { " " } else { "" }, self.text(it)]);
        pieces.collect::<String>().trim().into()
    }
}
