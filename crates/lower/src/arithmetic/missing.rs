//! Expands what only some GPUs lack: dot products of bytes, and signed saturation.

use realgar_ir::Op::{self, *};
use realgar_ir::{Builder, Type, Value};
use realgar_isa::{Opcode, Target};

const SIGN_OF_EACH_BYTE: u32 = 0x8080_8080;

pub fn lower(b: &mut Builder, target: Target, op: Op, operands: &[Value]) -> Option<Value> {
    match (op, operands) {
        (iadd_sat | isub_sat, &[x, y]) if !target.has(Opcode::v_add_nc_i32) => match b.type_of(x) {
            Type::B32 => Some(saturated(b, op, x, y)),
            Type::B16 => Some(super::narrow::saturated(b, op, x, y)),
            _ => None,
        },
        (udot4 | udot4_sat | sdot4 | sdot4_sat, _) if target.has(Opcode::v_dot4_u32_u8) => None,
        (sudot4 | sudot4_sat, _) if target.has(Opcode::v_dot4_i32_iu8) => None,
        (udot4 | sdot4 | sudot4, &[x, y, addend]) => Some(dot(b, target, op, [x, y], addend)),
        (udot4_sat | sdot4_sat | sudot4_sat, &[x, y, addend]) => {
            let (plain, add) = match op {
                udot4_sat => (udot4, uadd_sat),
                sdot4_sat => (sdot4, iadd_sat),
                _ => (sudot4, iadd_sat),
            };
            let zero = b.u32(0);
            let terms = [dot(b, target, plain, [x, y], zero), addend];
            Some(lower(b, target, add, &terms).unwrap_or_else(|| b.arithmetic(add, &terms)))
        }
        _ => None,
    }
}

fn dot(b: &mut Builder, target: Target, op: Op, [x, y]: [Value; 2], addend: Value) -> Value {
    if target.has(Opcode::v_dot4_u32_u8) {
        // Flipping its sign adds 128 to a signed byte.
        let (signs, zero) = (b.u32(SIGN_OF_EACH_BYTE), b.u32(0));
        let raised = b.ixor(x, signs);
        let (sum, excess) = (b.udot4(raised, y, addend), b.udot4(signs, y, zero));
        return b.isub(sum, excess);
    }
    (0..4).fold(addend, |sum, byte| {
        let (offset, count) = (b.u32(8 * byte), b.u32(8));
        let x = b.arithmetic(if op == udot4 { ubfe } else { ibfe }, &[x, offset, count]);
        let y = b.arithmetic(if op == sdot4 { ibfe } else { ubfe }, &[y, offset, count]);
        let product = b.imul(x, y);
        b.iadd(sum, product)
    })
}

/// A result that has wrapped lies on the wrong side of the first operand, and has the wrong sign.
fn saturated(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let zero = b.u32(0);
    let (wrapped, should_fall) = match op {
        iadd_sat => (b.iadd(x, y), b.ilt(y, zero)),
        _ => (b.isub(x, y), b.ilt(zero, y)),
    };
    let fell = b.ilt(wrapped, x);
    let has_wrapped = b.ixor(fell, should_fall);
    let sign = b.with_constant(ishr, wrapped, 31);
    let limit = b.with_constant(ixor, sign, Type::B32.sign_bit());
    b.select(has_wrapped, limit, wrapped)
}
