//! Builds acceleration structures, in the hardware's format of nodes.
//!
//! A box splits its leaves into quarters, at the median along the longest axis and then again. That
//! keeps a tree shallow, which the traversal's stack relies on.

use std::array::from_fn;

use realgar_memory::Memory;
use realgar_memory::bvh::{self, Vector};

const INSTANCE: u32 = 6;
const PROCEDURAL: u32 = 7;
const BOX_DWORDS: usize = 32;
const LEAF_DWORDS: usize = 16;
/// Where a leaf has its primitive's number, and then its geometry's.
const PRIMITIVE: usize = 12;
const IS_OPAQUE: u32 = 1 << 31;
/// How much a box grows, for its size and its place, so that rounding loses no hit at its faces.
const MARGIN: f32 = 1.0 / (1 << 18) as f32;

/// The least corner and the greatest.
pub type Bounds = [Vector; 2];

#[derive(Clone, Debug, PartialEq)]
pub enum Primitives {
    Triangles(Vec<[Vector; 3]>),
    Boxes(Vec<Bounds>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    pub primitives: Primitives,
    pub is_opaque: bool,
}

/// As `VkAccelerationStructureInstanceKHR`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// An index into [`Scene::objects`].
    pub object: usize,
    /// From the object to the world, by rows.
    pub transform: [[f32; 4]; 3],
    /// This and the offset have 24 bits.
    pub custom_index: u32,
    pub mask: u8,
    pub record_offset: u32,
    pub flags: u8,
}

/// A top-level structure, with the bottom-level ones that it has instances of.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub objects: Vec<Vec<Geometry>>,
    pub instances: Vec<Instance>,
}

struct Leaf {
    bounds: Bounds,
    ty: u32,
    dwords: Vec<u32>,
}

fn bounds_of(points: impl IntoIterator<Item = Vector>) -> Bounds {
    let nothing = [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]];
    points.into_iter().fold(nothing, |[least, most], point| {
        [from_fn(|axis| least[axis].min(point[axis])), from_fn(|axis| most[axis].max(point[axis]))]
    })
}

fn grown([least, most]: Bounds) -> Bounds {
    let margin = MARGIN * least.iter().chain(&most).fold(0.0, |size, each| each.abs().max(size));
    [least.map(|each| each - margin), most.map(|each| each + margin)]
}

fn halves(leaves: &mut [Leaf]) -> [&mut [Leaf]; 2] {
    let centre = |leaf: &Leaf| from_fn(|axis| leaf.bounds[0][axis] + leaf.bounds[1][axis]);
    let [least, most] = bounds_of(leaves.iter().map(centre));
    let side = |axis: &usize| most[*axis] - least[*axis];
    let axis = (0..3).max_by(|a, b| side(a).total_cmp(&side(b))).expect("there are axes");
    leaves.sort_by(|a, b| f32::total_cmp(&centre(a)[axis], &centre(b)[axis]));
    leaves.split_at_mut(leaves.len() / 2).into()
}

/// Appends a box with all that is below it, and gives its bounds.
fn add_box(dwords: &mut Vec<u32>, leaves: &mut [Leaf]) -> Bounds {
    let start = dwords.len();
    dwords.extend([bvh::NONE; 4]);
    dwords.resize(start + BOX_DWORDS, f32::NAN.to_bits());
    let quarters = halves(leaves).into_iter().flat_map(halves).filter(|each| !each.is_empty());
    let mut corners = Vec::new();
    for (child, quarter) in quarters.enumerate() {
        let place = dwords.len() as u32 / 2;
        let (ty, bounds) = match quarter {
            [leaf] => {
                dwords.extend(&leaf.dwords);
                (leaf.ty, grown(leaf.bounds))
            }
            _ => (bvh::BOX, add_box(dwords, quarter)),
        };
        dwords[start + child] = place | ty;
        dwords[start + 4 + 6 * child..][..6]
            .copy_from_slice(bounds.map(|it| it.map(f32::to_bits)).as_flattened());
        corners.extend(bounds);
    }
    bounds_of(corners)
}

