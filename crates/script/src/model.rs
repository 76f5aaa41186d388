//! What a test script asks for, whichever language it was written in.

use std::collections::BTreeMap;
use std::sync::Arc;

use realgar_device::draw::state::{Linkage, State};
use realgar_device::draw::{Call, Clear, IndexSize, MAX_SIDE};
use realgar_device::rays::{Scene, Trace};
use realgar_ir::Stage;
use realgar_memory::{Format, Image, Sampler};

use crate::expect::{Likeness, PixelProbe, Probe};
use crate::shader::Source;
use crate::words::unknown;
use crate::{Error, Result};

/// The most bytes that a script's buffers hold together.
pub const MAX_BUFFER_BYTES: usize = 1 << 30;
pub const MAX_BUFFERS: usize = 4096;
const MAX_SAMPLES: u32 = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// Whether out-of-bounds accesses must be defined.
    pub robust: bool,
    /// Whether the first row of an image is the bottom of its picture.
    pub is_bottom_up: bool,
    pub buffers: Vec<Buffer>,
    pub scenes: Vec<Scene>,
    pub pipelines: Vec<Pipeline>,
    pub commands: Vec<Command>,
}

/// An index into [`Script::buffers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferId(pub usize);

/// An index into [`Script::pipelines`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PipelineId(pub usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub name: String,
    /// What it holds before the first command.
    pub bytes: Vec<u8>,
    /// How its bytes are an image, if they are. The address is zero.
    pub image: Option<Image>,
}

/// What is compiled together.
#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline {
    /// In the order that they run.
    pub shaders: Vec<Shader>,
    /// `None` unless it draws.
    pub linkage: Option<Linkage>,
}

impl Pipeline {
    pub fn traces_rays(&self) -> bool {
        self.shaders.iter().any(|shader| shader.stage.is_ray_tracing())
    }

