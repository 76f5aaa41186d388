//! A shader compiler: GLSL and SPIR-V in, AMD GPU machine code out, with no driver, LLVM or GPU.
//!
//! ```no_run
//! let module = std::fs::read("blur.spv")?;
//! let mut options = realgar::Options::default();
//! options.gpu = "gfx1100".parse()?;
//!
//! let compiled = realgar::Compiler::new().compile(&module, &options)?;
//! println!("{} VGPRs", compiled.statistics().vgprs);
//! std::fs::write("blur.o", compiled.object())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Glsl`] turns GLSL into SPIR-V. [`Compiler::compile_pipeline`] links a vertex shader to a
//! fragment shader, for a [`PipelineState`].
//!
//! The code has been run on realgar's own emulator, and not on an AMD GPU.

#![warn(missing_docs)]

mod compiled;
mod error;
mod glsl;
#[doc(hidden)]
pub mod listing;
mod objects;
mod options;
mod pipeline;
mod resolve;
mod stage;
mod state;

pub use self::compiled::{Compiled, Limit, Statistics};
pub use self::error::{Error, ErrorKind};
pub use self::glsl::{Environment, Glsl, Translation};
pub use self::options::{Abi, Gpu, Options, Specialization};
pub use self::pipeline::{Compiler, EntryPoint, RayRuntime, entry_points};
pub use self::stage::Stage;
pub use self::state::{
    Blend, ColorTarget, DescriptorBinding, DescriptorKind, PipelineState, VertexAttribute,
    VertexBuffer,
};
