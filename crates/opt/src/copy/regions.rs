//! Copies control flow, making only the regions that turn out to be needed.
//!
//! Each place that a jump can go to is a *scope*. A scope starts with no region, and a jump to it
//! from its own top level just goes on at its end. Only when a nested `if` or `loop` that jumps to
//! it is about to be built does it open a `block`. So blocks start as late as they can, a constant
//! `if` leaves nothing behind, and unrolling is running a loop's body again.

use std::ops::Range;

use realgar_ir::{Hint, List, Op, Region, Value};

use super::parameters::Parameters;
use super::{Copier, Restructure, Rewrite, Source, flatten, fuse, unroll};

/// A guard becomes an `if` around the rest of its scope, unless scopes nest deeper than this.
const MAX_NESTING: usize = 48;

struct Scope {
    /// The `end` or the `loop` that its jumps go to.
    destination: Option<Value>,
    /// The code that may run while it is open.
    extent: Range<Value>,
    region: Option<Region>,
}

/// How some code was left: by a jump to a scope with no region, with these values, or else in a
/// way that has terminated the builder's arm.
type Flow = Option<(Value, List)>;

pub(super) struct Walker<'a> {
    c: Copier<'a>,
    source: &'a Source<'a>,
    restructure: Restructure,
    rewrite: &'a mut dyn Rewrite,
    scopes: Vec<Scope>,
    /// The selects that have become parameters of an open loop.
    carried: Vec<Value>,
    /// The conditions whose truth is known in the trips being copied.
    known: Vec<(Value, bool)>,
    /// While an arm is flattened: the condition of its `if`, and whether that holds in it.
    predicate: Option<(Value, bool)>,
    unrolled: bool,
    /// How many instructions unrolling has copied more than once.
    repeated: usize,
}

impl<'a> Walker<'a> {
    pub fn new(
        c: Copier<'a>,
        source: &'a Source<'a>,
        restructure: Restructure,
        rewrite: &'a mut dyn Rewrite,
    ) -> Self {
        Self {
            c,
            source,
            restructure,
            rewrite,
            scopes: Vec::new(),
            carried: Vec::new(),
            known: Vec::new(),
            predicate: None,
            unrolled: false,
            repeated: 0,
        }
    }

    pub fn function(mut self) -> bool {
        let end = self.source.function.end(Region::FUNCTION);
        self.scoped(end, Region::FUNCTION.0.plus(1), end);
        self.unrolled
    }

    /// Copies the code from `first` to `limit`, as a scope of its own.
    fn scoped(&mut self, destination: Value, first: Value, limit: Value) -> Flow {
        self.scopes.push(Scope {
            destination: Some(destination),
            extent: limit..limit,
            region: None,
        });
        let flow = self.sequence(first);
        self.close(flow)
    }

    fn close(&mut self, flow: Flow) -> Flow {
        match self.scopes.pop().expect("a scope is open") {
            Scope { destination: Some(destination), region: Some(_), .. } => {
                let results = self.c.b.end().collect();
                self.c.b.is_reachable().then_some((destination, results))
            }
            _ => flow,
        }
    }

