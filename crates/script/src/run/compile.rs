//! Turns a script's pipelines into what an engine runs.

use realgar::{
    Blend, ColorTarget, Compiler, ErrorKind, Options, PipelineState, Specialization,
    VertexAttribute, VertexBuffer,
};
use realgar_device::Program;
use realgar_device::draw::state::{Linkage, VertexBinding};
use realgar_memory::Format;

use super::failed;
use crate::model::{Pipeline, Shader};
use crate::{Error, Result, Script};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Compiles, and runs the machine code.
    Emulator,
    /// Runs the IR as it is read, with no optimisation.
    Interpreter,
}

/// What `engine` runs for a shader.
pub fn program(input: &[u8], options: &Options, engine: Engine) -> Result<Program, realgar::Error> {
    let mut compiler = Compiler::new();
    Ok(match engine {
        Engine::Interpreter => {
            Program::Ir(Box::new(compiler.read(input, options, realgar_ir::Mode::Plain)?))
        }
        Engine::Emulator => loaded(&compiler.compile(input, options)?),
    })
}

/// What `engine` runs for each shader of a pipeline, in order.
pub fn pipeline(
    shaders: &[(&[u8], Options)],
    linkage: Option<&Linkage>,
    engine: Engine,
) -> Result<Vec<Program>, realgar::Error> {
    let Some(linkage) = linkage.filter(|_| engine == Engine::Emulator) else {
        return shaders.iter().map(|(input, options)| program(input, options, engine)).collect();
    };
    Ok(compile(shaders, Some(linkage))?.iter().map(loaded).collect())
}

/// Compiles the shaders of one pipeline.
pub fn compile(
    shaders: &[(&[u8], Options)],
    linkage: Option<&Linkage>,
) -> Result<Vec<realgar::Compiled>, realgar::Error> {
    let shaders: Vec<_> = shaders.iter().map(|(input, options)| (*input, options)).collect();
    Compiler::new().compile_pipeline(&shaders, &linkage.map(state).unwrap_or_default())
}

fn ray_pipeline(shaders: &[(&[u8], Options)]) -> Result<Vec<Program>, realgar::Error> {
    let shaders: Vec<_> = shaders.iter().map(|(input, options)| (*input, options)).collect();
    let mut compiler = Compiler::new();
    let own = compiler.compile_pipeline(&shaders, &PipelineState::default())?;
    let runtime = compiler.compile_ray_runtime(shaders[0].1)?;
    Ok(own.iter().chain([&runtime.launch, &runtime.traversal]).map(loaded).collect())
}

pub fn loaded(compiled: &realgar::Compiled) -> Program {
    Program::load(&compiled.object()).expect("realgar loads its own objects")
}

fn state(linkage: &Linkage) -> PipelineState {
    let buffer = |(number, binding): (usize, &VertexBinding)| {
        let own = linkage.attributes.iter().filter(|each| each.binding == number);
        let own =
            own.map(|it| VertexAttribute::new(it.location, it.offset, &it.format.to_string()));
        let mut buffer = VertexBuffer::new(binding.stride, own.collect());
        (buffer.divisor, buffer.alignment) = (binding.divisor, realgar_memory::ALIGNMENT as u32);
        buffer
    };
    // Each draw decides whether to blend.
    let target = |(location, format): (u32, &Option<Format>)| {
        let mut target = ColorTarget::new(&format.as_ref()?.to_string());
        let is_dual = linkage.dual_source && location == 0;
        target.blend = if is_dual { Blend::DualSource } else { Blend::On };
        Some((location, target))
    };
    let mut state = PipelineState::default();
    state.vertex_buffers = Some(linkage.bindings.iter().enumerate().map(buffer).collect());
    state.color_targets = Some((0..).zip(&linkage.colors).filter_map(target).collect());
    (state.samples, state.clip_mask) = (linkage.samples, linkage.clip_mask);
    state
}

/// The programs of each pipeline in turn.
pub fn programs(script: &Script, options: &Options, engine: Engine) -> Result<Vec<Program>> {
    let mut options = options.clone();
    options.robust |= script.robust;
    // Pipelines often share a shader, and an outside program may have to translate it.
    let mut modules: Vec<(&Shader, Vec<u8>)> = Vec::new();
    let mut programs = Vec::new();
    for whole @ Pipeline { shaders, linkage } in &script.pipelines {
        let start = modules.len();
        for shader in shaders {
            let known = modules.iter().find(|(other, _)| other.code == shader.code);
            modules.push((shader, known.map_or_else(|| shader.to_spirv(), |it| Ok(it.1.clone()))?));
        }
        let own = modules[start..].iter();
        let own = own.map(|(shader, module)| (&module[..], shader.options(options.clone())));
        let own: Vec<_> = own.collect();
        let compiled = match whole.traces_rays() && engine == Engine::Emulator {
            true => ray_pipeline(&own),
            false if whole.traces_rays() => {
                return Err(Error::Unsupported("a ray-tracing pipeline on the interpreter".into()));
            }
            false => pipeline(&own, linkage.as_ref(), engine),
        };
        programs.extend(compiled?);
    }
    Ok(programs)
}

impl Shader {
    /// `options`, with what the script asks for this shader.
    pub fn options(&self, mut options: Options) -> Options {
        options.entry = Some(self.entry.clone());
        options.wave_size = self.subgroup_size.or(options.wave_size);
        let given = self.specialization.iter().map(|(&id, &bits)| (id, Specialization::Bits(bits)));
        options.specializations.extend(given);
        options
    }
}

impl From<realgar::Error> for Error {
    fn from(error: realgar::Error) -> Self {
        match error.kind() {
            ErrorKind::Unsupported => Error::Unsupported(error.to_string()),
            _ => failed(error),
        }
    }
}
