//! Allocates registers, in one walk over the blocks in order.
//!
//! In SSA form the demand at each point is all the registers that are needed there, so nothing is
//! spilled here. A temp takes a free register where it is defined, and is moved if it is in the way
//! of a group. A block starts with things where its first predecessor left them; the others end
//! with copies to match.

mod affinity;
mod allocator;
mod copies;
mod file;

use realgar_isa::{Instruction, Opcode, Operand, Reg, Target};
use smallvec::SmallVec;

use self::affinity::Affinities;
use self::allocator::Allocator;
use self::file::{File, RegSet};
use crate::mir::{Arg, Bank, BlockId, Demand, Lists, Liveness, Program, Role, Temp};

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub code: Vec<Instruction>,
    /// A conditional branch, which comes after the code.
    pub branch: Option<(Opcode, usize)>,
    /// The copies that happen only if the branch is taken.
    pub on_branch: Vec<Instruction>,
    /// Where the wave goes otherwise, unless the program ends.
    pub next: Option<usize>,
    pub role: Role,
}

pub struct Allocated {
    pub target: Target,
    pub blocks: Vec<Block>,
    /// Where each of the program's instructions is in its block's code. The rest are copies.
    pub positions: Lists<u32>,
    pub scratch_size: u32,
    pub shared_vgprs: std::ops::Range<u32>,
    /// The copies that allocation made.
    pub copies: u32,
}

/// Where the live temps are at one end of each block, in the order of the list that liveness has.
type Places = Lists<u16>;

struct Walk<'a> {
    program: &'a Program,
    liveness: &'a Liveness,
    allocator: Allocator<'a>,
    /// At the start of each block, with its phis after the rest; and at its end.
    entries: Places,
    exits: Places,
    positions: Lists<u32>,
    /// For each depth of loop: the registers of its phis, and of those of the loops around it.
    carried: Vec<RegSet>,
}

/// Keeps within `budget` unless groups cannot be formed in that.
pub fn allocate(program: &Program, liveness: &Liveness, budget: Demand) -> Allocated {
    let allocator = Allocator::new(
        program,
        liveness,
        File::new(program.temp_count),
        Affinities::new(program, liveness),
        budget,
    );
    let mut walk = Walk {
        program,
        liveness,
        allocator,
        entries: Places::default(),
        exits: Places::default(),
        positions: Lists::default(),
        carried: vec![RegSet::default()],
    };
    let mut blocks: Vec<Block> = (0..program.blocks.len()).map(|id| walk.block(id)).collect();

    let mut copy_count = walk.allocator.copies;
    for (to, block) in program.blocks.iter().enumerate() {
        for bank in Bank::BOTH {
            let skipped = usize::from(block.phis.is_empty());
            for (edge, &from) in block.predecessors[bank as usize].iter().enumerate().skip(skipped)
            {
                let is_taken = bank == Bank::Scalar
                    && program.blocks[from as usize].next != Some(to as BlockId);
                let code = if is_taken {
                    &mut blocks[from as usize].on_branch
                } else {
                    &mut blocks[from as usize].code
                };
                let before = code.len();
                copies::sequence(walk.edge_copies(from as usize, to, bank, edge), code);
                copy_count += (code.len() - before) as u32;
            }
        }
    }
    let first_shared = walk.allocator.place_whole_wave_vgprs(&mut blocks);
    Allocated {
        shared_vgprs: first_shared..first_shared + program.shared_vgprs,
        target: program.target,
        blocks,
        positions: walk.positions,
        scratch_size: program.scratch_size,
        copies: copy_count,
    }
}

/// `code` turns lanes off, makes copies, and ends with the instruction that they are for. Puts the
/// copies of VGPRs first, and gives their number.
fn copy_in_all_lanes(code: &mut [Instruction]) -> u32 {
    let last = code.len() - 1;
    code[..last].sort_by_key(|each| !each.definitions[0].is_vgpr());
    code[..last].partition_point(|each| each.definitions[0].is_vgpr()) as u32
}

