//! The contract between lowered code and whoever launches it.
//!
//! The *argument table* says which registers hold what when a wave starts. Lowering writes it and
//! reads it with `load_scalar_arg` and `load_vector_arg`; code generation sees only register
//! numbers; a driver fills the registers.

use cranelift_entity::{PrimaryMap, entity_impl};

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
    /// From the hardware, for one axis.
    WorkgroupId(u8),
    /// From the hardware: the wave's number in its workgroup, among other fields.
    WorkgroupInfo,
    /// From the hardware: the local invocation id for this many axes, 10 bits each.
    PackedLocalIds(u8),
}

impl Content {
    /// Whether the driver writes it, in a user register, rather than the hardware.
    pub fn is_user_data(self) -> bool {
        !matches!(self, Self::WorkgroupId(_) | Self::WorkgroupInfo | Self::PackedLocalIds(_))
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

/// All that a launch must know of a lowered shader, but for its registers and its code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interface {
    pub abi: Abi,
    pub arguments: PrimaryMap<ArgumentId, Argument>,
    /// In order of set and then binding.
    pub bindings: Vec<BindingLayout>,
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
    /// What `constant_data_address` points to.
    pub constant_data: Vec<u8>,
}

impl Interface {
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

    /// How many registers of a file the arguments take.
    pub fn registers(&self, file: RegisterFile) -> u32 {
        let arguments = self.arguments.values().filter(|argument| argument.file == file);
        arguments.map(|argument| argument.register + argument.dwords).max().unwrap_or(0)
    }
}
