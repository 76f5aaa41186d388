//! Mixes a fragment's colour with the one in its target.

use super::state::{Blend, BlendOp, Factor, Operand, Term};

const ALPHA: usize = 3;

impl Blend {
    pub fn is_dual_source(&self) -> bool {
        let factors = [self.color, self.alpha].map(|each| [each.source, each.destination]);
        let is_second = |&(Factor::Of(term) | Factor::OneMinus(term)): &Factor| {
            matches!(term, Term::Color(Operand::SecondSource) | Term::Alpha(Operand::SecondSource))
        };
        self.is_on && factors.as_flattened().iter().any(is_second)
    }

    /// Operands and factors are first clamped to `range`, which is the target's.
    pub(super) fn mix(
        &self,
        [source, second]: [[f32; 4]; 2],
        destination: [f32; 4],
        [least, most]: [f32; 2],
    ) -> [f32; 4] {
        let value = |operand, channel: usize| {
            [source, second, destination, self.constant][operand as usize][channel]
                .clamp(least, most)
        };
        std::array::from_fn(|channel| {
            let term = |term| match term {
                Term::Zero => 0.0,
                Term::Color(operand) => value(operand, channel),
                Term::Alpha(operand) => value(operand, ALPHA),
                Term::AlphaSaturate if channel == ALPHA => 1.0,
                Term::AlphaSaturate => value(Operand::Source, ALPHA).min(1.0 - destination[ALPHA]),
            };
            let factor = |factor| match factor {
                Factor::Of(of) => term(of),
                Factor::OneMinus(of) => (1.0 - term(of)).clamp(least, most),
            };
            let equation = if channel == ALPHA { self.alpha } else { self.color };
            let (new, old) = (value(Operand::Source, channel), destination[channel]);
            let scaled = [new * factor(equation.source), old * factor(equation.destination)];
            match equation.op {
                BlendOp::Add => scaled[0] + scaled[1],
                BlendOp::Subtract => scaled[0] - scaled[1],
                BlendOp::ReverseSubtract => scaled[1] - scaled[0],
                BlendOp::Min => new.min(old),
                BlendOp::Max => new.max(old),
            }
        })
    }
}
