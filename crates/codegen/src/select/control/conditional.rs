//! The three forms of an `if`: a branch, a guard that lanes leave by, and two arms in turn.

use super::graph::Label;
use super::{Control, Passing};
use crate::mir::{Arg, Bank, Role};
use crate::select::emit::{EXEC, ONES, Pair, ZERO, sources};
use realgar_ir::{Op, Region, Value};
use realgar_isa::Opcode::*;
use smallvec::SmallVec;

impl Control<'_, '_> {
    pub(super) fn conditional(&mut self, region: Region) {
        let f = self.s.f;
        let (condition, terminators) = (f.operands(region.0)[0], f.terminators(region));
        let mut arms =
            [0, 1].map(|side| ([region.0, f.otherwise(region)][side].plus(1), terminators[side]));
        let stays =
            |terminator: Value| f[terminator].op == Op::exit && f.target(terminator) == region;
        let is_empty = |(first, terminator): (Value, Value)| {
            let mut work = realgar_ir::Values::between(first, terminator)
                .filter(|&value| !matches!(f[value].op, Op::constant | Op::undef));
            stays(terminator) && !work.any(|value| self.s.liveness.is_live(value))
        };
        let is_negated = is_empty(arms[0]) && !is_empty(arms[1]);
        arms.swap(0, usize::from(is_negated));
        let (has_else, is_guard) = (!is_empty(arms[1]), !stays(arms[0].1));
        let has_results = !self.open(region).results.is_empty();
        match self.frame().is_divergent {
            false => self.uniform_if(condition, is_negated, arms.map(|arm| arm.0)),
            true if is_guard && !has_else && !has_results => {
                self.guard(region, condition, is_negated, arms[0].0)
            }
            true => self.divergent_if(region, condition, is_negated, arms, has_else),
        }
    }

    fn uniform_if(&mut self, condition: Value, is_negated: bool, arms: [Value; 2]) {
        let (before, mut otherwise) = (self.exec, Label::default());
        let is_inverted = self.s.set_scc(condition) != is_negated;
        self.graph.branch(
            &mut self.s.e,
            if is_inverted { s_cbranch_scc1 } else { s_cbranch_scc0 },
            &mut otherwise,
        );
        self.graph.send_lanes(&mut otherwise, &[]);
        self.graph.fall_through(&mut self.s.e);
        self.sequence(arms[0]);
        self.graph.start(&mut self.s.e, otherwise);
        self.exec = before;
        self.sequence(arms[1]);
        self.close(before);
    }

    /// Enables the lanes of a first arm. Gives the lanes that were enabled, and those of the arm if
    /// EXEC will not tell them at the arm's end.
    fn narrow(&mut self, region: Region, condition: Value, is_negated: bool) -> (Pair, Pair) {
        let needs_lanes = self.reaches[&region].children_escape;
        let is_whole = self.exec == Some(ONES) && !is_negated && !needs_lanes;
        if let Some([count]) = self.s.f.matches(condition, Op::lanes_below).filter(|_| is_whole) {
            self.s.e.lanes_below(self.s.get(count)[0], EXEC);
            return (ONES, EXEC);
        }
        if let Some(compare) = self.s.exec_compare(condition, is_negated).filter(|_| !needs_lanes) {
            let saved = self.saved_exec();
            self.s.e.alu(compare.opcode, &compare.sources);
            return (saved, EXEC);
        }
        let (lanes, is_inverted) = self.s.mask_of(condition);
        let saved = self.s.e.mask(
            if is_inverted != is_negated { s_and_not0_saveexec_b32 } else { s_and_saveexec_b32 },
            sources![lanes],
        );
        (saved, if needs_lanes { self.s.e.mask(s_mov_b32, sources![EXEC]) } else { EXEC })
    }

    /// Runs a first arm, or skips it if it has no lanes, and starts the block after it.
    fn first_arm(&mut self, first: Value, mut flip: Label) {
        self.exec = None;
        self.graph.branch(&mut self.s.e, s_cbranch_execz, &mut flip);
        self.frame().flip = Some(flip);
        self.graph.fall_through(&mut self.s.e);
        self.sequence(first);
        let flip = self.frame().flip.take().expect("it was set above");
        self.graph.start(&mut self.s.e, flip);
        self.exec = None;
    }

    fn guard(&mut self, region: Region, condition: Value, is_negated: bool, first: Value) {
        let saves = self.exec.is_none();
        let (saved, lanes) = self.narrow(region, condition, is_negated);
        self.graph.set_role(&mut self.s.e, Role::Guard { saves });
        let mut others = Label::default();
        self.graph.send_lanes(&mut others, &[]);
        self.first_arm(first, others);
        self.frames.pop();
        self.s.e.set_exec(s_and_not1_b32, sources![saved, lanes]);
        if self.reaches[&region].demotes {
            self.drop_stopped_lanes();
        }
        if self.escapes(region) {
            self.skip_if_no_lanes();
        }
    }

    fn divergent_if(
        &mut self,
        region: Region,
        condition: Value,
        is_negated: bool,
        arms: [(Value, Value); 2],
        has_else: bool,
    ) {
        // What an empty second arm gives is put in place for all lanes, before they part.
        let mut early = None;
        if !has_else {
            let results = self.frame().results.clone();
            for &(_, index, passing) in &results {
                let given = self.s.f.operands(arms[1].1)[index];
                if let Passing::Merged(at) = passing {
                    self.graph.set_mask(
                        at,
                        if given != condition {
                            self.s.get(given)
                        } else if is_negated {
                            ONES
                        } else {
                            ZERO
                        },
                    );
                }
            }
            let phis = results
                .into_iter()
                .filter(|result| result.2 == Passing::Phi(Bank::Vector))
                .collect();
            let [_, vectors] = self.give(arms[1].1, &phis);
            let place = |arg| {
                if matches!(arg, Arg::Constant(_)) { self.s.e.copy(Bank::Vector, arg) } else { arg }
            };
            early = Some(vectors.into_iter().map(place).collect::<SmallVec<[Arg; 4]>>());
        }
        let (saved, lanes) = self.narrow(region, condition, is_negated);
        self.keep_survivors(saved);
        let mut second = Label::default();
        self.graph.send_lanes(&mut second, &[]);
        self.first_arm(arms[0].0, Label::default());

        self.graph.set_role(&mut self.s.e, Role::Flip);
        let survivors = self.frame().survivors.expect("they were kept");
        self.s.e.set_exec(s_and_not1_b32, sources![self.graph.mask(survivors), lanes]);
        if has_else && self.reaches[&region].demotes {
            self.drop_stopped_lanes();
        }
        let frame = self.frames.last_mut().expect("the if is open");
        self.graph.branch(&mut self.s.e, s_cbranch_execz, &mut frame.end);
        self.graph.jump(&mut self.s.e, &mut second);
        self.graph.start(&mut self.s.e, second);
        if let Some(vectors) = early {
            // As the first predecessor it decides the registers, so it will seldom need a copy.
            self.graph.send_lanes(&mut frame.end, &vectors);
            frame.end.edges[Bank::Vector as usize].rotate_right(1);
            self.graph.jump(&mut self.s.e, &mut frame.end);
        } else {
            self.sequence(arms[1].0);
        }
        self.close(None);
    }
}
