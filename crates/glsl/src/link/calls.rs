//! The graph of calls.

use cranelift_entity::SecondaryMap;

use crate::Context;
use crate::diagnostic::{Result, error, unsupported};
use crate::program::{Function, FunctionId, Program, Shader};
use crate::source::Span;

#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    #[default]
    New,
    Open,
    Done,
}

/// Walks all that some calls lead to, and gives the first call of a function that has no body.
fn walk(
    context: &mut Context,
    program: &Program,
    roots: &[(FunctionId, Span)],
) -> Result<Option<(FunctionId, Span)>> {
    let (mut visits, mut undefined) = (SecondaryMap::<FunctionId, Visit>::new(), None);
    let mut stack = vec![(None, roots.iter())];
    while let Some((caller, calls)) = stack.last_mut() {
        let Some(&(callee, span)) = calls.next() else {
            caller.iter().for_each(|&caller| visits[caller] = Visit::Done);
            stack.pop();
            continue;
        };
        match (visits[callee], &program.functions[callee].body) {
            (Visit::Open, _) => {
                let name = &context.names[program.functions[callee].name.name];
                return Err(context
                    .reports
                    .add(error(span, format!("this call makes `{name}` recursive"))));
            }
            (Visit::New, Some(body)) => {
                visits[callee] = Visit::Open;
                stack.push((Some(callee), body.calls.iter()));
            }
            (Visit::New, None) => undefined = undefined.or(Some((callee, span))),
            (Visit::Done, _) => {}
        }
    }
    Ok(undefined)
}

pub fn check_recursion(context: &mut Context, program: &Program, shader: &Shader) -> Result {
    let all: Vec<_> = shader.functions.iter().map(|&id| (id, shader.start)).collect();
    walk(context, program, &all).map(drop)
}

/// Also checks that all which it calls is there.
pub fn find_main(context: &mut Context, program: &Program, shader: &Shader) -> Result<FunctionId> {
    let is_main = |&&id: &&FunctionId| {
        &context.names[program.functions[id].name.name] == "main"
            && program.functions[id].body.is_some()
    };
    let Some(&main) = shader.functions.iter().find(is_main) else {
        return Err(context.reports.add(error(shader.start, "the shader has no function `main`")));
    };
    let roots = [&shader.prologue_calls[..], &[(main, shader.start)]].concat();
    let Some((function, span)) = walk(context, program, &roots)? else { return Ok(main) };
    let name = program.functions[function].name;
    let is_elsewhere = |it: &Function| {
        it.name.name == name.name
            && it.body.is_some()
            && context.sources.file_of(it.name.span.start).base
                != context.sources.file_of(span.start).base
    };
    let report = match shader.functions.iter().any(|&id| is_elsewhere(&program.functions[id])) {
        true => unsupported(span, "linking a call to another file's function of other types"),
        false => error(span, format!("`{}` has no body", &context.names[name.name])),
    };
    Err(context.reports.add(report.note(name.span, "it is declared here")))
}
