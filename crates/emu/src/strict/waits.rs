//! Every load takes as long as the wait counters allow.

use realgar_isa::{
    Control, Counter, ExportTarget, Feature, Flags, Format, Hazard, Instruction, Message, Opcode,
    Reg, Target, WaitCounts,
};

use super::Footprint;
use super::exports::PendingExports;
use crate::{Result, Stop};

/// Operations of one kind finish in order, except for scalar loads. Where samples, rays or stores
/// have no counter of their own, they are in the queue of loads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Load,
    Sample,
    Ray,
    Lds,
    Scalar,
    Parameter,
    Store,
}

impl Queue {
    const ALL: [Self; 7] = [
        Self::Load,
        Self::Sample,
        Self::Ray,
        Self::Lds,
        Self::Scalar,
        Self::Parameter,
        Self::Store,
    ];

    fn kind(self) -> Counter {
        match self {
            Self::Load => Counter::VectorLoad,
            Self::Sample => Counter::Sample,
            Self::Ray => Counter::Bvh,
            Self::Lds => Counter::Lds,
            Self::Scalar => Counter::Scalar,
            Self::Parameter => Counter::Export,
            Self::Store => Counter::VectorStore,
        }
    }

    /// The queue of an instruction. A flat one may be in that of LDS as well.
    fn of(instruction: &Instruction, target: Target) -> Option<Self> {
        let (opcode, returns) = (instruction.opcode, !instruction.definitions().is_empty());
        let vector = match opcode.format() {
            Format::Smem => return returns.then_some(Self::Scalar),
            Format::Ds => return Some(Self::Lds),
            Format::Ldsdir => return Some(Self::Parameter),
            format if !format.is_vector_memory() => return None,
            _ if let Some(own) = own_path(opcode) => own,
            _ if returns || opcode == Opcode::global_inv => Self::Load,
            _ if matches!(opcode, Opcode::global_wb | Opcode::global_wbinv) => Self::Store,
            _ if opcode.info().flags.intersects(Flags::STORE | Flags::ATOMIC) => Self::Store,
            _ => return None,
        };
        Some(if target.counter(vector.kind()) == vector.kind() { vector } else { Self::Load })
    }
}

/// The queue of a load that takes another path through the hardware than most.
fn own_path(opcode: Opcode) -> Option<Queue> {
    let is_sample = opcode.info().flags.intersects(Flags::SAMPLER | Flags::GATHER);
    is_sample.then_some(Queue::Sample).or(opcode.has(Flags::RAY).then_some(Queue::Ray))
}

/// For each queue, a count of operations.
type Tickets = [u64; Queue::ALL.len()];

/// An operation: its queue, and the count of that once it was issued.
type Ticket = (Queue, u64);

const FINISHED: Ticket = (Queue::Load, 0);

/// The last loads into a register.
#[derive(Clone, Copy)]
struct Pending {
    /// Those of different queues may be under way in different lanes, and a flat load has two.
    tickets: Tickets,
    lanes: u64,
    /// Loads on different paths may overtake each other's writes, even if counted in order.
    path: Option<Queue>,
    /// Whether it fills only half of the register.
    is_half: bool,
}

#[derive(Clone)]
pub struct Waits {
    target: Target,
    issued: Tickets,
    finished: Tickets,
    /// Whether any load into a register may be under way.
    is_loading: bool,
    last_loads: Tickets,
    registers: Vec<Pending>,
    last_store: Ticket,
    last_scratch_store: Ticket,
    exports: PendingExports,
}

impl Waits {
    pub fn new(target: Target) -> Self {
        let tickets = Tickets::default();
        let nothing = Pending { tickets, lanes: 0, path: None, is_half: false };
        Self {
            target,
            issued: tickets,
            finished: tickets,
            is_loading: false,
            last_loads: tickets,
            registers: vec![nothing; Reg::COUNT],
            last_store: FINISHED,
            last_scratch_store: FINISHED,
            exports: PendingExports::default(),
        }
    }

    pub fn has_pending_stores(&self) -> bool {
        self.is_under_way(self.last_store)
    }

    fn is_under_way(&self, (queue, count): Ticket) -> bool {
        count > self.finished[queue as usize]
    }

    #[inline]
    fn any_pending(&self, tickets: &Tickets, except: Option<Queue>) -> bool {
        Queue::ALL.into_iter().filter(|&queue| queue != Queue::Store).fold(false, |any, queue| {
            any | (tickets[queue as usize] > self.finished[queue as usize])
                & (except != Some(queue))
        })
    }

    #[inline]
    fn is_pending(&self, reg: Reg, except: Option<Queue>) -> bool {
        self.any_pending(&self.registers[reg.index()].tickets, except)
    }

    #[inline]
    pub fn check(&self, instruction: &Instruction, footprint: &Footprint, exec: u64) -> Result {
        self.exports.check(&footprint.writes)?;
        let any_pending = |all: &[Reg]| all.iter().any(|&reg| self.is_pending(reg, None));
        match self.is_loading && (any_pending(&footprint.reads) || any_pending(&footprint.writes)) {
            true => self.check_pending(instruction, footprint, exec),
            false => Ok(()),
        }
    }

