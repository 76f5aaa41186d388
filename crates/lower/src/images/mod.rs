//! Gives image operations their descriptors, and their addresses as the hardware wants them.

mod cube;
mod queries;

use realgar_ir::{
    AtomicOp, Attribute, Builder, Dimension, Flags, ImageAccess, List, Op, Properties, Type, Value,
};
use realgar_isa::Feature;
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
        let varies = source[deref].flags.contains(Flags::NON_UNIFORM);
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
    let rest: Operands = rest.iter().map(|&each| c.get(each)).collect();
    let (access, rest) = match op.lowered() {
        Some(_) => address(lowering, c.b, op, access, &rest),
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
    c.set_all(value, results);
}

fn emit(
    b: &mut Builder,
    op: Op,
    (ty, count): (Type, usize),
    mut operands: Operands,
    access: ImageAccess,
) -> List {
    use AtomicOp::*;
    if let Some(atomic @ (FAdd | FMin | FMax | FCompareSwap)) = access.atomic {
        let data: List = operands.drain(access.layout(op).data).collect();
        let swapping = Attribute::Image(ImageAccess { atomic: Some(CompareSwap), ..access });
        return smallvec![atomics::by_swapping(b, atomic, &data, |b, pair| {
            operands.extend(pair);
            b.emit(Op::texture_atomic_swap, ty, &operands, swapping)
        })];
    }
    if ty == Type::Void {
        b.emit(op, ty, &operands, Attribute::Image(access));
        return List::new();
    }
    b.emit_many(op, ty, count, &operands, Attribute::Image(access)).collect()
}

/// The operands that follow the descriptors, from those that follow the derefs.
fn address(
    lowering: &Lowering,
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

    // One setting gives the width of the whole address but for its gradients, which have another.
    let needs_dwords = is_on_face || access.dimension == Dimension::Buffer;
    let place = (layout.coordinates.start..layout.data.start).chain(layout.bias);
    for group in [layout.gradients.clone().chain(None), place] {
        if needs_dwords || group.clone().any(|index| b.type_of(all[at(index)]) == Type::B32) {
            for index in group.map(at) {
                all[index] = match b.type_of(all[index]) {
                    Type::B32 => all[index],
                    _ if is_sampled => b.f2f(Type::B32, all[index]),
                    _ => b.zext(Type::B32, all[index]),
                };
            }
        }
    }
    let rounds = is_sampled && (is_on_face || !lowering.target.has(Feature::ROUNDS_LAYER));
    if let Some(layer) = layout.layer.filter(|_| rounds).map(at) {
        all[layer] = b.fround_even(all[layer]);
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
    (access, all)
}
