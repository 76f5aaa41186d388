//! Float arithmetic. Signs, clamps, and conversions between halves and singles fold into it.

use realgar_ir::float::Denormals;
use realgar_ir::{Flags, Op, Type, Value};
use realgar_isa::Opcode::{self, *};
use realgar_isa::{Feature, HardwareField, Hazard, Modifiers};

use smallvec::SmallVec;

use super::Selector;
use super::boolean::by_width;
use super::emit::{Pair, Source, sources};
use crate::mir::{Arg, Order};

/// At 16, 32 and 64 bits.
pub fn opcodes(op: Op) -> [Opcode; 3] {
    match op {
        Op::fadd => [v_add_f16, v_add_f32, v_add_f64],
        Op::fmul => [v_mul_f16, v_mul_f32, v_mul_f64],
        Op::ffma => [v_fma_f16, v_fma_f32, v_fma_f64],
        Op::fmin => [v_min_f16, v_min_f32, v_min_f64],
        Op::fmax | Op::fsat | Op::fcanonicalize => [v_max_f16, v_max_f32, v_max_f64],
        Op::ffloor => [v_floor_f16, v_floor_f32, v_floor_f64],
        Op::fceil => [v_ceil_f16, v_ceil_f32, v_ceil_f64],
        Op::ftrunc => [v_trunc_f16, v_trunc_f32, v_trunc_f64],
        Op::fround_even => [v_rndne_f16, v_rndne_f32, v_rndne_f64],
        Op::ffract => [v_fract_f16, v_fract_f32, v_fract_f64],
        Op::ldexp => [v_ldexp_f16, v_ldexp_f32, v_ldexp_f64],
        Op::frexp_mantissa => [v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64],
        Op::frexp_exponent => [v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64],
        Op::frcp => [v_rcp_f16, v_rcp_f32, v_rcp_f64],
        Op::frsq => [v_rsq_f16, v_rsq_f32, v_rsq_f64],
        Op::fsqrt => [v_sqrt_f16, v_sqrt_f32, v_sqrt_f64],
        // The verifier allows these no 64-bit form.
        Op::fexp2 => [v_exp_f16, v_exp_f32, v_nop],
        Op::flog2 => [v_log_f16, v_log_f32, v_nop],
        Op::fsin_turns => [v_sin_f16, v_sin_f32, v_nop],
        Op::fcos_turns => [v_cos_f16, v_cos_f32, v_nop],
        _ => unreachable!("{} is not one instruction", op.name()),
    }
}

/// An operation, one that it can absorb, and the instruction for the two at 16 and 32 bits.
const FUSED: [(Op, Op, [Opcode; 2]); 4] = [
    (Op::fmin, Op::fmin, [v_min3_f16, v_min3_f32]),
    (Op::fmax, Op::fmax, [v_max3_f16, v_max3_f32]),
    (Op::fmin, Op::fmax, [v_maxmin_f16, v_maxmin_f32]),
    (Op::fmax, Op::fmin, [v_minmax_f16, v_minmax_f32]),
];

/// A product that is used more often than this is worked out once, and not fused into each sum.
const FUSED_USES: u32 = 4;
/// The most products that are taken as one dot product.
const LONGEST_DOT: usize = 8;
/// The MODE register starts with a field for rounding, and then one for denormals.
const MODE_FIELD_BITS: u8 = 4;

fn negated(source: Source) -> Source {
    Source { neg: !source.neg, ..source }
}

/// `factors[0] * factors[1] + addend`, where a missing factor is one.
#[derive(Clone, Copy)]
pub(super) struct MultiplyAdd {
    pub factors: (Value, Option<Value>),
    pub is_negated: bool,
    pub addend: Option<Value>,
    /// It must round only once.
    pub is_exact: bool,
}

