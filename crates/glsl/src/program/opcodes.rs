//! Families of SPIR-V's instructions. It numbers each family's members together.

use spirv::Op::{self, *};

/// Negation, the four operations, remainders, and the products of vectors and matrices.
pub fn is_arithmetic(op: Op) -> bool {
    (SNegate..=Dot).contains(&op)
}

/// The arithmetic that works on each component by itself.
pub fn is_componentwise(op: Op) -> bool {
    (SNegate..=FMod).contains(&op)
}

/// Negation, addition, subtraction and multiplication.
pub fn is_cheap_arithmetic(op: Op) -> bool {
    (SNegate..=FMul).contains(&op)
}

/// Shifts, and `&`, `|`, `^` and `~`.
pub fn is_bitwise(op: Op) -> bool {
    (ShiftRightLogical..=Not).contains(&op)
}

/// The operations on Booleans, selection, and the comparisons of integers.
pub fn is_logical(op: Op) -> bool {
    (LogicalEqual..=SLessThanEqual).contains(&op)
}

pub fn compares_floats(op: Op) -> bool {
    (FOrdEqual..=FUnordGreaterThanEqual).contains(&op)
}

pub fn is_derivative(op: Op) -> bool {
    (DPdx..=FwidthCoarse).contains(&op)
}
