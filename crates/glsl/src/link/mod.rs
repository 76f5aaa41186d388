//! The linker: checks that each stage is whole, and settles what its files left open.

mod bindings;
mod calls;
mod gather;
mod locations;
mod reflection;

use spirv::ExecutionMode as Mode;

pub use self::calls::check_recursion;
pub use self::reflection::{Reflection, Resource, ResourceKind, Uniform, reflect};
use crate::Context;
use crate::diagnostic::{Result, error};
use crate::language::{Extension, Stage, Stages};
use crate::program::{Key, Length, Program, Rules, Shader, Storage, Type, Types};

pub fn link(context: &mut Context, program: &mut Program, shaders: &mut [Shader]) -> Result {
    for shader in &mut *shaders {
        shader.main = Some(calls::find_main(context, program, shader)?);
        check_recursion(context, program, shader)?;
        check_layouts(context, shader);
        check_shared(context, program, shader);
        size_arrays(program, shader);
        settle_strides(context, program, shader);
        if shader.stage.is_in(Stages::WORKGROUP) {
            shader.workgroup_size(program);
        }
    }
    if context.options.gathers_uniforms() {
        gather::gather(context, program, shaders)?;
    }
    bindings::assign(context, program, shaders)?;
    locations::assign(context, program, shaders)?;
    context.reports.outcome()
}

fn check_layouts(context: &mut Context, shader: &Shader) {
    let input = (shader.input.has(Key::Primitive), "layout(triangles) in");
    let output = |example| (shader.output.has(Key::Primitive), example);
    let count = |mode, example| (shader.output.has(Key::Count(mode)), example);
    let vertices = count(Mode::OutputVertices, "layout(max_vertices = 3) out");
    let primitives = count(Mode::OutputPrimitivesEXT, "layout(max_primitives = 1) out");
    let needed: &[(bool, &str)] = match shader.stage {
        Stage::TessellationControl => &[count(Mode::OutputVertices, "layout(vertices = 3) out")],
        Stage::TessellationEvaluation => &[input],
        Stage::Geometry => &[input, output("layout(triangle_strip) out"), vertices],
        Stage::Mesh => &[output("layout(triangles) out"), vertices, primitives],
        _ => &[],
    };
    if let Some((_, example)) = needed.iter().find(|(is_there, _)| !is_there) {
        let message = format!("a {} shader needs a declaration like `{example};`", shader.stage);
        context.reports.add(error(shader.start, message));
    }
}

/// An array with no size gets the least that its indices need, unless it has one only at run time.
fn size_arrays(program: &mut Program, shader: &Shader) {
    let sized = |types: &mut Types, ty: Type, least: u32| match types.as_array(ty) {
        Some((element, Length::Unsized)) if least != u32::MAX => {
            types.array(element, Length::Fixed(least.max(1)))
        }
        _ => ty,
    };
    let Program { types, variables, .. } = program;
    for variable in variables.values_mut() {
        variable.ty = sized(types, variable.ty, variable.least_length);
    }
    for &id in &shader.globals {
        let Type::Struct(block) = types.innermost(variables[id].ty) else { continue };
        if !types[block].is_block {
            continue;
        }
        let mut members = types[block].members.clone();
        let may_be_open = match variables[id].storage {
            Storage::Uniform => shader.language.has(Extension::EXT_uniform_buffer_unsized_array),
            storage => storage == Storage::Buffer,
        };
        let fixed = members.len() - usize::from(may_be_open);
        for member in &mut members[..fixed] {
            member.ty = sized(types, member.ty, member.least_length);
        }
        types.set_members(block, members);
    }
}

/// Shared blocks lie over one another, which leaves no room for anything else.
fn check_shared(context: &mut Context, program: &Program, shader: &Shader) {
    let globals = shader.globals.iter().map(|&id| &program.variables[id]);
    let (blocks, plain): (Vec<_>, Vec<_>) = globals
        .filter(|it| it.storage == Storage::Shared)
        .partition(|it| program.block_of(it).is_some());
    if let Some((block, plain)) = blocks.first().zip(plain.first()) {
        let report =
            error(plain.name.span, "a shader with a shared block has no other shared variables");
        context.reports.add(report.note(block.name.span, "this is the block"));
    }
}

/// A buffer of transform feedback that has no stride gets the least that holds its outputs.
fn settle_strides(context: &mut Context, program: &Program, shader: &mut Shader) {
    let (types, mut captured) = (&program.types, Vec::new());
    for variable in shader.globals.iter().map(|&id| &program.variables[id]) {
        let parts = match program.block_of(variable) {
            Some(id) => types[id]
                .members
                .iter()
                .map(|it| (it.ty, &it.qualifiers.layout, it.name.span))
                .collect(),
            None => vec![(variable.ty, &variable.qualifiers.layout, variable.name.span)],
        };
        for (ty, layout, span) in parts {
            let buffer = layout.get(Key::XfbBuffer).unwrap_or(0);
            captured.extend(
                layout.get(Key::XfbOffset).map(|offset| (buffer, u64::from(offset), ty, span)),
            );
        }
    }
    captured.sort_by_key(|&(buffer, offset, ..)| (buffer, offset));
    for outputs in captured.chunk_by(|one, other| one.0 == other.0) {
        let (mut end, mut alignment) = (0, 1);
        let stride = shader.feedback_strides.get(&outputs[0].0).map_or(u64::MAX, |&it| it.into());
        for &(_, offset, ty, span) in outputs {
            let overlaps = offset < end;
            (end, alignment) = (
                offset + types.size(ty, Rules::TIGHT),
                types.alignment(ty, Rules::TIGHT).max(alignment),
            );
            if overlaps || end > stride {
                context
                    .reports
                    .add(error(span, "this output overlaps another, or passes its `xfb_stride`"));
            }
        }
        shader
            .feedback_strides
            .entry(outputs[0].0)
            .or_insert(end.next_multiple_of(alignment) as u32);
    }
}
