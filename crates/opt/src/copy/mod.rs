//! Copies a function through the builder, leaving out what is dead.
//!
//! A pass is a [`Rewrite`], which is handed each live instruction. Control flow is the copier's
//! own business, and comes out in a normal form, on which code generation relies:
//!
//! - An `if` is exited only by the terminators of its own arms.
//! - An `if` that one arm never exits is a *guard*: that arm is its first, and its second is empty.
//! - A loop has at most one `continue`, which ends its body.

mod flatten;
mod fuse;
mod images;
mod parameters;
mod regions;
mod trips;
mod unroll;

use realgar_ir::analysis::{Jumps, Liveness};
use realgar_ir::{Attribute, Builder, Function, List, Mode, Op, Properties, Shader, Value};

use self::regions::Walker;

/// What the copier may do to control flow, beyond its normal form.
#[derive(Clone, Copy, Debug, Default)]
pub struct Restructure {
    pub unroll: bool,
    /// Turn short `if`s into selects, and fuse those in a row that have one condition.
    pub flatten: bool,
}

impl Restructure {
    pub const ALL: Self = Self { unroll: true, flatten: true };
}

pub trait Rewrite {
    /// Is called before anything is copied.
    fn start(&mut self, _copier: &mut Copier) {}

    /// Builds what stands for a live instruction that is not structure, and sets its results.
    fn instruction(&mut self, copier: &mut Copier, value: Value);
}

impl<F: FnMut(&mut Copier, Value)> Rewrite for F {
    fn instruction(&mut self, copier: &mut Copier, value: Value) {
        self(copier, value);
    }
}

pub struct Verbatim;

impl Rewrite for Verbatim {
    fn instruction(&mut self, copier: &mut Copier, value: Value) {
        copier.copy(value);
    }
}

/// The values of one function, and what stands for them in the next.
pub struct Mapping<'a> {
    pub source: &'a Function,
    pub b: &'a mut Builder,
    map: Vec<Option<Value>>,
}

impl<'a> Mapping<'a> {
    pub fn new(source: &'a Function, b: &'a mut Builder) -> Self {
        Self { source, b, map: vec![None; source.len()] }
    }

    /// Constants are made when they are first asked for.
    #[inline]
    pub fn get(&mut self, value: Value) -> Value {
        self.map[value.index()].unwrap_or_else(|| {
            let instruction = &self.source[value];
            let made = match instruction.attribute {
                Attribute::Bits(bits) => self.b.int(instruction.ty, bits),
                _ => self.b.undef(instruction.ty),
            };
            *self.map[value.index()].insert(made)
        })
    }

    #[inline]
    pub fn set(&mut self, value: Value, to: Value) {
        self.map[value.index()] = Some(to);
        if self.b.keeps_names {
            self.carry_name(value, to);
        }
    }

    #[cold]
    fn carry_name(&mut self, value: Value, to: Value) {
        self.source.name_of(value).into_iter().for_each(|variable| self.b.name(to, variable));
    }

    /// Sets consecutive values, from `first` on.
    pub fn set_all(&mut self, first: Value, to: impl IntoIterator<Item = Value>) {
        to.into_iter().enumerate().for_each(|(index, each)| self.set(first.plus(index), each));
    }

    pub fn operands(&mut self, value: Value) -> List {
        self.source.operands(value).iter().map(|&operand| self.get(operand)).collect()
    }

    /// Gives the builder the flags and the line of an instruction.
    #[inline]
    pub fn enter(&mut self, value: Value) {
        (self.b.flags, self.b.line) = (self.source[value].flags, self.source[value].line);
    }

    pub fn copy_with(&mut self, value: Value, operands: &[Value]) {
        let instruction = &self.source[value];
        let (op, ty, attribute) = (instruction.op, instruction.ty, instruction.attribute);
        if op.has(Properties::MANY_RESULTS) {
            let results =
                self.b.emit_many(op, ty, self.source.results(value).len(), operands, attribute);
            self.set_all(value, results);
        } else {
            let result = self.b.emit(op, ty, operands, attribute);
            self.set(value, result);
        }
    }
}

pub struct Copier<'a> {
    mapping: Mapping<'a>,
    pub liveness: &'a Liveness,
}

impl Copier<'_> {
    pub fn copy(&mut self, value: Value) {
        if let Attribute::Image(image) = self.source[value].attribute {
            return self.copy_image(value, image);
        }
        let operands = self.operands(value);
        match self.source[value].op {
            Op::store_output if self.b[operands[0]].op == Op::undef => {}
            Op::demote => self.b.demote(operands[0]),
            _ => self.copy_with(value, &operands),
        }
    }
}

impl<'a> std::ops::Deref for Copier<'a> {
    type Target = Mapping<'a>;

    fn deref(&self) -> &Mapping<'a> {
        &self.mapping
    }
}

impl std::ops::DerefMut for Copier<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.mapping
    }
}

/// A function, ready to be copied.
pub struct Source<'a> {
    pub function: &'a Function,
    pub jumps: Jumps,
    pub liveness: Liveness,
}

impl<'a> Source<'a> {
    pub fn new(function: &'a Function) -> Self {
        let jumps = Jumps::new(function);
        Self { function, liveness: Liveness::new(function, &jumps), jumps }
    }

    /// Copies into a builder that has been started. Gives whether any loop was unrolled.
    pub fn copy(
        &self,
        b: &mut Builder,
        restructure: Restructure,
        rewrite: &mut dyn Rewrite,
    ) -> bool {
        let mut copier =
            Copier { mapping: Mapping::new(self.function, b), liveness: &self.liveness };
        rewrite.start(&mut copier);
        Walker::new(copier, self, restructure, rewrite).function()
    }

    /// The live instructions from `first` up to `end` that do any work.
    fn work(&self, first: Value, end: Value) -> impl Iterator<Item = Value> {
        realgar_ir::Values::between(first, end).filter(|&value| {
            let op = self.function[value].op;
            self.liveness.is_live(value)
                && !matches!(
                    op,
                    Op::constant | Op::undef | Op::component | Op::parameter | Op::result
                )
        })
    }
}

/// Replaces a shader's function with its copy. Gives whether any loop was unrolled.
pub fn run(
    shader: &mut Shader,
    b: &mut Builder,
    restructure: Restructure,
    rewrite: &mut dyn Rewrite,
) -> bool {
    b.start(Mode::Simplify, shader);
    let unrolled = Source::new(&shader.body).copy(b, restructure, rewrite);
    b.finish(&mut shader.body);
    unrolled
}
