//! A walk through an acceleration structure, which stops at each hit that a shader must judge.
//!
//! It goes to the nearest child of a box first, and keeps the others on a stack. The stack is a
//! variable of its own, so that all the rest can be in registers.

use realgar_ir::{Attribute, Builder, Flags, Hint, List, Op, Region, Type, Value};

use crate::fields::{
    CULL_MASK, DIRECTION, Field, Hit, ORIGIN, Ray, Record, SCENE, SHARED, T_MIN, choose, flag,
    has_any, kind,
};
use crate::nodes::{self, instance, leaf};

/// The structure that is being walked, and the ray in its space, with the direction's reciprocal.
const STRUCTURE: Field<2> = SHARED.next();
const LOCAL_RAY: Field<9> = STRUCTURE.next();
/// The node to visit next, if it is not on the stack.
const NODE: Field<1> = LOCAL_RAY.next();
const DEPTH: Field<1> = NODE.next();
/// The depth at which the instance was entered. Outside one, it is none that the stack can have.
const FLOOR: Field<1> = DEPTH.next();
const NO_FLOOR: u32 = u32::MAX;
const INSTANCE_FLAGS: Field<1> = FLOOR.next();
const IS_OPAQUE: Field<1> = INSTANCE_FLAGS.next();

#[derive(Clone, Copy)]
pub struct Query {
    pub state: Record,
    pub stack: Record,
}

impl Query {
    pub const STATE_SIZE: u32 = 256;
    /// A level of boxes leaves at most three nodes on it.
    pub const STACK_SIZE: u32 = 512;

    pub fn start(self, b: &mut Builder, ray: Ray) {
        self.state.set_ray(b, ray);
        self.restart(b);
    }

    /// The ray is in place.
    pub(crate) fn restart(self, b: &mut Builder) {
        let (state, scene) = (self.state, self.state.address(b, SCENE));
        self.leave_instance(b);
        let is_null = b.with_constant(Op::ieq, scene, 0);
        let root = choose(b, is_null, [nodes::NONE, nodes::ROOT]);
        state.set(b, NODE, root);
        state.set_constant(b, DEPTH, 0);
        state.set_constant(b, Hit::Committed.kind(), kind::NONE);
        // To ask about a hit that is not there gives nonsense, but no fault.
        state.set_address(b, Hit::Committed.instance(), scene);
        state.set_address(b, Hit::Committed.leaf(), scene);
    }

    pub fn terminate(self, b: &mut Builder) {
        self.state.set_constant(b, NODE, nodes::NONE);
        self.state.set_constant(b, DEPTH, 0);
    }

    /// Commits the candidate.
    pub fn confirm(self, b: &mut Builder) {
        self.state.copy(b, Hit::Candidate.whole(), (self.state, Hit::Committed.whole()));
        let is_enough = self.state.has_flag(b, flag::TERMINATE_ON_FIRST_HIT);
        b.if_then(is_enough, |b| self.terminate(b));
    }

    /// Commits a hit in the candidate, which is a procedural box.
    pub fn generate(self, b: &mut Builder, t: Value) {
        self.state.set(b, Hit::Candidate.t(), t);
        self.confirm(b);
    }

    pub fn is_opaque(self, b: &mut Builder) -> Value {
        let bit = self.state.get(b, IS_OPAQUE);
        b.with_constant(Op::ine, bit, 0)
    }

    /// Walks on to the next candidate, and gives whether there is one.
    pub fn proceed(self, b: &mut Builder) -> Value {
        b.flags = Flags::STRICT;
        let (walk, _) = b.begin_loop(&[], Hint::Keep);
        let id = self.next_node(b, walk);
        let structure = self.state.address(b, STRUCTURE);
        let ty = b.with_constant(Op::iand, id, nodes::TYPE_MASK.into());
        let is_software = b.with_constant(Op::uge, ty, nodes::INSTANCE.into());
        let by_software = |b: &mut Builder| {
            let node = nodes::address(b, structure, id);
            let is_instance = b.with_constant(Op::ieq, ty, nodes::INSTANCE.into());
            either(b, is_instance, |b| self.instance(b, node), |b| self.procedural(b, node, walk));
        };
        either(b, is_software, by_software, |b| {
            let mut operands = List::from_slice(&[structure, id]);
            operands.push(self.state.get(b, Hit::Committed.t()));
            operands.extend(self.state.load(b, LOCAL_RAY));
            let found = b.emit_many(Op::intersect_node, Type::B32, 4, &operands, Attribute::None);
            let found = [0, 1, 2, 3].map(|at| found.at(at));
            let is_box = b.with_constant(Op::uge, ty, nodes::FIRST_BOX.into());
            let triangle = |b: &mut Builder| self.triangle(b, [structure, id], found, walk);
            either(b, is_box, |b| self.descend(b, found), triangle);
        });
        b.continue_loop(walk, &[]);
        b.end().at(0)
    }

