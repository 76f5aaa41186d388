//! Checks of realgar that need outside programs. Each fails if its program is missing.

mod encodings;
mod llvm;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Checks that LLVM assembles every form of every instruction to the bytes that realgar does
    Encodings,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Encodings => encodings::check(),
    }
}
