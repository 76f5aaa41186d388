//! piglit's draws, framebuffers, probes of pixels and fixed-function state.

use std::collections::BTreeMap;

use realgar_device::draw::Call;
use realgar_device::draw::state::{Topology, Viewport};
use realgar_memory::{Dimension, Format, Image, Numeric, Texel};

use super::Parser;
use super::textures::internal_format;
use super::uniforms::{IDENTITY, Matrix};
use crate::drawing::columns::Column;
use crate::drawing::{Geometry, MAX_COLORS, Stream, normalised, probes};
use crate::expect::{PixelProbe, Tolerance};
use crate::model::{Action, BufferId, Framebuffer, View};
use crate::words::{integer, unknown};
use crate::{Error, Result};

const DEFAULT_TOLERANCE: f32 = 0.01;
const MAX_VIEWPORTS: usize = 16;
const CLIP_PLANES: u8 = 8;

/// What is drawn on and read from.
pub struct Canvas {
    window: Framebuffer,
    /// What probes look at.
    read: Framebuffer,
    tolerances: [f32; 4],
    projection: Matrix,
    /// The values of the built-in attributes where a draw has no array of them.
    constants: BTreeMap<String, [f32; 4]>,
}

impl Canvas {
    pub fn new(window: Framebuffer) -> Self {
        let constants = [("gl_Color", [1.0; 4]), ("gl_Normal", [0.0, 0.0, 1.0, 1.0])];
        let constants = constants.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Self {
            read: window.clone(),
            window,
            tolerances: [DEFAULT_TOLERANCE; 4],
            projection: IDENTITY,
            constants,
        }
    }
}

fn first_color(framebuffer: &Framebuffer) -> BufferId {
    framebuffer.colors[0].expect("a framebuffer has a first colour").buffer
}

