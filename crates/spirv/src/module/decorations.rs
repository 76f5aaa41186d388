//! The decorations of each id, and of each member of a structure.

use spirv::{Decoration, Op};

use super::Instruction;
use crate::Result;

const WHOLE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Row {
    target: u32,
    member: u32,
    decoration: u32,
    /// The first operand, if it has any.
    argument: u32,
}

#[derive(Default)]
pub struct Decorations {
    /// In order of target and member, once finished.
    rows: Vec<Row>,
    is_decorated: Vec<bool>,
}

/// The decorations of one id or member.
#[derive(Clone, Copy)]
pub struct Decorated<'a>(&'a [Row]);

impl Decorations {
    pub fn add(&mut self, instruction: Instruction) -> Result {
        let target = instruction.word(0)?;
        let mut copy_group = |to: u32, member: u32| {
            let group = self.rows.iter().filter(|row| row.target == target);
            let copies: Vec<Row> = group.map(|&row| Row { target: to, member, ..row }).collect();
            self.rows.extend(copies);
        };
        let (member, at) = match instruction.op {
            Op::GroupDecorate => {
                instruction.rest(1).iter().for_each(|&to| copy_group(to, WHOLE));
                return Ok(());
            }
            Op::GroupMemberDecorate => {
                let (pairs, _) = instruction.rest(1).as_chunks();
                pairs.iter().for_each(|&[to, member]| copy_group(to, member));
                return Ok(());
            }
            Op::MemberDecorate => (instruction.word(1)?, 2),
            _ => (WHOLE, 1),
        };
        let (decoration, argument) = (instruction.word(at)?, instruction.rest(at + 1).first());
        self.rows.push(Row {
            target,
            member,
            decoration,
            argument: argument.copied().unwrap_or(0),
        });
        Ok(())
    }

    pub fn finish(&mut self, bound: usize) {
        self.rows.retain(|row| {
            (row.target as usize) < bound && row.decoration != Decoration::RelaxedPrecision as u32
        });
        self.rows.sort_by_key(|row| (row.target, row.member));
        self.is_decorated = vec![false; bound];
        self.rows.iter().for_each(|row| self.is_decorated[row.target as usize] = true);
    }

    pub fn any(&self, decoration: Decoration) -> bool {
        Decorated(&self.rows).has(decoration)
    }

    #[inline]
    pub fn of(&self, id: u32) -> Decorated<'_> {
        match self.is_decorated.get(id as usize) {
            Some(true) => self.of_member(id, WHOLE),
            _ => Decorated(&[]),
        }
    }

    pub fn of_member(&self, id: u32, member: u32) -> Decorated<'_> {
        let key = |row: &Row| (row.target, row.member);
        let rows = &self.rows[self.rows.partition_point(|row| key(row) < (id, member))..];
        Decorated(&rows[..rows.iter().take_while(|row| key(row) == (id, member)).count()])
    }
}

impl Decorated<'_> {
    #[inline]
    pub fn get(self, decoration: Decoration) -> Option<u32> {
        self.0.iter().find(|row| row.decoration == decoration as u32).map(|row| row.argument)
    }

    /// For a decoration that can be given several times.
    pub fn has_with(self, decoration: Decoration, argument: u32) -> bool {
        self.0.iter().any(|row| (row.decoration, row.argument) == (decoration as u32, argument))
    }

    #[inline]
    pub fn has(self, decoration: Decoration) -> bool {
        self.get(decoration).is_some()
    }
}
