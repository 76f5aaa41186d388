//! Numbers as scripts write them, and how they lie in a buffer.

use std::fmt;
use std::str::FromStr;

use half::f16;
use realgar_ir::float::from_host_toward_zero;
use realgar_memory::{self as memory, Numeric, Order};

use crate::words::unknown;
use crate::{Error, Result};

/// A number of no particular width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// `self + step * count`.
    pub fn stepped(self, step: Self, count: usize) -> Self {
        match (self, step) {
            (Self::Integer(start), Self::Integer(step)) => {
                Self::Integer(start.wrapping_add(step.wrapping_mul(count as i128)))
            }
            _ => Self::Float(self.to_f64() + step.to_f64() * count as f64),
        }
    }
}

impl FromStr for Number {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        let hex = word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"));
        let integer = hex.map_or_else(|| word.parse(), |digits| i128::from_str_radix(digits, 16));
        (integer.map(Self::Integer).or_else(|_| word.parse().map(Self::Float)))
            .map_err(|_| Error::Failed(format!("`{word}` is not a number")))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Integer(value) => write!(f, "{value}"),
            // A widened single would otherwise show digits that it never had.
            Self::Float(value) if f64::from(value as f32) == value => {
                write!(f, "{:?}", value as f32)
            }
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// The type of one number in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub kind: Kind,
    /// In bytes.
    pub size: usize,
}

/// Each scalar type, with its name in each [`Spelling`].
const SCALARS: [(Kind, usize, [&str; 5]); 11] = [
    (Kind::Signed, 1, ["i8", "int8", "int8_t", "i8", "char"]),
    (Kind::Signed, 2, ["i16", "int16", "int16_t", "i16", "short"]),
    (Kind::Signed, 4, ["i32", "int32", "int", "i", "int"]),
    (Kind::Signed, 8, ["i64", "int64", "int64_t", "i64", "long"]),
    (Kind::Unsigned, 1, ["u8", "uint8", "uint8_t", "u8", "uchar"]),
    (Kind::Unsigned, 2, ["u16", "uint16", "uint16_t", "u16", "ushort"]),
    (Kind::Unsigned, 4, ["u32", "uint32", "uint", "u", "uint"]),
    (Kind::Unsigned, 8, ["u64", "uint64", "uint64_t", "u64", "ulong"]),
    (Kind::Float, 2, ["f16", "float16", "float16_t", "f16", "half"]),
    (Kind::Float, 4, ["f32", "float", "float", "", "float"]),
    (Kind::Float, 8, ["f64", "double", "double", "d", "double"]),
];

/// A way of naming scalar types.
#[derive(Clone, Copy)]
pub enum Spelling {
    CommandLine,
    Amber,
    Glsl,
    /// Of GLSL's vectors and matrices.
    GlslPrefix,
    OpenCl,
}

impl Scalar {
    pub fn named(name: &str, spelling: Spelling) -> Option<Self> {
        let row = SCALARS.iter().find(|(_, _, names)| names[spelling as usize] == name);
        row.map(|&(kind, size, _)| Self { kind, size })
    }

    /// The bits that stand for `number`. An integer type takes either signedness of its width.
    pub fn bits(self, number: Number) -> Result<u64> {
        let width = 8 * self.size;
        match (self.kind, number) {
            (Kind::Float, _) => Ok(match self.size {
                2 => f16::from_f64(number.to_f64()).to_bits().into(),
                4 => (number.to_f64() as f32).to_bits().into(),
                _ => number.to_f64().to_bits(),
            }),
            (_, Number::Integer(value)) if (-1 << (width - 1)..1 << width).contains(&value) => {
                Ok(value as u64 & u64::MAX >> (64 - width))
            }
            (_, Number::Float(value)) if value.fract() == 0.0 => {
                self.bits(Number::Integer(value as i128))
            }
            _ => Err(Error::Failed(format!("{number} is not a {width}-bit integer"))),
        }
    }

