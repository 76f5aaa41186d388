//! Checks a pipeline's state, and puts it in the terms of lowering.

use std::collections::BTreeSet;

use realgar_ir::{Binding, Shader, abi};
use realgar_isa::{FormatNumbering, NumberFormat, Target, TexelFormat, VertexFormat};
use realgar_lower::{self as lower, bindings};

use crate::{
    Abi, Blend, ColorTarget, DescriptorBinding, DescriptorKind, Error, ErrorKind, Options,
    PipelineState, VertexAttribute, VertexBuffer,
};

const MAX_SAMPLES: u32 = 8;
const MAX_COLOR_TARGETS: u32 = 8;
/// What a descriptor's field holds.
const MAX_STRIDE: u32 = (1 << 14) - 1;
const MAX_ATTRIBUTE_OFFSET: u32 = 1 << 30;

fn require(holds: bool, problem: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::new(ErrorKind::Invalid, problem())) }
}

pub fn state(
    given: &PipelineState,
    shaders: &[Shader],
    options: &Options,
    target: Target,
) -> Result<lower::State, Error> {
    let PipelineState { samples, multiview, .. } = *given;
    require(samples.is_power_of_two() && samples <= MAX_SAMPLES, || {
        format!("a pixel cannot have {samples} samples")
    })?;
    let abi = match options.abi {
        Some(Abi::Hsa) => abi::Abi::Hsa,
        None if shaders[0].kernel.is_some() => abi::Abi::Hsa,
        _ => abi::Abi::Vulkan,
    };
    let bindings = match &given.descriptors {
        Some(all) => bindings::place(all.iter().map(descriptor).collect(), abi),
        None => bindings::infer(shaders, abi),
    };
    let mut locations = BTreeSet::new();
    for each in given.vertex_buffers.iter().flatten().flat_map(|buffer| &buffer.attributes) {
        require(locations.insert(each.location), || {
            format!("location {} has two attributes", each.location)
        })?;
    }
    let colors = given.color_targets.as_ref().map(|all| {
        all.iter().map(|(&at, each)| Ok((at, color_target(at, each, target)?))).collect()
    });
    let vertex_buffers =
        given.vertex_buffers.as_ref().map(|all| all.iter().map(vertex_buffer).collect());
    let consumed = shaders
        .get(1)
        .map(|fragment| fragment.inputs.iter().map(|row| row.first.location).collect());
    Ok(lower::State {
        abi,
        robust: options.robust,
        bindings: bindings.map_err(Error::from_lower)?,
        vertex_buffers: Option::<Result<_, Error>>::transpose(vertex_buffers)?,
        colors: Option::<Result<_, Error>>::transpose(colors)?,
        samples,
        multiview,
        consumed,
    })
}

fn descriptor(given: &DescriptorBinding) -> (Binding, abi::DescriptorKind) {
    use {DescriptorKind as From, abi::DescriptorKind as To};
    let DescriptorBinding { set, binding, kind, count } = *given;
    let kind = match kind {
        From::Sampler => To::Sampler,
        From::CombinedImageSampler => To::CombinedImageSampler,
        From::SampledImage => To::SampledImage,
        From::StorageImage => To::StorageImage,
        From::UniformTexelBuffer => To::UniformTexelBuffer,
        From::StorageTexelBuffer => To::StorageTexelBuffer,
        From::UniformBuffer => To::UniformBuffer,
        From::StorageBuffer => To::StorageBuffer,
        From::InputAttachment => To::InputAttachment,
        From::AccelerationStructure => To::AccelerationStructure,
    };
    (Binding { set, binding, count }, kind)
}

fn bare(format: &str) -> String {
    format.to_uppercase().trim_start_matches("VK_FORMAT_").into()
}

fn vertex_buffer(given: &VertexBuffer) -> Result<lower::VertexBuffer, Error> {
    let VertexBuffer { stride, divisor, alignment, .. } = *given;
    require(stride <= MAX_STRIDE, || format!("a stride cannot be above {MAX_STRIDE}"))?;
    require(alignment.is_power_of_two(), || format!("{alignment} is not an alignment"))?;
    let attribute = |&VertexAttribute { location, offset, ref format }: &VertexAttribute| {
        require(offset <= MAX_ATTRIBUTE_OFFSET, || {
            format!("an attribute's offset cannot be above {MAX_ATTRIBUTE_OFFSET}")
        })?;
        let unknown =
            || Error::unsupported(format!("`{format}` is not supported as a vertex format"));
        let format = VertexFormat::by_name(&bare(format)).ok_or_else(unknown)?;
        Ok(lower::VertexAttribute { location, offset, format })
    };
    let attributes = given.attributes.iter().map(attribute).collect::<Result<_, Error>>()?;
    Ok(lower::VertexBuffer { stride, divisor, alignment, attributes })
}

fn color_target(
    location: u32,
    given: &ColorTarget,
    target: Target,
) -> Result<lower::ColorTarget, Error> {
    let (blends, dual_source) = (given.blend != Blend::Off, given.blend == Blend::DualSource);
    require(location < if dual_source { 1 } else { MAX_COLOR_TARGETS }, || {
        format!("there can be no such colour target at location {location}")
    })?;
    let (bits, number) = color_format(&bare(&given.format), target).ok_or_else(|| {
        Error::unsupported(format!("`{}` is not supported as a colour format", given.format))
    })?;
    Ok(lower::ColorTarget { bits, number, blends, dual_source })
}

/// The widths of red, green, blue and alpha, and what they hold, which the name spells out.
fn color_format(name: &str, target: Target) -> Option<([u8; 4], NumberFormat)> {
    use NumberFormat::*;
    const NUMBERS: [(&str, NumberFormat); 9] = [
        ("UNORM", Unorm),
        ("SNORM", Snorm),
        ("USCALED", Uscaled),
        ("SSCALED", Sscaled),
        ("UINT", Uint),
        ("SINT", Sint),
        ("SFLOAT", Float),
        ("UFLOAT", Float),
        ("SRGB", Srgb),
    ];
    let name = name.trim_end_matches("_PACK16").trim_end_matches("_PACK32");
    let (channels, number) = name.split_once('_')?;
    let number = NUMBERS.iter().find(|row| row.0 == number)?.1;
    let widths = channels.split(char::is_alphabetic).skip(1);
    let mut bits = [0; 4];
    for (letter, width) in channels.matches(char::is_alphabetic).zip(widths) {
        bits["RGBA".find(letter)?] = width.parse().ok()?;
    }
    let sorted = |mut bits: [u8; 4]| {
        bits.sort_unstable();
        bits
    };
    // The export for three equal channels is that for four.
    let filled = if bits[1..] == [bits[0], bits[0], 0] { [bits[0]; 4] } else { bits };
    let mut formats = TexelFormat::of_images(FormatNumbering::of_images(target));
    formats
        .any(|(each, _)| (sorted(each.bits), each.number) == (sorted(filled), number))
        .then_some((bits, number))
}
