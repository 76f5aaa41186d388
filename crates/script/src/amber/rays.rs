//! AmberScript's acceleration structures and ray-tracing pipelines.

use std::collections::HashMap;

use realgar_device::rays::{Geometry, Instance, Primitives, Record, Scene, Trace};
use realgar_ir::rays::Table;

use super::Parser;
use crate::data::Number;
use crate::model::{Action, Bindings, Pipeline, Shader};
use crate::words::{Words, unknown};
use crate::{Error, Result, Script};

/// By their bits.
const GEOMETRY_FLAGS: [&str; 2] = ["OPAQUE", "NO_DUPLICATE_ANY_HIT"];
const INSTANCE_FLAGS: [&str; 4] =
    ["TRIANGLE_FACING_CULL_DISABLE", "TRIANGLE_FLIP_FACING", "FORCE_OPAQUE", "FORCE_NO_OPAQUE"];
/// By [`Table`].
const TABLES: [&str; 4] = ["RAYGEN", "MISS", "HIT", "CALL"];

/// A record's group, if it has one, and its data.
type Row = (Option<usize>, Vec<u8>);

#[derive(Clone, Debug, Default)]
pub(super) struct RayPipeline {
    /// With those of its libraries.
    groups: Vec<(String, Vec<Shader>)>,
    tables: HashMap<String, Vec<Row>>,
    recursion_limit: Option<u32>,
}

/// The rest of a line of flags, each a name or a number.
fn flags(words: &mut Words, names: &[&str]) -> Result<u8> {
    let mut bits = 0;
    while words.peek().is_some_and(|word| word != "END") {
        bits |= match words.number_is_next() {
            true => words.integer()?,
            false => {
                let word = words.word("a flag")?;
                1 << names
                    .iter()
                    .position(|&it| it == word)
                    .ok_or_else(|| unknown("the flag", word))?
            }
        };
    }
    Ok(bits)
}

fn groups_of<const N: usize, T: Copy>(all: &[T]) -> Result<Vec<[T; N]>> {
    match all.as_chunks() {
        (whole, []) => Ok(whole.into()),
        _ => Err(Error::Failed("some coordinates are missing".into())),
    }
}

fn geometry(words: &mut Words) -> Result<Geometry> {
    words.expect("GEOMETRY")?;
    let (kind, mut numbers, mut bits) = (words.word("a kind of geometry")?, Vec::new(), 0);
    while words.block_continues()? {
        match words.accept("FLAGS") {
            true => bits = flags(words, &GEOMETRY_FLAGS)?,
            false => numbers.push(words.float()?),
        }
    }
    let points = groups_of(&numbers)?;
    let primitives = match kind {
        "TRIANGLES" => Primitives::Triangles(groups_of(&points)?),
        "AABBS" => Primitives::Boxes(groups_of(&points)?),
        kind => return Err(unknown("the geometry", kind)),
    };
    Ok(Geometry { primitives, is_opaque: bits & 1 != 0 })
}

fn instance(words: &mut Words, object: usize) -> Result<Instance> {
    let mut instance = Instance::of(object);
    while words.block_continues()? {
        match words.word("a setting")? {
            "INDEX" => instance.custom_index = words.integer()?,
            "OFFSET" => instance.record_offset = words.integer()?,
            "MASK" => instance.mask = words.integer()?,
            "FLAGS" => instance.flags = flags(words, &INSTANCE_FLAGS)?,
            "TRANSFORM" => {
                let mut numbers = Vec::new();
                while words.block_continues()? {
                    numbers.push(words.float()?);
                }
                instance.transform = (groups_of(&numbers)?.try_into())
                    .map_err(|_| Error::Failed("a transform has 12 numbers".into()))?;
            }
            word => return Err(unknown("an instance with", word)),
        }
    }
    Ok(instance)
}

