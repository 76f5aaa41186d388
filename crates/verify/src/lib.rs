//! Checks compiled code against the interpreter. Internal to realgar: no stable interface.
//!
//! [`verify`] does so for a user's shader, on inputs that it makes up. [`random`] makes up the
//! shaders too.

mod compare;
mod inputs;
pub mod random;

use realgar::{Compiler, ErrorKind, Options};
use realgar_device::Program;
use realgar_interp::Freedom;
use realgar_ir::{Mode, Shader};

use self::compare::Tolerance;
use self::inputs::{Inputs, Shapes};

/// The sets of inputs that are tried, and how many of them must be conclusive.
const ATTEMPTS: u64 = 24;
const ENOUGH: usize = 2;
const INTERPRETER_STEPS: u64 = 3_000_000;
/// Machine code takes several instructions for some operations.
const EMULATOR_STEPS: u64 = 64 * INTERPRETER_STEPS;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    Fail(String),
    Inconclusive(String),
}

/// Runs a shader as plain IR on the interpreter and as machine code on the emulator, and compares
/// what they write: bit for bit with the inexact rules off, and within a tolerance with them on.
pub fn verify(input: &[u8], options: &Options, seed: u64) -> Verdict {
    let (mut compiler, mut options) = (Compiler::new(), options.clone());
    (options.robust, options.self_check) = (true, true);
    let mut prepare = || {
        let reference = compiler.read(input, &options, Mode::Plain)?;
        let [inexact, exact] = [false, true].map(|exact| {
            options.exact = exact;
            compiler.compile(input, &options)
        });
        let load = |compiled: realgar::Compiled| {
            Program::load(&compiled.object()).expect("realgar loads its own objects")
        };
        Ok::<_, realgar::Error>((
            reference,
            [(load(exact?), Tolerance::Exact), (load(inexact?), Tolerance::Rounding)],
        ))
    };
    let (reference, programs) = match prepare() {
        Ok(prepared) => prepared,
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            return Verdict::Inconclusive(error.to_string());
        }
        Err(error) => return Verdict::Fail(error.to_string()),
    };
    let (shapes, mut passes, mut reason) = (Shapes::of(&reference), 0, String::new());
    for attempt in 0..ATTEMPTS {
        match trial(&reference, &programs, &shapes.inputs(seed, attempt)) {
            Verdict::Pass => passes += 1,
            Verdict::Fail(why) => {
                return Verdict::Fail(format!("{why} (inputs {attempt} of seed {seed})"));
            }
            Verdict::Inconclusive(why) => {
                reason = if reason.is_empty() || why != WROTE_NOTHING { why } else { reason }
            }
        }
        if passes == ENOUGH {
            break;
        }
    }
    if passes > 0 { Verdict::Pass } else { Verdict::Inconclusive(reason) }
}

const WROTE_NOTHING: &str = "the shader wrote nothing";

/// The buffers after a run on the interpreter.
fn interpret(shader: &Shader, inputs: &Inputs, freedom: Freedom) -> Result<Vec<Vec<u8>>, String> {
    let mut memory = inputs.memory.clone();
    match realgar_interp::dispatch(
        shader,
        &inputs.resources,
        &mut memory,
        inputs.groups,
        INTERPRETER_STEPS,
        freedom,
    ) {
        Ok(report) if report.did_undefined => {
            Err("the shader did something undefined, such as indexing past an array".into())
        }
        Ok(_) => Ok(inputs.contents(&memory)),
        Err(error) => Err(error.to_string()),
    }
}

fn trial(reference: &Shader, programs: &[(Program, Tolerance)], inputs: &Inputs) -> Verdict {
    let before = inputs.contents(&inputs.memory);
    let expected = match interpret(reference, inputs, Freedom::default()) {
        Ok(after) if after == before => return Verdict::Inconclusive(WROTE_NOTHING.into()),
        Ok(after) => after,
        Err(why) => return Verdict::Inconclusive(why),
    };
    let agrees = |freedom, tolerance| {
        interpret(reference, inputs, freedom)
            .is_ok_and(|other| compare::difference(&expected, &other, tolerance).is_none())
    };
    if !agrees(Freedom { reversed: true, junk: u64::MAX, ..Freedom::default() }, Tolerance::Exact) {
        return Verdict::Inconclusive(
            "the result depends on a race or on an undefined value".into(),
        );
    }
    for (program, tolerance) in programs {
        let mut memory = inputs.memory.clone();
        let problem =
            match program.dispatch(&inputs.resources, &mut memory, inputs.groups, EMULATOR_STEPS) {
                Ok(_) => compare::difference(&expected, &inputs.contents(&memory), *tolerance),
                Err(error) => Some(error.to_string()),
            };
        let Some(problem) = problem else { continue };
        // Before the compiler is blamed, the reference gets more chances to disagree with itself.
        let other = |seed: u64| Freedom {
            reversed: seed % 2 == 1,
            junk: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (seed % 4 * 20),
            noise: (*tolerance == Tolerance::Rounding).then_some(seed),
        };
        return match (1..=8).all(|seed| agrees(other(seed), *tolerance)) {
            true => Verdict::Fail(problem),
            false => Verdict::Inconclusive(
                "the result depends on rounding, a race or an undefined value".into(),
            ),
        };
    }
    Verdict::Pass
}
