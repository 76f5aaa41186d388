//! A permutation of lanes sees the old EXEC if the last vector instruction was a `v_cmpx`.

use realgar_isa::{Flags, Instruction, Opcode, Target};

use super::{Cures, Item, State, Watch};

#[derive(Clone, Default)]
pub(super) struct Recent {
    follows_cmpx: bool,
}

impl State for Recent {
    fn join(&mut self, other: &Self) -> bool {
        other.follows_cmpx && !std::mem::replace(&mut self.follows_cmpx, true)
    }
}

impl Watch for Recent {
    fn issue(&mut self, issue: &[Item], cures: &mut Cures, _: Target) {
        let (info, source) = (issue[0].instruction.info(), issue[0].instruction.operands[0]);
        if !info.format.is_valu() {
            return;
        }
        if self.follows_cmpx && info.has(Flags::PERMUTE) {
            // The hardware would drop a `v_nop`.
            let vgpr = source.reg().expect("it is a VGPR");
            cures.before(Instruction::new(Opcode::v_mov_b32, &[vgpr], &[source]));
        }
        self.follows_cmpx = info.has(Flags::WRITES_EXEC);
    }
}
