//! Float arithmetic on the scalar unit, where the GPU has that and the operands are there already.
//!
//! That unit has no modifiers, so whatever would need one more instruction for them stays on the
//! vector unit.

use realgar_ir::{Op, Type, Value};
use realgar_isa::Feature;
use realgar_isa::Opcode::{self, *};

use super::Selector;
use super::emit::{Pair, Source, sources};
use super::float::MultiplyAdd;
use crate::mir::Arg;

/// At 16 and 32 bits.
fn opcodes(op: Op) -> Option<[Opcode; 2]> {
    Some(match op {
        Op::fmin => [s_min_f16, s_min_f32],
        Op::fmax => [s_max_f16, s_max_f32],
        Op::ffloor => [s_floor_f16, s_floor_f32],
        Op::fceil => [s_ceil_f16, s_ceil_f32],
        Op::ftrunc => [s_trunc_f16, s_trunc_f32],
        Op::fround_even => [s_rndne_f16, s_rndne_f32],
        Op::frcp => [v_s_rcp_f16, v_s_rcp_f32],
        Op::frsq => [v_s_rsq_f16, v_s_rsq_f32],
        Op::fsqrt => [v_s_sqrt_f16, v_s_sqrt_f32],
        Op::fexp2 => [v_s_exp_f16, v_s_exp_f32],
        Op::flog2 => [v_s_log_f16, v_s_log_f32],
        _ => return None,
    })
}

fn conversion(op: Op, from: Type, to: Type) -> Option<Opcode> {
    Some(match (op, from, to) {
        (Op::u2f, Type::B32, Type::B32) => s_cvt_f32_u32,
        (Op::i2f, Type::B32, Type::B32) => s_cvt_f32_i32,
        (Op::f2u, Type::B32, Type::B32) => s_cvt_u32_f32,
        (Op::f2i, Type::B32, Type::B32) => s_cvt_i32_f32,
        (Op::f2f, Type::B16, Type::B32) => s_cvt_f32_f16,
        (Op::f2f, Type::B32, Type::B16) => s_cvt_f16_f32,
        _ => return None,
    })
}

impl Selector<'_> {
    /// Whether these floats are where the scalar unit can work on them, as they stand.
    pub(super) fn are_scalar_floats(&self, operands: &[Value]) -> bool {
        let is_ready = |&operand: &Value| {
            !self.is_vector(operand)
                && self.f[operand].ty != Type::B64
                && !matches!(self.f[operand].op, Op::fneg | Op::fabs)
        };
        self.e.target.has(Feature::SCALAR_FLOATS) && operands.iter().all(is_ready)
    }

    pub(super) fn scalar_float(&mut self, value: Value) -> Option<Pair> {
        let (op, ty, operands) = (self.f[value].op, self.f[value].ty, self.f.operands(value));
        if ty == Type::B64 || operands.iter().any(|&operand| self.is_vector(operand)) {
            return None;
        }
        if let Some(parts) = self.multiply_add(value) {
            return self.scalar_multiply_add(parts, usize::from(ty == Type::B32));
        }
        let opcode = conversion(op, self.f[operands[0]].ty, ty)
            .or_else(|| Some(opcodes(op)?[usize::from(ty == Type::B32)]))
            .filter(|&opcode| self.e.target.has(opcode) && self.are_scalar_floats(operands))?;
        let sources = [operands[0], operands[operands.len() - 1]].map(|each| self.get(each).into());
        Some(self.e.alu(opcode, &sources[..operands.len()]))
    }

    fn scalar_multiply_add(&mut self, parts: MultiplyAdd, width: usize) -> Option<Pair> {
        let (a, b, c) = (parts.factors.0, parts.factors.1, parts.addend);
        let positive = |each: Value| self.f.matches(each, Op::fneg).map(|[inner]| inner);
        let (opcodes, operands) = match (b, c) {
            _ if parts.is_negated => return None,
            (Some(b), Some(c)) => ([s_fmac_f16, s_fmac_f32], &[a, b, c][..]),
            (Some(b), None) => ([s_mul_f16, s_mul_f32], &[a, b][..]),
            (None, Some(c)) if let Some(c) = positive(c) => ([s_sub_f16, s_sub_f32], &[a, c][..]),
            (None, Some(c)) if let Some(a) = positive(a) => ([s_sub_f16, s_sub_f32], &[c, a][..]),
            (None, c) => ([s_add_f16, s_add_f32], &[a, c?][..]),
        };
        if !self.are_scalar_floats(operands) {
            return None;
        }
        let x: smallvec::SmallVec<[Arg; 3]> =
            operands.iter().map(|&each| self.get(each)[0]).collect();
        let is_constant = |at: usize| x[at].constant().is_some();
        match (opcodes[width], operands) {
            (s_fmac_f32, _) if is_constant(2) && !is_constant(0) && !is_constant(1) => {
                Some(self.e.alu(s_fmaak_f32, sources![x[0], x[1], x[2]]))
            }
            (s_fmac_f32, _) if is_constant(1) && !is_constant(0) && !is_constant(2) => {
                Some(self.e.alu(s_fmamk_f32, sources![x[0], x[1], x[2]]))
            }
            // The addend is overwritten, so it would have to be copied first.
            (_, &[_, _, addend])
                if x[2].temp().is_none() || !self.liveness.is_used_once(addend) =>
            {
                None
            }
            (opcode, _) => {
                let sources: smallvec::SmallVec<[Source; 3]> =
                    x.into_iter().map(Source::from).collect();
                Some(self.e.alu(opcode, &sources))
            }
        }
    }
}
