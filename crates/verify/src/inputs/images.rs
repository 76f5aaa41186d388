//! Makes up images that fit how a shader uses them.

use std::collections::BTreeMap;

use fastrand::Rng;
use realgar_ir::abi::DescriptorKind;
use realgar_ir::{self as ir, Attribute, ImageAccess, Number, Shader, Type};
use realgar_memory::{
    AddressMode, Compare, Dimension, Filter, Format, Image, Sampler, TexelBuffer,
};

use super::{Inputs, array_length};

/// The sides differ, so that coordinates cannot trade places unseen.
const EXTENT: [u32; 3] = [32, 16, 4];
const LEVELS: u32 = 3;
const LAYERS: u32 = 3;
const SAMPLES: u32 = 4;
const BUFFER_TEXELS: u32 = 1024;

struct Use {
    kind: DescriptorKind,
    count: u32,
    access: ImageAccess,
    /// The width of its atomics, if it has any.
    atomic: Option<Type>,
}

#[derive(Default)]
pub struct Images {
    images: BTreeMap<(u32, u32), Use>,
    /// How many at each binding.
    samplers: BTreeMap<(u32, u32), u32>,
}

impl Images {
    pub fn of(shader: &Shader) -> Self {
        let (function, mut all) = (&shader.body, Self::default());
        for value in function.values() {
            let Attribute::Image(access) = function[value].attribute else { continue };
            let variable_at = |index: usize| {
                let Attribute::Root { variable, .. } =
                    function[function.operands(value)[index]].attribute
                else {
                    return None;
                };
                let variable = &shader.variables[variable];
                let at = variable.binding?;
                Some(((at.set, at.binding), variable.opaque?, array_length(at)))
            };
            if let Some((place, kind, count)) = variable_at(0) {
                let known =
                    all.images.entry(place).or_insert(Use { kind, count, access, atomic: None });
                known.atomic = known.atomic.or(access.atomic.map(|_| function[value].ty));
            }
            if let Some((place, _, count)) =
                access.layout(function[value].op).sampler.and_then(variable_at)
            {
                all.samplers.insert(place, count);
            }
        }
        all
    }

    pub fn bind(&self, inputs: &mut Inputs, random: &mut Rng) {
        for (&place, &count) in &self.samplers {
            inputs.resources.samplers.insert(place, (0..count).map(|_| sampler(random)).collect());
        }
        for (&place, used) in &self.images {
            for _ in 0..used.count {
                let mut upload = |size: u64| {
                    let address = inputs.memory.allocate(used.texels(size, random));
                    inputs.addresses.push(address);
                    address
                };
                if let Some(image) = used.image() {
                    let image = Image { address: upload(image.size()), ..image };
                    inputs.resources.images.entry(place).or_default().push(image);
                } else {
                    let (format, texels) = (used.format(), BUFFER_TEXELS);
                    let address = upload(u64::from(texels) * format.size() as u64);
                    let buffer = TexelBuffer { address, format, texels };
                    inputs.resources.texel_buffers.entry(place).or_default().push(buffer);
                }
            }
        }
    }
}

/// It filters, so that a coordinate that is rounded otherwise changes the result only a little.
fn sampler(random: &mut Rng) -> Sampler {
    let modes = [AddressMode::Repeat, AddressMode::MirroredRepeat, AddressMode::ClampToEdge];
    Sampler {
        mag_filter: Filter::Linear,
        min_filter: Filter::Linear,
        mip_filter: Filter::Linear,
        address_modes: [(); 3].map(|()| modes[random.usize(..modes.len())]),
        compare: Compare::Less,
        ..Sampler::default()
    }
}

impl Use {
    fn format(&self) -> Format {
        match (self.atomic, self.access.number) {
            (Some(Type::B64), _) => Format::R64_UINT,
            (Some(_), Number::Float) => Format::R32_SFLOAT,
            (Some(_), Number::Int) => Format::R32_SINT,
            (Some(_), Number::Uint) => Format::R32_UINT,
            (None, Number::Float) => Format::R32G32B32A32_SFLOAT,
            (None, Number::Int) => Format::R32G32B32A32_SINT,
            (None, Number::Uint) => Format::R32G32B32A32_UINT,
        }
    }

    /// `None` for a texel buffer.
    fn image(&self) -> Option<Image> {
        let [width, height, depth] = EXTENT;
        let (dimension, extent) = match self.access.dimension {
            ir::Dimension::D1 => (Dimension::D1, [width, 1, 1]),
            ir::Dimension::D2 => (Dimension::D2, [width, height, 1]),
            ir::Dimension::D3 => (Dimension::D3, [width, height, depth]),
            ir::Dimension::Cube => (Dimension::Cube, [height, height, 1]),
            ir::Dimension::Buffer => return None,
        };
        let mut image = Image::new(0, self.format(), dimension, extent);
        if self.access.arrayed {
            image = image.with_layers(image.layers * LAYERS);
        }
        Some(match self.kind {
            _ if self.access.multisampled => Image { samples: SAMPLES, ..image },
            DescriptorKind::StorageImage | DescriptorKind::InputAttachment => image,
            _ => image.with_levels(LEVELS),
        })
    }

    fn texels(&self, size: u64, random: &mut Rng) -> Vec<u8> {
        let dword = |_| match self.access.number {
            Number::Float => (f32::from(random.u8(1..=32)) / 32.0).to_le_bytes(),
            Number::Int | Number::Uint => random.u32(..8).to_le_bytes(),
        };
        (0..size / 4).flat_map(dword).collect()
    }
}
