//! Draws: the fixed functions around a vertex shader and a fragment shader.
//!
//! A primitive passes through `vertices`, `clip`, `setup`, `shape`, `fragments` and `merge`, in
//! that order. Shaders run behind [`Engine`], a wave at a time.

mod assemble;
mod blend;
mod clip;
mod emulator;
mod engine;
mod fetch;
mod fragments;
mod merge;
mod setup;
mod shape;
pub mod state;
mod targets;
mod vertices;

use realgar_memory::Memory;

pub use self::emulator::Emulator;
use self::engine::Absent;
pub use self::engine::{Engine, Interpreter, Signature};
use self::fragments::Fragments;
use self::state::{Linkage, State};
pub use self::targets::{Clear, MAX_SIDE, Targets, resolve};
use crate::{BufferRange, Cost, Error, Program, Resources};

/// Which vertices are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub count: u32,
    /// Added to each index, and may wrap round. With no index buffer, indices count from zero.
    pub base_vertex: u32,
    pub first_instance: u32,
    pub instances: u32,
}

impl Call {
    /// One instance.
    pub fn new(base_vertex: u32, count: u32) -> Self {
        Self { count, base_vertex, first_instance: 0, instances: 1 }
    }
}

/// The bytes of an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexSize {
    U8 = 1,
    U16 = 2,
    U32 = 4,
}

#[derive(Clone, Copy, Debug)]
pub struct Draw<'a> {
    pub linkage: &'a Linkage,
    pub state: &'a State,
    pub resources: &'a Resources,
    /// One for each of the linkage's bindings.
    pub vertex_buffers: &'a [BufferRange],
    pub indices: Option<(BufferRange, IndexSize)>,
    pub targets: &'a Targets,
    pub call: Call,
}

impl Draw<'_> {
    /// With no fragment shader, only depth and stencil are drawn. `step_limit` is for each shader.
    /// The profile is the fragment shader's.
    pub fn run(
        &self,
        vertex: &Program,
        fragment: Option<&Program>,
        memory: &mut Memory,
        step_limit: u64,
    ) -> Result<Cost, Error> {
        let mut vertex = vertex.engine(self, memory, step_limit)?;
        let mut fragment = match fragment {
            Some(program) => {
                program.engine(self, memory, step_limit).inspect_err(|_| vertex.release(memory))?
            }
            None => Box::new(Absent::default()),
        };
        let outcome = self.run_on([&mut *vertex, &mut *fragment], memory);
        vertex.release(memory);
        fragment.release(memory);
        outcome?;
        let (vertex, fragment) = (vertex.cost(), fragment.cost());
        Ok(Cost {
            instructions: vertex.instructions + fragment.instructions,
            cycles: vertex.cycles + fragment.cycles,
            profile: fragment.profile,
        })
    }

    pub fn run_on(
        &self,
        [vertex, fragment]: [&mut dyn Engine; 2],
        memory: &mut Memory,
    ) -> Result<(), Error> {
        let mut fragments = Fragments::new(self, fragment)?;
        vertices::for_each_primitive(self, vertex, memory, |number, vertices, memory| {
            match self.state.rasterizer.discards {
                true => Ok(()),
                false => fragments.primitive(number, vertices, memory),
            }
        })
    }
}
