//! Objects for a Vulkan driver: OS ABI Mesa3D, with a note that says how to launch the shader.
//!
//! The note is a MessagePack map with the field names of [`Description`]. Its types are a file
//! format, so they are kept apart from the compiler's own, which may change freely.

mod stages;

use serde::{Deserialize, Serialize};

pub use self::stages::{
    Fragment, Location, Mode, Packing, Transfer, Vertex, VertexBuffer, VertexKind,
};
use crate::container::{self, Code, Flavour};
use crate::image::File;
use crate::registers::Registers;
use crate::{Error, Image};

/// Rises when a reader of the old format would launch the code wrongly.
pub const VERSION: u32 = 1;

const FLAVOUR: Flavour =
    Flavour { name: "Vulkan", os_abi: 66, abi_version: 0, note_owner: "realgar", note_type: 0x100 };

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    pub version: u32,
    /// The symbol of the first instruction.
    pub entry: String,
    pub stage: Stage,
    pub wave_size: u32,
    pub workgroup_size: [u32; 3],
    pub registers: Registers,
    /// Bytes for each workgroup.
    pub lds_size: u32,
    /// Bytes for each lane.
    pub scratch_size: u32,
    /// The high half of every address of which the shader gets only the low half.
    pub address_high: u32,
    pub push_constant_size: u32,
    pub arguments: Vec<Argument>,
    /// In order of set and then binding.
    pub bindings: Vec<Binding>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Compute,
    Vertex(Vertex),
    Fragment(Fragment),
    RayTracing(RayTracing),
}

/// A shader of a ray-tracing pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RayTracing {
    pub kind: RayKind,
    /// The top bits of its handle.
    pub priority: u32,
    /// Bytes of its frame, for each lane.
    pub stack_size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RayKind {
    RayGeneration,
    AnyHit,
    ClosestHit,
    Miss,
    Intersection,
    Callable,
    RayLaunch,
    Traversal,
}

/// What some registers hold when a wave starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    pub file: RegisterFile,
    pub register: u32,
    pub dwords: u32,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RegisterFile {
    Sgpr,
    Vgpr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "holds")]
pub enum Content {
    /// The low half of a set's address.
    DescriptorSet {
        set: u32,
    },
    /// The low half of the address of an array, indexed by set, of such low halves.
    SetTable,
    /// The low half of the push constants' address.
    PushConstants,
    InlinePushConstants {
        first_dword: u32,
    },
    WorkgroupCount,
    /// Any value.
    Padding,
    /// A descriptor, whose stride is 16 bytes for each parameter.
    AttributeRing,
    /// The descriptor for one of [`Vertex::buffers`].
    VertexBuffer {
        number: u32,
    },
    /// The low half of the address of all of those.
    VertexBufferTable,
    BaseVertex,
    BaseInstance,
    DrawIndex,
    ViewIndex,
    /// The low half of the address of what a ray-tracing pipeline is launched with.
    RayLaunch,
    /// This and the next three pass from shader to shader. The launch takes any value.
    Turn,
    NextHandle,
    Stack,
    CallOperands,
    /// The address of scratch memory; or with no scratch instructions, the first half of a
    /// swizzled descriptor of it.
    ScratchBase,
    /// The hardware writes this and the rest.
    ScratchOffset,
    WorkgroupId {
        axis: u8,
    },
    WorkgroupIdsYz,
    WorkgroupInfo,
    PackedLocalIds {
        axes: u8,
    },
    LocalId {
        axis: u8,
    },
    GroupInfo,
    WaveInfo,
    RingOffset,
    Primitive,
    PrimitiveId,
    VertexId,
    InstanceId,
    PrimitiveMask,
    /// What one bit of [`Fragment::input_enable`] asks for.
    PixelInput {
        bit: u8,
    },
}

/// Where the descriptors of one binding lie in their set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub kind: DescriptorKind,
    pub count: u32,
    pub offset: u32,
    pub stride: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DescriptorKind {
    StorageBuffer,
    UniformBuffer,
    Sampler,
    SampledImage,
    /// The image, and the sampler directly after it.
    CombinedImageSampler,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    InputAttachment,
    /// Its address, and padding.
    AccelerationStructure,
}

pub fn write(code: &Code, description: &Description) -> Vec<u8> {
    let note = rmp_serde::to_vec_named(description).expect("a description is plain data");
    container::write(code, FLAVOUR, 0, &note, None)
}

#[derive(Clone, Debug)]
pub struct Object {
    pub image: Image,
    pub description: Description,
    /// Where the first instruction lies in the image.
    pub entry: u64,
}

impl Object {
    /// Whether `data` says that it is an object of this kind.
    pub fn is_one(data: &[u8]) -> bool {
        File::parse(data, FLAVOUR).is_ok()
    }

    pub fn read(data: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct AnyVersion {
            version: u32,
        }

        let file = File::parse(data, FLAVOUR)?;
        let note = file.descriptions()?[0];
        let AnyVersion { version } = rmp_serde::from_slice(note)?;
        if version != VERSION {
            return Err(Error(format!("the note has version {version}, not {VERSION}")));
        }
        let description: Description = rmp_serde::from_slice(note)?;
        let (image, entry) = (file.image()?, file.symbol(&description.entry)?);
        if entry >= image.bytes.len() as u64 {
            return Err(Error("the entry point is outside the object".into()));
        }
        Ok(Self { image, entry, description })
    }
}
