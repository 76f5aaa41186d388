//! A shader: its code, its variables, and what is known of its launch.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::abi::{DescriptorKind, Interface};
use crate::float::FloatModes;
use crate::{Access, FragmentModes, Function, IoDeclaration, Kernel, Spaces, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Compute,
    Vertex,
    Fragment,
    RayGeneration,
    AnyHit,
    ClosestHit,
    Miss,
    Intersection,
    Callable,
    /// What the hardware starts a ray-tracing pipeline with. realgar writes it, and the next too.
    RayLaunch,
    /// What is called to trace a ray.
    Traversal,
}

impl Stage {
    pub fn is_graphics(self) -> bool {
        matches!(self, Self::Vertex | Self::Fragment)
    }

    pub fn is_ray_tracing(self) -> bool {
        self != Self::Compute && !self.is_graphics()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(u32);
entity_impl!(VariableId, "@");

/// Where a variable's descriptors are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    /// How many descriptors; zero for an array of unknown size.
    pub count: u32,
}

/// A named piece of memory. It has no type: derefs into it carry byte offsets and strides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: Option<String>,
    /// Just one.
    pub space: Spaces,
    /// In bytes, without any unsized array at its end.
    pub size: u32,
    pub alignment: u32,
    /// Holds for every access; the accesses repeat it.
    pub access: Access,
    /// Of a buffer, an image or a sampler. Several variables may share one.
    pub binding: Option<Binding>,
    /// What an `IMAGE` variable is.
    pub opaque: Option<DescriptorKind>,
    /// A shared variable that starts at the same address as all others so marked.
    pub overlaid: bool,
    /// The first bytes of a `CONSTANT` or `GLOBAL` variable. Others are initialised by stores.
    pub contents: Vec<u8>,
}

impl Variable {
    pub fn new(space: Spaces, size: u32, alignment: u32) -> Self {
        Self {
            name: None,
            space,
            size,
            alignment,
            access: Access::empty(),
            binding: None,
            opaque: None,
            overlaid: false,
            contents: Vec::new(),
        }
    }

    pub fn descriptor_kind(&self) -> Option<DescriptorKind> {
        match self.space {
            Spaces::STORAGE => Some(DescriptorKind::StorageBuffer),
            Spaces::UNIFORM => Some(DescriptorKind::UniformBuffer),
            _ => self.opaque,
        }
    }
}

/// One entry point, with everything that it calls inlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    pub name: String,
    pub stage: Stage,
    pub workgroup_size: [u32; 3],
    /// A power of two, at most 64.
    pub subgroup_size: u32,
    pub float_modes: FloatModes,
    pub fragment_modes: FragmentModes,
    pub kernel: Option<Kernel>,
    /// Numbered ones as they are declared, and the built-in ones that are used. In order of slot.
    pub inputs: Vec<IoDeclaration>,
    pub outputs: Vec<IoDeclaration>,
    /// What the module declares, used or not, since descriptor layouts depend on it.
    pub variables: PrimaryMap<VariableId, Variable>,
    pub source_files: Vec<String>,
    /// How it is launched. Lowering decides this; until then it is empty.
    pub interface: Interface,
    pub body: Function,
}

impl Shader {
    /// A compute shader of one invocation, with no variables and no code yet.
    pub fn new(name: impl Into<String>, subgroup_size: u32) -> Self {
        Self {
            name: name.into(),
            stage: Stage::Compute,
            workgroup_size: [1; 3],
            subgroup_size,
            float_modes: FloatModes::default(),
            fragment_modes: FragmentModes::empty(),
            kernel: None,
            inputs: Vec::new(),
            outputs: Vec::new(),
            variables: PrimaryMap::new(),
            source_files: Vec::new(),
            interface: Interface::default(),
            body: Function::default(),
        }
    }

    pub fn is_sized_at_launch(&self) -> bool {
        self.kernel.as_ref().is_some_and(|kernel| kernel.is_sized_at_launch)
    }

    /// The most invocations in a workgroup, or in a subgroup where there are no workgroups.
    pub fn invocations(&self) -> u32 {
        match self.stage {
            Stage::Compute if self.is_sized_at_launch() => self.workgroup_size[0],
            Stage::Compute => self.workgroup_size.iter().product(),
            _ => self.subgroup_size,
        }
    }

    /// The type with a bit for each lane of a subgroup.
    pub fn mask_type(&self) -> Type {
        if self.subgroup_size > 32 { Type::B64 } else { Type::B32 }
    }
}