impl Parser<'_> {
    pub(super) fn acceleration_structure(&mut self) -> Result<()> {
        let (level, name) = (self.words.word("a level")?, self.words.word("a name")?);
        match level {
            "BOTTOM_LEVEL" => {
                let mut all = Vec::new();
                while self.words.block_continues()? {
                    all.push(geometry(&mut self.words)?);
                }
                self.objects.define(name, all)
            }
            "TOP_LEVEL" => {
                let scene = self.scene()?;
                self.script.scenes.push(scene);
                self.scenes.define(name, self.script.scenes.len() - 1)
            }
            level => Err(unknown("the level", level)),
        }
    }

    fn scene(&mut self) -> Result<Scene> {
        let (mut scene, mut known) = (Scene::default(), HashMap::new());
        while self.words.block_continues()? {
            self.words.expect("BOTTOM_LEVEL_INSTANCE")?;
            self.words.accept("USE");
            let (name, own) = (self.words.peek(), self.objects.read(&mut self.words)?);
            let object = *known.entry(name).or_insert_with(|| {
                scene.objects.push(own.clone());
                scene.objects.len() - 1
            });
            scene.instances.push(instance(&mut self.words, object)?);
        }
        Ok(scene)
    }

    pub(super) fn ray_setting(&mut self, word: &str, rays: &mut RayPipeline) -> Result<()> {
        let words = &mut self.words;
        match word {
            // Every shader is compiled by itself, and payloads are passed by their address.
            "FLAGS" => drop(flags(words, &["LIBRARY"])?),
            "MAX_RAY_PAYLOAD_SIZE" | "MAX_RAY_HIT_ATTRIBUTE_SIZE" => drop(words.number()?),
            "MAX_RAY_RECURSION_DEPTH" => rays.recursion_limit = Some(words.integer()?),
            "USE_LIBRARY" => {
                while words.peek().is_some() {
                    let library = self.described[*self.pipelines.read(words)?].rays.as_ref();
                    let wrong = || Error::Failed("a library is a ray-tracing pipeline".into());
                    rays.groups.extend(library.ok_or_else(wrong)?.groups.clone());
                }
            }
            "SHADER_GROUP" => {
                let (name, mut shaders) = (words.word("a name")?, Vec::new());
                while words.peek().is_some() {
                    shaders.push(self.shaders.read(words)?.clone());
                }
                if !shaders.iter().all(|shader: &Shader| shader.stage.is_ray_tracing()) {
                    return Err(Error::Failed("a group has only ray-tracing shaders".into()));
                }
                rays.groups.push((name.into(), shaders));
            }
            "SHADER_BINDING_TABLE" => {
                let (name, mut records) = (words.word("a name")?, Vec::new());
                while words.block_continues()? {
                    records.push(rays.record(words)?);
                }
                rays.tables.insert(name.into(), records);
            }
            word => return Err(unknown("the pipeline setting", word)),
        }
        Ok(())
    }
}

impl RayPipeline {
    /// A group, or `NULL`; and then, beyond Amber's own language, dwords of data.
    fn record(&self, words: &mut Words) -> Result<Row> {
        let (name, mut data) = (words.word("a group")?, Vec::new());
        let group = self.groups.iter().position(|group| group.0 == name);
        if group.is_none() && name != "NULL" {
            return Err(Error::Failed(format!("the shader group `{name}` is missing")));
        }
        while words.number_is_next() {
            data.extend(match words.number()? {
                Number::Integer(whole) => (whole as u32).to_le_bytes(),
                Number::Float(float) => (float as f32).to_le_bytes(),
            });
        }
        Ok((group, data))
    }

    /// Reads the rest of a `RUN`.
    pub(super) fn run(
        &self,
        words: &mut Words,
        bindings: &Bindings,
        script: &mut Script,
    ) -> Result<Action> {
        let mut shaders: Vec<Shader> = Vec::new();
        let mut index_of = |shader: &Shader| {
            shaders.iter().position(|other| other == shader).unwrap_or_else(|| {
                shaders.push(shader.clone());
                shaders.len() - 1
            })
        };
        let groups: Vec<Vec<usize>> =
            self.groups.iter().map(|group| group.1.iter().map(&mut index_of).collect()).collect();
        let mut tables = Table::ALL.map(|_| Vec::new());
        while let Some(table) = TABLES.iter().position(|word| words.accept(word)) {
            let name = words.word("a table")?;
            let missing = || Error::Failed(format!("there is no shader binding table `{name}`"));
            let record = |(group, data): &Row| Record {
                shaders: group.map(|at| groups[at].clone()).unwrap_or_default(),
                data: data.clone(),
            };
            tables[table] = self.tables.get(name).ok_or_else(missing)?.iter().map(record).collect();
        }
        let recursion_limit = self.recursion_limit.unwrap_or(1);
        let trace = Box::new(Trace { tables, size: words.integers()?, recursion_limit });
        if shaders.is_empty() {
            return Err(Error::Failed("the pipeline has no shader group".into()));
        }
        let pipeline = script.add_pipeline(Pipeline { shaders, linkage: None });
        Ok(Action::Trace { pipeline, bindings: bindings.clone(), trace })
    }
}
