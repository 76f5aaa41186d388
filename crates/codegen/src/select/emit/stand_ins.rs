//! What takes the place of an instruction that some GPUs lack, where it is no matter of choice.

use realgar_isa::Modifiers;
use realgar_isa::Opcode::{self, *};

use super::{Emitter, Pair, Source, sources};
use crate::mir::Arg;

impl Emitter {
    pub(super) fn stand_in(&mut self, opcode: Opcode, x: &[Source], modifiers: Modifiers) -> Pair {
        match opcode {
            v_add_nc_u32 => self.alu_with(v_add_co_u32, x, modifiers)[0],
            v_sub_nc_u32 => self.alu_with(v_sub_co_u32, x, modifiers)[0],
            v_cvt_i32_i16 => self.alu(v_bfe_i32, sources![x[0], 0, 16]),
            s_mul_hi_u32 | s_mul_hi_i32 => {
                let vector = if opcode == s_mul_hi_u32 { v_mul_hi_u32 } else { v_mul_hi_i32 };
                let high = self.dword(vector, x);
                [self.scalar(high), Arg::Undefined]
            }
            s_pack_ll_b32_b16 => {
                let low = self.dword(s_and_b32, sources![x[0], 0xffff]);
                let high = self.dword(s_lshl_b32, sources![x[1], 16]);
                self.alu(s_or_b32, sources![low, high])
            }
            s_and_not0_saveexec_b64 => {
                let others = self.alu(s_not_b64, x);
                self.alu(s_and_saveexec_b64, sources![others])
            }
            _ => unreachable!("selection asks before it uses {opcode}"),
        }
    }
}
