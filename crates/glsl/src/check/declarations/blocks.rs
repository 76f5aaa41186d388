//! Interface blocks, and the types of buffer references.

use super::layouts::Sites;
use super::qualifiers::Declared;
use super::variables::ANYWHERE;
use crate::builtins::limits;
use crate::check::Checker;
use crate::check::scopes::Symbol;
use crate::diagnostic::{Result, error, unsupported, warning};
use crate::language::{Extension, Stages, features, since, with};
use crate::names::Identifier;
use crate::program::{
    Contents, Flags, Key, Member, Packing, Qualifiers, Rules, Storage, StructId, Type, Variable,
};
use crate::source::Span;
use crate::syntax::ast;

/// What a block's members may be qualified with.
#[derive(Clone, Copy)]
pub struct Kind {
    pub storage: Storage,
    flags: Flags,
    member_site: Sites,
}

impl Checker<'_, '_> {
    pub(super) fn block(&mut self, block: &ast::Block) -> Result {
        let (name, declared) = (block.name, self.qualifiers(&block.qualifiers)?);
        self.ensure(
            self.scopes.is_global(),
            name.span,
            "a block cannot be declared in a function",
        )?;
        let (kind, qualifiers) = self.qualify_block(&declared, name.span)?;
        if self.text(name.name).starts_with("gl_") {
            return self.redeclare_block(block, kind, qualifiers);
        }
        let is_reference = qualifiers.layout.has(Key::BufferReference);
        let id = match is_reference {
            true => self.reference_type(name)?,
            false => self.program.types.structure(name.name, Vec::new()),
        };
        if let Some(&first) = self.defaults.blocks.get(&(name.name, kind.storage)) {
            return self.fail(self.declared_twice(name, first));
        }
        self.defaults.blocks.insert((name.name, kind.storage), name.span);
        // OpenGL's drivers let the name be used for something else.
        if self.language.is_vulkan
            && !is_reference
            && !matches!(self.scopes.get(name.name), Some(Symbol::Block))
        {
            self.declare(name, Symbol::Block)?;
        }
        let members = self.block_members(block, kind, &qualifiers)?;
        members.iter().try_for_each(|member| self.check_not_reserved(member.name))?;
        self.complete_block(id, members, kind, &qualifiers, name.span)?;
        if is_reference && block.instance.is_none() {
            return Ok(());
        }
        let variable = self.instance(block, id, kind.storage, qualifiers)?;
        self.check_storage(&declared, &variable)?;
        self.check_binding(&variable, limits::BLOCK_BINDINGS)?;
        let variable = self.add_variable(variable)?;
        if block.instance.is_none() {
            for index in 0..self.program.types[id].members.len() {
                self.declare(
                    self.program.types[id].members[index].name,
                    Symbol::Member(variable, index as u32),
                )?;
            }
        }
        Ok(())
    }

