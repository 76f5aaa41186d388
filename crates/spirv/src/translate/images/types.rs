//! The types of images, and their variables.

use realgar_ir::abi::DescriptorKind;
use realgar_ir::{self as ir, Dimension, Number};
use spirv::{Dim, ImageFormat};

use crate::module::Instruction;
use crate::translate::Translator;
use crate::translate::types::{Kind, TypeId};
use crate::{Result, invalid, unsupported};

/// What `OpTypeImage` says of an image that is used with a sampler.
const SAMPLED: u32 = 1;

#[derive(Clone, Copy, Debug)]
pub struct ImageType {
    pub kind: DescriptorKind,
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    pub number: Number,
    /// How many its format has; four if that is not known.
    pub channels: usize,
}

fn channels(format: ImageFormat) -> usize {
    use ImageFormat::*;
    match format {
        R32f | R16f | R16 | R8 | R16Snorm | R8Snorm | R32i | R16i | R8i | R32ui | R16ui | R8ui
        | R64ui | R64i => 1,
        Rg32f | Rg16f | Rg16 | Rg8 | Rg16Snorm | Rg8Snorm | Rg32i | Rg16i | Rg8i | Rg32ui
        | Rg16ui | Rg8ui => 2,
        R11fG11fB10f => 3,
        _ => 4,
    }
}

impl Kind {
    /// `None` for what a variable holds by itself, or in a buffer.
    pub fn descriptor(&self) -> Option<DescriptorKind> {
        match *self {
            Self::Sampler => Some(DescriptorKind::Sampler),
            Self::AccelerationStructure => Some(DescriptorKind::AccelerationStructure),
            Self::SampledImage(image) if image.kind == DescriptorKind::SampledImage => {
                Some(DescriptorKind::CombinedImageSampler)
            }
            Self::Image(image) | Self::SampledImage(image) => Some(image.kind),
            _ => None,
        }
    }
}

impl Translator<'_> {
    pub fn image_type(&mut self, instruction: Instruction) -> Result<TypeId> {
        let [_, texel, dimension, _, arrayed, multisampled, usage, format] = instruction.fixed()?;
        let Kind::Scalar { number } = self.types[self.ty(texel)?].kind else {
            return Err(invalid("the texels are not numbers"));
        };
        let [plain, buffer] = match usage {
            SAMPLED => [DescriptorKind::SampledImage, DescriptorKind::UniformTexelBuffer],
            _ => [DescriptorKind::StorageImage, DescriptorKind::StorageTexelBuffer],
        };
        let (dimension, kind) = match Dim::from_u32(dimension) {
            Some(Dim::Dim1D) => (Dimension::D1, plain),
            // What sets a rectangle apart is its sampler, which takes coordinates in texels.
            Some(Dim::Dim2D | Dim::DimRect) => (Dimension::D2, plain),
            Some(Dim::Dim3D) => (Dimension::D3, plain),
            Some(Dim::DimCube) => (Dimension::Cube, plain),
            Some(Dim::DimBuffer) => (Dimension::Buffer, buffer),
            Some(Dim::DimSubpassData) => (Dimension::D2, DescriptorKind::InputAttachment),
            _ => return Err(unsupported(format_args!("image dimension {dimension}"))),
        };
        let image = ImageType {
            kind,
            dimension,
            arrayed: arrayed != 0,
            multisampled: multisampled != 0,
            number,
            channels: ImageFormat::from_u32(format).map_or(4, channels),
        };
        self.types.simple(Kind::Image(image), ir::Type::Void)
    }
}
