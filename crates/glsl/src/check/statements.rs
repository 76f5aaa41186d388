//! Statements.

use rustc_hash::FxHashSet;
use spirv::{LoopControl, Op, SelectionControl};

use super::Checker;
use super::expressions::Conversions;
use crate::Consumer;
use crate::diagnostic::{Result, error, unsupported, warning};
use crate::language::{Extension, Keyword, Stages, features, with};
use crate::program::{Case, FunctionId, Loop, NodeId, Operation, Scalar, Statement, Type};
use crate::source::Span;
use crate::syntax::ast::{self, Argument, Condition, Expression, StatementKind as S};

/// Each arm nests in the one before, and SPIR-V limits nesting.
const MAX_ARMS: usize = 800;

/// What a statement stands in.
#[derive(Clone, Copy, Default)]
pub struct Enclosing {
    function: Option<FunctionId>,
    pub has_returned: bool,
    is_loop: bool,
    is_switch: bool,
    is_conditional: bool,
}

impl Enclosing {
    pub fn of(function: FunctionId) -> Self {
        Self { function: Some(function), ..Self::default() }
    }
}

impl Checker<'_, '_> {
    /// Whether every invocation comes here, once.
    pub(super) fn is_unconditional(&self) -> bool {
        let Enclosing { function, has_returned, is_loop, is_switch, is_conditional } =
            self.enclosing;
        let is_main =
            function.is_some_and(|id| self.text(self.program.functions[id].name.name) == "main");
        is_main && !(has_returned || is_loop || is_switch || is_conditional)
    }

    /// In the present scope.
    pub(super) fn statements(&mut self, statements: &[ast::Statement], out: &mut Vec<Statement>) {
        statements.iter().for_each(|statement| self.statement(statement, out));
    }

    fn statement(&mut self, statement: &ast::Statement, out: &mut Vec<Statement>) {
        if !matches!(statement.kind, S::Empty | S::Compound(_)) {
            out.push(Statement::Line(statement.span));
        }
        let checked = match &statement.kind {
            S::Empty => return,
            S::Declaration(declaration) => return self.declaration(declaration, out),
            S::Compound(inner) => return self.scoped(|it| it.statements(inner, out)),
            S::Expression(expression) => self.effect(expression).map(Statement::Evaluate),
            S::If(arms, otherwise) => self.if_chain(statement, arms, otherwise.as_deref()),
            S::Switch(selector, body) => self.scoped(|it| it.switch(statement, selector, body)),
            S::Case(_) => self.refuse(statement.span, "a label must stand directly in a `switch`"),
            S::Loop(parts) => self.scoped(|it| it.repeat(statement, parts, out)),
            S::Return(value) => self.leave(value.as_ref(), statement.span),
            &S::Jump(keyword) => self.jump(keyword, statement.span),
        };
        out.extend(checked);
    }

    fn arm(&mut self, statement: &ast::Statement) -> Vec<Statement> {
        let mut out = Vec::new();
        let was_conditional = std::mem::replace(&mut self.enclosing.is_conditional, true);
        self.scoped(|it| it.statement(statement, &mut out));
        self.enclosing.is_conditional = was_conditional;
        out
    }

    fn if_chain(
        &mut self,
        whole: &ast::Statement,
        arms: &[(Expression, ast::Statement)],
        otherwise: Option<&ast::Statement>,
    ) -> Result<Statement> {
        if arms.len() > MAX_ARMS {
            return self.fail(unsupported(whole.span, format!("a chain of over {MAX_ARMS} `if`s")));
        }
        let arms: Vec<_> =
            arms.iter().map(|(test, body)| (self.condition(test), self.arm(body))).collect();
        let otherwise = otherwise.map(|body| self.arm(body)).unwrap_or_default();
        let arms = arms.into_iter().map(|(test, body)| Ok((test?, body))).collect::<Result<_>>()?;
        Ok(Statement::If(arms, otherwise, self.selection_control(&whole.attributes)?))
    }

    /// The name of an attribute.
    pub(super) fn attribute(&mut self, attribute: &Argument) -> Result<&str> {
        let name = attribute.name.unwrap_or_default();
        let gate = with(&[
            Extension::EXT_control_flow_attributes,
            Extension::EXT_subgroup_uniform_control_flow,
            Extension::EXT_maximal_reconvergence,
        ]);
        self.require(gate, name.span, "an attribute")?;
        Ok(self.text(name.name))
    }

    pub(super) fn ignore(&mut self, attribute: &Argument) {
        let span = attribute.name.unwrap_or_default().span;
        self.context.reports.warn(warning(span, "this attribute means nothing here"));
    }

