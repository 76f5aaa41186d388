//! The options that every command which compiles has.

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish};
use rayon::prelude::*;
use realgar::{Abi, Compiler, Gpu, Options, Specialization};

use crate::glsl::GlslSettings;

#[derive(Clone, Copy, ValueEnum)]
enum AbiName {
    Vulkan,
    Hsa,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum EngineName {
    /// Compiles, and runs the machine code
    #[default]
    Emulator,
    /// Runs the IR as it is read
    Interpreter,
}

impl From<EngineName> for realgar_script::Engine {
    fn from(name: EngineName) -> Self {
        match name {
            EngineName::Emulator => Self::Emulator,
            EngineName::Interpreter => Self::Interpreter,
        }
    }
}

#[derive(Args)]
pub struct OneGpu {
    /// An LLVM processor name or a chip name; see `realgar gpus`
    #[arg(long, default_value = "gfx1100")]
    gpu: Gpu,
}

#[derive(Args)]
pub struct Settings<Gpus: Args = OneGpu> {
    #[command(flatten)]
    pub gpus: Gpus,
    /// The lanes of a wave [default: the compiler chooses]
    #[arg(long, value_parser = ["32", "64"])]
    wave: Option<String>,
    /// How the code is launched [default: vulkan, or hsa for an OpenCL kernel]
    #[arg(long)]
    abi: Option<AbiName>,
    /// The entry point, where there are several
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// Sets a specialisation constant
    #[arg(long, value_name = "ID=VALUE", value_parser = specialization)]
    spec: Vec<(u32, Specialization)>,
    /// Makes accesses outside a buffer defined
    #[arg(long)]
    robust: bool,
    /// With 0, runs no optional passes
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 1, overrides_with = "level")]
    level: u8,
    /// Checks the compiler's own work after every pass
    #[arg(long)]
    self_check: bool,
    /// Shrinks the register files, to test the compiler
    #[arg(long, hide = true)]
    stress: bool,
    /// Threads [default: all]
    #[arg(long, value_name = "N")]
    jobs: Option<std::num::NonZeroUsize>,
    #[command(flatten)]
    pub glsl: GlslSettings,
}

pub fn integer(text: &str) -> Option<i128> {
    text.strip_prefix("0x")
        .map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16))
        .ok()
}

fn specialization(text: &str) -> Result<(u32, Specialization), &'static str> {
    let (id, value) = text.split_once('=').ok_or("it must be ID=VALUE")?;
    let whole = value
        .parse::<bool>()
        .ok()
        .map(i128::from)
        .or_else(|| integer(value))
        .map(Specialization::Integer);
    let value = whole
        .or_else(|| value.parse().ok().map(Specialization::Float))
        .ok_or("the value must be a number, true or false")?;
    Ok((id.parse().map_err(|_| "the id must be a number")?, value))
}

impl Settings {
    pub fn options(&self) -> Options {
        self.options_for(self.gpus.gpu)
    }
}

impl<Gpus: Args> Settings<Gpus> {
    pub fn options_for(&self, gpu: Gpu) -> Options {
        let mut options = Options::default();
        (options.gpu, options.debug) = (gpu, self.glsl.lines);
        options.wave_size = self.wave.as_ref().and_then(|lanes| lanes.parse().ok());
        options.abi = self.abi.map(|name| match name {
            AbiName::Vulkan => Abi::Vulkan,
            AbiName::Hsa => Abi::Hsa,
        });
        options.entry.clone_from(&self.entry);
        options.specializations.extend(self.spec.iter().copied());
        (options.robust, options.optimize, options.stress) =
            (self.robust, self.level > 0, self.stress);
        options.self_check |= self.self_check;
        options
    }

    /// Does `work` on each item, on as many threads as were asked for. The results are in order.
    /// A terminal is shown the progress.
    pub fn for_each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&mut Compiler, &T) -> R + Sync + Send,
    ) -> Vec<R> {
        let bar = match items.len() {
            0 | 1 => ProgressBar::hidden(),
            count => ProgressBar::new(count as u64).with_finish(ProgressFinish::AndClear),
        };
        let work = |compiler: &mut Compiler, item: &T| {
            let result = work(compiler, item);
            bar.inc(1);
            result
        };
        let threads = self
            .jobs
            .or(std::thread::available_parallelism().ok())
            .map_or(1, usize::from)
            .min(items.len());
        match (threads > 1)
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok())
            .flatten()
        {
            Some(pool) => pool.install(|| items.par_iter().map_init(Compiler::new, work).collect()),
            None => {
                let mut compiler = Compiler::new();
                items.iter().map(|item| work(&mut compiler, item)).collect()
            }
        }
    }
}
