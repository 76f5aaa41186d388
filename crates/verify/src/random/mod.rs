//! Random programs whose every result is defined, run on both engines.
//!
//! A program goes to the compiler as text, so the text form is tested along the way. The seed also
//! chooses the wave size, the ABI and the other options.

mod expressions;
mod statements;

use std::collections::BTreeSet;

use fastrand::Rng;
use realgar::{Abi, Compiler, Options};
use realgar_device::{BufferRange, Program, Resources};
use realgar_interp::Freedom;
use realgar_ir::{Shader, Type};
use realgar_memory::Memory;

pub use self::expressions::interesting;
use self::statements::{BUFFER_BYTES, Generator, PUSH_BYTES};
use crate::EMULATOR_STEPS;
use crate::inputs::Inputs;
use crate::trial::interpret;

/// A program on which the engines differ, cut down as far as it would go.
#[derive(Debug)]
pub struct Failure {
    pub problem: String,
    pub options: Options,
    pub text: String,
}

/// The text of the program of one seed.
pub fn program(seed: u64, subgroup_size: u32) -> String {
    Generator::program(seed, subgroup_size, &BTreeSet::new()).0.to_string()
}

/// Runs the program of one seed.
pub fn check(seed: u64) -> Result<(), Box<Failure>> {
    let mut random = Rng::with_seed(seed);
    let mut options = Options::default();
    options.wave_size = Some(if random.bool() { 32 } else { 64 });
    options.abi = (random.u8(..4) == 0).then_some(Abi::Hsa);
    (options.optimize, options.stress, options.self_check) =
        (random.u8(..8) != 0, random.u8(..3) == 0, true);
    let attempt = |left_out: &BTreeSet<u64>| {
        let (shader, statements) =
            Generator::program(seed, options.wave_size.unwrap_or(32), left_out);
        let outcome = std::panic::catch_unwind(|| difference(&shader, &options, seed));
        (outcome.unwrap_or_else(|_| Some("the compiler panicked".into())), shader, statements)
    };
    let mut left_out = BTreeSet::new();
    let (Some(mut problem), mut shader, statements) = attempt(&left_out) else { return Ok(()) };
    for statement in statements {
        left_out.insert(statement);
        match attempt(&left_out) {
            (Some(still), smaller, _) => (problem, shader) = (still, smaller),
            _ => drop(left_out.remove(&statement)),
        }
    }
    Err(Box::new(Failure { problem, options, text: shader.to_string() }))
}

fn inputs(seed: u64) -> Inputs {
    let mut random = Rng::with_seed(seed);
    let mut fill = |size: usize| -> Vec<u8> {
        (0..size / 4)
            .flat_map(|_| (expressions::interesting(&mut random, Type::B32) as u32).to_le_bytes())
            .collect()
    };
    let (mut memory, mut resources) = (
        Memory::new(),
        Resources { push_constants: fill(PUSH_BYTES as usize), ..Resources::default() },
    );
    let addresses: Vec<u64> =
        (0..3).map(|_| memory.allocate(fill(BUFFER_BYTES as usize))).collect();
    let bound = addresses.iter().zip(0..).map(|(&address, binding)| {
        ((0, binding), vec![BufferRange { address, size: BUFFER_BYTES.into() }])
    });
    resources.buffers.extend(bound);
    Inputs { memory, resources, groups: [2, 1, 1], wave: None, addresses }
}

fn difference(shader: &Shader, options: &Options, seed: u64) -> Option<String> {
    let inputs = inputs(seed);
    let run = || {
        let expected = interpret(shader, &inputs, Freedom::default())?;
        let compiled = Compiler::new()
            .compile(shader.to_string().as_bytes(), options)
            .map_err(|error| error.to_string())?;
        let mut memory = inputs.memory.clone();
        let ran = Program::load(&compiled.object()).and_then(|program| {
            program.dispatch(&inputs.resources, &mut memory, inputs.groups, EMULATOR_STEPS)
        });
        ran.map_err(|error| error.to_string())?;
        let found = inputs.contents(&memory);
        let differs =
            expected.iter().zip(&found).enumerate().filter(|(_, (a, b))| a != b).find_map(
                |(buffer, (a, b))| Some((buffer, (0..a.len()).find(|&at| a[at] != b[at])?)),
            );
        differs.map_or(Ok(()), |(buffer, at)| {
            let dword = |bytes: &[u8]| bytes[at & !3..][..4].to_vec();
            Err(format!(
                "buffer {buffer} has {:02x?} at byte {}, not {:02x?}",
                dword(&found[buffer]),
                at & !3,
                dword(&expected[buffer])
            ))
        })
    };
    run().err()
}
