//! AmberScript's `BUFFER` and `STRUCT`.

use std::iter;

use super::Parser;
use crate::data::{Format, Kind, Layout, Number, Scalar, Spelling, Type};
use crate::model::BufferId;
use crate::words::{Words, integer, unknown};
use crate::{Error, Result, read_bytes, read_text};

/// Structures are copied into those that use them, so there can be only so many.
const MAX_STRUCTURE_PARTS: usize = 1024;

impl Parser<'_> {
    pub(super) fn buffer(&mut self) -> Result<()> {
        let name = self.words.word("a name")?;
        match self.words.word("DATA_TYPE")? {
            "DATA_TYPE" => {}
            word => return Err(unknown("a buffer with", word)),
        }
        let spelling = self.words.word("a type")?;
        let ty = match spelling.strip_suffix("[]") {
            Some(element) => array(self.type_named(element)?, 1, None),
            None => self.type_named(spelling)?,
        };
        let layout = if self.words.accept("STD140") { Layout::Std140 } else { Layout::Std430 };
        self.words.accept("STD430");
        let (id, format) = (self.script.add_buffer(name), ty.format(layout)?);
        match self.words.word("DATA or SIZE")? {
            "DATA" => {
                let mut numbers = Vec::new();
                while self.words.block_continues()? {
                    numbers.push(self.words.number()?);
                }
                self.fill(id, &format, numbers.len(), numbers.into_iter())?;
            }
            "SIZE" => self.sized_contents(id, &format)?,
            word => return Err(unknown("a buffer with", word)),
        }
        self.buffers.define(name, (id, format))
    }

    fn sized_contents(&mut self, id: BufferId, format: &Format) -> Result<()> {
        let count = self.words.integer::<u32>()? as usize * format.numbers_per_element();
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
        self.words.accept(keyword).then(|| Ok(self.words.integer::<u32>()? as usize)).transpose()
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
