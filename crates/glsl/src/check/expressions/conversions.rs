//! Implicit conversions.

use crate::check::{Checker, Operand};
use crate::diagnostic::{Result, error};
use crate::language::Extension::*;
use crate::language::{Gate, Language, NEVER, features, since};
use crate::program::{Class, Operation, Scalar, Type};

/// Which conversions a language makes unasked.
#[derive(Clone, Copy)]
pub struct Conversions<'a>(&'a Language);

impl<'a> Conversions<'a> {
    pub fn of(language: &'a Language) -> Self {
        Self(language)
    }

    pub fn are_explicit_types(self) -> bool {
        self.0.allows(features::EXPLICIT_TYPES)
    }

    /// Whether several overloads that all need conversions are ranked, rather than ambiguous.
    pub fn are_ranked(self) -> bool {
        const RANKED: Gate = since(400, NEVER).or(&[
            ARB_gpu_shader5,
            MESA_shader_integer_functions,
            EXT_shader_implicit_conversions,
        ]);
        self.0.allows(RANKED) || self.are_explicit_types()
    }

    pub fn allow(self, from: Scalar, to: Scalar) -> bool {
        use Class::*;
        if from == to {
            return true;
        }
        let loses_nothing = match (from.class(), to.class()) {
            (Bool, _) | (_, Bool) | (Float, Signed | Unsigned) => false,
            (Signed, Unsigned) | (Signed | Unsigned, Float) => from.bits() <= to.bits(),
            _ => from.bits() < to.bits(),
        };
        loses_nothing
            && (self.are_explicit_types() || self.0.allows(features::arithmetic(from)))
            && match (from, to) {
                (Scalar::I32, Scalar::U32) => self.are_ranked(),
                (Scalar::U32, Scalar::I64) => self.are_explicit_types(),
                _ => self.0.is_since(120, NEVER) || self.are_ranked(),
            }
    }
}

impl Checker<'_, '_> {
    pub(in crate::check) fn converts(&self, from: Type, to: Type) -> bool {
        match (from, to) {
            (Type::Numeric(from), Type::Numeric(wanted)) => {
                from.with_scalar(wanted.scalar) == to
                    && Conversions::of(&self.language).allow(from.scalar, wanted.scalar)
            }
            _ => from == to,
        }
    }

    /// With no check that it may be.
    pub(in crate::check) fn convert(&mut self, value: Operand, ty: Type) -> Operand {
        if value.ty == ty {
            value
        } else {
            self.make(Operation::Convert, &[value.node], ty, value.span)
        }
    }

    /// A scalar, a vector or a matrix, with other components.
    pub(in crate::check) fn convert_components(
        &mut self,
        value: Operand,
        scalar: Scalar,
    ) -> Operand {
        self.convert(value, value.ty.numeric().map_or(value.ty, |it| it.with_scalar(scalar)))
    }

    pub(in crate::check) fn coerce(&mut self, value: Operand, ty: Type) -> Result<Operand> {
        if self.converts(value.ty, ty) {
            Ok(self.convert(value, ty))
        } else {
            self.mismatch(ty, value)
        }
    }

    #[cold]
    pub(in crate::check) fn mismatch<T>(&mut self, expected: Type, found: Operand) -> Result<T> {
        let shapes = expected.numeric().zip(found.ty.numeric());
        let name = self.program.types.spell(expected, &self.context.names);
        let help = shapes.filter(|(to, from)| from.with_scalar(to.scalar) == expected);
        let report =
            error(found.span, format!("expected `{name}`, found {}", self.spell(found.ty)));
        self.fail(report.help(help.map(|_| format!("convert it with `{name}(...)`"))))
    }

    /// Gives two operands components of one type, if either's convert to the other's.
    pub(super) fn balance(&mut self, left: Operand, right: Operand) -> (Operand, Operand) {
        let rules = Conversions::of(&self.language);
        match (left.ty.numeric(), right.ty.numeric()) {
            (Some(from), Some(to)) if rules.allow(from.scalar, to.scalar) => {
                (self.convert_components(left, to.scalar), right)
            }
            (Some(to), Some(from)) if rules.allow(from.scalar, to.scalar) => {
                (left, self.convert_components(right, to.scalar))
            }
            _ => (left, right),
        }
    }

    /// A scalar, as each component of something of the shape of `ty`. Anything else stays as it is.
    pub(in crate::check) fn spread(&mut self, value: Operand, ty: Type) -> Operand {
        match (value.ty.numeric(), ty.numeric()) {
            (Some(own), Some(shape)) if own.is_scalar() && !shape.is_scalar() => self.make(
                Operation::Splat,
                &[value.node],
                shape.with_scalar(own.scalar),
                value.span,
            ),
            _ => value,
        }
    }
}
