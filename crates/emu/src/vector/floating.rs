//! What the floating-point instructions of the vector ALU compute.

use half::{bf16, f16};
use realgar_isa::Opcode::{self, *};
use realgar_isa::{Feature, Hazard, Target};

use super::lanewise::{Operation, Unflushed, op};
use crate::float::approximate::{cos, exp2, log2, rcp, rsq, sin, sqrt};
use crate::float::arithmetic::{
    add, convert, fma, fract, frexp, ldexp, max, median, min, mul, sub, to_integral,
};
use crate::float::division::{div_fixup, div_fmas, div_scale, trig_preop};
use crate::float::{Float, Mode, Rounding};

/// The largest angle, in turns, where the range of the sine and cosine is narrow.
const MOST_TURNS: f64 = 256.0;

/// The operations that once gave other results.
pub fn on_older_gpus(opcode: Opcode, target: Target) -> Option<Operation> {
    fn in_range<F: Float>(turns: F) -> F {
        let is_outside = !turns.is_infinite() && turns.widen().abs() > MOST_TURNS;
        if is_outside { F::exactly(0.0) } else { turns }
    }
    let is_narrow = target.has(Hazard::NARROW_TRIG_RANGE);
    let chooses = ["v_min", "v_max", "v_med3"].iter().any(|it| opcode.name().starts_with(it));
    Some(match opcode {
        v_sin_f16 if is_narrow => op(|a: f16| sin(in_range(a))),
        v_sin_f32 if is_narrow => op(|a: f32| sin(in_range(a))),
        v_cos_f16 if is_narrow => op(|a: f16| cos(in_range(a))),
        v_cos_f32 if is_narrow => op(|a: f32| cos(in_range(a))),
        _ if chooses && !target.has(Feature::MIN_MAX_FLUSH) => operation(opcode)?.unflushed(),
        _ => return None,
    })
}

