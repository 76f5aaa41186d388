//! Marks the arithmetic that a `precise` result depends on.
//!
//! Order and parts are ignored: every value that any part of a variable, or of a block's member, is
//! ever given counts. That may mark more than it must, which only forbids some optimisation.

use rustc_hash::FxHashMap;

use crate::program::{Contents, Flags, Node, NodeId, Operation, Program, VariableId};

pub fn propagate(program: &mut Program, assignments: &[(NodeId, NodeId)], mut work: Vec<NodeId>) {
    let is_precise =
        |&&(place, _): &&(NodeId, NodeId)| program.flags(place).contains(Flags::PRECISE);
    work.extend(assignments.iter().filter(is_precise).map(|&(_, value)| value));
    if work.is_empty() {
        return;
    }
    let mut values: FxHashMap<_, Vec<NodeId>> = FxHashMap::default();
    for &(place, value) in assignments {
        if let Some(holder) = holder(program, place) {
            values.entry(holder).or_default().push(value);
        }
    }
    while let Some(node) = work.pop() {
        if !std::mem::replace(&mut program.nodes[node].is_precise, true) {
            work.extend(
                holder(program, node).and_then(|it| values.remove(&it)).unwrap_or_default(),
            );
            work.extend(&program.nodes[node].operands);
        }
    }
}

/// The variable that a place is in, and the member, if that is a block.
fn holder(program: &Program, node: NodeId) -> Option<(VariableId, Option<u32>)> {
    let Node { operation, ref operands, .. } = program.nodes[node];
    match operation {
        Operation::Variable(variable) => Some((variable, None)),
        Operation::Member(index)
            if program.types.has(program.nodes[operands[0]].ty, Contents::BLOCK) =>
        {
            Some((program.root(node)?, Some(index)))
        }
        _ if operation.is_selection() => holder(program, operands[0]),
        _ => None,
    }
}
