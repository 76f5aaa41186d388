//! Launches a ray-tracing pipeline: loads its shaders side by side, and makes its binding table.

mod scene;

use realgar_emu::Stop;
use realgar_ir::rays::{Table, Trap, handle};
use realgar_isa::{BufferDescriptor, Target};
use realgar_memory::Memory;
use realgar_object::registers::{SGPR_BLOCKS, VGPR_BLOCKS};
use realgar_object::vulkan::{Content, Object, RayKind, RayTracing, Stage};

pub use self::scene::{Bounds, Geometry, Instance, Primitives, Scene};
use crate::hsa::Grid;
use crate::{Cost, Error, Program, Resources, Uploads};

const TILE_WIDTH: u32 = 8;
const STACK_ALIGNMENT: u32 = 16;
/// Vulkan's default stack has room for two. Nothing says how many there will be.
const NESTED_CALLABLES: u32 = 8;
pub const MAX_RECURSION: u32 = 31;

/// A shader group, and the data that goes with it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// Indices among the pipeline's shaders. With none, the record's handle is null.
    pub shaders: Vec<usize>,
    pub data: Vec<u8>,
}

/// What one launch is of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// By [`Table`].
    pub tables: [Vec<Record>; 4],
    pub size: [u32; 3],
    /// How deep traces may nest.
    pub recursion_limit: u32,
}

struct Shader<'a> {
    object: &'a Object,
    note: RayTracing,
    /// Where its first instruction is, in the code of them all.
    entry: u64,
}

struct Pipeline<'a> {
    shaders: Vec<Shader<'a>>,
    /// The address of the code.
    base: u64,
}

fn fault(what: impl Into<String>) -> Error {
    Error::Launch(what.into())
}

fn name_of(table: Table) -> &'static str {
    ["ray generation", "miss", "hit", "callable"][table as usize]
}

impl<'a> Pipeline<'a> {
    /// Gives the code too, with each first instruction at the start of a page.
    fn join(programs: &'a [Program]) -> Result<(Vec<Shader<'a>>, Vec<u8>), Error> {
        let (mut shaders, mut code) = (Vec::new(), Vec::new());
        for program in programs {
            let Program::Vulkan(object) = program else {
                return Err(fault("a ray-tracing pipeline needs objects for Vulkan"));
            };
            let Stage::RayTracing(note) = object.description.stage else {
                return Err(fault("a shader of the pipeline is not for ray tracing"));
            };
            let entry = (code.len() as u64 + object.entry).next_multiple_of(handle::PAGE.into());
            code.resize((entry - object.entry) as usize, 0);
            code.extend(&object.image.bytes);
            shaders.push(Shader { object, note, entry });
        }
        Ok((shaders, code))
    }

    fn find(&self, kind: RayKind) -> Result<&Shader<'a>, Error> {
        let found = self.shaders.iter().find(|shader| shader.note.kind == kind);
        found.ok_or_else(|| fault("the pipeline lacks realgar's own shaders"))
    }

    fn handle(&self, shader: &Shader) -> u32 {
        let priority = shader.note.priority << (u32::BITS - handle::PRIORITY_BITS);
        priority | (self.base + shader.entry) as u32 >> handle::PRIORITY_BITS
    }

    /// The bytes of the stack, for each lane.
    fn stack_size(&self, recursion_limit: u32) -> u32 {
        use RayKind::*;
        let most = |kinds: &[RayKind]| {
            let own = self.shaders.iter().filter(|shader| kinds.contains(&shader.note.kind));
            own.map(|shader| shader.note.stack_size).max().unwrap_or(0)
        };
        let traversing = most(&[Traversal]) + most(&[Intersection]) + most(&[AnyHit]);
        let calling = NESTED_CALLABLES * most(&[Callable]);
        most(&[RayGeneration])
            + recursion_limit * most(&[ClosestHit, Miss])
            + traversing.max(calling)
    }

    fn record(&self, table: Table, record: &Record) -> Result<Vec<u8>, Error> {
        let mut handles = [0; Table::DATA_OFFSET as usize / 4];
        for &index in &record.shaders {
            let shader =
                self.shaders.get(index).ok_or_else(|| fault("a shader group is missing"))?;
            let place = match (table, shader.note.kind) {
                (Table::Generation, RayKind::RayGeneration)
                | (Table::Miss, RayKind::Miss)
                | (Table::Callable, RayKind::Callable)
                | (Table::Hit, RayKind::ClosestHit) => 0,
                (Table::Hit, RayKind::AnyHit) => 1,
                (Table::Hit, RayKind::Intersection) => 2,
                _ => {
                    return Err(fault(format!(
                        "the {} table has a group of another kind",
                        name_of(table)
                    )));
                }
            };
            handles[place] = self.handle(shader);
        }
        Ok([handles.map(u32::to_le_bytes).as_flattened(), &record.data].concat())
    }
}

