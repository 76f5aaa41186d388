//! What an OpenCL kernel has beyond a compute shader.

/// Its arguments are the bytes of its one `PUSH` variable.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    pub arguments: Vec<KernelArgument>,
    /// Whether the launch chooses the workgroup's size. Then each side of
    /// [`Shader::workgroup_size`](crate::Shader) is the most invocations that it can have.
    pub is_sized_at_launch: bool,
}

impl Kernel {
    /// The most invocations in a workgroup whose size is left to the launch.
    pub const MAX_INVOCATIONS: u32 = 256;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelArgument {
    pub kind: ArgumentKind,
    pub offset: u32,
    pub size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    Value,
    /// This and the next are 64-bit addresses.
    Global,
    Constant,
    /// The 32-bit address of shared memory that the launch adds.
    Shared,
}