    /// Copies statements up to the terminator of their arm.
    fn sequence(&mut self, mut value: Value) -> Flow {
        let function = self.source.function;
        loop {
            let op = function[value].op;
            match op {
                Op::exit | Op::r#continue => {
                    let (destination, values) = self.jump_of(value);
                    self.c.enter(value);
                    return self.jump(destination, values);
                }
                Op::unreachable => {
                    self.c.b.unreachable();
                    return None;
                }
                Op::r#if if let Some(run) = self.fusible(Region(value)) => {
                    value = self.fused(&run)?
                }
                Op::block | Op::r#if | Op::r#loop => {
                    let end = function.end(Region(value));
                    if self.source.liveness.is_live(value) {
                        match self.region(Region(value))? {
                            (destination, results) if destination == end => {
                                self.set_live(end, &results)
                            }
                            further => return Some(further),
                        }
                    }
                    value = end;
                }
                Op::constant | Op::undef | Op::component | Op::parameter | Op::result => {}
                Op::select if self.carried.contains(&value) => {}
                Op::demote if let Some((condition, holds)) = self.predicate => {
                    self.c.enter(value);
                    let own = self.c.get(function.operands(value)[0]);
                    let is_taken = if holds { condition } else { self.c.b.inot(condition) };
                    let both = self.c.b.iand(is_taken, own);
                    self.c.b.demote(both);
                }
                _ if self.source.liveness.is_live(value) => {
                    self.c.enter(value);
                    self.rewrite.instruction(&mut self.c, value);
                }
                _ => {}
            }
            value = value.plus(1);
        }
    }

    fn destination(&self, jump: Value) -> Option<Value> {
        let function = self.source.function;
        match function[jump].op {
            Op::exit => Some(function.end(function.target(jump))),
            Op::r#continue => Some(function.target(jump).0),
            _ => None,
        }
    }

    /// Where a jump or a `loop` goes, and the values that it gives which are live there.
    fn jump_of(&mut self, jump: Value) -> (Value, List) {
        let destination = self.destination(jump).unwrap_or(jump);
        let operands = self.source.function.operands(jump).iter().enumerate();
        let live =
            operands.filter(|(index, _)| self.source.liveness.is_live(destination.plus(1 + index)));
        (destination, live.map(|(_, &operand)| self.c.get(operand)).collect())
    }

    fn set_live(&mut self, owner: Value, values: &[Value]) {
        let live =
            self.source.function.results(owner).filter(|&each| self.source.liveness.is_live(each));
        live.zip(values).for_each(|(old, &new)| self.c.set(old, new));
    }

    fn jump(&mut self, destination: Value, values: List) -> Flow {
        let scope = self.scopes.iter().rfind(|scope| scope.destination == Some(destination));
        match scope.expect("a jump's scope is open").region {
            Some(region) => self.c.b.exit(region, &values),
            None => return Some((destination, values)),
        }
        None
    }

    /// Opens the blocks that the code in `range` jumps to, of all scopes but the last `spared`.
    fn open_blocks(&mut self, mut range: Range<Value>, spared: usize) {
        let lazy = self.scopes.iter().rev().take_while(|scope| scope.region.is_none()).count();
        let mut needed = smallvec::SmallVec::<[usize; 8]>::new();
        for (index, scope) in self.scopes.iter().enumerate().rev().take(lazy).skip(spared) {
            if scope.destination.is_some_and(|to| self.source.jumps.any_within(to, range.clone())) {
                // Nothing can be opened outside this block until it ends.
                range = range.start.min(scope.extent.start)..range.end.max(scope.extent.end);
                needed.push(index);
            }
        }
        for &index in needed.iter().rev() {
            self.scopes[index].region = Some(self.c.b.begin_block());
        }
    }

    fn region(&mut self, region: Region) -> Flow {
        let end = self.source.function.end(region);
        match self.source.function[region.0].op {
            Op::block => self.scoped(end, region.0.plus(1), end),
            Op::r#if => self.conditional(region),
            _ => self.looping(region),
        }
    }

    fn conditional(&mut self, region: Region) -> Flow {
        let function = self.source.function;
        let (otherwise, end) = (function.otherwise(region), function.end(region));
        let arms = [region.0.plus(1)..otherwise, otherwise.plus(1)..end];
        let condition = self.c.get(function.operands(region.0)[0]);
        let terminators = function.terminators(region);
        let is_impossible = |side: usize| {
            self.source.work(arms[side].start, arms[side].end).next().is_none()
                && function[terminators[side]].op == Op::unreachable
        };
        let assumed = self
            .known
            .iter()
            .rfind(|known| known.0 == function.operands(region.0)[0])
            .map(|known| known.1);
        let known = self
            .c
            .b
            .constant(condition)
            .map(|truth| truth != 0)
            .or(assumed)
            .map(|truth| usize::from(!truth));
        if let Some(side) = known.or((0..2).find(|&side| is_impossible(1 - side))) {
            return self.scoped(end, arms[side].start, arms[side].end);
        }
        self.c.enter(region.0);
        let goes = terminators.map(|terminator| self.destination(terminator));
        let stays = arms.clone().map(|arm| self.source.jumps.any_within(end, arm));
        if stays == [true; 2] {
            if self.restructure.flatten && flatten::is_worthwhile(self.source, region) {
                let [then, otherwise] = [0, 1].map(|side| {
                    self.predicate = Some((condition, side == 0));
                    self.scoped(end, arms[side].start, arms[side].end).map(|flow| flow.1)
                });
                self.predicate = None;
                let pairs = then?.into_iter().zip(otherwise?);
                return Some((end, pairs.map(|(a, b)| self.c.b.select(condition, a, b)).collect()));
            }
            self.open_blocks(region.0..end, 0);
            return self.two_arms(condition, function.hint(region), end, |walker, side| {
                walker.scoped(end, arms[side].start, arms[side].end)
            });
        }

        // The guard is the arm that leaves; or if both do, the one that goes further.
        let depth = |to: Option<Value>| {
            self.scopes.iter().rposition(|scope| scope.destination == to && to.is_some())
        };
        let side = if stays == [false; 2] {
            usize::from(depth(goes[1]) < depth(goes[0]))
        } else {
            usize::from(stays[0])
        };
        let (guard, rest) = (arms[side].clone(), arms[1 - side].clone());
        let condition = if side == 0 { condition } else { self.c.b.inot(condition) };
        let innermost = self.scopes.last().expect("a scope is open");
        if let Some(outer) = goes[side]
            .filter(|&to| innermost.destination == Some(to) && self.scopes.len() < MAX_NESTING)
        {
            let limit = innermost.extent.end;
            self.open_blocks(region.0..limit, 1);
            let (_, results) = self.two_arms(
                condition,
                function.hint(region),
                outer,
                |walker, side| match side {
                    0 => walker.scoped(outer, guard.start, guard.end),
                    _ => walker.remainder(outer, limit, end, rest.clone()),
                },
            )?;
            return self.jump(outer, results);
        }
        // A first arm that is copied after the guard runs inside whatever is opened here.
        self.open_blocks(region.0..guard.end, 0);
        let made = self.begin(|b| b.begin_if(condition, Hint::None));
        self.sequence(guard.start);
        self.c.b.begin_else();
        self.c.b.exit(made, &[]);
        self.finish();
        self.scoped(end, rest.start, rest.end)
    }

    fn fusible(&mut self, region: Region) -> Option<fuse::Run> {
        if !self.restructure.flatten || !self.source.liveness.is_live(region.0) {
            return None;
        }
        let condition = self.source.function.operands(region.0)[0];
        let copied = self.c.get(condition);
        let is_decided = self.c.b.constant(copied).is_some()
            || self.known.iter().any(|known| known.0 == condition);
        (!is_decided).then(|| fuse::run_from(self.source, region, &self.carried))?
    }

    /// Copies several `if`s as one. Gives the end of the last, unless nothing gets there.
    fn fused(&mut self, run: &fuse::Run) -> Option<Value> {
        let (function, first) = (self.source.function, run.regions[0]);
        for &value in &run.hoisted {
            self.c.enter(value);
            self.rewrite.instruction(&mut self.c, value);
        }
        self.c.enter(first.0);
        let (condition, last) = (
            self.c.get(function.operands(first.0)[0]),
            function.end(run.regions[run.regions.len() - 1]),
        );
        let (_, results) =
            self.two_arms(condition, function.hint(first), last, |walker, side| {
                let mut given = List::new();
                for &region in &run.regions {
                    let (otherwise, end) = (function.otherwise(region), function.end(region));
                    let (start, limit) = [(region.0, otherwise), (otherwise, end)][side];
                    let (_, values) = walker.scoped(end, start.plus(1), limit)?;
                    walker.set_live(end, &values);
                    given.extend(values);
                }
                Some((last, given))
            })?;
        let ends = run.regions.iter().flat_map(|&region| function.results(function.end(region)));
        let live = ends.filter(|&each| self.source.liveness.is_live(each));
        live.zip(results).for_each(|(old, new)| self.c.set(old, new));
        Some(last)
    }

    /// Copies the last `arm` of the `if` that ends at `end`, and all that follows it in its scope.
    fn remainder(
        &mut self,
        destination: Value,
        limit: Value,
        end: Value,
        arm: Range<Value>,
    ) -> Flow {
        self.scopes.push(Scope {
            destination: Some(destination),
            extent: limit..limit,
            region: None,
        });
        let flow = match self.scoped(end, arm.start, arm.end) {
            Some((reached, results)) if reached == end => {
                self.set_live(end, &results);
                self.sequence(end.plus(1))
            }
            other => other,
        };
        self.close(flow)
    }

    /// Opens a region that no jump of the source names.
    fn begin(&mut self, open: impl FnOnce(&mut realgar_ir::Builder) -> Region) -> Region {
        let region = open(self.c.b);
        self.scopes.push(Scope {
            destination: None,
            extent: region.0..region.0,
            region: Some(region),
        });
        region
    }

    fn finish(&mut self) -> List {
        self.scopes.pop();
        self.c.b.end().collect()
    }

    fn two_arms(
        &mut self,
        condition: Value,
        hint: Hint,
        destination: Value,
        mut arm: impl FnMut(&mut Self, usize) -> Flow,
    ) -> Flow {
        let negated = self.c.b.matches::<1>(condition, Op::inot);
        let region = self.begin(|b| b.begin_if(negated.map_or(condition, |[inner]| inner), hint));
        let given = [0, 1].map(|position| {
            if position == 1 {
                self.c.b.begin_else();
            }
            let values = arm(self, position ^ usize::from(negated.is_some()))?.1;
            self.c.b.exit(region, &values);
            Some(values)
        });
        let mut results = self.finish();
        if let [Some(then), Some(otherwise)] = &given {
            let pairs = results.iter_mut().zip(then.iter().zip(otherwise));
            pairs.filter(|(_, (a, b))| a == b).for_each(|(result, (&same, _))| *result = same);
        }
        self.c.b.is_reachable().then_some((destination, results))
    }

    fn looping(&mut self, region: Region) -> Flow {
        let function = self.source.function;
        let (first, end) = (region.0.plus(1), function.end(region));
        let (_, mut values) = self.jump_of(region.0);
        let trips = match self.source.jumps.to(region.0).next() {
            None => vec![Default::default()],
            Some(_) if self.restructure.unroll => {
                unroll::trips(&mut self.c, self.source, region, &mut self.repeated)
                    .unwrap_or_default()
            }
            Some(_) => Vec::new(),
        };
        self.unrolled |= !trips.is_empty();
        self.scopes.push(Scope { destination: Some(end), extent: region.0..end, region: None });
        let is_at_start = trips.is_empty();
        for known in trips {
            self.set_live(region.0, &values);
            let outer = self.known.len();
            self.known.extend(known);
            let flow = self.scoped(region.0, first, end);
            self.known.truncate(outer);
            match flow {
                Some((destination, next)) if destination == region.0 => values = next,
                left => return self.close(left),
            }
        }

        // Only a trip that skips its tests can bring an unrolled loop here.
        self.open_blocks(region.0..end, 1);
        let parameters = Parameters::new(self.source, region, is_at_start);
        self.c.enter(region.0);
        let made = parameters.begin(&mut self.c, &values, function.hint(region));
        self.scopes.push(Scope {
            destination: Some(end),
            extent: region.0..end,
            region: Some(made),
        });
        let outer_selects = self.carried.len();
        self.carried.extend(parameters.selects());
        if let Some((_, next)) = self.scoped(region.0, first, end) {
            self.c.b.continue_loop(made, &parameters.carried(&next));
        }
        self.carried.truncate(outer_selects);
        let flow =
            self.close(None).and_then(|(destination, results)| self.jump(destination, results));
        self.close(flow)
    }
}
