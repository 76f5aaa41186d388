//! Conversions, and moving bytes and halves about.

use realgar_ir::{Op, Type, Value};
use realgar_isa::Opcode::*;
use smallvec::SmallVec;

use super::Selector;
use super::emit::{Pair, sources};
use crate::mir::Arg;

/// The selector of `v_perm_b32` that gives a byte of zeros.
const ZERO_BYTE: u32 = 0x0c;

impl Selector<'_> {
    pub(super) fn convert(&mut self, value: Value) -> Pair {
        let (op, to, operand) = (self.f[value].op, self.f[value].ty, self.f.operands(value)[0]);
        let (from, args) = (self.f[operand].ty, self.get(operand));
        let dword = |arg| [arg, Arg::Undefined];
        match (op, from, to) {
            (Op::trunc, ..) => dword(args[0]),
            (Op::high_half, Type::B64, _) => dword(args[1]),
            (Op::high_half, ..) if args[0].is_vector() => {
                self.e.alu(v_lshrrev_b32, sources![to.bits(), args])
            }
            (Op::high_half, ..) => self.e.alu(s_lshr_b32, sources![args, to.bits()]),
            (Op::pack, _, Type::B64) => [args[0], self.get(self.f.operands(value)[1])[0]],
            (Op::pack, ..) => dword(self.pack(value)),
            (Op::zext | Op::sext, ..) => {
                let low = self.extend(operand, op == Op::sext);
                match (op, to) {
                    (Op::zext, Type::B64) => [low, Arg::Constant(0)],
                    (_, Type::B64) if low.is_vector() => {
                        [low, self.e.dword(v_ashrrev_i32, sources![31, low])]
                    }
                    (_, Type::B64) => [low, self.e.dword(s_ashr_i32, sources![low, 31])],
                    _ => dword(low),
                }
            }
            (Op::u2f, _, Type::B32) if let Some((whole, index)) = self.byte_of(operand) => {
                let opcodes =
                    [v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3];
                self.e.alu(opcodes[index], sources![self.get(whole)])
            }
            (Op::u2f | Op::i2f, ..) => {
                let opcodes = if op == Op::u2f {
                    [v_cvt_f32_u32, v_cvt_f64_u32]
                } else {
                    [v_cvt_f32_i32, v_cvt_f64_i32]
                };
                self.e.alu(opcodes[usize::from(to == Type::B64)], sources![args])
            }
            // This one need not take NaN to zero.
            (Op::f2i, Type::B32, _)
                if !self.f[value].flags.contains(realgar_ir::Flags::SPECIAL_VALUES)
                    && let Some([inner]) = self.sole(operand, Op::ffloor) =>
            {
                self.e.alu(v_cvt_floor_i32_f32, sources![self.signed(inner)])
            }
            (Op::f2u | Op::f2i, ..) => {
                let opcodes = if op == Op::f2u {
                    [v_cvt_u32_f32, v_cvt_u32_f64]
                } else {
                    [v_cvt_i32_f32, v_cvt_i32_f64]
                };
                self.e.alu(opcodes[usize::from(from == Type::B64)], sources![self.signed(operand)])
            }
            (_, _, Type::B16) => {
                self.integer_to_half(operand).unwrap_or_else(|| self.single_to_half(operand))
            }
            (_, Type::B16, _) => self.e.alu(v_cvt_f32_f16, sources![self.signed(operand)]),
            (_, Type::B32, _) => self.e.alu(v_cvt_f64_f32, sources![self.signed(operand)]),
            _ => self.e.alu(v_cvt_f32_f64, sources![self.signed(operand)]),
        }
    }

    /// Where a small integer became a single only to become a half.
    fn integer_to_half(&mut self, single: Value) -> Option<Pair> {
        let (op, &[integer]) = (self.f[single].op, self.f.operands(single)) else { return None };
        let is_short = |[_, _, count]: [Value; 3]| self.f.facts(count).max <= 16;
        let opcode = match op {
            Op::u2f if self.f.facts(integer).fits_bits(16) => v_cvt_f16_u16,
            Op::i2f
                if self.f[integer].op == Op::sext
                    || self.f.matches(integer, Op::ibfe).is_some_and(is_short) =>
            {
                v_cvt_f16_i16
            }
            _ => return None,
        };
        Some(self.e.alu(opcode, sources![self.get(integer)]))
    }

    /// The dword of which `value` is one byte, and which byte.
    fn byte_of(&self, value: Value) -> Option<(Value, usize)> {
        let constant = |operand: &Value| self.f.constant(*operand);
        let (whole, offset) = match (self.f[value].op, self.f.operands(value)) {
            (Op::ubfe, [whole, offset, count]) if constant(count) == Some(8) => {
                (*whole, constant(offset)?)
            }
            (Op::iand, [whole, mask]) if constant(mask) == Some(0xff) => (*whole, 0),
            (Op::ushr, [whole, offset])
                if self.f.facts(value).fits_bits(8)
                    && constant(offset)
                        .is_some_and(|at| self.f.facts(*whole).fits_bits(at as u32 + 8)) =>
            {
                (*whole, constant(offset)?)
            }
            (Op::zext, [byte]) if self.f[*byte].ty == Type::B8 => (*byte, 0),
            _ => return None,
        };
        (offset % 8 == 0 && offset < 32).then_some((whole, offset as usize / 8))
    }

    /// A value of up to 32 bits, as 32 bits.
    fn extend(&mut self, value: Value, signed: bool) -> Arg {
        let (ty, arg) = (self.f[value].ty, self.get(value)[0]);
        let load = self.narrow_loads.iter().rfind(|load| load.0 == value);
        match (load, signed, arg.is_vector()) {
            _ if ty == Type::B32 => arg,
            (_, false, _) if self.f[value].memory().is_some() => arg,
            (Some(&(_, at)), true, _) if self.liveness.is_used_once(value) => {
                self.e.code[at].opcode = self.e.code[at].opcode.signed_twin();
                arg
            }
            (_, false, is_vector) => self.e.dword(
                if is_vector { v_and_b32 } else { s_and_b32 },
                sources![ty.mask() as u32, arg],
            ),
            (_, true, true) => self.e.dword(v_bfe_i32, sources![arg, 0, ty.bits()]),
            (_, true, false) => self
                .e
                .dword(if ty == Type::B8 { s_sext_i32_i8 } else { s_sext_i32_i16 }, sources![arg]),
        }
    }

    /// Where each byte of a value comes from: a dword, and which of its bytes.
    fn bytes(&self, value: Value, depth: u32) -> SmallVec<[(Arg, u32); 4]> {
        let size = self.f[value].ty.bytes() as usize;
        let part = |whole: Value, skipped: usize| {
            self.bytes(whole, depth).into_iter().skip(skipped).take(size).collect()
        };
        match (self.f[value].op, self.f.operands(value)) {
            (Op::pack, &[low, high]) if depth > 0 => {
                [low, high].into_iter().flat_map(|half| self.bytes(half, depth - 1)).collect()
            }
            (Op::high_half, &[whole]) if size < 4 => part(whole, size),
            (Op::trunc, &[whole]) if self.f[whole].ty < Type::B64 => {
                match self.f.matches(whole, Op::ushr) {
                    Some([whole, count])
                        if let Some(bits) = self.f.constant(count).filter(|bits| {
                            bits % 8 == 0
                                && bits / 8 + size as u64 <= self.f[whole].ty.bytes().into()
                        }) =>
                    {
                        part(whole, bits as usize / 8)
                    }
                    _ => part(whole, 0),
                }
            }
            _ => (0..size as u32).map(|index| (self.get(value)[0], index)).collect(),
        }
    }

    fn pack(&mut self, value: Value) -> Arg {
        let [low, high] = self.operands(value);
        if let Some(both) = self.truncated_pair([low, high]).or_else(|| self.packed([low, high], 0))
        {
            return both;
        }
        if self.f[value].ty == Type::B32 && !self.is_vector(low) && !self.is_vector(high) {
            return self.e.dword(s_pack_ll_b32_b16, sources![self.get(low), self.get(high)]);
        }
        // Packs within packs are taken in too, as long as two dwords have all the bytes.
        let permutation = |depth| {
            let bytes = self.bytes(value, depth);
            let first = bytes[0].0;
            let second = bytes.iter().map(|byte| byte.0).find(|&arg| arg != first).unwrap_or(first);
            let selector = |at: usize| match bytes.get(at) {
                Some(&(arg, index)) if arg == first => Some(index),
                Some(&(arg, index)) => (arg == second).then_some(4 + index),
                None => Some(ZERO_BYTE),
            };
            Some(*sources![
                second,
                first,
                (0..4).map(|at| Some(selector(at)? << (8 * at))).sum::<Option<u32>>()?
            ])
        };
        let sources =
            permutation(2).or_else(|| permutation(1)).expect("two halves lie in two dwords");
        self.e.dword(v_perm_b32, &sources)
    }
}
