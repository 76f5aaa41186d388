//! Widens the 8- and 16-bit operations that the hardware lacks.
//!
//! This runs after the rewrite rules have had their turn, and no rule narrows an operation, so none
//! comes back.

use realgar_ir::Op::{self, *};
use realgar_ir::{Builder, List, Slot, Type, Value};

pub fn widen(b: &mut Builder, op: Op, to: Type, operands: &[Value]) -> Option<Value> {
    let ty = b.working_type(op, operands);
    let signed = match op {
        umul_high | udiv | umod | bit_count | bit_reverse | find_lsb | ufind_msb => false,
        imul_high | idiv | irem | imod | iabs | ifind_msb => true,
        ishl if b.constant(operands[1]).is_some() => return None,
        ishl | ushr | umin | umax | uadd_sat | usub_sat | ieq | ine | ult | uge
            if ty == Type::B8 =>
        {
            false
        }
        iadd_sat | isub_sat if ty == Type::B8 => {
            return Some(saturated(b, op, operands[0], operands[1]));
        }
        ishr | imin | imax | ilt | ige if ty == Type::B8 => true,
        _ => return None,
    };
    let widened = |(&operand, slot): (&Value, &Slot)| match slot {
        Slot::Exactly(_) => b.with_constant(iand, operand, (ty.bits() - 1).into()),
        _ => b.resize(Type::B32, operand, signed),
    };
    let wide: List = operands.iter().zip(op.info().operands).map(widened).collect();
    let value = match op {
        umul_high | imul_high => {
            let product = b.imul(wide[0], wide[1]);
            b.with_constant(ushr, product, ty.bits().into())
        }
        bit_reverse => {
            let reversed = b.bit_reverse(wide[0]);
            b.with_constant(ushr, reversed, (32 - ty.bits()).into())
        }
        uadd_sat => {
            let sum = b.iadd(wide[0], wide[1]);
            b.with_constant(umin, sum, ty.mask())
        }
        _ => super::lower(b, op, if to == Type::B1 { to } else { Type::B32 }, &wide),
    };
    Some(b.resize(to, value, false))
}

/// A signed sum or difference that saturates.
pub fn saturated(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let (ty, wide) = (b.type_of(x), [x, y].map(|operand| b.resize(Type::B32, operand, true)));
    let exact = b.arithmetic(if op == iadd_sat { iadd } else { isub }, &wide);
    let [low, high] =
        [ty.sign_bit().wrapping_neg(), ty.sign_bit() - 1].map(|limit| b.int(Type::B32, limit));
    let clamped = b.clamp(exact, (imax, low), (imin, high));
    b.resize(ty, clamped, false)
}