impl Trace {
    /// `programs` has the pipeline's shaders, and the two of realgar's own.
    pub fn run(
        &self,
        programs: &[Program],
        resources: &Resources,
        memory: &mut Memory,
        step_limit: u64,
    ) -> Result<Cost, Error> {
        if self.recursion_limit > MAX_RECURSION {
            return Err(Error::Unsupported(format!("a recursion deeper than {MAX_RECURSION}")));
        }
        let ((shaders, code), mut uploads) = (Pipeline::join(programs)?, Uploads::new(memory));
        let (size, mut pipeline) = (code.len() as u64, Pipeline { shaders, base: 0 });
        let &Shader { object: start, entry, .. } = pipeline.find(RayKind::RayLaunch)?;
        let window = start.description.address_high;
        pipeline.base = uploads.add_aligned(window, code, handle::PAGE.into());

        // The wave must have what the most demanding shader needs.
        let descriptions = || pipeline.shaders.iter().map(|shader| &shader.object.description);
        let mut whole = start.description.clone();
        for field in [VGPR_BLOCKS, SGPR_BLOCKS] {
            let most = descriptions().map(|each| each.registers.get(field)).max().unwrap_or(0);
            whole.registers.set(field, most);
        }
        for each in descriptions() {
            whole.scratch_size = whole.scratch_size.max(each.scratch_size);
            whole.push_constant_size = whole.push_constant_size.max(each.push_constant_size);
            whole.bindings.extend(&each.bindings);
        }
        let (lanes, stack) =
            (whole.wave_size, whole.scratch_size.next_multiple_of(STACK_ALIGNMENT));
        let tile = [TILE_WIDTH, lanes / TILE_WIDTH, 1];
        let grid =
            Grid::new([0, 1, 2].map(|axis| self.size[axis].div_ceil(tile[axis])), [lanes, 1, 1]);
        let mut launch = uploads.launch(&start.image, start.entry, whole.registers, lanes, grid)?;
        (launch.stage.code, launch.stage.entry) =
            (pipeline.base..pipeline.base + size, pipeline.base + entry);
        launch.stage.scratch_size = stack + pipeline.stack_size(self.recursion_limit);
        launch.step_limit = step_limit;

        let mut table = self.binding_table(&pipeline, launch.stage.target, &mut uploads)?;
        table.extend(self.size);
        table.extend([
            pipeline.handle(pipeline.find(RayKind::Traversal)?),
            stack,
            self.recursion_limit,
        ]);
        let table = uploads.add(window, table.into_iter().flat_map(u32::to_le_bytes).collect());
        let mut filled =
            crate::vulkan::resource_sgprs(&whole, resources, launch.stage.target, &mut uploads)?;
        let own = whole.arguments.iter().filter(|each| each.content == Content::RayLaunch);
        filled.extend(own.map(|argument| (argument.register, table as u32)));
        crate::vulkan::set_user_sgprs(&mut launch, filled);
        uploads.run(&launch).map_err(|error| self.explained(error))
    }

    /// Uploads the four tables. Gives their descriptors, and then their counts of records.
    fn binding_table(
        &self,
        pipeline: &Pipeline,
        target: Target,
        uploads: &mut Uploads,
    ) -> Result<Vec<u32>, Error> {
        const MAX_STRIDE: usize = 4096;
        let mut dwords = Vec::new();
        for (table, records) in Table::ALL.into_iter().zip(&self.tables) {
            let data = records.iter().map(|record| record.data.len()).max().unwrap_or(0);
            let stride =
                (Table::DATA_OFFSET as usize + data).next_multiple_of(Table::DATA_OFFSET as usize);
            if stride > MAX_STRIDE {
                return Err(Error::Unsupported(format!(
                    "a record of more than {MAX_STRIDE} bytes"
                )));
            }
            let mut bytes = Vec::new();
            for record in records {
                bytes.extend(pipeline.record(table, record)?);
                bytes.resize(bytes.len().next_multiple_of(stride), 0);
            }
            let (address, count) = (uploads.add_buffer(bytes), records.len() as u32);
            dwords.extend(
                BufferDescriptor::structured(target, address, stride as u32, count).pack(target),
            );
        }
        dwords.extend(self.tables.iter().map(|records| records.len() as u32));
        Ok(dwords)
    }

    /// Says what a trap, or the end of the stack, means.
    fn explained(&self, error: Error) -> Error {
        let Error::Emulator(realgar_emu::Error { stop, .. }) = &error else { return error };
        fault(match *stop {
            Stop::Trap(number) if let Some(trap) = Trap::numbered(number) => match trap {
                Trap::TooDeep => format!(
                    "the recursion is deeper than the pipeline's limit of {}",
                    self.recursion_limit
                ),
                Trap::Outside(table) => {
                    let (name, count) = (name_of(table), self.tables[table as usize].len());
                    format!("a record is outside the {name} table, which has {count}")
                }
                Trap::NoShader(table) => format!(
                    "a shader group is missing from a record of the {} table",
                    name_of(table)
                ),
            },
            Stop::OutOfBounds { memory: "scratch memory", .. } => format!(
                "the stack overflows, with room for {NESTED_CALLABLES} nested callables: {error}"
            ),
            _ => return error,
        })
    }
}
