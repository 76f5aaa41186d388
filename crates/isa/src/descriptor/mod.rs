//! Descriptors: the dwords through which instructions reach buffers, images and samplers.

mod buffer;
mod bvh;
mod image;
mod sampler;

pub use buffer::{BoundsCheck, BufferDescriptor, BufferFields};
pub use bvh::BvhDescriptor;
pub use image::{ImageDescriptor, ImageFields};
pub use sampler::{SamplerDescriptor, SamplerFields};

/// Some bits of a descriptor. They may run on into the next dword. A field that a GPU lacks has no
/// bits, and reads as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescriptorField {
    pub dword: usize,
    pub shift: u32,
    pub bits: u32,
}

/// `bits` bits from bit `first` of the whole descriptor.
const fn field(first: u32, bits: u32) -> DescriptorField {
    DescriptorField { dword: first as usize / 32, shift: first % 32, bits }
}

const ABSENT: DescriptorField = field(0, 0);

impl DescriptorField {
    pub fn exists(self) -> bool {
        self.bits > 0
    }

    #[inline]
    fn mask(self) -> u64 {
        !(u64::MAX << self.bits)
    }

    #[inline]
    fn get(self, words: &[u32]) -> u64 {
        let next = words.get(self.dword + 1).copied().unwrap_or(0);
        (u64::from(next) << 32 | u64::from(words[self.dword])) >> self.shift & self.mask()
    }
}

fn pack<const N: usize>(fields: impl IntoIterator<Item = (DescriptorField, u64)>) -> [u32; N] {
    let mut words = [0; N];
    for (field, value) in fields {
        let bits = (value & field.mask()) << field.shift;
        for (word, half) in words[field.dword..].iter_mut().zip([bits, bits >> 32]) {
            *word |= half as u32;
        }
    }
    words
}

/// Where a channel of a formatted load comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelSelect {
    Zero = 0,
    One = 1,
    X = 4,
    Y = 5,
    Z = 6,
    W = 7,
}

impl ChannelSelect {
    pub const IN_ORDER: [Self; 4] = [Self::X, Self::Y, Self::Z, Self::W];
    const BITS: usize = 3;

    fn pack(channels: [Self; 4]) -> u64 {
        channels.iter().rfold(0, |bits, &select| bits << Self::BITS | select as u64)
    }

    #[inline]
    fn unpack(bits: u64) -> [Self; 4] {
        use ChannelSelect::*;
        let selects = [Zero, One, Zero, Zero, X, Y, Z, W];
        std::array::from_fn(|at| selects[bits as usize >> (Self::BITS * at) & 7])
    }
}
