//! What the fuzz targets share.

pub mod choice;
pub mod made_up;
pub mod modules;
pub mod survey;
pub mod tokens;

use realgar::{Compiler, Error, ErrorKind, Options};

/// Takes SPIR-V or IR to an object and a listing. A refusal is right, unless it blames realgar.
pub fn compile(input: &[u8], options: &Options) -> Result<(), Error> {
    let mut options = options.clone();
    options.entry = realgar::entry_points(input)?.pop().map(|entry| entry.name);
    let compiled = Compiler::new().compile(input, &options).inspect_err(|error| {
        assert!(error.kind() != ErrorKind::Internal, "{error}");
    })?;
    std::hint::black_box((compiled.object(), compiled.assembly(), compiled.statistics()));
    Ok(())
}
