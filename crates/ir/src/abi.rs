//! The contract between lowered code and whoever launches it.
//!
//! The *argument table* says which registers hold what when a wave starts. Lowering writes it and
//! reads it with `load_scalar_arg` and `load_vector_arg`; code generation sees only register
//! numbers; a driver fills the registers.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::IoSlot;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Abi {
    /// Descriptor sets and push constants, as a Vulkan driver passes them.
    #[default]
    Vulkan,
    /// Kernel arguments in memory, as HIP and ROCr pass them.
    Hsa,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArgumentId(u32);
entity_impl!(ArgumentId, "arg");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterFile {
    Scalar,
    Vector,
}

/// What an argument's registers hold. A *short address* is the low half of an address whose high
/// half is [`Interface::address_high`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// The short address of a descriptor set.
    DescriptorSet(u32),
    /// The short address of an array, indexed by set, of the sets' short addresses.
    SetTable,
    /// The short address of the push constants.
    PushConstants,
    /// The push constants from this dword on, as many as the argument has registers.
    InlinePushConstants(u32),
    /// Three dwords.
    WorkgroupCount,
    /// The 64-bit address of the kernel arguments.
    KernelArguments,
    /// User registers that nothing reads.
    Padding,
    /// The descriptor of the attribute ring.
    AttributeRing,
    /// One of [`Interface::vertex_descriptors`].
    VertexBuffer(u32),
    /// The short address of all of those.
    VertexBufferTable,
    BaseVertex,
    BaseInstance,
    DrawIndex,
    ViewIndex,
    /// The short address of what a ray-tracing pipeline is launched with.
    RayLaunch,
    /// The [handle](crate::rays::handle) that the wave is running.
    Turn,
    /// The handle that each lane waits for, or zero once it has finished.
    NextHandle,
    /// Where the frame of the shader that each lane calls, or returns from, is in scratch memory.
    Stack,
    /// The four dwords that follow the handle among a `call`'s operands.
    CallOperands,
    /// Where scratch memory is, if the hardware does not set that up: a 64-bit address, or with no
    /// scratch instructions the start of a swizzled buffer's descriptor.
    ScratchBase,
    /// From the hardware, like all that follow: where the wave's part of scratch memory starts.
    ScratchOffset,
    /// For one axis.
    WorkgroupId(u8),
    /// 16 bits each.
    WorkgroupIdsYz,
    /// The wave's number in its workgroup, among other fields.
    WorkgroupInfo,
    /// The local invocation id for this many axes, 10 bits each.
    PackedLocalIds(u8),
    /// For one axis.
    LocalId(u8),
    /// The vertices and primitives of a primitive shader's whole group.
    GroupInfo,
    /// The wave's vertices and primitives, a byte each, and its number in its group.
    WaveInfo,
    /// Where the group's part of the attribute ring is.
    RingOffset,
    /// A primitive's vertices, as they are exported.
    Primitive,
    PrimitiveId,
    /// Without the draw's base. Likewise the instance.
    VertexId,
    InstanceId,
    /// Which quads start a primitive, and where their parameters are.
    PrimitiveMask,
    Pixel(PixelInput),
}

/// What the rasteriser can put in VGPRs, in their order. Each is its bit of `SPI_PS_INPUT_ENA`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PixelInput {
    PerspectiveSample = 0,
    PerspectiveCenter = 1,
    PerspectiveCentroid = 2,
    LinearSample = 4,
    LinearCenter = 5,
    LinearCentroid = 6,
    X = 8,
    Y = 9,
    Z = 10,
    W = 11,
    /// Positive or negative, as a float.
    FrontFace = 12,
    /// The sample and the layer, among other fields.
    Ancillary = 13,
    Coverage = 14,
}

impl PixelInput {
    pub const ALL: [Self; 13] = {
        use PixelInput::*;
        [
            PerspectiveSample,
            PerspectiveCenter,
            PerspectiveCentroid,
            LinearSample,
            LinearCenter,
            LinearCentroid,
            X,
            Y,
            Z,
            W,
            FrontFace,
            Ancillary,
            Coverage,
        ]
    };
}

impl Content {
    /// Whether the driver writes it, in a user register, rather than the hardware.
    pub fn is_user_data(self) -> bool {
        use Content::*;
        !matches!(
            self,
            ScratchOffset
                | WorkgroupId(_)
                | WorkgroupIdsYz
                | LocalId(_)
                | GroupInfo
                | WorkgroupInfo
                | PackedLocalIds(_)
                | WaveInfo
                | RingOffset
                | Primitive
                | PrimitiveId
                | VertexId
                | InstanceId
                | PrimitiveMask
                | Pixel(_)
                | NextHandle
                | Stack
                | CallOperands
        )
    }
}

/// A row of the argument table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    pub content: Content,
    pub file: RegisterFile,
    /// The first of its registers.
    pub register: u32,
    pub dwords: u32,
}

impl Argument {
    /// Scalar registers from this one on are those of the trap handler.
    pub const FIRST_TRAP_REGISTER: u32 = 108;

