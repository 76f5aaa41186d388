//! The registers as the walk finds them: which are free, wanted, or held by one instruction.

mod groups;
mod instruction;

use realgar_isa::{Instruction, Reg};

use self::instruction::Patch;
use super::affinity::Affinities;
use super::copies::copy;
use super::file::{File, RegSet};
use crate::mir::{Bank, Demand, Liveness, Program, Temp};

/// How far past the demand a temp may go to keep out of a register that another is planned for.
const COMFORT: Demand = Demand([16, 6]);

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

    pub fn place_phi(&mut self, temp: Temp) {
        self.locked = RegSet::default();
        let place = self
            .planned_window(&[Some(temp)], self.free(temp.bank()))
            .unwrap_or_else(|| self.single(temp.bank()));
        self.put(temp, place);
    }
}
