//! What the integer and bitwise instructions of the vector ALU compute.

use realgar_isa::Opcode::{self, *};

use super::lanewise::{LaneNumber, Operation, op};
use crate::bits::{first_unlike_sign, or_all_ones, signed_field, unsigned_field};

pub fn operation(opcode: Opcode) -> Option<Operation> {
    Some(match opcode {
        v_mov_b32 => op(|a: u32| a),
        v_mov_b16 => op(|a: u16| a),
        v_cndmask_b32 => op(|a: u32, b: u32, second: bool| if second { b } else { a }),
        v_cndmask_b16 => op(|a: u16, b: u16, second: bool| if second { b } else { a }),

        v_add_nc_u32 | v_add_nc_i32 => op(u32::wrapping_add),
        v_sub_nc_u32 | v_sub_nc_i32 => op(u32::wrapping_sub),
        v_subrev_nc_u32 => op(|a: u32, b: u32| b.wrapping_sub(a)),
        v_add_nc_u16 | v_add_nc_i16 => op(u16::wrapping_add),
        v_sub_nc_u16 | v_sub_nc_i16 => op(u16::wrapping_sub),
        v_subrev_nc_u16 => op(|a: u16, b: u16| b.wrapping_sub(a)),
        v_add_co_u32 => op(u32::overflowing_add),
        v_sub_co_u32 => op(u32::overflowing_sub),
        v_subrev_co_u32 => op(|a: u32, b: u32| b.overflowing_sub(a)),
        v_add_co_ci_u32 => op(u32::carrying_add),
        v_sub_co_ci_u32 => op(u32::borrowing_sub),
        v_subrev_co_ci_u32 => op(|a: u32, b: u32, borrow: bool| b.borrowing_sub(a, borrow)),
        v_add3_u32 => op(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        v_xad_u32 => op(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        v_lshl_add_u32 => op(|a: u32, b: u32, c: u32| a.wrapping_shl(b).wrapping_add(c)),
        v_add_lshl_u32 => op(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_shl(c)),

        v_mul_lo_u16 => op(u16::wrapping_mul),
        v_mul_lo_u32 => op(u32::wrapping_mul),
        v_mul_hi_u32 => op(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        v_mul_hi_i32 => op(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        v_mul_u32_u24 => op(|a, b| mul_u24(a, b) as u32),
        v_mul_i32_i24 => op(|a, b| mul_i24(a, b) as i32),
        v_mul_hi_u32_u24 => op(|a, b| (mul_u24(a, b) >> 32) as u32),
        v_mul_hi_i32_i24 => op(|a, b| (mul_i24(a, b) >> 32) as i32),
        v_mad_u32_u24 => op(|a, b, c: u32| c.wrapping_add(mul_u24(a, b) as u32)),
        v_mad_i32_i24 => op(|a, b, c: i32| c.wrapping_add(mul_i24(a, b) as i32)),
        v_mad_u16 | v_mad_i16 | v_mad_legacy_u16 | v_mad_legacy_i16 => {
            op(|a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c))
        }
        v_mad_u32_u16 => op(|a: u16, b: u16, c: u32| c.wrapping_add(a as u32 * b as u32)),
        v_mad_i32_i16 => op(|a: i16, b: i16, c: i32| c.wrapping_add(a as i32 * b as i32)),
        v_mad_u64_u32 => op(|a: u32, b: u32, c: u64| c.overflowing_add(a as u64 * b as u64)),
        // The flag is bit 64 of the signed sum.
        v_mad_i64_i32 => op(|a: i32, b: i32, c: i64| {
            let sum = i128::from(a as i64 * b as i64) + i128::from(c);
            (sum as i64, sum < 0)
        }),

        v_min_u32 => op(u32::min),
        v_min_i32 => op(i32::min),
        v_min_u16 => op(u16::min),
        v_min_i16 => op(i16::min),
        v_max_u32 => op(u32::max),
        v_max_i32 => op(i32::max),
        v_max_u16 => op(u16::max),
        v_max_i16 => op(i16::max),
        v_min3_u32 => op(min3::<u32>),
        v_min3_i32 => op(min3::<i32>),
        v_min3_u16 => op(min3::<u16>),
        v_min3_i16 => op(min3::<i16>),
        v_max3_u32 => op(max3::<u32>),
        v_max3_i32 => op(max3::<i32>),
        v_max3_u16 => op(max3::<u16>),
        v_max3_i16 => op(max3::<i16>),
        v_med3_u32 => op(median::<u32>),
        v_med3_i32 => op(median::<i32>),
        v_med3_u16 => op(median::<u16>),
        v_med3_i16 => op(median::<i16>),
        v_minmax_u32 => op(|a: u32, b: u32, c: u32| a.min(b).max(c)),
        v_minmax_i32 => op(|a: i32, b: i32, c: i32| a.min(b).max(c)),
        v_maxmin_u32 => op(|a: u32, b: u32, c: u32| a.max(b).min(c)),
        v_maxmin_i32 => op(|a: i32, b: i32, c: i32| a.max(b).min(c)),

        v_not_b32 => op(|a: u32| !a),
        v_not_b16 => op(|a: u16| !a),
        v_and_b32 => op(|a: u32, b: u32| a & b),
        v_and_b16 => op(|a: u16, b: u16| a & b),
        v_or_b32 => op(|a: u32, b: u32| a | b),
        v_or_b16 => op(|a: u16, b: u16| a | b),
        v_xor_b32 => op(|a: u32, b: u32| a ^ b),
        v_xor_b16 => op(|a: u16, b: u16| a ^ b),
        v_xnor_b32 => op(|a: u32, b: u32| !(a ^ b)),
        v_or3_b32 => op(|a: u32, b: u32, c: u32| a | b | c),
        v_xor3_b32 => op(|a: u32, b: u32, c: u32| a ^ b ^ c),
        v_and_or_b32 => op(|a: u32, b: u32, c: u32| a & b | c),
        v_lshl_or_b32 => op(|a: u32, b: u32, c: u32| a.wrapping_shl(b) | c),
        v_bfi_b32 => op(|mask: u32, b: u32, c: u32| mask & b | !mask & c),

        v_lshlrev_b16 => op(|count: u16, a: u16| a.wrapping_shl(count.into())),
        v_lshrrev_b16 => op(|count: u16, a: u16| a.wrapping_shr(count.into())),
        v_ashrrev_i16 => op(|count: u16, a: i16| a.wrapping_shr(count.into())),
        v_lshlrev_b32 => op(|count: u32, a: u32| a.wrapping_shl(count)),
        v_lshrrev_b32 => op(|count: u32, a: u32| a.wrapping_shr(count)),
        v_ashrrev_i32 => op(|count: u32, a: i32| a.wrapping_shr(count)),
        v_lshlrev_b64 => op(|count: u32, a: u64| a.wrapping_shl(count)),
        v_lshrrev_b64 => op(|count: u32, a: u64| a.wrapping_shr(count)),
        v_ashrrev_i64 => op(|count: u32, a: i64| a.wrapping_shr(count)),
        v_alignbit_b32 => op(|a, b, bits: u32| (join(a, b) >> (bits & 31)) as u32),
        v_alignbyte_b32 => op(|a, b, bytes: u32| (join(a, b) >> (8 * (bytes & 3))) as u32),
        v_perm_b32 => op(permute_bytes),

        v_bfe_u32 => {
            op(|a: u32, at: u32, width: u32| unsigned_field(a.into(), at & 31, width & 31) as u32)
        }
        v_bfe_i32 => {
            op(|a: i32, at: u32, width: u32| signed_field(a.into(), at & 31, width & 31) as i32)
        }
        v_bfm_b32 => op(|width: u32, at: u32| (1u32.wrapping_shl(width) - 1).wrapping_shl(at)),
        v_bfrev_b32 => op(u32::reverse_bits),
        v_bcnt_u32_b32 => op(|a: u32, b: u32| b.wrapping_add(a.count_ones())),
        v_clz_i32_u32 => op(|a: u32| or_all_ones(a.leading_zeros(), 32)),
        v_ctz_i32_b32 => op(|a: u32| or_all_ones(a.trailing_zeros(), 32)),
        v_cls_i32 => op(|a: i32| first_unlike_sign(a.into(), 32)),
        v_mbcnt_lo_u32_b32 => op(|mask: u32, b, lane| count_below(mask.into(), b, lane)),
        v_mbcnt_hi_u32_b32 => op(|mask, b, lane| count_below(join(mask, 0), b, lane)),

        v_cvt_i32_i16 => op(|a: i16| i32::from(a)),
        v_cvt_u32_u16 => op(|a: u16| u32::from(a)),
        v_cvt_pk_u16_u32 => op(|a: u32, b: u32| a.min(0xffff) | b.min(0xffff) << 16),
        v_cvt_pk_i16_i32 => op(|a: i32, b: i32| {
            let [a, b] = [a, b].map(|each| to_i16(each.into()) as u16);
            u32::from(a) | u32::from(b) << 16
        }),
        v_sat_pk_u8_i16 => op(|a: u32| {
            u16::from_le_bytes([a, a >> 16].map(|half| (half as i16).clamp(0, 0xff) as u8))
        }),

        v_lerp_u8 => op(|a: u32, b: u32, c: u32| {
            let average = |i| (part(a, i, 8) + part(b, i, 8) + (part(c, i, 8) & 1)) >> 1;
            u32::from_le_bytes(std::array::from_fn(|i| average(i as u32) as u8))
        }),
        v_sad_u8 => op(|a, b, c: u32| c.wrapping_add(differences(a, b, 8))),
        v_sad_hi_u8 => op(|a, b, c: u32| c.wrapping_add(differences(a, b, 8) << 16)),
        v_sad_u16 => op(|a, b, c: u32| c.wrapping_add(differences(a, b, 16))),
        v_sad_u32 => op(|a: u32, b: u32, c: u32| c.wrapping_add(a.abs_diff(b))),
        v_msad_u8 => op(|a, b, c: u32| c.wrapping_add(masked_differences(a, b))),
        _ => return None,
    })
}

/// The operation with the `clamp` bit, which saturates its result.
pub fn saturating(opcode: Opcode) -> Option<Operation> {
    let or_limit = |(value, flag): (u32, bool), limit| (if flag { limit } else { value }, flag);
    Some(match opcode {
        v_add_nc_u32 => op(u32::saturating_add),
        v_add_nc_i32 => op(i32::saturating_add),
        v_add_nc_u16 => op(u16::saturating_add),
        v_add_nc_i16 => op(i16::saturating_add),
        v_sub_nc_u32 => op(u32::saturating_sub),
        v_sub_nc_i32 => op(i32::saturating_sub),
        v_sub_nc_u16 => op(u16::saturating_sub),
        v_sub_nc_i16 => op(i16::saturating_sub),
        v_subrev_nc_u32 => op(|a: u32, b: u32| b.saturating_sub(a)),
        v_subrev_nc_u16 => op(|a: u16, b: u16| b.saturating_sub(a)),
        v_add_co_u32 => op(move |a: u32, b: u32| or_limit(a.overflowing_add(b), u32::MAX)),
        v_sub_co_u32 => op(move |a: u32, b: u32| or_limit(a.overflowing_sub(b), 0)),
        v_subrev_co_u32 => op(move |a: u32, b: u32| or_limit(b.overflowing_sub(a), 0)),
        v_mul_u32_u24 => op(|a, b| to_u32(mul_u24(a, b))),
        v_mul_i32_i24 => op(|a, b| to_i32(mul_i24(a, b))),
        v_mad_u32_u24 => op(|a, b, c: u32| to_u32(mul_u24(a, b) + c as i64)),
        v_mad_i32_i24 => op(|a, b, c: i32| to_i32(mul_i24(a, b) + c as i64)),
        v_mad_u16 | v_mad_legacy_u16 => {
            op(|a: u16, b: u16, c: u16| a.saturating_mul(b).saturating_add(c))
        }
        v_mad_i16 | v_mad_legacy_i16 => {
            op(|a: i16, b: i16, c: i16| to_i16(a as i64 * b as i64 + c as i64))
        }
        v_mad_u32_u16 => op(|a: u16, b: u16, c: u32| c.saturating_add(a as u32 * b as u32)),
        v_mad_i32_i16 => op(|a: i16, b: i16, c: i32| c.saturating_add(a as i32 * b as i32)),
        v_sad_u8 => op(|a, b, c: u32| c.saturating_add(differences(a, b, 8))),
        v_sad_u16 => op(|a, b, c: u32| c.saturating_add(differences(a, b, 16))),
        v_sad_u32 => op(|a: u32, b: u32, c: u32| c.saturating_add(a.abs_diff(b))),
        v_msad_u8 => op(|a, b, c: u32| c.saturating_add(masked_differences(a, b))),
        _ => return None,
    })
}

/// An integer dot product. `signed` has the instruction's `neg` bits, which here say which of the
/// two vectors are signed.
pub fn dot_product(opcode: Opcode, signed: [bool; 2], clamp: bool) -> Option<Operation> {
    match opcode {
        v_dot4_u32_u8 => Some(dot::<8>([false; 2], false, clamp)),
        v_dot8_u32_u4 => Some(dot::<4>([false; 2], false, clamp)),
        v_dot2_u32_u16 => Some(dot::<16>([false; 2], false, clamp)),
        v_dot2_i32_i16 => Some(dot::<16>([true; 2], true, clamp)),
        v_dot4_i32_i8 | v_dot4acc_i32_i8 => Some(dot::<8>([true; 2], true, clamp)),
        v_dot8_i32_i4 => Some(dot::<4>([true; 2], true, clamp)),
        v_dot4_i32_iu8 => Some(dot::<8>(signed, true, clamp)),
        v_dot8_i32_iu4 => Some(dot::<4>(signed, true, clamp)),
        _ => None,
    }
}

fn dot<const WIDTH: u32>(signed: [bool; 2], signed_sum: bool, clamp: bool) -> Operation {
    let sign_bits = signed.map(|signed| u32::from(signed) << (WIDTH - 1));
    op(move |a: u32, b: u32, c: u32| {
        let element = |word, index, sign| (part(word, index, WIDTH) ^ sign) as i64 - sign as i64;
        let product = |index| element(a, index, sign_bits[0]) * element(b, index, sign_bits[1]);
        let sum: i64 = (0..32 / WIDTH).map(product).sum();
        match (clamp, signed_sum) {
            (false, _) => c.wrapping_add(sum as u32),
            (true, false) => to_u32(i64::from(c) + sum),
            (true, true) => to_i32(i64::from(c as i32) + sum) as u32,
        }
    })
}

#[inline]
fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline]
fn part(word: u32, index: u32, width: u32) -> u32 {
    word >> (index * width) & ((1 << width) - 1)
}

#[inline]
fn mul_u24(a: u32, b: u32) -> i64 {
    i64::from(a & 0xff_ffff) * i64::from(b & 0xff_ffff)
}

#[inline]
fn mul_i24(a: i32, b: i32) -> i64 {
    i64::from(a << 8 >> 8) * i64::from(b << 8 >> 8)
}

fn to_u32(value: i64) -> u32 {
    value.clamp(0, u32::MAX.into()) as u32
}

fn to_i32(value: i64) -> i32 {
    value.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

fn to_i16(value: i64) -> i16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

fn min3<T: Ord>(a: T, b: T, c: T) -> T {
    a.min(b).min(c)
}

fn max3<T: Ord>(a: T, b: T, c: T) -> T {
    a.max(b).max(c)
}

fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

fn count_below(mask: u64, start: u32, LaneNumber(lane): LaneNumber) -> u32 {
    start.wrapping_add((mask & ((1 << lane) - 1)).count_ones())
}

fn permute_bytes(high: u32, low: u32, selectors: u32) -> u32 {
    let bytes = join(high, low).to_le_bytes();
    u32::from_le_bytes(selectors.to_le_bytes().map(|selector| match usize::from(selector) {
        index @ 0..8 => bytes[index],
        sign @ 8..12 => (bytes[2 * (sign - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    }))
}

fn differences(a: u32, b: u32, width: u32) -> u32 {
    (0..32 / width).map(|index| part(a, index, width).abs_diff(part(b, index, width))).sum()
}

/// Leaves out the bytes that are zero in `reference`.
fn masked_differences(a: u32, reference: u32) -> u32 {
    let pairs = a.to_le_bytes().into_iter().zip(reference.to_le_bytes());
    pairs.filter(|&(_, b)| b != 0).map(|(a, b)| u32::from(a.abs_diff(b))).sum()
}
