//! Types, as their scalars and where those lie in memory.
//!
//! Vectors, matrices and arrays are all sequences. A matrix's layout is a decoration of the member
//! that holds it, so such a member gets a type of its own, with the right strides.

use realgar_ir::{self as ir, Access, Number};
use spirv::{Decoration, StorageClass};

use super::images::ImageType;
use crate::module::{Decorated, Decorations};
use crate::{Result, invalid, unsupported};

const MAX_DEPTH: u32 = 64;
const MAX_TYPES: usize = 1 << 20;
/// Of a vector.
pub const MAX_COMPONENTS: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeId(u32);

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub ty: TypeId,
    pub offset: u32,
    /// How many scalars come before it.
    pub first_scalar: u32,
    pub access: Access,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// Void, or a function.
    Nothing,
    Scalar {
        number: Number,
    },
    /// A `length` of zero is decided at run time.
    Sequence {
        element: TypeId,
        length: u32,
        stride: u32,
        is_array: bool,
    },
    Struct {
        id: u32,
        members: Vec<Member>,
        is_block: bool,
        is_buffer_block: bool,
    },
    /// The pointee is a SPIR-V id, since it may be declared later.
    Pointer {
        class: StorageClass,
        pointee: u32,
        stride: Option<u32>,
    },
    Image(ImageType),
    Sampler,
    SampledImage(ImageType),
    /// Its value is its address.
    AccelerationStructure,
}

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: Kind,
    /// Of its first scalar, and so of all, unless it holds a structure.
    pub scalar: ir::Type,
    pub scalars: u32,
    /// Itself, its members or elements, theirs and so on: the steps of a walk through it.
    pub parts: u32,
    pub size: u32,
    pub alignment: u32,
    /// Whether an image or a sampler is among its parts, at any depth.
    pub has_descriptors: bool,
    depth: u32,
}

/// One scalar of a value.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub ty: ir::Type,
    pub offset: u32,
    pub access: Access,
}

pub struct Types {
    all: Vec<Type>,
    /// Whether sizes and alignments are those of OpenCL C.
    is_c: bool,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.all[id.0 as usize]
    }
}

/// What decorations promise or demand of accesses.
pub fn access_of(decorated: Decorated) -> Access {
    let mut access = demands(decorated);
    access.set(Access::UNCHANGING, decorated.has(Decoration::NonWritable));
    access.set(Access::RESTRICT, decorated.has(Decoration::Restrict));
    access
}

/// Only what they demand.
pub fn demands(decorated: Decorated) -> Access {
    match [Decoration::Volatile, Decoration::Coherent].map(|each| decorated.has(each)) {
        [true, _] => Access::VOLATILE | Access::COHERENT,
        [_, true] => Access::COHERENT,
        _ => Access::empty(),
    }
}

pub fn fits(number: u64) -> Result<u32> {
    i32::try_from(number).map(i32::unsigned_abs).map_err(|_| unsupported("a type of 2 GiB or more"))
}

impl Types {
    pub fn new(is_c: bool) -> Self {
        Self { all: Vec::new(), is_c }
    }

    fn add(&mut self, mut ty: Type) -> Result<TypeId> {
        if self.is_c {
            if let Kind::Sequence { is_array: false, .. } = ty.kind {
                ty.alignment = fits(ty.size.next_power_of_two().into())?;
            }
            ty.size = fits(ty.size.next_multiple_of(ty.alignment).into())?;
        }
        if ty.depth > MAX_DEPTH {
            return Err(unsupported(format_args!("a type nested more than {MAX_DEPTH} deep")));
        } else if self.all.len() == MAX_TYPES {
            return Err(unsupported(format_args!("more than {MAX_TYPES} types")));
        }
        self.all.push(ty);
        Ok(TypeId(self.all.len() as u32 - 1))
    }

    /// A type that is one scalar, or nothing.
    pub fn simple(&mut self, kind: Kind, scalar: ir::Type) -> Result<TypeId> {
        let (size, scalars) = (scalar.bytes(), u32::from(scalar != ir::Type::Void));
        self.add(Type {
            kind,
            scalar,
            scalars,
            parts: 1,
            size,
            alignment: size.max(1),
            has_descriptors: false,
            depth: 0,
        })
    }

    /// Says what a pointer that was declared ahead points to.
    pub fn complete(&mut self, forward: TypeId, kind: Kind) -> TypeId {
        if let known @ Kind::Pointer { .. } = &mut self.all[forward.0 as usize].kind {
            *known = kind;
        }
        forward
    }

    pub fn sequence(
        &mut self,
        element: TypeId,
        length: u32,
        stride: Option<u32>,
        is_array: bool,
    ) -> Result<TypeId> {
        let Type { scalar, scalars, parts, size, alignment, depth, .. } = self[element];
        let stride = stride.unwrap_or(size.next_multiple_of(alignment));
        let extent = u64::from(length.saturating_sub(1)) * u64::from(stride) + u64::from(size);
        self.add(Type {
            kind: Kind::Sequence { element, length, stride, is_array },
            scalar,
            scalars: scalars.saturating_mul(length),
            parts: if scalars == 0 { 1 } else { parts.saturating_mul(length).saturating_add(1) },
            size: if length == 0 { 0 } else { fits(extent)? },
            alignment,
            has_descriptors: self.leads_to_descriptors(element),
            depth: depth + 1,
        })
    }

