//! The data that `realgar run` is given, and gives back.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use npyz::{DType, NpyHeader, Order, WriterBuilder};
use realgar_script::Picture;
use realgar_script::data::{Number, Scalar, Spelling};

use crate::files::{self, Failure};
use crate::settings::integer;

const MAX_BYTES: usize = 1 << 31;

#[derive(Clone, Debug)]
pub enum Contents {
    File(PathBuf),
    Zeros(usize),
}

#[derive(Clone, Debug)]
pub enum Spec {
    /// What it starts with, and where it is written afterwards.
    Buffer(Contents, Option<PathBuf>),
    /// Likewise, of PNG files.
    Picture(PathBuf, Option<PathBuf>),
    Shared(u32),
    Bytes(Vec<u8>),
    Number(Vec<u8>),
}

/// A type such as `u32` or `f16`.
pub fn scalar(name: &str) -> Result<Scalar, String> {
    Scalar::named(name, Spelling::CommandLine)
        .ok_or_else(|| format!("`{name}` is not a type such as u32, i8 or f32"))
}

impl FromStr for Spec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, rest) = text
            .split_once(':')
            .ok_or("it must start with buf:, zero:, png:, lds:, bytes: or a type")?;
        let (first, output) = rest
            .split_once(':')
            .map_or((rest, None), |(first, output)| (first, Some(output.into())));
        let size = || {
            integer(first)
                .and_then(|size| usize::try_from(size).ok())
                .filter(|&size| size <= MAX_BYTES)
                .ok_or("the size must be at most 2 GiB")
        };
        Ok(match kind {
            "buf" => Self::Buffer(Contents::File(first.into()), output),
            "zero" => Self::Buffer(Contents::Zeros(size()?), output),
            "png" => Self::Picture(first.into(), output),
            "lds" => Self::Shared(size()? as u32),
            "bytes" => {
                let byte = |at: usize| {
                    rest.get(at..at + 2).and_then(|digits| u8::from_str_radix(digits, 16).ok())
                };
                Self::Bytes(
                    (0..rest.len())
                        .step_by(2)
                        .map(byte)
                        .collect::<Option<_>>()
                        .ok_or("each byte is two hexadecimal digits")?,
                )
            }
            _ => {
                let (scalar, number) = (
                    scalar(kind)?,
                    integer(rest)
                        .map(Number::Integer)
                        .or_else(|| rest.parse().ok().map(Number::Float)),
                );
                let bits = scalar
                    .bits(number.ok_or("a number must follow the type")?)
                    .map_err(|error| error.to_string())?;
                Self::Number(bits.to_le_bytes()[..scalar.size].into())
            }
        })
    }
}

pub fn load_png(path: &Path) -> Result<Picture, Failure> {
    Picture::from_png(&files::read(path)?).map_err(|error| Failure::new(path, error))
}

pub fn save_png(path: &Path, picture: &Picture) -> Result<(), Failure> {
    files::write(path, &picture.to_png().map_err(|error| Failure::new(path, error))?)
}

/// Bytes, and the header that they came with, if they were a NumPy array.
pub struct Array {
    pub bytes: Vec<u8>,
    header: Vec<u8>,
}

impl Contents {
    pub fn load(&self) -> Result<Array, Failure> {
        match self {
            Self::Zeros(size) => Ok(Array::of(vec![0; *size])),
            Self::File(path) if files::has_suffix(path, "npy") => {
                let mut header = files::read(path)?;
                let mut data = &header[..];
                let parsed =
                    NpyHeader::from_reader(&mut data).map_err(|error| Failure::new(path, error))?;
                let is_plain = matches!(parsed.dtype(), DType::Plain(ty)
                    if ty.endianness() != npyz::Endianness::Big);
                if !is_plain || (parsed.order() == Order::Fortran && parsed.shape().len() > 1) {
                    return Err(Failure::new(
                        path,
                        "only arrays of little-endian numbers in C order are supported",
                    ));
                }
                Ok(Array { bytes: header.split_off(header.len() - data.len()), header })
            }
            Self::File(path) => Ok(Array::of(files::read(path)?)),
        }
    }
}

impl Array {
    pub fn of(bytes: Vec<u8>) -> Self {
        Self { bytes, header: Vec::new() }
    }

    /// Writes `bytes`. As a NumPy array they have this one's type and shape, or else are bytes.
    pub fn save(&self, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        if !files::has_suffix(path, "npy") || !self.header.is_empty() {
            let header = if files::has_suffix(path, "npy") { &self.header[..] } else { &[] };
            return files::write(path, &[header, bytes].concat());
        }
        let mut file = Vec::new();
        let mut write = || {
            let mut writer = npyz::WriteOptions::new()
                .default_dtype()
                .shape(&[bytes.len() as u64])
                .writer(&mut file)
                .begin_nd()?;
            writer.extend(bytes.iter().copied())?;
            writer.finish()
        };
        write().map_err(|error| Failure::new(path, error))?;
        files::write(path, &file)
    }
}
