//! Types. Equal types compare equal, without a look at the tables.

use std::cell::RefCell;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Dim};

use super::layout::Placement;
use super::{NodeId, Qualifiers, RawInstruction, RawOperand, Scalar};
use crate::names::{Identifier, Name, Names};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ArrayId(u32);
entity_impl!(ArrayId, "array");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StructId(u32);
entity_impl!(StructId, "struct");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Numeric(Numeric),
    Array(ArrayId),
    Struct(StructId),
    /// A pointer to a block in device memory.
    Reference(StructId),
    Image(Image),
    Sampler {
        is_shadow: bool,
    },
    AtomicCounter,
    AccelerationStructure,
    RayQuery,
    /// By index in [`Types::cooperative`], and in [`Types::intrinsic`].
    Cooperative(u32),
    Intrinsic(u32),
}

/// A scalar, a vector (one column) or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    pub rows: u8,
    pub columns: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub kind: ImageKind,
    pub scalar: Scalar,
    pub dim: Dim,
    pub is_multisampled: bool,
    pub is_array: bool,
    pub is_shadow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageKind {
    /// With its sampler.
    Combined,
    Texture,
    Storage,
    Subpass,
}

/// Of an array, or a parameter of a cooperative matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u32),
    /// With its default value.
    Specialized(NodeId, u32),
    Unsized,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cooperative {
    pub scalar: Scalar,
    /// The scope, the rows, the columns and the use.
    pub parameters: [Length; 4],
}

#[derive(Default)]
pub struct Struct {
    pub name: Name,
    pub members: Vec<Member>,
    pub is_block: bool,
    /// A block's own, which its members have inherited.
    pub qualifiers: Qualifiers,
    contents: Contents,
    /// Of the members, by name.
    indices: FxHashMap<Name, u32>,
    /// How many scalars come before each member, and then how many there are.
    scalars: Vec<u64>,
    /// Its members, theirs and so on: the work of a walk through it.
    pub weight: u64,
    depth: u32,
    /// One for each set of rules that has been asked for since it last changed.
    pub(super) placements: RefCell<Vec<Rc<Placement>>>,
}

impl Struct {
    pub fn index_of(&self, member: Name) -> Option<u32> {
        self.indices.get(&member).copied()
    }

    pub fn scalars_before(&self, index: u32) -> u64 {
        self.scalars[index as usize]
    }
}

#[derive(Clone)]
pub struct Member {
    pub name: Identifier,
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub built_in: Option<BuiltIn>,
    /// As for a variable.
    pub least_length: u32,
}

bitflags::bitflags! {
    /// What a type is or has within it. The lowest bits stand for the scalar types.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Contents: u32 {
        const BOOL = 1 << Scalar::Bool as u32;
        const BITS_8 = 1 << Scalar::I8 as u32 | 1 << Scalar::U8 as u32;
        const INT_16 = 1 << Scalar::I16 as u32 | 1 << Scalar::U16 as u32;
        const INT_32 = 1 << Scalar::I32 as u32 | 1 << Scalar::U32 as u32;
        const INT_64 = 1 << Scalar::I64 as u32 | 1 << Scalar::U64 as u32;
        const HALF = 1 << Scalar::F16 as u32;
        const FLOAT = 1 << Scalar::F32 as u32;
        const DOUBLE = 1 << Scalar::F64 as u32;
        const MATRIX = 1 << 12;
        const ARRAY = 1 << 13;
        const UNSIZED = 1 << 14;
        /// An array whose length depends on specialisation.
        const SPECIALIZED = 1 << 15;
        const STRUCT = 1 << 16;
        const BLOCK = 1 << 17;
        const REFERENCE = 1 << 18;
        const COOPERATIVE = 1 << 19;
        const INTRINSIC = 1 << 20;
        /// Images, samplers and acceleration structures.
        const DESCRIPTOR = 1 << 21;
        const COUNTER = 1 << 22;
        const RAY_QUERY = 1 << 23;

        const OPAQUE = Self::DESCRIPTOR.bits() | Self::COUNTER.bits() | Self::RAY_QUERY.bits();
        const BITS_16 = Self::INT_16.bits() | Self::HALF.bits();
        const BITS_64 = Self::INT_64.bits() | Self::DOUBLE.bits();
        const NARROW = Self::BITS_8.bits() | Self::BITS_16.bits();
        const INTEGER =
            Self::BITS_8.bits() | Self::INT_16.bits() | Self::INT_32.bits() | Self::INT_64.bits();
    }
}

