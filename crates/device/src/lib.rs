//! Binds resources and launches shaders, as a driver would. Internal to realgar: no stable
//! interface.
//!
//! Machine code is launched from its object alone, so the objects are tested whenever it runs.

pub mod draw;
pub mod hsa;
pub mod rays;
mod uploads;
mod vulkan;

pub use realgar_emu::{Cost, Visits};
pub use realgar_interp::{BufferRange, Mistake, Resources};
use realgar_ir::abi::DescriptorKind;
use realgar_ir::{Shader, Variable};
use realgar_memory::Memory;
use realgar_object::hsa::ShaderArgument;
use realgar_object::{self as object};

use self::uploads::Uploads;

/// The most instructions that one dispatch runs, unless the caller says otherwise.
pub const STEP_LIMIT: u64 = 1 << 32;
const MAX_SCRATCH: u32 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Object(#[from] object::Error),
    #[error(transparent)]
    Emulator(#[from] realgar_emu::Error),
    #[error(transparent)]
    Interpreter(#[from] realgar_interp::Error),
    #[error("{0}")]
    Launch(String),
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error(transparent)]
    Memory(#[from] realgar_memory::Fault),
}

impl Error {
    /// What the shader did wrong, if the interpreter was told to watch for that.
    pub fn mistake(&self) -> Option<&Mistake> {
        if let Self::Interpreter(realgar_interp::Error::Mistake(it)) = self {
            Some(it)
        } else {
            None
        }
    }
}

/// An array of descriptors that a shader declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needed {
    /// The set and the binding.
    pub place: (u32, u32),
    pub kind: Need,
    /// Zero if the shader does not say.
    pub count: u32,
}

/// Which of [`Resources`]' tables a descriptor is in. An image may have a sampler beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Buffer,
    TexelBuffer,
    Image,
    Sampler,
    Scene,
}

/// Something that can be run.
#[derive(Clone, Debug)]
pub enum Program {
    Ir(Box<Shader>),
    Vulkan(object::vulkan::Object),
    Hsa(object::hsa::Object),
}

impl Program {
    pub fn load(bytes: &[u8]) -> Result<Self, Error> {
        Ok(match object::vulkan::Object::is_one(bytes) {
            true => Self::Vulkan(object::vulkan::Object::read(bytes)?),
            false => Self::Hsa(object::hsa::Object::read(bytes)?),
        })
    }

    /// The descriptors that a shader declares.
    pub fn needs(&self) -> Vec<Needed> {
        let buffer = |place| Needed { place, kind: Need::Buffer, count: 1 };
        match self {
            Self::Ir(shader) => {
                use DescriptorKind::*;
                let needed = |variable: &Variable| {
                    let kind = match variable.descriptor_kind()? {
                        StorageBuffer | UniformBuffer => Need::Buffer,
                        UniformTexelBuffer | StorageTexelBuffer => Need::TexelBuffer,
                        Sampler => Need::Sampler,
                        AccelerationStructure => Need::Scene,
                        _ => Need::Image,
                    };
                    let at = variable.binding?;
                    Some(Needed { place: (at.set, at.binding), kind, count: at.count })
                };
                shader.variables.values().filter_map(needed).collect()
            }
            Self::Vulkan(object) => {
                use object::vulkan::DescriptorKind::*;
                let needed = |at: &object::vulkan::Binding| {
                    let kind = match at.kind {
                        StorageBuffer | UniformBuffer => Need::Buffer,
                        UniformTexelBuffer | StorageTexelBuffer => Need::TexelBuffer,
                        Sampler => Need::Sampler,
                        AccelerationStructure => Need::Scene,
                        _ => Need::Image,
                    };
                    Needed { place: (at.set, at.binding), kind, count: at.count }
                };
                object.description.bindings.iter().map(needed).collect()
            }
            Self::Hsa(object) => {
                let names = object
                    .kernels
                    .iter()
                    .flat_map(|kernel| &kernel.metadata.args)
                    .filter_map(|argument| argument.name.as_deref());
                let place = |name| match ShaderArgument::named(name)? {
                    ShaderArgument::Address([set, binding, _]) => Some((set, binding)),
                    _ => None,
                };
                names.filter_map(place).map(buffer).collect()
            }
        }
    }

    /// Runs a shader. A buffer that is not bound is empty.
    pub fn dispatch(
        &self,
        resources: &Resources,
        memory: &mut Memory,
        groups: [u32; 3],
        step_limit: u64,
    ) -> Result<Cost, Error> {
        match self {
            Self::Ir(shader) => {
                let freedom = Default::default();
                let report = realgar_interp::dispatch(
                    shader, resources, memory, groups, step_limit, freedom,
                )?;
                Ok(Cost::of_steps(report.steps))
            }
            Self::Vulkan(object) => vulkan::dispatch(object, resources, memory, groups, step_limit),
            Self::Hsa(object) => {
                let kernel = object.kernel(None)?;
                let local = kernel.metadata.reqd_workgroup_size.ok_or_else(|| {
                    Error::Launch("the kernel has no workgroup size of its own".into())
                })?;
                let values = hsa::shader_arguments(kernel, resources)?;
                hsa::dispatch(
                    object,
                    kernel,
                    &values,
                    memory,
                    hsa::Grid::new(groups, local),
                    step_limit,
                )
            }
        }
    }
}
