//! AmberScript's `PIPELINE` and `DERIVE_PIPELINE`.

use realgar_device::draw::IndexSize;
use realgar_device::draw::state::VertexBinding;
use realgar_ir::Stage;
use realgar_memory::Format;

use super::buffer::Declared;
use super::rays::RayPipeline;
use super::{Parser, state};
use crate::data::{Scalar, Spelling, texel_format_named};
use crate::drawing::{Context, MAX_COLORS, Stream, stage_named};
use crate::model::{BufferId, Data, Descriptor, Shader, View};
use crate::words::unknown;
use crate::{Error, Result};

const SUBGROUP_SIZES: [u32; 2] = [32, 64];

#[derive(Clone, Debug, Default)]
pub(super) struct Described {
    pub is_graphics: bool,
    pub rays: Option<RayPipeline>,
    pub context: Context,
    pub streams: Vec<Stream>,
    /// How many elements the first vertex buffer has.
    pub vertices: u32,
    /// And how many there are.
    pub indices: Option<(BufferId, IndexSize, u32)>,
    /// The buffers that take their size from the framebuffer, with the level that has it.
    targets: Vec<(Declared, u32)>,
}

impl<'a> Parser<'a> {
    pub(super) fn pipeline(&mut self) -> Result<()> {
        let (is_graphics, rays) = match self.words.word("a kind of pipeline")? {
            "compute" => (false, None),
            "graphics" => (true, None),
            "raytracing" => (false, Some(RayPipeline::default())),
            kind => return Err(unknown("a pipeline of the kind", kind)),
        };
        let name = self.words.word("a name")?;
        self.pipeline_body(name, Described { is_graphics, rays, ..Described::default() })
    }

    pub(super) fn derived_pipeline(&mut self) -> Result<()> {
        let name = self.words.word("a name")?;
        self.words.expect("FROM")?;
        let parent = *self.pipelines.read(&mut self.words)?;
        self.pipeline_body(name, self.described[parent].clone())
    }

    fn pipeline_body(&mut self, name: &'a str, mut pipeline: Described) -> Result<()> {
        while self.words.block_continues()? {
            let context = &mut pipeline.context;
            match self.words.word("a pipeline setting")? {
                word if word != "BIND"
                    && let Some(rays) = &mut pipeline.rays =>
                {
                    self.ray_setting(word, rays)?
                }
                "ATTACH" => context.attach(self.attached()?),
                "SUBGROUP" => self.subgroup(context)?,
                "FRAMEBUFFER_SIZE" => context.framebuffer.size = self.words.integers()?,
                "BIND" => self.bind(&mut pipeline)?,
                "VERTEX_DATA" => self.vertex_data(&mut pipeline)?,
                "INDEX_DATA" => pipeline.indices = Some(self.index_data()?),
                word => state::setting(word, &mut self.words, &mut context.state)?,
            }
            self.words.end_of_statement()?;
        }
        if pipeline.is_graphics {
            self.size_targets(&mut pipeline)?;
        } else if pipeline.rays.is_none() {
            pipeline.context.shader(Stage::Compute)?;
        }
        self.described.push(pipeline);
        self.pipelines.define(name, self.described.len() - 1)
    }

    /// Gives the targets the framebuffer's size, and adds those that are needed and not named.
    fn size_targets(&mut self, pipeline: &mut Described) -> Result<()> {
        let context = &mut pipeline.context;
        for (buffer, level) in &pipeline.targets {
            let scale = 2u32.saturating_pow(*level);
            let [width, height] = context.framebuffer.size.map(|side| side.saturating_mul(scale));
            self.script.shape(buffer.id, buffer.image([width, height, 1])?)?;
        }
        if context.framebuffer.colors.is_empty() {
            let target =
                context.add_target(&mut self.script, "framebuffer", Format::B8G8R8A8_UNORM)?;
            context.framebuffer.colors.push(Some(target));
        }
        let is_tested = context.state.depth.tests || context.state.stencil.tests;
        if is_tested && context.framebuffer.depth_stencil.is_none() {
            let target =
                context.add_target(&mut self.script, "depth", Format::D32_SFLOAT_S8_UINT)?;
            context.framebuffer.depth_stencil = Some(target);
        }
        Ok(())
    }

