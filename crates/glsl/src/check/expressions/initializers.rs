//! The first values of variables.

use crate::check::{Checker, Operand};
use crate::diagnostic::Result;
use crate::language::{Extension, features, with};
use crate::program::{Contents, Operation, Type};
use crate::syntax::ast::{Expression, ExpressionKind};

impl Checker<'_, '_> {
    /// A value of type `ty`, but for the sizes that `ty` lacks.
    pub(in crate::check) fn initializer(
        &mut self,
        expression: &Expression,
        ty: Type,
    ) -> Result<Operand> {
        let span = expression.span;
        let ExpressionKind::List(items) = &expression.kind else {
            let value = self.value(expression)?;
            let ty = self.sized_like(ty, value.ty);
            return self.coerce(value, ty);
        };
        if items.is_empty() {
            self.require(with(&[Extension::EXT_null_initializer]), span, "an empty initialiser")?;
            let is_sized = !self.program.types.has(ty, Contents::UNSIZED);
            self.ensure(is_sized, span, "an empty initialiser cannot give an array its size")?;
            self.ensure(
                !self.program.types.has(ty, Contents::REFERENCE),
                span,
                "an empty initialiser cannot make a reference",
            )?;
            return Ok(self.make(Operation::Zero, &[], ty, span));
        }
        self.require(features::PACK_420, span, "an initialiser in braces")?;
        let parts = self.program.types.parts(ty);
        if !self.program.types.is_unsized(ty) && parts as usize != items.len() {
            let (name, given) = (self.spell(ty), items.len());
            return self.refuse(span, format!("{name} has {parts} parts, but {given} are given"));
        }
        let part = |(index, item)| self.initializer(item, self.program.types.part(ty, index));
        let parts = (0..).zip(items).map(part).collect::<Result<Vec<_>>>()?;
        self.aggregate(ty, &parts, span)
    }
}
