//! The two nodes of a bounding volume hierarchy that the hardware tests a ray against.

use std::array::from_fn;

use crate::{Fault, Memory};

pub type Vector = [f32; 3];

/// The low bits of a node's id or pointer.
pub const TYPE_MASK: u32 = 0b111;
pub const TRIANGLE: u32 = 0;
pub const BOX: u32 = 5;
/// In place of a child.
pub const NONE: u32 = u32::MAX;

/// Where a triangle says which corners' weights it gives, and the value for its second and third.
pub const CORNER_ORDER: (usize, u32) = (15, 0b10_01);

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub extent: f32,
    pub origin: Vector,
    pub direction: Vector,
    pub inverse: Vector,
}

impl Ray {
    pub fn from_dwords(dwords: [u32; 10]) -> Self {
        let floats = dwords.map(f32::from_bits);
        let [origin, direction, inverse] = [1, 4, 7].map(|at| from_fn(|axis| floats[at + axis]));
        Self { extent: floats[0], origin, direction, inverse }
    }

    /// What `intersect_node` gives. `None` for a type of node that is not modelled.
    pub fn intersect(
        &self,
        memory: &Memory,
        node: u64,
        ty: u32,
    ) -> Result<Option<[u32; 4]>, Fault> {
        fn dwords<const N: usize>(memory: &Memory, node: u64) -> Result<[u32; N], Fault> {
            let bytes = memory.bytes(node, 4 * N)?.as_chunks().0;
            Ok(from_fn(|at| u32::from_le_bytes(bytes[at])))
        }
        Ok(match ty {
            BOX => Some(self.boxes(dwords(memory, node)?)),
            TRIANGLE => Some(self.triangle(dwords(memory, node)?).map(f32::to_bits)),
            _ => None,
        })
    }

    /// The node has four children, and then the two corners of each.
    fn boxes(&self, node: [u32; 28]) -> [u32; 4] {
        let mut hits: [(f32, u32); 4] = from_fn(|child| {
            let corners: [f32; 6] = from_fn(|at| f32::from_bits(node[4 + 6 * child + at]));
            let (near, far) = (0..3).fold((0.0f32, self.extent), |(near, far), axis| {
                let [low, high] = [corners[axis], corners[3 + axis]]
                    .map(|plane| (plane - self.origin[axis]) * self.inverse[axis]);
                (near.max(low.min(high)), far.min(low.max(high)))
            });
            if near <= far && !corners[0].is_nan() {
                (near, node[child])
            } else {
                (f32::INFINITY, NONE)
            }
        });
        hits.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
        hits.map(|(_, child)| child)
    }

    fn triangle(&self, node: [u32; 16]) -> [f32; 4] {
        let length = self.direction.map(f32::abs);
        let z = (1..3)
            .fold(0, |longest, axis| if length[axis] > length[longest] { axis } else { longest });
        let mut across = [(z + 1) % 3, (z + 2) % 3];
        if self.direction[z] < 0.0 {
            across.reverse();
        }
        let [a, b, c] = [0, 3, 6].map(|first| {
            let corner: Vector =
                from_fn(|axis| f32::from_bits(node[first + axis]) - self.origin[axis]);
            let [x, y] = across
                .map(|axis| corner[axis] - self.direction[axis] * self.inverse[z] * corner[z]);
            [x, y, self.inverse[z] * corner[z]]
        });
        let weights = [(c, b), (a, c), (b, a)].map(|(p, q)| p[0] * q[1] - p[1] * q[0]);
        let [u, v, w] = weights;
        let order = node[CORNER_ORDER.0];
        let [i, j] = [order, order >> 2].map(|corner| weights[(corner as usize & 0b11) % 3]);
        match weights.iter().any(|&each| each < 0.0) && weights.iter().any(|&each| each > 0.0) {
            true => [f32::INFINITY, 1.0, i, j],
            false => [u * a[2] + v * b[2] + w * c[2], u + v + w, i, j],
        }
    }
}