    fn qualify_block(&mut self, declared: &Declared, span: Span) -> Result<(Kind, Qualifiers)> {
        let storage = declared.storage.filter(|_| !declared.is_legacy).unwrap_or(Storage::Private);
        let (gate, flags, site, member_site) = match storage {
            Storage::In => (
                features::IO_BLOCKS,
                self.varying_flags(storage),
                Sites::IN_BLOCK,
                Sites::IN_MEMBER,
            ),
            Storage::Out => (
                features::IO_BLOCKS,
                self.varying_flags(storage),
                Sites::OUT_BLOCK,
                Sites::OUT_MEMBER,
            ),
            Storage::Uniform if self.language.is_vulkan => {
                (features::ALWAYS, Flags::MEMORY, Sites::UNIFORM_BLOCK, Sites::MEMORY_MEMBER)
            }
            Storage::Uniform => (
                features::UNIFORM_BLOCKS,
                Flags::empty(),
                Sites::UNIFORM_BLOCK,
                Sites::MEMORY_MEMBER,
            ),
            Storage::Buffer => {
                (features::ALWAYS, Flags::MEMORY, Sites::BUFFER_BLOCK, Sites::MEMORY_MEMBER)
            }
            Storage::Shared => (
                with(&[Extension::EXT_shared_memory_block]),
                Flags::MEMORY,
                Sites::SHARED_BLOCK,
                Sites::MEMORY_MEMBER,
            ),
            Storage::Private | Storage::TaskPayload => {
                return self.refuse(span, "a block cannot have this storage");
            }
            _ => (features::ALWAYS, Flags::empty(), Sites::RAY_DATA, Sites::empty()),
        };
        self.require(gate, span, "this kind of block")?;
        let is_at_edge = self.is_in(Stages::VERT) && storage == Storage::In
            || self.is_in(Stages::FRAG) && storage == Storage::Out;
        self.ensure(
            !is_at_edge,
            span,
            "a vertex shader's inputs and a fragment shader's outputs are not in blocks",
        )?;
        let mut qualifiers = self.resolve(declared, flags | ANYWHERE, site, "this block")?;
        let layout = &mut qualifiers.layout;
        let is_pushed = layout.has(Key::PushConstant);
        let is_unbound = is_pushed || layout.has(Key::ShaderRecord);
        if is_unbound && !layout.has(Key::Packing) {
            layout.set(Key::Packing, Packing::Std430 as u32);
        }
        match storage {
            Storage::Uniform => {
                layout.inherit(&self.defaults.uniform, &[Key::Packing, Key::RowMajor])
            }
            Storage::Buffer => {
                layout.inherit(&self.defaults.buffer, &[Key::Packing, Key::RowMajor])
            }
            Storage::Shared => {
                layout.inherit(&self.defaults.shared, &[Key::Packing, Key::RowMajor])
            }
            Storage::Out => layout.inherit(&self.defaults.output, &[Key::XfbBuffer, Key::Stream]),
            _ => {}
        }
        if storage == Storage::Uniform
            && !is_pushed
            && layout.get(Key::Packing) == Some(Packing::Std430 as u32)
        {
            self.require(
                with(&[Extension::EXT_scalar_block_layout]),
                span,
                "a uniform block with `std430`",
            )?;
        }
        self.ensure(
            !is_unbound || !layout.has(Key::Binding) && !layout.has(Key::Set),
            span,
            "this block has no `set` or `binding`",
        )?;
        self.ensure(
            layout.get(Key::BufferReferenceAlign).is_none_or(u32::is_power_of_two),
            span,
            "an alignment must be a power of two",
        )?;
        for key in [Key::PushConstant, Key::ShaderRecord].into_iter().filter(|&key| layout.has(key))
        {
            let mut globals = self.shader.globals[self.earlier_globals..].iter();
            let is_first =
                globals.all(|&id| !self.program.variables[id].qualifiers.layout.has(key));
            self.ensure(is_first, span, "a shader has only one block of this kind")?;
        }
        Ok((Kind { storage, flags: flags | ANYWHERE, member_site }, qualifiers))
    }

    pub(super) fn block_members(
        &mut self,
        block: &ast::Block,
        kind: Kind,
        outer: &Qualifiers,
    ) -> Result<Vec<Member>> {
        let last = block.members.last().and_then(|it| it.declarators.last()).map(|it| it.name.span);
        let is_built_in = self.text(block.name.name).starts_with("gl_");
        self.members(&block.members, |checker, declared, member| {
            let (span, types) = (member.name.span, &checker.program.types);
            let (contents, inner) = (
                types.contents(member.ty),
                types.as_array(member.ty).map(|it| types.contents(it.0)),
            );
            match declared
                .storage_word
                .filter(|_| declared.storage != Some(kind.storage) || declared.is_legacy)
            {
                // OpenGL's drivers take it for the layout of that name.
                Some(word)
                    if declared.storage == Some(Storage::Shared) && !checker.language.is_vulkan =>
                {
                    checker
                        .context
                        .reports
                        .warn(warning(word.span, "this means nothing in a block"));
                }
                Some(word) => return checker.misplaced(word, "a member of this block"),
                None => {}
            }
            member.qualifiers =
                checker.resolve(declared, kind.flags, kind.member_site, "this member")?;
            let own = &mut member.qualifiers;
            let overridden = [Flags::INTERPOLATION, Flags::AUXILIARY]
                .into_iter()
                .filter(|&it| own.flags.intersects(it));
            own.flags |= outer.flags - overridden.collect::<Flags>();
            let differs = |key| {
                own.layout.get(key).is_some_and(|it| it != outer.layout.get(key).unwrap_or(0))
            };
            checker.ensure(
                !differs(Key::XfbBuffer) && !differs(Key::Stream),
                span,
                "a member has its block's `xfb_buffer` and `stream`",
            )?;
            own.layout.inherit(&outer.layout, &[Key::Align, Key::XfbBuffer]);
            checker.ensure(
                !contents.intersects(Contents::OPAQUE | Contents::COOPERATIVE),
                span,
                "a block's member cannot have this type",
            )?;
            let may_lack_size = match kind.storage {
                Storage::Buffer if Some(span) == last => true,
                Storage::Buffer if !checker.language.is_vulkan => {
                    !checker.language.is_since(430, 0)
                }
                _ => is_built_in || !checker.language.is_es(),
            };
            let is_sized = !inner.unwrap_or_default().contains(Contents::UNSIZED)
                && (may_lack_size || !contents.contains(Contents::UNSIZED));
            checker.ensure(is_sized, span, "this array needs a size")?;
            match kind.storage {
                Storage::In | Storage::Out if !is_built_in => {
                    checker.check_varying(kind.storage, member.ty, &member.qualifiers, span)
                }
                _ => Ok(()),
            }
        })
    }

