//! Images as people see them, and as PNG files.

use std::io::Cursor;

use png::{BitDepth, ColorType, Transformations};
use realgar_device::draw::MAX_SIDE;
use realgar_memory::{Dimension, Fault, Format, Image, Memory, Numeric, Place, Texel};

use crate::Result;
use crate::run::failed;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub size: [u32; 2],
    /// In [`Self::FORMAT`], from the top left.
    pub bytes: Vec<u8>,
}

impl Picture {
    pub const FORMAT: Format = Format::R8G8B8A8_UNORM;

    /// Of the first level, layer and sample. Integers are shown as they are, up to 255.
    pub fn of(mut image: Image, memory: &Memory, is_bottom_up: bool) -> Result<Self, Fault> {
        // A PNG is in sRGB too.
        if image.format.numeric == Numeric::Srgb {
            image.format.numeric = Numeric::Unorm;
        }
        let ([width, height, _], mut bytes) = (image.level_extent(0), Vec::new());
        let format = if image.format.is_integer() { Format::R8G8B8A8_UINT } else { Self::FORMAT };
        for row in 0..height {
            let y = if is_bottom_up { height - 1 - row } else { row };
            for x in 0..width {
                let mut pixel = [0; 4];
                format.encode(image.load(memory, Place::at([x, y, 0]))?, &mut pixel);
                if image.format.components() < pixel.len() {
                    pixel[3] = u8::MAX;
                }
                bytes.extend(pixel);
            }
        }
        Ok(Self { size: [width, height], bytes })
    }

    /// Puts it in memory with all its levels, each the mean of the one before.
    pub fn to_texture(&self, memory: &mut Memory) -> Result<Image, Fault> {
        let [width, height] = self.size;
        let mut image = Image::new(0, Self::FORMAT, Dimension::D2, [width, height, 1]);
        image = image.with_levels(width.max(height).ilog2() + 1);
        let mut bytes = self.bytes.clone();
        bytes.resize(image.size() as usize, 0);
        image.address = memory.allocate(bytes);
        for level in 1..image.levels {
            let ([columns, rows, _], above) =
                (image.level_extent(level), image.level_extent(level - 1));
            for (x, y) in (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))) {
                let mut mean = [0.0; 4];
                for [right, down] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
                    let at =
                        [(2 * x + right).min(above[0] - 1), (2 * y + down).min(above[1] - 1), 0];
                    let texel = image.load(memory, Place { level: level - 1, ..Place::at(at) })?;
                    mean.iter_mut().zip(texel.floats()).for_each(|(sum, part)| *sum += part / 4.0);
                }
                image.store(
                    memory,
                    Place { level, ..Place::at([x, y, 0]) },
                    Texel::from_floats(mean),
                )?;
            }
        }
        Ok(image)
    }

    pub fn from_png(file: &[u8]) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder
            .set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
        let mut reader = decoder.read_info().map_err(failed)?;
        let (width, height) = reader.info().size();
        let size = reader.output_buffer_size().filter(|_| width.max(height) <= MAX_SIDE);
        let too_large = || failed(format!("the picture is larger than {MAX_SIDE}x{MAX_SIDE}"));
        let mut bytes = vec![0; size.ok_or_else(too_large)?];
        let frame = reader.next_frame(&mut bytes).map_err(failed)?;
        bytes.truncate(frame.buffer_size());
        if frame.color_type == ColorType::GrayscaleAlpha {
            let pairs = bytes.as_chunks().0.iter();
            bytes = pairs.flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
        }
        Ok(Self { size: [frame.width, frame.height], bytes })
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size[0], self.size[1]);
        encoder.set_color(ColorType::Rgba);
        encoder.set_depth(BitDepth::Eight);
        let mut writer = encoder.write_header().map_err(failed)?;
        writer.write_image_data(&self.bytes).and_then(|()| writer.finish()).map_err(failed)?;
        Ok(file)
    }
}
