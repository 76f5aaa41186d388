//! Turns calls of the functions of textures and images into instructions.

use spirv::{Dim, ImageFormat, ImageOperands as Extra, Op};

use super::Nodes;
use super::built_in::pick;
use crate::builtins::{ImageAction, Lookup, Overload, Role, Sampling, limits};
use crate::check::{Checker, Operand};
use crate::diagnostic::Result;
use crate::language::Extension::*;
use crate::language::{Stages, features, with};
use crate::program::{
    Constness, Flags, Image, ImageKind, Key, NodeId, Operation, Scalar, Storage, Type,
};
use crate::source::Span;

/// A call's arguments, by what they are.
#[derive(Clone, Copy)]
struct Call<'a> {
    image: Image,
    overload: &'a Overload,
    arguments: &'a [Operand],
    span: Span,
}

impl<'a> Call<'a> {
    fn new(overload: &'a Overload, arguments: &'a [Operand], span: Span) -> Self {
        let Type::Image(image) = arguments[0].ty else {
            unreachable!("the first argument is an image")
        };
        Self { image, overload, arguments, span }
    }

    fn all(self, role: Role) -> impl Iterator<Item = Operand> {
        self.overload
            .roles
            .iter()
            .zip(self.arguments)
            .filter(move |it| *it.0 == role)
            .map(|it| *it.1)
    }

    fn get(self, role: Role) -> Option<Operand> {
        self.all(role).next()
    }
}

/// The instructions that sample, by whether they are projective, compare, and have a level.
const SAMPLES: [Op; 8] = [
    Op::ImageSampleImplicitLod,
    Op::ImageSampleExplicitLod,
    Op::ImageSampleDrefImplicitLod,
    Op::ImageSampleDrefExplicitLod,
    Op::ImageSampleProjImplicitLod,
    Op::ImageSampleProjExplicitLod,
    Op::ImageSampleProjDrefImplicitLod,
    Op::ImageSampleProjDrefExplicitLod,
];

fn sparse(op: Op) -> Op {
    match op {
        Op::ImageSampleImplicitLod => Op::ImageSparseSampleImplicitLod,
        Op::ImageSampleExplicitLod => Op::ImageSparseSampleExplicitLod,
        Op::ImageSampleDrefImplicitLod => Op::ImageSparseSampleDrefImplicitLod,
        Op::ImageSampleDrefExplicitLod => Op::ImageSparseSampleDrefExplicitLod,
        Op::ImageFetch => Op::ImageSparseFetch,
        Op::ImageGather => Op::ImageSparseGather,
        Op::ImageDrefGather => Op::ImageSparseDrefGather,
        _ => Op::ImageSparseRead,
    }
}

impl Checker<'_, '_> {
    pub(super) fn texture(
        &mut self,
        sampling: Sampling,
        overload: &Overload,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let call = Call::new(overload, arguments, span);
        let (image, mut coordinate) = (call.image, arguments[1]);
        let shape = coordinate.ty.numeric().expect("a coordinate is a scalar or a vector");
        let reference = call.get(Role::Reference).or_else(|| {
            let at = if sampling.is_projective { 2 } else { shape.rows - 1 };
            image.is_shadow.then(|| self.components(coordinate, shape, [at]))
        });
        if sampling.is_projective && shape.rows > image.axes() + 1 {
            coordinate =
                self.components(coordinate, shape, (0..image.axes()).chain([shape.rows - 1]));
        }
        let mut extras = self.extras(call, sampling.lookup)?;
        let has_derivatives =
            self.is_in(Stages::FRAG) || self.shader.input.has(Key::DerivativeGroup);
        let mut has_level = call.get(Role::Level).or(call.get(Role::Gradient)).is_some();
        if sampling.lookup == Lookup::Sample && !has_level && !has_derivatives {
            self.has_assumed_no_derivatives = true;
            let levels = Extra::BIAS | Extra::MIN_LOD;
            let level = call
                .get(Role::Clamp)
                .map_or_else(|| self.program.number(Scalar::F32, 0), |it| it.node);
            extras.retain(|extra| !levels.contains(extra.0));
            extras.insert(0, (Extra::LOD, level));
            has_level = true;
        }
        let (op, source, third) = match (sampling.lookup, reference) {
            (Lookup::Fetch, _) => (Op::ImageFetch, self.without_sampler(call)?, None),
            (Lookup::Gather, Some(reference)) => {
                (Op::ImageDrefGather, arguments[0].node, Some(reference.node))
            }
            (Lookup::Gather, None) => {
                (Op::ImageGather, arguments[0].node, Some(self.gathered_component(call)?))
            }
            (Lookup::Sample, _) => {
                let index = 4 * usize::from(sampling.is_projective)
                    + 2 * usize::from(image.is_shadow)
                    + usize::from(has_level);
                (SAMPLES[index], arguments[0].node, reference.map(|it| it.node))
            }
        };
        let operands = [source, coordinate.node].into_iter().chain(third).collect();
        let is_one_value = image.is_shadow && sampling.lookup == Lookup::Sample;
        let result = self.access(
            call,
            op,
            operands,
            &extras,
            Type::vector(image.scalar, if is_one_value { 1 } else { 4 }),
        );
        Ok(self.spread(result, overload.result))
    }

