//! Integer arithmetic, in numbers wide enough that nothing overflows.

use realgar_ir::Type;

pub fn evaluate(op: realgar_ir::Op, ty: Type, to: Type, operands: [u64; 3]) -> Option<u64> {
    use realgar_ir::Op::*;
    let (bits, [a, b, c]) = (ty.bits(), operands.map(i128::from));
    let signed = |value: i128, bits: u32| {
        if value >> (bits - 1) & 1 == 0 { value } else { value - (1 << bits) }
    };
    let (x, y) = (signed(a, bits), signed(b, bits));
    let (top, count) = (1i128 << (bits - 1), (b % i128::from(bits)) as u32);
    let highest =
        |value: i128| (0..bits).rev().find(|bit| value >> bit & 1 != 0).map_or(-1, i128::from);
    let dot = |a_signed: bool, b_signed: bool| -> i128 {
        let byte = |word: i128, at: u32, is_signed: bool| {
            if is_signed { signed(word >> (8 * at) & 0xff, 8) } else { word >> (8 * at) & 0xff }
        };
        (0..4).map(|at| byte(a, at, a_signed) * byte(b, at, b_signed)).sum()
    };
    let (field_start, field_bits) = ((b % 32) as u32, (c % 32) as u32);
    let value = match op {
        iadd => a + b,
        isub => a - b,
        imul => x * y,
        ineg => -a,
        iabs => x.abs(),
        umul_high => ((a as u128 * b as u128) >> bits) as i128,
        imul_high => (x * y) >> bits,
        udiv => a.checked_div(b)?,
        umod => a.checked_rem(b)?,
        idiv => x.checked_div(y)?,
        irem => x.checked_rem(y)?,
        imod => (x.checked_rem(y)? + y) % y,
        uadd_sat => (a + b).min(2 * top - 1),
        usub_sat => (a - b).max(0),
        iadd_sat => (x + y).clamp(-top, top - 1),
        isub_sat => (x - y).clamp(-top, top - 1),
        umin => a.min(b),
        umax => a.max(b),
        imin => x.min(y),
        imax => x.max(y),
        iand => a & b,
        ior => a | b,
        ixor => a ^ b,
        inot => !a,
        ishl => a << count,
        ushr => a >> count,
        ishr => x >> count,
        ubfe => (a >> field_start) % (1 << field_bits),
        ibfe if field_bits == 0 => 0,
        ibfe => signed((x >> field_start).rem_euclid(1 << field_bits), field_bits),
        bit_select => c ^ (a & (b ^ c)),
        bit_reverse => (0..bits).map(|bit| (a >> bit & 1) << (bits - 1 - bit)).sum(),
        bit_count => (0..bits).map(|bit| a >> bit & 1).sum(),
        find_lsb => (0..bits).find(|bit| a >> bit & 1 != 0).map_or(-1, i128::from),
        ufind_msb => highest(a),
        ifind_msb => highest(if x < 0 { !x } else { x }),
        udot4 => dot(false, false) + c,
        sdot4 => dot(true, true) + c,
        sudot4 => dot(true, false) + c,
        udot4_sat => (dot(false, false) + c).min(2 * top - 1),
        sdot4_sat | sudot4_sat => {
            (dot(true, op == sdot4_sat) + signed(c, bits)).clamp(-top, top - 1)
        }
        ieq => (a == b).into(),
        ine => (a != b).into(),
        ult => (a < b).into(),
        uge => (a >= b).into(),
        ilt => (x < y).into(),
        ige => (x >= y).into(),
        select => {
            if a != 0 {
                b
            } else {
                c
            }
        }
        zext | trunc => a,
        sext => x,
        high_half => a >> to.bits(),
        pack => a + (b << bits),
        _ => unreachable!("{} is not integer arithmetic", op.name()),
    };
    Some(value as u64)
}