    fn attached(&mut self) -> Result<Shader> {
        let mut shader = self.shaders.read(&mut self.words)?.clone();
        if self.words.accept("TYPE") {
            shader.stage = stage_named(self.words.word("a stage")?)?.0;
        }
        if self.words.accept("ENTRY_POINT") {
            shader.entry = self.words.word("an entry point")?.into();
        }
        while self.words.accept("SPECIALIZE") {
            let id = self.words.integer()?;
            self.words.expect("AS")?;
            let ty = self.words.word("a type")?;
            let scalar =
                Scalar::named(ty, Spelling::Amber).ok_or_else(|| unknown("the type", ty))?;
            shader.specialization.insert(id, scalar.bits(self.words.number()?)?);
        }
        Ok(shader)
    }

    fn bind(&mut self, pipeline: &mut Described) -> Result<()> {
        let bindings = &mut pipeline.context.bindings;
        match self.words.word("BUFFER")? {
            "BUFFER" | "BUFFER_ARRAY" => {}
            "ACCELERATION_STRUCTURE" => {
                let mut scenes = Vec::new();
                while scenes.is_empty() || self.words.peek() != Some("DESCRIPTOR_SET") {
                    scenes.push(Descriptor::Scene(*self.scenes.read(&mut self.words)?));
                }
                bindings.descriptors.insert(self.place()?, scenes);
                return Ok(());
            }
            "SAMPLER" | "SAMPLER_ARRAY" => {
                let mut samplers = Vec::new();
                while samplers.is_empty() || self.words.peek() != Some("DESCRIPTOR_SET") {
                    samplers.push(Descriptor::Sampler(*self.samplers.read(&mut self.words)?));
                }
                bindings.descriptors.insert(self.place()?, samplers);
                return Ok(());
            }
            word => return Err(unknown("binding a", word)),
        }
        let mut buffers = Vec::new();
        while buffers.is_empty() || !self.words.accept("AS") {
            buffers.push(self.buffers.read(&mut self.words)?.clone());
        }
        match self.words.word("a kind of descriptor")? {
            "push_constant" => bindings.push_constants = Some(buffers[0].id),
            kind @ ("color" | "depth_stencil" | "resolve") => {
                self.target(pipeline, kind, buffers.swap_remove(0))?;
            }
            kind => {
                let (place, descriptors) = self.descriptors(kind, &buffers)?;
                bindings.descriptors.insert(place, descriptors);
            }
        }
        Ok(())
    }

    fn target(&mut self, pipeline: &mut Described, kind: &str, buffer: Declared) -> Result<()> {
        let (framebuffer, mut view) = (&mut pipeline.context.framebuffer, View::whole(buffer.id));
        match kind {
            "resolve" => framebuffer.resolves.push(view),
            "depth_stencil" => framebuffer.depth_stencil = Some(view),
            _ => {
                self.words.expect("LOCATION")?;
                let location: usize = self.words.integer()?;
                if location >= MAX_COLORS {
                    return Err(Error::Unsupported(format!("more than {MAX_COLORS} colours")));
                }
                view.base_level = self.words.integer_after("BASE_MIP_LEVEL")?.unwrap_or(0);
                framebuffer.colors.resize(framebuffer.colors.len().max(location + 1), None);
                framebuffer.colors[location] = Some(view);
            }
        }
        pipeline.targets.push((buffer, view.base_level));
        Ok(())
    }

    /// A set and a binding.
    fn place(&mut self) -> Result<(u32, u32)> {
        self.words.expect("DESCRIPTOR_SET")?;
        let set = self.words.integer()?;
        self.words.expect("BINDING")?;
        Ok((set, self.words.integer()?))
    }

    fn descriptors(
        &mut self,
        kind: &str,
        buffers: &[Declared],
    ) -> Result<((u32, u32), Vec<Descriptor>)> {
        let mut sampler = None;
        if kind == "combined_image_sampler" {
            self.words.expect("SAMPLER")?;
            sampler = Some(*self.samplers.read(&mut self.words)?);
        }
        let place = self.place()?;
        let descriptors = match kind {
            "storage" | "uniform" | "storage_dynamic" | "uniform_dynamic" => {
                // A dynamic offset is known before the first command, so it moves the descriptor.
                let dynamic_offsets = self.one_for_each("OFFSET", buffers.len())?;
                let offsets = self.one_for_each("DESCRIPTOR_OFFSET", buffers.len())?;
                let ranges = self.one_for_each("DESCRIPTOR_RANGE", buffers.len())?;
                let part = |(index, buffer): (usize, &Declared)| {
                    let offset = dynamic_offsets[index].unwrap_or(0) + offsets[index].unwrap_or(0);
                    Descriptor::Buffer { buffer: buffer.id, offset, size: ranges[index] }
                };
                buffers.iter().enumerate().map(part).collect()
            }
            "uniform_texel_buffer" | "storage_texel_buffer" => {
                let texels = |buffer: &Declared| {
                    Ok(Descriptor::Texels { buffer: buffer.id, format: buffer.texel_format()? })
                };
                buffers.iter().map(texels).collect::<Result<_>>()?
            }
            "storage_image" | "sampled_image" | "combined_image_sampler" => {
                let base_level = self.words.integer_after("BASE_MIP_LEVEL")?.unwrap_or(0);
                let view = |buffer: &Declared| View { base_level, ..View::whole(buffer.id) };
                buffers.iter().map(|it| Descriptor::Image { view: view(it), sampler }).collect()
            }
            kind => return Err(unknown("a descriptor of the kind", kind)),
        };
        Ok((place, descriptors))
    }

