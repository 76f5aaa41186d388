//! The parsers of test scripts. No script is run, since that can start other programs.

#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use realgar_fuzz::{choice, mutate_tokens, survey};
use realgar_script::SUFFIXES;
use realgar_script::opencl::ProgramTest;

/// A script names only files in its own folder, and this one has none.
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/no such folder");

fuzz_target!(|input: &[u8]| survey::run(input, target));
mutate_tokens!();

fn target(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    match SUFFIXES.get(usize::from(choice::in_text(bytes)[0] % 8)) {
        Some(suffix) => {
            let path = Path::new(FOLDER).join("script").with_extension(suffix);
            drop(realgar_script::parse_as(&text, &path));
        }
        None => drop(ProgramTest::parse(&text)),
    }
}