impl Walk<'_> {
    fn place_at_exit(&self, block: usize, temp: Temp) -> usize {
        let index = self.liveness.live_out[block].binary_search(&temp);
        self.exits[block][index.expect("what is live into a block is live out of its predecessors")]
            .into()
    }

    fn block(&mut self, id: usize) -> Block {
        let block = &self.program.blocks[id];
        self.enter(id);
        let mut made = Block {
            next: block.next.map(|next| next as usize),
            role: block.role,
            ..Block::default()
        };
        self.allocator.code = Vec::with_capacity(block.code.len() + 1);
        let mut positions = SmallVec::<[u32; 64]>::with_capacity(block.code.len());
        for inst in &block.code {
            match block.taken.filter(|_| inst.is_branch()) {
                Some(taken) => made.branch = Some((inst.opcode, taken as usize)),
                None => {
                    self.allocator.instruction(inst, id);
                    if let Some(mask) = positions.last_mut().filter(|_| inst.is_masked) {
                        *mask += copy_in_all_lanes(&mut self.allocator.code[*mask as usize..]);
                    }
                    positions.push(self.allocator.code.len() as u32 - 1);
                }
            }
        }
        made.code = std::mem::take(&mut self.allocator.code);
        self.exits.push(
            self.liveness.live_out[id]
                .iter()
                .map(|&temp| self.allocator.file.place_of(temp) as u16),
        );
        self.positions.push(positions);
        made
    }

    fn enter(&mut self, id: usize) {
        let (block, live_in) = (&self.program.blocks[id], &self.liveness.live_in[id]);
        let mut places = SmallVec::<[u16; 256]>::with_capacity(live_in.len() + block.phis.len());
        self.allocator.file.clear();
        // Both lists are in order, so each bank's is searched from where the last search ended.
        let mut cursors = [0; 2];
        for &temp in live_in {
            let (bank, arguments) = (temp.bank() as usize, &self.program.arguments);
            let place = match block.predecessors[bank].first() {
                Some(&from) => {
                    let found = self.liveness.live_out[from as usize][cursors[bank]..]
                        .iter()
                        .position(|&other| other == temp);
                    cursors[bank] +=
                        found.expect("what is live into a block is live out of its predecessors");
                    self.exits[from as usize][cursors[bank]].into()
                }
                None => arguments
                    .iter()
                    .find(|each| each.0 == temp)
                    .expect("only an argument has no definition")
                    .1
                    .index(),
            };
            self.allocator.file.put(temp, place);
            if id == 0 {
                self.allocator.affinities.set_plan(temp, place);
            }
            places.push(place as u16);
        }
        let is_header = block.predecessors[0].last().is_some_and(|&last| last as usize >= id);
        self.carried.resize(
            block.loop_depth as usize + usize::from(!is_header),
            self.carried[self.carried.len() - 1],
        );
        self.allocator.reserved = self.carried[self.carried.len() - 1];

        // Those that can stay where a predecessor has them choose first.
        let mut homeless = Vec::new();
        for phi in &block.phis {
            let earlier = phi
                .incoming
                .iter()
                .zip(&block.predecessors[phi.result.bank() as usize])
                .filter(|(_, from)| (**from as usize) < id);
            let mut candidates = earlier
                .filter_map(|(arg, &from)| Some(self.place_at_exit(from as usize, arg.temp()?)));
            match candidates.find(|&place| !self.allocator.file.occupied.contains(place)) {
                Some(place) => self.allocator.put(phi.result, place),
                None => homeless.push(phi.result),
            }
        }
        homeless.into_iter().for_each(|temp| self.allocator.place_phi(temp));
        places.extend(block.phis.iter().map(|phi| self.allocator.file.place_of(phi.result) as u16));
        if is_header {
            places[live_in.len()..]
                .iter()
                .for_each(|&place| self.allocator.reserved.insert(place.into()));
            self.carried.push(self.allocator.reserved);
        }
        self.entries.push(places);
    }

    fn edge_copies(&self, from: usize, to: usize, bank: Bank, edge: usize) -> Vec<(Reg, Operand)> {
        let passing = self.liveness.live_in[to].iter().map(|&temp| (temp, Arg::Temp(temp)));
        let phis = self.program.blocks[to]
            .phis
            .iter()
            .map(|phi| (phi.result, phi.incoming.get(edge).copied().unwrap_or(Arg::Undefined)));
        let copy = |((temp, arg), &place): ((Temp, Arg), &u16)| {
            let source = match arg {
                _ if temp.bank() != bank => return None,
                Arg::Temp(source) => Some(self.place_at_exit(from, source))
                    .filter(|&at| at != place.into())
                    .map(Reg::from_index)?
                    .into(),
                _ => Operand::u32(arg.constant()?),
            };
            Some((Reg::from_index(place.into()), source))
        };
        passing.chain(phis).zip(&self.entries[to]).filter_map(copy).collect()
    }
}
