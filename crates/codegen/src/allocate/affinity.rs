//! Where each temp would like to be, so that no copy is needed later.
//!
//! A phi and its operands form a *web*. A web has
//! one planned register: where its last member was put, or its place beside the others of a group.

use std::ops::Range;

use crate::mir::{Program, Temp};

/// The first operand group that a web is part of.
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
}

fn root(webs: &mut [u32], mut index: usize) -> usize {
    while webs[index] as usize != index {
        webs[index] = webs[webs[index] as usize];
        index = webs[index] as usize;
    }
    index
}

impl Affinities {
    pub fn new(program: &Program) -> Self {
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
        let mut groups = vec![None; count];
        for inst in program.blocks.iter().flat_map(|block| &block.code) {
            let grouped = |index| inst.listed_and_grouped(index, program.target)[1].clone();
            for args in (0..4)
                .filter(|&index| inst.operand(index).len() > 1)
                .map(grouped)
                .filter(|args| args.len() > 1)
            {
                for (position, temp) in (0..)
                    .zip(&program.args[args.clone()])
                    .filter_map(|(at, arg)| Some((at, arg.temp()?)))
                {
                    groups[root(&mut webs, temp.index())].get_or_insert(Membership {
                        first_arg: args.start as u32,
                        position,
                        size: args.len() as u8,
                    });
                }
            }
        }
        (0..count).for_each(|index| webs[index] = root(&mut webs, index) as u32);
        Self { webs, plans: vec![None; count], groups }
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
