//! The decorations of each id, and of each member of a structure.

use spirv::{Decoration, Op};

use super::Instruction;
use crate::{Result, unsupported};

const WHOLE: u32 = u32::MAX;
const MAX_ROWS: usize = 1 << 21;
/// Of one id or member, whose decorations are searched one by one.
const MAX_OF_ONE: usize = 64;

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
    /// A group, and an id and a member that get its decorations.
    uses: Vec<[u32; 3]>,
    is_decorated: Vec<bool>,
}

/// The decorations of one id or member.
#[derive(Clone, Copy)]
pub struct Decorated<'a>(&'a [Row]);

impl Row {
    fn key(&self) -> (u32, u32) {
        (self.target, self.member)
    }
}

fn check_total(count: usize) -> Result {
    match count <= MAX_ROWS {
        true => Ok(()),
        false => Err(unsupported(format_args!("more than {MAX_ROWS} decorations"))),
    }
}

impl Decorations {
    pub fn add(&mut self, instruction: Instruction) -> Result {
        let (target, rest) = (instruction.word(0)?, instruction.rest(1));
        check_total(self.rows.len() + self.uses.len())?;
        let (member, at) = match instruction.op {
            Op::GroupDecorate => {
                self.uses.extend(rest.iter().map(|&to| [target, to, WHOLE]));
                return Ok(());
            }
            Op::GroupMemberDecorate => {
                self.uses.extend(rest.as_chunks().0.iter().map(|&[to, part]| [target, to, part]));
                return Ok(());
            }
            Op::MemberDecorate => (instruction.word(1)?, 2),
            _ => (WHOLE, 1),
        };
        let (decoration, argument) = (instruction.word(at)?, instruction.rest(at + 1).first());
        if decoration != Decoration::RelaxedPrecision as u32 {
            let argument = argument.copied().unwrap_or(0);
            self.rows.push(Row { target, member, decoration, argument });
        }
        Ok(())
    }

    pub fn finish(&mut self, bound: usize) -> Result {
        self.rows.sort_by_key(Row::key);
        if !self.uses.is_empty() {
            self.copy_groups()?;
        }
        self.rows.retain(|row| (row.target as usize) < bound);
        if self.rows.windows(MAX_OF_ONE + 1).any(|all| all[0].key() == all[MAX_OF_ONE].key()) {
            return Err(unsupported(format_args!("more than {MAX_OF_ONE} decorations of one id")));
        }
        self.is_decorated = vec![false; bound];
        self.rows.iter().for_each(|row| self.is_decorated[row.target as usize] = true);
        Ok(())
    }

    fn copy_groups(&mut self) -> Result {
        let mut copies = Vec::new();
        for &[group, target, member] in &self.uses {
            let rows = self.of_member(group, WHOLE).0;
            copies.extend(rows.iter().map(|&row| Row { target, member, ..row }));
            check_total(self.rows.len() + copies.len())?;
        }
        self.rows.append(&mut copies);
        self.rows.sort_by_key(Row::key);
        Ok(())
    }

    /// Those of all ids together.
    pub fn all(&self) -> Decorated<'_> {
        Decorated(&self.rows)
    }

    #[inline]
    pub fn of(&self, id: u32) -> Decorated<'_> {
        match self.is_decorated.get(id as usize) {
            Some(true) => self.of_member(id, WHOLE),
            _ => Decorated(&[]),
        }
    }

    pub fn of_member(&self, id: u32, member: u32) -> Decorated<'_> {
        let rows = &self.rows[self.rows.partition_point(|row| row.key() < (id, member))..];
        Decorated(&rows[..rows.iter().take_while(|row| row.key() == (id, member)).count()])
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
