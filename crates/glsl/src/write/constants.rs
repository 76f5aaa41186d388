//! Constants, and specialisation constants.

use spirv::{Decoration, Op};

use super::Writer;
use super::module::{Id, Words};
use crate::program::{Class, Contents, Scalar, Type};

/// A number as the operands of a constant or of a case.
pub fn literal(scalar: Scalar, bits: u64) -> Words {
    let bits = if scalar.class() == Class::Signed { scalar.to_whole(bits) as u64 } else { bits };
    Words::from_slice(&[bits as u32, (bits >> 32) as u32][..scalar.bits().div_ceil(32) as usize])
}

impl Writer<'_> {
    pub(super) fn uint(&mut self, value: u32) -> Id {
        self.constant(Type::UINT, &[value.into()])
    }

    /// A scalar, a vector or a matrix, with one whole number in every component.
    pub(super) fn filled(&mut self, ty: Type, value: u8) -> Id {
        let shape = ty.numeric().expect("the type is numeric");
        let bits = if shape.scalar.is_float() {
            shape.scalar.from_real(value.into())
        } else {
            value.into()
        };
        self.constant(ty, &[bits; 16][..shape.count().into()])
    }

    /// SPIR-V has no constant references, so one that has any is made by code.
    pub(super) fn constant(&mut self, ty: Type, mut bits: &[u64]) -> Id {
        let (types, id) = (&self.program.types, self.ty(ty));
        let count = match ty {
            Type::BOOL => {
                return self.module.shared(
                    if bits[0] != 0 { Op::ConstantTrue } else { Op::ConstantFalse },
                    Some(id),
                    &[],
                );
            }
            Type::Numeric(shape) if shape.is_scalar() => {
                self.computed |= Contents::of(shape.scalar);
                return self.module.shared(Op::Constant, Some(id), &literal(shape.scalar, bits[0]));
            }
            Type::Reference(_) => {
                let address = self.constant(Type::scalar(Scalar::U64), bits);
                return self.emit_typed(Op::ConvertUToPtr, id, &[address]);
            }
            Type::Cooperative(_) => 1,
            _ if self.module.size > super::MAX_WORDS => 0,
            _ => types.parts(ty),
        };
        let part = |index| {
            let ty = types.part(ty, index);
            self.constant(
                ty,
                bits.split_off(..types.scalars(ty) as usize)
                    .expect("a constant has all its scalars"),
            )
        };
        let parts: Words = (0..count).map(part).collect();
        match types.has(ty, Contents::REFERENCE) {
            true => self.emit_typed(Op::CompositeConstruct, id, &parts),
            false => self.module.shared(Op::ConstantComposite, Some(id), &parts),
        }
    }

    pub(super) fn specialization(&mut self, number: u32, scalar: Scalar, bits: u64) -> Id {
        let ty = Some(self.ty(Type::scalar(scalar)));
        let id = match (scalar, bits) {
            (Scalar::Bool, 0) => self.module.unique(Op::SpecConstantFalse, ty, &[]),
            (Scalar::Bool, _) => self.module.unique(Op::SpecConstantTrue, ty, &[]),
            _ => self.module.unique(Op::SpecConstant, ty, &literal(scalar, bits)),
        };
        self.computed |= Contents::of(scalar);
        self.module.decorate(id, Decoration::SpecId, &[number]);
        id
    }
}
