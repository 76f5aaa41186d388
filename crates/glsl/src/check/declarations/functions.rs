//! Functions: their prototypes and their bodies.

use spirv::ExecutionMode;

use super::layouts::Sites;
use super::variables::ANYWHERE;
use crate::builtins::{Action, Overload};
use crate::check::Checker;
use crate::check::scopes::Symbol;
use crate::check::statements::Enclosing;
use crate::diagnostic::{Result, error, unsupported};
use crate::language::{Intrinsic, NEVER, Stages, features};
use crate::names::Identifier;
use crate::program::{
    Body, Contents, Direction, Flags, Function, FunctionId, Image, ImageKind, Parameter,
    RawInstruction, Scalar, Storage, Type, Variable,
};
use crate::syntax::ast::{self, BaseType};

const MAX_PARAMETERS: usize = 255;
/// A call compares these with one another.
const MAX_ALIKE: usize = 256;

impl Checker<'_, '_> {
    pub(super) fn function(&mut self, syntax: &ast::Function) -> Result {
        let span = syntax.name.span;
        let is_allowed = self.scopes.is_global()
            || syntax.body.is_none()
                && !self.language.is_since(if self.language.is_vulkan { NEVER } else { 120 }, 0);
        self.ensure(is_allowed, span, "a function cannot be declared inside another")?;
        let function = self.prototype(syntax)?;
        if self.text(syntax.name.name) == "main" {
            let is_plain = function.result == Type::Void && function.parameters.is_empty();
            self.ensure(is_plain, span, "`main` must be declared as `void main()`")?;
        }
        for attribute in &syntax.attributes {
            let mode = match self.attribute(attribute)? {
                "subgroup_uniform_control_flow" => ExecutionMode::SubgroupUniformControlFlowKHR,
                "maximally_reconverges" => ExecutionMode::MaximallyReconvergesKHR,
                _ => {
                    self.ignore(attribute);
                    continue;
                }
            };
            let mode = RawInstruction { number: mode as u32, ..RawInstruction::default() };
            if !self.shader.modes.contains(&mode) {
                self.shader.modes.push(mode);
            }
        }
        let parameters = function.parameters.clone();
        let id = self.add_function(function, syntax.body.is_some())?;
        syntax
            .body
            .as_ref()
            .map_or(Ok(()), |body| self.scoped(|it| it.body(id, syntax, &parameters, body)))
    }

    fn prototype(&mut self, syntax: &ast::Function) -> Result<Function> {
        let (declared, result, span) = (
            self.qualifiers(&syntax.qualifiers)?,
            self.type_of(&syntax.result)?,
            syntax.result.span,
        );
        declared.storage_word.map_or(Ok(()), |word| self.misplaced(word, "a function"))?;
        self.resolve(&declared, ANYWHERE, Sites::empty(), "a function")?;
        self.check_precision(&declared, result, span)?;
        self.require_arithmetic(result, span)?;
        if self.program.types.has(result, Contents::OPAQUE | Contents::UNSIZED) {
            return self.refuse(span, format!("a function cannot return {}", self.spell(result)));
        } else if syntax.parameters.len() > MAX_PARAMETERS {
            return self.fail(unsupported(
                syntax.name.span,
                format!("more than {MAX_PARAMETERS} parameters"),
            ));
        }
        Ok(Function {
            name: syntax.name,
            result,
            parameters: syntax
                .parameters
                .iter()
                .map(|it| self.parameter(it))
                .collect::<Result<_>>()?,
            is_precise: declared.flags.contains(Flags::PRECISE),
            is_non_uniform: declared.flags.contains(Flags::NON_UNIFORM) && result != Type::Void,
            instruction: declared
                .intrinsics
                .into_iter()
                .find(|it| it.0 == Intrinsic::Instruction)
                .map(|it| it.2),
            body: None,
        })
    }

    fn parameter(&mut self, syntax: &ast::Variables) -> Result<Parameter> {
        let (declared, span) = (self.qualifiers(&syntax.qualifiers)?, syntax.ty.span);
        self.ensure(
            !matches!(syntax.ty.base, BaseType::Struct(..)),
            span,
            "a structure cannot be defined in a parameter",
        )?;
        let base = self.type_of(&syntax.ty)?;
        let ty = self.with_sizes(base, syntax.declarators.first().map_or(&[], |it| &it.sizes))?;
        let direction = match (declared.storage, declared.storage_word) {
            (None, Some(_)) => Direction::InOut,
            (Some(Storage::Out), _) => Direction::Out,
            (Some(storage), Some(word)) if storage != Storage::In || declared.is_legacy => {
                return self.misplaced(word, "a parameter");
            }
            _ => Direction::In,
        };
        let (contents, innermost) =
            (self.program.types.contents(ty), self.program.types.innermost(ty));
        let has_memory = matches!(
            innermost,
            Type::Image(Image { kind: ImageKind::Storage, .. }) | Type::Reference(_)
        );
        let mut flags = ANYWHERE | Flags::BY_REFERENCE | Flags::LITERAL;
        flags.set(Flags::CONST, direction == Direction::In);
        flags.set(Flags::MEMORY, has_memory || self.language.is_vulkan);
        let site = if has_memory && self.language.is_vulkan {
            Sites::STORAGE_IMAGE
        } else {
            Sites::empty()
        };
        let mut flags = self.resolve(&declared, flags, site, "this parameter")?.flags;
        if !contents.intersects(Contents::OPAQUE) {
            // They speak of the argument's memory, and this is a copy.
            flags -= Flags::MEMORY;
        }
        self.check_precision(&declared, ty, span)?;
        self.require_arithmetic(ty, span)?;
        self.ensure(ty != Type::Void, span, "a parameter cannot be `void`")?;
        self.ensure(!contents.contains(Contents::UNSIZED), span, "this array needs a size")?;
        self.ensure(
            direction == Direction::In || !contents.intersects(Contents::OPAQUE),
            span,
            "an opaque parameter cannot be `out`",
        )?;
        Ok(Parameter { ty, direction, flags })
    }

