//! Finds `if`s in a row that have one condition, and so can share their arms.
//!
//! Unrolling leaves many: a test of the bounds around each trip's load, say. In one arm, those
//! loads can be merged, and be in flight together.

use realgar_ir::{Access, Attribute, Op, Properties, Region, Type, Value, Values};
use smallvec::SmallVec;

use super::{Source, flatten};

/// What lies between the `if`s goes ahead of them all, which lengthens lives.
const MAX_HOISTED: usize = 32;

#[derive(Default)]
pub(super) struct Run {
    pub regions: SmallVec<[Region; 4]>,
    /// The instructions between them. They have no effect, and need none of their results.
    pub hoisted: SmallVec<[Value; 8]>,
}

/// The `if`s that can be fused with `first`, if there are any. What is `pinned` is not hoisted.
pub(super) fn run_from(source: &Source, first: Region, pinned: &[Value]) -> Option<Run> {
    let function = source.function;
    let (condition, mut run) = (function.operands(first.0)[0], Run::default());
    let mut last = first;
    loop {
        let settled = run.hoisted.len();
        let is_hoistable = |value: Value| {
            let is_result =
                |&operand: &Value| operand > first.0 && function[operand].op == Op::result;
            (function[value].op.is_pure() || function[value].ty == Type::Deref)
                && !function.operands(value).iter().any(is_result)
                && !pinned.contains(&value)
        };
        let after = source.work(function.end(last).plus(1), function.end(Region::FUNCTION));
        let mut after = after.take(MAX_HOISTED + 1 - settled).peekable();
        run.hoisted.extend(std::iter::from_fn(|| after.next_if(|&value| is_hoistable(value))));
        let next = after.next();
        let has_condition = |&value: &Value| {
            function[value].op == Op::r#if && function.operands(value)[0] == condition
        };
        let follows = |&value: &Value| {
            Values::between(function.end(last), value)
                .all(|each| function[each].op != Op::unreachable)
        };
        match next.filter(has_condition).filter(follows).map(Region) {
            Some(next) if is_plain(source, next) && (last != first || is_plain(source, first)) => {
                run.regions.extend((last == first).then_some(first));
                run.regions.push(next);
                last = next;
            }
            _ => {
                run.hoisted.truncate(settled);
                return (last != first).then_some(run);
            }
        }
    }
}

/// Whether an `if` will stay one, every lane that enters it reaches its end, and nothing in it
/// lets the lanes of one arm see when those of the other ran.
fn is_plain(source: &Source, region: Region) -> bool {
    let function = source.function;
    let stays = |value: Value| match function[value].attribute {
        Attribute::Target(to) => to >= region,
        _ => function[value].op != Op::unreachable,
    };
    let communicates = |value: Value| {
        let instruction = &function[value];
        matches!(instruction.attribute, Attribute::Barrier(_))
            || (instruction.op.has(Properties::READS) && instruction.op.has(Properties::WRITES))
            || instruction.access().is_some_and(|access| access.contains(Access::COHERENT))
    };
    Values::between(region.0, function.end(region)).all(|it| stays(it) && !communicates(it))
        && !flatten::is_worthwhile(source, region)
}
