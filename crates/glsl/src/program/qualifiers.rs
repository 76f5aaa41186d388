//! What qualifiers say of a variable or a member.

use smallvec::SmallVec;
use spirv::ExecutionMode;

use super::{NodeId, Type};
use crate::names::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Local,
    /// A global with no storage qualifier.
    Private,
    In,
    Out,
    Uniform,
    Buffer,
    Shared,
    RayPayload,
    IncomingRayPayload,
    HitAttribute,
    CallableData,
    IncomingCallableData,
    TaskPayload,
    /// By the number of a storage class.
    Intrinsic(u32),
}

bitflags::bitflags! {
    /// The qualifiers that are one word.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const SMOOTH = 1 << 0;
        const FLAT = 1 << 1;
        const NO_PERSPECTIVE = 1 << 2;
        const PER_VERTEX = 1 << 3;
        const CENTROID = 1 << 4;
        const SAMPLE = 1 << 5;
        const PATCH = 1 << 6;
        const PER_PRIMITIVE = 1 << 7;
        const INVARIANT = 1 << 8;
        const PRECISE = 1 << 9;
        const NON_UNIFORM = 1 << 10;
        const CONST = 1 << 11;
        const COHERENT = 1 << 12;
        const VOLATILE = 1 << 13;
        const RESTRICT = 1 << 14;
        const READ_ONLY = 1 << 15;
        const WRITE_ONLY = 1 << 16;
        const NON_TEMPORAL = 1 << 17;
        const NON_PRIVATE = 1 << 18;
        const SUBGROUP_COHERENT = 1 << 19;
        const WORKGROUP_COHERENT = 1 << 20;
        const QUEUE_FAMILY_COHERENT = 1 << 21;
        const DEVICE_COHERENT = 1 << 22;
        const SHADER_CALL_COHERENT = 1 << 23;
        /// Of a parameter that is passed as a pointer, or as a literal word.
        const BY_REFERENCE = 1 << 24;
        const LITERAL = 1 << 25;
        /// Of a built-in function's parameter that takes only a constant.
        const CONSTANT_ARGUMENT = 1 << 26;
        /// Of one that takes a scalar, where the instruction takes a vector of it.
        const SPREAD = 1 << 27;
    }
}

impl Flags {
    pub const INTERPOLATION: Self =
        Self::SMOOTH.union(Self::FLAT).union(Self::NO_PERSPECTIVE).union(Self::PER_VERTEX);
    pub const AUXILIARY: Self = Self::CENTROID.union(Self::SAMPLE).union(Self::PATCH);
    pub const ANY_COHERENT: Self = Self::COHERENT
        .union(Self::SUBGROUP_COHERENT)
        .union(Self::WORKGROUP_COHERENT)
        .union(Self::QUEUE_FAMILY_COHERENT)
        .union(Self::DEVICE_COHERENT)
        .union(Self::SHADER_CALL_COHERENT);
    pub const MEMORY: Self = Self::ANY_COHERENT
        .union(Self::VOLATILE)
        .union(Self::RESTRICT)
        .union(Self::READ_ONLY)
        .union(Self::WRITE_ONLY)
        .union(Self::NON_TEMPORAL)
        .union(Self::NON_PRIVATE);
}

/// What a layout qualifier sets. Words that exclude each other share a key, and differ in value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Location,
    Component,
    Index,
    Binding,
    Set,
    Offset,
    Align,
    /// A [`super::Packing`].
    Packing,
    RowMajor,
    /// An image format of SPIR-V.
    Format,
    PushConstant,
    ShaderRecord,
    BufferReference,
    BufferReferenceAlign,
    ConstantId,
    InputAttachment,
    XfbBuffer,
    XfbOffset,
    XfbStride,
    Stream,
    LocalSize(u8),
    LocalSizeId(u8),
    PrimitiveCulling,
    /// An execution mode; the value is its operand.
    Count(ExecutionMode),
    /// An execution mode with no operand.
    Mode(ExecutionMode),
    /// The values of these are execution modes.
    Primitive,
    Spacing,
    Winding,
    Depth,
    Interlock,
    DerivativeGroup,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout(SmallVec<[(Key, u32); 2]>);

impl Layout {
    pub fn get(&self, key: Key) -> Option<u32> {
        self.0.iter().find(|item| item.0 == key).map(|item| item.1)
    }

    pub fn has(&self, key: Key) -> bool {
        self.get(key).is_some()
    }

    pub fn take(&mut self, key: Key) -> Option<u32> {
        self.0.iter().position(|item| item.0 == key).map(|index| self.0.remove(index).1)
    }

    pub fn set(&mut self, key: Key, value: u32) {
        self.take(key);
        self.0.push((key, value));
    }

    /// Takes from `outer` those of `keys` that it has no value for.
    pub fn inherit(&mut self, outer: &Self, keys: &[Key]) {
        for (key, value) in outer.iter() {
            if keys.contains(&key) && !self.has(key) {
                self.set(key, value);
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, u32)> {
        self.0.iter().copied()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub flags: Flags,
    pub layout: Layout,
    pub decorations: Vec<RawInstruction>,
}

/// An instruction, a type, a decoration or an execution mode, as the shader spells it out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RawInstruction {
    /// The extended instruction set, as a string with its quotes.
    pub set: Option<Name>,
    pub number: u32,
    pub operands: Vec<RawOperand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RawOperand {
    Word(u32),
    Text(Name),
    Constant(NodeId),
    Type(Type),
}
