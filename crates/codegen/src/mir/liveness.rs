//! Which temps are live into and out of each block, and how many registers that takes.
//!
//! Each temp is followed back from its uses to its definition, in its own bank's graph, so the
//! work is in proportion to the answer.

use super::{Bank, BlockId, Inst, Lists, Program, Temp};

/// A number of registers of each bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demand(pub [i32; 2]);

impl Demand {
    pub fn of(temps: impl IntoIterator<Item = Temp>) -> Self {
        let mut demand = Self::default();
        temps.into_iter().for_each(|temp| demand[temp.bank()] += 1);
        demand
    }

    pub fn max(self, other: Self) -> Self {
        Self([self.0[0].max(other.0[0]), self.0[1].max(other.0[1])])
    }
}

impl std::ops::Index<Bank> for Demand {
    type Output = i32;

    fn index(&self, bank: Bank) -> &i32 {
        &self.0[bank as usize]
    }
}

impl std::ops::IndexMut<Bank> for Demand {
    fn index_mut(&mut self, bank: Bank) -> &mut i32 {
        &mut self.0[bank as usize]
    }
}

impl std::ops::Add for Demand {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1]])
    }
}

impl std::ops::Sub for Demand {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1]])
    }
}

/// Reordering a block's code does not change its two lists.
pub struct Liveness {
    /// Without the block's own phis.
    pub live_in: Lists<Temp>,
    /// With what it gives to the phis of its successors.
    pub live_out: Lists<Temp>,
    /// For each of the program's args: whether its temp is dead after that instruction.
    pub dies: Vec<bool>,
    /// For each block, the most registers that any of its instructions needs.
    pub demand: Vec<Demand>,
    /// For each temp, the last walk that found it live.
    seen: Vec<u32>,
    walk: u32,
}

impl Liveness {
    pub fn new(program: &Program) -> Self {
        const ARGUMENT: BlockId = BlockId::MAX;
        let count = program.blocks.len();
        let mut home = vec![ARGUMENT; program.temp_count];
        // Each temp with a block that it is live into, or else out of.
        let mut uses: Vec<(Temp, BlockId, bool)> = Vec::new();
        let mut last_use = vec![ARGUMENT; program.temp_count];
        for (block, id) in program.blocks.iter().zip(0..) {
            for phi in &block.phis {
                home[phi.result.index()] = id;
                let sources =
                    phi.incoming.iter().zip(&block.predecessors[phi.result.bank() as usize]);
                uses.extend(sources.filter_map(|(arg, &from)| Some((arg.temp()?, from, false))));
            }
            for inst in &block.code {
                for temp in program.temps(inst.operands()).filter(|temp| home[temp.index()] != id) {
                    if std::mem::replace(&mut last_use[temp.index()], id) != id {
                        uses.push((temp, id, true));
                    }
                }
                program.temps(inst.definitions()).for_each(|temp| home[temp.index()] = id);
            }
        }
        uses.sort_unstable();

        // Out of blocks, and into them. The temps come in order, so only the last can be met again.
        let (mut found, mut last) = ([Vec::new(), Vec::new()], vec![[None; 2]; count]);
        let mut work = Vec::new();
        for (temp, block, is_in) in uses {
            work.push((block as usize, is_in));
            while let Some((block, is_in)) = work.pop() {
                if last[block][usize::from(is_in)].replace(temp) == Some(temp) {
                    continue;
                }
                found[usize::from(is_in)].push((block as BlockId, temp));
                if is_in {
                    work.extend(
                        program.blocks[block].predecessors[temp.bank() as usize]
                            .iter()
                            .map(|&from| (from as usize, false)),
                    );
                } else if home[temp.index()] as usize != block {
                    work.push((block, true));
                }
            }
        }
        let [live_out, live_in] = found.map(|named| Lists::sorted(count, &named));
        let (dies, demand) = (vec![false; program.args.len()], vec![Demand::default(); count]);
        let mut liveness =
            Self { live_in, live_out, dies, demand, seen: vec![0; program.temp_count], walk: 0 };
        (0..count).for_each(|block| liveness.update(program, block, |_, _| {}));
        liveness
    }

    pub fn max_demand(&self) -> Demand {
        self.demand.iter().copied().fold(Demand::default(), Demand::max)
    }

    /// Works out a block's `dies` and `demand` again. `visit` is given each instruction, from the
    /// last, with the registers that it needs: those live before it, and its results.
    pub fn update(
        &mut self,
        program: &Program,
        block: usize,
        mut visit: impl FnMut(&Inst, Demand),
    ) {
        self.walk += 1;
        self.live_out[block].iter().for_each(|temp| self.seen[temp.index()] = self.walk);
        let mut live = Demand::of(self.live_out[block].iter().copied());
        let mut most = live;
        for inst in program.blocks[block].code.iter().rev() {
            let mut results = Demand::default();
            for at in inst.definitions() {
                let Some(temp) = program.args[at].temp() else { continue };
                self.dies[at] = self.seen[temp.index()] != self.walk;
                live[temp.bank()] -= i32::from(!self.dies[at]);
                results[temp.bank()] += 1;
            }
            // Of two operands that are the same temp, only the first is marked.
            for at in inst.operands() {
                let Some(temp) = program.args[at].temp() else { continue };
                self.dies[at] =
                    std::mem::replace(&mut self.seen[temp.index()], self.walk) != self.walk;
                live[temp.bank()] += i32::from(self.dies[at]);
            }
            most = most.max(live + results);
            visit(inst, live + results);
        }
        let phis = program.blocks[block].phis.iter().map(|phi| phi.result);
        self.demand[block] = most.max(Demand::of(self.live_in[block].iter().copied().chain(phis)));
    }
}
