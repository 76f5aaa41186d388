//! Image operations. What is not bound reads as zeros, and takes no writes.

use std::array::from_fn;
use std::collections::BTreeMap;

use realgar_ir::{
    Attribute, Dimension, ImageAccess, ImageLayout, Number, Op, Properties, Type, Value, float,
};
use realgar_memory::{Format, Gradients, Image, Lod, Lookup, Place, Sampler, Texel, TexelBuffer};

use crate::Error;
use crate::access::{Storage, updated};
use crate::subgroup::{Subgroup, ones};

/// One lane's operands.
#[derive(Clone, Copy)]
struct Operands<'a> {
    subgroup: &'a Subgroup<'a>,
    values: &'a [Value],
    layout: &'a ImageLayout,
    lane: usize,
}

impl Operands<'_> {
    fn ty(self, index: usize) -> Type {
        self.subgroup.shader.body[self.values[index]].ty
    }

    fn bits(self, index: usize) -> u64 {
        self.subgroup.get(self.values[index], self.lane)
    }

    fn float(self, index: usize) -> f32 {
        float::to_host(self.ty(index), self.bits(index)) as f32
    }

    /// Zero if it is absent.
    fn integer(self, index: Option<usize>) -> u32 {
        index.map_or(0, |index| self.bits(index) as u32)
    }

    /// The coordinates, the layer, and then zeros.
    fn address<T: Default, const N: usize>(self, read: impl Fn(usize) -> T) -> [T; N] {
        let mut indices = self.layout.coordinates.clone().chain(self.layout.layer);
        from_fn(|_| indices.next().map(&read).unwrap_or_default())
    }

    fn coordinates(self) -> [f32; 4] {
        self.address(|index| self.float(index))
    }

    fn place(self) -> Place {
        Place {
            coordinates: self.address(|index| self.integer(Some(index))),
            level: self.integer(self.layout.lod),
            sample: self.integer(self.layout.sample),
        }
    }

    /// What the deref at `index` names.
    fn bound<T: Copy>(self, index: usize, all: &BTreeMap<(u32, u32), Vec<T>>) -> Option<T> {
        let shader = self.subgroup.shader;
        let Attribute::Root { variable, .. } = shader.body[self.values[index]].attribute else {
            return None;
        };
        let at = shader.variables[variable].binding?;
        all.get(&(at.set, at.binding))?.get((self.bits(index) >> 32) as usize).copied()
    }

    fn implicit_gradients(self, image: &Image) -> Gradients {
        let last = self.subgroup.shader.subgroup_size as usize - 1;
        let quad =
            [0, 1, 2].map(|corner| Self { lane: (self.lane & !3 | corner).min(last), ..self });
        image.quad_gradients(quad.map(|lane| image.locate(lane.coordinates())))
    }

    fn lookup(self, op: Op, image: &Image) -> Lookup {
        let (layout, coordinates) = (self.layout, self.coordinates());
        let axes = layout.coordinates.len();
        let lod = match op {
            Op::image_gather if layout.lod.is_none() => Lod::Base,
            Op::image_sample | Op::image_gather_auto => {
                Lod::Gradients(self.implicit_gradients(image))
            }
            _ if layout.gradients.is_empty() => {
                Lod::Explicit(layout.lod.map_or(0.0, |index| self.float(index)))
            }
            _ => {
                let along = |first: usize| {
                    from_fn(|axis| if axis < axes { self.float(first + axis) } else { 0.0 })
                };
                let derivatives = [0, axes].map(|skipped| along(layout.gradients.start + skipped));
                Lod::Gradients(image.gradients(coordinates, derivatives))
            }
        };
        let (packed, unused) = (self.integer(layout.offset), u32::BITS - ImageAccess::OFFSET_BITS);
        let [bias, min_lod] =
            [layout.bias, layout.clamp].map(|index| index.map_or(0.0, |index| self.float(index)));
        Lookup {
            bias,
            min_lod,
            offset: from_fn(|axis| (packed >> (8 * axis) << unused) as i32 >> unused),
            reference: layout.compare.map(|index| self.float(index)),
            ..Lookup::new(image.locate(coordinates), lod)
        }
    }

    /// What a store writes.
    fn texel(self, access: ImageAccess, format: Format) -> Texel {
        let mut dwords = [0; 4];
        for (component, index) in access.components().zip(self.layout.data.clone()) {
            dwords[component] = match (self.ty(index), access.number) {
                (Type::B16, Number::Float) => self.float(index).to_bits(),
                (ty, Number::Int) => ty.signed(self.bits(index)) as u32,
                _ => self.bits(index) as u32,
            };
        }
        match format.is_64_bit() {
            true => Texel([u64::from(dwords[1]) << 32 | u64::from(dwords[0]), 0, 0, 0]),
            false => Texel::from_dwords(dwords),
        }
    }
}

/// What single texels are reached through.
#[derive(Clone, Copy)]
enum View {
    Image(Image),
    Buffer(TexelBuffer),
}

impl View {
    fn format(self) -> Format {
        match self {
            Self::Image(image) => image.format,
            Self::Buffer(buffer) => buffer.format,
        }
    }
}

/// Only a sampler tells a cube from an array of its faces, and a query takes any image.
fn fits(op: Op, access: ImageAccess, image: &Image) -> bool {
    let is_cube = access.dimension == Dimension::Cube;
    let axes = access.dimension.coordinates() - usize::from(is_cube);
    matches!(op, Op::image_size | Op::image_levels | Op::image_samples)
        || (axes == image.dimension.axes()
            && (access.multisampled || image.samples == 1)
            && (!op.takes_sampler()
                || is_cube == (image.dimension == realgar_memory::Dimension::Cube)))
}

