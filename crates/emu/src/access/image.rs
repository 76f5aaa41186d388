//! Image instructions: takes their addresses apart, for [`realgar_memory`] to do the rest.

use realgar_isa::{
    AddressDword, Control, Feature, Flags, Hazard, ImageKind, ImageShape, Instruction, Modifiers,
    Opcode, Part, Reg, SamplerDescriptor, Target, image,
};
use realgar_memory::{
    Dimension, Gradients, Image, Lod, Lookup, Numeric, Place, Sampler, Swizzle, Texel,
};

use super::address::{Location, Storage};
use super::atomic::Atomic;
use super::texel::Data;
use crate::bits::{ones, signed_field};
use crate::wave::Wave;
use crate::{Result, Stop, decode_image, decode_sampler};

/// A cube's layer comes with its face, and counts in steps of this.
const CUBE_LAYER_STEP: f32 = 8.0;
const OFFSET_BITS: u32 = 6;

/// Where a part of the address is: its register, and the shift of its half.
type Field = (Part, Reg, Option<u32>);

/// An instruction's address, for each kind of image that it may turn out to be given.
pub struct ImageAccess(Vec<Shaped>);

struct Shaped {
    shape: ImageShape,
    fields: Vec<Field>,
    /// Which operand the descriptor is.
    descriptor: usize,
    atomic: Option<Atomic>,
}

impl ImageAccess {
    pub fn of(instruction: &Instruction, target: Target) -> Self {
        let own = ImageShape::unpack(instruction.modifiers.immediate());
        let shaped = |kind| Shaped::of(instruction, ImageShape { kind, ..own }, target);
        Self(match target.has(Feature::IMAGE_DIMENSIONS) {
            true => vec![shaped(own.kind)],
            false => ImageKind::ALL.map(shaped).into(),
        })
    }

    pub fn run(&self, instruction: &Instruction, wave: &mut Wave, storage: &mut Storage) -> Result {
        let first = &self.0[0];
        let words = wave.descriptor(instruction.operands[first.descriptor]);
        if wave.exec() == 0 || words == [0; 8] {
            // Nothing is bound.
            for lane in ones(wave.exec()).filter(|_| !instruction.definitions().is_empty()) {
                first.data(instruction, Numeric::Uint).write(wave, lane, Texel::default());
            }
            return Ok(());
        }
        let image = decode_image(words, wave.target)?;
        if wave.target.has(Feature::IMAGE_DIMENSIONS) {
            return first.run(instruction, image, wave, storage);
        }
        let has_layer = ImageShape::unpack(instruction.modifiers.immediate()).kind.has_layer();
        let shaped = &self.0[kind_of(&image, has_layer)? as usize];
        // Only now is it known how many registers the address has.
        for &(_, reg, _) in &shaped.fields {
            if reg.index() - Reg::vgpr(0).index() >= wave.vectors.len() {
                return Err(Stop::Illegal("an image's address runs past the VGPRs"));
            }
            wave.waits.check_read(reg, wave.exec())?;
        }
        shaped.run(instruction, image, wave, storage)
    }
}

/// What an instruction takes `image` for, if it says only whether it gives a layer.
fn kind_of(image: &Image, has_layer: bool) -> Result<ImageKind> {
    Ok(match (image.dimension, image.samples > 1, has_layer) {
        (Dimension::D1, _, false) => ImageKind::D1,
        (Dimension::D1, _, true) => ImageKind::D1Array,
        (Dimension::D2, false, false) => ImageKind::D2,
        (Dimension::D2, false, true) => ImageKind::D2Array,
        (Dimension::D2, true, false) => ImageKind::Multisampled,
        (Dimension::D2, true, true) => ImageKind::MultisampledArray,
        (Dimension::D3, ..) => ImageKind::D3,
        (Dimension::Cube, _, true) => ImageKind::Cube,
        _ => return Err(Stop::Illegal("an image has other dimensions than its instruction")),
    })
}

impl Shaped {
    fn of(instruction: &Instruction, shape: ImageShape, target: Target) -> Self {
        let opcode = instruction.opcode;
        let modifiers = Modifiers { offset: shape.pack().into(), ..instruction.modifiers };
        let has_data = opcode.info().flags.intersects(Flags::STORE | Flags::ATOMIC);
        let address = instruction.operands[usize::from(has_data)];
        let mut fields = Vec::new();
        for (dword, at) in image::address(opcode, modifiers, target).into_iter().zip(0..) {
            let reg = address.dword(at).expect("an address is in registers");
            match dword {
                AddressDword::Whole(part) => fields.push((part, reg, None)),
                AddressDword::Halves(low, high) => {
                    fields.push((low, reg, Some(0)));
                    fields.extend(high.map(|high| (high, reg, Some(16))));
                }
            }
        }
        let atomic = opcode.name().strip_prefix("image_atomic_").and_then(|operation| {
            let values = if opcode == Opcode::image_atomic_cmpswap { 2 } else { 1 };
            let bytes = (4 * image::data_dwords(opcode, modifiers) / values) as usize;
            match operation {
                "smin" | "smax" => Atomic::of(&operation[1..], b'i', bytes),
                "umin" | "umax" => Atomic::of(&operation[1..], b'u', bytes),
                _ => Atomic::of(operation, b'u', bytes),
            }
        });
        Self { shape, fields, descriptor: usize::from(has_data) + 1, atomic }
    }

