//! The first RDNA GPUs: units that overwrite what others have yet to read, and address lists.

use realgar_isa::Opcode::*;
use realgar_isa::{Counter, Flags, Format, Hazard, WaitCounts};

use super::{EXEC, Event, M0, refuse_if};
use crate::Result;

pub const HAZARDS: Hazard = Hazard::VECTOR_MEMORY_SGPR_READ
    .union(Hazard::SCALAR_MEMORY_SGPR_READ)
    .union(Hazard::EXEC_READ)
    .union(Hazard::LDS_BRANCH_VECTOR_MEMORY)
    .union(Hazard::ADDRESS_LIST_NEIGHBOURS);

/// The bits of a buffer's offset that a long address list before it spoils.
const SPOILT_OFFSET: i32 = 0b110;
const CLAUSE_LENGTH: u16 = 0x3f;
const READERS: [Counter; 3] = [Counter::VectorLoad, Counter::VectorStore, Counter::Lds];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Lds,
    VectorMemory,
}

#[derive(Clone, Default)]
pub struct Tracker {
    /// Sets of scalar registers that may not have been read yet: by each of [`READERS`], and by
    /// scalar loads.
    read_by_vector_memory: [u128; READERS.len()],
    read_by_scalar_memory: u128,
    is_exec_read: bool,
    /// The unit of the last access, and whether a branch has come since.
    last_access: Option<(Unit, bool)>,
    follows_long_list: bool,
    follows_writelane: bool,
    left_in_clause: u16,
}

impl Tracker {
    pub fn check(&mut self, event: Event) -> Result {
        let wait = WaitCounts::of(event.instruction, event.target);
        self.vector_memory_reads(event, wait)?;
        self.scalar_memory_reads(event, wait)?;
        self.exec_reads(event)?;
        self.accesses_across_branches(event, wait)?;
        self.address_lists(event)
    }

    fn vector_memory_reads(&mut self, event: Event, wait: WaitCounts) -> Result {
        let Event { footprint, format, opcode, .. } = event;
        if format.is_vector_memory() || format == Format::Ds {
            let reader =
                if format == Format::Ds { 2 } else { usize::from(footprint.writes.is_empty()) };
            let m0 = if opcode.has(Flags::READS_M0) { M0 } else { 0 };
            let exec = if opcode.has(Flags::READS_EXEC) { EXEC } else { 0 };
            self.read_by_vector_memory[reader] |= footprint.scalar_reads | m0 | exec;
            return Ok(());
        }
        let ends_all = format.is_valu() || event.dependencies().vm_vsrc == 0;
        for (read, counter) in self.read_by_vector_memory.iter_mut().zip(READERS) {
            *read = if ends_all || wait.get(counter) == Some(0) { 0 } else { *read };
        }
        refuse_if(
            self.read_by_vector_memory.iter().any(|read| read & footprint.scalar_writes != 0),
            "a scalar register is overwritten before vector memory or LDS has read it",
        )
    }

    fn scalar_memory_reads(&mut self, event: Event, wait: WaitCounts) -> Result {
        let Event { footprint, format, opcode, .. } = event;
        let computes = format.is_salu() && !opcode.name().starts_with("s_wait");
        if format == Format::Smem {
            self.read_by_scalar_memory |= footprint.scalar_reads;
        } else if computes || wait.get(Counter::Lds) == Some(0) {
            self.read_by_scalar_memory = 0;
        }
        refuse_if(
            format.is_valu() && footprint.scalar_writes & self.read_by_scalar_memory != 0,
            "the vector ALU overwrites an SGPR before a scalar load has read it",
        )
    }

    fn exec_reads(&mut self, event: Event) -> Result {
        let Event { instruction, footprint, format, opcode, .. } = event;
        if !format.is_valu() {
            let reads = footprint.scalar_reads & EXEC != 0 || opcode.has(Flags::SAVES_EXEC);
            self.is_exec_read = reads || self.is_exec_read && event.dependencies().sa_sdst != 0;
            return Ok(());
        }
        refuse_if(
            self.is_exec_read && footprint.scalar_writes & EXEC != 0,
            "the vector ALU overwrites EXEC before the scalar unit has read it",
        )?;
        self.is_exec_read &= !instruction.definitions().iter().any(|reg| reg.is_scalar());
        Ok(())
    }

    fn accesses_across_branches(&mut self, event: Event, wait: WaitCounts) -> Result {
        let unit = match event.format {
            Format::Ds => Unit::Lds,
            format if format.is_vector_memory() && format != Format::Flat => Unit::VectorMemory,
            _ => {
                if wait.get(Counter::VectorStore) == Some(0) {
                    self.last_access = None;
                } else if let Some((_, has_branched)) = &mut self.last_access {
                    *has_branched |= event.opcode.has(Flags::BRANCH) && event.opcode != s_call_b64;
                }
                return Ok(());
            }
        };
        let last = self.last_access.replace((unit, false));
        refuse_if(
            last.is_some_and(|(other, has_branched)| has_branched && other != unit),
            "LDS and vector memory have a branch between them, and no wait for stores",
        )
    }

    fn address_lists(&mut self, event: Event) -> Result {
        let (modifiers, dwords) = (event.instruction.modifiers, event.list_dwords());
        let is_buffer = matches!(event.format, Format::Mubuf | Format::Mtbuf);
        refuse_if(
            self.follows_long_list && is_buffer && modifiers.offset & SPOILT_OFFSET != 0,
            "a long address list spoils the offset of the next buffer instruction",
        )?;
        refuse_if(dwords > 0 && self.follows_writelane, "an address list follows v_writelane")?;
        refuse_if(dwords > 0 && self.left_in_clause > 0, "an address list is inside a clause")?;
        self.follows_long_list = dwords > 1;
        self.follows_writelane = event.opcode == v_writelane_b32;
        self.left_in_clause = match event.opcode {
            s_clause => (modifiers.immediate() & CLAUSE_LENGTH) + 1,
            _ => self.left_in_clause.saturating_sub(1),
        };
        Ok(())
    }
}
