//! Gives a binding to each resource that lacks one.
//!
//! OpenGL numbers each kind of resource apart. For realgar they all go into one descriptor set, so
//! a resource keeps its number only if it is the first to ask for it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Result, error};
use crate::program::{Contents, Key, Program, Shader, Storage, Variable, VariableId};
use crate::{Context, Dialect};

pub fn needs_binding(program: &Program, variable: &Variable) -> bool {
    let layout = &variable.qualifiers.layout;
    matches!(variable.storage, Storage::Uniform | Storage::Buffer)
        && program.types.has(variable.ty, Contents::BLOCK | Contents::DESCRIPTOR)
        && !layout.has(Key::PushConstant)
        && !layout.has(Key::ShaderRecord)
}

pub fn assign(context: &mut Context, program: &mut Program, shaders: &[Shader]) -> Result {
    let globals = shaders.iter().flat_map(|shader| shader.globals.iter().copied());
    let mut resources: Vec<VariableId> =
        globals.filter(|&id| needs_binding(program, &program.variables[id])).collect();
    resources.sort_by_key(|&id| !program.variables[id].qualifiers.layout.has(Key::Binding));
    let is_opengl = context.options.dialect == Dialect::OpenGl;
    let renumbers = is_opengl && context.options.gathers_uniforms();
    let (mut taken, mut by_name) = (BTreeSet::new(), FxHashMap::default());
    let mut lowest_free: FxHashMap<u32, u32> = FxHashMap::default();
    for id in resources {
        let variable = &program.variables[id];
        let (name, layout) = (program.link_name(variable), &variable.qualifiers.layout);
        let (set, given) = (layout.get(Key::Set).unwrap_or(0), layout.get(Key::Binding));
        if given.is_none()
            && !(is_opengl || context.options.auto_bindings || variable.is_predeclared)
        {
            let help = "add `layout(binding = N)`, or use `-fauto-bind-uniforms`".to_string();
            context.reports.add(
                error(variable.name.span, format!("`{}` has no binding", &context.names[name]))
                    .help(help),
            );
        }
        let key = (name, variable.storage == Storage::Buffer, set);
        let binding = match (given, by_name.get(&key)) {
            (Some(given), _) if !renumbers => given,
            (_, Some(&earlier)) => earlier,
            (Some(given), None) if !taken.contains(&(set, given)) => given,
            _ => {
                let next = lowest_free.entry(set).or_default();
                while taken.contains(&(set, *next)) {
                    *next += 1;
                }
                *next
            }
        };
        taken.insert((set, binding));
        by_name.insert(key, binding);
        let variable = &mut program.variables[id];
        variable.unit = variable.unit.or(given.filter(|_| !variable.is_predeclared));
        variable.qualifiers.layout.set(Key::Binding, binding);
    }
    context.reports.outcome()
}
