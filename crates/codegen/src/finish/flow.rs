//! Forward data flow along the wave's path, for the passes that insert waits.

use realgar_isa::Instruction;

use super::{Block, Item};

/// Changes to a block's code, by the indices of its items, in order.
#[derive(Clone, Default)]
pub(super) struct Edits {
    /// Each goes before the item.
    pub inserted: Vec<(usize, Instruction)>,
    pub removed: Vec<usize>,
    pub immediates: Vec<(usize, u16)>,
}

impl Edits {
    pub fn apply(self, code: &mut Vec<Item>) {
        for &(index, immediate) in &self.immediates {
            code[index].instruction.modifiers.offset = immediate.into();
        }
        if !self.removed.is_empty() {
            let (mut gone, mut indices) = (self.removed.iter().copied().peekable(), 0..);
            code.retain(|_| indices.next().and_then(|index| gone.next_if_eq(&index)).is_none());
        }
        let moved = |at: usize| at - self.removed.partition_point(|&gone| gone < at);
        insert(code, &self.inserted, |&(at, new)| (moved(at), new));
    }
}

/// `make` gives an instruction, and the index of the item that it goes before. They are in order.
pub(super) fn insert<T>(
    code: &mut Vec<Item>,
    all: &[T],
    make: impl Fn(&T) -> (usize, Instruction),
) {
    let mut end = code.len();
    code.extend(all.iter().map(|each| Item::from(make(each).1)));
    for (before, (at, new)) in all.iter().map(make).enumerate().rev() {
        code.copy_within(at..end, at + before + 1);
        (code[at + before], end) = (new.into(), at);
    }
}

pub(super) trait State: Clone + Default {
    /// Takes in another way of getting here, and gives whether that changed anything.
    fn join(&mut self, other: &Self) -> bool;
}

/// `transfer` is given a block and the state at its start, which it brings to its end. A loop is
/// gone through again only if its back edge has news for its header.
pub(super) fn solve<S: State>(
    blocks: &mut [Block],
    transfer: impl FnMut(&Block, &mut S, &mut Edits),
) {
    solve_from(S::default(), blocks, transfer);
}

pub(super) fn solve_from<S: State>(
    start: S,
    blocks: &mut [Block],
    mut transfer: impl FnMut(&Block, &mut S, &mut Edits),
) {
    let mut states = vec![S::default(); blocks.len()];
    states[0] = start;
    let mut edits = vec![Edits::default(); blocks.len()];
    let mut id = 0;
    while let Some(block) = blocks.get(id) {
        let (mut state, mut next) = (states[id].clone(), id + 1);
        edits[id] = Edits::default();
        transfer(block, &mut state, &mut edits[id]);
        for to in block.branch.map(|branch| branch.1).into_iter().chain(block.next) {
            next = if states[to].join(&state) { next.min(to) } else { next };
        }
        id = next;
    }
    blocks.iter_mut().zip(edits).for_each(|(block, edits)| edits.apply(&mut block.code));
}
