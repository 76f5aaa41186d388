//! Dependencies that the hardware does not track, found in the instructions as they ran.

use realgar_isa::{
    DepCounters, Flags, Format, Hazard, Instruction, Message, Opcode, ParameterLoad, Reg, Target,
};

use super::Footprint;
use crate::{Result, Stop};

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
pub struct Hazards {
    valu: u64,
    trans: u64,
    exec_writes: u64,
    /// The count of vector instructions at the last transcendental.
    last_trans: u64,
    /// Results up to this count are sure to be in their registers.
    drained: u64,
    vgprs: Vec<Write>,
    /// Sets of scalar registers: read as a lane mask, and then rewritten by the scalar ALU.
    read_as_mask: u128,
    rewritten: u128,
    previous: Option<Opcode>,
    last_valu_wrote_exec: bool,
    released_vgprs: bool,
}

impl Default for Hazards {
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
            previous: None,
            last_valu_wrote_exec: false,
            released_vgprs: false,
        }
    }
}

fn refuse_if(happens: bool, what: &'static str) -> Result {
    if happens { Err(Stop::Hazard(what)) } else { Ok(()) }
}

/// The hazards that an instruction has by itself.
pub fn check_alone(instruction: &Instruction, target: Target) -> Result {
    let overlaps = instruction.info().has(Flags::EARLY_CLOBBER)
        && instruction.writes(target).take(1).any(|(result, width)| {
            // The addend may be the result itself.
            let mut factors = instruction.operands[..2].iter().filter_map(|each| each.reg());
            factors.any(|reg| (result..result.offset(width)).contains(&reg))
        });
    refuse_if(overlaps && target.has(Hazard::WIDE_MAD_OVERLAP), "a wide result overlaps a source")
}

fn scalar_set(regs: &[Reg]) -> u128 {
    let numbered = regs.iter().filter(|&&reg| reg <= Reg::VCC_HI);
    numbered.fold(0, |set, reg| set | 1 << reg.index())
}

impl Hazards {
    #[inline]
    pub fn check(
        &mut self,
        instruction: &Instruction,
        footprint: &Footprint,
        target: Target,
    ) -> Result {
        let (opcode, format) = (instruction.opcode, instruction.info().format);
        let immediate = instruction.modifiers.immediate();
        let is_vector = format.is_valu()
            || format.is_vector_memory()
            || matches!(format, Format::Ds | Format::Exp | Format::Ldsdir);
        refuse_if(is_vector && self.released_vgprs, "the VGPRs have been released")?;
        if target.has(Hazard::LANE_MASK_WRITE) {
            self.lane_masks(format, footprint)?;
        }
        match opcode {
            _ if format.is_valu() => self.vector(instruction, footprint, target)?,
            Opcode::lds_param_load if ParameterLoad::unpack(immediate).va_vdst != 0 => {}
            // These wait for all earlier vector results before they issue.
            _ if is_vector => self.drained = self.valu,
            Opcode::s_waitcnt_depctr => {
                let counters = DepCounters::unpack(immediate);
                self.drained = if counters.va_vdst == 0 { self.valu } else { self.drained };
                self.rewritten = if counters.sa_sdst == 0 { 0 } else { self.rewritten };
            }
            Opcode::s_sendmsg if immediate == Message::DeallocVgprs.pack() => {
                let bare =
                    target.has(Hazard::VGPR_RELEASE_NOP) && self.previous != Some(Opcode::s_nop);
                refuse_if(bare, "the release of the VGPRs has no s_nop before it")?;
                self.released_vgprs = true;
            }
            _ => {
                self.exec_writes += u64::from(footprint.writes.iter().any(|&reg| reg >= Reg::EXEC))
            }
        }
        self.previous = Some(opcode);
        Ok(())
    }

    fn vector(
        &mut self,
        instruction: &Instruction,
        footprint: &Footprint,
        target: Target,
    ) -> Result {
        let info = instruction.info();
        refuse_if(
            target.has(Hazard::CMPX_PERMLANE)
                && info.has(Flags::PERMUTE)
                && self.last_valu_wrote_exec,
            "a lane permutation directly follows v_cmpx",
        )?;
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
        if instruction.opcode != Opcode::v_nop {
            self.last_valu_wrote_exec = info.has(Flags::WRITES_EXEC);
        }
        Ok(())
    }

    fn lane_masks(&mut self, format: Format, footprint: &Footprint) -> Result {
        let reads = scalar_set(&footprint.reads);
        refuse_if(
            (format.is_valu() || format.is_salu()) && reads & self.rewritten != 0,
            "a lane mask is read again too soon after it was rewritten",
        )?;
        // Mesa relies on these to wait for the scalar ALU's writes by themselves.
        let touches_sgprs = reads != 0 || footprint.writes.iter().any(|reg| !reg.is_vgpr());
        if touches_sgprs && (format.is_valu() || format.is_memory()) {
            self.rewritten = 0;
        }
        if format.is_salu() {
            self.rewritten |= scalar_set(&footprint.writes) & self.read_as_mask;
            self.read_as_mask &= !self.rewritten;
        } else if format.is_valu() {
            // Any later vector read of a scalar register shows that the mask has been read.
            let masks = if reads == 0 { self.read_as_mask } else { scalar_set(&footprint.masks) };
            self.read_as_mask = masks & !scalar_set(&footprint.writes);
        }
        Ok(())
    }
}
