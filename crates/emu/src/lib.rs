//! Runs AMD GPU machine code, strictly. Internal to realgar: no stable interface.
//!
//! The emulator knows nothing of the compiler: it decodes bytes, and starts waves as the hardware
//! would. Where the hardware would go wrong only sometimes, the emulator always stops: at a read of
//! a load that was not waited for, at a hazard, or at an access outside every buffer. Registers,
//! LDS and scratch memory start as rubbish.

mod access;
mod bits;
mod clock;
mod code;
mod cost;
mod descriptors;
mod float;
mod graphics;
mod launch;
mod program;
mod scalar;
mod scratch;
mod strict;
mod vector;
mod wave;

pub use code::StageCode;
pub use cost::{Cost, Visits};
pub use descriptors::{
    DescriptorError, decode_image, decode_sampler, encode_image, encode_sampler,
    encode_texel_buffer,
};
pub use graphics::{Attribute, Export, Parameters, Stage, WaveOutput, WaveStart};
pub use launch::{Launch, dispatch};
pub use scratch::{flat_scratch_init, scratch_base, scratch_descriptor, scratch_offset};
pub use wave::{PRIVATE_APERTURE, SHARED_APERTURE};

/// Why a run stopped, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{stop}, at `{instruction}` (offset {offset:#x}) in {}", self.culprit())]
pub struct Error {
    pub stop: Stop,
    pub instruction: String,
    /// From the entry point.
    pub offset: i64,
    pub wave: u32,
    /// The local id of the invocation whose access failed.
    pub invocation: Option<[u32; 3]>,
    pub group: [u32; 3],
}

impl Error {
    fn culprit(&self) -> String {
        let id = |[x, y, z]: [u32; 3]| format!("({x}, {y}, {z})");
        match self.invocation {
            Some(local) => format!("invocation {} of workgroup {}", id(local), id(self.group)),
            None => format!("wave {} of workgroup {}", self.wave, id(self.group)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error(transparent)]
    Memory(#[from] realgar_memory::Fault),
    #[error(transparent)]
    Decode(#[from] realgar_isa::DecodeError),
    #[error(transparent)]
    Descriptor(#[from] DescriptorError),
    #[error("address {address:#x} is outside the {size} bytes of {memory}")]
    OutOfBounds { memory: &'static str, address: u64, size: usize },
    #[error("{0} is used before its load has been waited for")]
    NotWaitedFor(realgar_isa::Reg),
    #[error("{0} is overwritten before its export has been waited for")]
    StillExported(realgar_isa::Reg),
    #[error("{0} is needed in whole quads, but was not computed in a helper lane")]
    NotWholeQuad(realgar_isa::Reg),
    #[error("the program trapped with the number {0}")]
    Trap(u32),
    #[error("hazard: {0}")]
    Hazard(&'static str),
    #[error("{0}")]
    Illegal(&'static str),
    #[error("the emulator does not support this instruction")]
    Unsupported,
    #[error("the limit of {0} instructions was reached")]
    StepLimit(u64),
}

type Result<T = (), E = Stop> = std::result::Result<T, E>;
