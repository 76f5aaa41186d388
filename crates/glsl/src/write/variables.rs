//! Variables, and their decorations.

use spirv::{BuiltIn, Capability, Decoration, Op, StorageClass as Class};

use super::module::{Id, Section};
use super::places::Place;
use super::types::Stored;
use super::{Home, Writer};
use crate::Dialect;
use crate::language::{Stage, Stages};
use crate::program::{
    Contents, Flags, Key, Qualifiers, RawOperand, Storage, Type, Variable, VariableId,
};

#[derive(Clone, Copy)]
pub enum Target {
    Whole(Id),
    Member(Id, u32),
}

const FLAGS: [(Flags, Decoration); 13] = [
    (Flags::FLAT, Decoration::Flat),
    (Flags::NO_PERSPECTIVE, Decoration::NoPerspective),
    (Flags::PER_VERTEX, Decoration::PerVertexKHR),
    (Flags::CENTROID, Decoration::Centroid),
    (Flags::SAMPLE, Decoration::Sample),
    (Flags::PATCH, Decoration::Patch),
    (Flags::PER_PRIMITIVE, Decoration::PerPrimitiveEXT),
    (Flags::INVARIANT, Decoration::Invariant),
    (Flags::READ_ONLY, Decoration::NonWritable),
    (Flags::WRITE_ONLY, Decoration::NonReadable),
    (Flags::RESTRICT, Decoration::Restrict),
    (Flags::VOLATILE, Decoration::Volatile),
    (Flags::ANY_COHERENT.union(Flags::VOLATILE), Decoration::Coherent),
];

const KEYS: [(Key, Decoration); 7] = [
    (Key::Location, Decoration::Location),
    (Key::Component, Decoration::Component),
    (Key::Index, Decoration::Index),
    (Key::Binding, Decoration::Binding),
    (Key::InputAttachment, Decoration::InputAttachmentIndex),
    (Key::XfbOffset, Decoration::Offset),
    (Key::Stream, Decoration::Stream),
];

