//! The `realgar` program.

mod check;
mod compile;
mod data;
mod files;
mod glsl;

mod ray_runtime;
mod run;
mod settings;
mod stats;
mod table;
mod test;
mod verify;

use std::process::ExitCode;

use clap::Parser;

use self::files::Failure;

/// Compiles shaders to AMD GPU machine code, says what they cost, and runs them on an emulator
#[derive(Parser)]
#[command(name = "realgar", version)]
enum Command {
    /// Compiles shaders to code objects or assembly
    Compile(compile::Arguments),
    /// Shows what shaders cost
    Stats(stats::Arguments),
    /// Runs a shader or a code object
    Run(run::Arguments),
    /// Runs AmberScript, VkScript and piglit's shader tests
    Test(test::Arguments),
    /// Checks the compiled code of shaders against the interpreter, on made-up inputs
    Verify(verify::Arguments),
    /// Looks for errors in shaders, and makes no code
    Check(check::Arguments),
    /// Writes the two shaders that every ray-tracing pipeline needs beside its own
    RayRuntime(ray_runtime::Arguments),
    /// Lists the GPUs
    Gpus,
}

fn main() -> ExitCode {
    let outcome = match Command::parse_from(glsl::respelled(std::env::args_os())) {
        Command::Check(arguments) => check::main(&arguments),
        Command::Compile(arguments) => compile::main(&arguments),
        Command::Stats(arguments) => stats::main(&arguments),
        Command::Run(arguments) => run::main(&arguments),
        Command::Test(arguments) => test::main(&arguments),
        Command::Verify(arguments) => verify::main(&arguments),
        Command::RayRuntime(arguments) => ray_runtime::main(&arguments),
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
