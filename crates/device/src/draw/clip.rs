//! Cuts primitives to the view volume and to their clip distances.
//!
//! As in the hardware, no attribute is interpolated here: a new corner only knows its weights in
//! the primitive that it was cut from. Nor are the sides of the view cut at, unless a primitive
//! reaches past a wide guard band: the rasteriser leaves out the pixels beyond them.

use super::state::{Convention, Viewport};
use super::vertices::Vertex;

/// How far from the origin, in pixels, the rasteriser's integers reach.
pub const GUARD_BAND: f64 = (1 << 17) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    /// In clip space.
    pub position: [f64; 4],
    /// Of each vertex of the primitive.
    pub weights: [f64; 3],
}

/// What a primitive is cut by.
pub struct Volume {
    pub viewport: Viewport,
    pub convention: Convention,
    /// Whether the near and far planes cut.
    pub cuts_depth: bool,
    /// A bit for each clip distance that counts.
    pub clip_mask: u8,
}

impl Volume {
    /// What is left of the point, line or triangle that has these vertices: one corner, two, or
    /// a convex polygon. Nothing, if it is wholly outside.
    pub fn cut(&self, vertices: &[&Vertex]) -> Vec<Corner> {
        let is_culled = |plane: usize| vertices.iter().all(|each| each.cull_distances[plane] < 0.0);
        let is_finite = vertices.iter().flat_map(|each| each.position).all(f32::is_finite);
        if !is_finite || (0..Vertex::DISTANCES).any(is_culled) {
            return Vec::new();
        }
        let corner = |(place, vertex): (usize, &&Vertex)| Corner {
            position: vertex.position.map(f64::from),
            weights: std::array::from_fn(|other| f64::from(other == place)),
        };
        let mut corners: Vec<Corner> = vertices.iter().enumerate().map(corner).collect();
        let is_polygon = vertices.len() > 2;
        for plane in self.planes(vertices.len() == 1) {
            keep_inside(&mut corners, is_polygon, |corner| dot(plane, corner.position));
        }
        for plane in (0..Vertex::DISTANCES).filter(|plane| self.clip_mask >> plane & 1 != 0) {
            let mut distances = [0.0; 3];
            for (distance, vertex) in distances.iter_mut().zip(vertices) {
                // An infinity would spoil the corners in which it has no weight.
                let own = vertex.clip_distances[plane];
                *distance =
                    if own.is_nan() { f32::MIN } else { own.clamp(f32::MIN, f32::MAX) }.into();
            }
            keep_inside(&mut corners, is_polygon, |corner| dot(distances, corner.weights));
        }
        if corners.iter().any(|corner| corner.position[3] <= 0.0) {
            corners.clear();
        }
        corners
    }

    /// A point is judged by its centre, and so has no guard band.
    fn planes(&self, is_point: bool) -> impl Iterator<Item = [f64; 4]> {
        let ([sx, sy], [cx, cy]) = self.viewport.scale_and_centre();
        let sides = match is_point {
            true => [[1.0, 0.0, 1.0], [-1.0, 0.0, 1.0], [0.0, 1.0, 1.0], [0.0, -1.0, 1.0]],
            false => [
                [sx, 0.0, GUARD_BAND + cx],
                [-sx, 0.0, GUARD_BAND - cx],
                [0.0, sy, GUARD_BAND + cy],
                [0.0, -sy, GUARD_BAND - cy],
            ],
        };
        let near = [0.0, 0.0, 1.0, f64::from(self.convention == Convention::OpenGl)];
        let ends = self.cuts_depth.then_some([near, [0.0, 0.0, -1.0, 1.0]]);
        ends.into_iter().flatten().chain(sides.map(|[x, y, w]| [x, y, 0.0, w]))
    }
}

fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn keep_inside(corners: &mut Vec<Corner>, is_polygon: bool, distance: impl Fn(&Corner) -> f64) {
    if corners.iter().all(|corner| distance(corner) >= 0.0) {
        return;
    }
    let old = std::mem::take(corners);
    for (place, here) in old.iter().enumerate() {
        corners.extend((distance(here) >= 0.0).then_some(here));
        let Some(next) = old.get(place + 1).or(old.first().filter(|_| is_polygon)) else { break };
        // Always from the inside out, so that neighbours cut their common edge at the same point.
        let (inside, outside) = if distance(here) >= 0.0 { (here, next) } else { (next, here) };
        if distance(inside) >= 0.0 && distance(outside) < 0.0 {
            let share = distance(inside) / (distance(inside) - distance(outside));
            corners.push(Corner {
                position: mix(inside.position, outside.position, share),
                weights: mix(inside.weights, outside.weights, share),
            });
        }
    }
}

fn mix<const N: usize>(from: [f64; N], to: [f64; N], share: f64) -> [f64; N] {
    std::array::from_fn(|axis| from[axis] + share * (to[axis] - from[axis]))
}
