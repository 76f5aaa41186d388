//! Finds races on shared memory, whichever way the invocations happen to take turns.
//!
//! Each subgroup has a vector clock. It ticks at any barrier that the subgroup meets, which orders
//! its own lanes; a workgroup's barrier brings all clocks level; and a release, an atomic write, an
//! atomic read and an acquire carry a clock from one subgroup to another. Which address those
//! atomics had is not tracked, so a race can be missed there, but none is made up.

use realgar_ir::{Access, Barrier, Op, Properties, Shader, Spaces};

use crate::mistakes::Act;

/// For each subgroup, the time before which all that it did is known to have happened.
type Clock = Vec<u64>;

#[derive(Clone, Copy)]
struct Stamp {
    act: Act,
    time: u64,
    is_atomic: bool,
}

/// What has been done to one unit of memory.
#[derive(Clone, Copy, Default)]
struct History {
    write: Option<Stamp>,
    /// The last, the last by another invocation, and the last by another subgroup.
    reads: [Option<Stamp>; 3],
}

#[derive(Clone)]
struct Clocks {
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
        let clocks = Clocks { now: start.clone(), released: start.clone(), offered: start.clone() };
        Self {
            subgroup_size: shader.subgroup_size,
            unit,
            histories: vec![History::default(); shared_size.div_ceil(unit)],
            subgroups: vec![clocks; start.len()],
            published: start,
        }
    }

    /// All that has been done happens before all that will be.
    pub fn meet(&mut self) {
        let own = self.subgroups.iter().enumerate().map(|(number, it)| it.now[number] + 1);
        let level: Clock = own.collect();
        self.subgroups.iter_mut().for_each(|clocks| clocks.now.clone_from(&level));
    }

    pub fn barrier(&mut self, subgroup: u32, barrier: Barrier) {
        let clocks = &mut self.subgroups[subgroup as usize];
        clocks.now[subgroup as usize] += 1;
        if barrier.acquire {
            join(&mut clocks.now, &clocks.offered);
        }
        if barrier.release {
            clocks.released.clone_from(&clocks.now);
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
        let now = &self.subgroups[subgroup(act)].now;
        let stamp = Stamp { act, time: now[subgroup(act)], is_atomic: is_atomic(shader, act) };
        let clashes = |earlier: &Stamp| {
            earlier.act.invocation != act.invocation
                && earlier.time >= now[subgroup(earlier.act)]
                && !(earlier.is_atomic && stamp.is_atomic)
        };
        for history in &mut self.histories[bytes.start / self.unit..bytes.end.div_ceil(self.unit)] {
            let write = history.write.filter(|_| effect != Effect::Repeat);
            let reads = history.reads.into_iter().flatten().filter(|_| effect != Effect::Read);
            if let Some(earlier) = write.into_iter().chain(reads).find(clashes) {
                return Some(earlier.act);
            }
            if effect != Effect::Read {
                history.write = Some(stamp);
            } else if let Some(last) = history.reads[0].replace(stamp)
                && last.act.invocation != act.invocation
            {
                history.reads[1 + usize::from(subgroup(last.act) != subgroup(act))] = Some(last);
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
