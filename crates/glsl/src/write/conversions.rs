//! Conversions and constructors.

use spirv::Op;

use super::Writer;
use super::module::{Id, Words};
use crate::program::{Class, Contents, NodeId, Numeric, Operation, Scalar, Swizzle, Type};

impl Writer<'_> {
    pub(super) fn convert(&mut self, value: Id, from: Type, to: Type) -> Id {
        let types = &self.program.types;
        let op = match (from, to, types.scalar_of(from).zip(types.scalar_of(to))) {
            _ if from == to => return value,
            (Type::Numeric(source), Type::Numeric(target), _) if source.is_matrix() => {
                return self.by_column(target, &[value], source.part(), |it, column| {
                    it.convert(column[0], source.part(), target.part())
                });
            }
            (.., Some((source, target))) => {
                return self.convert_components(value, from, source, target);
            }
            (Type::Reference(_), Type::Numeric(it), _) if it.is_scalar() => Op::ConvertPtrToU,
            (Type::Numeric(it), Type::Reference(_), _) if it.is_scalar() => Op::ConvertUToPtr,
            _ => Op::Bitcast,
        };
        self.emit(op, to, &[value])
    }

    /// `shape` is a scalar, a vector or a cooperative matrix.
    fn convert_components(&mut self, value: Id, shape: Type, from: Scalar, to: Scalar) -> Id {
        let with = |scalar| shape.numeric().map_or(shape, |it| it.with_scalar(scalar));
        let apply = |writer: &mut Self, op, scalar, operands: &[Id]| {
            let ty = match shape {
                Type::Cooperative(index) => writer.cooperative(index, scalar),
                _ => writer.ty(with(scalar)),
            };
            // Storage alone allows only a change of width.
            if writer.is_specializing || !matches!(op, Op::FConvert | Op::SConvert | Op::UConvert) {
                writer.computed |= Contents::of(from) | Contents::of(to);
            }
            writer.emit_typed(op, ty, operands)
        };
        let op = match (from.class(), to.class()) {
            (Class::Bool, _) => {
                let operands = [value, self.filled(with(to), 1), self.filled(with(to), 0)];
                return apply(self, Op::Select, to, &operands);
            }
            (class, Class::Bool) => {
                let operands = [value, self.filled(shape, 0)];
                return apply(
                    self,
                    if class == Class::Float { Op::FUnordNotEqual } else { Op::INotEqual },
                    to,
                    &operands,
                );
            }
            (Class::Float, Class::Float) => Op::FConvert,
            (Class::Float, Class::Signed) => Op::ConvertFToS,
            (Class::Float, _) => Op::ConvertFToU,
            (Class::Signed, Class::Float) => Op::ConvertSToF,
            (_, Class::Float) => Op::ConvertUToF,
            // A specialisation constant has no bit cast, and at first had no extension with zeros.
            _ if from.bits() == to.bits() && self.is_specializing => {
                let operands = [value, self.filled(shape, 0)];
                return apply(self, Op::IAdd, to, &operands);
            }
            (Class::Unsigned, _) if self.is_specializing && !self.is_since(4) => {
                let count = self.program.types.scalars(shape) as usize;
                let mask = self.constant(with(to), &[from.mask() & to.mask(); 4][..count]);
                let operands = [apply(self, Op::SConvert, to, &[value]), mask];
                return apply(self, Op::BitwiseAnd, to, &operands);
            }
            _ if from.bits() == to.bits() => Op::Bitcast,
            (Class::Signed, _) => Op::SConvert,
            (_, Class::Unsigned) => Op::UConvert,
            _ => {
                let unsigned = to.with_class(Class::Unsigned);
                let resized = apply(self, Op::UConvert, unsigned, &[value]);
                return self.convert_components(resized, with(unsigned), unsigned, to);
            }
        };
        apply(self, op, to, &[value])
    }

    /// A matrix whose every column is made from that column of some others.
    pub(super) fn by_column(
        &mut self,
        result: Numeric,
        matrices: &[Id],
        column: Type,
        mut make: impl FnMut(&mut Self, &[Id]) -> Id,
    ) -> Id {
        let mut columns = Words::new();
        for index in 0..result.columns.into() {
            let parts: Words = matrices
                .iter()
                .map(|&it| self.emit(Op::CompositeExtract, column, &[it, index]))
                .collect();
            columns.push(make(self, &parts));
        }
        self.emit(Op::CompositeConstruct, Type::Numeric(result), &columns)
    }

    pub(super) fn shuffle(&mut self, vector: Id, swizzle: Swizzle, ty: Type) -> Id {
        self.computed |= self.program.types.contents(ty);
        let components = swizzle.components().iter().map(|&at| at.into());
        match swizzle.components() {
            &[only] => self.emit(Op::CompositeExtract, ty, &[vector, only.into()]),
            _ => self.emit(
                Op::VectorShuffle,
                ty,
                &[vector, vector].into_iter().chain(components).collect::<Words>(),
            ),
        }
    }

    /// Also for a cooperative matrix, which is made from one component.
    pub(super) fn splat(&mut self, scalar: Id, ty: Type) -> Id {
        let (part, count) = match ty {
            Type::Numeric(shape) if shape.is_scalar() => return scalar,
            Type::Numeric(shape) => (self.splat(scalar, shape.part()), shape.parts()),
            _ => (scalar, 1),
        };
        self.emit(Op::CompositeConstruct, ty, &[part; 4][..count.into()])
    }

    pub(super) fn construct(&mut self, operands: &[NodeId], ty: Type) -> Id {
        let values: Words = operands.iter().map(|&it| self.value(it)).collect();
        let types = || operands.iter().map(|&it| self.program.nodes[it].ty);
        let is_direct = |shape: &Numeric| {
            types().all(|it| it == shape.part()) || !shape.is_matrix() && !self.is_specializing
        };
        let Some(shape) = ty.numeric().filter(|shape| !is_direct(shape)) else {
            return self.emit(Op::CompositeConstruct, ty, &values);
        };
        let (mut scalars, program) = (Words::new(), self.program);
        for (value, &operand) in values.into_iter().zip(operands) {
            match program.types.parts(program.nodes[operand].ty) {
                0 => scalars.push(value),
                count => scalars.extend((0..count).map(|at| {
                    self.emit(Op::CompositeExtract, Type::scalar(shape.scalar), &[value, at])
                })),
            }
        }
        self.assemble(shape, &scalars)
    }

    fn assemble(&mut self, shape: Numeric, scalars: &[Id]) -> Id {
        let column = Type::vector(shape.scalar, shape.rows);
        let columns: Words = scalars
            .chunks(shape.rows.into())
            .map(|it| self.emit(Op::CompositeConstruct, column, it))
            .collect();
        if shape.is_matrix() {
            self.emit(Op::CompositeConstruct, Type::Numeric(shape), &columns)
        } else {
            columns[0]
        }
    }

    /// For [`Operation::Diagonal`] and [`Operation::Resize`].
    pub(super) fn matrix_from(
        &mut self,
        operation: Operation,
        value: Id,
        from: Numeric,
        shape: Numeric,
    ) -> Id {
        let scalar = Type::scalar(shape.scalar);
        let element = |index: u8| match (index / shape.rows, index % shape.rows) {
            (column, row) if operation == Operation::Diagonal && column == row => value,
            (column, row)
                if operation == Operation::Resize && column < from.columns && row < from.rows =>
            {
                self.emit(Op::CompositeExtract, scalar, &[value, column.into(), row.into()])
            }
            (column, row) => self.filled(scalar, (column == row).into()),
        };
        let scalars: Words = (0..shape.count()).map(element).collect();
        self.assemble(shape, &scalars)
    }

    pub(super) fn compare(&mut self, is_equal: bool, [left, right]: [Id; 2], ty: Type) -> Id {
        let pick = |equal, unequal| if is_equal { equal } else { unequal };
        if let Some(shape) = ty.numeric().filter(|it| !it.is_matrix()) {
            let op = match shape.scalar.class() {
                Class::Float => pick(Op::FOrdEqual, Op::FUnordNotEqual),
                Class::Bool => pick(Op::LogicalEqual, Op::LogicalNotEqual),
                _ => pick(Op::IEqual, Op::INotEqual),
            };
            let each = self.emit(op, shape.with_scalar(Scalar::Bool), &[left, right]);
            return if shape.is_scalar() {
                each
            } else {
                self.emit(pick(Op::All, Op::Any), Type::BOOL, &[each])
            };
        }
        let mut so_far = None;
        for index in 0..self.parts(ty) {
            let part = self.program.types.part(ty, index);
            let parts =
                [left, right].map(|whole| self.emit(Op::CompositeExtract, part, &[whole, index]));
            let this = self.compare(is_equal, parts, part);
            so_far = Some(so_far.map_or(this, |it| {
                self.emit(pick(Op::LogicalAnd, Op::LogicalOr), Type::BOOL, &[it, this])
            }));
        }
        so_far.unwrap_or(left)
    }
}
