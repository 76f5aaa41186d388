//! Compares two buffers.

use crate::Result;
use crate::data::Format;
use crate::run::failed;

const CHANNELS: usize = 4;
const LEVELS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub enum Likeness {
    SameBytes,
    /// The most that the root of the mean squared difference of their numbers may be.
    RootMeanSquare(Format, f64),
    /// Of texels of four bytes: the most that the earth mover's distance between the histograms
    /// of any channel may be, from 0 to 1.
    Histograms(f64),
}

impl Likeness {
    /// Checks two named buffers.
    pub fn check(
        &self,
        (name, bytes): (&str, &[u8]),
        (other, reference): (&str, &[u8]),
    ) -> Result<()> {
        if bytes.len() != reference.len() {
            let (size, wanted) = (bytes.len(), reference.len());
            return Err(failed(format!("{name} has {size} bytes, but {other} has {wanted}")));
        }
        let (distance, limit) = match *self {
            Self::SameBytes => {
                return first_difference(bytes, reference).map_or(Ok(()), |(at, a, b)| {
                    Err(failed(format!("at byte {at}, {name} has {a:#x} but {other} has {b:#x}")))
                });
            }
            Self::RootMeanSquare(ref format, limit) => (deviation(format, bytes, reference), limit),
            Self::Histograms(limit) => {
                let distances = (0..CHANNELS).map(|channel| earth_moved(channel, bytes, reference));
                (distances.fold(0.0, f64::max), limit)
            }
        };
        let why = || failed(format!("{name} is {distance} from {other}, and may be {limit}"));
        (distance <= limit).then_some(()).ok_or_else(why)
    }
}

/// Its offset, and the two words.
fn first_difference(a: &[u8], b: &[u8]) -> Option<(usize, u32, u32)> {
    let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
    let index = a.chunks(4).zip(b.chunks(4)).position(|(a, b)| a != b)?;
    Some((4 * index, word(a.chunks(4).nth(index)?), word(b.chunks(4).nth(index)?)))
}

fn deviation(format: &Format, a: &[u8], b: &[u8]) -> f64 {
    let count = a.len() / format.stride() * format.numbers_per_element();
    let squares = (0..count).map(|index| {
        let (at, scalar) = format.field(index);
        (scalar.read(&a[at..]).to_f64() - scalar.read(&b[at..]).to_f64()).powi(2)
    });
    (squares.sum::<f64>() / count.max(1) as f64).sqrt()
}

/// In one dimension, the cheapest way to move the earth pairs the values in their order.
fn earth_moved(channel: usize, a: &[u8], b: &[u8]) -> f64 {
    let [a, b] = [a, b].map(|bytes| {
        let mut values: Vec<u8> = bytes.iter().copied().skip(channel).step_by(CHANNELS).collect();
        values.sort_unstable();
        values
    });
    let moved: u64 = a.iter().zip(&b).map(|(a, &b)| u64::from(a.abs_diff(b))).sum();
    moved as f64 / (a.len().max(1) * LEVELS) as f64
}
