//! Declarations, types and qualifiers.

use super::Parser;
use super::ast::*;
use crate::diagnostic::{Result, unsupported};
use crate::language::{Intrinsic, Keyword};
use crate::names::Identifier;
use crate::preprocess::{Kind, Punctuation as P};
use crate::program::{Flags, Type};

fn is_qualifier(keyword: Keyword) -> bool {
    use Keyword::*;
    match keyword {
        Const | Attribute | Varying | InOut | Storage(_) | Flag(_) | Layout | Precision
        | Subroutine => true,
        Intrinsic(which) => which != self::Intrinsic::Type,
        _ => false,
    }
}

impl Parser<'_, '_> {
    /// Whether a declaration starts here, rather than an expression.
    pub(super) fn is_at_declaration(&self) -> bool {
        let mut distance = match self.keyword() {
            Some(Keyword::Flag(Flags::NON_UNIFORM)) => return !self.ahead(1).is(P::Open),
            Some(Keyword::Struct | Keyword::DefaultPrecision | Keyword::Intrinsic(_)) => {
                return true;
            }
            Some(Keyword::CooperativeMatrix) => self.past_group(1, P::Less, P::Greater),
            Some(Keyword::Type(_)) => 1,
            Some(keyword) => return is_qualifier(keyword),
            None if self.peek().kind == Kind::Identifier => 1,
            None => return false,
        };
        while self.ahead(distance).is(P::OpenBracket) {
            distance = self.past_group(distance, P::OpenBracket, P::CloseBracket);
        }
        match self.peek().kind {
            Kind::Keyword => !self.ahead(distance).is(P::Open),
            _ => matches!(self.ahead(distance).kind, Kind::Identifier | Kind::Reserved),
        }
    }

    /// The distance to the token after a group that opens at `distance`.
    fn past_group(&self, mut distance: usize, open: P, close: P) -> usize {
        let mut depth = 0;
        loop {
            let token = self.ahead(distance);
            depth += i32::from(token.is(open)) - i32::from(token.is(close));
            distance += 1;
            if depth <= 0 || token.kind == Kind::End || token.is(P::Semicolon) {
                return distance;
            }
        }
    }

    pub(super) fn declaration(&mut self, attributes: Vec<Argument>) -> Result<Declaration> {
        if self.eat_keyword(Keyword::DefaultPrecision) {
            if !self.eat_keyword(Keyword::Precision) {
                return self.expected("`lowp`, `mediump` or `highp`");
            }
            let ty = self.type_specifier()?;
            return self.expect(P::Semicolon).map(|()| Declaration::Precision(ty));
        }
        let qualifiers = self.qualifiers()?;
        let follows_name = |it| self.peek().kind == Kind::Identifier && self.ahead(1).is(it);
        let declaration = if qualifiers.is_empty() {
            return self.typed_declaration(attributes, qualifiers);
        } else if follows_name(P::OpenBrace) {
            let (name, members) = (self.word(), self.members()?);
            let has_instance = self.peek().kind == Kind::Identifier;
            let instance = has_instance.then(|| self.declarator(false)).transpose()?;
            Declaration::Block(Block { qualifiers, name, members, instance })
        } else if follows_name(P::Semicolon) || follows_name(P::Comma) {
            Declaration::Qualifiers(qualifiers, self.separated(Self::identifier)?)
        } else if self.peek().is(P::Semicolon) {
            Declaration::Qualifiers(qualifiers, Vec::new())
        } else {
            return self.typed_declaration(attributes, qualifiers);
        };
        self.expect(P::Semicolon).map(|()| declaration)
    }

    fn typed_declaration(
        &mut self,
        mut attributes: Vec<Argument>,
        qualifiers: Vec<Qualifier>,
    ) -> Result<Declaration> {
        let ty = self.type_specifier()?;
        if !self.ahead(1).is(P::Open) || self.peek().is(P::Semicolon) {
            let declarators = match self.peek().is(P::Semicolon) {
                true => Vec::new(),
                false => self.separated(|parser| parser.declarator(true))?,
            };
            self.expect(P::Semicolon)?;
            return Ok(Declaration::Variables(Variables { qualifiers, ty, declarators }));
        }
        let name = self.identifier()?;
        self.take();
        self.eat_lone_void();
        let parameters = match self.peek().is(P::Close) {
            true => Vec::new(),
            false => self.separated(|parser| parser.single(false))?,
        };
        self.expect(P::Close)?;
        attributes.extend(self.attributes()?);
        let body = match self.peek().is(P::OpenBrace) {
            true => Some(self.compound()?),
            false => self.expect(P::Semicolon).map(|()| None)?,
        };
        Ok(Declaration::Function(Function {
            attributes,
            qualifiers,
            result: ty,
            name,
            parameters,
            body,
        }))
    }

    pub(super) fn eat_lone_void(&mut self) {
        if self.ahead(1).is(P::Close) {
            self.eat_keyword(Keyword::Type(Type::Void));
        }
    }

    /// A parameter, or the variable of a loop's condition.
    pub(super) fn single(&mut self, may_initialize: bool) -> Result<Variables> {
        let (qualifiers, ty) = (self.qualifiers()?, self.type_specifier()?);
        let is_named = !self.peek().is(P::Comma) && !self.peek().is(P::Close);
        let declarator = is_named.then(|| self.declarator(may_initialize)).transpose()?;
        Ok(Variables { qualifiers, ty, declarators: declarator.into_iter().collect() })
    }

