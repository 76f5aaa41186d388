//! A function: instructions and their operands, in two flat arrays.

use std::ops::Index;

use bitflags::bitflags;
use cranelift_entity::entity_impl;
use rustc_hash::FxHashMap;

use crate::{Access, Attribute, Facts, Hint, MemoryAccess, Op, Slot, Spaces, Type, VariableId};

/// An instruction, and the value that it defines. Values compare in program order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "%");

impl Value {
    /// Its position in the function, for indexing a side table.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The instruction `count` places later.
    pub fn plus(self, count: usize) -> Self {
        Self(self.0 + count as u32)
    }
}

/// A `block`, `if` or `loop`, named by the instruction that opens it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Region(pub Value);

impl Region {
    /// The block that is the whole function.
    pub const FUNCTION: Self = Self(Value(0));
}

/// Consecutive values, such as the results of one instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Values(std::ops::Range<u32>);

impl Values {
    pub fn new(first: Value, count: usize) -> Self {
        Self(first.0..first.0 + count as u32)
    }

    /// From `first` up to but not including `end`.
    pub fn between(first: Value, end: Value) -> Self {
        Self(first.0..end.0)
    }

    pub fn at(&self, index: usize) -> Value {
        debug_assert!(index < self.0.len());
        Value(self.0.start).plus(index)
    }
}

impl Iterator for Values {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        self.0.next().map(Value)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for Values {
    fn next_back(&mut self) -> Option<Value> {
        self.0.next_back().map(Value)
    }
}

impl ExactSizeIterator for Values {}

bitflags! {
    /// What may be assumed of one instruction, or must be kept.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// A float operation that is not fused, reassociated or otherwise rounded differently.
        const EXACT = 1 << 0;
        /// A float operation that must respect signed zeros, infinities and NaNs.
        const SPECIAL_VALUES = 1 << 1;
        /// A `deref_resource` whose index may differ between lanes.
        const NON_UNIFORM = 1 << 2;
        /// A `store_output` whose value other shaders must be able to match; or a float operation
        /// that may feed one, and is exact until promotion has found out whether it does.
        const INVARIANT = 1 << 3;
    }
}

impl Flags {
    /// A float operation that gives just the bits that it is defined to.
    pub const STRICT: Self = Self::EXACT.union(Self::SPECIAL_VALUES);
}

/// A line of one of the shader's source files; the default is no line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceLine(u32);

impl SourceLine {
    const LINE_BITS: u32 = 22;

    /// Line `line`, from 1, of `Shader::source_files[file]`; no line if either is too large.
    pub fn new(file: u32, line: u32) -> Self {
        let fits = line >> Self::LINE_BITS == 0 && file >> (u32::BITS - Self::LINE_BITS) == 0;
        if fits && line > 0 { Self(file << Self::LINE_BITS | line) } else { Self::default() }
    }

    /// The file's index and the line.
    pub fn get(self) -> Option<(u32, u32)> {
        (self.0 != 0).then_some((self.0 >> Self::LINE_BITS, self.0 % (1 << Self::LINE_BITS)))
    }
}

/// One operation. Its operands are in [`Function::operands`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub op: Op,
    /// Of its value, and of each `component` after it.
    pub ty: Type,
    pub flags: Flags,
    pub line: SourceLine,
    pub attribute: Attribute,
    pub(crate) first_operand: u32,
    pub(crate) operand_count: u32,
}

impl Instruction {
    /// How a load, store or atomic reaches memory.
    pub fn memory(&self) -> Option<MemoryAccess> {
        match self.attribute {
            Attribute::Memory(memory) | Attribute::Atomic(_, memory) => Some(memory),
            _ => None,
        }
    }

    /// What any access to memory or to an image promises and demands.
    pub fn access(&self) -> Option<Access> {
        self.attribute.access()
    }
}

/// A shader's code. See the [crate's introduction](crate) for its shape.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) operands: Vec<Value>,
    pub(crate) facts: Vec<Facts>,
    /// The variable that each value was first stored in, if the builder was asked to keep that.
    pub(crate) names: FxHashMap<Value, VariableId>,
}

impl Index<Value> for Function {
    type Output = Instruction;

    #[inline]
    fn index(&self, value: Value) -> &Instruction {
        &self.instructions[value.index()]
    }
}

