//! One set of inputs, and what the reference makes of them.

use realgar::{Compiled, Compiler, Options};
use realgar_device::Program;
use realgar_device::draw::{Emulator, Engine};
use realgar_interp::{Error, Freedom, Report, WaveRunner, dispatch};
use realgar_ir::Shader;

use crate::compare::difference;
use crate::inputs::pipeline;
use crate::{EMULATOR_STEPS, INTERPRETER_STEPS, Inputs, Tolerance, Verdict, Wave};

pub(crate) const WROTE_NOTHING: &str = "the shader wrote nothing";
/// How often the reference is given the chance to disagree with itself, before another is blamed.
const SECOND_OPINIONS: u64 = 8;

/// The bytes at each of [`Inputs::addresses`], and then the outputs of a wave, if it has any.
pub type Buffers = Vec<Vec<u8>>;

/// Runs `shader`, which is `reference` or stands for it.
fn run(
    reference: &Shader,
    shader: &Shader,
    inputs: &Inputs,
    freedom: Freedom,
) -> Result<(Buffers, Report), Error> {
    let (resources, mut memory) = (&inputs.resources, inputs.memory.clone());
    let Some(wave) = &inputs.wave else {
        let report =
            dispatch(shader, resources, &mut memory, inputs.groups, INTERPRETER_STEPS, freedom)?;
        return Ok((inputs.contents(&memory), report));
    };
    let mut runner = WaveRunner::new(shader, resources, INTERPRETER_STEPS, freedom)?;
    let shaded = match wave {
        Wave::Vertices(wave) => runner.vertices(wave, &mut memory)?,
        Wave::Fragments(wave) => runner.fragments(wave, &mut memory)?,
    };
    Ok((inputs.results(reference, &memory, shaded), runner.report()))
}

pub(crate) fn interpret(
    shader: &Shader,
    inputs: &Inputs,
    freedom: Freedom,
) -> Result<Buffers, String> {
    match run(shader, shader, inputs, freedom).map_err(|error| error.to_string())? {
        (_, Report { did_undefined: true, .. }) => {
            Err("the shader did something undefined, such as indexing past an array".into())
        }
        (_, Report { read_inactive_lanes: true, .. }) => {
            Err("the shader took a derivative where lanes of a quad had parted".into())
        }
        (buffers, _) => Ok(buffers),
    }
}

/// Compiles `input`, which reads as `reference`, for the pipeline that its waves are run in.
pub fn compile(
    reference: &Shader,
    input: &[u8],
    options: &Options,
) -> Result<Compiled, realgar::Error> {
    let all = Compiler::new().compile_pipeline(&[(input, options)], &pipeline::state(reference))?;
    Ok(all.into_iter().next().expect("each shader has its code"))
}

/// What the emulator makes of the code of `reference`.
pub fn emulate(
    reference: &Shader,
    compiled: &Compiled,
    inputs: &Inputs,
) -> Result<Buffers, String> {
    let run = || {
        let (program, mut memory) = (Program::load(&compiled.object())?, inputs.memory.clone());
        let (Some(wave), Program::Vulkan(object)) = (&inputs.wave, &program) else {
            program.dispatch(&inputs.resources, &mut memory, inputs.groups, EMULATOR_STEPS)?;
            return Ok(inputs.contents(&memory));
        };
        let buffers = match wave {
            Wave::Vertices(wave) => pipeline::vertex_buffers(reference, wave, &mut memory).into(),
            Wave::Fragments(_) => Vec::new(),
        };
        let mut engine =
            Emulator::new(object, &inputs.resources, &buffers, &mut memory, EMULATOR_STEPS)?;
        let shaded = match wave {
            Wave::Vertices(wave) => engine.vertices(&mut wave.clone(), &mut memory)?,
            Wave::Fragments(wave) => engine.fragments(wave, &mut memory)?,
        };
        Ok(inputs.results(reference, &memory, &pipeline::as_declared(reference, shaded.clone())))
    };
    run().map_err(|error: realgar_device::Error| error.to_string())
}

pub struct Trial<'a> {
    pub reference: &'a Shader,
    pub inputs: &'a Inputs,
    expected: Buffers,
}

impl<'a> Trial<'a> {
    /// Gives the reason if the inputs can show nothing.
    pub(crate) fn new(reference: &'a Shader, inputs: &'a Inputs) -> Result<Self, String> {
        let trial =
            Self { reference, inputs, expected: interpret(reference, inputs, Freedom::default())? };
        if trial.expected == inputs.contents(&inputs.memory) {
            return Err(WROTE_NOTHING.into());
        }
        match trial.agrees(Freedom { reversed: true, junk: u64::MAX, ..Freedom::default() }, |_| {
            Tolerance::Exact
        }) {
            true => Ok(trial),
            false => Err("the result depends on a race or on an undefined value".into()),
        }
    }

    /// What the interpreter makes of another form of the reference, such as an optimised one.
    pub fn interpret(&self, shader: &Shader) -> Result<Buffers, String> {
        let ran = run(self.reference, shader, self.inputs, Freedom::default());
        ran.map(|(buffers, _)| buffers).map_err(|error| error.to_string())
    }

    fn agrees(&self, freedom: Freedom, tolerance: impl Fn(usize) -> Tolerance) -> bool {
        interpret(self.reference, self.inputs, freedom)
            .is_ok_and(|other| difference(&self.expected, &other, tolerance).is_none())
    }

    /// For each buffer: exact, unless rounding in another way changes it.
    pub fn tolerances(&self) -> Vec<Tolerance> {
        let mut all = vec![Tolerance::Exact; self.expected.len()];
        for seed in 1..=2 {
            let noisy = interpret(
                self.reference,
                self.inputs,
                Freedom { noise: Some(seed), ..Freedom::default() },
            );
            for (buffer, tolerance) in all.iter_mut().enumerate() {
                if !noisy.as_ref().is_ok_and(|noisy| noisy.get(buffer) == self.expected.get(buffer))
                {
                    *tolerance = Tolerance::Rounding;
                }
            }
        }
        all
    }

    /// Judges another engine's result, with a tolerance for each buffer.
    pub fn judge(
        &self,
        found: Result<Buffers, String>,
        tolerance: impl Fn(usize) -> Tolerance,
    ) -> Verdict {
        let Some(problem) =
            found.map_or_else(Some, |found| difference(&self.expected, &found, &tolerance))
        else {
            return Verdict::Pass;
        };
        let may_round =
            (0..self.expected.len()).any(|buffer| tolerance(buffer) != Tolerance::Exact);
        let other = |seed: u64| Freedom {
            reversed: seed % 2 == 1,
            has_long_turns: seed > SECOND_OPINIONS / 2,
            junk: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (seed % 4 * 20),
            noise: may_round.then_some(seed),
        };
        match (1..=SECOND_OPINIONS).all(|seed| self.agrees(other(seed), &tolerance)) {
            true => Verdict::Fail(problem),
            false => Verdict::Inconclusive(
                "the result depends on rounding, a race or an undefined value".into(),
            ),
        }
    }
}
