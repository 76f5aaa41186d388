//! [Generic](realgar_ir::generic) pointers.

mod ladder;
mod narrow;

use realgar_ir::{Function, Op, Spaces, Type, Value};

pub use self::ladder::resolve;
pub use self::narrow::narrow;

/// Whether a deref starts at a generic address that may be of shared or private memory.
fn is_generic(function: &Function, deref: Value) -> bool {
    let root = function.deref_root(deref);
    function[root].op == Op::deref_cast
        && function[function.operands(root)[0]].ty == Type::B64
        && function.spaces(root).may_be(Spaces::LOCAL)
}

/// Whether there is anything for [`resolve`] to do.
pub fn any_generic(function: &Function) -> bool {
    function.values().any(|value| match function[value].op {
        Op::deref_cast => is_generic(function, value),
        Op::deref_address => {
            function[value].ty == Type::B64
                && function.spaces(function.operands(value)[0]).may_be(Spaces::LOCAL)
        }
        Op::deref_atomic | Op::deref_atomic_swap => {
            function.spaces(function.operands(value)[0]) == Spaces::PRIVATE
        }
        op => op == Op::deref_mode_is,
    })
}
