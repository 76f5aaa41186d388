//! Images, and vertex and fragment shaders: read, optimised, and run on both engines.

mod assemble;
mod code;
mod fragments;
mod images;
mod passes;
mod reading;
mod vertices;

use realgar::{Compiled, Compiler, Options};
use realgar_interp::{Fragment, FragmentWave, Freedom, Resources, Shaded, Slots, WaveRunner};
use realgar_ir::{Builder, IoSlot, Location, Mode, Op, Shader, text};
use realgar_memory::Memory;
use realgar_verify::{Inputs, Tolerance, Wave, compile, difference, emulate};

/// GPUs and wave sizes.
const TARGETS: [(&str, u32); 7] = [
    ("gfx1100", 32),
    ("gfx1100", 64),
    ("gfx803", 64),
    ("gfx900", 64),
    ("gfx1010", 32),
    ("gfx1030", 64),
    ("gfx1201", 32),
];

fn at(location: u8, component: u8) -> IoSlot {
    Location::Numbered(location).slot(component)
}

fn slots(floats: &[(IoSlot, f32)]) -> Slots {
    let mut all = Slots::default();
    floats.iter().for_each(|&(slot, number)| all[slot] = number.to_bits());
    all
}

/// One float from each lane that survived.
fn floats(shaded: &Shaded, slot: IoSlot) -> Vec<f32> {
    let lanes = shaded.outputs.iter().enumerate();
    let survivors = lanes.filter(|(lane, _)| shaded.survivors >> lane & 1 != 0);
    survivors.map(|(_, slots)| f32::from_bits(slots[slot])).collect()
}

fn count(shader: &Shader, op: Op) -> usize {
    shader.body.values().filter(|&value| shader.body[value].op == op).count()
}

#[track_caller]
fn optimized(input: &[u8]) -> Shader {
    let mut shader = Compiler::new().read(input, &Options::default(), Mode::Simplify).unwrap();
    let check = &mut |_, shader: &Shader| realgar_ir::verify(shader).unwrap();
    realgar_opt::optimize(&mut shader, &mut Builder::default(), check);
    shader
}

/// As the reference reads it; and optimised, printed and read back.
#[track_caller]
fn both_forms(input: &[u8]) -> [Shader; 2] {
    let plain = Compiler::new().read(input, &Options::default(), Mode::Plain).unwrap();
    let printed = optimized(input).to_string();
    let parsed = text::parse(&printed).unwrap();
    assert_eq!(parsed.to_string(), printed);
    [plain, parsed]
}

/// Two quads side by side, at the origin. In the pixel `x, y`, the weights with perspective at the
/// centre are `x / 8` and `y / 4`; each later kind of weights adds one more to the first.
fn quads(vertices: [Slots; 3]) -> FragmentWave {
    let fragment = |lane: u8| {
        let (x, y) = (f32::from(lane / 4 * 2 + lane % 2), f32::from(lane / 2 % 2));
        Fragment {
            coverage: 1,
            sample: 0,
            position: [x + 0.5, y + 0.5, 0.25, 4.0],
            weights: std::array::from_fn(|kind| [x / 8.0 + kind as f32, y / 4.0]),
        }
    };
    FragmentWave { vertices, fragments: (0..8).map(fragment).collect(), ..FragmentWave::default() }
}

/// Location 0 has the pixel's `x` and `y`, where it is interpolated at the centre.
fn pixel_quads() -> FragmentWave {
    quads([slots(&[]), slots(&[(at(0, 0), 8.0)]), slots(&[(at(0, 1), 4.0)])])
}

#[track_caller]
fn compiled(shader: &Shader, (gpu, wave_size): (&str, u32)) -> Compiled {
    let mut options = Options::default();
    options.gpu = gpu.parse().unwrap();
    (options.wave_size, options.self_check) = (Some(wave_size), true);
    // None of these shaders asks how large a wave is.
    let text = shader.to_string().replacen(" subgroup=32", "", 1);
    compile(shader, text.as_bytes(), &options).unwrap()
}

/// Runs a wave on the interpreter, and checks that machine code does the same.
#[track_caller]
fn shade(
    shader: &Shader,
    wave: &FragmentWave,
    resources: &Resources,
    memory: &mut Memory,
) -> Shaded {
    let freedom = Freedom { junk: 0x5555_5555_5555_5555, ..Freedom::default() };
    let mut runner = WaveRunner::new(shader, resources, 100_000, freedom).unwrap();
    let buffers = resources.buffers.values().flatten().map(|buffer| buffer.address);
    let images = resources.images.values().flatten().map(|image| image.address);
    let texels = resources.texel_buffers.values().flatten().map(|buffer| buffer.address);
    let inputs = Inputs {
        memory: memory.clone(),
        resources: resources.clone(),
        wave: Some(Wave::Fragments(Box::new(wave.clone()))),
        addresses: buffers.chain(images).chain(texels).collect(),
        ..Inputs::default()
    };
    let shaded = runner.fragments(wave, memory).unwrap().clone();
    for target in TARGETS {
        let compiled = compiled(shader, target);
        let found = emulate(shader, &compiled, &inputs).unwrap();
        let expected = inputs.results(shader, memory, &shaded);
        let problem = difference(&expected, &found, |_| Tolerance::Exact);
        assert_eq!(problem, None, "{}", compiled.assembly());
    }
    assert!(!runner.report().read_inactive_lanes && !runner.report().did_undefined);
    shaded
}

#[track_caller]
fn shade_alone(shader: &Shader, wave: &FragmentWave) -> Shaded {
    shade(shader, wave, &Resources::default(), &mut Memory::new())
}
