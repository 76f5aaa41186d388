//! Finds the registers of one instruction, moving whatever is in the way.

use std::ops::Range;

use realgar_isa::{Feature, Flags, Instruction, Opcode, Operand, Reg, Type, VgprList};
use smallvec::SmallVec;

use super::Block;
use super::affinity::Affinities;
use super::copies::copy;
use super::file::{File, RegSet, is_aligned};
use crate::mir::{Arg, Bank, Demand, Inst, Liveness, Program, Temp};

/// How far past the demand a temp may go to keep out of a register that another is planned for.
const COMFORT: Demand = Demand([16, 6]);

/// How many free registers are looked through for one in a good bank.
const PAIRABLE_CHOICES: usize = 8;

/// An operand or a result in a whole-wave VGPR, whose number is known only at the end.
struct Patch {
    block: usize,
    index: usize,
    /// A definition, or else an operand.
    is_result: bool,
    slot: usize,
    number: u8,
}

pub struct Allocator<'a> {
    program: &'a Program,
    liveness: &'a Liveness,
    pub file: File,
    pub affinities: Affinities,
    pub code: Vec<Instruction>,
    pub copies: u32,
    /// Those that some temp is planned for.
    pub reserved: RegSet,
    /// Those that the current instruction has been given.
    locked: RegSet,
    budget: Demand,
    /// By bank: those within the budget, and those within reach of the demand.
    allowed: [RegSet; 2],
    comfortable: [RegSet; 2],
    /// One more than the highest VGPR in use.
    vgprs: usize,
    patches: Vec<Patch>,
}

impl<'a> Allocator<'a> {
    pub fn new(
        program: &'a Program,
        liveness: &'a Liveness,
        file: File,
        affinities: Affinities,
        budget: Demand,
    ) -> Self {
        let comfort = liveness.max_demand() + COMFORT;
        let arguments = program.arguments.iter().filter(|(_, reg)| reg.is_vgpr());
        Self {
            program,
            liveness,
            file,
            affinities,
            code: Vec::new(),
            copies: 0,
            reserved: RegSet::default(),
            locked: RegSet::default(),
            budget,
            allowed: Bank::BOTH.map(|bank| RegSet::first(bank, budget[bank])),
            comfortable: Bank::BOTH
                .map(|bank| RegSet::first(bank, budget[bank].min(comfort[bank]))),
            vgprs: arguments.count(),
            patches: Vec::new(),
        }
    }

    fn note_use(&mut self, start: usize, size: usize) {
        self.vgprs = self.vgprs.max((start + size).saturating_sub(Reg::vgpr(0).index()));
    }

    pub fn put(&mut self, temp: Temp, place: usize) {
        self.file.put(temp, place);
        self.affinities.set_plan(temp, place);
        self.reserved.remove(place);
        self.note_use(place, 1);
    }

    fn free(&self, bank: Bank) -> RegSet {
        self.allowed[bank as usize].without(&self.file.occupied).without(&self.locked)
    }

    fn grow(&mut self, bank: Bank) {
        self.budget[bank] += 1;
        let limits = self.program.target.limits();
        let taken = self.program.whole_wave_vgprs + self.program.shared_vgprs;
        let most =
            [crate::finish::free_sgprs(self.program.target), limits.vgprs - taken][bank as usize];
        assert!(self.budget[bank] as u32 <= most, "spilling leaves enough registers");
        self.allowed[bank as usize] = RegSet::first(bank, self.budget[bank]);
    }

    /// The free registers that nothing is planned for.
    fn unwanted(&self, bank: Bank) -> RegSet {
        self.comfortable[bank as usize]
            .without(&self.file.occupied)
            .without(&self.locked)
            .without(&self.reserved)
    }

    /// The lowest free registers, and for choice unwanted ones.
    fn find_free(&self, bank: Bank, size: usize) -> Option<usize> {
        self.unwanted(bank).windows(size).next().or_else(|| self.free(bank).windows(size).next())
    }

    /// The lowest free register in the bank that suits a temp's pairs best, if any suits worse.
    fn find_pairable(&self, temp: Temp) -> Option<usize> {
        let clashes = Some(self.affinities.clashes(temp)).filter(|all| *all != [0; 4])?;
        let unwanted = self.unwanted(Bank::Vector).iter().take(PAIRABLE_CHOICES);
        unwanted.min_by_key(|place| clashes[place % clashes.len()])
    }

    fn single(&mut self, bank: Bank) -> usize {
        loop {
            match self.find_free(bank, 1) {
                Some(place) => return place,
                None => self.grow(bank),
            }
        }
    }

