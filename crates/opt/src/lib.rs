//! Optimises the IR, for any target. Internal to realgar: no stable interface.
//!
//! No pass edits a function. Each [copies](copy) the live code through the builder, which folds,
//! rewrites and numbers what it is given, so every pass also cleans up after the one before.

pub mod copy;
pub mod division;
pub mod memory;
pub mod pointers;
mod promote;
mod shuffles;
pub mod stages;

use realgar_ir::{Builder, Shader, Spaces};

use self::copy::{Restructure, Verbatim};
pub use self::promote::{Indexed, promote};

/// A round of unrolling can make another loop's trip count known, but not for ever.
const MAX_ROUNDS: usize = 4;
/// How many pointers to pointers are followed.
const MAX_INDIRECTIONS: usize = 6;

/// Is told of each pass, by name, once it has run.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, &Shader);

/// Removes dead code, and restructures as asked. Gives whether any loop was unrolled.
pub fn simplify(shader: &mut Shader, b: &mut Builder, restructure: Restructure) -> bool {
    copy::run(shader, b, restructure, &mut Verbatim)
}

/// Promotes the variables that pointers turn out to name, which may hold further pointers. Gives
/// whether any private variable is still in memory.
fn follow_pointers(shader: &mut Shader, b: &mut Builder, observe: Observer) -> bool {
    let mut has_variables = true;
    for round in 0..MAX_INDIRECTIONS {
        let has_found = pointers::narrow(shader, b);
        observe("narrow", shader);
        if !has_found && round > 0 {
            break;
        }
        // An address that is left over would still count as a leak.
        simplify(shader, b, Restructure::default());
        has_variables = promote(shader, b, Indexed::Keep);
        observe("promote", shader);
    }
    has_variables
}

/// Takes a shader as it was read, and leaves it closed, with its loops unrolled, and with only
/// those private variables that need memory.
pub fn optimize(shader: &mut Shader, b: &mut Builder, observe: Observer) {
    let mut has_variables = promote(shader, b, Indexed::Keep);
    observe("promote", shader);
    let has_pointers = pointers::any_generic(&shader.body);
    if has_pointers {
        has_variables = follow_pointers(shader, b, observe);
    }
    for _ in 0..MAX_ROUNDS {
        let unrolled = simplify(shader, b, Restructure::ALL);
        observe("simplify", shader);
        if !unrolled {
            break;
        }
        if has_pointers {
            has_variables = follow_pointers(shader, b, observe);
        } else if has_variables {
            has_variables = promote(shader, b, Indexed::Keep);
            observe("promote", shader);
        }
        if !shader.body.values().any(|value| shader.body[value].op == realgar_ir::Op::r#loop) {
            break;
        }
    }
    if shuffles::merge(shader, b) {
        observe("shuffles", shader);
    }
    // Only now is the dead code gone that may have hidden idle shared memory.
    let has_shared = shader.variables.values().any(|variable| variable.space == Spaces::SHARED);
    if has_variables || has_shared {
        promote(shader, b, Indexed::Resolve);
        observe("promote", shader);
    }
}
