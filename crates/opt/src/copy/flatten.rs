//! Decides whether an `if` is better as both of its arms and some selects.

use realgar_ir::{Access, Function, Hint, Op, Properties, Region, Type, Value};

use super::Source;

/// About what a divergent branch and its masks cost, in instructions.
const BUDGET: u32 = 10;
const HINTED_BUDGET: u32 = 256;

pub(super) fn is_worthwhile(source: &Source, region: Region) -> bool {
    let function = source.function;
    let mut budget = match function.hint(region) {
        Hint::None => BUDGET,
        Hint::Remove => HINTED_BUDGET,
        Hint::Keep => 0,
    };
    source.work(region.0.plus(1), function.end(region)).all(|value| {
        let left = cost(source, region, value).and_then(|cost| budget.checked_sub(cost));
        left.inspect(|&left| budget = left).is_some()
    })
}

/// `None` for what must not run unless its arm is taken.
fn cost(source: &Source, region: Region, value: Value) -> Option<u32> {
    let (function, instruction) = (source.function, &source.function[value]);
    let is_free = Access::UNCHANGING | Access::SPECULATABLE;
    let each = match instruction.op {
        Op::exit => return (function.target(value) == region).then_some(0),
        Op::fneg
        | Op::fabs
        | Op::trunc
        | Op::high_half
        | Op::deref_var
        | Op::deref_member
        | Op::system_value => 0,
        Op::udiv | Op::umod | Op::idiv | Op::irem | Op::imod
            if function.constant(function.operands(value)[1]).is_some() =>
        {
            4
        }
        Op::udiv | Op::umod | Op::idiv | Op::irem | Op::imod | Op::fdiv => 2 * BUDGET,
        Op::load_scalar_arg | Op::load_vector_arg => 0,
        op if op.has(Properties::APPROXIMATE) => 2,
        // It takes on the condition.
        Op::demote => 1,
        // Its mask may be uniform only among the lanes that take the arm.
        Op::inverse_ballot => return None,
        _ if reads_chosen_descriptor(function, value) => return None,
        op if op.is_pure() => 1,
        _ => {
            return instruction
                .memory()
                .filter(|memory| memory.access.contains(is_free))
                .map(|_| 0);
        }
    };
    Some(if instruction.ty == Type::B64 { 2 * each } else { each })
}

/// The index may be in range only where the arm is taken.
fn reads_chosen_descriptor(function: &Function, value: Value) -> bool {
    let is_chosen = |&deref: &Value| {
        let index = function.matches(function.deref_root(deref), Op::deref_resource);
        index.is_some_and(|[index]| function.constant(index).is_none())
    };
    function[value].ty != Type::Deref && function.operands(value).iter().any(is_chosen)
}
