//! Reads and runs shader test scripts. Internal to realgar: no stable interface.
//!
//! Each script language has a parser that makes the same [`Script`]: shaders, buffers, pipelines
//! and a list of commands. A word that a parser does not know makes the whole file
//! [`Error::Unsupported`], so nothing passes by being skipped.

mod amber;
pub mod data;
mod drawing;
pub mod expect;
pub mod model;
pub mod opencl;
mod picture;
mod piglit;
mod run;
pub mod shader;
mod vkscript;
mod words;

use std::path::Path;

pub use model::Script;
pub use picture::Picture;
pub use run::{Engine, Runner, compile, loaded, pipeline, program, programs, run, run_programs};

/// Why a script did not pass.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It needs something that realgar does not have.
    #[error("{0}")]
    Unsupported(String),
    /// It is malformed, or gave a wrong result.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    /// Says which line of the script is at fault.
    fn on_line(self, line: usize) -> Self {
        match self {
            Self::Unsupported(why) => Self::Unsupported(format!("line {line}: {why}")),
            Self::Failed(why) => Self::Failed(format!("line {line}: {why}")),
        }
    }
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// Those of the files that [`load`] reads.
pub const SUFFIXES: [&str; 4] = ["amber", "vkscript", "shader_test", "vk_shader_test"];

/// Reads a script, in the language that its suffix and its first line tell.
pub fn load(path: &Path) -> Result<Script> {
    parse_as(&read_text(path)?, path)
}

/// Like [`load`], for a script that has been read from `path`.
pub fn parse_as(text: &str, path: &Path) -> Result<Script> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("shader_test") => piglit::parse(text),
        Some("vk_shader_test") => vkscript::parse(text, vkscript::Reader::VkRunner),
        _ => parse(text, path.parent().unwrap_or(Path::new("."))),
    }
}

/// Reads AmberScript or VkScript. Files that it names are looked for in `folder`.
pub fn parse(text: &str, folder: &Path) -> Result<Script> {
    if text.starts_with("#!amber") {
        amber::parse(text, folder)
    } else {
        vkscript::parse(text, vkscript::Reader::Amber)
    }
}

/// Reads a text file, in UTF-8 or as its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(path)?).0.into_owned())
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path)
        .map_err(|error| Error::Failed(format!("cannot read {}: {error}", path.display())))
}
