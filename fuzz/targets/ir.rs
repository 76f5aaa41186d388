//! The text of the IR, through the whole compiler.

#![no_main]

use libfuzzer_sys::{fuzz_crossover, fuzz_mutator, fuzz_target};
use realgar_fuzz::{choice, compile, made_up, survey, tokens};

fuzz_target!(|input: &[u8]| survey::run(input, target));
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    made_up::sometimes(made_up::ir, &mut data[..max_size], seed)
        .unwrap_or_else(|| tokens::mutate(data, size, max_size, seed))
});
fuzz_crossover!(|text: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
    tokens::cross(text, donor, out, seed)
});

fn target(text: &[u8]) {
    let [_, gpu, flags] = choice::in_text(text);
    let mut options = choice::options(gpu, flags);
    options.wave_size = None;
    drop(compile(text, &options));
}
