//! `GL_EXT_spirv_intrinsics`, by which a shader spells out SPIR-V.

use crate::check::Checker;
use crate::diagnostic::Result;
use crate::language::Intrinsic;
use crate::names::Name;
use crate::program::{Constness, RawInstruction, RawOperand};
use crate::source::Span;
use crate::syntax::ast::{Argument, Expression, ExpressionKind};

impl Checker<'_, '_> {
    /// An instruction or a type, which has its number in `id`.
    pub(super) fn raw_instruction(
        &mut self,
        arguments: &[Argument],
        span: Span,
    ) -> Result<RawInstruction> {
        let (set, id, rest) = self.named_arguments(arguments)?;
        let Some(number) = id else { return self.refuse(span, "this needs an `id`") };
        let operands =
            rest.into_iter().map(|it| self.raw_operand(it, false)).collect::<Result<_>>()?;
        Ok(RawInstruction { set, number, operands })
    }

    /// A decoration, an execution mode or a storage class, which has its number first.
    pub(super) fn raw_literal(
        &mut self,
        which: Intrinsic,
        arguments: &[Argument],
        span: Span,
    ) -> Result<RawInstruction> {
        let (None, None, rest) = self.named_arguments(arguments)? else {
            return self.refuse(span, "this has no `set` or `id`");
        };
        let Some((number, rest)) = rest.split_first() else {
            return self.refuse(span, "this needs a number");
        };
        let by_id = matches!(which, Intrinsic::DecorateId | Intrinsic::ExecutionModeId);
        let operands = rest.iter().map(|it| self.raw_operand(it, by_id)).collect::<Result<_>>()?;
        Ok(RawInstruction { set: None, number: self.natural(number)?, operands })
    }

    /// Notes the extensions and capabilities, and gives the set, the id and what has no name.
    fn named_arguments<'e>(
        &mut self,
        arguments: &'e [Argument],
    ) -> Result<(Option<Name>, Option<u32>, Vec<&'e Expression>)> {
        let (mut set, mut id, mut rest) = (None, None, Vec::new());
        for (name, value) in
            arguments.iter().flat_map(|it| it.values.iter().map(|value| (it.name, value)))
        {
            match (name.map(|it| self.text(it.name)), &value.kind) {
                (None, _) => rest.push(value),
                (Some("extensions"), &ExpressionKind::Text(text)) => {
                    self.shader.extensions.push(text)
                }
                (Some("set"), &ExpressionKind::Text(text)) => set = Some(text),
                (Some("id"), _) => id = Some(self.natural(value)?),
                (Some("capabilities"), _) => {
                    let capability = self.natural(value)?;
                    self.shader.capabilities.push(capability);
                }
                _ => {
                    return self.refuse(
                        value.span,
                        "expected `extensions`, `capabilities`, `set` or `id`",
                    );
                }
            }
        }
        Ok((set, id, rest))
    }

    fn raw_operand(&mut self, expression: &Expression, by_id: bool) -> Result<RawOperand> {
        if let ExpressionKind::Text(text) = expression.kind {
            return Ok(RawOperand::Text(text));
        } else if let Some(ty) = self.as_type(expression)? {
            return Ok(RawOperand::Type(ty));
        }
        let value = self.value(expression)?;
        match (self.constness(value), self.program.value(value.node)) {
            (Constness::Constant, Some(&[bits])) if !by_id => Ok(RawOperand::Word(bits as u32)),
            (Constness::Constant | Constness::Specialized, _) => {
                Ok(RawOperand::Constant(value.node))
            }
            _ => self.refuse(value.span, "expected a constant"),
        }
    }
}
