//! Bit fields, carries and dot products.

use realgar_ir::{Builder, Op, Type, Value};

use super::Scalars;

pub fn sign(b: &mut Builder, x: Value) -> Value {
    let [low, high] = [u64::MAX, 1].map(|end| b.int(b.type_of(x), end));
    b.clamp(x, (Op::imax, low), (Op::imin, high))
}

/// `whole` where the field is all of the value, which shifts and `ubfe` cannot express.
fn unless_whole(b: &mut Builder, count: Value, whole: Value, field: Value) -> Value {
    let is_whole = b.with_constant(Op::uge, count, b.type_of(whole).bits().into());
    b.select(is_whole, whole, field)
}

pub fn insert_field(
    b: &mut Builder,
    base: Value,
    new: Value,
    offset: Value,
    count: Value,
) -> Value {
    let [offset, count] = [offset, count].map(|each| b.resize(Type::B32, each, false));
    let one = b.int(b.type_of(base), 1);
    let past = b.ishl(one, count);
    let ones = b.isub(past, one);
    let (mask, moved) = (b.ishl(ones, offset), b.ishl(new, offset));
    let merged = b.bit_select(mask, moved, base);
    unless_whole(b, count, new, merged)
}

pub fn extract_field(
    b: &mut Builder,
    x: Value,
    offset: Value,
    count: Value,
    signed: bool,
) -> Value {
    let [offset, count] = [offset, count].map(|each| b.resize(Type::B32, each, false));
    let ty = b.type_of(x);
    if ty != Type::B64 {
        let wide = b.resize(Type::B32, x, signed);
        let field = if signed { b.ibfe(wide, offset, count) } else { b.ubfe(wide, offset, count) };
        let field = unless_whole(b, count, wide, field);
        return b.resize(ty, field, signed);
    }
    // Up to the top and down again; the counts are taken modulo 64.
    let (down, zero) = (b.ineg(count), b.int(ty, 0));
    let up = b.isub(down, offset);
    let at_top = b.ishl(x, up);
    let field = if signed { b.ishr(at_top, down) } else { b.ushr(at_top, down) };
    let is_empty = b.with_constant(Op::ieq, count, 0);
    b.select(is_empty, zero, field)
}

pub fn add_with_carry(b: &mut Builder, x: Value, y: Value) -> (Value, Value) {
    let sum = b.iadd(x, y);
    let carry = b.ult(sum, x);
    (sum, b.bool_to_int(b.type_of(x), carry))
}

pub fn subtract_with_borrow(b: &mut Builder, x: Value, y: Value) -> (Value, Value) {
    let borrow = b.ult(x, y);
    (b.isub(x, y), b.bool_to_int(b.type_of(x), borrow))
}

/// A scalar operand holds four bytes. The sum with `addend` saturates.
pub fn dot(
    b: &mut Builder,
    result: Type,
    vectors: [&[Value]; 2],
    signed: [bool; 2],
    addend: Option<Value>,
) -> Value {
    let shape = (vectors[0].len(), b.type_of(vectors[0][0]));
    let sum = if let (1, Type::B32) | (4, Type::B8) = shape {
        let [x, y] = vectors.map(|vector| b.regroup(vector, Type::B32)[0]);
        let (plain, saturating) = match signed {
            [false, _] => (Op::udot4, Op::udot4_sat),
            [true, false] => (Op::sudot4, Op::sudot4_sat),
            [true, true] => (Op::sdot4, Op::sdot4_sat),
        };
        if let (Some(addend), Type::B32) = (addend, result) {
            return b.arithmetic(saturating, &[x, y, addend]);
        }
        let zero = b.u32(0);
        let sum = b.arithmetic(plain, &[x, y, zero]);
        b.resize(result, sum, signed[0])
    } else {
        let [x, y]: [Scalars; 2] = [0, 1].map(|side| {
            vectors[side].iter().map(|&each| b.resize(result, each, signed[side])).collect()
        });
        x.into_iter().zip(y).fold(b.int(result, 0), |sum, (x, y)| {
            let product = b.imul(x, y);
            b.iadd(sum, product)
        })
    };
    addend.map_or(
        sum,
        |addend| if signed[0] { b.iadd_sat(sum, addend) } else { b.uadd_sat(sum, addend) },
    )
}
