//! The types of values.

/// The width of a value. Integers and floats of one width share a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// Of an instruction that has no result.
    Void,
    /// A boolean. In private and shared memory it takes four bytes, which hold 0 or 1.
    B1,
    B8,
    B16,
    B32,
    B64,
    /// A place in memory. It is never selected, stored, or passed through a region: a pointer
    /// that varies goes through `deref_address` and `deref_cast`.
    Deref,
}

impl Type {
    /// The width in bits; zero for `Void` and `Deref`.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Void | Self::Deref => 0,
            Self::B1 => 1,
            Self::B8 => 8,
            Self::B16 => 16,
            Self::B32 => 32,
            Self::B64 => 64,
        }
    }

    /// The size in memory.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::B1 => 4,
            _ => self.bits() / 8,
        }
    }

    pub const fn from_bits(bits: u32) -> Option<Self> {
        match bits {
            1 => Some(Self::B1),
            8 => Some(Self::B8),
            16 => Some(Self::B16),
            32 => Some(Self::B32),
            64 => Some(Self::B64),
            _ => None,
        }
    }

    /// The value with every bit set.
    pub const fn mask(self) -> u64 {
        match self.bits() {
            0 => 0,
            bits => u64::MAX >> (64 - bits),
        }
    }

    /// The value with only the top bit set.
    pub const fn sign_bit(self) -> u64 {
        self.mask() ^ (self.mask() >> 1)
    }

    /// Reads `value` as a signed integer of this width.
    pub const fn signed(self, value: u64) -> i64 {
        let unused = 64 - self.bits();
        (value << unused) as i64 >> unused
    }
}
