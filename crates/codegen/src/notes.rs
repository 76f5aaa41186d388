//! Says, of each instruction, which source line it came from and how many registers are live; and
//! what they hold where most are.
//!
//! Liveness is the allocator's own, so it follows lanes through divergent branches, which nothing
//! that reads only the machine code can do. What is added after allocation (copies, waits, cures)
//! counts as part of the instruction that it comes before.

use std::collections::BTreeSet;

use realgar_ir::{Function, Op, SourceLine, Value, VariableId};
use realgar_isa::{Bundle, Flags, Reg};
use rustc_hash::FxHashMap;

use crate::mir::{Bank, Demand, InstId, Liveness, Origin, Origins, Program, Temp};

#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// One for each instruction, in order. A dual-issue pair is one.
    pub instructions: Vec<Note>,
    /// The first of them at which most VGPRs are live.
    pub peak: usize,
    /// One for each register that is live there.
    pub held: Vec<Held>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Note {
    /// The second is that of a pair's second half.
    pub lines: [SourceLine; 2],
    /// Those that are live before it or after it, whichever are more.
    pub live_sgprs: u32,
    pub live_vgprs: u32,
    /// Whether it stores or reloads a value for want of registers.
    pub is_spill: bool,
    /// Whether lanes part at it.
    pub is_divergent: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub is_vector: bool,
    pub variable: Option<VariableId>,
    /// Where it was worked out.
    pub line: SourceLine,
}

/// An instruction as it is encoded.
pub struct Issue {
    halves: [Option<InstId>; 2],
    block: usize,
    writes_exec: bool,
}

impl Issue {
    pub fn new(Bundle { first, second }: &Bundle, block: usize) -> Self {
        let mut ids = [Some(first), second.as_ref()].into_iter().flatten();
        let mut next = || ids.find_map(|each| InstId::of_tag(each.tag));
        let writes_exec = first.opcode.has(Flags::WRITES_EXEC) || first.definitions[0] == Reg::EXEC;
        Self { halves: [next(), next()], block, writes_exec }
    }
}

impl Notes {
    pub(crate) fn new(
        f: &Function,
        program: &Program,
        liveness: &Liveness,
        origins: &Origins,
        trace: &[Issue],
    ) -> Self {
        let value = |id: Option<InstId>| match origins.of(id?)? {
            Origin::Value(value) => Some(value),
            Origin::Spill => None,
        };
        let line = |id: Option<InstId>| Some(f[value(id)?].line);
        // A primitive shader turns on its own lanes, which is no doing of its author's.
        let is_branch =
            |value: Value| f[value].op == Op::r#if && f[f.operands(value)[0]].op != Op::lanes_below;
        let mut demands = FxHashMap::default();
        walk(program, liveness, |id, demand, _| {
            let most: &mut Demand = demands.entry(id).or_default();
            *most = most.max(demand);
        });
        let own =
            |issue: &Issue| issue.halves.iter().flatten().map(|id| demands[id]).reduce(Demand::max);
        let live = fill_in(trace, own);
        let lines = fill_in(trace, |issue| line(issue.halves[0]));
        let note = |((issue, live), first): ((&Issue, &Demand), SourceLine)| Note {
            lines: [first, line(issue.halves[1]).unwrap_or_default()],
            live_sgprs: live[Bank::Scalar] as u32,
            live_vgprs: live[Bank::Vector] as u32 + program.whole_wave_vgprs,
            is_spill: issue.halves[0].and_then(|id| origins.of(id)) == Some(Origin::Spill),
            is_divergent: issue.writes_exec && value(issue.halves[0]).is_some_and(is_branch),
        };
        let instructions = trace.iter().zip(&live).zip(lines).map(note).collect();

        let placed = trace.iter().enumerate();
        let placed =
            placed.flat_map(|(at, it)| it.halves.into_iter().flatten().map(move |id| (at, id)));
        let Some((peak, id)) = placed.rev().max_by_key(|(_, id)| demands[id][Bank::Vector]) else {
            return Self { instructions, ..Self::default() };
        };
        let insts = program.blocks.iter().flat_map(|block| &block.code);
        let makers: FxHashMap<Temp, InstId> = insts
            .flat_map(|inst| program.temps(inst.definitions()).map(|temp| (temp, inst.id())))
            .collect();
        let describe = |&temp: &Temp| {
            let value = origins.values.get(&temp).copied();
            let made_at = || line(makers.get(&temp).copied()).unwrap_or_default();
            Held {
                is_vector: temp.bank() == Bank::Vector,
                variable: value.and_then(|value| f.name_of(value)),
                line: value.map_or_else(made_at, |value| f[value].line),
            }
        };
        let mut held = Vec::new();
        walk(program, liveness, |other, demand, temps| {
            if other == id && demand[Bank::Vector] == demands[&id][Bank::Vector] {
                held = temps.iter().map(describe).collect();
            }
        });
        let whole_wave = Held { is_vector: true, variable: None, line: SourceLine::default() };
        held.extend(std::iter::repeat_n(whole_wave, program.whole_wave_vgprs as usize));
        Self { instructions, peak, held }
    }
}

/// Shows `visit` what is live before each instruction, and then what is live after it.
fn walk(
    program: &Program,
    liveness: &Liveness,
    mut visit: impl FnMut(InstId, Demand, &BTreeSet<Temp>),
) {
    let mut live = BTreeSet::<Temp>::new();
    for (id, block) in program.blocks.iter().enumerate() {
        let live_in = &liveness.live_in[id];
        // A block that only changes EXEC is on no lane's path, and leaves the VGPRs as they are.
        let has_lanes = !block.predecessors[Bank::Vector as usize].is_empty();
        live.retain(|temp| !has_lanes && temp.bank() == Bank::Vector);
        live.extend(live_in.iter().copied().chain(block.phis.iter().map(|phi| phi.result)));
        let mut demand = Demand::of(live.iter().copied());
        for inst in &block.code {
            let dying = |range: std::ops::Range<usize>| {
                range.filter(|&at| liveness.dies[at]).filter_map(|at| program.args[at].temp())
            };
            visit(inst.id(), demand, &live);
            demand = demand - Demand::of(dying(inst.operands()).filter(|temp| live.remove(temp)));
            let results = program.temps(inst.definitions());
            demand = demand + Demand::of(results.filter(|&temp| live.insert(temp)));
            visit(inst.id(), demand, &live);
            demand = demand - Demand::of(dying(inst.definitions()).filter(|it| live.remove(it)));
        }
    }
}

/// Gives what has nothing of its own that of the next in its block, or else of the one before.
fn fill_in<T: Copy + Default>(trace: &[Issue], own: impl Fn(&Issue) -> Option<T>) -> Vec<T> {
    let mut found: Vec<Option<T>> = trace.iter().map(own).collect();
    for at in (1..trace.len()).rev().filter(|&at| trace[at - 1].block == trace[at].block) {
        found[at - 1] = found[at - 1].or(found[at]);
    }
    let mut last = T::default();
    let settle = |each: Option<T>| {
        last = each.unwrap_or(last);
        last
    };
    found.into_iter().map(settle).collect()
}
