//! The built-in functions that no list of signatures describes.

use spirv::{CooperativeMatrixOperands as Signs, CooperativeMatrixUse as Use, Op};

use super::{Arguments, Nodes};
use crate::check::{Checker, Operand};
use crate::diagnostic::Result;
use crate::language::{Extension, features, with};
use crate::names::Identifier;
use crate::program::{Class, Constness, Cooperative, Length, NodeId, Operation, Storage, Type};
use crate::source::Span;
use crate::syntax::ast::{Expression, ExpressionKind};

impl Checker<'_, '_> {
    /// `None` if the name is not one of them.
    pub(super) fn generic_call(
        &mut self,
        name: Identifier,
        arguments: &[Expression],
        span: Span,
    ) -> Option<Result<Operand>> {
        let check: fn(&mut Self, &[Operand], Span) -> Result<Operand> = match self.text(name.name) {
            "debugPrintfEXT" => return Some(self.print(arguments, span)),
            "coopMatLoad" => {
                |it, arguments, span| it.transfer(Op::CooperativeMatrixLoadKHR, arguments, span)
            }
            "coopMatStore" => {
                |it, arguments, span| it.transfer(Op::CooperativeMatrixStoreKHR, arguments, span)
            }
            "coopMatMulAdd" => Self::multiply_add,
            _ => return None,
        };
        let allowed = self.require(features::COOPERATIVE_MATRIX, name.span, "this function");
        let arguments =
            allowed.and_then(|()| arguments.iter().map(|it| self.operand(it)).collect());
        Some(arguments.and_then(|arguments: Arguments| check(self, &arguments, span)))
    }

    fn print(&mut self, arguments: &[Expression], span: Span) -> Result<Operand> {
        self.require(with(&[Extension::EXT_debug_printf]), span, "`debugPrintfEXT`")?;
        let Some((&Expression { kind: ExpressionKind::Text(format), .. }, values)) =
            arguments.split_first()
        else {
            return self.refuse(span, "the first argument must be a string");
        };
        let mut operands =
            Nodes::from_slice(&[self.program.add(Operation::Text(format), &[], Type::Void)]);
        for value in values {
            operands.push(self.value(value)?.node);
        }
        let set = self.context.names.intern("\"NonSemantic.DebugPrintf\"");
        Ok(self.make(
            Operation::Raw(Some(set), spirv::NonsemanticDebugprintfOp::DebugPrintf as u32),
            &operands,
            Type::Void,
            span,
        ))
    }

    fn transfer(&mut self, op: Op, arguments: &[Operand], span: Span) -> Result<Operand> {
        let &[matrix @ Operand { ty: Type::Cooperative(_), .. }, array, start, stride, layout] =
            arguments
        else {
            return self.refuse(
                span,
                "expected a cooperative matrix, an array, an element, a stride and a layout",
            );
        };
        let element = self.program.types.as_array(array.ty).map(|(element, _)| element);
        let storage = self
            .program
            .root(array.node)
            .map_or(Storage::Buffer, |id| self.program.variables[id].storage);
        let is_plain = |ty: &Type| {
            ty.numeric().is_some_and(|it| !it.is_matrix() && it.scalar.class() != Class::Bool)
        };
        let Some(element) = element
            .filter(is_plain)
            .filter(|_| matches!(storage, Storage::Buffer | Storage::Shared))
        else {
            return self.refuse(
                array.span,
                "expected an array of scalars or vectors, in a buffer or shared",
            );
        };
        let (start, stride) =
            (self.coerce(start, Type::UINT)?.node, self.coerce(stride, Type::UINT)?.node);
        self.ensure(
            self.constness(layout) >= Constness::Specialized,
            layout.span,
            "the layout must be a constant",
        )?;
        let layout = self.coerce(layout, Type::INT)?.node;
        let first = self.make(Operation::Index, &[array.node, start], element, array.span);
        let pointer = self.pointer(first)?;
        if op == Op::CooperativeMatrixStoreKHR {
            self.check_writable(first)?;
            return Ok(self.make(
                Operation::Core(op),
                &[pointer, matrix.node, layout, stride],
                Type::Void,
                span,
            ));
        }
        self.check_readable(first)?;
        self.check_writable(matrix)?;
        let loaded = self.make(Operation::Core(op), &[pointer, layout, stride], matrix.ty, span);
        Ok(Operand { ty: Type::Void, ..self.store(matrix, loaded) })
    }

    fn multiply_add(&mut self, arguments: &[Operand], span: Span) -> Result<Operand> {
        let matrix = |index: usize| self.program.types.as_cooperative(arguments.get(index)?.ty);
        let ([Some(a), Some(b), Some(c)], true) = ([0, 1, 2].map(matrix), arguments.len() <= 4)
        else {
            return self.refuse(span, "expected three cooperative matrices, and perhaps operands");
        };
        let agree = |one: Length, other: Length| {
            one == other || !matches!((one, other), (Length::Fixed(_), Length::Fixed(_)))
        };
        let [[_, m, k, _], [_, depth, n, _], [_, rows, columns, _]] =
            [a, b, c].map(|it| it.parameters);
        self.ensure(
            agree(k, depth) && agree(m, rows) && agree(n, columns),
            span,
            "the matrices' sizes do not agree",
        )?;
        let uses = [(a, Use::MatrixAKHR), (b, Use::MatrixBKHR), (c, Use::MatrixAccumulatorKHR)];
        let are_in_order = uses
            .into_iter()
            .all(|(it, wanted)| agree(it.parameters[3], Length::Fixed(wanted as u32)));
        self.ensure(are_in_order, span, "expected an A matrix, a B matrix and an accumulator")?;
        let given = arguments.get(3).map_or(Some(0), |it| self.program.integer(it.node));
        let Some(given) = given else {
            return self.refuse(arguments[3].span, "the operands must be a constant");
        };
        let signs = [
            (a, Signs::MATRIX_A_SIGNED_COMPONENTS_KHR),
            (b, Signs::MATRIX_B_SIGNED_COMPONENTS_KHR),
            (c, Signs::MATRIX_C_SIGNED_COMPONENTS_KHR | Signs::MATRIX_RESULT_SIGNED_COMPONENTS_KHR),
        ];
        let is_signed = |it: &(Cooperative, Signs)| it.0.scalar.class() == Class::Signed;
        let mask =
            signs.into_iter().filter(is_signed).fold(given as u32, |mask, it| mask | it.1.bits());
        let mut operands: Vec<NodeId> = arguments[..3].iter().map(|it| it.node).collect();
        operands.extend((mask != 0).then(|| self.word(mask)));
        Ok(self.make(
            Operation::Core(Op::CooperativeMatrixMulAddKHR),
            &operands,
            arguments[2].ty,
            span,
        ))
    }
}
