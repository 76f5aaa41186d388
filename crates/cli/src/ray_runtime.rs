//! `realgar ray-runtime`.

use std::path::PathBuf;

use clap::Args;
use realgar::{Compiler, Gpu, Options};

use crate::Outcome;
use crate::files::{self, Failure};

#[derive(Args)]
pub struct Arguments {
    /// The folder to write launch.o and traversal.o in
    #[arg(long, value_name = "DIR", default_value = ".")]
    out_dir: PathBuf,
    /// Writes assembly text (.s) instead
    #[arg(short = 'S')]
    assembly: bool,
    /// An LLVM processor name or a chip name; see `realgar gpus`
    #[arg(long, default_value = "gfx1100")]
    gpu: Gpu,
    /// The lanes of a wave [default: the compiler chooses]
    #[arg(long, value_parser = ["32", "64"])]
    wave: Option<String>,
}

pub fn main(arguments: &Arguments) -> Outcome {
    let (folder, mut options) = (&arguments.out_dir, Options::default());
    options.gpu = arguments.gpu;
    options.wave_size = arguments.wave.as_ref().and_then(|lanes| lanes.parse().ok());
    let runtime = Compiler::new()
        .compile_ray_runtime(&options)
        .map_err(|error| Failure::new(folder, error))?;
    std::fs::create_dir_all(folder).map_err(|error| Failure::new(folder, error))?;
    for compiled in [runtime.launch, runtime.traversal] {
        let (suffix, bytes) = match arguments.assembly {
            true => ("s", compiled.assembly().into_bytes()),
            false => ("o", compiled.object()),
        };
        files::write(&folder.join(compiled.entry()).with_extension(suffix), &bytes)?;
    }
    Ok(true)
}
