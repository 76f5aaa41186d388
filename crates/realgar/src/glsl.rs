//! GLSL, which becomes SPIR-V before anything else is done with it.

use std::path::PathBuf;
use std::str::FromStr;

use realgar_glsl::{Consumer, Dialect, Input, Outcome, Severity};

use crate::{Error, ErrorKind, Stage};

/// How to read a GLSL file. Start from [`Glsl::new`], and set what differs.
///
/// ```
/// let source = b"#version 450\nlayout(local_size_x = 64) in;\nvoid main() {}";
/// let spirv = realgar::Glsl::new("empty.comp").to_spirv(source)?.bytes;
/// let compiled = realgar::Compiler::new().compile(&spirv, &realgar::Options::default())?;
/// # Ok::<(), realgar::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Glsl {
    /// For messages, and to find the files that it includes. The file itself is not read.
    pub path: PathBuf,
    /// By default that of a path like `x.comp` or `x.comp.glsl`, or of `#pragma shader_stage`.
    pub stage: Option<Stage>,
    /// By default Vulkan 1.3.
    pub environment: Environment,
    /// Macros: the name, with any parameters, and the body.
    pub defines: Vec<(String, String)>,
    /// Where `#include` looks, after the including file's own folder.
    pub include_folders: Vec<PathBuf>,
    /// Whether `#include` may read files, as by default. Clear it for text that is not trusted.
    pub reads_files: bool,
    /// Whether Vulkan's GLSL may have uniforms outside blocks, and atomic counters.
    pub relaxed: bool,
    /// Whether resources with no `binding` get one.
    pub auto_bindings: bool,
    /// Whether inputs and outputs with no `location` get one.
    pub auto_locations: bool,
    /// Whether the SPIR-V says which line each statement came from.
    pub lines: bool,
    /// Whether warnings are errors.
    pub deny_warnings: bool,
    /// Whether the SPIR-V is for any driver, rather than for [`Compiler`](crate::Compiler). Then
    /// OpenGL's loose uniforms stay loose, and a compare-and-swap of floats is refused.
    pub portable: bool,
}

/// The dialect of GLSL and the version of SPIR-V. Parse one from `vulkan1.0` to `vulkan1.4`, or
/// from `opengl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Environment {
    dialect: Dialect,
    spirv_version: u8,
}

/// What has been made of a GLSL file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Translation {
    /// SPIR-V, or preprocessed text, or nothing.
    pub bytes: Vec<u8>,
    /// Each starts `FILE:LINE:COLUMN: warning:`, and shows the line.
    pub warnings: Vec<String>,
    /// The files that it included.
    pub includes: Vec<PathBuf>,
}

const LATEST_SPIRV: u8 = 6;

impl Glsl {
    /// The defaults, for a file with this path.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            stage: None,
            environment: Environment { dialect: Dialect::Vulkan, spirv_version: LATEST_SPIRV },
            defines: Vec::new(),
            include_folders: Vec::new(),
            reads_files: true,
            relaxed: false,
            auto_bindings: false,
            auto_locations: false,
            lines: false,
            deny_warnings: false,
            portable: false,
        }
    }

    /// Compiles text that is UTF-8, or UTF-16 with a byte-order mark.
    pub fn to_spirv(&self, source: &[u8]) -> Result<Translation, Error> {
        finish(realgar_glsl::compile(self.input(source), &self.options()), |module| module.spirv)
    }

    /// Only preprocesses it.
    pub fn preprocess(&self, source: &[u8]) -> Result<Translation, Error> {
        finish(realgar_glsl::preprocess(self.input(source), &self.options()), String::into_bytes)
    }

    /// Only looks for errors. OpenGL links files together, so there one may lack `main`.
    pub fn check(&self, source: &[u8]) -> Result<Translation, Error> {
        finish(realgar_glsl::check(self.input(source), &self.options()), |()| Vec::new())
    }

    fn input<'a>(&'a self, bytes: &'a [u8]) -> Input<'a> {
        Input { path: &self.path, bytes, stage: self.stage.map(Stage::in_glsl) }
    }

    fn options(&self) -> realgar_glsl::Options {
        let Environment { dialect, spirv_version } = self.environment;
        let is_free = dialect == Dialect::OpenGl && !self.portable;
        realgar_glsl::Options {
            dialect,
            spirv_version: if is_free { LATEST_SPIRV } else { spirv_version },
            defines: self.defines.clone(),
            include_folders: self.include_folders.clone(),
            reads_files: self.reads_files,
            relaxed: self.relaxed,
            auto_bindings: self.auto_bindings,
            auto_locations: self.auto_locations,
            lines: self.lines,
            denies_warnings: self.deny_warnings,
            consumer: if self.portable { Consumer::Anyone } else { Consumer::Realgar },
        }
    }
}

fn finish<T>(outcome: Outcome<T>, bytes: impl FnOnce(T) -> Vec<u8>) -> Result<Translation, Error> {
    let Outcome { result, diagnostics, includes } = outcome;
    let texts = diagnostics.iter().map(ToString::to_string).collect();
    let Some(result) = result else {
        let is_wrong = diagnostics.iter().any(|it| it.severity == Severity::Error);
        let kind = if is_wrong { ErrorKind::Invalid } else { ErrorKind::Unsupported };
        return Err(Error::from_glsl(kind, &diagnostics[0], texts));
    };
    Ok(Translation { bytes: bytes(result), warnings: texts, includes })
}

impl FromStr for Environment {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let (dialect, spirv_version) = match name {
            "vulkan" | "vulkan1.0" => (Dialect::Vulkan, 0),
            "vulkan1.1" => (Dialect::Vulkan, 3),
            "vulkan1.2" => (Dialect::Vulkan, 5),
            "vulkan1.3" | "vulkan1.4" => (Dialect::Vulkan, LATEST_SPIRV),
            "opengl" | "opengl4.5" => (Dialect::OpenGl, 0),
            _ => {
                return Err(Error::new(
                    ErrorKind::Invalid,
                    "expected `vulkan1.0` to `vulkan1.4`, or `opengl`",
                ));
            }
        };
        Ok(Self { dialect, spirv_version })
    }
}