    /// The bits that `word` stands for in piglit's files, where hexadecimal digits are a float's
    /// bits, integers wrap round, and a number may have one of GLSL's suffixes.
    pub fn parse_bits(self, word: &str) -> Result<u64> {
        let (digits, sign) = word.strip_prefix('-').map_or((word, 1), |digits| (digits, -1));
        let is_hex = digits.starts_with("0x") || digits.starts_with("0X");
        let has_suffix = !is_hex && digits.starts_with(|it: char| it.is_ascii_digit() || it == '.');
        let word =
            if has_suffix { word.trim_end_matches(['u', 'U', 'l', 'L', 'f', 'F']) } else { word };
        let wrapped = |value: i128| value as u64 & u64::MAX >> (64 - 8 * self.size);
        match (self.kind, is_hex, if is_hex { digits } else { word }.parse()?) {
            (_, true, Number::Integer(value)) => Ok(wrapped(value.wrapping_mul(sign))),
            // Rounding twice could give a neighbour, and an integer has no negative zero.
            (Kind::Float, _, _)
                if self.size == 4
                    && let Ok(float) = word.parse::<f32>() =>
            {
                Ok(float.to_bits().into())
            }
            (Kind::Float, _, number) => {
                self.bits(Number::Float(word.parse().unwrap_or(number.to_f64())))
            }
            (_, _, Number::Integer(value)) => Ok(wrapped(value)),
            (_, _, number) => self.bits(number),
        }
    }

    /// The format of a texel or an attribute with `count` of these.
    pub fn texel_format(self, count: usize) -> memory::Format {
        let numeric = match self.kind {
            Kind::Signed => Numeric::Sint,
            Kind::Unsigned => Numeric::Uint,
            Kind::Float => Numeric::Float,
        };
        memory::Format::new(&[8 * self.size as u8; 4][..count], numeric, Order::Rgba)
    }

    /// Writes `number` at the start of `bytes`. Amber makes a half by cutting a single short, and
    /// the expected results of its tests depend on that.
    pub fn write(self, number: Number, bytes: &mut [u8]) -> Result<()> {
        let bits = match (self.kind, self.size) {
            (Kind::Float, 2) => {
                from_host_toward_zero(realgar_ir::Type::B16, (number.to_f64() as f32).into())
            }
            _ => self.bits(number)?,
        };
        bytes[..self.size].copy_from_slice(&bits.to_le_bytes()[..self.size]);
        Ok(())
    }

    /// The number at the start of `bytes`.
    pub fn read(self, bytes: &[u8]) -> Number {
        let mut widened = [0; 8];
        widened[..self.size].copy_from_slice(&bytes[..self.size]);
        let bits = u64::from_le_bytes(widened);
        let unused = 64 - 8 * self.size;
        match (self.kind, self.size) {
            (Kind::Unsigned, _) => Number::Integer(bits.into()),
            (Kind::Signed, _) => Number::Integer(((bits << unused) as i64 >> unused).into()),
            (Kind::Float, 2) => Number::Float(f16::from_bits(bits as u16).into()),
            (Kind::Float, 4) => Number::Float(f32::from_bits(bits as u32).into()),
            (Kind::Float, _) => Number::Float(f64::from_bits(bits)),
        }
    }
}

/// The format with this Vulkan name, and the numbers that a script writes for one texel: each
/// channel's bits, or all of them as one number if they are packed.
pub fn texel_format_named(name: &str) -> Result<(memory::Format, (Scalar, usize))> {
    let format = memory::Format::from_name(name.strip_prefix("VK_FORMAT_").unwrap_or(name));
    let format = format.ok_or_else(|| unknown("the format", name))?;
    let (count, size) = (format.components(), usize::from(format.bits[0]) / 8);
    if name.contains("_PACK") || count * size != format.size() {
        return Ok((format, (Scalar { kind: Kind::Unsigned, size: format.size() }, 1)));
    }
    let kind = match format.numeric {
        Numeric::Float => Kind::Float,
        Numeric::Snorm | Numeric::Sscaled | Numeric::Sint => Kind::Signed,
        _ => Kind::Unsigned,
    };
    Ok((format, (Scalar { kind, size }, count)))
}

/// The rules by which GLSL lays out a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Std140,
    Std430,
}

