//! Chooses the parameters of a loop's copy.
//!
//! One that never changes is dropped. A select between parameters, on a parameter that only tells
//! the first iteration from the others, becomes a parameter itself: it starts as one operand does,
//! and goes on as the other does.

use realgar_ir::{Facts, Hint, List, Op, Region, Value, Values};

use super::{Copier, Source};

/// A value that a parameter of the copy stands for. It starts as the live parameter `first` does,
/// and goes on as `later` does.
#[derive(Clone, Copy)]
struct Carried {
    value: Value,
    first: usize,
    later: usize,
    is_select: bool,
    /// How many of its low bits stay zero, if they start so.
    kept_zeros: u32,
}

pub(super) struct Parameters {
    carried: Vec<Carried>,
    /// Those that never change, each with its place among the live parameters.
    invariant: Vec<(Value, usize)>,
}

impl Parameters {
    /// Unless `is_at_start`, some trips have been unrolled already.
    pub fn new(source: &Source, region: Region, is_at_start: bool) -> Self {
        let function = source.function;
        let initial = function.operands(region.0);
        let given = |index: usize| {
            source.jumps.to(region.0).map(move |jump| function.operands(jump)[index])
        };
        let mut all = Self { carried: Vec::new(), invariant: Vec::new() };
        // Each with the truth that it has in the first iteration.
        let mut flags = Vec::new();
        let live = function
            .results(region.0)
            .enumerate()
            .filter(|&(_, value)| source.liveness.is_live(value));
        for (place, (index, value)) in live.enumerate() {
            let zeros = |next: Value| match function.matches(next, Op::iadd) {
                Some([a, step] | [step, a]) if a == value => function.facts(step).trailing_zeros(),
                _ => function.facts(next).trailing_zeros(),
            };
            if given(index).all(|next| next == value || next == initial[index]) {
                all.invariant.push((value, place));
                continue;
            }
            let kept_zeros = given(index).map(zeros).min().unwrap_or(0);
            all.carried.push(Carried {
                value,
                first: place,
                later: place,
                is_select: false,
                kept_zeros,
            });
            let flips =
                |&truth: &u64| given(index).all(|next| function.constant(next) == Some(truth ^ 1));
            flags.extend(
                function.constant(initial[index]).filter(flips).map(|truth| (value, truth != 0)),
            );
        }
        if is_at_start && !flags.is_empty() {
            all.add_selects(source, region, &flags);
        }
        all
    }

    fn add_selects(&mut self, source: &Source, region: Region, flags: &[(Value, bool)]) {
        let function = source.function;
        for value in Values::between(region.0, function.end(region))
            .filter(|&value| source.liveness.is_live(value))
        {
            let Some([condition, a, b]) = function.matches(value, Op::select) else { continue };
            let find = |operand| {
                let varying = self
                    .carried
                    .iter()
                    .find(|each| each.value == operand)
                    .map(|each| (each.first, each.later));
                varying.or(self
                    .invariant
                    .iter()
                    .find(|each| each.0 == operand)
                    .map(|each| (each.1, each.1)))
            };
            if let (Some(&(_, starts_true)), Some(a), Some(b)) =
                (flags.iter().find(|flag| flag.0 == condition), find(a), find(b))
            {
                let (first, later) = if starts_true { (a.0, b.1) } else { (b.0, a.1) };
                self.carried.push(Carried { value, first, later, is_select: true, kept_zeros: 0 });
            }
        }
    }

    pub fn selects(&self) -> impl Iterator<Item = Value> {
        self.carried.iter().filter(|each| each.is_select).map(|each| each.value)
    }

    /// Opens the loop, given the first values of the live parameters.
    pub fn begin(&self, c: &mut Copier, initial: &[Value], hint: Hint) -> Region {
        let first: List = self.carried.iter().map(|each| initial[each.first]).collect();
        let (region, parameters) = c.b.begin_loop(&first, hint);
        for (each, parameter) in self.carried.iter().zip(parameters) {
            let zeros = each.kept_zeros.min(c.b.facts(initial[each.first]).trailing_zeros());
            c.b.assume(parameter, Facts::multiple(u64::MAX, zeros));
            c.set(each.value, parameter);
        }
        self.invariant.iter().for_each(|&(value, place)| c.set(value, initial[place]));
        region
    }

    /// The operands of the `continue`, given the next values of the live parameters.
    pub fn carried(&self, next: &[Value]) -> List {
        self.carried.iter().map(|each| next[each.later]).collect()
    }
}
