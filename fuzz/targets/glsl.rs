//! GLSL and its preprocessor, through the whole compiler.

#![no_main]

use libfuzzer_sys::fuzz_target;
use realgar_fuzz::{choice, compile, mutate_tokens, survey};
use realgar_glsl::Input;

fuzz_target!(|input: &[u8]| survey::run(input, target));
mutate_tokens!();

fn target(bytes: &[u8]) {
    let [letter, gpu, flags] = choice::in_text(bytes);
    let (stage, options) = choice::glsl(letter);
    let input = Input { path: "shader".as_ref(), bytes, stage };
    if flags & 0x1c == 0 {
        realgar_glsl::preprocess(input, &options);
    }
    let outcome = realgar_glsl::compile(input, &options);
    let Some(module) = outcome.result else {
        return assert!(!outcome.diagnostics[0].to_string().is_empty());
    };
    if let Err(error) = compile(&module.spirv, &choice::options(gpu, flags)) {
        // The front end writes valid modules, unless the shader spells out instructions itself.
        let has_intrinsics = bytes.windows(6).any(|word| word == b"spirv_");
        assert!(has_intrinsics || !error.to_string().starts_with("invalid SPIR-V"), "{error}");
    }
}
