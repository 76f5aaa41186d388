//! Finds races on shared memory, whichever way the invocations happen to take turns.
//!
//! Each subgroup has a vector clock. A subgroup's barrier orders its own lanes; a workgroup's
//! brings all clocks level; and a release, an atomic write, an atomic read and an acquire carry a
//! clock from one invocation to another. Which address those atomics had is not tracked, nor which
//! lane of a subgroup did them, so a race can be missed there, but none is made up.

use realgar_ir::{Access, Barrier, Op, Properties, Scope, Shader, Spaces};

use super::mistakes::Act;

/// Of shared memory. No GPU has as much.
const MAX_WATCHED_BYTES: usize = 1 << 17;

/// For each subgroup, the time before which all that it did is known to have happened.
type Clock = Vec<u64>;

#[derive(Clone, Copy)]
struct Stamp {
    act: Act,
    time: u64,
}

/// Accesses of one kind: the last, the last by another invocation, and by another subgroup.
type Recent = [Option<Stamp>; 3];

/// What has been done to one unit of memory, by whether it wrote and whether it was atomic.
type History = [[Recent; 2]; 2];

#[derive(Clone)]
struct Clocks {
    /// Ticks at each barrier.
    time: u64,
    now: Clock,
    /// What its last release has made ready for an atomic to pass on.
    released: Clock,
    /// What its atomics have been passed, for its next acquire to take.
    offered: Clock,
}

pub struct Races {
    subgroup_size: u32,
    /// The bytes of the narrowest access.
    unit: usize,
    histories: Vec<History>,
    subgroups: Vec<Clocks>,
    /// What atomics have passed on.
    published: Clock,
}

fn join(clock: &mut Clock, other: &Clock) {
    clock.iter_mut().zip(other).for_each(|(own, &other)| *own = other.max(*own));
}

fn is_atomic(shader: &Shader, act: Act) -> bool {
    let instruction = &shader.body[act.instruction];
    !matches!(instruction.op, Op::load_deref | Op::store_deref)
        || instruction.access().is_some_and(|access| access.contains(Access::VOLATILE))
}

impl Races {
    pub fn new(shader: &Shader, shared_size: usize) -> Self {
        let function = &shader.body;
        let width = |access| {
            let operands = function.operands(access);
            let is_shared = function.spaces(operands[0]).may_be(Spaces::SHARED);
            is_shared.then(|| function[operands.get(1).copied().unwrap_or(access)].ty.bytes())
        };
        let accesses = function.values().filter(|&value| {
            use Op::*;
            matches!(
                function[value].op,
                load_deref | store_deref | deref_atomic | deref_atomic_swap
            )
        });
        let unit = accesses.filter_map(width).fold(4, u32::min) as usize;
        let start = vec![0; shader.invocations().div_ceil(shader.subgroup_size) as usize];
        let clocks =
            Clocks { time: 0, now: start.clone(), released: start.clone(), offered: start.clone() };
        Self {
            subgroup_size: shader.subgroup_size,
            unit,
            histories: vec![History::default(); shared_size.min(MAX_WATCHED_BYTES).div_ceil(unit)],
            subgroups: vec![clocks; start.len()],
            published: start,
        }
    }

    /// All that has been done happens before all that will be.
    pub fn meet(&mut self) {
        self.subgroups.iter_mut().for_each(|clocks| clocks.time += 1);
        let level: Clock = self.subgroups.iter().map(|clocks| clocks.time).collect();
        self.subgroups.iter_mut().for_each(|clocks| clocks.now.clone_from(&level));
    }

    pub fn barrier(&mut self, subgroup: u32, barrier: Barrier) {
        let (own, clocks) = (subgroup as usize, &mut self.subgroups[subgroup as usize]);
        clocks.time += 1;
        if barrier.execution >= Scope::Subgroup {
            clocks.now[own] = clocks.time;
        }
        if barrier.acquire {
            join(&mut clocks.now, &clocks.offered);
        }
        if barrier.release {
            clocks.released.clone_from(&clocks.now);
            clocks.released[own] = clocks.time;
        }
    }

    /// Notes an access to any memory, which may be an atomic that passes a clock.
    pub fn synchronize(&mut self, shader: &Shader, act: Act) {
        if is_atomic(shader, act) {
            let clocks = &mut self.subgroups[(act.invocation / self.subgroup_size) as usize];
            join(&mut clocks.offered, &self.published);
            if shader.body[act.instruction].op.has(Properties::WRITES) {
                join(&mut self.published, &clocks.released);
            }
        }
    }

    /// Notes an access to shared memory, and gives an earlier one that it races with.
    pub fn access(
        &mut self,
        shader: &Shader,
        act: Act,
        bytes: std::ops::Range<usize>,
        effect: Effect,
    ) -> Option<Act> {
        let subgroup = |act: Act| (act.invocation / self.subgroup_size) as usize;
        let Clocks { time, ref now, .. } = self.subgroups[subgroup(act)];
        let (writes, is_atomic) = (effect != Effect::Read, is_atomic(shader, act));
        let conflicts = |other_writes: bool, other_is_atomic: bool| {
            let differs = if other_writes { effect != Effect::Repeat } else { writes };
            differs && !(other_is_atomic && is_atomic)
        };
        let is_unordered = |earlier: &&Stamp| {
            earlier.act.invocation != act.invocation && earlier.time >= now[subgroup(earlier.act)]
        };
        for history in
            self.histories.get_mut(bytes.start / self.unit..bytes.end.div_ceil(self.unit))?
        {
            let kinds = [(true, false), (true, true), (false, false), (false, true)].into_iter();
            let rivals = kinds.filter(|&(writes, is_atomic)| conflicts(writes, is_atomic));
            let rivals = rivals.flat_map(|kind| &history[usize::from(kind.0)][usize::from(kind.1)]);
            if let Some(earlier) = rivals.flatten().find(is_unordered) {
                return Some(earlier.act);
            }
            let recent = &mut history[usize::from(writes)][usize::from(is_atomic)];
            if let Some(last) = recent[0].replace(Stamp { act, time })
                && last.act.invocation != act.invocation
            {
                recent[1 + usize::from(subgroup(last.act) != subgroup(act))] = Some(last);
            }
        }
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Read,
    Change,
    /// A write of what is there already. Many invocations may raise one flag.
    Repeat,
}
