//! Types, as declarations spell them.

use rustc_hash::FxHashMap;
use spirv::Dim;

use super::layouts::Sites;
use super::qualifiers::Declared;
use crate::check::Checker;
use crate::check::scopes::Symbol;
use crate::diagnostic::{Result, unsupported};
use crate::language::{Stages, features};
use crate::names::{Identifier, Name};
use crate::program::{
    Constness, Contents, Cooperative, Flags, Image, ImageKind, Length, Member, Scalar, StructId,
    Type,
};
use crate::source::Span;
use crate::syntax::ast::{
    ArraySize, BaseType, Expression, ExpressionKind, TypeSpecifier, Variables,
};

/// The most [`crate::program::Struct::weight`].
const MAX_WEIGHT: u64 = 1 << 18;
const MAX_MEMBERS: usize = 16383;
/// The most [`crate::program::Types::depth`]. The SPIR-V reader takes that, and a matrix.
const MAX_DEPTH: u32 = 60;

impl Checker<'_, '_> {
    pub(super) fn type_of(&mut self, specifier: &TypeSpecifier) -> Result<Type> {
        let span = specifier.span;
        let base = match &specifier.base {
            &BaseType::BuiltIn(ty) => ty,
            &BaseType::Named(name) => match self.scopes.get(name) {
                Some(Symbol::Type(ty)) => ty,
                Some(Symbol::Failed(reported)) => return Err(reported),
                Some(_) => {
                    return self.refuse(span, format!("`{}` is not a type", self.text(name)));
                }
                None => return self.undeclared(Identifier { name, span }),
            },
            BaseType::Struct(name, members) => {
                let defined = self.structure(*name, members, span);
                defined.inspect_err(|&reported| {
                    name.iter().for_each(|&it| self.excuse(it, reported))
                })?
            }
            BaseType::CooperativeMatrix(parameters) => self.cooperative_matrix(parameters, span)?,
            BaseType::Intrinsic(arguments) => {
                let instruction = self.raw_instruction(arguments, span)?;
                let ty = self.program.types.intrinsic(instruction);
                self.check_depth(ty, span)?
            }
        };
        if !specifier.sizes.is_empty() {
            self.require(features::V120, span, "an array's size after its type")?;
        }
        self.with_sizes(base, &specifier.sizes)
    }