impl Parser<'_> {
    pub(super) fn drawing_command(&mut self, word: &str) -> Result<()> {
        let (words, context) = (&mut self.words, &mut self.context);
        let rasterizer = &mut context.state.rasterizer;
        match word {
            "draw" => self.draw()?,
            "clear" if words.accept("color") => {
                context.clear.color = Some(Texel::from_floats(words.floats()?))
            }
            "clear" if words.accept("depth") => context.clear.depth = Some(words.float()?),
            "clear" => self.push(self.context.clear()),
            "probe" if words.accept("depth") => self.probe_depth()?,
            "probe" => self.probe_pixels(false)?,
            "relative" if words.accept("probe") => self.probe_pixels(true)?,
            "tolerance" => {
                for tolerance in &mut self.canvas.tolerances {
                    *tolerance = if words.peek().is_some() { words.float()? } else { *tolerance };
                }
            }
            "fb" => self.framebuffer()?,
            "enable" | "disable" => self.enable(word == "enable")?,
            "ortho" => self.ortho()?,
            "viewport" if words.accept("indexed") => self.viewport()?,
            "depthfunc" => context.state.depth.compare = words.named()?,
            "frontface" if words.accept("cw") => rasterizer.front_is_clockwise = true,
            "frontface" if words.accept("ccw") => rasterizer.front_is_clockwise = false,
            "provoking" if words.accept("vertex") => rasterizer.provoking = words.named()?,
            "polygon" if words.accept_phrase("mode GL_FRONT_AND_BACK") => {
                rasterizer.polygon_mode = words.named()?
            }
            "color" => _ = self.canvas.constants.insert("gl_Color".into(), words.floats()?),
            "texcoord" => {
                let name = format!("gl_MultiTexCoord{}", words.integer::<u8>()?);
                self.canvas.constants.insert(name, words.floats()?);
            }
            _ => return Err(unknown("the command", word)),
        }
        Ok(())
    }

    fn enable(&mut self, is_on: bool) -> Result<()> {
        let (name, state) = (self.words.word("a capability")?, &mut self.context.state);
        let plane = name.strip_prefix("GL_CLIP_PLANE").or(name.strip_prefix("GL_CLIP_DISTANCE"));
        match (name, plane.and_then(|digit| digit.parse::<u8>().ok())) {
            (_, Some(plane @ 0..CLIP_PLANES)) => {
                let mask = &mut self.context.clip_mask;
                *mask = *mask & !(1 << plane) | u8::from(is_on) << plane;
            }
            ("GL_DEPTH_TEST", _) => state.depth.tests = is_on,
            ("GL_DEPTH_CLAMP", _) => state.depth.clamps = is_on,
            ("GL_CULL_FACE", _) => state.rasterizer.culls_back = is_on,
            ("GL_PROGRAM_POINT_SIZE", _) => state.rasterizer.point_size = (!is_on).then_some(1.0),
            _ => return Err(unknown("the capability", name)),
        }
        Ok(())
    }

    fn ortho(&mut self) -> Result<()> {
        let [width, height] = self.context.framebuffer.size.map(|side| side as f32);
        let given = self.words.peek().map(|_| self.words.floats());
        let [left, right, bottom, top] = given.unwrap_or(Ok([0.0, width, 0.0, height]))?;
        let (across, up) = (right - left, top - bottom);
        self.canvas.projection = [
            [2.0 / across, 0.0, 0.0, 0.0],
            [0.0, 2.0 / up, 0.0, 0.0],
            [0.0, 0.0, -1.0, 0.0],
            [-(right + left) / across, -(top + bottom) / up, 0.0, 1.0],
        ];
        Ok(())
    }

    fn viewport(&mut self) -> Result<()> {
        let (index, viewports) =
            (self.words.integer::<usize>()?, &mut self.context.state.viewports);
        viewports.resize(MAX_VIEWPORTS, Viewport::whole(self.canvas.window.size));
        let viewport = viewports.get_mut(index);
        let viewport =
            viewport.ok_or_else(|| Error::Failed(format!("there is no viewport {index}")))?;
        (viewport.corner, viewport.size) = (self.words.floats()?, self.words.floats()?);
        Ok(())
    }

    fn framebuffer(&mut self) -> Result<()> {
        let (only_draw, only_read) = (self.words.accept("draw"), self.words.accept("read"));
        let mut buffers = Vec::new();
        if self.words.accept_phrase("tex 2d") || self.words.accept_phrase("tex layered") {
            while buffers.is_empty() || self.words.peek().is_some() && buffers.len() < MAX_COLORS {
                let unit = self.words.integer()?;
                buffers.push(self.texture_in(unit)?);
            }
        } else if self.words.accept("ms") {
            let (format, [width, height]) =
                (internal_format(&mut self.words)?, self.words.integers()?);
            let mut image = Image::new(0, format, Dimension::D2, [width, height, 1]);
            image.samples = self.words.integer::<u32>()?.max(1);
            buffers.push(self.script.add_image("the framebuffer", image)?);
        } else {
            self.words.expect("winsys")?;
        }
        let mut framebuffer = self.canvas.window.clone();
        if let Some(&first) = buffers.first() {
            let [width, height, _] = self.script.image(first)?.extent;
            (framebuffer.size, framebuffer.depth_stencil) = ([width, height], None);
            framebuffer.colors = buffers.into_iter().map(|it| Some(View::whole(it))).collect();
        }
        if !only_draw {
            self.canvas.read = framebuffer.clone();
        }
        if !only_read {
            self.context.framebuffer = framebuffer;
        }
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        self.check_stages()?;
        let mut geometry = if self.words.accept("arrays") {
            self.arrays()?
        } else {
            let is_instanced = self.words.accept("instanced");
            self.words.expect("rect")?;
            self.rectangle(is_instanced)?
        };
        for (name, value) in &self.canvas.constants {
            let is_free = |&at: &u32| geometry.streams.iter().all(|stream| stream.location != at);
            if let Some(location) = self.program.attribute(name).filter(is_free) {
                let bytes = value.map(f32::to_le_bytes).concat();
                let mut stream = Stream::packed(location, Format::R32G32B32A32_SFLOAT, bytes);
                stream.binding.stride = 0;
                geometry.streams.push(stream);
            }
        }
        let samples = self.script.image(first_color(&self.context.framebuffer))?.samples;
        self.set_built_in_uniforms(self.canvas.projection, samples)?;
        self.bind()?;
        let action = self.context.draw(&mut self.script, geometry)?;
        self.push(action);
        Ok(())
    }

    fn rectangle(&mut self, is_instanced: bool) -> Result<Geometry> {
        let words = &mut self.words;
        let (is_textured, is_in_pixels) = (words.accept("tex"), words.accept("ortho"));
        if words.accept("patch") {
            return Err(unknown("drawing a", "patch"));
        }
        let instances = if is_instanced { words.integer()? } else { 1 };
        let given = words.floats()?;
        let area = if is_in_pixels { normalised(given, self.canvas.window.size) } else { given };
        let stream = |names: [&str; 2], otherwise: u32, [x, y, width, height]: [f32; 4]| {
            let location = names.iter().find_map(|name| self.program.attribute(name));
            let corners = [[x, y], [x + width, y], [x, y + height], [x + width, y + height]];
            Stream::of_points(location.unwrap_or(otherwise), &corners)
        };
        let mut streams = vec![stream(["piglit_vertex", "gl_Vertex"], 0, area)];
        if is_textured {
            streams.push(stream(["piglit_texcoord", "gl_MultiTexCoord0"], 1, words.floats()?));
            streams.dedup_by_key(|stream| stream.location);
        }
        let call = Call { instances, ..Call::new(0, 4) };
        Ok(Geometry { streams, indices: None, topology: Topology::TriangleStrip, call })
    }

    fn arrays(&mut self) -> Result<Geometry> {
        let words = &mut self.words;
        let (is_instanced, has_base) = (words.accept("instanced"), words.accept("base"));
        let (topology, mut call) = (words.named()?, Call::new(words.integer()?, words.integer()?));
        call.instances = if is_instanced { words.integer()? } else { 1 };
        call.first_instance = if has_base { words.integer()? } else { 0 };
        let end = call.base_vertex as usize + call.count as usize;
        if !self.vertices.columns.is_empty() && end > self.vertices.rows() {
            return Err(Error::Failed(format!("there are not {end} rows of vertex data")));
        }
        let streams = self.vertices.columns.iter().map(|it| Ok(it.stream(self.location_of(it)?)));
        Ok(Geometry { streams: streams.collect::<Result<_>>()?, indices: None, topology, call })
    }

    /// Of the attribute, or the element of it, that a column fills.
    fn location_of(&self, column: &Column) -> Result<u32> {
        let element = column.name.strip_suffix(']').and_then(|name| name.split_once('['));
        let (name, index) = element.unwrap_or((&column.name, "0"));
        let first = self.program.attribute(name).or(name.parse::<u16>().ok().map(u32::from));
        let first =
            first.ok_or_else(|| Error::Failed(format!("there is no attribute `{name}`")))?;
        Ok(first + u32::from(integer::<u16>(index)?) * column.locations)
    }

    fn probe_pixels(&mut self, is_relative: bool) -> Result<()> {
        let (read, given) = (&self.canvas.read, self.canvas.tolerances);
        let buffer = first_color(read);
        let tolerances = given.map(|bound| Tolerance::Absolute(bound.into()));
        let (mut probe, is_area) =
            probes::read(&mut self.words, is_relative, read.size, tolerances)?;
        // An alpha after `rgb` is common, and is not compared.
        if probe.color.len() == 3 && self.words.number_is_next() {
            self.words.number()?;
        }
        let format = self.script.image(buffer)?.format;
        if is_area && format.numeric == Numeric::Unorm && format.bits == [8; 4] {
            // piglit compares bytes here: it rounds the colour down, and the tolerance up.
            let steps = f32::from(u8::MAX);
            let of_steps = |count: f32| f64::from(count) / f64::from(steps);
            probe.color.iter_mut().for_each(|it| *it = of_steps((*it as f32 * steps).floor()));
            probe.tolerances =
                given.map(|it| Tolerance::Absolute(of_steps((it * steps).ceil() + 0.5)));
        }
        self.push(Action::ExpectPixels { buffer, probe });
        Ok(())
    }

    fn probe_depth(&mut self) -> Result<()> {
        let view = self.canvas.read.depth_stencil;
        let buffer = view.ok_or_else(|| Error::Failed("there is no depth buffer".into()))?.buffer;
        let (corner, color) = (self.words.integers()?, vec![self.words.number()?.to_f64()]);
        let tolerances = [Tolerance::Absolute(DEFAULT_TOLERANCE.into()); 4];
        let probe = PixelProbe { corner, size: [1; 2], color, tolerances };
        self.push(Action::ExpectPixels { buffer, probe });
        Ok(())
    }
}
