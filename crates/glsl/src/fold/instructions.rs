//! SPIR-V's own instructions, on constants. Where a result is undefined, any value serves.

use spirv::Op;

use super::{Each, Number, Scalars};
use crate::program::Numeric;

pub fn fold(op: Op, operands: &[Number], result: Numeric) -> Option<Scalars> {
    use Op::*;
    let [a, b, c, d] = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
    let (each, width) = (Each(result), a.shape.scalar.bits());
    let shift = |index| b.bits(index) as u32 % width;
    let field = |count: Number| (1i128 << count.whole(0).clamp(0, 64)) - 1;
    let sum = |count: u8, term: &dyn Fn(usize) -> f64| (0..count.into()).map(term).sum();
    match op {
        FNegate => each.whole(|i| a.bits(i) ^ 1 << (width - 1)),
        FAdd => each.real(|i| a.real(i) + b.real(i)),
        FSub => each.real(|i| a.real(i) - b.real(i)),
        FMul | VectorTimesScalar | MatrixTimesScalar => each.real(|i| a.real(i) * b.real(i)),
        FDiv => each.real(|i| a.real(i) / b.real(i)),
        FMod => each.real(|i| {
            let rounded = |real| result.scalar.to_real(result.scalar.from_real(real));
            a.real(i) - rounded(b.real(i) * rounded(a.real(i) / b.real(i)).floor())
        }),
        Dot => each.real(|_| a.dot(b)),
        VectorTimesMatrix => each.real(|i| sum(b.shape.rows, &|k| a.real(k) * b.at(i, k))),
        MatrixTimesVector | MatrixTimesMatrix => {
            each.element(|column, row| sum(a.shape.columns, &|k| a.at(k, row) * b.at(column, k)))
        }
        OuterProduct => each.element(|column, row| a.real(row) * b.real(column)),
        Transpose => each.element(|column, row| a.at(row, column)),
        DPdx | DPdy | Fwidth => each.real(|_| 0.0),

        SNegate => each.whole(|i| -a.whole(i)),
        IAdd => each.whole(|i| a.whole(i) + b.whole(i)),
        ISub => each.whole(|i| a.whole(i) - b.whole(i)),
        IMul => each.whole(|i| a.whole(i).wrapping_mul(b.whole(i))),
        SDiv | UDiv => each.whole(|i| a.whole(i).checked_div(b.whole(i)).unwrap_or(-1)),
        // The result has the divisor's sign.
        SMod | UMod => each.whole(|i| {
            a.whole(i).checked_rem(b.whole(i)).map_or(0, |rest| (rest + b.whole(i)) % b.whole(i))
        }),
        Not => each.whole(|i| !a.bits(i)),
        BitwiseAnd | LogicalAnd => each.whole(|i| a.bits(i) & b.bits(i)),
        BitwiseOr | LogicalOr => each.whole(|i| a.bits(i) | b.bits(i)),
        BitwiseXor => each.whole(|i| a.bits(i) ^ b.bits(i)),
        ShiftLeftLogical => each.whole(|i| a.bits(i) << shift(i)),
        ShiftRightLogical | ShiftRightArithmetic => each.whole(|i| a.whole(i) >> shift(i)),
        BitCount => each.whole(|i| a.bits(i).count_ones()),
        BitReverse => each.whole(|i| a.bits(i).reverse_bits() >> (64 - width)),
        BitFieldUExtract => each.whole(|i| i128::from(a.bits(i)) >> shift(0) & field(c)),
        BitFieldSExtract => each.whole(|i| {
            let sign = (field(c) + 1) >> 1;
            ((a.whole(i) >> shift(0) & field(c)) ^ sign) - sign
        }),
        BitFieldInsert => each.whole(|i| {
            let offset = c.bits(0) as u32 % width;
            a.whole(i) & !(field(d) << offset) | (b.whole(i) & field(d)) << offset
        }),
        Bitcast if width == result.scalar.bits() => Some(a.all.into()),
        Bitcast => {
            let all = a.all.iter().rev().fold(0, |all, &bits| all << width | i128::from(bits));
            each.whole(|i| all >> (i as u32 * result.scalar.bits()))
        }

        LogicalNot => each.whole(|i| a.bits(i) == 0),
        Any => each.whole(|_| a.all.contains(&1)),
        All => each.whole(|_| !a.all.contains(&0)),
        Select => each.whole(|i| if a.bits(i) != 0 { b.bits(i) } else { c.bits(i) }),
        IsNan => each.whole(|i| a.real(i).is_nan()),
        IsInf => each.whole(|i| a.real(i).is_infinite()),
        IEqual | LogicalEqual => each.whole(|i| a.bits(i) == b.bits(i)),
        INotEqual | LogicalNotEqual => each.whole(|i| a.bits(i) != b.bits(i)),
        SLessThan | ULessThan => each.whole(|i| a.whole(i) < b.whole(i)),
        SGreaterThan | UGreaterThan => each.whole(|i| a.whole(i) > b.whole(i)),
        SLessThanEqual | ULessThanEqual => each.whole(|i| a.whole(i) <= b.whole(i)),
        SGreaterThanEqual | UGreaterThanEqual => each.whole(|i| a.whole(i) >= b.whole(i)),
        FOrdEqual => each.whole(|i| a.real(i) == b.real(i)),
        FUnordNotEqual => each.whole(|i| a.real(i) != b.real(i)),
        FOrdLessThan => each.whole(|i| a.real(i) < b.real(i)),
        FOrdGreaterThan => each.whole(|i| a.real(i) > b.real(i)),
        FOrdLessThanEqual => each.whole(|i| a.real(i) <= b.real(i)),
        FOrdGreaterThanEqual => each.whole(|i| a.real(i) >= b.real(i)),
        _ => None,
    }
}
