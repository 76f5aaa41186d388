//! Turns primitives into waves of quads, and hands what the shader gives to the targets.
//!
//! A wave holds quads of one shape, so no two of its lanes stand for the same sample.

use std::ops::Range;

use realgar_interp::{Fragment, FragmentWave};
use realgar_ir::{FragmentModes, Location};
use realgar_memory::Memory;

use super::Draw;
use super::clip::Volume;
use super::engine::{Engine, Signature};
use super::merge::{Merger, Sample};
use super::setup::{Piece, Planes, Setup};
use super::shape::{Pattern, QUAD};
use super::state::{Convention, Viewport};
use super::vertices::Vertex;
use crate::Error;

const CENTRE: [f32; 2] = [0.5; 2];

pub struct Fragments<'a> {
    draw: &'a Draw<'a>,
    engine: &'a mut dyn Engine,
    signature: Signature,
    pattern: Pattern,
    merger: Merger<'a>,
    /// The wave being filled.
    wave: FragmentWave,
    /// For each of its lanes: the pixel, and the samples that no test has yet turned away.
    lanes: Vec<([u32; 2], u8)>,
}

/// A piece of a primitive, and where it goes.
struct Placed {
    piece: Piece,
    viewport: Viewport,
    layer: u32,
}

impl<'a> Fragments<'a> {
    pub fn new(draw: &'a Draw, engine: &'a mut dyn Engine) -> Result<Self, Error> {
        let (samples, signature) = (draw.linkage.samples, engine.signature());
        let pattern = Pattern::standard(samples)
            .ok_or_else(|| Error::Unsupported(format!("drawing with {samples} samples")))?;
        let sample_positions = (0..samples).map(|sample| pattern.position(sample)).collect();
        let wave = FragmentWave { sample_positions, ..Default::default() };
        let merger = Merger::new(draw, &signature)?;
        Ok(Self { draw, engine, signature, pattern, merger, wave, lanes: Vec::new() })
    }

    pub fn primitive(
        &mut self,
        number: u32,
        vertices: &[&Vertex],
        memory: &mut Memory,
    ) -> Result<(), Error> {
        let Draw { state, linkage, targets, .. } = *self.draw;
        let [layer, viewport] =
            [Location::Layer, Location::Viewport].map(|which| vertices[0].slots[which.slot(0)]);
        let viewport = state.viewports.get(viewport as usize).or(state.viewports.first());
        let viewport = viewport.copied().unwrap_or(Viewport::whole(targets.size));
        let convention = linkage.convention;
        let cuts_depth = !state.depth.clamps;
        let volume = Volume { viewport, convention, cuts_depth, clip_mask: linkage.clip_mask };
        let setup = Setup {
            state: &state.rasterizer,
            viewport,
            convention,
            is_multisampled: linkage.samples > 1,
            depth_bits: self.merger.depth_bits(),
        };
        let pieces = setup.pieces(vertices, &volume.cut(vertices));
        for (place, slots) in self.wave.vertices.iter_mut().enumerate() {
            slots.clone_from(&vertices.get(place).unwrap_or(&vertices[0]).slots);
            slots[Location::PrimitiveId.slot(0)] = number;
            for axis in 0..2 {
                let coordinate = f32::from(place == usize::from(axis) + 1);
                slots[Location::PointCoord.slot(axis)] = coordinate.to_bits();
            }
        }
        let layer = layer.min(targets.layers.saturating_sub(1));
        pieces
            .into_iter()
            .try_for_each(|piece| self.scan(&Placed { piece, viewport, layer }, memory))
    }

    fn scan(&mut self, placed: &Placed, memory: &mut Memory) -> Result<(), Error> {
        let scissor = scissor(placed.viewport, self.draw.targets.size);
        self.wave.is_front_facing = placed.piece.is_front;
        for (corner, coverage) in placed.piece.shape.quads(&scissor, self.pattern) {
            if !self.signature.modes.contains(FragmentModes::PER_SAMPLE) {
                self.add_quad(placed, corner, coverage, None, memory)?;
                continue;
            }
            for sample in 0..self.pattern.samples() {
                self.add_quad(placed, corner, coverage, Some(sample), memory)?;
            }
        }
        self.shade(placed, memory)
    }

