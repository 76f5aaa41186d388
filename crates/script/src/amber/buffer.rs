//! AmberScript's `BUFFER`, `IMAGE` and `STRUCT`.

use std::iter;

use realgar_memory::{self as memory, Dimension, Image};

use super::Parser;
use crate::data::{Format, Kind, Layout, Number, Scalar, Spelling, Type, texel_format_named};
use crate::model::BufferId;
use crate::words::{Words, integer, unknown};
use crate::{Error, Picture, Result, read_bytes, read_text};

/// Structures are copied into those that use them, so there can be only so many.
const MAX_STRUCTURE_PARTS: usize = 1024;

#[derive(Clone, Debug)]
pub(super) struct Declared {
    pub id: BufferId,
    pub format: Format,
    /// If its elements can be texels or attributes. Its sides may be still to come.
    image: Option<Image>,
}

impl Declared {
    /// The format of an element.
    pub fn attribute_format(&self) -> Result<memory::Format> {
        let why =
            || Error::Failed("the buffer's type is not that of a texel or an attribute".into());
        Ok(self.image.ok_or_else(why)?.format)
    }

    /// The format of texels with no gaps between them.
    pub fn texel_format(&self) -> Result<memory::Format> {
        let format = self.attribute_format()?;
        (format.size() == self.format.stride()).then_some(format).ok_or_else(|| {
            Error::Unsupported(format!("texels of {format}, with gaps between them"))
        })
    }

    pub fn image(&self, extent: [u32; 3]) -> Result<Image> {
        self.texel_format()?;
        Ok(Image { extent, ..self.image.expect("it has a format") })
    }
}