    /// The optional operands, in the order of their bits.
    fn extras(&mut self, call: Call, lookup: Lookup) -> Result<Vec<(Extra, NodeId)>> {
        let mut offset = Extra::CONST_OFFSET;
        for given in call.all(Role::Offset).chain(call.all(Role::Offsets)) {
            let range = if lookup == Lookup::Gather {
                limits::GATHER_OFFSETS
            } else {
                limits::TEXEL_OFFSETS
            };
            if self.constness(given) < Constness::Specialized {
                let gate = if lookup == Lookup::Gather {
                    features::GPU_SHADER5
                } else {
                    with(&[EXT_texture_offset_non_const])
                };
                self.require(gate, given.span, "an offset that is not constant")?;
                offset = Extra::OFFSET;
            } else if self
                .program
                .value(given.node)
                .is_some_and(|all| all.iter().any(|&it| !range.contains(&(it as i32))))
            {
                return self.refuse(
                    given.span,
                    format!("an offset must be from {} to {}", range.start(), range.end()),
                );
            }
        }
        let roles = [
            (Role::Bias, Extra::BIAS),
            (Role::Level, Extra::LOD),
            (Role::Gradient, Extra::GRAD),
            (Role::Offset, offset),
            (Role::Offsets, Extra::CONST_OFFSETS),
            (Role::Sample, Extra::SAMPLE),
            (Role::Clamp, Extra::MIN_LOD),
        ];
        Ok(roles
            .into_iter()
            .flat_map(|(role, bit)| call.all(role).map(move |it| (bit, it.node)))
            .collect())
    }

    fn gathered_component(&mut self, call: Call) -> Result<NodeId> {
        let Some(component) = call.get(Role::Component) else {
            return Ok(self.program.number(Scalar::I32, 0));
        };
        let exists = self.program.integer(component.node).is_none_or(|it| (0..4).contains(&it));
        self.ensure(exists, component.span, "the component must be from 0 to 3")
            .map(|()| component.node)
    }

    fn without_sampler(&mut self, Call { image, arguments, .. }: Call) -> Result<NodeId> {
        let Operand { node, span, .. } = arguments[0];
        if image.kind == ImageKind::Texture && image.dim != Dim::DimBuffer {
            self.require(
                with(&[EXT_samplerless_texture_functions]),
                span,
                "using a texture with no sampler",
            )?;
        }
        let texture = Type::Image(Image { kind: ImageKind::Texture, ..image });
        Ok(if image.kind == ImageKind::Combined {
            self.program.add(Operation::Core(Op::Image), &[node], texture)
        } else {
            node
        })
    }

    /// Evaluates the indices that choose an image and its sampler.
    fn locate_images(&mut self, node: NodeId, steps: &mut Nodes) {
        match self.program.nodes[node].operation {
            Operation::NonUniform | Operation::Core(Op::SampledImage) => {
                for operand in self.program.nodes[node].operands.clone() {
                    self.locate_images(operand, steps);
                }
            }
            operation if operation.is_selection() && self.program.is_place(node) => {
                steps.push(self.program.add(Operation::Locate, &[node], Type::Void))
            }
            _ => {}
        }
    }

