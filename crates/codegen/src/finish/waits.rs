//! Waits for each load as late, and for as little, as is sound.
//!
//! Operations of one kind finish in order, so a wait can let the later ones of that kind stand.
//! Scalar loads do not, and nor do exports. An export is waited for by whatever overwrites its
//! sources, or EXEC.

use realgar_isa::{
    Control, Counter, Feature, Flags, Format, Hazard, Instruction, Opcode, Reg, Target, WaitCounts,
};

use super::flow::{self, Edits, State};
use super::{Block, Contents, Item};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Queue {
    Vector,
    Sample,
    Ray,
    Store,
    Lds,
    /// A flat access is in this as well as in a queue of vector memory.
    Flat,
    Scalar,
    Parameter,
    Export,
}

impl Queue {
    const ALL: [Self; 9] = {
        use Queue::*;
        [Vector, Sample, Ray, Store, Lds, Flat, Scalar, Parameter, Export]
    };

    pub fn of(instruction: &Instruction) -> Option<Self> {
        let info = instruction.info();
        Some(match info.format {
            Format::Smem => Self::Scalar,
            Format::Ds => Self::Lds,
            Format::Ldsdir => Self::Parameter,
            Format::Exp => Self::Export,
            _ if info.has(Flags::MESSAGE) => Self::Scalar,
            format if !format.is_vector_memory() => return None,
            _ if info.flags.intersects(Flags::SAMPLER | Flags::GATHER) => Self::Sample,
            _ if info.has(Flags::RAY) => Self::Ray,
            _ if instruction.opcode == Opcode::global_wb => Self::Store,
            _ if info.operands.is_empty() => return None,
            _ if instruction.definitions().is_empty() => Self::Store,
            _ => Self::Vector,
        })
    }

    pub fn counter(self, target: Target) -> Counter {
        target.counter(match self {
            Self::Vector => Counter::VectorLoad,
            Self::Sample => Counter::Sample,
            Self::Ray => Counter::Bvh,
            Self::Store => Counter::VectorStore,
            Self::Lds | Self::Flat => Counter::Lds,
            Self::Scalar => Counter::Scalar,
            Self::Parameter | Self::Export => Counter::Export,
        })
    }

    fn is_vector_memory(self) -> bool {
        matches!(self, Self::Vector | Self::Sample | Self::Ray | Self::Store)
    }

    /// Whether an operation in this queue is counted off only after the earlier ones in `other`.
    fn follows(self, other: Self, target: Target) -> bool {
        match self {
            Self::Scalar | Self::Export => false,
            _ if self == other => true,
            // Where stores have no counter of their own, all of vector memory is in one order.
            _ => {
                self.is_vector_memory()
                    && other.is_vector_memory()
                    && Self::Store.counter(target) == Counter::VectorLoad
            }
        }
    }
}

/// The registers of a load, or of an export, that may not have finished.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Load {
    first: Reg,
    dwords: u32,
    queue: Queue,
    /// The fewest operations since that must finish after it.
    later: u8,
}

#[derive(Clone, Default)]
struct Pending {
    loads: Vec<Load>,
    /// For each queue, whether anything may be in it.
    is_busy: [bool; Queue::ALL.len()],
}

impl State for Pending {
    fn join(&mut self, other: &Self) -> bool {
        let before = self.is_busy;
        self.is_busy = std::array::from_fn(|queue| before[queue] || other.is_busy[queue]);
        other.loads.iter().fold(self.is_busy != before, |changed, load| {
            match self.loads.iter_mut().find(|own| Load { later: load.later, ..**own } == *load) {
                Some(own) if own.later <= load.later => return changed,
                Some(own) => *own = *load,
                None => self.loads.push(*load),
            }
            true
        })
    }
}

impl Pending {
    fn needed(&self, instruction: &Instruction, target: Target) -> WaitCounts {
        let mut wait = WaitCounts::NONE;
        let is_busy = |queue: Queue| self.is_busy[queue as usize];
        let shares_with_scalar = target.counter(Counter::Scalar) == Counter::Lds;
        let mut touch = |(first, dwords): (Reg, u32), writes: bool| {
            let (start, end) = (first.index(), first.index() + dwords as usize);
            for load in self.loads.iter().filter(|load| {
                load.first.index() < end && start < load.first.index() + load.dwords as usize
            }) {
                let count = match load.queue {
                    Queue::Vector | Queue::Sample
                        if writes
                            && Queue::of(instruction) == Some(load.queue)
                            && !target.has(Hazard::UNORDERED_LOAD_WRITES) =>
                    {
                        continue;
                    }
                    Queue::Export if !writes => continue,
                    Queue::Lds if shares_with_scalar && is_busy(Queue::Scalar) => 0,
                    Queue::Parameter if is_busy(Queue::Export) => 0,
                    _ => load.later,
                };
                wait = wait.with(load.queue.counter(target), count);
            }
        };
        instruction.reads(target).for_each(|read| touch(read, false));
        instruction.writes(target).for_each(|write| touch(write, true));
        if instruction.opcode.has(Flags::WRITES_EXEC) {
            touch((Reg::EXEC, 1), true);
        } else if instruction.opcode.has(Flags::JUMP) {
            touch((Reg::sgpr(0), Reg::COUNT as u32), false);
        }
        wait
    }

