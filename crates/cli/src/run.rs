//! `realgar run`.

mod bindings;
mod buffers;
mod draw;
mod profile;

use std::path::PathBuf;

use clap::Args;
use realgar::listing::Listing;
use realgar::{Compiled, Options};
use realgar_device::draw::MAX_SIDE;
use realgar_device::hsa::{self, Grid};
use realgar_device::{BufferRange, Cost, Error, Program, Resources, STEP_LIMIT};
use realgar_memory::Memory;
use realgar_script::data::Scalar;
use realgar_script::{Engine, Picture};

use self::buffers::Buffers;
use crate::data::{self, Spec};
use crate::files::{self, Failure};
use crate::settings::{EngineName, Settings};
use crate::{Outcome, conflict};

pub const SPEC_HELP: &str = "\
SPEC is buf:IN[:OUT], zero:BYTES[:OUT], png:IN[:OUT], lds:BYTES, bytes:HEX, or a type and a number
such as u32:5 or f32:2.5. A buffer's IN and OUT are raw bytes, or NumPy arrays if they end in .npy.
png: binds an RGBA8 image. Samplers are linear, with mipmaps, and repeat.";

#[derive(Args)]
pub struct Arguments {
    /// A shader, or a code object
    #[arg(value_name = "FILE")]
    input: PathBuf,
    /// How many workgroups
    #[arg(long, value_name = "X[,Y,Z]", value_parser = sides, required_unless_present = "draw")]
    groups: Option<[u32; 3]>,
    /// Draws a fragment shader over this many pixels. Its input at location 0 runs from (0, 0) at
    /// the top left to (1, 1)
    #[arg(long, value_name = "WIDTH,HEIGHT", value_parser = size, requires = "png")]
    #[arg(conflicts_with_all = ["groups", "kernel"])]
    draw: Option<[u32; 2]>,
    /// Where the drawing is saved
    #[arg(long, value_name = "FILE", requires = "draw", conflicts_with = "groups")]
    png: Option<PathBuf>,
    /// Binds a buffer or an image. Repeat a binding to make an array
    #[arg(long, value_name = "SET:BINDING=SPEC")]
    #[arg(value_parser = |text: &str| bound(text, str::parse::<Spec>))]
    bind: Vec<((u32, u32), Spec)>,
    /// Adds to the push constants. A number is aligned to its size
    #[arg(long, value_name = "SPEC")]
    push: Vec<Spec>,
    /// Prints a buffer afterwards, as numbers of a type such as u32 or f32
    #[arg(long, value_name = "SET:BINDING=TYPE")]
    #[arg(value_parser = |text: &str| bound(text, data::scalar))]
    show: Vec<((u32, u32), Scalar)>,
    /// The kernel of an AMDHSA object, to be launched with --arg
    #[arg(long, value_name = "NAME", conflicts_with_all = ["bind", "push", "show"])]
    kernel: Option<String>,
    /// The size of a kernel's workgroup
    #[arg(long, value_name = "X[,Y,Z]", value_parser = sides, requires = "kernel")]
    local: Option<[u32; 3]>,
    /// The kernel's next argument
    #[arg(long, value_name = "SPEC", requires = "kernel")]
    arg: Vec<Spec>,
    /// Prints the executed instructions and the share of active lanes, for each source line
    #[arg(long)]
    profile: bool,
    /// Does not first look for races and for accesses out of bounds, which takes most of the time
    #[arg(long)]
    unchecked: bool,
    /// What runs the shader
    #[arg(long, default_value = "emulator")]
    engine: EngineName,
    /// Stops after this many instructions
    #[arg(long, value_name = "N", default_value_t = STEP_LIMIT)]
    max_steps: u64,
    #[command(flatten)]
    settings: Settings,
}

fn sides(text: &str) -> Result<[u32; 3], &'static str> {
    let given: Vec<u32> = text
        .split(',')
        .map(str::parse)
        .collect::<Result<_, _>>()
        .map_err(|_| "each side is a number")?;
    (given.len() <= 3)
        .then(|| [0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(1)))
        .ok_or("there are at most three sides")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let both =
        text.split_once([',', 'x']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    both.ok_or_else(|| format!("it must be WIDTH,HEIGHT, each from 1 to {MAX_SIDE}"))
}