impl Contents {
    pub fn of(scalar: Scalar) -> Self {
        Self::from_bits_retain(1 << scalar as u32)
    }
}

#[derive(Default)]
pub struct Types {
    arrays: PrimaryMap<ArrayId, (Type, Length)>,
    array_ids: FxHashMap<(Type, Length), ArrayId>,
    pub structs: PrimaryMap<StructId, Struct>,
    pub cooperative: Vec<Cooperative>,
    pub intrinsic: Vec<RawInstruction>,
}

impl Type {
    pub const BOOL: Self = Self::scalar(Scalar::Bool);
    pub const INT: Self = Self::scalar(Scalar::I32);
    pub const UINT: Self = Self::scalar(Scalar::U32);
    pub const FLOAT: Self = Self::scalar(Scalar::F32);

    pub const fn scalar(scalar: Scalar) -> Self {
        Self::vector(scalar, 1)
    }

    pub const fn vector(scalar: Scalar, rows: u8) -> Self {
        Self::Numeric(Numeric { scalar, rows, columns: 1 })
    }

    pub fn numeric(self) -> Option<Numeric> {
        if let Self::Numeric(numeric) = self { Some(numeric) } else { None }
    }

    pub fn is_array(self) -> bool {
        matches!(self, Self::Array(_))
    }

    pub fn is_integer_scalar(self) -> bool {
        self.numeric().is_some_and(|it| it.is_scalar() && it.scalar.is_integer())
    }
}

impl Numeric {
    pub fn is_scalar(self) -> bool {
        self.rows == 1
    }

    pub fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub fn count(self) -> u8 {
        self.rows * self.columns
    }

    pub fn with_scalar(self, scalar: Scalar) -> Type {
        Type::Numeric(Self { scalar, ..self })
    }

    /// A matrix's column, or a vector's component.
    pub fn part(self) -> Type {
        Type::vector(self.scalar, if self.is_matrix() { self.rows } else { 1 })
    }

    pub fn parts(self) -> u8 {
        if self.is_matrix() { self.columns } else { self.rows }
    }
}

impl ImageKind {
    pub const ALL: [Self; 4] = [Self::Combined, Self::Texture, Self::Storage, Self::Subpass];

    pub fn name(self) -> &'static str {
        ["sampler", "texture", "image", "subpassInput"][self as usize]
    }
}

impl Image {
    pub const DIMS: [(Dim, &str); 6] = [
        (Dim::Dim1D, "1D"),
        (Dim::DimRect, "2DRect"),
        (Dim::Dim2D, "2D"),
        (Dim::Dim3D, "3D"),
        (Dim::DimCube, "Cube"),
        (Dim::DimBuffer, "Buffer"),
    ];

    /// The coordinates of a sample, without the layer.
    pub fn axes(self) -> u8 {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim3D | Dim::DimCube => 3,
            _ => 2,
        }
    }

    pub fn has_levels(self) -> bool {
        !self.is_multisampled && !matches!(self.dim, Dim::DimRect | Dim::DimBuffer)
    }
}

impl Length {
    /// With the default specialisation.
    pub fn get(self) -> Option<u32> {
        match self {
            Self::Fixed(length) | Self::Specialized(_, length) => Some(length),
            Self::Unsized => None,
        }
    }
}

impl Member {
    pub fn new(name: Identifier, ty: Type) -> Self {
        Self { name, ty, qualifiers: Qualifiers::default(), built_in: None, least_length: 0 }
    }
}

impl Types {
    pub fn array(&mut self, element: Type, length: Length) -> Type {
        let new = || self.arrays.push((element, length));
        Type::Array(*self.array_ids.entry((element, length)).or_insert_with(new))
    }

    /// The element and the length of an array.
    pub fn as_array(&self, ty: Type) -> Option<(Type, Length)> {
        if let Type::Array(id) = ty { Some(self.arrays[id]) } else { None }
    }

    pub fn is_unsized(&self, ty: Type) -> bool {
        matches!(self.as_array(ty), Some((_, Length::Unsized)))
    }

    /// What is left with every level of array taken off.
    pub fn innermost(&self, ty: Type) -> Type {
        self.as_array(ty).map_or(ty, |(element, _)| self.innermost(element))
    }

    /// How many of the innermost type there are, taking an unsized array as one.
    pub fn elements(&self, ty: Type) -> u32 {
        let count = |(element, length): (Type, Length)| {
            self.elements(element).saturating_mul(length.get().unwrap_or(1))
        };
        self.as_array(ty).map_or(1, count)
    }

