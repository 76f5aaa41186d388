//! Indices, members, swizzles and `.length()`.

use spirv::BuiltIn;

use crate::builtins::{Content, limits, variables_named};
use crate::check::{Checker, Operand};
use crate::diagnostic::{Result, did_you_mean, error, unsupported};
use crate::language::{Extension, NEVER, Stages, features, since};
use crate::names::Identifier;
use crate::preprocess::Punctuation;
use crate::program::{
    Constness, Contents, Flags, ImageKind, Length, Node, NodeId, Numeric, Operation, Scalar,
    Storage, Swizzle, Type,
};
use crate::source::Span;
use crate::syntax::ast::Expression;

impl Checker<'_, '_> {
    pub(super) fn index(&mut self, base: &Expression, index: &Expression) -> Result<Operand> {
        let (base, index) = (self.operand(base)?, self.value(index)?);
        if !index.ty.is_integer_scalar() {
            return self.mismatch(Type::INT, index);
        }
        if let Type::Reference(block) = base.ty {
            let moved = self.move_reference(Punctuation::Plus, block, base, index)?;
            return Ok(moved.expect("the index is an integer"));
        }
        let types = &self.program.types;
        let length = match (base.ty, types.as_array(base.ty)) {
            (_, Some((_, length))) => Some(length),
            (Type::Numeric(it), _) if !it.is_scalar() => Some(Length::Fixed(it.parts().into())),
            (Type::Cooperative(_), _) => None,
            _ => {
                return self
                    .refuse(base.span, format!("{} cannot be indexed", self.spell(base.ty)));
            }
        };
        let ty = types.part(base.ty, 0);
        match (self.program.integer(index.node), length) {
            (Some(at), _) if !(0..i32::MAX.into()).contains(&at) => {
                return self.refuse(index.span, format!("the index {at} is out of range"));
            }
            (Some(at), Some(Length::Fixed(length))) if at >= length.into() => {
                return self.refuse(
                    index.span,
                    format!("the index {at} is out of range for {}", self.spell(base.ty)),
                );
            }
            (Some(at), Some(Length::Unsized)) => self.note_length(base, at as u32 + 1)?,
            (None, Some(length)) if base.ty.is_array() => {
                self.check_dynamic_index(base, length, index.span)?
            }
            _ => {}
        }
        // SPIR-V takes every index as signed.
        let is_narrow = self.program.types.has(index.ty, Contents::NARROW);
        let index = if is_narrow { self.convert(index, Type::INT) } else { index };
        if let (Some(at), Type::Numeric(shape @ Numeric { columns: 1, .. })) =
            (self.program.integer(index.node), base.ty)
        {
            return Ok(self.components(base, shape, [at as u8]));
        }
        Ok(self.make(Operation::Index, &[base.node, index.node], ty, base.span))
    }

    /// Notes that an array which has no size yet needs at least this one.
    fn note_length(&mut self, array: Operand, length: u32) -> Result {
        let Node { operation, ref operands, .. } = self.program.nodes[array.node];
        let (least, built_in) =
            match (operation, operands.first().map(|&it| self.program.nodes[it].ty)) {
                (Operation::Variable(id), _) => {
                    let variable = &mut self.program.variables[id];
                    (&mut variable.least_length, variable.built_in)
                }
                (Operation::Member(index), Some(Type::Struct(id))) => {
                    let member = &mut self.program.types[id].members[index as usize];
                    (&mut member.least_length, member.built_in)
                }
                _ => return Ok(()),
            };
        *least = length.max(*least);
        self.check_distances(built_in, length, array.span)
    }

    pub(in crate::check) fn check_distances(
        &mut self,
        built_in: Option<BuiltIn>,
        length: u32,
        span: Span,
    ) -> Result {
        let is_distance = matches!(built_in, Some(BuiltIn::ClipDistance | BuiltIn::CullDistance));
        self.ensure(
            !is_distance || length <= limits::DISTANCES as u32,
            span,
            "there are at most 8 distances",
        )
    }

