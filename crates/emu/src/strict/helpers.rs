//! Helper lanes: they complete the quads of a pixel wave, and must compute but never store.
//!
//! A register is *stale* in a helper lane if the lane was off when it should have been written.
//! Code with branches can mean that, so only what is sure counts: the lane has never written the
//! register, or was off before the wave first went into whole-quad mode, or computed the value from
//! one that was stale.

use realgar_isa::{Flags, Format, Instruction, Opcode, Reg};

use super::Footprint;
use crate::bits::whole_quads;
use crate::{Result, Stop};

#[derive(Clone)]
pub struct Helpers {
    live: u64,
    has_entered_whole_quads: bool,
    /// For each register, the lanes that hold a value.
    written: Vec<u64>,
}

impl Helpers {
    pub fn new(live: u64, inputs: impl Iterator<Item = Reg>) -> Self {
        let mut written = vec![0; Reg::COUNT];
        inputs.for_each(|reg| written[reg.index()] = u64::MAX);
        Self { live, has_entered_whole_quads: false, written }
    }

    /// The helper lanes in which `reg` has no value, though one of `lanes` beside them has.
    fn stale(&self, reg: Reg, lanes: u64) -> u64 {
        let written = self.written[reg.index()];
        whole_quads(written & self.live & lanes) & !written & !self.live
    }

    /// `reg` is about to be read in every quad that has a lane in `exec`.
    pub fn check_whole(&self, reg: Reg, exec: u64) -> Result {
        if self.stale(reg, exec) == 0 { Ok(()) } else { Err(Stop::NotWholeQuad(reg)) }
    }

    pub fn record(
        &mut self,
        instruction: &Instruction,
        footprint: &Footprint,
        exec: u64,
        is_private: bool,
    ) -> Result {
        let info = instruction.info();
        let stores = info.flags.intersects(Flags::STORE | Flags::ATOMIC);
        if stores && !is_private && exec & !self.live != 0 {
            return Err(Stop::Illegal("a helper lane writes to memory"));
        }
        self.has_entered_whole_quads |=
            matches!(instruction.opcode, Opcode::s_wqm_b32 | Opcode::s_wqm_b64);
        let lanes = match info.format {
            Format::Ldsdir => whole_quads(exec),
            _ if info.has(Flags::IGNORES_EXEC) => u64::MAX,
            _ => exec,
        };
        // These may have a source that means nothing, or take it from another lane.
        let uses_all = footprint.masks.is_empty()
            && footprint.writes.len() == 1
            && instruction.modifiers.dpp == realgar_isa::Dpp::None
            && !info.flags.intersects(Flags::PERMUTE | Flags::IGNORES_EXEC)
            && !info.operands.iter().any(|slot| slot.ty.is_16_bit());
        let sources = footprint.reads.iter().filter(|reg| uses_all && reg.is_vgpr());
        let stale = sources.fold(0, |stale, &reg| stale | self.stale(reg, exec));
        let kept = if self.has_entered_whole_quads { !lanes } else { self.live };
        for reg in &footprint.writes {
            let written = &mut self.written[reg.index()];
            *written = *written & kept | lanes & !stale;
        }
        Ok(())
    }
}
