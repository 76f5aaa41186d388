//! What may be read, and what may be written.

use spirv::BuiltIn;

use crate::check::{Checker, Operand};
use crate::diagnostic::{Result, error, unsupported};
use crate::language::{Stage, Stages, features};
use crate::preprocess::Punctuation;
use crate::program::{Contents, Flags, Key, Node, NodeId, Operation, Scalar, Storage, Type};
use crate::source::Span;
use crate::syntax::ast::Expression;

impl Checker<'_, '_> {
    pub(in crate::check) fn check_readable(
        &mut self,
        Operand { node, ty, span }: Operand,
    ) -> Result {
        if ty.numeric().is_none() {
            let contents = self.program.types.contents(ty);
            self.ensure(ty != Type::Void, span, "this has no value")?;
            self.ensure(
                !contents.contains(Contents::UNSIZED),
                span,
                "an array with no size has no value",
            )?;
            if contents.intersects(Contents::OPAQUE) {
                return Ok(());
            }
        }
        self.ensure(
            !self.program.flags(node).contains(Flags::WRITE_ONLY),
            span,
            "this is `writeonly`",
        )
    }

    /// Also notes that the place is written.
    pub(in crate::check) fn check_writable(
        &mut self,
        Operand { node, ty, span }: Operand,
    ) -> Result {
        self.ensure(self.program.is_place(node), span, "this cannot be assigned to")?;
        let is_whole =
            !self.program.types.has(ty, Contents::OPAQUE | Contents::UNSIZED | Contents::BLOCK);
        if !is_whole {
            return self.refuse(span, format!("{} cannot be assigned to", self.spell(ty)));
        }
        self.check_selections(node, span)?;
        let (flags, root) = (self.program.flags(node), self.program.root(node));
        let reason = match root.map(|id| self.program.variables[id].storage) {
            Some(Storage::In) => "an input",
            Some(Storage::Uniform) => "a uniform",
            Some(Storage::HitAttribute) if !self.is_in(Stages::RINT) => "the attribute of a hit",
            Some(Storage::TaskPayload) if self.is_in(Stages::MESH) => "the payload of a task",
            _ if root.is_some_and(|id| {
                self.program.variables[id].qualifiers.layout.has(Key::ShaderRecord)
            }) =>
            {
                "in a shader record"
            }
            Some(Storage::Local)
                if root.is_some_and(|id| {
                    self.program.types.has(self.program.variables[id].ty, Contents::OPAQUE)
                }) =>
            {
                let what = "writing to a parameter that holds a sampler or an image";
                return self.fail(unsupported(span, what));
            }
            _ if flags.contains(Flags::CONST) => "`const`",
            _ if flags.contains(Flags::READ_ONLY) => "`readonly`",
            _ => {
                if let Some(id) = root {
                    self.program.variables[id].is_written = true;
                }
                return Ok(());
            }
        };
        let report = error(span, format!("this cannot be written, as it is {reason}"));
        match root.map(|id| &self.program.variables[id]).filter(|it| !it.is_predeclared) {
            Some(variable) => self.fail(report.note(variable.name.span, "it is declared here")),
            None => self.fail(report),
        }
    }

    fn check_selections(&mut self, mut node: NodeId, span: Span) -> Result {
        while self.program.nodes[node].operation.is_selection() {
            let Node { operation, ref operands, .. } = self.program.nodes[node];
            let variable = |node: NodeId| match self.program.nodes[node].operation {
                Operation::Variable(id) => Some(&self.program.variables[id]),
                _ => None,
            };
            node = operands[0];
            if let Operation::Swizzle(swizzle) = operation {
                let mask: u8 = swizzle.components().iter().fold(0, |mask, at| mask | 1 << at);
                let is_distinct = mask.count_ones() as usize == swizzle.components().len();
                self.ensure(is_distinct, span, "this would write one component twice")?;
            } else if self.is_in(Stages::TESC)
                && operation == Operation::Index
                && variable(node).is_some_and(|it| {
                    it.storage == Storage::Out && it.is_arrayed(Stage::TessellationControl)
                })
            {
                let is_own = variable(operands[1])
                    .is_some_and(|it| it.built_in == Some(BuiltIn::InvocationId));
                self.ensure(
                    is_own,
                    span,
                    "a vertex's output is written only at `gl_InvocationID`",
                )?;
            }
        }
        Ok(())
    }

    /// With no check of the place.
    pub(in crate::check) fn store(&mut self, place: Operand, value: Operand) -> Operand {
        self.assignments.push((place.node, value.node));
        self.make(Operation::Assign, &[place.node, value.node], place.ty, place.span)
    }

    pub(super) fn assignment(
        &mut self,
        operator: Option<Punctuation>,
        [place, value]: &[Expression; 2],
        span: Span,
    ) -> Result<Operand> {
        let (place, given) = (self.operand(place)?, self.value(value)?);
        self.check_writable(place)?;
        if place.ty.numeric().is_none() {
            self.require_arithmetic(place.ty, span)?;
            if place.ty.is_array() {
                self.require(features::V120, span, "assigning an array")?;
            }
        }
        let Some(operator) = operator else {
            let value = self.coerce(given, place.ty)?;
            return Ok(self.store(place, value));
        };
        // glslang lets this pass, and shaders rely on it.
        if !self.language.is_vulkan {
            self.check_readable(place)?;
        }
        let value = self.binary(operator, span, place, given)?;
        if value.ty != place.ty {
            return self.mismatch(place.ty, Operand { span, ..value });
        }
        // The right side comes first, and may change what the place holds.
        let value = self.make(Operation::Sequence, &[given.node, value.node], value.ty, span);
        Ok(self.store(place, value))
    }

    /// `++` or `--`.
    pub(super) fn step(
        &mut self,
        operator: Punctuation,
        place: &Expression,
        gives_old: bool,
    ) -> Result<Operand> {
        let place = self.value(place)?;
        self.check_writable(place)?;
        let scalar = self.program.types.scalar_of(place.ty).unwrap_or(Scalar::I32);
        let (mut one, span) = (self.program.number(scalar, 1), place.span);
        if matches!(place.ty, Type::Cooperative(_)) {
            one = self.program.add(Operation::Splat, &[one], place.ty);
        }
        let operator =
            if operator == Punctuation::PlusPlus { Punctuation::Plus } else { Punctuation::Minus };
        let value = self.binary(operator, span, place, self.operand_of(one, span))?;
        let stored = self.store(place, value);
        Ok(if gives_old {
            self.make(Operation::Sequence, &[stored.node, place.node], place.ty, span)
        } else {
            stored
        })
    }

    /// The types of 8 and 16 bits may be there only to be loaded, stored and converted.
    pub(in crate::check) fn require_arithmetic(&mut self, ty: Type, span: Span) -> Result {
        let contents = self.program.types.contents(ty);
        if contents.intersects(Contents::NARROW) {
            for scalar in Scalar::ALL.into_iter().filter(|&it| contents.contains(Contents::of(it)))
            {
                self.require(
                    features::arithmetic(scalar),
                    span,
                    format_args!("computing with `{}`", scalar.name()),
                )?;
            }
        }
        Ok(())
    }
}
