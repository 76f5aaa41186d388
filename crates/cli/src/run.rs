//! `realgar run`.

use std::path::PathBuf;

use clap::Args;
use realgar_device::hsa::{self, Grid};
use realgar_device::{BufferRange, Program, Resources, STEP_LIMIT};
use realgar_memory::Memory;
use realgar_script::data::Scalar;

use crate::Outcome;
use crate::data::{self, Array, Spec};
use crate::files::{self, Failure};
use crate::settings::{EngineName, Settings};

#[derive(Args)]
#[command(after_help = "SPEC is buf:IN[:OUT], zero:BYTES[:OUT], lds:BYTES, bytes:HEX, \
        or a type and a number such as \
    u32:5 or f32:2.5. IN and OUT are raw bytes, or NumPy arrays if they end in .npy.")]
pub struct Arguments {
    /// A shader, or a code object
    #[arg(value_name = "FILE")]
    input: PathBuf,
    /// How many workgroups
    #[arg(long, value_name = "X[,Y,Z]", value_parser = sides)]
    groups: [u32; 3],
    /// Binds a buffer. Repeat a binding to make an array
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
}

impl Buffers {
    fn buffer(&mut self, spec: &Spec, arguments: &Arguments) -> Result<BufferRange, Failure> {
        let (mut array, output) = match spec {
            Spec::Buffer(contents, output) => (contents.load()?, output.clone()),
            Spec::Bytes(bytes) | Spec::Number(bytes) => (Array::of(bytes.clone()), None),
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
    let source = files::read_shader(path)?;
    let program = match realgar_object::is_elf(&source) {
        true if matches!(arguments.engine, EngineName::Interpreter) => {
            return Err(Failure::new(path, "the interpreter runs shaders, not code objects"));
        }
        true => Program::load(&source).map_err(|error| Failure::new(path, error))?,
        false => {
            realgar_script::program(&source, &arguments.settings.options(), arguments.engine.into())
                .map_err(|error| Failure::of_compile(path, &error))?
        }
    };
    let shown = match &arguments.kernel {
        Some(name) => arguments.run_kernel(&program, name, &mut buffers).map(|()| String::new()),
        None => arguments.run_shader(&program, &mut buffers),
    }?;
    buffers
        .outputs
        .iter()
        .try_for_each(|(path, array, address)| array.save(path, buffers.bytes(*address)))?;
    files::print(shown).map(|()| true)
}

impl Arguments {
    /// Gives the text of the buffers to show.
    fn run_shader(&self, program: &Program, buffers: &mut Buffers) -> Result<String, Failure> {
        let mut resources = Resources::default();
        for (place, spec) in &self.bind {
            resources.buffers.entry(*place).or_default().push(buffers.buffer(spec, self)?);
        }
        for spec in &self.push {
            let (bytes, pushed) = (buffers.value(spec, self)?, &mut resources.push_constants);
            let alignment = if matches!(spec, Spec::Bytes(_)) { 1 } else { bytes.len() };
            pushed.resize(pushed.len().next_multiple_of(alignment), 0);
            pushed.extend(bytes);
        }
        let mut needed = program.bindings().into_iter().chain(self.show.iter().map(|show| show.0));
        if let Some((set, binding)) = needed.find(|place| !resources.buffers.contains_key(place)) {
            return Err(Failure::new(
                &self.input,
                format!("nothing is bound at {set}:{binding}; use --bind {set}:{binding}=SPEC"),
            ));
        }
        program
            .dispatch(&resources, &mut buffers.memory, self.groups, self.max_steps)
            .map_err(|error| Failure::new(&self.input, error))?;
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
            Grid::new(self.groups, local),
            self.max_steps,
        );
        outcome.map(drop).map_err(|error| failed(&error))
    }
}
