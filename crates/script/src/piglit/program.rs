//! Links a test's shaders, and keeps what is needed to find their parts by name.

use std::path::Path;

use realgar_glsl::{self as glsl, Dialect, Input, Linked, ResourceKind, Uniform};
use realgar_ir::Stage;

use crate::drawing::Context;
use crate::model::{BufferId, Code, Descriptor, Shader};
use crate::shader::{glsl_options, result_of};
use crate::{Error, Result, Script};

/// The most descriptors in one array.
const MAX_ELEMENTS: u32 = 1024;

/// One shader's section.
pub struct Text {
    pub name: String,
    pub stage: Stage,
    pub suffix: &'static str,
    pub body: String,
}

/// The kinds of binding point that OpenGL numbers apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Units {
    Textures,
    Images,
    StorageBuffers,
    Counters,
}

/// An array of descriptors that come from units.
#[derive(Clone, Debug)]
pub struct Resource {
    pub name: String,
    pub kind: Units,
    pub binding: u32,
    /// The lengths of its arrays, from the outermost.
    pub dimensions: Vec<u32>,
    /// Of each element.
    pub units: Vec<u32>,
}

pub struct Program {
    pub resources: Vec<Resource>,
    /// Each with the buffer of every element of its block.
    pub uniforms: Vec<(Uniform, Vec<BufferId>)>,
    attributes: Vec<(String, u32)>,
}

pub enum Refusal {
    /// Each shader is right by itself.
    OfLinking(Error),
    Other(Error),
}

fn options() -> glsl::Options {
    glsl::Options { dialect: Dialect::OpenGl, ..glsl_options() }
}

/// Whether the front end has it, in either profile.
pub fn has_extension(name: &str) -> bool {
    ["460", "320 es"].iter().any(|version| {
        let text = format!("#version {version}\n#extension {name} : require\n");
        let input = Input { path: Path::new("probe.frag"), bytes: text.as_bytes(), stage: None };
        glsl::preprocess(input, &options()).result.is_some()
    })
}

pub fn link(texts: &[Text]) -> Result<Linked, Refusal> {
    let inputs: Vec<Input> = (texts.iter())
        .map(|text| Input {
            path: Path::new(&text.name),
            bytes: text.body.as_bytes(),
            stage: glsl::Stage::named(text.suffix),
        })
        .collect();
    let is_right = |&input: &Input| glsl::check(input, &options()).result.is_some();
    result_of(glsl::link(&inputs, &options())).map_err(|error| match error {
        Error::Failed(_) if inputs.iter().all(is_right) => Refusal::OfLinking(error),
        _ => Refusal::Other(error),
    })
}

impl Program {
    /// Attaches the shaders to `context`, and binds a buffer of its own to each block of uniforms.
    pub fn new(
        texts: &[Text],
        linked: Linked,
        script: &mut Script,
        context: &mut Context,
    ) -> Result<Self> {
        for module in linked.modules {
            let text = texts.iter().find(|text| text.suffix == module.stage.suffix());
            let stage = text.expect("a module comes from a section").stage;
            context.attach(Shader::new(stage, Code::Spirv(module.spirv)));
        }
        let (reflection, mut resources, mut blocks) = (linked.reflection, Vec::new(), Vec::new());
        for glsl::Resource { name, kind, binding, unit, count, size, dimensions, .. } in
            reflection.resources
        {
            if count > MAX_ELEMENTS {
                return Err(Error::Unsupported(format!("more than {MAX_ELEMENTS} of `{name}`")));
            }
            let buffers: &mut Vec<BufferId> = blocks.push_mut(Vec::new());
            let kind = match kind {
                ResourceKind::Texture => Units::Textures,
                ResourceKind::Image => Units::Images,
                ResourceKind::StorageBlock => Units::StorageBuffers,
                ResourceKind::AtomicCounters => Units::Counters,
                ResourceKind::AccelerationStructure => {
                    return Err(Error::Unsupported("an acceleration structure".into()));
                }
                ResourceKind::DefaultBlock | ResourceKind::UniformBlock => {
                    for _ in 0..count {
                        let buffer = script.add_buffer(&name)?;
                        script.grow(buffer, size as usize)?;
                        buffers.push(buffer);
                    }
                    let array = buffers.iter().copied().map(Descriptor::whole).collect();
                    context.bindings.descriptors.insert((0, binding), array);
                    continue;
                }
            };
            let units = (0..count).map(|index| unit.map_or(0, |first| first.saturating_add(index)));
            resources.push(Resource { name, kind, binding, dimensions, units: units.collect() });
        }
        let settable = reflection.uniforms.into_iter().filter(|it| !blocks[it.resource].is_empty());
        let uniforms = settable.map(|uniform| {
            let buffers = blocks[uniform.resource].clone();
            (uniform, buffers)
        });
        Ok(Self { resources, uniforms: uniforms.collect(), attributes: reflection.attributes })
    }

    /// Its location.
    pub fn attribute(&self, name: &str) -> Option<u32> {
        self.attributes.iter().find(|(own, _)| own == name).map(|&(_, location)| location)
    }
}
