//! Variables and constants outside blocks.

use super::layouts::Sites;
use super::qualifiers::Declared;
use crate::check::scopes::Symbol;
use crate::check::{Checker, Operand};
use crate::diagnostic::{Result, error};
use crate::language::{Extension, NEVER, Stages, features, since};
use crate::names::{Identifier, Name};
use crate::program::{
    Constness, Contents, Flags, Key, Length, NodeId, Numeric, Operation, Qualifiers, Statement,
    Storage, Type, Variable, VariableId,
};
use crate::source::Span;
use crate::syntax::ast::{BaseType, Declarator, Expression, Qualifier, Variables};

/// What any variable may have.
pub const ANYWHERE: Flags = Flags::PRECISE.union(Flags::NON_UNIFORM);

impl Checker<'_, '_> {
    pub(in crate::check) fn variables(
        &mut self,
        variables: &Variables,
        out: &mut Vec<Statement>,
    ) -> Result {
        let Variables { qualifiers, ty, declarators } = variables;
        let (declared, base) = (self.qualifiers(qualifiers)?, self.type_of(ty)?);
        self.check_precision(&declared, base, ty.span)?;
        if declarators.is_empty() && base == Type::AtomicCounter {
            return self.counter_default(&declared, ty.span);
        } else if declarators.is_empty() {
            let is_useful = matches!(ty.base, BaseType::Struct(..))
                || !self.program.types.is_unsized(base)
                || !self.language.is_es();
            self.ensure(is_useful, ty.span, "this array needs a size")?;
            return self.resolve(&declared, Flags::all(), Sites::all(), "this").map(drop);
        }
        let mut outcome = Ok(());
        for declarator in declarators {
            outcome = outcome.and(self.variable(&declared, base, declarator, out));
        }
        outcome
    }

    fn variable(
        &mut self,
        declared: &Declared,
        base: Type,
        declarator: &Declarator,
        out: &mut Vec<Statement>,
    ) -> Result {
        let (name, ty) = (declarator.name, self.with_sizes(base, &declarator.sizes)?);
        self.ensure(ty != Type::Void, name.span, "a variable cannot be `void`")?;
        let storage = match (declared.storage, declared.storage_word) {
            (_, Some(word)) if !self.scopes.is_global() => {
                return self.misplaced(word, "a local variable");
            }
            (None, Some(word)) => return self.misplaced(word, "a global variable"),
            (Some(storage), _) => storage,
            (None, None) if self.scopes.is_global() => Storage::Private,
            (None, None) => Storage::Local,
        };
        let mut variable = Variable::new(name, ty, storage);
        if self.text(name.name).starts_with("gl_") && declared.intrinsics.is_empty() {
            self.ensure(
                declarator.initializer.is_none(),
                name.span,
                "a built-in variable cannot be initialised",
            )?;
            return self.redeclare(declared, variable);
        }
        self.qualify(declared, &mut variable)?;
        let Some(initializer) = &declarator.initializer else {
            self.ensure(
                !declared.flags.contains(Flags::CONST),
                name.span,
                "a constant needs a value",
            )?;
            return self.uninitialized(variable);
        };
        let is_const = declared.flags.contains(Flags::CONST);
        match self.first_value(&variable, initializer) {
            Ok(value) if is_const && self.constness(value) >= Constness::Specialized => {
                let node = self.constant(&variable, value)?;
                self.declare(name, Symbol::Constant(node))
            }
            Ok(value) => self.initialized(variable, value, out),
            // Its uses can still be checked.
            Err(reported) if !is_const && !self.program.types.has(ty, Contents::UNSIZED) => {
                self.add_variable(variable).and(Err(reported))
            }
            Err(reported) => Err(reported),
        }
    }

