//! A symbolic checker of spilling and register allocation.
//!
//! It runs the allocated code on names in place of values: each register and spill slot holds the
//! temps of the *selected* program that it is sure to equal. Copies, spills and reloads move names
//! about, and each selected instruction must find its own operands in the registers that it has
//! been given. Where paths meet, only what holds on all of them is kept, so a program that passes
//! is right for every input, as long as EXEC keeps each lane to its logical path.

use std::collections::BTreeMap;

use realgar_isa::{Instruction, Opcode, Operand, Reg};
use smallvec::{SmallVec, smallvec};

use super::{Fault, require};
use crate::allocate::Allocated;
use crate::mir::{Arg, Bank, Inst, Liveness, Program, Temp};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Register(Reg),
    Lane(Reg, u64),
    Scratch(u32),
}

impl Place {
    fn bank(self) -> Bank {
        match self {
            Self::Register(reg) if reg.is_vgpr() => Bank::Vector,
            Self::Scratch(_) => Bank::Vector,
            _ => Bank::Scalar,
        }
    }
}

/// Temps and constants.
type Names = SmallVec<[Arg; 2]>;

#[derive(Clone, Default, PartialEq)]
struct State {
    held: BTreeMap<Place, Names>,
    /// Phis that have been given no value, so that any place will do.
    undefined: Names,
}

impl State {
    fn get(&self, place: Place) -> Names {
        self.held.get(&place).cloned().unwrap_or_default()
    }

    fn holds(&self, place: Place, name: Arg) -> bool {
        self.held.get(&place).is_some_and(|names| names.contains(&name))
            || self.undefined.contains(&name)
    }

    fn read(&self, operand: Operand) -> Names {
        match operand {
            Operand::Reg(reg) => self.get(Place::Register(reg)),
            Operand::Constant(bits) => smallvec![Arg::Constant(bits as u32)],
            Operand::Off => smallvec![Arg::Constant(0)],
            Operand::List(_) => Names::new(),
        }
    }

    fn write(&mut self, reg: Reg, names: Names) {
        self.held.extract_if(Place::Lane(reg, 0)..Place::Lane(reg, u64::MAX), |_, _| true).count();
        self.held.insert(Place::Register(reg), names);
    }

    fn meet(&self, other: &Self) -> Self {
        let mut held = self.held.clone();
        held.iter_mut().for_each(|(&place, names)| names.retain(|name| other.holds(place, *name)));
        for (&place, names) in &other.held {
            let unknown_here = names.iter().filter(|name| self.undefined.contains(name));
            unknown_here.for_each(|&name| held.entry(place).or_default().push(name));
        }
        held.retain(|_, names| !names.is_empty());
        let undefined =
            self.undefined.iter().copied().filter(|name| other.undefined.contains(name));
        Self { held, undefined: undefined.collect() }
    }

    /// Runs an instruction that spilling or allocation has added.
    fn moved(&mut self, made: &Instruction) -> Result<(), Fault> {
        let (to, [a, b, c, _]) = (made.definitions[0], made.operands);
        let slot = |base| {
            let base = self.read(base).into_iter().find_map(Arg::constant);
            Ok::<_, Fault>(Place::Scratch(
                base.ok_or("a spill slot has no known address")? + made.modifiers.offset as u32,
            ))
        };
        match (made.opcode, a, b) {
            (Opcode::s_mov_b32 | Opcode::v_mov_b32, ..) => self.write(to, self.read(a)),
            (Opcode::s_mov_b64, ..) if to == Reg::EXEC => {}
            (Opcode::s_or_saveexec_b32, ..) => self.write(to, Names::new()),
            (Opcode::s_or_saveexec_b64, ..) => {
                [to, to.offset(1)].into_iter().for_each(|reg| self.write(reg, Names::new()))
            }
            (Opcode::v_swap_b32, ..) => {
                let (first, second) = (self.read(a), self.read(b));
                self.write(to, second);
                self.write(made.definitions[1], first);
            }
            (Opcode::v_writelane_b32, _, Operand::Constant(lane)) => {
                self.held.remove(&Place::Register(to));
                self.held.insert(Place::Lane(to, lane), self.read(a));
            }
            (Opcode::v_readlane_b32, Operand::Reg(from), Operand::Constant(lane)) => {
                self.write(to, self.get(Place::Lane(from, lane)));
            }
            (Opcode::scratch_store_b32, ..) => _ = self.held.insert(slot(c)?, self.read(b)),
            (Opcode::scratch_load_b32, ..) => self.write(to, self.get(slot(b)?)),
            (opcode, ..) => return Err(format!("{opcode} is neither selected nor a copy")),
        }
        Ok(())
    }
}

struct Checker<'a> {
    selected: &'a Program,
    /// The same, with its spills and in its final order.
    scheduled: &'a Program,
    allocated: &'a Allocated,
    liveness: Liveness,
    /// For each temp that is just a constant: that constant.
    constants: Vec<Option<Arg>>,
}

pub fn contents(
    selected: &Program,
    scheduled: &Program,
    allocated: &Allocated,
) -> Result<(), Fault> {
    let mut constants = vec![None; selected.temp_count];
    for inst in selected.blocks.iter().flat_map(|block| &block.code) {
        if let (
            Opcode::s_mov_b32 | Opcode::v_mov_b32,
            &[Arg::Temp(temp)],
            &[value @ Arg::Constant(_)],
        ) = (inst.opcode, &selected.args[inst.definitions()], &selected.args[inst.operands()])
        {
            constants[temp.index()] = Some(value);
        }
    }
    Checker { selected, scheduled, allocated, liveness: Liveness::new(selected), constants }.run()
}

