//! Places in memory: finding them, loading from them, and storing to them.

use spirv::{Capability, Decoration, Dim, MemoryAccess, Op, Scope, StorageClass as Class};

use super::module::{Id, Words};
use super::types::Stored;
use super::{Home, Writer};
use crate::program::{
    Constness, Contents, Flags, ImageKind, Node, NodeId, Numeric, Operation, Rules, Scalar,
    Swizzle, Type, VariableId,
};

/// A pointer, and a chain of indices that has not been applied yet.
#[derive(Clone)]
pub struct Place {
    pub base: Id,
    pub indices: Words,
    /// In place of a base: a structure that has been taken apart.
    pub split: Option<VariableId>,
    pub class: Class,
    pub stored: Stored,
    /// Several components of the vector that the indices lead to.
    swizzle: Option<Swizzle>,
    pub flags: Flags,
    /// Behind a reference: its lowest set bit divides the address.
    alignment: u64,
}

impl Place {
    pub fn new(base: Id, class: Class, stored: Stored, flags: Flags) -> Self {
        Self {
            base,
            indices: Words::new(),
            split: None,
            class,
            stored,
            swizzle: None,
            flags,
            alignment: 0,
        }
    }
}

impl Writer<'_> {
    /// Whether a selection has to be done in memory.
    pub(super) fn needs_place(&mut self, mut node: NodeId) -> bool {
        loop {
            let Node { operation, ref operands, constness, .. } = self.program.nodes[node];
            match operation {
                Operation::Variable(id) => return matches!(self.home(id), Home::Memory(_)),
                Operation::Dereference => return true,
                _ if !operation.is_selection() || constness >= Constness::Specialized => {
                    return false;
                }
                Operation::Index
                    if self.program.integer(operands[1]).is_none()
                        && self.program.nodes[operands[0]]
                            .ty
                            .numeric()
                            .is_none_or(Numeric::is_matrix) =>
                {
                    return true;
                }
                _ => {}
            }
            node = operands[0];
        }
    }

    /// A value that is in no memory is put into some.
    pub(super) fn place(&mut self, node: NodeId) -> Place {
        let Node { operation, ref operands, ty, constness, is_non_uniform, .. } =
            self.program.nodes[node];
        let mut place = match (operation, ty) {
            (Operation::Variable(id), _) if let Home::Memory(place) = self.home(id) => place,
            (Operation::Dereference, Type::Struct(block)) => {
                let place = Place::new(
                    self.value(operands[0]),
                    Class::PhysicalStorageBuffer,
                    ty.into(),
                    Flags::empty(),
                );
                Place { alignment: self.program.types.referent_alignment(block).into(), ..place }
            }
            (Operation::NonUniform | Operation::Sequence, _)
                if self.program.types.has(ty, Contents::OPAQUE) =>
            {
                self.place(operands[operands.len() - 1])
            }
            _ if operation.is_selection() && self.needs_place(node) => {
                let mut place = self.place(operands[0]);
                match operation {
                    Operation::Member(index) => self.select_member(&mut place, index),
                    Operation::Swizzle(swizzle) => self.select_components(&mut place, swizzle),
                    _ => self.select_element(&mut place, operands[1]),
                }
                place
            }
            _ if constness >= Constness::Specialized
                && !self.program.types.has(ty, Contents::REFERENCE) =>
            {
                self.table(node)
            }
            _ => {
                let (value, place) = (self.value(node), self.temporary(ty));
                self.effect(Op::Store, &[place.base, value]);
                place
            }
        };
        if is_non_uniform {
            place.flags |= Flags::NON_UNIFORM;
        }
        place
    }

    /// The one global that holds a constant.
    fn table(&mut self, node: NodeId) -> Place {
        let (value, ty) = (self.value(node), self.program.nodes[node].ty);
        let known = self.instances.tables.get(&value).copied();
        let id = known.unwrap_or_else(|| self.allocate(Class::Private, ty.into(), Some(value)));
        self.instances.tables.insert(value, id);
        Place::new(id, Class::Private, ty.into(), Flags::empty())
    }

    pub(super) fn select_member(&mut self, place: &mut Place, index: u32) {
        if let Some(whole) = place.split {
            let indices = std::mem::take(&mut place.indices);
            *place = self.place_of(self.program.variables[whole].parts[index as usize]);
            return indices.into_iter().for_each(|index| self.step(place, index, 1));
        }
        let Type::Struct(id) = place.stored.ty else {
            unreachable!("only a structure has members")
        };
        let (types, member) =
            (&self.program.types, &self.program.types[id].members[index as usize]);
        let rules = place.stored.rules.or(Rules::of(&types[id].qualifiers.layout));
        if let Some(rules) = rules.filter(|_| place.class == Class::PhysicalStorageBuffer) {
            place.alignment |= types.placement(id, rules).extents[index as usize].0;
        }
        if let Some(it) = member.built_in {
            self.need_built_in(it);
        }
        place.stored = Stored { rules: rules.map(|it| it.within(member)), ..member.ty.into() };
        place.flags |= member.qualifiers.flags;
        place.indices.push(self.uint(index));
    }

    fn select_components(&mut self, place: &mut Place, outer: Swizzle) {
        let within =
            |&at: &u8| place.swizzle.map_or(at, |inner| inner.components()[usize::from(at)]);
        let swizzle: Swizzle = outer.components().iter().map(within).collect();
        place.swizzle = Some(swizzle);
        if let &[only] = swizzle.components() {
            let index = self.uint(only.into());
            self.step(place, index, only.into());
        }
    }

    fn select_element(&mut self, place: &mut Place, index: NodeId) {
        let mut id = self.value(index);
        if let Some(swizzle) = place.swizzle {
            let components: Vec<u64> = swizzle.components().iter().map(|&at| at.into()).collect();
            let order =
                self.constant(Type::vector(Scalar::U32, components.len() as u8), &components);
            id = self.emit(Op::VectorExtractDynamic, Type::UINT, &[order, id]);
        }
        if place.split.is_some() {
            // It may become a function's argument.
            id = self.convert(id, self.program.nodes[index].ty, Type::UINT);
        }
        if self.program.nodes[index].is_non_uniform {
            self.need_non_uniform_indexing(place);
        }
        self.step(place, id, self.program.integer(index).map_or(1, |it| it as u64));
    }

    /// To an element, a column or a component. Its index is a multiple of `multiple`.
    fn step(&mut self, place: &mut Place, index: Id, multiple: u64) {
        let (types, part) = (&self.program.types, self.program.types.part(place.stored.ty, 0));
        if let Some(rules) =
            place.stored.rules.filter(|_| place.class == Class::PhysicalStorageBuffer)
        {
            let stride = if place.stored.ty.is_array() {
                types.stride(part, rules)
            } else {
                types.alignment(part, Rules::TIGHT)
            };
            place.alignment |= stride.wrapping_mul(multiple);
        }
        (place.stored.ty, place.swizzle) = (part, None);
        place.indices.push(index);
    }

    fn need_non_uniform_indexing(&mut self, array: &Place) {
        use Capability::*;
        self.module.need(match (self.program.types.innermost(array.stored.ty), array.class) {
            (Type::Image(image), _) => match (image.kind, image.dim) {
                (ImageKind::Subpass, _) => InputAttachmentArrayNonUniformIndexing,
                (ImageKind::Storage, Dim::DimBuffer) => StorageTexelBufferArrayNonUniformIndexing,
                (ImageKind::Storage, _) => StorageImageArrayNonUniformIndexing,
                (_, Dim::DimBuffer) => UniformTexelBufferArrayNonUniformIndexing,
                _ => SampledImageArrayNonUniformIndexing,
            },
            (Type::Sampler { .. }, _) => SampledImageArrayNonUniformIndexing,
            (_, Class::Uniform) if array.indices.is_empty() => UniformBufferArrayNonUniformIndexing,
            (_, Class::StorageBuffer) if array.indices.is_empty() => {
                StorageBufferArrayNonUniformIndexing
            }
            _ => ShaderNonUniform,
        });
    }

    pub(super) fn mark_non_uniform(&mut self, id: Id) {
        self.module.need(Capability::ShaderNonUniform);
        if self.instances.non_uniform.insert(id) {
            self.module.decorate(id, Decoration::NonUniform, &[]);
        }
    }

    pub(super) fn pointer(&mut self, place: &Place) -> Id {
        if place.indices.is_empty() || place.split.is_some() {
            return place.base;
        }
        let (ty, mut operands) =
            (self.pointer_type(place.class, place.stored), place.indices.clone());
        operands.insert(0, place.base);
        let id = self.emit_typed(Op::AccessChain, ty, &operands);
        if place.flags.contains(Flags::NON_UNIFORM) {
            self.mark_non_uniform(id);
        }
        id
    }

    /// To whom Vulkan's memory model must make an access available or visible.
    pub(super) fn coherence(&mut self, flags: Flags) -> Option<Id> {
        let scopes = [
            (Flags::DEVICE_COHERENT, Scope::Device),
            (Flags::COHERENT | Flags::VOLATILE | Flags::QUEUE_FAMILY_COHERENT, Scope::QueueFamily),
            (Flags::SHADER_CALL_COHERENT, Scope::ShaderCallKHR),
            (Flags::WORKGROUP_COHERENT, Scope::Workgroup),
            (Flags::SUBGROUP_COHERENT, Scope::Subgroup),
        ];
        let (_, scope) = scopes
            .into_iter()
            .find(|it| self.shader.has_vulkan_memory_model && flags.intersects(it.0))?;
        if scope == Scope::Device {
            self.module.need(Capability::VulkanMemoryModelDeviceScope);
        }
        Some(self.uint(scope as u32))
    }

    /// The last operands of a load or a store.
    pub(super) fn memory_operands(&mut self, place: &Place, is_store: bool) -> Words {
        let (mut mask, mut operands, flags) = (MemoryAccess::NONE, Words::new(), place.flags);
        if place.class == Class::PhysicalStorageBuffer {
            let least = self.program.types.alignment(place.stored.ty, Rules::TIGHT);
            mask |= MemoryAccess::ALIGNED;
            operands.push(least.max(1 << place.alignment.trailing_zeros()) as u32);
        }
        if matches!(
            place.class,
            Class::Uniform | Class::StorageBuffer | Class::PhysicalStorageBuffer | Class::Workgroup
        ) {
            if let Some(scope) = self.coherence(flags) {
                mask |= MemoryAccess::NON_PRIVATE_POINTER;
                mask |= if is_store {
                    MemoryAccess::MAKE_POINTER_AVAILABLE
                } else {
                    MemoryAccess::MAKE_POINTER_VISIBLE
                };
                operands.push(scope);
            }
            mask |= if flags.contains(Flags::NON_PRIVATE) {
                MemoryAccess::NON_PRIVATE_POINTER
            } else {
                MemoryAccess::NONE
            };
            mask.set(MemoryAccess::NONTEMPORAL, flags.contains(Flags::NON_TEMPORAL));
        }
        let is_data = place.class != Class::UniformConstant;
        mask.set(
            MemoryAccess::VOLATILE,
            is_data && self.shader.has_vulkan_memory_model && flags.contains(Flags::VOLATILE),
        );
        if !mask.is_empty() {
            operands.insert(0, mask.bits());
        }
        operands
    }

    /// `ty` is the place's own, or for a uniform that stages share, one like it.
    pub(super) fn load(&mut self, place: &Place, ty: Type) -> Id {
        let mut operands = Words::from_slice(&[self.pointer(place)]);
        operands.extend(self.memory_operands(place, false));
        let stored = self.stored(place.stored);
        let value = self.emit_typed(Op::Load, stored, &operands);
        if self.program.types.has(ty, Contents::OPAQUE) {
            if place.flags.contains(Flags::NON_UNIFORM) {
                self.mark_non_uniform(value);
            }
            return value;
        }
        let Some(swizzle) = place.swizzle else {
            return self.relayout(value, place.stored, ty.into());
        };
        let vector = self.relayout(value, place.stored, place.stored.ty.into());
        self.shuffle(vector, swizzle, ty)
    }

    /// Components are stored one by one, since others may be writing the rest.
    pub(super) fn store(&mut self, place: &Place, value: Id) {
        let Some(swizzle) = place.swizzle else {
            let value = self.relayout(value, place.stored.ty.into(), place.stored);
            let mut operands = Words::from_slice(&[self.pointer(place), value]);
            operands.extend(self.memory_operands(place, true));
            return self.effect(Op::Store, &operands);
        };
        for (from, &to) in (0..).zip(swizzle.components()) {
            let (mut component, index) = (place.clone(), self.uint(to.into()));
            self.step(&mut component, index, to.into());
            let part = self.emit(Op::CompositeExtract, component.stored.ty, &[value, from]);
            self.store(&component, part);
        }
    }

    /// The same value, with the type that another layout has for it.
    fn relayout(&mut self, value: Id, from: Stored, to: Stored) -> Id {
        let types = &self.program.types;
        if let Type::Numeric(shape) = from.ty {
            let [from, to] = [from, to].map(|it| {
                if it.rules.is_some() && shape.scalar == Scalar::Bool {
                    shape.with_scalar(Scalar::U32)
                } else {
                    it.ty
                }
            });
            return self.convert(value, from, to);
        }
        self.computed |= types.contents(from.ty);
        let (source, target) = (self.stored(from), self.stored(to));
        if source == target {
            return value;
        } else if self.is_since(4) && !types.has(from.ty, Contents::BOOL) {
            return self.emit_typed(Op::CopyLogical, target, &[value]);
        }
        let part = |whole: Stored, index: u32| match whole.ty {
            Type::Struct(id) => {
                let member = &types[id].members[index as usize];
                Stored { rules: whole.rules.map(|it| it.within(member)), ..member.ty.into() }
            }
            ty => Stored { ty: types.part(ty, index), ..whole },
        };
        let mut parts = Words::new();
        for index in 0..self.parts(to.ty) {
            let ty = self.stored(part(from, index));
            let extracted = self.emit_typed(Op::CompositeExtract, ty, &[value, index]);
            parts.push(self.relayout(extracted, part(from, index), part(to, index)));
        }
        self.emit_typed(Op::CompositeConstruct, target, &parts)
    }
}
