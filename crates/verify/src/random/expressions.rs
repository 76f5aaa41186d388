//! Random expressions. The operations come from the table, so a new one is tested at once.

use fastrand::Rng;
use realgar_ir::{Attribute, List, Op, Properties, Slot, SystemValue, Type, Value, float};

use super::statements::Generator;

pub const TYPES: [Type; 8] =
    [Type::B1, Type::B8, Type::B16, Type::B32, Type::B32, Type::B32, Type::B32, Type::B64];
const COMBINERS: [Op; 13] = [
    Op::iadd,
    Op::imul,
    Op::iand,
    Op::ior,
    Op::ixor,
    Op::umin,
    Op::umax,
    Op::imin,
    Op::imax,
    Op::fadd,
    Op::fmul,
    Op::fmin,
    Op::fmax,
];
/// What shaders mostly do, and so what the optimiser mostly has patterns for.
const COMMON: [Op; 16] = [
    Op::iadd,
    Op::iadd,
    Op::isub,
    Op::imul,
    Op::iand,
    Op::ior,
    Op::ishl,
    Op::ushr,
    Op::select,
    Op::fadd,
    Op::fmul,
    Op::fneg,
    Op::zext,
    Op::trunc,
    Op::f2f,
    Op::inot,
];

/// Bits that are often at an edge, as an integer or as a float.
pub fn interesting(random: &mut Rng, ty: Type) -> u64 {
    let power = 1u64 << random.u32(..ty.bits());
    let bits = match random.u8(..8) {
        0 => random.u64(..4),
        1 => random.u64(..40),
        2 => power,
        3 => power - 1,
        4 => random.u64(..4).wrapping_neg(),
        5 if ty >= Type::B16 => float::from_host(ty, f64::from(random.i32(-8..=8)) / 4.0),
        _ => random.u64(..),
    };
    bits & ty.mask()
}

