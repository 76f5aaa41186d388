//! Adds the stores and the loads of what has been chosen for spilling.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use realgar_isa::Opcode::*;
use realgar_isa::{Flags, Modifiers, Reg};
use rustc_hash::FxHashMap;

use super::victims::{Choice, Position, Victim, glued_runs};
use crate::mir::{Arg, Bank, Inst, Memory, Order, Phi, Program, Temp};

/// A value that was loaded this recently is kept for its next use, if there is room.
const REUSE_DISTANCE: Position = 64;

struct Rewriter<'a> {
    program: &'a mut Program,
    bank: Bank,
    limit: i32,
    victims: FxHashMap<Temp, (Victim, u32)>,
    demand: Vec<i32>,
    /// How many slots the victims have, and how many are in use with those for staging.
    shared_slots: u32,
    slots: u32,
    /// The first whole-wave VGPR, or byte of scratch memory, of this round.
    base: u32,
    code: Vec<Inst>,
    /// The last load of each victim in this block.
    loaded: FxHashMap<Temp, (Arg, Position)>,
}

/// Gives how many temps went to memory.
pub fn rewrite(program: &mut Program, mut choice: Choice, bank: Bank, limit: i32) -> i32 {
    choice.victims.sort_by_key(|victim| victim.life.start);
    let (mut victims, mut busy, mut slots) =
        (FxHashMap::default(), BinaryHeap::<Reverse<(Position, u32)>>::new(), 0);
    for victim in choice.victims {
        let is_free = busy.peek().is_some_and(|first| first.0.0 < victim.life.start);
        let slot = match victim.constant {
            Some(_) => 0,
            None if is_free => busy.pop().expect("it was just seen").0.1,
            None => {
                slots += 1;
                slots - 1
            }
        };
        busy.extend(
            victim.constant.is_none().then_some(Reverse((victim.life.end + REUSE_DISTANCE, slot))),
        );
        victims.insert(victim.temp, (victim, slot));
    }
    let count = victims.values().filter(|(victim, _)| victim.constant.is_none()).count();
    let base = if bank == Bank::Scalar { program.whole_wave_vgprs } else { program.scratch_size };
    let (code, loaded) = Default::default();
    let mut rewriter = Rewriter {
        program,
        bank,
        limit,
        victims,
        demand: choice.demand,
        shared_slots: slots,
        slots,
        base,
        code,
        loaded,
    };
    (0..rewriter.program.blocks.len()).for_each(|id| rewriter.block(id, choice.block_starts[id]));
    (0..rewriter.program.blocks.len()).for_each(|id| rewriter.phis(id));
    let slots = rewriter.slots;
    match bank {
        Bank::Scalar => program.whole_wave_vgprs += slots.div_ceil(program.target.lanes()),
        Bank::Vector => program.scratch_size += 4 * slots,
    }
    count as i32
}

/// Stops what has been put before a branch on SCC from being scheduled apart from it.
fn keep_scc(code: &mut [Inst]) {
    if code.last().is_some_and(|last| last.is_branch() && last.opcode.has(Flags::READS_SCC)) {
        let after_compare =
            code.iter_mut().rev().take_while(|inst| !inst.opcode.has(Flags::WRITES_SCC));
        after_compare.for_each(|inst| inst.order = Order::Barrier);
        code.iter_mut()
            .rfind(|inst| inst.opcode.has(Flags::WRITES_SCC))
            .into_iter()
            .for_each(|inst| inst.order = Order::Barrier);
    }
}

