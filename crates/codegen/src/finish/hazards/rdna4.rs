//! Once RDNA4's vector ALU has read either SGPR of a pair, the hardware loses track of the ALUs'
//! writes to that pair for good. Their readers must wait for them.

use realgar_isa::{DepCounters, Format, Target};

use super::super::registers::{self, ALLOCATED, Scalars, VCC};
use super::{Cures, Item, State, Watch, wait};

const EVEN: Scalars = u128::MAX / 0b11;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Recent {
    untracked: Scalars,
    /// Those of them whose new value may not have arrived from each ALU.
    from_scalar: Scalars,
    from_vector: Scalars,
}

impl State for Recent {
    fn join(&mut self, other: &Self) -> bool {
        let joined = Self {
            untracked: self.untracked | other.untracked,
            from_scalar: self.from_scalar | other.from_scalar,
            from_vector: self.from_vector | other.from_vector,
        };
        std::mem::replace(self, joined) != joined
    }
}

fn whole_pairs(set: Scalars) -> Scalars {
    ((set | set >> 1) & EVEN) * 0b11
}

/// The halves of VCC have one counter, and are not told apart.
fn with_whole_vcc(set: Scalars) -> Scalars {
    set & ALLOCATED | if set & VCC == 0 { 0 } else { VCC }
}

impl Recent {
    /// Takes note of a wait for the vector ALU's writes of `read`, and gives it.
    fn await_vector(&mut self, read: Scalars) -> DepCounters {
        let mut counters = DepCounters::NONE;
        if read & VCC != 0 {
            (counters.va_vcc, self.from_vector) = (0, self.from_vector & !VCC);
        }
        if read & !VCC != 0 {
            (counters.va_sdst, self.from_vector) = (0, self.from_vector & VCC);
        }
        counters
    }
}

impl Watch for Recent {
    fn after_jump() -> Self {
        Self { untracked: ALLOCATED, ..Self::default() }
    }

    fn issue(&mut self, issue: &[Item], cures: &mut Cures, target: Target) {
        let format = issue[0].instruction.info().format;
        let is_vector = format.is_valu();
        if !is_vector && !format.is_salu() {
            // These wait for every earlier write of an SGPR by themselves.
            if format.has_descriptor() || format == Format::Smem {
                (self.from_scalar, self.from_vector) = (0, 0);
            }
            return;
        }
        let reads = issue.iter().map(|item| registers::scalar_reads(&item.instruction, target));
        let read = with_whole_vcc(reads.fold(0, |all, set| all | set));
        if read != 0 {
            let mut counters = DepCounters::NONE;
            if is_vector {
                counters = self.await_vector(read & self.from_vector);
                self.untracked |= whole_pairs(read);
            } else {
                // So does the scalar ALU, for the vector ALU's.
                self.await_vector(read & self.untracked);
            }
            if read & self.from_scalar != 0 {
                (counters.sa_sdst, self.from_scalar) = (0, 0);
            }
            if counters != DepCounters::NONE {
                cures.before(wait(counters));
            }
        }
        // Neither of a pair writes an SGPR.
        let written = with_whole_vcc(registers::scalar_writes(&issue[0].instruction, target));
        *(if is_vector { &mut self.from_vector } else { &mut self.from_scalar }) |=
            written & self.untracked;
    }
}
