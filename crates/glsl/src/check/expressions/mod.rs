//! Expressions.

mod constructors;
mod conversions;
mod initializers;
mod operators;
mod places;
mod selections;

pub use self::conversions::Conversions;
use super::scopes::Symbol;
use super::{Checker, Operand};
use crate::diagnostic::Result;
use crate::language::features;
use crate::names::Identifier;
use crate::program::{Constness, Contents, Flags, NodeId, Operation, Type, VariableId};
use crate::source::Span;
use crate::syntax::ast::{Expression, ExpressionKind as E};

impl Checker<'_, '_> {
    /// An expression that need not be read: a place, or a call with no result.
    pub(super) fn operand(&mut self, expression: &Expression) -> Result<Operand> {
        let span = expression.span;
        let operand = match &expression.kind {
            &E::Name(name) => self.name(Identifier { name, span })?,
            &E::Literal(scalar, bits) => {
                let node = self.program.constant(Type::scalar(scalar), &[bits]);
                self.operand_of(node, span)
            }
            E::Text(_) => return self.refuse(span, "a string cannot be used here"),
            E::Type(_) | E::Index(_, None) => {
                return self.refuse(span, "expected a value, found a type");
            }
            E::List(_) => return self.refuse(span, "braces can only initialise a variable"),
            E::Prefix(operator, operand) => self.prefix(*operator, operand, span)?,
            E::Postfix(operator, operand) => self.step(*operator, operand, true)?,
            E::Chain(first, rest) => {
                let mut left = self.value(first)?;
                for (operator, at, right) in rest {
                    let right = self.value(right)?;
                    left = self.binary(*operator, *at, left, right)?;
                }
                left
            }
            E::Assign(operator, sides) => self.assignment(*operator, sides, span)?,
            E::Conditional(parts) => self.conditional(parts, span)?,
            E::Sequence(parts) => self.sequence(parts, span)?,
            E::Index(base, Some(index)) => self.index(base, index)?,
            E::Field(base, field) => self.field(base, *field)?,
            E::Call(callee, arguments) => self.call(callee, arguments, span)?,
            E::NonUniform(inner) => {
                let inner = self.operand(inner)?;
                if self.program.types.has(inner.ty, Contents::BLOCK) {
                    self.program.nodes[inner.node].is_non_uniform = true;
                    return Ok(inner);
                }
                self.check_readable(inner)?;
                self.make(Operation::NonUniform, &[inner.node], inner.ty, span)
            }
        };
        Ok(Operand { span, ..operand })
    }

    pub(super) fn value(&mut self, expression: &Expression) -> Result<Operand> {
        let operand = self.operand(expression)?;
        self.check_readable(operand).map(|()| operand)
    }

    /// An expression whose value nobody wants.
    pub(super) fn effect(&mut self, expression: &Expression) -> Result<NodeId> {
        let Operand { node, span, .. } = self.operand(expression)?;
        Ok(if self.program.is_place(node) {
            self.make(Operation::Locate, &[node], Type::Void, span).node
        } else {
            node
        })
    }

    pub(super) fn condition(&mut self, expression: &Expression) -> Result<NodeId> {
        let value = self.value(expression)?;
        if value.ty == Type::BOOL { Ok(value.node) } else { self.mismatch(Type::BOOL, value) }
    }

    /// A constant whole number that is not negative.
    pub(super) fn natural(&mut self, expression: &Expression) -> Result<u32> {
        let value = self.value(expression)?;
        match self.program.integer(value.node).map(u32::try_from) {
            Some(Ok(number)) => Ok(number),
            Some(Err(_)) => self.refuse(value.span, "this number must be from 0 to 4294967295"),
            None => self.refuse(value.span, "expected a constant integer"),
        }
    }

    pub(super) fn constness(&self, operand: Operand) -> Constness {
        self.program.nodes[operand.node].constness
    }

    pub(super) fn name(&mut self, name: Identifier) -> Result<Operand> {
        let span = name.span;
        match self.scopes.get(name.name) {
            Some(Symbol::Variable(variable)) => Ok(self.variable_use(variable, span)),
            Some(Symbol::Member(block, index)) => {
                let block = self.variable_use(block, span);
                Ok(self.member(block, index))
            }
            Some(Symbol::Constant(node)) => Ok(self.operand_of(node, span)),
            Some(Symbol::Derived(variable, value)) => {
                let (operand, value) =
                    (self.variable_use(variable, span), self.program.nodes[value].value);
                let node = &mut self.program.nodes[operand.node];
                (node.constness, node.value) = (Constness::Derived, value);
                Ok(operand)
            }
            Some(Symbol::Type(_) | Symbol::Block) => {
                self.refuse(span, "expected a value, found a type")
            }
            Some(Symbol::Function) => self.refuse(span, "expected a value, found a function"),
            Some(Symbol::Failed(reported)) => Err(reported),
            None => self.predeclared(name),
        }
    }

    pub(super) fn variable_use(&mut self, id: VariableId, span: Span) -> Operand {
        let variable = &mut self.program.variables[id];
        variable.is_used = true;
        let (ty, flags) = (variable.ty, variable.qualifiers.flags);
        let operand = self.make(Operation::Variable(id), &[], ty, span);
        self.program.nodes[operand.node].is_non_uniform = flags.contains(Flags::NON_UNIFORM);
        operand
    }

    fn conditional(
        &mut self,
        [test, then, otherwise]: &[Expression; 3],
        span: Span,
    ) -> Result<Operand> {
        let (test, then, otherwise) =
            (self.condition(test)?, self.operand(then)?, self.operand(otherwise)?);
        for side in [then, otherwise].into_iter().filter(|side| side.ty != Type::Void) {
            self.check_readable(side)?;
            self.require_arithmetic(side.ty, side.span)?;
        }
        let (then, otherwise) = self.balance(then, otherwise);
        if then.ty != otherwise.ty {
            return self.mismatch(then.ty, otherwise);
        }
        let is_opaque = self.program.types.has(then.ty, Contents::OPAQUE | Contents::BLOCK);
        self.ensure(!is_opaque, span, "`?:` cannot choose between opaque values or blocks")?;
        if then.ty.is_array() {
            self.require(features::V120, span, "choosing between arrays")?;
        }
        Ok(self.make(Operation::Conditional, &[test, then.node, otherwise.node], then.ty, span))
    }

    fn sequence(&mut self, parts: &[Expression], span: Span) -> Result<Operand> {
        let (last, effects) = parts.split_last().expect("a sequence has parts");
        let mut nodes = effects.iter().map(|part| self.effect(part)).collect::<Result<Vec<_>>>()?;
        let last = self.operand(last)?;
        if last.ty != Type::Void {
            self.check_readable(last)?;
        }
        let is_constant =
            |&node: &NodeId| self.program.nodes[node].constness == Constness::Constant;
        nodes.push(last.node);
        if !self.language.is_since(430, 300) && nodes.iter().all(is_constant) {
            return Ok(last);
        }
        Ok(self.make(Operation::Sequence, &nodes, last.ty, span))
    }
}