    fn data(&self, instruction: &Instruction, numeric: Numeric) -> Data {
        let gathers = instruction.opcode.has(Flags::GATHER);
        Data {
            first: (instruction.definitions().first().copied())
                .or(instruction.operands[0].reg())
                .expect("data is in registers"),
            components: if gathers { 0b1111 } else { self.shape.components },
            first_half: instruction.modifiers.has(Control::D16).then_some(0),
            numeric,
        }
    }

    fn run(
        &self,
        instruction: &Instruction,
        image: Image,
        wave: &mut Wave,
        storage: &mut Storage,
    ) -> Result {
        let (opcode, exec) = (instruction.opcode, wave.exec());
        self.check_kind(&image, opcode)?;
        let data = self.data(instruction, image.format.numeric);
        let results = match self.atomic {
            Some(atomic) => return self.update(atomic, instruction, &image, wave, storage),
            None if opcode.has(Flags::STORE) => {
                for lane in ones(exec) {
                    image.store(storage.memory, self.place(wave, lane), data.read(wave, lane))?;
                }
                return Ok(());
            }
            None if opcode.has(Flags::SAMPLER) => self.sample(instruction, &image, wave, storage),
            None => ones(exec).map(|lane| self.load(opcode, image, wave, lane, storage)).collect(),
        };
        // The results may overwrite coordinates that other lanes of a quad needed.
        ones(exec).zip(results?).for_each(|(lane, texel)| data.write(wave, lane, texel));
        Ok(())
    }

    fn check_kind(&self, image: &Image, opcode: Opcode) -> Result {
        let (kind, is_cube) = (self.shape.kind, image.dimension == Dimension::Cube);
        let fits = usize::from(kind.axes()) == image.dimension.axes()
            && (kind.is_multisampled() || image.samples == 1)
            && (!opcode.has(Flags::SAMPLER) || is_cube == (kind == ImageKind::Cube));
        match fits || opcode == Opcode::image_get_resinfo {
            true => Ok(()),
            false => Err(Stop::Illegal("an image has other dimensions than its instruction")),
        }
    }

    /// The bits of a part, and whether they are a half.
    fn bits(&self, wave: &Wave, lane: usize, part: Part) -> Option<(u32, bool)> {
        let &(_, reg, shift) = self.fields.iter().find(|field| field.0 == part)?;
        let dword = wave.lane(reg, lane);
        Some(shift.map_or((dword, false), |shift| (dword >> shift & 0xffff, true)))
    }

    fn integer(&self, wave: &Wave, lane: usize, part: Part) -> u32 {
        self.bits(wave, lane, part).map_or(0, |(bits, _)| bits)
    }

    fn float(&self, wave: &Wave, lane: usize, part: Part) -> Option<f32> {
        self.bits(wave, lane, part).map(|(bits, is_half)| match is_half {
            true => half::f16::from_bits(bits as u16).to_f32(),
            false => f32::from_bits(bits),
        })
    }

    fn place(&self, wave: &Wave, lane: usize) -> Place {
        let (axes, integer) = (self.shape.kind.axes(), |part| self.integer(wave, lane, part));
        let part = |axis| if axis == axes { Part::Layer } else { Part::Coordinate(axis) };
        Place {
            coordinates: [0, 1, 2].map(part).map(integer),
            level: integer(Part::Lod),
            sample: integer(Part::Sample),
        }
    }

    fn load(
        &self,
        opcode: Opcode,
        mut image: Image,
        wave: &Wave,
        lane: usize,
        storage: &Storage,
    ) -> Result<Texel> {
        let place = self.place(wave, lane);
        if opcode == Opcode::image_get_resinfo {
            // Cubes are counted by their faces.
            if image.dimension == Dimension::Cube {
                image.dimension = Dimension::D2;
            }
            let [width, height, depth] = image.query_size(place.level);
            return Ok(Texel::from_dwords([width, height, depth, image.levels]));
        } else if opcode != Opcode::image_msaa_load {
            return Ok(image.load(storage.memory, place)?);
        }
        if wave.target.has(Hazard::MSAA_LOAD_SWIZZLE) {
            image.swizzle = Swizzle::IDENTITY;
            image.format.order = realgar_memory::Order::Rgba;
        }
        let mut samples = Texel::default();
        for (sample, result) in (place.sample & !3..=u32::MAX).zip(&mut samples.0) {
            *result = image.load(storage.memory, Place { sample, ..place })?.0[self.component()];
        }
        Ok(samples)
    }

    /// What a gather reads.
    fn component(&self) -> usize {
        self.shape.components.trailing_zeros() as usize
    }

