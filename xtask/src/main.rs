//! Checks and benchmarks that need outside programs. Each fails if its program is missing.

mod c_library;
mod foreign;
mod glsl;
mod kernels;
mod lavapipe;
mod llvm;
mod opencl;
mod outputs;
mod package;
mod random;
mod shaders;
mod targets;
mod tools;

use std::path::PathBuf;

use clap::Parser;

use self::targets::Targets;

#[derive(Parser)]
enum Task {
    /// Checks that LLVM assembles every opcode, with random operands, as realgar does
    Encodings {
        /// How many of each opcode
        #[arg(long, default_value_t = 24)]
        forms: usize,
        #[command(flatten)]
        targets: Targets,
    },
    /// Has LLVM judge the encodings, waits, hazards and objects of compiled shaders
    Judge {
        /// SPIR-V modules or test scripts, or folders of them
        inputs: Vec<PathBuf>,
        /// Judges this many random programs too
        #[arg(long, default_value_t = 0)]
        random: u64,
        #[command(flatten)]
        targets: Targets,
    },
    /// Runs piglit's OpenCL tests on the emulator, as clang compiles them
    Clang {
        /// A header that every program includes
        #[arg(long)]
        include: PathBuf,
        #[command(flatten)]
        suite: foreign::Suite,
    },
    /// Runs LLVM's code for images, typed buffers, interpolation and exports on the emulator
    Graphics(Targets),
    /// Runs test scripts on the emulator, as ACO compiles them
    Aco(foreign::Suite),
    /// Compares ACO's code for shaders with images with the interpreter, on made-up inputs
    AcoImages {
        /// More SPIR-V modules or test scripts, or folders of them
        inputs: Vec<PathBuf>,
        #[command(flatten)]
        targets: Targets,
    },
    /// Has spirv-val judge the SPIR-V of GLSL, and compares what it does with glslang's
    Glsl {
        /// GLSL files, folders of them, or the corpus
        #[arg(required = true)]
        inputs: Vec<PathBuf>,
        /// Takes every Nth file only
        #[arg(long, default_value = "1")]
        every: std::num::NonZeroUsize,
        /// How many files may fail
        #[arg(long, default_value_t = 0)]
        exceptions: usize,
    },
    /// Times the GLSL front end, on one thread
    GlslSpeed { inputs: Vec<PathBuf> },
    /// Runs random programs on the interpreter and, compiled, on the emulator
    Random {
        count: u64,
        #[arg(long, default_value_t = 0)]
        first_seed: u64,
        #[command(flatten)]
        targets: Targets,
    },
    /// Compares the interpreter with lavapipe, on made-up inputs
    Lavapipe {
        /// SPIR-V modules or test scripts, or folders of them
        #[arg(required = true)]
        inputs: Vec<PathBuf>,
    },
    /// Runs scripts that trace rays on lavapipe, and compares any picture with the emulator's
    Rays {
        #[arg(required = true)]
        scripts: Vec<PathBuf>,
    },
    /// Has Chromium use a report, Graphviz draw a graph, and Make and Ninja follow depfiles
    Outputs {
        /// The realgar program
        program: PathBuf,
    },
    /// Races LLVM on piglit's OpenCL tests
    Opencl(opencl::Race),
    /// Runs the benchmark's kernels on the emulator, as realgar's code and as ACO's
    Kernels,
    /// Times a compute-bound kernel on the emulator and on lavapipe, one thread each
    EmulatorSpeed,
    /// Builds the C library, and installs it under a prefix
    InstallC(c_library::install::Install),
    /// Writes the C header anew
    CHeader,
    /// Checks the C header, and runs C programs with each library under valgrind
    CLibrary {
        /// Tries the libraries that have no GLSL front end
        #[arg(long)]
        no_glsl: bool,
    },
    /// Packages the crates, installs the program from them, and tries it
    Package {
        /// Only packages them
        #[arg(long)]
        no_build: bool,
    },
    #[command(subcommand, hide = true)]
    OnLavapipe(lavapipe::Job),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Encodings { forms, targets } => llvm::encodings::check(forms, &targets),
        Task::Judge { inputs, random, targets } => llvm::judge::check(&inputs, random, &targets),
        Task::Clang { include, suite } => {
            suite.check(|test, wave| foreign::clang::compile(test, wave, &include))
        }
        Task::Graphics(targets) => llvm::graphics::check(&targets),
        Task::Aco(suite) => suite.check(foreign::aco::compile_script),
        Task::AcoImages { inputs, targets } => foreign::images::check(&inputs, &targets),
        Task::Glsl { inputs, every, exceptions } => glsl::check(&inputs, every.get(), exceptions),
        Task::GlslSpeed { inputs } => glsl::time(&inputs),
        Task::Random { count, first_seed, targets } => targets
            .gpus
            .iter()
            .try_for_each(|&gpu| random::check(first_seed..first_seed + count, gpu)),
        Task::Lavapipe { inputs } => lavapipe::check(&inputs),
        Task::Rays { scripts } => lavapipe::check_rays(&scripts),
        Task::Outputs { program } => outputs::check(&program),
        Task::Opencl(race) => race.run(),
        Task::Kernels => kernels::compare(),
        Task::EmulatorSpeed => lavapipe::start("speed", &[]).map(|said| print!("{said}")),
        Task::InstallC(install) => install.run(),
        Task::CHeader => c_library::header::write(),
        Task::CLibrary { no_glsl } => c_library::check(no_glsl),
        Task::Package { no_build } => package::check(no_build),
        Task::OnLavapipe(job) => job.run(),
    }
}
