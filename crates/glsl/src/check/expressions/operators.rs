//! Unary and binary operators, which become SPIR-V's instructions here.

use spirv::Op::{self, *};

use crate::check::{Checker, Operand};
use crate::diagnostic::{Result, error};
use crate::language::{Extension, features, with};
use crate::preprocess::Punctuation as P;
use crate::program::{Contents, Numeric, Operation, Scalar, StructId, Type};
use crate::source::Span;
use crate::syntax::ast::Expression;

/// The instruction for components of one type, if the operator takes them.
fn instruction(operator: P, scalar: Scalar) -> Option<Op> {
    let by_class = match operator {
        P::Plus => [FAdd, IAdd, IAdd],
        P::Minus => [FSub, ISub, ISub],
        P::Star => [FMul, IMul, IMul],
        P::Slash => [FDiv, SDiv, UDiv],
        P::Percent => [Nop, SMod, UMod],
        P::And => [Nop, BitwiseAnd, BitwiseAnd],
        P::Or => [Nop, BitwiseOr, BitwiseOr],
        P::Xor => [Nop, BitwiseXor, BitwiseXor],
        P::ShiftLeft => [Nop, ShiftLeftLogical, ShiftLeftLogical],
        P::ShiftRight => [Nop, ShiftRightArithmetic, ShiftRightLogical],
        P::Less => [FOrdLessThan, SLessThan, ULessThan],
        P::Greater => [FOrdGreaterThan, SGreaterThan, UGreaterThan],
        P::LessEqual => [FOrdLessThanEqual, SLessThanEqual, ULessThanEqual],
        P::GreaterEqual => [FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual],
        _ => return None,
    };
    by_class.get(scalar.class() as usize).copied().filter(|&op| op != Nop)
}

impl Checker<'_, '_> {
    pub(super) fn prefix(
        &mut self,
        operator: P,
        operand: &Expression,
        span: Span,
    ) -> Result<Operand> {
        if matches!(operator, P::PlusPlus | P::MinusMinus) {
            return self.step(operator, operand, false);
        }
        let Operand { node, ty, .. } = self.value(operand)?;
        self.require_arithmetic(ty, span)?;
        let operation = match (operator, self.program.types.scalar_of(ty)) {
            (P::Not, _) if ty == Type::BOOL => Operation::Core(LogicalNot),
            (P::Plus, Some(scalar)) if scalar != Scalar::Bool => {
                match self.program.is_place(node) {
                    true => Operation::Sequence,
                    false => return Ok(Operand { node, ty, span }),
                }
            }
            (P::Minus, Some(scalar)) if scalar.is_float() => Operation::Core(FNegate),
            (P::Minus, Some(scalar)) if scalar.is_integer() => Operation::Core(SNegate),
            (P::Tilde, Some(scalar)) if scalar.is_integer() && ty.numeric().is_some() => {
                self.require(features::V130, span, "`~`")?;
                Operation::Core(Not)
            }
            _ => {
                return self.refuse(
                    span,
                    format!("`{}` does not apply to {}", operator.text(), self.spell(ty)),
                );
            }
        };
        Ok(self.make(operation, &[node], ty, span))
    }

    pub(in crate::check) fn binary(
        &mut self,
        operator: P,
        at: Span,
        left: Operand,
        right: Operand,
    ) -> Result<Operand> {
        self.require_arithmetic(left.ty, at)?;
        self.require_arithmetic(right.ty, at)?;
        let is_shift = matches!(operator, P::ShiftLeft | P::ShiftRight);
        if is_shift || matches!(operator, P::Percent | P::And | P::Or | P::Xor) {
            self.require(features::V130, at, format_args!("`{}`", operator.text()))?;
        }
        let (a, b) = if is_shift { (left, right) } else { self.balance(left, right) };
        let result = match (operator, a.ty, b.ty) {
            (P::AndAnd, Type::BOOL, Type::BOOL) => {
                Some(self.apply(Operation::And, a, b, Type::BOOL))
            }
            (P::OrOr, Type::BOOL, Type::BOOL) => Some(self.apply(Operation::Or, a, b, Type::BOOL)),
            (P::XorXor, Type::BOOL, Type::BOOL) => {
                Some(self.apply(Operation::NotEqual, a, b, Type::BOOL))
            }
            (P::Equal, ..) => self.equality(Operation::Equal, a, b),
            (P::NotEqual, ..) => self.equality(Operation::NotEqual, a, b),
            (_, Type::Numeric(first), Type::Numeric(second)) => {
                self.numeric(operator, (a, first), (b, second))
            }
            (P::Plus | P::Minus, Type::Reference(block), _) => {
                self.move_reference(operator, block, a, b)?
            }
            (P::Plus, _, Type::Reference(block)) => self.move_reference(operator, block, b, a)?,
            _ => self.cooperative_operator(operator, a, b),
        };
        result.map(|it| Operand { span: left.span.to(right.span), ..it }).ok_or_else(|| {
            let (text, left, right) = (operator.text(), self.spell(left.ty), self.spell(right.ty));
            let is_vector =
                a.ty == b.ty && a.ty.numeric().is_some_and(|it| it.parts() == it.count());
            let compares =
                matches!(operator, P::Less | P::Greater | P::LessEqual | P::GreaterEqual);
            let help = (compares && is_vector)
                .then(|| "compare vectors with `lessThan` and the like".into());
            self.context
                .reports
                .add(error(at, format!("`{text}` does not apply to {left} and {right}")).help(help))
        })
    }

    fn apply(&mut self, operation: Operation, left: Operand, right: Operand, ty: Type) -> Operand {
        self.make(operation, &[left.node, right.node], ty, left.span)
    }