fn bound<T>(text: &str, parse: fn(&str) -> Result<T, String>) -> Result<((u32, u32), T), String> {
    let split = || {
        let (place, rest) = text.split_once('=')?;
        let (set, binding) = place.split_once(':')?;
        Some(((set.parse().ok()?, binding.parse().ok()?), rest))
    };
    let (place, rest) = split().ok_or("it must start with SET:BINDING=")?;
    Ok((place, parse(rest)?))
}

pub fn main(arguments: &Arguments) -> Outcome {
    let (path, mut buffers) = (&arguments.input, Buffers::default());
    let source = arguments.settings.glsl.read_shader_with_lines(path)?;
    arguments.check_stage(&source)?;
    let (programs, compiled) = arguments.programs(&source)?;
    let listing = || compiled.as_ref().map(Compiled::listing);
    let stopped = |error| arguments.stopped(error, listing().as_ref());
    let (mut shown, cost) = match &arguments.kernel {
        Some(name) => {
            (String::new(), arguments.run_kernel(&programs[0], name, &mut buffers, stopped)?)
        }
        None => {
            let resources = arguments.resources(&programs, &mut buffers)?;
            arguments.look_for_mistakes(&source, &resources, &buffers.memory)?;
            let launched = arguments.launch(&programs, &resources, &mut buffers.memory);
            let (cost, picture) = launched.map_err(stopped)?;
            arguments.png.iter().zip(&picture).try_for_each(|(to, it)| data::save_png(to, it))?;
            (arguments.shown(&resources, &buffers), cost)
        }
    };
    buffers.save()?;
    if arguments.profile {
        shown += &profile::table(&cost, listing().as_ref());
    }
    files::print(shown).map(|()| true)
}

impl Arguments {
    fn check_stage(&self, source: &[u8]) -> Result<(), Failure> {
        let (entries, wanted) =
            (realgar::entry_points(source).unwrap_or_default(), &self.settings.entry);
        let entry = entries.iter().find(|it| wanted.as_ref().is_none_or(|name| *name == it.name));
        let problem = match (entry.map(|entry| entry.stage), self.draw.is_some()) {
            (None, _) | (Some("comp" | "kernel"), false) | (Some("frag"), true) => return Ok(()),
            (Some("frag"), _) => "a fragment shader needs --draw WIDTH,HEIGHT and --png FILE",
            (Some("comp" | "kernel"), _) => "--draw takes a fragment shader; this needs --groups",
            _ => "`run` takes compute and fragment shaders: write a script for `test`",
        };
        Err(Failure::new(&self.input, problem))
    }