    fn copy(&mut self, to: usize, from: usize) {
        self.code.push(copy(Reg::from_index(to), Reg::from_index(from).into()));
        self.copies += 1;
    }

    /// Moves the temp in a locked register to some other.
    fn evict(&mut self, place: usize) {
        let Some(temp) = self.file.occupant(place) else { return };
        let refuge = self.single(temp.bank());
        self.copy(refuge, place);
        self.file.release(temp);
        self.file.put(temp, refuge);
        self.note_use(refuge, 1);
    }

    fn lock(&mut self, start: usize, size: usize) {
        (start..start + size).for_each(|place| self.locked.insert(place));
        self.note_use(start, size);
    }

    /// The window that is cheapest to fill with `wanted`. `None` stands for a free register.
    fn cheapest_window(&mut self, bank: Bank, wanted: &[Option<Temp>]) -> usize {
        loop {
            let cost = |start: usize| -> usize {
                let each = |(place, &temp): (usize, &Option<Temp>)| match self.file.occupant(place)
                {
                    None => 2 + usize::from(self.reserved.contains(place)),
                    occupant if occupant == temp => 0,
                    _ => 5,
                };
                (start..).zip(wanted).map(each).sum()
            };
            let best = self.allowed[bank as usize]
                .without(&self.locked)
                .windows(wanted.len())
                .min_by_key(|&start| cost(start));
            // What is in the window must have somewhere to go.
            match best.filter(|&start| cost(start) == 0 || self.free(bank).count() >= wanted.len())
            {
                Some(start) => return start,
                None => self.grow(bank),
            }
        }
    }

    /// Brings an operand's temps side by side, and gives where. If `is_consumed`, the instruction
    /// overwrites them, so those that live on are copied.
    fn gather(
        &mut self,
        args: Range<usize>,
        dying: &[Temp],
        forced: Option<usize>,
        is_consumed: bool,
    ) -> usize {
        let members: SmallVec<[Option<Temp>; 4]> =
            self.program.args[args].iter().map(|arg| arg.temp()).collect();
        let first = members[0].expect("a group starts with a temp");
        let (bank, start) = (first.bank(), self.file.place_of(first));
        let can_stay = |temp: &Temp| !is_consumed || dying.contains(temp);
        let staying: SmallVec<[Option<Temp>; 4]> =
            members.iter().map(|member| member.filter(can_stay)).collect();
        let is_there = |(place, member): (usize, &Option<Temp>)| match member {
            Some(temp) => can_stay(temp) && self.file.place_of(*temp) == place,
            None => self.allowed[bank as usize].contains(place),
        };
        if is_aligned(start, members.len())
            && forced.is_none_or(|place| place == start)
            && (start..).zip(&members).all(is_there)
        {
            self.lock(start, members.len());
            return start;
        }
        let start = forced.unwrap_or_else(|| self.cheapest_window(bank, &staying));
        let earlier = self.locked;
        self.lock(start, members.len());
        for (place, &member) in (start..).zip(&staying) {
            if self.file.occupant(place) != member {
                self.evict(place);
            }
        }
        for (place, temp) in
            (start..).zip(&members).filter_map(|(place, member)| Some((place, (*member)?)))
        {
            let old = self.file.place_of(temp);
            if old != place {
                self.copy(place, old);
                // A descriptor will be wanted in the same group again.
                let is_settled =
                    earlier.contains(old) || (start..start + members.len()).contains(&old);
                if bank == Bank::Scalar && forced.is_none() && !is_settled {
                    self.file.release(temp);
                    self.file.put(temp, place);
                }
            }
        }
        start
    }

    /// Where a result would need no copy later, if that is free.
    fn planned_window(&mut self, results: &[Option<Temp>], free: RegSet) -> Option<usize> {
        let size = results.len();
        let usable = |start: &usize| free.contains_all(*start, size) && is_aligned(*start, size);
        for (offset, temp) in
            results.iter().enumerate().filter_map(|(offset, temp)| Some((offset, (*temp)?)))
        {
            if let Some(start) = self
                .affinities
                .plan(temp)
                .and_then(|place| place.checked_sub(offset))
                .filter(usable)
            {
                return Some(start);
            }
            let Some(group) = self.affinities.group(temp).filter(|group| group.args().len() > size)
            else {
                continue;
            };
            let members = || {
                self.program.args[group.args()]
                    .iter()
                    .enumerate()
                    .filter_map(|(at, arg)| Some((at, arg.temp()?)))
            };
            let own = |first: usize| {
                (first + usize::from(group.position)).checked_sub(offset).filter(usable)
            };
            // The places of the members that are still to come must be free too.
            let is_open = |&first: &usize| {
                let is_there = |(at, member): (usize, Temp)| {
                    free.contains(first + at) || self.affinities.plan(member) == Some(first + at)
                };
                own(first).is_some()
                    && is_aligned(first, group.args().len())
                    && members().all(is_there)
            };
            let mut beside =
                members().filter_map(|(at, member)| self.affinities.plan(member)?.checked_sub(at));
            let unplanned = self.comfortable[temp.bank() as usize]
                .without(&self.file.occupied)
                .without(&self.reserved);
            let Some(first) = beside
                .find(is_open)
                .or_else(|| unplanned.windows(group.args().len()).find(is_open))
            else {
                continue;
            };
            for (at, member) in members() {
                if self.affinities.plan(member).is_none() {
                    self.affinities.set_plan(member, first + at);
                    self.reserved.insert(first + at);
                }
            }
            return own(first);
        }
        None
    }

