//! Takes a clipped primitive to the window: culls it, and gives its shapes, each with the planes
//! from which a fragment's depth and barycentric coordinates are read.

use super::clip::{Corner, GUARD_BAND};
use super::shape::{SUBPIXELS, Shape, doubled_area};
use super::state::{Convention, PolygonMode, Rasterizer, Viewport};
use super::vertices::Vertex;

const MAX_WIDTH: f32 = 8191.875;

/// A linear function of position, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    origin: [f64; 2],
    at_origin: f64,
    pub slopes: [f64; 2],
}

impl Plane {
    pub fn at(&self, [x, y]: [f64; 2]) -> f64 {
        self.at_origin
            + self.slopes[0] * (x - self.origin[0])
            + self.slopes[1] * (y - self.origin[1])
    }
}

/// What varies over a primitive. I and J are the weights of its second and third vertices.
/// In a point, whose vertices are all the same, they are the coordinates across it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Planes {
    pub depth: Plane,
    pub reciprocal_w: Plane,
    /// I / w and J / w.
    pub perspective: [Plane; 2],
    /// I and J, with no regard to perspective.
    pub linear: [Plane; 2],
}

pub struct Piece {
    pub shape: Shape,
    pub planes: Planes,
    pub is_front: bool,
}

/// A corner in the window.
#[derive(Clone, Copy)]
struct Projected {
    /// On the subpixel grid.
    point: [i64; 2],
    depth: f64,
    reciprocal_w: f64,
    perspective: [f64; 2],
    linear: [f64; 2],
    /// In pixels, should it be drawn as a point.
    size: f32,
}

impl Projected {
    fn pixels(&self) -> [f64; 2] {
        self.point.map(|steps| steps as f64 / SUBPIXELS as f64)
    }
}

pub struct Setup<'a> {
    pub state: &'a Rasterizer,
    pub viewport: Viewport,
    pub convention: Convention,
    pub is_multisampled: bool,
    /// The bits of the depth target, unless it holds floats.
    pub depth_bits: Option<u32>,
}

