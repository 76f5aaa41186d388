//! Every fold, every rewrite rule and range analysis, against the interpreter's arithmetic.

use fastrand::Rng;
use realgar_interp::evaluate;
use realgar_ir::float::{self, FloatModes};
use realgar_ir::simplify::{Node, RULES, Rule};
use realgar_ir::{
    Attribute, Builder, Evaluation, Facts, Flags, Mode, Op, Shader, Slot, Type, Value,
};
use realgar_verify::random::interesting;

const TYPES: [Type; 5] = [Type::B1, Type::B8, Type::B16, Type::B32, Type::B64];

fn operand_types(op: Op, from: Type) -> Vec<Type> {
    op.info()
        .operands
        .iter()
        .map(|slot| if let Slot::Exactly(only) = slot { *only } else { from })
        .collect()
}

/// Every choice if there are at most `count`, and else some at the edges and at random.
fn choices(types: &[Type], count: usize, mut random: Rng) -> impl Iterator<Item = [u64; 4]> {
    let bits: u32 = types.iter().map(|ty| ty.bits()).sum();
    let is_exhaustive = bits <= count.ilog2();
    (0..if is_exhaustive { 1 << bits } else { count.min(2000) as u64 }).map(move |mut all| {
        let mut choice = [0; 4];
        for (bits, &ty) in choice.iter_mut().zip(types) {
            *bits = if is_exhaustive { all & ty.mask() } else { interesting(&mut random, ty) };
            all = all.unbounded_shr(ty.bits());
        }
        choice
    })
}

fn gives_float(op: Op) -> bool {
    op.info().result == Slot::Float || matches!(op, Op::f2f16_rte | Op::f2f16_rtz)
}

fn same(is_float: bool, ty: Type, a: u64, b: u64) -> bool {
    a == b || (is_float && float::to_host(ty, a).is_nan() && float::to_host(ty, b).is_nan())
}

fn forms() -> impl Iterator<Item = (Op, Type, Type)> {
    let all = Op::ALL
        .iter()
        .flat_map(|&op| TYPES.into_iter().flat_map(move |from| TYPES.map(|to| (op, from, to))));
    all.filter(|&(op, from, to)| {
        op.is_arithmetic() && op.admits(from, to) && operand_types(op, from).contains(&from)
    })
}

#[test]
fn every_fold_agrees_with_the_interpreter() {
    let (mut random, float_modes) = (Rng::with_seed(1), FloatModes::default());
    for (op, ty, result) in forms() {
        let types = operand_types(op, ty);
        for [a, b, c, _] in choices(&types, 1 << 17, random.fork()) {
            let operands = &[a, b, c][..types.len()];
            let folded = Evaluation { op, ty, result, float_modes }.fold(operands);
            let expected = evaluate(op, ty, result, [a, b, c], float_modes);
            let agrees =
                folded.zip(expected).is_none_or(|(a, b)| same(gives_float(op), result, a, b));
            assert!(agrees, "{op:?} {ty:?} {operands:x?}: {folded:x?}, not {expected:x?}");
        }
    }
}

/// Code over opaque variables, of which range analysis is told something.
struct Sample {
    b: Builder,
    random: Rng,
    names: [Option<Value>; 7],
    variables: Vec<Value>,
    /// If the constants are being counted through: those that are left, a byte each.
    counted: Option<u64>,
}

impl Sample {
    fn new(seed: u64) -> Self {
        Self {
            b: Builder::new(Mode::Plain, &Shader::new("main", 32)),
            random: Rng::with_seed(seed),
            names: [None; 7],
            variables: Vec::new(),
            counted: None,
        }
    }

    fn variable(&mut self, ty: Type) -> Value {
        let value = self.b.emit(Op::load_scratch, ty, &[], Attribute::None);
        let facts = match self.random.u8(..4) {
            0 => Facts::at_most(interesting(&mut self.random, ty)),
            1 => Facts::exactly(interesting(&mut self.random, ty)),
            _ => Facts::exactly(ty.mask()),
        };
        self.b.assume(value, facts);
        self.variables.push(value);
        value
    }