    /// The shaders to run, of which the user's is the last.
    fn shaders<'a>(&self, source: &'a [u8]) -> Vec<(&'a [u8], Options)> {
        let mut options = self.settings.options();
        (options.entry, options.debug) = (options.entry.or(self.kernel.clone()), true);
        let vertex = self.draw.map(|_| draw::vertex_shader(&options));
        vertex.into_iter().chain([(source, options)]).collect()
    }

    fn as_read(&self, source: &[u8]) -> Result<Vec<Program>, Failure> {
        let programs = realgar_script::pipeline(&self.shaders(source), None, Engine::Interpreter);
        programs.map_err(|error| Failure::of_compile(&self.input, &error))
    }

    /// What runs, and what the user's shader was compiled to, if it was.
    fn programs(&self, source: &[u8]) -> Result<(Vec<Program>, Option<Compiled>), Failure> {
        let failed = |error: &dyn ToString| Failure::new(&self.input, error.to_string());
        match (realgar_object::is_elf(source), self.engine) {
            (_, EngineName::Interpreter) if self.profile => {
                conflict("--profile counts machine instructions, and so needs the emulator")
            }
            (true, EngineName::Interpreter) => {
                Err(failed(&"the interpreter runs shaders, not code objects"))
            }
            (true, _) if self.draw.is_some() => {
                Err(failed(&"--draw takes a shader, not a code object"))
            }
            (true, _) => Ok((vec![Program::load(source).map_err(|error| failed(&error))?], None)),
            (false, EngineName::Interpreter) => Ok((self.as_read(source)?, None)),
            (false, EngineName::Emulator) => {
                let linkage = self.draw.map(|_| draw::linkage());
                let mut all = realgar_script::compile(&self.shaders(source), linkage.as_ref())
                    .map_err(|error| Failure::of_compile(&self.input, &error))?;
                Ok((all.iter().map(realgar_script::loaded).collect(), all.pop()))
            }
        }
    }

    /// Interprets the shader as it was written, on a copy of the memory. Optimised code can hide a
    /// mistake, and the hardware lets most pass.
    fn look_for_mistakes(
        &self,
        source: &[u8],
        resources: &Resources,
        memory: &Memory,
    ) -> Result<(), Failure> {
        if self.unchecked || realgar_object::is_elf(source) {
            return Ok(());
        }
        let resources = Resources { are_guarded: true, ..resources.clone() };
        let Err(error) = self.launch(&self.as_read(source)?, &resources, &mut memory.clone())
        else {
            return Ok(());
        };
        match error.mistake().map(|mistake| &mistake.place) {
            Some(Some((file, line))) => {
                let sources = realgar_spirv::sources(source).unwrap_or_default();
                let text = sources.get(file).and_then(|lines| lines.get(line));
                Err(Failure::at(file, *line, text.map(String::as_str), &error))
            }
            Some(None) => Err(Failure::new(&self.input, error)),
            None => {
                files::warn(&self.input, &format!("the search for mistakes stopped: {error}"));
                Ok(())
            }
        }
    }

    fn launch(
        &self,
        programs: &[Program],
        resources: &Resources,
        memory: &mut Memory,
    ) -> Result<(Cost, Option<Picture>), Error> {
        let Some(size) = self.draw else {
            return Ok((
                programs[0].dispatch(resources, memory, self.groups(), self.max_steps)?,
                None,
            ));
        };
        let (cost, picture) = draw::picture(programs, resources, memory, size, self.max_steps)?;
        Ok((cost, Some(picture)))
    }

    /// Blames the source line of the instruction that stopped the emulator.
    fn stopped(&self, error: Error, listing: Option<&Listing>) -> Failure {
        if let (Error::Emulator(stop), Some(listing)) = (&error, listing)
            && let Some(place) = listing.place_at(stop.offset)
        {
            return Failure::at(place.file, place.line, listing.source(place), error);
        }
        Failure::new(&self.input, error)
    }

    fn groups(&self) -> [u32; 3] {
        self.groups.expect("it is required unless there is a drawing")
    }

    /// The text of the buffers to show.
    fn shown(&self, resources: &Resources, buffers: &Buffers) -> String {
        let line = |(buffer, scalar): (&BufferRange, Scalar)| {
            let numbers: Vec<String> = buffers
                .bytes(buffer.address)
                .chunks_exact(scalar.size)
                .map(|bytes| scalar.read(bytes).to_string())
                .collect();
            numbers.join(" ") + "\n"
        };
        self.show
            .iter()
            .flat_map(|(place, scalar)| {
                resources.buffers[place].iter().map(|buffer| (buffer, *scalar))
            })
            .map(line)
            .collect()
    }

    fn run_kernel(
        &self,
        program: &Program,
        name: &str,
        buffers: &mut Buffers,
        stopped: impl Fn(Error) -> Failure,
    ) -> Result<Cost, Failure> {
        let failed = |error: &dyn ToString| Failure::new(&self.input, error.to_string());
        let Program::Hsa(object) = program else {
            return Err(failed(&"--kernel needs an AMDHSA object, or --abi hsa"));
        };
        let kernel = object.kernel(Some(name)).map_err(|error| failed(&error))?;
        let local = self
            .local
            .or(kernel.metadata.reqd_workgroup_size)
            .ok_or_else(|| failed(&"the kernel needs --local"))?;
        let value = |spec: &Spec| match *spec {
            Spec::Shared(size) => Ok(hsa::Value::Shared(size)),
            _ => buffers.value(spec, &self.input).map(hsa::Value::Bytes),
        };
        let values: Vec<hsa::Value> = self.arg.iter().map(value).collect::<Result<_, _>>()?;
        let outcome = hsa::dispatch(
            object,
            kernel,
            &values,
            &mut buffers.memory,
            Grid::new(self.groups(), local),
            self.max_steps,
        );
        outcome.map_err(stopped)
    }
}
