//! What an instruction holds beside its operands: facts fixed at compile time.

use bitflags::bitflags;

use crate::abi::ArgumentId;
use crate::rays::Table;
use crate::{ImageAccess, IoSlot, Op, Region, Stage, Value, VariableId};

/// The constant part of an instruction. Each operation takes one kind, named in its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    None,
    /// A constant's bits, zero-extended.
    Bits(u64),
    /// On `block`, `if` and `loop`: where the region's `else` and `end` are. Only an `if` has
    /// an `otherwise` that differs from its `end`.
    Extent {
        otherwise: Value,
        end: Value,
        hint: Hint,
    },
    /// The region that an `else`, `end`, `exit` or `continue` belongs to or goes to.
    Target(Region),
    /// On `component`, `parameter` and `result`: the instruction whose `index`th value this is.
    Part {
        owner: Value,
        index: u32,
    },
    /// The variable at the root of a deref, and its one address space.
    Root {
        variable: VariableId,
        space: Spaces,
    },
    /// A member's distance in bytes from the start of its parent.
    Offset(u32),
    /// The bytes from one element to the next, and how many there are (zero if unknown).
    Array {
        stride: u32,
        length: u32,
    },
    /// Where an address may point, and what is known of its low bits.
    Pointer {
        spaces: Spaces,
        alignment: Alignment,
    },
    Spaces(Spaces),
    Memory(MemoryAccess),
    Atomic(AtomicOp, MemoryAccess),
    Barrier(Barrier),
    /// A built-in value, and which of its components.
    System(SystemValue, u8),
    /// A row of the argument table, and the largest value that each of its dwords can have.
    Argument {
        argument: ArgumentId,
        bound: u32,
    },
    /// The operation that combines lanes, and the size of a cluster (at most the subgroup's).
    Reduction {
        op: Op,
        cluster: u8,
    },
    Image(ImageAccess),
    /// An input or an output. A fragment's `load_input` also names one of its primitive's three
    /// vertices, of which the provoking one is first.
    Io {
        slot: IoSlot,
        vertex: u8,
    },
    /// An access to a buffer of records. A typed one has the hardware's number for its format.
    Record {
        format: u8,
        memory: MemoryAccess,
    },
    /// A place in each record of a part of the shader binding table.
    Table {
        table: Table,
        offset: u32,
    },
    /// One channel of what the rasteriser keeps of a primitive's vertices.
    Parameter {
        attribute: u8,
        channel: u8,
    },
    /// The hardware's number for the target, the channels, and whether it is the last of its kind.
    Export {
        target: u8,
        mask: u8,
        done: bool,
        /// Each channel has two 16-bit components.
        packed: bool,
    },
}

impl Attribute {
    pub(crate) fn access(self) -> Option<Access> {
        match self {
            Self::Memory(memory) | Self::Atomic(_, memory) => Some(memory.access),
            Self::Record { memory, .. } => Some(memory.access),
            Self::Image(image) => Some(image.access),
            _ => None,
        }
    }
}

/// The author's wish for a region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Hint {
    #[default]
    None,
    /// Unroll the loop, or flatten the `if`.
    Remove,
    /// Keep the loop or the branch.
    Keep,
}

bitflags! {
    /// A set of address spaces. Ask [`Spaces::may_be`] or [`Spaces::must_be`], not for equality.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Spaces: u16 {
        /// One invocation's own variables.
        const PRIVATE = 1 << 0;
        /// A workgroup's.
        const SHARED = 1 << 1;
        /// Storage buffers.
        const STORAGE = 1 << 2;
        /// Reached by a 64-bit address, which may also point into a storage buffer.
        const GLOBAL = 1 << 3;
        /// Uniform buffers.
        const UNIFORM = 1 << 4;
        const PUSH = 1 << 5;
        /// Tables that are part of the shader.
        const CONSTANT = 1 << 6;
        /// Images, samplers, texel buffers and acceleration structures: no load reaches them.
        const IMAGE = 1 << 7;
    }
}

impl Spaces {
    /// The spaces that nothing writes while a shader runs.
    pub const READ_ONLY: Self = Self::UNIFORM.union(Self::PUSH).union(Self::CONSTANT);
    /// The two ways to reach writable device memory.
    pub const DEVICE: Self = Self::STORAGE.union(Self::GLOBAL);

