//! The stages of a pipeline.

use std::path::Path;
use std::str::FromStr;

use crate::{Error, ErrorKind};

macro_rules! stages {
    ($($name:ident)*) => {
        /// A shader's stage. `1 << stage as u32` is its `VkShaderStageFlagBits`.
        ///
        /// Parse one from its file suffix, such as `frag`, or from glslc's name for it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum Stage {
            $($name,)*
        }

        impl Stage {
            fn of_glsl(stage: realgar_glsl::Stage) -> Self {
                match stage {
                    $(realgar_glsl::Stage::$name => Self::$name,)*
                }
            }

            pub(crate) fn in_glsl(self) -> realgar_glsl::Stage {
                match self {
                    $(Self::$name => realgar_glsl::Stage::$name,)*
                }
            }
        }
    };
}

stages! {
    Vertex TessellationControl TessellationEvaluation Geometry Fragment Compute Task Mesh
    RayGeneration AnyHit ClosestHit Miss Intersection Callable
}

impl Stage {
    /// The stage of a file such as `x.comp` or `x.comp.glsl`.
    pub fn of_path(path: &Path) -> Option<Self> {
        realgar_glsl::Stage::of_file(&path.to_string_lossy()).map(Self::of_glsl)
    }

    /// As glslang abbreviates it, such as `rgen`.
    pub fn name(self) -> &'static str {
        self.in_glsl().suffix()
    }
}

impl FromStr for Stage {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown =
            || Error::new(ErrorKind::Invalid, "expected a stage, such as `vert`, `frag` or `comp`");
        realgar_glsl::Stage::named(name).map(Self::of_glsl).ok_or_else(unknown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_is_the_position_of_its_vulkan_bit() {
        let names = ["vert", "frag", "comp", "rgen", "rahit", "rchit", "rmiss", "rint", "rcall"];
        let stages = names.map(|name| name.parse::<Stage>().unwrap());
        let bits = [0x1, 0x10, 0x20, 0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000];
        assert_eq!((stages.map(|stage| 1 << stage as u32), stages.map(Stage::name)), (bits, names));
    }
}
