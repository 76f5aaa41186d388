//! A fragment shader's arguments, system values and interpolation.

use std::collections::{BTreeSet, HashSet};

use realgar_ir::abi::{Content, Packing, PixelInput, RegisterFile, Transfer};
use realgar_ir::{
    Attribute, Builder, FragmentModes, Interpolation, IoSlot, List, Location, Op, Shader,
    SystemValue, Type, Value,
};
use realgar_isa::ImageFields;
use smallvec::SmallVec;

use super::{group_of, slot_of};
use crate::layout::Layout;
use crate::needs::Needs;
use crate::{Error, Lowering, State, refuse_if, system_values};

const MAX_PARAMETERS: usize = 32;
/// Fields of the ancillary input.
const SAMPLE_ID: (u32, u32) = (8, 4);
const LAYER_SHIFT: u32 = 16;
/// Vulkan's standard positions in sixteenths of a pixel, by the logarithm of their count: x and y,
/// with a digit for each sample from the lowest.
const SAMPLE_POSITIONS: [[u32; 2]; 4] =
    [[0x8, 0x8], [0x4c, 0x4c], [0xa2e6, 0xea62], [0xfb13_5d79, 0x1f7d_39b5]];

/// Where a system value is, or `None` if the state decides it.
fn input_of(system: SystemValue, axis: u8, state: &State) -> Option<PixelInput> {
    use {PixelInput as In, SystemValue::*};
    let is_single = state.samples == 1;
    Some(match system {
        PerspectiveCentroid if !is_single => In::PerspectiveCentroid,
        PerspectiveSample if !is_single => In::PerspectiveSample,
        PerspectiveCenter | PerspectiveCentroid | PerspectiveSample => In::PerspectiveCenter,
        LinearCentroid if !is_single => In::LinearCentroid,
        LinearSample if !is_single => In::LinearSample,
        LinearCenter | LinearCentroid | LinearSample => In::LinearCenter,
        FragmentPosition => [In::X, In::Y, In::Z, In::W][usize::from(axis)],
        FrontFacing => In::FrontFace,
        SampleId if !is_single => In::Ancillary,
        Coverage => In::Coverage,
        _ => return None,
    })
}

/// The hardware gives the coverage of the whole pixel even then.
fn runs_per_sample(shader: &Shader, state: &State) -> bool {
    state.samples > 1 && shader.fragment_modes.contains(FragmentModes::PER_SAMPLE)
}

/// How the rasteriser must prepare what `value` reads.
fn packing(shader: &Shader, value: Value) -> Packing {
    let (instruction, (slot, vertex)) = (&shader.body[value], slot_of(&shader.body, value));
    let is_per_vertex = |row: &realgar_ir::IoDeclaration| {
        row.contains(slot) && row.interpolation == Interpolation::PerVertex
    };
    match (instruction.op, instruction.ty) {
        (Op::interpolate, Type::B16) => Packing::Blended16,
        (Op::interpolate, _) => Packing::Blended,
        _ if vertex > 0 || shader.inputs.iter().any(is_per_vertex) => Packing::PerVertex,
        _ => Packing::Flat,
    }
}

fn is_layer(slot: IoSlot) -> bool {
    slot.location == Location::Layer
}

/// Numbers the parameters, and adds the arguments that follow the user's.
pub fn lay_out(
    layout: &mut Layout,
    needs: &Needs,
    shader: &Shader,
    state: &State,
) -> Result<(), Error> {
    let of_values = needs.system.iter().filter_map(|&(system, axis)| input_of(system, axis, state));
    let mut inputs: BTreeSet<PixelInput> = of_values.collect();
    let interface = &mut layout.interface;
    for &value in &needs.inputs {
        let (slot, packing) = (slot_of(&shader.body, value).0, packing(shader, value));
        let (first, bit) = (group_of(slot), 1 << (slot.component % 4));
        match interface.parameters.iter_mut().find(|it| (it.first, it.packing) == (first, packing))
        {
            _ if is_layer(slot) => drop(inputs.insert(PixelInput::Ancillary)),
            Some(row) => row.mask |= bit,
            None => interface.parameters.push(Transfer { first, mask: bit, packing }),
        }
    }
    // The hardware wants what belongs to the whole primitive last.
    interface
        .parameters
        .sort_by_key(|row| (row.first.location == Location::PrimitiveId, row.first));
    refuse_if(interface.parameters.len() > MAX_PARAMETERS, || {
        format!("reading more than {MAX_PARAMETERS} locations")
    })?;
    if inputs.contains(&PixelInput::Coverage) && runs_per_sample(shader, state) {
        inputs.insert(PixelInput::Ancillary);
    }
    // The hardware hangs without any weights, and has w only beside those with perspective.
    let least =
        if inputs.contains(&PixelInput::W) { PixelInput::LinearSample } else { PixelInput::X };
    if inputs.first().is_none_or(|&first| first >= least) {
        inputs.insert(PixelInput::PerspectiveCenter);
    }
    interface.add_argument(Content::PrimitiveMask, RegisterFile::Scalar, 1);
    for input in inputs {
        let dwords = if input < PixelInput::X { 2 } else { 1 };
        interface.add_argument(Content::Pixel(input), RegisterFile::Vector, dwords);
    }
    Ok(())
}

