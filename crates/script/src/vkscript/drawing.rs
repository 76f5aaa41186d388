//! VkScript's draws, clears and probes of pixels.

use realgar_device::draw::{Call, IndexSize};
use realgar_memory::Texel;

use super::Parser;
use crate::Result;
use crate::drawing::{Geometry, normalised, probes};
use crate::expect::PixelProbe;
use crate::model::{Action, BufferId, Data};
use crate::words::{integer, unknown};

impl Parser<'_> {
    /// The colour target. The targets are made when they are first needed.
    fn framebuffer(&mut self) -> Result<BufferId> {
        if let Some(&Some(view)) = self.context.framebuffer.colors.first() {
            return Ok(view.buffer);
        }
        let color =
            self.context.add_target(&mut self.script, "the framebuffer", self.color_format)?;
        let depth = |format| self.context.add_target(&mut self.script, "the depth buffer", format);
        self.context.framebuffer.depth_stencil = self.depth_format.map(depth).transpose()?;
        self.context.framebuffer.colors.push(Some(color));
        Ok(color.buffer)
    }

    pub(super) fn clear(&mut self) -> Result<Option<Action>> {
        let (words, clear) = (&mut self.words, &mut self.context.clear);
        match words.optional() {
            None => return self.framebuffer().map(|_| Some(self.context.clear())),
            Some("color") => clear.color = Some(Texel::from_floats(words.floats()?)),
            Some("depth") => clear.depth = Some(words.float()?),
            Some("stencil") => clear.stencil = Some(words.integer()?),
            Some(word) => return Err(unknown("clearing", word)),
        }
        Ok(None)
    }

    pub(super) fn draw(&mut self) -> Result<Action> {
        self.framebuffer()?;
        let geometry = match self.words.word("rect or arrays")? {
            "rect" if self.words.accept("patch") || self.words.accept_phrase("ortho patch") => {
                return Err(unknown("drawing a", "patch"));
            }
            "rect" if self.words.accept("ortho") => {
                Geometry::rectangle(normalised(self.words.floats()?, self.context.framebuffer.size))
            }
            "rect" => Geometry::rectangle(self.words.floats()?),
            "arrays" => self.arrays()?,
            word => return Err(unknown("drawing", word)),
        };
        let mut context = self.context.clone();
        context.state = self.settings.state();
        context.draw(&mut self.script, geometry)
    }

    fn arrays(&mut self) -> Result<Geometry> {
        let words = &mut self.words;
        let [indexed, instanced, indexed_after] =
            ["indexed", "instanced", "indexed"].map(|word| words.accept(word));
        let topology = words.named()?;
        let mut call = Call::new(words.integer()?, words.integer()?);
        if instanced && words.number_is_next() {
            call.instances = words.integer()?;
        }
        let streams = self.vertices.columns.iter().map(|it| Ok(it.stream(integer(&it.name)?)));
        let bytes = self.indices.iter().flat_map(|index| index.to_le_bytes());
        let indices =
            (indexed || indexed_after).then(|| (Data::Bytes(bytes.collect()), IndexSize::U16));
        Ok(Geometry { streams: streams.collect::<Result<_>>()?, indices, topology, call })
    }

    pub(super) fn probe_pixels(&mut self, is_relative: bool) -> Result<Action> {
        let (buffer, size) = (self.framebuffer()?, self.context.framebuffer.size);
        let tolerances = match self.tolerances.is_empty() {
            true => [self.pixel_tolerance; 4],
            false => PixelProbe::amber_tolerances(&self.tolerances),
        };
        let (mut probe, _) = probes::read(&mut self.words, is_relative, size, tolerances)?;
        probe.color.truncate(self.color_format.components());
        Ok(Action::ExpectPixels { buffer, probe })
    }
}
