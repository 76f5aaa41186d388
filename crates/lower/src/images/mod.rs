//! Gives image operations their descriptors, and their addresses as the hardware wants them.

mod cube;
mod gather;
mod queries;

use realgar_ir::{
    AtomicOp, Attribute, Builder, Dimension, ImageAccess, List, Number, Op, Properties, Type, Value,
};
use realgar_isa::{Feature, Hazard, Opcode, Target};
use realgar_opt::copy::Copier;
use smallvec::{SmallVec, smallvec};

use crate::{Lowering, atomics, waterfall};

/// The dwords of descriptors come to more than a [`List`] holds.
type Operands = SmallVec<[Value; 24]>;

pub fn lower(lowering: &Lowering, c: &mut Copier, value: Value, mut access: ImageAccess) {
    let (source, layout) = (c.source, lowering.layout);
    let (op, ty, count) = (source[value].op, source[value].ty, source.results(value).len());
    let (derefs, rest) = source.operands(value).split_at(1 + usize::from(op.takes_sampler()));
    let mut varying = List::new();
    let mut resource = |&deref: &Value| {
        let Attribute::Root { variable, .. } = source[deref].attribute else {
            unreachable!("an image comes straight from its variable")
        };
        let index = c.get(source.operands(deref)[0]);
        let varies = lowering.index_varies(&source[deref]);
        if varies && c.b.constant(index).is_none() && !varying.contains(&index) {
            varying.push(index);
        }
        (variable, index)
    };
    let (image, sampler) = (resource(&derefs[0]), derefs.get(1).map(resource));
    // Two elements of an array may be one image.
    if layout.is_array(image.0) {
        access.access.remove(realgar_ir::Access::RESTRICT);
    }
    let (target, is_gather) = (lowering.target, op == Op::image_gather);
    let has_halves =
        target.has(Feature::PACKED_D16) && !(is_gather && target.has(Hazard::D16_GATHER_RANGE));
    let (wanted, ty) = (ty, if ty == Type::B16 && !has_halves { Type::B32 } else { ty });
    let rest: Operands = rest.iter().map(|&each| c.get(each)).collect();
    let (access, rest) = match op.lowered() {
        Some(_) => address(target, c.b, op, access, &rest),
        None => (access, rest),
    };

    let perform = |b: &mut Builder, chosen: &[Value]| {
        let uniform =
            |index| varying.iter().position(|&it| it == index).map_or(index, |at| chosen[at]);
        let mut operands = Operands::from_slice(&layout.descriptor(b, image.0, uniform(image.1)));
        let Some(lowered) = op.lowered() else {
            return queries::lower(lowering, b, op, access, &operands, rest.first().copied());
        };
        if let Some((variable, index)) = sampler {
            operands.extend(layout.sampler(b, variable, uniform(index)));
        }
        operands.extend_from_slice(&rest);
        if is_gather && access.number != Number::Float && target.has(Hazard::INTEGER_GATHER) {
            return gather::of_integers(b, target, count, operands, access);
        }
        use AtomicOp::*;
        if let Some(atomic @ (FAdd | FMin | FMax | FCompareSwap)) = access.atomic {
            let data: List = operands.drain(access.layout(lowered).data).collect();
            let swapping = Attribute::Image(ImageAccess { atomic: Some(CompareSwap), ..access });
            return smallvec![atomics::by_swapping(
                b,
                lowering.shader.stage,
                atomic,
                &data,
                |b, pair| {
                    operands.extend(pair);
                    b.emit(Op::texture_atomic_swap, ty, &operands, swapping)
                }
            )];
        }
        emit(b, lowered, (ty, count), operands, access)
    };
    let results = if varying.is_empty() {
        perform(c.b, &[])
    } else if op.has(Properties::DERIVATIVE) {
        let mask_type = lowering.shader.mask_type();
        waterfall::for_each_distinct_in_quads(c.b, mask_type, &varying, (ty, count), perform)
    } else {
        waterfall::for_each_distinct(c.b, &varying, perform)
    };
    let narrowed = |result| match access.number {
        _ if wanted == ty => result,
        Number::Float => c.b.f2f(wanted, result),
        _ => c.b.resize(wanted, result, false),
    };
    let results: List = results.into_iter().map(narrowed).collect();
    c.set_all(value, results);
}

