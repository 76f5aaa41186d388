//! What the fuzz targets share.

pub mod choice;
pub mod modules;
pub mod survey;
pub mod tokens;

use realgar::{Compiled, Compiler, ErrorKind, Options};

/// Takes SPIR-V or IR to an object and a listing. A refusal is right, unless it blames realgar.
pub fn compile(input: &[u8], options: &Options) -> Option<Compiled> {
    let mut options = options.clone();
    options.entry = realgar::entry_points(input).ok()?.pop().map(|entry| entry.name);
    match Compiler::new().compile(input, &options) {
        Ok(compiled) => {
            std::hint::black_box((compiled.object(), compiled.assembly(), compiled.statistics()));
            Some(compiled)
        }
        Err(error) if error.kind() == ErrorKind::Internal => panic!("{error}"),
        Err(_) => None,
    }
}
