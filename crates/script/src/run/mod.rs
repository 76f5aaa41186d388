//! Carries out a script's commands.

mod compile;
mod resources;

use realgar::Options;
use realgar_device::draw::{self, Targets};
use realgar_device::{BufferRange, Program, STEP_LIMIT};
use realgar_memory::Image;

pub use self::compile::{Engine, compile, loaded, pipeline, program, programs};
use self::resources::Heap;
use crate::model::{Action, Command, Draw, Framebuffer, Pipeline, PipelineId, View};
use crate::{Error, Picture, Result, Script};

pub fn run(script: &Script, options: &Options, engine: Engine) -> Result<()> {
    run_programs(script, &programs(script, options, engine)?)
}

/// Runs a script with a program for each of [`Script::shaders`], whoever compiled them.
pub fn run_programs(script: &Script, programs: &[Program]) -> Result<()> {
    Runner::new(script, programs).run()
}

pub(crate) fn failed(error: impl ToString) -> Error {
    Error::Failed(error.to_string())
}

impl From<realgar_device::Error> for Error {
    fn from(error: realgar_device::Error) -> Self {
        match error {
            realgar_device::Error::Unsupported(_) => Self::Unsupported(error.to_string()),
            _ => failed(error),
        }
    }
}

pub struct Runner<'a> {
    script: &'a Script,
    heap: Heap<'a>,
    programs: &'a [Program],
    /// The image that was last drawn into, cleared or probed.
    shown: Option<Image>,
}

impl<'a> Runner<'a> {
    /// `programs` has those of each pipeline in turn.
    pub fn new(script: &'a Script, programs: &'a [Program]) -> Self {
        Self { script, heap: Heap::new(script), programs, shown: None }
    }

    /// Stops at the first command that fails.
    pub fn run(&mut self) -> Result<()> {
        self.commands(&self.script.commands)
    }

    /// The image that was last drawn into, cleared or probed, or was the first of a trace.
    pub fn picture(&self) -> Option<Picture> {
        Picture::of(self.shown?, &self.heap.memory, self.script.is_bottom_up).ok()
    }

    fn commands(&mut self, commands: &[Command]) -> Result<()> {
        commands.iter().try_for_each(|command| {
            self.act(&command.action).map_err(|error| error.on_line(command.line))
        })
    }

    fn act(&mut self, action: &Action) -> Result<()> {
        let heap = &mut self.heap;
        match *action {
            Action::Write { buffer, offset, ref bytes } => heap.write(buffer, offset, bytes),
            Action::Copy { from, to } => {
                let bytes = heap.named(from).1.to_vec();
                heap.write(to, 0, &bytes)
            }
            Action::Dispatch { pipeline, ref bindings, groups } => {
                let (resources, program) =
                    (heap.resources(bindings)?, &self.programs_of(pipeline)[0]);
                program.dispatch(&resources, &mut self.heap.memory, groups, STEP_LIMIT)?;
                Ok(())
            }
            Action::Draw(ref draw) => self.draw(draw),
            Action::Trace { pipeline, ref bindings, ref trace } => {
                let resources = heap.resources(bindings)?;
                self.shown = resources.images.values().flatten().next().copied().or(self.shown);
                trace.run(
                    self.programs_of(pipeline),
                    &resources,
                    &mut self.heap.memory,
                    STEP_LIMIT,
                )?;
                Ok(())
            }
            Action::Clear { ref framebuffer, clear } => {
                let targets = heap.targets(framebuffer)?;
                targets.clear(clear, &mut heap.memory)?;
                self.present(framebuffer, &targets)
            }
            Action::ExpectValues { buffer, ref probe } => {
                let (name, bytes) = heap.named(buffer);
                probe.check(name, bytes)
            }
            Action::ExpectPixels { buffer, ref probe } => {
                let image = self.shown.insert(heap.image(View::whole(buffer))?);
                probe.check(heap.named(buffer).0, image, &heap.memory)
            }
            Action::ExpectAlike { buffer, reference, ref likeness } => {
                likeness.check(heap.named(buffer), heap.named(reference))
            }
            Action::Repeat { count, ref commands } => {
                (0..count).try_for_each(|_| self.commands(commands))
            }
        }
    }

    fn programs_of(&self, PipelineId(index): PipelineId) -> &'a [Program] {
        let before = &self.script.pipelines[..index];
        let first: usize = before.iter().map(Pipeline::programs).sum();
        &self.programs[first..][..self.script.pipelines[index].programs()]
    }

    fn draw(&mut self, draw: &Draw) -> Result<()> {
        let linkage = self.script.pipelines[draw.pipeline.0].linkage.as_ref();
        let (programs, heap) = (self.programs_of(draw.pipeline), &mut self.heap);
        let (resources, targets) =
            (heap.resources(&draw.bindings)?, heap.targets(&draw.framebuffer)?);
        let vertices: Vec<BufferRange> = draw.vertices.iter().map(|data| heap.lend(data)).collect();
        let launch = draw::Draw {
            linkage: linkage.expect("a draw has a graphics pipeline"),
            state: &draw.state,
            resources: &resources,
            vertex_buffers: &vertices,
            indices: draw.indices.as_ref().map(|(data, size)| (heap.lend(data), *size)),
            targets: &targets,
            call: draw.call,
        };
        let outcome = launch.run(&programs[0], programs.get(1), &mut heap.memory, STEP_LIMIT);
        heap.take_back();
        self.present(&draw.framebuffer, &targets).and(outcome.map(drop).map_err(Error::from))
    }

    /// Resolves the targets, and notes the first as the one to show.
    fn present(&mut self, framebuffer: &Framebuffer, targets: &Targets) -> Result<()> {
        let colors = targets.colors.iter().flatten();
        self.shown = colors.clone().next().copied().or(self.shown);
        for (from, &to) in colors.filter(|image| image.samples > 1).zip(&framebuffer.resolves) {
            let to = self.heap.image(to)?;
            draw::resolve(from, &to, &mut self.heap.memory)?;
            self.shown = self.shown.map(|shown| if shown == *from { to } else { shown });
        }
        Ok(())
    }
}
