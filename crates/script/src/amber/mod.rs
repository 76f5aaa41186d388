//! Reads AmberScript.

mod buffer;
mod pipeline;

use std::collections::HashMap;
use std::path::Path;

use crate::data::{Format, Type};
use crate::expect::{Comparison, Probe};
use crate::model::{Action, BufferId, Command, PipelineId, Script};
use crate::shader::{Language, Source, SpirvVersion};
use crate::words::{Words, unknown};
use crate::{Error, Result, read_text};

pub fn parse(text: &str, folder: &Path) -> Result<Script> {
    let mut parser = Parser {
        words: Words::new(text),
        folder,
        script: Script::default(),
        version: SpirvVersion::DEFAULT,
        files: Names::new("virtual file"),
        shaders: Names::new("shader"),
        structs: Names::new("structure"),
        buffers: Names::new("buffer"),
        pipelines: Names::new("pipeline"),
    };
    match parser.statements() {
        Ok(()) => Ok(parser.script),
        Err(error) => Err(error.on_line(parser.words.line)),
    }
}

/// The things of one kind that the script has named.
struct Names<'a, T> {
    kind: &'static str,
    things: HashMap<&'a str, T>,
}

impl<'a, T> Names<'a, T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, things: HashMap::new() }
    }

    fn define(&mut self, name: &'a str, thing: T) -> Result<()> {
        match self.things.insert(name, thing) {
            None => Ok(()),
            Some(_) => Err(Error::Failed(format!("the {} `{name}` is defined twice", self.kind))),
        }
    }

    /// The thing that the next word names.
    fn read(&self, words: &mut Words) -> Result<&T> {
        let name = words.word("a name")?;
        (self.things.get(name))
            .ok_or_else(|| Error::Failed(format!("there is no {} `{name}`", self.kind)))
    }
}

struct Parser<'a> {
    words: Words<'a>,
    folder: &'a Path,
    script: Script,
    /// For shaders that name none.
    version: SpirvVersion,
    files: Names<'a, String>,
    shaders: Names<'a, Source>,
    structs: Names<'a, Type>,
    buffers: Names<'a, (BufferId, Format)>,
    pipelines: Names<'a, PipelineId>,
}

impl Parser<'_> {
    fn statements(&mut self) -> Result<()> {
        while self.words.next_statement()? {
            match self.words.word("a command")? {
                "DEVICE_FEATURE" | "DEVICE_EXTENSION" | "DEVICE_PROPERTY"
                | "INSTANCE_EXTENSION" => {
                    let name = self.words.word("a name")?;
                    self.script.require(name);
                    self.version = SpirvVersion::named(name).unwrap_or(self.version);
                }
                "SET" => {
                    self.words.expect("ENGINE_DATA")?;
                    self.words.expect("fence_timeout_ms")?;
                    self.words.number()?;
                }
                "VIRTUAL_FILE" => {
                    let name = self.words.word("a name")?;
                    let text = self.text_block()?;
                    self.files.define(name, text)?;
                }
                "SHADER" => self.shader()?,
                "STRUCT" => self.structure()?,
                "BUFFER" => self.buffer()?,
                "PIPELINE" => self.pipeline()?,
                "DERIVE_PIPELINE" => self.derived_pipeline()?,
                "REPEAT" => self.repeat()?,
                word => {
                    let command = self.command(word)?;
                    self.script.commands.push(command);
                }
            }
        }
        Ok(())
    }

    /// The lines up to `END`.
    fn text_block(&mut self) -> Result<String> {
        self.words.end_of_statement()?;
        let text = self.words.text_until(|line| line.split_whitespace().next() == Some("END"));
        self.words.block_continues()?;
        Ok(text)
    }

    fn file_name(&mut self) -> Result<std::path::PathBuf> {
        Ok(self.folder.join(self.words.word("a file name")?.trim_matches('"')))
    }

    fn shader(&mut self) -> Result<()> {
        match self.words.word("a stage")? {
            "compute" => {}
            stage => return Err(unknown("the shader stage", stage)),
        }
        let name = self.words.word("a name")?;
        let language = match self.words.word("a language")? {
            "GLSL" => Language::Glsl("comp"),
            "SPIRV-ASM" => Language::SpirvAssembly,
            "SPIRV-HEX" => Language::SpirvBytes,
            language => return Err(unknown("the shader language", language)),
        };
        let mut version = self.version;
        if self.words.accept("TARGET_ENV") {
            let name = self.words.word("a target environment")?;
            version = SpirvVersion::named(name).ok_or_else(|| unknown("the environment", name))?;
        }
        let text = if self.words.accept("FILE") {
            read_text(&self.file_name()?)?
        } else if self.words.accept("VIRTUAL_FILE") {
            self.files.read(&mut self.words)?.clone()
        } else {
            self.text_block()?
        };
        self.shaders.define(name, Source { language, version, text })
    }

    fn repeat(&mut self) -> Result<()> {
        let (line, count) = (self.words.line, self.words.integer()?);
        let mut commands = Vec::new();
        while self.words.block_continues()? {
            let word = self.words.word("a command")?;
            commands.push(self.command(word)?);
        }
        self.script.commands.push(Command { line, action: Action::Repeat { count, commands } });
        Ok(())
    }

    fn command(&mut self, word: &str) -> Result<Command> {
        let action = match word {
            "RUN" => {
                self.words.accept("TIMED_EXECUTION");
                let pipeline = *self.pipelines.read(&mut self.words)?;
                let groups = [self.words.integer()?, self.words.integer()?, self.words.integer()?];
                Action::Dispatch { pipeline, groups }
            }
            "COPY" => {
                let from = self.buffer_id()?;
                self.words.expect("TO")?;
                let to = self.buffer_id()?;
                self.script.grow(to, self.script.buffers[from.0].bytes.len())?;
                Action::Copy { from, to }
            }
            "EXPECT" => self.expectation()?,
            _ => return Err(unknown("the command", word)),
        };
        Ok(Command { line: self.words.line, action })
    }

    fn buffer_id(&mut self) -> Result<BufferId> {
        Ok(self.buffers.read(&mut self.words)?.0)
    }

    fn expectation(&mut self) -> Result<Action> {
        let (buffer, format) = self.buffers.read(&mut self.words)?.clone();
        match self.words.word("an expectation")? {
            "IDX" => {}
            "EQ_BUFFER" => {
                return Ok(Action::ExpectSameBytes { buffer, reference: self.buffer_id()? });
            }
            word => return Err(unknown("the expectation", word)),
        }
        let offset = self.words.integer::<u32>()? as usize;
        let comparison = match self.words.word("a comparison")? {
            "TOLERANCE" => {
                let mut tolerances = Vec::new();
                while !self.words.accept("EQ") {
                    tolerances.push(self.words.word("EQ")?.parse()?);
                }
                Comparison::Equal(tolerances)
            }
            "EQ" => Comparison::Equal(Vec::new()),
            "NE" => Comparison::NotEqual,
            "LT" => Comparison::Less,
            "LE" => Comparison::LessOrEqual,
            "GT" => Comparison::Greater,
            "GE" => Comparison::GreaterOrEqual,
            _ => return Err(Error::Unsupported("an expectation of pixels".into())),
        };
        let probe = Probe { offset, format, comparison, values: self.words.numbers()? };
        Ok(Action::ExpectValues { buffer, probe })
    }
}