    /// The instruction, after all the arguments in their order.
    fn access(
        &mut self,
        call: Call,
        op: Op,
        mut operands: Nodes,
        extras: &[(Extra, NodeId)],
        texel: Type,
    ) -> Operand {
        if !extras.is_empty() {
            operands.push(self.word(extras.iter().fold(0, |mask, extra| mask | extra.0.bits())));
            operands.extend(extras.iter().map(|extra| extra.1));
        }
        // The image is loaded last, as a constructed sampler must be used in the same block.
        let mut steps = Nodes::new();
        self.locate_images(call.arguments[0].node, &mut steps);
        for (role, argument) in call.overload.roles.iter().zip(call.arguments).skip(1) {
            steps.push(match role {
                Role::Texel => self.program.add(Operation::Locate, &[argument.node], Type::Void),
                _ => argument.node,
            });
        }
        let Some(output) = call.get(Role::Texel) else {
            steps.push(self.program.add(Operation::Core(op), &operands, texel));
            return self.make(Operation::Sequence, &steps, texel, call.span);
        };
        let ty = self.pair_type([Type::INT, texel]);
        let both = self.make(Operation::Core(sparse(op)), &operands, ty, call.span);
        let (code, value) = (self.member(both, 0), self.member(both, 1));
        steps.extend([self.output(output, value), code.node]);
        self.make(Operation::Sequence, &steps, Type::INT, call.span)
    }

    pub(super) fn image(
        &mut self,
        action: ImageAction,
        overload: &Overload,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let (call, source) = (Call::new(overload, arguments, span), arguments[0]);
        let (reads, writes) = match action {
            ImageAction::Query(op) => return self.query(call, op),
            ImageAction::Load | ImageAction::SparseLoad | ImageAction::Atomic([Op::AtomicLoad]) => {
                (true, false)
            }
            ImageAction::Store | ImageAction::Atomic([Op::AtomicStore]) => (false, true),
            ImageAction::Atomic(_) => (true, true),
        };
        let flags = self.program.flags(source.node);
        self.ensure(
            !(reads && flags.contains(Flags::WRITE_ONLY)),
            source.span,
            "this image is `writeonly`",
        )?;
        self.ensure(
            !(writes && flags.contains(Flags::READ_ONLY)),
            source.span,
            "this image is `readonly`",
        )?;
        let origin = || self.program.constant(Type::vector(Scalar::I32, 2), &[0, 0]);
        let coordinate = call.get(Role::Coordinate).map(|it| it.node).unwrap_or_else(origin);
        if let ImageAction::Atomic(ops) = action {
            return self.image_atomic(call, pick(ops, call.image.scalar), coordinate);
        }
        let operands = [source.node, coordinate]
            .into_iter()
            .chain(call.get(Role::Data).map(|it| it.node))
            .collect();
        let extras = self.extras(call, Lookup::Fetch)?;
        Ok(match writes {
            true => self.access(call, Op::ImageWrite, operands, &extras, Type::Void),
            false => self.access(
                call,
                Op::ImageRead,
                operands,
                &extras,
                Type::vector(call.image.scalar, 4),
            ),
        })
    }

    fn query(&mut self, call: Call, op: Op) -> Result<Operand> {
        let mut operands = Nodes::from_iter(call.arguments.iter().map(|it| it.node));
        if op != Op::ImageQueryLod {
            operands[0] = self.without_sampler(call)?;
        }
        let op = if call.get(Role::Level).is_some() { Op::ImageQuerySizeLod } else { op };
        Ok(self.access(call, op, operands, &[], call.overload.result))
    }

    fn image_atomic(&mut self, call: Call, op: Op, coordinate: NodeId) -> Result<Operand> {
        use ImageFormat::*;
        let (source, scalar) = (call.arguments[0], call.image.scalar);
        let gate = match op {
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => with(&[EXT_shader_atomic_float2]),
            _ if scalar.is_float() && op != Op::AtomicExchange => with(&[EXT_shader_atomic_float]),
            _ => features::ALWAYS,
        };
        self.require(gate, call.span, "this atomic on floats")?;
        let variable = self.program.root(source.node).map(|id| &self.program.variables[id]);
        let format = variable
            .and_then(|it| it.qualifiers.layout.get(Key::Format))
            .and_then(ImageFormat::from_u32);
        let is_parameter = variable.is_some_and(|it| it.storage == Storage::Local);
        let is_one_word =
            is_parameter || matches!(format, Some(R32f | R32i | R32ui | R64i | R64ui));
        self.ensure(
            is_one_word || !self.language.is_vulkan && !self.language.is_es(),
            source.span,
            "an atomic needs a format of one 32- or 64-bit channel",
        )?;
        let sample = call.get(Role::Sample).map_or_else(|| self.uint(0), |it| it.node);
        let image = self.pointer(source)?;
        let texel = self.program.add(
            Operation::TexelPointer,
            &[image, coordinate, sample],
            Type::scalar(scalar),
        );
        self.atomic(
            op,
            source,
            texel,
            &call.all(Role::Data).collect::<Vec<_>>(),
            call.overload.result,
        )
    }
}
