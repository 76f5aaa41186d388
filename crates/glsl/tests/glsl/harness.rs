use realgar_glsl::{Dialect, Input, Options};
use spirv::Op;

pub fn input<'a>(path: &'a str, text: &'a str) -> Input<'a> {
    Input { path: path.as_ref(), bytes: text.as_bytes(), stage: None }
}

pub fn opengl() -> Options {
    Options { dialect: Dialect::OpenGl, ..Options::default() }
}

/// The messages of a file's errors and warnings.
pub fn messages(path: &str, text: &str, options: &Options) -> Vec<String> {
    let outcome = realgar_glsl::check(input(path, text), options);
    outcome.diagnostics.into_iter().map(|it| it.message).collect()
}

#[track_caller]
pub fn spirv(path: &str, text: &str, options: &Options) -> Vec<u8> {
    let outcome = realgar_glsl::compile(input(path, text), options);
    outcome.result.unwrap_or_else(|| panic!("{}", outcome.diagnostics[0])).spirv
}

/// The operands of each instruction that is `op`.
pub fn find(module: &[u8], op: Op) -> Vec<Vec<u32>> {
    let words: Vec<u32> = module.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
    let (mut rest, mut found) = (&words[5..], Vec::new());
    while let Some(&first) = rest.first() {
        let instruction = rest.split_off(..first as usize >> 16).unwrap();
        found.extend((first & 0xffff == op as u32).then(|| instruction[1..].to_vec()));
    }
    found
}
