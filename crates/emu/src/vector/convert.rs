//! What the conversions to and from floats compute.
//!
//! A conversion to an integer saturates and takes NaN to 0, as Rust's `as` does.

use half::f16;
use realgar_isa::Opcode::{self, *};

use super::lanewise::{Operation, op};
use crate::float::arithmetic::convert;
use crate::float::{Float, Mode, Rounding};

pub fn operation(opcode: Opcode) -> Option<Operation> {
    Some(match opcode {
        v_cvt_f16_f32 => op(convert::<f32, f16>),
        v_cvt_f32_f16 => op(convert::<f16, f32>),
        v_cvt_f32_f64 => op(convert::<f64, f32>),
        v_cvt_f64_f32 => op(convert::<f32, f64>),
        v_cvt_pk_rtz_f16_f32 => {
            pack(|a: f32, mode| mode.output(convert::<f32, f16>(a, Mode::TRUNCATING)).to_bits())
        }
        v_pack_b32_f16 => pack(|a: f16, _| a.to_bits()),

        v_cvt_f16_u16 => op(|a: u16, mode: Mode| mode.round::<f16>(a.into())),
        v_cvt_f16_i16 => op(|a: i16, mode: Mode| mode.round::<f16>(a.into())),
        v_cvt_f32_u32 => {
            op(|a: u32, mode: Mode| mode.round::<f32>(a.into())).with_shortcut(|a: u32| a as f32)
        }
        v_cvt_f32_i32 => {
            op(|a: i32, mode: Mode| mode.round::<f32>(a.into())).with_shortcut(|a: i32| a as f32)
        }
        v_cvt_f64_u32 => op(|a: u32| f64::from(a)),
        v_cvt_f64_i32 => op(|a: i32| f64::from(a)),
        v_cvt_f32_ubyte0 => byte_to_float(0),
        v_cvt_f32_ubyte1 => byte_to_float(1),
        v_cvt_f32_ubyte2 => byte_to_float(2),
        v_cvt_f32_ubyte3 => byte_to_float(3),
        v_cvt_off_f32_i4 => op(|a: i32| (a << 28 >> 28) as f32 / 16.0),

        v_cvt_u16_f16 => op(|a: f16| a.widen() as u16),
        v_cvt_i16_f16 => op(|a: f16| a.widen() as i16),
        v_cvt_u32_f32 => op(|a: f32| a as u32),
        v_cvt_i32_f32 => op(|a: f32| a as i32),
        v_cvt_u32_f64 => op(|a: f64| a as u32),
        v_cvt_i32_f64 => op(|a: f64| a as i32),
        v_cvt_floor_i32_f32 => op(|a: f32| a.floor() as i32),
        v_cvt_nearest_i32_f32 => op(|a: f32| (a.widen() + 0.5).floor() as i32),
        v_cvt_pk_u16_f32 => pack(|a: f32, _| a as u16),
        v_cvt_pk_i16_f32 => pack(|a: f32, _| a as i16 as u16),
        v_cvt_pk_u8_f32 => op(|a: f32, index: u32, others: u32, mode: Mode| {
            let mut bytes = others.to_le_bytes();
            bytes[index as usize & 3] = mode.rounding::<f32>().to_integer(a.into()) as u8;
            u32::from_le_bytes(bytes)
        }),

        v_cvt_norm_u16_f16 => op(unorm::<f16>),
        v_cvt_norm_i16_f16 => op(snorm::<f16>),
        v_cvt_pk_norm_u16_f16 => pack(|a: f16, _| unorm(a)),
        v_cvt_pk_norm_i16_f16 => pack(|a: f16, _| snorm(a)),
        v_cvt_pk_norm_u16_f32 => pack(|a: f32, _| unorm(a)),
        v_cvt_pk_norm_i16_f32 => pack(|a: f32, _| snorm(a)),
        _ => return None,
    })
}

/// Converts two sources into the halves of one result.
fn pack<F: Float>(half: impl Fn(F, Mode) -> u16 + Copy + 'static) -> Operation {
    op(move |a: F, b: F, mode: Mode| u32::from(half(a, mode)) | u32::from(half(b, mode)) << 16)
}

fn byte_to_float(index: u32) -> Operation {
    op(move |a: u32| f32::from((a >> (8 * index)) as u8))
}

fn unorm<F: Float>(value: F) -> u16 {
    Rounding::NearestEven.to_integer(value.widen() * f64::from(u16::MAX)) as u16
}

fn snorm<F: Float>(value: F) -> u16 {
    let scaled = value.widen().clamp(-1.0, 1.0) * f64::from(i16::MAX);
    Rounding::NearestEven.to_integer(scaled) as i16 as u16
}
