//! Turns calls of built-in functions into instructions.

use spirv::{GlslStd450Op as Gl, Op};

use super::Nodes;
use crate::builtins::{Action, Overload, Slot, limits};
use crate::check::{Checker, Operand};
use crate::diagnostic::Result;
use crate::language::Extension::*;
use crate::language::{NEVER, Stages, since, with};
use crate::names::{Identifier, Name};
use crate::preprocess::Punctuation;
use crate::program::{
    Class, Constness, Direction, Flags, Key, Member, NodeId, Numeric, Operation, Scalar, Storage,
    Struct, Type, Variable, opcodes,
};
use crate::source::Span;

/// The one of an action's instructions that is for `scalar`.
pub fn pick<T: Copy>(ops: &[T], scalar: Scalar) -> T {
    ops[(scalar.class() as usize).min(ops.len() - 1)]
}

impl Checker<'_, '_> {
    pub(super) fn call_built_in(
        &mut self,
        name: Identifier,
        overload: &Overload,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let (scalar, ty) = (overload.scalar, overload.result);
        let (operation, slots) = match overload.action {
            Action::Core(&[op], _) if scalar == Scalar::F16 && opcodes::is_derivative(op) => {
                let wide = self.convert_components(arguments[0], Scalar::F32);
                let derivative = self.make(Operation::Core(op), &[wide.node], wide.ty, span);
                return Ok(self.convert(derivative, ty));
            }
            Action::Core(ops, slots) => (Operation::Core(pick(ops, scalar)), slots),
            Action::Subgroup(ops, slots) => {
                self.check_subgroup(pick(ops, scalar), overload, arguments, name.span)?;
                (Operation::Core(pick(ops, scalar)), slots)
            }
            Action::Glsl(
                &[
                    op @ (Gl::InterpolateAtCentroid
                    | Gl::InterpolateAtSample
                    | Gl::InterpolateAtOffset),
                ],
            ) => {
                return self.interpolate(op, arguments, span);
            }
            Action::Glsl(ops) => (Operation::Glsl(pick(ops, scalar)), &[Slot::Arguments][..]),
            Action::Trinary(rank) => return Ok(self.trinary(rank, scalar, arguments, span)),
            Action::CorePair(ops) => {
                return Ok(self.pair(Operation::Core(ops[0]), overload, arguments, span));
            }
            Action::GlslPair(op) => {
                return Ok(self.pair(Operation::Glsl(op), overload, arguments, span));
            }
            Action::Atomic(ops) => {
                return self.memory_atomic(pick(ops, scalar), overload, arguments, span);
            }
            Action::Counter(op) => return self.counter(op, arguments, span),
            Action::Barrier(op) => return self.barrier(op, arguments, span),
            Action::Texture(sampling) => return self.texture(sampling, overload, arguments, span),
            Action::Image(action) => return self.image(action, overload, arguments, span),
            Action::ByHalves(operation) => return self.by_halves(operation, arguments[0], ty),
            Action::Narrow(operation) => {
                let mut wide = self.convert_components(arguments[0], Scalar::I32);
                if matches!(operation, Operation::Core(Op::BitCount | Op::BitReverse)) {
                    let unused = self.uint(32 - scalar.bits());
                    wide = self.binary(
                        Punctuation::ShiftLeft,
                        span,
                        wide,
                        self.operand_of(unused, span),
                    )?;
                }
                let mut operands = Nodes::from_iter(arguments.iter().map(|it| it.node));
                operands[0] = wide.node;
                let result = self.make(operation, &operands, wide.ty, span);
                return Ok(self.convert(result, ty));
            }
            Action::Ballot64 => {
                let mask = self.make(
                    Operation::Core(Op::SubgroupBallotKHR),
                    &[arguments[0].node],
                    Type::vector(Scalar::U32, 4),
                    span,
                );
                return Ok(self.low_64(mask));
            }
            Action::Noise => {
                let zero =
                    self.program.constant(ty, &[0; 4][..self.program.types.scalars(ty) as usize]);
                return Ok(self.after(arguments[0], self.operand_of(zero, span)));
            }
            Action::Transform => {
                let [matrix, vertex] = ["gl_ModelViewProjectionMatrix", "gl_Vertex"].map(|text| {
                    let name = self.context.names.intern(text);
                    self.name(Identifier { name, span })
                });
                return self.binary(Punctuation::Star, span, matrix?, vertex?);
            }
            Action::Call(_) => unreachable!("the shader's own functions are called elsewhere"),
        };
        if matches!(operation, Operation::Core(Op::EmitStreamVertex | Op::EndStreamPrimitive)) {
            let exists = self
                .program
                .integer(arguments[0].node)
                .is_none_or(|it| (0..limits::STREAMS.into()).contains(&it));
            self.ensure(exists, arguments[0].span, "there is no such stream")?;
        }
        let interlocks = matches!(
            operation,
            Operation::Core(Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT)
        );
        if overload.stages == Stages::TESC || interlocks {
            self.ensure(
                self.is_unconditional(),
                span,
                "this call must be in `main`, outside all control flow",
            )?;
        }
        let mut operands = self.fill(slots, overload, arguments)?;
        if operation == Operation::Core(Op::EmitMeshTasksEXT) {
            operands
                .extend(self.located(span, |it| it.storage == Storage::TaskPayload).transpose()?);
        }
        let output = overload.parameters.last().filter(|last| last.direction == Direction::Out);
        let mut result = self.make(operation, &operands, output.map_or(ty, |it| it.ty), span);
        if output.is_some() {
            let stored = self.output(arguments[arguments.len() - 1], result);
            result = Operand { node: stored, ty, span };
        }
        if matches!(slots[0], Slot::Argument(1..)) {
            result = arguments
                .iter()
                .rev()
                .fold(result, |result, &argument| self.after(argument, result));
        }
        Ok(result)
    }

