//! One set of inputs, and what the reference makes of them.

use realgar_interp::Freedom;
use realgar_ir::Shader;

use crate::compare::difference;
use crate::{INTERPRETER_STEPS, Inputs, Tolerance, Verdict};

pub(crate) const WROTE_NOTHING: &str = "the shader wrote nothing";
/// How often the reference is given the chance to disagree with itself, before another is blamed.
const SECOND_OPINIONS: u64 = 8;

/// The bytes at each of [`Inputs::addresses`].
pub type Buffers = Vec<Vec<u8>>;

pub(crate) fn interpret(
    shader: &Shader,
    inputs: &Inputs,
    freedom: Freedom,
) -> Result<Buffers, String> {
    let (resources, mut memory) = (&inputs.resources, inputs.memory.clone());
    match realgar_interp::dispatch(
        shader,
        resources,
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

pub struct Trial<'a> {
    reference: &'a Shader,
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
        match trial
            .agrees(Freedom { reversed: true, junk: u64::MAX, noise: None }, |_| Tolerance::Exact)
        {
            true => Ok(trial),
            false => Err("the result depends on a race or on an undefined value".into()),
        }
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
                if !noisy.as_ref().is_ok_and(|noisy| noisy[buffer] == self.expected[buffer]) {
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
            (0..self.expected.len()).any(|buffer| tolerance(buffer) == Tolerance::Rounding);
        let other = |seed: u64| Freedom {
            reversed: seed % 2 == 1,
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
