//! AmberScript's `PIPELINE` and `DERIVE_PIPELINE`.

use super::Parser;
use crate::data::{Scalar, Spelling};
use crate::model::{Descriptor, Pipeline, PipelineId};
use crate::shader::{Language, Source};
use crate::words::unknown;
use crate::{Error, Result};

const SUBGROUP_SIZES: [u32; 2] = [32, 64];

impl<'a> Parser<'a> {
    pub(super) fn pipeline(&mut self) -> Result<()> {
        match self.words.word("a kind of pipeline")? {
            "compute" => {}
            kind => return Err(unknown("a pipeline of the kind", kind)),
        }
        let name = self.words.word("a name")?;
        let unattached =
            Source { language: Language::SpirvBytes, version: self.version, text: String::new() };
        self.pipeline_body(name, Pipeline::new(unattached))
    }

    pub(super) fn derived_pipeline(&mut self) -> Result<()> {
        let name = self.words.word("a name")?;
        self.words.expect("FROM")?;
        let PipelineId(parent) = *self.pipelines.read(&mut self.words)?;
        self.pipeline_body(name, self.script.pipelines[parent].clone())
    }

    fn pipeline_body(&mut self, name: &'a str, mut pipeline: Pipeline) -> Result<()> {
        while self.words.block_continues()? {
            match self.words.word("a pipeline setting")? {
                "ATTACH" => self.attach(&mut pipeline)?,
                "BIND" => self.bind(&mut pipeline)?,
                "SUBGROUP" => self.subgroup(&mut pipeline)?,
                word => return Err(unknown("the pipeline setting", word)),
            }
            self.words.end_of_statement()?;
        }
        if pipeline.shader.text.is_empty() {
            return Err(Error::Failed(format!("the pipeline `{name}` has no shader")));
        }
        self.script.pipelines.push(pipeline);
        self.pipelines.define(name, PipelineId(self.script.pipelines.len() - 1))
    }

    fn attach(&mut self, pipeline: &mut Pipeline) -> Result<()> {
        pipeline.shader = self.shaders.read(&mut self.words)?.clone();
        if self.words.accept("TYPE") {
            self.words.expect("compute")?;
        }
        if self.words.accept("ENTRY_POINT") {
            pipeline.entry = self.words.word("an entry point")?.into();
        }
        while self.words.accept("SPECIALIZE") {
            let id = self.words.integer()?;
            self.words.expect("AS")?;
            let ty = self.words.word("a type")?;
            let scalar =
                Scalar::named(ty, Spelling::Amber).ok_or_else(|| unknown("the type", ty))?;
            pipeline.specialization.insert(id, scalar.bits(self.words.number()?)?);
        }
        Ok(())
    }

    fn bind(&mut self, pipeline: &mut Pipeline) -> Result<()> {
        match self.words.word("BUFFER")? {
            "BUFFER" | "BUFFER_ARRAY" => {}
            word => return Err(unknown("binding a", word)),
        }
        let mut buffers = vec![self.buffer_id()?];
        while !self.words.accept("AS") {
            buffers.push(self.buffer_id()?);
        }
        match self.words.word("a kind of descriptor")? {
            "push_constant" => {
                pipeline.push_constants = Some(buffers[0]);
                return Ok(());
            }
            "storage" | "uniform" | "storage_dynamic" | "uniform_dynamic" => {}
            kind => return Err(unknown("a descriptor of the kind", kind)),
        }
        self.words.expect("DESCRIPTOR_SET")?;
        let set = self.words.integer()?;
        self.words.expect("BINDING")?;
        let binding = self.words.integer()?;

        // A dynamic offset is known before the first dispatch, so it just moves the descriptor.
        let dynamic_offsets = self.one_for_each("OFFSET", buffers.len())?;
        let offsets = self.one_for_each("DESCRIPTOR_OFFSET", buffers.len())?;
        let ranges = self.one_for_each("DESCRIPTOR_RANGE", buffers.len())?;
        let descriptors = buffers.into_iter().enumerate().map(|(index, buffer)| {
            let offset = dynamic_offsets[index].unwrap_or(0) + offsets[index].unwrap_or(0);
            Descriptor::Buffer { buffer, offset, size: ranges[index] }
        });
        pipeline.bindings.insert((set, binding), descriptors.collect());
        Ok(())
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

    fn subgroup(&mut self, pipeline: &mut Pipeline) -> Result<()> {
        self.shaders.read(&mut self.words)?;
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
                    pipeline.subgroup_size = Some(size.ok_or_else(refusal)?);
                }
                word => return Err(unknown("the subgroup setting", word)),
            }
        }
        Ok(())
    }
}
