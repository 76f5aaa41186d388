//! What a [`Builder`] does to an operation before it appends it.

mod matching;
mod numbering;
mod rule;
mod rules;

use smallvec::SmallVec;

use self::numbering::Numbering;
pub use self::rule::{Match, Node, Rule};
pub use self::rules::RULES;
use crate::{Attribute, Builder, Evaluation, Op, Properties, Type, Value};

/// What the builder remembers in order to simplify.
#[derive(Debug, Default)]
pub(crate) struct Simplifier {
    numbering: Numbering,
    /// How many rules are being applied, one inside another.
    depth: u32,
}

impl Simplifier {
    pub(crate) fn clear(&mut self) {
        self.numbering.clear();
    }

    pub(crate) fn enter_arm(&mut self) {
        self.numbering.enter_arm();
    }

    pub(crate) fn leave_arm(&mut self) {
        self.numbering.leave_arm();
    }
}

impl Builder {
    pub(crate) fn simplified(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Value],
        attribute: Attribute,
    ) -> Value {
        let mut operands: SmallVec<[Value; 8]> = operands.into();
        if op.is_arithmetic() {
            // An undefined number may be taken to be any, and zero simplifies most.
            for operand in operands.iter_mut().filter(|_| op != Op::select) {
                if self[*operand].op == Op::undef && op != Op::pack {
                    *operand = self.int(self.type_of(*operand), 0);
                }
            }
            if let Some(bits) = self.folded(op, ty, &operands) {
                return self.int(ty, bits);
            }
            // One order for commuting operands, with a constant last.
            let rank = |value| (self.constant(value).is_some(), value);
            if op.has(Properties::COMMUTATIVE) && rank(operands[0]) > rank(operands[1]) {
                operands.swap(0, 1);
            }
            if let Some(value) = self.rewritten(op, ty, &operands) {
                return value;
            }
        }
        let value = self.numbered(op, ty, 1, &operands, attribute);
        if op.is_pure() && ty.bits() > 0 && self.facts(value).max == 0 {
            self.int(ty, 0)
        } else {
            value
        }
    }

    fn folded(&self, op: Op, result: Type, operands: &[Value]) -> Option<u64> {
        let mut constants = [0; 3];
        for (bits, &operand) in constants.iter_mut().zip(operands) {
            *bits = self.constant(operand)?;
        }
        let ty = self.working_type(op, operands);
        let evaluation = Evaluation { op, ty, result, float_modes: self.float_modes };
        evaluation.fold(&constants[..operands.len()])
    }
}
