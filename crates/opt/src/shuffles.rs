//! Turns `select(c, shuffle(x, i), shuffle(x, j))` into `shuffle(x, select(c, i, j))`.
//!
//! That moves both shuffles down to the select, so the same lanes must be active there: nothing
//! between may enter or leave a region, or demote. It only saves work if they have no other use.

use realgar_ir::{Builder, Function, Op, Properties, Shader, Value};

use crate::copy::{self, Copier, Restructure};

fn mergeable(function: &Function) -> Vec<Value> {
    let is_shuffle = |value: Value| function[value].op == Op::shuffle;
    let (mut candidates, mut lanes_changed_at) = (Vec::new(), Value::from_u32(0));
    for value in function.values() {
        let op = function[value].op;
        if op == Op::select {
            let [_, first, second] = function.operands(value) else { continue };
            let is_pair = is_shuffle(*first)
                && is_shuffle(*second)
                && *first.min(second) > lanes_changed_at
                && function.operands(*first)[0] == function.operands(*second)[0];
            candidates.extend(is_pair.then_some(value));
        } else if op.has(Properties::STRUCTURE) && op != Op::component
            || matches!(op, Op::demote | Op::call)
        {
            lanes_changed_at = value;
        }
    }
    if !candidates.is_empty() {
        let mut uses = vec![0u32; function.len()];
        function
            .values()
            .flat_map(|value| function.operands(value))
            .for_each(|it| uses[it.index()] += 1);
        candidates.retain(|&select| {
            function.operands(select)[1..].iter().all(|it| uses[it.index()] == 1)
        });
    }
    candidates
}

/// Gives whether it changed anything.
pub fn merge(shader: &mut Shader, b: &mut Builder) -> bool {
    let selects = mergeable(&shader.body);
    if selects.is_empty() {
        return false;
    }
    copy::run(shader, b, Restructure::default(), &mut |c: &mut Copier, value: Value| {
        if selects.binary_search(&value).is_err() {
            return c.copy(value);
        }
        let operands = c.source.operands(value);
        let (condition, first, second) =
            (c.get(operands[0]), c.operands(operands[1]), c.operands(operands[2]));
        let lane = c.b.select(condition, first[1], second[1]);
        let merged = c.b.exchange(Op::shuffle, first[0], Some(lane));
        c.set(value, merged);
    });
    true
}
