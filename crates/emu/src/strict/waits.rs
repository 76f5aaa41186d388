//! Every load takes as long as the wait counters allow.

use realgar_isa::{Counter, ExportTarget, Flags, Format, Instruction, Reg, Target, WaitCounts};

use super::Footprint;
use super::exports::PendingExports;
use crate::{Result, Stop};

/// Operations of one kind finish in order, except for scalar loads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Vector,
    Lds,
    Scalar,
    Parameter,
}

impl Queue {
    const ALL: [Self; 4] = [Self::Vector, Self::Lds, Self::Scalar, Self::Parameter];

    fn counter(self) -> Counter {
        match self {
            Self::Vector => Counter::VectorLoad,
            Self::Lds | Self::Scalar => Counter::Lds,
            Self::Parameter => Counter::Export,
        }
    }
}

/// For each queue, a count of operations.
type Tickets = [u64; Queue::ALL.len()];

/// The last load into a register, for each queue. A flat load is in two.
#[derive(Clone, Copy, Default)]
struct Pending {
    tickets: Tickets,
    lanes: u64,
    /// Samples and other loads are counted in order, but may overtake each other's writes.
    is_sample: bool,
}

#[derive(Clone)]
pub struct Waits {
    issued: Tickets,
    finished: Tickets,
    registers: Vec<Pending>,
    stores: u8,
    exports: PendingExports,
}

impl Default for Waits {
    fn default() -> Self {
        Self {
            issued: Tickets::default(),
            finished: Tickets::default(),
            registers: vec![Pending::default(); Reg::COUNT],
            stores: 0,
            exports: PendingExports::default(),
        }
    }
}

fn queues(instruction: &Instruction) -> &'static [Queue] {
    let returns = !instruction.definitions().is_empty();
    match instruction.info().format {
        Format::Smem if returns => &[Queue::Scalar],
        Format::Ds => &[Queue::Lds],
        Format::Ldsdir => &[Queue::Parameter],
        Format::Flat if returns => &[Queue::Vector, Queue::Lds],
        format if format.is_vector_memory() && returns => &[Queue::Vector],
        _ => &[],
    }
}

impl Waits {
    pub fn has_pending_stores(&self) -> bool {
        self.stores > 0
    }

    #[inline]
    fn is_pending(&self, reg: Reg, except: Option<Queue>) -> bool {
        let tickets = &self.registers[reg.index()].tickets;
        Queue::ALL.into_iter().fold(false, |any, queue| {
            any | (tickets[queue as usize] > self.finished[queue as usize])
                & (except != Some(queue))
        })
    }

    #[inline]
    pub fn check(&self, instruction: &Instruction, footprint: &Footprint, exec: u64) -> Result {
        self.exports.check(&footprint.writes)?;
        let any_pending = |all: &[Reg]| all.iter().any(|&reg| self.is_pending(reg, None));
        match self.issued != self.finished
            && (any_pending(&footprint.reads) || any_pending(&footprint.writes))
        {
            true => self.check_pending(instruction, footprint, exec),
            false => Ok(()),
        }
    }

    /// A load may still be written to one of the registers, which is not always a fault.
    #[cold]
    fn check_pending(&self, instruction: &Instruction, footprint: &Footprint, exec: u64) -> Result {
        let info = instruction.info();
        let crosses = info.flags.intersects(Flags::IGNORES_EXEC | Flags::PERMUTE);
        let stale = |&&reg: &&Reg| {
            let meets = crosses || reg.is_scalar() || self.registers[reg.index()].lanes & exec != 0;
            meets && self.is_pending(reg, None)
        };
        let overtaken = |&&reg: &&Reg| {
            let is_alike = self.registers[reg.index()].is_sample == info.has(Flags::SAMPLER);
            match *queues(instruction) {
                [own] if own != Queue::Scalar && is_alike => self.is_pending(reg, Some(own)),
                _ => self.is_pending(reg, None),
            }
        };
        let found = footprint.reads.iter().find(stale).or(footprint.writes.iter().find(overtaken));
        found.map_or(Ok(()), |&reg| Err(Stop::NotWaitedFor(reg)))
    }

    /// Takes note of what an instruction starts.
    pub fn start(
        &mut self,
        instruction: &Instruction,
        footprint: &Footprint,
        exec: u64,
        target: Target,
    ) {
        let info = instruction.info();
        // The hardware holds an operation back rather than let its counter overflow.
        let room = |counter| WaitCounts::NONE.with(counter, target.counter_max(counter));
        for &queue in queues(instruction) {
            self.issued[queue as usize] += 1;
            for &reg in &footprint.writes {
                let still = if self.is_pending(reg, None) { u64::MAX } else { 0 };
                let pending = &mut self.registers[reg.index()];
                pending.tickets[queue as usize] = self.issued[queue as usize];
                pending.lanes = pending.lanes & still | exec;
                pending.is_sample = info.has(Flags::SAMPLER);
            }
            self.wait(room(queue.counter()));
        }
        if info.format == Format::Exp
            && let Some(to) = ExportTarget::unpack(instruction.modifiers.immediate())
        {
            self.exports.issue(to, &footprint.reads);
            self.wait(room(Counter::Export));
        }
        let writes_memory = info.flags.intersects(Flags::STORE | Flags::ATOMIC);
        if writes_memory && info.format.is_vector_memory() && footprint.writes.is_empty() {
            self.stores = self.stores.saturating_add(1);
        }
    }

    pub fn wait(&mut self, counts: WaitCounts) {
        for queue in Queue::ALL {
            let left =
                counts.get(queue.counter()).filter(|&left| left == 0 || queue != Queue::Scalar);
            let sure =
                left.map_or(0, |left| self.issued[queue as usize].saturating_sub(left.into()));
            self.finished[queue as usize] = self.finished[queue as usize].max(sure);
        }
        self.stores = self.stores.min(counts.get(Counter::VectorStore).unwrap_or(u8::MAX));
        counts.get(Counter::Export).inspect(|&left| self.exports.wait(left));
    }
}
