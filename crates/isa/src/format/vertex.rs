//! Vulkan's vertex formats, and how much of one a single instruction can fetch.

use super::NumberFormat::{self, *};
use super::{ANY, FIXED, TexelFormat, WIDE};
use crate::{Hazard, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexFormat {
    /// The width of each channel, from the least significant bits up; 0 where there is none.
    pub bits: [u8; 4],
    pub number: NumberFormat,
    /// Blue comes first in memory, so the shader must exchange it with red.
    pub is_bgr: bool,
}

/// The name before and after the number format, the channels, and whether blue is the first.
type Row = (&'static str, &'static str, [u8; 4], bool, &'static [NumberFormat]);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("R8",           "",        [8, 0, 0, 0],     false, FIXED),
    ("R8G8",         "",        [8, 8, 0, 0],     false, FIXED),
    ("R8G8B8",       "",        [8, 8, 8, 0],     false, FIXED),
    ("B8G8R8",       "",        [8, 8, 8, 0],     true,  FIXED),
    ("R8G8B8A8",     "",        [8, 8, 8, 8],     false, FIXED),
    ("B8G8R8A8",     "",        [8, 8, 8, 8],     true,  FIXED),
    ("A8B8G8R8",     "_PACK32", [8, 8, 8, 8],     false, FIXED),
    ("A2B10G10R10",  "_PACK32", [10, 10, 10, 2],  false, FIXED),
    ("A2R10G10B10",  "_PACK32", [10, 10, 10, 2],  true,  FIXED),
    ("B10G11R11",    "_PACK32", [11, 11, 10, 0],  false, &[Float]),
    ("R16",          "",        [16, 0, 0, 0],    false, ANY),
    ("R16G16",       "",        [16, 16, 0, 0],   false, ANY),
    ("R16G16B16",    "",        [16, 16, 16, 0],  false, ANY),
    ("R16G16B16A16", "",        [16, 16, 16, 16], false, ANY),
    ("R32",          "",        [32, 0, 0, 0],    false, WIDE),
    ("R32G32",       "",        [32, 32, 0, 0],   false, WIDE),
    ("R32G32B32",    "",        [32, 32, 32, 0],  false, WIDE),
    ("R32G32B32A32", "",        [32, 32, 32, 32], false, WIDE),
    ("R64",          "",        [64, 0, 0, 0],    false, WIDE),
    ("R64G64",       "",        [64, 64, 0, 0],   false, WIDE),
    ("R64G64B64",    "",        [64, 64, 64, 0],  false, WIDE),
    ("R64G64B64A64", "",        [64, 64, 64, 64], false, WIDE),
];

impl VertexFormat {
    /// Every format, with its Vulkan name without `VK_FORMAT_`.
    pub fn all() -> impl Iterator<Item = (String, Self)> {
        ROWS.iter().flat_map(|&(channels, packing, bits, is_bgr, numbers)| {
            numbers.iter().map(move |&number| {
                let sign = match (number, bits[0]) {
                    (Float, 11) => "U",
                    (Float, _) => "S",
                    _ => "",
                };
                let name = format!("{channels}_{sign}{number:?}{packing}").to_uppercase();
                (name, Self { bits, number, is_bgr })
            })
        })
    }

    pub fn by_name(name: &str) -> Option<Self> {
        Self::all().find(|(each, _)| each.eq_ignore_ascii_case(name)).map(|row| row.1)
    }

    pub fn channels(self) -> u32 {
        self.bits.iter().filter(|&&width| width != 0).count() as u32
    }

    /// The bytes in a channel, unless the format is packed and so cannot be split.
    pub fn channel_size(self) -> Option<u32> {
        self.bits[0].is_multiple_of(8).then_some(u32::from(self.bits[0]) / 8)
    }

    /// The hardware's format for a fetch of `channels` channels, if it has one. A 64-bit channel
    /// comes as two dwords.
    pub fn fetched_as(self, channels: u32, target: Target) -> Option<TexelFormat> {
        let (width, count, number) = match self.channel_size() {
            None => {
                let whole = TexelFormat { bits: self.bits, number: self.number };
                return (channels == self.channels()).then_some(whole);
            }
            Some(8) => (32, 2 * channels, Uint),
            Some(_) => (self.bits[0], channels, self.number),
        };
        let bits = [0, 1, 2, 3].map(|channel| if channel < count { width } else { 0 });
        let format = TexelFormat { bits, number };
        (count <= 4 && format.buffer_code(target).is_some()).then_some(format)
    }

    /// How many channels to fetch at once from an address that is `offset` past a multiple of
    /// `alignment`, when `wanted` are needed and `available` lie in the attribute from there on.
    ///
    /// It is the fewest that are safe and cover those wanted, or else the most that are safe.
    /// Nothing is safe if the address is not even aligned for one channel.
    pub fn safe_fetch(
        self,
        target: Target,
        (alignment, offset): (u32, u32),
        wanted: u32,
        available: u32,
    ) -> Option<u32> {
        let is_safe = |&channels: &u32| {
            self.fetched_as(channels, target).is_some_and(|format| {
                let unit = match self.channel_size() {
                    Some(size) if !target.has(Hazard::TYPED_FETCH_ALIGNMENT) => size.min(4),
                    _ => format.size(),
                };
                alignment.max(1).is_multiple_of(unit) && offset.is_multiple_of(unit)
            })
        };
        (wanted..=available).chain((1..wanted).rev()).find(is_safe)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fetch_is_as_large_as_its_alignment_allows() {
        let target = Target::by_name("gfx1100", 32).unwrap();
        for (name, place, wanted, expected) in [
            ("R16G16B16A16_SNORM", (8, 0), 4, Some(4)),
            ("R16G16B16A16_SNORM", (8, 0), 3, Some(4)),
            ("R16G16B16A16_SNORM", (8, 4), 4, Some(2)),
            ("R16G16B16A16_SNORM", (8, 2), 4, Some(1)),
            ("R16G16B16A16_SNORM", (1, 0), 4, None),
            ("R8G8B8_UINT", (4, 0), 3, Some(2)),
            ("R32G32B32_SFLOAT", (12, 0), 3, Some(3)),
            ("R64G64B64_SFLOAT", (32, 0), 3, Some(2)),
            ("A2R10G10B10_UNORM_PACK32", (4, 0), 1, Some(4)),
            ("B10G11R11_UFLOAT_PACK32", (4, 0), 2, Some(3)),
        ] {
            let format = VertexFormat::by_name(name).unwrap();
            let fetched = format.safe_fetch(target, place, wanted, format.channels());
            assert_eq!(fetched, expected, "{name} at {place:?}");
        }
    }
}