    fn selection_control(&mut self, attributes: &[Argument]) -> Result<SelectionControl> {
        let mut control = SelectionControl::NONE;
        for attribute in attributes {
            match self.attribute(attribute)? {
                "flatten" => control = SelectionControl::FLATTEN,
                "dont_flatten" | "branch" => control = SelectionControl::DONT_FLATTEN,
                _ => self.ignore(attribute),
            }
        }
        Ok(control)
    }

    fn loop_controls(
        &mut self,
        attributes: &[Argument],
    ) -> Result<Vec<(LoopControl, Option<u32>)>> {
        let mut controls = Vec::new();
        for attribute in attributes {
            let control = match (self.attribute(attribute)?, attribute.values.len()) {
                ("unroll", 0) => LoopControl::UNROLL,
                ("dont_unroll" | "loop", 0) => LoopControl::DONT_UNROLL,
                ("dependency_infinite", 0) => LoopControl::DEPENDENCY_INFINITE,
                ("dependency_length", 1) => LoopControl::DEPENDENCY_LENGTH,
                ("min_iterations", 1) => LoopControl::MIN_ITERATIONS,
                ("max_iterations", 1) => LoopControl::MAX_ITERATIONS,
                ("iteration_multiple", 1) => LoopControl::ITERATION_MULTIPLE,
                ("peel_count", 1) => LoopControl::PEEL_COUNT,
                ("partial_count", 1) => LoopControl::PARTIAL_COUNT,
                _ => {
                    self.ignore(attribute);
                    continue;
                }
            };
            let operand = attribute.values.first().map(|it| self.natural(it)).transpose()?;
            // No hint is better for being zero, and SPIR-V forbids some.
            controls.extend((operand != Some(0)).then_some((control, operand)));
        }
        if controls.iter().any(|it| it.0 == LoopControl::DONT_UNROLL) {
            let unrolling =
                LoopControl::UNROLL | LoopControl::PEEL_COUNT | LoopControl::PARTIAL_COUNT;
            controls.retain(|it| !unrolling.contains(it.0));
        }
        controls.sort_by_key(|(control, _)| control.bits());
        controls.dedup_by_key(|(control, _)| control.bits());
        Ok(controls)
    }

    fn repeat(
        &mut self,
        whole: &ast::Statement,
        parts: &ast::Loop,
        out: &mut Vec<Statement>,
    ) -> Result<Statement> {
        let ast::Loop { start, condition, step, body: statement, tests_first } = parts;
        start.iter().for_each(|start| self.statement(start, out));
        let condition = condition.as_ref().map(|condition| match condition {
            Condition::Expression(expression) => self.condition(expression),
            Condition::Declaration(variables) => self.declared_condition(variables),
        });
        let step = step.as_ref().map(|step| self.effect(step));
        let (was_loop, mut body) =
            (std::mem::replace(&mut self.enclosing.is_loop, true), Vec::new());
        match &statement.kind {
            // The braces of `for` and `while` open no scope of their own.
            S::Compound(inner) if *tests_first => self.statements(inner, &mut body),
            _ => body = self.arm(statement),
        }
        self.enclosing.is_loop = was_loop;
        Ok(Statement::Loop(Box::new(Loop {
            condition: condition.transpose()?,
            tests_first: *tests_first,
            step: step.transpose()?,
            body,
            controls: self.loop_controls(&whole.attributes)?,
            span: whole.span,
        })))
    }

    fn declared_condition(&mut self, variables: &ast::Variables) -> Result<NodeId> {
        let mut assignments = Vec::new();
        self.variables(variables, &mut assignments)?;
        match assignments[..] {
            [Statement::Evaluate(node)] if self.program.nodes[node].ty == Type::BOOL => Ok(node),
            _ => self.refuse(variables.ty.span, "a condition declares one `bool`, with its value"),
        }
    }