fn ancillary(b: &mut Builder, layout: &Layout, (offset, count): (u32, u32)) -> Value {
    let argument = layout.interface.find_argument(Content::Pixel(PixelInput::Ancillary));
    b.unpack_arg(&layout.interface, argument.expect("the layout has it"), offset, count)
}

pub fn system_value(lowering: &Lowering, b: &mut Builder, system: SystemValue, axis: u8) -> Value {
    let (layout, state) = (lowering.layout, lowering.state);
    let Some(input) = input_of(system, axis, state) else { return b.u32(0) };
    let dwords = layout.argument(b, Content::Pixel(input)).expect("the layout has it");
    match system {
        SystemValue::SampleId => ancillary(b, layout, SAMPLE_ID),
        SystemValue::FrontFacing => {
            let zero = b.u32(0);
            let is_front = b.flt(zero, dwords.at(0));
            b.bool_to_int(Type::B32, is_front)
        }
        SystemValue::Coverage if runs_per_sample(lowering.shader, state) => {
            let (one, sample) = (b.u32(1), ancillary(b, layout, SAMPLE_ID));
            let own = b.ishl(one, sample);
            b.iand(dwords.at(0), own)
        }
        _ => dwords.at(usize::from(axis) % dwords.len()),
    }
}

pub fn sample_position(b: &mut Builder, samples: u32, sample: Value) -> [Value; 2] {
    let (shift, digit) = (b.with_constant(Op::ishl, sample, 2), b.u32(4));
    SAMPLE_POSITIONS[samples.ilog2() as usize].map(|digits| {
        let digits = b.u32(digits);
        let sixteenths = if samples == 1 { digits } else { b.ubfe(digits, shift, digit) };
        let number = b.u2f(Type::B32, sixteenths);
        b.with_float(Op::fmul, number, 1.0 / 16.0)
    })
}

/// Reads at the start each input that several branches read. They find it by numbering.
pub fn preload(lowering: &Lowering, b: &mut Builder) {
    let function = &lowering.shader.body;
    let mut seen = HashSet::new();
    for &value in &lowering.needs.inputs {
        let system = |&weight: &Value| match function[weight].attribute {
            Attribute::System(system, axis) => Some((system, axis)),
            _ => None,
        };
        let weights: Option<SmallVec<[_; 2]>> =
            function.operands(value).iter().map(system).collect();
        if let Some(weights) = weights
            && !seen.insert((slot_of(function, value), weights.clone()))
        {
            let read = |(system, axis)| system_values::lower(lowering, b, system, axis);
            let weights: List = weights.into_iter().map(read).collect();
            input(lowering, b, value, &weights);
        }
    }
}

/// What stands for a `load_input`, or an `interpolate` by `weights`.
pub fn input(lowering: &Lowering, b: &mut Builder, value: Value, weights: &[Value]) -> Value {
    let (layout, function) = (lowering.layout, &lowering.shader.body);
    let (ty, (slot, vertex)) = (function[value].ty, slot_of(function, value));
    if is_layer(slot) {
        let bits = ImageFields::of(lowering.target).last_layer.bits;
        return ancillary(b, layout, (LAYER_SHIFT, bits));
    }
    let (key, rows) =
        ((group_of(slot), packing(lowering.shader, value)), &layout.interface.parameters);
    let attribute = rows.iter().position(|row| (row.first, row.packing) == key);
    let attribute = attribute.expect("the layout has each live input") as u8;
    let (mask, place) = (
        layout.dword(b, Content::PrimitiveMask),
        Attribute::Parameter { attribute, channel: slot.component % 4 },
    );
    let parameter = b.emit(Op::load_parameter, Type::B32, &[mask], place);
    if let [i, j] = *weights {
        return b.emit(Op::interpolate_parameter, ty, &[parameter, i, j], Attribute::None);
    }
    let lane = b.u32(vertex.into());
    let dword = b.emit(Op::parameter_vertex, Type::B32, &[parameter, lane], Attribute::None);
    b.resize(ty, dword, false)
}
