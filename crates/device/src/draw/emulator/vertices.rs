//! Starts a wave of a vertex shader, and reads its exports and its part of the attribute ring.

use realgar_emu::{Export, WaveStart};
use realgar_interp::{Slots, VertexWave};
use realgar_ir::Location;
use realgar_isa::{BoundsCheck, BufferDescriptor, ExportTarget, Feature, Hazard, Message, Target};
use realgar_memory::Memory;
use realgar_object::registers::{
    LAST_PRIMITIVE_VGPR, LAST_VERTEX_VGPR, VERTEX_STAGE_LAST_VGPR, first_vertex_vgpr,
};
use realgar_object::vulkan::{Argument, Content, Vertex, VertexKind};

use super::{Emulator, fault, first_lanes, first_slot, slots};
use crate::{Error, Uploads};

const PARAMETER_SIZE: u64 = 16;
/// The ring has this many records' first parameters side by side, then their second, and so on.
const INTERLEAVED: u64 = 32;
const RING_OFFSET_UNIT: u64 = 512;
/// Neither is zero, so that code which forgets one is caught.
const RING_OFFSET: u32 = 3;
const WAVE_NUMBER: u32 = 1;
const RECORDS: u64 = 64 * (WAVE_NUMBER as u64 + 1);
/// Other fields of the registers that hold those.
const OTHER_RING_BITS: u32 = 0x5a5a_8000;
const OTHER_WAVE_BITS: u32 = 0x2000_0000;
const OTHER_GROUP_BITS: u32 = 0x8020_0a5a;
/// What the other waves of the group have, of vertices and of primitives.
const OTHERS_IN_GROUP: u32 = 130;
const FIRST_PRIMITIVE_ID: u32 = 7;

#[derive(Clone, Copy)]
pub struct Ring {
    address: u64,
    stride: u64,
}

impl Ring {
    pub fn new(uploads: &mut Uploads, parameters: usize) -> Self {
        let stride = parameters as u64 * PARAMETER_SIZE;
        let size = u64::from(RING_OFFSET) * RING_OFFSET_UNIT + RECORDS * stride;
        let address = uploads.memory.allocate(vec![0xcd; size as usize]);
        uploads.addresses.push(address);
        Self { address, stride }
    }

    pub fn descriptor(self, target: Target) -> [u32; 4] {
        let plain =
            BufferDescriptor::structured(target, self.address, self.stride as u32, u32::MAX);
        // Elements of 16 bytes, in groups of 32.
        let (swizzle, index_stride) = (3, 2);
        BufferDescriptor { swizzle, index_stride, bounds: BoundsCheck::IndexAndOffset, ..plain }
            .pack(target)
    }

    fn read(
        self,
        memory: &Memory,
        record: u64,
        parameter: u64,
        channel: usize,
    ) -> Result<u32, Error> {
        let group = record / INTERLEAVED * self.stride + parameter * PARAMETER_SIZE;
        let within = group * INTERLEAVED + record % INTERLEAVED * PARAMETER_SIZE;
        let start = self.address + u64::from(RING_OFFSET) * RING_OFFSET_UNIT;
        let bytes = memory.bytes(start + within + 4 * channel as u64, 4)?;
        Ok(u32::from_le_bytes(bytes.try_into().expect("four were asked for")))
    }
}

