//! Vertex fetch, against values decoded on the host.

use std::fmt::Write;

use realgar::{Compiled, Compiler, Options, PipelineState, VertexAttribute, VertexBuffer};
use realgar_device::draw::{Emulator, Engine};
use realgar_device::{BufferRange, Resources};
use realgar_interp::{Slots, Vertex, VertexWave};
use realgar_ir::{Location, Type, float};
use realgar_isa::VertexFormat;
use realgar_memory::{Format, Memory};
use realgar_object::vulkan::Object;

use crate::harness::{count, on_each_gpu, on_gpu};

/// Each count of components, and then some with gaps.
const MASKS: [u8; 7] = [0b1, 0b11, 0b111, 0b1111, 0b110, 0b1000, 0b101];
const VERTICES: u32 = 3;

/// What a shader reads of one attribute: a width, and a bit for each slot of two locations.
type Read = (u32, u8);

fn slots(mask: u8) -> impl Iterator<Item = u8> {
    (0..8).filter(move |slot| mask >> slot & 1 != 0)
}

/// Passes on each read, from location twice its number.
fn compile(options: &Options, reads: &[Read], buffers: Vec<VertexBuffer>) -> Compiled {
    let (mut head, mut body) = (String::new(), String::new());
    for (number, &(width, mask)) in reads.iter().enumerate() {
        for slot in slots(mask) {
            let location = 2 * number + usize::from(slot / 4);
            let place = format!("location={location} component={}", slot % 4);
            for word in ["input", "output"] {
                writeln!(head, "{word} {place} components=1 width={width}").unwrap();
            }
            writeln!(body, "%x:{width} = load_input {place}\nstore_output %x {place}").unwrap();
        }
    }
    let text = format!(
        "realgar-ir 1\nshader \"main\" stage=vertex
        {head}%f = block\n{body}exit to=%f\nend"
    );
    let mut state = PipelineState::default();
    state.vertex_buffers = Some(buffers);
    Compiler::new().compile_pipeline(&[(text.as_bytes(), options)], &state).unwrap().remove(0)
}

/// Every binding has `bytes`, which start `skew` past a well aligned address and end its memory.
fn run(
    compiled: &Compiled,
    bytes: &[u8],
    skew: u32,
    stride: u32,
    wave: &mut VertexWave,
) -> Vec<Slots> {
    let (object, mut memory) = (Object::read(&compiled.object()).unwrap(), Memory::new());
    let address = memory.allocate([&vec![0; skew as usize], bytes].concat()) + u64::from(skew);
    let buffers = [(BufferRange { address, size: bytes.len() as u64 }, stride); 8];
    let mut engine =
        Emulator::new(&object, &Resources::default(), &buffers, &mut memory, 1 << 16).unwrap();
    engine.vertices(wave, &mut memory).unwrap().outputs.clone()
}

fn wave(count: u32) -> VertexWave {
    let vertices = (0..count).map(|index| Vertex { index, ..Default::default() }).collect();
    VertexWave { vertices, ..Default::default() }
}

fn expected(format: Format, bytes: &[u8], width: u32, slot: usize) -> u32 {
    let texel = format.decode(bytes);
    match width {
        _ if format.is_64_bit() => (texel.0[slot / 2] >> (slot % 2 * 32)) as u32,
        16 if format.is_integer() => texel.dwords()[slot] & 0xffff,
        16 => float::from_host(Type::B16, texel.floats()[slot].into()) as u32,
        _ => texel.dwords()[slot],
    }
}

fn check_format(options: &Options, name: &str, alignment: u32, offset: u32) {
    let (format, gpu) = (Format::from_name(name).unwrap(), options.gpu.name());
    let widths = [32, 16].into_iter();
    let reads: Vec<Read> = match format.is_64_bit() {
        true if format.components() > 2 => [0x3, 0xf, 0x3f, 0xff, 0x3c].map(|it| (32, it)).into(),
        true => vec![(32, 0x3), (32, 0xf), (32, 0xc)],
        false => widths.flat_map(|width| MASKS.map(|mask| (width, mask))).collect(),
    };
    let attributes = (0..reads.len() as u32).map(|at| VertexAttribute::new(2 * at, offset, name));
    let stride = 64 + alignment;
    let mut buffer = VertexBuffer::new(stride, attributes.collect());
    buffer.alignment = alignment;
    // With these bits clear, no float is a NaN.
    let size = (VERTICES - 1) * stride + offset + format.size() as u32;
    let clear = if name.contains("UFLOAT") { 0x66 } else { 0x40 };
    let bytes: Vec<u8> =
        (0..size).map(|at| (at.wrapping_mul(0x9e37_79b9) >> 20) as u8 & !clear).collect();
    let compiled = compile(options, &reads, vec![buffer]);
    for (found, vertex) in
        run(&compiled, &bytes, alignment, stride, &mut wave(VERTICES)).iter().zip(0..)
    {
        let element = &bytes[(vertex * stride + offset) as usize..];
        for (&(width, mask), number) in reads.iter().zip(0..) {
            for slot in slots(mask) {
                assert_eq!(
                    found[Location::Numbered(2 * number + slot / 4).slot(slot % 4)],
                    expected(format, element, width, slot.into()),
                    "{name} at {offset} of {alignment}: slot {slot} of {mask:#b} \
                    in {width} bits on {gpu}"
                );
            }
        }
    }
}

