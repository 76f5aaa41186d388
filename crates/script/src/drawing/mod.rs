//! What the script languages share for drawing.

pub mod columns;
pub mod names;
pub mod probes;

use realgar_device::draw::state::{Attribute, Convention, Linkage, State, Topology, VertexBinding};
use realgar_device::draw::{Call, Clear, IndexSize};
use realgar_ir::{Location, Stage};
use realgar_memory::{Dimension, Format, Image, Texel};

use crate::model::{Action, Bindings, Code, Data, Draw, Framebuffer, Pipeline, Shader, View};
use crate::shader::{Language, Source, SpirvVersion};
use crate::words::unknown;
use crate::{Error, Result, Script};

/// Of a framebuffer, in every language.
pub const DEFAULT_SIZE: [u32; 2] = [250; 2];
pub const MAX_COLORS: usize = 8;

/// Each stage's name in scripts, and its file suffix, in the order that they run.
const STAGES: [(Stage, &str, &str); 9] = [
    (Stage::Vertex, "vertex", "vert"),
    (Stage::Fragment, "fragment", "frag"),
    (Stage::Compute, "compute", "comp"),
    (Stage::RayGeneration, "ray_generation", "rgen"),
    (Stage::AnyHit, "any_hit", "rahit"),
    (Stage::ClosestHit, "closest_hit", "rchit"),
    (Stage::Miss, "miss", "rmiss"),
    (Stage::Intersection, "intersection", "rint"),
    (Stage::Callable, "callable", "rcall"),
];

/// The stage, and its file suffix.
pub fn stage_named(name: &str) -> Result<(Stage, &'static str)> {
    let row = STAGES.iter().find(|row| row.1 == name);
    row.map(|row| (row.0, row.2)).ok_or_else(|| unknown("the shader stage", name))
}

/// A vertex shader for Vulkan that takes the position from location 0.
pub fn passthrough() -> Shader {
    let text = "#version 450
        layout(location = 0) in vec4 position;
        void main() { gl_Position = position; }";
    let (language, version) = (Language::Glsl("vert"), SpirvVersion::DEFAULT);
    Shader::new(Stage::Vertex, Code::Text(Source { language, version, text: text.into() }))
}

/// One vertex attribute, with a binding of its own.
#[derive(Clone, Debug)]
pub struct Stream {
    pub location: u32,
    pub format: Format,
    pub offset: u32,
    pub binding: VertexBinding,
    pub data: Data,
}

impl Stream {
    /// With no gaps.
    pub fn packed(location: u32, format: Format, bytes: Vec<u8>) -> Self {
        let binding = VertexBinding { stride: format.size() as u32, divisor: None };
        Self { location, format, offset: 0, binding, data: Data::Bytes(bytes.into()) }
    }

    pub fn of_points(location: u32, points: &[[f32; 2]]) -> Self {
        let bytes = points.as_flattened().iter().flat_map(|float| float.to_le_bytes());
        Self::packed(location, Format::R32G32_SFLOAT, bytes.collect())
    }
}

/// What one draw takes its vertices from.
#[derive(Clone, Debug)]
pub struct Geometry {
    pub streams: Vec<Stream>,
    pub indices: Option<(Data, IndexSize)>,
    pub topology: Topology,
    pub call: Call,
}

impl Geometry {
    /// A strip of two triangles at location 0, wound as Amber winds them.
    pub fn rectangle([x, y, width, height]: [f32; 4]) -> Self {
        let corners = [[x, y + height], [x, y], [x + width, y + height], [x + width, y]];
        Self::of_points(&corners, Topology::TriangleStrip)
    }

    pub fn of_points(points: &[[f32; 2]], topology: Topology) -> Self {
        let call = Call::new(0, points.len() as u32);
        Self { streams: vec![Stream::of_points(0, points)], indices: None, topology, call }
    }
}

/// A rectangle in pixels, in normalised coordinates.
pub fn normalised([x, y, width, height]: [f32; 4], size: [u32; 2]) -> [f32; 4] {
    let [across, down] = size.map(|side| side as f32);
    [x / across * 2.0 - 1.0, y / down * 2.0 - 1.0, width / across * 2.0, height / down * 2.0]
}

/// All that a script has set for its next dispatch, draw or clear.
#[derive(Clone, Debug)]
pub struct Context {
    /// At most one for each stage.
    shaders: Vec<Shader>,
    pub bindings: Bindings,
    pub state: State,
    pub framebuffer: Framebuffer,
    pub clear: Clear,
    pub clip_mask: u8,
    pub convention: Convention,
}

