//! Marks the arithmetic that a `precise` result depends on.
//!
//! Order and parts are ignored: every value that any part of a variable is ever given counts. That
//! may mark more than it must, which only forbids some optimisation.

use rustc_hash::FxHashMap;

use crate::program::{Flags, NodeId, Operation, Program, VariableId};

pub fn propagate(program: &mut Program, assignments: &[(NodeId, NodeId)], mut work: Vec<NodeId>) {
    let is_precise =
        |&&(place, _): &&(NodeId, NodeId)| program.flags(place).contains(Flags::PRECISE);
    work.extend(assignments.iter().filter(is_precise).map(|&(_, value)| value));
    if work.is_empty() {
        return;
    }
    let mut values: FxHashMap<VariableId, Vec<NodeId>> = FxHashMap::default();
    for &(place, value) in assignments {
        if let Some(variable) = program.root(place) {
            values.entry(variable).or_default().push(value);
        }
    }
    while let Some(node) = work.pop() {
        let node = &mut program.nodes[node];
        if std::mem::replace(&mut node.is_precise, true) {
            continue;
        }
        match node.operation {
            Operation::Variable(variable) => {
                work.extend(values.remove(&variable).unwrap_or_default())
            }
            _ => work.extend(&node.operands),
        }
    }
}