    /// Checks a variable against its storage, and gives it its qualifiers.
    fn qualify(&mut self, declared: &Declared, variable: &mut Variable) -> Result {
        let (span, contents) = (variable.name.span, self.program.types.contents(variable.ty));
        let (flags, site, what) = match variable.storage {
            Storage::In | Storage::Out => return self.qualify_varying(declared, variable),
            Storage::Uniform => return self.qualify_uniform(declared, variable),
            Storage::Buffer => {
                return self.refuse(span, "a `buffer` variable must be a member of a block");
            }
            Storage::Private if declared.flags.contains(Flags::CONST) => {
                (Flags::CONST, Sites::CONSTANT, "a constant")
            }
            Storage::Local | Storage::Private => (Flags::CONST, Sites::empty(), "a plain variable"),
            Storage::Shared => (
                Flags::ANY_COHERENT | Flags::VOLATILE | Flags::NON_PRIVATE,
                Sites::empty(),
                "a shared variable",
            ),
            Storage::Intrinsic(_) => (Flags::all(), Sites::RAY_DATA, "this variable"),
            Storage::HitAttribute | Storage::TaskPayload => {
                (Flags::empty(), Sites::empty(), "this variable")
            }
            _ => (Flags::empty(), Sites::RAY_DATA, "this variable"),
        };
        let of_referent =
            if contents.contains(Contents::REFERENCE) { Flags::MEMORY } else { Flags::empty() };
        variable.qualifiers = self.resolve(declared, flags | of_referent | ANYWHERE, site, what)?;
        variable.qualifiers.flags -= of_referent - flags;
        self.check_storage(declared, variable)?;
        let is_plain = matches!(variable.storage, Storage::Local | Storage::Private);
        let is_intrinsic = matches!(variable.storage, Storage::Intrinsic(_));
        let faults = [
            (
                contents.intersects(Contents::DESCRIPTOR | Contents::COUNTER) && !is_intrinsic,
                "a variable of this type must be a uniform",
            ),
            (
                contents.intersects(Contents::RAY_QUERY | Contents::COOPERATIVE) && !is_plain,
                "a variable of this type has no storage qualifier",
            ),
            (
                contents.contains(Contents::REFERENCE) && declared.flags.contains(Flags::CONST),
                "a reference cannot be `const`",
            ),
        ];
        faults.into_iter().try_for_each(|(is_wrong, why)| self.ensure(!is_wrong, span, why))?;
        if is_plain { self.require_arithmetic(variable.ty, span) } else { Ok(()) }
    }

    /// That the stage has this storage, and not too many variables of it.
    pub(super) fn check_storage(&mut self, declared: &Declared, variable: &Variable) -> Result {
        let (stages, is_single) = match variable.storage {
            Storage::In => (Stages::DRAW | Stages::RAY_TRACING, false),
            Storage::Out => (Stages::DRAW | Stages::MESH, false),
            Storage::Shared => (Stages::WORKGROUP, false),
            Storage::RayPayload => (Stages::TRACE | Stages::AHIT, false),
            Storage::IncomingRayPayload => (Stages::HIT | Stages::MISS, true),
            Storage::HitAttribute => (Stages::OBJECT, true),
            Storage::CallableData => (Stages::TRACE | Stages::CALL, false),
            Storage::IncomingCallableData => (Stages::CALL, true),
            Storage::TaskPayload => (Stages::TASK | Stages::MESH, true),
            _ => return Ok(()),
        };
        let word = declared.storage_word.unwrap_or(variable.name);
        self.require_stage(stages, word.span, word.name)?;
        let location = |it: &Variable| it.qualifiers.layout.get(Key::Location);
        let kind = |it: &Variable| match it.storage {
            Storage::RayPayload | Storage::IncomingRayPayload => Some(Storage::RayPayload),
            Storage::CallableData | Storage::IncomingCallableData => Some(Storage::CallableData),
            _ => None,
        };
        let is_located = kind(variable).is_some() && location(variable).is_some();
        let clashes = |it: &&Variable| {
            is_single && it.storage == variable.storage
                || is_located && (kind(it), location(it)) == (kind(variable), location(variable))
        };
        if !is_single && !is_located {
            return Ok(());
        }
        let mut others = self.shader.globals[self.earlier_globals..]
            .iter()
            .map(|&id| &self.program.variables[id]);
        match others.find(clashes) {
            Some(other) => self.fail(
                error(variable.name.span, "there can be only one such variable")
                    .note(other.name.span, "this is the other"),
            ),
            None => Ok(()),
        }
    }

    fn uninitialized(&mut self, variable: Variable) -> Result {
        let (name, types) = (variable.name, &self.program.types);
        let Some((element, length)) = types.as_array(variable.ty) else {
            return self.add_variable(variable).map(drop);
        };
        let may_lack_size = !self.language.is_es()
            || variable.is_arrayed(self.shader.stage)
            || types.has(element, Contents::DESCRIPTOR) && self.allows(features::NON_UNIFORM);
        let is_sized =
            !types.has(element, Contents::UNSIZED) && (length != Length::Unsized || may_lack_size);
        self.ensure(is_sized, name.span, "this array needs a size")?;
        // An array with no size may be declared again, with one.
        if let Some((Symbol::Variable(id), _)) = self.scopes.get_own(name.name)
            && let old = &self.program.variables[id]
            && old.storage == variable.storage
            && self.program.types.as_array(old.ty) == Some((element, Length::Unsized))
        {
            return self.resize(id, variable.ty, name.span);
        }
        self.add_variable(variable).map(drop)
    }

