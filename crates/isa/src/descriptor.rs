//! Buffer descriptors: the four dwords through which buffer instructions reach memory.

use crate::{Family, Target};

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

/// When an access is out of bounds, so that a load gives zero and a store does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoundsCheck {
    /// The index reaches `records`, or the offset reaches the stride.
    IndexAndOffset = 0,
    /// The index reaches `records`.
    Index = 1,
    /// `records` is zero.
    Empty = 2,
    /// The access ends past `records` bytes.
    Raw = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferDescriptor {
    /// 48 bits.
    pub base: u64,
    /// 14 bits.
    pub stride: u32,
    /// Interleaves records in elements of 4 (1) or 16 (3) bytes; 0 for none.
    pub swizzle: u8,
    /// The size: bytes of a raw buffer, otherwise records.
    pub records: u32,
    pub channels: [ChannelSelect; 4],
    /// The data format. Zero marks a buffer that is not bound.
    pub format: u8,
    /// A swizzled buffer interleaves `8 << index_stride` records.
    pub index_stride: u8,
    /// Adds the lane's number to the index.
    pub add_lane: bool,
    pub bounds: BoundsCheck,
}

/// The first bit and the width of each field.
struct Layout {
    base: (u32, u32),
    stride: (u32, u32),
    swizzle: (u32, u32),
    records: (u32, u32),
    channels: [(u32, u32); 4],
    format: (u32, u32),
    index_stride: (u32, u32),
    add_lane: (u32, u32),
    bounds: (u32, u32),
    /// The number of the format with one 32-bit float.
    float32_format: u8,
}

fn layout(target: Target) -> &'static Layout {
    match target.gpu().family {
        Family::Gfx11 => &Layout {
            base: (0, 48),
            stride: (48, 14),
            swizzle: (62, 2),
            records: (64, 32),
            channels: [(96, 3), (99, 3), (102, 3), (105, 3)],
            format: (108, 6),
            index_stride: (117, 2),
            add_lane: (119, 1),
            bounds: (124, 2),
            float32_format: 22,
        },
    }
}

impl BufferDescriptor {
    /// A buffer of `size` bytes, as a driver describes uniform and storage buffers.
    pub fn raw(target: Target, base: u64, size: u32) -> Self {
        Self {
            base,
            stride: 0,
            swizzle: 0,
            records: size,
            channels: [ChannelSelect::X, ChannelSelect::Y, ChannelSelect::Z, ChannelSelect::W],
            format: layout(target).float32_format,
            index_stride: 0,
            add_lane: false,
            bounds: BoundsCheck::Raw,
        }
    }

    pub fn pack(&self, target: Target) -> [u32; 4] {
        let layout = layout(target);
        let put = |(shift, bits): (u32, u32), value: u64| {
            u128::from(value & !(u64::MAX << bits)) << shift
        };
        let channels = layout.channels.iter().zip(self.channels);
        let all: u128 = put(layout.base, self.base)
            | put(layout.stride, self.stride.into())
            | put(layout.swizzle, self.swizzle.into())
            | put(layout.records, self.records.into())
            | channels.map(|(&field, select)| put(field, select as u64)).sum::<u128>()
            | put(layout.format, self.format.into())
            | put(layout.index_stride, self.index_stride.into())
            | put(layout.add_lane, self.add_lane.into())
            | put(layout.bounds, self.bounds as u64);
        std::array::from_fn(|i| (all >> (32 * i)) as u32)
    }

    pub fn unpack(words: [u32; 4], target: Target) -> Self {
        use BoundsCheck::*;
        use ChannelSelect::*;
        let layout = layout(target);
        let all = words.iter().rev().fold(0, |all, &word| all << 32 | u128::from(word));
        let get = |(shift, bits): (u32, u32)| (all >> shift) as u64 & !(u64::MAX << bits);
        let select = |field| [Zero, One, Zero, Zero, X, Y, Z, W][get(field) as usize];
        Self {
            base: get(layout.base),
            stride: get(layout.stride) as u32,
            swizzle: get(layout.swizzle) as u8,
            records: get(layout.records) as u32,
            channels: layout.channels.map(select),
            format: get(layout.format) as u8,
            index_stride: get(layout.index_stride) as u8,
            add_lane: get(layout.add_lane) != 0,
            bounds: [IndexAndOffset, Index, Empty, Raw][get(layout.bounds) as usize],
        }
    }
}
