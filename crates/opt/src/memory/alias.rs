//! Alias analysis: whether two accesses can touch the same byte.

use realgar_ir::{Access, Addressing, Facts, Function, MemoryAccess, Spaces, Type, Value};

/// What an access with an explicit address touches.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    pub space: Spaces,
    /// The operands that give its address. The last is an offset of 32 bits.
    pub address: &'a [Value],
    pub memory: MemoryAccess,
    /// Of each value.
    pub ty: Type,
    pub size: u32,
    /// Of the offset operand.
    offset: Facts,
}

impl<'a> Reference<'a> {
    pub fn of(function: &'a Function, value: Value) -> Option<Self> {
        let (instruction, operands) = (&function[value], function.operands(value));
        let (space, count) = match instruction.op.addressing()? {
            kind @ (Addressing::Buffer | Addressing::Global) => (Spaces::DEVICE, kind.operands()),
            kind @ Addressing::Shared => (Spaces::SHARED, kind.operands()),
            kind @ Addressing::Scratch => (Spaces::PRIVATE, kind.operands()),
        };
        let (address, data) = operands.split_at(count);
        let (ty, count) = match instruction.ty {
            Type::Void => (function[data[0]].ty, data.len()),
            ty => (ty, function.results(value).len()),
        };

        Some(Self {
            space,
            address,
            memory: instruction.memory()?,
            ty,
            size: ty.bytes() * count as u32,
            offset: function.facts(address[address.len() - 1]),
        })
    }

    /// The scalar `index` of this access, alone.
    pub fn scalar(&self, index: usize) -> Self {
        let bytes = index as u32 * self.ty.bytes();
        let memory = MemoryAccess {
            offset: self.memory.offset.wrapping_add(bytes),
            alignment: self.memory.alignment.plus(bytes),
            ..self.memory
        };
        Self { memory, size: self.ty.bytes(), ..*self }
    }

    /// Whether its whole offset, modulo 2^32, can be zero.
    pub fn may_be_first(&self) -> bool {
        let operand = u64::from(self.memory.offset.wrapping_neg());
        operand <= self.offset.max && operand & !self.offset.possible_bits == 0
    }

    pub fn has_base_of(&self, other: &Self) -> bool {
        self.space == other.space && self.address == other.address
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.memory.offset, self.size) == (other.memory.offset, other.size)
            && self.has_base_of(other)
    }

    /// The address, less its offset.
    fn object(&self) -> &[Value] {
        &self.address[..self.address.len() - 1]
    }

    /// Whether the two could alias at some offsets.
    pub fn may_share_memory(&self, other: &Self) -> bool {
        let (own, theirs) = (self.memory.access, other.memory.access);
        // Lowering keeps the promise of `RESTRICT` only where the variable has one descriptor.
        self.space == other.space
            && !(own | theirs).contains(Access::UNCHANGING)
            && (!(own & theirs).contains(Access::RESTRICT) || self.object() == other.object())
    }

    pub fn may_alias(&self, other: &Self) -> bool {
        self.may_share_memory(other) && (self.object() != other.object() || self.may_overlap(other))
    }

    fn may_overlap(&self, other: &Self) -> bool {
        let is_same_offset = self.address == other.address;
        let starts_within = |inner: &Self, outer: &Self| {
            let extent = u64::from(outer.size) + if is_same_offset { 0 } else { outer.offset.max };
            u64::from(inner.memory.offset.wrapping_sub(outer.memory.offset)) < extent
        };
        starts_within(self, other) || starts_within(other, self)
    }
}
