//! Statements, as structured control flow.

use rustc_hash::FxHashSet;
use spirv::{LoopControl, Op, SelectionControl};

use super::Writer;
use super::constants::literal;
use super::module::{Id, Section, Words, string};
use crate::program::{Case, Loop, NodeId, Statement};
use crate::source::Span;

/// Where the writer is.
#[derive(Default)]
pub struct Flow {
    pub function: Id,
    /// Zero after a block has ended.
    pub block: Id,
    /// The labels that are branched to.
    targets: FxHashSet<Id>,
    on_break: Id,
    on_continue: Id,
    /// The operands of the `OpLine` in force.
    line: Option<[u32; 3]>,
}

impl Flow {
    pub fn of(function: Id, block: Id) -> Self {
        Self { function, block, ..Self::default() }
    }
}

impl Writer<'_> {
    pub(super) fn label(&mut self, label: Id) {
        self.flow.block = label;
        self.module.add(Section::Code, Op::Label, &[label], &[]);
        // A line holds only to the end of its block.
        self.flow
            .line
            .into_iter()
            .for_each(|line| self.module.add(Section::Code, Op::Line, &line, &[]));
    }

    /// An expression may go on after a call that ends the shader.
    #[inline]
    pub(super) fn reopen(&mut self) {
        if self.flow.block == 0 {
            let label = self.module.id();
            self.label(label);
        }
    }

    pub(super) fn terminate(&mut self, op: Op, operands: &[Id]) {
        self.effect(op, operands);
        self.flow.block = 0;
    }

    /// Unless the block has ended.
    pub(super) fn branch(&mut self, target: Id) {
        if self.flow.block != 0 {
            self.flow.targets.insert(target);
            self.terminate(Op::Branch, &[target]);
        }
    }

    fn fork(&mut self, condition: Id, [then, otherwise]: [Id; 2]) {
        self.flow.targets.extend([then, otherwise]);
        self.terminate(Op::BranchConditional, &[condition, then, otherwise]);
    }

    /// Gives the block that it ends.
    pub(super) fn branch_on(
        &mut self,
        condition: Id,
        arms: [Id; 2],
        merge: Id,
        control: SelectionControl,
    ) -> Id {
        self.effect(Op::SelectionMerge, &[merge, control.bits()]);
        let block = self.flow.block;
        self.fork(condition, arms);
        block
    }

    fn merge(&mut self, label: Id) {
        self.label(label);
        if !self.flow.targets.contains(&label) {
            self.terminate(Op::Unreachable, &[]);
        }
    }

    fn set_line(&mut self, span: Span) {
        self.span = span;
        if !self.options.lines {
            return;
        }
        let (file, number) = self.context.sources.true_line(span.start);
        let line = [self.module.shared(Op::String, None, &string(file)), number, 0];
        if self.flow.line.replace(line) != Some(line) {
            self.effect(Op::Line, &line);
        }
    }

    /// Those that can be reached.
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                _ if self.flow.block == 0 || self.failure.is_some() => break,
                &Statement::Line(span) => self.set_line(span),
                &Statement::Evaluate(node) => _ = self.value(node),
                Statement::If(arms, otherwise, control) => self.if_chain(arms, otherwise, *control),
                Statement::Switch(selector, cases, control) => {
                    self.switch(*selector, cases, *control)
                }
                Statement::Loop(parts) => self.repeat(parts),
                Statement::Break => self.branch(self.flow.on_break),
                Statement::Continue => self.branch(self.flow.on_continue),
                Statement::Return(None) => self.terminate(Op::Return, &[]),
                &Statement::Return(Some(node)) => {
                    let value = self.value(node);
                    self.terminate(Op::ReturnValue, &[value]);
                }
            }
            self.check_overflow();
        }
    }

    fn if_chain(
        &mut self,
        arms: &[(NodeId, Vec<Statement>)],
        otherwise: &[Statement],
        control: SelectionControl,
    ) {
        let mut merges = Words::new();
        for (index, (condition, body)) in arms.iter().enumerate() {
            let (condition, then, merge) =
                (self.value(*condition), self.module.id(), self.module.id());
            let has_else = index + 1 < arms.len() || !otherwise.is_empty();
            let next = if has_else { self.module.id() } else { merge };
            self.branch_on(condition, [then, next], merge, control);
            self.label(then);
            self.statements(body);
            self.branch(merge);
            if has_else {
                self.label(next);
            }
            merges.push(merge);
        }
        self.statements(otherwise);
        for merge in merges.into_iter().rev() {
            self.branch(merge);
            self.merge(merge);
        }
    }

    fn switch(&mut self, selector: NodeId, cases: &[Case], control: SelectionControl) {
        let scalar = self
            .program
            .types
            .scalar_of(self.program.nodes[selector].ty)
            .expect("a selector is an integer");
        let (selector, merge) = (self.value(selector), self.module.id());
        let labels: Vec<Id> = cases.iter().map(|_| self.module.id()).collect();
        let mut operands = vec![selector, merge];
        for (case, &label) in cases.iter().zip(&labels) {
            for value in &case.labels {
                match *value {
                    Some(bits) => operands.extend(literal(scalar, bits).into_iter().chain([label])),
                    None => operands[1] = label,
                }
            }
        }
        self.flow.targets.insert(operands[1]);
        self.effect(Op::SelectionMerge, &[merge, control.bits()]);
        self.terminate(Op::Switch, &operands);
        self.check_overflow();
        let outer = std::mem::replace(&mut self.flow.on_break, merge);
        for (case, label) in cases.iter().zip(labels) {
            self.branch(label);
            self.label(label);
            self.statements(&case.body);
        }
        self.flow.on_break = outer;
        self.branch(merge);
        self.merge(merge);
    }

    fn repeat(&mut self, parts: &Loop) {
        let [header, start, next, merge] = [(); 4].map(|()| self.module.id());
        let least = |control: LoopControl| match control {
            LoopControl::UNROLL | LoopControl::DONT_UNROLL => 0,
            LoopControl::DEPENDENCY_INFINITE | LoopControl::DEPENDENCY_LENGTH => 1,
            _ => 4,
        };
        let controls: Vec<_> =
            parts.controls.iter().filter(|it| self.is_since(least(it.0))).collect();
        let mask = controls.iter().fold(0, |mask, it| mask | it.0.bits());
        self.branch(header);
        self.label(header);
        self.effect(
            Op::LoopMerge,
            &[merge, next, mask]
                .into_iter()
                .chain(controls.iter().filter_map(|it| it.1))
                .collect::<Words>(),
        );
        self.branch(start);
        self.label(start);
        if let Some(condition) = parts.condition.filter(|_| parts.tests_first) {
            let (condition, body) = (self.value(condition), self.module.id());
            self.fork(condition, [body, merge]);
            self.label(body);
        }
        let outer = (self.flow.on_break, self.flow.on_continue);
        (self.flow.on_break, self.flow.on_continue) = (merge, next);
        self.statements(&parts.body);
        (self.flow.on_break, self.flow.on_continue) = outer;
        self.branch(next);
        self.label(next);
        if self.flow.targets.contains(&next) {
            self.set_line(parts.span);
            if let Some(step) = parts.step {
                self.value(step);
            }
            if let Some(condition) = parts.condition.filter(|_| !parts.tests_first) {
                let condition = self.value(condition);
                self.fork(condition, [header, merge]);
            }
        }
        self.branch(header);
        self.merge(merge);
    }
}
