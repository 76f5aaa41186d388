//! Expands the arithmetic that the hardware lacks.
//!
//! What is left at 8 bits is what does not depend on the bits above them in a register. What is
//! left at 64 bits is what selection can do a dword or two at a time.

mod division;
mod floats;
pub mod missing;
mod narrow;
mod wide;

use realgar_ir::{Attribute, Builder, Op, Type, Value};

pub fn lower(b: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Value {
    let expanded = match (op, b.working_type(op, operands)) {
        (
            Op::u2f
            | Op::i2f
            | Op::f2u
            | Op::f2i
            | Op::frcp
            | Op::frsq
            | Op::fsqrt
            | Op::flog2
            | Op::fexp2,
            _,
        ) => floats::lower(b, op, ty, operands[0]),
        (_, Type::B8 | Type::B16) => narrow::widen(b, op, ty, operands),
        (Op::udiv | Op::umod | Op::idiv | Op::irem | Op::imod, _) => {
            Some(division::lower(b, op, operands[0], operands[1]))
        }
        (_, Type::B64) => wide::lower(b, op, operands),
        _ => None,
    };
    expanded.unwrap_or_else(|| b.emit(op, ty, operands, Attribute::None))
}
