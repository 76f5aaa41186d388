//! 64-bit integer arithmetic, a dword or two at a time.

use realgar_ir::{Op, Type, Value};
use realgar_isa::Modifiers;
use realgar_isa::Opcode::{self, *};

use super::Selector;
use super::emit::{Emitter, Pair, ZERO, sources};
use crate::mir::Arg;

const NO_DWORD: Arg = Arg::Constant(0);

impl Emitter {
    pub fn select64(&mut self, mask: Pair, a: Pair, b: Pair) -> Pair {
        [0, 1].map(|at| {
            if a[at] == b[at] {
                a[at]
            } else {
                self.dword(v_cndmask_b32, sources![b[at], a[at], mask])
            }
        })
    }

    fn with_carry(&mut self, [first, second]: [Opcode; 2], a: Pair, b: Pair) -> Pair {
        let [low, carry] = self.alu_with(first, sources![a[0], b[0]], Modifiers::default());
        let operands = sources![a[1], b[1], carry];
        [low[0], self.dword(second, &operands[..second.info().operands.len()])]
    }

    /// `a * b + addend`, on the vector unit.
    fn multiply_add64(&mut self, a: Pair, b: Pair, addend: Pair) -> Pair {
        let [low, high] = self.alu(v_mad_u64_u32, sources![a[0], b[0], addend]);
        let crossed = [(a[0], b[1]), (a[1], b[0])]
            .into_iter()
            .filter(|&(x, y)| x != NO_DWORD && y != NO_DWORD);
        [
            low,
            crossed.fold(high, |high, (x, y)| {
                let product = self.dword(v_mul_lo_u32, sources![x, y]);
                self.dword(v_add_nc_u32, sources![high, product])
            }),
        ]
    }

    fn scalar_multiply64(&mut self, a: Pair, b: Pair) -> Pair {
        let [low, high] =
            [s_mul_i32, s_mul_hi_u32].map(|opcode| self.dword(opcode, sources![a[0], b[0]]));
        let crossed = [(a[0], b[1]), (a[1], b[0])]
            .into_iter()
            .filter(|&(x, y)| x != NO_DWORD && y != NO_DWORD);
        [
            low,
            crossed.fold(high, |high, (x, y)| {
                let product = self.dword(s_mul_i32, sources![x, y]);
                self.dword(s_add_u32, sources![high, product])
            }),
        ]
    }

    /// A binary operation that is not a shift.
    pub fn binary64(&mut self, op: Op, a: Pair, b: Pair, is_scalar: bool) -> Pair {
        let mut bitwise = |scalar, vector, neutral: u32| {
            [0, 1].map(|at| match b[at] {
                Arg::Constant(bits) if bits == neutral => a[at],
                Arg::Constant(bits) if bits == !neutral && op != Op::ixor => b[at],
                _ => self.dword(if is_scalar { scalar } else { vector }, sources![a[at], b[at]]),
            })
        };
        match op {
            Op::iand => bitwise(s_and_b32, v_and_b32, u32::MAX),
            Op::ior => bitwise(s_or_b32, v_or_b32, 0),
            Op::ixor => bitwise(s_xor_b32, v_xor_b32, 0),
            Op::imul if is_scalar && self.target.has(s_mul_u64) => {
                self.alu(s_mul_u64, sources![a, b])
            }
            Op::iadd if is_scalar => self.with_carry([s_add_u32, s_addc_u32], a, b),
            Op::isub if is_scalar => self.with_carry([s_sub_u32, s_subb_u32], a, b),
            Op::imul if is_scalar => self.scalar_multiply64(a, b),
            Op::iadd => self.with_carry([v_add_co_u32, v_add_co_ci_u32], a, b),
            Op::isub => self.with_carry([v_sub_co_u32, v_sub_co_ci_u32], a, b),
            Op::imul => self.multiply_add64(a, b, ZERO),
            Op::umin | Op::umax | Op::imin | Op::imax => {
                let compare =
                    if matches!(op, Op::umin | Op::umax) { v_cmp_lt_u64 } else { v_cmp_lt_i64 };
                let is_less = self.alu(compare, sources![a, b]);
                if matches!(op, Op::umin | Op::imin) {
                    self.select64(is_less, a, b)
                } else {
                    self.select64(is_less, b, a)
                }
            }
            _ => unreachable!("lowering leaves no 64-bit {}", op.name()),
        }
    }
}