    /// `reg` is about to be read in `lanes`.
    pub fn check_read(&self, reg: Reg, lanes: u64) -> Result {
        let meets = reg.is_scalar() || self.registers[reg.index()].lanes & lanes != 0;
        if meets && self.is_pending(reg, None) { Err(Stop::NotWaitedFor(reg)) } else { Ok(()) }
    }

    /// A load may still be written to one of the registers, which is not always a fault.
    #[cold]
    fn check_pending(&self, instruction: &Instruction, footprint: &Footprint, exec: u64) -> Result {
        let info = instruction.info();
        let crosses = info.flags.intersects(Flags::IGNORES_EXEC | Flags::PERMUTE);
        let lanes = if crosses { u64::MAX } else { exec };
        footprint.reads.iter().try_for_each(|&reg| self.check_read(reg, lanes))?;
        let own = Queue::of(instruction, self.target).filter(|&own| own != Queue::Scalar);
        let overtaken = |&&reg: &&Reg| {
            let earlier = &self.registers[reg.index()];
            let is_apart = reg.is_vgpr() && earlier.lanes & lanes == 0;
            let is_ordered = !info.format.is_vector_memory()
                || !self.target.has(Hazard::UNORDERED_LOAD_WRITES)
                || is_apart
                || earlier.is_half && info.has(Flags::TIED);
            let follows = earlier.path == own_path(instruction.opcode) && is_ordered;
            (!is_apart || self.target.has(Hazard::LOAD_WRITES_INACTIVE_LANES))
                && self.is_pending(reg, own.filter(|_| follows))
        };
        footprint.writes.iter().find(overtaken).map_or(Ok(()), |&reg| Err(Stop::NotWaitedFor(reg)))
    }

    /// The waits that a message needs before it.
    pub fn check_message(&self, instruction: &Instruction) -> Result {
        let releases = instruction.modifiers.immediate() == Message::DeallocVgprs.pack();
        let is_early = releases
            && self.target.has(Feature::EARLY_VGPR_RELEASE)
            && self.is_under_way(self.last_scratch_store);
        super::refuse_if(is_early, "the VGPRs are released before scratch memory is written")
    }

    /// Takes note of what an instruction starts.
    pub fn start(
        &mut self,
        instruction: &Instruction,
        footprint: &Footprint,
        exec: u64,
        is_flat_in_lds: bool,
    ) -> Result {
        let (info, own) = (instruction.info(), Queue::of(instruction, self.target));
        if info.has(Flags::STORE) && instruction.modifiers.has(Control::SCOPE_SYSTEM) {
            let mut awaited =
                [Queue::Load, Queue::Sample, Queue::Ray, Queue::Scalar, Queue::Store].into_iter();
            super::refuse_if(
                awaited.any(|queue| self.is_under_way((queue, self.issued[queue as usize]))),
                "a store at system scope does not wait for earlier accesses",
            )?;
        }
        for queue in own.into_iter().chain(is_flat_in_lds.then_some(Queue::Lds)) {
            self.issued[queue as usize] += 1;
            let count = self.issued[queue as usize];
            for &reg in &footprint.writes {
                let still = if self.is_pending(reg, None) { u64::MAX } else { 0 };
                let pending = &mut self.registers[reg.index()];
                pending.tickets[queue as usize] = count;
                pending.lanes = pending.lanes & still | exec;
                pending.path = own_path(instruction.opcode);
                pending.is_half = info.has(Flags::TIED);
                self.last_loads[queue as usize] = count;
            }
            let stores = info.flags.intersects(Flags::STORE | Flags::ATOMIC);
            if stores && queue != Queue::Lds && footprint.writes.is_empty() {
                self.last_store = (queue, count);
                if info.format == Format::Scratch {
                    self.last_scratch_store = self.last_store;
                }
            }
            self.make_room(queue.kind());
        }
        if info.format == Format::Exp
            && let Some(to) = ExportTarget::unpack(instruction.modifiers.immediate())
        {
            self.exports.issue(to, &footprint.reads);
            self.make_room(Counter::Export);
        }
        Ok(())
    }

    /// The hardware holds an operation back rather than let its counter overflow.
    fn make_room(&mut self, kind: Counter) {
        self.wait(WaitCounts::NONE.with(self.target.counter(kind), self.target.counter_max(kind)));
    }

    pub fn wait(&mut self, counts: WaitCounts) {
        for queue in Queue::ALL {
            let left = counts.get(self.target.counter(queue.kind()));
            let left = left.filter(|&left| left == 0 || queue != Queue::Scalar);
            let sure =
                left.map_or(0, |left| self.issued[queue as usize].saturating_sub(left.into()));
            self.finished[queue as usize] = self.finished[queue as usize].max(sure);
        }
        self.is_loading = self.any_pending(&self.last_loads, None);
        counts.get(Counter::Export).inspect(|&left| self.exports.wait(left));
    }
}
