//! Constructors.

use smallvec::SmallVec;
use spirv::Op;

use crate::check::{Checker, Operand};
use crate::diagnostic::Result;
use crate::language::{Extension, features, since, with};
use crate::program::{
    Contents, Image, ImageKind, Length, NodeId, Numeric, Operation, Scalar, Type,
};
use crate::source::Span;

const ADDRESS: Type = Type::scalar(Scalar::U64);
const HALVES: Type = Type::vector(Scalar::U32, 2);

impl Checker<'_, '_> {
    pub(in crate::check) fn construct(
        &mut self,
        ty: Type,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        match (ty, arguments) {
            (_, []) => self.refuse(span, "a constructor needs arguments"),
            (Type::Array(_), _) => {
                self.require(features::V120, span, "constructing an array")?;
                self.aggregate(ty, arguments, span)
            }
            (Type::Struct(_), _) => self.aggregate(ty, arguments, span),
            (Type::Reference(_), &[only]) if matches!(only.ty, Type::Reference(_) | ADDRESS) => {
                Ok(self.converted(only, ty))
            }
            (ADDRESS, &[only @ Operand { ty: Type::Reference(_), .. }]) => {
                Ok(self.converted(only, ty))
            }
            (Type::Reference(_), &[only @ Operand { ty: HALVES, .. }])
            | (HALVES, &[only @ Operand { ty: Type::Reference(_), .. }]) => {
                self.require(
                    with(&[Extension::EXT_buffer_reference_uvec2]),
                    span,
                    "a reference as a `uvec2`",
                )?;
                Ok(self.converted(only, ty))
            }
            (Type::AccelerationStructure, &[only @ Operand { ty: ADDRESS | HALVES, .. }]) => {
                Ok(self.make(
                    Operation::Core(Op::ConvertUToAccelerationStructureKHR),
                    &[only.node],
                    ty,
                    span,
                ))
            }
            (Type::Numeric(shape), _) => self.construct_numeric(shape, arguments, span),
            (Type::Image(image @ Image { kind: ImageKind::Combined, .. }), &[texture, sampler])
                if texture.ty
                    == Type::Image(Image {
                        kind: ImageKind::Texture,
                        is_shadow: false,
                        ..image
                    })
                    && matches!(sampler.ty, Type::Sampler { .. }) =>
            {
                Ok(self.make(
                    Operation::Core(Op::SampledImage),
                    &[texture.node, sampler.node],
                    ty,
                    span,
                ))
            }
            (Type::Cooperative(index), &[only]) => {
                let matrix = self.program.types.cooperative[index as usize];
                let other = self.program.types.as_cooperative(only.ty);
                if other.is_some_and(|other| other.parameters == matrix.parameters) {
                    Ok(self.converted(only, ty))
                } else if only.ty.numeric().is_some_and(Numeric::is_scalar) {
                    let component = self.convert(only, Type::scalar(matrix.scalar));
                    Ok(self.make(Operation::Splat, &[component.node], ty, span))
                } else {
                    self.cannot_construct(ty, arguments, span)
                }
            }
            _ => self.cannot_construct(ty, arguments, span),
        }
    }

    fn cannot_construct(&mut self, ty: Type, arguments: &[Operand], span: Span) -> Result<Operand> {
        self.refuse(
            span,
            format!("{} cannot be made from {}", self.spell(ty), self.spell_arguments(arguments)),
        )
    }

    /// The result is never a place, even if nothing needs converting.
    fn converted(&mut self, value: Operand, ty: Type) -> Operand {
        match value.ty == ty && self.program.is_place(value.node) {
            true => self.make(Operation::Convert, &[value.node], ty, value.span),
            false => self.convert(value, ty),
        }
    }

