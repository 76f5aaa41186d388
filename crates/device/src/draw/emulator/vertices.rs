//! Starts a wave of a primitive shader, and reads its exports and its part of the attribute ring.

use realgar_emu::{Export, WaveStart};
use realgar_interp::{Slots, VertexWave};
use realgar_ir::Location;
use realgar_isa::{BoundsCheck, BufferDescriptor, ExportTarget, Target};
use realgar_memory::Memory;
use realgar_object::vulkan::{Content, Vertex};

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
/// A primitive's vertices are this many bits apart.
const VERTEX_BITS: u32 = 10;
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

pub fn shade(
    emulator: &mut Emulator,
    note: &Vertex,
    wave: &VertexWave,
    memory: &mut Memory,
) -> Result<(), Error> {
    // The draw assembles the real primitives itself. These only have to come back as they went.
    let count = wave.vertices.len() as u32;
    let corners =
        |number: u32| (0..3).map(move |at| (3 * number + at).min(count - 1) << (VERTEX_BITS * at));
    let primitives: Vec<u32> = (0..count.div_ceil(3)).map(|number| corners(number).sum()).collect();
    let info = OTHER_WAVE_BITS | WAVE_NUMBER << 24 | (primitives.len() as u32) << 8 | count;
    let vertices = wave.vertices.iter();
    let output = emulator.run(WaveStart::default(), memory, |content, _| match content {
        Content::BaseVertex => vec![wave.base_vertex],
        Content::BaseInstance => vec![wave.base_instance],
        Content::DrawIndex => vec![wave.draw_index],
        Content::ViewIndex => vec![wave.view],
        Content::WaveInfo => vec![info],
        Content::RingOffset => vec![OTHER_RING_BITS | RING_OFFSET],
        Content::Primitive => primitives.clone(),
        Content::PrimitiveId => (FIRST_PRIMITIVE_ID..).take(primitives.len()).collect(),
        Content::VertexId => {
            vertices.clone().map(|it| it.index.wrapping_sub(wave.base_vertex)).collect()
        }
        Content::InstanceId => {
            vertices.clone().map(|it| it.instance.wrapping_sub(wave.base_instance)).collect()
        }
        _ => Vec::new(),
    })?;

    let (passed, positions): (Vec<&Export>, Vec<_>) =
        output.exports.iter().partition(|each| each.target == ExportTarget::Primitive);
    if !matches!(passed[..], [Export { is_done: true, exec, data: [Some(data), ..], .. }]
        if *exec == first_lanes(primitives.len()) && data.starts_with(&primitives))
    {
        return Err(fault("the wave did not export its primitives"));
    }
    let everyone = first_lanes(wave.vertices.len());
    let is_in_order = (positions.iter().zip(0..))
        .all(|(each, at)| each.target == ExportTarget::Position(at) && each.exec == everyone);
    let last = positions.last().filter(|last| last.is_done && is_in_order);
    let last = last.ok_or_else(|| fault("the wave did not export its positions"))?;
    // Stores to scratch memory matter to no other wave, but look the same.
    if last.has_pending_stores && emulator.description.scratch_size == 0 {
        return Err(fault("pixel waves could start before the vertex wave's stores have finished"));
    }

    emulator.shaded.survivors = everyone;
    let first_record = u64::from(WAVE_NUMBER * emulator.target.lanes());
    for (lane, outputs) in emulator.shaded.outputs.iter_mut().enumerate() {
        read_positions(note, &positions, lane, outputs)
            .ok_or_else(|| fault("the position exports lack what the note lists"))?;
        for (row, number) in note.parameters.iter().zip(0..) {
            let ring = emulator.ring.ok_or_else(|| fault("the shader has no attribute ring"))?;
            for (channel, slot) in slots(row) {
                outputs[slot] = ring.read(memory, first_record + lane as u64, number, channel)?;
                let is_id = slot.location == Location::PrimitiveId && lane < primitives.len();
                if is_id && outputs[slot] != FIRST_PRIMITIVE_ID + lane as u32 {
                    return Err(fault("the wave did not pass on its primitives' ids"));
                }
            }
        }
    }
    Ok(())
}

fn read_positions(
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
    let has_viewport = note.exports.iter().any(|row| first_slot(row).location == Viewport);
    let mut distances = 4 * (1 + usize::from(note.exports.iter().any(is_extra)))..;
    for (channel, slot) in note.exports.iter().flat_map(slots) {
        outputs[slot] = match slot.location {
            Position => dword(0, channel)?,
            PointSize => dword(1, 0)?,
            Layer if has_viewport => dword(1, 2)? & 0xffff,
            Layer => dword(1, 2)?,
            Viewport => dword(1, 2)? >> 16,
            _ => distances.next().and_then(|at| dword(at / 4, at % 4))?,
        };
    }
    Some(())
}
