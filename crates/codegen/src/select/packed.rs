//! Packed arithmetic: where two halves that are packed were worked out alike, both at once.
//!
//! The search starts at a `pack` and goes back through the operands. The halves' own instructions
//! have been emitted already, and go as dead code unless something else needs them.

use realgar_ir::{Op, Type, Value};
use realgar_isa::Opcode::{self, *};
use realgar_isa::{Control, Feature, Modifiers};
use smallvec::SmallVec;

use super::Selector;
use super::emit::{Source, sources};
use crate::mir::Arg;

/// Bounds the recursion. A longer chain starts from halves.
const MAX_DEPTH: u32 = 48;
/// The selector of `v_perm_b32` for two low halves, and what each high half adds to it.
const LOW_HALVES: u32 = 0x0504_0100;
const HIGH_HALF: [u32; 2] = [0x0202, 0x0202 << 16];

/// One half's share of a packed instruction. Each operand says whether it is negated.
struct Half {
    opcode: Opcode,
    clamp: bool,
    operands: SmallVec<[(Value, bool); 3]>,
}

impl Selector<'_> {
    /// Two halves in one dword, if a packed instruction is the better way to them.
    pub(super) fn packed(&mut self, halves: [Value; 2], depth: u32) -> Option<Arg> {
        if let Some(&known) = self.packed.get(&halves) {
            return Some(known);
        }
        let [low, high] = self.alike(halves).filter(|_| depth < MAX_DEPTH)?;
        let pairs = || low.operands.iter().zip(&high.operands);
        let needs_packing = |halves| !self.are_together(halves) && self.alike(halves).is_none();
        if pairs().filter(|(a, b)| needs_packing([a.0, b.0])).count() > 1 {
            return None;
        }
        let mut modifiers = Modifiers::default();
        modifiers.control.set(Control::CLAMP, low.clamp);
        let mut sources = SmallVec::<[Source; 3]>::new();
        for (index, (&(a, negates_low), &(b, negates_high))) in pairs().enumerate() {
            let (arg, [first, second]) = self.packed_operand([a, b], depth + 1);
            modifiers.opsel |= u8::from(first) << index;
            modifiers.opsel_hi |= u8::from(second) << index;
            modifiers.neg |= u8::from(negates_low) << index;
            *modifiers.neg_hi_mut() |= u8::from(negates_high) << index;
            sources.push(arg.into());
        }
        let result = self.e.alu_with(low.opcode, &sources, modifiers)[0][0];
        self.packed.insert(halves, result);
        Some(result)
    }

    /// A dword that has both halves, and whether each is at the top of it.
    fn packed_operand(&mut self, halves: [Value; 2], depth: u32) -> (Arg, [bool; 2]) {
        let [low, high] = halves.map(|half| self.half(half));
        match halves.map(|half| self.f.constant(half)) {
            [Some(a), Some(b)] if a == b => (Arg::Constant(a as u32), [false; 2]),
            [Some(a), Some(b)] => (Arg::Constant((b << 16 | a) as u32), [false, true]),
            _ if self.are_together(halves) => (low.args[0], [low.high, high.high]),
            _ => (self.joined(halves, depth), [false, true]),
        }
    }

    fn joined(&mut self, halves: [Value; 2], depth: u32) -> Arg {
        let [low, high] = halves.map(|half| self.half(half));
        let both = self.packed(halves, depth).unwrap_or_else(|| {
            let selector = LOW_HALVES
                + u32::from(low.high) * HIGH_HALF[0]
                + u32::from(high.high) * HIGH_HALF[1];
            self.e.dword(v_perm_b32, sources![high.args, low.args, selector])
        });
        self.packed.insert(halves, both);
        both
    }

    /// Two floats that are both cut short to halves take one instruction.
    pub(super) fn truncated_pair(&mut self, halves: [Value; 2]) -> Option<Arg> {
        let [Some([x]), Some([y])] = halves.map(|half| self.f.matches(half, Op::f2f16_rtz)) else {
            return None;
        };
        Some(self.e.dword(v_cvt_pk_rtz_f16_f32, sources![self.signed(x), self.signed(y)]))
    }

    /// Two halves in one dword, by whatever means.
    pub(super) fn two_halves(&mut self, low: Value, high: Value) -> Arg {
        if let Some(both) = self.truncated_pair([low, high]) {
            return both;
        }
        match self.packed_operand([low, high], 0) {
            (both, [false, true]) => both,
            (Arg::Constant(bits), are_high) => {
                let [low, high] = are_high.map(|high| bits >> (16 * u32::from(high)) & 0xffff);
                Arg::Constant(high << 16 | low)
            }
            _ => self.joined([low, high], 0),
        }
    }

    fn are_together(&self, halves: [Value; 2]) -> bool {
        let [low, high] = halves.map(|half| self.half(half).args[0]);
        low == high || halves.iter().all(|&half| self.f.constant(half).is_some())
    }

    fn alike(&self, halves: [Value; 2]) -> Option<[Half; 2]> {
        let is_candidate = |&half: &Value| self.f[half].ty == Type::B16 && half > self.block_start;
        if !self.e.target.has(Feature::PACKED_MATH)
            || halves[0] == halves[1]
            || !halves.iter().all(is_candidate)
        {
            return None;
        }
        let (low, high) = (self.as_half(halves[0])?, self.as_half(halves[1])?);
        ((low.opcode, low.clamp) == (high.opcode, high.clamp)).then_some([low, high])
    }

    fn as_half(&self, value: Value) -> Option<Half> {
        let signed = |operand: Value, is_negated: bool| match self.f.matches(operand, Op::fneg) {
            Some([inner]) => (inner, !is_negated),
            None => (operand, is_negated),
        };
        let plain = |opcode, operands: &[Value]| {
            let operands = operands.iter().map(|&operand| signed(operand, false)).collect();
            Some(Half { opcode, clamp: false, operands })
        };
        if let Some(parts) = self.multiply_add(value) {
            let opcode = match (parts.factors.1, parts.addend) {
                (Some(_), Some(_)) => v_pk_fma_f16,
                (Some(_), None) => v_pk_mul_f16,
                _ => v_pk_add_f16,
            };
            let rest = parts
                .factors
                .1
                .into_iter()
                .chain(parts.addend)
                .map(|operand| signed(operand, false));
            let operands =
                [signed(parts.factors.0, parts.is_negated)].into_iter().chain(rest).collect();
            return Some(Half { opcode, clamp: false, operands });
        }
        match (self.f[value].op, self.f.operands(value)) {
            (Op::fmin, operands) => plain(v_pk_min_f16, operands),
            (Op::fmax, operands) => plain(v_pk_max_f16, operands),
            (Op::fsat, &[operand]) => {
                Some(Half { clamp: true, ..plain(v_pk_max_f16, &[operand; 2])? })
            }
            _ => None,
        }
    }
}