impl Selector<'_> {
    pub(super) fn float(&mut self, value: Value) -> Pair {
        let (op, operands) = (self.f[value].op, self.f.operands(value));
        let ty = self.f[operands[0]].ty;
        let can_flush = self.e.target.has(Feature::MIN_MAX_FLUSH);
        let must_flush = self.shader.float_modes.of(ty).denormals == Denormals::Flush;
        match op {
            Op::fneg | Op::fabs => self.change_sign(value),
            Op::fcanonicalize if !can_flush => self.times_one(ty, self.signed(operands[0])),
            Op::fmin | Op::fmax | Op::fsat if must_flush && !can_flush => {
                let chosen = self.arithmetic(value, op == Op::fsat);
                self.times_one(ty, chosen.into())
            }
            Op::fdiv => {
                self.divide(ty, self.signed_plainly(operands[0]), self.signed_plainly(operands[1]))
            }
            Op::f2f16_rte | Op::f2f16_rtz => self.narrow(op, operands[0]),
            Op::fsat if self.can_clamp(operands[0]) => self.arithmetic(operands[0], true),
            Op::frexp_exponent if ty == Type::B16 => {
                let exponent = self.arithmetic(value, false);
                self.e.alu(v_cvt_i32_i16, sources![exponent])
            }
            _ => self.arithmetic(value, op == Op::fsat),
        }
    }

    /// Flushes a denormal, where minima and maxima would let it through.
    fn times_one(&mut self, ty: Type, source: Source) -> Pair {
        let one = realgar_ir::float::from_host(ty, 1.0);
        let one = [one as u32, (one >> 32) as u32].map(Arg::Constant);
        self.e.alu(by_width(opcodes(Op::fmul), ty), sources![one, source])
    }

    fn can_clamp(&self, value: Value) -> bool {
        let op = self.f[value].op;
        let is_simple = matches!(op, Op::fadd | Op::fmul | Op::ffma | Op::fmin | Op::fmax)
            || op.has(realgar_ir::Properties::APPROXIMATE);
        is_simple && self.liveness.is_used_once(value)
    }

    /// For an instruction whose carry takes the place of `abs`.
    fn signed_plainly(&self, value: Value) -> Source {
        Some(self.signed(value))
            .filter(|source| !source.abs && !source.high)
            .unwrap_or(self.get(value).into())
    }

    fn change_sign(&mut self, value: Value) -> Pair {
        let ([operand], ty) = (self.operands(value), self.f[value].ty);
        let (mut args, top) = (self.get(operand), usize::from(ty == Type::B64));
        let sign = (ty.sign_bit() >> (32 * top)) as u32;
        let (opcodes, mask) = if self.f[value].op == Op::fneg {
            ([s_xor_b32, v_xor_b32], sign)
        } else {
            ([s_and_b32, v_and_b32], !sign)
        };
        args[top] =
            self.e.dword(opcodes[usize::from(args[top].is_vector())], sources![mask, args[top]]);
        args
    }

    fn arithmetic(&mut self, value: Value, clamp: bool) -> Pair {
        let (op, operands) = (self.f[value].op, self.f.operands(value));
        let ty = self.f[operands[0]].ty;
        if let Some(parts) = self.multiply_add(value) {
            let chained =
                parts.factors.1.is_none().then(|| self.accumulate_into_addend(value, clamp));
            return chained
                .flatten()
                .unwrap_or_else(|| self.emit_multiply_add(ty, parts, None, clamp));
        }
        for (inner, other) in self.orders(value).filter(|_| ty != Type::B64) {
            let row = FUSED.iter().find(|row| (row.0, row.1) == (op, self.f[inner].op));
            if let Some((row, [a, b])) = row.and_then(|row| Some((row, self.sole(inner, row.1)?))) {
                let sources = [a, b, other].map(|operand| self.signed(operand));
                let opcode = row.2[usize::from(ty == Type::B32)];
                if self.e.fit_together(opcode, &sources) {
                    return self.e.clamped(opcode, &sources, clamp);
                }
            }
        }
        let opcode = by_width(opcodes(op), ty);
        let last = operands[operands.len() - 1];
        let sources = [
            self.signed(operands[0]),
            if op == Op::ldexp { self.get(last).into() } else { self.signed(last) },
        ];
        if matches!(op, Op::fsin_turns | Op::fcos_turns)
            && self.e.target.has(Hazard::NARROW_TRIG_RANGE)
        {
            let turn = self.e.alu(by_width(opcodes(Op::ffract), ty), &sources[..1]);
            return self.e.clamped(opcode, sources![turn], clamp);
        }
        self.e.clamped(opcode, &sources[..opcode.info().operands.len()], clamp)
    }

    /// A sum or a product, with a product that it may absorb.
    pub(super) fn multiply_add(&self, value: Value) -> Option<MultiplyAdd> {
        let is_exact = |value: Value| self.f[value].flags.contains(Flags::EXACT);
        let (factors, addend) = match (self.f[value].op, self.f.operands(value)) {
            (Op::ffma, &[a, b, c]) => ((a, Some(b)), Some(c)),
            (Op::fmul, &[a, b]) => ((a, Some(b)), None),
            (Op::fadd, &[a, b]) => ((a, None), Some(b)),
            _ => return None,
        };
        let absorb = |(term, other): (Value, Value)| {
            let product = self.f.matches(term, Op::fneg).map_or(term, |[inner]| inner);
            let [a, b] = self.f.matches(product, Op::fmul).filter(|_| !is_exact(product))?;
            let uses = self.liveness.uses(product).max(self.liveness.uses(term));
            (uses <= FUSED_USES).then_some((
                uses,
                MultiplyAdd {
                    factors: (a, Some(b)),
                    is_negated: product != term,
                    addend: Some(other),
                    is_exact: false,
                },
            ))
        };
        let terms = self.orders(value).filter(|_| self.f[value].op == Op::fadd && !is_exact(value));
        let fused = terms.filter_map(absorb).min_by_key(|&(uses, parts)| {
            (uses, std::cmp::Reverse(parts.factors.0.max(parts.factors.1.unwrap_or(value))))
        });
        Some(fused.map_or(
            MultiplyAdd { factors, is_negated: false, addend, is_exact: is_exact(value) },
            |(_, parts)| parts,
        ))
    }

    /// The factors of a short sum of only products, the last first, if just one sum needs it.
    fn products(&self, mut sum: Value) -> Option<SmallVec<[MultiplyAdd; 4]>> {
        let mut products = SmallVec::new();
        while products.len() < LONGEST_DOT
            && sum > self.block_start
            && self.liveness.is_used_once(sum)
            && !self.f[sum].flags.contains(Flags::EXACT)
        {
            let parts = self.multiply_add(sum).filter(|parts| parts.factors.1.is_some())?;
            products.push(parts);
            match parts.addend {
                Some(rest) => sum = rest,
                None => return Some(products),
            }
        }
        None
    }

    /// Adds a dot product to something by starting from that, which saves the addition.
    fn accumulate_into_addend(&mut self, value: Value, clamp: bool) -> Option<Pair> {
        let ty = self.f[value].ty;
        let terms = self.orders(value).filter(|_| !self.f[value].flags.contains(Flags::EXACT));
        let dots = terms.filter_map(|(dot, other)| Some((dot, self.products(dot)?, other)));
        // A later addend would keep all the factors waiting.
        let (_, products, addend) =
            dots.max_by_key(|dot| dot.0).filter(|(dot, _, other)| other < dot)?;
        let mut sum = self.signed(addend);
        for (index, parts) in products.into_iter().enumerate().rev() {
            sum = self.emit_multiply_add(ty, parts, Some(sum), clamp && index == 0).into();
        }
        Some(sum.args)
    }

    /// An operand of an instruction that widens halves itself.
    fn mixed(&self, value: Value) -> Source {
        let (mut inner, outer) = (value, self.signed(value));
        while matches!(self.f[inner].op, Op::fneg | Op::fabs) {
            inner = self.f.operands(inner)[0];
        }
        match self.f.matches(inner, Op::f2f).filter(|&[half]| self.f[half].ty == Type::B16) {
            Some([half]) => {
                let half = self.signed(half);
                Source {
                    neg: outer.neg ^ (half.neg && !outer.abs),
                    abs: outer.abs || half.abs,
                    is_half: true,
                    ..half
                }
            }
            None => outer,
        }
    }

    fn three_sources(
        &self,
        parts: MultiplyAdd,
        source: impl Fn(&Self, Value) -> Source,
    ) -> [Source; 3] {
        let first = source(self, parts.factors.0);
        [
            if parts.is_negated { negated(first) } else { first },
            parts.factors.1.map_or(1f32.to_bits().into(), |factor| source(self, factor)),
            parts.addend.map_or(negated(0.into()), |addend| source(self, addend)),
        ]
    }

    /// `sum` takes the place of the addend.
    fn emit_multiply_add(
        &mut self,
        ty: Type,
        parts: MultiplyAdd,
        sum: Option<Source>,
        clamp: bool,
    ) -> Pair {
        let with_sum = |[a, b, c]: [Source; 3]| [a, b, sum.unwrap_or(c)];
        if ty == Type::B32 {
            let sources = with_sum(self.three_sources(parts, Self::mixed));
            if sources.iter().any(|source| source.is_half)
                && self.e.fit_together(v_fma_mix_f32, &sources)
            {
                return self.e.clamped(v_fma_mix_f32, &sources, clamp);
            }
        }
        let [mut a, mut b, mut c] = with_sum(self.three_sources(parts, Self::signed));
        // A sign is free on a constant, and leaves the short encodings open.
        if let (true, Arg::Constant(bits), Type::B32) = (a.neg && !b.abs, &mut b.args[0], ty) {
            (a.neg, *bits) = (false, *bits ^ 1 << 31);
        }
        match (parts.factors.1, parts.addend.is_some() || sum.is_some()) {
            (Some(_), true) if ty == Type::B32 && self.uses_mad && !parts.is_exact => {
                self.e.clamped(v_mad_f32, &[a, b, c], clamp)
            }
            (Some(_), true) => self.e.clamped(by_width(opcodes(Op::ffma), ty), &[a, b, c], clamp),
            (Some(_), false) => self.e.clamped(by_width(opcodes(Op::fmul), ty), &[a, b], clamp),
            _ => {
                a = self.signed(parts.factors.0);
                if a.neg {
                    std::mem::swap(&mut a, &mut c);
                }
                match ty {
                    Type::B16 | Type::B32 if c.neg => self.e.clamped(
                        by_width([v_sub_f16, v_sub_f32, v_nop], ty),
                        &[a, negated(c)],
                        clamp,
                    ),
                    _ => self.e.clamped(by_width(opcodes(Op::fadd), ty), &[a, c], clamp),
                }
            }
        }
    }

    /// Narrows a single by the current rounding mode.
    pub(super) fn single_to_half(&mut self, single: Value) -> Pair {
        let is_free =
            self.liveness.is_used_once(single) && !self.f[single].flags.contains(Flags::EXACT);
        let sources = self
            .multiply_add(single)
            .filter(|_| is_free)
            .map(|parts| self.three_sources(parts, Self::mixed));
        match sources.filter(|sources| self.e.fit_together(v_fma_mixlo_f16, sources)) {
            Some(sources) => self.e.alu(v_fma_mixlo_f16, &sources),
            None => self.e.alu(v_cvt_f16_f32, sources![self.signed(single)]),
        }
    }

    fn narrow(&mut self, op: Op, single: Value) -> Pair {
        let (source, mode) = (self.signed(single), crate::float_mode(self.float_modes));
        if op == Op::f2f16_rtz {
            return self.e.alu(v_cvt_pk_rtz_f16_f32, &[source, source]);
        }
        self.with_mode(s_round_mode, mode & 0xf, mode & 0b11, |s| s.e.alu(v_cvt_f16_f32, &[source]))
    }

    /// Emits `body` with one field of the mode changed from `usual` to `wanted`.
    fn with_mode(
        &mut self,
        opcode: Opcode,
        usual: u8,
        wanted: u8,
        body: impl FnOnce(&mut Self) -> Pair,
    ) -> Pair {
        let set = |s: &mut Self, bits| (usual != wanted).then(|| s.set_mode_field(opcode, bits));
        set(self, wanted);
        let result = body(self);
        set(self, usual);
        result
    }

    /// For code that is jumped to from a shader which may have had another mode.
    pub(super) fn set_mode(&mut self) {
        let mode = crate::float_mode(self.float_modes);
        self.set_mode_field(s_round_mode, mode % (1 << MODE_FIELD_BITS));
        self.set_mode_field(s_denorm_mode, mode >> MODE_FIELD_BITS);
    }

    fn set_mode_field(&mut self, opcode: Opcode, bits: u8) {
        let offset = if opcode == s_round_mode { 0 } else { MODE_FIELD_BITS };
        let field = HardwareField { register: HardwareField::MODE, offset, bits: MODE_FIELD_BITS };
        let (opcode, operand, immediate): (_, &[Arg], _) = match self.e.target.has(opcode) {
            true => (opcode, &[], bits.into()),
            false => (s_setreg_imm32_b32, &[Arg::Constant(bits.into())], field.pack()),
        };
        self.e.push(opcode, &[], &[operand], Modifiers::from_immediate(immediate)).order =
            Order::Barrier;
    }

    /// Correctly rounded: the operands are scaled into a safe range, and the quotient is refined.
    fn divide(&mut self, ty: Type, numerator: Source, denominator: Source) -> Pair {
        if ty == Type::B16 {
            let [x, y] = [numerator, denominator].map(|half| self.e.alu(v_cvt_f32_f16, &[half]));
            let single = self.divide(Type::B32, x.into(), y.into());
            return self.e.alu(v_cvt_f16_f32, sources![single]);
        }
        let (one, [scale, rcp, fma, mul, fmas, fixup]) = match ty {
            Type::B32 => (
                1f32.to_bits().into(),
                [v_div_scale_f32, v_rcp_f32, v_fma_f32, v_mul_f32, v_div_fmas_f32, v_div_fixup_f32],
            ),
            _ => {
                let one: Source = [0, (1f64.to_bits() >> 32) as u32].map(Arg::Constant).into();
                (
                    one,
                    [
                        v_div_scale_f64,
                        v_rcp_f64,
                        v_fma_f64,
                        v_mul_f64,
                        v_div_fmas_f64,
                        v_div_fixup_f64,
                    ],
                )
            }
        };
        let usual = crate::float_mode(self.float_modes) >> 4;
        let flushes = self.float_modes.of(ty).denormals == Denormals::Flush;
        let quotient =
            self.with_mode(s_denorm_mode, usual, if flushes { 0xf } else { usual }, |s| {
                let e = &mut s.e;
                let bottom = negated(e.alu(scale, &[denominator, denominator, numerator]).into());
                let [top, was_scaled] =
                    e.alu_with(scale, &[numerator, denominator, numerator], Modifiers::default());
                let mut inverse = e.alu(rcp, &[negated(bottom)]);
                for _ in 0..2 {
                    let error = e.alu(fma, sources![bottom, inverse, one]);
                    inverse = e.alu(fma, sources![inverse, error, inverse]);
                }
                let mut quotient = e.alu(mul, sources![top, inverse]);
                let mut residue = e.alu(fma, sources![bottom, quotient, top]);
                if ty == Type::B32 {
                    quotient = e.alu(fma, sources![residue, inverse, quotient]);
                    residue = e.alu(fma, sources![bottom, quotient, top]);
                }
                e.alu(fmas, sources![residue, inverse, quotient, was_scaled])
            });
        self.e.alu(fixup, sources![quotient, denominator, numerator])
    }
}
