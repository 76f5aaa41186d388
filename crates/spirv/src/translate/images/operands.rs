//! The optional operands of image instructions, and the shapes of their results.

use realgar_ir::{self as ir, Access, ImageAccess, Number, Value};
use spirv::ImageOperands as Mask;

use crate::library::{Scalars, floats};
use crate::translate::Translator;
use crate::translate::types::{Kind, TypeId};
use crate::{Result, invalid, unsupported};

/// Ids.
#[derive(Default)]
pub struct Optional {
    pub bias: Option<u32>,
    pub lod: Option<u32>,
    pub gradients: Option<[u32; 2]>,
    pub offset: Option<u32>,
    /// One for each texel of a gather.
    pub offsets: Option<u32>,
    pub sample: Option<u32>,
    pub clamp: Option<u32>,
}

impl Optional {
    /// Reads a mask and its operands. What they say of the access itself goes in `access`.
    pub fn parse(words: &[u32], access: &mut ImageAccess) -> Result<Self> {
        let mut found = Self::default();
        let Some((&mask, rest)) = words.split_first() else { return Ok(found) };
        let mut rest = rest.iter().copied();
        let mut next = || rest.next().ok_or_else(|| invalid("too few operands"));
        for bit in (0..u32::BITS).map(|bit| mask & 1 << bit).filter(|&bit| bit != 0) {
            match Mask::from_bits_retain(bit) {
                Mask::BIAS => found.bias = Some(next()?),
                Mask::LOD => found.lod = Some(next()?),
                Mask::GRAD => found.gradients = Some([next()?, next()?]),
                Mask::CONST_OFFSET | Mask::OFFSET => found.offset = Some(next()?),
                Mask::CONST_OFFSETS | Mask::OFFSETS => found.offsets = Some(next()?),
                Mask::SAMPLE => found.sample = Some(next()?),
                Mask::MIN_LOD => found.clamp = Some(next()?),
                Mask::MAKE_TEXEL_AVAILABLE | Mask::MAKE_TEXEL_VISIBLE => {
                    next()?;
                    access.access |= Access::COHERENT;
                }
                Mask::NON_PRIVATE_TEXEL => access.access |= Access::COHERENT,
                Mask::VOLATILE_TEXEL => access.access |= Access::VOLATILE | Access::COHERENT,
                Mask::NONTEMPORAL => access.access |= Access::NON_TEMPORAL,
                Mask::SIGN_EXTEND => access.number = Number::Int,
                Mask::ZERO_EXTEND => access.number = Number::Uint,
                _ => return Err(unsupported(format_args!("image operand {bit:#x}"))),
            }
        }
        if access.access.contains(Access::COHERENT) {
            access.access.remove(Access::UNCHANGING);
        }
        Ok(found)
    }
}

/// What an instruction gives: a texel, perhaps after a code for its residency.
#[derive(Clone, Copy)]
pub struct Shape {
    pub ty: ir::Type,
    pub count: usize,
    pub is_sparse: bool,
}

impl Shape {
    pub fn mask(self) -> u8 {
        ((1 << self.count) - 1) | if self.is_sparse { ImageAccess::RESIDENCY } else { 0 }
    }

    /// All the results of an operation have one width, and residency has 32 bits.
    pub fn loaded_type(self) -> ir::Type {
        if self.is_sparse { ir::Type::B32 } else { self.ty.min(ir::Type::B32) }
    }
}

impl Translator<'_> {
    pub(super) fn shape(&self, ty: TypeId) -> Result<Shape> {
        let is_sparse = matches!(self.types[ty].kind, Kind::Struct { .. });
        let texel = &self.types[if is_sparse { self.types.part(ty, 1)?.0 } else { ty }];
        if !(1..=4).contains(&texel.scalars) || texel.scalar < ir::Type::B16 {
            return Err(invalid("the type is not that of a texel"));
        }
        Ok(Shape { ty: texel.scalar, count: texel.scalars as usize, is_sparse })
    }

    /// Puts an operation's results in SPIR-V's order, and at its width.
    pub(super) fn shaped(&mut self, shape: Shape, number: Number, mut results: Scalars) -> Scalars {
        let code = if shape.is_sparse { results.pop() } else { None };
        let resize = |each| match number {
            Number::Float => floats::resize(self.b, shape.ty, each),
            _ => self.b.resize(shape.ty, each, number == Number::Int),
        };
        code.into_iter().chain(results.into_iter().map(resize)).collect()
    }

    /// The first `count` components of a vector, which may have more.
    pub(super) fn leading(&mut self, id: u32, count: usize) -> Result<Scalars> {
        let mut all = self.value(id)?;
        if all.len() < count || all.iter().any(|&each| self.b.type_of(each) < ir::Type::B8) {
            return Err(invalid(format_args!("%{id} is not {count} numbers")));
        }
        all.truncate(count);
        Ok(all)
    }

    /// The one width that the operands of an address must have: 16 bits only if they all have.
    pub(super) fn address_width<'v>(&self, all: impl IntoIterator<Item = &'v Value>) -> ir::Type {
        let is_narrow = all.into_iter().all(|&each| self.b.type_of(each) == ir::Type::B16);
        if is_narrow { ir::Type::B16 } else { ir::Type::B32 }
    }
}