    pub(super) fn resize(&mut self, id: VariableId, ty: Type, span: Span) -> Result {
        let length = self.program.types.as_array(ty).and_then(|(_, length)| length.get());
        let variable = &mut self.program.variables[id];
        variable.ty = ty;
        let is_enough = length.is_none_or(|length| length >= variable.least_length);
        self.ensure(is_enough, span, "the array has been indexed past this size")
    }

    fn first_value(&mut self, variable: &Variable, initializer: &Expression) -> Result<Operand> {
        let (span, is_const) = (initializer.span, variable.qualifiers.flags.contains(Flags::CONST));
        self.ensure(
            !self.program.types.has(variable.ty, Contents::OPAQUE),
            span,
            "an opaque variable cannot be initialised",
        )?;
        if variable.ty.is_array() {
            self.require(features::V120, span, "initialising an array")?;
        }
        let value = self.initializer(initializer, variable.ty)?;
        let is_zero = self.program.nodes[value.node].operation == Operation::Zero;
        let is_constant = self.constness(value) > Constness::Runtime || is_zero;
        match variable.storage {
            Storage::Uniform => {
                self.require(since(120, NEVER), span, "initialising a uniform")?;
                self.ensure(
                    self.constness(value) == Constness::Constant,
                    span,
                    "a uniform's first value must be constant",
                )?;
            }
            Storage::Shared => {
                self.ensure(is_zero, span, "a shared variable can only be initialised with `{}`")?
            }
            Storage::Local | Storage::Private if is_constant => {}
            Storage::Private if is_const => {
                return self.refuse(span, "a global constant needs a constant value");
            }
            Storage::Private => {
                let gate =
                    features::DESKTOP.or(&[Extension::EXT_shader_non_constant_global_initializers]);
                self.require(gate, span, "a global's first value that is not constant")?;
            }
            Storage::Local if is_const => {
                self.require(features::PACK_420, span, "a `const` whose value is not constant")?
            }
            Storage::Local => {}
            _ => return self.refuse(span, "this kind of variable cannot be initialised"),
        }
        Ok(value)
    }

    /// What the name of a constant stands for.
    fn constant(&mut self, variable: &Variable, mut value: Operand) -> Result<NodeId> {
        let name = variable.name;
        if let Some(id) = variable.qualifiers.layout.get(Key::ConstantId) {
            let is_plain = self.constness(value) == Constness::Constant
                && value.ty.numeric().is_some_and(Numeric::is_scalar);
            let default = self.program.nodes[value.node].value.filter(|_| is_plain);
            let Some(default) = default else {
                return self.refuse(
                    name.span,
                    "a specialisation constant is a scalar, with a constant default",
                );
            };
            self.ensure(
                !self.defaults.constant_ids.contains(&id),
                name.span,
                "another constant has this `constant_id`",
            )?;
            self.defaults.constant_ids.push(id);
            value.node = self.program.known(Operation::Specialization(id), value.ty, default);
        }
        if self.constness(value) == Constness::Specialized {
            self.shader.specialized.push((value.node, name.name));
        }
        Ok(value.node)
    }

    fn initialized(
        &mut self,
        mut variable: Variable,
        value: Operand,
        out: &mut Vec<Statement>,
    ) -> Result {
        let (name, node) = (variable.name, &self.program.nodes[value.node]);
        let is_static = variable.storage != Storage::Local
            && (node.constness >= Constness::Specialized || node.operation == Operation::Zero)
            && !self.program.types.has(value.ty, Contents::REFERENCE);
        let is_derived = node.constness == Constness::Derived
            && variable.qualifiers.flags.contains(Flags::CONST);
        self.ensure(
            !variable.qualifiers.layout.has(Key::ConstantId),
            name.span,
            "a specialisation constant needs a constant default",
        )?;
        (variable.ty, variable.initializer) = (value.ty, is_static.then_some(value.node));
        let id = self.add_variable(variable)?;
        if is_derived {
            self.scopes.bind(name, Symbol::Derived(id, value.node));
        }
        if !is_static {
            let place = self.make(Operation::Variable(id), &[], value.ty, name.span);
            out.push(Statement::Evaluate(self.store(place, value).node));
        }
        Ok(())
    }