    /// The operands that some slots stand for.
    fn fill(
        &mut self,
        slots: &[Slot],
        overload: &Overload,
        arguments: &[Operand],
    ) -> Result<Nodes> {
        let mut operands = Nodes::new();
        for &slot in slots {
            let mut range = 0..0;
            match slot {
                Slot::Arguments => range = 0..arguments.len(),
                Slot::Leading(count) => range = 0..count,
                Slot::Argument(index) => range = index..index + 1,
                Slot::Flag(index) => operands.push(self.convert(arguments[index], Type::UINT).node),
                Slot::Constant(value) => operands.push(self.uint(value)),
                Slot::Word(word) => operands.push(self.word(word)),
                Slot::WidestScope => {
                    operands.push(self.program.add(Operation::WidestScope, &[], Type::UINT))
                }
                Slot::Located(index, storages) => {
                    let Operand { node, span, .. } = arguments[index];
                    let location = self.program.integer(node).and_then(|it| u32::try_from(it).ok());
                    let found = self.located(span, |it| {
                        storages.contains(&it.storage)
                            && it.qualifiers.layout.get(Key::Location) == location
                    });
                    operands.push(found.unwrap_or_else(|| {
                        self.refuse(span, "no variable of the right kind has this location")
                    })?);
                }
            }
            for (&argument, parameter) in
                arguments[range.clone()].iter().zip(&overload.parameters[range])
            {
                operands.push(match parameter.ty {
                    Type::RayQuery => self.pointer(argument)?,
                    _ if parameter.flags.contains(Flags::SPREAD) => {
                        self.spread(argument, overload.result).node
                    }
                    _ => argument.node,
                });
            }
        }
        Ok(operands)
    }

    /// A pointer to the global that `is_wanted`.
    fn located(
        &mut self,
        span: Span,
        is_wanted: impl Fn(&Variable) -> bool,
    ) -> Option<Result<NodeId>> {
        let &id = self.shader.globals.iter().find(|&&id| is_wanted(&self.program.variables[id]))?;
        let place = self.variable_use(id, span);
        Some(self.pointer(place))
    }

