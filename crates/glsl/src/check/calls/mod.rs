//! Calls: of functions, of constructors, and of `.length()`.

mod atomics;
mod built_in;
mod generic;
mod images;
mod overloads;
mod own;

use smallvec::SmallVec;

pub use self::overloads::Overloads;
use super::scopes::Symbol;
use super::{Checker, Operand};
use crate::builtins::{Action, Overload};
use crate::diagnostic::Result;
use crate::language::{Only, features};
use crate::names::Identifier;
use crate::program::{
    Constness, Contents, Direction, Flags, FunctionId, NodeId, Operation, Parameter,
    RawInstruction, Storage, Type, Variable,
};
use crate::source::Span;
use crate::syntax::ast::{Expression, ExpressionKind as E};

type Arguments = SmallVec<[Operand; 4]>;
type Nodes = SmallVec<[NodeId; 8]>;

impl Checker<'_, '_> {
    pub(super) fn call(
        &mut self,
        callee: &Expression,
        arguments: &[Expression],
        span: Span,
    ) -> Result<Operand> {
        if let Some(ty) = self.as_type(callee)? {
            let arguments =
                arguments.iter().map(|it| self.value(it)).collect::<Result<Arguments>>()?;
            return self.construct(ty, &arguments, span);
        }
        let name = match &callee.kind {
            &E::Name(name) => Identifier { name, span: callee.span },
            E::Field(base, method)
                if self.text(method.name) == "length" && arguments.is_empty() =>
            {
                return self.length(base, span);
            }
            _ => return self.refuse(callee.span, "this cannot be called"),
        };
        match self.scopes.get(name.name) {
            Some(Symbol::Failed(reported)) => return Err(reported),
            Some(Symbol::Function) => {}
            Some(_) if self.language.is_since(120, 0) => {
                return self.refuse(name.span, "this is not a function");
            }
            _ => {
                if let Some(result) = self.generic_call(name, arguments, span) {
                    return result;
                }
            }
        }
        let mut arguments =
            arguments.iter().map(|it| self.operand(it)).collect::<Result<Arguments>>()?;
        let overload = self.choose(name, &arguments)?;
        for (argument, &parameter) in arguments.iter_mut().zip(&overload.parameters) {
            *argument = self.pass(*argument, parameter)?;
        }
        match overload.action {
            Action::Call(function) => self.call_function(function, &overload, &arguments, span),
            _ => self.call_built_in(name, &overload, &arguments, span),
        }
    }

    pub(super) fn spell_arguments(&self, arguments: &[Operand]) -> String {
        self.spell_list(arguments.iter().map(|argument| argument.ty))
    }

    fn spell_list(&self, types: impl Iterator<Item = Type>) -> String {
        let names: Vec<String> =
            types.map(|ty| self.program.types.spell(ty, &self.context.names)).collect();
        format!("`({})`", names.join(", "))
    }

    /// Checks an argument, and converts it if it is passed by value.
    fn pass(
        &mut self,
        argument: Operand,
        Parameter { ty, direction, flags }: Parameter,
    ) -> Result<Operand> {
        if direction != Direction::In {
            self.check_writable(argument)?;
        }
        if direction != Direction::Out && !flags.contains(Flags::BY_REFERENCE) {
            self.check_readable(argument)?;
        }
        if flags.intersects(Flags::CONSTANT_ARGUMENT | Flags::LITERAL) {
            let least = if flags.contains(Flags::LITERAL) {
                Constness::Constant
            } else {
                Constness::Specialized
            };
            self.ensure(
                self.constness(argument) >= least,
                argument.span,
                "this argument must be a constant",
            )?;
        }
        Ok(if direction == Direction::In { self.convert(argument, ty) } else { argument })
    }

    fn pointer(&mut self, place: Operand) -> Result<NodeId> {
        let mut node = place.node;
        while self.program.nodes[node].operation == Operation::NonUniform {
            node = self.program.nodes[node].operands[0];
        }
        self.program.nodes[node].is_non_uniform |= node != place.node;
        let is_whole = match self.program.nodes[node].operation {
            Operation::Swizzle(swizzle) => swizzle.components().len() == 1,
            _ => true,
        };
        self.ensure(
            is_whole && self.program.is_place(node),
            place.span,
            "this must be a variable, or a part of one",
        )?;
        Ok(self.program.add(Operation::Pointer, &[node], place.ty))
    }

