//! Reads the JSON file that gives a pipeline's state.

use std::collections::BTreeMap;
use std::path::Path;

use realgar::{Blend, DescriptorKind, PipelineState};
use serde::Deserialize;

use crate::files::{self, Failure};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct State {
    descriptors: Option<Vec<Descriptor>>,
    vertex_buffers: Option<Vec<VertexBuffer>>,
    color_targets: Option<BTreeMap<u32, ColorTarget>>,
    samples: Option<u32>,
    clip_mask: Option<u8>,
    multiview: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Descriptor {
    set: u32,
    binding: u32,
    kind: KindName,
    count: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum KindName {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct VertexBuffer {
    stride: u32,
    divisor: Option<u32>,
    alignment: Option<u32>,
    attributes: Vec<Attribute>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Attribute {
    location: u32,
    offset: u32,
    format: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ColorTarget {
    format: String,
    blend: Option<BlendName>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum BlendName {
    Off,
    On,
    DualSource,
}

pub fn read(path: &Path) -> Result<PipelineState, Failure> {
    let bytes = files::read(path)?;
    let given: State = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
        .map_err(|error| Failure::new(path, error))?;
    let mut state = PipelineState::default();
    state.descriptors = given.descriptors.map(|all| all.into_iter().map(descriptor).collect());
    state.vertex_buffers =
        given.vertex_buffers.map(|all| all.into_iter().map(vertex_buffer).collect());
    state.color_targets = (given.color_targets)
        .map(|all| all.into_iter().map(|(at, each)| (at, color_target(each))).collect());
    state.samples = given.samples.unwrap_or(state.samples);
    state.clip_mask = given.clip_mask.unwrap_or(state.clip_mask);
    state.multiview = given.multiview.unwrap_or(state.multiview);
    Ok(state)
}

fn descriptor(given: Descriptor) -> realgar::DescriptorBinding {
    let kind = match given.kind {
        KindName::Sampler => DescriptorKind::Sampler,
        KindName::CombinedImageSampler => DescriptorKind::CombinedImageSampler,
        KindName::SampledImage => DescriptorKind::SampledImage,
        KindName::StorageImage => DescriptorKind::StorageImage,
        KindName::UniformTexelBuffer => DescriptorKind::UniformTexelBuffer,
        KindName::StorageTexelBuffer => DescriptorKind::StorageTexelBuffer,
        KindName::UniformBuffer => DescriptorKind::UniformBuffer,
        KindName::StorageBuffer => DescriptorKind::StorageBuffer,
        KindName::InputAttachment => DescriptorKind::InputAttachment,
    };
    let mut binding = realgar::DescriptorBinding::new(given.set, given.binding, kind);
    binding.count = given.count.unwrap_or(binding.count);
    binding
}

fn vertex_buffer(given: VertexBuffer) -> realgar::VertexBuffer {
    let attribute =
        |it: &Attribute| realgar::VertexAttribute::new(it.location, it.offset, &it.format);
    let mut buffer =
        realgar::VertexBuffer::new(given.stride, given.attributes.iter().map(attribute).collect());
    (buffer.divisor, buffer.alignment) =
        (given.divisor, given.alignment.unwrap_or(buffer.alignment));
    buffer
}

fn color_target(given: ColorTarget) -> realgar::ColorTarget {
    let mut target = realgar::ColorTarget::new(&given.format);
    target.blend = match given.blend {
        None | Some(BlendName::Off) => Blend::Off,
        Some(BlendName::On) => Blend::On,
        Some(BlendName::DualSource) => Blend::DualSource,
    };
    target
}