impl Layout {
    /// The alignment of an array, matrix or structure whose parts have the alignment `inner`.
    fn aggregate_alignment(self, inner: usize) -> usize {
        const STD140_ALIGNMENT: usize = 16;
        if self == Self::Std140 { inner.max(STD140_ALIGNMENT) } else { inner }
    }
}

/// The type of a buffer's elements.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// A scalar is a vector of one.
    Vector(Scalar, usize),
    /// A matrix is an array of its columns.
    Array { element: Box<Type>, count: usize, stride: Option<usize> },
    /// Each member may have a stated offset.
    Struct { members: Vec<(Option<usize>, Type)>, size: Option<usize> },
}

/// The most bytes in one element of a buffer, and the most numbers.
const MAX_ELEMENT_SIZE: usize = 1 << 20;

impl Type {
    /// A vector or matrix by the shape that GLSL calls `vec3`, `mat2` or `mat4x3`.
    pub fn shaped(shape: &str, scalar: Scalar) -> Option<Self> {
        let count = |digit: &str| digit.parse().ok().filter(|count| (2..=4).contains(count));
        if let Some(length) = shape.strip_prefix("vec") {
            return Some(Self::Vector(scalar, count(length)?));
        }
        let sides = shape.strip_prefix("mat")?;
        let (columns, rows) = sides.split_once('x').unwrap_or((sides, sides));
        let element = Box::new(Self::Vector(scalar, count(rows)?));
        Some(Self::Array { element, count: count(columns)?, stride: None })
    }

    /// A scalar, vector or matrix by its name in GLSL.
    pub fn named(name: &str) -> Option<Self> {
        match name.find("vec").or_else(|| name.find("mat")) {
            Some(at) => {
                Self::shaped(&name[at..], Scalar::named(&name[..at], Spelling::GlslPrefix)?)
            }
            None => Some(Self::Vector(Scalar::named(name, Spelling::Glsl)?, 1)),
        }
    }

    /// Of a scalar, a vector or a matrix.
    pub fn columns_and_rows(&self) -> Option<(Scalar, [usize; 2])> {
        match *self {
            Self::Vector(scalar, rows) => Some((scalar, [1, rows])),
            Self::Array { ref element, count, .. } => match **element {
                Self::Vector(scalar, rows) => Some((scalar, [count, rows])),
                _ => None,
            },
            Self::Struct { .. } => None,
        }
    }

    pub fn format(&self, layout: Layout) -> Result<Format> {
        let mut format = Format { fields: Vec::new(), size: 0, alignment: 1 };
        match self {
            &Self::Vector(scalar, length) => {
                format.fields.extend((0..length).map(|index| (index * scalar.size, scalar)));
                format.size = length * scalar.size;
                format.alignment = format.size.next_power_of_two();
            }
            Self::Array { element, count, stride } => {
                let element = element.format(layout)?;
                format.alignment = layout.aggregate_alignment(element.alignment);
                let stride = stride.unwrap_or(element.size.next_multiple_of(format.alignment));
                for index in 0..*count {
                    format.append(index * stride, &element)?;
                }
                format.size = format.size.max(count * stride);
            }
            Self::Struct { members, size } => {
                for (offset, member) in members {
                    let member = member.format(layout)?;
                    let next = format.size.next_multiple_of(member.alignment);
                    format.append(offset.unwrap_or(next), &member)?;
                }
                format.alignment = layout.aggregate_alignment(format.alignment);
                format.size = format.stride();
                if let Some(size) = *size {
                    let end = format.fields.iter().map(|(at, scalar)| at + scalar.size).max();
                    (format.size, format.alignment) = (size.max(end.unwrap_or(0)), 1);
                }
            }
        }
        if format.fields.is_empty() {
            return Err(Error::Failed("the type holds no numbers".into()));
        }
        Ok(format)
    }
}

/// Where the numbers of a run of elements lie.
#[derive(Clone, Debug, PartialEq)]
pub struct Format {
    /// The offset and type of each number of one element.
    fields: Vec<(usize, Scalar)>,
    size: usize,
    alignment: usize,
}

