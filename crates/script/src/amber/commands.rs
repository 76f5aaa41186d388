//! AmberScript's commands and expectations.

use realgar_device::draw::Call;
use realgar_device::draw::state::Topology;
use realgar_memory::Texel;

use super::Parser;
use super::buffer::Declared;
use super::pipeline::Described;
use crate::drawing::{Geometry, normalised};
use crate::expect::{Comparison, Likeness, PixelProbe, Probe};
use crate::model::{Action, Command, Data};
use crate::words::{Words, unknown};
use crate::{Error, Result};

const MAX_CELLS: u64 = 1 << 20;

impl Parser<'_> {
    pub(super) fn repeat(&mut self) -> Result<()> {
        let (line, count) = (self.words.line, self.words.integer::<u32>()?);
        // What a clear fills with is settled here, and the first round may differ from the rest.
        let start = self.words.clone();
        for count in [count.min(1), count.saturating_sub(1)] {
            self.words = start.clone();
            let mut commands = Vec::new();
            while self.words.block_continues()? {
                let word = self.words.word("a command")?;
                commands.extend(self.command(word)?);
            }
            self.script.commands.push(Command { line, action: Action::Repeat { count, commands } });
        }
        Ok(())
    }

    /// `None` for a command that only sets something for later ones.
    pub(super) fn command(&mut self, word: &str) -> Result<Option<Command>> {
        let action = match word {
            "RUN" => self.run()?,
            "CLEAR" => self.described[*self.pipelines.read(&mut self.words)?].context.clear(),
            "CLEAR_COLOR" | "CLEAR_DEPTH" | "CLEAR_STENCIL" => {
                let words = &mut self.words;
                let clear = &mut self.described[*self.pipelines.read(words)?].context.clear;
                match word {
                    "CLEAR_DEPTH" => clear.depth = Some(words.float()?),
                    "CLEAR_STENCIL" => clear.stencil = Some(words.integer()?),
                    _ => clear.color = Some(Texel::from_floats(words.integers()?.map(fraction))),
                }
                return Ok(None);
            }
            "COPY" => {
                let from = self.buffers.read(&mut self.words)?.id;
                self.words.expect("TO")?;
                let to = self.buffers.read(&mut self.words)?;
                if let Some(image) = self.script.buffers[from.0].image {
                    self.script.shape(to.id, to.image(image.extent)?)?;
                }
                self.script.grow(to.id, self.script.buffers[from.0].bytes.len())?;
                Action::Copy { from, to: to.id }
            }
            "EXPECT" => self.expectation()?,
            _ => return Err(unknown("the command", word)),
        };
        Ok(Some(Command { line: self.words.line, action }))
    }

    fn run(&mut self) -> Result<Action> {
        let words = &mut self.words;
        words.accept("TIMED_EXECUTION");
        let pipeline = &mut self.described[*self.pipelines.read(words)?];
        if let Some(rays) = &pipeline.rays {
            return rays.run(words, &pipeline.context.bindings, &mut self.script);
        } else if !pipeline.is_graphics {
            return pipeline.context.dispatch(&mut self.script, words.integers()?);
        }
        let size = pipeline.context.framebuffer.size;
        let geometry = match words.word("a kind of draw")? {
            "DRAW_RECT" => Geometry::rectangle(rectangle(words, size)?),
            "DRAW_GRID" => grid(rectangle(words, size)?, words)?,
            "DRAW_ARRAY" => array(words, pipeline)?,
            word => return Err(unknown("the draw", word)),
        };
        pipeline.context.draw(&mut self.script, geometry)
    }

    fn expectation(&mut self) -> Result<Action> {
        let Declared { id: buffer, format, .. } = self.buffers.read(&mut self.words)?.clone();
        let kind = self.words.word("an expectation")?;
        if kind == "IDX" {
            let offset = self.words.integer::<u32>()?;
            if self.words.number_is_next() {
                let mut probe = pixel_probe(offset, &mut self.words)?;
                probe.color.truncate(self.script.image(buffer)?.format.components());
                return Ok(Action::ExpectPixels { buffer, probe });
            }
            let comparison = comparison(&mut self.words)?;
            let probe = Probe {
                offset: offset as usize,
                format,
                comparison,
                values: self.words.numbers()?,
            };
            return Ok(Action::ExpectValues { buffer, probe });
        }
        let is_rgba8 = (format.numbers_per_element(), format.stride()) == (4, 4);
        let make: Option<&dyn Fn(f64) -> Likeness> = match kind {
            "EQ_BUFFER" => None,
            "RMSE_BUFFER" => Some(&|limit| Likeness::RootMeanSquare(format.clone(), limit)),
            "EQ_HISTOGRAM_EMD_BUFFER" if is_rgba8 => Some(&Likeness::Histograms),
            word => return Err(unknown("the expectation", word)),
        };
        let (reference, mut likeness) =
            (self.buffers.read(&mut self.words)?.id, Likeness::SameBytes);
        if let Some(make) = make {
            self.words.expect("TOLERANCE")?;
            likeness = make(self.words.number()?.to_f64());
        }
        Ok(Action::ExpectAlike { buffer, reference, likeness })
    }
}

