//! Which values can differ between the lanes of a subgroup, and where lanes part.
//!
//! A region is *divergent* if lanes that enter it together may not go through it together: an `if`
//! with a divergent condition, or any region that is jumped to from inside a divergent one. Its
//! results are then divergent, however uniform each incoming value is.

use crate::{Attribute, Function, Op, Properties, Region, Shader, Spaces, Value};

#[derive(Debug)]
pub struct Divergence {
    /// For a region's first instruction: whether the region is divergent. For a jump: whether only
    /// some of its target's lanes take it.
    divergent: Vec<bool>,
}

impl Divergence {
    /// The IR must be closed.
    pub fn new(shader: &Shader) -> Self {
        let function = &shader.body;
        let mut walk = Walk {
            function,
            divergent: vec![false; function.len()],
            open: Vec::new(),
            loops: 0,
            last_edges: vec![0; function.len()],
            edges: Vec::new(),
            work: Vec::new(),
        };
        function.values().for_each(|value| walk.visit(value, shader.subgroup_size));
        Self { divergent: walk.divergent }
    }

    #[inline]
    pub fn is_divergent(&self, value: Value) -> bool {
        self.divergent[value.index()]
    }

    pub fn parts_lanes(&self, region: Region) -> bool {
        self.is_divergent(region.0)
    }
}

/// Goes through the function once. A later jump can still make a loop's values or an open region
/// divergent, so what depends on those is remembered.
struct Walk<'a> {
    function: &'a Function,
    divergent: Vec<bool>,
    open: Vec<Region>,
    /// How many of those are loops.
    loops: u32,
    /// The dependants of each value, as a linked list. A link is an index plus one.
    last_edges: Vec<u32>,
    edges: Vec<(Value, u32)>,
    work: Vec<Value>,
}

impl Walk<'_> {
    fn visit(&mut self, value: Value, subgroup_size: u32) {
        let function = self.function;
        let (instruction, operands) = (&function[value], function.operands(value));
        match (instruction.op, instruction.attribute) {
            (Op::block | Op::r#if, _) => {
                self.open.push(Region(value));
                self.follow_all(operands, value);
            }
            (Op::r#loop, _) => {
                self.open.push(Region(value));
                let parameters = function.results(value);
                operands.iter().zip(parameters).for_each(|(&from, to)| self.follow(from, to));
                self.loops += 1;
            }
            (Op::end, Attribute::Target(region)) => {
                self.open.pop();
                self.loops -= u32::from(function[region.0].op == Op::r#loop);
            }
            (Op::exit | Op::r#continue, Attribute::Target(region)) => self.jump(value, region),
            (Op::result, Attribute::Part { owner, .. }) => {
                self.follow(function.target(owner).0, value)
            }
            (Op::component, Attribute::Part { owner, .. }) => self.follow(owner, value),
            (_, Attribute::System(system, _)) => self.raise_if(system.is_divergent(), value),
            (Op::reduce, Attribute::Reduction { cluster, .. }) => {
                self.raise_if(u32::from(cluster) < subgroup_size, value)
            }
            (Op::load_deref, _) if function.spaces(operands[0]).may_be(Spaces::PRIVATE) => {
                self.raise_if(true, value)
            }
            (op, _) if op.has(Properties::UNIFORM) => {}
            (op, _) if op.has(Properties::DIVERGENT) => self.raise_if(true, value),
            _ => self.follow_all(operands, value),
        }
    }

    fn jump(&mut self, jump: Value, target: Region) {
        let mut depth = self.open.len() - 1;
        while self.open[depth] != target && !self.divergent[jump.index()] {
            self.follow_later(self.open[depth].0, jump);
            depth -= 1;
        }
        self.follow_later(jump, target.0);
        let function = self.function;
        for (&from, to) in function.operands(jump).iter().zip(function.destinations(jump)) {
            self.follow(from, to);
            if function[jump].op == Op::r#continue {
                self.follow(jump, to);
            }
        }
    }

    fn follow_all(&mut self, operands: &[Value], to: Value) {
        operands.iter().for_each(|&from| self.follow(from, to));
    }

    /// Makes `to` divergent if `from` is, or if a loop's next trip makes it so.
    #[inline]
    fn follow(&mut self, from: Value, to: Value) {
        match self.loops {
            0 => self.raise_if(self.divergent[from.index()], to),
            _ => self.follow_later(from, to),
        }
    }

    /// Makes `to` divergent if `from` ever is.
    fn follow_later(&mut self, from: Value, to: Value) {
        if self.divergent[from.index()] {
            self.raise_if(true, to);
        } else if !self.divergent[to.index()] {
            self.edges.push((to, self.last_edges[from.index()]));
            self.last_edges[from.index()] = self.edges.len() as u32;
        }
    }

    #[inline]
    fn raise_if(&mut self, condition: bool, value: Value) {
        let mut next = Some(value).filter(|_| condition);
        while let Some(value) = next {
            // A shuffle of one value, or from one lane, gives all lanes the same.
            let sources = self.function.matches::<2>(value, Op::shuffle);
            let holds = sources.is_none_or(|both| both.iter().all(|it| self.divergent[it.index()]));
            if holds && !std::mem::replace(&mut self.divergent[value.index()], true) {
                let mut link = self.last_edges[value.index()];
                while let Some(index) = link.checked_sub(1) {
                    let dependant;
                    (dependant, link) = self.edges[index as usize];
                    self.work.push(dependant);
                }
            }
            next = self.work.pop();
        }
    }
}
