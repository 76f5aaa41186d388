//! A function's blocks, and how they nest.
//!
//! A block that one branch reaches is written out at that branch. Any other is a *label*: it
//! follows a region, which its branches exit. That region is opened by the label's immediate
//! dominator. A header counts as a predecessor of its merge block and its continue target, so
//! lanes meet again just where the module says that they do.

mod dominators;
mod unstructured;

use realgar_ir::Hint;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Op;

use self::dominators::Dominators;
use super::{Instruction, MAX_BOUND, Module};
use crate::{Result, invalid, unsupported};

/// Of one function.
const MAX_BLOCKS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub struct Merge {
    pub block: u32,
    pub hint: Hint,
}

#[derive(Clone, Default)]
pub struct Block {
    pub id: u32,
    /// The positions of the instruction after its label, and of its terminator.
    pub start: usize,
    pub terminator: usize,
    pub merge: Option<Merge>,
    pub is_loop: bool,
    pub is_label: bool,

    /// Of a loop: how many of its last labels follow it, rather than lie in it.
    pub labels_after: usize,
    /// A *hub* has no instructions. It stands before these blocks, at which one cycle is entered.
    pub entries: Vec<usize>,
    /// The hub that stands before it.
    pub hub: Option<usize>,
    /// The labels that it immediately dominates, in the order that they run.
    pub labels: SmallVec<[usize; 2]>,
    /// Ids; the merge block and the continue target come first.
    successors: SmallVec<[u32; 4]>,
}

pub struct Graph {
    /// Each id with its type's.
    pub parameters: Vec<(u32, u32)>,
    /// The entry comes first.
    pub blocks: Vec<Block>,
    indices: FxHashMap<u32, usize>,
}

impl Graph {
    /// Of the function that starts at `position`.
    pub fn new(module: &Module, position: usize) -> Result<Self> {
        let words = module.words;
        let mut graph =
            Self { parameters: Vec::new(), blocks: Vec::new(), indices: FxHashMap::default() };
        let mut instruction = Instruction::at(words, position)?;
        let mut switches = Vec::new();
        while instruction.op != Op::FunctionEnd {
            graph.add(instruction).map_err(|error| instruction.blame(error))?;
            switches.extend(
                (instruction.op == Op::Switch).then_some((graph.blocks.len(), instruction)),
            );
            instruction = Instruction::at(words, instruction.end())?;
        }
        if graph.blocks.is_empty() || graph.blocks.iter().any(|block| block.terminator == 0) {
            return Err(invalid("a function has no body, or a block has no terminator"));
        }
        for (count, switch) in switches {
            // The literals are as wide as the selector.
            let width = if module.is_wide(switch.word(0)?) { 3 } else { 2 };
            let mut targets: Vec<u32> =
                switch.rest(2).chunks(width).map(|case| case[case.len() - 1]).collect();
            targets.push(switch.word(1)?);
            targets.sort_unstable();
            targets.dedup();
            graph.blocks[count - 1].successors.extend(targets);
        }
        if !module.is_kernel() {
            graph
                .find_labels()?
                .ok_or_else(|| invalid("a shader's control flow is irreducible"))?;
            graph.place_merges();
        } else {
            graph.structure()?;
        }
        Ok(graph)
    }

    pub fn index(&self, id: u32) -> Result<usize> {
        self.indices.get(&id).copied().ok_or_else(|| invalid(format_args!("%{id} is not a label")))
    }

    fn add(&mut self, instruction: Instruction) -> Result {
        match instruction.op {
            Op::FunctionParameter => {
                self.parameters.push((instruction.word(1)?, instruction.word(0)?))
            }
            Op::Label => {
                let id = instruction.word(0)?;
                if id > MAX_BOUND || self.indices.insert(id, self.blocks.len()).is_some() {
                    return Err(invalid(format_args!("%{id} cannot be a new label")));
                } else if self.blocks.len() == MAX_BLOCKS {
                    return Err(unsupported(format_args!("more than {MAX_BLOCKS} blocks")));
                }
                self.blocks.push(Block { id, start: instruction.end(), ..Block::default() });
            }
            Op::SelectionMerge | Op::LoopMerge => {
                let count = 1 + usize::from(instruction.op == Op::LoopMerge);
                // The first two bits of either control ask to remove the construct, or to keep it.
                let hint = [Hint::None, Hint::Remove, Hint::Keep, Hint::None]
                    [instruction.word(count)? as usize % 4];
                let block = self.open_block()?;
                block.merge = Some(Merge { block: instruction.operands[0], hint });
                block.successors.extend_from_slice(&instruction.operands[..count]);
            }
            Op::Branch
            | Op::BranchConditional
            | Op::Switch
            | Op::Return
            | Op::ReturnValue
            | Op::Unreachable
            | Op::Kill
            | Op::IgnoreIntersectionKHR
            | Op::TerminateRayKHR
            | Op::TerminateInvocation => {
                let block = self.open_block()?;
                block.terminator = instruction.position;
                match instruction.op {
                    Op::Branch => block.successors.push(instruction.word(0)?),
                    Op::BranchConditional => {
                        block.successors.extend([instruction.word(2)?, instruction.word(1)?])
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn open_block(&mut self) -> Result<&mut Block> {
        let open = self.blocks.last_mut().filter(|block| block.terminator == 0);
        open.ok_or_else(|| invalid("an instruction is outside every block"))
    }

    fn reverse_postorder(&self) -> Result<Vec<usize>> {
        let mut seen = vec![false; self.blocks.len()];
        let (mut order, mut path) = (Vec::with_capacity(seen.len()), vec![(0, 0)]);
        seen[0] = true;
        while let Some((block, done)) = path.pop() {
            let Some(&id) = self.blocks[block].successors.get(done) else {
                order.push(block);
                continue;
            };
            path.push((block, done + 1));
            let next = self.index(id)?;
            if !std::mem::replace(&mut seen[next], true) {
                path.push((next, 0));
            }
        }
        order.reverse();
        Ok(order)
    }

    /// A loop's merge block follows it.
    fn place_merges(&mut self) {
        for index in 0..self.blocks.len() {
            let Block { labels, merge, .. } = &self.blocks[index];
            let last = labels.last().map(|&label| self.blocks[label].id);
            self.blocks[index].labels_after = merge.is_some_and(|it| Some(it.block) == last).into();
        }
    }

    /// Gives the blocks that can be reached, or `None` if the graph is irreducible.
    fn find_labels(&mut self) -> Result<Option<Vec<usize>>> {
        let order = self.reverse_postorder()?;
        let mut ranks = vec![0; self.blocks.len()];
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        // By rank. Back edges change no dominator in a reducible graph, so one pass is enough.
        let mut dominators: Vec<Option<usize>> = vec![None; order.len()];
        let mut tree = Dominators::new(order.len());
        for (rank, &block) in order.iter().enumerate() {
            if let Some(owner) = dominators[rank] {
                tree.push(owner);
                if self.blocks[block].is_label {
                    self.blocks[order[owner]].labels.push(block);
                }
            }
            for at in 0..self.blocks[block].successors.len() {
                let next = self.index(self.blocks[block].successors[at])?;
                if ranks[next] > rank {
                    let earlier = dominators[ranks[next]];
                    self.blocks[next].is_label |= earlier.is_some();
                    dominators[ranks[next]] =
                        Some(earlier.map_or(rank, |other| tree.common(other, rank)));
                } else if tree.common(ranks[next], rank) == ranks[next] {
                    self.blocks[next].is_loop = true;
                } else {
                    return Ok(None);
                }
            }
        }
        Ok(Some(order))
    }
}
