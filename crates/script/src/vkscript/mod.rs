//! Reads VkScript.
//!
//! Buffers have no declarations: one exists for each set and binding that a command writes, and
//! is as long as the furthest write needs.

mod drawing;
mod settings;

use realgar_memory as memory;

use self::settings::Settings;
use crate::data::{Format, Layout, Type, texel_format_named};
use crate::drawing::columns::Table;
use crate::drawing::{Context, passthrough, stage_named};
use crate::expect::{Comparison, PixelProbe, Probe, Tolerance};
use crate::model::{Action, BufferId, Code, Command, Descriptor, Script, Shader};
use crate::shader::{Language, Source, SpirvVersion};
use crate::words::{Words, integer, unknown};
use crate::{Error, Result};

/// The two programs that read VkScript allow a pixel to be off by different amounts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Amber,
    VkRunner,
}

pub fn parse(text: &str, reader: Reader) -> Result<Script> {
    let mut parser = Parser {
        words: Words::with_punctuation(text),
        script: Script::default(),
        version: SpirvVersion::DEFAULT,
        context: Context::default(),
        settings: Settings::default(),
        color_format: memory::Format::B8G8R8A8_UNORM,
        depth_format: None,
        vertices: Table::default(),
        indices: Vec::new(),
        tolerances: Vec::new(),
        pixel_tolerance: match reader {
            Reader::Amber => PixelProbe::AMBER_TOLERANCE,
            Reader::VkRunner => Tolerance::Absolute(0.01),
        },
    };
    parser.sections().map_err(|error| error.on_line(parser.words.line))?;
    for command in &mut parser.script.commands {
        match &mut command.action {
            Action::Dispatch { bindings, .. } => bindings.clone_from(&parser.context.bindings),
            Action::Draw(draw) => draw.bindings.clone_from(&parser.context.bindings),
            _ => {}
        }
    }
    Ok(parser.script)
}

struct Parser<'a> {
    words: Words<'a>,
    script: Script,
    version: SpirvVersion,
    context: Context,
    settings: Settings,
    color_format: memory::Format,
    depth_format: Option<memory::Format>,
    vertices: Table,
    indices: Vec<u16>,
    tolerances: Vec<Tolerance>,
    /// Until the script sets its own.
    pixel_tolerance: Tolerance,
}

