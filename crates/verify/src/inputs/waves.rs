//! Makes up a wave of vertices or of fragments.

use std::array::from_fn;

use fastrand::Rng;
use realgar_interp::{Fragment, FragmentWave, Shaded, Slots, Vertex, VertexWave};
use realgar_ir::{
    Attribute, FragmentModes, IoDeclaration, IoSlot, Number, Op, Shader, Stage, Type, float,
};

use super::pipeline::attributes;

/// A wave is never full, so that what is done with its idle lanes shows.
const IDLE_LANES: u32 = 4;
pub const SAMPLE_POSITIONS: [[f32; 2]; 4] =
    [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];

pub enum Wave {
    Vertices(VertexWave),
    Fragments(Box<FragmentWave>),
}

/// What a vertex or a fragment shader takes in.
pub struct Stream {
    stage: Stage,
    lanes: u32,
    is_per_sample: bool,
    inputs: Vec<IoDeclaration>,
}

impl Stream {
    /// `None` for a compute shader.
    pub fn of(shader: &Shader) -> Option<Self> {
        shader.stage.is_graphics().then(|| Self {
            stage: shader.stage,
            lanes: shader.subgroup_size - IDLE_LANES,
            is_per_sample: shader.fragment_modes.contains(FragmentModes::PER_SAMPLE),
            inputs: shader.inputs.clone(),
        })
    }

    pub fn wave(&self, random: &mut Rng) -> Wave {
        if self.stage == Stage::Vertex {
            let (base_vertex, base_instance) = (random.u32(..2), random.u32(..3));
            // Shaders often index a table of corners with the vertex.
            let elements: Vec<Slots> = (0..self.lanes).map(|_| self.slots(random)).collect();
            let vertex = |lane: u32| {
                let (corner, instance) = (lane % 3, lane / 3);
                let mut own = elements[corner as usize].clone();
                for slot in attributes(&self.inputs, 1).flat_map(|(_, row)| row.slots()) {
                    own[slot] = elements[instance as usize][slot];
                }
                Vertex {
                    index: base_vertex + corner,
                    instance: base_instance + instance,
                    attributes: own,
                }
            };
            let vertices = (0..self.lanes).map(vertex).collect();
            let (draw_index, view) = (random.u32(..2), random.u32(..2));
            return Wave::Vertices(VertexWave {
                base_vertex,
                base_instance,
                draw_index,
                view,
                vertices,
            });
        }
        Wave::Fragments(Box::new(FragmentWave {
            view: random.u32(..2),
            is_front_facing: random.bool(),
            vertices: from_fn(|_| self.slots(random)),
            sample_positions: SAMPLE_POSITIONS.into(),
            fragments: (0..self.lanes).map(|lane| self.fragment(lane, random)).collect(),
        }))
    }

    fn slots(&self, random: &mut Rng) -> Slots {
        let mut slots = Slots::default();
        for row in &self.inputs {
            let mut bits = 0;
            for (slot, index) in row.slots().zip(0..) {
                bits = match row.number {
                    _ if row.width == Type::B64 && index % 2 == 1 => bits >> 32,
                    Number::Float => {
                        float::from_host(row.width, f64::from(random.u8(1..=32)) / 32.0)
                    }
                    Number::Int | Number::Uint => random.u64(..4),
                };
                slots[slot] = bits as u32;
            }
        }
        slots
    }

    /// The quads lie along a diagonal. The first lane of each is covered, and most others.
    fn fragment(&self, lane: u32, random: &mut Rng) -> Fragment {
        let [x, y] = [lane, lane >> 1].map(|bit| (lane / 4 * 2 + bit % 2) as f32 + 0.5);
        let sample = if self.is_per_sample { lane / 4 % 4 } else { 0 };
        let coverage = if self.is_per_sample { 1 << sample } else { random.u32(1..16) };
        Fragment {
            coverage: if lane.is_multiple_of(4) || random.u8(..4) > 0 { coverage } else { 0 },
            sample,
            position: [x, y, 0.25 + x / 64.0, 1.0 + y / 16.0],
            weights: from_fn(|blend| [(x + blend as f32 / 8.0) / 32.0, (x + 3.0 * y) / 128.0]),
        }
    }
}

/// What a wave gave, as bytes to compare: which lanes survived, and what `reference` stores in
/// each of those. Empty if none did.
pub fn output_bytes(reference: &Shader, shaded: &Shaded) -> Vec<u8> {
    let function = &reference.body;
    let stored = function.values().filter_map(|value| match function[value].attribute {
        Attribute::Io { slot, .. } if function[value].op == Op::store_output => Some(slot),
        _ => None,
    });
    let stored: Vec<IoSlot> = stored.collect();
    let lanes =
        shaded.outputs.iter().zip(0u32..).filter(|(_, lane)| shaded.survivors >> lane & 1 != 0);
    // A lane's number is given as a float, since comparison takes small integers to be alike.
    let dwords = lanes.flat_map(|(slots, lane)| {
        [(lane as f32).to_bits()].into_iter().chain(stored.iter().map(|&slot| slots[slot]))
    });
    dwords.flat_map(u32::to_le_bytes).collect()
}
