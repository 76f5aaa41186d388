//! Runs a vertex or a fragment shader's machine code, from what its object says.
//!
//! This plays both the driver, which fills the user registers, and the hardware that starts a wave
//! and takes its exports. What the hardware leaves unspecified is made awkward on purpose.

mod pixels;
mod vertices;

use realgar_emu::{Stage, StageCode, WaveOutput, WaveStart};
use realgar_interp::{FragmentWave, Shaded, VertexWave};
use realgar_ir::{FragmentModes, Interpolation, IoDeclaration, IoSlot, Location, Number, Type};
use realgar_isa::{BufferDescriptor, BufferFields, Feature, Target};
use realgar_memory::Memory;
use realgar_object::registers::{GRAPHICS_SHARED_VGPR_BLOCKS, SCRATCH_ENABLE, SHARED_VGPR_STEP};
use realgar_object::vulkan::{self, Content, Description, Mode, Object, RegisterFile, Transfer};

use super::{Engine, Signature};
use crate::hsa::Grid;
use crate::{BufferRange, Cost, Error, MAX_SCRATCH, Resources, Uploads};

const MODES: [(Mode, FragmentModes); 6] = [
    (Mode::EarlyTests, FragmentModes::EARLY_TESTS),
    (Mode::EarlyAndLateTests, FragmentModes::EARLY_AND_LATE_TESTS),
    (Mode::PostDepthCoverage, FragmentModes::POST_DEPTH_COVERAGE),
    (Mode::PerSample, FragmentModes::PER_SAMPLE),
    (Mode::OriginLowerLeft, FragmentModes::ORIGIN_LOWER_LEFT),
    (Mode::IntegerCenter, FragmentModes::INTEGER_CENTER),
];
const MAX_TRANSFERS: usize = 64;

pub struct Emulator<'a> {
    description: &'a Description,
    target: Target,
    stage: Stage,
    /// The user SGPRs that are the same in every wave, each with its number.
    user_sgprs: Vec<(u32, u32)>,
    ring: Option<vertices::Ring>,
    /// What it has put in memory.
    addresses: Vec<u64>,
    step_limit: u64,
    cost: Cost,
    shaded: Shaded,
}

fn fault(what: &str) -> Error {
    Error::Launch(what.into())
}

/// The slot that a row of the note starts with.
fn first_slot(row: &Transfer) -> IoSlot {
    use vulkan::Location as Noted;
    let location = match row.location {
        Noted::Numbered(number) => Location::Numbered(number),
        Noted::SecondColor => Location::SecondColor,
        Noted::Position => Location::Position,
        Noted::PointSize => Location::PointSize,
        Noted::ClipDistance => Location::ClipDistance,
        Noted::CullDistance => Location::CullDistance,
        Noted::Layer => Location::Layer,
        Noted::Viewport => Location::Viewport,
        Noted::PrimitiveId => Location::PrimitiveId,
        Noted::PointCoord => Location::PointCoord,
        Noted::Depth => Location::Depth,
        Noted::Stencil => Location::Stencil,
        Noted::SampleMask => Location::SampleMask,
    };
    location.slot(row.first_component)
}

/// Each slot of a row, with its distance from the first.
fn slots(row: &Transfer) -> impl Iterator<Item = (usize, IoSlot)> + use<> {
    let (first, mask) = (first_slot(row), row.mask);
    let slot = move |at: u8| first.location.slot(first.component.saturating_add(at));
    (0..8).filter(move |at| mask >> at & 1 != 0).map(move |at| (at.into(), slot(at)))
}

fn first_lanes(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
}

