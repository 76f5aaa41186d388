//! Images as people see them, and as PNG files.

use std::io::Cursor;

use png::{BitDepth, ColorType, Transformations};
use realgar_memory::{Fault, Format, Image, Memory, Numeric, Place};

use crate::Result;
use crate::run::failed;

const MAX_BYTES: usize = 1 << 28;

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

    pub fn from_png(file: &[u8]) -> Result<Self> {
        let limits = png::Limits { bytes: MAX_BYTES };
        let mut decoder = png::Decoder::new_with_limits(Cursor::new(file), limits);
        decoder
            .set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
        let mut reader = decoder.read_info().map_err(failed)?;
        let size = reader.output_buffer_size().filter(|&size| size <= MAX_BYTES);
        let too_large = || failed(format!("the picture is larger than {} MiB", MAX_BYTES >> 20));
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