/// The hardware goes by the kind of shader and its registers, so the arguments must be where it
/// puts them.
fn check_inputs(emulator: &Emulator, kind: VertexKind) -> Result<(), Error> {
    let (target, registers) = (emulator.target, emulator.description.registers);
    let (has_ngg, is_compact) = (target.has(Feature::NGG), target.has(Feature::COMPACT_PRIMITIVES));
    let filled = |number: u32, last| (number <= registers.get(last)).then_some(number);
    let place = |content| match (kind == VertexKind::Legacy, content) {
        (true, Content::VertexId) => Some(0),
        (true, Content::PrimitiveId) => filled(2, VERTEX_STAGE_LAST_VGPR),
        (true, Content::InstanceId) => filled(if has_ngg { 3 } else { 1 }, VERTEX_STAGE_LAST_VGPR),
        (true, Content::ScratchOffset) => Some(registers.graphics_user_sgprs(target)),
        (true, _) => None,
        (_, Content::VertexId) => Some(first_vertex_vgpr(target)),
        (_, Content::PrimitiveId) => filled(if is_compact { 1 } else { 2 }, LAST_PRIMITIVE_VGPR),
        (_, Content::InstanceId) => Some(
            first_vertex_vgpr(target) + filled(if is_compact { 1 } else { 3 }, LAST_VERTEX_VGPR)?,
        ),
        (_, Content::Primitive) => Some(0),
        (_, Content::GroupInfo) => Some(2),
        (_, Content::WaveInfo) => Some(3),
        _ => Some(5),
    };
    let is_placed = |argument: &Argument| {
        use Content::*;
        let is_filled = matches!(
            argument.content,
            VertexId
                | InstanceId
                | Primitive
                | PrimitiveId
                | GroupInfo
                | WaveInfo
                | RingOffset
                | ScratchOffset
        );
        !is_filled || place(argument.content) == Some(argument.register)
    };
    let exists = match kind {
        VertexKind::Legacy => !target.has(Feature::ATTRIBUTE_RING),
        VertexKind::Primitive => has_ngg,
        VertexKind::SilentPrimitive => target.has(Feature::IMPLICIT_ALLOCATION),
    };
    match exists && emulator.description.arguments.iter().all(is_placed) {
        true => Ok(()),
        false => Err(fault("the hardware would not put the arguments where the note has them")),
    }
}

/// The draw assembles the real primitives itself. These only have to come back as they went.
fn primitives(target: Target, vertices: u32) -> Vec<u32> {
    let step = if target.has(Feature::COMPACT_PRIMITIVES) { 9 } else { 10 };
    let corners =
        |number: u32| (0..3).map(move |at| (3 * number + at).min(vertices - 1) << (step * at));
    (0..vertices.div_ceil(3)).map(|number| corners(number).sum()).collect()
}

