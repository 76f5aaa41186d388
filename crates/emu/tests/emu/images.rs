//! Descriptors, image instructions and typed buffers.

use realgar_emu::{
    DescriptorError, Parameters, Stop, WaveStart, decode_image, decode_sampler, encode_image,
    encode_sampler,
};
use realgar_isa::Opcode::{self, *};
use realgar_isa::{
    BufferDescriptor, Counter, ExportTarget, ImageKind, ImageShape, Instruction, Modifiers,
    NumberFormat, Operand, Reg, TexelFormat, VgprList,
};
use realgar_memory::{
    AddressMode, Border, Compare, Dimension, Filter, Format, Image, Memory, Place, Sampler, Source,
    Swizzle,
};

use crate::harness::{op, run_wave, s, set, target, v, wait};

#[test]
fn a_decoded_image_reads_as_the_one_encoded() {
    let mut memory = Memory::new();
    let address = memory.allocate((0..1 << 16).map(|at: u32| (at * at / 7) as u8).collect());
    let swizzle =
        Swizzle([Source::Component(3), Source::One, Source::Component(0), Source::Component(2)]);
    let mut refused = Vec::new();
    for &(name, format) in Format::ALL.iter().filter(|(_, format)| !format.is_64_bit()) {
        let whole = Image::new(address, format, Dimension::D2, [9, 5, 1]).with_levels(3);
        let image =
            Image { swizzle, base_level: 1, levels: 2, base_layer: 2, ..whole.with_layers(3) };
        let place = Place { coordinates: [1, 0, 2], level: 1, sample: 0 };
        match encode_image(&image, target()).and_then(|words| decode_image(words, target())) {
            Ok(read) => assert_eq!(read.load(&memory, place), image.load(&memory, place), "{name}"),
            Err(_) => refused.push(format),
        }
    }
    assert!(
        refused.iter().all(|format| format.size() % 3 == 0 || format.stencil_offset().is_some())
    );
    let wide = Image::new(address, Format::R8_UNORM, Dimension::D1, [16385, 1, 1]);
    assert_eq!(encode_image(&wide, target()), Err(DescriptorError::Shape));
}

#[test]
fn a_sampler_has_the_hardware_s_bits() {
    let sampler = Sampler {
        min_filter: Filter::Linear,
        address_modes: [AddressMode::ClampToBorder, AddressMode::Repeat, AddressMode::ClampToEdge],
        border: Border::OpaqueWhite,
        compare: Compare::LessOrEqual,
        lod_bias: -1.5,
        min_lod: 1.0,
        max_lod: 2.5,
        ..Sampler::default()
    };
    let words = [0x3086, 0x28_0100, 0x440_3e80, 0x8000_0000];
    assert_eq!(encode_sampler(&sampler, target()), words);
    assert_eq!(decode_sampler(words, target()), Ok(sampler));
}

/// Runs a quad of which only the first lane is live, and gives its `v4`. `s[0:7]` is an image whose
/// texels count up through two levels, `s[8:11]` a sampler and `s[12:15]` a buffer of the same
/// bytes. `v0` steps by two texels from left to right, and `v1` is zero.
fn run(code: &[Instruction]) -> Result<u32, Stop> {
    let mut memory = Memory::new();
    let address = memory.allocate((0..20).collect());
    let image = Image::new(address, Format::R8_UINT, Dimension::D2, [4, 4, 1]).with_levels(2);
    let descriptors = (encode_image(&image, target()).unwrap().into_iter())
        .chain(encode_sampler(&Sampler::default(), target()))
        .chain(BufferDescriptor::raw(target(), address, 20).pack(target()));
    let start = WaveStart {
        sgprs: (0..).zip(descriptors).collect(),
        vgprs: vec![(0, [0.5, 1.0, 0.5, 1.0].map(f32::to_bits).into()), (1, vec![0; 4])],
        exec: 1,
        parameters: Some(Parameters::default()),
        step_limit: 100,
    };
    let export = op(exp, &[], &[v(4)]).with(Modifiers::from_immediate(ExportTarget::Depth.pack()));
    let code = [code, &[wait(Counter::VectorLoad, 0), export]].concat();
    let output = run_wave(&code, start, &mut memory)?;
    Ok(output.exports[0].data[0].as_ref().unwrap()[0])
}

fn image(opcode: Opcode, x: Reg) -> Instruction {
    let operands = [Operand::List(VgprList::new([x, v(1)])), s(0).into(), s(8).into()];
    let shape = ImageShape { kind: ImageKind::D2, components: 1 };
    Instruction::new(opcode, &[v(4)], &operands[..opcode.info().operands.len()])
        .with(Modifiers::from_immediate(shape.pack()))
}

#[test]
fn implicit_gradients_need_whole_quads() {
    let whole = op(s_wqm_b32, &[Reg::EXEC], &[Reg::EXEC]);
    let [first, second] = [[2, 0], [3, 2]].map(|[to, from]| op(v_mov_b32, &[v(to)], &[v(from)]));
    let sample = image(image_sample, v(3));
    assert_eq!(run(&[whole, first, second, sample]), Ok(17));
    assert_eq!(run(&[first, whole, second, sample]), Err(Stop::NotWholeQuad(v(3))));
    assert_eq!(run(&[first, second, image(image_sample_lz, v(3))]), Ok(2));
}

#[test]
fn a_load_may_overtake_a_sample() {
    let (sample, load) = (image(image_sample_lz, v(0)), image(image_load, v(1)));
    assert_eq!(run(&[load, load]), Ok(0));
    assert_eq!(run(&[sample, load]), Err(Stop::NotWaitedFor(v(4))));
}

#[test]
fn a_typed_fetch_must_be_aligned_to_its_size() {
    let format = TexelFormat { bits: [8; 4], number: NumberFormat::Uint };
    let format = format.buffer_code(target()).unwrap();
    let load = Instruction::new(
        tbuffer_load_format_x,
        &[v(4)],
        &[Operand::Off, s(12).into(), s(16).into()],
    );
    let at =
        |offset| run(&[set(s(16), 4), load.with(Modifiers { format, offset, ..load.modifiers })]);
    assert_eq!([at(8), at(16)], [Ok(12), Ok(0)]);
    assert!(matches!(at(2), Err(Stop::Illegal(_))));
}