    pub fn structure(&mut self, name: Name, members: Vec<Member>) -> StructId {
        let id = self.structs.push(Struct { name, ..Struct::default() });
        self.set_members(id, members);
        id
    }

    pub fn set_members(&mut self, id: StructId, members: Vec<Member>) {
        let types = || members.iter().map(|member| member.ty);
        let contents = types().map(|ty| self.contents(ty)).collect();
        let ends = types().scan(0, |end, ty| {
            *end = self.scalars(ty).saturating_add(*end);
            Some(*end)
        });
        let scalars = std::iter::once(0).chain(ends).collect();
        let weight = types().map(|ty| self.weight(ty)).sum();
        let depth = 1 + types().map(|ty| self.depth(ty)).max().unwrap_or(0);
        let it = &mut self[id];
        it.indices = members.iter().map(|member| member.name.name).zip(0..).collect();
        (it.members, it.contents, it.scalars) = (members, contents, scalars);
        (it.weight, it.depth) = (weight, depth);
    }

    /// How many arrays, structures and types of SPIR-V lie one within another in it.
    pub fn depth(&self, ty: Type) -> u32 {
        match ty {
            Type::Array(id) => 1 + self.depth(self.arrays[id].0),
            Type::Struct(id) => self[id].depth,
            Type::Intrinsic(index) => {
                let depth = |operand: &RawOperand| match *operand {
                    RawOperand::Type(ty) => self.depth(ty),
                    _ => 0,
                };
                1 + self.intrinsic[index as usize].operands.iter().map(depth).max().unwrap_or(0)
            }
            _ => 0,
        }
    }

    fn weight(&self, ty: Type) -> u64 {
        match ty {
            Type::Array(id) => 1 + self.weight(self.arrays[id].0),
            Type::Struct(id) => 1 + self[id].weight,
            _ => 1,
        }
    }

    pub fn cooperative(&mut self, matrix: Cooperative) -> Type {
        Type::Cooperative(index_in(&mut self.cooperative, matrix))
    }

    pub fn intrinsic(&mut self, instruction: RawInstruction) -> Type {
        Type::Intrinsic(index_in(&mut self.intrinsic, instruction))
    }

    pub fn as_cooperative(&self, ty: Type) -> Option<Cooperative> {
        if let Type::Cooperative(index) = ty {
            Some(self.cooperative[index as usize])
        } else {
            None
        }
    }

    /// The type of the components of a scalar, a vector or any kind of matrix.
    pub fn scalar_of(&self, ty: Type) -> Option<Scalar> {
        ty.numeric().map(|it| it.scalar).or_else(|| self.as_cooperative(ty).map(|it| it.scalar))
    }

    pub fn contents(&self, ty: Type) -> Contents {
        match ty {
            Type::Void => Contents::empty(),
            Type::Numeric(it) if it.is_matrix() => Contents::of(it.scalar) | Contents::MATRIX,
            Type::Numeric(it) => Contents::of(it.scalar),
            Type::Array(id) => {
                let length = match self.arrays[id].1 {
                    Length::Fixed(_) => Contents::empty(),
                    Length::Specialized(..) => Contents::SPECIALIZED,
                    Length::Unsized => Contents::UNSIZED,
                };
                self.contents(self.arrays[id].0) | Contents::ARRAY | length
            }
            Type::Struct(id) if self[id].is_block => self[id].contents | Contents::BLOCK,
            Type::Struct(id) => self[id].contents | Contents::STRUCT,
            Type::Reference(_) => Contents::REFERENCE,
            Type::Image(_) | Type::Sampler { .. } | Type::AccelerationStructure => {
                Contents::DESCRIPTOR
            }
            Type::AtomicCounter => Contents::COUNTER,
            Type::RayQuery => Contents::RAY_QUERY,
            Type::Cooperative(index) => {
                Contents::of(self.cooperative[index as usize].scalar) | Contents::COOPERATIVE
            }
            Type::Intrinsic(_) => Contents::INTRINSIC,
        }
    }

    pub fn has(&self, ty: Type, any_of: Contents) -> bool {
        self.contents(ty).intersects(any_of)
    }

