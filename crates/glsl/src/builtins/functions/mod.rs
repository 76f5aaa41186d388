//! The tables of the built-in functions, but for those of images.
//!
//! An overload exists where its group's gate is open and the language has all its types.

mod maths;
pub mod memory;
mod stages;
mod subgroups;

use spirv::Op::{self, *};
use spirv::{GlslStd450Op as Gl, Scope};

use super::Action::{self, *};
use super::Slot::{self, Argument, Arguments, Constant, Flag, Leading, Located, WidestScope, Word};
use crate::language::Extension::*;
use crate::language::features::*;
use crate::language::{Gate, NEVER, Only, Stages, since, with};
use crate::program::Scalar::{self, *};

pub struct Group {
    pub gate: Gate,
    pub stages: Stages,
    pub rows: &'static [Row],
}

/// The name, the [signature](super::signature), the types that `T` stands for, and the action.
pub type Row = (&'static str, &'static str, &'static [Scalar], Action);

pub fn groups() -> impl Iterator<Item = &'static Group> {
    [maths::GROUPS, memory::GROUPS, subgroups::GROUPS, stages::GROUPS].into_iter().flatten()
}

const fn group(gate: Gate, stages: Stages, rows: &'static [Row]) -> Group {
    Group { gate, stages, rows }
}

const fn core(ops: &'static [Op]) -> Action {
    Core(ops, &[Arguments])
}

/// For a signature with no `T`.
const ONE: &[Scalar] = &[U32];
const SINGLE: &[Scalar] = &[F32, F16];
const FLOAT: &[Scalar] = &[F32, F16, F64];
const DWORD: &[Scalar] = &[I32, U32];
const SIGNED: &[Scalar] = &[I32, I8, I16, I64];
const INTEGER: &[Scalar] = &[I32, U32, I8, U8, I16, U16, I64, U64];
const BITS: &[Scalar] = &[I32, U32, I8, U8, I16, U16, I64, U64, Bool];
const NUMBER: &[Scalar] = &[F32, I32, U32, I8, U8, I16, U16, I64, U64, F16, F64];
const ANY: &[Scalar] = &Scalar::ALL;

const LANES: Slot = Constant(Scope::Subgroup as u32);