    /// Stores a result in the argument of an `out` parameter.
    fn output(&mut self, argument: Operand, value: Operand) -> NodeId {
        let value = self.convert(value, argument.ty);
        self.store(argument, value).node
    }

    /// Arguments are evaluated in order; then the call; then the copies to `out` arguments.
    fn call_function(
        &mut self,
        function: FunctionId,
        overload: &Overload,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        if let Some(instruction) = self.program.functions[function].instruction.clone() {
            return self.call_instruction(&instruction, overload, arguments, span);
        }
        self.calls.push((function, span));
        let (mut steps, mut operands, mut copies) = (Nodes::new(), Nodes::new(), Vec::new());
        for (&argument, parameter) in arguments.iter().zip(&overload.parameters) {
            let operand = if self.program.types.has(parameter.ty, Contents::OPAQUE) {
                self.check_opaque_argument(argument, parameter.flags)?;
                match self.program.nodes[argument.node].operation {
                    Operation::Core(spirv::Op::ConvertUToAccelerationStructureKHR) => argument.node,
                    _ => self.pointer(argument)?,
                }
            } else if parameter.direction == Direction::In {
                argument.node
            } else {
                let variable = self.program.variables.push(Variable::new(
                    Identifier::default(),
                    parameter.ty,
                    Storage::Local,
                ));
                let temporary = self.variable_use(variable, argument.span);
                steps.push(match parameter.direction {
                    Direction::InOut => self.store(temporary, argument).node,
                    _ => self.program.add(Operation::Locate, &[argument.node], Type::Void),
                });
                copies.push((argument, variable));
                self.pointer(temporary)?
            };
            steps.push(operand);
            operands.push(operand);
        }
        let mut call = self.make(Operation::Call(function), &operands, overload.result, span);
        if self.program.functions[function].is_non_uniform {
            call = self.make(Operation::NonUniform, &[call.node], call.ty, span);
        }
        if copies.is_empty() {
            return Ok(call);
        }
        steps.push(call.node);
        for (argument, variable) in copies {
            let value = self.variable_use(variable, span);
            steps.push(self.output(argument, value));
        }
        steps.push(call.node);
        Ok(self.make(Operation::Sequence, &steps, call.ty, span))
    }

    fn check_opaque_argument(&mut self, argument: Operand, parameter: Flags) -> Result {
        let is_made =
            self.program.nodes[argument.node].operation == Operation::Core(spirv::Op::SampledImage);
        self.ensure(!is_made, argument.span, "a sampler can be constructed only where it is used")?;
        let lost =
            (self.program.flags(argument.node) & Flags::MEMORY) - Flags::RESTRICT - parameter;
        self.ensure(
            lost.is_empty(),
            argument.span,
            "the parameter lacks a memory qualifier of this argument",
        )
    }

    fn call_instruction(
        &mut self,
        instruction: &RawInstruction,
        overload: &Overload,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let mut operands = Nodes::new();
        for (&argument, parameter) in arguments.iter().zip(&overload.parameters) {
            operands.push(match self.program.value(argument.node) {
                Some(&[bits]) if parameter.flags.contains(Flags::LITERAL) => self.word(bits as u32),
                _ if parameter.flags.contains(Flags::BY_REFERENCE)
                    || parameter.direction != Direction::In =>
                {
                    self.program
                        .root(argument.node)
                        .into_iter()
                        .for_each(|it| self.program.variables[it].is_written = true);
                    self.pointer(argument)?
                }
                _ => argument.node,
            });
        }
        Ok(self.make(
            Operation::Raw(instruction.set, instruction.number),
            &operands,
            overload.result,
            span,
        ))
    }

    fn word(&mut self, word: u32) -> NodeId {
        self.program.add(Operation::Word(word), &[], Type::Void)
    }

    fn uint(&mut self, value: u32) -> NodeId {
        self.program.constant(Type::UINT, &[value.into()])
    }

    /// For what only Vulkan's memory model can say.
    pub(super) fn use_vulkan_memory_model(&mut self, span: Span) -> Result {
        self.shader.has_vulkan_memory_model = true;
        self.require(features::ALWAYS.only(Only::Vulkan), span, "this ordering of memory")
    }
}
