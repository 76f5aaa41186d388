//! What a pipeline tells the compiler beside its shaders.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The state that code depends on. Start from the default, which is what a lone shader gets, and
/// set what differs; or deserialise it, as `realgar compile --state` does.
///
/// A format is given by its Vulkan name, such as `R8G8B8A8_UNORM`, with or without `VK_FORMAT_`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PipelineState {
    /// Every binding of every set. By default, those that the shaders declare.
    pub descriptors: Option<Vec<DescriptorBinding>>,
    /// By binding. By default there is one, which has each input in turn, in 32-bit channels.
    pub vertex_buffers: Option<Vec<VertexBuffer>>,
    /// By location. By default each output has four 32-bit channels.
    pub color_targets: Option<BTreeMap<u32, ColorTarget>>,
    /// 1, 2, 4 or 8, at the standard positions. By default 1.
    pub samples: u32,
    /// A bit for each clip plane that is enabled. By default all are.
    pub clip_mask: u8,
    /// Whether each view is drawn into its own layer. By default the view is always 0.
    pub multiview: bool,
}

impl Default for PipelineState {
    fn default() -> Self {
        Self {
            descriptors: None,
            vertex_buffers: None,
            color_targets: None,
            samples: 1,
            clip_mask: u8::MAX,
            multiview: false,
        }
    }
}

fn one() -> u32 {
    1
}

/// One binding of a descriptor set's layout.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DescriptorBinding {
    /// Below 32.
    pub set: u32,
    /// Its number in the set.
    pub binding: u32,
    /// What it holds.
    pub kind: DescriptorKind,
    /// How many descriptors.
    #[serde(default = "one")]
    pub count: u32,
}

impl DescriptorBinding {
    /// A binding of one descriptor.
    pub fn new(set: u32, binding: u32, kind: DescriptorKind) -> Self {
        Self { set, binding, kind, count: 1 }
    }
}

/// As `VkDescriptorType`, and with its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[repr(u32)]
#[allow(missing_docs)]
pub enum DescriptorKind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment = 10,
    AccelerationStructure = 1_000_150_000,
}

/// A binding of vertex input, and the attributes in it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VertexBuffer {
    /// The bytes from one element to the next.
    pub stride: u32,
    /// How many instances share an element, and with zero all do. By default each vertex has one.
    pub divisor: Option<u32>,
    /// A power of two that divides the buffer's address. A larger one can save loads. By default
    /// nothing is assumed beyond Vulkan's rule that each attribute is aligned for its channels.
    #[serde(default = "one")]
    pub alignment: u32,
    /// What each element holds.
    pub attributes: Vec<VertexAttribute>,
}

impl VertexBuffer {
    /// A buffer with an element for each vertex.
    pub fn new(stride: u32, attributes: Vec<VertexAttribute>) -> Self {
        Self { stride, divisor: None, alignment: 1, attributes }
    }
}

/// Where a vertex shader's input comes from.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VertexAttribute {
    /// The input's. Three or four 64-bit channels also fill the next.
    pub location: u32,
    /// Bytes from the start of an element.
    pub offset: u32,
    /// How it lies in memory.
    pub format: String,
}

impl VertexAttribute {
    /// The format is checked when the pipeline is compiled.
    pub fn new(location: u32, offset: u32, format: &str) -> Self {
        Self { location, offset, format: format.into() }
    }
}

/// Where a fragment shader's output goes.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ColorTarget {
    /// Of the attachment.
    pub format: String,
    /// By default off.
    #[serde(default)]
    pub blend: Blend,
}

impl ColorTarget {
    /// A target that is not blended.
    pub fn new(format: &str) -> Self {
        Self { format: format.into(), blend: Blend::Off }
    }
}

/// How a target is blended. Code that is compiled for [`Blend::On`] also serves with it off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Blend {
    /// The colour replaces what is there.
    #[default]
    Off,
    /// With one source.
    On,
    /// With two. Only for the target at location 0, which is then the only one.
    DualSource,
}
