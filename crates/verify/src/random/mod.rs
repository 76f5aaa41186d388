//! Random programs whose every result is defined, run on both engines.
//!
//! A program goes to the compiler as text, so the text form is tested along the way. The seed also
//! chooses the wave size, the ABI and the other options.

mod expressions;
mod fragments;
mod pointers;
mod statements;

use std::collections::BTreeSet;

use fastrand::Rng;
use realgar::{Abi, Gpu, Options};
use realgar_device::{BufferRange, Resources};
use realgar_interp::Freedom;
use realgar_ir::{Shader, Type};
use realgar_memory::Memory;

pub use self::expressions::interesting;
use self::statements::{BUFFER_BYTES, Generator, PUSH_BYTES};
use crate::inputs::{Images, Inputs, Stream};
use crate::trial::{compile, emulate, interpret};

/// A program on which the engines differ, cut down as far as it would go.
#[derive(Debug)]
pub struct Failure {
    pub problem: String,
    pub options: Options,
    pub text: String,
}

fn is_fragment(seed: u64) -> bool {
    seed % 4 == 3
}

/// The text of the program of one seed.
pub fn program(seed: u64, subgroup_size: u32) -> String {
    Generator::program(seed, subgroup_size, is_fragment(seed), &BTreeSet::new()).0.to_string()
}

/// Runs the program of one seed.
pub fn check(seed: u64, gpu: Gpu) -> Result<(), Box<Failure>> {
    let mut random = Rng::with_seed(seed);
    let mut options = Options::default();
    options.gpu = gpu;
    options.wave_size = if random.bool() { gpu.wave_sizes().min() } else { gpu.wave_sizes().max() };
    options.abi = (random.u8(..4) == 0 && !is_fragment(seed)).then_some(Abi::Hsa);
    (options.optimize, options.stress, options.self_check) =
        (random.u8(..8) != 0, random.u8(..3) == 0, true);
    let attempt = |left_out: &BTreeSet<u64>| {
        let (shader, statements) =
            Generator::program(seed, options.wave_size.unwrap_or(32), is_fragment(seed), left_out);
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

fn inputs(shader: &Shader, seed: u64) -> Inputs {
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
        (0..4).map(|_| memory.allocate(fill(BUFFER_BYTES as usize))).collect();
    let bound = addresses.iter().zip(0..).map(|(&address, binding)| {
        ((0, binding), vec![BufferRange { address, size: BUFFER_BYTES.into() }])
    });
    resources.buffers.extend(bound);
    let wave = Stream::of(shader).map(|stream| stream.wave(&mut random));
    let mut inputs = Inputs { memory, resources, groups: [2, 1, 1], wave, addresses };
    Images::of(shader).bind(&mut inputs, &mut random);
    inputs
}

fn difference(shader: &Shader, options: &Options, seed: u64) -> Option<String> {
    let inputs = inputs(shader, seed);
    let run = || {
        let expected = interpret(shader, &inputs, Freedom::default())?;
        let compiled = compile(shader, shader.to_string().as_bytes(), options)
            .map_err(|error| error.to_string())?;
        let found = emulate(shader, &compiled, &inputs)?;
        if !expected.iter().map(Vec::len).eq(found.iter().map(Vec::len)) {
            return Err("other lanes survive".into());
        }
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