    fn update(
        &self,
        atomic: Atomic,
        instruction: &Instruction,
        image: &Image,
        wave: &mut Wave,
        storage: &mut Storage,
    ) -> Result {
        if image.format.size() != atomic.bytes {
            return Err(Stop::Illegal("an image atomic has another size than the texel"));
        }
        for lane in ones(wave.exec()) {
            let at = match image.texel_address(self.place(wave, lane)) {
                Some(address) => Location::Global { address, in_bounds: u64::MAX },
                None => Location::Global { address: 0, in_bounds: 0 },
            };
            atomic.run(instruction, at, wave, lane, storage)?;
        }
        Ok(())
    }

    fn location(&self, wave: &Wave, lane: usize, truncates: bool) -> realgar_memory::Location {
        let float = |part| self.float(wave, lane, part).unwrap_or(0.0);
        let (position, layer) = ([0, 1, 2].map(Part::Coordinate).map(float), float(Part::Layer));
        let layer = if truncates { layer.floor() } else { layer.round_ties_even() };
        let layer = if wave.target.has(Hazard::CUBE_LAYER_CLAMP) { layer.max(0.0) } else { layer };
        match (self.shape.kind, position) {
            (ImageKind::Cube, [s, t, _]) => realgar_memory::Location {
                position: [s - 1.0, t - 1.0, 0.0],
                layer: (layer / CUBE_LAYER_STEP).floor(),
                face: (layer.rem_euclid(CUBE_LAYER_STEP) as usize).min(5),
            },
            _ => realgar_memory::Location { position, layer, face: 0 },
        }
    }

    fn sample(
        &self,
        instruction: &Instruction,
        image: &Image,
        wave: &Wave,
        storage: &Storage,
    ) -> Result<Vec<Texel>> {
        let (opcode, words) = (instruction.opcode, wave.descriptor(instruction.operands[2]));
        let truncates = SamplerDescriptor::unpack(words, wave.target).truncates != 0
            && !wave.target.has(Feature::ROUNDS_LAYER);
        let mut sampler = decode_sampler(words, wave.target)?;
        sampler.unnormalized |= instruction.modifiers.has(Control::UNORM);
        if opcode.has_implicit_gradients() {
            self.check_quads(opcode, image, &sampler, wave)?;
        }
        let result = |lane: usize| {
            let float = |part| self.float(wave, lane, part);
            let location = |lane| self.location(wave, lane, truncates);
            let gradient = |direction| {
                [0, 1, 2].map(|axis| float(Part::Gradient { direction, axis }).unwrap_or(0.0))
            };
            let lod = match float(Part::Lod) {
                Some(lod) => Lod::Explicit(lod),
                None if opcode.has(Flags::LOD_ZERO | Flags::GATHER) => Lod::Base,
                None if opcode.has(Flags::LOD_ZERO) => Lod::Explicit(0.0),
                None if opcode.has(Flags::GRADIENTS) => {
                    Lod::Gradients(Gradients([0, 1].map(gradient)))
                }
                None => Lod::Gradients(
                    image.quad_gradients([0, 1, 2].map(|at| location(lane & !3 | at))),
                ),
            };
            let offsets = self.integer(wave, lane, Part::Offsets).into();
            let lookup = Lookup {
                location: location(lane),
                lod,
                bias: float(Part::Bias).unwrap_or(0.0),
                min_lod: float(Part::MinLod).unwrap_or(0.0),
                offset: [0, 8, 16].map(|at| signed_field(offsets, at, OFFSET_BITS) as i32),
                reference: float(Part::Reference),
            };
            Ok(match lod {
                Lod::Gradients(gradients) if opcode.has(Flags::QUERY) => {
                    let [level, lod] = image.query_lod(&sampler, gradients);
                    Texel::from_floats([level, lod, 0.0, 0.0])
                }
                _ if opcode.has(Flags::GATHER) => {
                    let lookup = misplaced(lookup, image, &sampler, wave.target);
                    image.gather(storage.memory, &sampler, &lookup, self.component())?
                }
                _ => image.sample(storage.memory, &sampler, &lookup)?,
            })
        };
        ones(wave.exec()).map(result).collect()
    }

    /// A shader may sample where its quad is not whole, so long as the level does not matter.
    fn check_quads(&self, opcode: Opcode, image: &Image, sampler: &Sampler, wave: &Wave) -> Result {
        let matters = opcode.has(Flags::QUERY)
            || image.levels > 1
            || sampler.mag_filter != sampler.min_filter;
        let Some(pixels) = wave.pixels.as_ref().filter(|_| matters) else { return Ok(()) };
        let mut coordinates =
            self.fields.iter().filter(|each| matches!(each.0, Part::Coordinate(_)));
        coordinates.try_for_each(|&(_, reg, _)| pixels.helpers.check_whole(reg, wave.exec()))
    }
}

/// Some GPUs gather integers by the rule for the nearest texel, which lies half a texel further on.
fn misplaced(mut lookup: Lookup, image: &Image, sampler: &Sampler, target: Target) -> Lookup {
    if target.has(Hazard::INTEGER_GATHER) && image.format.is_integer() {
        let extent = if sampler.unnormalized { [1; 3] } else { image.level_extent(0) };
        for (position, side) in lookup.location.position.iter_mut().zip(extent).take(2) {
            *position += 0.5 / side as f32;
        }
    }
    lookup
}
