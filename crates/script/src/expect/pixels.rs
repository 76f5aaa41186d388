//! Compares a rectangle of an image with one colour.

use realgar_memory::{Format, Image, Memory, Numeric, Place};

use super::Tolerance;
use crate::Result;
use crate::data::Number;
use crate::run::failed;

#[derive(Clone, Debug, PartialEq)]
pub struct PixelProbe {
    pub corner: [u32; 2],
    pub size: [u32; 2],
    /// From red, as a shader would read them. Channels past the last are not compared.
    pub color: Vec<f64>,
    pub tolerances: [Tolerance; 4],
}

impl PixelProbe {
    /// What Amber allows where a script says nothing.
    pub const AMBER_TOLERANCE: Tolerance = Tolerance::Absolute(0.002);

    /// Amber's rule: four are one for each channel, and else the first is for all.
    pub fn amber_tolerances(given: &[Tolerance]) -> [Tolerance; 4] {
        given.try_into().unwrap_or([given.first().copied().unwrap_or(Self::AMBER_TOLERANCE); 4])
    }

    /// Checks the image called `name`.
    pub fn check(&self, name: &str, image: &Image, memory: &Memory) -> Result<()> {
        let ([left, top], [width, height, _]) = (self.corner, image.level_extent(0));
        let [right, bottom] = [0, 1].map(|axis| self.corner[axis].saturating_add(self.size[axis]));
        if right > width || bottom > height || self.size.contains(&0) {
            return Err(failed(format!(
                "the probe is empty, or outside {name}'s {width}x{height}"
            )));
        } else if image.samples > 1 {
            return Err(failed(format!("{name} has several samples, and cannot be probed")));
        }
        let texel_size = image.format.size();
        for y in top..bottom {
            let start = image.texel_address(Place::at([left, y, 0])).expect("it is inside");
            let row = memory.bytes(start, self.size[0] as usize * texel_size).map_err(failed)?;
            let mut passed: &[u8] = &[];
            for (x, texel) in (left..).zip(row.chunks(texel_size)) {
                if texel != passed {
                    self.compare(&numbers(image.format, texel))
                        .map_err(|how| failed(format!("at ({x}, {y}), {name} {how}")))?;
                }
                passed = texel;
            }
        }
        Ok(())
    }

    fn compare(&self, actual: &[f64; 4]) -> Result<(), String> {
        let mut channels = self.tolerances.iter().zip(actual).zip(&self.color);
        if channels.all(|((tolerance, &actual), &expected)| tolerance.allows(actual, expected)) {
            return Ok(());
        }
        let list = |color: &[f64]| {
            let rounded = color.iter().map(|channel| Number::Float((channel * 1e4).round() / 1e4));
            rounded.map(|number| number.to_string()).collect::<Vec<_>>().join(", ")
        };
        Err(format!(
            "has ({}), expected ({})",
            list(&actual[..self.color.len()]),
            list(&self.color)
        ))
    }
}

fn numbers(format: Format, bytes: &[u8]) -> [f64; 4] {
    format.decode(bytes).0.map(|bits| match (format.numeric, format.is_64_bit()) {
        (Numeric::Uint, _) => bits as f64,
        (Numeric::Sint, true) => bits as i64 as f64,
        (Numeric::Sint, false) => (bits as i32).into(),
        (_, true) => f64::from_bits(bits),
        (_, false) => f32::from_bits(bits as u32).into(),
    })
}
