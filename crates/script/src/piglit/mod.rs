//! Reads piglit's `.shader_test` files.
//!
//! They speak of OpenGL's state: uniforms by name, and textures and buffers by unit. The shaders
//! are linked when `[test]` begins, and that state is then followed here, so that each draw or
//! dispatch becomes one with plain descriptors.

mod buffers;
mod drawing;
mod program;
mod require;
mod textures;
mod uniforms;

use std::collections::BTreeMap;

use realgar_device::draw::Clear;
use realgar_device::draw::state::{Convention, Provoking, Viewport};
use realgar_ir::Stage;
use realgar_memory::{Compare, Format};

use self::drawing::Canvas;
use self::program::{Program, Refusal, Text, Units};
use self::require::Requirements;
use self::textures::Texture;
use crate::drawing::columns::Table;
use crate::drawing::{Context, stage_named};
use crate::model::{Action, Command, Descriptor, Script};
use crate::words::{Words, unknown};
use crate::{Error, Result};

const PASSTHROUGH: &str = "#if __VERSION__ < 130
#define INPUT attribute
#else
#define INPUT in
#endif
INPUT vec4 piglit_vertex;
void main() { gl_Position = piglit_vertex; }
";

pub fn parse(text: &str) -> Result<Script> {
    let mut words = Words::with_punctuation(text);
    let head = Head::read(&mut words).map_err(|error| error.on_line(words.line))?;
    let linked = match program::link(&head.shaders) {
        Ok(linked) => linked,
        Err(Refusal::OfLinking(_)) if expects_link_error(words.clone())? => {
            return Ok(Script::default());
        }
        Err(Refusal::OfLinking(error) | Refusal::Other(error)) => return Err(error),
    };
    let mut parser = Parser::new(words, head, linked)?;
    parser.commands().map_err(|error| error.on_line(parser.words.line))?;
    parser.context.finish(&mut parser.script)?;
    Ok(parser.script)
}

/// Whether `link error` is the only command.
fn expects_link_error(mut words: Words) -> Result<bool> {
    let is_expected = words.next_statement()? && words.accept_phrase("link error");
    match is_expected && words.next_statement()? {
        true => Err(Error::Unsupported("a command after `link error`".into())),
        false => Ok(is_expected),
    }
}

/// The sections before `[test]`.
#[derive(Default)]
struct Head {
    requirements: Requirements,
    shaders: Vec<Text>,
    vertices: Table,
}

impl Head {
    fn read(words: &mut Words) -> Result<Self> {
        let (mut head, mut section) = (Self::default(), String::new());
        words.section_text();
        while words.next_statement()? {
            match words.heading() {
                Some(heading) if heading == "[test]" => break,
                Some(heading) => {
                    head.open(&heading, words)?;
                    section = heading;
                }
                None if section == "[require]" => head.requirements.read(words)?,
                None if section == "[vertex data]" => head.vertices.read_row(words)?,
                None => words.end_of_statement()?,
            }
        }
        match head.shaders.is_empty() {
            true => Err(Error::Unsupported("a test with no GLSL".into())),
            false => Ok(head),
        }
    }

    /// Starts a section, and reads it whole if it is a shader.
    fn open(&mut self, section: &str, words: &mut Words) -> Result<()> {
        let (stage, body) = match section[1..].split_once(" shader") {
            _ if matches!(section, "[require]" | "[vertex data]") => return Ok(()),
            Some(("vertex", " passthrough]")) => {
                words.section_text();
                ("vertex", PASSTHROUGH.into())
            }
            Some((stage, "]")) => (stage, words.section_text()),
            // It is the same shader as the GLSL beside it, unless `[require]` says otherwise.
            Some((_, " spirv]")) => {
                words.section_text();
                return Ok(());
            }
            _ => return Err(unknown("the section", section)),
        };
        let version = if body.contains("#version") { "" } else { self.requirements.version()? };
        let (name, (stage, suffix)) = (format!("{stage} shader"), stage_named(stage)?);
        self.shaders.push(Text { name, stage, suffix, body: format!("{version}{body}") });
        Ok(())
    }
}

struct Parser<'a> {
    words: Words<'a>,
    script: Script,
    context: Context,
    program: Program,
    vertices: Table,
    canvas: Canvas,
    /// What each unit of each kind holds, but for textures.
    bound: BTreeMap<(Units, u32), Descriptor>,
    textures: BTreeMap<u32, Texture>,
    /// The unit that `texparameter` changes.
    active_texture: u32,
    /// The element of an array of blocks that `uniform` sets.
    block_index: usize,
}

