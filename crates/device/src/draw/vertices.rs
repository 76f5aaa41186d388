//! Walks a draw's primitives, and shades their vertices a wave at a time.
//!
//! As in the hardware, a wave may span instances, and a vertex is shaded once for each wave whose
//! primitives use it.

use std::ops::Range;

use realgar_interp::{self as interp, Slots, VertexWave};
use realgar_ir::Location;
use realgar_memory::Memory;

use super::engine::{Engine, Signature};
use super::{Call, Draw};
use crate::Error;

/// What a vertex shader gave, with defaults for the built-in values that it lacks.
#[derive(Clone, Debug)]
pub struct Vertex {
    pub position: [f32; 4],
    pub point_size: f32,
    pub clip_distances: [f32; Self::DISTANCES],
    pub cull_distances: [f32; Self::DISTANCES],
    pub slots: Slots,
}

impl Vertex {
    pub const DISTANCES: usize = Location::ClipDistance.components() as usize;

    fn new(outputs: &Slots, signature: &Signature) -> Self {
        let mut slots = Slots::default();
        slots[Location::PointSize.slot(0)] = 1f32.to_bits();
        let written = signature.outputs.iter().flat_map(|output| output.slots());
        written.for_each(|slot| slots[slot] = outputs[slot]);
        let float = |location: Location, at: usize| f32::from_bits(slots[location.slot(at as u8)]);
        Self {
            position: std::array::from_fn(|at| float(Location::Position, at)),
            point_size: float(Location::PointSize, 0),
            clip_distances: std::array::from_fn(|at| float(Location::ClipDistance, at)),
            cull_distances: std::array::from_fn(|at| float(Location::CullDistance, at)),
            slots,
        }
    }
}

/// An instance, and a vertex's index.
type Key = (u32, u32);

/// Calls `next_stage` with each primitive's number in its instance, and its vertices, the
/// provoking one first.
pub fn for_each_primitive(
    draw: &Draw,
    engine: &mut dyn Engine,
    memory: &mut Memory,
    mut next_stage: impl FnMut(u32, &[&Vertex], &mut Memory) -> Result<(), Error>,
) -> Result<(), Error> {
    let (signature, corners) = (engine.signature(), draw.state.topology.corners());
    let indices = Indices::read(draw, memory)?;
    let mut primitives = indices.primitives(draw).peekable();
    while primitives.peek().is_some() {
        let (mut keys, mut batch) = (Vec::<Key>::new(), Vec::new());
        while let Some((number, own)) = primitives.next_if(|(_, own)| {
            let new = own[..corners].iter().filter(|key| !keys.contains(key)).count();
            keys.is_empty() || keys.len() + new <= signature.wave_size
        }) {
            for key in &own[..corners] {
                if let Err(place) = keys.binary_search(key) {
                    keys.insert(place, *key);
                }
            }
            batch.push((number, own));
        }
        let mut shaded = Vec::new();
        for keys in keys.chunks(signature.wave_size) {
            let outputs = &engine.vertices(&mut wave(draw.call, keys), memory)?.outputs;
            shaded.extend(outputs.iter().map(|outputs| Vertex::new(outputs, &signature)));
        }
        for (number, own) in batch {
            let vertex = |key| &shaded[keys.partition_point(|other| other < key)];
            next_stage(number, &own[..corners].iter().map(vertex).collect::<Vec<_>>(), memory)?;
        }
    }
    Ok(())
}

fn wave(call: Call, keys: &[Key]) -> VertexWave {
    let vertex =
        |&(instance, index): &Key| interp::Vertex { index, instance, ..Default::default() };
    VertexWave {
        base_vertex: call.base_vertex,
        base_instance: call.first_instance,
        vertices: keys.iter().map(vertex).collect(),
        ..Default::default()
    }
}

struct Indices {
    /// `None` if they count from zero.
    listed: Option<Vec<u32>>,
    /// Those that have a primitive.
    runs: Vec<Range<usize>>,
}

impl Indices {
    fn read(draw: &Draw, memory: &Memory) -> Result<Self, Error> {
        let count = draw.call.count as usize;
        let (mut listed, mut ends) = (None, vec![count]);
        if let Some((buffer, size)) = draw.indices {
            let bytes =
                memory.bytes(buffer.address, buffer.size as usize)?.get(..count * size as usize);
            let bytes =
                bytes.ok_or_else(|| Error::Launch("the draw runs out of indices".into()))?;
            let number =
                |bytes: &[u8]| bytes.iter().rfold(0, |all, &byte| all << 8 | u32::from(byte));
            let all: &Vec<u32> = listed.insert(bytes.chunks(size as usize).map(number).collect());
            let restart = u32::MAX >> (u32::BITS - 8 * size as u32);
            ends.splice(..0, (0..count).filter(|&at| draw.state.restarts && all[at] == restart));
        }
        let starts = std::iter::once(0).chain(ends.iter().map(|end| end + 1));
        let (topology, provoking) = (draw.state.topology, draw.state.rasterizer.provoking);
        let runs = (starts.zip(&ends).map(|(start, &end)| start..end))
            .filter(|run| topology.assemble(run.len(), provoking).next().is_some());
        Ok(Self { listed, runs: runs.collect() })
    }

    fn primitives(&self, draw: &Draw) -> impl Iterator<Item = (u32, [Key; 3])> {
        let (call, state) = (draw.call, draw.state);
        let instances = if self.runs.is_empty() { 0 } else { call.instances };
        (0..instances).flat_map(move |instance| {
            let key = move |place: usize| {
                let index = self.listed.as_ref().map_or(place as u32, |listed| listed[place]);
                (call.first_instance.wrapping_add(instance), call.base_vertex.wrapping_add(index))
            };
            (0..=u32::MAX).zip(self.runs.iter().flat_map(move |run| {
                let places = state.topology.assemble(run.len(), state.rasterizer.provoking);
                places.map(move |places| places.map(|place| key(run.start + place)))
            }))
        })
    }
}
