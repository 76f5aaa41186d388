//! Compiles a SPIR-V module to a code object. It needs no feature.
//!
//!     cargo run -p realgar --example compile -- blur.spv gfx1030 blur.o

use std::error::Error;
use std::fs;

use realgar::{Compiler, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [input, gpu, output] = &arguments[..] else {
        return Err("usage: compile INPUT GPU OUTPUT".into());
    };
    let mut options = Options::default();
    options.gpu = gpu.parse()?;

    let compiled = Compiler::new().compile(&fs::read(input)?, &options)?;
    let statistics = compiled.statistics();
    println!("{} instructions, {} VGPRs", statistics.instructions, statistics.vgprs);
    Ok(fs::write(output, compiled.object())?)
}
