//! `realgar check`.

use std::path::{Path, PathBuf};

use clap::Args;
use realgar::Compiler;

use crate::Outcome;
use crate::files::{self, Failure};
use crate::glsl::Source;
use crate::settings::Settings;

#[derive(Args)]
pub struct Arguments {
    /// Shaders, or folders of them
    #[arg(required = true, value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub fn main(arguments: &Arguments) -> Outcome {
    let paths = files::expand_shaders(&arguments.inputs)?;
    let outcomes =
        arguments.settings.for_each(&paths, |compiler, path| arguments.check(compiler, path));
    Ok(files::report_all(outcomes.iter().map(|outcome| outcome.as_ref().err())))
}

impl Arguments {
    fn check(&self, compiler: &mut Compiler, path: &Path) -> Result<(), Failure> {
        let settings = &self.settings.glsl;
        match settings.read(path)? {
            Source::Glsl(glsl, text) => settings.finish(path, glsl.check(&text)).map(drop),
            Source::Module(module) => {
                let read =
                    compiler.read(&module, &self.settings.options(), realgar_ir::Mode::Simplify);
                read.map(drop).map_err(|error| Failure::of_compile(path, &error))
            }
        }
    }
}
