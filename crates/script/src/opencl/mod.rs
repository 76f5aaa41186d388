//! Reads and runs piglit's OpenCL program tests.
//!
//! A test is a `[config]` section and `[test]` sections of `key: value` lines, either in a
//! `/*! !*/` comment of the program or in a file of their own. `[config]` gives the defaults.

mod argument;
mod launch;

use std::path::PathBuf;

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
    local_size: Option<[u32; 3]>,
    inputs: Vec<Argument>,
    outputs: Vec<Argument>,
}

impl ProgramTest {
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
                self.build_options = value.split_whitespace().map(Into::into).collect()
            }
            "clc_version_min" => self.version = integer(value)?,
            "name" => case.name = value.into(),
            "kernel_name" => case.kernel = value.into(),
            "dimensions" => case.dimensions = Some(integer(value)?),
            "global_size" => case.global_size = sides(value)?,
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

/// A side that is zero or missing is not in use.
fn sides(text: &str) -> Result<[u32; 3]> {
    let given = text.split_whitespace().map(integer).collect::<Result<Vec<u32>>>()?;
    Ok([0, 1, 2].map(|axis| given.get(axis).map_or(1, |&side| side.max(1))))
}
