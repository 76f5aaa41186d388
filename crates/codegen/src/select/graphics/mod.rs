//! What vertex and fragment shaders add: derivatives, interpolation, and exports.

mod exports;
mod parameters;

use realgar_ir::{Op, Type, Value};
use realgar_isa::DppPattern;
use realgar_isa::Opcode::{self, *};

use super::Selector;
use super::emit::{Emitter, Pair, Source, sources};
use crate::mir::Arg;

/// The operations that are just one instruction, and whether it takes floats.
pub fn plain_opcode(op: Op) -> Option<(Opcode, bool)> {
    Some(match op {
        Op::cube_face => (v_cubeid_f32, true),
        Op::cube_s => (v_cubesc_f32, true),
        Op::cube_t => (v_cubetc_f32, true),
        Op::cube_major => (v_cubema_f32, true),
        Op::pack_unorm16 => (v_cvt_pk_norm_u16_f32, true),
        Op::pack_snorm16 => (v_cvt_pk_norm_i16_f32, true),
        Op::pack_uint16 => (v_cvt_pk_u16_u32, false),
        Op::pack_sint16 => (v_cvt_pk_i16_i32, false),
        _ => return None,
    })
}

/// Each lane of a quad reads the one that is listed for it.
fn in_quad(lanes: [u8; 4]) -> DppPattern {
    DppPattern::QuadPerm(lanes.iter().rfold(0, |bits, lane| bits << 2 | lane))
}

impl Selector<'_> {
    pub(super) fn plain(&mut self, value: Value, opcode: Opcode, takes_floats: bool) -> Pair {
        let source = |&each: &Value| match takes_floats {
            true => self.signed(each),
            false => self.get(each).into(),
        };
        let sources: smallvec::SmallVec<[Source; 3]> =
            self.f.operands(value).iter().map(source).collect();
        self.e.alu(opcode, &sources)
    }

    pub(super) fn derivative(&mut self, value: Value) -> Pair {
        let [from, to] = match self.f[value].op {
            Op::ddx_fine => [[0, 0, 2, 2], [1, 1, 3, 3]],
            Op::ddy_fine => [[0, 1, 0, 1], [2, 3, 2, 3]],
            Op::ddx_coarse => [[0; 4], [1; 4]],
            _ => [[0; 4], [2; 4]],
        }
        .map(in_quad);
        let ([operand], ty) = (self.operands(value), self.f[value].ty);
        let (args, dwords) = (self.get(operand), self.dwords(ty));
        let args = [0, 1].map(|at| if at < dwords { self.e.vgpr(args[at]) } else { args[at] });
        let mut moved = |pattern| {
            let mut read = |arg| self.e.alu_with(v_mov_b32, sources![arg], Emitter::dpp(pattern));
            [0, 1].map(|at| match at < dwords {
                true => *self.quad_reads.entry((args[at], pattern)).or_insert_with(|| {
                    let [[result, _], _] = read(args[at]);
                    result
                }),
                false => Arg::Undefined,
            })
        };
        let start = moved(from);
        if ty == Type::B64 {
            let end = moved(to);
            return self.e.alu(v_add_f64, &[end.into(), Source { neg: true, ..start.into() }]);
        }
        let opcode = if ty == Type::B16 { v_sub_f16 } else { v_sub_f32 };
        self.e.alu_with(opcode, sources![args, start], Emitter::dpp(to))[0]
    }
}
