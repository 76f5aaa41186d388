//! Decides how often to replay a loop's body.
//!
//! The trip count comes from running the loop's constant part. It only has to be a good guess: if
//! the last replay still continues, the copier builds the rest of the loop after it.

use realgar_ir::{Attribute, Evaluation, Hint, Op, Region, Spaces, Value};
use smallvec::SmallVec;

use super::{Copier, Source};

/// Limits on the trips, and on the instructions in all of them together.
#[derive(Clone, Copy)]
struct Budget {
    trips: usize,
    size: usize,
}

const USUAL: Budget = Budget { trips: 32, size: 832 };
/// Unrolling lets the loads of many trips be in flight at once.
const WITH_LOADS: Budget = Budget { trips: 128, size: 3328 };
/// Unrolling lets an array live in registers.
const WITH_ARRAYS: Budget = Budget { trips: 128, size: 8192 };
const HINTED: Budget = Budget { trips: 1024, size: 1 << 16 };
/// No loop is unrolled once the function is this long.
const LONGEST_FUNCTION: usize = 1 << 18;
const MAX_DEPTH: u32 = 8;

/// Zero to keep the loop.
pub(super) fn replays(c: &mut Copier, source: &Source, region: Region) -> usize {
    let function = source.function;
    let hint = function.hint(region);
    let Some(mut run) = Run::new(c, source, region) else { return 0 };
    let trips = run.trips(if hint == Hint::Remove { HINTED.trips } else { WITH_LOADS.trips });
    let Some(trips) = trips else { return 0 };

    let (mut size, mut has_loops, mut budget) = (0, false, USUAL);
    for value in source.work(region.0.plus(1), function.end(region)) {
        let operands = function.operands(value);
        match function[value].op {
            Op::r#loop => has_loops = true,
            Op::deref_index
                if function.spaces(value) == Spaces::PRIVATE
                    && run.evaluate(operands[1], 0).is_some()
                    && operands[1] > region.0 =>
            {
                budget = WITH_ARRAYS;
            }
            Op::load_deref
                if function.spaces(operands[0]).may_be(Spaces::DEVICE | Spaces::UNIFORM)
                    && budget.size < WITH_LOADS.size =>
            {
                budget = WITH_LOADS;
            }
            _ => {}
        }
        size += usize::from(!matches!(
            function[value].op,
            Op::deref_var | Op::deref_resource | Op::deref_member | Op::exit
        ));
    }
    let fits = |budget: Budget| {
        trips <= budget.trips && trips * size <= budget.size && run.c.b.len() < LONGEST_FUNCTION
    };
    let is_worthwhile = match hint {
        Hint::Keep => false,
        Hint::Remove => fits(HINTED),
        Hint::None => fits(budget) && !has_loops,
    };
    if is_worthwhile || trips <= 1 && hint != Hint::Keep { trips + 1 } else { 0 }
}

/// A loop, run on those of its values that are constant.
struct Run<'a, 'c> {
    c: &'a mut Copier<'c>,
    region: Region,
    /// The conditions that are tested in every trip, each with the truth that leaves the loop.
    tests: SmallVec<[(Value, u64); 2]>,
    next: &'a [Value],
    parameters: SmallVec<[Option<u64>; 8]>,
}

impl<'a, 'c> Run<'a, 'c> {
    fn new(c: &'a mut Copier<'c>, source: &'a Source, region: Region) -> Option<Self> {
        let function = source.function;
        let mut continues = source.jumps.to(region.0);
        let (Some(only), None) = (continues.next(), continues.next()) else { return None };
        let leaves = |jump: Value| function[jump].op == Op::exit && function.target(jump) <= region;
        let (mut tests, mut value) = (SmallVec::new(), region.0.plus(1));
        while value < function.end(region) {
            if function[value].op == Op::r#if {
                let arms = function.terminators(Region(value)).into_iter().zip([1, 0]);
                tests.extend(
                    arms.filter(|arm| leaves(arm.0))
                        .map(|arm| (function.operands(value)[0], arm.1)),
                );
            }
            let skips = matches!(function[value].op, Op::r#if | Op::r#loop);
            value = if skips { function.end(Region(value)) } else { value.plus(1) };
        }
        let mut run =
            Self { c, region, tests, next: function.operands(only), parameters: SmallVec::new() };
        let initial = function.results(region.0).zip(function.operands(region.0));
        run.parameters = initial
            .map(|(each, &first)| source.liveness.is_live(each).then(|| run.evaluate(first, 0))?)
            .collect();
        Some(run)
    }

    /// How often the loop continues, if that is at most `limit`.
    fn trips(&mut self, limit: usize) -> Option<usize> {
        for trips in 0..=limit {
            let outcomes: SmallVec<[bool; 2]> = self
                .tests
                .clone()
                .into_iter()
                .filter_map(|(test, leaves)| Some(self.evaluate(test, 0)? == leaves))
                .collect();
            if outcomes.is_empty() || outcomes.contains(&true) {
                return outcomes.contains(&true).then_some(trips);
            }
            self.parameters = (0..self.next.len())
                .map(|index| {
                    self.parameters[index].and_then(|_| self.evaluate(self.next[index], 0))
                })
                .collect();
        }
        None
    }

    fn evaluate(&mut self, value: Value, depth: u32) -> Option<u64> {
        let function = self.c.source;
        let instruction = &function[value];
        match instruction.attribute {
            Attribute::Bits(bits) => Some(bits),
            _ if value < self.region.0 => {
                let outside = self.c.get(value);
                self.c.b.constant(outside)
            }
            Attribute::Part { owner, index } if owner == self.region.0 => {
                *self.parameters.get(index as usize)?
            }
            _ if instruction.op.is_arithmetic() && depth < MAX_DEPTH => {
                let operands = function.operands(value);
                let known: Option<SmallVec<[u64; 3]>> =
                    operands.iter().map(|&operand| self.evaluate(operand, depth + 1)).collect();
                let (op, float_modes) = (instruction.op, self.c.b.float_modes());
                Evaluation {
                    op,
                    ty: function.working_type(op, operands),
                    result: instruction.ty,
                    float_modes,
                }
                .fold(&known?)
            }
            _ => None,
        }
    }
}
