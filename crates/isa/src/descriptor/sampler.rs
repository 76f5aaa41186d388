//! Sampler descriptors, without anisotropy or border colours from a table.

use super::{ABSENT, DescriptorField, field};
use crate::{Family, Target};

macro_rules! sampler_fields {
    ($($(#[$doc:meta])* $name:ident: $first:literal, $bits:literal;)*) => {
        /// Each field holds the hardware's own number.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct SamplerDescriptor {
            $($(#[$doc])* pub $name: u16,)*
        }

        /// Where each field of a [`SamplerDescriptor`] lies.
        #[derive(Debug)]
        pub struct SamplerFields {
            $(pub $name: DescriptorField,)*
            /// Must be set, for the sampler to behave as later ones do.
            pub new_mode: DescriptorField,
        }

        const GFX10: SamplerFields =
            SamplerFields { $($name: field($first, $bits),)* new_mode: ABSENT };

        impl SamplerDescriptor {
            pub fn pack(&self, target: Target) -> [u32; 4] {
                let fields = SamplerFields::of(target);
                super::pack([$((fields.$name, self.$name.into()),)* (fields.new_mode, 1)])
            }

            pub fn unpack(words: [u32; 4], target: Target) -> Self {
                let fields = SamplerFields::of(target);
                Self { $($name: fields.$name.get(&words) as u16,)* }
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

const GFX8: SamplerFields = SamplerFields { new_mode: field(31, 1), ..GFX10 };
const GFX12: SamplerFields =
    SamplerFields { min_lod: field(32, 13), max_lod: field(45, 13), ..GFX10 };

impl SamplerFields {
    pub fn of(target: Target) -> &'static Self {
        match target.gpu().family {
            Family::Gfx8 | Family::Gfx9 => &GFX8,
            Family::Gfx10 | Family::Gfx11 => &GFX10,
            Family::Gfx12 => &GFX12,
        }
    }
}

impl SamplerDescriptor {
    /// `lod_bias` with its sign.
    pub fn signed_lod_bias(&self) -> i16 {
        (self.lod_bias << 2) as i16 >> 2
    }
}