    fn add_quad(
        &mut self,
        placed: &Placed,
        [x, y]: [u32; 2],
        coverage: [u8; 4],
        sample: Option<u32>,
        memory: &mut Memory,
    ) -> Result<(), Error> {
        let (modes, pixels) =
            (self.signature.modes, QUAD.map(|[right, down]| [x + right, y + down]));
        let own = coverage.map(|all| sample.map_or(all, |sample| all & 1 << sample));
        let mut passed = own;
        if modes.contains(FragmentModes::EARLY_TESTS) {
            for (pixel, mask) in pixels.into_iter().zip(&mut passed) {
                for sample in placed.samples(pixel, *mask, self.pattern) {
                    *mask &= !(u8::from(!self.merger.test(sample, None, memory)?) << sample.number);
                }
            }
        }
        if passed == [0; 4] {
            return Ok(());
        }
        for (lane, pixel) in pixels.into_iter().enumerate() {
            let shows_tests =
                passed[lane] == 0 || modes.contains(FragmentModes::POST_DEPTH_COVERAGE);
            let fragment = self.fragment(&placed.piece.planes, pixel, coverage[lane], sample);
            let coverage = if shows_tests { passed[lane] } else { own[lane] };
            self.wave.fragments.push(Fragment { coverage: coverage.into(), ..fragment });
            self.lanes.push((pixel, passed[lane]));
        }
        match self.lanes.len() + QUAD.len() > self.signature.wave_size {
            true => self.shade(placed, memory),
            false => Ok(()),
        }
    }

    fn fragment(
        &self,
        planes: &Planes,
        pixel: [u32; 2],
        covered: u8,
        sample: Option<u32>,
    ) -> Fragment {
        let own = sample.map_or(CENTRE, |sample| self.pattern.position(sample));
        let centroid = match covered == 0 || covered == self.pattern.all() {
            true => CENTRE,
            false => self.pattern.position(covered.trailing_zeros()),
        };
        let weights_at = |offset| {
            let point = within(pixel, offset);
            let w = 1.0 / planes.reciprocal_w.at(point);
            let ([i, j], [linear_i, linear_j]) = (&planes.perspective, &planes.linear);
            [
                [(i.at(point) * w) as f32, (j.at(point) * w) as f32],
                [linear_i.at(point) as f32, linear_j.at(point) as f32],
            ]
        };
        let at_centre = weights_at(CENTRE);
        let elsewhere = |offset| if offset == CENTRE { at_centre } else { weights_at(offset) };
        let (at_centroid, at_sample) = (elsewhere(centroid), elsewhere(own));

        let (point, modes) = (within(pixel, own), self.signature.modes);
        let is_upside_down = modes.contains(FragmentModes::ORIGIN_LOWER_LEFT)
            != (self.draw.linkage.convention == Convention::OpenGl);
        let y =
            if is_upside_down { f64::from(self.draw.targets.size[1]) - point[1] } else { point[1] };
        let shift = if modes.contains(FragmentModes::INTEGER_CENTER) { 0.5 } else { 0.0 };
        let w = 1.0 / planes.reciprocal_w.at(point);
        let [perspective, linear] =
            [0, 1].map(|kind| [at_centre[kind], at_centroid[kind], at_sample[kind]]);
        Fragment {
            coverage: covered.into(),
            sample: sample.unwrap_or(0),
            position: [point[0] - shift, y - shift, planes.depth.at(point), w].map(|it| it as f32),
            weights: [perspective, linear].as_flattened().try_into().expect("there are six"),
        }
    }

    /// Runs the wave, if it has any quads, and empties it.
    fn shade(&mut self, placed: &Placed, memory: &mut Memory) -> Result<(), Error> {
        if self.lanes.is_empty() {
            return Ok(());
        }
        let shaded = self.engine.fragments(&self.wave, memory)?;
        let is_tested = self.signature.modes.contains(FragmentModes::EARLY_TESTS);
        for (lane, (pixel, mask)) in self.lanes.drain(..).enumerate() {
            let outputs = &shaded.outputs[lane];
            let survives = shaded.survivors >> lane & 1 != 0;
            let mask = if survives { mask & self.merger.sample_mask(outputs) } else { 0 };
            for sample in placed.samples(pixel, mask, self.pattern) {
                if is_tested || self.merger.test(sample, Some(outputs), memory)? {
                    self.merger.write_colors(sample, outputs, memory)?;
                }
            }
        }
        self.wave.fragments.clear();
        Ok(())
    }
}

impl Placed {
    fn samples(&self, pixel: [u32; 2], mask: u8, pattern: Pattern) -> impl Iterator<Item = Sample> {
        (0..pattern.samples()).filter(move |number| mask >> number & 1 != 0).map(move |number| {
            Sample {
                pixel: [pixel[0], pixel[1], self.layer],
                number,
                depth: self.piece.planes.depth.at(within(pixel, pattern.position(number))) as f32,
                depth_range: self.viewport.depths,
                is_front: self.piece.is_front,
            }
        })
    }
}

fn within([x, y]: [u32; 2], [right, down]: [f32; 2]) -> [f64; 2] {
    [f64::from(x) + f64::from(right), f64::from(y) + f64::from(down)]
}

/// The columns and rows of a target whose centres are in the viewport.
fn scissor(viewport: Viewport, size: [u32; 2]) -> [Range<u32>; 2] {
    let (scale, centre) = viewport.scale_and_centre();
    [0, 1].map(|axis| {
        let end = |side: f64| (centre[axis] + side * scale[axis].abs() - 0.5).ceil() as u32;
        end(-1.0).min(size[axis])..end(1.0).min(size[axis])
    })
}
