//! Moves loads up and away from their first use, so that the wave has work to do while it waits.
//!
//! A block is walked in order, on a model of time. Loads that lie ahead are hoisted, with the
//! arithmetic of their addresses, as soon as they could issue; and an instruction that would stall
//! lets others go first. Only loads and arithmetic ever move, and only up, and never so as to raise
//! the demand for registers past the limit.

use std::ops::Range;

use realgar_isa::Format;

use crate::mir::{Bank, Demand, Inst, Liveness, Memory, Order, Program, Temp};

/// How far ahead to look, in instructions, and how often if nothing stalls.
const WINDOW: usize = 256;
const PERIOD: usize = 24;
/// A shorter stall is not worth a look ahead.
const SHORT_STALL: u32 = 8;
/// Room for an address, while it is worked out.
const ADDRESS: Demand = Demand([2, 2]);
const NEVER: u32 = u32::MAX;

/// Instructions that move as one.
#[derive(Clone)]
struct Node {
    code: Range<usize>,
    /// The node that it must stay after, for the sake of memory or EXEC.
    after: Option<usize>,
    is_pinned: bool,
    is_barrier: bool,
    latency: u32,
    results: Demand,
    is_done: bool,
    /// When it could issue, as of the last look ahead.
    earliest: u32,
}

#[derive(Clone, Copy, Default)]
struct TempState {
    /// The node that will define it, until that is done.
    pending: Option<u32>,
    ready: u32,
    /// In this block; one more if it is live afterwards.
    uses_left: u32,
}

struct Scheduler<'a> {
    program: &'a Program,
    limit: Demand,
    old: &'a [Inst],
    new: Vec<Inst>,
    nodes: &'a mut Vec<Node>,
    /// Of each node that is not done, were the rest to stay in order.
    demand: Vec<Demand>,
    temps: &'a mut [TempState],
    cursor: usize,
    now: u32,
}

pub fn hoist(program: &mut Program, liveness: &mut Liveness, limit: Demand) {
    let (mut temps, mut nodes, mut now) =
        (vec![TempState::default(); program.temp_count], Vec::new(), 0);
    for id in 0..program.blocks.len() {
        let old = &program.blocks[id].code;
        let waits = |inst: &Inst| {
            inst.opcode.format().is_memory()
                || program.temps(inst.operands()).any(|temp| temps[temp.index()].ready > now)
        };
        if !old.iter().any(waits) {
            now += old.len() as u32;
            continue;
        }
        let mut demand = Vec::with_capacity(old.len());
        let mut is_glued = false;
        liveness.update(program, id, |inst, needed| {
            let joined =
                if is_glued { demand.pop().unwrap_or_default() } else { Demand::default() };
            demand.push(needed.max(joined));
            is_glued = inst.is_glued;
        });
        demand.reverse();
        let new = Vec::with_capacity(old.len());
        let mut scheduler = Scheduler {
            program,
            limit,
            old,
            new,
            nodes: &mut nodes,
            demand,
            temps: &mut temps,
            cursor: 0,
            now,
        };
        scheduler.build(&liveness.live_out[id]);
        scheduler.run();
        now = scheduler.now;
        program.blocks[id].code = scheduler.new;
        liveness.update(program, id, |_, _| {});
    }
}

