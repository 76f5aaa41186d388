//! Range analysis: an upper bound for each value, and the bits that it may have set.
//!
//! The builder works the facts out as it appends, from those of the operands, so they cost no pass
//! and are never stale. Nothing is known of a loop's parameters unless a pass says so.

use crate::{Attribute, Builder, Op, SystemValue, Type, Value};

const MAX_SAMPLES: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    /// As an unsigned number.
    pub max: u64,
    pub possible_bits: u64,
}

/// Every bit up to the highest of `bits`.
fn smeared(bits: u64) -> u64 {
    u64::MAX.unbounded_shr(bits.leading_zeros())
}

impl Facts {
    fn new(max: u64, possible_bits: u64) -> Self {
        let possible_bits = possible_bits & smeared(max);
        let low_zeros = (possible_bits & possible_bits.wrapping_neg()).wrapping_sub(1);
        Self { max: max.min(possible_bits) & !low_zeros, possible_bits }
    }

    pub fn exactly(bits: u64) -> Self {
        Self { max: bits, possible_bits: bits }
    }

    pub fn at_most(max: u64) -> Self {
        Self { max, possible_bits: smeared(max) }
    }

    /// Of a multiple of `1 << zeros` that is at most `max`.
    pub fn multiple(max: u64, zeros: u32) -> Self {
        Self::new(max, u64::MAX.unbounded_shl(zeros))
    }

    /// Of a value that is one or the other.
    pub fn or(self, other: Self) -> Self {
        Self {
            max: self.max.max(other.max),
            possible_bits: self.possible_bits | other.possible_bits,
        }
    }

    pub fn trailing_zeros(self) -> u32 {
        self.possible_bits.trailing_zeros()
    }

    pub fn fits_bits(self, bits: u32) -> bool {
        self.max.unbounded_shr(bits) == 0
    }
}

impl Builder {
    /// Adds to what is known of a value.
    pub fn assume(&mut self, value: Value, facts: Facts) {
        let known = &mut self.function.facts[value.index()];
        *known = Facts::new(known.max.min(facts.max), known.possible_bits & facts.possible_bits);
    }

    pub(crate) fn infer(
        &self,
        op: Op,
        ty: Type,
        operands: &[Value],
        attribute: Attribute,
    ) -> Facts {
        let all = ty.mask();
        let unknown = Facts::exactly(all);
        let facts = match (attribute, operands) {
            (Attribute::Bits(bits), _) => return Facts::exactly(bits),
            (Attribute::Argument { bound, .. }, _) => Facts::at_most(bound.into()),
            (Attribute::System(value, axis), _) => Facts::at_most(self.system_bound(value, axis)),
            (Attribute::None, &[a]) => self.infer_unary(op, ty, a).unwrap_or(unknown),
            (Attribute::None, &[a, b]) => self.infer_binary(op, ty, a, b).unwrap_or(unknown),
            (_, &[_, a, b]) if op == Op::select => self.facts(a).or(self.facts(b)),
            (_, &[_, _, count]) if op == Op::ubfe => {
                Facts::at_most((1 << self.facts(count).max.min(31)) - 1)
            }
            _ if op == Op::lane_index => Facts::at_most((self.subgroup_size - 1).into()),
            _ => return unknown,
        };
        Facts::new(facts.max.min(all), facts.possible_bits & all)
    }

    /// The most that a system value can be.
    pub fn system_bound(&self, value: SystemValue, axis: u8) -> u64 {
        let invocations: u64 = self.workgroup_size.iter().map(|&side| u64::from(side)).product();
        match value {
            SystemValue::LocalInvocationId => {
                u64::from(self.workgroup_size[usize::from(axis) % 3]) - 1
            }
            SystemValue::LocalInvocationIndex => invocations - 1,
            SystemValue::SubgroupId => (invocations - 1) / u64::from(self.subgroup_size),
            SystemValue::WorkgroupSize => self.workgroup_size[usize::from(axis) % 3].into(),
            SystemValue::FrontFacing => 1,
            SystemValue::SampleId => MAX_SAMPLES - 1,
            SystemValue::Coverage => (1 << MAX_SAMPLES) - 1,
            _ => u32::MAX.into(),
        }
    }

