//! Alias analysis: whether two accesses can touch the same byte.

use realgar_ir::{Access, Facts, Function, MemoryAccess, Op, Spaces, Type, Value};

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
        use Op::*;
        let (instruction, operands) = (&function[value], function.operands(value));
        let (space, count) = match instruction.op {
            load_buffer | store_buffer | buffer_atomic | buffer_atomic_swap => (Spaces::DEVICE, 5),
            load_global | store_global | global_atomic | global_atomic_swap => (Spaces::DEVICE, 2),
            load_shared | store_shared | shared_atomic | shared_atomic_swap => (Spaces::SHARED, 1),
            load_scratch | store_scratch => (Spaces::PRIVATE, 1),
            _ => return None,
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

    pub fn may_alias(&self, other: &Self) -> bool {
        let either = self.memory.access | other.memory.access;
        if self.space != other.space || either.contains(Access::UNCHANGING) {
            return false;
        }
        let base = |reference: &Self| &reference.address[..reference.address.len() - 1];
        if base(self) != base(other) {
            // Lowering keeps the promise only where the variable has one descriptor.
            return !(self.memory.access & other.memory.access).contains(Access::RESTRICT);
        }
        let is_same_offset = self.address == other.address;
        let starts_within = |inner: &Self, outer: &Self| {
            let extent = u64::from(outer.size) + if is_same_offset { 0 } else { outer.offset.max };
            u64::from(inner.memory.offset.wrapping_sub(outer.memory.offset)) < extent
        };
        starts_within(self, other) || starts_within(other, self)
    }
}
