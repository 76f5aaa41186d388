//! Conversions that name their rounding, or that saturate.

use realgar_ir::{Builder, Flags, Op, Type, Value};
use spirv::FPRoundingMode::{self as Rounding, *};

use super::floats;

/// Moves the nearest float to its neighbour, if it lies on the wrong side of the true value.
fn directed(
    b: &mut Builder,
    nearest: Value,
    [is_above, is_below]: [Value; 2],
    mode: Rounding,
) -> Value {
    let (is_negative, no) = (b.with_constant(Op::ilt, nearest, 0), b.bool(false));
    let (is_larger, is_smaller) =
        (b.select(is_negative, is_below, is_above), b.select(is_negative, is_above, is_below));
    let inward = match mode {
        RTP => is_negative,
        RTN => b.inot(is_negative),
        _ => b.bool(true),
    };
    let steps = [b.select(inward, is_larger, no), b.select(inward, no, is_smaller)];
    let [down, up] = steps.map(|step| b.bool_to_int(b.type_of(nearest), step));
    let lowered = b.isub(nearest, down);
    b.iadd(lowered, up)
}

pub fn between_floats(b: &mut Builder, to: Type, x: Value, mode: Rounding) -> Value {
    b.flags |= Flags::STRICT;
    match (to, mode) {
        _ if to >= b.type_of(x) => floats::resize(b, to, x),
        (_, RTE) => floats::narrow(b, to, x, Op::f2f16_rte),
        (Type::B16, RTZ) => floats::narrow(b, to, x, Op::f2f16_rtz),
        _ => {
            let nearest = between_floats(b, to, x, RTE);
            let back = floats::resize(b, b.type_of(x), nearest);
            let sides = [b.flt(x, back), b.flt(back, x)];
            directed(b, nearest, sides, mode)
        }
    }
}

/// The power of two that follows an integer type's greatest value.
fn past_greatest(ty: Type, signed: bool) -> f64 {
    2f64.powi((ty.bits() - u32::from(signed)) as i32)
}

pub fn from_integer(b: &mut Builder, to: Type, x: Value, signed: bool, mode: Rounding) -> Value {
    b.flags |= Flags::STRICT;
    if mode == RTE {
        return floats::from_integer(b, to, x, signed);
    } else if to == Type::B16 {
        let single = from_integer(b, Type::B32, x, signed, mode);
        return between_floats(b, to, single, mode);
    }
    let (nearest, ty) = (floats::from_integer(b, to, x, signed), b.type_of(x));
    let (back, less) =
        (floats::to_integer(b, ty, nearest, signed), if signed { Op::ilt } else { Op::ult });
    let is_past = b.with_float(Op::fge, nearest, past_greatest(ty, signed));
    let sides = [([x, back], true), ([back, x], false)].map(|(pair, if_past)| {
        let (usual, if_past) = (b.arithmetic(less, &pair), b.bool(if_past));
        b.select(is_past, if_past, usual)
    });
    directed(b, nearest, sides, mode)
}

/// If it `saturates`, a NaN gives zero.
pub fn to_integer(
    b: &mut Builder,
    to: Type,
    x: Value,
    signed: bool,
    mode: Rounding,
    saturates: bool,
) -> Value {
    b.flags |= Flags::STRICT;
    let x = floats::resize(b, b.type_of(x).max(Type::B32), x);
    let whole = match mode {
        RTE => b.fround_even(x),
        RTP => b.fceil(x),
        RTN => b.ffloor(x),
        RTZ => x,
    };
    if !saturates {
        return floats::to_integer(b, to, whole, signed);
    } else if to < Type::B64 {
        let dword = floats::to_integer(b, Type::B32, whole, signed);
        return saturated(b, to, dword, [signed; 2]);
    }
    let past = past_greatest(to, signed);
    let raised = b.with_float(Op::fmax, whole, if signed { -past } else { 0.0 });
    let (usual, is_past) =
        (floats::to_integer(b, to, raised, signed), b.with_float(Op::fge, whole, past));
    let (greatest, zero) = (b.int(to, u64::MAX >> u32::from(signed)), b.int(to, 0));
    let (number, is_nan) = (b.select(is_past, greatest, usual), floats::is_nan(b, x));
    b.select(is_nan, zero, number)
}

/// The nearest value of another integer type. `signed` is of `x`, and then of the result.
pub fn saturated(b: &mut Builder, to: Type, mut x: Value, signed: [bool; 2]) -> Value {
    let [from_greatest, greatest] = [(b.type_of(x), signed[0]), (to, signed[1])]
        .map(|(ty, signed)| ty.mask() >> u32::from(signed));
    if signed[0] && (!signed[1] || greatest < from_greatest) {
        x = b.with_constant(Op::imax, x, if signed[1] { !greatest } else { 0 });
    }
    if greatest < from_greatest {
        x = b.with_constant(if signed[0] { Op::imin } else { Op::umin }, x, greatest);
    }
    b.resize(to, x, signed[0])
}
