//! Buffer descriptors: the four dwords through which buffer instructions reach memory.

use super::{ChannelSelect, DescriptorField, field};
use crate::{Family, NumberFormat, Target, TexelFormat};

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

/// Where each field of a [`BufferDescriptor`] lies.
#[derive(Debug)]
pub struct BufferFields {
    pub base: DescriptorField,
    pub stride: DescriptorField,
    pub swizzle: DescriptorField,
    pub records: DescriptorField,
    pub channels: DescriptorField,
    pub format: DescriptorField,
    pub index_stride: DescriptorField,
    pub add_lane: DescriptorField,
    pub bounds: DescriptorField,
}

impl BufferFields {
    #[inline]
    pub fn of(target: Target) -> &'static Self {
        const GFX11: BufferFields = BufferFields {
            base: field(0, 48),
            stride: field(48, 14),
            swizzle: field(62, 2),
            records: field(64, 32),
            channels: field(96, 12),
            format: field(108, 6),
            index_stride: field(117, 2),
            add_lane: field(119, 1),
            bounds: field(124, 2),
        };
        match target.gpu().family {
            Family::Gfx11 => &GFX11,
            _ => &GFX11,
        }
    }
}

impl BufferDescriptor {
    /// A buffer of `size` bytes, as a driver describes uniform and storage buffers.
    pub fn raw(target: Target, base: u64, size: u32) -> Self {
        let float = TexelFormat { bits: [32, 0, 0, 0], number: NumberFormat::Float };
        Self {
            base,
            stride: 0,
            swizzle: 0,
            records: size,
            channels: ChannelSelect::IN_ORDER,
            format: float.buffer_code(target).expect("every GPU has buffers of floats"),
            index_stride: 0,
            add_lane: false,
            bounds: BoundsCheck::Raw,
        }
    }

    /// `records` records, `stride` bytes apart, as a driver describes vertex and texel buffers.
    pub fn structured(target: Target, base: u64, stride: u32, records: u32) -> Self {
        Self { stride, bounds: BoundsCheck::Index, ..Self::raw(target, base, records) }
    }

    pub fn pack(&self, target: Target) -> [u32; 4] {
        let fields = BufferFields::of(target);
        super::pack([
            (fields.base, self.base),
            (fields.stride, self.stride.into()),
            (fields.swizzle, self.swizzle.into()),
            (fields.records, self.records.into()),
            (fields.channels, ChannelSelect::pack(self.channels)),
            (fields.format, self.format.into()),
            (fields.index_stride, self.index_stride.into()),
            (fields.add_lane, self.add_lane.into()),
            (fields.bounds, self.bounds as u64),
        ])
    }

    #[inline]
    pub fn unpack(words: [u32; 4], target: Target) -> Self {
        use BoundsCheck::*;
        let fields = BufferFields::of(target);
        let get = |field: DescriptorField| field.get(&words);
        Self {
            base: get(fields.base),
            stride: get(fields.stride) as u32,
            swizzle: get(fields.swizzle) as u8,
            records: get(fields.records) as u32,
            channels: ChannelSelect::unpack(get(fields.channels)),
            format: get(fields.format) as u8,
            index_stride: get(fields.index_stride) as u8,
            add_lane: get(fields.add_lane) != 0,
            bounds: [IndexAndOffset, Index, Empty, Raw][get(fields.bounds) as usize],
        }
    }
}