    fn check_subgroup(
        &mut self,
        op: Op,
        overload: &Overload,
        arguments: &[Operand],
        span: Span,
    ) -> Result {
        let gate = match overload.scalar {
            Scalar::I8 | Scalar::U8 => with(&[EXT_shader_subgroup_extended_types_int8]),
            Scalar::I16 | Scalar::U16 => with(&[EXT_shader_subgroup_extended_types_int16]),
            Scalar::I64 | Scalar::U64 => with(&[EXT_shader_subgroup_extended_types_int64]),
            Scalar::F16 => with(&[EXT_shader_subgroup_extended_types_float16]),
            _ => overload.gate,
        };
        self.require(
            gate,
            span,
            format_args!("a subgroup operation on `{}`", overload.scalar.name()),
        )?;
        let Some((&last, parameter)) = arguments.last().zip(overload.parameters.last()) else {
            return Ok(());
        };
        if parameter.flags.contains(Flags::CONSTANT_ARGUMENT) {
            let is_power =
                self.program.integer(last.node).is_none_or(|size| size.count_ones() == 1);
            self.ensure(is_power, last.span, "a cluster's size must be a power of two")?;
        }
        let is_broadcast =
            matches!(op, Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast);
        let is_allowed = self.context.options.spirv_version >= 5
            || self.constness(last) >= Constness::Specialized;
        self.ensure(
            !is_broadcast || is_allowed,
            last.span,
            "before SPIR-V 1.5, this must be a constant",
        )
    }

    /// The instruction takes a pointer, so a swizzle is applied to its result.
    fn interpolate(&mut self, op: Gl, arguments: &[Operand], span: Span) -> Result<Operand> {
        let (input, node) = (arguments[0], &self.program.nodes[arguments[0].node]);
        let base = node.operands.first().map(|&base| self.operand_of(base, input.span));
        let is_vector = |it: &Operand| it.ty.numeric().is_some_and(|it| !it.is_matrix());
        if let Some(base) = base.filter(is_vector).filter(|_| node.operation.is_selection()) {
            let (selection, mut operands) = (node.operation, node.operands.clone());
            if selection != Operation::Index {
                self.require(since(440, NEVER), input.span, "interpolating a swizzle")?;
            }
            operands[0] = self.interpolate(op, &[&[base], &arguments[1..]].concat(), span)?.node;
            return Ok(self.make(selection, &operands, input.ty, span));
        }
        let is_input = self
            .program
            .root(input.node)
            .is_some_and(|id| self.program.variables[id].storage == Storage::In);
        self.ensure(is_input, input.span, "only an input can be interpolated")?;
        let mut operands = Nodes::from_iter(arguments.iter().map(|it| it.node));
        operands[0] = self.pointer(input)?;
        Ok(self.make(Operation::Glsl(op), &operands, input.ty, span))
    }

    /// With plain minima and maxima, which fold, and which every driver has.
    fn trinary(&mut self, rank: u32, scalar: Scalar, arguments: &[Operand], span: Span) -> Operand {
        let (ty, [a, b, c]) = (arguments[0].ty, [0, 1, 2].map(|index| arguments[index].node));
        let (min, max) = (
            pick(&[Gl::FMin, Gl::SMin, Gl::UMin], scalar),
            pick(&[Gl::FMax, Gl::SMax, Gl::UMax], scalar),
        );
        let mut apply = |op, a, b| self.program.add(Operation::Glsl(op), &[a, b], ty);
        let (least, greatest) = (apply(min, a, b), apply(max, a, b));
        let node = match rank {
            0 => apply(min, least, c),
            1 => {
                let upper = apply(min, greatest, c);
                apply(max, least, upper)
            }
            _ => apply(max, greatest, c),
        };
        Operand { node, ty, span }
    }

