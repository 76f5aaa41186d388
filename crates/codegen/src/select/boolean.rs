//! Comparisons, logic on lane masks, and selects.
//!
//! SCC is never allocated. Whatever needs a uniform condition sets SCC itself, directly before.

use realgar_ir::{Op, Type, Value};
use realgar_isa::Opcode::{self, *};
use realgar_isa::{Feature, Hazard};

use super::Selector;
use super::emit::{EXEC, ONES, Pair, Source, UNDEFINED, ZERO, sources};

pub struct Compare {
    pub opcode: Opcode,
    pub sources: [Source; 2],
}

/// The vector comparison at 16, 32 and 64 bits, and the scalar one at 32.
fn opcodes(op: Op) -> Option<([Opcode; 3], Opcode)> {
    Some(match op {
        Op::ieq => ([v_cmp_eq_u16, v_cmp_eq_u32, v_cmp_eq_u64], s_cmp_eq_u32),
        Op::ine => ([v_cmp_ne_u16, v_cmp_ne_u32, v_cmp_ne_u64], s_cmp_lg_u32),
        Op::ult => ([v_cmp_lt_u16, v_cmp_lt_u32, v_cmp_lt_u64], s_cmp_lt_u32),
        Op::uge => ([v_cmp_ge_u16, v_cmp_ge_u32, v_cmp_ge_u64], s_cmp_ge_u32),
        Op::ilt => ([v_cmp_lt_i16, v_cmp_lt_i32, v_cmp_lt_i64], s_cmp_lt_i32),
        Op::ige => ([v_cmp_ge_i16, v_cmp_ge_i32, v_cmp_ge_i64], s_cmp_ge_i32),
        Op::feq => ([v_cmp_eq_f16, v_cmp_eq_f32, v_cmp_eq_f64], s_cmp_eq_f32),
        Op::fne => ([v_cmp_lg_f16, v_cmp_lg_f32, v_cmp_lg_f64], s_cmp_lg_f32),
        Op::flt => ([v_cmp_lt_f16, v_cmp_lt_f32, v_cmp_lt_f64], s_cmp_lt_f32),
        Op::fge => ([v_cmp_ge_f16, v_cmp_ge_f32, v_cmp_ge_f64], s_cmp_ge_f32),
        _ => return None,
    })
}

fn takes_floats(opcode: Opcode) -> bool {
    opcode.info().operands[0].ty.is_float()
}

/// The one of three opcodes that is for a width of 16, 32 or 64 bits.
pub fn by_width<T: Copy>(choices: [T; 3], ty: Type) -> T {
    choices[ty.bits() as usize / 32]
}

