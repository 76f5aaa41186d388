//! Every load takes as long as the wait counters allow.

use realgar_isa::{Counter, Flags, Format, Instruction, Opcode, Reg, Target, WaitCounts};

use super::Footprint;
use crate::{Result, Stop};

/// Operations of one kind finish in order, except for scalar loads.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Queue {
    #[default]
    Vector,
    Lds,
    Scalar,
}

/// The last load into a register, for each queue. A flat load is in two.
#[derive(Clone, Copy, Default)]
struct Pending {
    tickets: [u64; 3],
    lanes: u64,
}

#[derive(Clone)]
pub struct Waits {
    issued: [u64; 3],
    finished: [u64; 3],
    registers: Vec<Pending>,
}

impl Default for Waits {
    fn default() -> Self {
        Self { issued: [0; 3], finished: [0; 3], registers: vec![Pending::default(); Reg::COUNT] }
    }
}

fn queues(instruction: &Instruction) -> &'static [Queue] {
    let returns = !instruction.definitions().is_empty();
    match instruction.info().format {
        Format::Smem if returns => &[Queue::Scalar],
        Format::Ds => &[Queue::Lds],
        Format::Flat if returns => &[Queue::Vector, Queue::Lds],
        format if format.is_vector_memory() && returns => &[Queue::Vector],
        _ => &[],
    }
}

impl Waits {
    fn is_pending(&self, reg: Reg, except: &[Queue]) -> bool {
        let tickets = self.registers[reg.index()].tickets;
        [Queue::Vector, Queue::Lds, Queue::Scalar].into_iter().any(|queue| {
            tickets[queue as usize] > self.finished[queue as usize] && except != [queue]
        })
    }

    #[inline]
    pub fn check(&self, instruction: &Instruction, footprint: &Footprint, exec: u64) -> Result {
        let is_awaited = |reg: &Reg| {
            let [vector, lds, scalar] = self.registers[reg.index()].tickets;
            (vector > self.finished[0]) | (lds > self.finished[1]) | (scalar > self.finished[2])
        };
        match footprint.reads.iter().any(is_awaited) || footprint.writes.iter().any(is_awaited) {
            true => self.check_awaited(instruction, footprint, exec),
            false => Ok(()),
        }
    }

    /// A load may still be written to one of the registers, which is not always a fault.
    #[cold]
    fn check_awaited(&self, instruction: &Instruction, footprint: &Footprint, exec: u64) -> Result {
        let crosses = instruction.info().flags.intersects(Flags::IGNORES_EXEC | Flags::PERMUTE);
        let stale = |&&reg: &&Reg| {
            let meets = crosses || reg.is_scalar() || self.registers[reg.index()].lanes & exec != 0;
            meets && self.is_pending(reg, &[])
        };
        let own = queues(instruction);
        let ordered = if own == [Queue::Scalar] { &[] } else { own };
        let overtaken = |&&reg: &&Reg| self.is_pending(reg, ordered);
        let found = footprint.reads.iter().find(stale).or(footprint.writes.iter().find(overtaken));
        found.map_or(Ok(()), |&reg| Err(Stop::NotWaitedFor(reg)))
    }

    pub fn record(
        &mut self,
        instruction: &Instruction,
        footprint: &Footprint,
        exec: u64,
        target: Target,
    ) {
        for &queue in queues(instruction) {
            self.issued[queue as usize] += 1;
            for &reg in &footprint.writes {
                let still = if self.is_pending(reg, &[]) { u64::MAX } else { 0 };
                let pending = &mut self.registers[reg.index()];
                pending.tickets[queue as usize] = self.issued[queue as usize];
                pending.lanes = pending.lanes & still | exec;
            }
            // The hardware holds an operation back rather than let its counter overflow.
            let counter =
                if queue == Queue::Vector { Counter::VectorLoad } else { Counter::LdsAndScalar };
            self.wait(WaitCounts::NONE.with(counter, target.counter_max(counter)));
        }
        let immediate = instruction.modifiers.immediate();
        let only = |counter| WaitCounts::NONE.with(counter, immediate as u8);
        match instruction.opcode {
            Opcode::s_waitcnt => self.wait(WaitCounts::unpack(immediate, target)),
            Opcode::s_waitcnt_vmcnt => self.wait(only(Counter::VectorLoad)),
            Opcode::s_waitcnt_lgkmcnt => self.wait(only(Counter::LdsAndScalar)),
            Opcode::s_wait_idle => self.finished = self.issued,
            _ => {}
        }
    }

    fn wait(&mut self, counts: WaitCounts) {
        let shared = counts.get(Counter::LdsAndScalar);
        let left = [counts.get(Counter::VectorLoad), shared, shared.filter(|&count| count == 0)];
        for (queue, left) in left.into_iter().enumerate() {
            let sure = left.map_or(0, |left| self.issued[queue].saturating_sub(left.into()));
            self.finished[queue] = self.finished[queue].max(sure);
        }
    }
}