impl Format {
    fn append(&mut self, offset: usize, part: &Format) -> Result<()> {
        if (offset + part.size).max(self.fields.len() + part.fields.len()) > MAX_ELEMENT_SIZE {
            let limit = MAX_ELEMENT_SIZE >> 20;
            return Err(Error::Unsupported(format!("a type of more than {limit} MiB")));
        }
        self.fields.extend(part.fields.iter().map(|&(at, scalar)| (offset + at, scalar)));
        self.size = self.size.max(offset + part.size);
        self.alignment = self.alignment.max(part.alignment);
        Ok(())
    }

    /// The bytes from one element to the next.
    pub fn stride(&self) -> usize {
        self.size.next_multiple_of(self.alignment)
    }

    pub fn numbers_per_element(&self) -> usize {
        self.fields.len()
    }

    /// The offset and type of the `index`th number.
    pub fn field(&self, index: usize) -> (usize, Scalar) {
        let (offset, scalar) = self.fields[index % self.fields.len()];
        (index / self.fields.len() * self.stride() + offset, scalar)
    }

    /// The size of the whole elements that `count` numbers begin.
    pub fn size_of(&self, count: usize) -> usize {
        count.div_ceil(self.fields.len()).saturating_mul(self.stride())
    }

    /// Writes `numbers` to `bytes`, which must be long enough.
    pub fn write(&self, numbers: impl Iterator<Item = Number>, bytes: &mut [u8]) -> Result<()> {
        numbers.enumerate().try_for_each(|(index, number)| {
            let (offset, scalar) = self.field(index);
            scalar.write(number, &mut bytes[offset..])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scalar(name: &str) -> Scalar {
        Scalar::named(name, Spelling::CommandLine).unwrap()
    }

    fn offsets(ty: &Type, layout: Layout, count: usize) -> Vec<usize> {
        let format = ty.format(layout).unwrap();
        (0..count).map(|index| format.field(index).0).collect()
    }

    #[test]
    fn three_components_take_the_room_of_four() {
        let vec3 = Type::shaped("vec3", scalar("f16")).unwrap();
        assert_eq!(offsets(&vec3, Layout::Std430, 4), [0, 2, 4, 8]);
    }

    #[test]
    fn std140_pads_columns_to_16_bytes() {
        let mat2 = Type::shaped("mat2", scalar("f32")).unwrap();
        assert_eq!(offsets(&mat2, Layout::Std430, 5), [0, 4, 8, 12, 16]);
        assert_eq!(offsets(&mat2, Layout::Std140, 5), [0, 4, 16, 20, 32]);
    }

    #[test]
    fn a_scalar_member_follows_a_vec3_closely() {
        let members = [1, 3, 1].map(|length| (None, Type::Vector(scalar("u32"), length)));
        let ty = Type::Struct { members: members.to_vec(), size: None };
        assert_eq!(offsets(&ty, Layout::Std430, 6), [0, 16, 20, 24, 28, 32]);
    }

    #[test]
    fn integers_fit_with_either_sign_or_are_refused() {
        let bits = |name, word: &str| scalar(name).bits(word.parse().unwrap());
        assert_eq!(bits("u8", "-1"), Ok(0xff));
        assert_eq!(bits("i64", "0xffffffffffffffff"), Ok(u64::MAX));
        assert!(bits("u8", "256").is_err());
        assert!(bits("i32", "1.5").is_err());
        assert_eq!(bits("f16", "-2"), Ok(0xc000));
    }

    #[test]
    fn piglit_writes_floats_as_bits_and_numbers_with_suffixes() {
        let bits = |name, word| scalar(name).parse_bits(word).unwrap();
        assert_eq!(
            ["0x3f80000f", "-0", "2.5f", "inf"].map(|it| bits("f32", it)),
            [0x3f80_000f, 0x8000_0000, 0x4020_0000, 0x7f80_0000]
        );
        assert_eq!(
            ["7u", "-0x40000000", "-1"].map(|it| bits("u32", it)),
            [7, 0xc000_0000, 0xffff_ffff]
        );
    }

    #[test]
    fn reading_extends_the_sign() {
        assert_eq!(scalar("i16").read(&[0xfe, 0xff, 7]), Number::Integer(-2));
        assert_eq!(scalar("u16").read(&[0xfe, 0xff, 7]), Number::Integer(0xfffe));
    }
}