impl Rewriter<'_> {
    fn push(
        &mut self,
        opcode: realgar_isa::Opcode,
        result: &[Arg],
        operands: &[&[Arg]],
        offset: u32,
        order: Order,
    ) {
        let mut inst =
            self.program.inst(opcode, &[result], operands, Modifiers::from_offset(offset as i32));
        inst.order = order;
        self.code.push(inst);
    }

    /// Loads `value` from a slot, or stores it there.
    fn access(&mut self, slot: u32, value: Arg, is_store: bool) {
        let order =
            if is_store { Order::Store(Memory::PRIVATE) } else { Order::Load(Memory::PRIVATE) };
        let (lanes, value) = (self.program.target.lanes(), &[value][..]);
        if self.bank == Bank::Scalar {
            let (vgpr, lane) = (
                &[Arg::WholeWave((self.base + slot / lanes) as u8)][..],
                &[Arg::Constant(slot % lanes)][..],
            );
            return match is_store {
                true => self.push(v_writelane_b32, vgpr, &[value, lane], 0, order),
                false => self.push(v_readlane_b32, value, &[vgpr, lane], 0, order),
            };
        }
        let offset = self.base + 4 * slot;
        let near = offset % self.program.target.offset_range(scratch_load_b32).end as u32;
        let far: &[Arg] = if offset == near { &[] } else { &[Arg::Fixed(Reg::M0)] };
        if offset != near {
            // A buffer's scalar offset counts the bytes of every lane.
            let scale = if self.program.target.has(scratch_load_b32) { 1 } else { lanes };
            self.push(
                s_mov_b32,
                far,
                &[&[Arg::Constant((offset - near) * scale)]],
                0,
                Order::Barrier,
            );
        }
        let order = if offset == near { order } else { Order::Barrier };
        match is_store {
            true => self.push(scratch_store_b32, &[], &[&[], value, far], near, order),
            false => self.push(scratch_load_b32, value, &[&[], far], near, order),
        }
    }

    fn load_slot(&mut self, slot: u32) -> Arg {
        let result = Arg::Temp(self.program.new_temp(self.bank));
        self.access(slot, result, false);
        result
    }

    /// With its slot.
    fn victim(&self, arg: Arg) -> Option<&(Victim, u32)> {
        self.victims.get(&arg.temp()?)
    }

    /// A register that holds `arg`, which may be a victim or a constant.
    fn load(&mut self, arg: Arg) -> Arg {
        let bits = match (arg, self.victim(arg)) {
            (Arg::Temp(_), None) => return arg,
            (_, Some(&(Victim { constant: None, .. }, slot))) => return self.load_slot(slot),
            (_, Some((victim, _))) => victim.constant,
            (_, None) => arg.constant(),
        };
        let (result, opcode) = (
            Arg::Temp(self.program.new_temp(self.bank)),
            [s_mov_b32, v_mov_b32][self.bank as usize],
        );
        self.push(opcode, &[result], &[&[Arg::Constant(bits.unwrap_or(0))]], 0, Order::Free);
        result
    }

    fn store(&mut self, temp: Temp) {
        if let Some(&(Victim { constant: None, .. }, slot)) = self.victims.get(&temp) {
            self.access(slot, Arg::Temp(temp), true);
        }
    }

    /// A lane that starts disabled may yet need its arguments, so every lane stores them.
    fn store_arguments(&mut self) {
        self.program.arguments.clone().into_iter().for_each(|(temp, _)| self.store(temp));
        if self.bank == Bank::Scalar || self.code.is_empty() {
            return;
        }
        let dwords = self.program.target.mask_dwords() as usize;
        let saved: Vec<Arg> =
            (0..dwords).map(|_| Arg::Temp(self.program.new_temp(Bank::Scalar))).collect();
        let (ones, exec) =
            ([Arg::Constant(u32::MAX); 2], [Reg::EXEC, Reg::EXEC_HI].map(Arg::Fixed));
        let [enable, restore] =
            [[s_or_saveexec_b32, s_mov_b32], [s_or_saveexec_b64, s_mov_b64]][dwords - 1];
        self.push(enable, &saved, &[&ones[..dwords]], 0, Order::Barrier);
        self.code.rotate_right(1);
        self.push(restore, &exec[..dwords], &[&saved], 0, Order::Barrier);
    }

    fn block(&mut self, id: usize, start: Position) {
        let (old, block) =
            (std::mem::take(&mut self.program.blocks[id].code), &self.program.blocks[id]);
        let (is_in_loop, mut position) = (block.loop_depth > 0, start + 1);
        if id == 0 {
            self.store_arguments();
        }
        self.loaded.clear();
        for run in glued_runs(&old) {
            let defined: Vec<Temp> =
                run.iter().flat_map(|inst| self.program.temps(inst.definitions())).collect();
            for at in run.iter().flat_map(Inst::operands) {
                let Some((victim, _)) = self.victim(self.program.args[at]) else { continue };
                let is_still_there =
                    position < victim.from && (victim.home == id || !is_in_loop) && !victim.is_phi;
                if !is_still_there && !defined.contains(&victim.temp) {
                    self.program.args[at] = self.reload(victim.temp, position);
                }
            }
            // Nothing can follow a branch.
            let (body, branch) =
                run.split_at(run.len() - usize::from(run[run.len() - 1].is_branch()));
            self.code.extend(body);
            defined.into_iter().for_each(|temp| self.store(temp));
            self.code.extend(branch);
            position += run.len() as Position;
        }
        self.program.blocks[id].code = std::mem::take(&mut self.code);
        keep_scc(&mut self.program.blocks[id].code);
    }

    fn reload(&mut self, temp: Temp, position: Position) -> Arg {
        let recent = self.loaded.get(&temp).filter(|(_, last)| position - last <= REUSE_DISTANCE);
        let between = |last: Position| (last + 1).min(position) as usize..position as usize;
        let arg = match recent {
            Some(&(arg, last))
                if self.demand[between(last)].iter().all(|&demand| demand < self.limit) =>
            {
                self.demand[between(last)].iter_mut().for_each(|demand| *demand += 1);
                arg
            }
            _ => self.load(Arg::Temp(temp)),
        };
        self.loaded.insert(temp, (arg, position));
        arg.temp().inspect(|&copy| self.program.note_copy(copy, temp));
        arg
    }

    /// A spilled phi is a slot, which each predecessor writes.
    fn phis(&mut self, id: usize) {
        let mut phis = std::mem::take(&mut self.program.blocks[id].phis);
        let spilled: Vec<Phi> =
            phis.extract_if(.., |phi| self.victims.contains_key(&phi.result)).collect();
        let bank = self.bank;
        let predecessors = self.program.blocks[id].predecessors[bank as usize].clone();
        for (edge, from) in predecessors.into_iter().enumerate() {
            let own = phis.iter().chain(&spilled).filter(|phi| phi.result.bank() == bank);
            let changing = own.filter(|phi| phi.incoming[edge] != Arg::Temp(phi.result));
            let staged = self.set_aside(id, changing.map(|phi| phi.incoming[edge]));
            let fetch = |this: &mut Self, arg| match staged.get(&arg) {
                Some(&slot) => this.load_slot(slot),
                None => this.load(arg),
            };
            for phi in &spilled {
                if ![Arg::Undefined, Arg::Temp(phi.result)].contains(&phi.incoming[edge]) {
                    let value = fetch(self, phi.incoming[edge]);
                    self.access(self.victims[&phi.result].1, value, true);
                }
            }
            for phi in phis.iter_mut().filter(|phi| phi.result.bank() == bank) {
                if phi.incoming[edge].temp().is_some() {
                    phi.incoming[edge] = fetch(self, phi.incoming[edge]);
                }
            }
            // None of this touches SCC, so it can go directly before a branch.
            let code = &mut self.program.blocks[from as usize].code;
            let branch = code.pop_if(|last| last.is_branch());
            code.append(&mut self.code);
            code.extend(branch);
            keep_scc(code);
        }
        self.program.blocks[id].phis = phis;
    }

    /// Phis take their values at once, so a slot that they both read and write is copied to another
    /// first. Gives those others.
    fn set_aside(&mut self, block: usize, reads: impl Iterator<Item = Arg>) -> FxHashMap<Arg, u32> {
        let mut staged = FxHashMap::default();
        for arg in reads {
            let is_written = self.victim(arg).is_some_and(|(it, _)| it.is_phi && it.home == block);
            if is_written && !staged.contains_key(&arg) {
                let (value, slot) = (self.load(arg), self.shared_slots + staged.len() as u32);
                self.access(slot, value, true);
                staged.insert(arg, slot);
                self.slots = self.slots.max(slot + 1);
            }
        }
        staged
    }
}
