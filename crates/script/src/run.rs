//! Carries out a script's commands.

use realgar::{Compiler, ErrorKind, Options, Specialization};
use realgar_device::{BufferRange, Program, Resources, STEP_LIMIT};
use realgar_memory::Memory;

use crate::expect::same_bytes;
use crate::model::{Action, BufferId, Command, Descriptor, Pipeline};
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

struct Runner<'a> {
    script: &'a Script,
    memory: Memory,
    buffers: Vec<BufferRange>,
    /// By pipeline.
    programs: &'a [Program],
}

pub fn run(script: &Script, options: &Options, engine: Engine) -> Result<()> {
    let programs =
        script.pipelines.iter().map(|pipeline| prepare(script, pipeline, options, engine));
    run_programs(script, &programs.collect::<Result<Vec<_>>>()?)
}

/// Runs a script with a program for each of its pipelines, whoever compiled them.
pub fn run_programs(script: &Script, programs: &[Program]) -> Result<()> {
    let mut memory = Memory::new();
    let allocate = |bytes: &Vec<u8>| BufferRange {
        address: memory.allocate(bytes.clone()),
        size: bytes.len() as u64,
    };
    let buffers = script.buffers.iter().map(|buffer| &buffer.bytes).map(allocate).collect();
    Runner { script, memory, buffers, programs }.commands(&script.commands)
}

impl Pipeline {
    /// `options`, with what the pipeline itself asks for.
    pub fn options(&self, mut options: Options) -> Options {
        options.entry = Some(self.entry.clone());
        options.wave_size = self.subgroup_size.or(options.wave_size);
        let given = self.specialization.iter().map(|(&id, &bits)| (id, Specialization::Bits(bits)));
        options.specializations.extend(given);
        options
    }
}

fn prepare(
    script: &Script,
    pipeline: &Pipeline,
    options: &Options,
    engine: Engine,
) -> Result<Program> {
    let mut options = pipeline.options(options.clone());
    options.robust |= script.robust;
    program(&pipeline.shader.to_spirv()?, &options, engine).map_err(|error| match error.kind() {
        ErrorKind::Unsupported => Error::Unsupported(error.to_string()),
        _ => failed(error),
    })
}

pub(crate) fn failed(error: impl ToString) -> Error {
    Error::Failed(error.to_string())
}

impl Runner<'_> {
    fn bytes(&self, BufferId(index): BufferId) -> &[u8] {
        self.memory.rest(self.buffers[index].address).expect("a buffer stays allocated")
    }

    fn named(&self, buffer: BufferId) -> (&str, &[u8]) {
        (&self.script.buffers[buffer.0].name, self.bytes(buffer))
    }

    fn commands(&mut self, commands: &[Command]) -> Result<()> {
        commands.iter().try_for_each(|command| {
            self.act(&command.action).map_err(|error| error.on_line(command.line))
        })
    }

    fn act(&mut self, action: &Action) -> Result<()> {
        match *action {
            Action::Write { buffer, offset, ref bytes } => self
                .memory
                .write(self.buffers[buffer.0].address + offset as u64, bytes)
                .map_err(failed),
            Action::Copy { from, to } => {
                let bytes = self.bytes(from).to_vec();
                self.memory.write(self.buffers[to.0].address, &bytes).map_err(failed)
            }
            Action::Dispatch { pipeline, groups } => {
                let resources = self.resources(&self.script.pipelines[pipeline.0])?;
                self.programs[pipeline.0]
                    .dispatch(&resources, &mut self.memory, groups, STEP_LIMIT)
                    .map(drop)
                    .map_err(failed)
            }
            Action::ExpectValues { buffer, ref probe } => {
                probe.check(self.named(buffer).0, self.bytes(buffer))
            }
            Action::ExpectSameBytes { buffer, reference } => {
                same_bytes(self.named(buffer), self.named(reference))
            }
            Action::Repeat { count, ref commands } => {
                (0..count).try_for_each(|_| self.commands(commands))
            }
        }
    }

    fn resources(&self, pipeline: &Pipeline) -> Result<Resources> {
        let range = |&Descriptor::Buffer { buffer, offset, size }: &Descriptor| {
            let whole = self.buffers[buffer.0];
            let rest =
                whole.size.checked_sub(offset).filter(|&rest| size.is_none_or(|size| size <= rest));
            let rest = rest.ok_or_else(|| failed("a descriptor reaches past its buffer"))?;
            Ok(BufferRange { address: whole.address + offset, size: size.unwrap_or(rest) })
        };
        let bound = pipeline
            .bindings
            .iter()
            .map(|(&at, array)| Ok((at, array.iter().map(range).collect::<Result<_>>()?)));
        let push_constants =
            pipeline.push_constants.map_or(Vec::new(), |buffer| self.bytes(buffer).to_vec());
        Ok(Resources {
            buffers: bound.collect::<Result<_>>()?,
            push_constants,
            ..Resources::default()
        })
    }
}
