//! The state of a sampler.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    Nearest,
    Linear,
}

/// What a coordinate outside the image stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AddressMode {
    #[default]
    Repeat,
    MirroredRepeat,
    ClampToEdge,
    ClampToBorder,
    MirrorClampToEdge,
}

impl AddressMode {
    /// The texel that `index` names on an axis of `size`, or none for the border.
    pub(super) fn wrap(self, index: i64, size: u32) -> Option<u32> {
        let size = i64::from(size);
        let mirror = |index: i64| if index < 0 { -1 - index } else { index };
        let index = match self {
            Self::Repeat => index.rem_euclid(size),
            Self::MirroredRepeat => size - 1 - mirror(index.rem_euclid(2 * size) - size),
            Self::ClampToEdge => index.clamp(0, size - 1),
            Self::ClampToBorder => index,
            Self::MirrorClampToEdge => mirror(index).min(size - 1),
        };
        (0..size).contains(&index).then_some(index as u32)
    }
}

/// The colour of the border: in integers or floats, as the image is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Border {
    #[default]
    TransparentBlack,
    OpaqueBlack,
    OpaqueWhite,
}

/// A test of a new or reference value against a stored one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compare {
    #[default]
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    Always,
}

impl Compare {
    pub fn holds<T: PartialOrd>(self, reference: T, stored: T) -> bool {
        match self {
            Self::Never => false,
            Self::Less => reference < stored,
            Self::Equal => reference == stored,
            Self::LessOrEqual => reference <= stored,
            Self::Greater => reference > stored,
            Self::NotEqual => reference != stored,
            Self::GreaterOrEqual => reference >= stored,
            Self::Always => true,
        }
    }
}

/// How a linear filter combines its texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reduction {
    #[default]
    WeightedAverage,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mip_filter: Filter,
    pub address_modes: [AddressMode; 3],
    pub border: Border,
    pub lod_bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
    /// Used by the lookups that have a reference value.
    pub compare: Compare,
    pub reduction: Reduction,
    /// Coordinates count texels.
    pub unnormalized: bool,
}

impl Default for Sampler {
    /// Nearest and repeating, with every level in reach.
    fn default() -> Self {
        Self {
            mag_filter: Filter::Nearest,
            min_filter: Filter::Nearest,
            mip_filter: Filter::Nearest,
            address_modes: [AddressMode::Repeat; 3],
            border: Border::TransparentBlack,
            lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: Self::LOD_LIMIT,
            compare: Compare::Never,
            reduction: Reduction::WeightedAverage,
            unnormalized: false,
        }
    }
}

impl Sampler {
    /// A sampler's levels of detail are held in steps of one over this.
    pub const LOD_STEPS: f32 = 256.0;
    /// The largest level of detail, and the largest bias either way.
    pub const LOD_LIMIT: f32 = 16.0 - 1.0 / Self::LOD_STEPS;

    /// The bias and the two clamps as they take effect: with a descriptor's range and precision.
    pub fn lods(&self) -> [f32; 3] {
        let held = |lod: f32, least: f32| {
            (lod.clamp(least, Self::LOD_LIMIT) * Self::LOD_STEPS).round() / Self::LOD_STEPS
        };
        [held(self.lod_bias, -Self::LOD_LIMIT), held(self.min_lod, 0.0), held(self.max_lod, 0.0)]
    }
}
