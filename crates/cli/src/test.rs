//! `realgar test`.

use std::path::{Path, PathBuf};

use clap::Args;
use realgar_script::Error;

use crate::settings::{EngineName, Settings};
use crate::table::printable;
use crate::{Outcome, files};

#[derive(Args)]
pub struct Arguments {
    /// Scripts, or folders of them
    #[arg(required = true, value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,
    #[arg(long, default_value = "emulator")]
    engine: EngineName,
    #[command(flatten)]
    settings: Settings,
}

pub fn main(arguments: &Arguments) -> Outcome {
    let paths = files::expand(&arguments.inputs, &["amber", "vkscript"])?;
    let outcomes = arguments.settings.for_each(&paths, |_, path| {
        let script = realgar_script::parse(
            &realgar_script::read_text(path)?,
            path.parent().unwrap_or(Path::new(".")),
        )?;
        realgar_script::run(&script, &arguments.settings.options(), arguments.engine.into())
    });
    let [mut passed, mut failed, mut skipped] = [0; 3];
    for (path, outcome) in paths.iter().zip(outcomes) {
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
    Ok(failed == 0)
}