impl Setup<'_> {
    /// `corners` are what clipping left of the primitive that has `vertices`.
    pub fn pieces(&self, vertices: &[&Vertex], corners: &[Corner]) -> Vec<Piece> {
        let corners: Vec<_> = corners.iter().map(|each| self.project(vertices, each)).collect();
        match (vertices.len(), &corners[..]) {
            (1, [centre]) => self.sprite(centre).into_iter().collect(),
            (2, [from, to]) => self.line(from, to, true).into_iter().collect(),
            (3, [_, _, _, ..]) => self.polygon(corners),
            _ => Vec::new(),
        }
    }

    fn project(&self, vertices: &[&Vertex], corner: &Corner) -> Projected {
        let ([x, y, z, w], (scale, centre)) = (corner.position, self.viewport.scale_and_centre());
        let depth = if self.convention == Convention::OpenGl { (z / w + 1.0) / 2.0 } else { z / w };
        let [near, far] = self.viewport.depths.map(f64::from);
        let own_w = |place: usize| vertices.get(place).map_or(0.0, |each| each.position[3].into());
        let sizes = vertices.iter().zip(corner.weights).filter(|&(_, weight)| weight > 0.0);
        Projected {
            point: [x / w * scale[0] + centre[0], y / w * scale[1] + centre[1]].map(snap),
            depth: near + depth * (far - near),
            reciprocal_w: 1.0 / w,
            perspective: [1, 2].map(|place| corner.weights[place] / w),
            linear: [1, 2].map(|place| corner.weights[place] * own_w(place) / w),
            size: (self.state.point_size).unwrap_or_else(|| {
                sizes.map(|(each, weight)| each.point_size * weight as f32).sum()
            }),
        }
    }

    fn point(&self, centre: &Projected, is_front: bool) -> Option<Piece> {
        let (half, [x, y]) = (snap(half_width(centre.size)), centre.point);
        let square =
            [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(|[a, b]| [x + a * half, y + b * half]);
        Some(Piece {
            shape: Shape::new(&square)?,
            planes: planes([centre; 3], [[0.0; 2]; 2]),
            is_front,
        })
    }

    fn sprite(&self, centre: &Projected) -> Option<Piece> {
        let mut piece = self.point(centre, true)?;
        let across = SUBPIXELS as f64 / (2 * snap(half_width(centre.size))) as f64;
        // The second coordinate grows down the picture, wherever the first row is.
        let down = if self.convention == Convention::OpenGl { -across } else { across };
        let coordinates = |scale: f64| {
            [[across * scale, 0.0], [0.0, down * scale]].map(|slopes| Plane {
                origin: centre.pixels(),
                at_origin: scale / 2.0,
                slopes,
            })
        };
        piece.planes.linear = coordinates(1.0);
        piece.planes.perspective = coordinates(centre.reciprocal_w);
        Some(piece)
    }

    /// With one sample a line is a parallelogram, as wide as the line along its minor axis. With
    /// more it is a rectangle.
    fn line(&self, from: &Projected, to: &Projected, is_front: bool) -> Option<Piece> {
        let [dx, dy] = [0, 1].map(|axis| to.pixels()[axis] - from.pixels()[axis]);
        let (along, length) = match self.is_multisampled {
            true => ([dx, dy], dx.hypot(dy)),
            false if dx.abs() >= dy.abs() => ([dx, 0.0], dx.abs()),
            false => ([0.0, dy], dy.abs()),
        };
        let half = half_width(self.state.line_width) / length;
        let aside = [snap(-along[1] * half), snap(along[0] * half)];
        let outline = [(from, 1), (to, 1), (to, -1), (from, -1)]
            .map(|(end, side)| [0, 1].map(|axis| end.point[axis] + side * aside[axis]));
        let progress = along.map(|part| part / (length * length));
        let planes = planes([from, to, from], [progress, [0.0; 2]]);
        Some(Piece { shape: Shape::new(&outline)?, planes, is_front })
    }

    fn polygon(&self, mut corners: Vec<Projected>) -> Vec<Piece> {
        let area = doubled_area(&corners.iter().map(|corner| corner.point).collect::<Vec<_>>());
        let is_anticlockwise =
            if self.convention == Convention::OpenGl { area > 0 } else { area < 0 };
        let is_front = area != 0 && is_anticlockwise != self.state.front_is_clockwise;
        if if is_front { self.state.culls_front } else { self.state.culls_back } {
            return Vec::new();
        }
        // Snapping can turn a sliver of the fan over, and it would then overlap its neighbours.
        let turn = |fan: [&Projected; 3]| doubled_area(&fan.map(|corner| corner.point)).signum();
        let fan: Vec<[usize; 3]> = (2..corners.len())
            .map(|last| [0, last - 1, last])
            .filter(|places| area != 0 && turn(places.map(|at| &corners[at])) == area.signum())
            .collect();
        if let Some(places) = fan.first() {
            let bias = self.bias(&corners, triangle_planes(places.map(|at| &corners[at])).depth);
            corners.iter_mut().for_each(|corner| corner.depth += bias);
        }
        let filled = |places: [usize; 3]| {
            let triangle = places.map(|at| &corners[at]);
            let shape = Shape::new(&triangle.map(|corner| corner.point))?;
            Some(Piece { shape, planes: triangle_planes(triangle), is_front })
        };
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        match self.state.polygon_mode {
            PolygonMode::Fill => fan.into_iter().filter_map(filled).collect(),
            PolygonMode::Line => edges.filter_map(|(a, b)| self.line(a, b, is_front)).collect(),
            PolygonMode::Point => {
                corners.iter().filter_map(|at| self.point(at, is_front)).collect()
            }
        }
    }

    fn bias(&self, corners: &[Projected], depth: Plane) -> f64 {
        let (bias, [per_x, per_y]) = (self.state.depth_bias, depth.slopes);
        let deepest = corners.iter().map(|corner| corner.depth.abs() as f32).fold(0.0, f32::max);
        let least_difference = match self.depth_bits {
            Some(bits) => 1.0 / f64::from(bits).exp2(),
            None => f64::from(deepest.next_up() - deepest),
        };
        let offset = per_x.abs().max(per_y.abs()) * f64::from(bias.slope)
            + least_difference * f64::from(bias.constant);
        match f64::from(bias.clamp) {
            limit if limit > 0.0 => offset.min(limit),
            limit if limit < 0.0 => offset.max(limit),
            _ => offset,
        }
    }
}

fn snap(pixels: f64) -> i64 {
    (pixels.clamp(-GUARD_BAND, GUARD_BAND) * SUBPIXELS as f64).round_ties_even() as i64
}

fn half_width(width: f32) -> f64 {
    f64::from(width.clamp(0.0, MAX_WIDTH)) / 2.0
}

fn triangle_planes(corners: [&Projected; 3]) -> Planes {
    let [[x0, y0], [x1, y1], [x2, y2]] = corners.map(Projected::pixels);
    let area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0);
    let weights = [[y2 - y0, x0 - x2], [y0 - y1, x1 - x0]];
    planes(corners, weights.map(|slopes| slopes.map(|slope| slope / area)))
}

/// `weights` are the slopes of the shares that the second and third corners have in a value.
fn planes([a, b, c]: [&Projected; 3], weights: [[f64; 2]; 2]) -> Planes {
    let plane = |value: &dyn Fn(&Projected) -> f64| Plane {
        origin: a.pixels(),
        at_origin: value(a),
        slopes: [0, 1].map(|axis| {
            (value(b) - value(a)) * weights[0][axis] + (value(c) - value(a)) * weights[1][axis]
        }),
    };
    Planes {
        depth: plane(&|corner| corner.depth),
        reciprocal_w: plane(&|corner| corner.reciprocal_w),
        perspective: [0, 1].map(|which| plane(&|corner| corner.perspective[which])),
        linear: [0, 1].map(|which| plane(&|corner| corner.linear[which])),
    }
}