    /// How many a constant of the type has. A cooperative matrix has one, for all its components.
    pub fn scalars(&self, ty: Type) -> u64 {
        match ty {
            Type::Numeric(it) => it.count().into(),
            Type::Array(_) => {
                self.scalars(self.innermost(ty)).saturating_mul(self.elements(ty).into())
            }
            Type::Struct(id) => self[id].scalars_before(self.parts(ty)),
            _ => 1,
        }
    }

    /// How many members, elements, columns or components a composite has.
    pub fn parts(&self, ty: Type) -> u32 {
        match ty {
            Type::Numeric(it) if !it.is_scalar() => it.parts().into(),
            Type::Array(id) => self.arrays[id].1.get().unwrap_or(0),
            Type::Struct(id) => self[id].members.len() as u32,
            _ => 0,
        }
    }

    pub fn part(&self, ty: Type, index: u32) -> Type {
        match ty {
            Type::Numeric(it) => it.part(),
            Type::Array(id) => self.arrays[id].0,
            Type::Struct(id) => self[id].members[index as usize].ty,
            _ => self.scalar_of(ty).map_or(Type::Void, Type::scalar),
        }
    }

    /// Whether two shaders' types match: by their members' names and types.
    pub fn are_alike(&self, one: Type, other: Type) -> bool {
        match (one, other) {
            _ if one == other => true,
            (Type::Array(one), Type::Array(other)) => {
                let ((one, first), (other, second)) = (self.arrays[one], self.arrays[other]);
                first.get().zip(second.get()).is_none_or(|(first, second)| first == second)
                    && self.are_alike(one, other)
            }
            (Type::Struct(one), Type::Struct(other)) => {
                let (one, other) = (&self[one].members, &self[other].members);
                let matches = |(one, other): (&Member, &Member)| {
                    one.name.name == other.name.name && self.are_alike(one.ty, other.ty)
                };
                one.len() == other.len() && one.iter().zip(other).all(matches)
            }
            (Type::Reference(one), Type::Reference(other)) => self[one].name == self[other].name,
            _ => false,
        }
    }

    /// As the shader would write it.
    pub fn spell(&self, ty: Type, names: &Names) -> String {
        let number = |length| match length {
            Length::Fixed(number) => number.to_string(),
            Length::Specialized(_, number) => format!("specialised from {number}"),
            Length::Unsized => String::new(),
        };
        match ty {
            Type::Void => "void".into(),
            Type::Numeric(Numeric { scalar, rows: 1, .. }) => scalar.name().into(),
            Type::Numeric(Numeric { scalar, rows, columns }) => match columns {
                1 => format!("{}vec{rows}", scalar.prefix()),
                _ if columns == rows => format!("{}mat{rows}", scalar.prefix()),
                _ => format!("{}mat{columns}x{rows}", scalar.prefix()),
            },
            Type::Array(id) => {
                let mut text = self.spell(self.arrays[id].0, names);
                let at = text.find('[').unwrap_or(text.len());
                text.insert_str(at, &format!("[{}]", number(self.arrays[id].1)));
                text
            }
            Type::Struct(id) if self[id].name == Name::default() => "struct".into(),
            Type::Struct(id) | Type::Reference(id) => names[self[id].name].into(),
            Type::Image(it) => {
                let dim = Image::DIMS.iter().find(|row| row.0 == it.dim).map_or("", |row| row.1);
                let words =
                    [(it.is_multisampled, "MS"), (it.is_array, "Array"), (it.is_shadow, "Shadow")];
                let suffix: String =
                    words.iter().filter(|word| word.0).map(|word| word.1).collect();
                [it.scalar.prefix(), it.kind.name(), dim, &suffix].concat()
            }
            Type::Sampler { is_shadow } => {
                if is_shadow { "samplerShadow" } else { "sampler" }.into()
            }
            Type::AtomicCounter => "atomic_uint".into(),
            Type::AccelerationStructure => "accelerationStructureEXT".into(),
            Type::RayQuery => "rayQueryEXT".into(),
            Type::Cooperative(index) => {
                let Cooperative { scalar, parameters } = self.cooperative[index as usize];
                format!("coopmat<{}, {}>", scalar.name(), parameters.map(number).join(", "))
            }
            Type::Intrinsic(_) => "spirv_type".into(),
        }
    }
}

fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> u32 {
    let found = list.iter().position(|each| *each == item);
    found.unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    }) as u32
}

impl Index<StructId> for Types {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id]
    }
}

impl IndexMut<StructId> for Types {
    fn index_mut(&mut self, id: StructId) -> &mut Struct {
        let it = &mut self.structs[id];
        it.placements.get_mut().clear();
        it
    }
}