    pub fn place_phi(&mut self, temp: Temp) {
        self.locked = RegSet::default();
        let place = self
            .planned_window(&[Some(temp)], self.free(temp.bank()))
            .unwrap_or_else(|| self.single(temp.bank()));
        self.put(temp, place);
    }

    /// Finds registers for a result. Those in `reusable` are of operands that it may overwrite.
    fn find_result(
        &mut self,
        inst: &Inst,
        index: usize,
        results: &[Option<Temp>],
        reusable: &RegSet,
        operands: &[Operand],
    ) -> usize {
        let (bank, size) = (results[0].expect("a result starts with a temp").bank(), results.len());
        let held = self.locked;
        self.locked = held.without(reusable);
        let (free, vcc) = (self.free(bank), Reg::VCC.index());
        // The short encodings need a mask in VCC, and a multiply-add to overwrite its addend.
        let is_mask = inst.opcode.info().definitions[index].ty == Type::Mask;
        let is_vcc_free = (vcc..vcc + size)
            .all(|place| !self.file.occupied.contains(place) && !self.locked.contains(place));
        let addend =
            inst.opcode.accumulating_twin().and_then(|_| operands[2].reg()).map(Reg::index);
        let found = (is_mask && is_vcc_free).then_some(vcc);
        let found = found
            .or_else(|| self.planned_window(results, free))
            .or(addend.filter(|&place| free.contains(place)));
        let found = found
            .or_else(|| results[0].filter(|_| size == 1).and_then(|temp| self.find_pairable(temp)))
            .or_else(|| self.find_free(bank, size));
        self.locked = held;
        let start = found.unwrap_or_else(|| {
            self.cheapest_window(bank, &SmallVec::<[_; 16]>::from_elem(None, size))
        });
        self.lock(start, size);
        (start..start + size).for_each(|place| self.evict(place));
        start
    }

    fn fixed(&mut self, args: &[Arg], block: usize, is_result: bool, slot: usize) -> Operand {
        match *args {
            [] => Operand::Off,
            [Arg::Fixed(reg), ..] => reg.into(),
            [Arg::WholeWave(number), ..] => {
                self.patches.push(Patch { block, index: usize::MAX, is_result, slot, number });
                Operand::vgpr(0)
            }
            [Arg::Undefined, ..] => Reg::NULL.into(),
            _ => Operand::Constant(
                args.iter()
                    .rev()
                    .fold(0, |bits, arg| bits << 32 | u64::from(arg.constant().unwrap_or(0))),
            ),
        }
    }

    fn hold(&mut self, temp: Temp) -> Reg {
        self.locked.insert(self.file.place_of(temp));
        Reg::from_index(self.file.place_of(temp))
    }

    /// An image's address, which is shorter to encode if it happens to be in a row.
    fn list(&mut self, listed: Range<usize>, last: Reg) -> Operand {
        let registers: SmallVec<[Reg; 8]> =
            self.program.temps(listed).map(|temp| self.hold(temp)).chain([last]).collect();
        match registers.is_sorted_by(|a, b| a.offset(1) == *b) {
            true => registers[0].into(),
            false => Operand::List(VgprList::new(registers)),
        }
    }

