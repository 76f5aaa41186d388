//! Sampler descriptors, without anisotropy or border colours from a table.

use super::field;

macro_rules! sampler_fields {
    ($($(#[$doc:meta])* $name:ident: $first:literal, $bits:literal;)*) => {
        /// Each field holds the hardware's own number.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct SamplerDescriptor {
            $($(#[$doc])* pub $name: u16,)*
        }

        impl SamplerDescriptor {
            pub fn pack(&self) -> [u32; 4] {
                super::pack([$((field($first, $bits), self.$name.into())),*])
            }

            pub fn unpack(words: [u32; 4]) -> Self {
                Self { $($name: field($first, $bits).get(&words) as u16,)* }
            }
        }
    };
}

sampler_fields! {
    /// 0 repeats, 1 mirrors, 2 clamps to the edge, 3 mirrors once, and 6 clamps to the border.
    wrap_x: 0, 3;
    wrap_y: 3, 3;
    wrap_z: 6, 3;
    /// A bit each for less, equal and greater.
    compare: 12, 3;
    unnormalized: 15, 1;
    /// Coordinates are cut to a texel rather than rounded. So is the layer, without
    /// [`Feature::ROUNDS_LAYER`](crate::Feature::ROUNDS_LAYER).
    truncates: 27, 1;
    /// The weighted average, the least or the greatest.
    reduction: 29, 2;
    /// With eight bits of fraction, as the other levels have.
    min_lod: 32, 12;
    max_lod: 44, 12;
    /// Signed.
    lod_bias: 64, 14;
    /// Nearest or linear.
    mag_filter: 84, 2;
    min_filter: 86, 2;
    /// None, nearest or linear.
    mip_filter: 90, 2;
    /// Transparent black, opaque black or opaque white.
    border: 126, 2;
}

impl SamplerDescriptor {
    /// `lod_bias` with its sign.
    pub fn signed_lod_bias(&self) -> i16 {
        (self.lod_bias << 2) as i16 >> 2
    }
}