    pub fn may_be(self, spaces: Self) -> bool {
        self.intersects(spaces)
    }

    pub fn must_be(self, spaces: Self) -> bool {
        spaces.contains(self)
    }
}

bitflags! {
    /// Promises and demands of an access, or of every access to a variable.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Access: u8 {
        /// Nothing writes this memory while the shader runs, so a load may move anywhere that it
        /// is still guarded by the same conditions, and may use the scalar cache.
        const UNCHANGING = 1 << 0;
        /// Goes to memory that the whole device sees, past the nearer caches.
        const COHERENT = 1 << 1;
        /// Never merged, removed, or reordered with another volatile access. Atomic loads and
        /// stores are volatile and coherent.
        const VOLATILE = 1 << 2;
        /// No other binding that makes this promise reaches this memory.
        const RESTRICT = 1 << 3;
        const NON_TEMPORAL = 1 << 4;
        /// The load cannot fault, whatever conditions guard it.
        const SPECULATABLE = 1 << 5;
        /// The access may be out of its buffer's bounds, and is then defined.
        const ROBUST = 1 << 6;
    }
}

/// What is known of an address's low bits: it is `remainder` more than a multiple of `modulus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alignment {
    log2_modulus: u8,
    remainder: u8,
}

impl Alignment {
    const MAX_LOG2: u32 = 8;

    /// A multiple of `bytes`; zero is a multiple of everything.
    pub fn of(bytes: u32) -> Self {
        Self { log2_modulus: bytes.trailing_zeros().min(Self::MAX_LOG2) as u8, remainder: 0 }
    }

    pub fn modulus(self) -> u32 {
        1 << self.log2_modulus
    }

    pub fn remainder(self) -> u32 {
        self.remainder.into()
    }

    /// The largest power of two that is sure to divide the address.
    pub fn bytes(self) -> u32 {
        1 << (self.remainder() | self.modulus()).trailing_zeros()
    }

    /// Of the address `bytes` further on, modulo 2^32.
    pub fn plus(self, bytes: u32) -> Self {
        Self { remainder: (self.remainder().wrapping_add(bytes) % self.modulus()) as u8, ..self }
    }

    /// Of the address an unknown multiple of `stride` further on.
    pub fn plus_multiple_of(self, stride: u32) -> Self {
        let log2_modulus = self.log2_modulus.min(Self::of(stride).log2_modulus);
        Self { log2_modulus, remainder: 0 }.plus(self.remainder())
    }
}

/// How a load, store or atomic reaches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryAccess {
    /// Bytes added to the address that the operands give. Zero on a deref. In a buffer, in
    /// shared memory and in scratch memory, the sum is taken modulo 2^32.
    pub offset: u32,
    /// Of the whole address, `offset` included.
    pub alignment: Alignment,
    pub access: Access,
}

impl MemoryAccess {
    pub fn new(alignment: Alignment, access: Access) -> Self {
        Self { offset: 0, alignment, access }
    }
}

/// What an atomic does to memory. Each gives the old value, and orders nothing by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    IAdd,
    And,
    Or,
    Xor,
    IMin,
    UMin,
    IMax,
    UMax,
    Exchange,
    FAdd,
    FMin,
    FMax,
    /// For the `*_atomic_swap` operations: compares bits.
    CompareSwap,
    /// Likewise, but compares as floats: -0 equals +0, and NaN equals nothing.
    FCompareSwap,
}

impl AtomicOp {
    /// What combines the old value with the operand, or compares the two. An exchange has none.
    pub fn arithmetic(self) -> Option<Op> {
        Some(match self {
            Self::Exchange => return None,
            Self::CompareSwap => Op::ieq,
            Self::FCompareSwap => Op::feq,
            Self::IAdd => Op::iadd,
            Self::And => Op::iand,
            Self::Or => Op::ior,
            Self::Xor => Op::ixor,
            Self::IMin => Op::imin,
            Self::UMin => Op::umin,
            Self::IMax => Op::imax,
            Self::UMax => Op::umax,
            Self::FAdd => Op::fadd,
            Self::FMin => Op::fmin,
            Self::FMax => Op::fmax,
        })
    }
}

/// A set of invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Invocation,
    Subgroup,
    Workgroup,
    Device,
}

