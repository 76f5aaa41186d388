//! Conversions that take several steps, and approximations that need help.

use realgar_ir::float::Denormals;
use realgar_ir::{Attribute, Builder, Flags, Op, Type, Value};

use super::wide::{self, apply_sign, halves, sign_mask};

const TWO_TO_32: f64 = 4294967296.0;
/// The powers of two by which a denormal single, or a tiny double, is made comfortably normal.
const SINGLE_LIFT: i32 = 32;
const DOUBLE_LIFT: i32 = 256;

pub fn lower(b: &mut Builder, op: Op, to: Type, x: Value) -> Option<Value> {
    let from = b.type_of(x);
    let flags = b.flags;
    b.flags |= Flags::STRICT;
    let expanded = match (op, from, to) {
        (Op::u2f | Op::i2f, _, Type::B16) => {
            // Whatever a single would round is far past the largest half.
            let single = super::lower(b, op, Type::B32, &[x]);
            b.flags = flags;
            Some(b.f2f(to, single))
        }
        (Op::f2u | Op::f2i, Type::B16, _) => {
            let single = b.f2f(Type::B32, x);
            Some(super::lower(b, op, to, &[single]))
        }
        (Op::u2f | Op::i2f, Type::B64, _) => Some(from_wide(b, op, to, x)),
        (Op::f2u | Op::f2i, _, Type::B64) => Some(to_wide(b, op, x)),
        (Op::frcp, Type::B64, _) => {
            let one = b.float(to, 1.0);
            Some(b.fdiv(one, x))
        }
        (Op::frsq | Op::fsqrt, Type::B64, _) => Some(lifted(b, op, x, DOUBLE_LIFT, refined_root)),
        (Op::frcp | Op::frsq | Op::fsqrt | Op::flog2 | Op::fexp2, Type::B32, _)
            if b.float_modes().f32.denormals == Denormals::Preserve =>
        {
            Some(with_denormals(b, op, x))
        }
        _ => None,
    };
    b.flags = flags;
    expanded
}

fn from_wide(b: &mut Builder, op: Op, to: Type, x: Value) -> Value {
    let [low, high] = halves(b, x);
    if to == Type::B64 {
        let (low, high, scale) =
            (b.u2f(to, low), b.emit(op, to, &[high], Attribute::None), b.float(to, TWO_TO_32));
        return b.ffma(high, scale, low);
    }
    if op == Op::i2f {
        let size = wide::lower(b, Op::iabs, &[x]).expect("it is expanded");
        let (size, sign) =
            (from_wide(b, Op::u2f, to, size), b.with_constant(Op::iand, high, to.sign_bit()));
        return b.ior(size, sign);
    }
    // The top 32 bits are converted. Those below only matter in whether any is set.
    let top = b.ufind_msb(high);
    let dropped = b.with_constant(Op::iadd, top, 1);
    let width = b.u32(32);
    let up = b.isub(width, dropped);
    let normalized = b.ishl(x, up);
    let [rest, kept] = halves(b, normalized);
    let sticky = b.with_constant(Op::umin, rest, 1);
    let rounded = b.ior(kept, sticky);
    let converted = b.u2f(to, rounded);
    b.ldexp(converted, dropped)
}

fn to_wide(b: &mut Builder, op: Op, x: Value) -> Value {
    let ty = b.type_of(x);
    let size = b.fabs(x);
    let whole = b.ftrunc(size);
    let scaled = b.with_float(Op::fmul, whole, 1.0 / TWO_TO_32);
    let (high, scale) = (b.ffloor(scaled), b.float(ty, -TWO_TO_32));
    let low = b.ffma(high, scale, whole);
    let [low, high] = [low, high].map(|half| b.f2u(Type::B32, half));
    let size = b.pack(Type::B64, low, high);
    if op == Op::f2u {
        return size;
    }
    let sign = sign_mask(b, x);
    let sign = b.resize(Type::B64, sign, true);
    apply_sign(b, size, sign)
}

/// `x * 2^exponent` where `condition` holds.
fn scale_if(b: &mut Builder, condition: Value, x: Value, exponent: i32) -> Value {
    let (exponent, zero) = (b.u32(exponent as u32), b.u32(0));
    let exponent = b.select(condition, exponent, zero);
    b.ldexp(x, exponent)
}

/// A root or a reciprocal of a number that may be too small for the hardware.
fn lifted(
    b: &mut Builder,
    op: Op,
    x: Value,
    lift: i32,
    compute: fn(&mut Builder, Op, Value) -> Value,
) -> Value {
    let size = b.fabs(x);
    let is_tiny = b.with_float(Op::flt, size, 2f64.powi(-3 * lift));
    let raised = scale_if(b, is_tiny, x, lift);
    let result = compute(b, op, raised);
    scale_if(b, is_tiny, result, if op == Op::fsqrt { -lift / 2 } else { lift / 2 })
}

/// Two Newton steps from the hardware's estimate, which is already right for zero and infinity.
fn refined_root(b: &mut Builder, op: Op, x: Value) -> Value {
    let (estimate, half) = (b.frsq(x), b.float(Type::B64, 0.5));
    let (mut root, mut half_inverse) = (b.fmul(x, estimate), b.fmul(estimate, half));
    for _ in 0..2 {
        let negated = b.fneg(root);
        let error = b.ffma(negated, half_inverse, half);
        (root, half_inverse) =
            (b.ffma(root, error, root), b.ffma(half_inverse, error, half_inverse));
    }
    let negated = b.fneg(root);
    let residue = b.ffma(negated, root, x);
    let (refined, special) = match op {
        Op::fsqrt => (b.ffma(residue, half_inverse, root), x),
        _ => (b.fadd(half_inverse, half_inverse), estimate),
    };
    let (is_zero, is_infinite) =
        (b.with_float(Op::feq, x, 0.0), b.with_float(Op::feq, x, f64::INFINITY));
    let is_special = b.ior(is_zero, is_infinite);
    b.select(is_special, special, refined)
}

/// The hardware's approximations flush denormal singles, whatever the mode.
fn with_denormals(b: &mut Builder, op: Op, x: Value) -> Value {
    let plain = |b: &mut Builder, op, x| b.arithmetic(op, &[x]);
    let add_if = |b: &mut Builder, condition, x, amount: i32| {
        let moved = b.with_float(Op::fadd, x, amount.into());
        b.select(condition, moved, x)
    };
    match op {
        Op::frcp => {
            let (mantissa, exponent) = (b.frexp_mantissa(x), b.frexp_exponent(x));
            let (inverse, exponent) = (b.frcp(mantissa), b.ineg(exponent));
            b.ldexp(inverse, exponent)
        }
        Op::flog2 => {
            let is_tiny = b.with_float(Op::flt, x, f32::MIN_POSITIVE.into());
            let raised = scale_if(b, is_tiny, x, SINGLE_LIFT);
            let power = b.flog2(raised);
            add_if(b, is_tiny, power, -SINGLE_LIFT)
        }
        Op::fexp2 => {
            let is_tiny = b.with_float(Op::flt, x, (f32::MIN_EXP - 1).into());
            let raised = add_if(b, is_tiny, x, SINGLE_LIFT);
            let power = b.fexp2(raised);
            scale_if(b, is_tiny, power, -SINGLE_LIFT)
        }
        _ => lifted(b, op, x, SINGLE_LIFT, plain),
    }
}