    pub fn instruction(&mut self, inst: &Inst, block: usize) {
        let (program, info, first_patch) = (self.program, inst.opcode.info(), self.patches.len());
        let dying: SmallVec<[Temp; 12]> = inst
            .operands()
            .filter(|&at| self.liveness.dies[at])
            .filter_map(|at| program.args[at].temp())
            .collect();
        let is_tied = |index: usize| inst.tie == Some(index as u8);

        let mut operands = [Operand::Off; Instruction::MAX_OPERANDS];
        self.locked = RegSet::default();
        let parts = [0, 1, 2, 3].map(|index| inst.listed_and_grouped(index, program.target));
        // Forming a group can move other temps, so plain operands are looked up last.
        for is_group in [true, false] {
            for index in (0..operands.len()).rev().filter(|&index| {
                (parts[index][1].len() > 1 || is_tied(index) || inst.forced_place(index).is_some())
                    == is_group
            }) {
                let args = parts[index][1].clone();
                operands[index] = match program.args[args.clone()] {
                    [Arg::Temp(_), ..] if is_group => Reg::from_index(self.gather(
                        args,
                        &dying,
                        inst.forced_place(index).map(Reg::index),
                        is_tied(index),
                    ))
                    .into(),
                    [Arg::Temp(temp)] => self.hold(temp).into(),
                    ref other => self.fixed(other, block, false, index),
                };
            }
        }
        for (operand, [listed, _]) in operands.iter_mut().zip(parts) {
            if !listed.is_empty() {
                *operand = self.list(listed, operand.reg().expect("an address is in VGPRs"));
            }
        }
        dying.iter().for_each(|&temp| self.file.release(temp));
        let mut reusable = self.locked.without(&self.file.occupied);
        // Where a wave runs in halves, the first would overwrite a scalar that the second needs.
        if program.target.is_wave64()
            && program.target.has(Feature::WAVE32)
            && info.format.is_valu()
        {
            reusable = reusable.without(&RegSet::first(Bank::Scalar, Reg::SCALAR_COUNT as i32));
        }
        if info.has(Flags::EARLY_CLOBBER) {
            operands[..2]
                .iter()
                .filter_map(|operand| operand.reg())
                .for_each(|reg| reusable.remove(reg.index()));
        }
        // To overwrite what is being exported takes a wait.
        if inst.opcode == Opcode::exp {
            self.locked.iter().for_each(|place| self.reserved.insert(place));
        }
        let mut made = Instruction {
            operands,
            modifiers: inst.modifiers,
            tag: inst.id().tag(),
            ..Instruction::new(inst.opcode, &[], &[])
        };
        for index in 0..Instruction::MAX_DEFINITIONS {
            let args = &program.args[inst.definition(index)];
            let results: SmallVec<[Option<Temp>; 16]> = args.iter().map(|arg| arg.temp()).collect();
            let start = match (results.first(), inst.tie.filter(|_| index == 0)) {
                (None, _) => continue,
                (Some(None), _) => self
                    .fixed(args, block, true, index)
                    .reg()
                    .expect("a result is a register")
                    .index(),
                (_, Some(tie)) => {
                    operands[usize::from(tie)].reg().expect("a tied operand is a register").index()
                }
                _ => self.find_result(inst, index, &results, &reusable, &operands),
            };
            (start..).zip(results).for_each(|(place, result)| {
                result.into_iter().for_each(|temp| self.put(temp, place))
            });
            made.definitions[index] = Reg::from_index(start);
        }
        inst.definitions()
            .filter(|&at| self.liveness.dies[at])
            .filter_map(|at| program.args[at].temp())
            .for_each(|temp| self.file.release(temp));
        made.operands[info.sources().len()..].fill(Operand::Off);
        tie(&mut made);
        self.patches[first_patch..].iter_mut().for_each(|patch| patch.index = self.code.len());
        self.code.push(made);
    }

    /// Puts the whole-wave VGPRs above all the others, and gives the first of the shared ones,
    /// which follow all that the hardware allocates.
    pub fn place_whole_wave_vgprs(&self, blocks: &mut [Block]) -> u32 {
        let own = self.vgprs as u32 + self.program.whole_wave_vgprs;
        let first_shared = own.next_multiple_of(self.program.target.vgpr_step());
        for patch in &self.patches {
            let number = match patch.number.checked_sub(Arg::FIRST_SHARED) {
                Some(shared) => first_shared + u32::from(shared),
                None => self.vgprs as u32 + u32::from(patch.number),
            };
            let (made, reg) = (&mut blocks[patch.block].code[patch.index], Reg::vgpr(number));
            if patch.is_result {
                made.definitions[patch.slot] = reg;
                tie(made);
            } else if patch.slot < made.info().sources().len() {
                made.operands[patch.slot] = reg.into();
            }
        }
        first_shared
    }
}

/// Names the result again as the operand that the opcode updates, if it has one.
fn tie(made: &mut Instruction) {
    if let Some(index) = Opcode::info(made.opcode).tied_operand() {
        made.operands[index] = made.definitions[0].into();
    }
}
