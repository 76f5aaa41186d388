//! Views of texels in memory.
//!
//! An image is packed with no gaps. From the outermost: layers (each face of a cube is one),
//! levels, slices, rows, texels, samples. So its layout follows from what a descriptor holds.
//!
//! Access out of bounds is as `robustImageAccess2` has it: a load gives the texel whose bytes are
//! all zero, and a store does nothing.

use crate::{Fault, Format, Memory, Texel};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
}

impl Dimension {
    /// The axes of one layer.
    pub fn axes(self) -> usize {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::Cube => 2,
            Self::D3 => 3,
        }
    }
}

/// Where a component of a view comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Zero,
    One,
    /// Red, green, blue or alpha, from 0.
    Component(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle(pub [Source; 4]);

impl Swizzle {
    pub const IDENTITY: Self = {
        use Source::Component;
        Self([Component(0), Component(1), Component(2), Component(3)])
    };

    /// What a shader reads when `format` holds `texel`.
    pub fn apply(self, texel: Texel, format: Format) -> Texel {
        Texel(self.0.map(|source| match source {
            Source::Zero => 0,
            Source::One => format.one(),
            Source::Component(index) => texel.0[usize::from(index)],
        }))
    }

    /// What must be stored for a shader to read `texel`.
    pub fn undo(self, texel: Texel) -> Texel {
        Texel([0, 1, 2, 3].map(|index| {
            let from = self.0.iter().position(|&source| source == Source::Component(index));
            from.map_or(0, |from| texel.0[from])
        }))
    }
}

/// Names a texel in a view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// One for each axis, then the layer, then zeros. A cube's layer counts faces. Negative
    /// coordinates wrap, and so are out of bounds.
    pub coordinates: [u32; 3],
    pub level: u32,
    pub sample: u32,
}

impl Place {
    /// The first sample, in the first level.
    pub fn at(coordinates: [u32; 3]) -> Self {
        Self { coordinates, ..Self::default() }
    }
}

/// A view of some levels and layers of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    /// Of the whole image, whatever the view leaves out.
    pub address: u64,
    pub format: Format,
    pub swizzle: Swizzle,
    pub dimension: Dimension,
    pub arrayed: bool,
    /// Of the first level in memory. An axis that the image lacks is 1.
    pub extent: [u32; 3],
    pub samples: u32,
    /// How many levels each layer has in memory.
    pub stored_levels: u32,
    pub base_level: u32,
    pub levels: u32,
    pub base_layer: u32,
    /// Six for each cube.
    pub layers: u32,
}

impl Image {
    /// An image of one level, one sample, and one layer or cube.
    pub fn new(address: u64, format: Format, dimension: Dimension, extent: [u32; 3]) -> Self {
        Self {
            address,
            format,
            swizzle: Swizzle::IDENTITY,
            dimension,
            arrayed: false,
            extent,
            samples: 1,
            stored_levels: 1,
            base_level: 0,
            levels: 1,
            base_layer: 0,
            layers: if dimension == Dimension::Cube { 6 } else { 1 },
        }
    }

    /// The same with `levels` levels, all in view.
    pub fn with_levels(self, levels: u32) -> Self {
        Self { stored_levels: levels, base_level: 0, levels, ..self }
    }

    /// The same as an array of `layers` layers, all in view.
    pub fn with_layers(self, layers: u32) -> Self {
        Self { arrayed: true, base_layer: 0, layers, ..self }
    }

    /// The bytes from `address` to the end of the last layer in view.
    pub fn size(&self) -> u64 {
        self.level_offset(self.stored_levels) * u64::from(self.base_layer + self.layers)
    }

    /// The extent of a level of the view.
    pub fn level_extent(&self, level: u32) -> [u32; 3] {
        self.stored_extent(self.base_level.saturating_add(level))
    }

    /// What a shader's size query gives: each axis, then the number of layers or cubes, then zeros.
    pub fn query_size(&self, level: u32) -> [u32; 3] {
        let (mut size, axes) = (self.level_extent(level), self.dimension.axes());
        size[axes..].fill(0);
        if let Some(layers) = size.get_mut(axes) {
            *layers = self.layers / if self.dimension == Dimension::Cube { 6 } else { 1 };
        }
        size
    }

    /// Where a texel lies, unless it is out of bounds.
    pub fn texel_address(&self, place: Place) -> Option<u64> {
        let (position, layer) = match (self.dimension, place.coordinates) {
            (Dimension::D1, [x, layer, _]) => ([x, 0, 0], layer),
            (Dimension::D2 | Dimension::Cube, [x, y, layer]) => ([x, y, 0], layer),
            (Dimension::D3, position) => (position, 0),
        };
        let extent = self.level_extent(place.level);
        let inside = (0..3).all(|axis| position[axis] < extent[axis])
            && layer < self.layers
            && place.level < self.levels
            && place.sample < self.samples;
        inside.then(|| {
            let ([x, y, z], [width, height, _]) = (position.map(u64::from), extent.map(u64::from));
            let texel = (z * height + y) * width + x;
            let sample = texel * u64::from(self.samples) + u64::from(place.sample);
            self.address
                + self.level_offset(self.stored_levels) * u64::from(self.base_layer + layer)
                + self.level_offset(self.base_level + place.level)
                + sample * self.format.size() as u64
        })
    }

    pub fn load(&self, memory: &Memory, place: Place) -> Result<Texel, Fault> {
        Ok(self.swizzle.apply(load(memory, self.format, self.texel_address(place))?, self.format))
    }

    pub fn store(&self, memory: &mut Memory, place: Place, texel: Texel) -> Result<(), Fault> {
        store(memory, self.format, self.texel_address(place), self.swizzle.undo(texel))
    }

    fn stored_extent(&self, level: u32) -> [u32; 3] {
        self.extent.map(|size| size.unbounded_shr(level).max(1))
    }

    /// Where a stored level starts in its layer.
    fn level_offset(&self, level: u32) -> u64 {
        let texels = |level| self.stored_extent(level).map(u64::from).iter().product::<u64>();
        (0..level).map(texels).sum::<u64>() * u64::from(self.samples) * self.format.size() as u64
    }
}

/// A row of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelBuffer {
    pub address: u64,
    pub format: Format,
    pub texels: u32,
}

impl TexelBuffer {
    /// Where a texel lies, unless it is out of bounds.
    pub fn texel_address(&self, index: u32) -> Option<u64> {
        (index < self.texels).then(|| self.address + u64::from(index) * self.format.size() as u64)
    }

    pub fn load(&self, memory: &Memory, index: u32) -> Result<Texel, Fault> {
        load(memory, self.format, self.texel_address(index))
    }

    pub fn store(&self, memory: &mut Memory, index: u32, texel: Texel) -> Result<(), Fault> {
        store(memory, self.format, self.texel_address(index), texel)
    }
}

pub(crate) fn load(memory: &Memory, format: Format, address: Option<u64>) -> Result<Texel, Fault> {
    Ok(format.decode(match address {
        Some(address) => memory.bytes(address, format.size())?,
        None => &[0; Format::MAX_SIZE],
    }))
}

fn store(
    memory: &mut Memory,
    format: Format,
    address: Option<u64>,
    texel: Texel,
) -> Result<(), Fault> {
    if let Some(address) = address {
        format.encode(texel, memory.bytes_mut(address, format.size())?);
    }
    Ok(())
}
