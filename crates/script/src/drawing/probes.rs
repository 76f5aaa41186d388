//! The probes of pixels that VkScript and piglit share.

use crate::Result;
use crate::expect::{PixelProbe, Tolerance};
use crate::words::{Words, unknown};

/// Reads what follows `probe` or `relative probe`: `[all|rect] rgb|rgba`, a place and a colour.
/// The image has `size`. Also says whether it is of an area, and not of one pixel.
pub fn read(
    words: &mut Words,
    is_relative: bool,
    size: [u32; 2],
    tolerances: [Tolerance; 4],
) -> Result<(PixelProbe, bool)> {
    let (is_all, is_rect) = (words.accept("all"), words.accept("rect"));
    let channels = match words.word("rgb or rgba")? {
        "rgb" => 3,
        "rgba" => 4,
        word => return Err(unknown("a probe of", word)),
    };
    // piglit's mark for a target of integers, which the target's own format tells.
    words.accept("int");
    let mut pair = || -> Result<[u32; 2]> {
        let given = words.floats::<2>()?;
        let scale = |axis: usize| if is_relative { size[axis] as f32 } else { 1.0 };
        Ok([0, 1].map(|axis| (given[axis] * scale(axis)) as u32))
    };
    let (corner, size) = match (is_all, is_rect) {
        (true, _) => ([0; 2], size),
        (_, true) => (pair()?, pair()?),
        _ if is_relative => {
            let [x, y] = pair()?;
            ([x.min(size[0].saturating_sub(1)), y.min(size[1].saturating_sub(1))], [1; 2])
        }
        _ => (pair()?, [1; 2]),
    };
    let color = (0..channels).map(|_| Ok(words.number()?.to_f64())).collect::<Result<_>>()?;
    Ok((PixelProbe { corner, size, color, tolerances }, is_all || is_rect))
}