impl<'a> Parser<'a> {
    fn new(
        words: Words<'a>,
        Head { requirements, shaders, vertices }: Head,
        linked: realgar_glsl::Linked,
    ) -> Result<Self> {
        let mut script = Script { is_bottom_up: true, ..Script::default() };
        let mut context = Context::default();
        let program = Program::new(&shaders, linked, &mut script, &mut context)?;
        context.framebuffer.size = requirements.size;
        let window = context.add_target(&mut script, "the window", Format::R8G8B8A8_UNORM)?;
        let depth =
            || context.add_target(&mut script, "the depth buffer", Format::D24_UNORM_S8_UINT);
        context.framebuffer.depth_stencil = requirements.has_depth.then(depth).transpose()?;
        context.framebuffer.colors.push(Some(window));
        (context.convention, context.clip_mask) = (Convention::OpenGl, 0);
        context.clear = Clear::default();
        let state = &mut context.state;
        state.viewports.push(Viewport::whole(requirements.size));
        (state.depth.compare, state.depth.writes) = (Compare::Less, true);
        state.rasterizer.provoking = Provoking::Last;
        state.rasterizer.point_size = (!requirements.is_es).then_some(1.0);
        Ok(Self {
            canvas: Canvas::new(context.framebuffer.clone()),
            words,
            script,
            context,
            program,
            vertices,
            bound: BTreeMap::new(),
            textures: BTreeMap::new(),
            active_texture: 0,
            block_index: 0,
        })
    }

    fn commands(&mut self) -> Result<()> {
        self.initialise_uniforms();
        while self.words.next_statement()? {
            match self.words.word("a command")? {
                "uniform" => self.uniform()?,
                "ubo" | "block" => self.block_setting()?,
                "texture" => self.texture()?,
                "texparameter" => self.texture_parameter()?,
                "image" => self.image()?,
                "ssbo" => self.storage_buffer()?,
                "atomic" => self.atomic_counters()?,
                "compute" => {
                    let groups = self.words.integers()?;
                    self.bind()?;
                    let action = self.context.dispatch(&mut self.script, groups)?;
                    self.push(action);
                }
                "probe" if self.words.accept("ssbo") => self.probe_storage_buffer()?,
                "probe" if self.words.accept_phrase("atomic counter") => self.probe_counter()?,
                // Commands run one at a time, and memory has no caches.
                "memory" if self.words.accept("barrier") => _ = self.words.rest(),
                "link" if self.words.accept("success") => {}
                "link" if self.words.accept("error") => {
                    return Err(Error::Failed("the shaders link, and should not".into()));
                }
                comment if comment.starts_with("//") => _ = self.words.rest(),
                word => self.drawing_command(word)?,
            }
        }
        Ok(())
    }

    fn push(&mut self, action: Action) {
        self.script.commands.push(Command { line: self.words.line, action });
    }

    /// Gives each resource of the program what its unit holds now.
    fn bind(&mut self) -> Result<()> {
        for index in 0..self.program.resources.len() {
            let resource = self.program.resources[index].clone();
            let descriptor = |&unit: &u32| match resource.kind {
                Units::Textures => self.sampled(unit),
                kind => self.in_unit(kind, unit),
            };
            let array = resource.units.iter().map(descriptor).collect::<Result<_>>()?;
            self.context.bindings.descriptors.insert((0, resource.binding), array);
        }
        Ok(())
    }

    /// What a unit holds. An empty one is given no bytes, or one black texel.
    fn in_unit(&mut self, kind: Units, unit: u32) -> Result<Descriptor> {
        if let Some(&descriptor) = self.bound.get(&(kind, unit)) {
            return Ok(descriptor);
        }
        let descriptor = match kind {
            Units::Textures | Units::Images => self.black()?,
            _ => Descriptor::whole(self.script.add_buffer("an empty unit")?),
        };
        Ok(*self.bound.entry((kind, unit)).or_insert(descriptor))
    }

    /// OpenGL has fixed functions for a stage with no shader.
    fn check_stages(&mut self) -> Result<()> {
        let has = [Stage::Vertex, Stage::Fragment].map(|stage| self.context.shader(stage).is_ok());
        let why = || Error::Unsupported("drawing with a fixed-function stage".into());
        (has == [true; 2]).then_some(()).ok_or_else(why)
    }
}
