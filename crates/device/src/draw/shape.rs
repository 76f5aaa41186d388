//! Convex shapes on the subpixel grid, and the samples that they cover.
//!
//! Coverage is decided in integers, so it is exact. A sample on an edge belongs to the shape whose
//! top or left edge that is, where the top is the side of row 0.

use std::ops::Range;

/// The steps of the grid in one pixel.
pub const SUBPIXELS: i64 = 256;
pub const MAX_SAMPLES: usize = 8;
/// The pixels of a quad, in the order of its lanes.
pub const QUAD: [[u32; 2]; 4] = [[0, 0], [1, 0], [0, 1], [1, 1]];

/// The standard positions for each number of samples, in sixteenths of a pixel. Those nearest the
/// centre come first.
const SAMPLE_POSITIONS: [&[[u8; 2]]; 4] = [
    &[[8, 8]],
    &[[12, 12], [4, 4]],
    &[[6, 2], [14, 6], [2, 10], [10, 14]],
    &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]],
];
const SAMPLE_GRID: u8 = 16;

/// Where the samples lie in a pixel.
#[derive(Clone, Copy, Debug)]
pub struct Pattern(&'static [[u8; 2]]);

impl Pattern {
    pub fn standard(samples: u32) -> Option<Self> {
        SAMPLE_POSITIONS.into_iter().find(|row| row.len() == samples as usize).map(Self)
    }

    pub fn samples(self) -> u32 {
        self.0.len() as u32
    }

    /// A bit for each sample.
    pub fn all(self) -> u8 {
        u8::MAX >> (MAX_SAMPLES - self.0.len())
    }

    /// From the pixel's corner, in pixels.
    pub fn position(self, sample: u32) -> [f32; 2] {
        self.0[sample as usize].map(|steps| f32::from(steps) / f32::from(SAMPLE_GRID))
    }
}

/// A function of position that is not negative inside.
#[derive(Clone, Copy, Debug, Default)]
struct Edge {
    per_x: i64,
    per_y: i64,
    at_origin: i64,
}

impl Edge {
    fn at(self, [x, y]: [i64; 2]) -> i64 {
        self.at_origin + self.per_x * x + self.per_y * y
    }
}

/// Twice the area, positive if the points go from the x axis towards the y axis.
pub fn doubled_area(points: &[[i64; 2]]) -> i64 {
    let next = points.iter().cycle().skip(1);
    points.iter().zip(next).map(|(a, b)| a[0] * b[1] - b[0] * a[1]).sum()
}

/// A triangle or a parallelogram.
#[derive(Clone, Debug)]
pub struct Shape {
    edges: [Edge; 4],
    /// The columns and the rows that it touches.
    bounds: [Range<i64>; 2],
}

impl Shape {
    /// The points may go either way round. `None` if they enclose nothing.
    pub fn new(points: &[[i64; 2]]) -> Option<Self> {
        let turn = doubled_area(points).signum();
        let mut edges = [Edge::default(); 4];
        for ((edge, from), to) in edges.iter_mut().zip(points).zip(points.iter().cycle().skip(1)) {
            let (per_x, per_y) = (turn * (from[1] - to[1]), turn * (to[0] - from[0]));
            let is_top_or_left = per_x > 0 || per_x == 0 && per_y > 0;
            let at_origin = -per_x * from[0] - per_y * from[1] - i64::from(!is_top_or_left);
            *edge = Edge { per_x, per_y, at_origin };
        }
        let bounds = [0, 1].map(|axis| {
            let pixels = points.iter().map(|point| point[axis].div_euclid(SUBPIXELS));
            pixels.clone().min().unwrap_or(0)..pixels.max().unwrap_or(0) + 1
        });
        (turn != 0).then_some(Self { edges, bounds })
    }

    /// The first pixel of each quad in which some sample is covered, and the samples of its four
    /// pixels. Only the columns and rows of `scissor` count.
    pub fn quads(
        &self,
        scissor: &[Range<u32>; 2],
        pattern: Pattern,
    ) -> impl Iterator<Item = ([u32; 2], [u8; 4])> {
        let [columns, rows] = [0, 1].map(|axis| {
            let (own, allowed) = (&self.bounds[axis], &scissor[axis]);
            let within = |end: i64| end.min(allowed.end.into()).max(allowed.start.into()) as u32;
            (within(own.start) & !1..within(own.end)).step_by(2)
        });
        let quad = move |x: u32, y: u32| {
            let coverage = QUAD.map(|[right, down]| {
                let is_allowed =
                    scissor[0].contains(&(x + right)) && scissor[1].contains(&(y + down));
                if is_allowed { self.coverage([x + right, y + down], pattern) } else { 0 }
            });
            (coverage != [0; 4]).then_some(([x, y], coverage))
        };
        rows.flat_map(move |y| columns.clone().filter_map(move |x| quad(x, y)))
    }

    fn coverage(&self, [x, y]: [u32; 2], pattern: Pattern) -> u8 {
        let on_grid = |pixel: u32, steps: u8| {
            i64::from(pixel) * SUBPIXELS + i64::from(steps) * (SUBPIXELS / i64::from(SAMPLE_GRID))
        };
        pattern.0.iter().rfold(0, |mask, &[right, down]| {
            let point = [on_grid(x, right), on_grid(y, down)];
            mask << 1 | u8::from(self.edges.iter().all(|edge| edge.at(point) >= 0))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: u32 = 8;

    /// How often each sample is covered, by row and column.
    fn counts(triangles: &[[[i64; 2]; 3]], samples: u32) -> Vec<Vec<Vec<u32>>> {
        let mut counts = vec![vec![vec![0; samples as usize]; SIDE as usize]; SIDE as usize];
        for shape in triangles.iter().filter_map(|points| Shape::new(points)) {
            let pattern = Pattern::standard(samples).unwrap();
            for ([x, y], coverage) in shape.quads(&[0..SIDE, 0..SIDE], pattern) {
                for ([right, down], mask) in QUAD.into_iter().zip(coverage) {
                    let pixel = &mut counts[(y + down) as usize][(x + right) as usize];
                    (0..).zip(pixel).for_each(|(bit, count)| *count += u32::from(mask >> bit & 1));
                }
            }
        }
        counts
    }

    #[test]
    fn top_and_left_edges_own_their_samples() {
        // Every edge passes through the centres of pixels.
        let centre = |x: i64, y: i64| [x, y].map(|pixel| pixel * SUBPIXELS + SUBPIXELS / 2);
        let counts = counts(&[[centre(1, 1), centre(5, 1), centre(1, 5)]], 1);
        for (y, row) in counts.iter().enumerate() {
            for (x, pixel) in row.iter().enumerate() {
                assert_eq!(pixel[0], u32::from(x >= 1 && y >= 1 && x + y < 6), "at {x}, {y}");
            }
        }
    }

    #[test]
    fn a_fan_covers_every_sample_once() {
        let end = i64::from(SIDE) * SUBPIXELS;
        let mut random = fastrand::Rng::with_seed(1);
        for samples in [1, 2, 4, 8].repeat(25) {
            // On the grid of the samples, so that many lie on edges.
            let mut any = || random.i64(1..end / 16) * 16;
            let hub = [any(), any()];
            let sides = [[any(), 0], [end, any()], [any(), end], [0, any()]];
            let corners = [[0, 0], [end, 0], [end, end], [0, end]];
            let halves = |side: usize| {
                [[hub, corners[side], sides[side]], [hub, corners[(side + 1) % 4], sides[side]]]
            };
            let fan: Vec<_> = (0..4).flat_map(halves).collect();
            assert!(counts(&fan, samples).concat().concat().iter().all(|&count| count == 1));
        }
    }
}
