//! Reads VkScript.
//!
//! Buffers have no declarations: one exists for each set and binding that a command writes, and
//! is as long as the furthest write needs.

use std::collections::BTreeMap;

use crate::data::{Format, Layout, Scalar, Spelling, Type};
use crate::expect::{Comparison, Probe, Tolerance};
use crate::model::{Action, BufferId, Command, Descriptor, Pipeline, PipelineId, Script};
use crate::shader::{Language, Source, SpirvVersion};
use crate::words::{Words, integer, unknown};
use crate::{Error, Result};

pub fn parse(text: &str) -> Result<Script> {
    let mut parser = Parser {
        words: Words::new(text),
        script: Script::default(),
        version: SpirvVersion::DEFAULT,
        buffers: BTreeMap::new(),
        push_constants: None,
        tolerances: Vec::new(),
    };
    parser.sections().map_err(|error| error.on_line(parser.words.line))?;
    for pipeline in &mut parser.script.pipelines {
        let whole = |buffer| vec![Descriptor::Buffer { buffer, offset: 0, size: None }];
        pipeline.bindings = parser.buffers.iter().map(|(&at, &id)| (at, whole(id))).collect();
        pipeline.push_constants = parser.push_constants;
    }
    Ok(parser.script)
}

struct Parser<'a> {
    words: Words<'a>,
    script: Script,
    version: SpirvVersion,
    /// By set and binding.
    buffers: BTreeMap<(u32, u32), BufferId>,
    push_constants: Option<BufferId>,
    tolerances: Vec<Tolerance>,
}

