//! Buffer descriptors: the four dwords through which buffer instructions reach memory.

use super::{ABSENT, ChannelSelect, DescriptorField, field};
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
    /// As `Index` if the instruction has an index and there is a stride; otherwise as `Raw`.
    ByInstruction,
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
    /// The data format. Zero marks a buffer that is not bound, unless it adds the lane.
    pub format: u8,
    /// A swizzled buffer interleaves `8 << index_stride` records.
    pub index_stride: u8,
    /// Adds the lane's number to the index.
    pub add_lane: bool,
    /// Some GPUs have no choice: see [`BufferFields::fixed_bounds`].
    pub bounds: BoundsCheck,
}

/// Where each field of a [`BufferDescriptor`] lies.
#[derive(Debug)]
pub struct BufferFields {
    pub base: DescriptorField,
    pub stride: DescriptorField,
    pub swizzle: DescriptorField,
    /// If it is not part of `swizzle`, and not always a dword.
    pub element_size: DescriptorField,
    pub records: DescriptorField,
    pub channels: DescriptorField,
    pub format: DescriptorField,
    /// If it is not part of `format`.
    pub number_format: DescriptorField,
    pub index_stride: DescriptorField,
    pub add_lane: DescriptorField,
    /// Must be set.
    pub resource_level: DescriptorField,
    pub bounds: DescriptorField,
    /// The check of a GPU that has no field for one.
    pub fixed_bounds: Option<BoundsCheck>,
    /// Whether `records` counts bytes even where there is a stride.
    pub counts_bytes: bool,
}

const GFX8: BufferFields = BufferFields {
    base: field(0, 48),
    stride: field(48, 14),
    swizzle: field(63, 1),
    records: field(64, 32),
    channels: field(96, 12),
    number_format: field(108, 3),
    format: field(111, 4),
    element_size: field(115, 2),
    index_stride: field(117, 2),
    add_lane: field(119, 1),
    resource_level: ABSENT,
    bounds: ABSENT,
    fixed_bounds: Some(BoundsCheck::Raw),
    counts_bytes: true,
};

const GFX9: BufferFields = BufferFields {
    element_size: ABSENT,
    fixed_bounds: Some(BoundsCheck::ByInstruction),
    counts_bytes: false,
    ..GFX8
};

const GFX10: BufferFields = BufferFields {
    number_format: ABSENT,
    format: field(108, 7),
    resource_level: field(120, 1),
    bounds: field(124, 2),
    fixed_bounds: None,
    ..GFX9
};

const GFX11: BufferFields =
    BufferFields { swizzle: field(62, 2), format: field(108, 6), resource_level: ABSENT, ..GFX10 };

impl BufferFields {
    #[inline]
    pub fn of(target: Target) -> &'static Self {
        match target.gpu().family {
            Family::Gfx8 => &GFX8,
            Family::Gfx9 => &GFX9,
            Family::Gfx10 => &GFX10,
            Family::Gfx11 | Family::Gfx12 => &GFX11,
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
            bounds: BufferFields::of(target).fixed_bounds.unwrap_or(BoundsCheck::Raw),
        }
    }

    /// `records` records, `stride` bytes apart, as a driver describes vertex and texel buffers.
    pub fn structured(target: Target, base: u64, stride: u32, records: u32) -> Self {
        let fields = BufferFields::of(target);
        let records = match stride {
            // Without a stride these count bytes, and every index reaches the one record.
            0 if fields.fixed_bounds.is_some() && records > 0 => u32::MAX,
            _ if fields.counts_bytes => records.saturating_mul(stride),
            _ => records,
        };
        let bounds = fields.fixed_bounds.unwrap_or(BoundsCheck::Index);
        Self { stride, bounds, ..Self::raw(target, base, records) }
    }

    /// A wave's scratch memory, in which the lanes take turns dword by dword.
    pub fn scratch(target: Target, base: u64) -> Self {
        let raw = Self::raw(target, base, u32::MAX);
        Self {
            swizzle: 1,
            // Where the lane is added, a split format stands for the top of the stride.
            format: if BufferFields::of(target).number_format.exists() { 0 } else { raw.format },
            index_stride: (target.lanes() / 8).ilog2() as u8,
            add_lane: true,
            ..raw
        }
    }

    pub fn pack(&self, target: Target) -> [u32; 4] {
        let fields = BufferFields::of(target);
        super::pack([
            (fields.base, self.base),
            (fields.stride, self.stride.into()),
            (fields.swizzle, u64::from(self.swizzle).min(fields.swizzle.mask())),
            (fields.element_size, self.swizzle.into()),
            (fields.records, self.records.into()),
            (fields.channels, ChannelSelect::pack(self.channels)),
            (fields.format, self.format.into()),
            (fields.number_format, u64::from(self.format) >> fields.format.bits),
            (fields.index_stride, self.index_stride.into()),
            (fields.add_lane, self.add_lane.into()),
            (fields.resource_level, 1),
            (fields.bounds, self.bounds as u64),
        ])
    }

    #[inline]
    pub fn unpack(words: [u32; 4], target: Target) -> Self {
        use BoundsCheck::*;
        let fields = BufferFields::of(target);
        let get = |field: DescriptorField| field.get(&words);
        let element = if fields.element_size.exists() { get(fields.element_size) } else { 1 };
        let chosen = [IndexAndOffset, Index, Empty, Raw][get(fields.bounds) as usize];
        Self {
            base: get(fields.base),
            stride: get(fields.stride) as u32,
            swizzle: (get(fields.swizzle) * element) as u8,
            records: get(fields.records) as u32,
            channels: ChannelSelect::unpack(get(fields.channels)),
            format: match get(fields.format) {
                0 => 0,
                data => (data | get(fields.number_format) << fields.format.bits) as u8,
            },
            index_stride: get(fields.index_stride) as u8,
            add_lane: get(fields.add_lane) != 0,
            bounds: fields.fixed_bounds.unwrap_or(chosen),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words are those that Mesa's and LLVM's code is seen to build.
    #[test]
    fn the_last_word_is_what_drivers_write() {
        for (gpu, raw) in [
            ("gfx803", 0x0002_7fac),
            ("gfx900", 0x0002_7fac),
            ("gfx1010", 0x3101_6fac),
            ("gfx1100", 0x3001_6fac),
            ("gfx1201", 0x3001_6fac),
        ] {
            let target = Target::by_name(gpu, 64).unwrap();
            let (buffer, scratch) =
                (BufferDescriptor::raw(target, 256, 4), BufferDescriptor::scratch(target, 256));
            assert_eq!(buffer.pack(target), [256, 0, 4, raw], "{gpu}");
            for each in [buffer, scratch] {
                assert_eq!(BufferDescriptor::unpack(each.pack(target), target), each, "{gpu}");
            }
        }
    }
}
