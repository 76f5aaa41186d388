//! Several small numbers in one word.

use realgar_ir::{Builder, Op, Type, Value};

use super::Scalars;

fn largest(bits: u32, signed: bool) -> f64 {
    f64::from((1u32 << (bits - u32::from(signed))) - 1)
}

pub fn pack_normalized(b: &mut Builder, numbers: &[Value], field: Type, signed: bool) -> Scalars {
    let quantize = |&x: &Value| {
        let [low, high] = [if signed { -1.0 } else { 0.0 }, 1.0].map(|end| b.float(Type::B32, end));
        let clamped = b.clamp(x, (Op::fmax, low), (Op::fmin, high));
        let scaled = b.with_float(Op::fmul, clamped, largest(field.bits(), signed));
        let rounded = b.fround_even(scaled);
        super::floats::to_integer(b, field, rounded, signed)
    };
    let fields: Scalars = numbers.iter().map(quantize).collect();
    b.regroup(&fields, Type::B32).into_iter().collect()
}

pub fn unpack_normalized(b: &mut Builder, word: Value, bits: u32, signed: bool) -> Scalars {
    let field = |index: u32| {
        let (offset, count) = (b.u32(index * bits), b.u32(bits));
        let field = if signed { b.ibfe(word, offset, count) } else { b.ubfe(word, offset, count) };
        let number = super::floats::from_integer(b, Type::B32, field, signed);
        let scaled = b.with_float(Op::fmul, number, 1.0 / largest(bits, signed));
        if signed { b.with_float(Op::fmax, scaled, -1.0) } else { scaled }
    };
    (0..32 / bits).map(field).collect()
}

pub fn pack_halves(b: &mut Builder, numbers: &[Value]) -> Scalars {
    let halves: Scalars = numbers.iter().map(|&x| b.f2f(Type::B16, x)).collect();
    b.regroup(&halves, Type::B32).into_iter().collect()
}

pub fn unpack_halves(b: &mut Builder, word: Value) -> Scalars {
    b.regroup(&[word], Type::B16).into_iter().map(|half| b.f2f(Type::B32, half)).collect()
}