    /// Whether `node` is the last member of a storage block.
    fn is_runtime_array(&self, node: NodeId) -> bool {
        let Node { operation: Operation::Member(index), ref operands, .. } =
            self.program.nodes[node]
        else {
            return false;
        };
        let types = &self.program.types;
        types.parts(self.program.nodes[operands[0]].ty) == index + 1
            && self.program.root(node).is_none_or(|id| {
                let storage = self.program.variables[id].storage;
                storage == Storage::Buffer
                    || storage == Storage::Uniform
                        && self.language.has(Extension::EXT_uniform_buffer_unsized_array)
            })
    }

    /// Whether `.length()` may wait for the size that all indices together give an array.
    fn is_sized_by_linking(&self, array: NodeId) -> bool {
        let variable = self.program.root(array).map(|id| &self.program.variables[id]);
        self.allows(features::STORAGE_BUFFERS)
            && variable
                .is_some_and(|it| !it.is_arrayed(self.shader.stage) && it.least_length != u32::MAX)
    }

    fn check_dynamic_index(&mut self, array: Operand, length: Length, span: Span) -> Result {
        let variable = self.program.root(array.node).map(|id| &self.program.variables[id]);
        let (storage, is_predeclared) = variable.map(|it| (it.storage, it.is_predeclared)).unzip();
        let is_whole = matches!(self.program.nodes[array.node].operation, Operation::Variable(_));
        let is_arrayed = is_whole && variable.is_some_and(|it| it.is_arrayed(self.shader.stage));
        let is_descriptor = is_whole
            && matches!(storage, Some(Storage::Uniform | Storage::Buffer))
            && self.program.types.has(array.ty, Contents::DESCRIPTOR | Contents::BLOCK);
        if length == Length::Unsized && !self.is_runtime_array(array.node) {
            if is_descriptor {
                self.require(features::NON_UNIFORM, span, "an array of descriptors with no size")?;
                self.note_length(array, u32::MAX)?;
            } else if !is_arrayed || self.is_in(Stages::GEOM) && !self.language.is_vulkan {
                return self.refuse(span, "an array with no size takes only constant indices");
            }
        }
        let is_block = self.program.types.has(array.ty, Contents::BLOCK);
        let gate = match (self.program.types.innermost(array.ty), storage) {
            _ if self.language.is_vulkan && !self.language.is_es() => return Ok(()),
            (Type::Image(image), _) if image.kind == ImageKind::Storage => features::DESKTOP,
            (Type::Image(_), _) if self.language.is_since(130, 300) => features::GPU_SHADER5,
            (_, Some(Storage::Uniform)) if is_block => features::GPU_SHADER5,
            (_, Some(Storage::Buffer)) if is_block => {
                since(400, NEVER).or(&[Extension::ARB_gpu_shader5])
            }
            (_, Some(Storage::Out))
                if self.is_in(Stages::FRAG) && self.language.is_since(NEVER, 300) =>
            {
                if is_predeclared == Some(true) {
                    features::ALWAYS
                } else {
                    features::DESKTOP
                }
            }
            _ => return Ok(()),
        };
        self.require(gate, span, "indexing this array with a variable")
    }

    pub(super) fn field(&mut self, base: &Expression, field: Identifier) -> Result<Operand> {
        let mut base = self.operand(base)?;
        if let Type::Reference(block) = base.ty {
            self.check_readable(base)?;
            base = self.make(Operation::Dereference, &[base.node], Type::Struct(block), base.span);
        }
        let members = match base.ty {
            Type::Struct(id) if let Some(index) = self.program.types[id].index_of(field.name) => {
                return Ok(self.member(base, index));
            }
            Type::Struct(id) => &self.program.types[id].members[..],
            Type::Numeric(shape) if !shape.is_matrix() => return self.swizzle(base, shape, field),
            _ => &[],
        };
        self.context.reports.room()?;
        let (ty, name) = (self.spell(base.ty), self.text(field.name));
        let is_legacy = variables_named(name)
            .any(|it| matches!(it.content, Content::Ordinary) && self.allows(it.gate));
        if is_legacy && ty == "`gl_PerVertex`" {
            return self.fail(unsupported(field.span, format!("`{name}` in an array of vertices")));
        }
        let help = did_you_mean(name, members.iter().map(|member| self.text(member.name.name)));
        self.fail(error(field.span, format!("{ty} has no member `{name}`")).help(help))
    }

