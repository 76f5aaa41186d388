//! Expressions and statements.
//!
//! A node that several others use is evaluated once, by the first. That is how `a[f()] += 1`, an
//! `out` argument and a shadow coordinate each come to name one value twice.

use std::ops::Range;

use cranelift_entity::entity_impl;
use smallvec::SmallVec;
use spirv::{GlslStd450Op, LoopControl, Op, SelectionControl};

use super::{FunctionId, Type, VariableId};
use crate::names::Name;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(u32);
entity_impl!(NodeId, "node");

pub struct Node {
    pub operation: Operation,
    pub operands: SmallVec<[NodeId; 4]>,
    pub ty: Type,
    pub constness: Constness,
    /// Unless it is only known at run time.
    pub value: Option<Values>,
    pub is_non_uniform: bool,
    pub is_precise: bool,
}

/// How early a value is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constness {
    Runtime,
    /// It depends on specialisation constants alone, but in a way that SPIR-V cannot express.
    Derived,
    Specialized,
    Constant,
}

/// Some of [`super::Program::scalars`]: a value with its columns, elements and members laid flat.
#[derive(Clone, Copy)]
pub struct Values {
    pub start: u32,
    pub length: u32,
}

impl Values {
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Constant,
    /// A specialisation constant, by its id.
    Specialization(u32),
    /// All zeros, whatever the size.
    Zero,
    Variable(VariableId),
    /// The block that a reference points to.
    Dereference,
    Member(u32),
    Index,
    Swizzle(Swizzle),
    /// Of an unsized array in a buffer, or of a cooperative matrix.
    Length,

    /// To another scalar type of the same shape, or to or from a reference.
    Convert,
    /// From parts. Those of a vector or a matrix are scalars and vectors, end to end.
    Construct,
    /// Every component from one scalar.
    Splat,
    /// A matrix with a scalar on its diagonal.
    Diagonal,
    /// A matrix from one of another size, filled out from the identity.
    Resize,
    NonUniform,

    /// On matrices, one that takes no matrices applies to each column.
    Core(Op),
    Glsl(GlslStd450Op),
    /// Any instruction, of the extended set with this name if there is one.
    Raw(Option<Name>, u32),
    /// The operands of instructions that are not values: a word, a string, and a pointer to a place
    /// or to the texel at an image, a coordinate and a sample.
    Word(u32),
    Text(Name),
    Pointer,
    TexelPointer,
    /// The scope of atomics and barriers that name none, which depends on the memory model.
    WidestScope,

    /// Of two values of any type.
    Equal,
    NotEqual,
    /// These evaluate their second operand only if they need it.
    And,
    Or,
    /// Evaluates only the side that it chooses.
    Conditional,
    /// Evaluates its operands in order, and gives the last.
    Sequence,
    /// Evaluates the indices of a place, and not what it holds.
    Locate,
    /// Stores its last operand in its first, and gives that value.
    Assign,
    Call(FunctionId),
}

impl Operation {
    /// Whether it chooses a part of its first operand.
    pub fn is_selection(self) -> bool {
        matches!(self, Self::Member(_) | Self::Index | Self::Swizzle(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle {
    components: [u8; 4],
    length: u8,
}

impl Swizzle {
    pub fn components(&self) -> &[u8] {
        &self.components[..self.length.into()]
    }
}

impl FromIterator<u8> for Swizzle {
    fn from_iter<T: IntoIterator<Item = u8>>(items: T) -> Self {
        let mut swizzle = Self { components: [0; 4], length: 0 };
        for (slot, item) in swizzle.components.iter_mut().zip(items) {
            *slot = item;
            swizzle.length += 1;
        }
        swizzle
    }
}

pub enum Statement {
    /// Where the statements that follow come from.
    Line(Span),
    Evaluate(NodeId),
    /// The first arm whose condition holds runs; or else the last statements do.
    If(Vec<(NodeId, Vec<Statement>)>, Vec<Statement>, SelectionControl),
    Switch(NodeId, Vec<Case>, SelectionControl),
    Loop(Box<Loop>),
    Break,
    Continue,
    Return(Option<NodeId>),
}

pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<u64>>,
    pub body: Vec<Statement>,
}

pub struct Loop {
    pub condition: Option<NodeId>,
    pub tests_first: bool,
    pub step: Option<NodeId>,
    pub body: Vec<Statement>,
    /// In order of their bits, each with its operand if it has one.
    pub controls: Vec<(LoopControl, Option<u32>)>,
    pub span: Span,
}
