//! Checks image operations, and those that belong to one stage.

use super::{Check, require};
use crate::abi::DescriptorKind::{self, *};
use crate::{
    AtomicOp, Attribute, Dimension, ImageAccess, ImageOperands, IoDeclaration, Op, Shader, Stage,
    Type, Value,
};

pub fn stage(shader: &Shader, value: Value, is_top_level: bool) -> Check {
    let (function, instruction) = (&shader.body, &shader.body[value]);
    let needs_fragment =
        || require(shader.stage == Stage::Fragment, "only a fragment shader can do this");
    match (instruction.op, instruction.attribute) {
        (_, Attribute::System(system, axis)) => require(
            system.exists_in(shader.stage) && axis < system.components(),
            "the stage has no such value",
        ),
        (op, Attribute::Io { slot, vertex }) => {
            let (rows, ty) = match op {
                Op::store_output => (&shader.outputs, function[function.operands(value)[0]].ty),
                _ => (&shader.inputs, instruction.ty),
            };
            let fits = |row: &IoDeclaration| row.contains(slot) && row.width.min(Type::B32) == ty;
            require(rows.iter().any(fits), "the slot is not declared with this width")?;
            require(vertex < 3, "a primitive has three vertices")?;
            require(op != Op::store_output || is_top_level, "an output is stored in a region")?;
            if op == Op::interpolate || vertex > 0 { needs_fragment() } else { Ok(()) }
        }
        (Op::sample_position, _) => {
            require(function.results(value).len() == 2, "a position has two components")?;
            needs_fragment()
        }
        (Op::export_dual_source, _) => {
            require(function.operands(value).len() == 8, "each source has four channels")
        }
        (Op::demote | Op::is_helper, _) => needs_fragment(),
        _ => Ok(()),
    }
}

/// The kinds of variable that can be the image of `op`.
fn kinds(op: Op, dimension: Dimension) -> &'static [DescriptorKind] {
    let writes = matches!(op, Op::image_store | Op::image_atomic | Op::image_atomic_swap);
    match dimension {
        Dimension::Buffer if op.takes_sampler() => &[],
        Dimension::Buffer if writes => &[StorageTexelBuffer],
        Dimension::Buffer => &[StorageTexelBuffer, UniformTexelBuffer],
        _ if op.takes_sampler() => &[SampledImage, CombinedImageSampler],
        _ if writes => &[StorageImage],
        _ => &[SampledImage, CombinedImageSampler, StorageImage, InputAttachment],
    }
}

pub fn image(shader: &Shader, value: Value, image: ImageAccess) -> Check {
    let function = &shader.body;
    let (op, operands) = (function[value].op, function.operands(value));
    let (layout, is_lowered, op) = (image.layout(op), op != op.unlowered(), op.unlowered());
    let excludes_lod = ImageOperands::GRADIENTS | ImageOperands::CLAMP;
    require(
        op.image_operands().contains(image.operands)
            && !(layout.lod.is_some() && image.operands.intersects(excludes_lod))
            && (op != Op::image_sample_at || image.operands & excludes_lod != ImageOperands::CLAMP)
            && !(op.is_gather() && layout.offset.is_some() && layout.lod.or(layout.bias).is_some())
            && !(image.multisampled && (op.takes_sampler() || image.dimension != Dimension::D2))
            && !(image.arrayed && matches!(image.dimension, Dimension::D3 | Dimension::Buffer)),
        "no image is reached in this way",
    )?;
    require(operands.len() == layout.data.end, "the number of operands is wrong")?;

    let is_one_of = |index: usize, kinds: &[DescriptorKind]| {
        matches!(function[operands[index]].attribute, Attribute::Root { variable, .. }
            if shader.variables[variable].opaque.is_some_and(|kind| kinds.contains(&kind)))
    };
    let is_sampler = |at| is_one_of(at, &[Sampler, CombinedImageSampler]);
    require(
        is_lowered
            || (is_one_of(0, kinds(op, image.dimension)) && layout.sampler.is_none_or(is_sampler)),
        "the variable is not of this kind",
    )?;

    let type_at = |index: usize| function[operands[index]].ty;
    let is_texel = |ty| matches!(ty, Type::B16 | Type::B32);
    let derefs = if is_lowered { 0 } else { layout.sampler.unwrap_or(0) + 1 };
    let mut address = derefs..layout.data.start;
    require(
        address.all(|index| is_texel(type_at(index)))
            && layout.offset.into_iter().chain(layout.compare).all(|at| type_at(at) == Type::B32),
        "an operand has the wrong type",
    )?;
    let ty = if op == Op::image_store { type_at(operands.len() - 1) } else { function[value].ty };
    let is_atomic = matches!(op, Op::image_atomic | Op::image_atomic_swap);
    let swaps = matches!(image.atomic, Some(AtomicOp::CompareSwap | AtomicOp::FCompareSwap));
    require(
        image.atomic.is_some() == is_atomic && swaps == (op == Op::image_atomic_swap),
        "the atomic operation does not fit",
    )?;
    let has_residency = image.mask & ImageAccess::RESIDENCY != 0;
    require(
        (if is_atomic { matches!(ty, Type::B32 | Type::B64) } else { is_texel(ty) })
            && op.info().result.admits(function[value].ty)
            && (ty == Type::B32 || !has_residency)
            && layout.data.clone().all(|index| type_at(index) == ty),
        "the texel has the wrong type",
    )?;

    let (least, most) = match op {
        _ if op.is_gather() => (ImageAccess::ALL_COMPONENTS, 0x1f),
        Op::image_sample | Op::image_sample_at if layout.compare.is_some() => (1, 0x11),
        Op::image_sample | Op::image_sample_at | Op::image_load => (0, 0x1f),
        Op::image_store => (0, ImageAccess::ALL_COMPONENTS),
        Op::image_size => (0, 0b111),
        Op::image_lod => (0, 0b11),
        _ => (1, 1),
    };
    require(
        image.mask & least == least
            && image.mask & !most == 0
            && image.mask & ImageAccess::ALL_COMPONENTS != 0
            && image.channel < 4
            && (op == Op::image_store
                || function.results(value).len() == image.components().count()),
        "the mask does not fit",
    )
}
