//! The `[vertex data]` of VkScript and piglit: a row of headings, and a row for each vertex.

use realgar_memory::{Format, Numeric};

use super::Stream;
use crate::data::{Kind, Scalar, Type, texel_format_named};
use crate::words::{Words, integer, unknown};
use crate::{Error, Result};

/// OpenGL's names for how a number is stored.
const STORAGE: [(&str, Kind, usize); 9] = [
    ("byte", Kind::Signed, 1),
    ("ubyte", Kind::Unsigned, 1),
    ("short", Kind::Signed, 2),
    ("ushort", Kind::Unsigned, 2),
    ("int", Kind::Signed, 4),
    ("uint", Kind::Unsigned, 4),
    ("half", Kind::Float, 2),
    ("float", Kind::Float, 4),
    ("double", Kind::Float, 8),
];

#[derive(Clone, Debug)]
pub struct Column {
    /// A location or an attribute's name, with any array index.
    pub name: String,
    /// How many locations after the first of that attribute or element it is.
    pub step: u32,
    /// How many locations one element of the attribute takes.
    pub locations: u32,
    pub format: Format,
    /// How each number in a row is read, and how many there are.
    written: (Scalar, usize),
    bytes: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub columns: Vec<Column>,
}

impl Table {
    /// Reads the current statement.
    pub fn read_row(&mut self, words: &mut Words) -> Result<()> {
        if self.columns.is_empty() {
            let headings = std::iter::from_fn(|| words.optional());
            self.columns = headings.map(Column::new).collect::<Result<_>>()?;
            return Ok(());
        }
        for column in &mut self.columns {
            let ((scalar, count), is_narrowed) = (column.written, !column.format.is_64_bit());
            for _ in 0..count {
                let bits = scalar.parse_bits(words.word("a number")?)?;
                match scalar.size == size_of::<f64>() && is_narrowed {
                    true => column.bytes.extend((f64::from_bits(bits) as f32).to_le_bytes()),
                    false => column.bytes.extend(&bits.to_le_bytes()[..scalar.size]),
                }
            }
        }
        Ok(())
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.bytes.len() / column.format.size())
    }
}

impl Column {
    /// From `LOCATION/FORMAT`, `NAME/STORAGE/TYPE[/COLUMN]`, or the same with a count for the type.
    fn new(heading: &str) -> Result<Self> {
        let parts: Vec<&str> = heading.split('/').collect();
        let (name, bytes) = (parts[0].to_owned(), Vec::new());
        let (storage, ty, column) = match parts[1..] {
            [format] => {
                let (format, written) = texel_format_named(format)?;
                return Ok(Self { name, step: 0, locations: 1, format, written, bytes });
            }
            [storage, ty] => (storage, ty, 0),
            [storage, ty, column] => (storage, ty, integer::<u8>(column)?.into()),
            _ => return Err(Error::Failed(format!("`{heading}` is not a column's heading"))),
        };
        let row = STORAGE.iter().find(|row| row.0 == storage);
        let &(_, kind, size) = row.ok_or_else(|| unknown("the storage type", storage))?;
        let stored = Scalar { kind, size };
        let ty = match ty.parse() {
            Ok(count @ 1..=4) => Some(Type::Vector(stored, count)),
            _ => Type::named(ty),
        };
        let shape = ty.and_then(|ty| ty.columns_and_rows());
        let (seen, [columns, rows]) = shape.ok_or_else(|| unknown("the column", heading))?;
        let mut format = stored.texel_format(rows);
        match (seen.kind, kind) {
            (Kind::Float, Kind::Float) if seen.size < size => format = seen.texel_format(rows),
            (Kind::Float, Kind::Signed) => format.numeric = Numeric::Sscaled,
            (Kind::Float, Kind::Unsigned) => format.numeric = Numeric::Uscaled,
            _ => {}
        }
        let is_sound = (seen.size == size_of::<f64>()) == format.is_64_bit()
            && (seen.kind == Kind::Float) != format.is_integer();
        if !is_sound || format.name().is_none() {
            return Err(unknown("the column", heading));
        }
        let span = if format.is_64_bit() && rows > 2 { 2 } else { 1 };
        let (step, locations) = (column * span, columns as u32 * span);
        Ok(Self { name, step, locations, format, written: (stored, rows), bytes })
    }

    /// For an attribute or element that starts at `location`.
    pub fn stream(&self, location: u32) -> Stream {
        Stream::packed(location.saturating_add(self.step), self.format, self.bytes.clone())
    }
}
