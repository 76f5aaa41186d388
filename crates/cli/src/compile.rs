//! `realgar compile`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, ValueEnum};
use realgar::Compiler;

use crate::files::{self, Failure, STANDARD};
use crate::settings::Settings;
use crate::{Command, Outcome, glsl};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    /// An ELF code object (.o)
    Object,
    /// Assembly text (.s)
    Asm,
    /// The IR that code is generated from (.rir)
    Ir,
    /// The SPIR-V of GLSL, for any driver (.spv)
    Spirv,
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
    /// The same as `--emit asm`
    #[arg(short = 'S', conflicts_with = "emit")]
    assembly: bool,
    /// What to write [default: object]
    #[arg(long)]
    emit: Option<Emit>,
    /// With `--emit ir`: the IR after the last run of this pass
    #[arg(long, value_name = "PASS", default_value = "memory")]
    #[arg(value_parser = ["read", "promote", "simplify", "lower", "memory"])]
    after: String,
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
    /// -MT: the rule's target [default: the output]
    #[arg(long, value_name = "TEXT")]
    depfile_target: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

pub fn main(arguments: &Arguments) -> Outcome {
    let jobs: Vec<(&PathBuf, PathBuf)> =
        arguments.inputs.iter().map(|input| (input, arguments.output_of(input))).collect();
    let mut seen = BTreeSet::new();
    let depfiles = jobs.iter().filter_map(|_| arguments.depfile_path.as_ref());
    let is_text = arguments.preprocess || arguments.dependencies;
    let mut outputs =
        jobs.iter().map(|job| &job.1).chain(depfiles).filter(|it| !is_text || *it != STANDARD);
    if let Some(twice) = outputs.find(|&output| !seen.insert(output)) {
        let message = format!("several inputs would be written to {}", twice.display());
        Command::command().error(ErrorKind::ArgumentConflict, message).exit();
    }
    if let Some(folder) = &arguments.out_dir {
        std::fs::create_dir_all(folder).map_err(|error| Failure::new(folder, error))?;
    }
    let outcomes = arguments
        .settings
        .for_each(&jobs, |compiler, (input, output)| arguments.compile(compiler, input, output));
    Ok(outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).map(Failure::report).count()
        == 0)
}

impl Arguments {
    fn emit(&self) -> Emit {
        self.emit.unwrap_or(if self.assembly { Emit::Asm } else { Emit::Object })
    }

    /// In the current folder. GLSL keeps its stage, so that `a.vert` and `a.frag` differ.
    fn name_for(&self, input: &Path) -> PathBuf {
        let (name, suffix) = (
            Path::new(input.file_name().unwrap_or_default()),
            ["o", "s", "rir", "spv"][self.emit() as usize],
        );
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

    fn compile(&self, compiler: &mut Compiler, input: &Path, output: &Path) -> Result<(), Failure> {
        let is_input = |path: &Path| {
            input.canonicalize().is_ok_and(|input| path.canonicalize().is_ok_and(|it| it == input))
        };
        if input != STANDARD
            && (is_input(output) || self.depfile_path.as_deref().is_some_and(is_input))
        {
            return Err(Failure::new(input, "the output would replace the input"));
        }
        let (bytes, settings) = (files::read(input)?, &self.settings.glsl);
        let is_text = self.preprocess || self.dependencies;
        let (source, includes) = match settings.of_file(input, &bytes) {
            Some(mut glsl) => {
                glsl.portable = self.emit() == Emit::Spirv;
                let outcome = if is_text { glsl.preprocess(&bytes) } else { glsl.to_spirv(&bytes) };
                settings.finish(input, outcome).map(|it| (it.bytes, it.includes))?
            }
            None if self.preprocess => {
                return Err(Failure::new(input, "only GLSL is preprocessed"));
            }
            None => (files::assembled(input, bytes)?, Vec::new()),
        };
        let made =
            if self.dependencies || output == STANDARD { &self.name_for(input) } else { output };
        let rule = glsl::rule(
            &self.depfile_target.clone().unwrap_or_else(|| glsl::escaped(made)),
            input,
            &includes,
        );
        if self.dependencies {
            return files::write(self.depfile_path.as_deref().unwrap_or(output), rule.as_bytes());
        }
        let bytes = if self.preprocess { source } else { self.translate(compiler, input, source)? };
        files::write(output, &bytes)?;
        let depfile =
            self.depfile_path.clone().or(self.depfile.then(|| made.with_added_extension("d")));
        depfile.map_or(Ok(()), |path| files::write(&path, rule.as_bytes()))
    }

    fn translate(
        &self,
        compiler: &mut Compiler,
        input: &Path,
        module: Vec<u8>,
    ) -> Result<Vec<u8>, Failure> {
        if self.emit() == Emit::Spirv {
            let is_ir = !realgar_spirv::is_spirv(&module);
            return if is_ir {
                Err(Failure::new(input, "the IR cannot become SPIR-V"))
            } else {
                Ok(module)
            };
        }
        let mut text = None;
        let compiled =
            compiler.compile_observed(&module, &self.settings.options(), &mut |pass, shader| {
                if self.emit() == Emit::Ir && pass == self.after {
                    text = Some(shader.to_string());
                }
            });
        let compiled = compiled.map_err(|error| Failure::of_compile(input, &error))?;
        let absent = || Failure::new(input, format!("the pass `{}` did not run", self.after));
        Ok(match self.emit() {
            Emit::Asm => compiled.assembly().into(),
            Emit::Ir => text.ok_or_else(absent)?.into(),
            _ => compiled.object(),
        })
    }
}