    fn declarator(&mut self, may_initialize: bool) -> Result<Declarator> {
        let (name, sizes) = (self.identifier()?, self.array_sizes()?);
        let is_initialized = may_initialize && self.eat(P::Assign);
        let initializer = is_initialized.then(|| self.initializer()).transpose()?;
        Ok(Declarator { name, sizes, initializer })
    }

    fn array_sizes(&mut self) -> Result<Vec<ArraySize>> {
        let (mut sizes, depth) = (Vec::new(), self.depth);
        while self.peek().is(P::OpenBracket) {
            let (span, length) = (self.take().span, self.optional(P::CloseBracket)?);
            sizes.push(ArraySize { length, span: self.since(span) });
            self.descend()?;
        }
        self.depth = depth;
        Ok(sizes)
    }

    fn members(&mut self) -> Result<Vec<Variables>> {
        self.expect(P::OpenBrace)?;
        let mut members = Vec::new();
        while members.is_empty() || !self.eat(P::CloseBrace) {
            let (qualifiers, ty) = (self.qualifiers()?, self.nested(Self::type_specifier)?);
            let declarators = self.separated(|parser| parser.declarator(false))?;
            self.expect(P::Semicolon)?;
            members.push(Variables { qualifiers, ty, declarators });
        }
        Ok(members)
    }

    pub(super) fn type_specifier(&mut self) -> Result<TypeSpecifier> {
        let token = self.peek();
        let base = match self.keyword() {
            None if token.kind == Kind::Identifier => BaseType::Named(self.take().name),
            Some(Keyword::Type(ty)) => {
                self.take();
                BaseType::BuiltIn(ty)
            }
            Some(Keyword::Struct) => {
                self.take();
                let name =
                    (!self.peek().is(P::OpenBrace)).then(|| self.identifier()).transpose()?;
                BaseType::Struct(name, self.members()?)
            }
            Some(Keyword::CooperativeMatrix) => {
                self.take();
                self.expect(P::Less)?;
                let least = P::Greater.precedence().unwrap_or_default() + 1;
                let parameters = self.separated(|parser| parser.nested(|it| it.binary(least)))?;
                self.expect(P::Greater)?;
                BaseType::CooperativeMatrix(parameters)
            }
            Some(Keyword::Intrinsic(Intrinsic::Type)) => {
                self.take();
                BaseType::Intrinsic(self.bracketed(Self::intrinsic_argument)?)
            }
            _ => return self.expected("a type"),
        };
        let sizes = self.array_sizes()?;
        Ok(TypeSpecifier { base, sizes, span: self.since(token.span) })
    }

    fn qualifiers(&mut self) -> Result<Vec<Qualifier>> {
        let mut qualifiers = Vec::new();
        while let Some(keyword) = self.keyword().filter(|&keyword| is_qualifier(keyword)) {
            let word = self.word();
            let kind = match keyword {
                Keyword::Subroutine => return self.fail(unsupported(word.span, "`subroutine`")),
                Keyword::Layout => QualifierKind::Layout(self.bracketed(Self::layout_argument)?),
                Keyword::Intrinsic(which) => {
                    QualifierKind::Intrinsic(which, self.bracketed(Self::intrinsic_argument)?)
                }
                _ => QualifierKind::Simple(keyword),
            };
            qualifiers.push(Qualifier { kind, word });
        }
        Ok(qualifiers)
    }

    fn bracketed(&mut self, item: fn(&mut Self) -> Result<Argument>) -> Result<Vec<Argument>> {
        self.expect(P::Open)?;
        let items = self.separated(item)?;
        self.expect(P::Close).map(|()| items)
    }

    /// The words of layouts and attributes are not the language's, so they may be its keywords.
    fn any_word(&mut self) -> Result<Option<Identifier>> {
        match self.peek().kind {
            Kind::Identifier | Kind::Keyword | Kind::Reserved => Ok(Some(self.word())),
            _ => self.expected("a name"),
        }
    }

    fn layout_argument(&mut self) -> Result<Argument> {
        let name = self.any_word()?;
        let value = self.eat(P::Assign).then(|| self.nested(Self::conditional)).transpose()?;
        Ok(Argument { name, values: value.into_iter().collect() })
    }

    fn intrinsic_argument(&mut self) -> Result<Argument> {
        let name = if self.ahead(1).is(P::Assign) { self.any_word()? } else { None };
        self.eat(P::Assign);
        if !self.eat(P::OpenBracket) {
            return Ok(Argument { name, values: vec![self.assignment()?] });
        }
        let values = self.separated(Self::assignment)?;
        self.expect(P::CloseBracket).map(|()| Argument { name, values })
    }

    /// Such as `[[unroll]]`, if there are any.
    pub(super) fn attributes(&mut self) -> Result<Vec<Argument>> {
        let mut attributes = Vec::new();
        while self.peek().is(P::OpenBracket) && self.ahead(1).is(P::OpenBracket) {
            self.position += 2;
            attributes.extend(self.separated(|parser| {
                let name = parser.any_word()?;
                let values =
                    if parser.eat(P::Open) { parser.call_arguments()? } else { Vec::new() };
                Ok(Argument { name, values })
            })?);
            self.expect(P::CloseBracket)?;
            self.expect(P::CloseBracket)?;
        }
        Ok(attributes)
    }
}
