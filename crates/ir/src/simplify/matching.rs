//! Finds the rule that matches an operation, and builds its replacement.

use std::sync::LazyLock;

use super::rule::{Match, Node, Rule};
use super::rules::RULES;
use crate::float::{self, Denormals, Rounding};
use crate::{Builder, Facts, Flags, Function, List, Op, Properties, Slot, Type, Value};

/// A replacement is simplified in turn, but only this deep.
const MAX_DEPTH: u32 = 6;

/// A rule with one order of its operands, and the operations that those must be.
struct Candidate {
    rule: &'static Rule,
    operands: &'static [Node],
    swapped: bool,
    required: [Option<Op>; 3],
}

/// For each operation, its candidates.
static INDEX: LazyLock<Vec<Vec<Candidate>>> = LazyLock::new(|| {
    let mut index: Vec<Vec<Candidate>> = Op::ALL.iter().map(|_| Vec::new()).collect();
    for rule in RULES {
        let Node::Operation(op, operands) = rule.pattern else { continue };
        let mut required = [0, 1, 2].map(|at| match operands.get(at)? {
            Node::Variable(_) => None,
            Node::Operation(op, _) => Some(*op),
            _ => Some(Op::constant),
        });
        index[op as usize].push(Candidate { rule, operands, swapped: false, required });
        // The builder puts a constant last, so a pattern that has it there needs no other order.
        if op.has(Properties::COMMUTATIVE) && required[1] != Some(Op::constant) {
            required.swap(0, 1);
            index[op as usize].push(Candidate { rule, operands, swapped: true, required });
        }
    }
    index
});

#[derive(Clone, Copy)]
struct Bindings {
    values: [Option<Value>; 7],
    flags: Flags,
}

/// Patterns still to match, each with its value.
struct Goals<'a> {
    nodes: &'a [Node],
    values: &'a [Value],
    then: Option<&'a Goals<'a>>,
}

/// Tries each way in which the goals can match, until `accept` takes one.
fn solve<T>(
    function: &Function,
    goals: &Goals,
    mut bindings: Bindings,
    accept: &impl Fn(&Bindings) -> Option<T>,
) -> Option<T> {
    for (at, (node, &value)) in goals.nodes.iter().zip(goals.values).enumerate() {
        let instruction = &function[value];
        let holds = match *node {
            Node::Constant(_) if instruction.op != Op::constant => false,
            Node::Variable(name) | Node::Constant(name) => {
                *bindings.values[name].get_or_insert(value) == value
            }
            Node::Integer(bits) => function.constant(value) == Some(bits & instruction.ty.mask()),
            Node::Float(number) => {
                function.constant(value) == Some(float::from_host(instruction.ty, number))
            }
            Node::Operation(op, nodes) if instruction.op == op => {
                bindings.flags |= instruction.flags;
                let rest = Goals {
                    nodes: &goals.nodes[at + 1..],
                    values: &goals.values[at + 1..],
                    then: goals.then,
                };
                let attempt = |values: &[Value]| {
                    solve(function, &Goals { nodes, values, then: Some(&rest) }, bindings, accept)
                };
                return match *function.operands(value) {
                    [a, b] if op.has(Properties::COMMUTATIVE) => {
                        attempt(&[a, b]).or_else(|| attempt(&[b, a]))
                    }
                    ref values => attempt(values),
                };
            }
            Node::Operation(..) | Node::Computed(_) => false,
        };
        if !holds {
            return None;
        }
    }
    match goals.then {
        Some(rest) => solve(function, rest, bindings, accept),
        None => accept(&bindings),
    }
}

impl Builder {
    /// The replacement for an operation, if a rule has one.
    pub(super) fn rewritten(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        self.rewritten_by(|_| true, op, ty, operands)
    }

    /// The replacement for an operation, if one of the `allowed` rules has one.
    pub fn rewritten_by(
        &mut self,
        allowed: impl Fn(&Rule) -> bool,
        op: Op,
        ty: Type,
        operands: &[Value],
    ) -> Option<Value> {
        if self.simplifier.depth >= MAX_DEPTH {
            return None;
        }
        let found = [0, 1, 2].map(|at| operands.get(at).map(|&operand| self[operand].op));
        let possible = |each: &&Candidate| {
            allowed(each.rule)
                && (0..3).all(|at| each.required[at].is_none() || each.required[at] == found[at])
        };
        let (rule, bindings, matched) =
            INDEX[op as usize].iter().filter(possible).find_map(|candidate| {
                let mut values = [operands[0]; 3];
                values[..operands.len()].copy_from_slice(operands);
                values.swap(0, usize::from(candidate.swapped));
                let goals = Goals { nodes: candidate.operands, values: &values, then: None };
                solve(
                    self,
                    &goals,
                    Bindings { values: [None; 7], flags: self.flags },
                    &|bindings| {
                        let matched = self.describe(bindings, ty, self.type_of(operands[0]));
                        (candidate.rule.condition)(&matched).then_some((
                            candidate.rule,
                            *bindings,
                            matched,
                        ))
                    },
                )
            })?;
        let flags =
            std::mem::replace(&mut self.flags, matched.flags & (Flags::STRICT | Flags::INVARIANT));
        self.simplifier.depth += 1;
        let value = self.instantiate(&rule.replacement, ty, &bindings, &matched);
        self.simplifier.depth -= 1;
        self.flags = flags;
        Some(value)
    }

    fn describe(&self, bindings: &Bindings, ty: Type, from: Type) -> Match {
        let facts = |name: usize| {
            bindings.values[name].map_or(Facts::exactly(0), |value| self.facts(value))
        };
        let x_type = bindings.values[0].map_or(ty, |x| self.type_of(x));
        let default_floats = [ty, x_type].into_iter().all(|ty| {
            let mode = self.float_modes.of(ty);
            mode.denormals != Denormals::Flush && mode.rounding == Rounding::NearestEven
        });
        let [a, b, c] = [4, 5, 6].map(|name| facts(name).max);
        Match {
            x: facts(0),
            y: facts(1),
            a,
            b,
            c,
            ty,
            from,
            x_type,
            flags: bindings.flags,
            default_floats,
        }
    }

    /// A literal gets the type `ty`, and a conversion that of the rule's result.
    fn instantiate(
        &mut self,
        node: &Node,
        ty: Type,
        bindings: &Bindings,
        matched: &Match,
    ) -> Value {
        let (op, nodes) = match *node {
            Node::Variable(name) | Node::Constant(name) => {
                return bindings.values[name].expect("the pattern binds it");
            }
            Node::Integer(bits) => return self.int(ty, bits),
            Node::Float(number) => return self.float(ty, number),
            Node::Computed(compute) => return self.int(ty, compute(matched)),
            Node::Operation(op, nodes) => (op, nodes),
        };
        let (mut operands, mut working) = (List::new(), ty);
        for (node, slot) in nodes.iter().zip(op.info().operands) {
            let exactly = if let Slot::Exactly(only) = *slot { Some(only) } else { None };
            let operand = self.instantiate(node, exactly.unwrap_or(working), bindings, matched);
            working = if exactly.is_none() { self.type_of(operand) } else { working };
            operands.push(operand);
        }
        match op.info().is_conversion {
            true => self.emit(op, matched.ty, &operands, crate::Attribute::None),
            false => self.arithmetic(op, &operands),
        }
    }
}
