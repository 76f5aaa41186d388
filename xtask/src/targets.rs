//! The GPUs and wave sizes that a check is made on.

use realgar::{Gpu, Options};
use realgar_isa::Target;

#[derive(clap::Args)]
pub struct Targets {
    /// With commas between them
    #[arg(
        long = "gpu",
        value_delimiter = ',',
        default_value = "gfx803,gfx900,gfx1010,gfx1030,gfx1100,gfx1201"
    )]
    pub gpus: Vec<Gpu>,
}

impl Targets {
    /// Each GPU in each of its wave sizes.
    pub fn iter(&self) -> impl Iterator<Item = Target> {
        let named = |gpu: &Gpu| {
            let name = gpu.name();
            Target::all().filter(move |target| target.gpu().name == name)
        };
        self.gpus.iter().flat_map(named)
    }
}

/// `options`, set to compile for `target`.
pub fn aimed(mut options: Options, target: Target) -> Options {
    options.gpu = target.gpu().name.parse().expect("the library offers every GPU");
    options.wave_size = Some(target.lanes());
    options
}
