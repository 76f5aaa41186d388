//! The instructions of GLSL.std.450, on constants. `libm` gives the same results on every host.

use spirv::GlslStd450Op as Op;

use super::{Each, Number, Scalars};
use crate::program::{Numeric, Scalar};

fn unary(op: Op) -> Option<fn(f64) -> f64> {
    use Op::*;
    Some(match op {
        Round | RoundEven => f64::round_ties_even,
        Trunc => f64::trunc,
        Floor => f64::floor,
        Ceil => f64::ceil,
        FAbs => f64::abs,
        FSign => |x| if x == 0.0 { 0.0 } else { x.signum() },
        Radians => f64::to_radians,
        Degrees => f64::to_degrees,
        Sin => libm::sin,
        Cos => libm::cos,
        Tan => libm::tan,
        Asin => libm::asin,
        Acos => libm::acos,
        Atan => libm::atan,
        Sinh => libm::sinh,
        Cosh => libm::cosh,
        Tanh => libm::tanh,
        Asinh => libm::asinh,
        Acosh => libm::acosh,
        Atanh => libm::atanh,
        Exp => libm::exp,
        Log => libm::log,
        Exp2 => libm::exp2,
        Log2 => libm::log2,
        Sqrt => f64::sqrt,
        InverseSqrt => |x| 1.0 / x.sqrt(),
        _ => return None,
    })
}

