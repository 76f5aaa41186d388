//! The checker: a syntax tree in, its part of a [`Program`] out.
//!
//! An error abandons its statement or its declarator, and no more. A name whose declaration failed
//! stays known, and its uses fail in silence.
//!
//! - [`expressions`] gives each a type, and makes conversions explicit;
//! - [`calls`] chooses overloads, and turns built-in functions into instructions;
//! - [`declarations`] has the rules of qualifiers, blocks and interfaces.

mod calls;
mod declarations;
mod expressions;
mod precise;
mod scopes;
mod statements;

use std::fmt::Display;

use self::calls::Overloads;
use self::declarations::Defaults;
use self::scopes::Scopes;
use self::statements::Enclosing;
use crate::Context;
use crate::diagnostic::{Report, Result, error};
use crate::language::{Gate, Language, Stages, features};
use crate::names::Name;
use crate::preprocess::Pragmas;
use crate::program::{Flags, FunctionId, NodeId, Operation, Program, Shader, Storage, Type};
use crate::source::Span;
use crate::syntax::ast::Declaration;

/// A checked expression.
#[derive(Clone, Copy)]
struct Operand {
    node: NodeId,
    ty: Type,
    span: Span,
}

struct Checker<'a, 'b> {
    context: &'a mut Context<'b>,
    program: &'a mut Program,
    shader: &'a mut Shader,
    language: Language,
    scopes: Scopes,
    overloads: Overloads,
    defaults: Defaults,
    enclosing: Enclosing,
    /// How many of the shader's globals and functions came from earlier files.
    earlier_globals: usize,
    earlier_functions: usize,
    /// The calls of the present function, or of the globals' initialisers.
    calls: Vec<(FunctionId, Span)>,
    /// Every assignment's place and value, and what precise functions return.
    assignments: Vec<(NodeId, NodeId)>,
    precise_results: Vec<NodeId>,
    /// Whether a lookup has been given the first level, for want of a derivative group.
    has_assumed_no_derivatives: bool,
}

/// Adds one file to a shader.
pub fn check(
    context: &mut Context,
    program: &mut Program,
    shader: &mut Shader,
    declarations: Vec<(Declaration, Language)>,
    pragmas: Pragmas,
) -> Result {
    let mut checker = Checker {
        language: shader.language,
        scopes: Scopes::default(),
        overloads: Overloads::default(),
        defaults: Defaults::new(shader.language),
        enclosing: Enclosing::default(),
        earlier_globals: shader.globals.len(),
        earlier_functions: shader.functions.len(),
        calls: Vec::new(),
        has_assumed_no_derivatives: false,
        assignments: Vec::new(),
        precise_results: Vec::new(),
        context,
        program,
        shader,
    };
    let (stage, start) = (checker.shader.stage, checker.shader.start);
    checker.require(features::stage(stage), start, format_args!("the {stage} stage"))?;
    let mut prologue = Vec::new();
    for (declaration, language) in declarations {
        checker.language = language;
        checker.declaration(&declaration, &mut prologue);
    }
    checker.shader.prologue.append(&mut prologue);
    checker.finish(pragmas)
}

impl Checker<'_, '_> {
    fn finish(mut self, pragmas: Pragmas) -> Result {
        self.shader.prologue_calls.append(&mut self.calls);
        self.shader.has_vulkan_memory_model |= pragmas.vulkan_memory_model;
        if let Some(span) = pragmas.all_invariant {
            if self.is_in(Stages::FRAG)
                && self.language.is_since(120, 300)
                && !self.language.is_vulkan
            {
                return self
                    .refuse(span, "a fragment shader cannot make all its outputs invariant");
            }
            for &id in &self.shader.globals {
                let variable = &mut self.program.variables[id];
                if variable.storage == Storage::Out {
                    variable.qualifiers.flags |= Flags::INVARIANT;
                }
            }
        }
        self.check_exclusive_outputs()?;
        precise::propagate(self.program, &self.assignments, self.precise_results);
        self.context.reports.outcome()
    }

    fn fail<T>(&mut self, report: Report) -> Result<T> {
        Err(self.context.reports.add(report))
    }

    #[cold]
    fn refuse<T>(&mut self, span: Span, message: impl ToString) -> Result<T> {
        self.fail(error(span, message))
    }

    fn ensure(&mut self, holds: bool, span: Span, otherwise: &str) -> Result {
        if holds { Ok(()) } else { self.refuse(span, otherwise) }
    }

    fn allows(&self, gate: Gate) -> bool {
        self.language.allows(gate)
    }

    fn require(&mut self, gate: Gate, span: Span, what: impl Display) -> Result {
        if self.allows(gate) { Ok(()) } else { self.fail(self.language.refusal(gate, span, what)) }
    }

    fn is_in(&self, stages: Stages) -> bool {
        self.shader.stage.is_in(stages)
    }

    fn require_stage(&mut self, stages: Stages, span: Span, name: Name) -> Result {
        if self.is_in(stages) {
            return Ok(());
        }
        let (name, stage) = (self.text(name), self.shader.stage);
        self.refuse(span, format!("`{name}` cannot be used in {stage} shaders"))
    }

    fn text(&self, name: Name) -> &str {
        &self.context.names[name]
    }

    /// A type's name, quoted for a message.
    fn spell(&self, ty: Type) -> String {
        format!("`{}`", self.program.types.spell(ty, &self.context.names))
    }

    fn operand_of(&self, node: NodeId, span: Span) -> Operand {
        Operand { node, ty: self.program.nodes[node].ty, span }
    }

    fn make(&mut self, operation: Operation, operands: &[NodeId], ty: Type, span: Span) -> Operand {
        Operand { node: self.program.add(operation, operands, ty), ty, span }
    }
}
