//! A script's buffers in memory, and the views that its commands take of them.

use realgar_device::draw::Targets;
use realgar_device::{BufferRange, Resources};
use realgar_memory::{Image, Memory, TexelBuffer};

use super::failed;
use crate::model::{Bindings, BufferId, Data, Descriptor, Framebuffer, View};
use crate::{Result, Script};

pub struct Heap<'a> {
    script: &'a Script,
    pub memory: Memory,
    buffers: Vec<BufferRange>,
    scenes: Vec<u64>,
    /// The addresses of what is there for one command only.
    lent: Vec<u64>,
}

fn allocate(memory: &mut Memory, bytes: &[u8]) -> BufferRange {
    BufferRange { address: memory.allocate(bytes.into()), size: bytes.len() as u64 }
}

impl<'a> Heap<'a> {
    pub fn new(script: &'a Script) -> Self {
        let mut memory = Memory::new();
        let buffers =
            script.buffers.iter().map(|each| allocate(&mut memory, &each.bytes)).collect();
        let scenes = script.scenes.iter().map(|scene| scene.upload(&mut memory)).collect();
        Self { script, memory, buffers, scenes, lent: Vec::new() }
    }

    pub fn named(&self, BufferId(index): BufferId) -> (&str, &[u8]) {
        let bytes =
            self.memory.rest(self.buffers[index].address).expect("a buffer stays allocated");
        (&self.script.buffers[index].name, bytes)
    }

    pub fn write(&mut self, buffer: BufferId, offset: usize, bytes: &[u8]) -> Result<()> {
        self.memory.write(self.buffers[buffer.0].address + offset as u64, bytes).map_err(failed)
    }

    /// Where `data` is, until [`Self::take_back`].
    pub fn lend(&mut self, data: &Data) -> BufferRange {
        match data {
            Data::Buffer(buffer) => self.buffers[buffer.0],
            Data::Bytes(bytes) => {
                let range = allocate(&mut self.memory, bytes);
                self.lent.push(range.address);
                range
            }
        }
    }

    pub fn take_back(&mut self) {
        self.lent.drain(..).for_each(|address| drop(self.memory.free(address)));
    }

    pub fn image(&self, view: View) -> Result<Image> {
        let (View { buffer, base_level, .. }, whole) = (view, self.script.image(view.buffer)?);
        let format = view.format.unwrap_or(whole.format);
        let levels = whole.levels.saturating_sub(base_level).min(view.levels);
        if levels == 0 || format.size() != whole.format.size() {
            let name = self.named(buffer).0;
            return Err(failed(format!("`{name}` has no level {base_level} in {format}")));
        }
        Ok(Image { address: self.buffers[buffer.0].address, format, base_level, levels, ..whole })
    }

    pub fn targets(&self, framebuffer: &Framebuffer) -> Result<Targets> {
        let image = |view: &Option<View>| view.map(|view| self.image(view)).transpose();
        let colors: Vec<_> = framebuffer.colors.iter().map(image).collect::<Result<_>>()?;
        let depth_stencil = image(&framebuffer.depth_stencil)?;
        let layers = colors.iter().flatten().chain(&depth_stencil).map(|image| image.layers).min();
        Ok(Targets { size: framebuffer.size, layers: layers.unwrap_or(1), colors, depth_stencil })
    }

    pub fn resources(&self, bindings: &Bindings) -> Result<Resources> {
        let mut all = Resources::default();
        all.push_constants.extend(bindings.push_constants.map_or(&[][..], |it| self.named(it).1));
        for (&at, array) in &bindings.descriptors {
            for &descriptor in array {
                match descriptor {
                    Descriptor::Buffer { buffer, offset, size } => {
                        all.buffers.entry(at).or_default().push(self.range(buffer, offset, size)?);
                    }
                    Descriptor::Texels { buffer, format } => {
                        let BufferRange { address, size } = self.buffers[buffer.0];
                        let texels = (size / format.size() as u64) as u32;
                        let array = all.texel_buffers.entry(at).or_default();
                        array.push(TexelBuffer { address, format, texels });
                    }
                    Descriptor::Image { view, sampler } => {
                        all.images.entry(at).or_default().push(self.image(view)?);
                        sampler
                            .into_iter()
                            .for_each(|it| all.samplers.entry(at).or_default().push(it));
                    }
                    Descriptor::Scene(index) => {
                        all.scenes.entry(at).or_default().push(self.scenes[index])
                    }
                    Descriptor::Sampler(sampler) => {
                        all.samplers.entry(at).or_default().push(sampler)
                    }
                }
            }
        }
        Ok(all)
    }

    fn range(&self, buffer: BufferId, offset: u64, size: Option<u64>) -> Result<BufferRange> {
        let whole = self.buffers[buffer.0];
        let rest = whole.size.checked_sub(offset).filter(|&rest| size.is_none_or(|it| it <= rest));
        let rest = rest.ok_or_else(|| failed("a descriptor reaches past its buffer"))?;
        Ok(BufferRange { address: whole.address + offset, size: size.unwrap_or(rest) })
    }
}