    /// Declares its name too, if it has one.
    pub(super) fn add_variable(&mut self, variable: Variable) -> Result<VariableId> {
        let name = variable.name;
        let id = match variable.storage {
            Storage::Local => self.program.variables.push(variable),
            _ => self.add_global(variable)?,
        };
        if name.name != Name::default() {
            self.declare(name, Symbol::Variable(id))?;
        }
        Ok(id)
    }

    /// A global that an earlier file of the stage has is that file's.
    pub(super) fn add_global(&mut self, variable: Variable) -> Result<VariableId> {
        let (program, span) = (&mut *self.program, variable.name.span);
        let is_same = |it: &Variable| {
            it.storage == variable.storage && program.link_name(it) == program.link_name(&variable)
        };
        let earlier = self.shader.globals[..self.earlier_globals]
            .iter()
            .copied()
            .find(|&id| is_same(&program.variables[id]));
        let Some(id) = earlier else {
            let id = program.variables.push(variable);
            self.shader.globals.push(id);
            return self.size_arrayed(id, span).map(|()| id);
        };
        let old = &mut program.variables[id];
        if !program.types.are_alike(old.ty, variable.ty) {
            let report =
                error(span, "another file gives this another type").note(old.name.span, "here");
            return self.fail(report);
        }
        old.initializer = old.initializer.or(variable.initializer);
        variable
            .qualifiers
            .layout
            .iter()
            .for_each(|(key, value)| old.qualifiers.layout.set(key, value));
        if program.types.is_unsized(old.ty) && !program.types.has(old.ty, Contents::BLOCK) {
            self.resize(id, variable.ty, span)?;
        }
        Ok(id)
    }

    /// `layout(constant_id = 3) gl_MaxImageUnits;`
    fn specialize_built_in(&mut self, name: Identifier, qualifiers: &Qualifiers) -> Result {
        let is_unused = self.scopes.get(name.name).is_none();
        self.ensure(
            is_unused,
            name.span,
            "only a built-in constant can be given an id, before any use",
        )?;
        let (value, qualifiers) = (self.name(name)?, qualifiers.clone());
        let variable = Variable { qualifiers, ..Variable::new(name, value.ty, Storage::Private) };
        let node = self.constant(&variable, value)?;
        self.scopes.bind_globally(name, Symbol::Constant(node));
        Ok(())
    }

    /// `invariant a, b;` and the like.
    pub(super) fn requalify(&mut self, qualifiers: &[Qualifier], names: &[Identifier]) -> Result {
        let declared = self.qualifiers(qualifiers)?;
        if declared.storage == Some(Storage::Buffer) {
            return names.iter().try_for_each(|&name| self.forward_reference(&declared, name));
        }
        declared
            .storage_word
            .or(declared.precision)
            .map_or(Ok(()), |word| self.misplaced(word, "a variable that exists"))?;
        let qualifiers = self.resolve(
            &declared,
            Flags::INVARIANT | Flags::PRECISE,
            Sites::CONSTANT,
            "a variable that exists",
        )?;
        let flags = qualifiers.flags;
        for &name in names {
            if qualifiers.layout.has(Key::ConstantId) {
                self.specialize_built_in(name, &qualifiers)?;
                continue;
            }
            let was_used = self.is_used(name.name);
            let is_own = self.scopes.is_global()
                || self.scopes.get_own(name.name).is_some() && flags == Flags::PRECISE;
            self.ensure(
                is_own,
                name.span,
                "a variable can be qualified again only in its own scope",
            )?;
            self.ensure(
                !was_used,
                name.span,
                "a variable cannot be qualified after it has been used",
            )?;
            let node = self.name(name)?.node;
            let Some(id) = self.program.root(node) else {
                return self.refuse(name.span, "this is not a variable");
            };
            let variable = &mut self.program.variables[id];
            variable.is_used = false;
            let (storage, block) = (variable.storage, variable.ty);
            match (self.program.nodes[node].operation, block) {
                (Operation::Member(index), Type::Struct(block)) => {
                    self.program.types[block].members[index as usize].qualifiers.flags |= flags
                }
                _ => variable.qualifiers.flags |= flags,
            }
            if flags.contains(Flags::INVARIANT) {
                self.check_invariant(storage, name.span)?;
            }
        }
        Ok(())
    }
}