pub fn fold(op: Op, operands: &[Number], result: Numeric) -> Option<Scalars> {
    use Op::*;
    let [a, b, c] = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
    let each = Each(result);
    match op {
        Fract => each.real(|i| {
            let below_one = result.scalar.to_real(result.scalar.from_real(1.0) - 1);
            (a.real(i) - a.real(i).floor()).clamp(0.0, below_one)
        }),
        Atan2 => each.real(|i| libm::atan2(a.real(i), b.real(i))),
        Pow => each.real(|i| libm::pow(a.real(i), b.real(i))),
        // A `float` too small to be normal is flushed, as it is at run time.
        Ldexp => each.real(|i| match libm::ldexp(a.real(i), b.whole(i) as i32) {
            x if result.scalar == Scalar::F32 && x.abs() < f32::MIN_POSITIVE.into() => x * 0.0,
            x => x,
        }),
        Fma => each.real(|i| libm::fma(a.real(i), b.real(i), c.real(i))),
        FMin => each.real(|i| a.real(i).min(b.real(i))),
        FMax => each.real(|i| a.real(i).max(b.real(i))),
        FClamp => each.real(|i| a.real(i).max(b.real(i)).min(c.real(i))),
        FMix => each.real(|i| a.real(i) * (1.0 - c.real(i)) + b.real(i) * c.real(i)),
        Step => each.real(|i| if b.real(i) < a.real(i) { 0.0 } else { 1.0 }),
        SmoothStep => each.real(|i| {
            let t = ((c.real(i) - a.real(i)) / (b.real(i) - a.real(i))).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }),

        SAbs => each.whole(|i| a.whole(i).abs()),
        SSign => each.whole(|i| a.whole(i).signum()),
        SMin => each.whole(|i| a.signed(i).min(b.signed(i))),
        SMax => each.whole(|i| a.signed(i).max(b.signed(i))),
        SClamp => each.whole(|i| a.signed(i).max(b.signed(i)).min(c.signed(i))),
        UMin => each.whole(|i| a.bits(i).min(b.bits(i))),
        UMax => each.whole(|i| a.bits(i).max(b.bits(i))),
        UClamp => each.whole(|i| a.bits(i).max(b.bits(i)).min(c.bits(i))),
        FindILsb => {
            each.whole(|i| if a.bits(i) == 0 { -1 } else { a.bits(i).trailing_zeros() as i32 })
        }
        FindUMsb => each.whole(|i| a.bits(i).checked_ilog2().map_or(-1, i64::from)),
        FindSMsb => {
            each.whole(|i| a.signed(i).max(!a.signed(i)).checked_ilog2().map_or(-1, i64::from))
        }

        Length => each.real(|_| a.dot(a).sqrt()),
        Distance => each.real(|_| {
            (0..a.all.len()).map(|i| (a.real(i) - b.real(i)).powi(2)).sum::<f64>().sqrt()
        }),
        Normalize => each.real(|i| a.real(i) / a.dot(a).sqrt()),
        Cross => each.real(|i| a.real(i + 1) * b.real(i + 2) - a.real(i + 2) * b.real(i + 1)),
        FaceForward => each.real(|i| if c.dot(b) < 0.0 { a.real(i) } else { -a.real(i) }),
        Reflect => each.real(|i| a.real(i) - 2.0 * b.dot(a) * b.real(i)),
        Refract => each.real(|i| {
            let (eta, cosine) = (c.real(0), b.dot(a));
            let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            if k < 0.0 { 0.0 } else { eta * a.real(i) - (eta * cosine + k.sqrt()) * b.real(i) }
        }),
        Determinant => each.real(|_| minor(a, 0, 0)),
        MatrixInverse => each.element(|column, row| {
            let sign = if (column + row) % 2 == 0 { 1.0 } else { -1.0 };
            sign * minor(a, 1 << row, 1 << column) / minor(a, 0, 0)
        }),

        PackUnorm4x8 | PackUnorm2x16 => pack(a, |x, most| scaled(x.clamp(0.0, 1.0), most)),
        PackSnorm4x8 | PackSnorm2x16 => {
            pack(a, |x, most| scaled(x.clamp(-1.0, 1.0), (most / 2.0).floor()))
        }
        PackHalf2x16 => pack(a, |x, _| Scalar::F16.from_real(x)),
        UnpackUnorm4x8 => each.real(|i| f64::from((a.bits(0) >> (8 * i)) as u8) / 255.0),
        UnpackUnorm2x16 => each.real(|i| f64::from((a.bits(0) >> (16 * i)) as u16) / 65535.0),
        UnpackSnorm4x8 => {
            each.real(|i| (f64::from((a.bits(0) >> (8 * i)) as i8) / 127.0).max(-1.0))
        }
        UnpackSnorm2x16 => {
            each.real(|i| (f64::from((a.bits(0) >> (16 * i)) as i16) / 32767.0).max(-1.0))
        }
        UnpackHalf2x16 => each.real(|i| Scalar::F16.to_real(a.bits(0) >> (16 * i))),
        _ => unary(op).and_then(|function| each.real(|i| function(a.real(i)))),
    }
}

/// The determinant of a matrix without the columns and the rows whose bits are set.
fn minor(matrix: Number, columns: u32, rows: u32) -> f64 {
    let (size, column) = (usize::from(matrix.shape.rows), columns.trailing_ones() as usize);
    if column >= size {
        return 1.0;
    }
    let left = (0..size).filter(|row| rows >> row & 1 == 0).zip([1.0, -1.0, 1.0, -1.0]);
    let term = |(row, sign): (usize, f64)| {
        sign * matrix.at(column, row) * minor(matrix, columns | 1 << column, rows | 1 << row)
    };
    left.map(term).sum()
}

/// A vector in one dword. `field` gets a component, and the largest value of a field.
fn pack(vector: Number, field: impl Fn(f64, f64) -> u64) -> Option<Scalars> {
    let width = 32 / vector.all.len();
    let mask = (1 << width) - 1;
    let fields =
        (0..vector.all.len()).map(|i| (field(vector.real(i), mask as f64) & mask) << (i * width));
    Some(Scalars::from_elem(fields.sum(), 1))
}

/// The product is a `float` before it is rounded to a whole number.
fn scaled(x: f64, scale: f64) -> u64 {
    ((x * scale) as f32).round_ties_even() as i64 as u64
}
