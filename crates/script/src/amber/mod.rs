//! Reads AmberScript.

mod buffer;
mod commands;
mod pipeline;
mod rays;
mod state;

use std::collections::HashMap;
use std::path::{Component, Path};

use realgar_device::rays::Geometry;
use realgar_ir::Stage;
use realgar_memory::Sampler;

use self::buffer::Declared;
use self::pipeline::Described;
use crate::data::Type;
use crate::drawing::{passthrough, stage_named};
use crate::model::{Code, Script, Shader};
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
        samplers: Names::new("sampler"),
        objects: Names::new("bottom-level structure"),
        scenes: Names::new("top-level structure"),
        pipelines: Names::new("pipeline"),
        described: Vec::new(),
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
    shaders: Names<'a, Shader>,
    structs: Names<'a, Type>,
    buffers: Names<'a, Declared>,
    samplers: Names<'a, Sampler>,
    objects: Names<'a, Vec<Geometry>>,
    /// Indices into the script's.
    scenes: Names<'a, usize>,
    /// Indices into `described`.
    pipelines: Names<'a, usize>,
    described: Vec<Described>,
}

impl Parser<'_> {
    fn statements(&mut self) -> Result<()> {
        while self.words.next_statement()? {
            match self.words.word("a command")? {
                "DEVICE_FEATURE" | "DEVICE_EXTENSION" | "DEVICE_PROPERTY"
                | "INSTANCE_EXTENSION" => {
                    let name = self.words.word("a name")?;
                    self.script.require(name)?;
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
                "BUFFER" | "IMAGE" => self.buffer()?,
                "SAMPLER" => {
                    let name = self.words.word("a name")?;
                    self.samplers.define(name, state::sampler(&mut self.words)?)?;
                }
                "ACCELERATION_STRUCTURE" => self.acceleration_structure()?,
                "PIPELINE" => self.pipeline()?,
                "DERIVE_PIPELINE" => self.derived_pipeline()?,
                "REPEAT" => self.repeat()?,
                word => {
                    let command = self.command(word)?;
                    self.script.commands.extend(command);
                }
            }
        }
        self.described.iter().try_for_each(|each| each.context.finish(&mut self.script))
    }

    /// The lines up to `END`.
    fn text_block(&mut self) -> Result<String> {
        self.words.end_of_statement()?;
        let text = self.words.text_until(|line| line.split_whitespace().next() == Some("END"));
        self.words.block_continues()?;
        Ok(text)
    }

    fn file_name(&mut self) -> Result<std::path::PathBuf> {
        let name = self.words.word("a file name")?.trim_matches('"');
        let descends = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        match Path::new(name).components().all(descends) {
            true => Ok(self.folder.join(name)),
            false => Err(Error::Failed(format!("`{name}` is outside the script's folder"))),
        }
    }

    fn shader(&mut self) -> Result<()> {
        // A module of several stages is told which it is when it is attached.
        let (stage, suffix) = match self.words.word("a stage")? {
            "multi" => stage_named("compute")?,
            name => stage_named(name)?,
        };
        let name = self.words.word("a name")?;
        let language = match self.words.word("a language")? {
            "PASSTHROUGH" if stage == Stage::Vertex => {
                return self.shaders.define(name, passthrough());
            }
            "GLSL" => Language::Glsl(suffix),
            "SPIRV-ASM" => Language::SpirvAssembly,
            "SPIRV-HEX" => Language::SpirvBytes,
            language => return Err(unknown("the shader language", language)),
        };
        let mut version = self.version;
        if stage.is_ray_tracing() {
            version = version.max(SpirvVersion::RAY_TRACING);
        }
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
        self.shaders
            .define(name, Shader::new(stage, Code::Text(Source { language, version, text })))
    }
}
