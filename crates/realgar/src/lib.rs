//! A shader compiler: GLSL and SPIR-V in, AMD GPU machine code out, with no driver, LLVM or GPU.
//!
//! ```
//! # #[cfg(feature = "glsl")] {
//! let source = b"#version 450
//!     layout(local_size_x = 64) in;
//!     layout(binding = 0) buffer Data { float data[]; };
//!     void main() { data[gl_GlobalInvocationID.x] *= 2; }";
//! let spirv = realgar::Glsl::new("double.comp").to_spirv(source)?.bytes;
//!
//! let mut options = realgar::Options::default();
//! options.gpu = "gfx1030".parse()?;
//! let compiled = realgar::Compiler::new().compile(&spirv, &options)?;
//! println!("{} VGPRs", compiled.statistics().vgprs);
//!
//! let (code, launch) = (compiled.code(), compiled.launch());
//! assert_eq!(launch.workgroup_size, [64, 1, 1]);
//! assert_eq!(launch.bindings[0].kind, realgar::DescriptorKind::StorageBuffer);
//! # }
//! # Ok::<(), realgar::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Turn GLSL into SPIR-V | `Glsl`, with the default feature `glsl` |
//! | Compile a lone shader or a kernel | [`Compiler::compile`] |
//! | Link shaders, for a [`PipelineState`] | [`Compiler::compile_pipeline`] |
//! | Start the code from a driver | [`Compiled::code`] and [`Compiled::launch`] |
//! | Start it through HIP or ROCr | [`Abi::Hsa`] and [`Compiled::object`] |
//!
//! Compiles share nothing that changes. Give each thread a [`Compiler`]; every type is `Send` and
//! `Sync`. The same input and options always give the same output.
//!
//! What is hidden from these pages is for realgar's own program, and may change in any version.
//!
//! The code has been run on realgar's own emulator, and not on an AMD GPU.

#![warn(missing_docs)]

mod compiled;
mod error;
#[cfg(feature = "glsl")]
mod glsl;
pub mod launch;
#[doc(hidden)]
pub mod listing;
mod objects;
mod options;
mod pipeline;
mod resolve;
#[cfg(feature = "glsl")]
mod stage;
mod state;

pub use self::compiled::{Compiled, Limit, Statistics};
pub use self::error::{Error, ErrorKind};
#[cfg(feature = "glsl")]
pub use self::glsl::{Environment, Glsl, Translation};
pub use self::options::{Abi, Gpu, Options, Specialization};
pub use self::pipeline::{Compiler, EntryPoint, RayRuntime, entry_points};
#[cfg(feature = "glsl")]
pub use self::stage::Stage;
pub use self::state::{
    Blend, ColorTarget, DescriptorBinding, DescriptorKind, PipelineState, VertexAttribute,
    VertexBuffer,
};
