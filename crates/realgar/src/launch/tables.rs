//! The rows of a launch's tables.
//!
//! The C header declares these very types. So a new field or variant goes last.

/// What starts a shader's waves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum Kind {
    /// A dispatch.
    Compute,
    /// The hardware's vertex stage.
    LegacyVertex,
    /// The primitive stage (NGG), in its pass-through mode. The code sends `GS_ALLOC_REQ`.
    Primitive,
    /// Likewise, but the code sends no message.
    SilentPrimitive,
    /// The rasteriser.
    Fragment,
    /// A dispatch, which runs a whole ray-tracing pipeline.
    RayLaunch,
    /// A jump from another shader of a ray-tracing pipeline.
    RayCalled,
}

/// What some registers hold when a wave starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(C)]
pub struct Argument {
    /// What they hold.
    pub content: Content,
    /// Which one of those, where the content says so; otherwise zero.
    pub index: u32,
    /// Which registers they are among.
    pub file: RegisterFile,
    /// The number of the first. From 108 on, an SGPR is a trap register.
    pub first_register: u32,
    /// How many.
    pub dwords: u32,
    /// Whether the driver writes them, as user data.
    pub is_user_data: bool,
}

/// A kind of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum RegisterFile {
    /// One value for the wave.
    Sgpr,
    /// One for each lane.
    Vgpr,
}

/// What an argument holds. The hardware writes those that are not user data. A short address is
/// the low half of one whose high half is the launch's `address_high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum Content {
    /// Any value.
    Padding,
    /// The short address of set `index`.
    DescriptorSet,
    /// The short address of an array, indexed by set, of the sets' short addresses.
    SetTable,
    /// The short address of the push constants.
    PushConstants,
    /// The push constants from dword `index` on.
    InlinePushConstants,
    /// The workgroups of the dispatch, along X, Y and Z.
    WorkgroupCount,
    /// The address of an HSA kernel's arguments.
    KernelArguments,
    /// The address of scratch memory, or on gfx8 the start of a descriptor of it.
    ScratchBase,
    /// The descriptor of the attribute ring.
    AttributeRing,
    /// Vertex descriptor `index`.
    VertexBuffer,
    /// The short address of all the vertex descriptors.
    VertexBufferTable,
    /// The draw's first vertex, or what it adds to indices.
    BaseVertex,
    /// The draw's first instance.
    BaseInstance,
    /// The draw's number in a multi-draw.
    DrawIndex,
    /// The view that is being drawn.
    ViewIndex,
    /// The short address of the table that a ray-tracing pipeline is launched with.
    RayLaunch,
    /// The handle that the wave is running. This and the next three pass from one ray-tracing
    /// shader to another, and may start with any value.
    Turn,
    /// The handle that each lane waits for.
    NextHandle,
    /// Where each lane's frame is.
    Stack,
    /// What a call passes.
    CallOperands,
    /// Where the wave's scratch memory starts.
    ScratchOffset,
    /// The workgroup's id along axis `index`.
    WorkgroupId,
    /// Its ids along Y and Z, 16 bits each.
    WorkgroupIdsYz,
    /// The wave's number in its workgroup, among other fields.
    WorkgroupInfo,
    /// The invocation's id along axis `index`.
    LocalId,
    /// Its ids along `index` axes, 10 bits each.
    PackedLocalIds,
    /// The vertices and primitives of a primitive shader's group.
    GroupInfo,
    /// Those of the wave, and its number in the group.
    WaveInfo,
    /// Where the group's part of the attribute ring is.
    RingOffset,
    /// A primitive's vertices.
    Primitive,
    /// The primitive's number in the instance.
    PrimitiveId,
    /// Without the draw's base.
    VertexId,
    /// Without the draw's base.
    InstanceId,
    /// Which quads start a primitive, and where their parameters are.
    PrimitiveMask,
    /// What bit `index` of `SPI_PS_INPUT_ENA` asks for.
    PixelInput,
}

/// Where the descriptors of one binding lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(C)]
pub struct Binding {
    /// Below 32.
    pub set: u32,
    /// Its number in the set.
    pub binding: u32,
    /// What it holds.
    pub kind: crate::DescriptorKind,
    /// How many descriptors.
    pub count: u32,
    /// Bytes from the start of the set, or of an HSA kernel's arguments.
    pub offset: u32,
    /// Bytes from one descriptor to the next.
    pub stride: u32,
}

/// A descriptor of a vertex buffer. It has the binding's stride, and is checked by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(C)]
pub struct VertexDescriptor {
    /// The binding of vertex input.
    pub binding: u32,
    /// It counts the elements that have this many bytes in the buffer.
    pub extent: u32,
}

/// Components of one location that pass together between a shader and the fixed functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(C)]
pub struct Transfer {
    /// Whose components they are.
    pub location: Location,
    /// Of a numbered location; otherwise zero.
    pub number: u8,
    /// Where in the location they start.
    pub first_component: u8,
    /// Which of those from the first on are written, or read.
    pub mask: u8,
    /// The form that they pass in.
    pub packing: Packing,
}

/// An input or an output: one that the shader numbers, or a built-in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
#[allow(missing_docs)]
pub enum Location {
    Numbered,
    /// The second source of dual-source blending.
    SecondColor,
    Position,
    PointSize,
    ClipDistance,
    CullDistance,
    Layer,
    Viewport,
    PrimitiveId,
    PointCoord,
    Depth,
    Stencil,
    SampleMask,
}

/// How an export is packed, by its `SPI_SHADER_COL_FORMAT`; or, from 16, how a parameter is
/// prepared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
#[allow(missing_docs)]
pub enum Packing {
    R32 = 1,
    Gr32 = 2,
    Ar32 = 3,
    Float16 = 4,
    Unorm16 = 5,
    Snorm16 = 6,
    Uint16 = 7,
    Sint16 = 8,
    Abgr32 = 9,
    Flat = 16,
    PerVertex = 17,
    Blended = 18,
    Blended16 = 19,
}

/// What a fragment shader declares or does, which bears on how the driver sets up its tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
#[allow(missing_docs)]
pub enum Mode {
    EarlyTests,
    EarlyAndLateTests,
    PostDepthCoverage,
    PerSample,
    OriginLowerLeft,
    IntegerCenter,
    DepthGreater,
    DepthLess,
    DepthUnchanged,
    Discards,
    WritesMemory,
}