impl Function {
    /// The number of instructions, which is the size of a side table.
    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    pub fn is_empty(&self) -> bool {
        self.instructions.is_empty()
    }

    /// Every instruction, in program order.
    pub fn values(&self) -> Values {
        Values(0..self.len() as u32)
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        let instruction = &self[value];
        &self.operands[instruction.first_operand as usize..][..instruction.operand_count as usize]
    }

    /// The operands of `value`, if it is an `op`: one step of matching a pattern.
    #[inline]
    pub fn matches<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        if self[value].op == op { self.operands(value).try_into().ok() } else { None }
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Option<u64> {
        match self[value].attribute {
            Attribute::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    /// The type of the operands whose width `op` leaves open.
    pub fn working_type(&self, op: Op, operands: &[Value]) -> Type {
        let open = op.info().operands.iter().position(|slot| !matches!(slot, Slot::Exactly(_)));
        self[operands[open.unwrap_or(0)]].ty
    }

    pub fn float_constant(&self, value: Value) -> Option<f64> {
        Some(crate::float::to_host(self[value].ty, self.constant(value)?))
    }

    /// What range analysis knows of a value.
    #[inline]
    pub fn facts(&self, value: Value) -> Facts {
        self.facts[value.index()]
    }

    /// The source variable that a value stands for.
    #[inline]
    pub fn name_of(&self, value: Value) -> Option<VariableId> {
        self.names.get(&value).copied()
    }

    /// The instruction that ends each arm of a region. All but an `if` have one arm, given twice.
    pub fn terminators(&self, region: Region) -> [Value; 2] {
        // Constants are not made after a terminator, so it is directly before the boundary.
        [self.otherwise(region), self.end(region)].map(|boundary| Value(boundary.0 - 1))
    }

    /// The values that an instruction defines: itself and its `component`s, the `parameter`s of
    /// a `loop`, or the `result`s of an `end`.
    pub fn results(&self, value: Value) -> Values {
        let parts = self.instructions[value.index() + 1..].iter().take_while(
            |next| matches!(next.attribute, Attribute::Part { owner, .. } if owner == value),
        );
        let first = if self[value].ty == Type::Void { value.plus(1) } else { value };
        Values::between(first, value.plus(1 + parts.count()))
    }

    /// The instruction that defines `value`, and which of its results that is.
    pub fn owner(&self, value: Value) -> (Value, usize) {
        match self[value].attribute {
            Attribute::Part { owner, index } => (owner, index as usize),
            _ => (value, 0),
        }
    }

    fn extent(&self, region: Region) -> (Value, Value, Hint) {
        match self[region.0].attribute {
            Attribute::Extent { otherwise, end, hint } => (otherwise, end, hint),
            _ => unreachable!("a region starts with block, if or loop"),
        }
    }

    /// The `else` of an `if`.
    pub fn otherwise(&self, region: Region) -> Value {
        self.extent(region).0
    }

    /// The `end` of a region.
    pub fn end(&self, region: Region) -> Value {
        self.extent(region).1
    }

    pub fn hint(&self, region: Region) -> Hint {
        self.extent(region).2
    }

    /// The region that an `else`, `end`, `exit` or `continue` names.
    pub fn target(&self, value: Value) -> Region {
        match self[value].attribute {
            Attribute::Target(region) => region,
            _ => unreachable!("only else, end, exit and continue have a target"),
        }
    }

    /// The values that an `exit` or a `continue` gives its operands to.
    pub fn destinations(&self, jump: Value) -> Values {
        let region = self.target(jump);
        let owner = if self[jump].op == Op::r#continue { region.0 } else { self.end(region) };
        Values::new(owner.plus(1), self.operands(jump).len())
    }

    /// The `deref_var`, `deref_resource` or `deref_cast` at which a deref starts.
    pub fn deref_root(&self, mut deref: Value) -> Value {
        while matches!(self[deref].op, Op::deref_member | Op::deref_index) {
            deref = self.operands(deref)[0];
        }
        deref
    }

    /// The address spaces that a deref may be in.
    pub fn spaces(&self, deref: Value) -> Spaces {
        match self[self.deref_root(deref)].attribute {
            Attribute::Root { space: spaces, .. } | Attribute::Pointer { spaces, .. } => spaces,
            _ => unreachable!("a deref starts at a variable or a cast"),
        }
    }
}

const _: () = assert!(size_of::<Instruction>() == 32);
