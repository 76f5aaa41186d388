//! Machine code, after a word that chooses the GPU: decoded, printed, and encoded again.

#![no_main]

use libfuzzer_sys::fuzz_target;
use realgar_fuzz::survey;
use realgar_isa::{Target, decode, encode};

fuzz_target!(|input: &[u8]| survey::run(input, target));

fn target(bytes: &[u8]) {
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&w| u32::from_le_bytes(w)).collect();
    let Some((&choice, mut rest)) = words.split_first() else { return };
    let target = Target::all().nth(choice as usize % Target::all().count()).unwrap();
    while let Ok((bundle, length)) = decode(rest, target) {
        assert!(!bundle.text(target, None).to_string().is_empty());
        for instruction in bundle.iter() {
            std::hint::black_box(
                instruction.reads(target).chain(instruction.writes(target)).last(),
            );
        }
        encode(&bundle, target, &mut Vec::new());
        rest = &rest[length..];
    }
}
