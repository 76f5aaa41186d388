//! Images, samplers and texel buffers.
//!
//! A value of such a type is the pointer that it was loaded through, so it passes through copies
//! and calls as pointers do, and its deref is made where it is used.

mod holders;
mod operands;
mod sampling;
mod texels;
mod types;

use realgar_ir::{self as ir, Attribute, ImageAccess, ImageOperands, List, Value};
use spirv::{Decoration, Op};

pub use self::holders::Holders;
pub use self::texels::Texel;
pub use self::types::ImageType;
use super::pointers::{Pointer, Root};
use super::types::{Kind, TypeId};
use super::{Entry, Translator};
use crate::library::Scalars;
use crate::module::Instruction;
use crate::{Result, invalid, unsupported};

pub fn is_image_op(op: Op) -> bool {
    (Op::SampledImage..=Op::ImageQuerySamples).contains(&op)
        || (Op::ImageSparseSampleImplicitLod..=Op::ImageSparseTexelsResident).contains(&op)
        || matches!(op, Op::ImageSparseRead | Op::ImageTexelPointer)
}

/// An image, and the sampler that it comes with, if any.
#[derive(Clone, Copy)]
pub struct Image {
    ty: ImageType,
    image: Pointer,
    sampler: Option<Pointer>,
}

impl Image {
    fn access(&self) -> ImageAccess {
        let ImageType { dimension, arrayed, multisampled, number, .. } = self.ty;
        let access = self.image.access;
        ImageAccess {
            dimension,
            arrayed,
            multisampled,
            number,
            access,
            mask: 1,
            ..ImageAccess::default()
        }
    }
}

impl Translator<'_> {
    pub(super) fn image_op(&mut self, instruction: Instruction) -> Result {
        use Op::*;
        if instruction.op == ImageWrite {
            return self.write_image(instruction);
        }
        let [ty, id, first] = instruction.fixed()?;
        let ty = self.ty(ty)?;
        if instruction.op == ImageSparseTexelsResident {
            let code = self.scalar(first)?;
            let is_resident = self.b.with_constant(ir::Op::ieq, code, 0);
            return self.define(id, ty, &[is_resident]);
        }
        let image = self.image(first)?;
        let operands = Instruction { operands: instruction.rest(3), ..instruction };
        let scalars = match instruction.op {
            SampledImage => {
                let sampler = self.opaque(operands.word(0)?)?;
                let both = [image.image, sampler].map(|each| self.marked(id, each));
                self.pointers.extend(both);
                return self.set(id, Entry::Sampled(ty, self.pointers.len() as u32 - 2));
            }
            Image => return self.define_pointer(id, ty, self.marked(id, image.image)),
            ImageTexelPointer => return self.texel_pointer(id, ty, image, operands),
            ImageFetch | ImageRead | ImageSparseFetch | ImageSparseRead => {
                self.read_image(image, ty, operands)?
            }
            ImageQuerySize | ImageQuerySizeLod | ImageQueryLevels | ImageQuerySamples => {
                self.query(image, ty, operands)?
            }
            ImageQueryFormat | ImageQueryOrder => return Err(unsupported("the instruction")),
            _ => self.sample(id, image, ty, operands)?,
        };
        self.define(id, ty, &scalars)
    }

    /// `pointer`, which may differ between lanes if `id` is decorated so.
    pub(super) fn marked(&self, id: u32, mut pointer: Pointer) -> Pointer {
        if let Root::Resource { non_uniform, .. } = &mut pointer.root {
            *non_uniform |= self.module.decorations.of(id).has(Decoration::NonUniform);
        }
        pointer
    }

    fn opaque(&mut self, id: u32) -> Result<Pointer> {
        match self.entry(id) {
            Entry::Pointer(_, index) | Entry::Sampled(_, index)
                if matches!(self.pointers[index as usize].root, Root::Resource { .. }) =>
            {
                Ok(self.marked(id, self.pointers[index as usize]))
            }
            _ => {
                Err(unsupported("an image or a sampler that does not come straight from a binding"))
            }
        }
    }

    fn image(&mut self, id: u32) -> Result<Image> {
        let mut image = self.opaque(id)?;
        image.access = self.trusted(image, image.access);
        let (ty, own) = match self.types[image.ty].kind {
            Kind::Image(ty) => (ty, None),
            Kind::SampledImage(ty) => (ty, Some(image)),
            _ => return Err(invalid(format_args!("%{id} is not an image"))),
        };
        let sampler = match self.entry(id) {
            Entry::Sampled(_, index) => Some(self.marked(id, self.pointers[index as usize + 1])),
            _ => own,
        };
        Ok(Image { ty, image, sampler })
    }

    /// Gives a result for each bit of the mask, unless `ty` is void.
    fn emit_image(
        &mut self,
        op: ir::Op,
        ty: ir::Type,
        image: &Image,
        access: ImageAccess,
        rest: &[Value],
    ) -> Result<Scalars> {
        let mut operands = List::from_elem(self.deref(image.image), 1);
        if op.takes_sampler() {
            let sampler = image.sampler.ok_or_else(|| invalid("the image has no sampler"))?;
            operands.push(self.deref(sampler));
        }
        operands.extend_from_slice(rest);
        let count = if ty == ir::Type::Void { 1 } else { access.components().count() };
        Ok(self.b.emit_many(op, ty, count, &operands, Attribute::Image(access)).collect())
    }

    fn query(&mut self, image: Image, ty: TypeId, operands: Instruction) -> Result<Scalars> {
        let (mut access, mut rest) = (image.access(), List::new());
        access.access = ir::Access::UNCHANGING;
        let op = match operands.op {
            Op::ImageQueryLevels => ir::Op::image_levels,
            Op::ImageQuerySamples => ir::Op::image_samples,
            _ => ir::Op::image_size,
        };
        if op == ir::Op::image_size {
            let is_cube = access.dimension == ir::Dimension::Cube;
            let count = access.dimension.coordinates() - usize::from(is_cube);
            access.mask = (1 << (count + usize::from(access.arrayed))) - 1;
        }
        if operands.op == Op::ImageQuerySizeLod {
            access.operands = ImageOperands::LOD;
            rest.push(self.dword(operands.word(0)?)?);
        }
        let sizes = self.emit_image(op, ir::Type::B32, &image, access, &rest)?.into_iter();
        Ok(sizes.map(|size| self.b.resize(self.types[ty].scalar, size, false)).collect())
    }
}
