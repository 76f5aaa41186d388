//! The whole pipeline.

use realgar_ir::abi::Interface;
use realgar_ir::{Access, Builder, Mode, Shader, Spaces, Stage, Variable, text};
use realgar_isa::Target;
use realgar_opt::copy::Restructure;
use realgar_opt::{self as opt, Indexed};
use realgar_spirv as spirv;

use crate::{Compiled, Error, ErrorKind, Options, PipelineState, Specialization, resolve};

/// Is told of each pass that has run: the shader's place in the pipeline, and the pass's name.
type Observer<'a> = &'a mut dyn FnMut(usize, &'static str, &Shader);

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
    /// As glslang abbreviates it, such as `comp` or `rgen`; or `kernel`, for OpenCL's; or
    /// `runtime`, for the IR of a [`RayRuntime`].
    pub stage: &'static str,
}

/// The shaders that realgar adds to a ray-tracing pipeline. They depend only on the GPU and the
/// wave size. They and the pipeline's own must all come from one version of realgar.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RayRuntime {
    /// What the hardware starts, as a compute shader.
    pub launch: Compiled,
    /// What a shader calls to trace a ray.
    pub traversal: Compiled,
}

/// The shaders that an input has.
pub fn entry_points(input: &[u8]) -> Result<Vec<EntryPoint>, Error> {
    let found = match parse_text(input, 32)? {
        Some(Shader { name, kernel: Some(_), .. }) => vec![(name, "kernel")],
        Some(Shader { name, stage, .. }) => vec![(name, short_name(stage))],
        None => spirv::entry_points(input).map_err(Error::from_spirv)?,
    };
    Ok(found.into_iter().map(|(name, stage)| EntryPoint { name, stage }).collect())
}

fn short_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Compute => "comp",
        Stage::Vertex => "vert",
        Stage::Fragment => "frag",
        Stage::RayGeneration => "rgen",
        Stage::AnyHit => "rahit",
        Stage::ClosestHit => "rchit",
        Stage::Miss => "rmiss",
        Stage::Intersection => "rint",
        Stage::Callable => "rcall",
        Stage::RayLaunch | Stage::Traversal => "runtime",
    }
}

fn subgroup_size(options: &Options) -> Result<u32, Error> {
    let lanes =
        options.wave_size.or(options.gpu.wave_sizes().next()).expect("a GPU has a wave size");
    Target::new(options.gpu.0, lanes).map(Target::lanes).map_err(Error::unsupported)
}

fn parse_text(input: &[u8], subgroup_size: u32) -> Result<Option<Shader>, Error> {
    let decoded = (!spirv::is_spirv(input)).then(|| encoding_rs::UTF_8.decode(input).0);
    decoded
        .filter(|source| text::is_ir(source))
        .map(|source| text::parse_for(&source, subgroup_size).map_err(Error::from_text))
        .transpose()
}

/// IR has been written for some of the options, and cannot take others.
fn check_text(shader: &Shader, options: &Options) -> Result<(), Error> {
    let is_unchecked = |variable: &Variable| {
        variable.space.intersects(Spaces::STORAGE | Spaces::UNIFORM)
            && variable.binding.is_some()
            && !variable.access.contains(Access::ROBUST)
    };
    let problem: String = if shader.interface != Interface::default() && !options.takes_lowered {
        "compiling IR that has been lowered is not supported".into()
    } else if let Some(other) = options.wave_size.filter(|&size| size != shader.subgroup_size) {
        format!("this IR is for waves of {} lanes, not {other}", shader.subgroup_size)
    } else if options.robust && shader.variables.values().any(is_unchecked) {
        "this IR was written without robust access, which cannot be added".into()
    } else {
        return Ok(());
    };
    Err(Error::unsupported(problem))
}

fn target(shader: &Shader, options: &Options) -> Result<Target, Error> {
    Target::new(options.gpu.0, shader.subgroup_size).map_err(Error::unsupported)
}

