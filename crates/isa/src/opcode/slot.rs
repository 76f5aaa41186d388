//! What each definition and operand of an opcode may hold.

use crate::Target;

/// The width of a definition or operand, and how it reads a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `B` types are plain bits or unsigned integers.
    B16,
    I16,
    F16,
    Bf16,
    B32,
    I32,
    F32,
    PackedB16,
    PackedF16,
    PackedBf16,
    B64,
    I64,
    F64,
    B96,
    B128,
    B160,
    B192,
    B224,
    B256,
    B288,
    B320,
    B352,
    B384,
    B512,
    /// One bit for each lane of the wave.
    Mask,
    /// The vector address of a memory instruction: one or two dwords, by its addressing mode.
    Address,
    /// The data of an image instruction, as long as its modifiers say.
    Texel,
    /// The address of an image instruction, likewise.
    Place,
}

impl Type {
    pub const fn is_16_bit(self) -> bool {
        matches!(self, Self::B16 | Self::I16 | Self::F16 | Self::Bf16)
    }

    pub const fn is_64_bit(self) -> bool {
        matches!(self, Self::B64 | Self::I64 | Self::F64)
    }

    pub const fn is_float(self) -> bool {
        use Type::*;
        matches!(self, F16 | Bf16 | F32 | F64 | PackedF16 | PackedBf16)
    }

    /// Gives a lane mask the width that it has on `target`.
    #[inline]
    pub fn resolve(self, target: Target) -> Self {
        match self {
            Self::Mask if target.is_wave64() => Self::B64,
            Self::Mask => Self::B32,
            _ => self,
        }
    }

    /// Plain bits in `dwords` registers, from 1 to 12.
    pub(crate) const fn of_dwords(dwords: u32) -> Self {
        use Type::*;
        [B32, B64, B96, B128, B160, B192, B224, B256, B288, B320, B352, B384][dwords as usize - 1]
    }

    /// How many registers it touches. Where that varies, it is the most it can.
    #[inline]
    pub const fn dwords(self) -> u32 {
        match self {
            Self::B64 | Self::I64 | Self::F64 | Self::Mask | Self::Address => 2,
            Self::B96 => 3,
            Self::B128 => 4,
            Self::B160 | Self::Texel => 5,
            Self::B192 => 6,
            Self::B224 => 7,
            Self::B256 => 8,
            Self::B288 => 9,
            Self::B320 => 10,
            Self::B352 => 11,
            Self::B384 | Self::Place => 12,
            Self::B512 => 16,
            _ => 1,
        }
    }
}

/// Where a definition or operand may live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// Any register or constant.
    Any,
    Vgpr,
    /// A scalar register or a constant.
    Scalar,
    /// A scalar register.
    Sgpr,
    /// VCC, which the encoding implies.
    Vcc,
    /// A constant, which always takes the literal.
    Literal,
    VgprOrOff,
    SgprOrOff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub ty: Type,
    pub class: Class,
}

impl Slot {
    /// The same slot as a definition, which is always [`Class::Vgpr`] or [`Class::Sgpr`].
    pub(super) const fn defined(self) -> Self {
        let vector = matches!(self.class, Class::Any | Class::Vgpr);
        Self { ty: self.ty, class: if vector { Class::Vgpr } else { Class::Sgpr } }
    }
}

/// The short names that the opcode table uses.
pub(super) mod names {
    use super::{Class, Slot, Type};

    macro_rules! slots {
        ($($class:ident: $($name:ident = $ty:ident),*;)*) => {
            $($(pub const $name: Slot = Slot { ty: Type::$ty, class: Class::$class };)*)*
        };
    }

    slots! {
        Any: B16 = B16, I16 = I16, F16 = F16, BF16 = Bf16, B32 = B32, I32 = I32, F32 = F32;
        Any: PB16 = PackedB16, PF16 = PackedF16, PBF16 = PackedBf16;
        Any: B64 = B64, I64 = I64, F64 = F64;
        Vgpr: V16 = B16, V32 = B32, V64 = B64, V96 = B96, V128 = B128;
        Vgpr: VF16 = F16, VF32 = F32, TEXEL = Texel, PLACE = Place;
        Scalar: S32 = B32, SI32 = I32, S64 = B64, SI64 = I64, SF16 = F16, SF32 = F32;
        Sgpr: R32 = B32, RI32 = I32, R64 = B64, R96 = B96, R128 = B128, R256 = B256, R512 = B512;
        Sgpr: MASK = Mask;
        Vcc: VCC = Mask;
        Literal: K16 = F16, K32 = B32;
        VgprOrOff: ADDRESS = Address, CHANNEL = B32;
        SgprOrOff: OFFSET = B32, BASE = B64;
    }
}
