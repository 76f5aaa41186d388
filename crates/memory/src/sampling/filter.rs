//! Finds the texels around a location, and combines them.

use std::array::from_fn;

use super::{Border, Filter, Lookup, Reduction, Sampler, cube};
use crate::{Dimension, Fault, Image, Memory, Numeric, Place, Texel, image};

/// The texels of one lookup, before the view's swizzle.
pub struct Texels<'a> {
    pub memory: &'a Memory,
    pub image: &'a Image,
    pub sampler: &'a Sampler,
    pub lookup: &'a Lookup,
}

/// Combines texels one at a time.
struct Blend {
    reduction: Reduction,
    so_far: Option<[f64; 4]>,
}

impl Blend {
    fn add(&mut self, texel: Texel, weight: f64) {
        let (weight, combine): (f64, fn(f64, f64) -> f64) = match self.reduction {
            Reduction::WeightedAverage => (weight, |sum, term| sum + term),
            Reduction::Min => (1.0, f64::min),
            Reduction::Max => (1.0, f64::max),
        };
        let terms = texel.floats().map(|value| f64::from(value) * weight);
        let combined = self.so_far.map(|old| from_fn(|index| combine(old[index], terms[index])));
        self.so_far = combined.or(Some(terms));
    }

    fn finish(self) -> Texel {
        Texel::from_floats(self.so_far.unwrap_or_default().map(|value| value as f32))
    }
}

impl Texels<'_> {
    pub fn filter(&self, filter: Filter, level: f32) -> Result<Texel, Fault> {
        let (lower, fraction) = (level as u32, f64::from(level.fract()));
        if !self.can_blend() || (filter == Filter::Nearest && fraction == 0.0) {
            return self.texel(lower, self.footprint(Filter::Nearest, lower).0);
        }
        let axes = self.image.dimension.axes();
        let mut blend = Blend { reduction: self.sampler.reduction, so_far: None };
        for (level, weight) in [(lower, 1.0 - fraction), (lower + 1, fraction)] {
            let (first, fractions) = self.footprint(filter, level);
            for corner in 0..1 << axes {
                let steps: [i64; 3] = from_fn(|axis| corner >> axis & 1);
                let share = |axis: usize| match steps[axis] {
                    0 => 1.0 - fractions[axis],
                    _ => fractions[axis],
                };
                let weight = weight * (0..axes).map(share).product::<f64>();
                if weight > 0.0 {
                    blend
                        .add(self.texel(level, from_fn(|axis| first[axis] + steps[axis]))?, weight);
                }
            }
        }
        Ok(blend.finish())
    }

    pub fn gather(&self, level: u32) -> Result<[Texel; 4], Fault> {
        let ([x, y, z], _) = self.footprint(Filter::Linear, level);
        let texel = |right, down| self.texel(level, [x + right, y + down, z]);
        Ok([texel(0, 1)?, texel(1, 1)?, texel(1, 0)?, texel(0, 0)?])
    }

    fn can_blend(&self) -> bool {
        !self.image.format.is_integer() && !self.image.format.is_64_bit()
    }

    /// The first texel that `filter` reads, and on each axis the weight of the next.
    fn footprint(&self, filter: Filter, level: u32) -> ([i64; 3], [f64; 3]) {
        let extent = self.image.level_extent(level);
        let (mut first, mut fractions) = ([0; 3], [0.0; 3]);
        for axis in 0..self.image.dimension.axes() {
            let scale = if self.sampler.unnormalized { 1.0 } else { extent[axis] as f32 };
            let texels = f64::from(self.lookup.location.position[axis] * scale);
            let mut texels = if texels.is_nan() { 0.0 } else { texels };
            if self.image.dimension == Dimension::Cube {
                // The far edge still belongs to this face.
                texels = texels.clamp(0.0, f64::from(extent[axis]).next_down());
            }
            texels = texels.clamp(i32::MIN.into(), i32::MAX.into());
            if filter == Filter::Linear {
                texels -= 0.5;
                fractions[axis] = texels - texels.floor();
            }
            first[axis] = texels.floor() as i64 + i64::from(self.lookup.offset[axis]);
        }
        (first, fractions)
    }

    /// The texel that `index` names, which may be outside the level.
    fn texel(&self, level: u32, index: [i64; 3]) -> Result<Texel, Fault> {
        let extent = self.image.level_extent(level);
        if self.image.dimension == Dimension::Cube {
            return self.cube_texel(level, [index[0], index[1]], extent[0]);
        }
        let mut coordinates = [self.layer(self.image.layers); 3];
        for axis in 0..self.image.dimension.axes() {
            match self.sampler.address_modes[axis].wrap(index[axis], extent[axis]) {
                Some(inside) => coordinates[axis] = inside,
                None => return Ok(self.compare(self.border())),
            }
        }
        self.load(level, coordinates)
    }

    fn cube_texel(&self, level: u32, [x, y]: [i64; 2], size: u32) -> Result<Texel, Fault> {
        let first_face = 6 * self.layer(self.image.layers / 6);
        let load = |index| {
            let (face, [x, y]) = cube::fold(self.lookup.location.face, index, size);
            self.load(level, [x, y, first_face + face as u32])
        };
        let [inner_x, inner_y] = [x, y].map(|index| index.clamp(0, i64::from(size) - 1));
        if x == inner_x || y == inner_y {
            return load([x, y]);
        } else if !self.can_blend() {
            return load([inner_x, inner_y]);
        }
        // No texel lies past a corner: the three that meet there stand in for it.
        let mut blend = Blend { reduction: self.sampler.reduction, so_far: None };
        for index in [[inner_x, inner_y], [x, inner_y], [inner_x, y]] {
            blend.add(load(index)?, 1.0 / 3.0);
        }
        Ok(blend.finish())
    }

    fn layer(&self, count: u32) -> u32 {
        (self.lookup.location.layer.round_ties_even() as u32).min(count.saturating_sub(1))
    }

    fn load(&self, level: u32, coordinates: [u32; 3]) -> Result<Texel, Fault> {
        let address = self.image.texel_address(Place { coordinates, level, sample: 0 });
        Ok(self.compare(image::load(self.memory, self.image.format, address)?))
    }

    fn border(&self) -> Texel {
        let (format, one) = (self.image.format, self.image.format.one());
        let missing = [0, 0, 0, one];
        let colour = match self.sampler.border {
            Border::TransparentBlack => [0; 4],
            Border::OpaqueBlack => missing,
            Border::OpaqueWhite => [one; 4],
        };
        Texel(from_fn(|at| if at < format.components() { colour[at] } else { missing[at] }))
    }

    fn compare(&self, texel: Texel) -> Texel {
        let Some(mut reference) = self.lookup.reference else { return texel };
        if self.image.format.numeric == Numeric::Unorm {
            reference = reference.clamp(0.0, 1.0);
        }
        let passed = self.sampler.compare.holds(reference, texel.floats()[0]);
        Texel::from_floats([passed.into(), 0.0, 0.0, 1.0])
    }
}