    /// The `count` sizes after `keyword`, if that is next. A size of -1 is no size.
    fn one_for_each(&mut self, keyword: &str, count: usize) -> Result<Vec<Option<u64>>> {
        let given = self.words.accept(keyword);
        let mut size = || match given && !self.words.accept("-1") {
            true => self.words.integer::<u32>().map(|size| Some(size.into())),
            false => Ok(None),
        };
        (0..count).map(|_| size()).collect()
    }

    fn elements(&self, buffer: &Declared) -> u32 {
        (self.script.buffers[buffer.id.0].bytes.len() / buffer.format.stride()) as u32
    }

    fn vertex_data(&mut self, pipeline: &mut Described) -> Result<()> {
        let buffer = self.buffers.read(&mut self.words)?.clone();
        self.words.expect("LOCATION")?;
        let location = self.words.integer()?;
        let (mut format, mut offset, mut stride, mut divisor) = (None, 0, None, None);
        while let Some(word) = self.words.optional() {
            match word {
                "RATE" if self.words.accept("instance") => divisor = Some(1),
                "RATE" => self.words.expect("vertex")?,
                "FORMAT" => format = Some(texel_format_named(self.words.word("a format")?)?),
                "OFFSET" => offset = self.words.integer()?,
                "STRIDE" => stride = Some(self.words.integer()?),
                _ => return Err(unknown("vertex data with", word)),
            }
        }
        let (format, natural_stride) = match format {
            Some((format, _)) => (format, format.size().next_power_of_two()),
            None => (buffer.attribute_format()?, buffer.format.stride()),
        };
        let binding = VertexBinding { stride: stride.unwrap_or(natural_stride as u32), divisor };
        if pipeline.streams.is_empty() {
            pipeline.vertices = self.elements(&buffer);
        }
        pipeline.streams.retain(|stream| stream.location != location);
        pipeline.streams.push(Stream {
            location,
            format,
            offset,
            binding,
            data: Data::Buffer(buffer.id),
        });
        Ok(())
    }

    fn index_data(&mut self) -> Result<(BufferId, IndexSize, u32)> {
        let buffer = self.buffers.read(&mut self.words)?;
        let sizes = [IndexSize::U8, IndexSize::U16, IndexSize::U32];
        let size = sizes.into_iter().find(|&size| size as usize == buffer.format.stride());
        let size = size.ok_or_else(|| Error::Failed("an index has 8, 16 or 32 bits".into()))?;
        Ok((buffer.id, size, self.elements(buffer)))
    }

    fn subgroup(&mut self, context: &mut Context) -> Result<()> {
        let shader = context.shader(self.shaders.read(&mut self.words)?.stage)?;
        while self.words.block_continues()? {
            match self.words.word("a subgroup setting")? {
                // Waves are always filled in order, and a shader has one size.
                "FULLY_POPULATED" | "VARYING_SIZE" => _ = self.words.word("on or off")?,
                "REQUIRED_SIZE" => {
                    let size = match self.words.word("a size")? {
                        "MIN" => Some(SUBGROUP_SIZES[0]),
                        "MAX" => Some(SUBGROUP_SIZES[1]),
                        size => size.parse().ok().filter(|size| SUBGROUP_SIZES.contains(size)),
                    };
                    let refusal = || Error::Unsupported("a subgroup size but 32 or 64".into());
                    shader.subgroup_size = Some(size.ok_or_else(refusal)?);
                }
                word => return Err(unknown("the subgroup setting", word)),
            }
        }
        Ok(())
    }
}