    fn switch(
        &mut self,
        whole: &ast::Statement,
        selector: &Expression,
        body: &[ast::Statement],
    ) -> Result<Statement> {
        let selector = self.value(selector)?;
        let Some(shape) = selector.ty.numeric().filter(|_| selector.ty.is_integer_scalar()) else {
            return self
                .refuse(selector.span, format!("cannot switch on {}", self.spell(selector.ty)));
        };
        if let Some(first) = body.first().filter(|first| !matches!(first.kind, S::Case(_))) {
            return self.refuse(first.span, "a `switch` must start with a label");
        }
        let was_switch = std::mem::replace(&mut self.enclosing.is_switch, true);
        let (mut cases, mut seen) = (Vec::<Case>::new(), FxHashSet::default());
        for statement in body {
            let is_label = matches!(statement.kind, S::Case(_));
            if cases.last().is_none_or(|last| is_label && !last.body.is_empty()) {
                cases.push(Case { labels: Vec::new(), body: Vec::new() });
            }
            let last = cases.len() - 1;
            match &statement.kind {
                S::Case(value) => match value
                    .as_ref()
                    .map(|it| self.label(it, shape.scalar))
                    .transpose()
                {
                    Ok(label) if seen.insert(label) => cases[last].labels.push(label),
                    Ok(_) => drop(
                        self.refuse::<()>(statement.span, "the `switch` has this label already"),
                    ),
                    Err(_) => {}
                },
                _ => self.statement(statement, &mut cases[last].body),
            }
        }
        self.enclosing.is_switch = was_switch;
        if let Some(last) = body.last().filter(|last| matches!(last.kind, S::Case(_))) {
            let report = error(last.span, "no statement follows this label");
            match self.language.is_vulkan {
                true => self.context.reports.warn(report.into_warning()),
                false => return self.fail(report),
            }
        }
        Ok(Statement::Switch(selector.node, cases, self.selection_control(&whole.attributes)?))
    }

    fn label(&mut self, label: &Expression, selector: Scalar) -> Result<u64> {
        let label = self.value(label)?;
        let (Some(value), Some(own)) = (self.program.integer(label.node), label.ty.numeric())
        else {
            return self.refuse(label.span, "a label must be a constant integer");
        };
        let rules = Conversions::of(&self.language);
        if !(self.language.is_vulkan
            || rules.allow(own.scalar, selector)
            || rules.allow(selector, own.scalar))
        {
            return self.mismatch(Type::scalar(selector), label);
        }
        let fits = own.scalar.bits() <= selector.bits()
            || selector.to_whole(value as u64 & selector.mask()) == value;
        self.ensure(fits, label.span, "this label does not fit the type of the selector")?;
        Ok(value as u64 & selector.mask())
    }

    fn leave(&mut self, value: Option<&Expression>, span: Span) -> Result<Statement> {
        let function =
            &self.program.functions[self.enclosing.function.expect("statements are in functions")];
        let (result, is_precise) = (function.result, function.is_precise);
        self.enclosing.has_returned = true;
        let value = match value {
            None if result == Type::Void => return Ok(Statement::Return(None)),
            None => {
                return self
                    .refuse(span, format!("this function must return {}", self.spell(result)));
            }
            Some(value) if result == Type::Void => {
                return self.refuse(value.span, "this function returns nothing");
            }
            Some(value) => self.value(value)?,
        };
        if value.ty != result
            && !self.language.is_vulkan
            && !self.allows(features::PACK_420)
            && !self.language.is_es()
        {
            return self.mismatch(result, value);
        }
        let value = self.coerce(value, result)?.node;
        self.precise_results.extend(is_precise.then_some(value));
        Ok(Statement::Return(Some(value)))
    }

    fn jump(&mut self, keyword: Keyword, span: Span) -> Result<Statement> {
        let Enclosing { is_loop, is_switch, .. } = self.enclosing;
        let (op, stages) = match keyword {
            Keyword::Break if is_loop || is_switch => return Ok(Statement::Break),
            Keyword::Break => return self.refuse(span, "`break` must be in a loop or a `switch`"),
            Keyword::Continue if is_loop => return Ok(Statement::Continue),
            Keyword::Continue => return self.refuse(span, "`continue` must be in a loop"),
            Keyword::Demote => (Op::DemoteToHelperInvocation, Stages::FRAG),
            Keyword::TerminateInvocation => (Op::TerminateInvocation, Stages::FRAG),
            Keyword::TerminateRay => (Op::TerminateRayKHR, Stages::AHIT),
            Keyword::IgnoreIntersection => (Op::IgnoreIntersectionKHR, Stages::AHIT),
            // SPIR-V 1.6 deprecates `OpKill`, but that is what keeps later derivatives defined.
            _ if self.context.options.spirv_version >= 6
                && self.context.options.consumer != Consumer::Realgar =>
            {
                (Op::TerminateInvocation, Stages::FRAG)
            }
            _ => (Op::Kill, Stages::FRAG),
        };
        if !self.is_in(stages) {
            return self.refuse(span, format!("{} shaders cannot do this", self.shader.stage));
        }
        Ok(Statement::Evaluate(self.program.add(Operation::Core(op), &[], Type::Void)))
    }
}
