//! Where each temp would like to be, so that no copy is needed later.
//!
//! A phi and its operands form a *web*, and so does a sum with what is accumulated in it. A web has
//! one planned register: where its last member was put, or its place beside the others of a group.
//! It also has *rivals*: the webs whose bank it should avoid, so that two instructions can pair.

use std::ops::Range;

use realgar_isa::VGPR_BANKS;

use crate::mir::{Inst, Liveness, Program, Temp};
use crate::schedule::{accumulator, ports};

#[derive(Clone, Copy)]
struct Rival {
    temp: Temp,
    /// Their registers should differ modulo this.
    modulus: u8,
    /// The web's next one, counted from one.
    next: u32,
}

/// The first group that a web is part of.
#[derive(Clone, Copy)]
pub struct Membership {
    first_arg: u32,
    pub position: u8,
    size: u8,
}

impl Membership {
    pub fn args(self) -> Range<usize> {
        self.first_arg as usize..self.first_arg as usize + usize::from(self.size)
    }
}

pub struct Affinities {
    webs: Vec<u32>,
    plans: Vec<Option<u16>>,
    groups: Vec<Option<Membership>>,
    first_rivals: Vec<u32>,
    rivals: Vec<Rival>,
}

fn root(webs: &mut [u32], mut index: usize) -> usize {
    while webs[index] as usize != index {
        webs[index] = webs[webs[index] as usize];
        index = webs[index] as usize;
    }
    index
}

impl Affinities {
    pub fn new(program: &Program, liveness: &Liveness) -> Self {
        let count = program.temp_count;
        let mut webs: Vec<u32> = (0..count as u32).collect();
        let mut join = |a: Temp, b: Temp| {
            let (a, b) = (root(&mut webs, a.index()), root(&mut webs, b.index()));
            webs[a] = b as u32;
        };
        // An operand that feeds several phis can share a register with only one of them.
        let mut is_taken = vec![false; count];
        for block in program.blocks.iter().rev() {
            for phi in &block.phis {
                let free = phi
                    .incoming
                    .iter()
                    .filter_map(|arg| arg.temp())
                    .filter(|temp| !std::mem::replace(&mut is_taken[temp.index()], true));
                free.for_each(|temp| join(temp, phi.result));
            }
        }
        let code = || program.blocks.iter().flat_map(|block| &block.code);
        for inst in code() {
            let sum = accumulator(program, liveness, inst).filter(|sum| !is_taken[sum.index()]);
            sum.zip(program.temps(inst.definitions()).next())
                .into_iter()
                .for_each(|(a, b)| join(a, b));
        }
        let mut groups = vec![None; count];
        let mut note = |args: Range<usize>| {
            let (first_arg, size) = (args.start as u32, args.len() as u8);
            for (position, arg) in (0..).zip(&program.args[args]).filter(|_| size > 1) {
                if let Some(temp) = arg.temp() {
                    let membership = Membership { first_arg, position, size };
                    groups[root(&mut webs, temp.index())].get_or_insert(membership);
                }
            }
        };
        // A copy from a load to a phi would wait for the load, so those come first.
        for inst in code().filter(|inst| inst.opcode.format().is_vector_memory()) {
            if program.temps(inst.definition(0)).any(|temp| is_taken[temp.index()]) {
                note(inst.definition(0));
            }
        }
        for inst in code() {
            for index in (0..4).filter(|&index| inst.operand(index).len() > 1) {
                let [_, grouped] = inst.listed_and_grouped(index, program.target);
                note(grouped);
            }
        }
        (0..count).for_each(|index| webs[index] = root(&mut webs, index) as u32);
        let (plans, first_rivals) = (vec![None; count], vec![0; count]);
        let mut all = Self { webs, plans, groups, first_rivals, rivals: Vec::new() };
        for (first, second) in code().zip(code().skip(1)).filter(|pair| pair.1.is_paired) {
            all.note_pair(program, [first, second]);
        }
        all
    }

    fn note_pair(&mut self, program: &Program, pair: [&Inst; 2]) {
        let [first, mut second] = pair.map(|inst| ports(program, inst));
        if (0..2).any(|port| first[port].is_some() && first[port] == second[port]) {
            second.reverse();
        }
        let [x, y] = pair.map(|inst| program.temps(inst.definitions()).next());
        let banks = VGPR_BANKS as u8;
        for (a, b, modulus) in
            [(x, y, 2), (first[0], second[0], banks), (first[1], second[1], banks)]
        {
            for (own, temp) in a.zip(b).into_iter().chain(b.zip(a)) {
                let first = &mut self.first_rivals[self.webs[own.index()] as usize];
                self.rivals.push(Rival { temp, modulus, next: *first });
                *first = self.rivals.len() as u32;
            }
        }
    }

    /// For each bank, how many pairs would suffer if `temp` were in it. A result's parity counts
    /// double, as an operand may yet be turned to its other port.
    pub fn clashes(&self, temp: Temp) -> [u32; VGPR_BANKS as usize] {
        let mut clashes = [0; VGPR_BANKS as usize];
        let mut next = self.first_rivals[self.webs[temp.index()] as usize];
        while let Some(rival) = next.checked_sub(1).map(|index| self.rivals[index as usize]) {
            let modulus = usize::from(rival.modulus);
            if let Some(place) = self.plan(rival.temp) {
                let alike = clashes.iter_mut().skip(place % modulus).step_by(modulus);
                alike.for_each(|count| *count += VGPR_BANKS / modulus as u32);
            }
            next = rival.next;
        }
        clashes
    }

    #[inline]
    pub fn plan(&self, temp: Temp) -> Option<usize> {
        self.plans[self.webs[temp.index()] as usize].map(usize::from)
    }

    #[inline]
    pub fn set_plan(&mut self, temp: Temp, index: usize) {
        self.plans[self.webs[temp.index()] as usize] = Some(index as u16);
    }

    #[inline]
    pub fn group(&self, temp: Temp) -> Option<Membership> {
        self.groups[self.webs[temp.index()] as usize]
    }
}
