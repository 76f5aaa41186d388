//! How vertex and fragment shaders get their inputs and give their outputs.
//!
//! Attributes are fetched at the start, and mostly interpolated where they are read. Outputs are
//! gathered as the shader is copied, and sent together at the end.

pub mod colors;
pub mod fetch;
pub mod fragment;
mod primitive;
pub mod vertex;

use std::collections::BTreeMap;

use realgar_ir::abi::Transfer;
use realgar_ir::{Attribute, Builder, Function, IoSlot, Location, Op, Type, Value};
use realgar_isa::ExportTarget;

/// The value in each slot.
pub type Slots = BTreeMap<IoSlot, Value>;

/// What one export or one parameter holds.
pub type Channels = [Option<Value>; 4];

fn channels(slots: &Slots, location: Location, first: u8) -> Channels {
    [0, 1, 2, 3].map(|channel| slots.get(&location.slot(first + channel)).copied())
}

/// The dwords that a vertex passes on in one of its parameters.
fn parameter(b: &mut Builder, outputs: &Slots, row: &Transfer) -> Channels {
    channels(outputs, row.first.location, row.first.component)
        .map(|value| value.map(|value| b.resize(Type::B32, value, false)))
}

fn mask_of(channels: Channels) -> u8 {
    channels.iter().rfold(0, |mask, channel| mask << 1 | u8::from(channel.is_some()))
}

fn or_undefined(b: &mut Builder, channels: Channels) -> [Value; 4] {
    channels.map(|channel| channel.unwrap_or_else(|| b.undef(Type::B32)))
}

fn export(b: &mut Builder, target: ExportTarget, channels: Channels, done: bool) {
    export_as(b, target, channels, done, false);
}

fn export_as(b: &mut Builder, target: ExportTarget, channels: Channels, done: bool, packed: bool) {
    let (target, mask) = (target.pack() as u8, mask_of(channels));
    let operands = or_undefined(b, channels);
    b.emit(Op::export, Type::Void, &operands, Attribute::Export { target, mask, done, packed });
}

/// The slot that starts the group of four that `slot` is in.
fn group_of(slot: IoSlot) -> IoSlot {
    slot.location.slot(slot.component & !3)
}

/// The slot that an instruction reads, and the vertex.
fn slot_of(function: &Function, value: Value) -> (IoSlot, u8) {
    let Attribute::Io { slot, vertex } = function[value].attribute else {
        unreachable!("an input has a slot")
    };
    (slot, vertex)
}
