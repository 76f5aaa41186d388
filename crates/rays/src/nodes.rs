//! The nodes of an acceleration structure that the hardware leaves to software.
//!
//! A node's *id* is its offset in its structure, in units of 8 bytes, plus its type.

use realgar_ir::{Builder, Flags, Op, Type, Value};

use crate::fields::{Field, Record};

pub const TYPE_MASK: u32 = 0b111;
/// The types below this are triangles.
pub const FIRST_BOX: u32 = 4;
pub const INSTANCE: u32 = 6;
/// A structure starts with a box of singles.
pub const ROOT: u32 = 5;
pub const NONE: u32 = u32::MAX;
const ID_SHIFT: u64 = 3;

/// Of a triangle, and but for the first of a procedural box.
pub mod leaf {
    use super::Field;

    pub const POSITIONS: Field<9> = Field(0);
    pub const PRIMITIVE: Field<1> = Field(12);
    /// Below [`IS_OPAQUE`].
    pub const GEOMETRY: Field<1> = PRIMITIVE.next();
    pub const IS_OPAQUE: u32 = 1 << 31;
}

pub mod instance {
    use super::Field;

    pub const STRUCTURE: Field<2> = Field(0);
    /// These two have 24 bits, and then a byte.
    pub const CUSTOM_INDEX_AND_MASK: Field<1> = STRUCTURE.next();
    pub const RECORD_AND_FLAGS: Field<1> = CUSTOM_INDEX_AND_MASK.next();
    pub const BYTE_SHIFT: u32 = 24;
    /// Both matrices have four columns of three.
    pub const WORLD_TO_OBJECT: Field<12> = RECORD_AND_FLAGS.next();
    pub const OBJECT_TO_WORLD: Field<12> = WORLD_TO_OBJECT.next();
    pub const ID: Field<1> = OBJECT_TO_WORLD.next();

    pub const NO_CULLING: u32 = 1 << BYTE_SHIFT;
    pub const FLIP_FACING: u32 = 2 << BYTE_SHIFT;
    pub const FORCE_OPAQUE: u32 = 4 << BYTE_SHIFT;
    pub const FORCE_NO_OPAQUE: u32 = 8 << BYTE_SHIFT;
}

pub fn address(b: &mut Builder, structure: Value, id: Value) -> Value {
    let units = b.with_constant(Op::iand, id, (!TYPE_MASK).into());
    let wide = b.zext(Type::B64, units);
    let offset = b.with_constant(Op::ishl, wide, ID_SHIFT);
    b.iadd(structure, offset)
}

/// A ray's origin and direction, in the space of an instance's own geometry.
pub fn into_object(b: &mut Builder, node: Record, ray: [[Value; 3]; 2]) -> [[Value; 3]; 2] {
    let (matrix, [origin, direction]) = (node.load(b, instance::WORLD_TO_OBJECT), ray);
    b.flags = Flags::STRICT;
    let row = |b: &mut Builder, row: usize, vector: [Value; 3], start: Value| {
        (1..3).fold(start, |sum, column| b.ffma(matrix[3 * column + row], vector[column], sum))
    };
    let origin = [0, 1, 2].map(|at| {
        let start = b.ffma(matrix[at], origin[0], matrix[9 + at]);
        row(b, at, origin, start)
    });
    let direction = [0, 1, 2].map(|at| {
        let start = b.fmul(matrix[at], direction[0]);
        row(b, at, direction, start)
    });
    [origin, direction]
}