impl Generator<'_> {
    pub fn any_type(&mut self) -> Type {
        TYPES[self.random.usize(..TYPES.len())]
    }

    /// A value of type `ty`. If `is_uniform`, it reads only what starts the same in all lanes.
    pub fn expression(&mut self, ty: Type, depth: u32, is_uniform: bool) -> Value {
        if depth == 0 || self.random.u8(..6) == 0 {
            return self.leaf(ty, is_uniform);
        }
        if self.random.u8(..12) == 0 && self.looks_across {
            return self.across_lanes(ty, depth - 1);
        }
        loop {
            let op = if self.random.bool() {
                COMMON[self.random.usize(..COMMON.len())]
            } else {
                Op::ALL[self.random.usize(..Op::ALL.len())]
            };
            let is_free = op.info().is_conversion || matches!(op.info().result, Slot::Exactly(_));
            let from = if is_free { self.any_type() } else { ty };
            // Outside these, the engines agree on an approximation only to within its error.
            let is_inexact = op.has(Properties::APPROXIMATE)
                && (ty != Type::B32 || matches!(op, Op::fsin_turns | Op::fcos_turns));
            if op.is_arithmetic() && op.admits(from, ty) && !is_inexact {
                return self.operation(op, from, ty, depth - 1, is_uniform);
            }
        }
    }

    fn operation(&mut self, op: Op, from: Type, ty: Type, depth: u32, is_uniform: bool) -> Value {
        let mut operands = List::new();
        for &slot in op.info().operands {
            let value = self.expression(
                if let Slot::Exactly(only) = slot { only } else { from },
                depth,
                is_uniform,
            );
            operands.push(if slot == Slot::Float && !matches!(op, Op::fneg | Op::fabs) {
                self.quiet(value)
            } else {
                value
            });
        }
        match op {
            Op::udiv | Op::umod | Op::idiv | Op::irem | Op::imod => {
                operands[1] = self.b.with_constant(Op::umax, operands[1], 1)
            }
            Op::ldexp => operands[1] = self.b.with_constant(Op::irem, operands[1], 200),
            Op::f2u | Op::f2i if ty == Type::B64 => {
                let [low, high] =
                    [if op == Op::f2u { 0.0 } else { -9e18 }, 9e18].map(|end: f64| {
                        self.b
                            .float(from, if from == Type::B16 { end.clamp(-6e4, 6e4) } else { end })
                    });
                operands[0] = self.b.clamp(operands[0], (Op::fmax, low), (Op::fmin, high));
            }
            _ => {}
        }
        let value = self.b.emit(op, ty, &operands, Attribute::None);
        if op.info().result == Slot::Float || matches!(op, Op::f2f16_rte | Op::f2f16_rtz) {
            self.made_float(value)
        } else {
            value
        }
    }

    /// The bits of a NaN are not defined, so none may be seen. One that is still to be used as a
    /// float is left for now, so that float operations meet each other.
    fn made_float(&mut self, value: Value) -> Value {
        let cleaned = self.without_nan(value);
        self.raw_floats.insert(cleaned, value);
        cleaned
    }

    fn without_nan(&mut self, value: Value) -> Value {
        let (is_number, other) =
            (self.b.feq(value, value), self.b.float(self.b.type_of(value), 1.5));
        self.b.select(is_number, value, other)
    }

    /// A float that is not a signalling NaN.
    fn quiet(&mut self, value: Value) -> Value {
        self.raw_floats.get(&value).copied().unwrap_or_else(|| self.without_nan(value))
    }

    fn leaf(&mut self, ty: Type, is_uniform: bool) -> Value {
        let value = match self.random.u8(..10) {
            0..=2 => {
                let bits = interesting(&mut self.random, ty);
                return self.b.int(ty, bits);
            }
            3 if is_uniform => self.id(true),
            3 | 6 if self.texture.is_some() && !is_uniform => self.varying(),
            3 => self.b.system_value(SystemValue::LocalInvocationId, self.random.u8(..2)),
            4 => self.load_input(ty.max(Type::B8), is_uniform),
            5 if !self.counters.is_empty() => {
                self.counters[self.random.usize(..self.counters.len())]
            }
            _ => self.load_variable(ty, is_uniform),
        };
        self.convert(value, ty)
    }

    pub fn convert(&mut self, value: Value, ty: Type) -> Value {
        match (self.b.type_of(value), ty) {
            (from, _) if from == ty => value,
            (Type::B1, _) => self.b.bool_to_int(ty, value),
            (_, Type::B1) => {
                let bit = self.b.u32(self.random.u32(..3));
                self.b.test_bit(value, bit)
            }
            _ => self.b.resize(ty, value, self.random.bool()),
        }
    }

    fn across_lanes(&mut self, ty: Type, depth: u32) -> Value {
        let (size, mask_type) = (self.shader.subgroup_size, self.shader.mask_type());
        let (own, condition) =
            (self.expression(ty, depth, false), self.expression(Type::B1, depth.min(1), false));
        let value = match self.random.u8(..9) {
            0 => self.b.ballot(mask_type, condition),
            1 => self.b.emit(
                if self.random.bool() { Op::vote_any } else { Op::vote_all },
                Type::B1,
                &[condition],
                Attribute::None,
            ),
            2 => self.b.emit(Op::elect, Type::B1, &[], Attribute::None),
            3 => self.b.exchange(Op::read_first_lane, own, None),
            4 => {
                let mask = self.b.ballot(mask_type, condition);
                self.b.count_below_lane(mask)
            }
            5 => self.shuffled(own),
            _ => {
                let fitting: Vec<Op> =
                    COMBINERS.into_iter().filter(|op| op.info().result.admits(ty)).collect();
                let (op, kind) = (
                    fitting[self.random.usize(..fitting.len())],
                    [Op::reduce, Op::reduce, Op::inclusive_scan, Op::exclusive_scan]
                        [self.random.usize(..4)],
                );
                let cluster = if kind == Op::reduce && self.random.bool() {
                    1 << self.random.u32(..size.ilog2())
                } else {
                    size
                };
                let is_float = op.info().result == Slot::Float;
                let own = if is_float { self.without_nan(own) } else { own };
                let combined = self.b.emit(
                    kind,
                    ty,
                    &[own],
                    Attribute::Reduction { op, cluster: cluster as u8 },
                );
                if is_float { self.made_float(combined) } else { combined }
            }
        };
        self.convert(value, ty)
    }

    /// Another lane's value, or this one's if that lane is not active.
    fn shuffled(&mut self, own: Value) -> Value {
        let (last, is_uniform) = (u64::from(self.shader.subgroup_size - 1), self.random.bool());
        let (given, lane) = (self.expression(Type::B32, 1, is_uniform), self.b.lane_index());
        let given = self.b.with_constant(Op::iand, given, last);
        let (op, source) = match self.random.u8(..3) {
            0 => (Op::shuffle, given),
            1 => (Op::shuffle_xor, self.b.ixor(lane, given)),
            _ => {
                let within = self.b.u32(3);
                (Op::quad_broadcast, self.b.bit_select(within, given, lane))
            }
        };
        let (moved, always) = (self.b.exchange(op, own, Some(given)), self.b.bool(true));
        let active = self.b.ballot(self.shader.mask_type(), always);
        let is_active = self.b.test_bit(active, source);
        self.b.select(is_active, moved, own)
    }
}