pub fn operation(opcode: Opcode) -> Option<Operation> {
    Some(match opcode {
        v_add_f16 => op(add::<f16>),
        v_add_f32 => op(add::<f32>).with_shortcut(|a: f32, b: f32| a + b),
        v_add_f64 => op(add::<f64>),
        v_sub_f16 => op(sub::<f16>),
        v_sub_f32 => op(sub::<f32>).with_shortcut(|a: f32, b: f32| a - b),
        v_subrev_f16 => op(|a: f16, b: f16, mode| sub(b, a, mode)),
        v_subrev_f32 => {
            op(|a: f32, b: f32, mode| sub(b, a, mode)).with_shortcut(|a: f32, b: f32| b - a)
        }
        v_mul_f16 => op(mul::<f16>),
        v_mul_f32 => op(mul::<f32>).with_shortcut(|a: f32, b: f32| a * b),
        v_mul_f64 => op(mul::<f64>),
        v_fma_f16 | v_fma_legacy_f16 | v_fmac_f16 | v_fmaak_f16 | v_fmamk_f16 => op(fma::<f16>),
        v_fma_f32 | v_fmac_f32 | v_fmaak_f32 | v_fmamk_f32 | v_fma_mix_f32 => {
            op(fma::<f32>).with_shortcut(f32::mul_add)
        }
        v_interp_p10_f32 | v_interp_p2_f32 => op(fma::<f32>).with_shortcut(f32::mul_add),
        v_interp_p10_f16_f32 => op(|a: f16, b: f32, c: f16, mode| fma(a.into(), b, c.into(), mode)),
        v_interp_p10_rtz_f16_f32 => {
            op(|a: f16, b: f32, c: f16| fma(a.into(), b, c.into(), Mode::TRUNCATING))
        }
        v_interp_p2_f16_f32 => op(narrow_fma),
        v_interp_p2_rtz_f16_f32 => op(|a, b, c| narrow_fma(a, b, c, Mode::TRUNCATING)),
        v_fma_f64 => op(fma::<f64>),
        v_fma_mixlo_f16 | v_fma_mixhi_f16 => {
            op(|a: f32, b: f32, c: f32, mode| convert::<f32, f16>(fma(a, b, c, mode), mode))
        }
        v_mad_f16 | v_mad_legacy_f16 | v_mac_f16 | v_madak_f16 | v_madmk_f16 => {
            op(mad::<f16>).flushing()
        }
        v_mad_f32 | v_mac_f32 | v_madak_f32 | v_madmk_f32 | v_mad_mix_f32 => {
            op(mad::<f32>).with_shortcut(|a: f32, b: f32, c: f32| (a * b).flushed() + c).flushing()
        }
        v_mad_mixlo_f16 | v_mad_mixhi_f16 => {
            op(|a: f32, b: f32, c: f32, mode| convert::<f32, f16>(mad(a, b, c, mode), mode))
                .flushing()
        }
        // In these, zero times anything is zero.
        v_mad_dx9_zero_f32 => {
            op(
                |a: f32, b: f32, c: f32, mode| {
                    if a == 0.0 || b == 0.0 { add(0.0, c, mode) } else { mad(a, b, c, mode) }
                },
            )
            .flushing()
        }
        v_mul_dx9_zero_f32 => {
            op(|a: f32, b: f32, mode| if a == 0.0 || b == 0.0 { 0.0 } else { mul(a, b, mode) })
        }
        v_fma_dx9_zero_f32 | v_fmac_dx9_zero_f32 => {
            op(
                |a: f32, b: f32, c: f32, mode| {
                    if a == 0.0 || b == 0.0 { add(0.0, c, mode) } else { fma(a, b, c, mode) }
                },
            )
        }

        v_min_f16 => op(min::<f16>),
        v_min_f32 => op(min::<f32>),
        v_min_f64 => op(min::<f64>),
        v_max_f16 => op(max::<f16>),
        v_max_f32 => op(max::<f32>),
        v_max_f64 => op(max::<f64>),
        v_med3_f16 => op(median::<f16>),
        v_med3_f32 => op(median::<f32>),
        v_min3_f16 => chain::<f16>(min, min),
        v_min3_f32 => chain::<f32>(min, min),
        v_max3_f16 => chain::<f16>(max, max),
        v_max3_f32 => chain::<f32>(max, max),
        v_minmax_f16 => chain::<f16>(min, max),
        v_minmax_f32 => chain::<f32>(min, max),
        v_maxmin_f16 => chain::<f16>(max, min),
        v_maxmin_f32 => chain::<f32>(max, min),

        v_rndne_f16 => integral::<f16>(Rounding::NearestEven),
        v_rndne_f32 => integral::<f32>(Rounding::NearestEven).with_shortcut(f32::round_ties_even),
        v_rndne_f64 => integral::<f64>(Rounding::NearestEven),
        v_ceil_f16 => integral::<f16>(Rounding::Up),
        v_ceil_f32 => integral::<f32>(Rounding::Up).with_shortcut(f32::ceil),
        v_ceil_f64 => integral::<f64>(Rounding::Up),
        v_floor_f16 => integral::<f16>(Rounding::Down),
        v_floor_f32 => integral::<f32>(Rounding::Down).with_shortcut(f32::floor),
        v_floor_f64 => integral::<f64>(Rounding::Down),
        v_trunc_f16 => integral::<f16>(Rounding::TowardZero),
        v_trunc_f32 => integral::<f32>(Rounding::TowardZero).with_shortcut(f32::trunc),
        v_trunc_f64 => integral::<f64>(Rounding::TowardZero),
        v_fract_f16 => op(fract::<f16>),
        v_fract_f32 => op(fract::<f32>),
        v_fract_f64 => op(fract::<f64>),

        v_ldexp_f16 => op(|a: f16, exponent: i16, mode| ldexp(a, exponent.into(), mode)),
        v_ldexp_f32 => op(ldexp::<f32>),
        v_ldexp_f64 => op(ldexp::<f64>),
        v_frexp_mant_f16 => op(|a: f16| frexp(a).0),
        v_frexp_mant_f32 => op(|a: f32| frexp(a).0),
        v_frexp_mant_f64 => op(|a: f64| frexp(a).0),
        v_frexp_exp_i16_f16 => op(|a: f16| frexp(a).1 as i16),
        v_frexp_exp_i32_f32 => op(|a: f32| frexp(a).1),
        v_frexp_exp_i32_f64 => op(|a: f64| frexp(a).1),

        v_rcp_f16 => op(rcp::<f16>),
        v_rcp_f32 | v_rcp_iflag_f32 => op(rcp::<f32>),
        v_rcp_f64 => op(rcp::<f64>),
        v_rsq_f16 => op(rsq::<f16>),
        v_rsq_f32 => op(rsq::<f32>),
        v_rsq_f64 => op(rsq::<f64>),
        v_sqrt_f16 => op(sqrt::<f16>),
        v_sqrt_f32 => op(sqrt::<f32>),
        v_sqrt_f64 => op(sqrt::<f64>),
        v_exp_f16 => op(exp2::<f16>),
        v_exp_f32 => op(exp2::<f32>),
        v_log_f16 => op(log2::<f16>),
        v_log_f32 => op(log2::<f32>),
        v_sin_f16 => op(sin::<f16>),
        v_sin_f32 => op(sin::<f32>),
        v_cos_f16 => op(cos::<f16>),
        v_cos_f32 => op(cos::<f32>),

        v_div_scale_f32 => op(div_scale::<f32>),
        v_div_scale_f64 => op(div_scale::<f64>),
        v_div_fmas_f32 => last_division_step::<f32>(),
        v_div_fmas_f64 => last_division_step::<f64>(),
        v_div_fixup_f16 | v_div_fixup_legacy_f16 => op(div_fixup::<f16>),
        v_div_fixup_f32 => op(div_fixup::<f32>),
        v_div_fixup_f64 => op(div_fixup::<f64>),
        v_trig_preop_f64 => op(trig_preop),

        v_cubeid_f32 => op(|x, y, z| cube(x, y, z).face),
        v_cubesc_f32 => op(|x, y, z| cube(x, y, z).s),
        v_cubetc_f32 => op(|x, y, z| cube(x, y, z).t),
        v_cubema_f32 => op(|x, y, z| 2.0 * cube(x, y, z).major),

        v_dot2_f32_f16 | v_dot2acc_f32_f16 => {
            op(|a: [f16; 2], b: [f16; 2], c: f32| dot2(a.map(f32::from), b.map(f32::from), c))
        }
        v_dot2_f16_f16 => op(|a: [f16; 2], b: [f16; 2], Unflushed::<f16>(c)| {
            f16::from_f32(dot2(a.map(f32::from), b.map(f32::from), c.into()))
        }),
        v_dot2_f32_bf16 => op(|a, b, c: f32| dot2(brain_pair(a), brain_pair(b), c)),
        v_dot2_bf16_bf16 => op(|a, b, c: u16| {
            let sum = dot2(brain_pair(a), brain_pair(b), brain_pair(c.into())[0]);
            bf16::from_f32(sum.flushed()).to_bits()
        }),
        _ => return None,
    })
}

