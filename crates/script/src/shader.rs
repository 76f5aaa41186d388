//! Turns a shader's text into SPIR-V.

use std::process::Command;

use realgar_glsl::{Consumer, Input, Options, Outcome, Severity, Stage};

use crate::words::integer;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Of the stage that has this file suffix, such as `comp`.
    Glsl(&'static str),
    SpirvAssembly,
    /// The module's bytes, as hexadecimal numbers.
    SpirvBytes,
    /// The module's words, as hexadecimal numbers.
    SpirvWords,
}

/// The minor number of a SPIR-V version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SpirvVersion(pub u8);

impl SpirvVersion {
    /// For a script that names none: the first that has subgroup operations.
    pub const DEFAULT: Self = Self(3);
    /// The first that has ray tracing.
    pub const RAY_TRACING: Self = Self(4);
    pub const LATEST: Self = Self(6);

    /// The version that a target environment or a Vulkan extension stands for.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "vulkan1.0" => Some(Self(0)),
            "vulkan1.1" => Some(Self(3)),
            "vulkan1.1spv1.4" | "VK_KHR_spirv_1_4" | "VK_KHR_ray_query" => Some(Self(4)),
            "vulkan1.2" => Some(Self(5)),
            "vulkan1.3" | "vulkan1.4" => Some(Self(6)),
            _ => name.strip_prefix("spv1.")?.parse().ok().map(Self).filter(|&v| v <= Self::LATEST),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub language: Language,
    pub version: SpirvVersion,
    pub text: String,
}

impl Source {
    /// The bytes of the SPIR-V module.
    pub fn to_spirv(&self) -> Result<Vec<u8>> {
        let minor = self.version.0;
        let hex = self.text.split_whitespace().map(|digits| digits.trim_start_matches("0x"));
        let hex = hex.map(|digits| format!("0x{digits}"));
        match self.language {
            Language::Glsl(stage) => compile_glsl(&self.text, stage, self.version),
            Language::SpirvAssembly => {
                translate("spirv-as", &["--target-env", &format!("spv1.{minor}")], &self.text)
            }
            Language::SpirvBytes => hex.map(|byte| integer(&byte)).collect(),
            Language::SpirvWords => {
                let words = hex.map(|word| integer(&word).map(u32::to_le_bytes));
                Ok(words.collect::<Result<Vec<_>>>()?.into_flattened())
            }
        }
    }
}

/// No script language has `#include`.
pub(crate) fn glsl_options() -> Options {
    Options { consumer: Consumer::Realgar, reads_files: false, ..Options::default() }
}

fn compile_glsl(text: &str, stage: &str, version: SpirvVersion) -> Result<Vec<u8>> {
    let input =
        Input { path: "shader".as_ref(), bytes: text.as_bytes(), stage: Stage::named(stage) };
    let options = Options { spirv_version: version.0, ..glsl_options() };
    result_of(realgar_glsl::compile(input, &options)).map(|module| module.spirv)
}

/// What the front end made, or else its first error.
pub fn result_of<T>(outcome: Outcome<T>) -> Result<T> {
    outcome.result.ok_or_else(|| match &outcome.diagnostics[0] {
        first if first.severity == Severity::Unsupported => Error::Unsupported(first.headline()),
        first => Error::Failed(first.headline()),
    })
}

/// Runs a program that takes `OPTIONS INPUT -o OUTPUT`.
fn translate(program: &str, options: &[&str], text: &str) -> Result<Vec<u8>> {
    let failed = |error| Error::Failed(format!("cannot run `{program}`, which is needed: {error}"));
    let folder = tempfile::tempdir().map_err(failed)?;
    let (input, output) = (folder.path().join("shader"), folder.path().join("shader.spv"));
    std::fs::write(&input, text).map_err(failed)?;
    let mut command = Command::new(program);
    let done = command.args(options).arg(&input).arg("-o").arg(&output).output().map_err(failed)?;
    if !done.status.success() {
        let said = [done.stdout, done.stderr].concat();
        let said = String::from_utf8_lossy(&said).replace(&*input.to_string_lossy(), "");
        let first = said.lines().find(|line| !line.trim().is_empty()).unwrap_or("failed");
        return Err(Error::Failed(format!("{program}: {}", first.trim())));
    }
    std::fs::read(output).map_err(failed)
}
