//! SPIR-V, through the whole compiler.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use realgar_fuzz::{choice, compile, made_up, modules, survey};

fuzz_target!(|input: &[u8]| survey::run(input, target));
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    made_up::sometimes(made_up::spirv, &mut data[..max_size], seed)
        .unwrap_or_else(|| modules::mutate(data, size, max_size, seed))
});

fn target(module: &[u8]) {
    let [gpu, flags] = [0, 1].map(|at| module.get(choice::IN_MODULE + at).copied().unwrap_or(0));
    drop(compile(module, &choice::options(gpu, flags)));
}
