//! Image descriptors, of linear images without compression.

use super::{ABSENT, ChannelSelect, DescriptorField, field};
use crate::{Family, ImageKind, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDescriptor {
    /// 48 bits, and a multiple of [`Self::ALIGNMENT`].
    pub base: u64,
    pub format: u16,
    pub kind: ImageKind,
    /// One less than the width of the first level in memory.
    pub last_column: u32,
    pub last_row: u32,
    /// Of a volume; otherwise the last layer in view. Each face of a cube is a layer.
    pub last_slice: u32,
    pub base_layer: u32,
    pub base_level: u32,
    /// The last level in view, or the logarithm of the number of samples.
    pub last_level: u32,
    /// Likewise, of all that are in memory.
    pub last_stored_level: u32,
    pub channels: [ChannelSelect; 4],
    /// Which component of the border's colour each channel takes: an index into
    /// [`Self::BORDER_ORDERS`].
    pub border_order: u8,
}

/// Where each field of an [`ImageDescriptor`] lies. A size query can read them there.
#[derive(Debug)]
pub struct ImageFields {
    pub base: DescriptorField,
    pub format: DescriptorField,
    /// If it is not part of `format`.
    pub number_format: DescriptorField,
    pub kind: DescriptorField,
    pub last_column: DescriptorField,
    pub last_row: DescriptorField,
    /// Of a volume.
    pub last_slice: DescriptorField,
    pub last_layer: DescriptorField,
    pub base_layer: DescriptorField,
    pub base_level: DescriptorField,
    pub last_level: DescriptorField,
    pub last_stored_level: DescriptorField,
    pub channels: DescriptorField,
    pub border_order: DescriptorField,
    /// Must be set.
    pub resource_level: DescriptorField,
}

const GFX8: ImageFields = ImageFields {
    base: field(0, 40),
    format: field(52, 6),
    number_format: field(58, 4),
    last_column: field(64, 14),
    last_row: field(78, 14),
    channels: field(96, 12),
    base_level: field(108, 4),
    last_level: field(112, 4),
    kind: field(124, 4),
    last_slice: field(128, 13),
    base_layer: field(160, 13),
    last_layer: field(173, 13),
    // The hardware has no such field, and its layouts need none. That of the emulator does, so it
    // borrows the address of compression data, which means nothing while compression is off.
    last_stored_level: field(224, 4),
    border_order: ABSENT,
    resource_level: ABSENT,
};

const GFX9: ImageFields = ImageFields {
    last_layer: GFX8.last_slice,
    border_order: field(157, 3),
    last_stored_level: field(188, 4),
    ..GFX8
};

const GFX10: ImageFields = ImageFields {
    format: field(52, 9),
    number_format: ABSENT,
    last_column: field(62, 14),
    resource_level: field(95, 1),
    border_order: field(121, 3),
    base_layer: field(144, 13),
    last_stored_level: field(164, 4),
    ..GFX9
};

const GFX11: ImageFields = ImageFields {
    last_stored_level: field(48, 4),
    format: field(52, 8),
    resource_level: ABSENT,
    ..GFX10
};

const GFX12: ImageFields = ImageFields {
    last_stored_level: field(44, 5),
    format: field(49, 8),
    base_level: field(57, 5),
    last_column: field(62, 16),
    last_row: field(78, 16),
    last_level: field(111, 5),
    last_slice: field(128, 14),
    last_layer: field(128, 14),
    ..GFX11
};

impl ImageFields {
    pub fn of(target: Target) -> &'static Self {
        match target.gpu().family {
            Family::Gfx8 => &GFX8,
            Family::Gfx9 => &GFX9,
            Family::Gfx10 => &GFX10,
            Family::Gfx11 => &GFX11,
            Family::Gfx12 => &GFX12,
        }
    }

    fn depth_of(&self, kind: ImageKind) -> DescriptorField {
        if kind == ImageKind::D3 { self.last_slice } else { self.last_layer }
    }
}

impl ImageDescriptor {
    pub const ALIGNMENT: u64 = 256;
    pub const BORDER_ORDERS: [[usize; 4]; 6] =
        [[0, 1, 2, 3], [0, 3, 1, 2], [3, 2, 1, 0], [3, 0, 1, 2], [2, 1, 0, 3], [1, 0, 3, 2]];
    /// Kinds below this are buffers.
    const FIRST_KIND: u64 = 8;

    /// A value too large for its field is cut, and so does not unpack to itself.
    pub fn pack(&self, target: Target) -> [u32; 8] {
        let fields = ImageFields::of(target);
        super::pack([
            (fields.resource_level, 1),
            (fields.base, self.base / Self::ALIGNMENT),
            (fields.format, self.format.into()),
            (fields.number_format, u64::from(self.format) >> fields.format.bits),
            (fields.kind, Self::FIRST_KIND + self.kind as u64),
            (fields.last_column, self.last_column.into()),
            (fields.last_row, self.last_row.into()),
            (fields.depth_of(self.kind), self.last_slice.into()),
            (fields.base_layer, self.base_layer.into()),
            (fields.base_level, self.base_level.into()),
            (fields.last_level, self.last_level.into()),
            (fields.last_stored_level, self.last_stored_level.into()),
            (fields.channels, ChannelSelect::pack(self.channels)),
            (fields.border_order, self.border_order.into()),
        ])
    }

    /// Nothing, if the words are not those of an image.
    pub fn unpack(words: [u32; 8], target: Target) -> Option<Self> {
        let fields = ImageFields::of(target);
        let get = |field: DescriptorField| field.get(&words) as u32;
        let kind = ImageKind::ALL[fields.kind.get(&words).checked_sub(Self::FIRST_KIND)? as usize];
        Some(Self {
            base: fields.base.get(&words) * Self::ALIGNMENT,
            format: (get(fields.format) | get(fields.number_format) << fields.format.bits) as u16,
            kind,
            last_column: get(fields.last_column),
            last_row: get(fields.last_row),
            last_slice: get(fields.depth_of(kind)),
            base_layer: get(fields.base_layer),
            base_level: get(fields.base_level),
            last_level: get(fields.last_level),
            last_stored_level: get(fields.last_stored_level),
            channels: ChannelSelect::unpack(fields.channels.get(&words)),
            border_order: get(fields.border_order) as u8,
        })
    }
}
