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
use crate::language::{Stage, Stages};
use crate::program::{Key, Length, Program, Rules, Shader, Storage, Type, Types};

pub fn link(context: &mut Context, program: &mut Program, shaders: &mut [Shader]) -> Result {
    for shader in &mut *shaders {
        shader.main = Some(calls::find_main(context, program, shader)?);
        check_layouts(context, shader);
        size_arrays(program, shader);
        settle_strides(program, shader);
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
        let mut members = types[block].members.clone();
        let fixed = members.len() - usize::from(variables[id].storage == Storage::Buffer);
        for member in &mut members[..fixed] {
            member.ty = sized(types, member.ty, member.least_length);
        }
        types.set_members(block, members);
    }
}

/// A buffer of transform feedback that has no stride gets the least that holds its outputs.
fn settle_strides(program: &Program, shader: &mut Shader) {
    let (types, mut needed) =
        (&program.types, std::collections::BTreeMap::<u32, (u64, u64)>::new());
    for variable in shader.globals.iter().map(|&id| &program.variables[id]) {
        let parts = match program.block_of(variable) {
            Some(id) => types[id].members.iter().map(|it| (it.ty, &it.qualifiers.layout)).collect(),
            None => vec![(variable.ty, &variable.qualifiers.layout)],
        };
        for (ty, layout) in parts {
            let Some(offset) = layout.get(Key::XfbOffset) else { continue };
            let (end, alignment) =
                needed.entry(layout.get(Key::XfbBuffer).unwrap_or(0)).or_default();
            *end = (u64::from(offset) + types.size(ty, Rules::TIGHT)).max(*end);
            *alignment = types.alignment(ty, Rules::TIGHT).max(*alignment);
        }
    }
    for (buffer, (end, alignment)) in needed {
        shader.feedback_strides.entry(buffer).or_insert(end.next_multiple_of(alignment) as u32);
    }
}
