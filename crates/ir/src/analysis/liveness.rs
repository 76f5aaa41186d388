//! Which values matter to the shader's effects.
//!
//! A parameter or a result that feeds only itself is dead, and so is a region with no effect, no
//! live result and no jump out of it. A loop is taken to end, unless it waits for what another
//! invocation writes.

use super::Jumps;
use crate::{Access, Attribute, Function, Op, Properties, Region, Value};

#[derive(Debug)]
pub struct Liveness {
    live: Vec<bool>,
    /// How many live operands name each value, up to the most that fits.
    uses: Vec<u8>,
}

impl Liveness {
    pub fn new(function: &Function, jumps: &Jumps) -> Self {
        Self::feeding(function, jumps, |value| {
            let instruction = &function[value];
            instruction.op.has(Properties::WRITES)
                || instruction
                    .access()
                    .is_some_and(|access| access.intersects(Access::VOLATILE | Access::COHERENT))
        })
    }

    /// As if the roots were the function's only effects.
    pub fn feeding(function: &Function, jumps: &Jumps, is_root: impl Fn(Value) -> bool) -> Self {
        let mut marker = Marker {
            function,
            jumps,
            live: vec![false; function.len()],
            uses: vec![0; function.len()],
            parents: Vec::new(),
            work: Vec::new(),
        };
        let mut open = Region::FUNCTION;
        marker.parents.reserve(function.len());
        for value in function.values() {
            let instruction = &function[value];
            marker.parents.push(open);
            match instruction.op {
                Op::block | Op::r#if | Op::r#loop => open = Region(value),
                Op::end => open = marker.parents[open.0.index()],
                _ if is_root(value) => marker.mark(value),
                _ => {}
            }
        }
        marker.mark(Region::FUNCTION.0);
        while let Some(value) = marker.work.pop() {
            marker.visit(value);
        }
        Self { live: marker.live, uses: marker.uses }
    }

    #[inline]
    pub fn is_used(&self, value: Value) -> bool {
        self.uses[value.index()] > 0
    }

    #[inline]
    pub fn is_used_once(&self, value: Value) -> bool {
        self.uses[value.index()] == 1
    }

    #[inline]
    pub fn uses(&self, value: Value) -> u32 {
        self.uses[value.index()].into()
    }

    /// Whether a value is used, an effect must happen, or a region must stay. An instruction with
    /// many results is live if any is.
    #[inline]
    pub fn is_live(&self, value: Value) -> bool {
        self.live[value.index()]
    }
}

struct Marker<'a> {
    function: &'a Function,
    jumps: &'a Jumps,
    live: Vec<bool>,
    uses: Vec<u8>,
    /// The innermost region around each instruction.
    parents: Vec<Region>,
    work: Vec<Value>,
}

impl Marker<'_> {
    #[inline]
    fn mark(&mut self, value: Value) {
        if !std::mem::replace(&mut self.live[value.index()], true) {
            self.work.push(value);
        }
    }

    #[inline]
    fn mark_use(&mut self, value: Value) {
        self.uses[value.index()] = self.uses[value.index()].saturating_add(1);
        self.mark(value);
    }

    fn visit(&mut self, value: Value) {
        let (function, jumps) = (self.function, self.jumps);
        let instruction = &function[value];
        if matches!(instruction.op, Op::constant | Op::undef) {
            return;
        }
        self.mark(self.parents[value.index()].0);
        match (instruction.op, instruction.attribute) {
            (Op::component, Attribute::Part { owner, .. }) => self.mark(owner),
            (op, Attribute::Part { owner, index }) => {
                self.mark(if op == Op::result { function.target(owner).0 } else { owner });
                for giver in jumps.to(owner).chain((op == Op::parameter).then_some(owner)) {
                    self.mark_use(function.operands(giver)[index as usize]);
                }
            }
            // Whatever decides how a live region is left is live.
            (Op::block | Op::r#loop | Op::r#if, _) => {
                jumps
                    .to(function.end(Region(value)))
                    .chain(jumps.to(value))
                    .for_each(|jump| self.mark(jump));
                if instruction.op == Op::r#if {
                    self.mark_use(function.operands(value)[0]);
                }
            }
            (Op::exit | Op::r#continue, _) => {}
            _ => function.operands(value).iter().for_each(|&operand| self.mark_use(operand)),
        }
    }
}