impl<'a> Emulator<'a> {
    /// Each of `vertex_buffers` has its stride. `step_limit` is for all its waves together.
    pub fn new(
        object: &'a Object,
        resources: &Resources,
        vertex_buffers: &[(BufferRange, u32)],
        memory: &mut Memory,
        step_limit: u64,
    ) -> Result<Self, Error> {
        let (description, mut uploads) = (&object.description, Uploads::new(memory));
        let (buffers, parameters, exports) = match &description.stage {
            vulkan::Stage::Compute | vulkan::Stage::RayTracing(_) => {
                return Err(fault("only vertex and fragment shaders can draw"));
            }
            vulkan::Stage::Vertex(it) => (&it.buffers[..], &it.parameters, &it.exports),
            vulkan::Stage::Fragment(it) => (&[][..], &it.parameters, &it.exports),
        };
        let is_sound = parameters.iter().chain(exports).flat_map(slots).all(|it| it.1.exists())
            && parameters.iter().all(|row| row.mask < 16)
            && parameters.len().max(exports.len()) <= MAX_TRANSFERS
            && description.scratch_size <= MAX_SCRATCH;
        if !is_sound {
            return Err(fault("the object's note describes a shader that cannot be"));
        }
        let (registers, lanes) = (description.registers, description.wave_size);
        let grid = Grid::new([1; 3], [1; 3]);
        let launch = uploads.launch(&object.image, object.entry, registers, lanes, grid)?;
        let target = launch.stage.target;
        let mut user_sgprs =
            crate::vulkan::resource_sgprs(description, resources, target, &mut uploads)?;

        let describe = |row: &vulkan::VertexBuffer| {
            let &(buffer, stride) =
                (vertex_buffers.get(row.binding as usize)).ok_or_else(|| {
                    Error::Launch(format!("vertex binding {} has no buffer", row.binding))
                })?;
            let further = |spare: u64| spare.checked_div(stride.into()).unwrap_or(u64::MAX);
            let records = buffer
                .size
                .checked_sub(row.extent.into())
                .map_or(0, |spare| further(spare).saturating_add(1).try_into().unwrap_or(u32::MAX));
            let mut descriptor =
                BufferDescriptor::structured(target, buffer.address, stride, records);
            // An attribute may lie past the stride.
            if BufferFields::of(target).counts_bytes && records > 0 {
                let last = (records - 1).saturating_mul(stride);
                descriptor.records = last.saturating_add(row.extent);
            }
            Ok(descriptor.pack(target))
        };
        let descriptors: Vec<[u32; 4]> =
            buffers.iter().map(describe).collect::<Result<_, Error>>()?;
        let mut ring = None;
        for argument in &description.arguments {
            let dwords = match argument.content {
                Content::VertexBuffer { number } => {
                    descriptors.get(number as usize).map_or(Vec::new(), |it| it.to_vec())
                }
                Content::VertexBufferTable => {
                    let bytes = descriptors.as_flattened().iter().flat_map(|it| it.to_le_bytes());
                    vec![uploads.add(description.address_high, bytes.collect()) as u32]
                }
                Content::AttributeRing => {
                    let ring = ring.insert(vertices::Ring::new(&mut uploads, parameters.len()));
                    ring.descriptor(target).into()
                }
                Content::ScratchBase => realgar_emu::scratch_base(target).into(),
                Content::ScratchOffset if registers.has(SCRATCH_ENABLE) => {
                    vec![realgar_emu::scratch_offset(0)]
                }
                _ => continue,
            };
            user_sgprs.extend((argument.register..=u32::MAX).zip(dwords));
        }
        let stage = Stage::new(&StageCode {
            shared_vgprs: match target.has(Feature::SHARED_VGPRS) {
                true => registers.get(GRAPHICS_SHARED_VGPR_BLOCKS) * SHARED_VGPR_STEP,
                false => 0,
            },
            lds_size: 0,
            scratch_size: description.scratch_size,
            ..launch.stage
        });
        let (addresses, (cost, shaded)) =
            (std::mem::take(&mut uploads.addresses), Default::default());
        Ok(Self {
            description,
            target,
            stage,
            user_sgprs,
            ring,
            addresses,
            step_limit,
            cost,
            shaded,
        })
    }

    /// Runs a wave. `given` has each dword of the arguments that differ between waves: one value
    /// for an SGPR, and one for each lane for a VGPR.
    fn run(
        &mut self,
        mut start: WaveStart,
        memory: &mut Memory,
        given: impl Fn(Content, usize) -> Vec<u32>,
    ) -> Result<WaveOutput, Error> {
        start.sgprs.clone_from(&self.user_sgprs);
        start.step_limit = self.step_limit.saturating_sub(self.cost.instructions);
        for argument in &self.description.arguments {
            for (dword, register) in
                (0..argument.dwords.min(2) as usize).zip(argument.register..=u32::MAX)
            {
                let values = given(argument.content, dword);
                match argument.file {
                    RegisterFile::Sgpr => {
                        start.sgprs.extend(values.first().map(|&it| (register, it)))
                    }
                    RegisterFile::Vgpr => start.vgprs.push((register, values)),
                }
            }
        }
        let output = self.stage.run(start, memory)?;
        self.cost.instructions += output.cost.instructions;
        self.cost.cycles += output.cost.cycles;
        Ok(output)
    }

    fn check_lanes(&mut self, count: usize) -> Result<(), Error> {
        self.shaded.outputs.resize_with(count, Default::default);
        match (1..=self.target.lanes() as usize).contains(&count) {
            true => Ok(()),
            false => Err(fault("a wave cannot have this many lanes")),
        }
    }
}

impl Engine for Emulator<'_> {
    /// Every output has 32 bits.
    fn signature(&self) -> Signature {
        let (rows, modes): ([&[Transfer]; 2], &[Mode]) = match &self.description.stage {
            vulkan::Stage::Vertex(it) => ([&it.parameters, &it.exports], &[]),
            vulkan::Stage::Fragment(it) => ([&[], &it.exports], &it.modes),
            vulkan::Stage::Compute | vulkan::Stage::RayTracing(_) => unreachable!("it was refused"),
        };
        let declaration = |(_, first)| IoDeclaration {
            first,
            components: 1,
            width: Type::B32,
            number: Number::Uint,
            interpolation: Interpolation::Flat,
        };
        Signature {
            wave_size: self.target.lanes() as usize,
            outputs: rows.into_iter().flatten().flat_map(slots).map(declaration).collect(),
            modes: MODES.iter().filter(|row| modes.contains(&row.0)).map(|row| row.1).collect(),
        }
    }

    fn vertices(&mut self, wave: &mut VertexWave, memory: &mut Memory) -> Result<&Shaded, Error> {
        let vulkan::Stage::Vertex(note) = &self.description.stage else {
            return Err(fault("the shader is not a vertex shader"));
        };
        self.check_lanes(wave.vertices.len())?;
        vertices::shade(self, note, wave, memory)?;
        Ok(&self.shaded)
    }

    fn fragments(&mut self, wave: &FragmentWave, memory: &mut Memory) -> Result<&Shaded, Error> {
        let vulkan::Stage::Fragment(note) = &self.description.stage else {
            return Err(fault("the shader is not a fragment shader"));
        };
        self.check_lanes(wave.fragments.len())?;
        pixels::shade(self, note, wave, memory)?;
        Ok(&self.shaded)
    }

    fn cost(&self) -> Cost {
        Cost { profile: self.stage.profile(), ..self.cost }
    }

    fn release(&mut self, memory: &mut Memory) {
        drop(Uploads { memory, addresses: std::mem::take(&mut self.addresses) });
    }
}