    pub(super) fn complete_block(
        &mut self,
        id: StructId,
        mut members: Vec<Member>,
        kind: Kind,
        own: &Qualifiers,
        span: Span,
    ) -> Result {
        if matches!(kind.storage, Storage::In | Storage::Out) {
            self.locate_members(&mut members, own, span)?;
            self.capture_members(&mut members, own, span)?;
        }
        let types = &mut self.program.types;
        types.set_members(id, members);
        (types[id].is_block, types[id].qualifiers) = (true, own.clone());
        self.check_size(id, span)?;
        Rules::of(&own.layout).map_or(Ok(()), |rules| self.check_offsets(id, rules))?;
        if kind.storage == Storage::Buffer
            && own.layout.get(Key::Packing) >= Some(Packing::Shared as u32)
        {
            self.program.types[id].qualifiers.layout.set(Key::Packing, Packing::Std430 as u32);
        }
        Ok(())
    }

    /// If any member has a location, all get one.
    fn locate_members(&mut self, members: &mut [Member], block: &Qualifiers, span: Span) -> Result {
        let has = |key| members.iter().any(|it: &Member| it.qualifiers.layout.has(key));
        if !has(Key::Location) {
            return self.ensure(
                !has(Key::Component) || block.layout.has(Key::Location),
                span,
                "`component` needs a `location`",
            );
        }
        let mut next = block.layout.get(Key::Location);
        for Member { qualifiers: Qualifiers { layout, .. }, ty, name, .. } in members {
            let Some(location) = layout.get(Key::Location).or(next) else {
                return self.refuse(
                    name.span,
                    "the block has no `location`, so all its members need one, or none",
                );
            };
            layout.set(Key::Location, location);
            next = next.map(|_| location.saturating_add(self.program.types.locations(*ty)));
        }
        Ok(())
    }

    /// If the block has an `xfb_offset`, all its members get one.
    fn capture_members(
        &mut self,
        members: &mut [Member],
        block: &Qualifiers,
        span: Span,
    ) -> Result {
        let widest = members.iter().map(|it| it.ty).max_by_key(|&ty| self.capture_alignment(ty));
        self.check_capture(
            self.program.types.innermost(widest.unwrap_or(Type::FLOAT)),
            block,
            span,
        )?;
        let mut next = block.layout.get(Key::XfbOffset);
        for Member { qualifiers, ty, name, .. } in members {
            if let Some(free) = next {
                let offset = qualifiers
                    .layout
                    .get(Key::XfbOffset)
                    .unwrap_or(free.next_multiple_of(self.capture_alignment(*ty)));
                qualifiers.layout.set(Key::XfbOffset, offset);
                next = Some(
                    (u64::from(offset) + self.program.types.size(*ty, Rules::TIGHT))
                        .min(i32::MAX as u64) as u32,
                );
            }
            self.check_capture(*ty, qualifiers, name.span)?;
        }
        Ok(())
    }

