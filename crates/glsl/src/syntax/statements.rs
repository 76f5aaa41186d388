//! Statements.

use super::Parser;
use super::ast::{Condition, Loop, Statement, StatementKind as S};
use crate::diagnostic::{Result, error};
use crate::language::Keyword as K;
use crate::preprocess::Punctuation as P;

impl Parser<'_, '_> {
    /// Statements in braces.
    pub(super) fn compound(&mut self) -> Result<Vec<Statement>> {
        let (open, mut statements) = (self.peek().span, Vec::new());
        self.expect(P::OpenBrace)?;
        while !self.eat(P::CloseBrace) {
            if self.is_finished() {
                self.context.reports.outcome()?;
                return self.fail(error(open, "this `{` has no `}`"));
            }
            statements.extend(self.recovering(Self::statement));
        }
        statements.shrink_to_fit();
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement> {
        let (attributes, span) = (self.attributes()?, self.peek().span);
        Ok(Statement { kind: self.nested(Self::statement_kind)?, attributes, span })
    }

    fn statement_kind(&mut self) -> Result<S> {
        let Some(
            keyword @ (K::If
            | K::Switch
            | K::Case
            | K::Default
            | K::For
            | K::While
            | K::Do
            | K::Return
            | K::Break
            | K::Continue
            | K::Discard
            | K::Demote
            | K::TerminateInvocation
            | K::TerminateRay
            | K::IgnoreIntersection),
        ) = self.keyword()
        else {
            return match self.peek().is(P::OpenBrace) {
                true => self.compound().map(S::Compound),
                false => self.simple_statement(),
            };
        };
        self.take();
        Ok(match keyword {
            K::If => self.if_chain()?,
            K::Switch => S::Switch(self.parenthesized()?, self.compound()?),
            K::Case | K::Default => {
                let value = (keyword == K::Case).then(|| self.expression()).transpose()?;
                self.expect(P::Colon)?;
                S::Case(value)
            }
            K::For | K::While => S::Loop(self.pretested_loop(keyword == K::For)?),
            K::Do => S::Loop(self.do_loop()?),
            K::Return => S::Return(self.optional(P::Semicolon)?),
            _ => self.expect(P::Semicolon).map(|()| S::Jump(keyword))?,
        })
    }

    fn simple_statement(&mut self) -> Result<S> {
        if self.is_at_declaration() {
            return Ok(S::Declaration(self.declaration(Vec::new())?.into()));
        }
        Ok(self.optional(P::Semicolon)?.map_or(S::Empty, S::Expression))
    }

    fn if_chain(&mut self) -> Result<S> {
        let mut arms = Vec::with_capacity(1);
        loop {
            arms.push((self.parenthesized()?, self.statement()?));
            if !self.eat_keyword(K::Else) {
                return Ok(S::If(arms, None));
            } else if !self.eat_keyword(K::If) {
                return Ok(S::If(arms, Some(self.statement()?.into())));
            }
        }
    }

    fn pretested_loop(&mut self, is_for: bool) -> Result<Box<Loop>> {
        self.expect(P::Open)?;
        let span = self.peek().span;
        let start = is_for.then(|| self.simple_statement()).transpose()?;
        let start = start.map(|kind| Statement { kind, attributes: Vec::new(), span });
        let condition = match self.is_at_declaration() {
            true => Some(Condition::Declaration(self.single(true)?)),
            false if is_for && self.peek().is(P::Semicolon) => None,
            false => Some(Condition::Expression(self.expression()?)),
        };
        self.expect(if is_for { P::Semicolon } else { P::Close })?;
        let step = if is_for { self.optional(P::Close)? } else { None };
        Ok(Loop { start, condition, step, body: self.statement()?, tests_first: true }.into())
    }

    fn do_loop(&mut self) -> Result<Box<Loop>> {
        let body = self.statement()?;
        if !self.eat_keyword(K::While) {
            return self.expected("`while`");
        }
        let condition = Some(Condition::Expression(self.parenthesized()?));
        self.expect(P::Semicolon)?;
        Ok(Loop { start: None, condition, step: None, body, tests_first: false }.into())
    }
}
