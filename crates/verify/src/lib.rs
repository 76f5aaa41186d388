//! Checks compiled code against the interpreter. Internal to realgar: no stable interface.
//!
//! [`verify`] does so for a user's shader, on inputs that it makes up. [`random`] makes up the
//! shaders too.

mod compare;
mod inputs;
pub mod random;
mod trial;

use realgar::{Compiler, ErrorKind, Options};
use realgar_ir::{Mode, Shader, Type};

pub use self::compare::{Tolerance, difference};
use self::inputs::Shapes;
pub use self::inputs::{Inputs, Wave};
use self::trial::WROTE_NOTHING;
pub use self::trial::{Buffers, Trial, compile, emulate};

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
    // IR says for itself which of its accesses are robust.
    options.robust |= realgar_spirv::is_spirv(input);
    options.self_check = true;
    let mut prepare = || {
        let reference = compiler.read(input, &options, Mode::Plain)?;
        let [inexact, exact] = [false, true].map(|exact| {
            options.exact = exact;
            compile(&reference, input, &options)
        });
        let body = &reference.body;
        let rounding = match body.values().any(|value| body[value].ty == Type::B16) {
            true => Tolerance::Rounding,
            false => Tolerance::RoundingOfSingles,
        };
        Ok::<_, realgar::Error>((reference, [(exact?, Tolerance::Exact), (inexact?, rounding)]))
    };
    let (reference, programs) = match prepare() {
        Ok(prepared) => prepared,
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            return Verdict::Inconclusive(error.to_string());
        }
        Err(error) => return Verdict::Fail(error.to_string()),
    };
    if reference.stage.is_ray_tracing() {
        return Verdict::Inconclusive("a ray-tracing shader cannot be run alone".into());
    } else if reference.kernel.is_some() {
        return Verdict::Inconclusive("a kernel's inputs cannot be made up".into());
    }
    on_made_up_inputs(&reference, seed, |trial| {
        let mut verdicts = programs.iter().map(|(compiled, tolerance)| {
            trial.judge(emulate(&reference, compiled, trial.inputs), |_| *tolerance)
        });
        verdicts.find(|verdict| *verdict != Verdict::Pass).unwrap_or(Verdict::Pass)
    })
}

/// Asks `check` about inputs on which `reference` has one right result, until enough have passed.
pub fn on_made_up_inputs(
    reference: &Shader,
    seed: u64,
    mut check: impl FnMut(&Trial) -> Verdict,
) -> Verdict {
    let (shapes, mut passes, mut reason) = (Shapes::of(reference), 0, String::new());
    for attempt in 0..ATTEMPTS {
        let inputs = shapes.inputs(seed, attempt);
        match Trial::new(reference, &inputs)
            .map_or_else(Verdict::Inconclusive, |trial| check(&trial))
        {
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
