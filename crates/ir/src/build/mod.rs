//! The one way to make a function.

mod helpers;
mod regions;

use std::ops::Deref;

use rustc_hash::FxHashMap;

use self::regions::OpenRegion;
use crate::float::{self, FloatModes};
use crate::simplify::Simplifier;
use crate::{
    Attribute, Flags, Function, Instruction, Op, Region, Shader, Slot, SourceLine, Type, Value,
    Values, VariableId,
};

/// A few values, in any order.
pub type List = smallvec::SmallVec<[Value; 8]>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Appends just what it is asked to. The reference runs such IR, so that it cannot share the
    /// optimiser's mistakes.
    Plain,
    /// Folds constants, applies rewrite rules, and reuses equal values that are in scope.
    #[default]
    Simplify,
}

/// Appends instructions to a function, which can be read through it meanwhile.
///
/// One builder serves for many functions, and keeps its buffers from each to the next.
#[derive(Debug, Default)]
pub struct Builder {
    /// Given to each instruction made.
    pub flags: Flags,
    /// Given to each instruction made.
    pub line: SourceLine,
    /// Whether [`Self::name`] does anything. It lasts from one function to the next.
    pub keeps_names: bool,
    pub(crate) function: Function,
    pub(crate) mode: Mode,
    pub(crate) float_modes: FloatModes,
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) subgroup_size: u32,
    pub(crate) simplifier: Simplifier,
    open: Vec<OpenRegion>,
    reachable: bool,
    /// Whether arithmetic is checked, and what was first found wrong with it.
    is_distrustful: bool,
    misfit: Option<&'static str>,
    /// `None` stands for `undef`.
    constants: FxHashMap<(Type, Option<u64>), Value>,
}

impl Deref for Builder {
    type Target = Function;

    fn deref(&self) -> &Function {
        &self.function
    }
}

impl Builder {
    /// A builder that has [started](Self::start) a function.
    pub fn new(mode: Mode, shader: &Shader) -> Self {
        let mut builder = Self::default();
        builder.start(mode, shader);
        builder
    }

    /// Starts an empty function for `shader`, with [`Region::FUNCTION`] open.
    pub fn start(&mut self, mode: Mode, shader: &Shader) {
        self.function.facts.clear();
        self.function.instructions.clear();
        self.function.operands.clear();
        self.function.names.clear();
        self.simplifier.clear();
        self.open.clear();
        self.constants.clear();
        (self.flags, self.line) = Default::default();
        (self.reachable, self.is_distrustful, self.misfit) = (true, false, None);
        self.configure(mode, shader);
        self.begin_block();
    }

    /// Changes the mode, and takes note again of what `shader` says of its floats and its launch.
    pub fn configure(&mut self, mode: Mode, shader: &Shader) {
        (self.mode, self.float_modes) = (mode, shader.float_modes);
        (self.workgroup_size, self.subgroup_size) = (shader.workgroup_size, shader.subgroup_size);
    }

    /// For a function that comes from outside. Folds and rules take types for granted, so from now
    /// on arithmetic on the wrong ones is not built: it gives `undef`, and is a [`Self::misfit`].
    pub fn distrust(&mut self) {
        self.is_distrustful = true;
    }

    #[inline]
    pub fn misfit(&self) -> Option<&'static str> {
        self.misfit
    }

    /// Closes the function and puts it in `body`, whose old buffers serve for the next one.
    pub fn finish(&mut self, body: &mut Function) {
        if self.reachable {
            self.exit(Region::FUNCTION, &[]);
        }
        self.end();
        debug_assert!(self.open.is_empty(), "every region is closed");
        std::mem::swap(&mut self.function, body);
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn float_modes(&self) -> FloatModes {
        self.float_modes
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function[value].ty
    }

    /// Notes that a value stands for a source variable. Its first name is the one that it keeps.
    #[inline]
    pub fn name(&mut self, value: Value, variable: VariableId) {
        if self.keeps_names && !matches!(self.function[value].op, Op::constant | Op::undef) {
            self.function.names.entry(value).or_insert(variable);
        }
    }

    /// An integer or any other bits, cut to the type's width.
    pub fn int(&mut self, ty: Type, bits: u64) -> Value {
        self.leaf(ty, Some(bits & ty.mask()))
    }

    pub fn u32(&mut self, number: u32) -> Value {
        self.int(Type::B32, number.into())
    }

    pub fn bool(&mut self, truth: bool) -> Value {
        self.int(Type::B1, truth.into())
    }

    /// The float of type `ty` nearest to `number`.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        self.int(ty, float::from_host(ty, number))
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.leaf(ty, None)
    }

    fn leaf(&mut self, ty: Type, bits: Option<u64>) -> Value {
        if let Some(&known) = self.constants.get(&(ty, bits)) {
            return known;
        }
        let value = match bits {
            Some(bits) => self.append(Op::constant, ty, &[], Attribute::Bits(bits)),
            None => self.append(Op::undef, ty, &[], Attribute::None),
        };
        self.constants.insert((ty, bits), value);
        value
    }

    /// An arithmetic operation, whose operands decide its type.
    pub fn arithmetic(&mut self, op: Op, operands: &[Value]) -> Value {
        let ty = match op.info().result {
            Slot::Exactly(ty) => ty,
            _ => self.working_type(op, operands),
        };
        self.emit(op, ty, operands, Attribute::None)
    }

    /// Any operation with at most one result, but for constants and structure. The value that
    /// comes back may be an earlier one.
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value], attribute: Attribute) -> Value {
        debug_assert!(self.reachable, "nothing follows a terminator");
        if self.is_distrustful
            && op.is_arithmetic()
            && let Err(problem) = crate::verify::signature(self, op, ty, operands)
        {
            self.misfit.get_or_insert(problem);
            return self.undef(ty);
        }
        match self.mode {
            Mode::Plain => self.append(op, ty, operands, attribute),
            Mode::Simplify => self.simplified(op, ty, operands, attribute),
        }
    }

    /// An operation with `count` results of type `ty`.
    pub fn emit_many(
        &mut self,
        op: Op,
        ty: Type,
        count: usize,
        operands: &[Value],
        attribute: Attribute,
    ) -> Values {
        debug_assert!(self.reachable, "nothing follows a terminator");
        let first = match self.mode {
            Mode::Plain => self.append_many(op, ty, count, operands, attribute),
            Mode::Simplify => self.numbered(op, ty, count, operands, attribute),
        };
        Values::new(first, count)
    }

    pub(crate) fn append_many(
        &mut self,
        op: Op,
        ty: Type,
        count: usize,
        operands: &[Value],
        attribute: Attribute,
    ) -> Value {
        let owner = self.append(op, ty, operands, attribute);
        for index in 1..count as u32 {
            self.append(Op::component, ty, &[], Attribute::Part { owner, index });
        }
        owner
    }

    pub(crate) fn append(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Value],
        attribute: Attribute,
    ) -> Value {
        let value = Value::from_u32(self.function.len() as u32);
        let facts = self.infer(op, ty, operands, attribute);
        self.function.facts.push(facts);
        self.function.instructions.push(Instruction {
            op,
            ty,
            flags: self.flags,
            line: self.line,
            attribute,
            first_operand: self.function.operands.len() as u32,
            operand_count: operands.len() as u32,
        });
        self.function.operands.extend_from_slice(operands);
        value
    }
}
