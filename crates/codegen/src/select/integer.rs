//! Integer arithmetic of up to 32 bits.

use realgar_ir::{Op, Type, Value};
use realgar_isa::Opcode::{self, *};
use realgar_isa::{Control, Modifiers};
use smallvec::SmallVec;

use super::Selector;
use super::emit::{Source, sources};
use crate::mir::Arg;

/// An operation, one that it can absorb from its first operand, and the instruction for the two.
const FUSED: [(Op, Op, Opcode); 16] = [
    (Op::iadd, Op::ishl, v_lshl_add_u32),
    (Op::iadd, Op::iadd, v_add3_u32),
    (Op::iadd, Op::ixor, v_xad_u32),
    (Op::ishl, Op::iadd, v_add_lshl_u32),
    (Op::ior, Op::ishl, v_lshl_or_b32),
    (Op::ior, Op::iand, v_and_or_b32),
    (Op::ior, Op::ior, v_or3_b32),
    (Op::ixor, Op::ixor, v_xor3_b32),
    (Op::umin, Op::umin, v_min3_u32),
    (Op::umax, Op::umax, v_max3_u32),
    (Op::imin, Op::imin, v_min3_i32),
    (Op::imax, Op::imax, v_max3_i32),
    (Op::umin, Op::umax, v_maxmin_u32),
    (Op::umax, Op::umin, v_minmax_u32),
    (Op::imin, Op::imax, v_maxmin_i32),
    (Op::imax, Op::imin, v_minmax_i32),
];

/// For the operations that are one instruction: the scalar one, and the vector one at 32 bits.
pub fn opcodes(op: Op) -> (Option<Opcode>, Opcode) {
    match op {
        Op::iadd => (Some(s_add_u32), v_add_nc_u32),
        Op::isub | Op::ineg => (Some(s_sub_u32), v_sub_nc_u32),
        Op::imul => (Some(s_mul_i32), v_mul_lo_u32),
        Op::umul_high => (Some(s_mul_hi_u32), v_mul_hi_u32),
        Op::imul_high => (Some(s_mul_hi_i32), v_mul_hi_i32),
        Op::umin => (Some(s_min_u32), v_min_u32),
        Op::umax => (Some(s_max_u32), v_max_u32),
        Op::imin => (Some(s_min_i32), v_min_i32),
        Op::imax => (Some(s_max_i32), v_max_i32),
        Op::iabs => (Some(s_abs_i32), v_max_i32),
        Op::iand => (Some(s_and_b32), v_and_b32),
        Op::ior => (Some(s_or_b32), v_or_b32),
        Op::ixor => (Some(s_xor_b32), v_xor_b32),
        Op::inot => (Some(s_not_b32), v_not_b32),
        Op::ishl => (Some(s_lshl_b32), v_lshlrev_b32),
        Op::ushr => (Some(s_lshr_b32), v_lshrrev_b32),
        Op::ishr => (Some(s_ashr_i32), v_ashrrev_i32),
        Op::ubfe => (Some(s_bfe_u32), v_bfe_u32),
        Op::ibfe => (Some(s_bfe_i32), v_bfe_i32),
        Op::bit_reverse => (Some(s_brev_b32), v_bfrev_b32),
        Op::bit_count => (Some(s_bcnt1_i32_b32), v_bcnt_u32_b32),
        Op::find_lsb => (Some(s_ctz_i32_b32), v_ctz_i32_b32),
        Op::ufind_msb => (Some(s_clz_i32_u32), v_clz_i32_u32),
        Op::ifind_msb => (Some(s_cls_i32), v_cls_i32),
        Op::uadd_sat => (Some(s_add_u32), v_add_nc_u32),
        Op::usub_sat => (Some(s_sub_u32), v_sub_nc_u32),
        Op::iadd_sat => (None, v_add_nc_i32),
        Op::isub_sat => (None, v_sub_nc_i32),
        Op::bit_select => (None, v_bfi_b32),
        Op::udot4 | Op::udot4_sat => (None, v_dot4_u32_u8),
        Op::sdot4 | Op::sdot4_sat | Op::sudot4 | Op::sudot4_sat => (None, v_dot4_i32_iu8),
        _ => unreachable!("lowering leaves no {}", op.name()),
    }
}