/// A component as a result of type `ty`. Integers saturate.
fn narrowed(bits: u64, ty: Type, number: Number) -> u64 {
    match (ty, number) {
        (Type::B16, Number::Float) => float::from_host(ty, float::to_host(Type::B32, bits)),
        (Type::B16, Number::Int) => {
            (bits as i32).clamp(i16::MIN.into(), i16::MAX.into()) as u64 & ty.mask()
        }
        (Type::B16, Number::Uint) => bits.min(ty.mask()),
        _ => bits & ty.mask(),
    }
}

impl Storage<'_> {
    pub fn image(
        &mut self,
        subgroup: &mut Subgroup,
        value: Value,
        access: ImageAccess,
    ) -> Result<(), Error> {
        let function = &self.shader.body;
        let (op, ty) = (function[value].op, function[value].ty);
        let (values, layout) = (function.operands(value), &access.layout(op));
        if op.has(Properties::DERIVATIVE) {
            subgroup.check_quads(self.report);
        }
        let writes = op.has(Properties::WRITES);
        let mut lanes = ones(if writes { subgroup.writers(value) } else { subgroup.active });
        while let Some(lane) = if self.freedom.reversed { lanes.next_back() } else { lanes.next() }
        {
            for &deref in &values[..=layout.sampler.unwrap_or(0)] {
                self.check_descriptor(subgroup, deref, lane);
            }
            let operands = Operands { subgroup, values, layout, lane };
            let view = match access.dimension {
                Dimension::Buffer => {
                    operands.bound(0, &self.resources.texel_buffers).map(View::Buffer)
                }
                _ => operands.bound(0, &self.resources.images).map(View::Image),
            };
            let texel = match view {
                Some(View::Image(image)) if !fits(op, access, &image) => {
                    return Err(Error::Dimensions);
                }
                Some(View::Image(image)) if op.takes_sampler() => {
                    self.sampled(op, &image, operands, access.channel)?
                }
                Some(view) if writes => self.written(view, ty, operands, access)?,
                Some(view) => self.loaded(op, view, operands)?,
                None => Texel::default(),
            };
            for (component, result) in access.components().zip(function.results(value)) {
                // Every texel is resident.
                let bits =
                    texel.0.get(component).map_or(0, |&bits| narrowed(bits, ty, access.number));
                subgroup.set(result, lane, bits);
            }
        }
        Ok(())
    }

    fn sampled(
        &self,
        op: Op,
        image: &Image,
        operands: Operands,
        channel: u8,
    ) -> Result<Texel, Error> {
        let sampler: Sampler = operands.bound(1, &self.resources.samplers).unwrap_or_default();
        Ok(match op {
            Op::image_lod => {
                let [level, lod] = image.query_lod(&sampler, operands.implicit_gradients(image));
                Texel::from_floats([level, lod, 0.0, 0.0])
            }
            _ if op.is_gather() => {
                image.gather(self.memory, &sampler, &operands.lookup(op, image), channel.into())?
            }
            _ => image.sample(self.memory, &sampler, &operands.lookup(op, image))?,
        })
    }

    fn loaded(&self, op: Op, view: View, operands: Operands) -> Result<Texel, Error> {
        let (place, single) = (operands.place(), |number| Texel::from_dwords([number, 0, 0, 0]));
        let texel = match (op, view) {
            (Op::image_load, View::Image(image)) => image.load(self.memory, place)?,
            (Op::image_load, View::Buffer(buffer)) => {
                buffer.load(self.memory, place.coordinates[0])?
            }
            (Op::image_size, View::Image(image)) => {
                let [x, y, z] = image.query_size(place.level);
                return Ok(Texel::from_dwords([x, y, z, 0]));
            }
            (Op::image_levels, View::Image(image)) => return Ok(single(image.levels)),
            (_, View::Image(image)) => return Ok(single(image.samples)),
            (Op::image_size, View::Buffer(buffer)) => return Ok(single(buffer.texels)),
            (_, View::Buffer(_)) => return Ok(single(1)),
        };
        let [red, ..] = texel.0;
        Ok(if view.format().is_64_bit() { Texel([red, red >> 32, 0, 0]) } else { texel })
    }

    /// Gives an atomic's old value.
    fn written(
        &mut self,
        view: View,
        ty: Type,
        operands: Operands,
        access: ImageAccess,
    ) -> Result<Texel, Error> {
        let place = operands.place();
        let Some(op) = access.atomic else {
            let texel = operands.texel(access, view.format());
            match view {
                View::Image(image) => image.store(self.memory, place, texel)?,
                View::Buffer(buffer) => buffer.store(self.memory, place.coordinates[0], texel)?,
            }
            return Ok(Texel::default());
        };
        let address = match view {
            View::Image(image) => image.texel_address(place),
            View::Buffer(buffer) => buffer.texel_address(place.coordinates[0]),
        };
        let Some(address) = address else { return Ok(Texel::default()) };
        let (size, mut old) = (ty.bytes() as usize, [0; 8]);
        let bytes = self.memory.bytes_mut(address, size)?;
        old[..size].copy_from_slice(bytes);
        let (old, data) = (u64::from_le_bytes(old), &operands.layout.data);
        let new =
            updated(op, ty, old, [data.start, data.end - 1].map(|index| operands.bits(index)));
        bytes.copy_from_slice(&new.to_le_bytes()[..size]);
        Ok(Texel([old, 0, 0, 0]))
    }
}
