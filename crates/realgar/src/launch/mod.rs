//! What a driver must know to start a shader, without reading its object.
//!
//! `docs/objects.md` in realgar's repository says what to do with each part.

mod gather;
mod tables;

pub use self::tables::{
    Argument, Binding, Content, Kind, Location, Mode, Packing, RegisterFile, Transfer,
    VertexDescriptor,
};
use crate::Compiled;

/// The settings, arguments and layouts that a shader's code expects.
///
/// What does not apply to its [`Kind`] is zero or empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// What starts its waves.
    pub kind: Kind,
    /// The lanes of a wave.
    pub wave_size: u32,
    /// Invocations along X, Y and Z. Zeros for an OpenCL kernel whose launch chooses them.
    pub workgroup_size: [u32; 3],
    /// `COMPUTE_PGM_RSRC1` to `3`; or `SPI_SHADER_PGM_RSRC1` and `2`, and a zero.
    pub registers: [u32; 3],
    /// Bytes of shared memory for each workgroup.
    pub lds_size: u32,
    /// Bytes of scratch memory for each lane.
    pub scratch_size: u32,
    /// The high half of every address of which the shader gets only the low half.
    pub address_high: u32,
    /// In bytes.
    pub push_constant_size: u32,
    /// What registers hold when a wave starts.
    pub arguments: Vec<Argument>,
    /// Where descriptors lie, in order of set and then binding.
    pub bindings: Vec<Binding>,
    /// The descriptors through which a vertex shader fetches.
    pub vertex_descriptors: Vec<VertexDescriptor>,
    /// By number: what a vertex shader passes on, or a fragment shader loads.
    pub parameters: Vec<Transfer>,
    /// What the position exports hold; or the depth export, and then each colour export.
    pub exports: Vec<Transfer>,
    /// A fragment shader's `SPI_PS_INPUT_ENA` and `SPI_PS_INPUT_ADDR`.
    pub input_enable: u32,
    /// What a fragment shader asks of the fixed functions.
    pub modes: Vec<Mode>,
    /// The top bits of a ray-tracing shader's handle.
    pub priority: u32,
    /// Bytes of a ray-tracing shader's frame, for each lane.
    pub stack_size: u32,
}

impl Compiled {
    /// Instructions, padding and constant data, with no relocations. Load them together, at a
    /// multiple of 256 bytes (4,096 for ray tracing), and start at the first.
    pub fn code(&self) -> Vec<u8> {
        let text = self.binary.words.iter().flat_map(|word| word.to_le_bytes());
        text.chain(self.shader.interface.constant_data.iter().copied()).collect()
    }

    /// How to start [the code](Self::code). An object for Vulkan has the same in its note.
    pub fn launch(&self) -> Launch {
        gather::launch(self)
    }
}