/// For the operations whose low 16 bits depend on more than the low 16 bits of their operands.
fn opcode16(op: Op) -> Option<Opcode> {
    Some(match op {
        Op::umin => v_min_u16,
        Op::umax => v_max_u16,
        Op::imin => v_min_i16,
        Op::imax => v_max_i16,
        Op::ishl => v_lshlrev_b16,
        Op::ushr => v_lshrrev_b16,
        Op::ishr => v_ashrrev_i16,
        Op::uadd_sat => v_add_nc_u16,
        Op::usub_sat => v_sub_nc_u16,
        Op::iadd_sat => v_add_nc_i16,
        Op::isub_sat => v_sub_nc_i16,
        _ => return None,
    })
}

fn saturates(op: Op) -> bool {
    matches!(
        op,
        Op::uadd_sat
            | Op::usub_sat
            | Op::iadd_sat
            | Op::isub_sat
            | Op::udot4_sat
            | Op::sdot4_sat
            | Op::sudot4_sat
    )
}

fn is_shift(op: Op) -> bool {
    matches!(op, Op::ishl | Op::ushr | Op::ishr)
}

impl Selector<'_> {
    pub(super) fn integer(&mut self, value: Value) -> Arg {
        let (op, ty, operands) = (self.f[value].op, self.f[value].ty, self.f.operands(value));
        let mut x: SmallVec<[Source; 3]> =
            operands.iter().map(|&operand| self.get(operand).into()).collect();
        match (op, opcode16(op), operands.last().and_then(|&last| self.f.constant(last))) {
            (Op::ineg, ..) => x.insert(0, 0.into()),
            (Op::ishl, _, Some(count)) => x[1] = (count as u32 % ty.bits()).into(),
            (_, Some(opcode), _) if ty == Type::B16 => {
                let mut halves = self.operands::<2>(value).map(|operand| self.half(operand));
                halves.swap(0, usize::from(is_shift(op)));
                return self.e.clamped(opcode, &halves, saturates(op))[0];
            }
            _ => {}
        }
        let (scalar, vector) = opcodes(op);
        let on_scalar_unit = scalar
            .filter(|_| self.is_scalar(value))
            .and_then(|opcode| self.scalar_integer(value, opcode, &x));
        on_scalar_unit
            .or_else(|| self.fused(value))
            .unwrap_or_else(|| self.vector_integer(value, vector, x))
    }

    /// A value's two operands, in both orders if they commute.
    pub(super) fn orders(&self, value: Value) -> impl Iterator<Item = (Value, Value)> + use<> {
        let count = match self.f.operands(value) {
            [_, _] => 1 + usize::from(self.f[value].op.has(realgar_ir::Properties::COMMUTATIVE)),
            _ => 0,
        };
        let [a, b] =
            [0, 1].map(|index| self.f.operands(value).get(index).copied().unwrap_or(value));
        [(a, b), (b, a)].into_iter().take(count)
    }

    /// The condition of a value that is one where that holds, and else zero.
    fn counted_condition(&self, value: Value) -> Option<Value> {
        let [condition, one, zero] = self.f.matches(value, Op::select)?;
        (self.f.constant(one) == Some(1) && self.f.constant(zero) == Some(0)).then_some(condition)
    }

    fn scalar_integer(&mut self, value: Value, opcode: Opcode, x: &[Source]) -> Option<Arg> {
        let op = self.f[value].op;
        for (inner, other) in self.orders(value) {
            let other = self.get(other);
            match (op, self.f[inner].op, self.f.operands(inner)) {
                (Op::iadd, Op::ishl, &[shifted, count])
                    if !self.is_vector(shifted) && self.f[value].ty == Type::B32 =>
                {
                    let opcodes =
                        [s_lshl1_add_u32, s_lshl2_add_u32, s_lshl3_add_u32, s_lshl4_add_u32];
                    if let Some(&opcode) = self
                        .f
                        .constant(count)
                        .and_then(|count| opcodes.get((count as usize).wrapping_sub(1)))
                        .filter(|&&opcode| self.e.target.has(opcode))
                    {
                        return Some(self.e.dword(opcode, sources![self.get(shifted), other]));
                    }
                }
                (Op::iadd, Op::select, &[condition, ..])
                    if self.counted_condition(inner).is_some() =>
                {
                    let (opcode, step) = if self.set_scc(condition) {
                        (s_subb_u32, u32::MAX)
                    } else {
                        (s_addc_u32, 0)
                    };
                    return Some(self.e.dword(opcode, sources![other, step]));
                }
                (Op::iand | Op::ior, Op::inot, &[inverted]) => {
                    let opcode = if op == Op::iand { s_and_not1_b32 } else { s_or_not1_b32 };
                    return Some(self.e.dword(opcode, sources![other, self.get(inverted)]));
                }
                _ => {}
            }
        }
        Some(match op {
            Op::ubfe | Op::ibfe => {
                let [offset, count] =
                    [x[1].args[0].constant()? % 32, x[2].args[0].constant()? % 32];
                self.e.dword(opcode, sources![x[0], count << 16 | offset])
            }
            Op::ufind_msb | Op::ifind_msb => {
                let from_top = self.e.dword(opcode, x);
                let position = self.e.dword(s_sub_u32, sources![31, from_top]);
                self.e.dword(s_cselect_b32, sources![u32::MAX, position])
            }
            Op::uadd_sat | Op::usub_sat => {
                let wrapped = self.e.dword(opcode, x);
                self.e.dword(
                    s_cselect_b32,
                    sources![if op == Op::uadd_sat { u32::MAX } else { 0 }, wrapped],
                )
            }
            _ => self.e.dword(opcode, x),
        })
    }

    /// Whether a product needs only the low 24 bits of its operands.
    fn is_short_product(&self, factors: [Value; 2]) -> bool {
        self.f[factors[0]].ty < Type::B32
            || factors.iter().all(|&factor| self.f.facts(factor).fits_bits(24))
    }

    /// The multiplication and the multiply-add of 24 bits that will do for a product.
    fn short_product(&self, factors: [Value; 2]) -> Option<[Opcode; 2]> {
        let is_signed_short = |factor: Value| match (self.f[factor].op, self.f.operands(factor)) {
            (Op::sext, _) => true,
            (Op::ibfe, &[_, _, count]) => self.f.facts(count).max <= 24,
            (Op::ishr, &[_, count]) if self.f.constant(count).is_some_and(|by| by % 32 >= 8) => {
                true
            }
            _ if let Some(bits) = self.f.constant(factor) => (bits as i32) << 8 >> 8 == bits as i32,
            _ => self.f.facts(factor).fits_bits(23),
        };
        match self.is_short_product(factors) {
            true => Some([v_mul_u32_u24, v_mad_u32_u24]),
            false => {
                factors.into_iter().all(is_signed_short).then_some([v_mul_i32_i24, v_mad_i32_i24])
            }
        }
    }

    /// One instruction for this operation and one that made its operand.
    fn fused(&mut self, value: Value) -> Option<Arg> {
        let (op, is_dword) = (self.f[value].op, self.f[value].ty == Type::B32);
        for (inner, other) in self
            .orders(value)
            .filter(|&(inner, _)| {
                self.is_vector(inner) || self.sole::<2>(inner, Op::ishl).is_some()
            })
            .collect::<SmallVec<[_; 2]>>()
        {
            let (other, is_sole) = (self.get(other), self.liveness.is_used_once(inner));
            let fusion = match (op, self.f[inner].op, self.f.operands(inner)) {
                (Op::iadd, Op::imul, &[a, b])
                    if let Some([_, mad]) = self.short_product([a, b]) =>
                {
                    Some((mad, *sources![self.get(a), self.get(b), other]))
                }
                (Op::iadd, Op::imul, &[a, b])
                    if is_sole
                        && self.shift_and_add(b).is_none()
                        && (other[0].is_vector() || other[0].constant().is_some()) =>
                {
                    Some((v_mad_u64_u32, *sources![self.get(a), self.get(b), other[0]]))
                }
                (Op::iadd, Op::select, &[condition, ..])
                    if self.counted_condition(inner).is_some() =>
                {
                    Some((v_add_co_ci_u32, *sources![0, other, self.get(condition)]))
                }
                (Op::iadd, Op::bit_count, &[bits]) => {
                    return Some(self.e.dword(v_bcnt_u32_b32, sources![self.get(bits), other]));
                }
                (Op::iadd, Op::udot4 | Op::sdot4 | Op::sudot4, &[a, b, zero])
                    if is_sole && self.f.constant(zero) == Some(0) =>
                {
                    return Some(
                        self.dot(self.f[inner].op, sources![self.get(a), self.get(b), other]),
                    );
                }
                (Op::iadd | Op::ior, Op::ishl, &[a, count])
                    if !self.e.target.has(v_lshl_add_u32)
                        && let Some(factor) = self.shift_as_factor(value, a, count) =>
                {
                    Some((v_mad_u32_u24, *sources![self.get(a), factor, other]))
                }
                (Op::iand, Op::inot, &[mask]) => {
                    Some((v_bfi_b32, *sources![self.get(mask), 0, other]))
                }
                (_, inner_op, &[a, b]) if is_dword && (is_sole || inner_op == Op::ishl) => {
                    let row = FUSED.iter().find(|row| (row.0, row.1) == (op, inner_op));
                    row.map(|row| (row.2, *sources![self.get(a), self.get(b), other]))
                }
                _ => None,
            };
            if let Some((opcode, sources)) =
                fusion.filter(|fusion| self.e.fit_together(fusion.0, &fusion.1))
            {
                return Some(self.e.dword(opcode, &sources));
            }
        }
        None
    }

    /// Where `sum` adds `shifted << count` to something: the factor of a short product for that.
    fn shift_as_factor(&self, sum: Value, shifted: Value, count: Value) -> Option<u32> {
        let [a, b] = self.operands(sum).map(|operand| self.f.facts(operand).possible_bits);
        let count = self.f.constant(count).filter(|&count| count < 24)?;
        let is_short = self.f[sum].ty == Type::B32 && self.f.facts(shifted).fits_bits(24);
        (is_short && (self.f[sum].op == Op::iadd || a & b == 0)).then_some(1 << count)
    }

    /// For a factor that is one more than a power of two: that power.
    fn shift_and_add(&self, factor: Value) -> Option<u32> {
        self.f
            .constant(factor)?
            .checked_sub(1)
            .filter(|even| even.is_power_of_two())
            .map(u64::ilog2)
    }

    fn dot(&mut self, op: Op, sources: &[Source]) -> Arg {
        let opcode = Some(opcodes(op).1).filter(|&opcode| self.e.target.has(opcode));
        let opcode = opcode.unwrap_or(v_dot4_i32_i8);
        // These bits say which operands are signed.
        let neg = match op {
            _ if opcode == v_dot4_i32_i8 => 0,
            Op::sdot4 | Op::sdot4_sat => 0b11,
            Op::sudot4 | Op::sudot4_sat => 0b01,
            _ => 0,
        };
        let control = if saturates(op) { Control::CLAMP } else { Control::empty() };
        self.e.alu_with(opcode, sources, Modifiers { neg, control, ..Modifiers::plain(opcode) })[0]
            [0]
    }

    fn vector_integer(
        &mut self,
        value: Value,
        opcode: Opcode,
        mut x: SmallVec<[Source; 3]>,
    ) -> Arg {
        let op = self.f[value].op;
        match op {
            Op::imul if let Some([mul, _]) = self.short_product(self.operands(value)) => {
                return self.e.dword(mul, &x);
            }
            Op::imul if let Some(count) = self.shift_and_add(self.f.operands(value)[1]) => {
                if self.e.target.has(v_lshl_add_u32) {
                    return self.e.dword(v_lshl_add_u32, sources![x[0], count, x[0]]);
                }
                let shifted = self.e.dword(v_lshlrev_b32, sources![count, x[0]]);
                return self.e.dword(v_add_nc_u32, sources![shifted, x[0]]);
            }
            Op::umul_high if self.is_short_product(self.operands(value)) => {
                return self.e.dword(v_mul_hi_u32_u24, &x);
            }
            Op::ufind_msb | Op::ifind_msb => {
                let from_top = self.e.dword(opcode, &x);
                let [position, is_absent] =
                    self.e.alu_with(v_sub_co_u32, sources![31, from_top], Modifiers::default());
                return self.e.dword(v_cndmask_b32, sources![position, u32::MAX, is_absent]);
            }
            Op::iabs => x.push(self.e.dword(v_sub_nc_u32, sources![0, x[0]]).into()),
            Op::bit_count => x.push(0.into()),
            _ if is_shift(op) => x.swap(0, 1),
            _ if opcode.format() == realgar_isa::Format::Vop3p => return self.dot(op, &x),
            _ => {}
        }
        self.e.clamped(opcode, &x, saturates(op))[0]
    }
}
