//! Brings built-in variables into a shader as it names them, and lets it declare them again.

use spirv::{BuiltIn, Op};

use super::blocks::Kind;
use super::layouts::Sites;
use super::qualifiers::Declared;
use crate::builtins::{self, BuiltInVariable, Content, View, limits};
use crate::check::scopes::Symbol;
use crate::check::{Checker, Operand};
use crate::diagnostic::{Result, error, unsupported};
use crate::language::{Extension, Stages, since};
use crate::names::Identifier;
use crate::program::{
    Flags, Key, Length, Member, Numeric, Operation, Qualifiers, Storage, Type, Variable, VariableId,
};
use crate::source::Span;
use crate::syntax::ast;

impl Checker<'_, '_> {
    /// A name that no scope has.
    pub(in crate::check) fn predeclared(&mut self, name: Identifier) -> Result<Operand> {
        let (text, span) = (self.text(name.name), name.span);
        if text == "gl_WorkGroupSize" {
            return self.workgroup_size(name);
        } else if let Some((gate, scalar, values)) = builtins::constant(text) {
            self.require(gate, span, format!("`{text}`"))?;
            let bits: Vec<u64> = values.iter().map(|&value| (value as u32).into()).collect();
            let node = self.program.constant(Type::vector(scalar, bits.len() as u8), &bits);
            self.scopes.bind_globally(name, Symbol::Constant(node));
            return Ok(self.operand_of(node, span));
        }
        let row = self.row_of(name)?;
        self.ensure(
            !self.defaults.omitted.contains(&name.name),
            span,
            "the shader left this out of `gl_PerVertex`",
        )?;
        if self.is_in(Stages::VERT) && self.context.options.gathers_uniforms() {
            match row.content {
                Content::System(BuiltIn::VertexId) => {
                    return self.system_value("gl_VertexIndex", span);
                }
                Content::System(BuiltIn::InstanceId) => return self.instance_id(span),
                _ => {}
            }
        }
        let id = self.built_in_variable(row, name)?;
        let variable = self.variable_use(id, span);
        Ok(match (row.view, variable.ty) {
            (View::Low64, _) => self.low_64(variable),
            (View::Transposed, Type::Numeric(it)) => {
                let ty = Type::Numeric(Numeric { rows: it.columns, columns: it.rows, ..it });
                self.make(Operation::Core(Op::Transpose), &[variable.node], ty, span)
            }
            _ => {
                self.scopes.bind_globally(name, Symbol::Variable(id));
                variable
            }
        })
    }

    /// A variable that the shader's own language may lack.
    fn system_value(&mut self, name: &str, span: Span) -> Result<Operand> {
        let row = builtins::variables_named(name).next().expect("the table has it");
        let name = self.identifier(name, span);
        let id = self.built_in_variable(row, name)?;
        Ok(self.variable_use(id, span))
    }

    /// OpenGL counts instances from zero, and Vulkan from the draw's first.
    fn instance_id(&mut self, span: Span) -> Result<Operand> {
        let index = self.system_value("gl_InstanceIndex", span)?;
        if self.language.is_vulkan {
            return Ok(index);
        }
        let base = self.system_value("gl_BaseInstance", span)?;
        Ok(self.make(Operation::Core(Op::ISub), &[index.node, base.node], Type::INT, span))
    }