/// A control barrier, a memory barrier, or both: release, then wait, then acquire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Barrier {
    /// Who waits for each other; `Invocation` for no control barrier.
    pub execution: Scope,
    /// To whom accesses are ordered.
    pub memory: Scope,
    /// Which accesses are ordered.
    pub spaces: Spaces,
    pub acquire: bool,
    pub release: bool,
}

/// A 32-bit value that the launch decides. Other built-ins are computed from these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SystemValue {
    /// Three components.
    LocalInvocationId,
    /// Invocations fill subgroups in the order of this index.
    LocalInvocationIndex,
    /// Three components.
    WorkgroupId,
    /// Three components.
    WorkgroupCount,
    SubgroupId,
    /// Three components. This and the next two are only in a kernel.
    WorkgroupSize,
    /// What is added to global ids: the low and the high half, for each axis in turn.
    GlobalOffset,
    /// How many axes the launch has.
    Dimensions,
    /// With the draw's base added. Likewise the instance.
    VertexIndex,
    InstanceIndex,
    BaseVertex,
    BaseInstance,
    DrawIndex,
    ViewIndex,
    /// Four floats: x and y in pixels, depth, and the clip-space w (not its reciprocal).
    FragmentPosition,
    /// One or zero.
    FrontFacing,
    SampleId,
    /// The samples that the invocation stands for. None in a lane that starts as a helper.
    Coverage,
    /// Each has two floats, `i` and `j`: the weights of the second and the third vertex.
    PerspectiveCenter,
    PerspectiveCentroid,
    PerspectiveSample,
    LinearCenter,
    LinearCentroid,
    LinearSample,
    /// Three components. Likewise the size.
    LaunchId,
    LaunchSize,
    /// The handle of the traversal shader.
    Traversal,
    /// How deep traces may nest.
    RecursionLimit,
    /// The operands of the `call` that started the shader. The last has two components.
    Payload,
    Ray,
    ShaderRecord,
}

impl SystemValue {
    pub const WEIGHTS: [Self; 6] = [
        Self::PerspectiveCenter,
        Self::PerspectiveCentroid,
        Self::PerspectiveSample,
        Self::LinearCenter,
        Self::LinearCentroid,
        Self::LinearSample,
    ];

    pub fn components(self) -> u8 {
        match self {
            Self::FragmentPosition => 4,
            Self::LocalInvocationId | Self::WorkgroupId | Self::WorkgroupCount => 3,
            Self::LaunchId | Self::LaunchSize | Self::WorkgroupSize => 3,
            Self::GlobalOffset => 6,
            Self::ShaderRecord => 2,
            _ if Self::WEIGHTS.contains(&self) => 2,
            _ => 1,
        }
    }

    pub fn exists_in(self, stage: Stage) -> bool {
        use SystemValue::*;
        match self {
            LocalInvocationId | LocalInvocationIndex | WorkgroupId | WorkgroupCount
            | SubgroupId | WorkgroupSize | GlobalOffset | Dimensions => stage == Stage::Compute,
            VertexIndex | InstanceIndex | BaseVertex | BaseInstance | DrawIndex => {
                stage == Stage::Vertex
            }
            ViewIndex => stage.is_graphics(),
            LaunchId | LaunchSize | Traversal | RecursionLimit | Payload | Ray | ShaderRecord => {
                stage.is_ray_tracing()
            }
            _ => stage == Stage::Fragment,
        }
    }

    pub fn is_of_kernel(self) -> bool {
        matches!(self, Self::WorkgroupSize | Self::GlobalOffset | Self::Dimensions)
    }

    /// Whether it can differ between the lanes of a subgroup.
    pub fn is_divergent(self) -> bool {
        use SystemValue::*;
        let is_of_draw = matches!(self, BaseVertex | BaseInstance | DrawIndex | ViewIndex);
        let is_of_trace = matches!(self, LaunchSize | Traversal | RecursionLimit);
        !is_of_draw
            && !is_of_trace
            && !self.is_of_kernel()
            && !matches!(self, WorkgroupId | WorkgroupCount | SubgroupId)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alignment_follows_members_and_elements() {
        let member = Alignment::of(16).plus(20);
        assert_eq!((member.modulus(), member.remainder(), member.bytes()), (16, 4, 4));
        assert_eq!(member.plus(12).bytes(), 16);
        let element = member.plus(2).plus_multiple_of(12);
        assert_eq!((element.modulus(), element.remainder()), (4, 2));
    }
}
