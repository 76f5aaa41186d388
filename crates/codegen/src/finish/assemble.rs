//! Encodes the blocks, and fills in the distances of branches and of the constant data.
//!
//! A branch reaches 128 KiB. In longer code, *islands* of further branches pass it on.

use realgar_ir::abi::Interface;
use realgar_isa::{Bundle, Flags, Format, Hazard, Instruction, Opcode, Target, encode};

use super::{Block, UNKNOWN_DISTANCE, bundle, hazards};
use crate::notes::Issue;
use crate::statistics::{Counts, Tally};

const CACHE_LINE_WORDS: usize = 16;
/// In words. It leaves a branch enough reach to cross an island too.
const ISLAND_SPACING: usize = 28_000;
/// See [`Hazard::BRANCH_OFFSET_3F`].
const STRAY_DISTANCE: usize = 0x3f;

struct Assembler<'a> {
    blocks: &'a [Block],
    target: Target,
    words: Vec<u32>,
    tally: Tally,
    /// For each block that has been encoded, the nearest word that leads to it.
    entries: Vec<usize>,
    /// For each that has not, the branches that wait for it.
    waiting: Vec<Vec<usize>>,
    last_island: usize,
    trace: Option<&'a mut Vec<Issue>>,
}

impl Assembler<'_> {
    fn add(&mut self, bundle: &Bundle) {
        encode(bundle, self.target, &mut self.words);
        self.tally.add(bundle, self.target);
        if let Some(trace) = &mut self.trace {
            trace.push(Issue::new(bundle, self.entries.len()));
        }
    }

    fn link(&mut self, branch: usize, to: usize) {
        let distance = i16::try_from(to as isize - (branch as isize + 1))
            .expect("islands keep branches in reach");
        self.words[branch] |= u32::from(distance as u16);
    }

    fn branch(&mut self, opcode: Opcode, block: usize) {
        let at = self.words.len();
        self.add(&Instruction::with_immediate(opcode, 0).into());
        match self.entries.get(block) {
            Some(&entry) => self.link(at, entry),
            None => self.waiting[block].push(at),
        }
    }

    /// Sends earlier branches here.
    fn land(&mut self, branches: &[usize]) {
        while self.target.has(Hazard::BRANCH_OFFSET_3F)
            && branches.iter().any(|&branch| self.words.len() - (branch + 1) == STRAY_DISTANCE)
        {
            self.add(&Instruction::with_immediate(Opcode::s_nop, 0).into());
        }
        branches.iter().for_each(|&branch| self.link(branch, self.words.len()));
    }

    /// Sends the branches that wait for `block` here.
    fn receive(&mut self, block: usize) {
        let branches = std::mem::take(&mut self.waiting[block]);
        self.land(&branches);
    }

    fn island_if_due(&mut self) {
        if self.words.len() - self.last_island < ISLAND_SPACING {
            return;
        }
        let (blocks, done) = (self.blocks, self.entries.len());
        let later_edges = blocks[done - 1..]
            .iter()
            .flat_map(|block| block.branch.map(|branch| branch.1).into_iter().chain(block.next));
        let mut needed: Vec<usize> = later_edges
            .filter(|&to| to < done)
            .chain((done..blocks.len()).filter(|&to| !self.waiting[to].is_empty()))
            .collect();
        needed.sort_unstable();
        needed.dedup();
        self.last_island = self.words.len();
        if needed.is_empty() {
            return;
        }
        if self.target.has(Hazard::LDS_BRANCH_VECTOR_MEMORY) {
            self.add(&hazards::branch_cure().into());
        }
        let bypass = self.words.len();
        self.add(&Instruction::with_immediate(Opcode::s_branch, 0).into());
        for block in needed {
            self.receive(block);
            self.branch(Opcode::s_branch, block);
            self.entries.get_mut(block).into_iter().for_each(|entry| *entry = self.words.len() - 1);
        }
        self.land(&[bypass]);
    }
}

/// Gives the words with their padding, and the size in bytes without it. `trace` is told
/// of each instruction.
pub(super) fn assemble(
    blocks: &[Block],
    target: Target,
    trace: Option<&mut Vec<Issue>>,
) -> (Vec<u32>, usize, Counts) {
    let words = Vec::with_capacity(
        2 * blocks.iter().map(|block| block.code.len()).sum::<usize>() + 8 * CACHE_LINE_WORDS,
    );
    let (entries, waiting) = (Vec::with_capacity(blocks.len()), vec![Vec::new(); blocks.len()]);
    let mut out = Assembler {
        blocks,
        target,
        words,
        tally: Tally::default(),
        entries,
        waiting,
        last_island: 0,
        trace,
    };
    let mut program_counters = Vec::new();
    let only_ends = |id: usize| {
        blocks[id].code.is_empty() && blocks[id].branch.is_none() && blocks[id].next.is_none()
    };
    for (id, block) in blocks.iter().enumerate() {
        out.receive(id);
        out.entries.push(out.words.len());
        out.island_if_due();
        for issue in block.issues() {
            let first = issue[0].instruction;
            // No island may come inside a clause.
            if !first.opcode.has(Flags::LOAD) || first.opcode.format() == Format::Ds {
                out.island_if_due();
            }
            out.add(&bundle(issue));
            program_counters
                .extend((first.opcode == Opcode::s_getpc_b64).then_some(out.words.len()));
        }
        block.branch.inspect(|&(opcode, to)| out.branch(opcode, to));
        match block.next {
            Some(next) if next == id + 1 => {}
            Some(next) if !only_ends(next) => out.branch(Opcode::s_branch, next),
            _ => out.add(&Instruction::new(Opcode::s_endpgm, &[], &[]).into()),
        }
    }
    let Assembler { mut words, tally, .. } = out;
    let size = words.len();
    let padding = if target.has(Opcode::s_code_end) { Opcode::s_code_end } else { Opcode::s_nop };
    encode(&Instruction::with_immediate(padding, 0).into(), target, &mut words);
    let step = if program_counters.is_empty() {
        CACHE_LINE_WORDS
    } else {
        Interface::DATA_ALIGNMENT as usize / 4
    };
    words.resize(
        (size + target.limits().code_prefetch as usize / 4).next_multiple_of(step),
        words[size],
    );
    for after in program_counters {
        let literal = words[after..]
            .iter()
            .position(|&word| word == UNKNOWN_DISTANCE)
            .expect("the addition follows");
        words[after + literal] = 4 * (words.len() - after) as u32;
    }
    (words, 4 * size, tally.counts)
}
