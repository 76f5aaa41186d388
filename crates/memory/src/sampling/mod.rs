//! Sampling, by the rules of Vulkan's chapter on image operations, without anisotropy.
//!
//! It has two steps. [`Image::locate`] and [`Image::gradients`] take a shader's coordinates to a
//! layer, a face and a position on it; on a GPU the shader's own code does that. The rest starts
//! from such a [`Location`], as a GPU's texture unit does.

mod cube;
mod filter;
mod sampler;

use std::array::from_fn;

use filter::Texels;
pub use sampler::{AddressMode, Border, Compare, Filter, Reduction, Sampler};

use crate::{Dimension, Fault, Image, Memory, Texel};

/// A point in an image.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Location {
    /// From 0 to 1 across a layer or a face, unless the sampler counts texels.
    pub position: [f32; 3],
    /// The layer or the cube, yet to be rounded and clamped.
    pub layer: f32,
    /// The face of a cube, below 6: +x, -x, +y, -y, +z, -z.
    pub face: usize,
}

/// How a [`Location`]'s position changes from one pixel to the next in x and in y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gradients(pub [[f32; 3]; 2]);

/// Where the level of detail comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lod {
    /// The view's first level, whatever the sampler says: that of a plain gather.
    Base,
    Explicit(f32),
    Gradients(Gradients),
}

/// The operands of one sample or gather.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lookup {
    pub location: Location,
    pub lod: Lod,
    pub bias: f32,
    pub min_lod: f32,
    /// In texels.
    pub offset: [i32; 3],
    /// What to compare each texel with.
    pub reference: Option<f32>,
}

impl Lookup {
    pub fn new(location: Location, lod: Lod) -> Self {
        Self { location, lod, bias: 0.0, min_lod: 0.0, offset: [0; 3], reference: None }
    }
}

impl Image {
    /// Where a shader's coordinates point: a position or a direction, then the layer, then zeros.
    pub fn locate(&self, coordinates: [f32; 4]) -> Location {
        let [x, y, z, w] = coordinates;
        match self.dimension {
            Dimension::D1 => Location { position: [x, 0.0, 0.0], layer: y, face: 0 },
            Dimension::D2 => Location { position: [x, y, 0.0], layer: z, face: 0 },
            Dimension::D3 => Location { position: [x, y, z], layer: 0.0, face: 0 },
            Dimension::Cube => {
                let face = cube::face_of([x, y, z]);
                Location { position: cube::project(face, [x, y, z]), layer: w, face }
            }
        }
    }

    /// The gradients that a shader's explicit derivatives of `coordinates`, in x and y, stand for.
    pub fn gradients(&self, [x, y, z, _]: [f32; 4], derivatives: [[f32; 3]; 2]) -> Gradients {
        Gradients(match self.dimension {
            Dimension::Cube => derivatives.map(|each| cube::project_gradient([x, y, z], each)),
            _ => derivatives,
        })
    }

    /// The implicit gradients of a quad, from its top left, top right and bottom left pixels.
    pub fn quad_gradients(&self, quad: [Location; 3]) -> Gradients {
        let [origin, right, below] = quad.map(|each| match self.dimension {
            Dimension::Cube => cube::direction(each.face, each.position),
            _ => each.position,
        });
        let derivatives = [right, below].map(|to| from_fn(|axis| to[axis] - origin[axis]));
        self.gradients([origin[0], origin[1], origin[2], 0.0], derivatives)
    }

    pub fn sample(
        &self,
        memory: &Memory,
        sampler: &Sampler,
        lookup: &Lookup,
    ) -> Result<Texel, Fault> {
        let lod = self.clamped_lod(sampler, lookup);
        let filter = if lod <= 0.0 { sampler.mag_filter } else { sampler.min_filter };
        let texels = Texels { memory, image: self, sampler, lookup };
        let texel = texels.filter(filter, self.level(sampler.mip_filter, lod))?;
        Ok(self.swizzle.apply(texel, self.format))
    }

    /// One component of the four texels that a linear filter would use, anticlockwise from the
    /// bottom left. With a reference value, the results of comparing them.
    pub fn gather(
        &self,
        memory: &Memory,
        sampler: &Sampler,
        lookup: &Lookup,
        component: usize,
    ) -> Result<Texel, Fault> {
        let level = self.level(Filter::Nearest, self.clamped_lod(sampler, lookup));
        let texels = Texels { memory, image: self, sampler, lookup }.gather(level as u32)?;
        Ok(Texel(texels.map(|texel| self.swizzle.apply(texel, self.format).0[component])))
    }

    /// The level that a sample would read, and its level of detail before any clamp.
    pub fn query_lod(&self, sampler: &Sampler, gradients: Gradients) -> [f32; 2] {
        let lookup = Lookup::new(Location::default(), Lod::Gradients(gradients));
        let level = self.level(sampler.mip_filter, self.clamped_lod(sampler, &lookup));
        [level, self.biased_lod(sampler, &lookup)]
    }

    fn biased_lod(&self, sampler: &Sampler, lookup: &Lookup) -> f32 {
        let base = match lookup.lod {
            Lod::Base => return 0.0,
            Lod::Explicit(lod) => lod,
            Lod::Gradients(Gradients(gradients)) => {
                let extent = if sampler.unnormalized { [1; 3] } else { self.level_extent(0) };
                let [x, y] = gradients.map(|gradient| {
                    let texels = |axis: usize| f64::from(gradient[axis]) * f64::from(extent[axis]);
                    (0..self.dimension.axes()).map(|axis| texels(axis).powi(2)).sum::<f64>()
                });
                (libm::log2(x.max(y)) / 2.0) as f32
            }
        };
        let [bias, ..] = sampler.lods();
        base + (bias + lookup.bias).clamp(-Sampler::LOD_LIMIT, Sampler::LOD_LIMIT)
    }

    fn clamped_lod(&self, sampler: &Sampler, lookup: &Lookup) -> f32 {
        let [_, min, max] = sampler.lods();
        match lookup.lod {
            Lod::Base => 0.0,
            _ => self.biased_lod(sampler, lookup).max(min).max(lookup.min_lod).min(max),
        }
    }

    /// The level of the view for `lod`. A fraction is the weight of the next.
    fn level(&self, mip_filter: Filter, lod: f32) -> f32 {
        let level = lod.min(self.levels.saturating_sub(1) as f32);
        match mip_filter {
            Filter::Nearest => (level + 0.5).ceil() - 1.0,
            Filter::Linear => level,
        }
    }
}
