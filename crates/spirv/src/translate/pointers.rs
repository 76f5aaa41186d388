//! Pointers. One is kept as a recipe, and becomes a deref only where it is used, so that no deref
//! has to leave a region.

use realgar_ir::{
    self as ir, Access, Alignment, Attribute, Flags, Spaces, SystemValue, Value, VariableId,
};
use smallvec::SmallVec;
use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::types::{Kind, TypeId};
use super::{Entry, Translator};
use crate::module::Instruction;
use crate::{Result, invalid, unsupported};

#[derive(Clone, Copy)]
pub enum Root {
    Variable(VariableId),
    /// One of a variable's descriptors. Until the pointer is `inside` it, indices choose which.
    Resource {
        variable: VariableId,
        index: Value,
        non_uniform: bool,
        inside: bool,
    },
    Address(Value, Spaces),
    BuiltIn(BuiltIn),
    /// Barycentric coordinates.
    Weights(SystemValue),
    /// By its number among the inputs.
    Input(u32),
    /// An index into [`Translator::texels`].
    Texel(u32),
}

/// An index that is not known until run time.
#[derive(Clone, Copy)]
pub struct Step {
    previous: Option<u32>,
    pub index: Value,
    pub stride: u32,
    pub length: u32,
}

#[derive(Clone, Copy)]
pub struct Pointer {
    pub root: Root,
    /// Of what it points to.
    pub ty: TypeId,
    /// The sum of all constant steps.
    pub offset: u32,
    /// An index into [`Translator::steps`].
    pub last_step: Option<u32>,
    pub alignment: Alignment,
    /// Whether `alignment` holds even if it is less than a scalar's size.
    pub may_be_unaligned: bool,
    pub access: Access,
}

impl Pointer {
    pub fn new(root: Root, ty: TypeId, alignment: u32, access: Access) -> Self {
        let alignment = Alignment::of(alignment);
        Self { root, ty, offset: 0, last_step: None, alignment, may_be_unaligned: false, access }
    }

    /// Takes note that it is a multiple of `bytes`.
    pub fn align(&mut self, bytes: u32) {
        if bytes > self.alignment.bytes() {
            self.alignment = Alignment::of(bytes);
        }
    }

    /// `None` if the offset would look negative.
    pub fn plus(self, bytes: u64) -> Option<Self> {
        let offset = i32::try_from(bytes.checked_add(self.offset.into())?).ok()?.unsigned_abs();
        Some(Self { offset, alignment: self.alignment.plus(bytes as u32), ..self })
    }
}

/// Whether a class is of one invocation's own memory, whichever shader's frame that is in.
fn is_private(class: StorageClass) -> bool {
    use StorageClass::*;
    matches!(
        class,
        Function
            | Private
            | RayPayloadKHR
            | IncomingRayPayloadKHR
            | CallableDataKHR
            | IncomingCallableDataKHR
            | HitAttributeKHR
    )
}

pub fn address_type(class: StorageClass) -> ir::Type {
    if class == StorageClass::Workgroup || is_private(class) {
        ir::Type::B32
    } else {
        ir::Type::B64
    }
}

