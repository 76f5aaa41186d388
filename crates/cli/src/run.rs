//! `realgar run`.

mod draw;

use std::path::{Path, PathBuf};

use clap::Args;
use realgar_device::draw::MAX_SIDE;
use realgar_device::hsa::{self, Grid};
use realgar_device::{BufferRange, Need, Needed, Program, Resources, STEP_LIMIT};
use realgar_memory::{Filter, Image, Memory, Sampler};
use realgar_script::Picture;
use realgar_script::data::Scalar;

use crate::Outcome;
use crate::data::{self, Array, Spec};
use crate::files::{self, Failure};
use crate::settings::{EngineName, Settings};

/// The most that one binding is given.
const MAX_SAMPLERS: u32 = 4096;

#[derive(Args)]
#[command(after_help = "SPEC is buf:IN[:OUT], zero:BYTES[:OUT], png:IN[:OUT], lds:BYTES, \
    bytes:HEX, or a type and a number such as u32:5 or f32:2.5. A buffer's IN and OUT are raw \
    bytes, or NumPy arrays if they end in .npy. png: binds an RGBA8 image. Samplers are linear, \
    with mipmaps, and repeat.")]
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

/// The memory of a run, and the buffers to write when it is over.
#[derive(Default)]
struct Buffers {
    memory: Memory,
    outputs: Vec<(PathBuf, Array, u64)>,
    pictures: Vec<(PathBuf, Image)>,
}

impl Buffers {
    fn buffer(&mut self, spec: &Spec, arguments: &Arguments) -> Result<BufferRange, Failure> {
        let (mut array, output) = match spec {
            Spec::Buffer(contents, output) => (contents.load()?, output.clone()),
            Spec::Bytes(bytes) | Spec::Number(bytes) => (Array::of(bytes.clone()), None),
            Spec::Picture(..) => {
                return Err(Failure::new(&arguments.input, "only --bind can take png:"));
            }
            Spec::Shared(_) => {
                return Err(Failure::new(&arguments.input, "only a kernel's argument can be lds:"));
            }
        };
        let range = BufferRange {
            size: array.bytes.len() as u64,
            address: self.memory.allocate(std::mem::take(&mut array.bytes)),
        };
        self.outputs.extend(output.map(|path| (path, array, range.address)));
        Ok(range)
    }

    fn image(&mut self, input: &Path, output: Option<&PathBuf>) -> Result<Image, Failure> {
        let image = data::load_png(input)?.to_texture(&mut self.memory);
        let image = image.expect("a texture has room for its levels");
        self.pictures.extend(output.map(|path| (path.clone(), image)));
        Ok(image)
    }

    fn save(&self) -> Result<(), Failure> {
        for (path, array, address) in &self.outputs {
            array.save(path, self.bytes(*address))?;
        }
        self.pictures.iter().try_for_each(|(path, image)| {
            let picture = Picture::of(*image, &self.memory, false);
            data::save_png(path, &picture.expect("an image stays allocated"))
        })
    }

    fn bytes(&self, address: u64) -> &[u8] {
        self.memory.rest(address).expect("a buffer stays allocated")
    }

    /// A buffer gives its address.
    fn value(&mut self, spec: &Spec, arguments: &Arguments) -> Result<Vec<u8>, Failure> {
        match spec {
            Spec::Bytes(bytes) | Spec::Number(bytes) => Ok(bytes.clone()),
            _ => Ok(self.buffer(spec, arguments)?.address.to_le_bytes().into()),
        }
    }
}

pub fn main(arguments: &Arguments) -> Outcome {
    let (path, mut buffers) = (&arguments.input, Buffers::default());
    let source = arguments.settings.glsl.read_shader(path)?;
    let (mut options, engine) = (arguments.settings.options(), arguments.engine.into());
    options.entry = options.entry.or(arguments.kernel.clone());
    let programs = match realgar_object::is_elf(&source) {
        true if matches!(arguments.engine, EngineName::Interpreter) => {
            return Err(Failure::new(path, "the interpreter runs shaders, not code objects"));
        }
        true if arguments.draw.is_some() => {
            return Err(Failure::new(path, "--draw takes a shader, not a code object"));
        }
        true => Ok(vec![Program::load(&source).map_err(|error| Failure::new(path, error))?]),
        false if arguments.draw.is_some() => draw::programs(&source, options, engine),
        false => realgar_script::pipeline(&[(&source, options)], None, engine),
    };
    let programs = programs.map_err(|error| Failure::of_compile(path, &error))?;
    let shown = match &arguments.kernel {
        Some(name) => {
            arguments.run_kernel(&programs[0], name, &mut buffers).map(|()| String::new())
        }
        None => arguments.run_shader(&programs, &mut buffers),
    }?;
    buffers.save()?;
    files::print(shown).map(|()| true)
}