fn upload(mut leaves: Vec<Leaf>, memory: &mut Memory) -> (u64, Bounds) {
    // Vulkan makes a primitive with a NaN inactive, and so is an instance of nothing.
    leaves.retain(|leaf| (0..3).all(|axis| leaf.bounds[0][axis] <= leaf.bounds[1][axis]));
    let mut dwords = Vec::new();
    let bounds = add_box(&mut dwords, &mut leaves);
    (memory.allocate(dwords.into_iter().flat_map(u32::to_le_bytes).collect()), bounds)
}

impl Geometry {
    fn leaves(&self, number: u32) -> Vec<Leaf> {
        let leaf = |ty, corners: &[Vector], bounds, primitive| {
            let mut dwords: Vec<u32> =
                corners.as_flattened().iter().map(|it| it.to_bits()).collect();
            dwords.resize(LEAF_DWORDS, 0);
            dwords[PRIMITIVE] = primitive;
            dwords[PRIMITIVE + 1] = number | if self.is_opaque { IS_OPAQUE } else { 0 };
            dwords[bvh::CORNER_ORDER.0] = bvh::CORNER_ORDER.1;
            Leaf { bounds, ty, dwords }
        };
        match &self.primitives {
            Primitives::Triangles(all) => {
                let active = all.iter().zip(0..).filter(|it| !it.0.iter().any(|at| at[0].is_nan()));
                active
                    .map(|(corners, at)| leaf(bvh::TRIANGLE, corners, bounds_of(*corners), at))
                    .collect()
            }
            Primitives::Boxes(all) => {
                all.iter().zip(0..).map(|(&bounds, at)| leaf(PROCEDURAL, &[], bounds, at)).collect()
            }
        }
    }
}

fn inverse(rows: [[f32; 4]; 3]) -> [[f32; 4]; 3] {
    let at = |row: usize, column: usize| f64::from(rows[row % 3][column % 3]);
    let cofactor = |r: usize, c: usize| {
        at(r + 1, c + 1) * at(r + 2, c + 2) - at(r + 1, c + 2) * at(r + 2, c + 1)
    };
    let determinant: f64 = (0..3).map(|column| at(0, column) * cofactor(0, column)).sum();
    from_fn(|row| {
        let [x, y, z] = [0, 1, 2].map(|column| cofactor(column, row) / determinant);
        let shift: f64 = [x, y, z].iter().zip(rows).map(|(it, own)| it * f64::from(own[3])).sum();
        [x, y, z, -shift].map(|each| each as f32)
    })
}

impl Instance {
    /// In its place, and seen by every ray.
    pub fn of(object: usize) -> Self {
        let transform = from_fn(|row| from_fn(|column| f32::from(row == column)));
        Self { object, transform, custom_index: 0, mask: u8::MAX, record_offset: 0, flags: 0 }
    }

    /// The two dwords that Vulkan and the node have alike.
    pub fn packed(&self) -> [u32; 2] {
        [(self.custom_index, self.mask), (self.record_offset, self.flags)]
            .map(|(low, high)| (low % (1 << 24)) | (u32::from(high) << 24))
    }

    fn leaf(&self, id: u32, (address, inside): (u64, Bounds)) -> Leaf {
        let mut dwords = vec![address as u32, (address >> 32) as u32];
        dwords.extend(self.packed());
        for rows in [inverse(self.transform), self.transform] {
            dwords.extend((0..4).flat_map(|column| rows.map(|row| row[column].to_bits())));
        }
        dwords.push(id);
        dwords.resize(2 * LEAF_DWORDS, 0);
        let corner = |number: usize| {
            let point: Vector = from_fn(|axis| inside[number >> axis & 1][axis]);
            self.transform.map(|row| (0..3).fold(row[3], |sum, axis| sum + row[axis] * point[axis]))
        };
        let corners = (0..8).filter(|_| inside[0][0] <= inside[1][0]).map(corner);
        Leaf { bounds: bounds_of(corners), ty: INSTANCE, dwords }
    }
}

impl Scene {
    /// Gives the address of the top-level structure.
    pub fn upload(&self, memory: &mut Memory) -> u64 {
        let object = |all: &Vec<Geometry>| {
            upload(all.iter().zip(0..).flat_map(|(each, at)| each.leaves(at)).collect(), memory)
        };
        let objects: Vec<(u64, Bounds)> = self.objects.iter().map(object).collect();
        let leaves = self.instances.iter().zip(0..).map(|(it, id)| it.leaf(id, objects[it.object]));
        upload(leaves.collect(), memory).0
    }
}
