//! Makes the C header from the Rust source.

use std::fs;

use anyhow::{Result, anyhow, ensure};

use crate::tools::project;

pub const PATH: &str = "crates/capi/include/realgar.h";
/// The C crate, and the files with the types that it lends as they are.
const SOURCES: [&str; 3] = [
    "crates/capi/src/lib.rs",
    "crates/realgar/src/launch/tables.rs",
    "crates/realgar/src/state.rs",
];

fn generate() -> Result<Vec<u8>> {
    let config = cbindgen::Config::from_file(project("crates/capi/cbindgen.toml"));
    let builder = cbindgen::Builder::new().with_config(config.map_err(|error| anyhow!(error))?);
    let mut text = Vec::new();
    SOURCES
        .map(project)
        .iter()
        .fold(builder, |all, it| all.with_src(it))
        .generate()?
        .write(&mut text);
    Ok(text)
}

pub fn write() -> Result<()> {
    Ok(fs::write(project(PATH), generate()?)?)
}

pub fn check() -> Result<()> {
    ensure!(fs::read(project(PATH))? == generate()?, "{PATH} is stale: run `cargo xtask c-header`");
    Ok(())
}