impl Translator<'_> {
    /// A pointer type's class, pointee and stride.
    pub(super) fn pointee(&self, ty: TypeId) -> Result<(StorageClass, TypeId, u32)> {
        let Kind::Pointer { class, pointee, stride } = self.types[ty].kind else {
            return Err(invalid("a pointer is needed"));
        };
        let pointee = self.ty(pointee)?;
        let natural = self.types[pointee].size.next_multiple_of(self.types[pointee].alignment);
        // Shared memory has strides of its own only if it is laid out in blocks.
        let is_laid_out = class != StorageClass::Workgroup || self.has_shared_blocks;
        Ok((class, pointee, stride.filter(|_| is_laid_out).unwrap_or(natural)))
    }

    pub(super) fn define_pointer(&mut self, id: u32, own_type: TypeId, pointer: Pointer) -> Result {
        self.pointers.push(pointer);
        self.set(id, Entry::Pointer(own_type, self.pointers.len() as u32 - 1))
    }

    pub(super) fn pointer(&mut self, id: u32) -> Result<Pointer> {
        if let Entry::Pointer(_, index) = self.entry(id) {
            return Ok(self.marked(id, self.pointers[index as usize]));
        }
        let (class, ty, _) = self.pointee(self.type_of(id)?)?;
        let spaces = match class {
            StorageClass::Workgroup => Spaces::SHARED,
            _ if is_private(class) => Spaces::PRIVATE,
            StorageClass::StorageBuffer if self.options.robust => {
                return Err(unsupported("a variable pointer to a buffer, with robust access"));
            }
            StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => Spaces::GLOBAL,
            StorageClass::CrossWorkgroup | StorageClass::UniformConstant
                if self.module.is_kernel() =>
            {
                Spaces::GLOBAL
            }
            StorageClass::Generic if self.module.is_kernel() => Spaces::GENERIC,
            other => return Err(unsupported(format_args!("a variable pointer to {other:?}"))),
        };
        self.addresses_reach_bindings |= class == StorageClass::StorageBuffer;
        let access = match class {
            StorageClass::UniformConstant => Access::UNCHANGING,
            StorageClass::StorageBuffer => self.strictest_access,
            _ => Access::empty(),
        };
        Ok(Pointer::new(Root::Address(self.scalar(id)?, spaces), ty, 1, access))
    }

    /// From the last to the first.
    pub(super) fn steps_of(&self, pointer: Pointer) -> SmallVec<[Step; 4]> {
        let step = |index: Option<u32>| index.map(|index| self.steps[index as usize]);
        let steps = std::iter::successors(step(pointer.last_step), |last| step(last.previous));
        steps.inspect(|_| self.spend(size_of::<Step>() / size_of::<Value>())).collect()
    }

    pub(super) fn deref(&mut self, pointer: Pointer) -> Value {
        let steps = self.steps_of(pointer);
        let (b, deref) = (&mut *self.b, ir::Type::Deref);
        let root =
            |variable| Attribute::Root { variable, space: self.shader.variables[variable].space };
        let mut place = match pointer.root {
            Root::Variable(variable) => b.emit(ir::Op::deref_var, deref, &[], root(variable)),
            Root::Resource { variable, index, non_uniform, .. } => {
                b.flags.set(Flags::NON_UNIFORM, non_uniform);
                let place = b.emit(ir::Op::deref_resource, deref, &[index], root(variable));
                b.flags.remove(Flags::NON_UNIFORM);
                place
            }
            Root::Address(address, spaces) => b.deref_cast(address, spaces),
            // The verifier rejects this: these are not in memory.
            Root::BuiltIn(_) | Root::Weights(_) | Root::Input(_) | Root::Texel(_) => {
                b.undef(ir::Type::B32)
            }
        };
        for &Step { index, stride, length, .. } in steps.iter().rev() {
            place = b.emit(
                ir::Op::deref_index,
                deref,
                &[place, index],
                Attribute::Array { stride, length },
            );
        }
        b.deref_member(place, pointer.offset)
    }

    pub(super) fn address(&mut self, id: u32) -> Result<Value> {
        let ty = self.types[self.type_of(id)?].scalar;
        if ty == ir::Type::Void {
            return Err(unsupported(
                "an image or a sampler that is chosen, returned or put in a composite",
            ));
        }
        let pointer = self.pointer(id)?;
        let pointer = self.unbounded(pointer);
        let place = self.deref(pointer);
        Ok(self.b.deref_address(ty, place))
    }

    /// In C, a pointer that is kept or moved may be past its array's end. Only an index that is
    /// used at once is known to be within it.
    pub(super) fn unbounded(&mut self, pointer: Pointer) -> Pointer {
        if !self.module.is_kernel() {
            return pointer;
        }
        let last_step = self.steps_of(pointer).into_iter().rfold(None, |previous, step| {
            self.steps.push(Step { previous, length: 0, ..step });
            Some(self.steps.len() as u32 - 1)
        });
        Pointer { last_step, ..pointer }
    }

    pub(super) fn access_chain(&mut self, instruction: Instruction) -> Result {
        let [own_type, id, base] = instruction.fixed()?;
        let mut pointer = self.pointer(base)?;
        let mut indices = instruction.rest(3).iter();
        if matches!(instruction.op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
            let (_, _, stride) = self.pointee(self.type_of(base)?)?;
            let element = self.scalar(instruction.word(3)?)?;
            if self.b.constant(element) != Some(0) {
                pointer = self.unbounded(pointer);
            }
            pointer = self.indexed(pointer, element, stride, 0);
            indices.next();
        }
        for &index in indices {
            let index = self.scalar(index)?;
            pointer = self.step(pointer, index)?;
        }
        if let Root::Resource { non_uniform, .. } = &mut pointer.root {
            let mut ids = std::iter::once(&id).chain(instruction.rest(3));
            *non_uniform |=
                ids.any(|&id| self.module.decorations.of(id).has(Decoration::NonUniform));
        }
        let own_type = self.ty(own_type)?;
        if self.module.is_kernel() {
            pointer.ty = self.pointee(own_type)?.1;
        }
        self.define_pointer(id, own_type, pointer)
    }

    pub(super) fn step(&mut self, mut pointer: Pointer, index: Value) -> Result<Pointer> {
        match &self.types[pointer.ty].kind {
            Kind::Struct { members, .. } => {
                let member = self.b.constant(index).and_then(|index| members.get(index as usize));
                let member = member.ok_or_else(|| invalid("the structure has no such member"))?;
                let moved = pointer
                    .plus(member.offset.into())
                    .ok_or_else(|| unsupported("an offset of 2 GiB or more"))?;
                if let Root::Resource { inside, .. } = &mut pointer.root {
                    *inside = true;
                }
                Ok(Pointer {
                    root: pointer.root,
                    ty: member.ty,
                    access: pointer.access | member.access,
                    ..moved
                })
            }
            &Kind::Sequence { element, length, stride, .. } => {
                pointer.ty = element;
                match &mut pointer.root {
                    Root::Resource { index: outer, inside: false, .. } => {
                        let scaled = self.b.with_constant(ir::Op::imul, *outer, length.into());
                        let index = self.b.resize(ir::Type::B32, index, false);
                        *outer = self.b.iadd(scaled, index);
                        Ok(pointer)
                    }
                    // C code reads past the end of a last member that has one element.
                    _ if length == 1 && self.module.is_kernel() => {
                        Ok(self.indexed(pointer, index, stride, 0))
                    }
                    _ => Ok(self.indexed(pointer, index, stride, length)),
                }
            }
            _ => Err(invalid("there are too many indices")),
        }
    }

    pub(super) fn indexed(
        &mut self,
        pointer: Pointer,
        index: Value,
        stride: u32,
        length: u32,
    ) -> Pointer {
        let ty = self.b.type_of(index);
        let known = self.b.constant(index).and_then(|bits| u64::try_from(ty.signed(bits)).ok());
        if let Some(moved) = known.and_then(|index| pointer.plus(index.checked_mul(stride.into())?))
        {
            return moved;
        }
        let index = self.b.resize(ty.max(ir::Type::B32), index, true);
        self.steps.push(Step { previous: pointer.last_step, index, stride, length });
        let last_step = Some(self.steps.len() as u32 - 1);
        Pointer { last_step, alignment: pointer.alignment.plus_multiple_of(stride), ..pointer }
    }

    pub(super) fn array_length(&mut self, instruction: Instruction) -> Result {
        let [ty, id, structure, member] = instruction.fixed()?;
        let (ty, pointer) = (self.ty(ty)?, self.pointer(structure)?);
        let (Root::Resource { .. }, Kind::Struct { members, .. }) =
            (pointer.root, &self.types[pointer.ty].kind)
        else {
            return Err(unsupported(
                "the length of an array that is not known to be in one buffer",
            ));
        };
        let array =
            members.get(member as usize).map(|member| (member.offset, &self.types[member.ty].kind));
        let Some((offset, &Kind::Sequence { stride: stride @ 1.., .. })) = array else {
            return Err(invalid("the member is not an array"));
        };
        let place = self.deref(Pointer { offset, ..pointer });
        let length = self.b.emit(
            ir::Op::deref_array_length,
            ir::Type::B32,
            &[place],
            Attribute::Array { stride, length: 0 },
        );
        let length = self.b.resize(self.types[ty].scalar, length, false);
        self.define(id, ty, &[length])
    }

    pub(super) fn compare_pointers(&mut self, instruction: Instruction) -> Result {
        let [ty, id, left, right] = instruction.fixed()?;
        let (ty, a, b) = (self.ty(ty)?, self.scalar(left)?, self.scalar(right)?);
        let result = match instruction.op {
            Op::PtrEqual => self.b.ieq(a, b),
            Op::PtrNotEqual => self.b.ine(a, b),
            _ => {
                let (_, _, stride) = self.pointee(self.type_of(left)?)?;
                let bytes = self.b.isub(a, b);
                let elements = self.b.with_constant(ir::Op::idiv, bytes, stride.into());
                self.b.resize(self.types[ty].scalar, elements, true)
            }
        };
        self.define(id, ty, &[result])
    }
}
