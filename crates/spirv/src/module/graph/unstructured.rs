//! Gives a kernel's blocks the structure that a shader's merge instructions would.
//!
//! A cycle that is entered at several blocks gets a hub, through which all branches to those go.
//! That takes nothing from what dominates a block, since each entry was reached without the others.
//! Then a loop's header counts as a predecessor of each block that the loop leaves for, so that
//! lanes meet again after the loop.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashSet;

use super::{Block, Graph};
use crate::{Result, invalid, unsupported};

/// A block counts once for each cycle that it is in.
const MAX_BLOCKS_IN_CYCLES: usize = 1 << 20;

fn add_cycle(total: &mut usize, blocks: usize) -> Result {
    *total += blocks;
    match *total <= MAX_BLOCKS_IN_CYCLES {
        true => Ok(()),
        false => Err(unsupported(format_args!(
            "a function whose loops have more than {MAX_BLOCKS_IN_CYCLES} blocks in all"
        ))),
    }
}

impl Graph {
    pub(super) fn structure(&mut self) -> Result {
        let order = match self.find_labels()? {
            Some(order) => order,
            None => {
                self.add_hubs()?;
                self.find_labels_again()?
            }
        };
        if !self.blocks.iter().any(|block| block.is_loop) {
            return Ok(());
        }
        let mut ranks = vec![0; self.blocks.len()];
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        let (predecessors, mut loops) = (self.predecessors(&order), Vec::new());
        let mut total = 0;
        for &header in order.iter().filter(|&&block| self.blocks[block].is_loop) {
            let (mut body, mut open) =
                (FxHashSet::from_iter([header]), predecessors[header].clone());
            open.retain(|&latch| ranks[latch] >= ranks[header]);
            while let Some(block) = open.pop() {
                open.extend(
                    body.insert(block).then_some(&predecessors[block]).into_iter().flatten(),
                );
            }
            add_cycle(&mut total, body.len())?;
            let targets = body.iter().flat_map(|&block| self.targets(block));
            let mut exits: Vec<usize> =
                targets.filter(|to| !body.contains(to) && ranks[*to] > ranks[header]).collect();
            exits.sort_unstable();
            exits.dedup();
            loops.push((header, body, exits));
        }
        for (header, _, exits) in &loops {
            let ids: Vec<u32> = exits.iter().map(|&exit| self.blocks[exit].id).collect();
            self.blocks[*header].successors.insert_many(0, ids);
        }
        self.find_labels_again()?;
        for (header, body, _) in loops {
            let Block { labels, labels_after, .. } = &mut self.blocks[header];
            labels.sort_by_key(|label| !body.contains(label));
            *labels_after = labels.iter().filter(|label| !body.contains(label)).count();
        }
        Ok(())
    }

    fn find_labels_again(&mut self) -> Result<Vec<usize>> {
        for block in &mut self.blocks {
            (block.is_loop, block.is_label) = (false, false);
            block.labels.clear();
        }
        self.find_labels()?.ok_or_else(|| invalid("a branch goes to the first block"))
    }

    /// The block must have been reached, so that its successors are known to be blocks.
    fn targets(&self, block: usize) -> impl Iterator<Item = usize> {
        self.blocks[block].successors.iter().map(|id| self.indices[id])
    }

    fn predecessors(&self, reached: &[usize]) -> Vec<Vec<usize>> {
        let mut all = vec![Vec::new(); self.blocks.len()];
        for &from in reached {
            self.targets(from).for_each(|to| all[to].push(from));
        }
        all
    }

    fn add_hubs(&mut self) -> Result {
        let reached = self.reverse_postorder()?;
        let predecessors = self.predecessors(&reached);
        let (mut open, mut total) = (vec![reached], 0);
        while let Some(blocks) = open.pop() {
            let mut part = DiGraphMap::<usize, ()>::new();
            blocks.iter().for_each(|&block| _ = part.add_node(block));
            for &to in &blocks {
                for &from in &predecessors[to] {
                    part.contains_node(from).then(|| part.add_edge(from, to, ()));
                }
            }
            for cycle in kosaraju_scc(&part).into_iter().filter(|cycle| cycle.len() > 1) {
                add_cycle(&mut total, cycle.len())?;
                let members = FxHashSet::from_iter(cycle.iter().copied());
                let is_entry = |&block: &usize| {
                    block == 0 || predecessors[block].iter().any(|from| !members.contains(from))
                };
                let (entries, inside): (Vec<usize>, _) = cycle.into_iter().partition(is_entry);
                if entries.len() > 1 {
                    self.add_hub(entries);
                }
                open.push(inside);
            }
        }
        for index in 0..self.blocks.len() {
            if self.blocks[index].entries.is_empty() {
                let past_hub = |id: &u32| {
                    let hub = self.indices.get(id).and_then(|&to| self.blocks[to].hub);
                    hub.map_or(*id, |hub| self.blocks[hub].id)
                };
                self.blocks[index].successors =
                    self.blocks[index].successors.iter().map(past_hub).collect();
            }
        }
        Ok(())
    }

    fn add_hub(&mut self, entries: Vec<usize>) {
        // No module has an id so high.
        let (index, id) = (self.blocks.len(), u32::MAX - self.blocks.len() as u32);
        entries.iter().for_each(|&entry| self.blocks[entry].hub = Some(index));
        let successors = entries.iter().map(|&entry| self.blocks[entry].id).collect();
        self.indices.insert(id, index);
        self.blocks.push(Block { id, entries, successors, ..Block::default() });
    }
}
