//! 64-bit integer operations, from their halves.

use realgar_ir::{Builder, Op, Type, Value};

pub fn halves(b: &mut Builder, x: Value) -> [Value; 2] {
    [b.trunc(Type::B32, x), b.high_half(Type::B32, x)]
}

/// All ones if `x` is negative, and else zero.
pub fn sign_mask(b: &mut Builder, x: Value) -> Value {
    b.with_constant(Op::ishr, x, (b.type_of(x).bits() - 1).into())
}

/// `x`, or its negation where `sign` is all ones.
pub fn apply_sign(b: &mut Builder, x: Value, sign: Value) -> Value {
    let flipped = b.ixor(x, sign);
    b.isub(flipped, sign)
}

pub fn lower(b: &mut Builder, op: Op, operands: &[Value]) -> Option<Value> {
    let (x, y) = (operands[0], operands[operands.len() - 1]);
    Some(match op {
        Op::iabs => {
            let sign = sign_mask(b, x);
            apply_sign(b, x, sign)
        }
        Op::umul_high => multiply_high(b, x, y),
        Op::imul_high => {
            [(x, y), (y, x)].into_iter().fold(multiply_high(b, x, y), |product, (signed, other)| {
                let sign = sign_mask(b, signed);
                let excess = b.iand(sign, other);
                b.isub(product, excess)
            })
        }
        Op::uadd_sat => {
            let room = b.inot(y);
            let fitting = b.umin(x, room);
            b.iadd(fitting, y)
        }
        Op::usub_sat => {
            let larger = b.umax(x, y);
            b.isub(larger, y)
        }
        Op::iadd_sat | Op::isub_sat => {
            let exact = if op == Op::iadd_sat { b.iadd(x, y) } else { b.isub(x, y) };
            let zero = b.int(Type::B64, 0);
            let (should_fall, fell) =
                (if op == Op::iadd_sat { b.ilt(y, zero) } else { b.ilt(zero, y) }, b.ilt(exact, x));
            let (wrapped, sign) = (b.ixor(should_fall, fell), sign_mask(b, exact));
            let limit = b.with_constant(Op::ixor, sign, Type::B64.sign_bit());
            b.select(wrapped, limit, exact)
        }
        Op::bit_count | Op::bit_reverse | Op::find_lsb | Op::ufind_msb => {
            let [low, high] = halves(b, x).map(|half| b.arithmetic(op, &[half]));
            // "Not found" is all ones, and stays so.
            let above = b.with_constant(Op::ior, high, 32);
            match op {
                Op::bit_count => b.iadd(low, high),
                Op::bit_reverse => b.pack(Type::B64, high, low),
                Op::find_lsb => b.umin(low, above),
                _ => b.imax(low, above),
            }
        }
        Op::ifind_msb => {
            let sign = sign_mask(b, x);
            let differing = b.ixor(x, sign);
            return lower(b, Op::ufind_msb, &[differing]);
        }
        _ => return None,
    })
}

/// Long multiplication, with digits of 32 bits.
fn multiply_high(b: &mut Builder, x: Value, y: Value) -> Value {
    let digits = |b: &mut Builder, whole| halves(b, whole).map(|half| b.zext(Type::B64, half));
    let multiply_add = |b: &mut Builder, x, y, carry| {
        let product = b.imul(x, y);
        b.iadd(product, carry)
    };
    let ([x0, x1], [y0, y1]) = (digits(b, x), digits(b, y));
    let lowest = b.imul(x0, y0);
    let [_, carry] = digits(b, lowest);
    let first = multiply_add(b, x1, y0, carry);
    let [kept, first_carry] = digits(b, first);
    let second = multiply_add(b, x0, y1, kept);
    let [_, second_carry] = digits(b, second);
    let top = multiply_add(b, x1, y1, first_carry);
    b.iadd(top, second_carry)
}
