//! Chooses what to spill: wherever too much is live, what is next used furthest away.

use std::collections::BinaryHeap;
use std::ops::Range;

use realgar_isa::Opcode;

use crate::mir::{Bank, Inst, Liveness, Program, Temp};

/// A use in a loop counts as this much nearer for each level, as it will be loaded in every trip.
const LOOP_WEIGHT: u32 = 3;

/// Instructions are numbered through the whole program, with a number for each block's start and
/// end.
pub type Position = u32;

pub struct Victim {
    pub temp: Temp,
    /// From here on it is not in a register.
    pub from: Position,
    /// While it needs its slot.
    pub life: Range<Position>,
    /// The block that defines it.
    pub home: usize,
    pub is_phi: bool,
    pub constant: Option<u32>,
}

pub struct Choice {
    pub victims: Vec<Victim>,
    /// At each position, with the victims spilled.
    pub demand: Vec<i32>,
    pub block_starts: Vec<Position>,
}

/// The runs of a block's code that nothing may come between.
pub fn glued_runs(code: &[Inst]) -> impl Iterator<Item = &[Inst]> {
    code.chunk_by(|_, next| next.is_glued)
}

#[derive(Clone, Default)]
struct Usage {
    uses: Vec<Position>,
    life: Range<Position>,
    home: usize,
    deepest: u32,
    constant: Option<u32>,
    is_phi: bool,
    is_spilled: bool,
}

fn survey(program: &Program, liveness: &Liveness, starts: &[Position]) -> Vec<Usage> {
    let mut usages = vec![Usage::default(); program.temp_count];
    for (id, block) in program.blocks.iter().enumerate() {
        for phi in &block.phis {
            let predecessors = &block.predecessors[phi.result.bank() as usize];
            let ends = predecessors.iter().map(|&from| starts[from as usize + 1] - 1);
            let usage = &mut usages[phi.result.index()];
            usage.is_phi = true;
            // Its slot is written at the end of each predecessor, maybe before the last
            // instructions.
            let first = predecessors.iter().map(|&from| starts[from as usize]).min();
            (usage.home, usage.life) =
                (id, first.unwrap_or(0)..ends.clone().fold(starts[id], Position::max) + 1);
            for ((arg, end), &from) in phi.incoming.iter().zip(ends).zip(predecessors) {
                let Some(temp) = arg.temp() else { continue };
                usages[temp.index()].add_use(end, program.blocks[from as usize].loop_depth);
            }
        }
        for (inst, position) in block.code.iter().zip(starts[id] + 1..) {
            for temp in program.temps(inst.operands()) {
                let usage = &mut usages[temp.index()];
                usage.add_use(position, block.loop_depth);
                usage.life.end = usage.life.end.max(position + 1);
            }
            let is_move = matches!(inst.opcode, Opcode::s_mov_b32 | Opcode::v_mov_b32);
            for temp in program.temps(inst.definitions()) {
                let usage = &mut usages[temp.index()];
                (usage.home, usage.life) = (id, position..position + 1);
                usage.constant =
                    is_move.then(|| program.args[inst.operands().start].constant()).flatten();
            }
        }
        for temp in &liveness.live_out[id] {
            usages[temp.index()].life.end = usages[temp.index()].life.end.max(starts[id + 1]);
        }
    }
    usages.iter_mut().for_each(|usage| usage.uses.sort_unstable());
    usages
}

struct Chooser {
    usages: Vec<Usage>,
    choice: Choice,
    /// Those in registers.
    live: Vec<Temp>,
    limit: usize,
}

pub fn choose(
    program: &Program,
    liveness: &Liveness,
    bank: Bank,
    limit: i32,
    spares_loops: bool,
) -> Choice {
    let mut starts = vec![0];
    program
        .blocks
        .iter()
        .for_each(|block| starts.push(starts[starts.len() - 1] + block.code.len() as Position + 2));
    let demand = vec![0; starts[starts.len() - 1] as usize];
    let mut usages = survey(program, liveness, &starts);
    if !spares_loops {
        usages.iter_mut().for_each(|usage| usage.deepest = 0);
    }
    let choice = Choice { victims: Vec::new(), demand, block_starts: starts.clone() };
    let mut chooser = Chooser { usages, choice, live: Vec::new(), limit: limit.max(0) as usize };
    let in_bank = |temp: &Temp| temp.bank() == bank;
    for (id, block) in program.blocks.iter().enumerate() {
        let entering =
            liveness.live_in[id].iter().copied().chain(block.phis.iter().map(|phi| phi.result));
        chooser.live = entering
            .filter(|temp| in_bank(temp) && !chooser.usages[temp.index()].is_spilled)
            .collect();
        let mut position = starts[id];
        chooser.make_room(position..position + 1, &[]);
        for run in glued_runs(&block.code) {
            let places = || run.iter().flat_map(|inst| inst.definitions().chain(inst.operands()));
            let needed: Vec<Temp> =
                places().filter_map(|at| program.args[at].temp()).filter(in_bank).collect();
            for temp in &needed {
                if !chooser.live.contains(temp) {
                    chooser.live.push(*temp);
                }
            }
            chooser.make_room(position + 1..position + 1 + run.len() as Position, &needed);
            position += run.len() as Position;
            for at in places() {
                let is_over =
                    |temp: &Temp| liveness.dies[at] || chooser.usages[temp.index()].is_spilled;
                if let Some(temp) = program.args[at].temp().filter(is_over) {
                    chooser.live.retain(|&other| other != temp);
                }
            }
        }
    }
    chooser.choice
}

impl Chooser {
    fn make_room(&mut self, here: Range<Position>, needed: &[Temp]) {
        if self.live.len() > self.limit {
            let candidates = self.live.iter().filter(|temp| !needed.contains(temp));
            let weighed =
                candidates.map(|&temp| (self.usages[temp.index()].benefit(here.start), temp));
            let mut best: BinaryHeap<_> = weighed.collect();
            for (_, temp) in std::iter::from_fn(|| best.pop()).take(self.live.len() - self.limit) {
                let usage = &mut self.usages[temp.index()];
                usage.is_spilled = true;
                let Usage { home, is_phi, constant, .. } = *usage;
                let (from, life) = (here.start, usage.life.clone());
                self.choice.victims.push(Victim { temp, from, life, home, is_phi, constant });
            }
            self.live.retain(|temp| needed.contains(temp) || !self.usages[temp.index()].is_spilled);
        }
        self.choice.demand[here.start as usize..here.end as usize].fill(self.live.len() as i32);
    }
}

impl Usage {
    fn add_use(&mut self, position: Position, loop_depth: u32) {
        self.uses.push(position);
        self.deepest = self.deepest.max(loop_depth);
    }

    /// Of spilling it at `here`.
    fn benefit(&self, here: Position) -> (bool, u64) {
        let ahead = &self.uses[self.uses.partition_point(|&position| position < here)..];
        let distance = u64::from(ahead.first().unwrap_or(&self.life.end).saturating_sub(here));
        let cost = (1 + ahead.len() as u64 / 4) << (LOOP_WEIGHT * self.deepest.min(4));
        (self.constant.is_some(), (distance << 16) / cost)
    }
}
