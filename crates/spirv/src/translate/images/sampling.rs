//! The instructions that use a sampler.

use realgar_ir::{self as ir, Builder, ImageAccess, ImageOperands as Has, List, Type, Value};
use spirv::Op::{self, *};

use super::Image;
use super::operands::Optional;
use crate::library::{Scalars, floats};
use crate::module::Instruction;
use crate::translate::Translator;
use crate::translate::types::TypeId;
use crate::{Result, invalid, unsupported};

/// The last texel of a gather is the one at its own offset.
const BASE_TEXEL: usize = 3;

/// Whether an instruction divides its coordinates by their last, and whether it compares.
fn variant(op: Op) -> (bool, bool) {
    match op {
        ImageSampleProjImplicitLod
        | ImageSampleProjExplicitLod
        | ImageSparseSampleProjImplicitLod
        | ImageSparseSampleProjExplicitLod => (true, false),
        ImageSampleProjDrefImplicitLod
        | ImageSampleProjDrefExplicitLod
        | ImageSparseSampleProjDrefImplicitLod
        | ImageSparseSampleProjDrefExplicitLod => (true, true),
        ImageSampleDrefImplicitLod
        | ImageSampleDrefExplicitLod
        | ImageDrefGather
        | ImageSparseSampleDrefImplicitLod
        | ImageSparseSampleDrefExplicitLod
        | ImageSparseDrefGather => (false, true),
        _ => (false, false),
    }
}

fn packed_offset(b: &mut Builder, axes: &[Value]) -> Value {
    axes.iter().zip(0..).fold(b.u32(0), |packed, (&offset, axis)| {
        let offset = b.resize(Type::B32, offset, true);
        let field = b.with_constant(ir::Op::iand, offset, (1 << ImageAccess::OFFSET_BITS) - 1);
        let moved = b.with_constant(ir::Op::ishl, field, 8 * axis);
        b.ior(packed, moved)
    })
}

impl Translator<'_> {
    pub(super) fn sample(
        &mut self,
        id: u32,
        image: Image,
        ty: TypeId,
        operands: Instruction,
    ) -> Result<Scalars> {
        let (shape, mut access) = (self.shape(ty)?, image.access());
        let (projects, compares) = variant(operands.op);
        let picks_channel = matches!(operands.op, ImageGather | ImageSparseGather);
        let optional = operands.rest(1 + usize::from(compares || picks_channel));
        let optional = Optional::parse(optional, &mut access)?;
        let op = match operands.op {
            ImageQueryLod if self.has_quads() => ir::Op::image_lod,
            ImageQueryLod => return Err(invalid("the shader has no quads to find a level in")),
            ImageGather | ImageSparseGather if self.gathers_by_derivatives(&optional) => {
                ir::Op::image_gather_auto
            }
            ImageGather | ImageSparseGather | ImageDrefGather | ImageSparseDrefGather => {
                ir::Op::image_gather
            }
            _ if optional.lod.is_none() && optional.gradients.is_none() && self.has_quads() => {
                ir::Op::image_sample
            }
            _ => ir::Op::image_sample_at,
        };
        if op.is_gather()
            && optional.bias.or(optional.lod).is_some()
            && optional.offset.or(optional.offsets).is_some()
        {
            return Err(unsupported("a gather with both an offset and a level or a bias"));
        }
        access.mask = shape.mask();
        if picks_channel {
            access.channel = self.constant(operands.word(1)?)?.min(u8::MAX.into()) as u8;
        }

        let axes = access.dimension.coordinates();
        let count = axes + usize::from(access.arrayed && op != ir::Op::image_lod);
        let mut coordinates = self.leading(operands.word(0)?, count + usize::from(projects))?;
        let [bias, lod, clamp, compare] = [
            optional.bias,
            optional.lod,
            optional.clamp,
            operands.rest(1).first().copied().filter(|_| compares),
        ]
        .map(|id| id.map(|id| self.scalar(id)).transpose());
        let [bias, lod, clamp, compare] = [bias?, lod?, clamp?, compare?];
        let mut gradients = Scalars::new();
        for id in optional.gradients.into_iter().flatten() {
            gradients.extend(self.leading(id, axes)?);
        }
        let width = self.address_width(coordinates.iter().chain(&bias).chain(&lod).chain(&clamp));
        let gradient_width = self.address_width(&gradients);
        self.set_float_flags(id, width);
        let b = &mut *self.b;
        let mut compare = compare.map(|each| floats::resize(b, Type::B32, each));
        if projects && let Some(last) = coordinates.pop() {
            for each in coordinates.iter_mut().chain(&mut compare) {
                let divisor = floats::resize(b, b.type_of(*each), last);
                *each = floats::divide(b, *each, divisor);
            }
        }

        let mut rest = List::new();
        for (kind, values, ty) in [
            (Has::BIAS, bias.as_slice(), width),
            (Has::COMPARE, compare.as_slice(), Type::B32),
            (Has::GRADIENTS, &gradients, gradient_width),
            (Has::empty(), &coordinates, width),
            (Has::LOD, lod.as_slice(), width),
            (Has::CLAMP, clamp.as_slice(), width),
        ] {
            access.operands.set(kind, !values.is_empty());
            rest.extend(values.iter().map(|&each| floats::resize(b, ty, each)));
        }
        let offsets = match (optional.offsets, optional.offset) {
            (Some(id), _) if op.is_gather() => self.leading(id, 4 * axes)?,
            (_, Some(id)) => self.leading(id, axes)?,
            _ => Scalars::new(),
        };
        let loaded = if op == ir::Op::image_lod { Type::B32 } else { shape.loaded_type() };
        let results = self.at_offsets((op, loaded), &image, access, rest, &offsets)?;
        let number = if op == ir::Op::image_lod { ir::Number::Float } else { access.number };
        Ok(self.shaped(shape, number, results))
    }

    /// With AMD's extension, a fragment's gather finds its level as a sample does.
    fn gathers_by_derivatives(&self, optional: &Optional) -> bool {
        let is_implied = self.module.contents.gathers_from_levels
            && self.shader.stage == ir::Stage::Fragment
            && optional.lod.is_none();
        is_implied || (optional.bias.is_some() && self.has_quads())
    }

    /// Samples with no offset or one; or gathers four times, taking one texel at each offset.
    fn at_offsets(
        &mut self,
        (op, ty): (ir::Op, Type),
        image: &Image,
        mut access: ImageAccess,
        mut rest: List,
        offsets: &[Value],
    ) -> Result<Scalars> {
        let axes = access.dimension.coordinates();
        if offsets.is_empty() {
            return self.emit_image(op, ty, image, access, &rest);
        }
        access.operands |= Has::OFFSET;
        rest.insert(0, offsets[0]);
        let (mut texels, mut code) = (Scalars::new(), None);
        for offset in offsets.chunks(axes) {
            rest[0] = packed_offset(self.b, offset);
            let results = self.emit_image(op, ty, image, access, &rest)?;
            if offsets.len() == axes {
                return Ok(results);
            }
            texels.extend(results.get(BASE_TEXEL).copied());
            if let Some(&own) = results.get(BASE_TEXEL + 1) {
                code = Some(code.map_or(own, |others| self.b.ior(others, own)));
            }
        }
        texels.extend(code);
        Ok(texels)
    }
}