impl Parser<'_> {
    /// `BUFFER` and `IMAGE` differ only in which of the same words they allow.
    pub(super) fn buffer(&mut self) -> Result<()> {
        let name = self.words.word("a name")?;
        let (format, texel) = self.element()?;
        let image = texel.map(|format| Image::new(0, format, Dimension::D2, [1; 3]));
        let mut buffer = Declared { id: self.script.add_buffer(name)?, format, image };
        let mut elements = None;
        if let Some(extent) = self.image_settings(&mut buffer.image)? {
            let size = self.script.shape(buffer.id, buffer.image(extent)?)?.len();
            elements = Some(size / buffer.format.stride());
        } else if self.words.accept("SIZE") {
            elements = Some(self.words.integer::<u32>()? as usize);
        }
        let (id, format) = (buffer.id, &buffer.format);
        if self.words.accept("DATA") {
            let mut numbers = Vec::new();
            while self.words.block_continues()? {
                numbers.push(self.words.number()?);
            }
            self.fill(id, format, numbers.len(), numbers.into_iter())?;
        } else if self.words.accept_phrase("FILE PNG") {
            let Picture { size, bytes } = Picture::from_png(&read_bytes(&self.file_name()?)?)?;
            if format.stride() != Picture::FORMAT.size() {
                return Err(Error::Failed("a PNG file needs texels of four bytes".into()));
            }
            self.script.shape(id, buffer.image([size[0], size[1], 1])?)?[..bytes.len()]
                .copy_from_slice(&bytes);
        } else if let Some(elements) = elements.filter(|_| self.words.peek().is_some()) {
            self.sized_contents(id, format, elements * format.numbers_per_element())?;
        } else {
            self.script.grow(id, elements.unwrap_or(0).saturating_mul(format.stride()))?;
        }
        self.buffers.define(name, buffer)
    }

    fn element(&mut self) -> Result<(Format, Option<memory::Format>)> {
        match self.words.word("DATA_TYPE")? {
            "DATA_TYPE" | "FORMAT" => {}
            word => return Err(unknown("a buffer with", word)),
        }
        let spelling = self.words.word("a type")?;
        let (ty, texel) = match (texel_format_named(spelling), spelling.strip_suffix("[]")) {
            (Ok((texel, (scalar, count))), _) => (Type::Vector(scalar, count), Some(texel)),
            (_, Some(element)) => (array(self.type_named(element)?, 1, None), None),
            _ => match self.type_named(spelling)? {
                ty @ Type::Vector(scalar, count) => (ty, Some(scalar.texel_format(count))),
                ty => (ty, None),
            },
        };
        let layout = if self.words.accept("STD140") { Layout::Std140 } else { Layout::Std430 };
        self.words.accept("STD430");
        Ok((ty.format(layout)?, texel))
    }

    /// Gives the image's sides, if they are stated.
    fn image_settings(&mut self, image: &mut Option<Image>) -> Result<Option<[u32; 3]>> {
        let (Some(image), mut extent) = (image, None) else { return Ok(None) };
        let dimensions =
            [("DIM_1D", Dimension::D1), ("DIM_2D", Dimension::D2), ("DIM_3D", Dimension::D3)];
        loop {
            let words = &mut self.words;
            if let Some(axis) = ["WIDTH", "HEIGHT", "DEPTH"].iter().position(|it| words.accept(it))
            {
                extent.get_or_insert([1; 3])[axis] = words.integer()?;
            } else if let Some(row) = dimensions.iter().find(|row| words.accept(row.0)) {
                image.dimension = row.1;
            } else if words.accept("MIP_LEVELS") {
                *image = image.with_levels(words.integer()?);
            } else if words.accept("SAMPLES") {
                image.samples = words.integer()?;
            } else {
                return Ok(extent);
            }
        }
    }

    fn sized_contents(&mut self, id: BufferId, format: &Format, count: usize) -> Result<()> {
        match self.words.word("FILL, SERIES_FROM or FILE")? {
            "FILL" => {
                let number = self.words.number()?;
                self.fill(id, format, count, iter::repeat(number))
            }
            "SERIES_FROM" => {
                let start = self.words.number()?;
                self.words.expect("INC_BY")?;
                let step = self.words.number()?;
                let series = (0..count).map(|index| match start.stepped(step, index) {
                    Number::Integer(value) => wrapped(value, format.field(index).1),
                    float => float,
                });
                self.fill(id, format, count, series)
            }
            "FILE" if self.words.accept("BINARY") => {
                let bytes = read_bytes(&self.file_name()?)?;
                let room = self.script.grow(id, format.size_of(count).max(bytes.len()))?;
                room[..bytes.len()].copy_from_slice(&bytes);
                Ok(())
            }
            "FILE" => {
                self.words.expect("TEXT")?;
                let text = read_text(&self.file_name()?)?;
                let (mut file, mut numbers) = (Words::new(&text), Vec::new());
                while file.next_statement()? {
                    numbers.extend(file.numbers()?);
                }
                self.fill(id, format, count.max(numbers.len()), numbers.into_iter())
            }
            word => Err(unknown("a buffer with", word)),
        }
    }

    /// Makes room for `count` numbers, and writes as many of them as there are.
    fn fill(
        &mut self,
        id: BufferId,
        format: &Format,
        count: usize,
        numbers: impl Iterator<Item = Number>,
    ) -> Result<()> {
        format.write(numbers.take(count), self.script.grow(id, format.size_of(count))?)
    }

    fn type_named(&self, name: &str) -> Result<Type> {
        let scalar = |name| Scalar::named(name, Spelling::Amber);
        let built_in = match name.strip_suffix('>').and_then(|name| name.split_once('<')) {
            Some((shape, name)) => scalar(name).and_then(|scalar| Type::shaped(shape, scalar)),
            None => scalar(name).map(|scalar| Type::Vector(scalar, 1)),
        };
        (built_in.or_else(|| self.structs.things.get(name).cloned()))
            .ok_or_else(|| unknown("the type", name))
    }

    pub(super) fn structure(&mut self) -> Result<()> {
        let name = self.words.word("a name")?;
        let size = self.byte_count("STRIDE")?;
        let (mut members, mut total) = (Vec::new(), 0);
        while self.words.block_continues()? {
            let member = self.member()?;
            total += parts(&member.1);
            if total > MAX_STRUCTURE_PARTS {
                let why = format!("a structure of more than {MAX_STRUCTURE_PARTS} parts");
                return Err(Error::Unsupported(why));
            }
            members.push(member);
        }
        self.structs.define(name, Type::Struct { members, size })
    }

    fn member(&mut self) -> Result<(Option<usize>, Type)> {
        let spelling = self.words.word("a type")?;
        let (element, count) = match spelling.strip_suffix(']').and_then(|s| s.split_once('[')) {
            Some((element, count)) => (element, Some(integer::<u32>(count)? as usize)),
            None => (spelling, None),
        };
        let mut ty = self.type_named(element)?;
        self.words.word("the member's name")?;
        let offset = self.byte_count("OFFSET")?;
        let array_stride = self.byte_count("ARRAY_STRIDE")?;
        if let Type::Array { stride, .. } = &mut ty {
            *stride = self.byte_count("MATRIX_STRIDE")?;
        }
        self.words.end_of_statement()?;
        if let Some(count) = count {
            ty = array(ty, count, array_stride);
        }
        Ok((offset, ty))
    }

    /// The number after `keyword`, if that is next.
    fn byte_count(&mut self, keyword: &str) -> Result<Option<usize>> {
        Ok(self.words.integer_after::<u32>(keyword)?.map(|count| count as usize))
    }
}

fn array(element: Type, count: usize, stride: Option<usize>) -> Type {
    Type::Array { element: Box::new(element), count, stride }
}

fn parts(ty: &Type) -> usize {
    1 + match ty {
        Type::Vector(..) => 0,
        Type::Array { element, .. } => parts(element),
        Type::Struct { members, .. } => members.iter().map(|(_, member)| parts(member)).sum(),
    }
}

/// A series of integers wraps round, as it would in a shader.
fn wrapped(value: i128, scalar: Scalar) -> Number {
    match scalar.kind {
        Kind::Float => Number::Integer(value),
        _ => scalar.read(&value.to_le_bytes()),
    }
}
