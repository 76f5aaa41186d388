//! Which values can differ between the lanes of a subgroup, and where lanes part.
//!
//! A region is *divergent* if lanes that enter it together may not go through it together: an `if`
//! with a divergent condition, or any region that is jumped to from inside a divergent one. Its
//! results are then divergent, however uniform each incoming value is.

use crate::{Attribute, Function, Op, Properties, Region, Shader, Spaces, Value};

#[derive(Debug)]
pub struct Divergence {
    /// For a region's first instruction: whether the region is divergent.
    divergent: Vec<bool>,
}

impl Divergence {
    /// The IR must be closed.
    pub fn new(shader: &Shader) -> Self {
        let mut analysis = Self { divergent: vec![false; shader.body.len()] };
        while analysis.sweep(&shader.body, shader.subgroup_size) {}
        analysis
    }

    #[inline]
    pub fn is_divergent(&self, value: Value) -> bool {
        self.divergent[value.index()]
    }

    pub fn parts_lanes(&self, region: Region) -> bool {
        self.is_divergent(region.0)
    }

    /// Sets a flag, and tells whether that is news.
    fn raise(&mut self, value: Value, divergent: bool) -> bool {
        divergent && !std::mem::replace(&mut self.divergent[value.index()], true)
    }

    /// Gives whether it learnt something that an earlier instruction depends on.
    fn sweep(&mut self, function: &Function, subgroup_size: u32) -> bool {
        let (mut open, mut again) = (Vec::<Region>::new(), false);
        for value in function.values() {
            let instruction = &function[value];
            let operands = function.operands(value);
            let divergent = match (instruction.op, instruction.attribute) {
                (Op::block | Op::r#if | Op::r#loop, _) => {
                    open.push(Region(value));
                    if instruction.op == Op::r#loop {
                        self.pass_on(operands, function.results(value), false);
                    }
                    instruction.op == Op::r#if && self.is_divergent(operands[0])
                }
                (Op::end, _) => open.pop().is_none(),
                (Op::exit | Op::r#continue, Attribute::Target(region)) => {
                    let mut crossed = open.iter().rev().take_while(|&&inner| inner != region);
                    let is_partial = crossed.any(|&inner| self.parts_lanes(inner));
                    again |= self.raise(region.0, is_partial);
                    let is_back = instruction.op == Op::r#continue;
                    again |=
                        self.pass_on(operands, function.destinations(value), is_back && is_partial)
                            && is_back;
                    false
                }
                (Op::result, Attribute::Part { owner, .. }) => {
                    self.parts_lanes(function.target(owner))
                }
                (Op::component, Attribute::Part { owner, .. }) => self.is_divergent(owner),
                (_, Attribute::System(system, _)) => system.is_divergent(),
                (Op::reduce, Attribute::Reduction { cluster, .. })
                    if u32::from(cluster) >= subgroup_size =>
                {
                    false
                }
                (Op::reduce, _) => true,
                (Op::load_deref, _) if function.spaces(operands[0]).may_be(Spaces::PRIVATE) => true,
                (Op::shuffle, _) => operands.iter().all(|&operand| self.is_divergent(operand)),
                (op, _) if op.has(Properties::UNIFORM) => false,
                (op, _) => {
                    op.has(Properties::DIVERGENT)
                        || operands.iter().any(|&operand| self.is_divergent(operand))
                }
            };
            self.raise(value, divergent);
        }
        again
    }

    fn pass_on(&mut self, from: &[Value], to: crate::Values, regardless: bool) -> bool {
        from.iter().zip(to).fold(false, |news, (&from, to)| {
            self.raise(to, regardless || self.is_divergent(from)) | news
        })
    }
}
