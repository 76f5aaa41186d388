//! Dependencies that the hardware does not track, found in the instructions as they ran.
//!
//! Each file follows the hazards that one kind of GPU brought. A wave has the trackers of those
//! that its GPU has.

mod alone;
mod gcn;
mod rdna1;
mod rdna2;
mod rdna3;
mod rdna4;

pub use alone::check_alone;
use realgar_isa::{
    DepCounters, Feature, Flags, Format, Hazard, Instruction, Message, Opcode, Reg, Target,
};

use super::{Footprint, refuse_if};
use crate::Result;

/// Sets of scalar registers, as a [`Footprint`] has them.
const VCC: u128 = 0b11 << Reg::VCC.index();
const SGPRS_AND_VCC: u128 = (1 << Reg::TTMP0.index()) - 1;
const M0: u128 = 1 << Reg::M0.index();
const EXEC: u128 = 0b11 << Reg::EXEC.index();

/// An instruction that is about to run.
#[derive(Clone, Copy)]
struct Event<'a> {
    instruction: &'a Instruction,
    footprint: &'a Footprint,
    opcode: Opcode,
    format: Format,
    exec: u64,
    target: Target,
}

impl Event<'_> {
    fn wait_states(self) -> u64 {
        let is_nop = self.opcode == Opcode::s_nop;
        1 + if is_nop { u64::from(self.instruction.modifiers.immediate() & 0xf) } else { 0 }
    }

    /// What it waits for, if it is `s_waitcnt_depctr`.
    fn dependencies(self) -> DepCounters {
        match self.opcode {
            Opcode::s_waitcnt_depctr => DepCounters::unpack(self.instruction.modifiers.immediate()),
            _ => DepCounters::NONE,
        }
    }

    /// The dwords by which an address list makes an image instruction longer.
    fn list_dwords(self) -> u32 {
        let listed = self.instruction.operands.iter().find_map(|operand| match operand {
            realgar_isa::Operand::List(list) => Some(list.count() - 1),
            _ => None,
        });
        listed.unwrap_or(0).div_ceil(4)
    }
}

#[derive(Clone, Default)]
pub struct Hazards {
    gcn: Option<Box<gcn::Tracker>>,
    rdna1: Option<rdna1::Tracker>,
    rdna2: Option<rdna2::Tracker>,
    rdna3: Option<rdna3::Tracker>,
    rdna4: Option<rdna4::Tracker>,
    previous: Option<Opcode>,
    last_valu_wrote_exec: bool,
    released_vgprs: bool,
}

impl Hazards {
    pub fn new(target: Target) -> Self {
        fn if_any<T: Default>(target: Target, hazards: Hazard) -> Option<T> {
            hazards.iter().any(|hazard| target.has(hazard)).then(T::default)
        }
        Self {
            gcn: if_any(target, Hazard::WAIT_STATES),
            rdna1: if_any(target, rdna1::HAZARDS),
            rdna2: if_any(target, rdna2::HAZARDS),
            rdna3: if_any(target, rdna3::HAZARDS),
            rdna4: if_any(target, Hazard::SGPR_READ_TRACKING),
            ..Self::default()
        }
    }

    #[inline]
    pub fn check(
        &mut self,
        instruction: &Instruction,
        footprint: &Footprint,
        exec: u64,
        target: Target,
    ) -> Result {
        let (opcode, format) = (instruction.opcode, instruction.info().format);
        let event = Event { instruction, footprint, opcode, format, exec, target };
        self.check_common(event)?;
        self.gcn.as_mut().map_or(Ok(()), |tracker| tracker.check(event))?;
        self.rdna1.as_mut().map_or(Ok(()), |tracker| tracker.check(event))?;
        self.rdna2.as_mut().map_or(Ok(()), |tracker| tracker.check(event))?;
        self.rdna3.as_mut().map_or(Ok(()), |tracker| tracker.check(event))?;
        self.rdna4.as_mut().map_or(Ok(()), |tracker| tracker.check(event))
    }

    /// What several kinds of GPU have.
    #[inline]
    fn check_common(&mut self, event: Event) -> Result {
        let Event { instruction, opcode, format, target, .. } = event;
        refuse_if(self.released_vgprs && uses_vgprs(format), "the VGPRs have been released")?;
        if format.is_valu() && opcode != Opcode::v_nop {
            refuse_if(
                self.last_valu_wrote_exec
                    && opcode.has(Flags::PERMUTE)
                    && target.has(Hazard::CMPX_PERMLANE),
                "a lane permutation directly follows v_cmpx",
            )?;
            self.last_valu_wrote_exec = opcode.has(Flags::WRITES_EXEC);
        } else if opcode == Opcode::s_sendmsg
            && instruction.modifiers.immediate() == Message::DeallocVgprs.pack()
            && target.has(Feature::EARLY_VGPR_RELEASE)
        {
            let bare = target.has(Hazard::VGPR_RELEASE_NOP) && self.previous != Some(Opcode::s_nop);
            refuse_if(bare, "the release of the VGPRs has no s_nop before it")?;
            self.released_vgprs = true;
        }
        self.previous = Some(opcode);
        Ok(())
    }
}

fn uses_vgprs(format: Format) -> bool {
    format.is_valu()
        || format.is_vector_memory()
        || matches!(format, Format::Ds | Format::Exp | Format::Ldsdir)
}
