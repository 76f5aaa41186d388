//! The instruction that tests a ray against a node.

use std::array::from_fn;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use realgar_isa::BvhDescriptor;
use realgar_memory::bvh::{self, Ray};

use super::{Case, LANES, Lanes, bytes};

const TRIANGLE: [f32; 9] = [-9.0, -7.0, 4.0, 8.0, -6.0, 5.0, 1.0, 9.0, 6.0];
const BOXES: [[f32; 6]; 4] = [
    [-5.0, -4.0, 7.0, 4.0, 5.0, 8.0],
    [0.0, -3.0, 2.0, 3.0, 2.0, 3.0],
    [-4.0, 0.0, 4.0, 2.0, 6.0, 5.0],
    [-9.0, -9.0, 9.0, 9.0, 9.0, 12.0],
];

/// Odd lanes test a triangle, and even ones four boxes.
pub fn case() -> Result<Case> {
    let (mut case, mut random) = (Case { stage: "cs", ..Case::default() }, Rng::with_seed(1));
    let mut triangle = [0; 16];
    triangle[..9].copy_from_slice(&TRIANGLE.map(f32::to_bits));
    triangle[bvh::CORNER_ORDER.0] = bvh::CORNER_ORDER.1;
    let corners = BOXES.map(|each| each.map(f32::to_bits));
    let boxes = [&[10, 20, 30, 40], corners.as_flattened()].concat();
    let nodes = [(&boxes[..], bvh::BOX), (&triangle, bvh::TRIANGLE)]
        .map(|(dwords, ty)| (case.memory.allocate(bytes(dwords)), ty));
    let rays: Lanes<[u32; 10]> = from_fn(|_| {
        let mut own: [f32; 10] = from_fn(|_| 2.0 * random.f32() - 1.0);
        (own[0], own[6]) = (8.0 + 6.0 * own[0], 1.5 + own[6]);
        (4..7).for_each(|at| own[at + 3] = own[at].recip());
        own.map(f32::to_bits)
    });
    let pointers: Lanes<u64> =
        from_fn(|lane| nodes[lane % 2].0 >> 3 | u64::from(nodes[lane % 2].1));
    for shift in [0, 32] {
        case.input("i32", pointers.map(|pointer| (pointer >> shift) as u32));
    }
    let floats: [String; 10] = from_fn(|at| case.input("float", rays.map(|ray| ray[at])));
    case.body = "%low = insertelement <2 x i32> poison, i32 %v0, i32 0
        %both = insertelement <2 x i32> %low, i32 %v1, i32 1
        %node = bitcast <2 x i32> %both to i64\n"
        .into();
    for (name, vector) in ["origin", "direction", "inverse"].into_iter().zip(floats[1..].chunks(3))
    {
        let mut whole = "poison".to_owned();
        for (axis, element) in vector.iter().enumerate() {
            case.body += &format!("%{name}{axis} = insertelement <3 x float> {whole}, ");
            case.body += &format!("{element}, i32 {axis}\n");
            whole = format!("%{name}{axis}");
        }
    }
    case.body += "%result = call <4 x i32> @llvm.amdgcn.image.bvh.intersect.ray(i64 %node, \
        float %v2, <3 x float> %origin2, <3 x float> %direction2, <3 x float> %inverse2, \
        <4 x i32> %s0)";
    case.scalars.push(BvhDescriptor::EVERYWHERE.pack().into());
    let mut expected = [[0; 4]; LANES];
    for (lane, found) in expected.iter_mut().enumerate() {
        let (ray, (node, ty)) = (Ray::from_dwords(rays[lane]), nodes[lane % 2]);
        *found = ray.intersect(&case.memory, node, ty)?.context("the node has no type")?;
    }
    let misses = expected.iter().filter(|it| [bvh::NONE, f32::INFINITY.to_bits()].contains(&it[0]));
    ensure!(misses.count() < LANES / 4, "too few rays hit anything");
    case.result = Some(("<4 x i32>".into(), expected.map(|found| bytes(&found))));
    Ok(case)
}
