//! The whole pipeline.

use realgar_ir::abi::{self, Interface};
use realgar_ir::{Builder, Mode, Shader, text};
use realgar_isa::Target;
use realgar_opt::copy::Restructure;
use realgar_opt::{self as opt, Indexed};
use realgar_spirv as spirv;

use crate::{Abi, Compiled, Error, ErrorKind, Options, Specialization};

/// Compiles shaders. It keeps its buffers from one to the next, so use one for each thread.
#[derive(Debug, Default)]
pub struct Compiler {
    builder: Builder,
}

/// One of a module's shaders.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// For [`Options::entry`].
    pub name: String,
    /// As glslang abbreviates it, such as `comp`.
    pub stage: &'static str,
}

/// The shaders that an input has.
pub fn entry_points(input: &[u8]) -> Result<Vec<EntryPoint>, Error> {
    let found = match parse_text(input)? {
        Some(shader) => vec![(shader.name, "comp")],
        None => spirv::entry_points(input).map_err(Error::from_spirv)?,
    };
    Ok(found.into_iter().map(|(name, stage)| EntryPoint { name, stage }).collect())
}

/// Whether an input is SPIR-V or the IR's text, by its first bytes.
#[doc(hidden)]
pub fn is_module(input: &[u8]) -> bool {
    spirv::is_spirv(input) || text::is_ir(&encoding_rs::UTF_8.decode(input).0)
}

fn parse_text(input: &[u8]) -> Result<Option<Shader>, Error> {
    let decoded = (!spirv::is_spirv(input)).then(|| encoding_rs::UTF_8.decode(input).0);
    decoded
        .filter(|source| text::is_ir(source))
        .map(|source| text::parse(&source).map_err(Error::from_text))
        .transpose()
}

impl Compiler {
    /// A compiler with no buffers yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles SPIR-V, or the text of realgar's IR.
    pub fn compile(&mut self, input: &[u8], options: &Options) -> Result<Compiled, Error> {
        self.compile_observed(input, options, &mut |_, _| {})
    }

    /// Like [`Self::compile`], but shows `observe` the IR after each pass.
    #[doc(hidden)]
    pub fn compile_observed(
        &mut self,
        input: &[u8],
        options: &Options,
        observe: opt::Observer,
    ) -> Result<Compiled, Error> {
        let mut shader = self.read(input, options, Mode::Simplify)?;
        let target =
            Target::new(options.gpu.0, shader.subgroup_size).map_err(Error::unsupported)?;
        observe("read", &shader);
        let mut checked = Ok(());
        let observe = &mut |pass, shader: &Shader| {
            observe(pass, shader);
            if options.self_check && checked.is_ok() {
                checked = realgar_ir::verify(shader).map_err(|error| {
                    Error::new(ErrorKind::Internal, format!("after {pass}: {error}"))
                });
            }
        };
        let (b, optimize) = (&mut self.builder, options.optimize);
        if optimize {
            opt::optimize(&mut shader, b, observe);
        } else {
            opt::promote(&mut shader, b, Indexed::Resolve);
        }
        let abi = if options.abi == Some(Abi::Hsa) { abi::Abi::Hsa } else { abi::Abi::Vulkan };
        let restructure = Restructure { unroll: optimize, flatten: optimize };
        if shader.interface == Interface::default() {
            realgar_lower::lower(&mut shader, b, target, abi, restructure)
                .map_err(Error::unsupported)?;
            observe("lower", &shader);
        }
        realgar_lower::legalize_memory(&mut shader, b, target, optimize);
        observe("memory", &shader);
        checked?;
        let settings = realgar_codegen::Options {
            optimize,
            stress: options.stress,
            self_check: options.self_check,
        };
        let binary =
            realgar_codegen::generate(&shader, target, settings).map_err(Error::from_codegen)?;
        Ok(Compiled::new(shader, target, binary))
    }

    /// The IR of an input as it is read. In the plain mode, that is what the reference runs.
    #[doc(hidden)]
    pub fn read(&mut self, input: &[u8], options: &Options, mode: Mode) -> Result<Shader, Error> {
        if let Some(mut shader) = parse_text(input)? {
            shader.subgroup_size = options.wave_size.unwrap_or(shader.subgroup_size);
            return Ok(shader);
        }
        let convert = |given: Specialization| match given {
            Specialization::Bits(bits) => spirv::Specialization::Bits(bits),
            Specialization::Integer(number) => spirv::Specialization::Integer(number),
            Specialization::Float(number) => spirv::Specialization::Float(number),
        };
        let specializations =
            &options.specializations.iter().map(|(&id, &given)| (id, convert(given))).collect();
        let subgroup_size =
            options.wave_size.or(options.gpu.wave_sizes().next()).expect("a GPU has a wave size");
        Target::new(options.gpu.0, subgroup_size).map_err(Error::unsupported)?;
        let settings = spirv::Options {
            entry: options.entry.as_deref(),
            specializations,
            subgroup_size,
            robust: options.robust,
            exact: options.exact,
            mode,
        };
        spirv::read(input, settings, &mut self.builder).map_err(Error::from_spirv)
    }
}
