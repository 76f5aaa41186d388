//! The stages.

use spirv::ExecutionModel as Model;

/// In the order of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Task,
    Mesh,
    Fragment,
    Compute,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

/// Each stage's file suffix, glslc's long name, the name in prose, and the execution model.
#[rustfmt::skip]
const STAGES: [(Stage, &str, &str, &str, Model); 14] = {
    use Stage::*;
    [
        (Vertex, "vert", "vertex", "vertex", Model::Vertex),
        (TessellationControl, "tesc", "tesscontrol", "tessellation control",
            Model::TessellationControl),
        (TessellationEvaluation, "tese", "tesseval", "tessellation evaluation",
            Model::TessellationEvaluation),
        (Geometry, "geom", "geometry", "geometry", Model::Geometry),
        (Task, "task", "task", "task", Model::TaskEXT),
        (Mesh, "mesh", "mesh", "mesh", Model::MeshEXT),
        (Fragment, "frag", "fragment", "fragment", Model::Fragment),
        (Compute, "comp", "compute", "compute", Model::GLCompute),
        (RayGeneration, "rgen", "raygen", "ray generation", Model::RayGenerationKHR),
        (Intersection, "rint", "intersect", "intersection", Model::IntersectionKHR),
        (AnyHit, "rahit", "anyhit", "any-hit", Model::AnyHitKHR),
        (ClosestHit, "rchit", "closest", "closest-hit", Model::ClosestHitKHR),
        (Miss, "rmiss", "miss", "miss", Model::MissKHR),
        (Callable, "rcall", "callable", "callable", Model::CallableKHR),
    ]
};

impl Stage {
    /// By its file suffix, such as `frag`, or glslc's long name, such as `fragment`.
    pub fn named(name: &str) -> Option<Self> {
        STAGES.iter().find(|row| row.1 == name || row.2 == name).map(|row| row.0)
    }

    /// The stage of a file such as `x.comp` or `x.comp.glsl`.
    pub fn of_file(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let (_, suffix) = name.strip_suffix(".glsl").unwrap_or(&name).rsplit_once('.')?;
        STAGES.iter().find(|row| row.1 == suffix).map(|row| row.0)
    }

    pub fn suffix(self) -> &'static str {
        STAGES[self as usize].1
    }

    pub(crate) fn model(self) -> Model {
        STAGES[self as usize].4
    }

    pub(crate) fn is_in(self, stages: Stages) -> bool {
        stages.bits() >> self as u16 & 1 != 0
    }
}

impl std::fmt::Display for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(STAGES[*self as usize].3)
    }
}

bitflags::bitflags! {
    /// A bit for each [`Stage`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Stages: u16 {
        const VERT = 1 << Stage::Vertex as u16;
        const TESC = 1 << Stage::TessellationControl as u16;
        const TESE = 1 << Stage::TessellationEvaluation as u16;
        const GEOM = 1 << Stage::Geometry as u16;
        const TASK = 1 << Stage::Task as u16;
        const MESH = 1 << Stage::Mesh as u16;
        const FRAG = 1 << Stage::Fragment as u16;
        const COMP = 1 << Stage::Compute as u16;
        const RGEN = 1 << Stage::RayGeneration as u16;
        const RINT = 1 << Stage::Intersection as u16;
        const AHIT = 1 << Stage::AnyHit as u16;
        const CHIT = 1 << Stage::ClosestHit as u16;
        const MISS = 1 << Stage::Miss as u16;
        const CALL = 1 << Stage::Callable as u16;

        /// Those whose outputs may go to the rasteriser, or be captured.
        const LAST_VERTEX = Self::VERT.bits() | Self::TESE.bits() | Self::GEOM.bits();
        const TESSELLATION = Self::TESC.bits() | Self::TESE.bits();
        /// Those that read several vertices.
        const PRIMITIVE = Self::TESSELLATION.bits() | Self::GEOM.bits();
        const DRAW = Self::VERT.bits() | Self::PRIMITIVE.bits() | Self::FRAG.bits();
        const WORKGROUP = Self::COMP.bits() | Self::TASK.bits() | Self::MESH.bits();
        const HIT = Self::AHIT.bits() | Self::CHIT.bits();
        /// Those that run for an object that a ray has met.
        const OBJECT = Self::HIT.bits() | Self::RINT.bits();
        /// Those that run for a ray.
        const RAY = Self::OBJECT.bits() | Self::MISS.bits();
        /// Those that may trace a ray.
        const TRACE = Self::RGEN.bits() | Self::CHIT.bits() | Self::MISS.bits();
        const RAY_TRACING = Self::RAY.bits() | Self::RGEN.bits() | Self::CALL.bits();
        const ALL = (1 << STAGES.len()) - 1;
    }
}
