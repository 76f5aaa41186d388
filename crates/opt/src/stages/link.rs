//! Links a vertex shader to a fragment shader.
//!
//! A varying that is constant becomes that constant, and one that repeats another is read from
//! that. Those that the fragment shader then reads are packed, and the rest are dropped. Built-in
//! slots, which the rasteriser reads too, stay as they are.

use std::collections::BTreeMap;

use realgar_ir::{
    Attribute, Builder, Interpolation, IoDeclaration, IoSlot, Location, Number, Op, Shader, Type,
    Value, float,
};

use super::{slot_of, stores};
use crate::copy::{self, Copier, Restructure, Source};

/// Both must be closed.
pub fn link(vertex: &mut Shader, fragment: &mut Shader, b: &mut Builder) {
    let origins = origins(vertex, fragment);
    copy::run(fragment, b, Restructure::ALL, &mut |c: &mut Copier, value: Value| match input_of(
        c, value,
    )
    .and_then(|slot| origins.get(&slot))
    {
        Some(&Origin::Constant(bits)) => {
            let ty = c.source[value].ty;
            let constant = c.b.int(ty, bits);
            c.set(value, constant);
        }
        Some(&Origin::Slot(first)) => copy_to(c, value, first),
        None => c.copy(value),
    });

    let Some(places) = pack(fragment) else { return };
    copy::run(fragment, b, Restructure::ALL, &mut |c: &mut Copier, value: Value| match input_of(
        c, value,
    )
    .and_then(|slot| places.get(&slot))
    {
        Some(place) => copy_to(c, value, place.first),
        None => c.copy(value),
    });
    copy::run(
        vertex,
        b,
        Restructure::default(),
        &mut |c: &mut Copier, value: Value| match slot_of(c.source, value)
            .filter(|&slot| is_varying(slot))
        {
            Some(slot) if c.source[value].op == Op::store_output => {
                places.get(&slot).into_iter().for_each(|place| copy_to(c, value, place.first))
            }
            _ => c.copy(value),
        },
    );
    crate::simplify(vertex, b, Restructure::ALL);

    let rows = joined(places.into_values().collect());
    let written =
        rows.iter().map(|&row| IoDeclaration { interpolation: Interpolation::Flat, ..row });
    replace_varyings(&mut vertex.outputs, joined(written.collect()));
    replace_varyings(&mut fragment.inputs, rows);
}

fn is_varying(slot: IoSlot) -> bool {
    matches!(slot.location, Location::Numbered(_))
}

fn input_of(c: &Copier, value: Value) -> Option<IoSlot> {
    slot_of(c.source, value).filter(|_| c.source[value].op != Op::store_output)
}

fn copy_to(c: &mut Copier, value: Value, slot: IoSlot) {
    let (instruction, operands) = (c.source[value], c.operands(value));
    let Attribute::Io { vertex, .. } = instruction.attribute else { return };
    let made = c.b.emit(instruction.op, instruction.ty, &operands, Attribute::Io { slot, vertex });
    c.set(value, made);
}

/// What the components of one location must agree on. The weights are the shader's own affair.
fn kind(row: &IoDeclaration) -> (Interpolation, Type) {
    (row.interpolation.min(Interpolation::Perspective), row.width.min(Type::B32))
}

/// Each slot of a fragment shader's varyings, with its declaration.
fn varyings(fragment: &Shader) -> impl Iterator<Item = (IoSlot, &IoDeclaration)> {
    let rows = fragment.inputs.iter().filter(|row| is_varying(row.first));
    rows.flat_map(|row| row.slots().map(move |slot| (slot, row)))
}

enum Origin {
    Constant(u64),
    /// The first slot that has the same value.
    Slot(IoSlot),
}

fn origins(vertex: &Shader, fragment: &Shader) -> BTreeMap<IoSlot, Origin> {
    let function = &vertex.body;
    let stored: BTreeMap<IoSlot, Value> =
        stores(function).map(|(store, slot)| (slot, function.operands(store)[0])).collect();
    let mut firsts = BTreeMap::new();
    let origin = |(slot, row): (IoSlot, &IoDeclaration)| {
        let (interpolation, ty) = kind(row);
        let is_given =
            |&&value: &&Value| function[value].ty == ty && function[value].op != Op::undef;
        // What is not written may be anything.
        let Some(&value) = stored.get(&slot).filter(is_given) else {
            return (slot, Origin::Constant(0));
        };
        // Blending infinities gives a NaN.
        let survives =
            |&bits: &u64| interpolation.weights().is_none() || float::to_host(ty, bits).is_finite();
        match function.constant(value).filter(survives) {
            Some(bits) => (slot, Origin::Constant(bits)),
            None => (slot, Origin::Slot(*firsts.entry((value, interpolation)).or_insert(slot))),
        }
    };
    varyings(fragment).map(origin).collect()
}

/// The new place of each varying that is read, as a declaration of one component. `None` if they
/// would take more locations than there are.
fn pack(fragment: &Shader) -> Option<BTreeMap<IoSlot, IoDeclaration>> {
    let (function, liveness) = (&fragment.body, Source::new(&fragment.body).liveness);
    let mut is_read = [false; IoSlot::COUNT];
    let reads = |&value: &Value| liveness.is_live(value) && function[value].op != Op::store_output;
    for slot in function.values().filter(reads).filter_map(|value| slot_of(function, value)) {
        is_read[slot.index()] = true;
    }
    let mut read: Vec<_> =
        varyings(fragment).filter(|(slot, _)| std::mem::take(&mut is_read[slot.index()])).collect();
    read.sort_by_key(|(_, row)| (kind(row), row.interpolation));
    let locations = read.chunk_by(|a, b| kind(a.1) == kind(b.1)).flat_map(|same| same.chunks(4));
    let mut places = BTreeMap::new();
    for (sharing, number) in locations.zip(0..) {
        for (&(slot, row), component) in sharing.iter().zip(0..) {
            let first =
                Some(Location::Numbered(number).slot(component)).filter(|it| it.exists())?;
            let number = if row.width == Type::B64 { Number::Uint } else { row.number };
            let (components, width) = (1, kind(row).1);
            places.insert(slot, IoDeclaration { first, components, width, number, ..*row });
        }
    }
    Some(places)
}

/// Puts declarations in order, and makes one of neighbours that are alike.
fn joined(mut rows: Vec<IoDeclaration>) -> Vec<IoDeclaration> {
    rows.sort_by_key(|row| row.first);
    let key = |row: &IoDeclaration| (row.first.location, row.width, row.number, row.interpolation);
    rows.dedup_by(|next, kept| {
        let joins = key(next) == key(kept);
        kept.components += if joins { next.components } else { 0 };
        joins
    });
    rows
}

fn replace_varyings(rows: &mut Vec<IoDeclaration>, varyings: Vec<IoDeclaration>) {
    rows.retain(|row| !is_varying(row.first));
    rows.splice(..0, varyings);
}
