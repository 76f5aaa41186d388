//! Expressions, by precedence climbing.

use super::Parser;
use super::ast::{Expression, ExpressionKind as E};
use crate::diagnostic::Result;
use crate::language::{Intrinsic, Keyword};
use crate::preprocess::{Kind, Punctuation as P};
use crate::program::{Flags, Scalar};
use crate::source::Span;

impl Parser<'_, '_> {
    fn finish(&self, first: Span, kind: E) -> Expression {
        Expression { kind, span: self.since(first) }
    }

    pub(super) fn expression(&mut self) -> Result<Expression> {
        let first = self.assignment()?;
        if !self.eat(P::Comma) {
            return Ok(first);
        }
        let (span, mut all) = (first.span, self.separated(Self::assignment)?);
        all.insert(0, first);
        Ok(self.finish(span, E::Sequence(all)))
    }

    pub(super) fn assignment(&mut self) -> Result<Expression> {
        self.nested(|parser| {
            let left = parser.conditional()?;
            let operator = match parser.peek().kind {
                Kind::Punctuation(P::Assign) => None,
                Kind::Punctuation(other) if other.compounded().is_some() => other.compounded(),
                _ => return Ok(left),
            };
            parser.take();
            let (span, sides) = (left.span, [left, parser.assignment()?]);
            Ok(parser.finish(span, E::Assign(operator, sides.into())))
        })
    }

    pub(super) fn conditional(&mut self) -> Result<Expression> {
        let condition = self.binary(1)?;
        if !self.eat(P::Question) {
            return Ok(condition);
        }
        let (span, then) = (condition.span, self.expression()?);
        self.expect(P::Colon)?;
        let parts = [condition, then, self.assignment()?];
        Ok(self.finish(span, E::Conditional(parts.into())))
    }

    /// An expression with no operator of a precedence below `least`.
    pub(super) fn binary(&mut self, least: u8) -> Result<Expression> {
        let (first, mut rest) = (self.unary()?, Vec::new());
        while let Kind::Punctuation(operator) = self.peek().kind
            && let Some(precedence) = operator.precedence().filter(|&it| it >= least)
        {
            let span = self.take().span;
            // Most chains have one operator, and a vector would start with room for four.
            rest.reserve_exact(usize::from(rest.is_empty()));
            rest.push((operator, span, self.nested(|parser| parser.binary(precedence + 1))?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            self.finish(first.span, E::Chain(first.into(), rest))
        })
    }

    fn unary(&mut self) -> Result<Expression> {
        match self.peek().kind {
            Kind::Punctuation(
                operator @ (P::Plus | P::Minus | P::Not | P::Tilde | P::PlusPlus | P::MinusMinus),
            ) => {
                let (span, operand) = (self.take().span, self.nested(Self::unary)?);
                Ok(self.finish(span, E::Prefix(operator, operand.into())))
            }
            _ => self.postfix(),
        }
    }

    fn postfix(&mut self) -> Result<Expression> {
        let (mut base, depth) = (self.primary()?, self.depth);
        while let Kind::Punctuation(
            operator @ (P::OpenBracket | P::Dot | P::Open | P::PlusPlus | P::MinusMinus),
        ) = self.peek().kind
        {
            self.take();
            let (span, inner) = (base.span, Box::new(base));
            let kind = match operator {
                P::OpenBracket => E::Index(inner, self.optional(P::CloseBracket)?.map(Box::new)),
                P::Dot => E::Field(inner, self.identifier()?),
                P::Open => E::Call(inner, self.call_arguments()?),
                _ => E::Postfix(operator, inner),
            };
            base = self.finish(span, kind);
            self.descend()?;
        }
        self.depth = depth;
        Ok(base)
    }

    /// An expression or nothing, and then `end`.
    pub(super) fn optional(&mut self, end: P) -> Result<Option<Expression>> {
        let expression = (!self.peek().is(end)).then(|| self.expression()).transpose()?;
        self.expect(end).map(|()| expression)
    }

    /// From after the opening bracket.
    pub(super) fn call_arguments(&mut self) -> Result<Vec<Expression>> {
        self.eat_lone_void();
        let arguments =
            if self.peek().is(P::Close) { Vec::new() } else { self.separated(Self::assignment)? };
        self.expect(P::Close).map(|()| arguments)
    }

    pub(super) fn parenthesized(&mut self) -> Result<Expression> {
        self.expect(P::Open)?;
        let inner = self.expression()?;
        self.expect(P::Close).map(|()| inner)
    }

    fn primary(&mut self) -> Result<Expression> {
        let token = self.peek();
        let kind = match (token.kind, self.keyword()) {
            (Kind::Identifier, _) => E::Name(self.take().name),
            (Kind::Text, _) => E::Text(self.take().name),
            (Kind::Number, _) => {
                self.take();
                self.number(token)?
            }
            (Kind::Punctuation(P::Open), _) => self.parenthesized()?.kind,
            (_, Some(Keyword::Boolean(value))) => {
                self.take();
                E::Literal(Scalar::Bool, value.into())
            }
            (_, Some(Keyword::Flag(Flags::NON_UNIFORM))) => {
                self.take();
                E::NonUniform(self.parenthesized()?.into())
            }
            (
                _,
                Some(
                    Keyword::Type(_)
                    | Keyword::CooperativeMatrix
                    | Keyword::Intrinsic(Intrinsic::Type),
                ),
            ) => E::Type(self.type_specifier()?.into()),
            _ => return self.expected("an expression"),
        };
        Ok(self.finish(token.span, kind))
    }

    pub(super) fn initializer(&mut self) -> Result<Expression> {
        let span = self.peek().span;
        if !self.eat(P::OpenBrace) {
            return self.assignment();
        }
        let mut items = Vec::new();
        while !self.peek().is(P::CloseBrace) {
            items.push(self.nested(Self::initializer)?);
            if !self.eat(P::Comma) {
                break;
            }
        }
        self.expect(P::CloseBrace)?;
        Ok(self.finish(span, E::List(items)))
    }
}