    pub(in crate::check) fn member(&mut self, base: Operand, index: u32) -> Operand {
        let member = self.make(
            Operation::Member(index),
            &[base.node],
            self.program.types.part(base.ty, index),
            base.span,
        );
        let is_non_uniform = self.program.flags(member.node).contains(Flags::NON_UNIFORM);
        self.program.nodes[member.node].is_non_uniform |= is_non_uniform;
        member
    }

    fn swizzle(&mut self, base: Operand, shape: Numeric, field: Identifier) -> Result<Operand> {
        let letters = self.text(field.name);
        let within = |set: &str| -> Option<Swizzle> {
            letters
                .chars()
                .map(|letter| set[..shape.rows.into()].find(letter).map(|at| at as u8))
                .collect()
        };
        let found =
            ["xyzw", "rgba", "stpq"].into_iter().find_map(within).filter(|_| letters.len() <= 4);
        let Some(swizzle) = found else {
            return self.refuse(
                field.span,
                format!("{} has no components `{letters}`", self.spell(base.ty)),
            );
        };
        if shape.is_scalar() {
            self.require(features::PACK_420, field.span, "swizzling a scalar")?;
        }
        if swizzle.components().len() > 1 {
            self.require_arithmetic(base.ty, field.span)?;
        }
        Ok(self.components(base, shape, swizzle.components().iter().copied()))
    }

    /// Some components of a vector or a scalar.
    pub(in crate::check) fn components(
        &mut self,
        base: Operand,
        shape: Numeric,
        which: impl IntoIterator<Item = u8>,
    ) -> Operand {
        let swizzle: Swizzle = which.into_iter().collect();
        let ty = Type::vector(shape.scalar, swizzle.components().len() as u8);
        match shape.is_scalar() {
            true => self.spread(base, ty),
            false => self.make(Operation::Swizzle(swizzle), &[base.node], ty, base.span),
        }
    }

    pub(in crate::check) fn length(&mut self, base: &Expression, span: Span) -> Result<Operand> {
        self.require(features::V120, span, "`.length()`")?;
        let base = self.operand(base)?;
        let length = match (base.ty, self.program.types.as_array(base.ty)) {
            (_, Some((_, Length::Fixed(length)))) => {
                self.program.number(Scalar::I32, length.into())
            }
            (_, Some((_, Length::Specialized(node, _)))) => {
                self.convert(self.operand_of(node, span), Type::INT).node
            }
            (Type::Numeric(shape), _) if !shape.is_scalar() => {
                self.require(features::PACK_420_OR_ES, span, "the length of a vector or a matrix")?;
                self.program.number(Scalar::I32, shape.parts().into())
            }
            (_, Some(_))
                if !self.is_runtime_array(base.node) && !self.is_sized_by_linking(base.node) =>
            {
                return self.refuse(base.span, "this array has no size yet");
            }
            (_, Some(_)) if self.program.root(base.node).is_none() => {
                return self
                    .refuse(base.span, "the length of an array behind a reference is not known");
            }
            (Type::Cooperative(_), _) | (_, Some(_)) => {
                let length = self.make(Operation::Length, &[base.node], Type::UINT, span);
                return Ok(self.convert(length, Type::INT));
            }
            _ => return self.refuse(base.span, format!("{} has no length", self.spell(base.ty))),
        };
        let length = self.operand_of(length, span);
        let is_idle = self.program.is_place(base.node) || self.constness(base) > Constness::Runtime;
        Ok(if is_idle { length } else { self.after(base, length) })
    }
}