    /// Something with one argument for each part. An array with no size takes it from them.
    pub(super) fn aggregate(
        &mut self,
        mut ty: Type,
        parts: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        if let Some((element, length)) = self.program.types.as_array(ty) {
            let element = self.sized_like(element, parts[0].ty);
            let length =
                if length == Length::Unsized { Length::Fixed(parts.len() as u32) } else { length };
            ty = self.program.types.array(element, length);
        }
        let types = &self.program.types;
        if types.has(ty, Contents::OPAQUE | Contents::SPECIALIZED) {
            return self.refuse(span, format!("{} cannot be constructed", self.spell(ty)));
        } else if types.parts(ty) as usize != parts.len() {
            let (wanted, given) = (types.parts(ty), parts.len());
            return self.refuse(
                span,
                format!("{} has {wanted} parts, but {given} are given", self.spell(ty)),
            );
        }
        self.require_arithmetic(ty, span)?;
        let coerce =
            |(index, &part)| Ok(self.coerce(part, self.program.types.part(ty, index))?.node);
        let nodes = (0..).zip(parts).map(coerce).collect::<Result<Vec<_>>>()?;
        Ok(self.make(Operation::Construct, &nodes, ty, span))
    }

    /// `ty`, with each size that it lacks taken from `model`.
    pub(in crate::check) fn sized_like(&mut self, ty: Type, model: Type) -> Type {
        let types = &self.program.types;
        let Some(((element, own), (inner, other))) = types.as_array(ty).zip(types.as_array(model))
        else {
            return ty;
        };
        let element = self.sized_like(element, inner);
        self.program.types.array(element, if own == Length::Unsized { other } else { own })
    }

    fn construct_numeric(
        &mut self,
        shape: Numeric,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let ty = Type::Numeric(shape);
        let Some(shapes) =
            arguments.iter().map(|it| it.ty.numeric()).collect::<Option<SmallVec<[_; 4]>>>()
        else {
            return self.cannot_construct(ty, arguments, span);
        };
        let operation = match shapes[..] {
            [only] if only.with_scalar(shape.scalar) == ty => {
                return Ok(self.converted(arguments[0], ty));
            }
            [only] if only.is_scalar() && shape.is_matrix() => Operation::Diagonal,
            [only] if only.is_scalar() => Operation::Splat,
            _ if !shape.is_matrix() || !shapes.iter().any(|it| it.is_matrix()) => {
                let parts = self.leading_components(shape, arguments, span)?;
                return Ok(match parts[..] {
                    [only] if self.program.nodes[only].ty == ty => {
                        self.converted(self.operand_of(only, span), ty)
                    }
                    _ => self.make(Operation::Construct, &parts, ty, span),
                });
            }
            [_] => {
                self.require(since(120, 100), span, "making a matrix from another")?;
                Operation::Resize
            }
            _ => {
                return self.refuse(span, "a matrix that is made from a matrix takes nothing else");
            }
        };
        let only = self.convert_components(arguments[0], shape.scalar);
        Ok(self.make(operation, &[only.node], ty, span))
    }

    /// Scalars and vectors with just as many components as `shape`, and of its type.
    fn leading_components(
        &mut self,
        shape: Numeric,
        arguments: &[Operand],
        span: Span,
    ) -> Result<SmallVec<[NodeId; 4]>> {
        let (mut parts, mut wanted) = (SmallVec::new(), shape.count());
        for &argument in arguments {
            self.ensure(wanted > 0, argument.span, "the constructor has no use for this argument")?;
            let own = argument.ty.numeric().expect("the arguments have been checked");
            for column in 0..own.columns.min(wanted.div_ceil(own.rows)) {
                let mut part = argument;
                if own.is_matrix() {
                    let index = self.program.number(Scalar::I32, column.into());
                    part = self.make(Operation::Index, &[argument.node, index], own.part(), span);
                }
                if own.rows > wanted {
                    part = self.components(part, own, 0..wanted);
                }
                wanted -= own.rows.min(wanted);
                parts.push(self.convert_components(part, shape.scalar).node);
            }
        }
        if wanted > 0 {
            let (ty, count) = (self.spell(Type::Numeric(shape)), shape.count());
            return self.refuse(
                span,
                format!("{ty} has {count} components, but {} are given", count - wanted),
            );
        }
        Ok(parts)
    }
}
