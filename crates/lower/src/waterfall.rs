//! A descriptor must be the same in all lanes, so lanes with different indices take turns.

use realgar_ir::{Attribute, Builder, Hint, List, Op, Type, Value};

use crate::arithmetic;

/// The first lane of each quad.
const QUADS: u64 = 0x1111_1111_1111_1111;

fn all_equal(b: &mut Builder, own: &[Value], chosen: &[Value]) -> Value {
    own.iter().zip(chosen).fold(b.bool(true), |all, (&own, &chosen)| {
        let is_equal = b.ieq(own, chosen);
        b.iand(all, is_equal)
    })
}

/// Runs `body` once in each lane, with the lanes that have the same `indices`.
pub fn for_each_distinct(
    b: &mut Builder,
    indices: &[Value],
    body: impl FnOnce(&mut Builder, &[Value]) -> List,
) -> List {
    let (region, _) = b.begin_loop(&[], Hint::Keep);
    let chosen: List =
        indices.iter().map(|&index| b.exchange(Op::read_first_lane, index, None)).collect();
    let is_chosen = all_equal(b, indices, &chosen);
    b.if_then(is_chosen, |b| {
        let results = body(b, &chosen);
        b.exit(region, &results);
    });
    b.continue_loop(region, &[]);
    b.end().collect()
}

/// Likewise, for a `body` that takes derivatives and gives `count` values of type `ty`. A lane
/// brings its whole quad to its turn, and the others there ignore what they get.
pub fn for_each_distinct_in_quads(
    b: &mut Builder,
    mask_type: Type,
    indices: &[Value],
    (ty, count): (Type, usize),
    body: impl FnOnce(&mut Builder, &[Value]) -> List,
) -> List {
    let everyone = b.bool(true);
    let mut initial = List::from_elem(b.undef(ty), count);
    initial.push(b.ballot(mask_type, everyone));
    let (region, parameters) = b.begin_loop(&initial, Hint::Keep);
    let (so_far, waiting): (List, _) =
        (parameters.clone().take(count).collect(), parameters.at(count));

    let lane = arithmetic::lower(b, Op::find_lsb, Type::B32, &[waiting]);
    let chosen: List =
        indices.iter().map(|&index| b.exchange(Op::read_lane, index, Some(lane))).collect();
    let is_chosen = all_equal(b, indices, &chosen);
    let served = b.ballot(mask_type, is_chosen);
    let quads = whole_quads(b, served);
    let takes_part = b.emit(Op::inverse_ballot, Type::B1, &[quads], Attribute::None);
    let take = |b: &mut Builder| -> List {
        let pairs = body(b, &chosen).into_iter().zip(&so_far);
        pairs.map(|(new, &old)| b.select(is_chosen, new, old)).collect()
    };
    let mut next: List = b.if_else(takes_part, take, |_| so_far.clone()).collect();

    let others = b.inot(served);
    let left = b.iand(waiting, others);
    let is_over = b.with_constant(Op::ieq, left, 0);
    b.if_then(is_over, |b| b.exit(region, &next));
    next.push(left);
    b.continue_loop(region, &next);
    b.end().collect()
}

fn whole_quads(b: &mut Builder, lanes: Value) -> Value {
    let spread = |b: &mut Builder, op, lanes| {
        [1, 2].into_iter().fold(lanes, |lanes, step| {
            let moved = b.with_constant(op, lanes, step);
            b.ior(lanes, moved)
        })
    };
    let gathered = spread(b, Op::ushr, lanes);
    let firsts = b.with_constant(Op::iand, gathered, QUADS);
    spread(b, Op::ishl, firsts)
}