    /// The type that an expression names, if it names one.
    pub(in crate::check) fn as_type(&mut self, expression: &Expression) -> Result<Option<Type>> {
        let (mut base, mut sizes) = (expression, Vec::new());
        while let ExpressionKind::Index(inner, length) = &base.kind {
            sizes.push(length.as_deref());
            base = inner;
        }
        let element = match &base.kind {
            ExpressionKind::Type(specifier) => self.type_of(specifier)?,
            &ExpressionKind::Name(name) => match self.scopes.get(name) {
                Some(Symbol::Type(ty)) => ty,
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        sizes
            .into_iter()
            .try_fold(element, |ty, length| self.array_of(ty, length, expression.span))
            .map(Some)
    }

    /// The first size is the outermost.
    pub(super) fn with_sizes(&mut self, element: Type, sizes: &[ArraySize]) -> Result<Type> {
        sizes
            .iter()
            .rev()
            .try_fold(element, |ty, size| self.array_of(ty, size.length.as_ref(), size.span))
    }

    fn array_of(&mut self, element: Type, length: Option<&Expression>, span: Span) -> Result<Type> {
        self.ensure(element != Type::Void, span, "there are no arrays of `void`")?;
        if element.is_array() {
            self.require(features::ARRAYS_OF_ARRAYS, span, "an array of arrays")?;
        }
        let length = length.map(|it| self.length_of(it, 1)).transpose()?.unwrap_or(Length::Unsized);
        let ty = self.program.types.array(element, length);
        self.check_depth(ty, span)
    }

    fn check_depth(&mut self, ty: Type, span: Span) -> Result<Type> {
        match self.program.types.depth(ty) <= MAX_DEPTH {
            true => Ok(ty),
            false => self.fail(unsupported(span, format!("a type nested over {MAX_DEPTH} deep"))),
        }
    }

    fn length_of(&mut self, expression: &Expression, least: u32) -> Result<Length> {
        let value = self.value(expression)?;
        let scalar = value.ty.numeric().filter(|_| value.ty.is_integer_scalar());
        let number = scalar
            .zip(self.program.value(value.node))
            .map(|(it, bits)| it.scalar.to_whole(bits[0]));
        match (number, self.constness(value)) {
            // The default may be of no use, if it is always specialised.
            (Some(number), Constness::Specialized) => {
                Ok(Length::Specialized(value.node, number.clamp(0, i32::MAX.into()) as u32))
            }
            (Some(number), Constness::Constant)
                if (least.into()..=i32::MAX.into()).contains(&number) =>
            {
                Ok(Length::Fixed(number as u32))
            }
            (Some(number), Constness::Constant) => {
                self.refuse(value.span, format!("{number} cannot be a size"))
            }
            _ => self.refuse(value.span, "expected a constant integer"),
        }
    }

    fn cooperative_matrix(&mut self, parameters: &[Expression], span: Span) -> Result<Type> {
        let [component, scope, rows, columns, purpose] = parameters else {
            return self.refuse(span, "expected `coopmat<type, scope, rows, columns, use>`");
        };
        let shape = self.as_type(component)?.and_then(Type::numeric);
        let Some(shape) = shape.filter(|it| it.is_scalar() && it.scalar != Scalar::Bool) else {
            return self.refuse(component.span, "expected the type of a number");
        };
        let parameters = [
            self.length_of(scope, 1)?,
            self.length_of(rows, 1)?,
            self.length_of(columns, 1)?,
            self.length_of(purpose, 0)?,
        ];
        self.ensure(parameters[3].get() <= Some(2), purpose.span, "this is not a matrix's use")?;
        self.use_vulkan_memory_model(span)?;
        Ok(self.program.types.cooperative(Cooperative { scalar: shape.scalar, parameters }))
    }

    fn structure(
        &mut self,
        name: Option<Identifier>,
        declarations: &[Variables],
        span: Span,
    ) -> Result<Type> {
        let members = self.members(declarations, |checker, declared, member| {
            declared
                .storage_word
                .map_or(Ok(()), |word| checker.misplaced(word, "a structure's member"))?;
            member.qualifiers = checker.resolve(
                declared,
                Flags::PRECISE,
                Sites::empty(),
                "a structure's member",
            )?;
            checker.ensure(
                !checker.program.types.has(member.ty, Contents::UNSIZED),
                member.name.span,
                "this array needs a size",
            )
        })?;
        let own_name = name.map(|it| it.name).unwrap_or_default();
        let id = self.program.types.structure(own_name, members);
        self.check_size(id, span)?;
        // The functions of another file may take it, and must find it the same.
        let types = &self.program.types;
        let is_same = |&other: &StructId| {
            types[other].name == own_name
                && !types[other].is_block
                && types.are_alike(Type::Struct(other), Type::Struct(id))
        };
        let is_shared =
            self.earlier_functions + self.earlier_globals > 0 && self.scopes.is_global();
        let ty = Type::Struct(
            is_shared.then(|| types.structs.keys().find(is_same)).flatten().unwrap_or(id),
        );
        name.map_or(Ok(()), |name| self.declare(name, Symbol::Type(ty))).map(|()| ty)
    }

    pub(super) fn check_size(&mut self, id: StructId, span: Span) -> Result {
        if self.program.types[id].weight > MAX_WEIGHT {
            let what =
                format!("a structure of over {MAX_WEIGHT} members, with all that they nest,");
            return self.fail(unsupported(span, what));
        }
        self.check_depth(Type::Struct(id), span).map(drop)
    }

    /// Of a structure or a block. `complete` checks each, and gives it its qualifiers.
    pub(super) fn members(
        &mut self,
        declarations: &[Variables],
        mut complete: impl FnMut(&mut Self, &Declared, &mut Member) -> Result,
    ) -> Result<Vec<Member>> {
        let (mut members, mut names) = (Vec::new(), FxHashMap::default());
        for Variables { qualifiers, ty, declarators } in declarations {
            let is_allowed =
                !matches!(ty.base, BaseType::Struct(..)) || !self.language.is_since(120, 0);
            self.ensure(
                is_allowed,
                ty.span,
                "a structure cannot be defined inside another, or in a block",
            )?;
            let (declared, base) = (self.qualifiers(qualifiers)?, self.type_of(ty)?);
            self.check_precision(&declared, base, ty.span)?;
            for declarator in declarators {
                let (name, ty) = (declarator.name, self.with_sizes(base, &declarator.sizes)?);
                self.ensure(ty != Type::Void, name.span, "a member cannot be `void`")?;
                self.ensure(
                    !self.program.types.has(ty, Contents::RAY_QUERY),
                    name.span,
                    "a member cannot be a ray query",
                )?;
                if let Some(first) = names.insert(name.name, name.span) {
                    return self.fail(self.declared_twice(name, first));
                } else if members.len() == MAX_MEMBERS {
                    return self
                        .fail(unsupported(name.span, format!("more than {MAX_MEMBERS} members")));
                }
                let mut member = Member::new(name, ty);
                complete(self, &declared, &mut member)?;
                members.push(member);
            }
        }
        Ok(members)
    }

    /// The type whose default precision applies to `ty`, if it can have a precision.
    fn precision_class(&self, ty: Type) -> Option<Type> {
        match self.program.types.innermost(ty) {
            Type::Numeric(it) if it.scalar == Scalar::F32 => Some(Type::FLOAT),
            Type::Numeric(it) => (it.scalar != Scalar::Bool).then_some(Type::INT),
            Type::Void | Type::Struct(_) | Type::Reference(_) => None,
            opaque => Some(opaque),
        }
    }

    /// Precision is checked, and then ignored: everything is computed in full.
    pub(super) fn check_precision(&mut self, declared: &Declared, ty: Type, span: Span) -> Result {
        let needs_one = match (self.precision_class(ty), declared.precision) {
            (None, Some(word)) => {
                return self.refuse(word.span, format!("{} has no precision", self.spell(ty)));
            }
            (Some(class), None) if self.language.is_es() && !self.scopes.has_precision(class) => {
                match class {
                    Type::FLOAT => self.is_in(Stages::FRAG),
                    Type::Image(Image {
                        kind: ImageKind::Texture | ImageKind::Subpass, ..
                    }) => false,
                    Type::Image(Image {
                        kind: ImageKind::Combined,
                        scalar: Scalar::F32,
                        dim: Dim::Dim2D | Dim::DimCube,
                        is_multisampled: false,
                        is_array: false,
                        is_shadow: false,
                    }) => false,
                    other => matches!(other, Type::Image(_)),
                }
            }
            _ => false,
        };
        match needs_one {
            true => {
                self.refuse(span, format!("{} needs a precision, such as `highp`", self.spell(ty)))
            }
            false => Ok(()),
        }
    }

    pub(super) fn default_precision(&mut self, specifier: &TypeSpecifier) -> Result {
        let ty = self.type_of(specifier)?;
        if self.precision_class(ty) != Some(ty) {
            return self.refuse(
                specifier.span,
                format!("{} cannot have a default precision", self.spell(ty)),
            );
        }
        self.scopes.set_precision(ty);
        Ok(())
    }

    pub(super) fn identifier(&mut self, text: &str, span: Span) -> Identifier {
        let name: Name = self.context.names.intern(text);
        Identifier { name, span }
    }
}