impl Selector<'_> {
    fn vector_compare(&self, value: Value) -> Option<Compare> {
        let op = self.f[value].op;
        let ((vector, scalar), operands) = (opcodes(op)?, self.operands::<2>(value));
        let ty = Some(self.f[operands[0]].ty).filter(|&ty| ty != Type::B1)?;
        let sources = operands.map(|operand| {
            if takes_floats(scalar) { self.signed(operand) } else { self.half(operand) }
        });
        Some(Compare { opcode: by_width(vector, ty), sources })
    }

    fn scalar_compare(&self, value: Value) -> Option<Compare> {
        let (op, scalar) = (self.f[value].op, opcodes(self.f[value].op)?.1);
        let operands = self.operands::<2>(value);
        let opcode = match (self.f[operands[0]].ty, op) {
            (Type::B32, _) if !takes_floats(scalar) || self.are_scalar_floats(&operands) => scalar,
            (Type::B64, Op::ieq) => s_cmp_eq_u64,
            (Type::B64, Op::ine) => s_cmp_lg_u64,
            _ => return None,
        };
        self.is_scalar(value)
            .then(|| Compare { opcode, sources: operands.map(|operand| self.get(operand).into()) })
    }

    /// A comparison that can write EXEC itself, since nothing else wants its result.
    pub(super) fn exec_compare(&self, condition: Value, is_negated: bool) -> Option<Compare> {
        // Either would cost an instruction more than it saves.
        let is_dear =
            self.e.target.has(Feature::CMPX_WRITES_MASK) || self.e.target.has(Hazard::EXEC_READ);
        if is_dear || !self.liveness.is_used_once(condition) || condition < self.block_start {
            return None;
        }
        if let Some([inner]) = self.f.matches(condition, Op::inot) {
            return self.exec_compare(inner, !is_negated);
        }
        let compare = self.vector_compare(condition)?;
        let opcode = if is_negated { compare.opcode.inverse()? } else { compare.opcode };
        Some(Compare { opcode: opcode.exec_twin()?, ..compare })
    }

    /// A mask, and whether the condition is its opposite.
    pub(super) fn mask_of(&self, condition: Value) -> (Pair, bool) {
        match self.f.matches(condition, Op::inot) {
            Some([inner]) if self.sole_compare(inner).is_none() => (self.get(inner), true),
            _ => (self.get(condition), false),
        }
    }

    fn sole_compare(&self, value: Value) -> Option<Compare> {
        self.vector_compare(value)
            .filter(|_| self.liveness.is_used_once(value) && self.scalar_compare(value).is_none())
    }

    /// Whether a mask is all ones or all zeros, in the inactive lanes too.
    fn is_whole(&self, value: Value, depth: u32) -> bool {
        match self.f[value].op {
            Op::constant | Op::vote_any | Op::vote_all => true,
            Op::iand | Op::ior | Op::ixor | Op::inot => {
                depth > 0
                    && self.f.operands(value).iter().all(|&each| self.is_whole(each, depth - 1))
            }
            _ => self.scalar_compare(value).is_some(),
        }
    }

    /// Sets SCC from a uniform condition, and gives whether to its opposite.
    pub(super) fn set_scc(&mut self, condition: Value) -> bool {
        let (op, operands) = (self.f[condition].op, self.f.operands(condition));
        if let Some(compare) = self.scalar_compare(condition) {
            self.e.alu(compare.opcode, &compare.sources);
            return false;
        }
        match op {
            Op::inot => return !self.set_scc(operands[0]),
            Op::vote_any | Op::vote_all if condition > self.last_lane_change => {
                return self.vote_to_scc(condition);
            }
            Op::iand | Op::ior if self.is_whole(condition, 4) => self.e.mask(
                if op == Op::iand { s_and_b32 } else { s_or_b32 },
                sources![self.get(operands[0]), self.get(operands[1])],
            ),
            _ => self.e.mask(s_and_b32, sources![self.get(condition), EXEC]),
        };
        false
    }

    /// Like [`Self::set_scc`], for a vote among the lanes that are active now.
    pub(super) fn vote_to_scc(&mut self, vote: Value) -> bool {
        let (is_all, (mask, is_inverted)) =
            (self.f[vote].op == Op::vote_all, self.mask_of(self.f.operands(vote)[0]));
        self.e.mask(
            if is_inverted != is_all { s_and_not1_b32 } else { s_and_b32 },
            sources![EXEC, mask],
        );
        is_all
    }

    pub(super) fn is_vector_compare(&self, value: Value) -> bool {
        self.vector_compare(value).is_some() && self.scalar_compare(value).is_none()
    }

    /// `choices[0]` if a uniform condition holds.
    fn choose_scalar(&mut self, opcode: Opcode, condition: Value, mut choices: [Pair; 2]) -> Pair {
        let is_inverted = self.set_scc(condition);
        choices.swap(0, usize::from(is_inverted));
        self.e.alu(opcode, sources![choices[0], choices[1]])
    }

    pub(super) fn uniform_mask(&mut self, condition: Value, choices: [Pair; 2]) -> Pair {
        self.choose_scalar(s_cselect_b32.for_masks(self.e.target), condition, choices)
    }

    pub(super) fn boolean(&mut self, value: Value) -> Pair {
        if self.scalar_compare(value).is_some() {
            return self.uniform_mask(value, [ONES, ZERO]);
        }
        if let Some(compare) = self.vector_compare(value) {
            return self.e.alu(compare.opcode, &compare.sources);
        }
        let op = self.f[value].op;
        if op == Op::inot {
            let [inner] = self.operands(value);
            return match self
                .sole_compare(inner)
                .and_then(|compare| Some((compare.opcode.inverse()?, compare.sources)))
            {
                Some((opcode, sources)) => self.e.alu(opcode, &sources),
                None => self.e.mask(s_not_b32, sources![self.get(inner)]),
            };
        }
        let [a, b] = self.operands(value);
        // A uniform comparison chooses, and needs no mask of its own.
        for (test, other) in [(b, a), (a, b)] {
            if matches!(op, Op::iand | Op::ior)
                && self.liveness.is_used_once(test)
                && self.scalar_compare(test).is_some()
            {
                return self.uniform_mask(
                    test,
                    if op == Op::iand { [self.get(other), ZERO] } else { [ONES, self.get(other)] },
                );
            }
        }
        let (mut x, mut y) = (self.mask_of(a), self.mask_of(b));
        if x.1 {
            std::mem::swap(&mut x, &mut y);
        }
        let opcode = match (op, x.1, y.1) {
            (Op::iand, false, false) => s_and_b32,
            (Op::iand, false, true) => s_and_not1_b32,
            (Op::iand, true, _) => s_nor_b32,
            (Op::ior, false, false) => s_or_b32,
            (Op::ior, false, true) => s_or_not1_b32,
            (Op::ior, true, _) => s_nand_b32,
            _ if (x.1 != y.1) != (op == Op::ieq) => s_xnor_b32,
            _ => s_xor_b32,
        };
        self.e.mask(opcode, sources![x.0, y.0])
    }

    /// `new` in the active lanes, and `old` in the others.
    pub(super) fn merge_lanes(&mut self, old: Pair, new: Pair) -> Pair {
        let e = &mut self.e;
        let dwords = e.mask_dwords();
        let are_equal = |a: Pair, b: Pair| a[..dwords] == b[..dwords];
        match () {
            _ if are_equal(old, UNDEFINED) => new,
            _ if are_equal(old, new) || are_equal(new, UNDEFINED) => old,
            _ if are_equal(old, ZERO) => e.mask(s_and_b32, sources![new, EXEC]),
            _ if are_equal(old, ONES) => e.mask(s_or_not1_b32, sources![new, EXEC]),
            _ if are_equal(new, ZERO) => e.mask(s_and_not1_b32, sources![old, EXEC]),
            _ if are_equal(new, ONES) => e.mask(s_or_b32, sources![old, EXEC]),
            _ => {
                let (kept, added) = (
                    e.mask(s_and_not1_b32, sources![old, EXEC]),
                    e.mask(s_and_b32, sources![new, EXEC]),
                );
                e.mask(s_or_b32, sources![kept, added])
            }
        }
    }

    pub(super) fn select(&mut self, value: Value) -> Pair {
        let ([condition, a, b], ty) = (self.operands(value), self.f[value].ty);
        let is_uniform = !self.divergence.is_divergent(condition);
        if is_uniform
            && !self.is_vector(a)
            && !self.is_vector(b)
            && self.get(condition) != UNDEFINED
        {
            let opcode = if self.dwords(ty) == 2 { s_cselect_b64 } else { s_cselect_b32 };
            return self.choose_scalar(opcode, condition, [self.get(a), self.get(b)]);
        }
        let (mask, is_inverted) = self.mask_of(condition);
        let (a, b) = if is_inverted { (b, a) } else { (a, b) };
        match ty {
            Type::B1 => {
                let (then, otherwise) = (
                    self.e.mask(s_and_b32, sources![self.get(a), mask]),
                    self.e.mask(s_and_not1_b32, sources![self.get(b), mask]),
                );
                self.e.mask(s_or_b32, sources![then, otherwise])
            }
            Type::B64 => self.e.select64(mask, self.get(a), self.get(b)),
            Type::B32 => self.e.alu(v_cndmask_b32, sources![self.signed(b), self.signed(a), mask]),
            _ => self.e.alu(v_cndmask_b32, sources![self.get(b), self.get(a), mask]),
        }
    }
}
