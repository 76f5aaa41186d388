//! Casts of pointers.

use realgar_ir::{Op as Ir, Spaces, Type};
use spirv::{MemorySemantics, Op, StorageClass};

use crate::module::Instruction;
use crate::translate::Translator;
use crate::translate::pointers::{Pointer, Root};
use crate::translate::types::{Kind, TypeId};
use crate::{Result, invalid};

impl Translator<'_> {
    fn spaces_of(&self, pointer: TypeId) -> Result<Spaces> {
        Ok(match self.pointee(pointer)?.0 {
            StorageClass::Function => Spaces::PRIVATE,
            StorageClass::Workgroup => Spaces::SHARED,
            StorageClass::Generic => Spaces::GENERIC,
            _ => Spaces::GLOBAL,
        })
    }

    pub(super) fn cast(&mut self, instruction: Instruction) -> Result {
        let [ty, id, operand] = instruction.fixed()?;
        let types = [self.ty(ty)?, self.type_of(operand)?];
        if !types.iter().all(|&ty| matches!(self.types[ty].kind, Kind::Pointer { .. })) {
            return self.arithmetic(instruction);
        }
        let mut pointer = Pointer { ty: self.pointee(types[0])?.1, ..self.pointer(operand)? };
        if let Root::Address(_, spaces @ Spaces::GENERIC) = &mut pointer.root {
            *spaces = self.spaces_of(types[0])?;
        }
        // As another type, an element may reach the next ones.
        let pointer = self.unbounded(pointer);
        self.define_pointer(id, types[0], pointer)
    }

    pub(super) fn test_space(&mut self, instruction: Instruction) -> Result {
        let [ty, id, operand] = instruction.fixed()?;
        let (ty, address) = (self.ty(ty)?, self.scalar(operand)?);
        let place = self.b.deref_cast(address, Spaces::GENERIC);
        let (spaces, choices) = match instruction.op {
            Op::GenericCastToPtrExplicit => {
                (self.spaces_of(ty)?, [address, self.b.int(Type::B64, 0)])
            }
            _ => {
                let both =
                    [MemorySemantics::WORKGROUP_MEMORY, MemorySemantics::CROSS_WORKGROUP_MEMORY];
                (Spaces::SHARED, both.map(|each| self.b.u32(each.bits())))
            }
        };
        let is_there = self.b.deref_mode_is(place, spaces);
        let result = self.b.select(is_there, choices[0], choices[1]);
        self.define(id, ty, &[result])
    }

    /// The integer may have been too narrow for the tag.
    pub(super) fn pointer_from_integer(&mut self, instruction: Instruction) -> Result {
        let [ty, id, operand] = instruction.fixed()?;
        let (ty, given) = (self.ty(ty)?, self.scalar(operand)?);
        if self.b.type_of(given) < Type::B8 {
            return Err(invalid("the operand is not an integer"));
        }
        let (space, mut address) = (self.spaces_of(ty)?, self.b.resize(Type::B64, given, false));
        if space.must_be(Spaces::LOCAL) {
            let (short, is_null) =
                (self.b.trunc(Type::B32, address), self.b.with_constant(Ir::ieq, address, 0));
            let tagged = self.b.tagged(short, space);
            address = self.b.select(is_null, address, tagged);
        }
        self.define(id, ty, &[address])
    }

    pub(super) fn size_of(&mut self, instruction: Instruction) -> Result {
        let [ty, id, operand] = instruction.fixed()?;
        let size = self.types[self.pointee(self.type_of(operand)?)?.1].size;
        let size = self.b.u32(size);
        self.define(id, self.ty(ty)?, &[size])
    }
}