    /// Takes the node to visit, or ends the walk.
    fn next_node(self, b: &mut Builder, walk: Region) -> Value {
        let (state, known) = (self.state, self.state.get(b, NODE));
        let is_stacked = b.with_constant(Op::ieq, known, nodes::NONE.into());
        let pop = |b: &mut Builder| {
            let [depth, floor] = [DEPTH, FLOOR].map(|field| state.get(b, field));
            let (is_over, no) = (b.with_constant(Op::ieq, depth, 0), b.bool(false));
            b.if_then(is_over, |b| b.exit(walk, &[no]));
            let is_leaving = b.ieq(depth, floor);
            b.if_then(is_leaving, |b| self.leave_instance(b));
            let top = b.with_constant(Op::isub, depth, 1);
            state.set(b, DEPTH, top);
            self.entry(b, top).load::<1>(b, Field(0))
        };
        let id = b.if_else(is_stacked, pop, |_| [known]).at(0);
        state.set_constant(b, NODE, nodes::NONE);
        id
    }

    fn entry(self, b: &mut Builder, depth: Value) -> Record {
        let array = Attribute::Array { stride: 4, length: Self::STACK_SIZE / 4 };
        Record::private(b.emit(Op::deref_index, Type::Deref, &[self.stack.place, depth], array))
    }

    fn descend(self, b: &mut Builder, [nearest, others @ ..]: [Value; 4]) {
        self.state.set(b, NODE, nearest);
        for child in others.into_iter().rev() {
            let is_hit = b.with_constant(Op::ine, child, nodes::NONE.into());
            b.if_then(is_hit, |b| {
                let depth = self.state.get(b, DEPTH);
                self.entry(b, depth).set(b, Field(0), child);
                let deeper = b.with_constant(Op::iadd, depth, 1);
                self.state.set(b, DEPTH, deeper);
            });
        }
    }

    fn enter(self, b: &mut Builder, structure: Value, [origin, direction]: [[Value; 3]; 2]) {
        b.flags = Flags::STRICT;
        let parts = [origin, direction, direction.map(|each| b.frcp(each))];
        self.state.store(b, LOCAL_RAY, std::array::from_fn(|at| parts[at / 3][at % 3]));
        self.state.set_address(b, STRUCTURE, structure);
    }

    fn leave_instance(self, b: &mut Builder) {
        let (scene, world) = (self.state.address(b, SCENE), self.world_ray(b));
        self.enter(b, scene, world);
        self.state.set_constant(b, FLOOR, NO_FLOOR);
    }

    fn world_ray(self, b: &mut Builder) -> [[Value; 3]; 2] {
        [ORIGIN, DIRECTION].map(|field| self.state.load(b, field))
    }

    fn instance(self, b: &mut Builder, address: Value) {
        let (state, node) = (self.state, Record::at(b, address));
        // All is loaded before the test, so that it is waited for only once.
        let (structure, world) = (node.address(b, instance::STRUCTURE), self.world_ray(b));
        let [masked, flags] =
            [instance::CUSTOM_INDEX_AND_MASK, instance::RECORD_AND_FLAGS].map(|it| node.get(b, it));
        let local = nodes::into_object(b, node, world);
        let own_mask = b.with_constant(Op::ushr, masked, instance::BYTE_SHIFT.into());
        let cull_mask = state.get(b, CULL_MASK);
        let common = b.iand(own_mask, cull_mask);
        let is_seen = b.with_constant(Op::ine, common, 0);
        b.if_then(is_seen, |b| {
            self.enter(b, structure, local);
            state.copy(b, DEPTH, (state, FLOOR));
            state.set_constant(b, NODE, nodes::ROOT);
            state.set(b, INSTANCE_FLAGS, flags);
            state.set_address(b, Hit::Candidate.instance(), address);
        });
    }

