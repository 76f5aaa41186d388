//! The model of time that scheduling, the statistics and the emulator share. It is not measured.

use crate::{Flags, Format, Opcode};

const VECTOR_LATENCY: u32 = 320;
const NEAR_LATENCY: u32 = 40;
const PARAMETER_LATENCY: u32 = 13;

impl Format {
    /// The cycles until the results of a load can be used.
    #[inline]
    pub fn latency(self) -> Option<u32> {
        match self {
            Self::Smem | Self::Ds => Some(NEAR_LATENCY),
            Self::Ldsdir => Some(PARAMETER_LATENCY),
            _ => self.is_vector_memory().then_some(VECTOR_LATENCY),
        }
    }
}

impl Opcode {
    #[inline]
    pub fn issue_cycles(self) -> u32 {
        match self {
            Self::s_delay_alu
            | Self::s_clause
            | Self::s_nop
            | Self::s_setprio
            | Self::s_set_inst_prefetch_distance => 0,
            _ if self.info().flags.intersects(Flags::TRANS | Flags::QUARTER) => 4,
            _ => 1,
        }
    }
}
