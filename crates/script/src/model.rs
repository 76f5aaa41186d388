//! What a test script asks for, whichever language it was written in.

use std::collections::BTreeMap;

use crate::expect::Probe;
use crate::shader::Source;
use crate::{Error, Result};

/// The most bytes that a script's buffers hold together.
pub const MAX_BUFFER_BYTES: usize = 1 << 30;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// Whether out-of-bounds accesses must be defined.
    pub robust: bool,
    pub buffers: Vec<Buffer>,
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
}

/// A compute shader and the resources that it sees.
#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline {
    pub shader: Source,
    pub entry: String,
    /// The bits of each specialisation constant, by id.
    pub specialization: BTreeMap<u32, u64>,
    pub subgroup_size: Option<u32>,
    /// The array of descriptors at each set and binding.
    pub bindings: BTreeMap<(u32, u32), Vec<Descriptor>>,
    pub push_constants: Option<BufferId>,
}

impl Pipeline {
    pub fn new(shader: Source) -> Self {
        Self {
            shader,
            entry: "main".into(),
            specialization: BTreeMap::new(),
            subgroup_size: None,
            bindings: BTreeMap::new(),
            push_constants: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor {
    /// `size` bytes from `offset`, or all the rest.
    Buffer { buffer: BufferId, offset: u64, size: Option<u64> },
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
    Dispatch { pipeline: PipelineId, groups: [u32; 3] },
    Repeat { count: u32, commands: Vec<Command> },
    ExpectValues { buffer: BufferId, probe: Probe },
    ExpectSameBytes { buffer: BufferId, reference: BufferId },
}

impl Script {
    /// Takes note of a device feature or extension that the script requires. Most need nothing
    /// here: they stand for a SPIR-V capability, which the compiler has or refuses by name.
    pub(crate) fn require(&mut self, feature: &str) {
        self.robust |= feature.contains("robustBufferAccess");
    }

    pub(crate) fn add_buffer(&mut self, name: &str) -> BufferId {
        self.buffers.push(Buffer { name: name.into(), bytes: Vec::new() });
        BufferId(self.buffers.len() - 1)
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
