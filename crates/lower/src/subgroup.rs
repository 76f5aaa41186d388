//! Brings values that cross lanes to the widths that the hardware moves.

use realgar_ir::{Attribute, Builder, List, Op, Shader, Type, Value};

pub fn lower(
    b: &mut Builder,
    shader: &Shader,
    op: Op,
    ty: Type,
    operands: &[Value],
    attribute: Attribute,
) -> Value {
    match (op, attribute) {
        (Op::ballot | Op::vote_any | Op::vote_all, _) => b.emit(op, ty, operands, attribute),
        (_, Attribute::Reduction { cluster: 1, .. }) if op == Op::reduce => operands[0],
        (_, Attribute::Reduction { op: combine, cluster }) if ty == Type::B1 => {
            combine_booleans(b, shader, op, combine, cluster.into(), operands[0])
        }
        (_, Attribute::Reduction { op: combine, .. })
            if ty < Type::B32 && combine.info().result != realgar_ir::Slot::Float =>
        {
            combine_narrow(b, op, combine, operands[0], attribute)
        }
        (_, Attribute::Reduction { .. }) => b.emit(op, ty, operands, attribute),
        _ => {
            let wide = if ty == Type::B1 {
                b.bool_to_int(Type::B32, operands[0])
            } else {
                b.resize(ty.max(Type::B32), operands[0], false)
            };
            let moved: List = b
                .regroup(&[wide], Type::B32)
                .into_iter()
                .map(|dword| b.exchange(op, dword, operands.get(1).copied()))
                .collect();
            if ty == Type::B1 {
                b.with_constant(Op::ine, moved[0], 0)
            } else {
                b.regroup(&moved, ty)[0]
            }
        }
    }
}

/// Minima and maxima are taken at the top of the dword, where the identities of both widths agree.
fn combine_narrow(
    b: &mut Builder,
    op: Op,
    combine: Op,
    value: Value,
    attribute: Attribute,
) -> Value {
    let ty = b.type_of(value);
    let shift = if matches!(combine, Op::imin | Op::imax) { 32 - ty.bits() } else { 0 };
    let wide = b.zext(Type::B32, value);
    let raised = b.with_constant(Op::ishl, wide, shift.into());
    let combined = b.emit(op, Type::B32, &[raised], attribute);
    let lowered = b.with_constant(Op::ushr, combined, shift.into());
    b.trunc(ty, lowered)
}

/// Counts the lanes that would change the answer.
fn combine_booleans(
    b: &mut Builder,
    shader: &Shader,
    op: Op,
    combine: Op,
    cluster: u32,
    value: Value,
) -> Value {
    let (ty, telling) =
        (shader.mask_type(), if combine == Op::iand { b.inot(value) } else { value });
    let mask = b.ballot(ty, telling);
    let count = if op == Op::reduce {
        let lane = b.lane_index();
        let first = b.with_constant(Op::iand, lane, (!(cluster - 1)).into());
        let moved = b.ushr(mask, first);
        let own = b.with_constant(Op::iand, moved, u64::MAX >> (64 - cluster));
        crate::arithmetic::lower(b, Op::bit_count, Type::B32, &[own])
    } else {
        let below = b.count_below_lane(mask);
        let own =
            if op == Op::inclusive_scan { b.bool_to_int(Type::B32, telling) } else { b.u32(0) };
        b.iadd(below, own)
    };
    let count = if combine == Op::ixor { b.with_constant(Op::iand, count, 1) } else { count };
    b.with_constant(if combine == Op::iand { Op::ieq } else { Op::ine }, count, 0)
}
