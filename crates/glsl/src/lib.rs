//! Compiles GLSL to SPIR-V. Internal to realgar: no stable interface.
//!
//! | Step | Makes | From |
//! |---|---|---|
//! | [`preprocess`] | tokens | files |
//! | [`syntax`] | a syntax tree | tokens |
//! | [`check`] | a typed [`program`], its constants [`fold`]ed | the trees of a stage |
//! | [`link`] | the sizes, bindings and locations that were left open | all stages |
//! | [`write`] | SPIR-V | a stage |
//!
//! What a version or an extension brings is data, in [`language`] and [`builtins`].

mod builtins;
mod check;
mod diagnostic;
mod fold;
mod language;
mod link;
mod names;
mod options;
mod preprocess;
mod program;
mod source;
mod syntax;
mod write;

use std::path::{Path, PathBuf};

pub use self::diagnostic::{Diagnostic, Severity};
use self::diagnostic::{Reports, Result, error};
pub use self::language::Stage;
pub use self::link::{Reflection, Resource, ResourceKind, Uniform};
use self::names::Names;
pub use self::options::{Consumer, Dialect, Options};
pub use self::program::Scalar;
use self::program::{Program, Shader};
use self::source::Sources;

/// One file.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// For messages, and to find what it includes.
    pub path: &'a Path,
    /// UTF-8, or UTF-16 with a byte-order mark.
    pub bytes: &'a [u8],
    /// Unless a `#pragma shader_stage` says. By default the path's suffix decides.
    pub stage: Option<Stage>,
}

#[derive(Clone, Debug)]
pub struct Outcome<T> {
    /// `None` if there are errors.
    pub result: Option<T>,
    /// The errors, then the warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that were included, in order.
    pub includes: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    pub stage: Stage,
    /// The bytes of the SPIR-V.
    pub spirv: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Linked {
    /// In the order of the pipeline.
    pub modules: Vec<Module>,
    pub reflection: Reflection,
}

/// The text after preprocessing.
pub fn preprocess(input: Input, options: &Options) -> Outcome<String> {
    run(options, |context| {
        let preprocessed = preprocess::preprocess(context, &input)?;
        Ok(preprocess::to_text(context, &preprocessed))
    })
}

/// Finds the errors of one file. In OpenGL's dialect it may be only a part of a shader.
pub fn check(input: Input, options: &Options) -> Outcome<()> {
    run(options, |context| match options.dialect {
        Dialect::Vulkan => build(context, &[input]).map(drop),
        Dialect::OpenGl => {
            let (program, shaders) = read(context, &[input])?;
            link::check_recursion(context, &program, &shaders[0])
        }
    })
}

pub fn compile(input: Input, options: &Options) -> Outcome<Module> {
    run(options, |context| Ok(build(context, &[input])?.2.swap_remove(0)))
}

/// Compiles a program. A stage may have several files, and stages are matched by name.
pub fn link(inputs: &[Input], options: &Options) -> Outcome<Linked> {
    run(options, |context| {
        let (program, shaders, modules) = build(context, inputs)?;
        Ok(Linked { modules, reflection: link::reflect(&context.names, &program, &shaders) })
    })
}

/// What every step has at hand.
struct Context<'a> {
    options: &'a Options,
    sources: Sources,
    names: Names,
    reports: Reports,
    includes: Vec<PathBuf>,
}

fn run<T>(options: &Options, steps: impl FnOnce(&mut Context) -> Result<T>) -> Outcome<T> {
    let mut context = Context {
        options,
        sources: Sources::default(),
        names: Names::default(),
        reports: Reports::new(options.denies_warnings),
        includes: Vec::new(),
    };
    let result = steps(&mut context).ok().filter(|_| context.reports.outcome().is_ok());
    let Context { sources, reports, includes, .. } = context;
    Outcome { result, diagnostics: reports.render(&sources), includes }
}

fn read(context: &mut Context, inputs: &[Input]) -> Result<(Program, Vec<Shader>)> {
    let (mut program, mut shaders) = (Program::default(), Vec::<Shader>::new());
    for input in inputs {
        let start = source::Span { start: context.sources.size(), end: context.sources.size() };
        let preprocessed = preprocess::preprocess(context, input)?;
        let Some(stage) = preprocessed.pragmas.stage else {
            let help = "name the file like `x.comp` or `x.frag.glsl`, or use `-fshader-stage`";
            let report = error(start, "the shader's stage is not known").help(help.to_string());
            return Err(context.reports.add(report));
        };
        let declarations = syntax::parse(context, &preprocessed)?;
        let language = preprocessed.languages[preprocessed.languages.len() - 1].1;
        let index = shaders.partition_point(|shader| shader.stage < stage);
        if shaders.get(index).is_none_or(|shader| shader.stage != stage) {
            shaders.insert(index, Shader::new(stage, language, start));
        }
        (shaders[index].language, shaders[index].start) = (language, start);
        let (pragmas, tokens) = (preprocessed.pragmas, preprocessed.tokens.len());
        drop(preprocessed);
        // Few tokens make more than one node, and growing would copy them all.
        program.nodes.reserve(tokens);
        check::check(context, &mut program, &mut shaders[index], declarations, pragmas)?;
    }
    Ok((program, shaders))
}

fn build(context: &mut Context, inputs: &[Input]) -> Result<(Program, Vec<Shader>, Vec<Module>)> {
    let (mut program, mut shaders) = read(context, inputs)?;
    link::link(context, &mut program, &mut shaders)?;
    let write = |shader: &Shader| {
        Ok(Module { stage: shader.stage, spirv: write::write(context, &program, shader)? })
    };
    let modules = shaders.iter().map(write).collect::<Result<_>>()?;
    Ok((program, shaders, modules))
}
