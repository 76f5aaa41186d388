//! How to read GLSL, and what to make of it.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub dialect: Dialect,
    /// The minor number of the SPIR-V version to write.
    pub spirv_version: u8,
    /// Macros, as `NAME` or `NAME(PARAMETERS)`, and their bodies.
    pub defines: Vec<(String, String)>,
    pub include_folders: Vec<PathBuf>,
    /// Whether `#include` may open files at all.
    pub reads_files: bool,
    /// Whether Vulkan's GLSL may have OpenGL's loose uniforms and atomic counters.
    pub relaxed: bool,
    /// Whether Vulkan's GLSL may leave out bindings, and locations. OpenGL's always may.
    pub auto_bindings: bool,
    pub auto_locations: bool,
    /// Whether the module says which line each statement came from.
    pub lines: bool,
    pub denies_warnings: bool,
    pub consumer: Consumer,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dialect: Dialect::Vulkan,
            spirv_version: 6,
            defines: Vec::new(),
            include_folders: Vec::new(),
            reads_files: true,
            relaxed: false,
            auto_bindings: false,
            auto_locations: false,
            lines: false,
            denies_warnings: false,
            consumer: Consumer::Anyone,
        }
    }
}

impl Options {
    /// Whether loose uniforms and atomic counters become members of blocks.
    pub(crate) fn gathers_uniforms(&self) -> bool {
        self.dialect == Dialect::Vulkan || self.consumer == Consumer::Realgar
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Vulkan,
    OpenGl,
}

/// Who reads the SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consumer {
    Anyone,
    /// It takes a compare-and-swap of floats, and wants OpenGL's loose uniforms in blocks.
    Realgar,
}