fn check_stages(shaders: &[Shader], options: &[&Options]) -> Result<(), Error> {
    let stages: Vec<Stage> = shaders.iter().map(|shader| shader.stage).collect();
    let traces = !stages.is_empty() && stages.iter().all(|stage| stage.is_ray_tracing());
    let problem = if shaders.len() == 1 {
        return Ok(());
    } else if !traces && stages != [Stage::Vertex, Stage::Fragment] {
        "a pipeline is one shader, a vertex shader and then a fragment shader, \
        or ray-tracing shaders"
    } else if !options.is_sorted_by(|a, b| (a.gpu, a.abi) == (b.gpu, b.abi)) {
        "the shaders of a pipeline must have one GPU and one ABI"
    } else if traces && !shaders.is_sorted_by(|a, b| a.subgroup_size == b.subgroup_size) {
        "the shaders of a ray-tracing pipeline must have one wave size"
    } else if shaders.iter().any(|shader| shader.interface != Interface::default()) {
        "IR that has been lowered cannot be linked"
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Invalid, problem))
}

/// Runs `passes`, and if the options ask for it verifies the IR each time that it is observed.
fn checking(
    options: &Options,
    index: usize,
    observe: Observer,
    passes: impl FnOnce(opt::Observer) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut checked = Ok(());
    passes(&mut |pass, shader| {
        observe(index, pass, shader);
        if options.self_check && checked.is_ok() {
            checked = realgar_ir::verify(shader)
                .map_err(|error| Error::new(ErrorKind::Internal, format!("after {pass}: {error}")));
        }
    })?;
    checked
}

