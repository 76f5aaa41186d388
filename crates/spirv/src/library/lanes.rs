//! Masks of lanes, which SPIR-V keeps in four words.

use realgar_ir::{Attribute, Builder, Op, Type, Value};

use super::Scalars;

/// The mask of a whole subgroup.
pub fn all(subgroup_size: u32) -> u64 {
    u64::MAX >> (64 - subgroup_size)
}

pub fn mask_to_vector(b: &mut Builder, mask: Value) -> Scalars {
    let mut words: Scalars = b.regroup(&[mask], Type::B32).into_iter().collect();
    words.resize(4, b.u32(0));
    words
}

pub fn vector_to_mask(b: &mut Builder, words: &[Value], ty: Type, subgroup_size: u32) -> Value {
    let mask = if ty == Type::B64 { b.pack(ty, words[0], words[1]) } else { words[0] };
    b.with_constant(Op::iand, mask, all(subgroup_size))
}

/// How many bits lie below this lane's, or up to and with it.
pub fn count_up_to_lane(b: &mut Builder, mask: Value, inclusive: bool) -> Value {
    if !inclusive {
        return b.count_below_lane(mask);
    }
    // Moving the mask down puts each lane's own bit below it, and drops the first.
    let (moved, first) = (b.with_constant(Op::ushr, mask, 1), b.with_constant(Op::iand, mask, 1));
    let (rest, first) = (b.count_below_lane(moved), b.resize(Type::B32, first, false));
    b.iadd(rest, first)
}

pub fn all_equal(b: &mut Builder, components: &[Value], equal: Op) -> Value {
    let matches = components.iter().fold(b.bool(true), |all, &each| {
        let first = b.exchange(Op::read_first_lane, each, None);
        let same = b.arithmetic(equal, &[each, first]);
        b.iand(all, same)
    });
    b.emit(Op::vote_all, Type::B1, &[matches], Attribute::None)
}
