//! Binds resources and launches shaders, as a driver would. Internal to realgar: no stable
//! interface.
//!
//! Machine code is launched from its object alone, so the objects are tested whenever it runs.

pub mod draw;
pub mod hsa;
pub mod rays;
mod vulkan;

use realgar_emu::Launch;
pub use realgar_emu::{Cost, Visits};
pub use realgar_interp::{BufferRange, Mistake, Resources};
use realgar_ir::abi::DescriptorKind;
use realgar_ir::{Shader, Variable};
use realgar_isa::{Feature, Gpu, Target};
use realgar_memory::Memory;
use realgar_object::hsa::ShaderArgument;
use realgar_object::registers::{self, Registers};
use realgar_object::{self as object, Image};

/// The most instructions that one dispatch runs, unless the caller says otherwise.
pub const STEP_LIMIT: u64 = 1 << 32;
/// Where code is loaded: the high half of its address.
const CODE_WINDOW: u32 = 0x7;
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

/// What a launch has put in memory, and takes out again.
struct Uploads<'a> {
    memory: &'a mut Memory,
    addresses: Vec<u64>,
}

impl<'a> Uploads<'a> {
    fn new(memory: &'a mut Memory) -> Self {
        Self { memory, addresses: Vec::new() }
    }

    fn add(&mut self, window: u32, bytes: Vec<u8>) -> u64 {
        let address = self.memory.allocate_in_window(window, bytes);
        self.addresses.push(address);
        address
    }

    /// Where a buffer descriptor can point.
    fn add_buffer(&mut self, bytes: Vec<u8>) -> u64 {
        let address = self.memory.allocate(bytes);
        self.addresses.push(address);
        address
    }

    /// In a window, at a multiple of `alignment`.
    fn add_aligned(&mut self, window: u32, bytes: Vec<u8>, alignment: u64) -> u64 {
        let start = self.add(window, Vec::new());
        self.addresses.pop();
        self.memory.free(start);
        let padding = start.next_multiple_of(alignment) - start;
        self.add(window, [vec![0; padding as usize], bytes].concat()) + padding
    }

    /// The address is needed before the bytes can be relocated, so they are added twice.
    fn add_relocated(&mut self, image: &Image, add: fn(&mut Self, Vec<u8>) -> u64) -> u64 {
        let base = add(self, image.bytes.clone());
        self.addresses.pop();
        let mut bytes = self.memory.free(base).expect("it was just allocated");
        image.relocate(&mut bytes, base);
        add(self, bytes)
    }

    /// Loads the code, and makes the launch that the registers describe, with no arguments yet.
    fn launch(
        &mut self,
        image: &Image,
        entry: u64,
        registers: Registers,
        wave_size: u32,
        grid: hsa::Grid,
    ) -> Result<Launch, Error> {
        let unknown = || {
            Error::Launch(format!(
                "the object is for a GPU that is not supported (machine {:#x})",
                image.machine
            ))
        };
        let target =
            Target::new(Gpu::by_elf_machine(image.machine.into()).ok_or_else(unknown)?, wave_size)
                .map_err(|error| Error::Launch(error.to_string()))?;
        let invocations = grid.local.iter().try_fold(1u32, |all, &side| all.checked_mul(side));
        if invocations.is_none_or(|count| count == 0 || count > target.limits().workgroup_size) {
            return Err(Error::Launch(format!(
                "a workgroup cannot have the size {:?}",
                grid.local
            )));
        }
        let base = match image.has_variables {
            true => self.add_relocated(image, |own, bytes| own.add_buffer(bytes)),
            false => self.add_relocated(image, |own, bytes| own.add(CODE_WINDOW, bytes)),
        };
        let code = base..base + image.bytes.len() as u64;
        let flags = [
            (registers::DX10_CLAMP, 8),
            (registers::IEEE_MODE, 9),
            (registers::FP16_OVERFLOW, 23),
            (registers::FLOAT_MODE, 0),
        ];
        Ok(Launch {
            target,
            code,
            entry: base + entry,
            mode: flags.into_iter().map(|(field, bit)| registers.get(field) << bit).sum(),
            vgprs: registers.vgprs(wave_size).min(target.limits().vgprs),
            shared_vgprs: match target.has(Feature::SHARED_VGPRS) && target.is_wave64() {
                true => registers.get(registers::SHARED_VGPR_BLOCKS) * registers::SHARED_VGPR_STEP,
                false => 0,
            },
            sgprs: (registers.get(registers::SGPR_BLOCKS) + 1) * registers::SGPR_STEP,
            spreads: registers.has(registers::WGP_MODE),
            lds_size: registers.get(registers::LDS_BLOCKS) * registers::LDS_STEP,
            scratch_size: 0,
            user_sgprs: vec![0; registers.get(registers::USER_SGPRS) as usize],
            workgroup_ids: registers::WORKGROUP_ID_ENABLE.map(|field| registers.has(field)),
            workgroup_info: registers.has(registers::WORKGROUP_INFO_ENABLE),
            scratch_offset: registers.has(registers::SCRATCH_ENABLE),
            needs_initial_sgprs: false,
            local_ids: (registers.get(registers::EXTRA_LOCAL_IDS) + 1).min(3),
            workgroup_size: grid.local,
            groups: grid.groups,
            step_limit: 0,
        })
    }

    fn run(self, launch: &Launch) -> Result<Cost, Error> {
        if launch.scratch_size > MAX_SCRATCH
            || launch.lds_size > launch.target.limits().lds_per_workgroup
        {
            return Err(Error::Launch(
                "the launch needs more scratch memory or LDS than there is".into(),
            ));
        }
        if launch.scratch_size > 0 && !launch.scratch_offset {
            return Err(Error::Launch(
                "the code has scratch memory, but does not enable it".into(),
            ));
        }
        Ok(realgar_emu::dispatch(launch, self.memory)?)
    }
}

impl Drop for Uploads<'_> {
    fn drop(&mut self) {
        self.addresses.iter().for_each(|&address| drop(self.memory.free(address)));
    }
}