impl Parser<'_> {
    fn sections(&mut self) -> Result<()> {
        let mut section = String::new();
        while self.words.next_statement()? {
            if let Some(heading) = self.words.heading() {
                self.open(&heading)?;
                section = heading;
                continue;
            }
            match section.as_str() {
                "[require]" => self.requirement()?,
                "[vertex data]" => self.vertices.read_row(&mut self.words)?,
                "[indices]" => {
                    let indices = self.words.rest().into_iter().map(integer::<u16>);
                    self.indices.extend(indices.collect::<Result<Vec<_>>>()?);
                }
                "[test]" => {
                    let command =
                        self.command()?.map(|action| Command { line: self.words.line, action });
                    self.script.commands.extend(command);
                }
                _ => return Err(Error::Failed("this is neither AmberScript nor VkScript".into())),
            }
        }
        self.context.finish(&mut self.script)
    }

    /// Starts a section, and reads it whole if it is not made of statements.
    fn open(&mut self, section: &str) -> Result<()> {
        let (stage, form) = match section {
            "[require]" | "[test]" | "[vertex data]" | "[indices]" => return Ok(()),
            "[comment]" => {
                self.words.section_text();
                return Ok(());
            }
            "[vertex shader passthrough]" => {
                self.context.attach(passthrough());
                return Ok(());
            }
            _ => {
                section[1..].split_once(" shader").ok_or_else(|| unknown("the section", section))?
            }
        };
        let ((stage, suffix), mut text) = (stage_named(stage)?, self.words.section_text());
        let language = match form {
            "]" => Language::Glsl(suffix),
            " spirv]" => Language::SpirvAssembly,
            " spirv hex]" => Language::SpirvBytes,
            " binary]" => Language::SpirvWords,
            _ => return Err(unknown("the section", section)),
        };
        if form != "]" {
            text = text.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect();
        }
        let source = Source { language, version: self.version, text };
        self.context.attach(Shader::new(stage, Code::Text(source)));
        Ok(())
    }

    fn requirement(&mut self) -> Result<()> {
        let words = &mut self.words;
        match words.word("a requirement")? {
            "fence_timeout" => _ = words.number()?,
            "framebuffer" => self.color_format = texel_format_named(words.word("a format")?)?.0,
            "depthstencil" => {
                self.depth_format = Some(texel_format_named(words.word("a format")?)?.0)
            }
            "fbsize" => self.context.framebuffer.size = words.integers()?,
            "vulkan" => _ = words.word("a version")?,
            name => {
                self.script.require(name)?;
                self.version = SpirvVersion::named(name).unwrap_or(self.version);
            }
        }
        Ok(())
    }

    /// `None` for a command that only sets something for later ones.
    fn command(&mut self) -> Result<Option<Action>> {
        Ok(Some(match self.words.word("a command")? {
            kind @ ("ssbo" | "ubo") => {
                let buffer = self.buffer()?;
                if self.words.number_is_next() {
                    return self.script.grow(buffer, self.words.integer()?).map(|_| None);
                }
                self.words.expect("subdata")?;
                self.write(buffer, if kind == "ubo" { Layout::Std140 } else { Layout::Std430 })?
            }
            "uniform" if self.words.accept("ubo") => {
                let buffer = self.buffer()?;
                self.write(buffer, Layout::Std140)?
            }
            "uniform" | "push" => {
                let known = self.context.bindings.push_constants;
                let buffer =
                    known.map_or_else(|| self.script.add_buffer("the push constants"), Ok)?;
                self.context.bindings.push_constants = Some(buffer);
                self.write(buffer, Layout::Std430)?
            }
            stage if self.words.accept("entrypoint") => {
                let shader = self.context.shader(stage_named(stage)?.0)?;
                shader.entry = self.words.word("an entry point")?.into();
                return Ok(None);
            }
            "compute" => self.context.dispatch(&mut self.script, self.words.integers()?)?,
            "draw" => self.draw()?,
            "clear" => return self.clear(),
            "tolerance" => {
                self.tolerances =
                    self.words.rest().into_iter().map(str::parse).collect::<Result<_>>()?;
                return Ok(None);
            }
            "probe" if self.words.accept("ssbo") => self.probe()?,
            "probe" => self.probe_pixels(false)?,
            "relative" if self.words.accept("probe") => self.probe_pixels(true)?,
            name => return self.settings.set(name, &mut self.words).map(|()| None),
        }))
    }

    /// The buffer that `SET:BINDING`, or `BINDING` alone, stands for.
    fn buffer(&mut self) -> Result<BufferId> {
        let word = self.words.word("a binding")?;
        let (set, binding) = word.split_once(':').unwrap_or(("0", word));
        let array = self.context.bindings.descriptors.entry((integer(set)?, integer(binding)?));
        let array = array.or_default();
        if let [Descriptor::Buffer { buffer, .. }] = array[..] {
            return Ok(buffer);
        }
        let buffer = self.script.add_buffer(&format!("buffer {set}:{binding}"))?;
        array.push(Descriptor::whole(buffer));
        Ok(buffer)
    }

    fn format(&mut self, layout: Layout) -> Result<Format> {
        let name = self.words.word("a type")?;
        Type::named(name).ok_or_else(|| unknown("the type", name))?.format(layout)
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
            "~=" => Comparison::Equal(self.tolerances.clone()),
            sign => Comparison::of_sign(sign)?,
        };
        let probe = Probe { offset, format, comparison, values: self.words.numbers()? };
        Ok(Action::ExpectValues { buffer, probe })
    }
}
