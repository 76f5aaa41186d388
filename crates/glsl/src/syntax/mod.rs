//! The parser: tokens in, a syntax tree out, by recursive descent.
//!
//! After an error it goes on from the end of the statement, to find more.

pub mod ast;
mod declarations;
mod expressions;
mod literals;
mod statements;

pub use self::literals::integer_digits;
use crate::Context;
use crate::diagnostic::{Report, Result, error, unsupported};
use crate::language::{Keyword, Language};
use crate::names::Identifier;
use crate::preprocess::{Kind, Preprocessed, Punctuation, Token};
use crate::source::Span;

/// How deep statements, expressions and types may nest. Later steps recurse as deep.
pub const MAX_NESTING: usize = 200;

struct Parser<'a, 'b> {
    context: &'a mut Context<'b>,
    input: &'a Preprocessed,
    position: usize,
    /// Where the present statement or declaration began.
    start: usize,
    depth: usize,
}

/// The declarations, each with the language in force at its end.
pub fn parse(
    context: &mut Context,
    input: &Preprocessed,
) -> Result<Vec<(ast::Declaration, Language)>> {
    let mut parser = Parser { context, input, position: 0, start: 0, depth: 0 };
    let mut declarations = Vec::new();
    while !parser.is_finished() {
        if !parser.eat(Punctuation::Semicolon) {
            let declaration = parser.recovering(|parser| {
                let attributes = parser.attributes()?;
                parser.declaration(attributes)
            });
            declarations.extend(declaration.map(|it| (it, parser.language())));
        }
    }
    parser.context.reports.outcome().map(|()| declarations)
}

impl Parser<'_, '_> {
    fn is_finished(&self) -> bool {
        self.peek().kind == Kind::End || self.context.reports.is_full()
    }

    fn language(&self) -> Language {
        let languages = &self.input.languages;
        languages[languages.partition_point(|&(from, _)| from < self.position.max(1)) - 1].1
    }

    fn peek(&self) -> Token {
        self.input.tokens[self.position]
    }

    fn ahead(&self, distance: usize) -> Token {
        self.input.tokens[(self.position + distance).min(self.input.tokens.len() - 1)]
    }

    fn take(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    /// From `first` to the last token taken.
    fn since(&self, first: Span) -> Span {
        first.to(self.input.tokens[self.position - 1].span)
    }

    fn keyword_of(&self, token: Token) -> Option<Keyword> {
        let word = (token.kind == Kind::Keyword).then(|| self.context.names.word(token.name))??;
        word.keyword.map(|(keyword, _)| keyword)
    }

    fn keyword(&self) -> Option<Keyword> {
        self.keyword_of(self.peek())
    }

    fn eat(&mut self, punctuation: Punctuation) -> bool {
        let is_there = self.peek().is(punctuation);
        self.position += usize::from(is_there);
        is_there
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let is_there = self.keyword() == Some(keyword);
        self.position += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, punctuation: Punctuation) -> Result {
        if self.eat(punctuation) { Ok(()) } else { self.missing(punctuation) }
    }

    #[cold]
    fn missing(&mut self, punctuation: Punctuation) -> Result {
        let (last, next) = (self.input.tokens[self.position.max(1) - 1].span, self.peek().span);
        let line = |span: Span| self.context.sources.place(span.start).line;
        let what = format!("`{}`", punctuation.text());
        if punctuation != Punctuation::Semicolon || line(last) == line(next) {
            return self.expected(&what);
        }
        // It was left out at the end of a line: say so there, and go on as if it were not.
        let report = self.mismatch(Span { start: last.end, end: last.end }, &what);
        self.context.reports.add(report);
        Ok(())
    }

    fn identifier(&mut self) -> Result<Identifier> {
        match self.peek().kind {
            Kind::Identifier => Ok(self.word()),
            _ => self.expected("a name"),
        }
    }

    fn word(&mut self) -> Identifier {
        let Token { name, span, .. } = self.take();
        Identifier { name, span }
    }

    fn fail<T>(&mut self, report: Report) -> Result<T> {
        Err(self.context.reports.add(report))
    }

    #[cold]
    fn expected<T>(&mut self, what: &str) -> Result<T> {
        self.fail(self.mismatch(self.peek().span, what))
    }

    /// A word that is a keyword in another version is the likeliest cause, if there is one nearby.
    fn mismatch(&self, span: Span, what: &str) -> Report {
        let (names, language) = (&self.context.names, self.language());
        let mut recent = self.input.tokens[self.start..=self.position].iter().rev().take(32);
        let help = recent.find_map(|token| {
            let (_, gate) =
                names.word(token.name)?.keyword.filter(|_| token.kind != Kind::Keyword)?;
            Some(format!("for `{}`, {}", &names[token.name], language.advice(gate)?))
        });
        error(span, format!("expected {what}, found {}", self.peek().describe(names))).help(help)
    }

    /// Goes one level deeper, until the caller or a caller of it restores the depth.
    fn descend(&mut self) -> Result {
        self.depth += 1;
        if self.depth <= MAX_NESTING {
            return Ok(());
        }
        let span = self.peek().span;
        self.position = self.input.tokens.len() - 1;
        self.fail(unsupported(span, format!("nesting over {MAX_NESTING} deep")))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let result = self.descend().and_then(|()| parse(self));
        self.depth = depth;
        result
    }

    /// Items with commas between them.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Punctuation::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Parses a statement or a declaration, or else skips it.
    fn recovering<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        use Punctuation::*;
        let start = self.position;
        self.start = start;
        if let Ok(parsed) = parse(self) {
            return Some(parsed);
        }
        let (failed_at, mut braces, mut is_in_for) = (self.position, 0, false);
        self.position = start;
        while self.peek().kind != Kind::End {
            if self.peek().is(CloseBrace) && braces == 0 && self.position > start {
                break;
            }
            let token = self.take();
            is_in_for =
                is_in_for && !token.is(OpenBrace) || self.keyword_of(token) == Some(Keyword::For);
            braces += i32::from(token.is(OpenBrace)) - i32::from(token.is(CloseBrace));
            let ends = token.is(CloseBrace) && !self.ahead(1).is(Semicolon)
                || token.is(Semicolon) && !is_in_for;
            if ends
                && braces <= 0
                && self.position > failed_at
                && self.keyword() != Some(Keyword::Else)
            {
                break;
            }
        }
        None
    }
}
