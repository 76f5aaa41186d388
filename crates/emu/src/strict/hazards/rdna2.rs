//! RDNA2: a change of mode after a float atomic, which RDNA1 has too, and an address list after a
//! change of EXEC.

use realgar_isa::{Flags, Hazard, Opcode};

use super::{EXEC, Event, refuse_if};
use crate::Result;

pub const HAZARDS: Hazard = Hazard::FLOAT_ATOMIC_MODE.union(Hazard::EXEC_BEFORE_ADDRESS_LIST);

const ATOMIC_TO_MODE: u64 = 3;

#[derive(Clone, Default)]
pub struct Tracker {
    /// The wait states that the last float atomic still needs.
    atomic_shadow: u64,
    /// Whether the last instruction was a scalar write of EXEC that found it empty.
    follows_empty_exec: bool,
}

impl Tracker {
    pub fn check(&mut self, event: Event) -> Result {
        let Event { footprint, opcode, format, exec, target, .. } = event;
        refuse_if(
            opcode == Opcode::s_denorm_mode && self.atomic_shadow > 0,
            "the denormal mode changes too soon after a float atomic",
        )?;
        refuse_if(
            self.follows_empty_exec
                && exec != 0
                && event.list_dwords() > 1
                && target.has(Hazard::EXEC_BEFORE_ADDRESS_LIST),
            "a long address list directly follows the write that turns EXEC on",
        )?;
        self.follows_empty_exec =
            exec == 0 && format.is_salu() && footprint.scalar_writes & EXEC != 0;

        let name = opcode.name();
        let waits = || name.starts_with("s_wait") && opcode != Opcode::s_waitcnt_depctr;
        if format.is_vector_memory() && opcode.has(Flags::ATOMIC) && name.contains("_f") {
            self.atomic_shadow = ATOMIC_TO_MODE;
        } else if self.atomic_shadow > 0 {
            let passed = if format.is_valu() || waits() { u64::MAX } else { event.wait_states() };
            self.atomic_shadow = self.atomic_shadow.saturating_sub(passed);
        }
        Ok(())
    }
}
