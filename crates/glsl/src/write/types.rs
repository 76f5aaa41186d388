//! Types. One of GLSL's is several of SPIR-V's: one for each way that it is laid out.

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Dim, ImageFormat, Op, StorageClass};

use super::Writer;
use super::module::{Id, Section, Words, string};
use super::variables::Target;
use crate::program::{
    Class, Contents, Image, ImageKind, Key, Length, Numeric, RawOperand, Rules, Scalar, Storage,
    StructId, Type, VariableId,
};

/// A type as it is in some memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stored {
    pub ty: Type,
    pub rules: Option<Rules>,
    /// Of a storage image.
    pub format: u32,
}

impl From<Type> for Stored {
    fn from(ty: Type) -> Self {
        Self { ty, rules: None, format: 0 }
    }
}

#[derive(Default)]
pub struct TypeIds {
    /// By scalar, columns and rows.
    numeric: [[[Id; 4]; 4]; Scalar::ALL.len()],
    others: FxHashMap<Stored, Id>,
    /// The references that have been declared forward. Their blocks wait until no type is half
    /// written, as they may contain it.
    pending: Vec<(StructId, Id)>,
    depth: usize,
    /// The scalar types that have been declared.
    pub used: Contents,
}

impl Writer<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Id {
        match ty {
            Type::Numeric(shape) => self.numeric(shape),
            _ => self.stored(ty.into()),
        }
    }

    fn numeric(&mut self, shape @ Numeric { scalar, rows, columns }: Numeric) -> Id {
        let [column, row] = [columns, rows].map(|count| usize::from(count - 1));
        let known = self.type_ids.numeric[scalar as usize][column][row];
        if known != 0 {
            return known;
        }
        let (op, operands): (Op, &[u32]) = match scalar.class() {
            _ if shape.is_matrix() => (Op::TypeMatrix, &[self.ty(shape.part()), columns.into()]),
            _ if !shape.is_scalar() => (Op::TypeVector, &[self.ty(shape.part()), rows.into()]),
            Class::Bool => (Op::TypeBool, &[]),
            Class::Float => (Op::TypeFloat, &[scalar.bits()]),
            class => (Op::TypeInt, &[scalar.bits(), (class == Class::Signed).into()]),
        };
        let id = self.module.unique(op, None, operands);
        self.type_ids.used |= Contents::of(scalar);
        self.type_ids.numeric[scalar as usize][column][row] = id;
        id
    }

    /// What is left when all that makes no difference to the SPIR-V type is taken out.
    pub(super) fn normalized(&self, Stored { ty, rules, format }: Stored) -> Stored {
        let contents = self.program.types.contents(ty);
        match ty {
            Type::Numeric(shape) if shape.scalar == Scalar::Bool && rules.is_some() => {
                shape.with_scalar(Scalar::U32).into()
            }
            Type::Numeric(_) | Type::Reference(_) => ty.into(),
            Type::AtomicCounter => Type::UINT.into(),
            _ if contents.contains(Contents::BLOCK) => ty.into(),
            _ => {
                let rules = rules.map(|it| Rules {
                    is_row_major: it.is_row_major && contents.contains(Contents::MATRIX),
                    ..it
                });
                Stored { ty, rules, format }
            }
        }
    }

    pub(super) fn stored(&mut self, stored: Stored) -> Id {
        let stored = self.normalized(stored);
        if let Type::Numeric(shape) = stored.ty {
            return self.numeric(shape);
        } else if let Some(&id) = self.type_ids.others.get(&stored) {
            return id;
        }
        self.type_ids.depth += 1;
        let id = self.declare_type(stored);
        self.type_ids.others.insert(stored, id);
        while self.type_ids.depth == 1
            && let Some((block, pointer)) = self.type_ids.pending.pop()
        {
            let class = StorageClass::PhysicalStorageBuffer;
            let pointee = self.ty(Type::Struct(block));
            self.module.add(
                Section::Globals,
                Op::TypePointer,
                &[pointer, class as u32, pointee],
                &[],
            );
            self.need_storage(Type::Struct(block), class);
        }
        self.type_ids.depth -= 1;
        id
    }

    pub(super) fn pointer_type(&mut self, class: StorageClass, pointee: Stored) -> Id {
        let pointee = self.stored(pointee);
        self.module.shared(Op::TypePointer, None, &[class as u32, pointee])
    }

    fn declare_type(&mut self, stored: Stored) -> Id {
        let (op, operands): (Op, &[u32]) = match stored.ty {
            Type::Numeric(_) | Type::AtomicCounter => unreachable!("these are numeric by now"),
            Type::Array(_) => return self.array(stored),
            Type::Struct(id) => return self.structure(id, stored.rules),
            Type::Image(image) => return self.image(image, stored.format),
            Type::Cooperative(index) => {
                return self
                    .cooperative(index, self.program.types.cooperative[index as usize].scalar);
            }
            Type::Reference(block) => {
                let id = self.module.id();
                self.module.add(
                    Section::Globals,
                    Op::TypeForwardPointer,
                    &[id, StorageClass::PhysicalStorageBuffer as u32],
                    &[],
                );
                self.module.need(Capability::PhysicalStorageBufferAddresses);
                self.type_ids.pending.push((block, id));
                return id;
            }
            Type::Intrinsic(index) => {
                let raw = &self.program.types.intrinsic[index as usize];
                let (operands, id) = (self.raw_operands(&raw.operands), self.module.id());
                self.module.add_raw(Section::Globals, raw.number, &[id], &operands);
                return id;
            }
            Type::Void => (Op::TypeVoid, &[]),
            Type::Sampler { .. } => (Op::TypeSampler, &[]),
            Type::AccelerationStructure => (Op::TypeAccelerationStructureKHR, &[]),
            Type::RayQuery => (Op::TypeRayQueryKHR, &[]),
        };
        self.need_for(op);
        self.module.shared(op, None, operands)
    }

    pub(super) fn raw_operands(&mut self, operands: &[RawOperand]) -> Words {
        let mut words = Words::new();
        for &operand in operands {
            match operand {
                RawOperand::Word(word) => words.push(word),
                RawOperand::Text(text) => words.extend(self.quoted(text)),
                RawOperand::Constant(node) => words.push(self.value(node)),
                RawOperand::Type(ty) => words.push(self.ty(ty)),
            }
        }
        words
    }

    fn length(&mut self, length: Length) -> Option<Id> {
        match length {
            Length::Fixed(length) => Some(self.uint(length)),
            Length::Specialized(node, _) => Some(self.value(node)),
            Length::Unsized => None,
        }
    }

    /// With components of any type.
    pub(super) fn cooperative(&mut self, index: u32, scalar: Scalar) -> Id {
        let parameters = self.program.types.cooperative[index as usize].parameters;
        let mut operands = Words::from_slice(&[self.ty(Type::scalar(scalar))]);
        operands.extend(parameters.into_iter().filter_map(|length| self.length(length)));
        self.computed |= Contents::of(scalar);
        self.module.need(Capability::CooperativeMatrixKHR);
        self.module.shared(Op::TypeCooperativeMatrixKHR, None, &operands)
    }

    fn array(&mut self, stored: Stored) -> Id {
        let (ty, length) = self.program.types.as_array(stored.ty).expect("it is an array");
        let element = self.stored(Stored { ty, ..stored });
        let id = match self.length(length) {
            Some(length) => self.module.unique(Op::TypeArray, None, &[element, length]),
            None => self.module.unique(Op::TypeRuntimeArray, None, &[element]),
        };
        if let Some(rules) = stored.rules {
            self.module.decorate(
                id,
                Decoration::ArrayStride,
                &[self.program.types.stride(ty, rules) as u32],
            );
        }
        id
    }

    fn structure(&mut self, which: StructId, rules: Option<Rules>) -> Id {
        let (types, own) = (&self.program.types, &self.program.types[which]);
        let rules = rules.or(Rules::of(&own.qualifiers.layout));
        let members = own.members.iter().map(|it| {
            self.stored(Stored { rules: rules.map(|rules| rules.within(it)), ..it.ty.into() })
        });
        let members: Vec<Id> = members.collect();
        let id = self.module.unique(Op::TypeStruct, None, &members);
        self.module.name(id, self.text(own.name));
        for (index, member) in (0..).zip(&own.members) {
            self.module.add(
                Section::Names,
                Op::MemberName,
                &[id, index],
                &string(self.text(member.name.name)),
            );
            if own.is_block {
                self.decorate_qualifiers(
                    Target::Member(id, index),
                    &member.qualifiers,
                    member.built_in,
                );
            }
        }
        for (index, ((offset, _), member)) in
            (0..).zip(rules.iter().flat_map(|&it| types.extents(which, it)).zip(&own.members))
        {
            let (target, rules) = (Target::Member(id, index), rules.map(|it| it.within(member)));
            self.decorate(target, Decoration::Offset, &[offset as u32]);
            if let Some((matrix, rules)) =
                types.innermost(member.ty).numeric().filter(|it| it.is_matrix()).zip(rules)
            {
                self.decorate(
                    target,
                    if rules.is_row_major { Decoration::RowMajor } else { Decoration::ColMajor },
                    &[],
                );
                self.decorate(
                    target,
                    Decoration::MatrixStride,
                    &[types.matrix_stride(matrix, rules) as u32],
                );
            }
        }
        if own.is_block {
            let is_here = |id: &VariableId| {
                let variable = &self.program.variables[*id];
                self.program.block_of(variable) == Some(which)
                    && variable.storage == Storage::Buffer
                    && self.class_of(variable) == StorageClass::Uniform
            };
            let is_old_buffer = !self.is_since(3)
                && !own.qualifiers.layout.has(Key::BufferReference)
                && self.shader.globals.iter().any(is_here);
            self.module.decorate(
                id,
                if is_old_buffer { Decoration::BufferBlock } else { Decoration::Block },
                &[],
            );
        }
        id
    }

    fn image(&mut self, image: Image, format: u32) -> Id {
        use Capability::*;
        let Image { kind, scalar, dim, is_multisampled, is_array, is_shadow } = image;
        let is_storage = kind == ImageKind::Storage;
        let pick = |sampled, storage| Some(if is_storage { storage } else { sampled });
        let by_shape = match dim {
            Dim::Dim1D => pick(Sampled1D, Image1D),
            Dim::DimRect => pick(SampledRect, ImageRect),
            Dim::DimBuffer => pick(SampledBuffer, ImageBuffer),
            Dim::DimCube if is_array => pick(SampledCubeArray, ImageCubeArray),
            Dim::DimSubpassData => Some(InputAttachment),
            _ => (is_storage && is_multisampled).then_some(StorageImageMultisample),
        };
        let is_extended = (ImageFormat::Rg32f as u32..=ImageFormat::R8Snorm as u32)
            .contains(&format)
            || (ImageFormat::Rg32i as u32..=ImageFormat::R8i as u32).contains(&format)
            || (ImageFormat::Rgb10a2ui as u32..=ImageFormat::R8ui as u32).contains(&format);
        let others = [
            (is_storage && is_multisampled && is_array, ImageMSArray),
            (is_extended, StorageImageExtendedFormats),
            (scalar.bits() == 64, Int64ImageEXT),
        ];
        others
            .into_iter()
            .filter(|it| it.0)
            .map(|it| it.1)
            .chain(by_shape)
            .for_each(|it| self.module.need(it));
        let usage = if is_storage || kind == ImageKind::Subpass { 2 } else { 1 };
        let operands = [
            self.ty(Type::scalar(scalar)),
            dim as u32,
            is_shadow.into(),
            is_array.into(),
            is_multisampled.into(),
            usage,
            format,
        ];
        let id = self.module.shared(Op::TypeImage, None, &operands);
        // A texel buffer never has a sampler.
        if kind == ImageKind::Combined && dim != Dim::DimBuffer {
            self.module.shared(Op::TypeSampledImage, None, &[id])
        } else {
            id
        }
    }
}
