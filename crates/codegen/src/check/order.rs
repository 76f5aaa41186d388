//! Checks that scheduling has kept every dependency that does not go through a temp.

use realgar_isa::Flags;
use rustc_hash::FxHashMap;

use super::{Fault, require};
use crate::mir::{Inst, InstId, Memory, Order, Program};

/// The last instruction before one, of each kind that it must not cross.
#[derive(Clone, Copy, Default, PartialEq)]
struct Before {
    barrier: Option<InstId>,
    scc: Option<InstId>,
    effect: Option<InstId>,
}

fn dependencies(code: &[Inst]) -> FxHashMap<InstId, Before> {
    let (mut last, mut stores) = (Before::default(), [None; Memory::CLASSES]);
    let mut all = FxHashMap::default();
    for (position, inst) in code.iter().enumerate() {
        let effect = match inst.order {
            Order::Free => None,
            Order::Load(memory) => memory
                .classes()
                .filter_map(|class| stores[class])
                .max()
                .map(|at: usize| code[at].id()),
            _ => last.effect,
        };
        let scc = last.scc.filter(|_| inst.opcode.has(Flags::READS_SCC));
        all.insert(inst.id(), Before { barrier: last.barrier, scc, effect });
        match inst.order {
            Order::Store(memory) => {
                memory.classes().for_each(|class| stores[class] = Some(position))
            }
            Order::Fence => stores.fill(Some(position)),
            Order::Barrier => last.barrier = Some(inst.id()),
            Order::Free | Order::Load(_) => {}
        }
        if !matches!(inst.order, Order::Free | Order::Load(_)) {
            last.effect = Some(inst.id());
        }
        if inst.opcode.has(Flags::WRITES_SCC) {
            last.scc = Some(inst.id());
        }
    }
    all
}

pub fn order(before: &Program, after: &Program) -> Result<(), Fault> {
    for (id, (old, new)) in before.blocks.iter().zip(&after.blocks).enumerate() {
        let found = dependencies(&new.code);
        require(old.code.len() == new.code.len(), || format!("block {id} has another length"))?;
        let expected = dependencies(&old.code);
        for inst in &old.code {
            require(found.get(&inst.id()) == expected.get(&inst.id()), || {
                format!("block {id}: `{}` has crossed what it depends on", before.text(inst))
            })?;
        }
    }
    Ok(())
}