impl Checker<'_> {
    fn name(&self, arg: Arg) -> Arg {
        arg.temp().and_then(|temp| self.constants[temp.index()]).unwrap_or(arg)
    }

    /// What is known only ever shrinks, so a fault that shows before the fixed point is real.
    fn run(&self) -> Result<(), Fault> {
        let blocks = &self.selected.blocks;
        let (mut entries, mut exits) = (Vec::<State>::new(), Vec::<State>::new());
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for id in 0..blocks.len() {
                let mut state = self.entry(id, &exits)?;
                match entries.get_mut(id) {
                    Some(old) => {
                        state = old.meet(&state);
                        if std::mem::replace(old, state.clone()) == state {
                            continue;
                        }
                    }
                    None => entries.push(state.clone()),
                }
                is_settled = false;
                self.block(id, &mut state).map_err(|fault| format!("block {id}: {fault}"))?;
                exits.resize_with(exits.len().max(id + 1), State::default);
                exits[id] = state;
            }
        }
        Ok(())
    }

    fn entry(&self, id: usize, exits: &[State]) -> Result<State, Fault> {
        let mut state = State::default();
        for &(temp, reg) in self.selected.arguments.iter().filter(|_| id == 0) {
            state.write(reg, smallvec![Arg::Temp(temp)]);
        }
        for bank in Bank::BOTH {
            let mut met: Option<State> = None;
            for (edge, &from) in
                self.selected.blocks[id].predecessors[bank as usize].iter().enumerate()
            {
                let Some(mut exit) = exits.get(from as usize).cloned() else { continue };
                let from = &self.allocated.blocks[from as usize];
                if bank == Bank::Scalar && from.next != Some(id) {
                    from.on_branch.iter().try_for_each(|copy| exit.moved(copy))?;
                }
                let arrived = self.across_edge(exit, id, bank, edge);
                met = Some(met.map_or_else(|| arrived.clone(), |met| met.meet(&arrived)));
            }
            let State { held, undefined } = met.unwrap_or_default();
            state.held.extend(held);
            state.undefined.extend(undefined);
        }
        Ok(state)
    }

    /// Keeps what is live of one bank, and gives each phi's name to the places of its operand.
    fn across_edge(&self, mut state: State, to: usize, bank: Bank, edge: usize) -> State {
        let is_live = |temp: Temp| {
            temp.bank() == bank && self.liveness.live_in[to].binary_search(&temp).is_ok()
        };
        let phis = self.selected.blocks[to].phis.iter().filter(|phi| phi.result.bank() == bank);
        let phis: Vec<(Arg, Arg)> =
            phis.map(|phi| (self.name(phi.incoming[edge]), Arg::Temp(phi.result))).collect();
        let rename = |names: &Names| -> Names {
            let passing = names
                .iter()
                .copied()
                .filter(|name| *name != Arg::Undefined && name.temp().is_none_or(is_live));
            passing
                .chain(phis.iter().filter(|phi| names.contains(&phi.0)).map(|phi| phi.1))
                .collect()
        };
        state.undefined.push(Arg::Undefined);
        state.undefined = rename(&state.undefined);
        state.held.retain(|place, names| {
            *names = rename(names);
            place.bank() == bank && !names.is_empty()
        });
        state
    }

    fn block(&self, id: usize, state: &mut State) -> Result<(), Fault> {
        let block = &self.allocated.blocks[id];
        let positions = self.allocated.positions[id].iter().zip(&self.scheduled.blocks[id].code);
        let mut selected = positions.filter(|(_, inst)| self.selected.made(inst)).peekable();
        let expected = self.selected.blocks[id].code.iter().filter(|inst| !inst.is_branch());
        require(selected.clone().count() == expected.count(), || "an instruction is lost".into())?;
        for (position, made) in (0..).zip(&block.code) {
            match selected.next_if(|&(&own, _)| own == position) {
                Some((_, inst)) => self.instruction(inst, made, state)?,
                None => state.moved(made)?,
            }
        }
        Ok(())
    }

    fn instruction(&self, inst: &Inst, made: &Instruction, state: &mut State) -> Result<(), Fault> {
        let args = &self.selected.args;
        for (index, operand) in made.operands.iter().enumerate() {
            let is_tied = inst.tie == Some(index as u8);
            let unnamed = inst.forced_place(index).filter(|_| *operand == Operand::Off);
            let operand = if is_tied {
                made.definitions[0].into()
            } else {
                unnamed.map_or(*operand, Operand::Reg)
            };
            for (at, &arg) in
                (0..).zip(&args[inst.operand(index)]).filter(|(_, arg)| arg.temp().is_some())
            {
                let is_there = operand
                    .dword(at)
                    .is_some_and(|reg| state.holds(Place::Register(reg), self.name(arg)));
                require(is_there, || {
                    format!("`{}` does not find {arg} in {operand:?}", self.selected.text(inst))
                })?;
            }
        }
        for (index, first) in made.definitions.iter().enumerate() {
            for (at, &arg) in (0..).zip(&args[inst.definition(index)]) {
                state.write(
                    first.offset(at),
                    arg.temp().map(|_| self.name(arg)).into_iter().collect(),
                );
            }
        }
        Ok(())
    }
}
