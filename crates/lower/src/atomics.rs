//! Atomics. A compare-and-swap loop stands in for one that the hardware lacks.

use realgar_ir::{AtomicOp, Attribute, Builder, Flags, Hint, Op, Stage, Type, Value};
use realgar_isa::Opcode;

use crate::Lowering;
use crate::memory::{Place, SHARED};

pub fn lower(
    b: &mut Builder,
    lowering: &Lowering,
    place: &Place,
    op: AtomicOp,
    data: &[Value],
) -> Value {
    use AtomicOp::*;
    let (ty, target) = (b.type_of(data[0]), lowering.target);
    let atomic = |b: &mut Builder, op, data: &[Value]| {
        b.emit(
            place.operations[1 + data.len()],
            ty,
            &place.operands(data),
            Attribute::Atomic(op, place.memory),
        )
    };
    let is_missing = match (op, place.operations == SHARED) {
        (FAdd, _) | (FMin | FMax | FCompareSwap, false) if ty == Type::B64 => true,
        (FAdd, false) => !target.has(Opcode::buffer_atomic_add_f32),
        (FMin | FMax, false) => !target.has(Opcode::buffer_atomic_min_f32),
        (FCompareSwap, false) => !target.has(Opcode::buffer_atomic_cmpswap_f32),
        (FCompareSwap, true) => !target.has(Opcode::ds_cmpstore_f32),
        _ => false,
    };
    if !is_missing {
        return atomic(b, op, data);
    }
    by_swapping(b, lowering.shader.stage, op, data, |b, pair| atomic(b, CompareSwap, &pair))
}

/// A float atomic, from `swap`: a compare-and-swap of what is expected for what is new.
pub fn by_swapping(
    b: &mut Builder,
    stage: Stage,
    op: AtomicOp,
    data: &[Value],
    swap: impl FnOnce(&mut Builder, [Value; 2]) -> Value,
) -> Value {
    use AtomicOp::*;
    // The first try only finds out what is there, unless that happens to be the guess.
    let guess = b.int(b.type_of(data[0]), 0);
    let (region, expected) = b.begin_loop(&[guess], Hint::Keep);
    let expected = expected.at(0);
    b.flags = Flags::STRICT;
    let new = match op {
        FAdd => b.fadd(expected, data[0]),
        FMin => b.fmin(expected, data[0]),
        FMax => b.fmax(expected, data[0]),
        _ => {
            let is_equal = b.feq(expected, data[0]);
            b.select(is_equal, data[1], expected)
        }
    };
    let found = swap(b, [expected, new]);
    let mut is_done = b.ieq(found, expected);
    if stage == Stage::Fragment {
        // A helper's swap never happens.
        let helps = b.emit(Op::is_helper, Type::B1, &[], Attribute::None);
        is_done = b.ior(is_done, helps);
    }
    b.if_then(is_done, |b| b.exit(region, &[found]));
    b.continue_loop(region, &[found]);
    b.end().at(0)
}