impl Default for Context {
    fn default() -> Self {
        let (colors, resolves) = (Vec::new(), Vec::new());
        Self {
            shaders: Vec::new(),
            bindings: Bindings::default(),
            state: State::default(),
            framebuffer: Framebuffer { size: DEFAULT_SIZE, colors, depth_stencil: None, resolves },
            clear: Clear { color: Some(Texel::default()), depth: Some(1.0), stencil: Some(0) },
            clip_mask: u8::MAX,
            convention: Convention::Vulkan,
        }
    }
}

impl Context {
    /// In place of any other of its stage.
    pub fn attach(&mut self, shader: Shader) {
        self.shaders.retain(|other| other.stage != shader.stage);
        self.shaders.push(shader);
        self.shaders.sort_by_key(|each| STAGES.iter().position(|row| row.0 == each.stage));
    }

    pub fn shader(&mut self, stage: Stage) -> Result<&mut Shader> {
        let name = STAGES.iter().find(|row| row.0 == stage).map_or("such", |row| row.1);
        (self.shaders.iter_mut().find(|shader| shader.stage == stage))
            .ok_or_else(|| Error::Failed(format!("there is no {name} shader")))
    }

    /// A new image as large as the framebuffer.
    pub fn add_target(&self, script: &mut Script, name: &str, format: Format) -> Result<View> {
        let [width, height] = self.framebuffer.size;
        let mut image = Image::new(0, format, Dimension::D2, [width, height, 1]);
        image.samples = self.linkage(script, &[])?.samples;
        script.add_image(name, image).map(View::whole)
    }

    pub fn dispatch(&mut self, script: &mut Script, groups: [u32; 3]) -> Result<Action> {
        let shaders = vec![self.shader(Stage::Compute)?.clone()];
        let pipeline = script.add_pipeline(Pipeline { shaders, linkage: None });
        Ok(Action::Dispatch { pipeline, bindings: self.bindings.clone(), groups })
    }

    pub fn draw(&mut self, script: &mut Script, geometry: Geometry) -> Result<Action> {
        let Geometry { streams, indices, topology, call } = geometry;
        let mut shaders = vec![self.shader(Stage::Vertex)?.clone()];
        shaders.extend(self.shader(Stage::Fragment).ok().cloned());
        let linkage = Some(self.linkage(script, &streams)?);
        Ok(Action::Draw(Box::new(Draw {
            pipeline: script.add_pipeline(Pipeline { shaders, linkage }),
            bindings: self.bindings.clone(),
            state: State { topology, ..self.state.clone() },
            vertices: streams.into_iter().map(|stream| stream.data).collect(),
            indices,
            framebuffer: self.framebuffer.clone(),
            call,
        })))
    }

    pub fn clear(&self) -> Action {
        Action::Clear { framebuffer: self.framebuffer.clone(), clear: self.clear }
    }

    /// Sees that the shaders are compiled, even if no command has used them.
    pub fn finish(&self, script: &mut Script) -> Result<()> {
        for shader in &self.shaders {
            if !script.shaders().any(|used| used == shader) {
                let linkage = shader.stage.is_graphics().then(|| self.linkage(script, &[]));
                script.add_pipeline(Pipeline {
                    shaders: vec![shader.clone()],
                    linkage: linkage.transpose()?,
                });
            }
        }
        Ok(())
    }

    fn linkage(&self, script: &Script, streams: &[Stream]) -> Result<Linkage> {
        if let Some(stream) = streams.iter().find(|it| it.location >= Location::NUMBERED.into()) {
            return Err(Error::Unsupported(format!(
                "an attribute at location {}",
                stream.location
            )));
        }
        let is_wide = |it: &&Stream| it.format.is_64_bit() && it.format.components() > 2;
        let mut second_halves = streams.iter().filter(is_wide).map(|it| it.location + 1);
        if let Some(at) = second_halves.find(|&at| streams.iter().any(|it| it.location == at)) {
            return Err(Error::Unsupported(format!("two attributes at location {at}")));
        }
        let image = |view: Option<View>| view.map(|view| script.image(view.buffer)).transpose();
        let colors = self.framebuffer.colors.iter().map(|&view| image(view));
        let colors = colors.collect::<Result<Vec<_>>>()?;
        let depth_stencil = image(self.framebuffer.depth_stencil)?;
        let attribute = |(binding, stream): (usize, &Stream)| {
            let Stream { location, format, offset, .. } = *stream;
            Attribute { location, binding, offset, format }
        };
        Ok(Linkage {
            attributes: streams.iter().enumerate().map(attribute).collect(),
            bindings: streams.iter().map(|stream| stream.binding).collect(),
            colors: colors.iter().map(|image| image.map(|image| image.format)).collect(),
            depth_stencil: depth_stencil.map(|image| image.format),
            samples: colors
                .iter()
                .flatten()
                .chain(&depth_stencil)
                .next()
                .map_or(1, |it| it.samples),
            clip_mask: self.clip_mask,
            dual_source: self.state.blend.is_dual_source(),
            convention: self.convention,
        })
    }
}