impl Compiler {
    /// A compiler with no buffers yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles SPIR-V, or the text of realgar's IR, for the default [`PipelineState`].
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
        let (state, observe) = (PipelineState::default(), &mut |_, pass, it: &_| observe(pass, it));
        Ok(self.compile_pipeline_observed(&[(input, options)], &state, observe)?.remove(0))
    }

    /// Compiles one shader, or a vertex shader and then its fragment shader, and gives them in the
    /// same order. Varyings that are constant, repeated or unread are dropped and the rest are
    /// packed, so the two serve only together.
    ///
    /// Or compiles any number of ray-tracing shaders. They share only their descriptor layouts, so
    /// if `state` gives those, they can as well be compiled apart.
    ///
    /// ```
    /// # let empty = |path| realgar::Glsl::new(path).to_spirv(b"#version 450\nvoid main() {}");
    /// # let (vertex, fragment) = (empty("a.vert")?.bytes, empty("a.frag")?.bytes);
    /// use realgar::{ColorTarget, Compiler, Options, PipelineState};
    ///
    /// let (options, mut state) = (Options::default(), PipelineState::default());
    /// state.color_targets = Some([(0, ColorTarget::new("B8G8R8A8_SRGB"))].into());
    /// let shaders = [(&vertex[..], &options), (&fragment[..], &options)];
    /// let compiled = Compiler::new().compile_pipeline(&shaders, &state)?;
    /// # Ok::<(), realgar::Error>(())
    /// ```
    pub fn compile_pipeline(
        &mut self,
        shaders: &[(&[u8], &Options)],
        state: &PipelineState,
    ) -> Result<Vec<Compiled>, Error> {
        self.compile_pipeline_observed(shaders, state, &mut |_, _, _| {})
    }

    /// Like [`Self::compile_pipeline`], but shows `observe` the IR after each pass.
    #[doc(hidden)]
    pub fn compile_pipeline_observed(
        &mut self,
        inputs: &[(&[u8], &Options)],
        state: &PipelineState,
        observe: Observer,
    ) -> Result<Vec<Compiled>, Error> {
        let mut shaders = Vec::new();
        for (index, &(input, options)) in inputs.iter().enumerate() {
            let shader = self.read(input, options, Mode::Simplify);
            shaders.push(shader.map_err(|error| error.in_shader(index))?);
            observe(index, "read", &shaders[index]);
        }
        let options: Vec<&Options> = inputs.iter().map(|input| input.1).collect();
        let mut all = self.compile_shaders(shaders, &options, state, observe)?;
        for (compiled, (input, _)) in all.iter_mut().zip(inputs).filter(|it| it.1.1.debug) {
            // IR text carries no source.
            compiled.sources = spirv::sources(input).unwrap_or_default();
        }
        Ok(all)
    }

    /// Compiles the two shaders that every ray-tracing pipeline needs beside its own.
    pub fn compile_ray_runtime(&mut self, options: &Options) -> Result<RayRuntime, Error> {
        let (b, lanes) = (&mut self.builder, subgroup_size(options)?);
        let mut launch = Shader { stage: Stage::RayLaunch, ..Shader::new("launch", lanes) };
        b.start(Mode::Simplify, &launch);
        b.finish(&mut launch.body);
        let (shaders, state) =
            (vec![launch, realgar_rays::traversal(b, lanes)], PipelineState::default());
        let mut both = self.compile_shaders(shaders, &[options; 2], &state, &mut |_, _, _| {})?;
        Ok(RayRuntime { launch: both.remove(0), traversal: both.remove(0) })
    }

    /// Takes the shaders of a pipeline, as they were read, to machine code.
    fn compile_shaders(
        &mut self,
        mut shaders: Vec<Shader>,
        options: &[&Options],
        state: &PipelineState,
        observe: Observer,
    ) -> Result<Vec<Compiled>, Error> {
        check_stages(&shaders, options)?;
        let b = &mut self.builder;
        b.keeps_names = options.iter().any(|each| each.debug);
        for (index, (shader, &options)) in shaders.iter_mut().zip(options).enumerate() {
            checking(options, index, observe, |observe| {
                if options.optimize {
                    opt::optimize(shader, b, observe);
                } else {
                    opt::promote(shader, b, Indexed::Resolve);
                    observe("promote", shader);
                }
                if opt::stages::disable_clip_planes(shader, b, state.clip_mask) {
                    observe("clip", shader);
                }
                Ok(())
            })?;
        }
        if let [vertex, fragment] = &mut shaders[..]
            && vertex.stage == Stage::Vertex
            && options.iter().all(|each| each.optimize)
        {
            opt::stages::link(vertex, fragment, b);
            for (index, shader) in shaders.iter().enumerate() {
                checking(options[index], index, observe, |observe| {
                    observe("link", shader);
                    Ok(())
                })?;
            }
        }
        let mut state =
            resolve::state(state, &shaders, options[0], target(&shaders[0], options[0])?)?;
        let finish = |(index, shader): (usize, Shader)| {
            let options = options[index];
            state.robust = options.robust;
            self.finish(shader, options, &state, index, observe)
                .map_err(|error| error.in_shader(index))
        };
        shaders.into_iter().enumerate().map(finish).collect()
    }

    /// Takes a closed shader to machine code.
    fn finish(
        &mut self,
        mut shader: Shader,
        options: &Options,
        state: &realgar_lower::State,
        index: usize,
        observe: Observer,
    ) -> Result<Compiled, Error> {
        let (b, optimize, target) =
            (&mut self.builder, options.optimize, target(&shader, options)?);
        checking(options, index, observe, |observe| {
            if shader.interface == Interface::default() {
                let restructure = Restructure { unroll: optimize, flatten: optimize };
                realgar_lower::lower(&mut shader, b, target, state, restructure)
                    .map_err(Error::from_lower)?;
                observe("lower", &shader);
            }
            realgar_lower::legalize_memory(&mut shader, b, target, optimize);
            observe("memory", &shader);
            Ok(())
        })?;
        let settings = realgar_codegen::Options {
            optimize,
            stress: options.stress,
            self_check: options.self_check,
            debug: options.debug,
        };
        let binary =
            realgar_codegen::generate(&shader, target, settings).map_err(Error::from_codegen)?;
        Ok(Compiled::new(shader, target, binary))
    }

    /// The IR of an input as it is read. In the plain mode, that is what the reference runs.
    #[doc(hidden)]
    pub fn read(&mut self, input: &[u8], options: &Options, mode: Mode) -> Result<Shader, Error> {
        let subgroup_size = subgroup_size(options)?;
        if let Some(shader) = parse_text(input, subgroup_size)? {
            return check_text(&shader, options).map(|()| shader);
        }
        let convert = |given: Specialization| match given {
            Specialization::Bits(bits) => spirv::Specialization::Bits(bits),
            Specialization::Integer(number) => spirv::Specialization::Integer(number),
            Specialization::Float(number) => spirv::Specialization::Float(number),
        };
        let specializations =
            &options.specializations.iter().map(|(&id, &given)| (id, convert(given))).collect();
        let settings = spirv::Options {
            entry: options.entry.as_deref(),
            specializations,
            subgroup_size,
            robust: options.robust,
            exact: options.exact,
            mode,
            maths: spirv::Maths::Library(realgar_maths::call),
        };
        spirv::read(input, settings, &mut self.builder).map_err(Error::from_spirv)
    }
}
