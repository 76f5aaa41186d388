//! Compares buffers whose types are not known.

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tolerance {
    /// The same bits, but that one NaN is as good as another.
    Exact,
    /// Floats may differ by this share of the larger of their size and one: 0.1% for singles, and
    /// 2% for halves. What is not finite in the reference may be anything.
    Rounding,
    /// Likewise, where there are no halves. Singles that are far apart can look like two halves
    /// that are near.
    RoundingOfSingles,
}

impl Tolerance {
    fn admits(self, expected: f32, found: f32, share: f32) -> bool {
        match self {
            Self::Exact => {
                expected.to_bits() == found.to_bits() || (expected.is_nan() && found.is_nan())
            }
            Self::Rounding | Self::RoundingOfSingles => {
                !expected.is_finite() || (expected - found).abs() <= share * expected.abs().max(1.0)
            }
        }
    }

    /// A dword may be one single or two halves.
    fn admits_dword(self, expected: u32, found: u32) -> bool {
        let half = |dword: u32, shift: u32| f16::from_bits((dword >> shift) as u16).to_f32();
        expected == found
            || self.admits(f32::from_bits(expected), f32::from_bits(found), 1e-3)
            || (self != Self::RoundingOfSingles
                && [0, 16]
                    .into_iter()
                    .all(|shift| self.admits(half(expected, shift), half(found, shift), 2e-2)))
    }
}

/// The first place where two sets of buffers differ.
pub fn difference(
    expected: &[Vec<u8>],
    found: &[Vec<u8>],
    tolerance: impl Fn(usize) -> Tolerance,
) -> Option<String> {
    if !expected.iter().map(Vec::len).eq(found.iter().map(Vec::len)) {
        return Some("another number of lanes survives than in the reference".into());
    }
    let mut differing = expected.iter().zip(found).enumerate().filter(|(_, (a, b))| a != b);
    differing.find_map(|(buffer, (expected, found))| {
        let (tolerance, pairs) = (tolerance(buffer), dwords(expected).zip(dwords(found)));
        let (at, (expected, found)) =
            (0..).step_by(4).zip(pairs).find(|&(_, (a, b))| !tolerance.admits_dword(a, b))?;
        Some(format!(
            "buffer {buffer} has {found:#010x} at byte {at}, \
             where the reference has {expected:#010x} ({tolerance:?})"
        ))
    })
}

fn dwords(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&dword| u32::from_le_bytes(dword))
}

#[cfg(test)]
mod tests {
    use super::Tolerance::*;

    #[test]
    fn singles_are_not_excused_as_halves() {
        let [one, near, far] = [1.0, 1.0005, 1.25].map(f32::to_bits);
        assert!(RoundingOfSingles.admits_dword(one, near) && !Exact.admits_dword(one, near));
        assert!(Rounding.admits_dword(one, far) && !RoundingOfSingles.admits_dword(one, far));
    }
}
