//! The text of the IR, through the whole compiler.

#![no_main]

use libfuzzer_sys::fuzz_target;
use realgar_fuzz::{choice, compile, mutate_tokens, survey};

fuzz_target!(|input: &[u8]| survey::run(input, target));
mutate_tokens!();

fn target(text: &[u8]) {
    let [_, gpu, flags] = choice::in_text(text);
    let mut options = choice::options(gpu, flags);
    options.wave_size = None;
    drop(compile(text, &options));
}
