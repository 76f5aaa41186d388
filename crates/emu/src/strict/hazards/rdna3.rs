//! RDNA3: results that are read while they are on their way, and lane masks that are rewritten.

use realgar_isa::{Flags, Hazard, Opcode, ParameterLoad, Reg};

use super::{EXEC, Event, SGPRS_AND_VCC, VCC, refuse_if, uses_vgprs};
use crate::Result;

pub const HAZARDS: Hazard =
    Hazard::TRANSCENDENTAL_USE.union(Hazard::PARTIAL_FORWARDING).union(Hazard::LANE_MASK_WRITE);

/// The most vector instructions that can lie between a transcendental and a use that is too early.
const TRANS_SHADOW: u64 = 5;
/// Likewise between the two writes that are forwarded wrongly, and after the second.
const FORWARDING_GAP: u64 = 2;
const FORWARDING_SHADOW: u64 = 4;

/// When a VGPR was last written by the vector ALU, in counts of what had run by then.
#[derive(Clone, Copy, Default)]
struct Write {
    valu: u64,
    /// Zero unless the writer was a transcendental.
    trans: u64,
    exec_writes: u64,
}

#[derive(Clone)]
pub struct Tracker {
    valu: u64,
    trans: u64,
    exec_writes: u64,
    /// The count of vector instructions at the last transcendental.
    last_trans: u64,
    /// Results up to this count are sure to be in their registers.
    drained: u64,
    vgprs: Vec<Write>,
    /// Sets of scalar registers: read as a lane mask, and then rewritten by either ALU.
    read_as_mask: u128,
    rewritten: u128,
    rewritten_by_vector: u128,
}

impl Default for Tracker {
    fn default() -> Self {
        Self {
            valu: 0,
            trans: 0,
            exec_writes: 0,
            last_trans: 0,
            drained: 0,
            vgprs: vec![Write::default(); Reg::COUNT],
            read_as_mask: 0,
            rewritten: 0,
            rewritten_by_vector: 0,
        }
    }
}

impl Tracker {
    #[inline]
    pub fn check(&mut self, event: Event) -> Result {
        let Event { instruction, footprint, opcode, format, target, .. } = event;
        if target.has(Hazard::LANE_MASK_WRITE) {
            self.lane_masks(event)?;
        }
        match opcode {
            _ if format.is_valu() => self.vector(event)?,
            Opcode::lds_param_load
                if ParameterLoad::unpack(instruction.modifiers.immediate()).va_vdst != 0 => {}
            // These wait for all earlier vector results before they issue.
            _ if uses_vgprs(format) || event.dependencies().va_vdst == 0 => {
                self.drained = self.valu;
                self.rewritten_by_vector = 0;
            }
            _ => self.exec_writes += u64::from(footprint.scalar_writes & EXEC != 0),
        }
        Ok(())
    }

    #[inline]
    fn vector(&mut self, Event { instruction, footprint, target, .. }: Event) -> Result {
        let info = instruction.info();
        let in_flight = || {
            let writes = footprint.reads.iter().map(|reg| self.vgprs[reg.index()]);
            writes.filter(|write| write.valu > self.drained)
        };
        let too_early = |write: Write| {
            write.trans != 0
                && self.valu - write.valu <= TRANS_SHADOW
                && self.trans - write.trans <= 1
        };
        refuse_if(
            target.has(Hazard::TRANSCENDENTAL_USE)
                && self.last_trans > self.drained
                && in_flight().any(too_early),
            "a transcendental's result is read too early",
        )?;
        let straddles = |second: Write| {
            self.valu - second.valu <= FORWARDING_SHADOW
                && in_flight().any(|first| {
                    first.exec_writes < second.exec_writes
                        && second.valu - first.valu - 1 <= FORWARDING_GAP
                })
        };
        // LLVM does not count the halves of one operand as two sources.
        let has_two = || instruction.operands().iter().filter(|each| each.is_vgpr()).count() > 1;
        refuse_if(
            target.has(Hazard::PARTIAL_FORWARDING) && in_flight().any(straddles) && has_two(),
            "two sources were written on either side of a change of EXEC",
        )?;

        self.valu += 1;
        self.trans += u64::from(info.has(Flags::TRANS));
        self.last_trans = if info.has(Flags::TRANS) { self.valu } else { self.last_trans };
        let trans = if info.has(Flags::TRANS) { self.trans } else { 0 };
        for reg in footprint.writes.iter().filter(|reg| reg.is_vgpr()) {
            self.vgprs[reg.index()] =
                Write { valu: self.valu, trans, exec_writes: self.exec_writes };
        }
        Ok(())
    }

    fn lane_masks(&mut self, event: Event) -> Result {
        let Event { footprint, format, .. } = event;
        let reads = footprint.scalar_reads & SGPRS_AND_VCC;
        let writes = footprint.scalar_writes & SGPRS_AND_VCC;
        let stale = self.rewritten | if format.is_valu() { self.rewritten_by_vector } else { 0 };
        refuse_if(
            (format.is_valu() || format.is_salu()) && reads & stale != 0,
            "a lane mask is read again too soon after it was rewritten",
        )?;
        // Mesa relies on instructions that touch SGPRs to wait for the other ALU by themselves.
        let (counters, touched) = (event.dependencies(), reads | footprint.scalar_writes);
        if counters.sa_sdst == 0 || touched != 0 && (format.is_valu() || format.is_memory()) {
            self.rewritten = 0;
        }
        let by_scalar = if format.is_valu() { 0 } else { touched };
        if counters.va_sdst == 0 || by_scalar & !VCC != 0 {
            self.rewritten_by_vector &= VCC;
        }
        if counters.va_vcc == 0 || by_scalar & VCC != 0 || format.is_memory() {
            self.rewritten_by_vector &= !VCC;
        }
        if format.is_salu() {
            self.rewritten |= writes & self.read_as_mask;
            self.read_as_mask &= !self.rewritten;
        } else if format.is_valu() {
            // Any later vector read of a scalar register shows that the mask has been read.
            let earlier = if footprint.scalar_reads == 0 { self.read_as_mask } else { 0 };
            self.rewritten_by_vector |= writes & earlier;
            self.read_as_mask = (earlier | footprint.scalar_masks) & !writes;
        }
        Ok(())
    }
}
