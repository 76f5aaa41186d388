//! Turns a chain of derefs into an offset, with its constant part kept apart.
//!
//! Constants are pulled out of indices too, so `a[i]` and `a[i + 1]` share their arithmetic, and
//! are seen to be neighbours.

use realgar_ir::{Alignment, Attribute, Builder, Flags, Op, Type, Value};
use realgar_opt::copy::Copier;
use smallvec::SmallVec;

const MAX_DEPTH: u32 = 6;

/// The steps from a deref's root.
pub struct Chain {
    pub root: Value,
    /// Each index with its stride, the outermost first.
    indices: SmallVec<[(Value, u32); 4]>,
    offset: u32,
    /// Whether an index has no bounds, and so may be negative.
    may_step_back: bool,
}

impl Chain {
    pub fn of(c: &mut Copier, mut deref: Value) -> Self {
        let (mut indices, mut offset, mut may_step_back) = (SmallVec::new(), 0u32, false);
        loop {
            let operands = c.source.operands(deref);
            match c.source[deref].attribute {
                Attribute::Offset(bytes) => offset = offset.wrapping_add(bytes),
                Attribute::Array { stride, length } => {
                    may_step_back |= length == 0;
                    indices.insert(0, (c.get(operands[1]), stride))
                }
                _ => return Self { root: deref, indices, offset, may_step_back },
            }
            deref = operands[0];
        }
    }

    /// A value and a constant whose sum, modulo 2^32, is the offset from `start`.
    pub fn offset32(&self, b: &mut Builder, start: Value) -> (Value, u32) {
        b.flags = Flags::empty();
        let (mut sum, mut constant) = split(b, start, MAX_DEPTH);
        for &(index, stride) in &self.indices {
            let index = b.resize(Type::B32, index, true);
            let (index, part) = split(b, index, 0);
            let scaled = b.with_constant(Op::imul, index, stride.into());
            (sum, constant) =
                (b.iadd(sum, scaled), constant.wrapping_add(part.wrapping_mul(stride)));
        }
        (sum, constant.wrapping_add(self.offset))
    }

    /// Like [`Self::offset32`], but the sum does not wrap.
    pub fn exact_offset32(&self, b: &mut Builder, start: Value) -> (Value, u32) {
        let (sum, constant) = self.offset32(b, start);
        if b.facts(sum).max + u64::from(constant) <= i32::MAX as u64 {
            return (sum, constant);
        }
        // A member's offset is never negative, so only what came from the indices goes back. If
        // they can step back over it, all goes but what is less than their least step.
        let own = match self.offset {
            _ if self.may_step_back => constant % (1 << b.facts(sum).trailing_zeros().min(16)),
            offset if offset <= i32::MAX as u32 => offset,
            _ => 0,
        };
        (b.with_constant(Op::iadd, sum, constant.wrapping_sub(own).into()), own)
    }

    /// A 64-bit address, an unsigned offset and a constant, whose sum is the place.
    pub fn address64(&self, b: &mut Builder, mut base: Value) -> (Value, Value, u32) {
        b.flags = Flags::empty();
        let (mut offset, mut constant) = (b.u32(0), self.offset);
        if let Some([inner, step]) = b.matches(base, Op::iadd)
            && let Some(sum) = b
                .constant(step)
                .and_then(|step| i32::try_from(step.checked_add(constant.into())?).ok())
        {
            (base, constant) = (inner, sum as u32);
        }
        for &(index, stride) in &self.indices {
            let most = b
                .facts(index)
                .max
                .saturating_mul(stride.into())
                .saturating_add(b.facts(offset).max);
            if most.saturating_add(constant.into()) <= i32::MAX as u64 {
                let index = b.resize(Type::B32, index, false);
                let scaled = b.with_constant(Op::imul, index, stride.into());
                offset = b.iadd(offset, scaled);
            } else {
                let index = b.resize(Type::B64, index, true);
                let scaled = b.with_constant(Op::imul, index, stride.into());
                base = b.iadd(base, scaled);
            }
        }
        match b.constant(offset) {
            Some(known) => (base, b.u32(0), constant + known as u32),
            None => (base, offset, constant),
        }
    }
}

/// A value and a constant whose sum is `value`.
fn split(b: &mut Builder, value: Value, depth: u32) -> (Value, u32) {
    if let Some(bits) = b.constant(value) {
        return (b.u32(0), bits as u32);
    }
    let (op, &[x, y]) = (b[value].op, b.operands(value)) else { return (value, 0) };
    let is_sum = op == Op::iadd
        || (op == Op::ior && b.facts(x).possible_bits & b.facts(y).possible_bits == 0);
    match (op, b.constant(y)) {
        _ if depth >= MAX_DEPTH => (value, 0),
        _ if is_sum || op == Op::isub => match (split(b, x, depth + 1), split(b, y, depth + 1)) {
            ((_, 0), (_, 0)) => (value, 0),
            ((x, first), (y, second)) if is_sum => (b.iadd(x, y), first.wrapping_add(second)),
            ((x, first), (y, second)) => (b.isub(x, y), first.wrapping_sub(second)),
        },
        (Op::imul | Op::ishl, Some(by)) => match split(b, x, depth + 1) {
            (_, 0) => (value, 0),
            (x, part) if op == Op::imul => (b.imul(x, y), part.wrapping_mul(by as u32)),
            (x, part) => (b.ishl(x, y), part.wrapping_shl(by as u32)),
        },
        _ => (value, 0),
    }
}

/// The better of `known` and what follows from the offset, in memory that starts at a multiple of
/// `base`.
pub fn alignment(
    b: &Builder,
    known: Alignment,
    base: u32,
    offset: Value,
    constant: u32,
) -> Alignment {
    let step = 1 << b.facts(offset).trailing_zeros().min(base.trailing_zeros());
    let found = Alignment::of(step).plus(constant);
    if found.modulus() > known.modulus() { found } else { known }
}
