//! Loads, stores and atomics of single texels.
//!
//! A 64-bit texel has one channel. Loads and stores move it as two of 32 bits.

use realgar_ir::abi::DescriptorKind;
use realgar_ir::{
    Access, AtomicOp, ImageAccess, ImageOperands, List, Number, Op, SystemValue, Type, Value,
};

use super::Image;
use super::operands::{Optional, Shape};
use crate::library::Scalars;
use crate::module::Instruction;
use crate::translate::Translator;
use crate::translate::pointers::{Pointer, Root};
use crate::translate::types::TypeId;
use crate::{Result, invalid};

#[derive(Clone)]
pub struct Texel {
    image: Image,
    access: ImageAccess,
    /// Its coordinates, layer, sample and level.
    address: List,
}

impl Translator<'_> {
    fn texel(
        &mut self,
        image: Image,
        mut access: ImageAccess,
        at: u32,
        optional: Optional,
    ) -> Result<Texel> {
        let layout = access.layout(Op::image_load);
        let axes = layout.coordinates.len();
        let mut address = self.leading(at, axes + layout.layer.iter().len())?;
        if let Some(id) = optional.offset {
            for (coordinate, offset) in address.iter_mut().zip(self.leading(id, axes)?) {
                let offset = self.b.resize(self.b.type_of(*coordinate), offset, true);
                *coordinate = self.b.iadd(*coordinate, offset);
            }
        }
        if image.ty.kind == DescriptorKind::InputAttachment {
            for (coordinate, axis) in address.iter_mut().zip(0..2) {
                let position = self.b.system_value(SystemValue::FragmentPosition, axis);
                let pixel = self.b.f2u(Type::B32, position);
                let offset = self.b.resize(Type::B32, *coordinate, true);
                *coordinate = self.b.iadd(pixel, offset);
            }
            address.push(self.fragment_layer());
            access.arrayed = true;
        }
        if access.multisampled {
            let sample = optional.sample.ok_or_else(|| invalid("the sample is not named"))?;
            address.extend(self.leading(sample, 1)?);
        }
        if let Some(lod) = optional.lod {
            access.operands |= ImageOperands::LOD;
            address.extend(self.leading(lod, 1)?);
        }
        let width = self.address_width(&address);
        let address = address.into_iter().map(|each| self.b.resize(width, each, true)).collect();
        Ok(Texel { image, access, address })
    }

    fn load_texel(&mut self, texel: &Texel, shape: Shape) -> Result<Scalars> {
        let is_wide = shape.ty == Type::B64;
        let mut access = ImageAccess { mask: shape.mask(), ..texel.access };
        if is_wide {
            (access.mask, access.number) = (Shape { count: 2, ..shape }.mask(), Number::Uint);
        }
        let mut results = self.emit_image(
            Op::image_load,
            shape.loaded_type(),
            &texel.image,
            access,
            &texel.address,
        )?;
        if is_wide {
            let red = self.b.pack(Type::B64, results[0], results[1]);
            let others = [0, 0, 1].map(|missing| self.b.int(Type::B64, missing));
            let channels = [red].into_iter().chain(others).take(shape.count);
            results = channels.chain(results.get(2).copied()).collect();
        }
        Ok(self.shaped(shape, access.number, results))
    }

    fn store_texel(&mut self, mut texel: Texel, data: &[Value]) -> Result {
        let mut data = List::from_slice(&data[..data.len().min(texel.image.ty.channels)]);
        if self.b.type_of(data[0]) == Type::B64 {
            (data, texel.access.number) = (self.b.regroup(&data[..1], Type::B32), Number::Uint);
        }
        texel.access.mask = (1 << data.len()) - 1;
        texel.access.access.remove(Access::UNCHANGING);
        texel.address.extend(data);
        self.emit_image(Op::image_store, Type::Void, &texel.image, texel.access, &texel.address)
            .map(drop)
    }

    pub(super) fn read_image(
        &mut self,
        image: Image,
        ty: TypeId,
        operands: Instruction,
    ) -> Result<Scalars> {
        let mut access = image.access();
        let optional = Optional::parse(operands.rest(1), &mut access)?;
        let texel = self.texel(image, access, operands.word(0)?, optional)?;
        self.load_texel(&texel, self.shape(ty)?)
    }

    pub(super) fn write_image(&mut self, instruction: Instruction) -> Result {
        let [image, at, data] = instruction.fixed()?;
        let image = self.image(image)?;
        let mut access = image.access();
        let optional = Optional::parse(instruction.rest(3), &mut access)?;
        let texel = self.texel(image, access, at, optional)?;
        let data = self.sized(data, self.shape(self.type_of(data)?)?.count)?;
        self.store_texel(texel, &data)
    }

    pub(super) fn texel_pointer(
        &mut self,
        id: u32,
        own_type: TypeId,
        mut image: Image,
        operands: Instruction,
    ) -> Result {
        let [at, sample] = operands.fixed()?;
        image.image = self.marked(id, image.image);
        let access = ImageAccess { access: Access::VOLATILE | Access::COHERENT, ..image.access() };
        let texel = self.texel(
            image,
            access,
            at,
            Optional { sample: Some(sample), ..Optional::default() },
        )?;
        self.texels.push(texel);
        let (root, (_, ty, _)) =
            (Root::Texel(self.texels.len() as u32 - 1), self.pointee(own_type)?);
        self.define_pointer(id, own_type, Pointer::new(root, ty, 1, Access::empty()))
    }

    /// With no `op`, a load, or a store if there are `values`.
    pub fn texel_atomic(
        &mut self,
        texel: u32,
        ty: Type,
        op: Option<AtomicOp>,
        values: &[Value],
    ) -> Result<Scalars> {
        let mut texel = self.texels[texel as usize].clone();
        let operation = match (op, values.len()) {
            (None, 0) => return self.load_texel(&texel, Shape { ty, count: 1, is_sparse: false }),
            (None, _) => return self.store_texel(texel, values).map(|()| Scalars::new()),
            (_, 1) => Op::image_atomic,
            _ => Op::image_atomic_swap,
        };
        texel.address.extend_from_slice(values);
        let access = ImageAccess { atomic: op, ..texel.access };
        self.emit_image(operation, ty, &texel.image, access, &texel.address)
    }
}
