//! The `realgar` program.

mod check;
mod compile;
mod data;
mod diff;
mod files;
mod glsl;
mod ray_runtime;
mod report;
mod run;
mod settings;
mod stats;
mod table;
mod test;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::files::Failure;

macro_rules! examples {
    ($($purpose:literal: $command:literal),* $(,)?) => {
        concat!("Examples:", $("\n  ", $purpose, "\n      ", $command),*)
    };
}

/// Compiles shaders to AMD GPU machine code, says what they cost, and runs them on an emulator
#[derive(Parser)]
#[command(name = "realgar", version, after_help = examples![
    "What does my shader cost?": "realgar stats blur.comp --gpu gfx1030,gfx1100",
    "Which lines cost the registers?": "realgar report blur.comp -o blur.html",
    "Did my change make anything worse?": "realgar diff old.json new.json --fail-on vgprs=5",
    "More of any command:": "realgar compile --help",
])]
enum Command {
    /// Compiles shaders to code objects or assembly
    #[command(after_help = examples![
        "A code object, and a rule for Make or Ninja:": "realgar compile blur.comp -o blur.o -MD",
        "Assembly, with source and live registers:": "realgar compile blur.comp -S -g --live -o -",
        "The control flow:": "realgar compile blur.comp --emit dot -g -o - | dot -Tsvg > blur.svg",
    ])]
    Compile(compile::Arguments),
    /// Shows what shaders cost
    #[command(after_help = examples![
        "One shader on two GPUs:": "realgar stats blur.comp --gpu gfx1030,gfx1100",
        "A whole tree, for `realgar diff`:": "realgar stats shaders --format json > new.json",
    ])]
    Stats(stats::Arguments),
    /// Compares two results of `stats`
    #[command(after_help = examples![
        "As a gate in CI:": "realgar diff old.json new.json --fail-on vgprs=5 --fail-on waves",
        "For a pull request:": "realgar diff old.json new.json --format markdown",
    ])]
    Diff(diff::Arguments),
    /// Writes a page that shows source and machine code side by side, with register pressure
    #[command(after_help = examples![
        "For the Steam Deck:": "realgar report blur.comp --gpu vangogh -o blur.html",
    ])]
    Report(report::Arguments),
    /// Runs a shader or a code object
    #[command(after_help = format!("{}\n\n{}", run::SPEC_HELP, examples![
        "On an array:": "realgar run scale.comp --groups 16 --bind 0:0=buf:in.npy:out.npy",
        "Which lines ran most?": "realgar run scale.comp --groups 1 --bind 0:0=zero:256 --profile",
        "A picture:": "realgar run sky.frag --draw 256,256 --png sky.png",
    ]))]
    Run(run::Arguments),
    /// Runs AmberScript, VkScript and piglit's shader tests
    #[command(after_help = examples!["A folder of scripts:": "realgar test tests --gpu gfx900"])]
    Test(test::Arguments),
    /// Checks the compiled code of shaders against the interpreter, on made-up inputs
    #[command(after_help = examples!["Is the code right?": "realgar verify blur.comp"])]
    Verify(verify::Arguments),
    /// Looks for errors in shaders, and makes no code
    #[command(after_help = examples!["A tree:": "realgar check shaders -I include -Werror"])]
    Check(check::Arguments),
    /// Writes the two shaders that every ray-tracing pipeline needs beside its own
    RayRuntime(ray_runtime::Arguments),
    /// Prints the script that makes a shell complete realgar's commands
    #[command(after_help = examples!["For bash:": "source <(realgar completions bash)"])]
    Completions { shell: clap_complete::Shell },
    /// Lists the GPUs
    Gpus,
}

fn main() -> ExitCode {
    let outcome = match Command::parse_from(glsl::respelled(std::env::args_os())) {
        Command::Check(arguments) => check::main(&arguments),
        Command::Compile(arguments) => compile::main(&arguments),
        Command::Stats(arguments) => stats::main(&arguments),
        Command::Diff(arguments) => diff::main(&arguments),
        Command::Report(arguments) => report::main(&arguments),
        Command::Run(arguments) => run::main(&arguments),
        Command::Test(arguments) => test::main(&arguments),
        Command::Verify(arguments) => verify::main(&arguments),
        Command::RayRuntime(arguments) => ray_runtime::main(&arguments),
        Command::Completions { shell } => completions(shell),
        Command::Gpus => gpus(),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(failure) => {
            failure.report();
            ExitCode::FAILURE
        }
    }
}

/// Whether everything went well. What did not has been reported, unless it is the error.
type Outcome = Result<bool, Failure>;

/// Ends the program, for flags that cannot go together.
fn conflict(message: &str) -> ! {
    Command::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit()
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "realgar", &mut script);
    files::print(script).map(|()| true)
}

fn gpus() -> Outcome {
    let row = |gpu: realgar::Gpu| {
        let sizes: Vec<String> = gpu.wave_sizes().map(|size| size.to_string()).collect();
        vec![
            gpu.name().into(),
            gpu.chips().join(", "),
            gpu.architecture().into(),
            sizes.join(", "),
            gpu.products().into(),
        ]
    };
    let rows: Vec<Vec<String>> = realgar::Gpu::all().map(row).collect();
    files::print(table::format(&["gpu", "chips", "architecture", "waves", "products"], &rows))
        .map(|()| true)
}
