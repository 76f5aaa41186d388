//! Division by a constant, as a multiplication (Granlund and Montgomery, 1994).

use realgar_ir::{Builder, Op, Type, Value};

/// `x / divisor`, unsigned, where the divisor is not zero. `emit` builds the operations that a
/// target may lack.
pub fn unsigned(
    b: &mut Builder,
    x: Value,
    divisor: u64,
    emit: fn(&mut Builder, Op, Type, &[Value]) -> Value,
) -> Value {
    let (ty, largest) = (b.type_of(x), u128::from(b.facts(x).max));
    let (bits, wide) = (ty.bits(), u128::from(divisor));
    if divisor.is_power_of_two() {
        return b.with_constant(Op::ushr, x, divisor.ilog2().into());
    }
    // Rounding the reciprocal up is harmless while the error, times `x`, stays under one unit.
    let reciprocal = |shift: u32| {
        let factor = (1u128 << shift).div_ceil(wide);
        ((factor * wide - (1 << shift)).checked_mul(largest)? >> shift == 0)
            .then_some((factor, shift))
    };
    let mut usable = (divisor.ilog2()..=bits + divisor.ilog2()).filter_map(reciprocal).peekable();
    if let Some((factor, shift)) =
        usable.next_if(|&(factor, shift)| shift < bits && (factor * largest) >> bits == 0)
    {
        let product = b.with_constant(Op::imul, x, factor as u64);
        return b.with_constant(Op::ushr, product, shift.into());
    }
    if let Some((factor, shift)) = usable.find(|&(_, shift)| shift >= bits) {
        let factor = b.int(ty, factor as u64);
        let product = emit(b, Op::umul_high, ty, &[x, factor]);
        return b.with_constant(Op::ushr, product, (shift - bits).into());
    }
    if divisor.is_multiple_of(2) {
        let smaller = b.with_constant(Op::ushr, x, divisor.trailing_zeros().into());
        return unsigned(b, smaller, divisor >> divisor.trailing_zeros(), emit);
    }
    // Where rounding up fails, rounding down works on `x + 1`. The largest `x` can do without the
    // increment, since the divisors of that number are among those that round up.
    let factor = b.int(ty, ((1u128 << (bits + divisor.ilog2())) / wide) as u64);
    let one = b.int(ty, 1);
    let next = emit(b, Op::uadd_sat, ty, &[x, one]);
    let product = emit(b, Op::umul_high, ty, &[next, factor]);
    b.with_constant(Op::ushr, product, divisor.ilog2().into())
}

/// `x / divisor`, signed, at 32 bits or fewer, where the divisor is not zero.
pub fn signed(b: &mut Builder, x: Value, divisor: i64) -> Value {
    let (ty, size) = (b.type_of(x), divisor.unsigned_abs());
    let (bits, log) = (u64::from(ty.bits()), u64::from(size.ilog2()));
    let sign = b.with_constant(Op::ishr, x, bits - 1);
    let quotient = if size.is_power_of_two() {
        // A negative number is first moved up, so that the shift rounds it toward zero.
        let bias = b.with_constant(Op::iand, sign, size - 1);
        let moved = b.iadd(x, bias);
        b.with_constant(Op::ishr, moved, log)
    } else {
        let factor = |shift: u64| (1u64 << (bits + shift)).div_ceil(size);
        let is_close = |&shift: &u64| factor(shift) * size - (1 << (bits + shift)) <= 2 << shift;
        let shift = (0..log).find(is_close).unwrap_or(log);
        let mut product = b.with_constant(Op::imul_high, x, factor(shift));
        if factor(shift) >= ty.sign_bit() {
            product = b.iadd(product, x);
        }
        let floor = b.with_constant(Op::ishr, product, shift);
        b.isub(floor, sign)
    };
    if divisor < 0 { b.ineg(quotient) } else { quotient }
}
