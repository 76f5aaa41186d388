//! A model of one wave's time: it issues in order, and stalls where it waits for memory.

use std::collections::VecDeque;

use realgar_isa::{Counter, Flags, Format, Instruction, Target, WaitCounts};

#[derive(Clone, Default)]
pub struct Clock {
    now: u64,
    /// When each load on each counter will finish.
    in_flight: [VecDeque<u64>; Counter::COUNT],
}

impl Clock {
    pub fn now(&self) -> u64 {
        self.now
    }

    #[inline]
    pub fn issue(&mut self, cycles: u64) {
        self.now += cycles;
    }

    pub fn wait(&mut self, wait: WaitCounts) {
        for counter in Counter::ALL {
            wait.get(counter).inspect(|&left| self.drain(counter, left));
        }
    }

    /// Starts the instruction's load, if it has one.
    #[inline]
    pub fn start(&mut self, instruction: &Instruction, target: Target) {
        let format = instruction.info().format;
        if let Some(latency) = format.latency()
            && (format == Format::Ds || !instruction.definitions().is_empty())
        {
            let counter = match format {
                Format::Ldsdir => Counter::Export,
                Format::Ds => Counter::Lds,
                Format::Smem => Counter::Scalar,
                _ if instruction.opcode.has(Flags::SAMPLER) => Counter::Sample,
                _ => Counter::VectorLoad,
            };
            let counter = target.counter(counter);
            self.drain(counter, target.counter_max(counter));
            self.in_flight[counter as usize].push_back(self.now + u64::from(latency));
        }
    }

    fn drain(&mut self, counter: Counter, left: u8) {
        let queue = &mut self.in_flight[counter as usize];
        let finished = queue.len().saturating_sub(left.into());
        self.now = queue.drain(..finished).fold(self.now, u64::max);
    }
}
