//! Starts a pixel wave, and unpacks its exports.

use std::array::from_fn;

use realgar_emu::{Attribute, Export, Parameters, WaveStart};
use realgar_interp::{Fragment, FragmentWave};
use realgar_ir::abi::PixelInput;
use realgar_ir::{Location, Type, float};
use realgar_isa::{ExportTarget, Feature, Hazard};
use realgar_memory::Memory;
use realgar_object::vulkan::{self, Content, Mode, Packing, Transfer};

use super::{Emulator, fault, first_slot, slots};
use crate::Error;

/// All quads are of one primitive, whose parameters are somewhere in LDS.
const PRIMITIVE_MASK: u32 = 0x180;
const SAMPLE_SHIFT: u32 = 8;
const LAYER_SHIFT: u32 = 16;
/// The kind of primitive, a triangle, which shares their register.
const OTHER_ANCILLARY_BITS: u32 = 2;
/// In the order of a fragment's weights.
const WEIGHTS: [PixelInput; 6] = {
    use PixelInput::*;
    [
        PerspectiveCenter,
        PerspectiveCentroid,
        PerspectiveSample,
        LinearCenter,
        LinearCentroid,
        LinearSample,
    ]
};

fn half_to_single(bits: u32) -> f32 {
    float::to_host(Type::B16, u64::from(bits & 0xffff)) as f32
}

fn attribute(row: &Transfer, wave: &FragmentWave) -> Attribute {
    let mut channels = Attribute::default();
    for (channel, slot) in slots(row) {
        let [first, second, third] = wave.vertices.each_ref().map(|vertex| vertex[slot]);
        let further = |other: u32| match row.packing {
            Packing::PerVertex => other,
            Packing::Blended => (f32::from_bits(other) - f32::from_bits(first)).to_bits(),
            Packing::Blended16 => {
                let difference = half_to_single(other) - half_to_single(first);
                float::from_host(Type::B16, difference.into()) as u32
            }
            _ => 0,
        };
        channels[channel] = [first, further(second), further(third)];
    }
    channels
}

fn input(
    note: &vulkan::Fragment,
    wave: &FragmentWave,
    own: &Fragment,
    which: PixelInput,
    dword: usize,
) -> u32 {
    match which {
        _ if let Some(blend) = WEIGHTS.iter().position(|&each| each == which) => {
            own.weights[blend][dword].to_bits()
        }
        PixelInput::FrontFace => if wave.is_front_facing { 1f32 } else { -1f32 }.to_bits(),
        PixelInput::Ancillary => {
            let layer = wave.vertices[0][Location::Layer.slot(0)];
            layer << LAYER_SHIFT | own.sample << SAMPLE_SHIFT | OTHER_ANCILLARY_BITS
        }
        // Other samples of the pixel may be covered too.
        PixelInput::Coverage if note.modes.contains(&Mode::PerSample) => {
            own.coverage | ((1 << wave.sample_positions.len()) - 1) & !(1 << own.sample)
        }
        PixelInput::Coverage => own.coverage,
        _ => own.position[which as usize - PixelInput::X as usize].to_bits(),
    }
}

/// One component of a colour, in 32 bits, from the dwords of its export.
fn unpack(packing: Packing, component: usize, dword: impl Fn(usize) -> Option<u32>) -> Option<u32> {
    let half = || dword(component / 2).map(|pair| (pair >> (16 * (component % 2))) as u16);
    Some(match packing {
        Packing::Float16 => half_to_single(half()?.into()).to_bits(),
        Packing::Unorm16 => (f32::from(half()?) / f32::from(u16::MAX)).to_bits(),
        Packing::Snorm16 => (f32::from(half()? as i16) / f32::from(i16::MAX)).max(-1.0).to_bits(),
        Packing::Uint16 => half()?.into(),
        Packing::Sint16 => half()? as i16 as u32,

        _ => dword(component)?,
    })
}

