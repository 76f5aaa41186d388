//! What happens to one sample of a fragment: the tests of depth and stencil, and the colour writes.

use realgar_interp::Slots;
use realgar_ir::{IoDeclaration, Location, Number, Type, float};
use realgar_memory::{Format, Memory, Numeric, Place, Texel};

use super::Draw;
use super::engine::Signature;
use super::state::StencilOp;
use crate::Error;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// The column, the row and the layer.
    pub pixel: [u32; 3],
    pub number: u32,
    /// The primitive's.
    pub depth: f32,
    /// The viewport's.
    pub depth_range: [f32; 2],
    pub is_front: bool,
}

impl Sample {
    fn place(self) -> Place {
        Place { sample: self.number, ..Place::at(self.pixel) }
    }
}

pub struct Merger<'a> {
    draw: &'a Draw<'a>,
    /// What the shader gives.
    outputs: Vec<IoDeclaration>,
}

impl<'a> Merger<'a> {
    pub fn new(draw: &'a Draw, signature: &Signature) -> Result<Self, Error> {
        let (targets, samples) = (draw.targets, draw.linkage.samples);
        for image in targets.colors.iter().chain([&targets.depth_stencil]).flatten() {
            if image.samples != samples {
                let why = format!("a target has {} samples, and the draw {samples}", image.samples);
                return Err(Error::Launch(why));
            } else if image.format.is_64_bit() {
                return Err(Error::Unsupported(format!("drawing into {}", image.format)));
            }
        }
        Ok(Self { draw, outputs: signature.outputs.clone() })
    }

    /// The bits of the depth target, unless it holds floats.
    pub fn depth_bits(&self) -> Option<u32> {
        let format = self.draw.targets.depth_stencil?.format;
        (format.numeric == Numeric::Unorm).then_some(format.bits[0].into())
    }

    fn scalar(&self, location: Location, slots: Option<&Slots>) -> Option<u32> {
        let is_given = self.outputs.iter().any(|output| output.first.location == location);
        slots.filter(|_| is_given).map(|slots| slots[location.slot(0)])
    }

    pub fn sample_mask(&self, slots: &Slots) -> u8 {
        self.scalar(Location::SampleMask, Some(slots)).map_or(u8::MAX, |mask| mask as u8)
    }

    /// Tests depth bounds, stencil and depth, makes their writes, and says whether all passed.
    /// `slots` are the shader's outputs, if it has run.
    pub fn test(
        &self,
        sample: Sample,
        slots: Option<&Slots>,
        memory: &mut Memory,
    ) -> Result<bool, Error> {
        let (depth, stencils) = (&self.draw.state.depth, &self.draw.state.stencil);
        let is_on = depth.tests || depth.bounds.is_some() || stencils.tests;
        let Some(image) = self.draw.targets.depth_stencil.as_ref().filter(|_| is_on) else {
            return Ok(true);
        };
        let Some(address) = image.texel_address(sample.place()) else { return Ok(true) };
        let (format, bytes) = (image.format, memory.bytes_mut(address, image.format.size())?);
        let stored = format.has_depth().then(|| format.decode(bytes).floats()[0]);
        if depth.bounds.zip(stored).is_some_and(|([min, max], old)| !(min..=max).contains(&old)) {
            return Ok(false);
        }

        let given = self.scalar(Location::Depth, slots).map_or(sample.depth, f32::from_bits);
        let [near, far] = if depth.clamps { sample.depth_range } else { [0.0, 1.0] };
        let new = Texel::from_floats([given.max(near.min(far)).min(near.max(far)); 4]);
        let stored = stored.filter(|_| depth.tests);
        let mut passes = stored.is_none_or(|old| depth.compare.holds(as_stored(new, format), old));
        if let Some(at) = format.stencil_offset().filter(|_| stencils.tests) {
            let stencil = if sample.is_front { &stencils.front } else { &stencils.back };
            let given = self.scalar(Location::Stencil, slots);
            let (reference, old) = (given.map_or(stencil.reference, |it| it as u8), bytes[at]);
            let holds =
                stencil.compare.holds(reference & stencil.compare_mask, old & stencil.compare_mask);
            let op = match (holds, passes) {
                (false, _) => stencil.on_fail,
                (true, false) => stencil.on_depth_fail,
                (true, true) => stencil.on_pass,
            };
            bytes[at] = old & !stencil.write_mask | op.apply(old, reference) & stencil.write_mask;
            passes &= holds;
        }
        if passes && depth.writes && stored.is_some() {
            format.encode(new, bytes);
        }
        Ok(passes)
    }

    /// A target for which the shader gives nothing is left as it is.
    pub fn write_colors(
        &self,
        sample: Sample,
        slots: &Slots,
        memory: &mut Memory,
    ) -> Result<(), Error> {
        let state = self.draw.state;
        for (location, image) in (0..Location::NUMBERED).zip(&self.draw.targets.colors) {
            let Some(image) = image else { continue };
            let Some(mut color) = self.color(Location::Numbered(location), slots, image.format)
            else {
                continue;
            };
            let blends = state.blend.is_on && !image.format.is_integer();
            if blends || state.kept_channels != 0 {
                let old = image.load(memory, sample.place())?;
                if blends {
                    let second = self.color(Location::SecondColor, slots, image.format);
                    let sources = [color, second.unwrap_or_default()].map(Texel::floats);
                    let mixed = state.blend.mix(sources, old.floats(), range(image.format));
                    color = Texel::from_floats(mixed);
                }
                let kept = (0..4).filter(|channel| state.kept_channels >> channel & 1 != 0);
                kept.for_each(|channel| color.0[channel] = old.0[channel]);
            }
            image.store(memory, sample.place(), color)?;
        }
        Ok(())
    }

    /// Widened to 32 bits, with 0, 0, 0, 1 for what the shader does not give.
    fn color(&self, location: Location, slots: &Slots, format: Format) -> Option<Texel> {
        let mut color = None;
        for output in self.outputs.iter().filter(|output| output.first.location == location) {
            let color = color.get_or_insert(Texel([0, 0, 0, format.one()]));
            for slot in output.slots() {
                let (bits, half) = (slots[slot], slots[slot] as u16);
                color.0[usize::from(slot.component)] =
                    u64::from(match (output.width, output.number) {
                        (Type::B16, Number::Float) => {
                            (float::to_host(Type::B16, half.into()) as f32).to_bits()
                        }
                        (Type::B16, Number::Int) => half as i16 as u32,
                        (Type::B16, Number::Uint) => half.into(),
                        _ => bits,
                    });
            }
        }
        color
    }
}

/// A depth, rounded as the target would round it.
fn as_stored(depth: Texel, format: Format) -> f32 {
    let mut bytes = [0; Format::MAX_SIZE];
    format.encode(depth, &mut bytes);
    format.decode(&bytes).floats()[0]
}

fn range(format: Format) -> [f32; 2] {
    match format.numeric {
        Numeric::Unorm | Numeric::Srgb => [0.0, 1.0],
        Numeric::Snorm => [-1.0, 1.0],
        _ => [f32::NEG_INFINITY, f32::INFINITY],
    }
}

impl StencilOp {
    fn apply(self, old: u8, reference: u8) -> u8 {
        match self {
            Self::Keep => old,
            Self::Zero => 0,
            Self::Replace => reference,
            Self::Increment => old.saturating_add(1),
            Self::Decrement => old.saturating_sub(1),
            Self::Invert => !old,
            Self::IncrementWrapping => old.wrapping_add(1),
            Self::DecrementWrapping => old.wrapping_sub(1),
        }
    }
}
