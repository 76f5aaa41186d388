//! A model of one wave's time: it issues in order, and stalls where it waits for memory.

use std::collections::VecDeque;

use realgar_isa::{Counter, Format, Instruction, Opcode, Target, WaitCounts};

#[derive(Clone, Default)]
pub struct Clock {
    pub now: u64,
    /// When each operation on the vector counter, and on the other, will finish.
    in_flight: [VecDeque<u64>; 2],
}

impl Clock {
    /// Starts or waits for memory operations. The cycles of issuing are not counted here.
    #[inline]
    pub fn record(&mut self, instruction: &Instruction, target: Target) {
        let info = instruction.info();
        if instruction.opcode == Opcode::s_waitcnt {
            let wait = WaitCounts::unpack(instruction.modifiers.immediate(), target);
            for (queue, counter) in
                [Counter::VectorLoad, Counter::LdsAndScalar].into_iter().enumerate()
            {
                self.drain(queue, wait.get(counter).unwrap_or(u8::MAX));
            }
        }
        if let Some(latency) = info.format.latency()
            && (info.format == Format::Ds || !instruction.definitions().is_empty())
        {
            let queue = usize::from(!info.format.is_vector_memory());
            self.drain(queue, target.counter_max(Counter::VectorLoad));
            self.in_flight[queue].push_back(self.now + u64::from(latency));
        }
    }

    fn drain(&mut self, queue: usize, left: u8) {
        let finished = self.in_flight[queue].len().saturating_sub(left.into());
        self.now = self.in_flight[queue].drain(..finished).fold(self.now, u64::max);
    }
}