    fn check_offsets(&mut self, id: StructId, rules: Rules) -> Result {
        let types = &self.program.types;
        let is_defined =
            types[id].qualifiers.layout.get(Key::Packing) < Some(Packing::Shared as u32);
        let mut extents: Vec<_> = types.extents(id, rules).zip(&types[id].members).collect();
        if self.language.is_vulkan {
            extents.sort_by_key(|&((start, _), _)| start);
        }
        let mut free = 0;
        for ((start, end), member) in extents {
            let [offset, align] = [Key::Offset, Key::Align]
                .map(|key| member.qualifiers.layout.get(key).map(u64::from));
            let (span, alignment) =
                (member.name.span, types.alignment(member.ty, rules.within(member)));
            let report = if !is_defined && offset.or(align).is_some() {
                error(span, "`offset` and `align` need `std140` or `std430`")
            } else if !align.is_none_or(u64::is_power_of_two) {
                error(span, "an alignment must be a power of two")
            } else if offset.is_some_and(|offset| offset % alignment != 0)
                && !self.is_relaxed_vector(member.ty, start, end)
            {
                error(span, format!("this member's offset must be a multiple of {alignment}"))
            } else if offset.unwrap_or(start) < free {
                error(span, format!("this member starts before byte {free}, where another ends"))
            } else if end > u32::MAX.into() {
                unsupported(span, "a block of over 4 GB")
            } else {
                free = end;
                continue;
            };
            return self.fail(report);
        }
        Ok(())
    }

    /// Vulkan lets a vector lie anywhere that its components may, within one aligned 16 bytes.
    fn is_relaxed_vector(&self, ty: Type, start: u64, end: u64) -> bool {
        let is_aligned = start.is_multiple_of(self.program.types.alignment(ty, Rules::TIGHT));
        self.language.is_vulkan
            && ty.numeric().is_some_and(|it| !it.is_matrix())
            && is_aligned
            && start / 16 == (end - 1) / 16
    }

    /// The variable of a block.
    pub(super) fn instance(
        &mut self,
        block: &ast::Block,
        id: StructId,
        storage: Storage,
        qualifiers: Qualifiers,
    ) -> Result<Variable> {
        let unnamed = Identifier { span: block.name.span, ..Identifier::default() };
        let (name, sizes) =
            block.instance.as_ref().map_or((unnamed, &[][..]), |it| (it.name, &it.sizes));
        if block.instance.is_some() {
            self.require(since(150, 300), name.span, "a block's instance name")?;
        }
        let variable = Variable {
            qualifiers,
            ..Variable::new(name, self.with_sizes(Type::Struct(id), sizes)?, storage)
        };
        let (element, layout) = (self.element_of(&variable)?, &variable.qualifiers.layout);
        let has_located_members =
            self.program.types[id].members.iter().any(|it| it.qualifiers.layout.has(Key::Location));
        let may_lack_size = !self.language.is_es()
            || variable.is_arrayed(self.shader.stage)
            || self.allows(features::NON_UNIFORM);
        let lacks_size = |(index, size): (usize, &ast::ArraySize)| {
            size.length.is_none() && (index > 0 || !may_lack_size)
        };
        let faults = [
            (
                element.is_array()
                    && (layout.has(Key::PushConstant) || layout.has(Key::ShaderRecord)),
                "this block cannot be an array",
            ),
            (
                element.is_array() && has_located_members,
                "the members of an array of blocks cannot have locations",
            ),
            (sizes.iter().enumerate().any(lacks_size), "this array needs a size"),
            (sizes.len() > 1 && self.language.is_es(), "there are no arrays of arrays of blocks"),
        ];
        faults
            .into_iter()
            .try_for_each(|(is_wrong, why)| self.ensure(!is_wrong, name.span, why))?;
        Ok(variable)
    }

    /// The block that a reference of this name points to, which need not have members yet.
    fn reference_type(&mut self, name: Identifier) -> Result<StructId> {
        if let Some(Symbol::Type(Type::Reference(id))) = self.scopes.get(name.name) {
            return Ok(id);
        }
        let id = self.program.types.structure(name.name, Vec::new());
        self.declare(name, Symbol::Type(Type::Reference(id))).map(|()| id)
    }

    /// `layout(buffer_reference) buffer Node;`
    pub(super) fn forward_reference(&mut self, declared: &Declared, name: Identifier) -> Result {
        let layout =
            self.resolve(declared, Flags::MEMORY, Sites::BUFFER_BLOCK, "this block")?.layout;
        self.ensure(
            layout.has(Key::BufferReference),
            name.span,
            "only a `buffer_reference` can be declared before its members",
        )?;
        self.reference_type(name).map(drop)
    }
}