pub fn shade(
    emulator: &mut Emulator,
    note: &Vertex,
    wave: &VertexWave,
    memory: &mut Memory,
) -> Result<(), Error> {
    check_inputs(emulator, note.kind)?;
    let (target, count) = (emulator.target, wave.vertices.len() as u32);
    let (is_legacy, everyone) = (note.kind == VertexKind::Legacy, first_lanes(wave.vertices.len()));
    let primitives = if is_legacy { Vec::new() } else { primitives(target, count) };
    let ids = if is_legacy { wave.vertices.len() } else { primitives.len() };
    // Only the first wave of a group asks for room.
    let asks = note.kind == VertexKind::Primitive && emulator.cost.instructions == 0;
    let number = if asks { 0 } else { WAVE_NUMBER };
    let info = OTHER_WAVE_BITS | number << 24 | (primitives.len() as u32) << 8 | count;
    let [all_vertices, all_primitives] =
        [count, primitives.len() as u32].map(|own| own + OTHERS_IN_GROUP);
    let vertices = wave.vertices.iter();
    let start = WaveStart { exec: if is_legacy { everyone } else { 0 }, ..WaveStart::default() };
    let output = emulator.run(start, memory, |content, _| match content {
        Content::BaseVertex => vec![wave.base_vertex],
        Content::BaseInstance => vec![wave.base_instance],
        Content::DrawIndex => vec![wave.draw_index],
        Content::ViewIndex => vec![wave.view],
        Content::GroupInfo => vec![OTHER_GROUP_BITS | all_primitives << 22 | all_vertices << 12],
        Content::WaveInfo => vec![info],
        Content::RingOffset => vec![OTHER_RING_BITS | RING_OFFSET],
        Content::Primitive => primitives.clone(),
        Content::PrimitiveId => (FIRST_PRIMITIVE_ID..).take(ids).collect(),
        Content::VertexId => {
            vertices.clone().map(|it| it.index.wrapping_sub(wave.base_vertex)).collect()
        }
        Content::InstanceId => {
            vertices.clone().map(|it| it.instance.wrapping_sub(wave.base_instance)).collect()
        }
        _ => Vec::new(),
    })?;

    let requests = output.messages.iter().filter(|each| each.0 == Message::GsAllocReq);
    if !requests.map(|each| each.1).eq(asks.then_some(all_primitives << 12 | all_vertices)) {
        return Err(fault("the wave did not ask for the room that its group needs"));
    }
    let sent = |is_wanted: fn(ExportTarget) -> bool| -> Vec<&Export> {
        output.exports.iter().filter(|each| is_wanted(each.target)).collect()
    };
    let are_passed = match sent(|to| to == ExportTarget::Primitive)[..] {
        [Export { is_done: true, exec, data: [Some(data), ..], .. }] => {
            !is_legacy && *exec == first_lanes(primitives.len()) && data.starts_with(&primitives)
        }
        ref others => is_legacy && others.is_empty(),
    };
    if !are_passed {
        return Err(fault("the wave did not export its primitives"));
    }
    let positions = sent(|to| matches!(to, ExportTarget::Position(_)));
    let is_in_order = (positions.iter().zip(0..))
        .all(|(each, at)| each.target == ExportTarget::Position(at) && each.exec == everyone);
    let last = positions.last().filter(|last| last.is_done && is_in_order);
    let last = last.ok_or_else(|| fault("the wave did not export its positions"))?;
    let starts_pixels = target.has(Feature::NGG) && note.parameters.is_empty()
        || target.has(Hazard::RING_STORE_ORDER);
    // Stores to scratch memory matter to no other wave, but look the same.
    if starts_pixels && last.has_pending_stores && emulator.description.scratch_size == 0 {
        return Err(fault("pixel waves could start before the vertex wave's stores have finished"));
    }

    emulator.shaded.survivors = everyone;
    let (first_record, ring) = (u64::from(number * target.lanes()), emulator.ring);
    let parameter = |number: u8, channel: usize, lane: usize| {
        if let Some(ring) = ring {
            return ring.read(memory, first_record + lane as u64, number.into(), channel);
        }
        let is_it = |each: &&Export| {
            each.target == ExportTarget::Parameter(number) && each.exec == everyone
        };
        let dwords = output.exports.iter().find(is_it).and_then(|it| it.data[channel].as_ref());
        Ok(dwords.ok_or_else(|| fault("the parameters lack what the note lists"))?[lane])
    };
    for (lane, outputs) in emulator.shaded.outputs.iter_mut().enumerate() {
        read_positions(target, note, &positions, lane, outputs)
            .ok_or_else(|| fault("the position exports lack what the note lists"))?;
        for (row, number) in note.parameters.iter().zip(0..) {
            for (channel, slot) in slots(row) {
                outputs[slot] = parameter(number, channel, lane)?;
                let is_id = slot.location == Location::PrimitiveId && lane < ids;
                if is_id && outputs[slot] != FIRST_PRIMITIVE_ID + lane as u32 {
                    return Err(fault("the wave did not pass on its primitives' ids"));
                }
            }
        }
    }
    Ok(())
}

fn read_positions(
    target: Target,
    note: &Vertex,
    exports: &[&Export],
    lane: usize,
    outputs: &mut Slots,
) -> Option<()> {
    use Location::*;
    let dword = |export: usize, channel: usize| {
        Some(exports.get(export)?.data.get(channel)?.as_ref()?[lane])
    };
    let is_extra = |row| matches!(first_slot(row).location, PointSize | Layer | Viewport);
    let is_packed = target.has(Feature::PACKED_VIEWPORT)
        && note.exports.iter().any(|row| first_slot(row).location == Viewport);
    let mut distances = 4 * (1 + usize::from(note.exports.iter().any(is_extra)))..;
    for (channel, slot) in note.exports.iter().flat_map(slots) {
        outputs[slot] = match slot.location {
            Position => dword(0, channel)?,
            PointSize => dword(1, 0)?,
            Layer if is_packed => dword(1, 2)? & 0xffff,
            Layer => dword(1, 2)?,
            Viewport if is_packed => dword(1, 2)? >> 16,
            Viewport => dword(1, 3)?,
            _ => distances.next().and_then(|at| dword(at / 4, at % 4))?,
        };
    }
    Some(())
}
