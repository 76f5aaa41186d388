//! How an operation reaches an image, and the order of its operands.

use std::ops::Range;

use bitflags::bitflags;

use crate::{Access, AtomicOp, Number, Op};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dimension {
    D1,
    #[default]
    D2,
    D3,
    /// Sampled by a direction. Loads and stores see an array of faces, six for each layer.
    Cube,
    /// A texel buffer.
    Buffer,
}

impl Dimension {
    /// How many coordinates it has, without a layer.
    pub fn coordinates(self) -> usize {
        match self {
            Self::D1 | Self::Buffer => 1,
            Self::D2 => 2,
            Self::D3 | Self::Cube => 3,
        }
    }
}

bitflags! {
    /// The operands that an image operation may have or lack.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ImageOperands: u8 {
        /// Whole texels to add: a signed field of [`ImageAccess::OFFSET_BITS`] in a byte for each
        /// axis, from the lowest.
        const OFFSET = 1 << 0;
        const BIAS = 1 << 1;
        /// What depths are compared with. Always 32 bits.
        const COMPARE = 1 << 2;
        /// Each coordinate's change along x, and then each one's along y.
        const GRADIENTS = 1 << 3;
        /// The level of detail. Without it or derivatives, the first level is meant.
        const LOD = 1 << 4;
        /// The least level of detail.
        const CLAMP = 1 << 5;
    }
}

/// The constant part of an image operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ImageAccess {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    pub operands: ImageOperands,
    /// Of the texels.
    pub number: Number,
    pub access: Access,
    /// A bit for each component that is a result, or is stored, and [`Self::RESIDENCY`].
    pub mask: u8,
    /// The channel that a gather takes from each of its four texels.
    pub channel: u8,
    pub atomic: Option<AtomicOp>,
}

/// Where each operand of an image operation is, in the order that they come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageLayout {
    /// A deref; or once lowered the descriptor's dwords, which are four for a texel buffer.
    pub image: Range<usize>,
    /// A deref, or the first of four dwords.
    pub sampler: Option<usize>,
    pub offset: Option<usize>,
    pub bias: Option<usize>,
    pub compare: Option<usize>,
    pub gradients: Range<usize>,
    /// Floats where there is a sampler, and else integers. Likewise the layer and the level.
    pub coordinates: Range<usize>,
    pub layer: Option<usize>,
    pub sample: Option<usize>,
    pub lod: Option<usize>,
    pub clamp: Option<usize>,
    /// What is stored; or an atomic's value, after the one that it expects.
    pub data: Range<usize>,
}

impl ImageAccess {
    pub const OFFSET_BITS: u32 = 6;
    /// The bit of the mask for one more result, which is zero if every texel was resident.
    pub const RESIDENCY: u8 = 1 << 4;
    pub const ALL_COMPONENTS: u8 = 0xf;
    pub const IMAGE_DWORDS: usize = 8;
    pub const SAMPLER_DWORDS: usize = 4;
    pub const BUFFER_DWORDS: usize = 4;

    /// The components in the mask, from the lowest. Residency counts as a fifth.
    pub fn components(self) -> impl Iterator<Item = usize> {
        (0..=4).filter(move |component| self.mask >> component & 1 != 0)
    }

    pub fn layout(self, op: Op) -> ImageLayout {
        use ImageOperands as Has;
        let has = |operand| self.operands.contains(operand);
        let (is_lowered, op) = (op != op.unlowered(), op.unlowered());
        let (image, sampler) = match self.dimension {
            _ if !is_lowered => (1, 1),
            Dimension::Buffer => (Self::BUFFER_DWORDS, 0),
            _ => (Self::IMAGE_DWORDS, Self::SAMPLER_DWORDS),
        };
        let is_on_face = is_lowered && self.dimension == Dimension::Cube;
        let is_query = matches!(op, Op::image_size | Op::image_levels | Op::image_samples);
        let has_sampler = op.takes_sampler();
        let has_layer = self.arrayed
            && !is_query
            && op != Op::image_lod
            && (has_sampler || self.dimension != Dimension::Cube)
            && !is_on_face;
        let axes = if is_query { 0 } else { self.dimension.coordinates() };
        let slopes = if is_on_face { 2 } else { axes };
        let mut next = 0;
        let mut take = |count: usize| {
            next += count;
            next - count..next
        };
        ImageLayout {
            image: take(image),
            sampler: take(if has_sampler { sampler } else { 0 }).next(),
            offset: take(has(Has::OFFSET).into()).next(),
            bias: take(has(Has::BIAS).into()).next(),
            compare: take(has(Has::COMPARE).into()).next(),
            gradients: take(if has(Has::GRADIENTS) { 2 * slopes } else { 0 }),
            coordinates: take(axes),
            layer: take(has_layer.into()).next(),
            sample: take((self.multisampled && !is_query).into()).next(),
            lod: take(has(Has::LOD).into()).next(),
            clamp: take(has(Has::CLAMP).into()).next(),
            data: take(match op {
                Op::image_store => self.components().count(),
                Op::image_atomic => 1,
                Op::image_atomic_swap => 2,
                _ => 0,
            }),
        }
    }
}

/// Each operation on a deref, and the one on descriptors that it is lowered to.
const LOWERED: [(Op, Op); 9] = [
    (Op::image_sample, Op::texture_sample),
    (Op::image_sample_at, Op::texture_sample_at),
    (Op::image_gather, Op::texture_gather),
    (Op::image_gather_auto, Op::texture_gather_auto),
    (Op::image_lod, Op::texture_lod),
    (Op::image_load, Op::texture_load),
    (Op::image_store, Op::texture_store),
    (Op::image_atomic, Op::texture_atomic),
    (Op::image_atomic_swap, Op::texture_atomic_swap),
];

impl Op {
    /// The image operation that takes descriptors. A query has none.
    pub fn lowered(self) -> Option<Self> {
        LOWERED.iter().find(|row| row.0 == self).map(|row| row.1)
    }

    /// The image operation that this one was lowered from, or else itself.
    pub fn unlowered(self) -> Self {
        LOWERED.iter().find(|row| row.1 == self).map_or(self, |row| row.0)
    }

    pub fn is_gather(self) -> bool {
        matches!(self.unlowered(), Self::image_gather | Self::image_gather_auto)
    }

    pub fn takes_sampler(self) -> bool {
        self.is_gather()
            || matches!(
                self.unlowered(),
                Self::image_sample | Self::image_sample_at | Self::image_lod
            )
    }

    /// The optional operands that an image operation may have.
    pub fn image_operands(self) -> ImageOperands {
        use ImageOperands as Has;
        match self.unlowered() {
            Self::image_sample => Has::OFFSET | Has::BIAS | Has::COMPARE | Has::CLAMP,
            Self::image_sample_at => Has::all() - Has::BIAS,
            Self::image_gather => Has::OFFSET | Has::COMPARE | Has::LOD,
            Self::image_gather_auto => Has::OFFSET | Has::BIAS,
            Self::image_load | Self::image_store | Self::image_size => Has::LOD,
            _ => Has::empty(),
        }
    }
}