impl Arguments {
    fn groups(&self) -> [u32; 3] {
        self.groups.expect("it is required unless there is a drawing")
    }

    fn resources(&self, programs: &[Program], buffers: &mut Buffers) -> Result<Resources, Failure> {
        let (mut resources, filter) = (Resources::default(), Filter::Linear);
        let sampler = Sampler {
            mag_filter: filter,
            min_filter: filter,
            mip_filter: filter,
            ..Sampler::default()
        };
        for (place, spec) in &self.bind {
            if let Spec::Picture(input, output) = spec {
                let image = buffers.image(input, output.as_ref())?;
                resources.images.entry(*place).or_default().push(image);
                resources.samplers.entry(*place).or_default().push(sampler);
            } else {
                resources.buffers.entry(*place).or_default().push(buffers.buffer(spec, self)?);
            }
        }
        for spec in &self.push {
            let (bytes, pushed) = (buffers.value(spec, self)?, &mut resources.push_constants);
            let alignment = if matches!(spec, Spec::Bytes(_)) { 1 } else { bytes.len() };
            pushed.resize(pushed.len().next_multiple_of(alignment), 0);
            pushed.extend(bytes);
        }
        let shown =
            self.show.iter().map(|&(place, _)| Needed { place, kind: Need::Buffer, count: 1 });
        for Needed { place, kind, count } in programs.iter().flat_map(Program::needs).chain(shown) {
            let (set, binding) = place;
            let spec = match kind {
                Need::Buffer if !resources.buffers.contains_key(&place) => "SPEC",
                Need::Image if !resources.images.contains_key(&place) => "png:FILE",
                Need::Scene => {
                    return Err(Failure::new(
                        &self.input,
                        "`run` has no acceleration structures: write a script for `test`",
                    ));
                }
                Need::TexelBuffer => {
                    return Err(Failure::new(&self.input, "a texel buffer cannot be bound"));
                }
                Need::Sampler => {
                    let array = resources.samplers.entry(place).or_default();
                    array.resize(array.len().max(count.clamp(1, MAX_SAMPLERS) as usize), sampler);
                    continue;
                }
                _ => continue,
            };
            let why =
                format!("nothing is bound at {set}:{binding}; use --bind {set}:{binding}={spec}");
            return Err(Failure::new(&self.input, why));
        }
        Ok(resources)
    }

    /// Gives the text of the buffers to show.
    fn run_shader(&self, programs: &[Program], buffers: &mut Buffers) -> Result<String, Failure> {
        let (resources, memory) = (self.resources(programs, buffers)?, &mut buffers.memory);
        if let Some((size, path)) = self.draw.zip(self.png.as_ref()) {
            let picture = draw::picture(programs, &resources, memory, size, self.max_steps);
            data::save_png(path, &picture.map_err(|error| Failure::new(&self.input, error))?)?;
        } else {
            let outcome = programs[0].dispatch(&resources, memory, self.groups(), self.max_steps);
            outcome.map_err(|error| Failure::new(&self.input, error))?;
        }
        let line = |(buffer, scalar): (&BufferRange, Scalar)| {
            let numbers: Vec<String> = buffers
                .bytes(buffer.address)
                .chunks_exact(scalar.size)
                .map(|bytes| scalar.read(bytes).to_string())
                .collect();
            numbers.join(" ") + "\n"
        };
        Ok(self
            .show
            .iter()
            .flat_map(|(place, scalar)| {
                resources.buffers[place].iter().map(|buffer| (buffer, *scalar))
            })
            .map(line)
            .collect())
    }

    fn run_kernel(
        &self,
        program: &Program,
        name: &str,
        buffers: &mut Buffers,
    ) -> Result<(), Failure> {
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
            _ => buffers.value(spec, self).map(hsa::Value::Bytes),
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
        outcome.map(drop).map_err(|error| failed(&error))
    }
}
