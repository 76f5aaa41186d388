//! The hardware's formats for texels and typed buffers, and their numbers.

mod vertex;

use NumberFormat::*;
pub use vertex::VertexFormat;

use crate::{Family, Target};

/// How the bits of a channel stand for a number. The values are those of GFX8 and GFX9.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumberFormat {
    Unorm = 0,
    Snorm = 1,
    Uscaled = 2,
    Sscaled = 3,
    Uint = 4,
    Sint = 5,
    Float = 7,
    Srgb = 9,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TexelFormat {
    /// The width of each channel, from the least significant bits up; 0 where there is none.
    pub bits: [u8; 4],
    pub number: NumberFormat,
}

/// The ways in which GPUs number their formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatNumbering {
    /// GFX8 and GFX9: a data format, with the number format above it from this bit.
    Split {
        number_shift: u32,
    },
    Gfx10,
    Gfx11,
}

impl FormatNumbering {
    /// How GFX8 and GFX9 number the formats of buffers, and of images.
    pub const SPLIT_BUFFER: Self = Self::Split { number_shift: 4 };
    pub const SPLIT_IMAGE: Self = Self::Split { number_shift: 6 };

    pub fn of_buffers(target: Target) -> Self {
        Self::of(target, Self::SPLIT_BUFFER)
    }

    pub fn of_images(target: Target) -> Self {
        Self::of(target, Self::SPLIT_IMAGE)
    }

    fn of(target: Target, split: Self) -> Self {
        match target.gpu().family {
            Family::Gfx8 | Family::Gfx9 => split,
            Family::Gfx10 => Self::Gfx10,
            Family::Gfx11 | Family::Gfx12 => Self::Gfx11,
        }
    }
}

/// The channels; the data format; and the unified numbers, in GFX10 and in GFX11, of the first of
/// some number formats. The others follow in order.
type Row = ([u8; 4], u16, u16, u16, &'static [NumberFormat]);

const FIXED: &[NumberFormat] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
const ANY: &[NumberFormat] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float];
const WIDE: &[NumberFormat] = &[Uint, Sint, Float];

#[rustfmt::skip]
const ANYWHERE: &[Row] = &[
    ([8, 0, 0, 0],      1,   1,  1, FIXED),
    ([16, 0, 0, 0],     2,   7,  7, ANY),
    ([8, 8, 0, 0],      3,  14, 14, FIXED),
    ([32, 0, 0, 0],     4,  20, 20, WIDE),
    ([16, 16, 0, 0],    5,  23, 23, ANY),
    ([11, 11, 10, 0],   6,  36, 30, &[Float]),
    ([10, 10, 10, 2],   9,  50, 36, FIXED),
    ([8, 8, 8, 8],     10,  56, 42, FIXED),
    ([32, 32, 0, 0],   11,  62, 48, WIDE),
    ([16, 16, 16, 16], 12,  65, 51, ANY),
    ([32, 32, 32, 0],  13,  72, 58, WIDE),
    ([32, 32, 32, 32], 14,  75, 61, WIDE),
];

#[rustfmt::skip]
const ONLY_IN_IMAGES: &[Row] = &[
    ([8, 0, 0, 0],      1, 128, 64, &[Srgb]),
    ([8, 8, 0, 0],      3, 129, 65, &[Srgb]),
    ([8, 8, 8, 8],     10, 130, 66, &[Srgb]),
    ([9, 9, 9, 5],     34, 132, 67, &[Float]),
    ([5, 6, 5, 0],     16, 133, 68, &[Unorm]),
    ([5, 5, 5, 1],     17, 134, 69, &[Unorm]),
    ([1, 5, 5, 5],     18, 135, 70, &[Unorm]),
    ([4, 4, 4, 4],     19, 136, 71, &[Unorm]),
    ([24, 8, 0, 0],    20, 141, 76, &[Unorm]),
    ([32, 8, 24, 0],   22, 146, 81, &[Float]),
];

fn numbered(
    rows: &'static [Row],
    numbering: FormatNumbering,
) -> impl Iterator<Item = (TexelFormat, u16)> {
    rows.iter().flat_map(move |&(bits, data, gfx10, gfx11, numbers)| {
        numbers.iter().zip(0..).map(move |(&number, index)| {
            let code = match numbering {
                FormatNumbering::Split { number_shift } => data | (number as u16) << number_shift,
                FormatNumbering::Gfx10 => gfx10 + index,
                FormatNumbering::Gfx11 => gfx11 + index,
            };
            (TexelFormat { bits, number }, code)
        })
    })
}

impl TexelFormat {
    /// The formats of buffers, each with its number.
    pub fn of_buffers(numbering: FormatNumbering) -> impl Iterator<Item = (Self, u8)> {
        numbered(ANYWHERE, numbering).map(|(format, code)| (format, code as u8))
    }

    /// The formats of images, each with its number.
    pub fn of_images(numbering: FormatNumbering) -> impl Iterator<Item = (Self, u16)> {
        numbered(ANYWHERE, numbering).chain(numbered(ONLY_IN_IMAGES, numbering))
    }

    /// Its number in a buffer descriptor or a typed buffer instruction, if buffers have it.
    pub fn buffer_code(self, target: Target) -> Option<u8> {
        Self::of_buffers(FormatNumbering::of_buffers(target))
            .find(|row| row.0 == self)
            .map(|row| row.1)
    }

    /// The bytes in a texel.
    pub fn size(self) -> u32 {
        self.bits.iter().map(|&width| u32::from(width)).sum::<u32>() / 8
    }
}
