//! The 64 bytes from which the command processor starts a kernel.

use crate::registers::Registers;

/// What the command processor can put in user SGPRs. Those that are enabled are packed from
/// `s0`, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UserSgpr {
    PrivateSegmentBuffer,
    DispatchPointer,
    QueuePointer,
    KernargPointer,
    DispatchId,
    FlatScratchInit,
    PrivateSegmentSize,
}

impl UserSgpr {
    pub const ALL: [Self; 7] = [
        Self::PrivateSegmentBuffer,
        Self::DispatchPointer,
        Self::QueuePointer,
        Self::KernargPointer,
        Self::DispatchId,
        Self::FlatScratchInit,
        Self::PrivateSegmentSize,
    ];

    /// How many registers it takes.
    pub fn count(self) -> usize {
        match self {
            Self::PrivateSegmentBuffer => 4,
            Self::PrivateSegmentSize => 1,
            _ => 2,
        }
    }

    /// Its bit in [`KernelDescriptor::properties`].
    pub fn property(self) -> u16 {
        1 << self as u16
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KernelDescriptor {
    /// Bytes of LDS, without what a launch adds.
    pub group_segment_size: u32,
    /// Bytes of scratch memory for each lane, without a dynamic stack.
    pub private_segment_size: u32,
    pub kernarg_size: u32,
    /// From the descriptor to the first instruction. Writing an object fills this in.
    pub entry_offset: i64,
    pub registers: Registers,
    pub properties: u16,
}

const GROUP_SEGMENT_SIZE: usize = 0;
const PRIVATE_SEGMENT_SIZE: usize = 4;
const KERNARG_SIZE: usize = 8;
const ENTRY_OFFSET: usize = 16;
const REGISTERS: [usize; 3] = [48, 52, 44];
const PROPERTIES: usize = 56;

impl KernelDescriptor {
    pub const SIZE: usize = 64;
    /// Bits of `properties`.
    pub const WAVE32: u16 = 1 << 10;
    pub const DYNAMIC_STACK: u16 = 1 << 11;

    pub fn wave_size(&self) -> u32 {
        if self.properties & Self::WAVE32 != 0 { 32 } else { 64 }
    }

    /// What the user SGPRs hold, in order.
    pub fn user_sgprs(&self) -> impl Iterator<Item = UserSgpr> {
        UserSgpr::ALL.into_iter().filter(|each| self.properties & each.property() != 0)
    }

    pub(crate) fn to_bytes(self) -> [u8; Self::SIZE] {
        let mut bytes = [0; Self::SIZE];
        let mut put = |at: usize, field: &[u8]| bytes[at..at + field.len()].copy_from_slice(field);
        put(GROUP_SEGMENT_SIZE, &self.group_segment_size.to_le_bytes());
        put(PRIVATE_SEGMENT_SIZE, &self.private_segment_size.to_le_bytes());
        put(KERNARG_SIZE, &self.kernarg_size.to_le_bytes());
        put(ENTRY_OFFSET, &self.entry_offset.to_le_bytes());
        for (at, register) in REGISTERS.into_iter().zip(self.registers.0) {
            put(at, &register.to_le_bytes());
        }
        put(PROPERTIES, &self.properties.to_le_bytes());
        bytes
    }

    pub(crate) fn from_bytes(bytes: &[u8; Self::SIZE]) -> Self {
        fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
            std::array::from_fn(|index| bytes[at + index])
        }
        let word = |at| u32::from_le_bytes(field(bytes, at));
        Self {
            group_segment_size: word(GROUP_SEGMENT_SIZE),
            private_segment_size: word(PRIVATE_SEGMENT_SIZE),
            kernarg_size: word(KERNARG_SIZE),
            entry_offset: i64::from_le_bytes(field(bytes, ENTRY_OFFSET)),
            registers: Registers(REGISTERS.map(word)),
            properties: u16::from_le_bytes(field(bytes, PROPERTIES)),
        }
    }
}
