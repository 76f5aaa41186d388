//! What a driver tells the hardware of any shader, and what a wave starts with because of that.

use std::ops::Range;

use realgar_isa::Target;

use crate::float::Mode;
use crate::program::Program;
use crate::wave::{Wave, rubbish};

#[derive(Clone, Debug)]
pub struct StageCode {
    pub target: Target,
    /// The addresses that may hold instructions.
    pub code: Range<u64>,
    pub entry: u64,
    /// The MODE register.
    pub mode: u32,
    pub vgprs: u32,
    pub shared_vgprs: u32,
    /// With VCC and the like. It matters only where SGPRs come from a pool.
    pub sgprs: u32,
    pub lds_size: u32,
    /// Bytes for each lane.
    pub scratch_size: u32,
}

impl StageCode {
    /// The program, a wave with no inputs yet, and the LDS of its workgroup.
    pub(crate) fn blanks(&self) -> (Program, Wave, Vec<u8>) {
        let mut wave =
            Wave::new(self.target, self.entry, Mode(self.mode), self.vgprs, self.scratch_size);
        wave.add_shared_vgprs(self.shared_vgprs);
        let program = Program::new(self.target, self.code.clone(), self.vgprs);
        let lds = (0..self.lds_size as usize).map(|at| rubbish(at) as u8).collect();
        (program.with_shared_vgprs(self.shared_vgprs).with_sgprs(self.sgprs), wave, lds)
    }
}
