//! The *generic* form of an address: 64 bits, of which the top two name its space.
//!
//! A global address is as it was. Its top bits are equal, since addresses are extended with their
//! sign. A shared or private one is added, with its sign, to a tag. Null is zero in every space.

use crate::{Alignment, Attribute, Builder, Op, Spaces, Type, Value};

const TAG_SHIFT: u32 = 62;
const TAGS: [(Spaces, u64); 2] = [(Spaces::SHARED, 0b01), (Spaces::PRIVATE, 0b10)];

/// What is added to an address of one space.
pub fn tag(space: Spaces) -> u64 {
    TAGS.iter().find(|row| row.0 == space).map_or(0, |row| row.1 << TAG_SHIFT)
}

pub fn space_of(address: u64) -> Spaces {
    TAGS.iter().find(|row| row.1 == address >> TAG_SHIFT).map_or(Spaces::GLOBAL, |row| row.0)
}

impl Spaces {
    /// All that a generic address can be in.
    pub const GENERIC: Self = Self::LOCAL.union(Self::GLOBAL);
    /// Those whose own addresses have 32 bits.
    pub const LOCAL: Self = Self::SHARED.union(Self::PRIVATE);

    /// The spaces as an address names them.
    pub fn generic(self) -> Self {
        let is_global = !(self - Self::LOCAL).is_empty();
        self & Self::LOCAL | if is_global { Self::GLOBAL } else { Self::empty() }
    }
}

impl Builder {
    pub fn deref_cast(&mut self, address: Value, spaces: Spaces) -> Value {
        let pointer = Attribute::Pointer { spaces, alignment: Alignment::of(1) };
        self.emit(Op::deref_cast, Type::Deref, &[address], pointer)
    }

    pub fn deref_address(&mut self, ty: Type, place: Value) -> Value {
        self.emit(Op::deref_address, ty, &[place], Attribute::None)
    }

    pub fn deref_mode_is(&mut self, place: Value, spaces: Spaces) -> Value {
        self.emit(Op::deref_mode_is, Type::B1, &[place], Attribute::Spaces(spaces))
    }

    /// The generic form of a shared or private address.
    pub fn tagged(&mut self, address: Value, space: Spaces) -> Value {
        let wide = self.sext(Type::B64, address);
        self.with_constant(Op::iadd, wide, tag(space))
    }

    /// Whether a generic address is in a space that is shared or private.
    pub fn has_tag(&mut self, address: Value, space: Spaces) -> Value {
        let high = self.high_half(Type::B32, address);
        let own = self.with_constant(Op::ushr, high, (TAG_SHIFT - u32::BITS).into());
        self.with_constant(Op::ieq, own, tag(space) >> TAG_SHIFT)
    }
}