fn fraction(byte: u8) -> f32 {
    f32::from(byte) / f32::from(u8::MAX)
}

/// In normalised coordinates.
fn rectangle(words: &mut Words, size: [u32; 2]) -> Result<[f32; 4]> {
    words.expect("POS")?;
    let [x, y] = words.floats()?;
    words.expect("SIZE")?;
    let [width, height] = words.floats()?;
    Ok(normalised([x, y, width, height], size))
}

fn grid([x, y, width, height]: [f32; 4], words: &mut Words) -> Result<Geometry> {
    words.expect("CELLS")?;
    let [columns, rows]: [u32; 2] = words.integers()?;
    if u64::from(columns.max(1)) * u64::from(rows.max(1)) > MAX_CELLS {
        return Err(Error::Unsupported(format!("a grid of more than {MAX_CELLS} cells")));
    }
    let steps = [width / columns as f32, height / rows as f32];
    let cell = |column: u32, row: u32| {
        [[1, 1], [0, 1], [0, 0], [1, 1], [0, 0], [1, 0]].map(|[right, down]| {
            [x + steps[0] * (column + right) as f32, y + steps[1] * (row + down) as f32]
        })
    };
    let points = (0..rows).flat_map(|row| (0..columns).flat_map(move |column| cell(column, row)));
    Ok(Geometry::of_points(&points.collect::<Vec<_>>(), Topology::Triangles))
}

fn array(words: &mut Words, pipeline: &Described) -> Result<Geometry> {
    words.expect("AS")?;
    let topology = words.named()?;
    let (mut call, mut count, mut indices) = (Call::new(0, 0), None, None);
    while let Some(word) = words.optional() {
        match word {
            "INDEXED" => {
                let missing = || Error::Failed("the pipeline has no INDEX_DATA".into());
                indices = Some(pipeline.indices.ok_or_else(missing)?);
            }
            "START_IDX" => call.base_vertex = words.integer()?,
            "COUNT" => count = Some(words.integer()?),
            "START_INSTANCE" => call.first_instance = words.integer()?,
            "INSTANCE_COUNT" => call.instances = words.integer()?,
            _ => return Err(unknown("a draw with", word)),
        }
    }
    let available = indices.map_or(pipeline.vertices, |(_, _, count)| count);
    call.count = count.unwrap_or(available.saturating_sub(call.base_vertex));
    let indices = indices.map(|(buffer, size, _)| (Data::Buffer(buffer), size));
    Ok(Geometry { streams: pipeline.streams.clone(), indices, topology, call })
}

fn comparison(words: &mut Words) -> Result<Comparison> {
    Ok(match words.word("a comparison")? {
        "TOLERANCE" => {
            let mut tolerances = Vec::new();
            while !words.accept("EQ") {
                tolerances.push(words.word("EQ")?.parse()?);
            }
            Comparison::Equal(tolerances)
        }
        "EQ" => Comparison::Equal(Vec::new()),
        "NE" => Comparison::NotEqual,
        "LT" => Comparison::Less,
        "LE" => Comparison::LessOrEqual,
        "GT" => Comparison::Greater,
        "GE" => Comparison::GreaterOrEqual,
        word => return Err(unknown("the comparison", word)),
    })
}

/// Reads what follows the column, `x`.
fn pixel_probe(x: u32, words: &mut Words) -> Result<PixelProbe> {
    let corner = [x, words.integer()?];
    words.expect("SIZE")?;
    let size = words.integers()?;
    let channels = match words.word("a comparison")? {
        "EQ_RGB" => 3,
        "EQ_RGBA" => 4,
        word => return Err(unknown("the comparison", word)),
    };
    let color =
        (0..channels).map(|_| Ok(fraction(words.integer()?).into())).collect::<Result<_>>()?;
    let given = if words.accept("TOLERANCE") { words.rest() } else { Vec::new() };
    let given = given.into_iter().map(str::parse).collect::<Result<Vec<_>>>()?;
    Ok(PixelProbe { corner, size, color, tolerances: PixelProbe::amber_tolerances(&given) })
}