    fn equality(&mut self, operation: Operation, left: Operand, right: Operand) -> Option<Operand> {
        let contents = self.program.types.contents(left.ty);
        let never = Contents::OPAQUE
            | Contents::BLOCK
            | Contents::REFERENCE
            | Contents::COOPERATIVE
            | Contents::INTRINSIC
            | Contents::SPECIALIZED;
        let is_too_new = contents.contains(Contents::ARRAY) && !self.allows(features::V120);
        (left.ty == right.ty && !contents.intersects(never) && !is_too_new)
            .then(|| self.apply(operation, left, right, Type::BOOL))
    }

    fn numeric(
        &mut self,
        operator: P,
        (left, a): (Operand, Numeric),
        (right, b): (Operand, Numeric),
    ) -> Option<Operand> {
        let op = instruction(operator, a.scalar)?;
        let ty = match operator {
            P::ShiftLeft | P::ShiftRight => {
                (b.scalar.is_integer() && (b.is_scalar() || a.rows == b.rows)).then_some(left.ty)?
            }
            _ if a.scalar != b.scalar => return None,
            P::Less | P::Greater | P::LessEqual | P::GreaterEqual => {
                (a.is_scalar() && b.is_scalar()).then_some(Type::BOOL)?
            }
            P::Star if op == FMul && (a != b || a.is_matrix()) => {
                return self.product((left, a), (right, b));
            }
            _ if a == b || b.is_scalar() => left.ty,
            _ => a.is_scalar().then_some(right.ty)?,
        };
        let (left, right) = (self.spread(left, ty), self.spread(right, ty));
        Some(self.apply(Operation::Core(op), left, right, ty))
    }

    /// Of floats, where it is not component by component.
    fn product(
        &mut self,
        (left, a): (Operand, Numeric),
        (right, b): (Operand, Numeric),
    ) -> Option<Operand> {
        let scaling = |it: Numeric| {
            Operation::Core(if it.is_matrix() { MatrixTimesScalar } else { VectorTimesScalar })
        };
        let (op, shape) = match (a.is_matrix(), b.is_matrix()) {
            _ if b.is_scalar() => return Some(self.apply(scaling(a), left, right, left.ty)),
            _ if a.is_scalar() => {
                let product = self.apply(scaling(b), right, left, right.ty);
                return Some(self.after(left, product));
            }
            (false, true) if a.rows == b.rows => {
                (VectorTimesMatrix, Numeric { rows: b.columns, ..a })
            }
            (true, false) if a.columns == b.rows => {
                (MatrixTimesVector, Numeric { columns: 1, ..a })
            }
            (true, true) if a.columns == b.rows => {
                (MatrixTimesMatrix, Numeric { columns: b.columns, ..a })
            }
            _ => return None,
        };
        Some(self.apply(Operation::Core(op), left, right, Type::Numeric(shape)))
    }

    /// Keeps the order of evaluation, where an instruction takes its operands in another.
    pub(in crate::check) fn after(&mut self, first: Operand, result: Operand) -> Operand {
        match self.program.nodes[first.node].value {
            Some(_) => result,
            None => self.apply(Operation::Sequence, first, result, result.ty),
        }
    }

    /// A reference plus or minus a count of blocks, or the count between two references.
    pub(super) fn move_reference(
        &mut self,
        operator: P,
        block: StructId,
        reference: Operand,
        other: Operand,
    ) -> Result<Option<Operand>> {
        let is_difference = operator == P::Minus && other.ty == reference.ty;
        if !is_difference && !other.ty.is_integer_scalar() {
            return Ok(None);
        }
        let (types, span) = (&self.program.types, reference.span);
        let (size, is_sized) =
            (types.referent_size(block), !types.has(Type::Struct(block), Contents::UNSIZED));
        self.require(with(&[Extension::EXT_buffer_reference2]), span, "arithmetic on references")?;
        self.ensure(is_sized && size > 0, span, "this reference's block has no size to count by")?;
        let (address, signed) = (Type::scalar(Scalar::U64), Type::scalar(Scalar::I64));
        let ty = if is_difference { signed } else { address };
        let size = self.program.constant(ty, &[size]);
        let (size, start) = (self.operand_of(size, span), self.convert(reference, address));
        let other = self.convert(other, address);
        Ok(Some(if is_difference {
            let bytes = self.apply(Operation::Core(ISub), start, other, signed);
            self.apply(Operation::Core(SDiv), bytes, size, signed)
        } else {
            let bytes = self.apply(Operation::Core(IMul), other, size, address);
            let moved = self.apply(
                Operation::Core(if operator == P::Plus { IAdd } else { ISub }),
                start,
                bytes,
                address,
            );
            self.convert(moved, reference.ty)
        }))
    }

    fn cooperative_operator(
        &mut self,
        operator: P,
        left: Operand,
        right: Operand,
    ) -> Option<Operand> {
        let types = &self.program.types;
        let (matrix, other) =
            if types.as_cooperative(left.ty).is_some() { (left, right) } else { (right, left) };
        let scalar = types.as_cooperative(matrix.ty)?.scalar;
        if left.ty == right.ty && matches!(operator, P::Plus | P::Minus | P::Star | P::Slash) {
            return Some(self.apply(
                Operation::Core(instruction(operator, scalar)?),
                left,
                right,
                left.ty,
            ));
        }
        (operator == P::Star && other.ty == Type::scalar(scalar)).then(|| {
            let product = self.apply(Operation::Core(MatrixTimesScalar), matrix, other, matrix.ty);
            self.after(left, product)
        })
    }
}
