//! RDNA4: once the vector ALU has read a pair of SGPRs, later writes of it are not tracked.

use realgar_isa::{Flags, Format, Opcode};

use super::{Event, SGPRS_AND_VCC, VCC, refuse_if};
use crate::Result;

/// After this many further scalar instructions, a result of the scalar ALU is sure to be there.
const SCALAR_SHADOW: usize = 10;
const EVEN: u128 = u128::MAX / 3;

/// All of these are sets of scalar registers.
#[derive(Clone, Default)]
pub struct Tracker {
    untracked: u128,
    /// What each of the last scalar instructions wrote of those, in a ring.
    by_scalar_alu: [u128; SCALAR_SHADOW],
    next: usize,
    by_vector_alu: u128,
}

impl Tracker {
    pub fn check(&mut self, event: Event) -> Result {
        let Event { footprint, opcode, format, .. } = event;
        let reads = footprint.scalar_reads & SGPRS_AND_VCC;
        let writes = footprint.scalar_writes & SGPRS_AND_VCC;
        if reads != 0 && (format.is_valu() || format.is_salu()) {
            refuse_if(
                self.by_scalar_alu.iter().any(|written| written & reads != 0),
                "an SGPR that the vector ALU has read is read too soon after a scalar write",
            )?;
        }
        if format.is_valu() {
            refuse_if(
                self.by_vector_alu & reads != 0,
                "an SGPR that the vector ALU has read is read too soon after a vector write",
            )?;
            let pairs = (reads | reads >> 1) & EVEN;
            self.untracked |= pairs | pairs << 1;
            self.by_vector_alu |= writes & self.untracked;
        } else if format.is_salu() {
            self.by_scalar_alu[self.next] = writes & self.untracked;
            self.next = (self.next + 1) % SCALAR_SHADOW;
        }

        // Besides the explicit waits, these are what Mesa and LLVM rely on instructions to do.
        let (counters, touched) =
            (event.dependencies(), if format.is_valu() { 0 } else { reads | writes });
        let waits_for_all = format.is_vector_memory() || format == Format::Smem;
        if waits_for_all || counters.va_sdst == 0 || touched & !VCC != 0 {
            self.by_vector_alu &= VCC;
        }
        if waits_for_all || counters.va_vcc == 0 || touched & VCC != 0 {
            self.by_vector_alu &= !VCC;
        }
        let tests = opcode.has(Flags::BRANCH)
            && opcode != Opcode::s_branch
            && !opcode.has(Flags::READS_EXEC);
        if waits_for_all || counters.sa_sdst == 0 || tests || format.is_valu() && writes != 0 {
            self.by_scalar_alu = [0; SCALAR_SHADOW];
        }
        Ok(())
    }
}