#[test]
fn every_format_is_fetched_at_every_alignment_count_and_width() {
    ["gfx803", "gfx900", "gfx1010", "gfx1100", "gfx1201"]
        .map(on_gpu)
        .iter()
        .for_each(check_formats);
}

fn check_formats(options: &Options) {
    for (name, format) in VertexFormat::all() {
        let unit = format.channel_size().unwrap_or(4);
        let most = if unit < 4 { 4 * unit } else { 16 };
        for alignment in (0..5).map(|step| unit << step).filter(|&each| each <= most) {
            (0..alignment)
                .step_by(unit as usize)
                .for_each(|at| check_format(options, &name, alignment, at));
        }
    }
}

#[test]
fn two_bits_of_alpha_keep_their_sign() {
    let bytes = [0u32, 1, 2, 3].map(|alpha| (alpha << 30).to_le_bytes());
    for (number, expected) in [
        ("SNORM", [0.0, 1.0, -1.0, -1.0].map(f32::to_bits)),
        ("SSCALED", [0.0, 1.0, -2.0, -1.0].map(f32::to_bits)),
        ("SINT", [0, 1, -2, -1].map(i32::cast_unsigned)),
    ] {
        for options in on_each_gpu() {
            let attribute = VertexAttribute::new(0, 0, &format!("A2B10G10R10_{number}_PACK32"));
            let compiled =
                compile(&options, &[(32, 0b1000)], vec![VertexBuffer::new(4, vec![attribute])]);
            let found = run(&compiled, bytes.as_flattened(), 0, 4, &mut wave(4));
            assert!(found.iter().map(|slots| slots[Location::Numbered(0).slot(3)]).eq(expected));
        }
    }
}

#[test]
fn a_fetch_takes_as_few_loads_as_are_safe() {
    for (name, alignment, offset, read, opcode, loads) in [
        ("R8G8B8A8_UNORM", 4, 0, (32, 0b1111), "tbuffer_load_format_xyzw", 1),
        ("R8G8B8A8_UNORM", 4, 2, (32, 0b1111), "tbuffer_load_format_xy", 2),
        ("R8G8B8A8_UNORM", 1, 0, (32, 0b1111), "tbuffer_load_format_x", 4),
        ("R16G16B16A16_SFLOAT", 8, 0, (16, 0b0110), "tbuffer_load_d16_format_xyz", 1),
        ("R16G16B16A16_SNORM", 8, 0, (32, 0b1000), "tbuffer_load_format_x", 1),
        ("A2R10G10B10_UNORM_PACK32", 4, 0, (32, 0b0001), "tbuffer_load_format_xyz", 1),
        ("R32G32B32A32_SFLOAT", 4, 4, (32, 0b1111), "buffer_load_b128", 1),
    ] {
        let mut buffer = VertexBuffer::new(32, vec![VertexAttribute::new(0, offset, name)]);
        buffer.alignment = alignment;
        let text = compile(&on_gpu("gfx1100"), &[read], vec![buffer]).assembly();
        assert_eq!(
            (count(&text, opcode), text.matches("buffer_load").count()),
            (loads, loads),
            "{text}"
        );
    }
}

#[test]
fn instances_share_elements_by_their_divisors() {
    let divisors = [None, Some(0), Some(1), Some(2), Some(3)];
    let buffer = |(divisor, at): (Option<u32>, u32)| {
        let mut buffer = VertexBuffer::new(4, vec![VertexAttribute::new(2 * at, 8000, "R32_UINT")]);
        buffer.divisor = divisor;
        buffer
    };
    let bytes: Vec<u8> = (0..2100).flat_map(u32::to_le_bytes).collect();
    let vertices = vec![Vertex { index: 41, instance: 17, ..Default::default() }];
    let mut wave =
        VertexWave { base_vertex: 40, base_instance: 10, vertices, ..Default::default() };
    for options in on_each_gpu() {
        let compiled =
            compile(&options, &[(32, 1); 5], divisors.into_iter().zip(0..).map(buffer).collect());
        let found = &run(&compiled, &bytes, 0, 4, &mut wave)[0];
        assert_eq!(
            [0, 2, 4, 6, 8].map(|at| found[Location::Numbered(at).slot(0)] - 2000),
            [41, 10, 17, 13, 12]
        );
    }
}

#[test]
fn a_robust_attribute_is_zero_only_if_it_is_itself_outside() {
    for mut options in on_each_gpu() {
        options.robust = true;
        let attributes = [0, 1].map(|at| VertexAttribute::new(2 * at, 4 * at, "R32_UINT"));
        let compiled =
            compile(&options, &[(32, 1); 2], vec![VertexBuffer::new(8, attributes.into())]);
        let found =
            run(&compiled, [5u32, 6, 7].map(u32::to_le_bytes).as_flattened(), 0, 8, &mut wave(3));
        let found =
            found.iter().map(|slots| [0, 2].map(|at| slots[Location::Numbered(at).slot(0)]));
        assert_eq!(found.collect::<Vec<_>>(), [[5, 6], [7, 0], [0, 0]]);
    }
}