impl Writer<'_> {
    /// All that the shader declares belongs to its interface, used or not.
    pub(super) fn declare_globals(&mut self) {
        for &id in &self.shader.globals {
            let variable = &self.program.variables[id];
            let is_captured = variable.qualifiers.layout.has(Key::XfbOffset);
            if variable.storage != Storage::Private && (!variable.is_predeclared || is_captured) {
                self.home(id);
            }
        }
    }

    pub(super) fn home(&mut self, id: VariableId) -> Home {
        if let (Some(home), function) = &self.homes[id]
            && (*function == 0 || *function == self.flow.function)
        {
            return home.clone();
        }
        let variable = &self.program.variables[id];
        let (place, function) = match (variable.home, self.class_of(variable)) {
            (Some((block, index)), _) => {
                let mut place = self.place_of(block);
                self.select_member(&mut place, index);
                (place, 0)
            }
            (None, class) if !variable.parts.is_empty() => {
                let mut place = Place::new(0, class, variable.ty.into(), Flags::empty());
                place.split = Some(id);
                (place, 0)
            }
            (None, Class::Function) => {
                let place = self.temporary(variable.ty);
                self.module.name(place.base, self.text(variable.name.name));
                (place, self.flow.function)
            }
            (None, class) => (self.global(variable, class), 0),
        };
        self.homes[id] = (Some(Home::Memory(place.clone())), function);
        Home::Memory(place)
    }

    pub(super) fn place_of(&mut self, global: VariableId) -> Place {
        let Home::Memory(place) = self.home(global) else { unreachable!("a global is in memory") };
        place
    }

    pub(super) fn class_of(&self, variable: &Variable) -> Class {
        let (layout, contents) =
            (&variable.qualifiers.layout, self.program.types.contents(variable.ty));
        match variable.storage {
            // A ray query cannot be copied, and a function's may not outlive it.
            Storage::Local if !contents.contains(Contents::RAY_QUERY) => Class::Function,
            Storage::Local | Storage::Private => Class::Private,
            Storage::In => Class::Input,
            Storage::Out => Class::Output,
            Storage::Uniform if layout.has(Key::PushConstant) => Class::PushConstant,
            Storage::Uniform if contents.contains(Contents::BLOCK) => Class::Uniform,
            Storage::Uniform if contents.contains(Contents::COUNTER) => Class::AtomicCounter,
            Storage::Uniform => Class::UniformConstant,
            Storage::Buffer if layout.has(Key::ShaderRecord) => Class::ShaderRecordBufferKHR,
            Storage::Buffer
                if self.is_since(3)
                    || layout.has(Key::BufferReference)
                    || variable.is_predeclared =>
            {
                Class::StorageBuffer
            }
            Storage::Buffer if self.shader.has_vulkan_memory_model => Class::StorageBuffer,
            Storage::Buffer => Class::Uniform,
            Storage::Shared => Class::Workgroup,
            Storage::RayPayload => Class::RayPayloadKHR,
            Storage::IncomingRayPayload => Class::IncomingRayPayloadKHR,
            Storage::HitAttribute => Class::HitAttributeKHR,
            Storage::CallableData => Class::CallableDataKHR,
            Storage::IncomingCallableData => Class::IncomingCallableDataKHR,
            Storage::TaskPayload => Class::TaskPayloadWorkgroupEXT,
            Storage::Intrinsic(number) => Class::from_u32(number).unwrap_or(Class::Private),
        }
    }

    /// A new variable of the present function.
    pub(super) fn temporary(&mut self, ty: Type) -> Place {
        let (pointer, id) = (self.pointer_type(Class::Function, ty.into()), self.module.id());
        self.module.add(Section::Locals, Op::Variable, &[pointer, id, Class::Function as u32], &[]);
        self.need_storage(ty, Class::Function);
        self.mark_references(id, ty);
        Place::new(id, Class::Function, ty.into(), Flags::empty())
    }

    /// A new global.
    pub(super) fn allocate(&mut self, class: Class, stored: Stored, initializer: Option<Id>) -> Id {
        let pointer = self.pointer_type(class, stored);
        let operands: Vec<u32> = [class as u32].into_iter().chain(initializer).collect();
        let id = self.module.unique(Op::Variable, Some(pointer), &operands);
        self.interface.push((id, class));
        self.need_storage(stored.ty, class);
        self.mark_references(id, stored.ty);
        id
    }

    /// SPIR-V wants to be told whether the references in a variable may alias.
    pub(super) fn mark_references(&mut self, id: Id, ty: Type) {
        if matches!(self.program.types.innermost(ty), Type::Reference(_)) {
            self.module.decorate(id, Decoration::AliasedPointer, &[]);
        }
    }

    fn global(&mut self, variable: &Variable, class: Class) -> Place {
        let (types, block) = (&self.program.types, self.program.block_of(variable));
        let stored = Stored {
            format: variable.qualifiers.layout.get(Key::Format).unwrap_or(0),
            ..variable.ty.into()
        };
        let initializer = variable.initializer.map(|node| self.value(node));
        let id = self.allocate(class, stored, initializer);
        self.module.name(id, self.text(variable.name.name));

        let mut qualifiers = variable.qualifiers.clone();
        if let Some(block) = block {
            // The members have the rest.
            qualifiers.flags &= Flags::PATCH
                | Flags::PER_VERTEX
                | Flags::PER_PRIMITIVE
                | Flags::INVARIANT
                | Flags::MEMORY;
            qualifiers.layout.take(Key::XfbOffset);
            let members = || types[block].members.iter().map(|it| &it.qualifiers.layout);
            if members().any(|it| it.has(Key::Location)) {
                qualifiers.layout.take(Key::Location);
            }
            if members().any(|it| it.has(Key::XfbOffset)) {
                self.capture(id, &qualifiers);
            }
            if class == Class::Workgroup {
                self.module.decorate(id, Decoration::Aliased, &[]);
            }
        } else if qualifiers.layout.has(Key::XfbOffset) {
            self.capture(id, &qualifiers);
        }
        let is_discrete = variable.built_in.is_some() && types.has(variable.ty, Contents::INTEGER);
        qualifiers.flags |=
            if is_discrete && (class, self.shader.stage) == (Class::Input, Stage::Fragment) {
                Flags::FLAT
            } else {
                Flags::empty()
            };
        let mut flags = variable.qualifiers.flags;
        if variable.built_in.is_some_and(|it| self.is_volatile(it)) {
            flags |= Flags::VOLATILE;
            if !self.shader.has_vulkan_memory_model {
                self.module.decorate(id, Decoration::Volatile, &[]);
            }
        }
        self.decorate_qualifiers(Target::Whole(id), &qualifiers, variable.built_in);

        if qualifiers.layout.has(Key::Binding)
            && (self.options.dialect == Dialect::Vulkan || self.options.gathers_uniforms())
        {
            self.module.decorate(
                id,
                Decoration::DescriptorSet,
                &[qualifiers.layout.get(Key::Set).unwrap_or(0)],
            );
        }
        if let Some(offset) = qualifiers.layout.get(Key::Offset) {
            self.module.decorate(id, Decoration::Offset, &[offset]);
        }
        if types.is_unsized(variable.ty) {
            self.module.need(Capability::RuntimeDescriptorArray);
        }
        Place::new(
            id,
            class,
            stored,
            flags
                | if class == Class::Workgroup {
                    Flags::WORKGROUP_COHERENT
                } else {
                    Flags::empty()
                },
        )
    }

    /// Whether a built-in input may change while the shader runs.
    fn is_volatile(&self, built_in: BuiltIn) -> bool {
        use BuiltIn::*;
        match built_in {
            HelperInvocation => self.is_since(6),
            RayTmaxKHR => self.shader.stage == Stage::Intersection,
            SubgroupSize
            | SubgroupLocalInvocationId
            | SubgroupEqMask
            | SubgroupGeMask
            | SubgroupGtMask
            | SubgroupLeMask
            | SubgroupLtMask
            | WarpIDNV
            | SMIDNV => self.shader.stage.is_in(Stages::RAY_TRACING - Stages::AHIT),
            _ => false,
        }
    }

    fn capture(&mut self, id: Id, qualifiers: &Qualifiers) {
        let buffer = qualifiers.layout.get(Key::XfbBuffer).unwrap_or(0);
        self.module.decorate(id, Decoration::XfbBuffer, &[buffer]);
        self.module.decorate(id, Decoration::XfbStride, &[self.shader.feedback_strides[&buffer]]);
    }

    pub(super) fn decorate(&mut self, target: Target, decoration: Decoration, operands: &[u32]) {
        self.module.capabilities.extend(match decoration {
            Decoration::Sample => Some(Capability::SampleRateShading as u32),
            Decoration::Stream => Some(Capability::GeometryStreams as u32),
            Decoration::PerVertexKHR => Some(Capability::FragmentBarycentricKHR as u32),
            Decoration::PerPrimitiveEXT => Some(Capability::MeshShadingEXT as u32),
            _ => None,
        });
        match target {
            Target::Whole(id) => self.module.decorate(id, decoration, operands),
            Target::Member(id, index) => self.module.add(
                Section::Decorations,
                Op::MemberDecorate,
                &[id, index, decoration as u32],
                operands,
            ),
        }
    }

    pub(super) fn decorate_qualifiers(
        &mut self,
        target: Target,
        qualifiers: &Qualifiers,
        built_in: Option<BuiltIn>,
    ) {
        for (flags, decoration) in FLAGS {
            // Under Vulkan's memory model, each access says these.
            let is_per_access = self.shader.has_vulkan_memory_model
                && matches!(decoration, Decoration::Coherent | Decoration::Volatile);
            if qualifiers.flags.intersects(flags) && !is_per_access {
                self.decorate(target, decoration, &[]);
            }
        }
        for (key, decoration) in KEYS {
            if let Some(value) =
                qualifiers.layout.get(key).filter(|&it| key != Key::Stream || it != 0)
            {
                self.decorate(target, decoration, &[value]);
            }
        }
        if let Some(built_in) = built_in {
            self.decorate(target, Decoration::BuiltIn, &[built_in as u32]);
            // The others may be members that nothing uses, and need nothing until something does.
            if matches!(target, Target::Whole(_)) || built_in == BuiltIn::PrimitiveShadingRateKHR {
                self.need_built_in(built_in);
            }
        }
        for raw in &qualifiers.decorations {
            let operands = self.raw_operands(&raw.operands);
            let (op, head): (Op, &[u32]) = match (target, raw.operands.first()) {
                (Target::Whole(id), Some(RawOperand::Constant(_))) => {
                    (Op::DecorateId, &[id, raw.number])
                }
                (Target::Whole(id), Some(RawOperand::Text(_))) => {
                    (Op::DecorateString, &[id, raw.number])
                }
                (Target::Whole(id), _) => (Op::Decorate, &[id, raw.number]),
                (Target::Member(id, index), Some(RawOperand::Text(_))) => {
                    (Op::MemberDecorateString, &[id, index, raw.number])
                }
                (Target::Member(id, index), _) => (Op::MemberDecorate, &[id, index, raw.number]),
            };
            self.module.add(Section::Decorations, op, head, &operands);
        }
    }
}
