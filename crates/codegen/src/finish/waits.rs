//! Waits for each load as late, and for as little, as is sound.
//!
//! Operations of one kind finish in order, so a wait can let the later ones of that kind stand.
//! Scalar loads do not, and nor do exports. An export is waited for by whatever overwrites its
//! sources, or EXEC.

use realgar_isa::{Counter, Flags, Format, Instruction, Opcode, Reg, Target, WaitCounts};

use super::Block;
use super::flow::{self, Edits, State};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Vector,
    Sample,
    Lds,
    Scalar,
    Parameter,
    Export,
    Store,
}

impl Queue {
    const ALL: [Self; 7] = {
        use Queue::*;
        [Vector, Sample, Lds, Scalar, Parameter, Export, Store]
    };

    fn counter(self) -> Counter {
        match self {
            Self::Vector | Self::Sample => Counter::VectorLoad,
            Self::Lds | Self::Scalar => Counter::Lds,
            Self::Parameter | Self::Export => Counter::Export,
            Self::Store => Counter::VectorStore,
        }
    }

    fn is_in_order(self) -> bool {
        !matches!(self, Self::Scalar | Self::Export)
    }
}

/// The registers of a load, or of an export, that may not have finished.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Load {
    first: Reg,
    dwords: u32,
    queue: Queue,
    /// The fewest operations that have followed it in its queue.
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

fn queue_of(instruction: &Instruction) -> Option<Queue> {
    match instruction.info().format {
        Format::Smem => Some(Queue::Scalar),
        Format::Ds => Some(Queue::Lds),
        Format::Ldsdir => Some(Queue::Parameter),
        Format::Exp => Some(Queue::Export),
        _ if instruction.opcode.has(Flags::MESSAGE) => Some(Queue::Scalar),
        _ if instruction.opcode.has(Flags::SAMPLER) => Some(Queue::Sample),
        format if !format.is_vector_memory() || instruction.operands().is_empty() => None,
        _ if instruction.definitions().is_empty() => Some(Queue::Store),
        _ => Some(Queue::Vector),
    }
}

impl Pending {
    fn needed(&self, instruction: &Instruction, target: Target) -> WaitCounts {
        let mut wait = WaitCounts::NONE;
        let is_busy = |queue: Queue| self.is_busy[queue as usize];
        let mut touch = |(first, dwords): (Reg, u32), writes: bool| {
            let (start, end) = (first.index(), first.index() + dwords as usize);
            for load in self.loads.iter().filter(|load| {
                load.first.index() < end && start < load.first.index() + load.dwords as usize
            }) {
                let count = match load.queue {
                    Queue::Vector | Queue::Sample
                        if writes && queue_of(instruction) == Some(load.queue) =>
                    {
                        continue;
                    }
                    Queue::Export if !writes => continue,
                    Queue::Lds if is_busy(Queue::Scalar) => 0,
                    Queue::Parameter if is_busy(Queue::Export) => 0,
                    _ => load.later,
                };
                wait = wait.with(load.queue.counter(), count);
            }
        };
        instruction.reads(target).for_each(|read| touch(read, false));
        instruction.writes(target).for_each(|write| touch(write, true));
        if instruction.opcode.has(Flags::WRITES_EXEC) {
            touch((Reg::EXEC, 1), true);
        }
        wait
    }

    /// Takes note of a wait, and gives the part of it that may have anything to wait for.
    fn wait(&mut self, wait: WaitCounts) -> WaitCounts {
        let mut useful = WaitCounts::NONE;
        for (queue, counter) in Queue::ALL.map(|queue| (queue, queue.counter())) {
            let Some(count) = wait.get(counter).filter(|_| self.is_busy[queue as usize]) else {
                continue;
            };
            self.loads.retain(|load| load.queue != queue || load.later < count);
            self.is_busy[queue as usize] = count > 0;
            useful = useful.with(counter, count);
        }
        useful
    }

    fn issue(&mut self, instruction: &Instruction, queue: Queue, target: Target) {
        self.is_busy[queue as usize] = true;
        // The largest value of a counter means no wait.
        let most = target.counter_max(queue.counter()) - 1;
        for load in self.loads.iter_mut().filter(|load| load.queue == queue && queue.is_in_order())
        {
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

    fn transfer(&mut self, block: &Block, edits: &mut Edits, target: Target) {
        for (index, item) in block.code.iter().enumerate() {
            let instruction = &item.instruction;
            let wanted = match instruction.opcode {
                Opcode::s_waitcnt => {
                    edits.removed.push(index);
                    WaitCounts::unpack(instruction.modifiers.immediate(), target)
                }
                Opcode::s_waitcnt_vscnt => {
                    let was_busy = std::mem::take(&mut self.is_busy[Queue::Store as usize]);
                    edits.removed.extend((!was_busy).then_some(index));
                    continue;
                }
                _ if self.loads.is_empty() => WaitCounts::NONE,
                _ => self.needed(instruction, target),
            };
            if wanted != WaitCounts::NONE {
                // An interpolation can wait for its parameter by itself.
                let waits_itself = instruction.info().format == Format::Vinterp
                    && !self.is_busy[Queue::Export as usize];
                let mut useful = self.wait(wanted);
                if let Some(count) = useful.get(Counter::Export).filter(|_| waits_itself) {
                    edits.immediates.push((index, count.into()));
                    useful.0[Counter::Export as usize] = WaitCounts::NO_WAIT;
                }
                let useful = Some(useful).filter(|&wait| wait != WaitCounts::NONE);
                edits.inserted.extend(useful.map(|wait| {
                    (index, Instruction::with_immediate(Opcode::s_waitcnt, wait.pack(target)))
                }));
            }
            queue_of(instruction).inspect(|&queue| self.issue(instruction, queue, target));
        }
    }
}

/// The waits that are in the code already are only requests: each is replaced by what it needs.
pub(super) fn insert(blocks: &mut [Block], target: Target) {
    flow::solve(blocks, |block, pending: &mut Pending, edits| {
        pending.transfer(block, edits, target)
    });
}
