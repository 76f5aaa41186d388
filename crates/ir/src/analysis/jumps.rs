//! The jumps that go to each region.

use std::ops::Range;

use crate::{Function, Op, Region, Value};

#[derive(Debug, Default)]
pub struct Jumps {
    /// Each jump after the instruction that it goes to: a region's `end`, or a `loop`. In order.
    edges: Vec<(Value, Value)>,
}

impl Jumps {
    pub fn new(function: &Function) -> Self {
        let edge = |jump: Value| match function[jump].op {
            Op::exit => Some((function.end(function.target(jump)), jump)),
            Op::r#continue => Some((function.target(jump).0, jump)),
            _ => None,
        };
        let mut edges: Vec<_> = function.values().filter_map(edge).collect();
        edges.sort_unstable();
        Self { edges }
    }

    /// The jumps to `destination`, which is an `end` or a `loop`, in program order.
    pub fn to(&self, destination: Value) -> impl Iterator<Item = Value> + Clone {
        self.from(destination, Region::FUNCTION.0)
    }

    /// Whether any jump to `destination` lies in `range`.
    pub fn any_within(&self, destination: Value, range: Range<Value>) -> bool {
        self.from(destination, range.start).next().is_some_and(|jump| jump < range.end)
    }

    fn from(&self, destination: Value, start: Value) -> impl Iterator<Item = Value> + Clone {
        let rest = &self.edges[self.edges.partition_point(|&edge| edge < (destination, start))..];
        rest.iter().take_while(move |edge| edge.0 == destination).map(|edge| edge.1)
    }
}
