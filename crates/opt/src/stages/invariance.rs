//! Makes exact whatever an invariant output depends on, and frees the rest.
//!
//! Two shaders that compute an invariant output by the same expressions must give the same bits,
//! whatever else they compute. The reader cannot see through variables, so it marks every float
//! operation of such a shader, which holds the inexact rules back until this has run.

use realgar_ir::analysis::{Jumps, Liveness};
use realgar_ir::{Builder, Flags, Op, Shader, Spaces, Value};

use crate::copy::{self, Copier, Restructure};

/// The shader must be closed.
pub fn trace(shader: &mut Shader, b: &mut Builder) {
    let function = &shader.body;
    let is_marked = |value: Value| function[value].flags.contains(Flags::INVARIANT);
    if !shader.stage.is_graphics() || !function.values().any(is_marked) {
        return;
    }
    let is_root = |value: Value| match function[value].op {
        Op::store_output => is_marked(value),
        // What is still in memory is not followed further.
        Op::store_deref => function.spaces(function.operands(value)[0]) == Spaces::PRIVATE,
        _ => false,
    };
    let feeding = Liveness::feeding(function, &Jumps::new(function), is_root);
    copy::run(shader, b, Restructure::default(), &mut |c: &mut Copier, value: Value| {
        if c.b.flags.contains(Flags::INVARIANT) && feeding.is_live(value) {
            c.b.flags |= Flags::EXACT;
        }
        c.b.flags.remove(Flags::INVARIANT);
        c.copy(value);
    });
}
