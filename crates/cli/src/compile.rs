//! `realgar compile`.

mod depfile;
mod graph;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use realgar::{Compiled, Compiler, PipelineState};
use realgar_ir::Shader;

use crate::files::{self, Failure, STANDARD};
use crate::glsl::Source;
use crate::settings::Settings;
use crate::{Outcome, conflict};

const PASSES: [&str; 9] =
    ["read", "promote", "narrow", "simplify", "shuffles", "clip", "link", "lower", "memory"];

const LOWERED: [&str; 2] = ["lower", "memory"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    /// An ELF code object (.o)
    Object,
    /// Assembly text (.s)
    Asm,
    /// realgar's IR (.rir)
    Ir,
    /// The SPIR-V of GLSL, for any driver (.spv)
    Spirv,
    /// The control-flow graph of the machine code, for Graphviz (.dot)
    Dot,
}

#[derive(Args)]
pub struct Arguments {
    /// GLSL, SPIR-V, SPIR-V assembly (.spvasm) or IR text; `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// Where to write; `-` for standard output [default: the input's name with a new suffix]
    #[arg(short, value_name = "FILE", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// The folder to write in [default: the current one]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Compiles the inputs as one pipeline: vertex and then fragment, or ray-tracing shaders
    #[arg(long, conflicts_with_all = ["output", "preprocess", "dependencies"])]
    link: bool,
    /// JSON that gives the pipeline's descriptors, vertex formats, targets and so on
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// The same as `--emit asm`
    #[arg(short = 'S', conflicts_with = "emit")]
    assembly: bool,
    /// What to write [default: object]
    #[arg(long)]
    emit: Option<Emit>,
    /// With `--emit ir`: the IR after the last run of this pass [default: the last before
    /// `lower`, which is also the last whose IR can be compiled again]
    #[arg(long, value_name = "PASS")]
    #[arg(value_parser = PASSES)]
    after: Option<String>,
    /// With -S: gives each instruction's live VGPRs and SGPRs, and what they hold at the peak
    #[arg(long)]
    live: bool,
    /// Only preprocesses GLSL, to standard output unless there is -o
    #[arg(short = 'E', conflicts_with_all = ["emit", "assembly", "out_dir"])]
    preprocess: bool,
    /// -M: writes only a rule for make, to standard output unless there is -o
    #[arg(long, conflicts_with_all = ["preprocess", "out_dir", "depfile"])]
    dependencies: bool,
    /// -MD: also writes that rule, to the output's name with `.d` added
    #[arg(long)]
    depfile: bool,
    /// -MF: where to write the rule instead
    #[arg(long, value_name = "FILE")]
    depfile_path: Option<PathBuf>,
    /// -MP: also writes an empty rule for each header, so that make copes when one is deleted
    #[arg(long)]
    depfile_phony: bool,
    /// -MT: the rule's target [default: the output]
    #[arg(long, value_name = "TEXT")]
    depfile_target: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

/// An input, and where its result goes.
type Job<'a> = (&'a PathBuf, PathBuf);

fn read_state(path: &Path) -> Result<PipelineState, Failure> {
    serde_json::from_str(&files::read_text(path)?).map_err(|error| Failure::new(path, error))
}

pub fn main(arguments: &Arguments) -> Outcome {
    let jobs: Vec<Job> =
        arguments.inputs.iter().map(|input| (input, arguments.output_of(input))).collect();
    let mut seen = BTreeSet::new();
    let depfiles = jobs.iter().filter_map(|_| arguments.depfile_path.as_ref());
    let is_text = arguments.preprocess || arguments.dependencies;
    let mut outputs =
        jobs.iter().map(|job| &job.1).chain(depfiles).filter(|it| !is_text || *it != STANDARD);
    if let Some(twice) = outputs.find(|&output| !seen.insert(output)) {
        conflict(&format!("several inputs would be written to {}", twice.display()));
    }
    if arguments.emit() == Emit::Spirv && (arguments.link || arguments.state.is_some()) {
        conflict("--link and --state shape machine code, and cannot be used with --emit spirv");
    }
    if arguments.emit() != Emit::Ir && arguments.after.is_some() {
        conflict("--after needs --emit ir");
    }
    if arguments.emit() != Emit::Asm && arguments.live {
        conflict("--live needs -S");
    }
    if let Some(folder) = &arguments.out_dir {
        std::fs::create_dir_all(folder).map_err(|error| Failure::new(folder, error))?;
    }
    let state = arguments.state.as_deref().map(read_state).transpose()?.unwrap_or_default();
    let pipelines: Vec<&[Job]> = jobs.chunks(if arguments.link { jobs.len() } else { 1 }).collect();
    let outcomes = arguments
        .settings
        .for_each(&pipelines, |compiler, jobs| arguments.compile(compiler, jobs, &state));
    Ok(files::report_all(outcomes.iter().map(|outcome| outcome.as_ref().err())))
}

impl Arguments {
    fn emit(&self) -> Emit {
        self.emit.unwrap_or(if self.assembly { Emit::Asm } else { Emit::Object })
    }

