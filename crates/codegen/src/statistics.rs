//! What a shader costs.

use realgar_isa::{Bundle, Counter, Flags, Format, Occupancy, Target, Usage, WaitCounts};

use crate::finish::Queue;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statistics {
    pub counts: Counts,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
    /// Bytes for each lane.
    pub scratch: u32,
    /// Those that register allocation added.
    pub copies: u32,
    pub usage: Usage,
    pub occupancy: Occupancy,
}

/// What can be read from the code alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// A dual-issue pair is one.
    pub instructions: u32,
    /// One more than the highest that is named, without VCC.
    pub sgprs: u32,
    pub vgprs: u32,
    pub valu: u32,
    pub salu: u32,
    pub vmem: u32,
    pub smem: u32,
    pub vopd: u32,
    pub branches: u32,
    /// The cycles that one wave takes to go once through all the code, stalling at each wait.
    pub latency: u32,
}

/// Counts instructions as they are encoded.
#[derive(Default)]
pub struct Tally {
    pub counts: Counts,
    /// When each operation on each counter will finish.
    in_flight: [Vec<u32>; Counter::COUNT],
}

impl Tally {
    pub fn add(&mut self, bundle: &Bundle, target: Target) {
        let (first, counts) = (&bundle.first, &mut self.counts);
        let (format, flags) = (first.info().format, first.info().flags);
        counts.instructions += 1;
        counts.valu += u32::from(format.is_valu());
        counts.salu += u32::from(format.is_salu());
        counts.vmem += u32::from(format.is_vector_memory());
        counts.smem += u32::from(format == Format::Smem);
        counts.vopd += u32::from(bundle.second.is_some());
        counts.branches += u32::from(flags.contains(Flags::BRANCH));
        for (reg, dwords) in
            bundle.iter().flat_map(|each| each.writes(target).chain(each.reads(target)))
        {
            if reg.is_vgpr() || reg.is_sgpr() {
                let count = if reg.is_vgpr() { &mut counts.vgprs } else { &mut counts.sgprs };
                *count = (*count).max(reg.number() + dwords);
            }
        }
        if flags.contains(Flags::WAIT) || format == Format::Vinterp {
            let wait = WaitCounts::of(first, target);
            for (queue, counter) in self.in_flight.iter_mut().zip(Counter::ALL) {
                let finished =
                    queue.len().saturating_sub(wait.get(counter).map_or(usize::MAX, usize::from));
                counts.latency = queue.drain(..finished).fold(counts.latency, u32::max);
            }
        }
        if let Some((latency, queue)) =
            format.latency().and_then(|latency| Some((latency, Queue::of(first)?)))
        {
            let counter = queue.counter(target);
            if counter != Counter::VectorStore {
                self.in_flight[counter as usize].push(counts.latency + latency);
            }
        }
        counts.latency += first.opcode.issue_cycles();
    }
}
