//! Tests a ray against a node: with the GPU's instruction, or else with arithmetic that gives the
//! same from the same bytes.

use realgar_ir::{
    Access, Alignment, Attribute, Builder, Flags, List, MemoryAccess, Op, Type, Value,
};
use realgar_isa::{BvhDescriptor, Opcode, Target};
use realgar_rays::nodes::{FIRST_BOX, TYPE_MASK, address};

/// A pointer to a node counts in units of 8 bytes, and has no sign.
const POINTER_SHIFT: u64 = 3;
const POINTER_MASK: u64 = (1 << 45) - 1;
const CHILDREN: usize = 4;
/// Exchanges of neighbours, which sort four and leave equals in their order.
const EXCHANGES: [usize; 6] = [0, 2, 1, 0, 2, 1];

type Vector = [Value; 3];

struct Ray {
    extent: Value,
    origin: Vector,
    direction: Vector,
    inverse: Vector,
}

/// What stands for `intersect_node`.
pub fn intersect(b: &mut Builder, target: Target, operands: &[Value]) -> List {
    let (structure, id, ray) = (operands[0], operands[1], &operands[2..]);
    if target.has(Opcode::image_bvh64_intersect_ray) {
        let units = b.with_constant(Op::ushr, structure, POINTER_SHIFT);
        let (first, id) = (b.with_constant(Op::iand, units, POINTER_MASK), b.zext(Type::B64, id));
        let pointer = b.iadd(first, id);
        let mut all = BvhDescriptor::EVERYWHERE.pack().map(|word| b.u32(word)).to_vec();
        all.extend(b.regroup(&[pointer], Type::B32).iter().chain(ray));
        return b.emit_many(Op::texture_intersect, Type::B32, 4, &all, Attribute::None).collect();
    }

    b.flags = Flags::STRICT;
    let [origin, direction, inverse] = [1, 4, 7].map(|at| [ray[at], ray[at + 1], ray[at + 2]]);
    let ray = Ray { extent: ray[0], origin, direction, inverse };
    let node = address(b, structure, id);
    let ty = b.with_constant(Op::iand, id, TYPE_MASK.into());
    let is_box = b.with_constant(Op::uge, ty, FIRST_BOX.into());
    b.if_else(is_box, |b| boxes(b, node, &ray), |b| triangle(b, node, &ray)).collect()
}

fn load<const N: usize>(b: &mut Builder, node: Value, first: usize) -> [Value; N] {
    let offset = 4 * first as u32;
    let memory = MemoryAccess {
        offset,
        alignment: Alignment::of(16).plus(offset),
        access: Access::UNCHANGING,
    };
    let operands = [node, b.u32(0)];
    let loaded = b.emit_many(Op::load_global, Type::B32, N, &operands, Attribute::Memory(memory));
    std::array::from_fn(|at| loaded.at(at))
}

fn boxes(b: &mut Builder, node: Value, ray: &Ray) -> [Value; 4] {
    let children: [Value; CHILDREN] = load(b, node, 0);
    let (never, none) = (b.float(Type::B32, f64::INFINITY), b.u32(u32::MAX));
    let mut hits: [[Value; 2]; CHILDREN] = std::array::from_fn(|child| {
        let corners: [Value; 6] = load(b, node, CHILDREN + 6 * child);
        let (mut near, mut far) = (b.u32(0), ray.extent);
        for axis in 0..3 {
            let [low, high] = [corners[axis], corners[3 + axis]].map(|plane| {
                let distance = b.fsub(plane, ray.origin[axis]);
                b.fmul(distance, ray.inverse[axis])
            });
            let (enters, leaves) = (b.fmin(low, high), b.fmax(low, high));
            (near, far) = (b.fmax(near, enters), b.fmin(far, leaves));
        }
        // A child that is not there has a NaN for a corner.
        let (is_there, is_crossed) = (b.feq(corners[0], corners[0]), b.fge(far, near));
        let is_hit = b.iand(is_there, is_crossed);
        [b.select(is_hit, near, never), b.select(is_hit, children[child], none)]
    });
    for at in EXCHANGES {
        let [first, second] = [hits[at], hits[at + 1]];
        let is_backward = b.flt(second[0], first[0]);
        hits[at] = [0, 1].map(|part| b.select(is_backward, second[part], first[part]));
        hits[at + 1] = [0, 1].map(|part| b.select(is_backward, first[part], second[part]));
    }
    hits.map(|[_, child]| child)
}

/// The watertight test of Woop, Benthin and Wald: the triangle is sheared so that the ray runs
/// along its longest axis, and each edge is then tested in the plane.
fn triangle(b: &mut Builder, node: Value, ray: &Ray) -> [Value; 4] {
    let (corners, zero): ([Value; 9], _) = (load(b, node, 0), b.u32(0));
    let [x, y, z] = ray.direction.map(|each| b.fabs(each));
    let (x_beats_y, larger) = (b.fge(x, y), b.fmax(x, y));
    let is_z = b.flt(larger, z);
    let turned = |b: &mut Builder, vector: Vector| {
        [0, 1, 2].map(|at| {
            let of_two = b.select(x_beats_y, vector[(at + 1) % 3], vector[(at + 2) % 3]);
            b.select(is_z, vector[at], of_two)
        })
    };
    let (direction, [.., scale]) = (turned(b, ray.direction), turned(b, ray.inverse));
    let shear = [0, 1].map(|axis| b.fmul(direction[axis], scale));
    let [first, second, third] = [0, 3, 6].map(|at| {
        let relative = [0, 1, 2].map(|axis| b.fsub(corners[at + axis], ray.origin[axis]));
        let [x, y, z] = turned(b, relative);
        let [dx, dy] = shear.map(|slope| b.fmul(slope, z));
        [b.fsub(x, dx), b.fsub(y, dy), b.fmul(scale, z)]
    });
    // Seen along a negative axis, the triangle turns the other way.
    let is_mirrored = b.flt(direction[2], zero);
    let edges = [(third, second), (first, third), (second, first)].map(|(p, q)| {
        let (forward, back) = (b.fmul(p[0], q[1]), b.fmul(p[1], q[0]));
        let area = b.fsub(forward, back);
        let negated = b.fneg(area);
        b.select(is_mirrored, negated, area)
    });
    let combined = |b: &mut Builder, op, [u, v, w]: Vector| {
        let two = b.arithmetic(op, &[u, v]);
        b.arithmetic(op, &[two, w])
    };
    let [least, most, sum] = [Op::fmin, Op::fmax, Op::fadd].map(|op| combined(b, op, edges));
    let depths = [0, 1, 2].map(|at| b.fmul(edges[at], [first, second, third][at][2]));
    let (t, never) = (combined(b, Op::fadd, depths), b.float(Type::B32, f64::INFINITY));
    let (has_negative, has_positive) = (b.flt(least, zero), b.flt(zero, most));
    let (is_miss, one) = (b.iand(has_negative, has_positive), b.float(Type::B32, 1.0));
    [b.select(is_miss, never, t), b.select(is_miss, one, sum), edges[1], edges[2]]
}
