//! Turns a script's pipelines into what an engine runs.

use realgar::{Compiler, ErrorKind, Options, Specialization};
use realgar_device::Program;
use realgar_device::draw::state::Linkage;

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
        Engine::Emulator => Program::load(&compiler.compile(input, options)?.object())
            .expect("realgar loads its own objects"),
    })
}

/// What `engine` runs for each shader of a pipeline, in order. Each is compiled by itself.
pub fn pipeline(
    shaders: &[(&[u8], Options)],
    _linkage: Option<&Linkage>,
    engine: Engine,
) -> Result<Vec<Program>, realgar::Error> {
    shaders.iter().map(|(input, options)| program(input, options, engine)).collect()
}

/// A program for each of [`Script::shaders`].
pub fn programs(script: &Script, options: &Options, engine: Engine) -> Result<Vec<Program>> {
    let mut options = options.clone();
    options.robust |= script.robust;
    // Pipelines often share a shader, and an outside program may have to translate it.
    let mut modules: Vec<(&Shader, Vec<u8>)> = Vec::new();
    let mut programs = Vec::new();
    for Pipeline { shaders, linkage } in &script.pipelines {
        let start = modules.len();
        for shader in shaders {
            let known = modules.iter().find(|(other, _)| other.code == shader.code);
            modules.push((shader, known.map_or_else(|| shader.to_spirv(), |it| Ok(it.1.clone()))?));
        }
        let own = modules[start..].iter();
        let own = own.map(|(shader, module)| (&module[..], shader.options(options.clone())));
        let compiled = pipeline(&own.collect::<Vec<_>>(), linkage.as_ref(), engine);
        programs.extend(compiled.map_err(|error| match error.kind() {
            ErrorKind::Unsupported => Error::Unsupported(error.to_string()),
            _ => failed(error),
        })?);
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
