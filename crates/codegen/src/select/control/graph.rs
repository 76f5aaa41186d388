//! Builds the two graphs as the code is written, and keeps lane masks in SSA form along the way.

use realgar_isa::{Modifiers, Opcode};
use smallvec::SmallVec;

use crate::mir::{Arg, Bank, Block, BlockId, Phi, Role};
use crate::select::emit::{Emitter, Pair};

/// An edge to a block that has not been started, and the dwords that pass along it.
pub struct Edge {
    from: BlockId,
    is_taken: bool,
    values: SmallVec<[Arg; 4]>,
}

/// A place that will start a block.
#[derive(Default)]
pub struct Label {
    /// By [`Bank`].
    pub edges: [Vec<Edge>; 2],
}

#[derive(Default)]
pub struct Graph {
    /// `None` where the wave cannot get to.
    current: Option<BlockId>,
    /// The dwords of the lane masks that control flow keeps: a stack, which follows the regions.
    pub masks: Vec<Arg>,
    pub loop_depth: u32,
}

impl Graph {
    pub fn is_reachable(&self) -> bool {
        self.current.is_some()
    }

    pub fn mask(&self, at: usize) -> Pair {
        [self.masks[at], self.masks[at + 1]]
    }

    pub fn set_mask(&mut self, at: usize, mask: Pair) {
        self.masks[at..at + 2].copy_from_slice(&mask);
    }

    pub fn set_role(&self, e: &mut Emitter, role: Role) {
        e.program.blocks[self.current.expect("a block is open") as usize].role = role;
    }

    fn edge(&self, is_taken: bool, values: impl IntoIterator<Item = Arg>) -> Edge {
        Edge {
            from: self.current.expect("a block is open"),
            is_taken,
            values: values.into_iter().collect(),
        }
    }

    /// The lanes that are active go to `label`, with these VGPRs.
    pub fn send_lanes(&self, label: &mut Label, values: &[Arg]) {
        label.edges[Bank::Vector as usize].push(self.edge(false, values.iter().copied()));
    }

    /// Ends the block with a branch. It must be followed by a [`jump`](Self::jump).
    pub fn branch(&self, e: &mut Emitter, opcode: Opcode, label: &mut Label) {
        e.push(opcode, &[], &[], Modifiers::default());
        label.edges[Bank::Scalar as usize].push(self.edge(true, self.masks.iter().copied()));
    }

    /// Ends the block. The wave goes to `label`, with the first `kept` mask dwords and these SGPRs.
    pub fn jump_with(&mut self, e: &mut Emitter, label: &mut Label, kept: usize, values: &[Arg]) {
        label.edges[Bank::Scalar as usize]
            .push(self.edge(false, self.masks[..kept].iter().chain(values).copied()));
        self.stop(e);
    }

    pub fn jump(&mut self, e: &mut Emitter, label: &mut Label) {
        self.jump_with(e, label, self.masks.len(), &[]);
    }

    /// Ends the block, and with it the program.
    pub fn stop(&mut self, e: &mut Emitter) {
        e.program.blocks[self.current.take().expect("a block is open") as usize].code =
            e.take_code();
    }

    pub fn start_entry(&mut self, e: &mut Emitter) {
        self.current = Some(e.program.blocks.len() as BlockId);
        e.program.blocks.push(Block { loop_depth: self.loop_depth, ..Block::default() });
    }

    /// Starts the block of a label, if anything goes there. Gives the SGPRs that come after the
    /// masks, and the VGPRs: `counts` of each. Those for which `is_carried` get a phi in any case.
    pub fn start_with(
        &mut self,
        e: &mut Emitter,
        label: Label,
        counts: [usize; 2],
        is_carried: impl Fn(Bank, usize) -> bool,
    ) -> [SmallVec<[Arg; 4]>; 2] {
        let mut received = [SmallVec::new(), SmallVec::new()];
        if label.edges[0].is_empty() {
            return received;
        }
        self.start_entry(e);
        for (bank, edges) in Bank::BOTH.into_iter().zip(&label.edges) {
            edges.iter().for_each(|edge| self.link(e, bank, edge, e.program.blocks.len() - 1));
            let masks = if bank == Bank::Scalar { self.masks.len() } else { 0 };
            for index in 0..masks + counts[bank as usize] {
                let incoming: SmallVec<[Arg; 2]> =
                    edges.iter().map(|edge| edge.values[index]).collect();
                let mut value = incoming.first().copied().unwrap_or(Arg::Undefined);
                if is_carried(bank, index) || incoming.iter().any(|&other| other != value) {
                    let result = e.program.new_temp(bank);
                    e.program
                        .blocks
                        .last_mut()
                        .expect("it was just added")
                        .phis
                        .push(Phi { result, incoming });
                    value = Arg::Temp(result);
                }
                if index < masks {
                    self.masks[index] = value
                } else {
                    received[bank as usize].push(value)
                }
            }
        }
        received
    }

    pub fn start(&mut self, e: &mut Emitter, label: Label) {
        self.start_with(e, label, [0; 2], |_, _| false);
    }

    /// Goes on in a new block, with the same lanes.
    pub fn fall_through(&mut self, e: &mut Emitter) {
        let mut label = Label::default();
        self.send_lanes(&mut label, &[]);
        self.jump(e, &mut label);
        self.start(e, label);
    }

    fn link(&self, e: &mut Emitter, bank: Bank, edge: &Edge, to: usize) {
        e.program.blocks[to].predecessors[bank as usize].push(edge.from);
        let from = &mut e.program.blocks[edge.from as usize];
        match (bank, edge.is_taken) {
            (Bank::Scalar, true) => from.taken = Some(to as BlockId),
            (Bank::Scalar, false) => from.next = Some(to as BlockId),
            (Bank::Vector, _) => {}
        }
    }

    /// Ends the block with the back edge to `header`, giving each of its phis a value, in order.
    pub fn jump_back(&mut self, e: &mut Emitter, header: usize, values: impl Iterator<Item = Arg>) {
        Bank::BOTH.into_iter().for_each(|bank| self.link(e, bank, &self.edge(false, []), header));
        e.program.blocks[header]
            .phis
            .iter_mut()
            .zip(values)
            .for_each(|(phi, value)| phi.incoming.push(value));
        self.stop(e);
    }
}