    fn operands(&mut self, op: Op, nodes: &[Node], ty: Type) -> Option<Vec<Value>> {
        let widths: Vec<Type> = TYPES.into_iter().filter(|&from| op.admits(from, ty)).collect();
        let is_narrow = self.counted.is_some() && widths.contains(&Type::B8);
        let from = if is_narrow { Type::B8 } else { self.random.choice(widths)? };
        nodes.iter().zip(operand_types(op, from)).map(|(node, ty)| self.build(node, ty)).collect()
    }

    fn build(&mut self, node: &Node, ty: Type) -> Option<Value> {
        Some(match *node {
            Node::Variable(name) | Node::Constant(name) => {
                let value = match (self.names[name], node) {
                    (Some(known), _) => known,
                    (_, Node::Variable(_)) => self.variable(ty),
                    _ => {
                        let bits = match self.counted {
                            Some(left) => left & 0xff,
                            None => interesting(&mut self.random, ty),
                        };
                        self.counted = self.counted.map(|left| left >> 8);
                        self.b.int(ty, bits)
                    }
                };
                self.names[name] = Some(value);
                (self.b.type_of(value) == ty).then_some(value)?
            }
            Node::Integer(bits) => self.b.int(ty, bits),
            Node::Float(number) => self.b.float(ty, number),
            Node::Operation(Op::undef, _) => self.b.undef(ty),
            Node::Operation(op, nodes) => {
                let operands = self.operands(op, nodes, ty)?;
                self.b.emit(op, ty, &operands, Attribute::None)
            }
            Node::Computed(_) => unreachable!(),
        })
    }

    /// Values for the variables that keep to what was assumed of them.
    fn inputs(&self, count: usize) -> Vec<[u64; 4]> {
        let types: Vec<Type> = self.variables.iter().map(|&each| self.b.type_of(each)).collect();
        let fit = |mut choice: [u64; 4]| {
            for (bits, &variable) in choice.iter_mut().zip(&self.variables) {
                let facts = self.b.facts(variable);
                *bits = Some(*bits & facts.possible_bits)
                    .filter(|&bits| bits <= facts.max)
                    .unwrap_or(0);
            }
            choice
        };
        choices(&types, count, self.random.clone()).map(fit).collect()
    }

    /// `None` where it is undefined, or where a float is special and `special` is false.
    fn value(&self, value: Value, inputs: &[u64], special: bool) -> Option<u64> {
        let (op, operands) = (self.b[value].op, self.b.operands(value));
        match op {
            Op::load_scratch => {
                return Some(
                    inputs[self.variables.iter().position(|&each| each == value).unwrap()],
                );
            }
            Op::constant | Op::undef => return self.b.constant(value),
            Op::select => {
                return self.value(
                    operands[2 - self.value(operands[0], inputs, special)? as usize],
                    inputs,
                    special,
                );
            }
            _ => {}
        }
        let (ty, mut bits) = (self.b.working_type(op, operands), [0; 3]);
        let is_tame = |ty, bits| {
            special || bits == 0 || (1e-2..1e2).contains(&float::to_host(ty, bits).abs())
        };
        for ((bits, &operand), slot) in bits.iter_mut().zip(operands).zip(op.info().operands) {
            *bits = self.value(operand, inputs, special).filter(|&bits| {
                *slot != Slot::Float
                    || self.b.constant(operand).is_some_and(|bits| bits == ty.sign_bit())
                    || is_tame(ty, bits)
            })?;
        }
        evaluate(op, ty, self.b[value].ty, bits, FloatModes::default()).filter(|&bits| {
            special || !gives_float(op) || float::to_host(self.b[value].ty, bits).is_finite()
        })
    }
}

