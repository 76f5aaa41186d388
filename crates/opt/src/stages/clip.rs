//! Applies a pipeline's mask of enabled clip planes. A distance of zero clips nothing.

use realgar_ir::{Builder, IoSlot, Location, Mode, Op, Shader, Value};

use super::slot_of;
use crate::copy::{Copier, Restructure, Source};

/// Makes zero the distance of each declared plane whose bit is not in `enabled`. Gives whether
/// there is any. The shader must be closed.
pub fn disable_clip_planes(shader: &mut Shader, b: &mut Builder, enabled: u8) -> bool {
    let declared = shader.outputs.iter().flat_map(|row| row.slots());
    let disabled: Vec<IoSlot> = declared
        .filter(|slot| {
            slot.location == Location::ClipDistance && enabled >> slot.component & 1 == 0
        })
        .collect();
    if disabled.is_empty() {
        return false;
    }
    let mut rewrite = |c: &mut Copier, value: Value| {
        let is_store = c.source[value].op == Op::store_output;
        if !slot_of(c.source, value).is_some_and(|slot| is_store && disabled.contains(&slot)) {
            c.copy(value);
        }
    };
    b.start(Mode::Simplify, shader);
    Source::new(&shader.body).copy(b, Restructure::default(), &mut rewrite);
    if b.is_reachable() {
        let zero = b.u32(0);
        disabled.into_iter().for_each(|slot| b.store_output(slot, zero));
    }
    b.finish(&mut shader.body);
    true
}
