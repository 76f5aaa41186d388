//! Gathers OpenGL's loose uniforms into a block, and its atomic counters into one for each binding.
//!
//! All stages share these blocks, and a name stands for one member in all of them.

use std::collections::BTreeMap;

use crate::Context;
use crate::diagnostic::{Result, error, unsupported};
use crate::names::Identifier;
use crate::program::{
    Contents, Key, Length, Member, Packing, Program, Rules, Shader, Storage, Type, Variable,
    VariableId,
};

pub const UNIFORMS: &str = "gl_DefaultUniformBlock";
pub const COUNTERS: &str = "gl_AtomicCounterBlock_";
/// Of the variables that members become, and their names.
const MAX_SPLIT_BYTES: usize = 16 << 20;

pub fn gather(context: &mut Context, program: &mut Program, shaders: &mut [Shader]) -> Result {
    shaders.iter_mut().try_for_each(|shader| split_structures(context, program, shader))?;
    // By the counters' binding; the other uniforms have none.
    let mut groups: BTreeMap<Option<u32>, Vec<VariableId>> = BTreeMap::new();
    for &id in shaders.iter().flat_map(|shader| &shader.globals) {
        let variable = &program.variables[id];
        let (contents, innermost) =
            (program.types.contents(variable.ty), program.types.innermost(variable.ty));
        if variable.storage != Storage::Uniform
            || contents.intersects(Contents::BLOCK | Contents::INTRINSIC)
        {
            continue;
        } else if !contents.contains(Contents::DESCRIPTOR) {
            let binding = variable
                .qualifiers
                .layout
                .get(Key::Binding)
                .filter(|_| innermost == Type::AtomicCounter);
            groups.entry(binding).or_default().push(id);
        }
    }
    for (binding, mut variables) in groups {
        variables.sort_by_key(|&id| program.variables[id].qualifiers.layout.get(Key::Offset));
        let block = make_block(context, program, binding, &variables)?;
        for shader in &mut *shaders {
            let is_at_home =
                |&id: &VariableId| program.variables[id].home.is_some_and(|home| home.0 == block);
            shader.globals.extend(shader.globals.iter().any(is_at_home).then_some(block));
        }
    }
    Ok(())
}

/// A sampler cannot be in a block, so a structure that has one is taken apart.
fn split_structures(context: &mut Context, program: &mut Program, shader: &mut Shader) -> Result {
    let mut bytes = 0;
    let mut work: Vec<VariableId> = shader.globals.drain(..).rev().collect();
    while let Some(id) = work.pop() {
        let (Variable { name, ty, storage, .. }, types) =
            (program.variables[id].clone(), &mut program.types);
        let (Type::Struct(structure), true) =
            (types.innermost(ty), types.has(ty, Contents::DESCRIPTOR))
        else {
            shader.globals.push(id);
            continue;
        };
        let lengths: Vec<Length> =
            std::iter::successors(types.as_array(ty), |it| types.as_array(it.0))
                .map(|it| it.1)
                .collect();
        let own = &context.names[name.name];
        let prefix = own.to_string() + &"[]".repeat(lengths.len() - own.matches("[]").count());
        for member in types[structure].members.clone() {
            let text = format!("{prefix}.{}", &context.names[member.name.name]);
            bytes += text.len() + size_of::<Variable>();
            if bytes > MAX_SPLIT_BYTES {
                let what = format!(
                    "taking apart over {} MiB of structures with samplers",
                    MAX_SPLIT_BYTES >> 20
                );
                return Err(context.reports.add(unsupported(name.span, what)));
            }
            let name = Identifier { name: context.names.intern(&text), ..name };
            let ty = lengths.iter().rev().fold(member.ty, |ty, &length| types.array(ty, length));
            let part = program.variables.push(Variable::new(name, ty, storage));
            program.variables[id].parts.push(part);
        }
        work.extend(program.variables[id].parts.iter().rev());
    }
    Ok(())
}

fn make_block(
    context: &mut Context,
    program: &mut Program,
    binding: Option<u32>,
    variables: &[VariableId],
) -> Result<VariableId> {
    let (block, mut members) = (program.variables.next_key(), Vec::<Member>::new());
    let (mut indices, mut free) = (rustc_hash::FxHashMap::default(), 0);
    for &id in variables {
        let Variable { name, ty, ref qualifiers, .. } = program.variables[id];
        let (index, offset) = (
            *indices.entry(name.name).or_insert(members.len()),
            qualifiers.layout.get(Key::Offset),
        );
        let size = |ty| program.types.size(ty, Rules::TIGHT);
        if let Some(first) = members.get_mut(index) {
            let is_array_of_same = program
                .types
                .as_array(first.ty)
                .zip(program.types.as_array(ty))
                .is_some_and(|(a, b)| a.0 == b.0);
            if !is_array_of_same && !program.types.are_alike(first.ty, ty) {
                let report = error(name.span, "another stage gives this uniform another type");
                return Err(context.reports.add(report.note(first.name.span, "here")));
            }
            first.ty = if size(ty) > size(first.ty) { ty } else { first.ty };
        } else if offset.is_some_and(|offset| u64::from(offset) < free) {
            return Err(context.reports.add(error(name.span, "this counter overlaps another")));
        } else {
            free = offset.map_or(0, |offset| u64::from(offset) + size(ty));
            members.push(Member::new(name, ty));
            offset
                .into_iter()
                .for_each(|offset| members[index].qualifiers.layout.set(Key::Offset, offset));
        }
        program.variables[id].home = Some((block, index as u32));
    }
    let (name, storage, packing) = match binding {
        Some(binding) => (format!("{COUNTERS}{binding}"), Storage::Buffer, Packing::Std430),
        None => (UNIFORMS.into(), Storage::Uniform, Packing::Std140),
    };
    let unnamed = Identifier { span: members[0].name.span, ..Identifier::default() };
    let id = program.types.structure(context.names.intern(&name), members);
    program.types[id].is_block = true;
    program.types[id].qualifiers.layout.set(Key::Packing, packing as u32);
    Ok(program.variables.push(Variable {
        is_predeclared: true,
        unit: binding,
        ..Variable::new(unnamed, Type::Struct(id), storage)
    }))
}
