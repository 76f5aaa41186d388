//! `realgar check`.

use std::path::{Path, PathBuf};

use clap::Args;
use realgar::Compiler;

use crate::Outcome;
use crate::files::{self, Failure};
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
    Ok(outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).map(Failure::report).count()
        == 0)
}

impl Arguments {
    fn check(&self, compiler: &mut Compiler, path: &Path) -> Result<(), Failure> {
        let (bytes, settings) = (files::read(path)?, &self.settings.glsl);
        match settings.of_file(path, &bytes) {
            Some(glsl) => settings.finish(path, glsl.check(&bytes)).map(drop),
            None => {
                let module = files::assembled(path, bytes)?;
                let read =
                    compiler.read(&module, &self.settings.options(), realgar_ir::Mode::Simplify);
                read.map(drop).map_err(|error| Failure::of_compile(path, &error))
            }
        }
    }
}
