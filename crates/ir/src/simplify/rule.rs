//! What a rewrite rule is, and the notation for one.

use crate::{Facts, Flags, Op, Type};

/// A pattern, or its replacement.
#[derive(Clone, Copy)]
pub enum Node {
    /// Any value: `x`, `y`, `z` or `w`.
    Variable(usize),
    /// Any constant: `a`, `b` or `c`.
    Constant(usize),
    /// Cut to the width needed.
    Integer(u64),
    Float(f64),
    Computed(fn(&Match) -> u64),
    Operation(Op, &'static [Node]),
}

pub struct Rule {
    pub text: &'static str,
    pub pattern: Node,
    pub replacement: Node,
    pub condition: fn(&Match) -> bool,
}

/// What a pattern matched, for a rule's condition and its computed constants.
#[derive(Clone, Copy)]
pub struct Match {
    pub x: Facts,
    pub y: Facts,
    pub a: u64,
    pub b: u64,
    pub c: u64,
    /// The type of the result, of its first operand, and of `x`.
    pub ty: Type,
    pub from: Type,
    pub x_type: Type,
    /// Those of every operation matched, together.
    pub flags: Flags,
    /// Whether the shader leaves denormals and rounding to the compiler, or at least keeps them.
    pub default_floats: bool,
}

impl Match {
    /// Whether the result may be rounded differently, and special values may be disregarded.
    pub fn inexact(&self) -> bool {
        !self.flags.intersects(Flags::STRICT | Flags::INVARIANT) && self.default_floats
    }

    /// Whether `x` is sure not to look negative.
    pub fn x_is_positive(&self) -> bool {
        self.x.max < self.x_type.sign_bit()
    }

    pub fn bits(&self) -> u64 {
        self.ty.bits().into()
    }
}

/// Whether `bits` are some ones at the bottom, and nothing else.
pub fn is_low_mask(bits: u64) -> bool {
    bits & bits.wrapping_add(1) == 0
}

/// Reads `PATTERN => REPLACEMENT, CONDITION;`. An operation is `(op operands)`, a float is in
/// braces, and a computed constant in square brackets.
macro_rules! rules {
    (|$m:ident| $($pattern:tt => $replacement:tt $(, $condition:expr)?;)*) => {&[$(Rule {
        text: concat!(stringify!($pattern), " => ", stringify!($replacement)),
        pattern: rules!(@node $m $pattern),
        replacement: rules!(@node $m $replacement),
        condition: rules!(@condition $m $($condition)?),
    }),*]};
    (@condition $m:ident) => { |_| true };
    (@condition $m:ident $condition:expr) => { |$m| $condition };
    (@node $m:ident x) => { Node::Variable(0) };
    (@node $m:ident y) => { Node::Variable(1) };
    (@node $m:ident z) => { Node::Variable(2) };
    (@node $m:ident w) => { Node::Variable(3) };
    (@node $m:ident a) => { Node::Constant(4) };
    (@node $m:ident b) => { Node::Constant(5) };
    (@node $m:ident c) => { Node::Constant(6) };
    (@node $m:ident ones) => { Node::Integer(u64::MAX) };
    (@node $m:ident {$number:expr}) => { Node::Float($number) };
    (@node $m:ident [$bits:expr]) => { Node::Computed(|$m| $bits) };
    (@node $m:ident ($op:ident $($operand:tt)*)) => {
        Node::Operation(Op::$op, &[$(rules!(@node $m $operand)),*])
    };
    (@node $m:ident $bits:literal) => { Node::Integer($bits) };
}
pub(super) use rules;
