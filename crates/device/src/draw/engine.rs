//! The seam between the fixed functions and whatever runs a shader.

use realgar_interp::{FragmentWave, Shaded, VertexWave, WaveRunner};
use realgar_ir::{FragmentModes, IoDeclaration, Shader};
use realgar_memory::Memory;

use super::{Draw, Emulator, fetch};
use crate::{Cost, Error, Program};

/// What the fixed functions must know of a shader.
#[derive(Clone, Debug)]
pub struct Signature {
    pub wave_size: usize,
    pub outputs: Vec<IoDeclaration>,
    pub modes: FragmentModes,
}

/// Runs the waves of one shader in one draw.
pub trait Engine {
    fn signature(&self) -> Signature;

    /// The vertices have their indices, and no attributes: fetching is the shader's work.
    fn vertices(&mut self, wave: &mut VertexWave, memory: &mut Memory) -> Result<&Shaded, Error>;

    fn fragments(&mut self, wave: &FragmentWave, memory: &mut Memory) -> Result<&Shaded, Error>;

    /// Of all its waves so far.
    fn cost(&self) -> Cost;

    /// Takes out of memory what it has put there. It runs no wave afterwards.
    fn release(&mut self, _memory: &mut Memory) {}
}

impl Program {
    /// What runs this shader in `draw`.
    pub fn engine<'a>(
        &'a self,
        draw: &'a Draw,
        memory: &mut Memory,
        step_limit: u64,
    ) -> Result<Box<dyn Engine + 'a>, Error> {
        match self {
            Self::Ir(shader) => {
                let runner =
                    WaveRunner::new(shader, draw.resources, step_limit, Default::default())?;
                Ok(Box::new(Interpreter { shader, draw, runner }))
            }
            Self::Vulkan(object) => {
                let strides = draw.linkage.bindings.iter().map(|binding| binding.stride);
                let buffers: Vec<_> = draw.vertex_buffers.iter().copied().zip(strides).collect();
                Ok(Box::new(Emulator::new(object, draw.resources, &buffers, memory, step_limit)?))
            }
            Self::Hsa(_) => Err(Error::Launch("a kernel cannot draw".into())),
        }
    }
}

pub struct Interpreter<'a> {
    pub shader: &'a Shader,
    pub draw: &'a Draw<'a>,
    pub runner: WaveRunner<'a>,
}

impl Engine for Interpreter<'_> {
    fn signature(&self) -> Signature {
        Signature {
            wave_size: self.shader.subgroup_size as usize,
            outputs: self.shader.outputs.clone(),
            modes: self.shader.fragment_modes,
        }
    }

    fn vertices(&mut self, wave: &mut VertexWave, memory: &mut Memory) -> Result<&Shaded, Error> {
        for vertex in &mut wave.vertices {
            fetch::attributes(self.draw, &self.shader.inputs, vertex, memory)?;
        }
        Ok(self.runner.vertices(wave, memory)?)
    }

    fn fragments(&mut self, wave: &FragmentWave, memory: &mut Memory) -> Result<&Shaded, Error> {
        Ok(self.runner.fragments(wave, memory)?)
    }

    fn cost(&self) -> Cost {
        Cost::of_steps(self.runner.report().steps)
    }
}

/// Stands in for a shader that a draw lacks: it gives nothing, and discards nothing.
#[derive(Default)]
pub struct Absent(Shaded);

impl Absent {
    fn shaded(&mut self, lanes: usize) -> Result<&Shaded, Error> {
        self.0.outputs.resize_with(lanes, Default::default);
        self.0.survivors = u64::MAX;
        Ok(&self.0)
    }
}

impl Engine for Absent {
    fn signature(&self) -> Signature {
        Signature {
            wave_size: u64::BITS as usize,
            outputs: Vec::new(),
            modes: FragmentModes::empty(),
        }
    }

    fn vertices(&mut self, wave: &mut VertexWave, _: &mut Memory) -> Result<&Shaded, Error> {
        self.shaded(wave.vertices.len())
    }

    fn fragments(&mut self, wave: &FragmentWave, _: &mut Memory) -> Result<&Shaded, Error> {
        self.shaded(wave.fragments.len())
    }

    fn cost(&self) -> Cost {
        Cost::default()
    }
}
