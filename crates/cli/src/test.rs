//! `realgar test`.

use std::path::{Path, PathBuf};

use clap::Args;
use realgar_script::opencl::{self, ProgramTest};
use realgar_script::{Error, Picture, Runner};

use crate::files::Failure;
use crate::settings::{EngineName, Settings};
use crate::{Outcome, data, files};
use realgar::listing::printable;

#[derive(Args)]
pub struct Arguments {
    /// Scripts, or folders of them
    #[arg(required = true, value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,
    #[arg(long, default_value = "emulator")]
    engine: EngineName,
    /// Saves the framebuffer of the one script, as it is at the end or at the first failure
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub fn main(arguments: &Arguments) -> Outcome {
    let paths = files::expand(
        &arguments.inputs,
        &[&realgar_script::SUFFIXES[..], &opencl::SUFFIXES].concat(),
    )?;
    if let Some(png) = arguments.png.as_ref().filter(|_| paths.len() != 1) {
        return Err(Failure::new(png, format!("--png needs one script, not {}", paths.len())));
    }
    let outcomes = arguments.settings.for_each(&paths, |_, path| {
        let mut picture = None;
        (arguments.run(path, &mut picture), picture)
    });
    let [mut passed, mut failed, mut skipped] = [0; 3];
    for (path, (outcome, _)) in paths.iter().zip(&outcomes) {
        let (count, line) = match outcome {
            Ok(()) => (&mut passed, format!("PASS {}", path.display())),
            Err(Error::Failed(why)) => (&mut failed, format!("FAIL {}: {why}", path.display())),
            Err(Error::Unsupported(why)) => {
                (&mut skipped, format!("UNSUPPORTED {}: {why}", path.display()))
            }
        };
        *count += 1;
        files::print(printable(&line) + "\n")?;
    }
    files::print(format!("{passed} passed, {failed} failed, {skipped} skipped\n"))?;
    if let Some(png) = &arguments.png {
        let picture = outcomes[0].1.as_ref();
        data::save_png(png, picture.ok_or_else(|| Failure::new(png, "the script drew nothing"))?)?;
    }
    Ok(failed == 0)
}

impl Arguments {
    fn run(&self, path: &Path, picture: &mut Option<Picture>) -> Result<(), Error> {
        if opencl::SUFFIXES.iter().any(|suffix| files::has_suffix(path, suffix)) {
            if let EngineName::Interpreter = self.engine {
                return Err(Error::Unsupported("a kernel on the interpreter".into()));
            }
            let test = ProgramTest::parse(&realgar_script::read_text(path)?)?;
            let module = test.to_spirv(path, self.settings.glsl.cl_std.as_deref())?;
            return test.run_module(&module, &self.settings.options());
        }
        let script = realgar_script::load(path)?;
        let programs =
            realgar_script::programs(&script, &self.settings.options(), self.engine.into())?;
        let mut runner = Runner::new(&script, &programs);
        let outcome = runner.run();
        *picture = self.png.as_ref().and_then(|_| runner.picture());
        outcome
    }
}
