//! The images that are drawn into, and what is done to them whole.

use realgar_memory::{Image, Memory, Place, Texel};

use crate::Error;

/// The most columns or rows of a target.
pub const MAX_SIDE: u32 = 16384;

#[derive(Clone, Debug)]
pub struct Targets {
    /// Of the part that is drawn into, from the first column and row.
    pub size: [u32; 2],
    pub layers: u32,
    /// By location.
    pub colors: Vec<Option<Image>>,
    pub depth_stencil: Option<Image>,
}

/// What each kind of target is filled with, if anything.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clear {
    pub color: Option<Texel>,
    pub depth: Option<f32>,
    pub stencil: Option<u8>,
}

impl Targets {
    pub fn clear(&self, clear: Clear, memory: &mut Memory) -> Result<(), Error> {
        for image in self.colors.iter().flatten() {
            let Some(color) = clear.color else { break };
            let mut texel = vec![0; image.format.size()];
            image.format.encode(color, &mut texel);
            self.for_each_sample(image, memory, |bytes| bytes.copy_from_slice(&texel))?;
        }
        let Some(image @ Image { format, .. }) = &self.depth_stencil else { return Ok(()) };
        self.for_each_sample(image, memory, |bytes| {
            if let Some(depth) = clear.depth.filter(|_| format.has_depth()) {
                format.encode(Texel::from_floats([depth; 4]), bytes);
            }
            if let Some((stencil, at)) = clear.stencil.zip(format.stencil_offset()) {
                bytes[at] = stencil;
            }
        })
    }

    fn for_each_sample(
        &self,
        image: &Image,
        memory: &mut Memory,
        mut change: impl FnMut(&mut [u8]),
    ) -> Result<(), Error> {
        let samples = self.size[0].min(image.level_extent(0)[0]) as usize * image.samples as usize;
        let rows = (0..self.layers).flat_map(|layer| (0..self.size[1]).map(move |y| [0, y, layer]));
        for row in rows.filter_map(|start| image.texel_address(Place::at(start))) {
            let bytes = memory.bytes_mut(row, samples * image.format.size())?;
            bytes.chunks_mut(image.format.size()).for_each(&mut change);
        }
        Ok(())
    }
}

/// Gives each texel of `to` the mean of the samples in `from`; or, of integers, the first.
pub fn resolve(from: &Image, to: &Image, memory: &mut Memory) -> Result<(), Error> {
    let [width, height, _] = from.level_extent(0);
    let rows = (0..from.layers).flat_map(|layer| (0..height).map(move |y| (y, layer)));
    for place in rows.flat_map(|(y, layer)| (0..width).map(move |x| Place::at([x, y, layer]))) {
        let mut sums = [0.0; 4];
        for sample in 0..from.samples {
            let floats = from.load(memory, Place { sample, ..place })?.floats();
            sums.iter_mut().zip(floats).for_each(|(sum, float)| *sum += f64::from(float));
        }
        let mean = Texel::from_floats(sums.map(|sum| (sum / f64::from(from.samples)) as f32));
        let texel = if from.format.is_integer() { from.load(memory, place)? } else { mean };
        to.store(memory, place, texel)?;
    }
    Ok(())
}
