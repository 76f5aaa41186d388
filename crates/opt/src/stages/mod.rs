//! Passes over what vertex and fragment shaders take in and give out.
//!
//! An output is stored once, at the end of the function, whatever the source did to its variable.
//! So these passes have only `store_output` to look at.

mod clip;
pub(crate) mod invariance;
mod link;

use realgar_ir::{Attribute, Function, IoSlot, Op, Value};

pub use self::clip::disable_clip_planes;
pub use self::link::link;

fn slot_of(function: &Function, value: Value) -> Option<IoSlot> {
    match function[value].attribute {
        Attribute::Io { slot, .. } => Some(slot),
        _ => None,
    }
}

/// Each `store_output` with its slot, from the last to the first.
fn stores(function: &Function) -> impl Iterator<Item = (Value, IoSlot)> {
    let stores = function.values().rev().filter(|&value| function[value].op == Op::store_output);
    stores.filter_map(|value| Some((value, slot_of(function, value)?)))
}