    /// A vector, or a matrix of vectors.
    pub fn vector(&mut self, element: TypeId, length: u32, is_matrix: bool) -> Result<TypeId> {
        let fits = match self[element].kind {
            Kind::Sequence { is_array: false, .. } => {
                is_matrix && self[element].depth == 1 && self[element].scalars.max(length) <= 4
            }
            Kind::Scalar { .. } | Kind::Pointer { .. } => !is_matrix,
            _ => false,
        };
        if !fits || length == 0 {
            return Err(invalid("no vector or matrix has these parts"));
        } else if length > MAX_COMPONENTS {
            return Err(unsupported(format_args!("more than {MAX_COMPONENTS} components")));
        }
        self.sequence(element, length, None, false)
    }

    pub fn structure(
        &mut self,
        id: u32,
        types: &[TypeId],
        decorations: &Decorations,
    ) -> Result<TypeId> {
        let first = types.iter().find(|&&ty| self[ty].scalars > 0);
        let scalar = first.map_or(ir::Type::Void, |&first| self[first].scalar);
        let mut whole = Type {
            kind: Kind::Nothing,
            scalar,
            scalars: 0,
            parts: 1,
            size: 0,
            alignment: 1,
            has_descriptors: types.iter().any(|&ty| self.leads_to_descriptors(ty)),
            depth: 0,
        };
        let (mut members, is_packed) =
            (Vec::with_capacity(types.len()), decorations.of(id).has(Decoration::CPacked));
        for (&ty, index) in types.iter().zip(0..) {
            let decorated = decorations.of_member(id, index);
            let ty = match decorated.get(Decoration::MatrixStride) {
                Some(stride) => {
                    self.with_matrix_layout(ty, stride, decorated.has(Decoration::RowMajor))?
                }
                None => ty,
            };
            let Type { scalars, parts, size, alignment, depth, .. } = self[ty];
            let alignment = if is_packed { 1 } else { alignment };
            let offset =
                decorated.get(Decoration::Offset).unwrap_or(whole.size.next_multiple_of(alignment));
            members.push(Member {
                ty,
                offset,
                first_scalar: whole.scalars,
                access: access_of(decorated),
            });
            whole.scalars = whole.scalars.saturating_add(scalars);
            whole.parts = whole.parts.saturating_add(parts);
            whole.size = whole.size.max(fits(u64::from(offset) + u64::from(size))?);
            whole.alignment = whole.alignment.max(alignment);
            whole.depth = whole.depth.max(depth + 1);
        }
        let [is_block, is_buffer_block] =
            [Decoration::Block, Decoration::BufferBlock].map(|each| decorations.of(id).has(each));
        self.add(Type { kind: Kind::Struct { id, members, is_block, is_buffer_block }, ..whole })
    }

    fn with_matrix_layout(&mut self, ty: TypeId, stride: u32, row_major: bool) -> Result<TypeId> {
        let Kind::Sequence { element, length, stride: own_stride, is_array } = self[ty].kind else {
            return Ok(ty);
        };
        match self[element].kind {
            _ if is_array => {
                let element = self.with_matrix_layout(element, stride, row_major)?;
                self.sequence(element, length, Some(own_stride), true)
            }
            Kind::Sequence { element: scalar, length: rows, .. } if row_major => {
                let column = self.sequence(scalar, rows, Some(stride), false)?;
                self.sequence(column, length, Some(self[scalar].size), false)
            }
            _ => self.sequence(element, length, Some(stride), false),
        }
    }

    /// The type of one part of a composite, and how many scalars come before it.
    pub fn part(&self, ty: TypeId, index: u32) -> Result<(TypeId, u32)> {
        match &self[ty].kind {
            &Kind::Sequence { element, length, .. } if index < length => {
                Ok((element, index * self[element].scalars))
            }
            Kind::Struct { members, .. } if (index as usize) < members.len() => {
                Ok((members[index as usize].ty, members[index as usize].first_scalar))
            }
            _ => Err(invalid(format_args!("the composite has no part {index}"))),
        }
    }

    /// How many components or columns it has; one for a scalar.
    pub fn length(&self, ty: TypeId) -> usize {
        match self[ty].kind {
            Kind::Sequence { length, .. } => length.max(1) as usize,
            _ => 1,
        }
    }

    pub fn is_float(&self, ty: TypeId) -> bool {
        match self[ty].kind {
            Kind::Scalar { number } => number == Number::Float,
            Kind::Sequence { element, .. } => self.is_float(element),
            _ => false,
        }
    }

    /// What an array of any depth is made of, and how many of those it has.
    pub fn elements(&self, mut ty: TypeId) -> (TypeId, u32) {
        let mut count = 1u32;
        while let Kind::Sequence { element, length, .. } = self[ty].kind {
            (ty, count) = (element, count.saturating_mul(length));
        }
        (ty, count)
    }

    fn leads_to_descriptors(&self, ty: TypeId) -> bool {
        self[ty].has_descriptors || self[ty].kind.descriptor().is_some()
    }

    /// Whether it is an image or a sampler, or an array of them.
    #[inline]
    pub fn is_opaque(&self, ty: TypeId) -> bool {
        self[ty].scalars == 0 && self[self.elements(ty).0].kind.descriptor().is_some()
    }

    /// Visits the scalars of a value at `offset`, in order.
    pub fn leaves(&self, ty: TypeId, offset: u32, access: Access, visit: &mut impl FnMut(Leaf)) {
        match &self[ty].kind {
            _ if self[ty].scalars == 0 => {}
            &Kind::Sequence { element, length, stride, .. } => {
                (0..length)
                    .for_each(|index| self.leaves(element, offset + index * stride, access, visit));
            }
            Kind::Struct { members, .. } => members.iter().for_each(|member| {
                self.leaves(member.ty, offset + member.offset, access | member.access, visit);
            }),
            _ => visit(Leaf { ty: self[ty].scalar, offset, access }),
        }
    }
}
