//! Finds how often a loop can go round, by running it on what is known of its values.

use realgar_ir::{Attribute, Evaluation, Op, Region, Spaces, Type, Value};
use smallvec::SmallVec;

use super::{Copier, Source};

const MAX_DEPTH: u32 = 8;

/// An unsigned number from `least` to `most`. If it has a `base`, it is that value plus `least`.
#[derive(Clone, Copy)]
struct Known {
    base: Option<Value>,
    least: u64,
    most: u64,
}

impl Known {
    fn exactly(bits: u64) -> Self {
        Self { base: None, least: bits, most: bits }
    }

    fn constant(self) -> Option<u64> {
        (self.least == self.most).then_some(self.least)
    }

    fn plus(self, other: Self, ty: Type) -> Option<Self> {
        let most = self.most.checked_add(other.most).filter(|&most| most <= ty.mask())?;
        let base = other.constant().and(self.base).or(self.constant().and(other.base));
        Some(Self { base, least: self.least + other.least, most })
    }

    fn is_below(self, other: Self) -> Option<bool> {
        match self.base.is_some() && self.base == other.base {
            true => Some(self.least < other.least),
            false if self.most < other.least => Some(true),
            false => (self.least >= other.most).then_some(false),
        }
    }
}

/// For each trip, the conditions that are known in it, with their truth. The last trip leaves.
pub(super) type Trips = Vec<SmallVec<[(Value, bool); 1]>>;

/// The tests that can end a loop, though a trip may skip them.
#[derive(Default)]
struct Tests {
    /// Each condition, with the truth that leaves the loop.
    exits: SmallVec<[(Value, bool); 2]>,
    /// The indices into private arrays that follow the first exit, each with its array's length.
    indices: SmallVec<[(Value, u32); 4]>,
}

pub(super) struct Runner<'a, 'c> {
    pub c: &'a mut Copier<'c>,
    source: &'a Source<'a>,
    /// What comes before this has been copied.
    start: Value,
    /// Of the loops being run, in order.
    parameters: SmallVec<[(Value, Known); 8]>,
}

impl<'a, 'c> Runner<'a, 'c> {
    pub fn new(c: &'a mut Copier<'c>, source: &'a Source<'a>, outermost: Region) -> Self {
        Self { c, source, start: outermost.0, parameters: SmallVec::new() }
    }