    /// The type of an instruction that gives two values.
    pub(super) fn pair_type(&mut self, types: [Type; 2]) -> Type {
        let is_it = |it: &Struct| {
            it.members
                .iter()
                .map(|it| (it.name.name, it.ty))
                .eq(types.map(|ty| (Name::default(), ty)))
        };
        let known = self.overloads.pairs.iter().copied().find(|&id| is_it(&self.program.types[id]));
        Type::Struct(known.unwrap_or_else(|| {
            let members = types.map(|ty| Member::new(Identifier::default(), ty));
            let id = self.program.types.structure(Name::default(), members.into());
            self.overloads.pairs.push(id);
            id
        }))
    }

    fn pair(
        &mut self,
        operation: Operation,
        overload: &Overload,
        arguments: &[Operand],
        span: Span,
    ) -> Operand {
        let count = overload.parameters.iter().filter(|it| it.direction == Direction::In).count();
        let (inputs, outputs) = arguments.split_at(count);
        // An exponent has 32 bits, whatever the argument that takes it.
        let second = match (operation, inputs[0].ty) {
            (Operation::Glsl(Gl::FrexpStruct), Type::Numeric(shape)) => {
                shape.with_scalar(Scalar::I32)
            }
            (_, ty) => ty,
        };
        let (ty, operands) = (
            self.pair_type([inputs[0].ty, second]),
            Nodes::from_iter(inputs.iter().map(|it| it.node)),
        );
        let both = self.make(operation, &operands, ty, span);
        let (first, second) = (self.member(both, 0), self.member(both, 1));
        let stored = self.output(outputs[0], second);
        let last = outputs.get(1).map_or(first.node, |&place| self.output(place, first));
        let mut steps = Nodes::from_elem(both.node, 1);
        // One output may be an index of the other.
        steps.extend(
            outputs.iter().map(|out| self.program.add(Operation::Locate, &[out.node], Type::Void)),
        );
        steps.extend([stored, last]);
        self.make(Operation::Sequence, &steps, overload.result, span)
    }

    /// The first two components of a `uvec4`, as one number.
    pub(in crate::check) fn low_64(&mut self, mask: Operand) -> Operand {
        let halves =
            self.components(mask, Numeric { scalar: Scalar::U32, rows: 4, columns: 1 }, 0..2);
        self.make(
            Operation::Core(Op::Bitcast),
            &[halves.node],
            Type::scalar(Scalar::U64),
            mask.span,
        )
    }

    /// A search gives -1 for a half with no bit set, and so does `| 32` of that.
    fn by_halves(&mut self, operation: Operation, mut value: Operand, ty: Type) -> Result<Operand> {
        let (span, shape) = (value.span, value.ty.numeric().expect("the argument is an integer"));
        let with_number = |checker: &mut Self, operator, left: Operand, number| {
            let number = checker.program.number(Scalar::I32, number);
            checker.binary(operator, span, left, checker.operand_of(number, span))
        };
        let is_highest = operation == Operation::Glsl(Gl::FindUMsb);
        if is_highest && shape.scalar.class() == Class::Signed {
            let sign = with_number(self, Punctuation::ShiftRight, value, 63)?;
            value = self.binary(Punctuation::Xor, span, value, sign)?;
        }
        let dwords = shape.with_scalar(Scalar::I32);
        let [low, high] =
            [value, with_number(self, Punctuation::ShiftRight, value, 32)?].map(|half| {
                let half = self.convert(half, dwords);
                self.make(operation, &[half.node], dwords, span)
            });
        let whole = if operation == Operation::Core(Op::BitCount) {
            self.binary(Punctuation::Plus, span, low, high)?
        } else {
            let high = with_number(self, Punctuation::Or, high, 32)?;
            self.make(
                Operation::Glsl(if is_highest { Gl::SMax } else { Gl::UMin }),
                &[low.node, high.node],
                dwords,
                span,
            )
        };
        Ok(self.convert(whole, ty))
    }
}
