//! Runs vertex and fragment shaders a wave at a time, from what the hardware would give them.

use std::ops::{Index, IndexMut};

use realgar_ir::{IoSlot, Shader, Stage};
use realgar_memory::Memory;

use crate::access::{Locals, Storage};
use crate::launch::Launch;
use crate::subgroup::{Status, Subgroup};
use crate::{Error, Freedom, Report, Resources};

/// The bits in every slot. A 16-bit value is in the low half.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slots([u32; IoSlot::COUNT]);

impl Default for Slots {
    fn default() -> Self {
        Self([0; IoSlot::COUNT])
    }
}

impl Index<IoSlot> for Slots {
    type Output = u32;

    fn index(&self, slot: IoSlot) -> &u32 {
        &self.0[slot.index()]
    }
}

impl IndexMut<IoSlot> for Slots {
    fn index_mut(&mut self, slot: IoSlot) -> &mut u32 {
        &mut self.0[slot.index()]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Vertex {
    /// With the draw's base added. Likewise the instance.
    pub index: u32,
    pub instance: u32,
    /// Fetched, and converted to the types that the shader declares.
    pub attributes: Slots,
}

#[derive(Clone, Debug, Default)]
pub struct VertexWave {
    pub base_vertex: u32,
    pub base_instance: u32,
    pub draw_index: u32,
    pub view: u32,
    /// One for each lane: at most a subgroup.
    pub vertices: Vec<Vertex>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Fragment {
    /// The samples that it stands for: just one if the shader runs for each. None in a helper.
    pub coverage: u32,
    pub sample: u32,
    /// As [`SystemValue::FragmentPosition`](realgar_ir::SystemValue::FragmentPosition), with the
    /// shader's modes applied.
    pub position: [f32; 4],
    /// The `i` and `j` of each of [`SystemValue::WEIGHTS`](realgar_ir::SystemValue::WEIGHTS).
    pub weights: [[f32; 2]; 6],
}

/// Quads of one primitive.
#[derive(Clone, Debug, Default)]
pub struct FragmentWave {
    pub view: u32,
    pub is_front_facing: bool,
    /// The provoking one first. The primitive's id and point coordinates are among their slots.
    pub vertices: [Slots; 3],
    /// Where each sample is in its pixel, from 0 to 1.
    pub sample_positions: Vec<[f32; 2]>,
    /// One for each lane: at most a subgroup. Each four are the upper left, upper right, lower
    /// left and lower right of a quad.
    pub fragments: Vec<Fragment>,
}

/// What a wave gives back.
#[derive(Clone, Debug, Default)]
pub struct Shaded {
    /// For each lane. A slot that the shader does not write holds anything.
    pub outputs: Vec<Slots>,
    /// The lanes whose outputs count: not helpers, and not discarded.
    pub survivors: u64,
}

/// Runs the waves of one shader, and keeps its buffers from each to the next.
pub struct WaveRunner<'a> {
    resources: &'a Resources,
    locals: Locals,
    subgroup: Subgroup<'a>,
    step_limit: u64,
    report: Report,
}

impl<'a> WaveRunner<'a> {
    /// `step_limit` is for all its waves together.
    pub fn new(
        shader: &'a Shader,
        resources: &'a Resources,
        step_limit: u64,
        freedom: Freedom,
    ) -> Result<Self, Error> {
        let locals = Locals::new(shader, resources)?;
        let subgroup = Subgroup::new(shader, 0, freedom);
        Ok(Self { resources, locals, subgroup, step_limit, report: Report::default() })
    }

    pub fn vertices(&mut self, wave: &VertexWave, memory: &mut Memory) -> Result<&Shaded, Error> {
        self.run(Stage::Vertex, Launch::Vertices(wave), wave.vertices.len(), memory)
    }

    pub fn fragments(
        &mut self,
        wave: &FragmentWave,
        memory: &mut Memory,
    ) -> Result<&Shaded, Error> {
        if !wave.fragments.len().is_multiple_of(4) {
            return Err(Error::Launch);
        }
        self.run(Stage::Fragment, Launch::Fragments(wave), wave.fragments.len(), memory)
    }

    /// Of all its waves so far.
    pub fn report(&self) -> Report {
        self.report
    }

    fn run(
        &mut self,
        stage: Stage,
        launch: Launch,
        lanes: usize,
        memory: &mut Memory,
    ) -> Result<&Shaded, Error> {
        let subgroup = &mut self.subgroup;
        let (shader, freedom) = (subgroup.shader, subgroup.freedom);
        if shader.stage != stage || !(1..=shader.subgroup_size as usize).contains(&lanes) {
            return Err(Error::Launch);
        }
        self.locals.fill(freedom.junk);
        subgroup.start(lanes as u32, launch.helpers());
        subgroup.shaded.outputs.resize(lanes, Slots([freedom.junk as u32; IoSlot::COUNT]));
        let (resources, locals, report) = (self.resources, &mut self.locals, &mut self.report);
        let mut storage = Storage { shader, resources, memory, locals, report, freedom };
        while subgroup.status != Status::Ended {
            subgroup.status = Status::Running;
            subgroup.take_turn(&mut storage, launch)?;
            if storage.report.steps > self.step_limit {
                return Err(Error::StepLimit(self.step_limit));
            }
        }
        Ok(&subgroup.shaded)
    }
}