    /// The function's id: that of an earlier declaration, if there is one.
    fn add_function(&mut self, function: Function, is_definition: bool) -> Result<FunctionId> {
        let name = function.name;
        let has_same_types = |other: &[Parameter]| {
            other.iter().map(|it| it.ty).eq(function.parameters.iter().map(|it| it.ty))
        };
        if self.language.is_es() {
            let first = function.parameters.first().map_or(Type::Void, |it| it.ty);
            let built_in = self.built_in_overloads(name.name, first).unwrap_or_default();
            let mut present =
                built_in.iter().filter(|it| self.is_in(it.stages) && self.obstacle(it).is_none());
            let clashes =
                present.any(|it| self.language.is_since(0, 300) || has_same_types(&it.parameters));
            self.ensure(
                !clashes,
                name.span,
                "ES does not let a built-in function be declared again",
            )?;
        }
        match self.scopes.get_own(name.name) {
            Some((Symbol::Function, _)) => {}
            Some((Symbol::Variable(_), _)) if !self.language.is_since(120, 0) => {}
            _ => self.declare(name, Symbol::Function)?,
        }
        let callee = |it: &Overload| if let Action::Call(id) = it.action { Some(id) } else { None };
        let alike = self.overloads.own.alike(name.name, function.parameters.iter().map(|it| it.ty));
        let declared =
            alike.iter().copied().find(|it| has_same_types(&it.parameters)).and_then(callee);
        if declared.is_none() && alike.len() == MAX_ALIKE {
            let what = format!("more than {MAX_ALIKE} overloads that differ only in their scalars");
            return self.fail(unsupported(name.span, what));
        }
        let is_same = |it: &Function| it.name.name == name.name && has_same_types(&it.parameters);
        let mut earlier = self.shader.functions[..self.earlier_functions].iter().copied();
        let known = declared.or_else(|| earlier.find(|&id| is_same(&self.program.functions[id])));
        let (parameters, result) = (function.parameters.iter().copied().collect(), function.result);
        let id = match known {
            Some(id) => self.check_agreement(id, &function, is_definition).map(|()| id)?,
            None => self.program.functions.push(function),
        };
        self.shader.functions.extend(known.is_none().then_some(id));
        if declared.is_none() {
            self.overloads.own.add(
                name.name,
                Overload {
                    parameters,
                    result,
                    action: Action::Call(id),
                    scalar: Scalar::F32,
                    gate: features::ALWAYS,
                    stages: Stages::ALL,
                    roles: Default::default(),
                },
            );
        }
        Ok(id)
    }

    fn check_agreement(&mut self, id: FunctionId, new: &Function, is_definition: bool) -> Result {
        let old = &mut self.program.functions[id];
        let manner = |it: &Parameter| (it.direction, it.flags & (Flags::CONST | Flags::MEMORY));
        let why = if old.result != new.result {
            "this function has been declared with another result"
        } else if !old.parameters.iter().map(manner).eq(new.parameters.iter().map(manner)) {
            "this function has been declared with other qualifiers"
        } else if is_definition && old.body.is_some() {
            "this function has been defined already"
        } else {
            old.is_precise |= new.is_precise;
            old.is_non_uniform |= new.is_non_uniform;
            return Ok(());
        };
        let report = error(new.name.span, why).note(old.name.span, "here");
        self.fail(report)
    }

    fn body(
        &mut self,
        id: FunctionId,
        syntax: &ast::Function,
        parameters: &[Parameter],
        statements: &[ast::Statement],
    ) -> Result {
        let mut body = Body { parameters: Vec::new(), statements: Vec::new(), calls: Vec::new() };
        for (parameter, declaration) in parameters.iter().zip(&syntax.parameters) {
            let name = declaration.declarators.first().map_or(Identifier::default(), |it| it.name);
            let mut variable = Variable::new(name, parameter.ty, Storage::Local);
            variable.qualifiers.flags = parameter.flags;
            body.parameters.push(self.add_variable(variable)?);
        }
        let outer_calls = std::mem::take(&mut self.calls);
        self.enclosing = Enclosing::of(id);
        self.statements(statements, &mut body.statements);
        body.calls = std::mem::replace(&mut self.calls, outer_calls);
        let function = &mut self.program.functions[id];
        function.body = Some(body);
        let is_complete = function.result == Type::Void || self.enclosing.has_returned;
        self.ensure(is_complete, syntax.name.span, "this function never returns its value")
    }
}
