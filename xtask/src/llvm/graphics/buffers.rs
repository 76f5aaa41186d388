//! Typed buffers in every format, and swizzled ones.

use std::array::from_fn;

use anyhow::{Context, Result};
use fastrand::Rng;
use half::f16;
use realgar_emu::encode_texel_buffer;
use realgar_isa::{BufferDescriptor, Feature, Hazard, Target, VertexFormat};
use realgar_memory::{Format, Numeric, Texel, TexelBuffer};

use super::{Case, LANES, Lanes, bytes};

const STRIDE: u32 = 48;
const RECORDS: u32 = 40;

pub fn cases(target: Target) -> Result<Vec<Case>> {
    let (mut all, mut random) = (Vec::new(), Rng::with_seed(1));
    all.extend(target.has(Feature::ATTRIBUTE_RING).then(|| attribute_ring(target)));
    for (name, vertex) in VertexFormat::all().filter(|(_, each)| each.channel_size() != Some(8)) {
        let format = Format::from_name(&name).context("a vertex format has no texel format")?;
        let Some(hardware) = vertex.fetched_as(vertex.channels(), target) else { continue };
        let code = hardware.buffer_code(target).context("a fetched format has no number")?;
        let can_be_narrow = vertex.bits[0] <= 16 && target.has(Feature::PACKED_D16);
        for is_narrow in [false, true].into_iter().filter(|is| !is || can_be_narrow) {
            let fetch = (!vertex.is_bgr).then_some(Some(code));
            for code in fetch.into_iter().chain([None]) {
                all.push(load(format, code, is_narrow, &mut random, target)?);
            }
        }
        all.push(store(format, &mut random, target)?);
    }
    Ok(all)
}

fn start(size: u32, random: &mut Rng) -> (Case, u64, Lanes<u32>) {
    let mut case = Case { stage: "vs", ..Case::default() };
    let address = case.memory.allocate((0..size * RECORDS).map(|_| random.u8(..)).collect());
    let indices = from_fn(|_| random.u32(..RECORDS + 4));
    case.input("i32", indices);
    (case, address, indices)
}

/// A vertex fetch if there is a `code` for the instruction, and otherwise from a texel buffer.
fn load(
    format: Format,
    code: Option<u8>,
    is_narrow: bool,
    random: &mut Rng,
    target: Target,
) -> Result<Case> {
    let (stride, offset) = if code.is_some() { (STRIDE, 32) } else { (format.size() as u32, 0) };
    let (mut case, address, indices) = start(stride, random);
    let count = random.usize(1..=4);
    let element = if is_narrow { "half" } else { "float" };
    let ty = if count == 1 { element.into() } else { format!("<{count} x {element}>") };
    let (descriptor, name, rest) = match code {
        Some(code) => (
            BufferDescriptor::structured(target, address, stride, RECORDS).pack(target),
            "tbuffer.load",
            format!("i32 12, i32 20, i32 {code}"),
        ),
        None => (
            encode_texel_buffer(&TexelBuffer { address, format, texels: RECORDS }, target)?,
            "buffer.load.format",
            "i32 0, i32 0".into(),
        ),
    };
    case.scalars.push(descriptor.into());
    case.body = format!(
        "%result = call {ty} @llvm.amdgcn.struct.{name}\
        (<4 x i32> %s0, i32 %v0, {rest}, i32 0) ; {format}"
    );
    let data = case.memory.rest(address)?;
    let expected = indices.map(|index| {
        let texel = data.get((index * stride + offset) as usize..).filter(|_| index < RECORDS);
        let texel = texel.unwrap_or(&[0; Format::MAX_SIZE]);
        let mut dwords = format.decode(texel).dwords();
        dwords[3] = format_of_alpha(format, target).decode(texel).dwords()[3];
        let dwords = &dwords[..count];
        let narrow = |&dword: &u32| match format.numeric {
            Numeric::Uint | Numeric::Sint => (dword as u16).to_le_bytes(),
            _ => f16::from_f32(f32::from_bits(dword)).to_le_bytes(),
        };
        if is_narrow { dwords.iter().flat_map(narrow).collect() } else { bytes(dwords) }
    });
    case.result = Some((ty, expected));
    Ok(case)
}

fn format_of_alpha(format: Format, target: Target) -> Format {
    let is_misread =
        format.to_string().starts_with("A2") && target.has(Hazard::UNSIGNED_PACKED_ALPHA);
    let numeric = match format.numeric {
        Numeric::Snorm if is_misread => Numeric::Unorm,
        Numeric::Sscaled if is_misread => Numeric::Uscaled,
        Numeric::Sint if is_misread => Numeric::Uint,
        own => own,
    };
    Format { numeric, ..format }
}

/// Adds four inputs, and gathers them in `%data`.
fn vector(case: &mut Case, values: [Lanes<u32>; 4]) {
    for (index, values) in values.into_iter().enumerate() {
        let (element, names) = (case.input("float", values), ["poison", "%x", "%y", "%z", "%data"]);
        let (from, to) = (names[index], names[index + 1]);
        case.body += &format!("{to} = insertelement <4 x float> {from}, {element}, i32 {index}\n");
    }
}

fn store(format: Format, random: &mut Rng, target: Target) -> Result<Case> {
    let (mut case, address, indices) = start(format.size() as u32, random);
    let buffer = TexelBuffer { address, format, texels: RECORDS };
    case.scalars.push(encode_texel_buffer(&buffer, target)?.into());
    let mut value = || if format.is_integer() { random.u32(..4) } else { random.f32().to_bits() };
    let values = from_fn(|_| from_fn(|_| value()));
    vector(&mut case, values);
    case.body += "call void @llvm.amdgcn.struct.buffer.store.format(<4 x float> %data, \
        <4 x i32> %s0, i32 %v0, i32 0, i32 0, i32 0)";
    let mut memory = case.memory.clone();
    for (lane, index) in indices.into_iter().enumerate() {
        buffer.store(&mut memory, index, Texel::from_dwords(values.map(|each| each[lane])))?;
    }
    case.written = Some((address, memory.rest(address)?.into()));
    Ok(case)
}

/// The second of three attributes, for 32 vertices from the 24th.
fn attribute_ring(target: Target) -> Case {
    let (mut case, mut ring) = (Case { stage: "vs", ..Case::default() }, [[[[0; 4]; 32]; 3]; 2]);
    let address = case.memory.allocate(vec![0; size_of_val(&ring)]);
    let plain = BufferDescriptor::structured(target, address, STRIDE, 64);
    case.scalars
        .push(BufferDescriptor { swizzle: 3, index_stride: 2, ..plain }.pack(target).into());
    case.input("i32", from_fn(|lane| lane as u32 + 24));
    let values = from_fn(|channel| from_fn(|lane| (100 * channel + lane + 1) as u32));
    vector(&mut case, values);
    case.body += "call void @llvm.amdgcn.struct.buffer.store(<4 x float> %data, \
        <4 x i32> %s0, i32 %v0, i32 16, i32 0, i32 64)";
    for (lane, vertex) in (0..LANES).zip(24..) {
        ring[vertex / 32][1][vertex % 32] = values.map(|each| each[lane]);
    }
    case.written = Some((address, bytes(ring.as_flattened().as_flattened().as_flattened())));
    case
}
