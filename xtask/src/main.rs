//! Checks of realgar that need outside programs. Each fails if its program is missing.

mod encodings;
mod llvm;
mod random;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Checks that LLVM assembles every form of every instruction to the bytes that realgar does
    Encodings,
    /// Runs random programs on the interpreter and, compiled, on the emulator
    Random {
        count: u64,
        #[arg(long, default_value_t = 0)]
        first_seed: u64,
    },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Encodings => encodings::check(),
        Task::Random { count, first_seed } => random::check(first_seed..first_seed + count),
    }
}