    fn infer_unary(&self, op: Op, ty: Type, operand: Value) -> Option<Facts> {
        let (a, from) = (self.facts(operand), self.type_of(operand));
        Some(match op {
            Op::zext | Op::trunc | Op::read_first_lane => a,
            Op::sext | Op::iabs if a.max < from.sign_bit() => a,
            Op::sext | Op::ineg => Facts::multiple(u64::MAX, a.trailing_zeros()),
            Op::high_half => {
                Facts::new(a.max.unbounded_shr(ty.bits()), a.possible_bits.unbounded_shr(ty.bits()))
            }
            Op::bit_count | Op::count_below_lane => {
                Facts::at_most(a.possible_bits.count_ones().into())
            }
            _ => return None,
        })
    }

    fn infer_binary(&self, op: Op, ty: Type, left: Value, right: Value) -> Option<Facts> {
        let (a, b, all) = (self.facts(left), self.facts(right), ty.mask());
        let (common_zeros, either) = (a.or(b).trailing_zeros(), a.possible_bits | b.possible_bits);
        let constant = self.constant(right);
        let shift = constant.map(|count| count as u32 % ty.bits().max(1));
        let is_positive = |facts: Facts| facts.max < ty.sign_bit();
        Some(match op {
            Op::iadd if a.possible_bits & b.possible_bits == 0 => Facts::new(a.max + b.max, either),
            Op::iadd => Facts::multiple(a.max.saturating_add(b.max), common_zeros),
            Op::isub => match self.constant(left) {
                Some(whole) if whole >= b.max => Facts::multiple(whole, common_zeros),
                _ => Facts::multiple(all, common_zeros),
            },
            Op::imul => Facts::multiple(
                a.max.saturating_mul(b.max),
                a.trailing_zeros() + b.trailing_zeros(),
            ),
            Op::umul_high => {
                Facts::at_most(((u128::from(a.max) * u128::from(b.max)) >> ty.bits()) as u64)
            }
            Op::ishl => match shift {
                Some(count) => {
                    Facts::new(a.max.saturating_mul(1 << count), a.possible_bits << count)
                }
                None => {
                    Facts::multiple(a.max.saturating_mul(1 << b.max.min(63)), a.trailing_zeros())
                }
            },
            Op::ushr | Op::ishr if op == Op::ushr || is_positive(a) => match shift {
                Some(count) => Facts::new(a.max >> count, a.possible_bits >> count),
                None => Facts::at_most(a.max),
            },
            Op::iand => Facts::new(a.max.min(b.max), a.possible_bits & b.possible_bits),
            Op::ior | Op::ixor => Facts::new(a.max.saturating_add(b.max), either),
            Op::umin => Facts::new(a.max.min(b.max), either),
            Op::imin if is_positive(a.or(b)) => Facts::new(a.max.min(b.max), either),
            Op::imax if is_positive(a) || is_positive(b) => {
                Facts::new(a.or(b).max.min(all >> 1), either)
            }
            Op::umax | Op::imin | Op::imax => a.or(b),
            // A division by zero gives any value at all, so only a constant divisor tells anything.
            Op::udiv => Facts::at_most(a.max.checked_div(constant?)?),
            Op::umod => Facts::at_most(a.max.min(constant?.checked_sub(1)?)),
            Op::usub_sat => Facts::at_most(a.max),
            Op::pack => {
                let high = |bits: u64| bits.unbounded_shl(ty.bits() / 2);
                Facts::new(a.max | high(b.max), a.possible_bits | high(b.possible_bits))
            }
            _ => return None,
        })
    }
}