    /// Makes a leaf the candidate's. Gives whether it is opaque, and whether it counts: it is
    /// culled neither for that nor by one of the flags in `skipping`.
    fn meet_leaf(self, b: &mut Builder, address: Value, skipping: Value) -> [Value; 2] {
        let state = self.state;
        let (geometry, own) =
            (Record::at(b, address).get(b, leaf::GEOMETRY), state.get(b, INSTANCE_FLAGS));
        let flags = state.get(b, crate::fields::FLAGS);
        let overrides = [
            (own, instance::FORCE_OPAQUE, instance::FORCE_NO_OPAQUE),
            (flags, flag::OPAQUE, flag::NO_OPAQUE),
        ];
        let mut is_opaque = has_any(b, geometry, leaf::IS_OPAQUE);
        for (bits, on, off) in overrides {
            let [on, off] = [on, off].map(|bit| has_any(b, bits, bit));
            let (raised, stays) = (b.ior(is_opaque, on), b.inot(off));
            is_opaque = b.iand(raised, stays);
        }
        let by_opacity = choose(b, is_opaque, [flag::CULL_OPAQUE, flag::CULL_NO_OPAQUE]);
        let culling = b.ior(by_opacity, skipping);
        let (culled, bit) = (b.iand(flags, culling), b.bool_to_int(Type::B32, is_opaque));
        state.set(b, IS_OPAQUE, bit);
        state.set_address(b, Hit::Candidate.leaf(), address);
        [is_opaque, b.with_constant(Op::ieq, culled, 0)]
    }

    fn procedural(self, b: &mut Builder, address: Value, walk: Region) {
        let (skipping, yes) = (b.u32(flag::SKIP_BOXES), b.bool(true));
        let [_, counts] = self.meet_leaf(b, address, skipping);
        self.state.set_constant(b, Hit::Candidate.kind(), 0);
        b.if_then(counts, |b| b.exit(walk, &[yes]));
    }

    fn triangle(self, b: &mut Builder, node: [Value; 2], found: [Value; 4], walk: Region) {
        let (state, [t, denominator, weights @ ..]) = (self.state, found);
        let scale = b.frcp(denominator);
        let t = b.fmul(t, scale);
        let [t_min, t_max] = [T_MIN, Hit::Committed.t()].map(|field| state.get(b, field));
        let (is_after, is_before) = (b.flt(t_min, t), b.flt(t, t_max));
        let is_within = b.iand(is_after, is_before);
        b.if_then(is_within, |b| {
            let (own, zero) = (state.get(b, INSTANCE_FLAGS), b.u32(0));
            let (faces, is_flipped) =
                (b.flt(zero, denominator), has_any(b, own, instance::FLIP_FACING));
            let is_front = b.ixor(faces, is_flipped);
            let by_side = choose(b, is_front, [flag::CULL_FRONT, flag::CULL_BACK]);
            let has_both_sides = has_any(b, own, instance::NO_CULLING);
            let by_side = b.select(has_both_sides, zero, by_side);
            let skipping = b.with_constant(Op::ior, by_side, flag::SKIP_TRIANGLES.into());
            let address = nodes::address(b, node[0], node[1]);
            let [is_opaque, counts] = self.meet_leaf(b, address, skipping);

            let (side, weights) = (
                choose(b, is_front, [kind::FRONT, kind::BACK]),
                weights.map(|each| b.fmul(each, scale)),
            );
            state.set(b, Hit::Candidate.t(), t);
            state.set(b, Hit::Candidate.kind(), side);
            state.store(b, Hit::Candidate.weights(), weights);
            let yes = b.bool(true);
            b.if_then(counts, |b| {
                either(b, is_opaque, |b| self.confirm(b), |b| b.exit(walk, &[yes]))
            });
        });
    }
}

/// An `if` with no results.
pub fn either(
    b: &mut Builder,
    condition: Value,
    then: impl FnOnce(&mut Builder),
    otherwise: impl FnOnce(&mut Builder),
) {
    let first = |b: &mut Builder| {
        then(b);
        []
    };
    b.if_else(condition, first, |b| {
        otherwise(b);
        []
    });
}