pub fn shade(
    emulator: &mut Emulator,
    note: &vulkan::Fragment,
    wave: &FragmentWave,
    memory: &mut Memory,
) -> Result<(), Error> {
    check_inputs(emulator, note)?;
    let exec =
        wave.fragments.iter().rfold(0, |mask, each| mask << 1 | u64::from(each.coverage != 0));
    let primitives = vec![note.parameters.iter().map(|row| attribute(row, wave)).collect()];
    let parameters = Some(Parameters { primitive_mask: PRIMITIVE_MASK, primitives });
    let start = WaveStart { exec, parameters, ..WaveStart::default() };
    let output = emulator.run(start, memory, |content, dword| match content {
        Content::ViewIndex => vec![wave.view],
        Content::PrimitiveMask => vec![PRIMITIVE_MASK],
        Content::PixelInput { bit }
            if let Some(&which) = PixelInput::ALL.iter().find(|&&each| each as u8 == bit) =>
        {
            wave.fragments.iter().map(|own| input(note, wave, own, which, dword)).collect()
        }
        _ => Vec::new(),
    })?;

    let (exports, discards) = (output.exports, note.modes.contains(&Mode::Discards));
    let (target, is_told) = (emulator.target, emulator.target.has(Feature::COMPRESSED_EXPORTS));
    let survivors = match exports.last() {
        None if note.exports.is_empty()
            && !discards
            && !target.has(Hazard::PIXEL_EXPORT_NEEDED) =>
        {
            exec
        }
        Some(last) if is_told && !last.has_valid_mask => {
            return Err(fault("the last export does not say which pixels are left"));
        }
        Some(last) if last.is_done && last.exec & !exec == 0 && (discards || last.exec == exec) => {
            last.exec
        }
        _ => return Err(fault("the wave did not end with an export of its live pixels")),
    };
    emulator.shaded.survivors = survivors;
    let find = |target| {
        exports
            .iter()
            .find(|each: &&Export| each.target == target && each.exec & survivors == survivors)
    };
    let is_dual = target.has(Feature::DUAL_SOURCE_TARGETS)
        && note.exports.iter().any(|row| row.location == vulkan::Location::SecondColor);
    let mut colors = 0..;
    for row in &note.exports {
        let of_depth = [Location::Depth, Location::Stencil, Location::SampleMask];
        let channel = of_depth.iter().position(|&each| each == first_slot(row).location);
        let number = if channel.is_none() { colors.next().unwrap_or(0) } else { 0 };
        // For the even lanes and the odd.
        let sources: [_; 2] = from_fn(|parity| match channel {
            Some(_) => find(ExportTarget::Depth),
            None if is_dual => find(ExportTarget::DualSource(parity as u8)),
            None => find(ExportTarget::Color(number)),
        });
        let has_pairs =
            !matches!(row.packing, Packing::R32 | Packing::Gr32 | Packing::Ar32 | Packing::Abgr32);
        if is_told && sources.iter().flatten().any(|each| each.is_compressed != has_pairs) {
            return Err(fault("an export is not compressed as its format is"));
        }
        let last =
            if row.packing == Packing::Ar32 && target.has(Feature::ADJACENT_ALPHA) { 1 } else { 3 };
        let lanes = emulator.shaded.outputs.iter_mut().enumerate();
        for (lane, outputs) in lanes.filter(|(lane, _)| survivors >> lane & 1 != 0) {
            let from = if is_dual && channel.is_none() {
                lane & !1 | usize::from(number & 1)
            } else {
                lane
            };
            let dword = |at: usize| Some(sources[lane % 2]?.data.get(at)?.as_ref()?[from]);
            for (component, slot) in slots(row) {
                outputs[slot] = unpack(row.packing, channel.unwrap_or(component.min(last)), dword)
                    .ok_or_else(|| fault("the exports lack what the note lists"))?;
            }
        }
    }
    Ok(())
}

/// The hardware goes by the enabled inputs alone, so the arguments must be where it puts them.
fn check_inputs(emulator: &Emulator, note: &vulkan::Fragment) -> Result<(), Error> {
    let enabled =
        || PixelInput::ALL.into_iter().filter(|&each| note.input_enable >> each as u32 & 1 != 0);
    let register_of = |bit: u8| -> u32 {
        let before = enabled().filter(|&each| (each as u8) < bit);
        before.map(|each| if WEIGHTS.contains(&each) { 2 } else { 1 }).sum()
    };
    let user_sgprs = emulator.description.registers.graphics_user_sgprs(emulator.target);
    let is_placed = |argument: &vulkan::Argument| match argument.content {
        Content::PixelInput { bit } => {
            enabled().any(|each| each as u8 == bit) && argument.register == register_of(bit)
        }
        Content::PrimitiveMask => argument.register == user_sgprs,
        Content::ScratchOffset => argument.register == user_sgprs + 1,
        _ => true,
    };
    let has_weights = enabled().any(|each| WEIGHTS.contains(&each));
    match has_weights && emulator.description.arguments.iter().all(is_placed) {
        true => Ok(()),
        false => Err(fault("the hardware would not put the arguments where the note has them")),
    }
}
