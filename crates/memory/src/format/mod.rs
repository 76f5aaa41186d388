//! What the bytes of a texel or a vertex attribute mean.

mod channel;
mod table;

use std::fmt;

/// Red, green, blue and alpha as a shader sees them.
///
/// Each is the bits of an `f32`, or a 32-bit integer, in the low half. Only a format with 64-bit
/// channels uses the whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Texel(pub [u64; 4]);

impl Texel {
    pub fn from_dwords(dwords: [u32; 4]) -> Self {
        Self(dwords.map(u64::from))
    }

    pub fn from_floats(floats: [f32; 4]) -> Self {
        Self::from_dwords(floats.map(f32::to_bits))
    }

    pub fn dwords(self) -> [u32; 4] {
        self.0.map(|component| component as u32)
    }

    pub fn floats(self) -> [f32; 4] {
        self.dwords().map(f32::from_bits)
    }
}

/// How the bits of a channel stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numeric {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Float,
    /// Five bits of exponent and no sign.
    Ufloat,
    /// As `Unorm`, with the sRGB curve on all but alpha.
    Srgb,
    /// Three mantissas, and their exponent in the fourth channel.
    SharedExponent,
}

/// What the channels hold, from the least significant bits up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Rgba,
    Bgra,
    Abgr,
    Argb,
    /// Depth, which reads as red. Any other channel is padding.
    Depth,
    /// Stencil, which reads as red.
    Stencil,
    /// As `Depth`, with a byte of stencil in the second channel.
    DepthStencil,
}

impl Order {
    /// The component of a [`Texel`] that each channel holds.
    pub fn components(self) -> &'static [usize] {
        match self {
            Self::Rgba => &[0, 1, 2, 3],
            Self::Bgra => &[2, 1, 0, 3],
            Self::Abgr => &[3, 2, 1, 0],
            Self::Argb => &[3, 0, 1, 2],
            Self::Depth | Self::Stencil | Self::DepthStencil => &[0],
        }
    }
}

/// The layout and meaning of a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    /// The width of each channel, from the least significant bits up; 0 where there is none.
    pub bits: [u8; 4],
    pub numeric: Numeric,
    pub order: Order,
}

const ALPHA: usize = 3;

/// Where in a texel a component lies.
#[derive(Clone, Copy)]
struct Channel {
    component: usize,
    start: usize,
    width: u32,
}

impl Channel {
    fn span(self) -> std::ops::Range<usize> {
        self.start / 8..(self.start + self.width as usize).div_ceil(8)
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    fn window(self, bytes: &[u8]) -> u64 {
        bytes[self.span()].iter().rfold(0, |window, &byte| window << 8 | u64::from(byte))
    }

    fn read(self, bytes: &[u8]) -> u64 {
        self.window(bytes) >> (self.start % 8) & self.mask()
    }

    fn write(self, bytes: &mut [u8], value: u64) {
        let shift = self.start % 8;
        let window = self.window(bytes) & !(self.mask() << shift) | (value & self.mask()) << shift;
        bytes[self.span()].copy_from_slice(&window.to_le_bytes()[..self.span().len()]);
    }
}

impl Format {
    /// The size of the largest texel.
    pub const MAX_SIZE: usize = 32;

    pub const fn new(widths: &[u8], numeric: Numeric, order: Order) -> Self {
        let mut bits = [0; 4];
        bits.split_at_mut(widths.len()).0.copy_from_slice(widths);
        Self { bits, numeric, order }
    }

    /// The format with this Vulkan name, without `VK_FORMAT_`, in either case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(each, _)| each.eq_ignore_ascii_case(name)).map(|row| row.1)
    }

    /// The first Vulkan name of these bytes.
    pub fn name(self) -> Option<&'static str> {
        Self::ALL.iter().find(|row| row.1 == self).map(|row| row.0)
    }

    /// The bytes in a texel.
    pub fn size(self) -> usize {
        self.bits.iter().map(|&width| usize::from(width)).sum::<usize>() / 8
    }

    /// How many components come from memory, counting from red.
    pub fn components(self) -> usize {
        if self.numeric == Numeric::SharedExponent { 3 } else { self.channels().count() }
    }

    /// Whether a shader sees integers, not floats.
    pub fn is_integer(self) -> bool {
        matches!(self.numeric, Numeric::Uint | Numeric::Sint)
    }

    pub fn is_64_bit(self) -> bool {
        self.bits[0] == 64
    }

    pub fn has_depth(self) -> bool {
        matches!(self.order, Order::Depth | Order::DepthStencil)
    }

    /// Which byte of a texel holds its stencil value.
    pub fn stencil_offset(self) -> Option<usize> {
        match self.order {
            Order::Stencil => Some(0),
            Order::DepthStencil => Some(usize::from(self.bits[0]) / 8),
            _ => None,
        }
    }

    /// The number 1 as a component of this format.
    pub fn one(self) -> u64 {
        match (self.is_integer(), self.is_64_bit()) {
            (true, _) => 1,
            (false, true) => 1f64.to_bits(),
            (false, false) => 1f32.to_bits().into(),
        }
    }

    /// The texel at the start of `bytes`. Missing components are 0, 0, 1.
    pub fn decode(self, bytes: &[u8]) -> Texel {
        let mut texel = Texel([0, 0, 0, self.one()]);
        for channel in self.channels() {
            texel.0[channel.component] =
                channel::decode(self.numeric_of(channel), channel.width, channel.read(bytes));
        }
        if self.numeric == Numeric::SharedExponent {
            return channel::apply_exponent(texel);
        }
        texel
    }

    /// Writes `texel` at the start of `bytes`, leaving padding and stencil beside depth alone.
    ///
    /// Numbers round to the nearest, ties to even. Integers out of range saturate.
    pub fn encode(self, mut texel: Texel, bytes: &mut [u8]) {
        if self.numeric == Numeric::SharedExponent {
            texel = channel::share_exponent(texel);
        }
        for channel in self.channels() {
            let value = texel.0[channel.component];
            channel.write(bytes, channel::encode(self.numeric_of(channel), channel.width, value));
        }
    }

    fn numeric_of(self, channel: Channel) -> Numeric {
        match self.numeric {
            Numeric::Srgb if channel.component == ALPHA => Numeric::Unorm,
            numeric => numeric,
        }
    }

    fn channels(self) -> impl Iterator<Item = Channel> {
        let widths = self.bits.into_iter().take_while(|&width| width != 0);
        widths.zip(self.order.components()).scan(0, |next, (width, &component)| {
            let start = std::mem::replace(next, *next + usize::from(width));
            Some(Channel { component, start, width: width.into() })
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => write!(f, "{:?} {:?} {:?}", self.order, self.bits, self.numeric),
        }
    }
}
