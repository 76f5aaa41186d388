//! Bit fields and bit scans that the scalar and the vector ALU define alike.

/// The `width` bits from bit `at`.
#[inline]
pub fn unsigned_field(value: u64, at: u32, width: u32) -> u64 {
    value >> at & !u64::MAX.unbounded_shl(width)
}

/// The `width` bits from bit `at`, with their sign. Bits past the top are copies of the sign.
#[inline]
pub fn signed_field(value: i64, at: u32, width: u32) -> i64 {
    let unused = 64u32.saturating_sub(width);
    (value >> at).unbounded_shl(unused).unbounded_shr(unused)
}

/// A scan that finds nothing in its `bits` gives -1.
#[inline]
pub fn or_all_ones(position: u32, bits: u32) -> u32 {
    if position == bits { u32::MAX } else { position }
}

/// How far from the top of `bits` bits the first one is that differs from the sign.
#[inline]
pub fn first_unlike_sign(value: i64, bits: u32) -> u32 {
    or_all_ones((value ^ value >> 63).leading_zeros() - (64 - bits), bits)
}

/// All four lanes of each quad that has one in `mask`.
pub fn whole_quads(mask: u64) -> u64 {
    let pairs = mask | mask >> 1;
    ((pairs | pairs >> 2) & 0x1111_1111_1111_1111) * 0xf
}

/// The positions of the set bits, from the lowest.
pub fn ones(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}
