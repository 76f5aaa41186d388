//! The pipeline that a made-up wave is run in.
//!
//! Even locations are fetched for each vertex and odd ones for each instance, from two buffers.

use realgar::{PipelineState, VertexAttribute, VertexBuffer};
use realgar_device::BufferRange;
use realgar_interp::{Shaded, VertexWave};
use realgar_ir::{
    Attribute, IoDeclaration, Location, Number, Shader, Stage, SystemValue, Type, float,
};
use realgar_memory::Memory;

use super::waves::SAMPLE_POSITIONS;

const ATTRIBUTE_BYTES: u32 = 16;
const STRIDE: u32 = ATTRIBUTE_BYTES * Location::NUMBERED as u32;

/// The inputs in one of the two buffers, each with its location.
pub fn attributes(
    rows: &[IoDeclaration],
    binding: u8,
) -> impl Iterator<Item = (u32, &IoDeclaration)> {
    rows.iter().filter_map(move |row| match row.first.location {
        Location::Numbered(location) if location % 2 == binding => Some((location.into(), row)),
        _ => None,
    })
}

pub fn state(shader: &Shader) -> PipelineState {
    let attribute = |(location, row): (u32, &IoDeclaration)| {
        let channels = match row.width {
            Type::B16 => "R16G16B16A16",
            Type::B64 => "R64G64",
            _ => "R32G32B32A32",
        };
        let number = ["SFLOAT", "SINT", "UINT"][row.number as usize];
        VertexAttribute::new(location, ATTRIBUTE_BYTES * location, &format!("{channels}_{number}"))
    };
    let buffer = |binding| {
        let mut all: Vec<_> = attributes(&shader.inputs, binding).map(attribute).collect();
        all.sort_by_key(|each| each.location);
        all.dedup_by_key(|each| each.location);
        let mut buffer = VertexBuffer::new(STRIDE, all);
        buffer.divisor = (binding == 1).then_some(1);
        buffer
    };
    let reads_view = |value| {
        matches!(shader.body[value].attribute, Attribute::System(SystemValue::ViewIndex, _))
    };
    let mut state = PipelineState::default();
    state.vertex_buffers = (shader.stage == Stage::Vertex).then(|| [0, 1].map(buffer).into());
    (state.samples, state.multiview) =
        (SAMPLE_POSITIONS.len() as u32, shader.body.values().any(reads_view));
    state
}

/// Lays out the attributes of a wave, and gives each buffer with its stride.
pub fn vertex_buffers(
    shader: &Shader,
    wave: &VertexWave,
    memory: &mut Memory,
) -> [(BufferRange, u32); 2] {
    [0, 1].map(|binding| {
        let mut bytes = Vec::new();
        for vertex in &wave.vertices {
            let start = (STRIDE * [vertex.index, vertex.instance][usize::from(binding)]) as usize;
            bytes.resize(bytes.len().max(start + STRIDE as usize), 0);
            for (location, row) in attributes(&shader.inputs, binding) {
                let size = row.width.min(Type::B32).bytes() as usize;
                for slot in row.slots() {
                    let at =
                        (ATTRIBUTE_BYTES * location) as usize + size * usize::from(slot.component);
                    bytes[start + at..][..size]
                        .copy_from_slice(&vertex.attributes[slot].to_le_bytes()[..size]);
                }
            }
        }
        (BufferRange { size: bytes.len() as u64, address: memory.allocate(bytes) }, STRIDE)
    })
}

/// What machine code gave, in the widths that the shader declares. Its colours have 32 bits.
pub fn as_declared(shader: &Shader, mut shaded: Shaded) -> Shaded {
    for row in shader.outputs.iter().filter(|row| row.width == Type::B16) {
        let was_widened = shader.stage == Stage::Fragment && row.number == Number::Float;
        for slots in &mut shaded.outputs {
            for slot in row.slots() {
                slots[slot] = match was_widened {
                    true => float::from_host(Type::B16, f32::from_bits(slots[slot]).into()) as u32,
                    false => slots[slot] & 0xffff,
                };
            }
        }
    }
    shaded
}