impl<'a> Scheduler<'a> {
    fn operands(&self, node: usize) -> impl Iterator<Item = Temp> + use<'a> {
        let program = self.program;
        self.old[self.nodes[node].code.clone()]
            .iter()
            .flat_map(move |inst| program.temps(inst.operands()))
    }

    fn build(&mut self, live_out: &[Temp]) {
        let (mut last_stores, mut last_barrier, mut first) = ([None; Memory::CLASSES], None, 0);
        self.nodes.clear();
        self.old
            .iter()
            .flat_map(|inst| self.program.temps(inst.operands()))
            .for_each(|temp| self.temps[temp.index()].uses_left = 0);
        live_out.iter().for_each(|temp| self.temps[temp.index()].uses_left = 1);
        for (index, run) in self.old.chunk_by(|_, next| next.is_glued).enumerate() {
            let code = first..first + run.len();
            let mut node = Node {
                code,
                after: last_barrier,
                is_pinned: false,
                is_barrier: false,
                latency: 0,
                results: Demand::default(),
                is_done: false,
                earliest: NEVER,
            };
            first += run.len();
            for inst in run {
                match inst.order {
                    Order::Load(memory) => {
                        node.after = memory
                            .classes()
                            .map(|class| last_stores[class])
                            .fold(node.after, Ord::max)
                    }
                    Order::Store(memory) => {
                        memory.classes().for_each(|class| last_stores[class] = Some(index))
                    }
                    Order::Fence => last_stores.fill(Some(index)),
                    _ => {}
                }
                node.is_pinned |= !matches!(inst.order, Order::Free | Order::Load(_));
                node.is_barrier |= inst.order == Order::Barrier;
                // A parameter is waited for within its node.
                let format = Some(inst.opcode.format()).filter(|format| format.is_memory());
                node.latency = format.and_then(Format::latency).unwrap_or(node.latency);
                self.program
                    .temps(inst.operands())
                    .for_each(|temp| self.temps[temp.index()].uses_left += 1);
                for temp in self.program.temps(inst.definitions()) {
                    self.temps[temp.index()].pending = Some(index as u32);
                    node.results[temp.bank()] += 1;
                }
            }
            last_barrier = if node.is_barrier { Some(index) } else { last_barrier };
            self.nodes.push(node);
        }
    }

    fn run(&mut self) {
        let mut next_look = 0;
        for index in 0..self.nodes.len() {
            self.cursor = index;
            if self.nodes[index].is_done {
                continue;
            }
            let ready =
                self.operands(index).map(|temp| self.temps[temp.index()].ready).max().unwrap_or(0);
            let stalls = ready > self.now + SHORT_STALL;
            if stalls || index >= next_look {
                self.look_ahead(if stalls { ready } else { self.now + 1 }, stalls);
                // Once the stall is over, more may be ready.
                next_look = if stalls { index + 1 } else { index + PERIOD };
            }
            if !self.nodes[index].is_done {
                self.emit(index);
            }
            if self.nodes[index].is_pinned && self.nodes[index].latency == 0 {
                next_look = index + 1;
            }
        }
    }

    /// Hoists the loads that could issue before `deadline`, and if `fills`, arithmetic up to then.
    fn look_ahead(&mut self, deadline: u32, fills: bool) {
        let window =
            self.nodes[self.cursor..].iter().take(WINDOW).take_while(|node| !node.is_barrier);
        let is_wanted =
            |node: &Node| !node.is_done && !node.is_pinned && (fills || node.latency > 0);
        let wanted = window.enumerate().filter(|(_, node)| is_wanted(node)).last();
        let window = self.cursor..wanted.map_or(self.cursor, |(at, _)| self.cursor + at + 1);
        let mut has_room = true;
        for index in window.clone() {
            if self.nodes[index].is_done {
                continue;
            }
            self.nodes[index].earliest = self.earliest(index);
            if has_room
                && self.nodes[index].latency > 0
                && self.nodes[index].earliest < deadline.max(self.now + 1)
            {
                has_room = self.fits(index, ADDRESS);
                if has_room {
                    self.hoist(index);
                } else if !fills {
                    return;
                }
            }
        }
        for index in window.filter(|_| fills) {
            let node = &self.nodes[index];
            let is_ready = |temp: Temp| {
                self.temps[temp.index()].pending.is_none_or(|own| own as usize == index)
                    && self.temps[temp.index()].ready <= self.now
            };
            if self.now >= deadline {
                break;
            }
            if !node.is_done
                && node.earliest < deadline
                && node.latency == 0
                && self.operands(index).all(is_ready)
                && self.fits(index, ADDRESS)
            {
                self.emit(index);
            }
        }
    }

    fn earliest(&self, index: usize) -> u32 {
        let node = &self.nodes[index];
        if node.is_pinned || node.after.is_some_and(|earlier| !self.nodes[earlier].is_done) {
            return NEVER;
        }
        let ready = |temp: Temp| match self.temps[temp.index()] {
            TempState { pending: Some(own), .. } if own as usize == index => 0,
            TempState { pending: Some(from), .. } => {
                self.nodes[from as usize].earliest.saturating_add(self.nodes[from as usize].latency)
            }
            TempState { ready, .. } => ready,
        };
        self.operands(index).map(ready).fold(self.now, u32::max)
    }

    fn fits(&self, index: usize, extra: Demand) -> bool {
        let (most, results) = (
            self.demand[self.cursor..index]
                .iter()
                .fold(Demand::default(), |most, &each| most.max(each)),
            self.nodes[index].results,
        );
        Bank::BOTH.into_iter().all(|bank| {
            results[bank] == 0 || most[bank] + results[bank] + extra[bank] <= self.limit[bank]
        })
    }

    /// Emits a node after those that it depends on, as far as there is room for them.
    fn hoist(&mut self, index: usize) {
        let mut path = vec![index];
        while let Some(&node) = path.last() {
            let mut pending =
                self.operands(node).filter_map(|temp| self.temps[temp.index()].pending);
            match pending.find(|&from| from as usize != node) {
                Some(from) => path.push(from as usize),
                None if self.fits(node, Demand::default()) => {
                    self.emit(node);
                    path.pop();
                }
                None => return,
            }
        }
    }

    fn emit(&mut self, index: usize) {
        let mut change = self.nodes[index].results;
        self.nodes[index].is_done = true;
        for inst in &self.old[self.nodes[index].code.clone()] {
            for temp in self.program.temps(inst.operands()) {
                let state = &mut self.temps[temp.index()];
                (self.now, state.uses_left) = (self.now.max(state.ready), state.uses_left - 1);
                change[temp.bank()] -= i32::from(state.uses_left == 0);
            }
            self.now += inst.opcode.issue_cycles();
            for temp in self.program.temps(inst.definitions()) {
                let state = &mut self.temps[temp.index()];
                (state.pending, state.ready) =
                    (None, self.now + inst.opcode.format().latency().unwrap_or(0));
            }
            self.new.push(*inst);
        }
        self.demand[self.cursor..index].iter_mut().for_each(|demand| *demand = *demand + change);
    }
}