    /// The row that this stage and language have for a name.
    fn row_of(&mut self, name: Identifier) -> Result<&'static BuiltInVariable> {
        let rows: Vec<_> = builtins::variables_named(self.text(name.name)).collect();
        let Some(row) = rows.iter().find(|row| self.is_in(row.stages)).or(rows.first()) else {
            return self.undeclared(name);
        };
        self.require_stage(row.stages, name.span, name.name)?;
        self.require(row.gate, name.span, format_args!("`{}`", row.name))?;
        Ok(row)
    }

    fn built_in_variable(&mut self, row: &BuiltInVariable, name: Identifier) -> Result<VariableId> {
        let built_in =
            if let Content::System(built_in) = row.content { Some(built_in) } else { None };
        let is_it = |it: &Variable| {
            it.storage == row.storage
                && (it.name.name == name.name || built_in.is_some() && it.built_in == built_in)
        };
        if let Some(&id) =
            self.shader.globals.iter().find(|&&id| is_it(&self.program.variables[id]))
        {
            return Ok(id);
        }
        let mut element = None;
        if let Content::Members(block, rows) = row.content {
            let rows: Vec<_> = rows
                .iter()
                .filter(|it| row.storage == Storage::Uniform || self.allows(it.gate))
                .collect();
            let members = rows
                .into_iter()
                .map(|member| self.built_in_member(member, row.flags, name))
                .collect();
            let block = self.identifier(block, name.span).name;
            let id = self.program.types.structure(block, members);
            self.program.types[id].is_block = row.storage != Storage::Uniform;
            element = Some(Type::Struct(id));
        }
        let mut variable =
            Variable::new(name, row.ty(element, &mut self.program.types), row.storage);
        (variable.built_in, variable.is_predeclared, variable.qualifiers.flags) =
            (built_in, true, row.flags);
        if row.storage == Storage::Out {
            variable.qualifiers.layout.inherit(&self.defaults.output, &[Key::Stream]);
        }
        self.add_global(variable)
    }

    fn built_in_member(&mut self, row: &BuiltInVariable, flags: Flags, at: Identifier) -> Member {
        let mut member =
            Member::new(self.identifier(row.name, at.span), row.ty(None, &mut self.program.types));
        member.qualifiers.flags = flags;
        member.built_in =
            if let Content::System(built_in) = row.content { Some(built_in) } else { None };
        member
    }

    /// That a built-in is declared again with its own type, or with a size that it lacked.
    fn check_same_type(&mut self, row: &BuiltInVariable, ty: Type, name: Identifier) -> Result {
        let (own, types) = (row.ty(None, &mut self.program.types), &self.program.types);
        let length = match types.as_array(own).zip(types.as_array(ty)) {
            _ if own == ty => return Ok(()),
            Some(((own, Length::Unsized), (element, length))) if own == element => {
                length.get().unwrap_or(0)
            }
            Some(((own, _), (element, Length::Unsized))) if own == element => return Ok(()),
            _ => {
                return self
                    .refuse(name.span, format!("`{}` has the type {}", row.name, self.spell(own)));
            }
        };
        match row.content {
            Content::System(built_in) => self.check_distances(Some(built_in), length, name.span),
            _ => self.ensure(
                length <= limits::TEXTURE_COORDINATES as u32,
                name.span,
                "this array is too long",
            ),
        }
    }

    pub(super) fn redeclare(&mut self, declared: &Declared, new: Variable) -> Result {
        let name = new.name;
        let is_known = builtins::variables_named(self.text(name.name)).next().is_some();
        if !is_known || !self.scopes.is_global() {
            self.check_not_reserved(name)?;
            return self.add_variable(new).map(drop);
        }
        let row = self.row_of(name)?;
        let is_array = row.ty(None, &mut self.program.types).is_array();
        let (flags, site) = match row.content {
            Content::System(BuiltIn::FragCoord) => (Flags::empty(), Sites::FRAG_COORD),
            Content::System(BuiltIn::FragDepth) => (Flags::empty(), Sites::FRAG_DEPTH),
            Content::System(
                BuiltIn::Position | BuiltIn::PointSize | BuiltIn::FragStencilRefEXT,
            ) => (Flags::empty(), Sites::empty()),
            Content::System(_) if is_array || self.language.is_vulkan => {
                (self.varying_flags(row.storage), Sites::empty())
            }
            Content::Ordinary if row.storage != Storage::Uniform => {
                (self.varying_flags(row.storage), Sites::empty())
            }
            _ => return self.refuse(name.span, format!("`{}` cannot be declared again", row.name)),
        };
        let is_bare_depth =
            site == Sites::FRAG_DEPTH && new.storage == Storage::Private && self.language.is_es();
        self.ensure(
            new.storage == row.storage || is_bare_depth,
            name.span,
            "a built-in variable keeps its storage qualifier",
        )?;
        self.check_same_type(row, new.ty, name)?;
        let given = self.resolve(
            declared,
            flags | Flags::INVARIANT | Flags::PRECISE,
            site,
            "this built-in variable",
        )?;
        let id = self.built_in_variable(row, name)?;
        let (is_again, old) = (self.defaults.redeclared.contains(&id), &self.program.variables[id]);
        if !site.is_empty() {
            let is_same = old
                .qualifiers
                .layout
                .iter()
                .all(|(key, value)| given.layout.get(key) == Some(value))
                && given.layout.iter().count() == old.qualifiers.layout.iter().count();
            let is_allowed =
                if is_again { is_same } else { !old.is_used || self.earlier_globals > 0 };
            self.ensure(
                is_allowed,
                name.span,
                "this must come before any use, and agree with any other declaration",
            )?;
        }
        self.adopt(id, name, new.ty, given)
    }

    /// Gives a built-in variable what its new declaration adds.
    fn adopt(&mut self, id: VariableId, name: Identifier, ty: Type, given: Qualifiers) -> Result {
        let variable = &mut self.program.variables[id];
        variable.qualifiers.flags |= given.flags;
        given.layout.iter().for_each(|(key, value)| variable.qualifiers.layout.set(key, value));
        self.defaults.redeclared.push(id);
        self.scopes.bind_globally(name, Symbol::Variable(id));
        if !self.program.types.is_unsized(ty) {
            self.resize(id, ty, name.span)?;
        }
        self.size_arrayed(id, name.span)
    }

    /// A block such as `gl_PerVertex`, with some of its members.
    pub(super) fn redeclare_block(
        &mut self,
        block: &ast::Block,
        kind: Kind,
        qualifiers: Qualifiers,
    ) -> Result {
        let (name, storage) = (block.name, kind.storage);
        self.require(
            since(150, 310).or(&[Extension::ARB_separate_shader_objects]),
            name.span,
            "declaring a built-in block again",
        )?;
        if self.text(name.name) == "gl_PerFragment" {
            return self.fail(unsupported(name.span, "declaring `gl_PerFragment`"));
        }
        let is_loose =
            block.instance.is_none() && storage == Storage::Out && self.is_in(Stages::LAST_VERTEX);
        let instance = block.instance.as_ref().map_or("gl_in", |it| self.text(it.name.name));
        let found = builtins::variables_named(instance).find_map(|row| match row.content {
            Content::Members(own, rows) if own == self.text(name.name) => Some((row, rows)),
            _ => None,
        });
        let Some((row, rows)) = found.filter(|(row, _)| {
            is_loose || block.instance.is_some() && row.storage == storage && self.is_in(row.stages)
        }) else {
            return self.refuse(
                name.span,
                "this stage has no built-in block with this name, storage and instance name",
            );
        };
        let is_first = !self.defaults.blocks.contains_key(&(name.name, storage));
        self.ensure(is_first, name.span, "a built-in block can be declared again only once")?;
        self.defaults.blocks.insert((name.name, storage), name.span);
        let mut members = self.block_members(block, kind, &qualifiers)?;
        for member in &mut members {
            let text = self.text(member.name.name);
            let legacy = builtins::variables_named(text).find(|it| {
                is_loose && it.storage == storage && matches!(it.content, Content::Ordinary)
            });
            let Some(own) = rows.iter().find(|it| it.name == text).or(legacy) else {
                return self.fail(error(
                    member.name.span,
                    format!("`{}` has no member `{text}`", self.text(name.name)),
                ));
            };
            if !self.language.is_vulkan {
                self.require(own.gate, member.name.span, format_args!("`{}`", own.name))?;
            }
            self.check_same_type(own, member.ty, member.name)?;
            self.ensure(
                !member.qualifiers.layout.has(Key::Location),
                member.name.span,
                "a built-in has no `location`",
            )?;
            member.built_in = self.built_in_member(own, row.flags, name).built_in;
        }
        let id = self.program.types.structure(name.name, Vec::new());
        self.complete_block(id, members, kind, &qualifiers, name.span)?;
        if is_loose {
            return self.redeclare_outputs(
                self.program.types[id].members.clone(),
                rows,
                &qualifiers,
            );
        }
        let variable =
            Variable { is_predeclared: true, ..self.instance(block, id, storage, qualifiers)? };
        let (instance, is_plain) = (
            variable.name,
            self.program.types.as_array(variable.ty).is_some_and(|it| !it.0.is_array()),
        );
        self.ensure(
            is_plain && variable.qualifiers.flags.contains(row.flags),
            instance.span,
            "a built-in block keeps its shape and its qualifiers",
        )?;
        self.ensure(
            self.scopes.get(instance.name).is_none(),
            instance.span,
            "this must come before any use",
        )?;
        let id = self.add_global(variable)?;
        self.scopes.bind_globally(instance, Symbol::Variable(id));
        Ok(())
    }

    /// The members of `gl_PerVertex` with no instance name are variables of their own.
    fn redeclare_outputs(
        &mut self,
        members: Vec<Member>,
        all: &[BuiltInVariable],
        block: &Qualifiers,
    ) -> Result {
        for row in all {
            let name = self.context.names.intern(row.name);
            let is_used = self.is_used(name);
            self.ensure(!is_used, members[0].name.span, "this must come before any use")?;
            self.defaults.omitted.push(name);
        }
        for Member { name, ty, mut qualifiers, .. } in members {
            let row = self.row_of(name)?;
            let id = self.built_in_variable(row, name)?;
            qualifiers.layout.inherit(&block.layout, &[Key::Stream]);
            self.adopt(id, name, ty, qualifiers)?;
        }
        Ok(())
    }
}
