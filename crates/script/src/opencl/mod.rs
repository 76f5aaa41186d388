//! Reads and runs piglit's OpenCL program tests.
//!
//! A test is a `[config]` section and `[test]` sections of `key: value` lines, either in a
//! `/*! !*/` comment of the program or in a file of their own. `[config]` gives the defaults.

mod argument;
pub mod clang;
mod launch;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use self::argument::Argument;
use crate::words::{integer, unknown};
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProgramTest {
    /// Where the program is, from the test's folder, unless the test is the program.
    pub source_file: Option<PathBuf>,
    pub build_options: Vec<String>,
    /// The least version of OpenCL C, such as 12 for 1.2.
    pub version: u32,
    cases: Vec<Case>,
}

/// One launch, and what it must give.
#[derive(Clone, Debug, Default, PartialEq)]
struct Case {
    name: String,
    kernel: String,
    dimensions: Option<u16>,
    global_size: [u32; 3],
    global_offset: [u32; 3],
    local_size: Option<[u32; 3]>,
    inputs: Vec<Argument>,
    outputs: Vec<Argument>,
}

/// Those of the tests' files.
pub const SUFFIXES: [&str; 2] = ["cl", "program_test"];

impl ProgramTest {
    /// The program of the test at `path`.
    pub fn source(&self, path: &Path) -> PathBuf {
        self.source_file.as_ref().map_or(path.into(), |name| path.with_file_name(name))
    }

    /// The version of OpenCL C that it needs, as clang names it.
    pub fn standard(&self) -> &'static str {
        if self.version >= 20 { "CL2.0" } else { "CL1.2" }
    }

    pub fn to_spirv(&self, path: &Path, standard: Option<&str>) -> Result<Vec<u8>> {
        let options: Vec<OsString> = self.build_options.iter().map(Into::into).collect();
        clang::to_spirv(&self.source(path), standard.unwrap_or(self.standard()), &options)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let comment = text
            .split_once("/*!")
            .and_then(|(before, rest)| Some((before, rest.split_once("!*/")?.0)));
        let (before, sections) = comment.unwrap_or(("", text));
        let (mut test, mut defaults) =
            (Self::default(), Case { global_size: [1; 3], ..Case::default() });
        let mut statement = String::new();
        for (line, number) in sections.lines().zip(1 + before.matches('\n').count()..) {
            let code = line.split_once('#').map_or(line, |(code, _)| code).trim();
            statement.extend([code.trim_end_matches('\\'), " "]);
            if !code.ends_with('\\') {
                test.statement(statement.trim(), &mut defaults)
                    .map_err(|error| error.on_line(number))?;
                statement.clear();
            }
        }
        match test.cases.iter().any(|case| !case.outputs.is_empty()) {
            true => Ok(test),
            false => Err(Error::Unsupported("a test that expects nothing".into())),
        }
    }

    fn statement(&mut self, statement: &str, defaults: &mut Case) -> Result<()> {
        let (key, value) = statement.split_once(':').unwrap_or((statement, ""));
        let (case, value) = (self.cases.last_mut().unwrap_or(defaults), value.trim());
        match key.trim() {
            "" | "[config]" => {}
            "[test]" => self.cases.push(defaults.clone()),
            // These only say which devices can run the test.
            "require_device_extensions" | "device_regex" => {}

            "program_source_file" => self.source_file = Some(value.into()),
            "build_options" => {
                self.build_options = value.split_whitespace().map(Into::into).collect();
                // Others could make clang write files, or load code.
                let is_plain = |option: &&String| {
                    !option.starts_with(['-', '@'])
                        || ["-D", "-I", "-cl-", "-w"].iter().any(|start| option.starts_with(start))
                };
                if let Some(option) = self.build_options.iter().find(|option| !is_plain(option)) {
                    return Err(unknown("the build option", option));
                }
            }
            "clc_version_min" => self.version = integer(value)?,
            "name" => case.name = value.into(),
            "kernel_name" => case.kernel = value.into(),
            "dimensions" => case.dimensions = Some(integer(value)?),
            "global_size" => case.global_size = sides(value)?,
            "global_offset" => case.global_offset = numbers(value)?,
            "local_size" => {
                case.local_size = (value != "NULL").then(|| sides(value)).transpose()?
            }
            "arg_in" => case.inputs.push(Argument::parse(value)?),
            "arg_out" => case.outputs.push(Argument::parse(value)?),
            key => return Err(unknown("the key", key)),
        }
        Ok(())
    }
}

/// One that is missing is zero.
fn numbers(text: &str) -> Result<[u32; 3]> {
    let given = text.split_whitespace().map(integer).collect::<Result<Vec<u32>>>()?;
    Ok([0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(0)))
}

/// A side that is zero is not in use.
fn sides(text: &str) -> Result<[u32; 3]> {
    Ok(numbers(text)?.map(|side| side.max(1)))
}
