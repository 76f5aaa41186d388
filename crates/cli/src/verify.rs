//! `realgar verify`.

use std::path::PathBuf;

use clap::Args;
use realgar_verify::Verdict;

use crate::settings::Settings;
use crate::{Outcome, files};
use realgar::listing::printable;

#[derive(Args)]
pub struct Arguments {
    /// Shaders, or folders of them
    #[arg(required = true, value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,
    /// Chooses the inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    settings: Settings,
}

pub fn main(arguments: &Arguments) -> Outcome {
    let paths = files::expand_shaders(&arguments.inputs)?;
    let verdicts = arguments.settings.for_each(&paths, |_, path| {
        match arguments.settings.glsl.read_shader(path) {
            Ok(source) => {
                realgar_verify::verify(&source, &arguments.settings.options(), arguments.seed)
            }
            Err(failure) => Verdict::Fail(failure.message),
        }
    });
    let [mut passed, mut failed, mut inconclusive] = [0; 3];
    for (path, verdict) in paths.iter().zip(verdicts) {
        let (count, line) = match verdict {
            Verdict::Pass => (&mut passed, format!("PASS {}", path.display())),
            Verdict::Fail(why) => (&mut failed, format!("FAIL {}: {why}", path.display())),
            Verdict::Inconclusive(why) => {
                (&mut inconclusive, format!("INCONCLUSIVE {}: {why}", path.display()))
            }
        };
        *count += 1;
        files::print(printable(&line) + "\n")?;
    }
    files::print(format!("{passed} passed, {failed} failed, {inconclusive} inconclusive\n"))?;
    Ok(failed == 0)
}