    /// How many programs it runs as: with rays, realgar's own two follow its shaders.
    pub fn programs(&self) -> usize {
        self.shaders.len() + 2 * usize::from(self.traces_rays())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shader {
    pub stage: Stage,
    pub code: Arc<Code>,
    pub entry: String,
    /// The bits of each specialisation constant, by id.
    pub specialization: BTreeMap<u32, u64>,
    pub subgroup_size: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Code {
    Text(Source),
    Spirv(Vec<u8>),
}

impl Shader {
    pub fn new(stage: Stage, code: Code) -> Self {
        let (code, specialization) = (Arc::new(code), BTreeMap::new());
        Self { stage, code, entry: "main".into(), specialization, subgroup_size: None }
    }

    pub fn to_spirv(&self) -> Result<Vec<u8>> {
        match &*self.code {
            Code::Text(source) => source.to_spirv(),
            Code::Spirv(bytes) => Ok(bytes.clone()),
        }
    }
}

/// The resources that shaders see.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bindings {
    /// The array at each set and binding.
    pub descriptors: BTreeMap<(u32, u32), Vec<Descriptor>>,
    pub push_constants: Option<BufferId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Descriptor {
    /// `size` bytes from `offset`, or all the rest.
    Buffer {
        buffer: BufferId,
        offset: u64,
        size: Option<u64>,
    },
    Texels {
        buffer: BufferId,
        format: Format,
    },
    Image {
        view: View,
        sampler: Option<Sampler>,
    },
    Sampler(Sampler),
    /// An index into [`Script::scenes`].
    Scene(usize),
}

impl Descriptor {
    pub fn whole(buffer: BufferId) -> Self {
        Self::Buffer { buffer, offset: 0, size: None }
    }
}

/// Some levels of a buffer that is an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub buffer: BufferId,
    pub base_level: u32,
    /// At most this many.
    pub levels: u32,
    /// In place of the image's own, and of the same size.
    pub format: Option<Format>,
}

impl View {
    pub fn whole(buffer: BufferId) -> Self {
        Self { buffer, base_level: 0, levels: u32::MAX, format: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Framebuffer {
    pub size: [u32; 2],
    /// By location.
    pub colors: Vec<Option<View>>,
    pub depth_stencil: Option<View>,
    /// One for each of the colours that have several samples, in order.
    pub resolves: Vec<View>,
}

/// Where vertices or indices are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Data {
    Buffer(BufferId),
    Bytes(Arc<[u8]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    pub pipeline: PipelineId,
    pub bindings: Bindings,
    pub state: State,
    /// One for each of the pipeline's vertex bindings.
    pub vertices: Vec<Data>,
    pub indices: Option<(Data, IndexSize)>,
    pub framebuffer: Framebuffer,
    pub call: Call,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub line: usize,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Write { buffer: BufferId, offset: usize, bytes: Vec<u8> },
    Copy { from: BufferId, to: BufferId },
    Dispatch { pipeline: PipelineId, bindings: Bindings, groups: [u32; 3] },
    Draw(Box<Draw>),
    Trace { pipeline: PipelineId, bindings: Bindings, trace: Box<Trace> },
    Clear { framebuffer: Framebuffer, clear: Clear },
    Repeat { count: u32, commands: Vec<Command> },
    ExpectValues { buffer: BufferId, probe: Probe },
    ExpectPixels { buffer: BufferId, probe: PixelProbe },
    ExpectAlike { buffer: BufferId, reference: BufferId, likeness: Likeness },
}

impl Script {
    /// Those of each pipeline in turn.
    pub fn shaders(&self) -> impl Iterator<Item = &Shader> {
        self.pipelines.iter().flat_map(|pipeline| &pipeline.shaders)
    }

    /// Takes note of a device feature or extension that the script requires. Most need nothing
    /// here: they stand for a SPIR-V capability, which the compiler has or refuses by name.
    pub(crate) fn require(&mut self, feature: &str) -> Result<()> {
        self.robust |= feature.contains("robustBufferAccess");
        match feature {
            "VK_EXT_depth_range_unrestricted" => Err(unknown("the extension", feature)),
            _ => Ok(()),
        }
    }

    /// Equal pipelines are one, so that each is compiled once.
    pub(crate) fn add_pipeline(&mut self, pipeline: Pipeline) -> PipelineId {
        PipelineId(self.pipelines.iter().rposition(|other| *other == pipeline).unwrap_or_else(
            || {
                self.pipelines.push(pipeline);
                self.pipelines.len() - 1
            },
        ))
    }

    pub(crate) fn add_buffer(&mut self, name: &str) -> Result<BufferId> {
        if self.buffers.len() == MAX_BUFFERS {
            return Err(Error::Unsupported(format!("more than {MAX_BUFFERS} buffers")));
        }
        self.buffers.push(Buffer { name: name.into(), bytes: Vec::new(), image: None });
        Ok(BufferId(self.buffers.len() - 1))
    }

    pub(crate) fn add_image(&mut self, name: &str, image: Image) -> Result<BufferId> {
        let buffer = self.add_buffer(name)?;
        self.shape(buffer, image).map(|_| buffer)
    }

    /// Makes `buffer` this image, and gives its bytes.
    pub(crate) fn shape(&mut self, buffer: BufferId, image: Image) -> Result<&mut [u8]> {
        let [width, height, depth] = image.extent;
        if [width, height, depth, image.layers].iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            return Err(Error::Unsupported(format!(
                "an image with a side not from 1 to {MAX_SIDE}"
            )));
        } else if !(1..=width.max(height).max(depth).ilog2() + 1).contains(&image.levels) {
            return Err(Error::Failed(format!("the image cannot have {} levels", image.levels)));
        } else if !image.samples.is_power_of_two() || image.samples > MAX_SAMPLES {
            return Err(Error::Unsupported(format!("an image with {} samples", image.samples)));
        }
        let size = usize::try_from(image.size()).unwrap_or(usize::MAX);
        self.buffers[buffer.0].image = Some(image);
        self.buffers[buffer.0].bytes.truncate(size);
        self.grow(buffer, size)
    }

    pub(crate) fn image(&self, buffer: BufferId) -> Result<Image> {
        let Buffer { name, image, .. } = &self.buffers[buffer.0];
        image.ok_or_else(|| Error::Failed(format!("`{name}` is not an image, or has no size")))
    }

    /// Makes `buffer` at least `size` bytes long, and gives its bytes.
    pub(crate) fn grow(&mut self, buffer: BufferId, size: usize) -> Result<&mut [u8]> {
        let more = size.saturating_sub(self.buffers[buffer.0].bytes.len());
        let held: usize = self.buffers.iter().map(|each| each.bytes.len()).sum();
        if more > MAX_BUFFER_BYTES - held {
            let limit = MAX_BUFFER_BYTES >> 20;
            return Err(Error::Unsupported(format!("more than {limit} MiB of buffers")));
        }
        let bytes = &mut self.buffers[buffer.0].bytes;
        bytes.resize(bytes.len() + more, 0);
        Ok(bytes)
    }
}