    /// In the current folder. GLSL keeps its stage, so that `a.vert` and `a.frag` differ.
    fn name_for(&self, input: &Path) -> PathBuf {
        let name = Path::new(input.file_name().unwrap_or_default());
        let suffix = match self.emit() {
            Emit::Object => "o",
            Emit::Asm => "s",
            Emit::Ir => "rir",
            Emit::Spirv => "spv",
            Emit::Dot => "dot",
        };
        match realgar::Stage::of_path(name).is_some() && !files::has_suffix(name, "glsl") {
            true => name.with_added_extension(suffix),
            false => name.with_extension(suffix),
        }
    }

    fn output_of(&self, input: &Path) -> PathBuf {
        let usual = || match input == STANDARD || self.preprocess || self.dependencies {
            true => STANDARD.into(),
            false => self.out_dir.clone().unwrap_or_default().join(self.name_for(input)),
        };
        self.output.clone().unwrap_or_else(usual)
    }

    /// The module, or the preprocessed text; and the files that it includes.
    fn source(&self, input: &Path, output: &Path) -> Result<(Vec<u8>, Vec<PathBuf>), Failure> {
        files::keep_input(input, output)?;
        self.depfile_path.iter().try_for_each(|path| files::keep_input(input, path))?;
        let (settings, is_text) = (&self.settings.glsl, self.preprocess || self.dependencies);
        match settings.read(input)? {
            Source::Glsl(mut glsl, text) => {
                glsl.portable = self.emit() == Emit::Spirv;
                let outcome = if is_text { glsl.preprocess(&text) } else { glsl.to_spirv(&text) };
                settings.finish(input, outcome).map(|it| (it.bytes, it.includes))
            }
            _ if self.preprocess => Err(Failure::new(input, "only GLSL is preprocessed")),
            Source::Module(module) => Ok((module, Vec::new())),
        }
    }

    fn compile(
        &self,
        compiler: &mut Compiler,
        jobs: &[Job],
        state: &PipelineState,
    ) -> Result<(), Failure> {
        let sources = jobs.iter().map(|(input, output)| self.source(input, output));
        let (mut contents, includes): (Vec<_>, Vec<_>) = sources.collect::<Result<_, _>>()?;
        if !self.preprocess && !self.dependencies {
            contents = self.translate(compiler, jobs, contents, state)?;
        }
        for (((input, output), bytes), includes) in jobs.iter().zip(contents).zip(includes) {
            let made = if self.dependencies || output == STANDARD {
                &self.name_for(input)
            } else {
                output
            };
            let target = self.depfile_target.clone().unwrap_or_else(|| depfile::escaped(made));
            let rule = depfile::rule(&target, input, &includes, self.depfile_phony);
            if self.dependencies {
                return files::write(self.depfile_path.as_ref().unwrap_or(output), rule.as_bytes());
            }
            files::write(output, &bytes)?;
            let depfile =
                self.depfile_path.clone().or(self.depfile.then(|| made.with_added_extension("d")));
            depfile.map_or(Ok(()), |path| files::write(&path, rule.as_bytes()))?;
        }
        Ok(())
    }

    fn translate(
        &self,
        compiler: &mut Compiler,
        jobs: &[Job],
        modules: Vec<Vec<u8>>,
        state: &PipelineState,
    ) -> Result<Vec<Vec<u8>>, Failure> {
        if self.emit() == Emit::Spirv {
            return match modules.iter().position(|module| !realgar_spirv::is_spirv(module)) {
                Some(index) => Err(Failure::new(jobs[index].0, "the IR cannot become SPIR-V")),
                None => Ok(modules),
            };
        }
        let (mut options, mut kept) = (self.settings.options(), vec![None; jobs.len()]);
        options.debug |= self.live || self.emit() == Emit::Dot;
        let after = self.after.as_deref();
        let is_wanted = |pass| after.map_or(!LOWERED.contains(&pass), |after| after == pass);
        let shaders: Vec<_> = modules.iter().map(|module| (&module[..], &options)).collect();
        let keep = &mut |index: usize, pass, shader: &Shader| {
            if self.emit() == Emit::Ir && is_wanted(pass) {
                kept[index] = Some(shader.clone());
            }
        };
        let compiled = compiler.compile_pipeline_observed(&shaders, state, keep);
        let compiled = compiled.map_err(|error| {
            let culprit = error.shader().map(|index| jobs[index].0).or(self.state.as_ref());
            Failure::of_compile(culprit.unwrap_or(jobs[0].0), &error)
        })?;
        let content = |((compiled, ir), job): ((&Compiled, Option<Shader>), &Job)| {
            let absent = || Failure::new(job.0, "the pass did not run on this shader");
            Ok(match self.emit() {
                Emit::Asm => compiled.listing().assembly(self.live).into(),
                Emit::Dot => graph::dot(compiled.entry(), &compiled.listing()).into(),
                Emit::Ir => ir.ok_or_else(absent)?.to_string().into(),
                _ => compiled.object(),
            })
        };
        compiled.iter().zip(kept).zip(jobs).map(content).collect()
    }
}