impl Parser<'_> {
    fn sections(&mut self) -> Result<()> {
        let mut section = String::new();
        while self.words.next_statement()? {
            if self.words.peek().is_some_and(|word| word.starts_with('[')) {
                section =
                    std::iter::from_fn(|| self.words.optional()).collect::<Vec<_>>().join(" ");
                self.open(&section)?;
            } else if section == "[require]" {
                self.requirement()?;
            } else if section == "[test]" {
                self.command()?;
            } else {
                return Err(Error::Failed("this is neither AmberScript nor VkScript".into()));
            }
        }
        Ok(())
    }

    /// Starts a section, and reads it whole if it is not made of statements.
    fn open(&mut self, section: &str) -> Result<()> {
        let language = match section {
            "[require]" | "[test]" => return Ok(()),
            "[comment]" => None,
            "[compute shader]" => Some(Language::Glsl("comp")),
            "[compute shader spirv]" => Some(Language::SpirvAssembly),
            "[compute shader spirv hex]" => Some(Language::SpirvBytes),
            "[compute shader binary]" => Some(Language::SpirvWords),
            _ => return Err(unknown("the section", section)),
        };
        let mut text = self.words.text_until(|line| {
            line.starts_with('[') && !line.starts_with("[[") && line.trim_end().ends_with(']')
        });
        if let Some(language) = language {
            if !matches!(language, Language::Glsl(_)) {
                text = text.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect();
            }
            let source = Source { language, version: self.version, text };
            self.script.pipelines.push(Pipeline::new(source));
        }
        Ok(())
    }

    fn requirement(&mut self) -> Result<()> {
        match self.words.word("a requirement")? {
            "fence_timeout" => _ = self.words.number()?,
            "framebuffer" | "depthstencil" | "fbsize" => {
                return Err(Error::Unsupported("a framebuffer".into()));
            }
            name => {
                self.script.require(name);
                self.version = SpirvVersion::named(name).unwrap_or(self.version);
            }
        }
        Ok(())
    }

    fn command(&mut self) -> Result<()> {
        let action = match self.words.word("a command")? {
            "ssbo" => {
                let buffer = self.buffer()?;
                if self.words.number_is_next() {
                    self.script.grow(buffer, self.words.integer()?)?;
                    return Ok(());
                }
                self.words.expect("subdata")?;
                self.write(buffer, Layout::Std430)?
            }
            "uniform" if self.words.accept("ubo") => {
                let buffer = self.buffer()?;
                self.write(buffer, Layout::Std140)?
            }
            "uniform" | "push" => {
                let new = || self.script.add_buffer("the push constants");
                let buffer = *self.push_constants.get_or_insert_with(new);
                self.write(buffer, Layout::Std430)?
            }
            "compute" if self.words.accept("entrypoint") => {
                let PipelineId(current) = self.pipeline()?;
                let entry = self.words.word("an entry point")?.into();
                let pipeline = Pipeline { entry, ..self.script.pipelines[current].clone() };
                self.script.pipelines.push(pipeline);
                return Ok(());
            }
            "compute" => {
                let groups = [self.words.integer()?, self.words.integer()?, self.words.integer()?];
                Action::Dispatch { pipeline: self.pipeline()?, groups }
            }
            "tolerance" => {
                let words = std::iter::from_fn(|| self.words.optional());
                let words = words.flat_map(|word| word.split(',')).filter(|word| !word.is_empty());
                self.tolerances = words.map(str::parse).collect::<Result<_>>()?;
                return Ok(());
            }
            "probe" if self.words.accept("ssbo") => self.probe()?,
            word => return Err(unknown("the command", word)),
        };
        self.script.commands.push(Command { line: self.words.line, action });
        Ok(())
    }

    fn pipeline(&self) -> Result<PipelineId> {
        let last = self.script.pipelines.len().checked_sub(1);
        last.map(PipelineId).ok_or_else(|| Error::Failed("there is no compute shader".into()))
    }

    /// The buffer that `SET:BINDING`, or `BINDING` alone, stands for.
    fn buffer(&mut self) -> Result<BufferId> {
        let word = self.words.word("a binding")?;
        let (set, binding) = word.split_once(':').unwrap_or(("0", word));
        let entry = self.buffers.entry((integer(set)?, integer(binding)?));
        Ok(*entry.or_insert_with(|| self.script.add_buffer(&format!("buffer {set}:{binding}"))))
    }

    fn format(&mut self, layout: Layout) -> Result<Format> {
        let name = self.words.word("a type")?;
        let ty = match name.find("vec").or_else(|| name.find("mat")) {
            Some(at) => Scalar::named(&name[..at], Spelling::GlslPrefix)
                .and_then(|scalar| Type::shaped(&name[at..], scalar)),
            None => Scalar::named(name, Spelling::Glsl).map(|scalar| Type::Vector(scalar, 1)),
        };
        ty.ok_or_else(|| unknown("the type", name))?.format(layout)
    }

    fn write(&mut self, buffer: BufferId, layout: Layout) -> Result<Action> {
        let format = self.format(layout)?;
        let offset = self.words.integer::<u32>()? as usize;
        let numbers = self.words.numbers()?;
        let mut bytes = vec![0; format.size_of(numbers.len())];
        self.script.grow(buffer, offset + bytes.len())?;
        let (last, scalar) = format.field(numbers.len() - 1);
        format.write(numbers.into_iter(), &mut bytes)?;
        // What follows a `vec3` in its slot is another variable's.
        bytes.truncate(last + scalar.size);
        Ok(Action::Write { buffer, offset, bytes })
    }

    fn probe(&mut self) -> Result<Action> {
        let format = self.format(Layout::Std430)?;
        let buffer = self.buffer()?;
        let offset = self.words.integer::<u32>()? as usize;
        let comparison = match self.words.word("a comparison")? {
            "==" => Comparison::Equal(Vec::new()),
            "~=" => Comparison::Equal(self.tolerances.clone()),
            "!=" => Comparison::NotEqual,
            "<" => Comparison::Less,
            "<=" => Comparison::LessOrEqual,
            ">" => Comparison::Greater,
            ">=" => Comparison::GreaterOrEqual,
            word => return Err(unknown("the comparison", word)),
        };
        let probe = Probe { offset, format, comparison, values: self.words.numbers()? };
        Ok(Action::ExpectValues { buffer, probe })
    }
}