fn emit(
    b: &mut Builder,
    op: Op,
    (ty, count): (Type, usize),
    operands: Operands,
    access: ImageAccess,
) -> List {
    if ty == Type::Void {
        b.emit(op, ty, &operands, Attribute::Image(access));
        return List::new();
    }
    b.emit_many(op, ty, count, &operands, Attribute::Image(access)).collect()
}

/// The operands that follow the descriptors, from those that follow the derefs.
fn address(
    target: Target,
    b: &mut Builder,
    op: Op,
    mut access: ImageAccess,
    rest: &[Value],
) -> (ImageAccess, Operands) {
    let (layout, is_sampled) = (access.layout(op), op.takes_sampler());
    let is_on_face = is_sampled && access.dimension == Dimension::Cube;
    let skipped = layout.data.end - rest.len();
    let mut all: Operands = rest.into();
    let at = |index: usize| index - skipped;

    // One setting gives the width of the whole address but for its gradients, which may have
    // another.
    let needs_dwords =
        is_on_face || access.dimension == Dimension::Buffer || !target.has(Feature::A16);
    let place = (layout.coordinates.start..layout.data.start).chain(layout.bias);
    let groups = [layout.gradients.clone().chain(None), place];
    let are_wide =
        groups.clone().map(|mut group| group.any(|index| b.type_of(all[at(index)]) == Type::B32));
    let share_width = !target.has(Opcode::image_sample_d_g16);
    for (group, is_wide) in groups.into_iter().zip(are_wide) {
        if needs_dwords || is_wide || (share_width && are_wide.contains(&true)) {
            let number = if is_sampled { Number::Float } else { Number::Uint };
            group.map(at).for_each(|index| all[index] = widened(b, all[index], number));
        }
    }
    if !target.has(Feature::PACKED_D16) && op == Op::image_store {
        layout
            .data
            .clone()
            .map(at)
            .for_each(|index| all[index] = widened(b, all[index], access.number));
    }

    let rounds = is_sampled && (is_on_face || !target.has(Feature::ROUNDS_LAYER));
    if let Some(layer) = layout.layer.filter(|_| rounds).map(at) {
        all[layer] = b.fround_even(all[layer]);
        if is_on_face && target.has(Hazard::CUBE_LAYER_CLAMP) {
            all[layer] = b.with_float(Op::fmax, all[layer], 0.0);
        }
    }
    if is_on_face {
        let [gradients, coordinates] =
            [&layout.gradients, &layout.coordinates].map(|it| at(it.start)..at(it.end));
        let layer = layout.layer.map(|index| all[at(index)]);
        let projected = cube::project(b, &all[gradients.clone()], &all[coordinates.clone()], layer);
        all.drain(gradients.start..coordinates.end + usize::from(layer.is_some()));
        all.insert_from_slice(gradients.start, &projected);
    }
    if op == Op::image_store {
        // The hardware stores the first components, without gaps.
        let (first, zero) = (at(layout.data.start), b.int(b.type_of(all[all.len() - 1]), 0));
        for component in 0..access.mask.ilog2() as usize {
            if access.mask >> component & 1 == 0 {
                all.insert(first + component, zero);
                access.mask |= 1 << component;
            }
        }
    }
    if access.dimension == Dimension::D1 && target.has(Hazard::FLAT_1D_IMAGES) {
        // The middle of the only row, which does not change from pixel to pixel.
        access.dimension = Dimension::D2;
        let row = (layout.coordinates.start, if is_sampled { 0.5 } else { 0.0 });
        for (after, y) in layout.gradients.map(|index| (index, 0.0)).chain([row]).rev() {
            all.insert(at(after) + 1, b.float(b.type_of(all[at(after)]), y));
        }
    }
    (access, all)
}

fn widened(b: &mut Builder, value: Value, number: Number) -> Value {
    match (b.type_of(value), number) {
        (Type::B16, Number::Float) => b.f2f(Type::B32, value),
        _ => b.resize(Type::B32, value, number == Number::Int),
    }
}
