//! Image descriptors, of linear images without compression.

use super::{ChannelSelect, DescriptorField, field};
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
    pub kind: DescriptorField,
    pub last_column: DescriptorField,
    pub last_row: DescriptorField,
    pub last_slice: DescriptorField,
    pub base_layer: DescriptorField,
    pub base_level: DescriptorField,
    pub last_level: DescriptorField,
    pub last_stored_level: DescriptorField,
    pub channels: DescriptorField,
    pub border_order: DescriptorField,
}

impl ImageFields {
    pub fn of(target: Target) -> &'static Self {
        const GFX11: ImageFields = ImageFields {
            base: field(0, 40),
            last_stored_level: field(48, 4),
            format: field(52, 8),
            last_column: field(62, 14),
            last_row: field(78, 14),
            channels: field(96, 12),
            base_level: field(108, 4),
            last_level: field(112, 4),
            border_order: field(121, 3),
            kind: field(124, 4),
            last_slice: field(128, 13),
            base_layer: field(144, 13),
        };
        match target.gpu().family {
            Family::Gfx11 => &GFX11,
            _ => &GFX11,
        }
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
            (fields.base, self.base / Self::ALIGNMENT),
            (fields.format, self.format.into()),
            (fields.kind, Self::FIRST_KIND + self.kind as u64),
            (fields.last_column, self.last_column.into()),
            (fields.last_row, self.last_row.into()),
            (fields.last_slice, self.last_slice.into()),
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
        let kind = fields.kind.get(&words).checked_sub(Self::FIRST_KIND)?;
        Some(Self {
            base: fields.base.get(&words) * Self::ALIGNMENT,
            format: get(fields.format) as u16,
            kind: ImageKind::ALL[kind as usize],
            last_column: get(fields.last_column),
            last_row: get(fields.last_row),
            last_slice: get(fields.last_slice),
            base_layer: get(fields.base_layer),
            base_level: get(fields.base_level),
            last_level: get(fields.last_level),
            last_stored_level: get(fields.last_stored_level),
            channels: ChannelSelect::unpack(fields.channels.get(&words)),
            border_order: get(fields.border_order) as u8,
        })
    }
}