/// Gives whether the rule matched the sample's pattern, with a result of type `ty`.
fn try_rule(rule: &Rule, mut sample: Sample, ty: Type, inputs: usize) -> bool {
    let Node::Operation(op, nodes) = rule.pattern else { unreachable!() };
    let is_exact = sample.random.bool();
    sample.b.flags = if is_exact { Flags::STRICT } else { Flags::empty() };
    let Some(operands) = sample.operands(op, nodes, ty) else { return false };
    let Some(new) = sample.b.rewritten_by(|other| std::ptr::eq(rule, other), op, ty, &operands)
    else {
        return false;
    };
    let old = sample.b.emit(op, ty, &operands, Attribute::None);
    assert_eq!(sample.b.type_of(new), ty, "{}", rule.text);
    let is_float = gives_float(op) || matches!(sample.b[new].op, Op::fmin | Op::fmax);
    for inputs in sample.inputs(inputs) {
        let Some(expected) = sample.value(old, &inputs, is_exact) else { continue };
        let found = sample.value(new, &inputs, true);
        let is_close = |found| {
            (float::to_host(ty, found) - float::to_host(ty, expected)).abs()
                <= 0.1f64.max(float::to_host(ty, expected).abs() / 100.0)
        };
        let agrees = found.is_some_and(|found| {
            same(is_float, ty, found, expected) || (is_float && !is_exact && is_close(found))
        });
        let constants = sample.names.map(|name| sample.b.constant(name?));
        assert!(
            agrees,
            "{} at {ty:?}, on {inputs:x?} and {constants:x?}: {found:x?}, not {expected:x}",
            rule.text
        );
    }
    true
}

#[test]
fn every_rule_agrees_with_the_interpreter() {
    for rule in RULES {
        let matches = |&seed: &u64| {
            try_rule(rule, Sample::new(seed), TYPES[seed as usize % TYPES.len()], 256)
        };
        assert!((0..200_000).filter(matches).take(200).count() > 0, "{} never matches", rule.text);
    }
}

/// A bit for the name of each constant in a pattern.
fn constant_names(node: &Node) -> u32 {
    match node {
        Node::Constant(name) => 1 << name,
        Node::Operation(_, nodes) => nodes.iter().fold(0, |all, node| all | constant_names(node)),
        _ => 0,
    }
}

/// Constants and variables are gone through in full as far as they have 24 bits together.
#[test]
#[ignore = "takes a minute"]
fn every_rule_agrees_with_the_interpreter_on_all_bytes() {
    let mut matches = 0;
    for (rule, ty) in RULES.iter().flat_map(|rule| [(rule, Type::B1), (rule, Type::B8)]) {
        let bits = 8 * constant_names(&rule.pattern).count_ones().min(2);
        for constants in 0..(1 << bits).max(4) {
            let third = Rng::with_seed(constants).u64(..) << 16;
            let sample = Sample { counted: Some(constants | third), ..Sample::new(constants) };
            matches += usize::from(try_rule(rule, sample, ty, 1 << (24 - bits)));
        }
    }
    assert!(matches > RULES.len());
}

#[test]
fn every_result_keeps_to_its_range() {
    for ((op, from, to), seed) in forms()
        .flat_map(|form| (0..40).map(move |seed| (form, seed)))
        .filter(|((op, ..), _)| !gives_float(*op))
    {
        let mut sample = Sample::new(seed);
        let leaf = |(name, ty): (usize, Type)| {
            sample
                .build(
                    &if seed >> name & 1 == 0 {
                        Node::Variable(name)
                    } else {
                        Node::Constant(name)
                    },
                    ty,
                )
                .unwrap()
        };
        let operands: Vec<Value> =
            operand_types(op, from).into_iter().enumerate().map(leaf).collect();
        let result = sample.b.emit(op, to, &operands, Attribute::None);
        let facts = sample.b.facts(result);
        for inputs in sample.inputs(256).into_iter().filter(|_| facts != Facts::exactly(to.mask()))
        {
            let holds = sample
                .value(result, &inputs, true)
                .is_none_or(|bits| bits <= facts.max && bits & !facts.possible_bits == 0);
            assert!(holds, "{op:?} {from:?} of seed {seed} on {inputs:x?} is outside {facts:x?}");
        }
    }
}