impl Selector<'_> {
    /// A value whose upper dword is a constant, if that is known to be zero.
    fn known(&self, value: Value) -> Pair {
        let [low, high] = self.get(value);
        [low, if self.f.facts(value).fits_bits(32) { NO_DWORD } else { high }]
    }

    /// Two dwords and a multiply-add whose product is `value`.
    fn widening_product(&self, value: Value) -> Option<(Opcode, Arg, Arg)> {
        let (a, factor) = match (self.f[value].op, self.f.operands(value)) {
            (Op::imul, &[a, b]) => (a, self.known(b)),
            (Op::ishl, &[a, count]) => {
                (a, [Arg::Constant(1u32.checked_shl(self.f.constant(count)? as u32)?), NO_DWORD])
            }
            _ => return None,
        };
        let is_positive = factor[0].constant().is_some_and(|bits| bits as i32 >= 0);
        let opcode = match (self.known(a)[1], self.f.matches(a, Op::sext)) {
            (NO_DWORD, _) => v_mad_u64_u32,
            (_, Some([_])) if is_positive => v_mad_i64_i32,
            _ => return None,
        };
        (factor[1] == NO_DWORD).then_some((opcode, self.get(a)[0], factor[0]))
    }

    pub(super) fn wide(&mut self, value: Value) -> Pair {
        let (op, operands, is_scalar) =
            (self.f[value].op, self.f.operands(value), self.is_scalar(value));
        let (a, b) = (self.known(operands[0]), self.known(operands[operands.len() - 1]));
        if op == Op::iadd && !is_scalar {
            for (inner, other) in self.orders(value).filter(|&(inner, _)| self.is_vector(inner)) {
                if let Some((opcode, x, y)) = self.widening_product(inner) {
                    return self.e.alu(opcode, sources![x, y, self.get(other)]);
                }
            }
        }
        match op {
            Op::ishl | Op::ushr | Op::ishr => {
                self.shift64(op, self.get(operands[0]), b[0], is_scalar)
            }
            Op::ineg => self.e.binary64(Op::isub, ZERO, a, is_scalar),
            Op::inot => a.map(|dword| {
                self.e.dword(if is_scalar { s_not_b32 } else { v_not_b32 }, sources![dword])
            }),
            Op::bit_select => {
                let [mask, set, clear] = self.operands(value).map(|operand| self.get(operand));
                [0, 1].map(|at| self.e.dword(v_bfi_b32, sources![mask[at], set[at], clear[at]]))
            }
            _ => self.e.binary64(op, a, b, is_scalar),
        }
    }

    fn shift64(&mut self, op: Op, a: Pair, count: Arg, is_scalar: bool) -> Pair {
        let (wide, narrow) = match op {
            Op::ishl => ([s_lshl_b64, v_lshlrev_b64], [s_lshl_b32, v_lshlrev_b32]),
            Op::ushr => ([s_lshr_b64, v_lshrrev_b64], [s_lshr_b32, v_lshrrev_b32]),
            _ => ([s_ashr_i64, v_ashrrev_i64], [s_ashr_i32, v_ashrrev_i32]),
        };
        let mut shift = |[scalar, vector]: [Opcode; 2], a: Pair, count: Arg| match count {
            NO_DWORD => a,
            _ if is_scalar => self.e.alu(scalar, sources![a, count]),
            _ => self.e.alu(vector, sources![count, a]),
        };
        let Some(rest) =
            count.constant().and_then(|count| (count % Type::B64.bits()).checked_sub(32))
        else {
            return shift(wide, a, count);
        };
        let mut dword = |arg, count| shift(narrow, [arg, Arg::Undefined], Arg::Constant(count))[0];
        match op {
            Op::ishl => [NO_DWORD, dword(a[0], rest)],
            Op::ushr => [dword(a[1], rest), NO_DWORD],
            _ => [dword(a[1], rest), dword(a[1], 31)],
        }
    }
}