fn chain<F: Float>(
    first: impl Fn(F, F, Mode) -> F + Copy + 'static,
    second: impl Fn(F, F, Mode) -> F + Copy + 'static,
) -> Operation {
    op(move |a: F, b: F, c: F, mode: Mode| second(first(a, b, mode), c, mode))
}

/// Rounds and flushes the product before it adds.
fn mad<F: Float>(a: F, b: F, c: F, mode: Mode) -> F {
    add(mul(a, b, mode).flushed(), c, mode)
}

fn narrow_fma(a: f16, b: f32, c: f32, mode: Mode) -> f16 {
    convert(fma(a.into(), b, c, mode), mode)
}

fn integral<F: Float>(rounding: Rounding) -> Operation {
    op(move |a: F| to_integral(a, rounding))
}

fn last_division_step<F: Float>() -> Operation {
    op(|a: Unflushed<F>, b: Unflushed<F>, c: Unflushed<F>, was_scaled: bool, mode: Mode| {
        div_fmas(a.0, b.0, c.0, was_scaled, mode)
    })
}

/// Rounds after each product, as the manual's pseudocode does.
fn dot2(a: [f32; 2], b: [f32; 2], sum: f32) -> f32 {
    fma(a[1], b[1], fma(a[0], b[0], sum, Mode::DEFAULT), Mode::DEFAULT)
}

/// Two `bfloat16` values.
fn brain_pair(bits: u32) -> [f32; 2] {
    [bits << 16, bits & 0xffff_0000].map(|bits| f32::from_bits(bits).flushed())
}

/// Where a direction meets a cube map.
struct CubePoint {
    face: f32,
    s: f32,
    t: f32,
    major: f32,
}

fn cube(x: f32, y: f32, z: f32) -> CubePoint {
    let (face, s, t, major) = if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { (5.0, -x, -y, z) } else { (4.0, x, -y, z) }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { (3.0, x, -z, y) } else { (2.0, x, z, y) }
    } else if x < 0.0 {
        (1.0, z, -y, x)
    } else {
        (0.0, -z, -y, x)
    };
    CubePoint { face, s, t, major }
}
