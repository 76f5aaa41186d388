//! Gives locations to the inputs and outputs that lack them, matching stages by name.

use std::collections::BTreeMap;

use crate::builtins::limits;
use crate::diagnostic::{Result, error, unsupported};
use crate::language::Stage;
use crate::program::{Contents, Key, Layout, Program, Shader, Storage, Type, Variable, VariableId};
use crate::source::Span;
use crate::{Context, Dialect};

/// An input or an output, with its type for one vertex.
#[derive(Clone, Copy)]
struct Varying {
    id: VariableId,
    ty: Type,
}

/// For each location and index, a mask of the components in use, and who uses them.
type Usage = BTreeMap<(u32, u32), (u8, Span)>;

struct Linker<'a, 'b> {
    context: &'a mut Context<'b>,
    program: &'a mut Program,
}

pub fn assign(context: &mut Context, program: &mut Program, shaders: &[Shader]) -> Result {
    let mut linker = Linker { context, program };
    for index in 0..=shaders.len() {
        let (producer, consumer) =
            (index.checked_sub(1).map(|it| &shaders[it]), shaders.get(index));
        let outputs = producer.map(|it| linker.varyings(it, Storage::Out)).unwrap_or_default();
        let inputs = consumer.map(|it| linker.varyings(it, Storage::In)).unwrap_or_default();
        let may_alias = consumer.is_some_and(|it| {
            it.stage == Stage::Vertex && !it.language.is_vulkan && !it.language.is_es()
        });
        let mut usage = linker.usage(&outputs, false)?;
        usage.append(&mut linker.usage(&inputs, may_alias)?);
        linker.connect(&outputs, &inputs, producer.is_some(), &mut usage)?;
    }
    if !linker.context.options.gathers_uniforms() {
        shaders.iter().try_for_each(|shader| linker.locate_uniforms(shader))?;
    }
    Ok(())
}

impl Linker<'_, '_> {
    fn varyings(&mut self, shader: &Shader, storage: Storage) -> Vec<Varying> {
        let mut varyings = Vec::new();
        for &id in &shader.globals {
            let (variable, types) = (&mut self.program.variables[id], &self.program.types);
            let is_built_in = variable.built_in.is_some()
                || variable.is_predeclared && types.has(variable.ty, Contents::BLOCK)
                || variable
                    .qualifiers
                    .decorations
                    .iter()
                    .any(|it| it.number == spirv::Decoration::BuiltIn as u32);
            if variable.storage == storage && !is_built_in {
                if variable.is_predeclared
                    && (shader.stage, storage) == (Stage::Fragment, Storage::Out)
                {
                    variable.qualifiers.layout.set(Key::Location, 0);
                }
                let ty = if variable.is_arrayed(shader.stage) {
                    types.part(variable.ty, 0)
                } else {
                    variable.ty
                };
                varyings.push(Varying { id, ty });
            }
        }
        varyings
    }

    /// The members of a block if they have locations, or else the variable.
    fn parts(&self, Varying { id, ty }: Varying) -> Vec<(Type, &Layout, Span)> {
        let variable = &self.program.variables[id];
        match self.program.block_of(variable).map(|block| &self.program.types[block].members) {
            Some(members) if members[0].qualifiers.layout.has(Key::Location) => {
                members.iter().map(|it| (it.ty, &it.qualifiers.layout, it.name.span)).collect()
            }
            _ => vec![(ty, &variable.qualifiers.layout, variable.name.span)],
        }
    }

    fn location(&self, varying: Varying) -> Option<u32> {
        self.parts(varying)[0].1.get(Key::Location)
    }

    fn usage(&mut self, varyings: &[Varying], may_alias: bool) -> Result<Usage> {
        let mut usage = Usage::new();
        let parts = varyings.iter().flat_map(|&it| self.parts(it));
        let parts: Vec<_> = parts.map(|(ty, layout, span)| (ty, layout.clone(), span)).collect();
        let has_wide = parts.iter().any(|it| self.program.types.has(it.0, Contents::BITS_64));
        for (ty, layout, span) in parts {
            let Some(first) = layout.get(Key::Location) else { continue };
            let vector = self.program.types.innermost(ty).numeric().filter(|it| !it.is_matrix());
            let dwords = vector.map_or(4, |it| u32::from(it.rows) * it.scalar.bits().div_ceil(32));
            for location in first..first + self.count(ty, span)? {
                // The second location of a `dvec3` is half free.
                let count = if (location - first) % 2 == 1 && dwords > 4 {
                    dwords - 4
                } else {
                    dwords.min(4)
                };
                let mask = ((1u8 << count) - 1) << layout.get(Key::Component).unwrap_or(0);
                let (used, other) = usage
                    .entry((location, layout.get(Key::Index).unwrap_or(0)))
                    .or_insert((0, span));
                if *used & mask != 0 && may_alias && has_wide {
                    // OpenGL gives such an attribute one location, and SPIR-V two.
                    let report = unsupported(
                        span,
                        "an attribute in the location after a `dvec3` or `dvec4`",
                    );
                    return Err(self.context.reports.add(report));
                } else if *used & mask != 0 && !may_alias {
                    let report = error(span, format!("location {location} is used twice"));
                    return Err(self.context.reports.add(report.note(*other, "this has it too")));
                }
                *used |= mask;
            }
        }
        Ok(usage)
    }