    pub fn is_in_trap_register(&self) -> bool {
        self.file == RegisterFile::Scalar && self.register >= Self::FIRST_TRAP_REGISTER
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DescriptorKind {
    StorageBuffer,
    UniformBuffer,
    Sampler,
    SampledImage,
    /// One variable that serves as the image and as the sampler.
    CombinedImageSampler,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    InputAttachment,
    AccelerationStructure,
}

/// Where the shader looks for one binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BindingLayout {
    pub set: u32,
    pub binding: u32,
    pub kind: DescriptorKind,
    pub count: u32,
    /// In bytes, from the start of its set, or of the kernel arguments. There a buffer is a
    /// 64-bit address and a 64-bit size.
    pub offset: u32,
    /// The bytes from one element of an array to the next.
    pub stride: u32,
}

impl BindingLayout {
    /// The offset that follows its last descriptor.
    pub fn end(&self) -> u32 {
        self.offset + self.count * self.stride
    }
}

/// The arguments that an HSA runtime adds to a kernel's own.
pub mod hidden {
    /// One, or one for each axis. Its offset is from the first of them all.
    #[derive(Clone, Copy)]
    pub struct Argument {
        pub name: &'static str,
        pub offset: u32,
        pub size: u32,
        pub has_axes: bool,
    }

    const fn along_axes(name: &'static str, offset: u32, size: u32) -> Argument {
        Argument { name, offset, size, has_axes: true }
    }

    pub const BLOCK_COUNT: Argument = along_axes("hidden_block_count", 0, 4);
    pub const GROUP_SIZE: Argument = along_axes("hidden_group_size", 12, 2);
    pub const GLOBAL_OFFSET: Argument = along_axes("hidden_global_offset", 40, 8);
    pub const DIMENSIONS: Argument =
        Argument { name: "hidden_grid_dims", offset: 64, size: 2, has_axes: false };
    pub const ALL: [Argument; 4] = [BLOCK_COUNT, GROUP_SIZE, GLOBAL_OFFSET, DIMENSIONS];
}

/// The descriptor of a vertex buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexDescriptor {
    pub binding: u32,
    /// An element is in bounds if this many of its bytes are.
    pub extent: u32,
}

/// The form in which components pass between a shader and the fixed functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// This and the next three are of a fragment's inputs.
    Flat,
    PerVertex,
    Blended,
    Blended16,
    /// A dword for each component that is named, from the last letter.
    R32,
    Gr32,
    Ar32,
    Abgr32,
    /// Two components in each dword.
    Float16,
    Unorm16,
    Snorm16,
    Uint16,
    Sint16,
}

impl Packing {
    pub fn has_pairs(self) -> bool {
        matches!(self, Self::Float16 | Self::Unorm16 | Self::Snorm16 | Self::Uint16 | Self::Sint16)
    }
}

/// Components of one location that pass together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub first: IoSlot,
    /// Which of those from the first on are written, or read.
    pub mask: u8,
    pub packing: Packing,
}

/// All that a launch must know of a lowered shader, but for its registers and its code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interface {
    pub abi: Abi,
    pub arguments: PrimaryMap<ArgumentId, Argument>,
    /// In order of set and then binding.
    pub bindings: Vec<BindingLayout>,
    pub vertex_descriptors: Vec<VertexDescriptor>,
    /// By number: what a vertex shader passes on, or a fragment shader loads.
    pub parameters: Vec<Transfer>,
    /// What is exported, in order.
    pub exports: Vec<Transfer>,
    pub address_high: u32,
    pub push_constant_size: u32,
    /// Where the push constants start among the kernel arguments.
    pub push_constant_offset: u32,
    /// Where HSA's hidden arguments start among the kernel arguments, if the shader reads any.
    pub hidden_argument_offset: Option<u32>,
    /// Bytes for each workgroup.
    pub shared_size: u32,
    /// Bytes for each invocation, before any spilling.
    pub scratch_size: u32,
    /// Bytes of a ray-tracing shader's frame on the stack, which follows the scratch memory.
    pub stack_size: u32,
    /// What `constant_data_address` points to.
    pub constant_data: Vec<u8>,
}

impl Interface {
    /// Of `constant_data`. It is that of the code.
    pub const DATA_ALIGNMENT: u32 = 256;
    /// Adds an argument in the next free registers of its file.
    pub fn add_argument(
        &mut self,
        content: Content,
        file: RegisterFile,
        dwords: u32,
    ) -> ArgumentId {
        let register = self.registers(file);
        self.arguments.push(Argument { content, file, register, dwords })
    }

    pub fn find_argument(&self, content: Content) -> Option<ArgumentId> {
        self.arguments.iter().find(|(_, argument)| argument.content == content).map(|(id, _)| id)
    }

    /// Whether it is a vertex shader that gets counts of vertices and primitives in place of EXEC.
    pub fn is_primitive_shader(&self) -> bool {
        self.find_argument(Content::WaveInfo).is_some()
    }

    /// How many ordinary registers of a file the arguments take.
    pub fn registers(&self, file: RegisterFile) -> u32 {
        let arguments =
            self.arguments.values().filter(|it| it.file == file && !it.is_in_trap_register());
        arguments.map(|argument| argument.register + argument.dwords).max().unwrap_or(0)
    }
}