    fn tests(&self, region: Region) -> Tests {
        let function = self.source.function;
        let leaves = |jump: Value| function[jump].op == Op::exit && function.target(jump) <= region;
        let (mut tests, mut value, mut is_certain) = (Tests::default(), region.0.plus(1), true);
        while value < function.end(region) {
            match (function[value].op, function[value].attribute) {
                (op @ (Op::r#if | Op::r#loop), _) => {
                    let (before, end) = (tests.exits.len(), function.end(Region(value)));
                    let arms = function.terminators(Region(value)).into_iter().zip([true, false]);
                    tests.exits.extend(
                        arms.filter(|arm| op == Op::r#if && leaves(arm.0))
                            .map(|arm| (function.operands(value)[0], arm.1)),
                    );
                    // After a jump that may have been taken, nothing is sure to run.
                    let jumps_out = |inner| match function[inner].attribute {
                        Attribute::Target(to) => to.0 < value,
                        _ => false,
                    };
                    let (from, to) = match (before, &tests.exits[..]) {
                        (0, [(_, true)]) => (function.otherwise(Region(value)), end),
                        (0, [(_, false)]) => (value, function.otherwise(Region(value))),
                        _ => (value, end),
                    };
                    is_certain &= !realgar_ir::Values::between(from, to).any(jumps_out);
                    value = end;
                }
                (Op::deref_index, Attribute::Array { length: length @ 1.., .. })
                    if is_certain
                        && tests.exits.len() == 1
                        && function.spaces(value) == Spaces::PRIVATE =>
                {
                    tests.indices.push((function.operands(value)[1], length));
                }
                _ => {}
            }
            value = value.plus(1);
        }
        tests
    }

    fn parameter(&self, value: Value) -> Option<Known> {
        let index = self.parameters.binary_search_by_key(&value, |known| known.0).ok()?;
        Some(self.parameters[index].1)
    }

    /// Gives a loop's parameters the values that `giver` has for them.
    fn enter(&mut self, region: Region, giver: Value) {
        let function = self.source.function;
        let live = function
            .results(region.0)
            .zip(function.operands(giver))
            .filter(|(each, _)| self.source.liveness.is_live(*each));
        let is_followed =
            |runner: &Self, each| giver == region.0 || runner.parameter(each).is_some();
        let given: SmallVec<[_; 8]> = live
            .filter_map(|(each, &value)| {
                Some((each, is_followed(self, each).then(|| self.evaluate(value, 0))??))
            })
            .collect();
        self.parameters.retain(|known| known.0 < region.0);
        self.parameters.extend(given);
    }

    /// The trips of a loop that continues at most `limit` times. Afterwards it is at its first
    /// trip.
    pub fn trips(&mut self, region: Region, limit: usize) -> Option<Trips> {
        let mut continues = self.source.jumps.to(region.0);
        let (Some(only), None) = (continues.next(), continues.next()) else { return None };
        let (tests, mut trips) = (self.tests(region), Trips::new());
        self.enter(region, region.0);
        while trips.len() <= limit {
            let truth =
                |&(test, _): &(Value, bool)| Some((test, self.evaluate(test, 0)?.constant()? != 0));
            let mut known: SmallVec<[_; 1]> = tests.exits.iter().filter_map(truth).collect();
            // A shader may not index past an array, so it must leave before it would.
            if tests.indices.iter().any(|&(index, length)| {
                self.evaluate(index, 0).is_some_and(|index| index.least >= length.into())
            }) {
                known.extend(known.is_empty().then_some(tests.exits[0]));
            }
            let leaves = known.iter().any(|outcome| tests.exits.contains(outcome));
            trips.push(known);
            self.enter(region, if leaves { region.0 } else { only });
            if leaves || self.parameters.last().is_none_or(|known| known.0 < region.0) {
                return leaves.then_some(trips);
            }
        }
        None
    }

    /// Whether a value is a constant in the trip being run, but not before the loop.
    pub fn becomes_constant(&mut self, value: Value) -> bool {
        value > self.start
            && self.evaluate(value, 0).is_some_and(|known| known.constant().is_some())
    }

    fn outside(&mut self, value: Value) -> Known {
        let copy = self.c.get(value);
        let b = &*self.c.b;
        let whole = |value| {
            b.constant(value).map_or(
                Known { base: Some(value), least: 0, most: b.facts(value).max },
                Known::exactly,
            )
        };
        let sum = b.matches(copy, Op::iadd).filter(|&[_, step]| b.constant(step).is_some());
        sum.and_then(|[base, step]| whole(base).plus(whole(step), b.type_of(copy)))
            .unwrap_or(whole(copy))
    }

    fn evaluate(&mut self, value: Value, depth: u32) -> Option<Known> {
        let function = self.source.function;
        let (instruction, operands) = (&function[value], function.operands(value));
        match instruction.attribute {
            Attribute::Bits(bits) => return Some(Known::exactly(bits)),
            _ if value < self.start => return Some(self.outside(value)),
            Attribute::Part { .. } => return self.parameter(value),
            _ if !instruction.op.is_arithmetic() || depth == MAX_DEPTH => {
                return Some(Known { base: None, least: 0, most: function.facts(value).max });
            }
            _ => {}
        }
        let known: SmallVec<[Known; 3]> = operands
            .iter()
            .map(|&operand| self.evaluate(operand, depth + 1))
            .collect::<Option<_>>()?;
        let (op, ty) = (instruction.op, function.working_type(instruction.op, operands));
        if let Some(constants) =
            known.iter().map(|each| each.constant()).collect::<Option<SmallVec<[u64; 3]>>>()
        {
            return Evaluation {
                op,
                ty,
                result: instruction.ty,
                float_modes: self.c.b.float_modes(),
            }
            .fold(&constants)
            .map(Known::exactly);
        }
        let is_unsigned =
            matches!(op, Op::ult | Op::uge) || known.iter().all(|each| each.most < ty.sign_bit());
        match op {
            Op::iadd => known[0].plus(known[1], ty),
            Op::ult | Op::uge | Op::ilt | Op::ige if is_unsigned => Some(Known::exactly(
                (known[0].is_below(known[1])? == matches!(op, Op::ult | Op::ilt)).into(),
            )),
            // A parameter that has no known value in some trip is followed no further.
            _ if depth == 0 => None,
            _ => Some(Known { base: None, least: 0, most: function.facts(value).max }),
        }
    }
}