    /// Takes note of a wait, and gives the part of it that may have anything to wait for.
    fn wait(&mut self, wait: WaitCounts, target: Target) -> WaitCounts {
        let mut useful = WaitCounts::NONE;
        for queue in Queue::ALL {
            if !self.is_busy[queue as usize] {
                continue;
            }
            let counter = queue.counter(target);
            let Some(count) = wait.get(counter) else { continue };
            self.loads.retain(|load| load.queue != queue || load.later < count);
            self.is_busy[queue as usize] = count > 0;
            useful = useful.with(counter, count);
        }
        useful
    }

    fn issue(&mut self, instruction: &Instruction, queue: Queue, target: Target) {
        self.is_busy[queue as usize] = true;
        // The largest value of a counter means no wait.
        let most = target.counter_max(queue.counter(target)) - 1;
        for load in self.loads.iter_mut().filter(|load| queue.follows(load.queue, target)) {
            load.later = most.min(load.later + 1);
        }
        // LLVM takes a buffer's compare-and-swap to write all of its data.
        let info = instruction.info();
        let is_in_place = info.format == Format::Mubuf && info.has(Flags::ATOMIC);
        let sources =
            (queue == Queue::Export).then(|| instruction.reads(target).chain([(Reg::EXEC, 2)]));
        for (first, dwords) in instruction.writes(target).chain(sources.into_iter().flatten()) {
            let dwords = if is_in_place { info.operands[0].ty.dwords() } else { dwords };
            self.loads
                .retain(|load| (load.first, load.dwords, load.queue) != (first, dwords, queue));
            self.loads.push(Load { first, dwords, queue, later: 0 });
        }
    }

    /// Puts the useful part of a wait before the item at `index`.
    fn settle(
        &mut self,
        wanted: WaitCounts,
        block: &Block,
        index: usize,
        edits: &mut Edits,
        target: Target,
    ) {
        // An interpolation can wait for its parameter by itself.
        let waits_itself = !self.is_busy[Queue::Export as usize]
            && block
                .code
                .get(index)
                .is_some_and(|item| item.instruction.info().format == Format::Vinterp);
        let mut useful = self.wait(wanted, target);
        if let Some(count) = useful.get(Counter::Export).filter(|_| waits_itself) {
            edits.immediates.push((index, count.into()));
            useful.0[Counter::Export as usize] = WaitCounts::NO_WAIT;
        }
        edits.inserted.extend(useful.instructions(target).into_iter().map(|wait| (index, wait)));
    }

    fn transfer(&mut self, block: &Block, edits: &mut Edits, target: Target) {
        let mut wanted = WaitCounts::NONE;
        for (index, Item { instruction, .. }) in block.code.iter().enumerate() {
            if instruction.opcode.has(Flags::WAIT) {
                edits.removed.push(index);
                wanted = wanted.and(WaitCounts::of(instruction, target));
                continue;
            }
            if !self.loads.is_empty() {
                wanted = wanted.and(self.needed(instruction, target));
            }
            let queue = Queue::of(instruction);
            if queue == Some(Queue::Store) && is_system_store(instruction, target) {
                wanted =
                    BEFORE_SYSTEM_STORE.iter().fold(wanted, |wait, &counter| wait.with(counter, 0));
            }
            if wanted != WaitCounts::NONE {
                self.settle(std::mem::take(&mut wanted), block, index, edits, target);
            }
            if let Some(queue) = queue {
                self.issue(instruction, queue, target);
                if instruction.info().format == Format::Flat {
                    self.issue(instruction, Queue::Flat, target);
                }
            }
        }
        if wanted != WaitCounts::NONE {
            self.settle(wanted, block, block.code.len(), edits, target);
        }
    }
}

const BEFORE_SYSTEM_STORE: [Counter; 5] =
    [Counter::VectorLoad, Counter::Sample, Counter::Bvh, Counter::Scalar, Counter::VectorStore];

fn is_system_store(instruction: &Instruction, target: Target) -> bool {
    target.has(Feature::CACHE_SCOPES)
        && instruction.opcode.has(Flags::STORE)
        && instruction.modifiers.has(Control::SCOPE_SYSTEM)
}

/// The waits that are in the code already are only requests: each is replaced by what it needs.
pub(super) fn insert(blocks: &mut [Block], contents: Contents, target: Target) {
    let mut start = Pending::default();
    start.is_busy[Queue::Store as usize] = contents.is_jumped_to();
    flow::solve_from(start, blocks, |block, pending: &mut Pending, edits| {
        pending.transfer(block, edits, target)
    });
}
