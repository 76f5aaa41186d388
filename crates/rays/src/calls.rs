//! What the shaders of a pipeline do to each other.
//!
//! A shader that traces keeps the ray's record in its own frame. The traversal shader fills in the
//! hits there, and passes its address on to the shaders that it calls.

use realgar_ir::rays::{Table, Trap};
use realgar_ir::{Attribute, Builder, Flags, Op, Region, Stage, SystemValue, Type, Value};

use crate::fields::{Field, Hit, Ray, Record, SHARED, T_MIN, flag};
use crate::query::either;

/// The offset and the stride of hit records, and the index of the miss record.
pub(crate) const SELECTION: Field<3> = SHARED.next();
/// How many traces are under way, with this one.
pub(crate) const DEPTH: Field<1> = SELECTION.next();
/// The handle that an intersection shader is to call, or zero.
pub(crate) const ANY_HIT: Field<1> = DEPTH.next();
pub(crate) const VERDICT: Field<1> = ANY_HIT.next();

pub const RECORD_SIZE: u32 = VERDICT.next::<0>().offset();

/// What becomes of a candidate.
#[derive(Clone, Copy)]
pub enum Verdict {
    Ignore,
    Accept,
    /// It is accepted, and no other is looked for.
    Terminate,
}

/// The record of the ray that a shader was called for.
pub fn incoming(b: &mut Builder) -> Record {
    let address = b.system_value(SystemValue::Ray, 0);
    Record::at(b, address)
}

/// The hit that a stage's built-in values are of.
pub fn hit_of(stage: Stage) -> Hit {
    match stage {
        Stage::AnyHit | Stage::Intersection => Hit::Candidate,
        _ => Hit::Committed,
    }
}

/// The private address of a hit's attributes.
pub fn attributes(b: &mut Builder, hit: Hit) -> Value {
    let ray = b.system_value(SystemValue::Ray, 0);
    b.with_constant(Op::iadd, ray, hit.attributes().offset().into())
}

pub fn shader_record(b: &mut Builder) -> Value {
    let [low, high] = [0, 1].map(|half| b.system_value(SystemValue::ShaderRecord, half));
    b.pack(Type::B64, low, high)
}

/// Calls a shader for the same ray and payload.
pub(crate) fn pass_on(b: &mut Builder, op: Op, handle: Value, record: Value) {
    let [payload, ray] = [SystemValue::Payload, SystemValue::Ray].map(|it| b.system_value(it, 0));
    b.emit(op, Type::Void, &[handle, payload, ray, record], Attribute::None);
}

/// `record` is the caller's, of [`RECORD_SIZE`] bytes.
pub fn trace(
    b: &mut Builder,
    stage: Stage,
    record: Record,
    (ray, selection): (Ray, [Value; 3]),
    payload: Value,
) {
    let outer = if stage == Stage::RayGeneration { b.u32(0) } else { incoming(b).get(b, DEPTH) };
    let depth = b.with_constant(Op::iadd, outer, 1);
    record.set_ray(b, ray);
    record.store(b, SELECTION, selection);
    record.set(b, DEPTH, depth);
    let address = b.deref_address(Type::B32, record.place);
    let operands =
        [b.system_value(SystemValue::Traversal, 0), payload, address, b.undef(Type::B64)];
    b.emit(Op::call, Type::Void, &operands, Attribute::None);
}

pub fn execute_callable(b: &mut Builder, index: Value, data: Value) {
    let [handle] = b.load_sbt(Table::Callable, index);
    let is_missing = b.with_constant(Op::ieq, handle, 0);
    b.trap_if(is_missing, Trap::NoShader(Table::Callable));
    let operands = [handle, data, b.undef(Type::B32), b.shader_record(Table::Callable, index)];
    b.emit(Op::call, Type::Void, &operands, Attribute::None);
}

/// Ends an any-hit shader.
pub fn decide(b: &mut Builder, verdict: Verdict) {
    incoming(b).set_constant(b, VERDICT, verdict as u32);
    b.exit(Region::FUNCTION, &[]);
}

/// Gives whether the hit is accepted. If it ends the ray, it ends the intersection shader too.
pub fn report_intersection(b: &mut Builder, t: Value, kind: Value) -> Value {
    b.flags = Flags::STRICT;
    let (ray, report, [no, yes]) =
        (incoming(b), b.begin_block(), [false, true].map(|it| b.bool(it)));
    let [t_min, t_max] = [T_MIN, Hit::Committed.t()].map(|field| ray.get(b, field));
    let (is_after, is_before) = (b.fge(t, t_min), b.fge(t_max, t));
    let is_within = b.iand(is_after, is_before);
    either(b, is_within, |_| {}, |b| b.exit(report, &[no]));

    let [so_far, any_hit] = [VERDICT, ANY_HIT].map(|field| ray.get(b, field));
    ray.set_constant(b, VERDICT, Verdict::Accept as u32);
    let is_judged = b.with_constant(Op::ine, any_hit, 0);
    b.if_then(is_judged, |b| {
        ray.store(b, Hit::Candidate.t().first(), [t, kind]);
        let record = shader_record(b);
        pass_on(b, Op::call, any_hit, record);
    });
    let verdict = ray.get(b, VERDICT);
    let is_ignored = b.with_constant(Op::ieq, verdict, Verdict::Ignore as u64);
    b.if_then(is_ignored, |b| {
        ray.set(b, VERDICT, so_far);
        b.exit(report, &[no]);
    });

    ray.store(b, Hit::Committed.t().first(), [t, kind]);
    ray.copy(b, Hit::Candidate.attributes(), (ray, Hit::Committed.attributes()));
    let is_last = b.with_constant(Op::ieq, verdict, Verdict::Terminate as u64);
    let is_enough = ray.has_flag(b, flag::TERMINATE_ON_FIRST_HIT);
    let ends = b.ior(is_last, is_enough);
    b.if_then(ends, |b| b.exit(Region::FUNCTION, &[]));
    b.exit(report, &[yes]);
    b.end().at(0)
}
