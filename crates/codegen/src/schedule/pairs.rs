//! Brings together vector instructions that could issue as a pair.
//!
//! In SSA form only true dependencies are in the way. Allocation then looks for registers that
//! suit each pair, and the last passes make it if they do.

use realgar_isa::{Modifiers, Opcode, Type, is_inline};

use crate::mir::{Bank, Demand, Inst, Liveness, Order, Program, Temp};

const WINDOW: usize = 48;

/// The addend of a multiply-add that can put its result in the same register.
pub fn accumulator(program: &Program, liveness: &Liveness, inst: &Inst) -> Option<Temp> {
    let at = inst.operand(2).start;
    let is_short = inst.opcode == Opcode::v_fma_f32 && inst.modifiers == Modifiers::default();
    let addend = (is_short && liveness.dies[at]).then(|| program.args[at].temp()).flatten();
    addend.filter(|temp| temp.bank() == Bank::Vector)
}

/// The VGPRs that come through the first two ports.
pub fn ports(program: &Program, inst: &Inst) -> [Option<Temp>; 2] {
    [0, 1].map(|at| program.temps(inst.operand(at)).find(|temp| temp.bank() == Bank::Vector))
}

/// An instruction that can be half of a pair.
#[derive(Clone, Copy)]
struct Half {
    can_lead: bool,
    literal: Option<u32>,
    ports: [Option<Temp>; 2],
    /// The instructions that it must stay after, counted from one.
    after: [u32; 4],
}

impl Half {
    fn of(program: &Program, liveness: &Liveness, inst: &Inst) -> Option<Self> {
        let is_fma = inst.opcode == Opcode::v_fma_f32;
        if !(is_fma || inst.opcode.is_dual_y())
            || inst.modifiers != Modifiers::default()
            || inst.order != Order::Free
            || inst.is_glued
        {
            return None;
        }
        let (args, ports) = (&program.args[inst.operands()], ports(program, inst));
        let literal = (args.iter().filter_map(|arg| arg.constant()))
            .find(|&bits| !is_inline(bits.into(), Type::F32));
        let is_short = args.len() == 1
            || ports[1].is_some()
                && (!is_fma || literal.is_some() || accumulator(program, liveness, inst).is_some());
        let can_lead = is_fma || inst.opcode.is_dual_x();
        is_short.then_some(Self { can_lead, literal, ports, after: [0; 4] })
    }

    fn suits(&self, other: &Self) -> bool {
        // A register cannot go through the same port of both.
        let clash = |[a, b]: [Option<Temp>; 2]| {
            a.is_some() && a == other.ports[0] || b.is_some() && b == other.ports[1]
        };
        let can_turn = |half: &Self| half.ports.iter().all(Option::is_some);
        (self.can_lead || other.can_lead)
            && self.literal.zip(other.literal).is_none_or(|(a, b)| a == b)
            && (!clash(self.ports)
                || (can_turn(self) || can_turn(other)) && !clash([self.ports[1], self.ports[0]]))
    }
}

/// Instructions are counted from one, through all the blocks.
#[derive(Clone, Copy, Default)]
struct History {
    definition: u32,
    last_use: u32,
}

struct Survey {
    histories: Vec<History>,
    /// For each instruction: from where on its results can be used. For a load that is the first
    /// use of any, since the wave waits there; and until then it is zero.
    available: Vec<u32>,
}

pub fn plan(program: &mut Program, liveness: &mut Liveness, limit: Demand) {
    let histories = vec![History::default(); program.temp_count];
    let mut survey = Survey { histories, available: vec![0] };
    let (mut halves, mut is_done) = (Vec::new(), vec![true]);
    for id in 0..program.blocks.len() {
        let (old, first) = (&program.blocks[id].code, is_done.len());
        is_done.resize(first + old.len(), false);
        halves.clear();
        for inst in old {
            if let Some(last) = halves.last_mut().filter(|_| inst.is_glued) {
                *last = None;
            }
            halves.push(survey.follow(program, liveness, inst));
        }
        // Each instruction that is ahead of its turn may hold one more register.
        let (mut room, mut has_moved) = ((limit - liveness.demand[id])[Bank::Vector], false);
        let mut new = Vec::with_capacity(old.len());
        for (index, &inst) in old.iter().enumerate() {
            if is_done[first + index] {
                room += 1;
                continue;
            }
            let reach = if room > 0 { WINDOW } else { 1 };
            let partner = halves[index].and_then(|own| {
                let ahead = (index + 1..old.len()).take(reach);
                ahead.take_while(|&other| old[other].order != Order::Barrier).find(|&other| {
                    halves[other].as_ref().is_some_and(|half| {
                        !is_done[first + other]
                            && half.after.iter().all(|&earlier| is_done[earlier as usize])
                            && own.suits(half)
                    })
                })
            });
            is_done[first + index] = true;
            new.push(inst);
            if let Some(other) = partner {
                (is_done[first + other], room, has_moved) = (true, room - 1, true);
                new.push(old[other].paired());
            }
        }
        if has_moved {
            program.blocks[id].code = new;
            liveness.update(program, id, |_, _| {});
        }
    }
}

impl Survey {
    fn follow(&mut self, program: &Program, liveness: &Liveness, inst: &Inst) -> Option<Half> {
        let (position, mut after) = (self.available.len() as u32, [0; 4]);
        let sum = accumulator(program, liveness, inst);
        after[3] = sum.map_or(0, |sum| self.histories[sum.index()].last_use);
        for (index, temp) in program.temps(inst.operands()).enumerate() {
            let history = &mut self.histories[temp.index()];
            let available = &mut self.available[history.definition as usize];
            if *available == 0 && history.definition != 0 {
                *available = position;
            }
            (after[index.min(2)], history.last_use) = (*available, position);
        }
        self.available.push(if inst.opcode.format().is_memory() { 0 } else { position });
        for temp in program.temps(inst.definitions()) {
            self.histories[temp.index()].definition = position;
        }
        Half::of(program, liveness, inst).map(|half| Half { after, ..half })
    }
}
