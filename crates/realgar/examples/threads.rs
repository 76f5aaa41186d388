//! Compiles one shader for every GPU at once, with a compiler for each thread.
//!
//!     cargo run -p realgar --example threads

use std::thread;

use realgar::{Compiler, Error, Glsl, Gpu, Options};

const SOURCE: &[u8] = b"#version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Data { uint divisor, data[]; };
    void main() { data[gl_GlobalInvocationID.x] /= divisor; }";

fn main() -> Result<(), Error> {
    let spirv = &Glsl::new("divide.comp").to_spirv(SOURCE)?.bytes;
    thread::scope(|scope| {
        let start = |gpu| {
            let mut options = Options::default();
            options.gpu = gpu;
            (gpu, scope.spawn(move || Compiler::new().compile(spirv, &options)))
        };
        for (gpu, thread) in Gpu::all().map(start).collect::<Vec<_>>() {
            let statistics = thread.join().expect("the thread does not panic")?.statistics();
            println!("{}: {} instructions", gpu.name(), statistics.instructions);
        }
        Ok(())
    })
}
