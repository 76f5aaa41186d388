//! The shader that a pipeline calls to trace a ray. It is the same for every pipeline.

use realgar_ir::rays::{Table, Trap};
use realgar_ir::{Builder, Hint, Mode, Op, Region, Shader, Stage, SystemValue, Value};

use crate::calls::{ANY_HIT, DEPTH, SELECTION, VERDICT, Verdict, incoming, pass_on};
use crate::fields::{Hit, RAY, Record, choose, flag, kind};
use crate::query::either;
use crate::{Property, Query};

/// The bits that count, of a ray's record offset and stride, and of its miss index.
const HIT_BITS: u64 = 0xf;
const MISS_BITS: u64 = 0xffff;

pub fn traversal(b: &mut Builder, subgroup_size: u32) -> Shader {
    let mut shader = Shader { stage: Stage::Traversal, ..Shader::new("traversal", subgroup_size) };
    b.start(Mode::Simplify, &shader);
    let [state, stack] =
        [Query::STATE_SIZE, Query::STACK_SIZE].map(|size| Record::declare(&mut shader, b, size));
    let (query, ray) = (Query { state, stack }, incoming(b));

    let (depth, limit) = (ray.get(b, DEPTH), b.system_value(SystemValue::RecursionLimit, 0));
    let is_too_deep = b.ult(limit, depth);
    b.trap_if(is_too_deep, Trap::TooDeep);
    ray.copy(b, RAY, (state, RAY));
    ray.copy(b, Hit::Committed.t(), (state, Hit::Committed.t()));
    query.restart(b);

    let (candidates, _) = b.begin_loop(&[], Hint::Keep);
    let is_found = query.proceed(b);
    either(b, is_found, |_| {}, |b| b.exit(candidates, &[]));
    judge(b, query, ray);
    b.continue_loop(candidates, &[]);
    b.end();

    shade(b, state, ray);
    b.finish(&mut shader.body);
    shader
}

fn hit_record(b: &mut Builder, state: Record, ray: Record, hit: Hit) -> Value {
    let [offset, stride, _] =
        ray.load(b, SELECTION).map(|it| b.with_constant(Op::iand, it, HIT_BITS));
    let [first, geometry] =
        [Property::RecordOffset, Property::Geometry].map(|each| state.read(b, hit, each)[0]);
    let (start, step) = (b.iadd(first, offset), b.imul(geometry, stride));
    b.iadd(start, step)
}

/// Asks a triangle's any-hit shader, or a box's intersection shader, about the candidate.
fn judge(b: &mut Builder, query: Query, ray: Record) {
    let (state, index) = (query.state, hit_record(b, query.state, ray, Hit::Candidate));
    let [_, any_hit, intersection] = b.load_sbt(Table::Hit, index);
    let is_triangle = state.is_triangle(b, Hit::Candidate);
    let callee = b.select(is_triangle, any_hit, intersection);
    let usual = choose(b, is_triangle, [Verdict::Accept as u32, Verdict::Ignore as u32]);
    let ask = |b: &mut Builder| {
        state.copy(b, Hit::Candidate.whole(), (ray, Hit::Candidate.whole()));
        state.copy(b, Hit::Committed.t(), (ray, Hit::Committed.t()));
        let (is_opaque, none) = (query.is_opaque(b), b.u32(0));
        let any_hit = b.select(is_opaque, none, any_hit);
        ray.set(b, ANY_HIT, any_hit);
        ray.set(b, VERDICT, usual);
        let record = b.shader_record(Table::Hit, index);
        pass_on(b, Op::call, callee, record);
        ray.load(b, VERDICT)
    };
    let has_shader = b.with_constant(Op::ine, callee, 0);
    let verdict = b.if_else(has_shader, ask, |_| [usual]).at(0);

    let is_accepted = b.with_constant(Op::ine, verdict, Verdict::Ignore as u64);
    b.if_then(is_accepted, |b| {
        let (own, reported) = (state.get(b, Hit::Candidate.t()), ray.get(b, Hit::Committed.t()));
        let t = b.select(is_triangle, own, reported);
        query.generate(b, t);
        let is_last = b.with_constant(Op::ieq, verdict, Verdict::Terminate as u64);
        b.if_then(is_last, |b| query.terminate(b));
    });
}

/// Goes on to the closest-hit shader or to the miss shader, if there is one.
fn shade(b: &mut Builder, state: Record, ray: Record) {
    const HIT: Hit = Hit::Committed;
    let of_record = |b: &mut Builder, table, index| {
        [b.load_sbt::<1>(table, index)[0], b.shader_record(table, index)]
    };
    let miss = |b: &mut Builder| {
        let [.., index] = ray.load(b, SELECTION);
        let index = b.with_constant(Op::iand, index, MISS_BITS);
        of_record(b, Table::Miss, index)
    };
    let hit = |b: &mut Builder| {
        let is_skipped = state.has_flag(b, flag::SKIP_CLOSEST_HIT);
        b.if_then(is_skipped, |b| b.exit(Region::FUNCTION, &[]));
        // An intersection shader has left the rest of its hit in the record.
        let is_triangle = state.is_triangle(b, HIT);
        let nodes = HIT.instance().first::<4>();
        let generated = |b: &mut Builder| state.copy(b, nodes, (ray, nodes));
        either(b, is_triangle, |b| state.copy(b, HIT.whole(), (ray, HIT.whole())), generated);
        let index = hit_record(b, state, ray, HIT);
        of_record(b, Table::Hit, index)
    };
    let own = state.get(b, HIT.kind());
    let is_miss = b.with_constant(Op::ieq, own, kind::NONE.into());
    let callee = b.if_else(is_miss, miss, hit);
    let has_shader = b.with_constant(Op::ine, callee.at(0), 0);
    b.if_then(has_shader, |b| {
        pass_on(b, Op::tail_call, callee.at(0), callee.at(1));
        b.exit(Region::FUNCTION, &[]);
    });
}
