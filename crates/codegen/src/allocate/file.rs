//! Which temp is in which register.

use realgar_isa::Reg;

use crate::mir::{Bank, Temp};

const WORDS: usize = Reg::COUNT / 64;

/// A set of registers, by their index.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct RegSet([u64; WORDS]);

impl RegSet {
    /// The first `count` registers of a bank.
    pub fn first(bank: Bank, count: i32) -> Self {
        let start = if bank == Bank::Vector { Reg::vgpr(0).index() as i32 } else { 0 };
        let below =
            |end: i32, word: usize| !u64::MAX.unbounded_shl((end - 64 * word as i32).max(0) as u32);
        Self(std::array::from_fn(|word| below(start + count, word) & !below(start, word)))
    }

    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.0.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 != 0)
    }

    #[inline]
    pub fn contains_all(&self, start: usize, size: usize) -> bool {
        (start..start + size).all(|index| self.contains(index))
    }

    #[inline]
    pub fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    #[inline]
    pub fn remove(&mut self, index: usize) {
        self.0[index / 64] &= !(1 << (index % 64));
    }

    #[inline]
    pub fn without(self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        let mut word = 0;
        std::iter::from_fn(move || {
            word += self.0[word..].iter().position(|&bits| bits != 0)?;
            let bit = self.0[word].trailing_zeros() as usize;
            self.0[word] &= self.0[word] - 1;
            Some(64 * word + bit)
        })
    }

    /// Where `size` registers in a row can start. Tuples of SGPRs are aligned.
    pub fn windows(self, size: usize) -> impl Iterator<Item = usize> {
        self.iter().filter(move |&start| is_aligned(start, size) && self.contains_all(start, size))
    }
}

pub fn is_aligned(start: usize, size: usize) -> bool {
    Reg::from_index(start).is_vgpr() || start.is_multiple_of(size.next_power_of_two().min(4))
}

pub struct File {
    pub occupied: RegSet,
    occupants: [Option<Temp>; Reg::COUNT],
    /// Where each temp is, or last was.
    places: Vec<u16>,
}

impl File {
    pub fn new(temp_count: usize) -> Self {
        Self {
            occupied: RegSet::default(),
            occupants: [None; Reg::COUNT],
            places: vec![0; temp_count],
        }
    }

    pub fn clear(&mut self) {
        self.occupied = RegSet::default();
    }

    #[inline]
    pub fn place_of(&self, temp: Temp) -> usize {
        self.places[temp.index()].into()
    }

    pub fn occupant(&self, index: usize) -> Option<Temp> {
        self.occupants[index].filter(|_| self.occupied.contains(index))
    }

    #[inline]
    pub fn put(&mut self, temp: Temp, index: usize) {
        debug_assert!(!self.occupied.contains(index), "a register holds one temp");
        self.occupied.insert(index);
        (self.occupants[index], self.places[temp.index()]) = (Some(temp), index as u16);
    }

    #[inline]
    pub fn release(&mut self, temp: Temp) {
        self.occupied.remove(self.place_of(temp));
    }
}
