//! `realgar compile`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, ValueEnum};
use realgar::Compiler;

use crate::files::{self, Failure, STANDARD};
use crate::settings::Settings;
use crate::{Command, Outcome};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    /// An ELF code object (.o)
    Object,
    /// Assembly text (.s)
    Asm,
    /// The IR that code is generated from (.rir)
    Ir,
}

#[derive(Args)]
pub struct Arguments {
    /// SPIR-V, SPIR-V assembly (.spvasm) or IR text; `-` for standard input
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
    #[command(flatten)]
    settings: Settings,
}

pub fn main(arguments: &Arguments) -> Outcome {
    let jobs: Vec<(&PathBuf, PathBuf)> =
        arguments.inputs.iter().map(|input| (input, arguments.output_of(input))).collect();
    let mut seen = BTreeSet::new();
    if let Some((_, twice)) = jobs.iter().find(|(_, output)| !seen.insert(output)) {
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

    fn output_of(&self, input: &Path) -> PathBuf {
        let suffix = ["o", "s", "rir"][self.emit() as usize];
        let named = || Path::new(input.file_name().unwrap_or_default()).with_extension(suffix);
        let usual = || {
            if input == STANDARD {
                STANDARD.into()
            } else {
                self.out_dir.clone().unwrap_or_default().join(named())
            }
        };
        self.output.clone().unwrap_or_else(usual)
    }

    fn compile(&self, compiler: &mut Compiler, input: &Path, output: &Path) -> Result<(), Failure> {
        if input != STANDARD
            && input
                .canonicalize()
                .is_ok_and(|input| output.canonicalize().is_ok_and(|output| input == output))
        {
            return Err(Failure::new(input, "the output would replace the input"));
        }
        let (source, mut text) = (files::read_shader(input)?, None);
        let compiled =
            compiler.compile_observed(&source, &self.settings.options(), &mut |pass, shader| {
                text = (self.emit() == Emit::Ir && pass == self.after)
                    .then(|| shader.to_string())
                    .or(text.take());
            });
        let compiled = compiled.map_err(|error| Failure::of_compile(input, &error))?;
        let bytes = match self.emit() {
            Emit::Object => compiled.object(),
            Emit::Asm => compiled.assembly().into(),
            Emit::Ir => text
                .ok_or_else(|| {
                    Failure::new(input, format!("the pass `{}` did not run", self.after))
                })?
                .into(),
        };
        files::write(output, &bytes)
    }
}