    fn count(&mut self, ty: Type, span: Span) -> Result<u32> {
        match self.program.types.locations(ty) {
            count if count <= limits::LOCATIONS as u32 => Ok(count),
            _ => Err(self
                .context
                .reports
                .add(error(span, "this needs more locations than there are"))),
        }
    }

    fn connect(
        &mut self,
        outputs: &[Varying],
        inputs: &[Varying],
        has_producer: bool,
        usage: &mut Usage,
    ) -> Result {
        for &input in inputs {
            let (variable, names) = (&self.program.variables[input.id], &self.context.names);
            let wanted = match &names[self.program.link_name(variable)] {
                "gl_Color" => "gl_FrontColor",
                "gl_SecondaryColor" => "gl_FrontSecondaryColor",
                name => name,
            };
            let is_source = |it: &&Varying| {
                &names[self.program.link_name(&self.program.variables[it.id])] == wanted
            };
            let (source, span) = (outputs.iter().find(is_source).copied(), variable.name.span);
            let is_needed = has_producer && variable.is_used && !variable.is_predeclared;
            let report = match source {
                _ if self.location(input).is_some()
                    && source.is_none_or(|it| self.location(it).is_some()) =>
                {
                    continue;
                }
                None if is_needed => error(span, "the stage before has no output of this name"),
                Some(output)
                    if !variable.is_predeclared
                        && !self.program.types.are_alike(output.ty, input.ty) =>
                {
                    let other = self.program.variables[output.id].name.span;
                    error(span, "the stage before gives this another type").note(other, "here")
                }
                _ => {
                    self.locate(&[input].into_iter().chain(source).collect::<Vec<_>>(), usage)?;
                    continue;
                }
            };
            return Err(self.context.reports.add(report));
        }
        outputs.iter().try_for_each(|&output| self.locate(&[output], usage))
    }

    /// Gives some variables one location: that which any has, or else the first with room.
    fn locate(&mut self, group: &[Varying], usage: &mut Usage) -> Result {
        let (span, options) = (self.program.variables[group[0].id].name.span, self.context.options);
        let lacking: Vec<_> = group.iter().filter(|&&it| self.location(it).is_none()).collect();
        if !lacking.is_empty() && options.dialect == Dialect::Vulkan && !options.auto_locations {
            let help = "add `layout(location = N)`, or use `-fauto-map-locations`".to_string();
            let name =
                &self.context.names[self.program.link_name(&self.program.variables[group[0].id])];
            self.context.reports.add(error(span, format!("`{name}` has no location")).help(help));
        }
        let count = group.iter().try_fold(0, |most, it| Ok(self.count(it.ty, span)?.max(most)))?;
        let first = group.iter().find_map(|&it| self.location(it)).unwrap_or_else(|| {
            let first = usage.keys().fold(0, |first, &(used, _)| {
                if used < first + count { first.max(used + 1) } else { first }
            });
            usage.extend((first..first + count).map(|location| ((location, 0), (0xf, span))));
            first
        });
        if !lacking.is_empty() && first >= limits::LOCATIONS as u32 {
            return Err(self.context.reports.add(error(span, "no location is left for this")));
        }
        lacking.into_iter().for_each(|it| {
            self.program.variables[it.id].qualifiers.layout.set(Key::Location, first)
        });
        Ok(())
    }

    /// OpenGL's SPIR-V finds a loose uniform by its location, of which each element takes one.
    fn locate_uniforms(&mut self, shader: &Shader) -> Result {
        let (variables, types) = (&mut self.program.variables, &self.program.types);
        let is_loose = |it: &Variable| {
            it.storage == Storage::Uniform && !types.has(it.ty, Contents::BLOCK | Contents::COUNTER)
        };
        let loose: Vec<_> =
            shader.globals.iter().copied().filter(|&id| is_loose(&variables[id])).collect();
        let end = |it: &Variable| {
            Some(it.qualifiers.layout.get(Key::Location)?.saturating_add(types.locations(it.ty)))
        };
        let mut next = loose.iter().filter_map(|&id| end(&variables[id])).max().unwrap_or(0);
        for id in loose {
            if end(&variables[id]).is_none() {
                variables[id].qualifiers.layout.set(Key::Location, next);
                next = end(&variables[id]).unwrap_or(next);
            }
        }
        Ok(())
    }
}
