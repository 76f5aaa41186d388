//! The operations that the hardware approximates, to about one unit in the last place.
//!
//! Its exact bits are not published. Each is computed in `f64` and rounded once, to nearest, with
//! the special cases that the manual lists.

use std::f64::consts::TAU;

use super::arithmetic::propagate;
use super::{Float, Rounding};

#[inline]
fn rounded<F: Float>(operand: F, function: impl Fn(f64) -> f64) -> F {
    propagate(F::narrow(function(operand.widen()), Rounding::NearestEven), [operand])
}

/// At 32 bits, these operations flush denormals in every mode.
#[inline]
fn flushing<F: Float>(operand: F, function: impl Fn(f64) -> f64) -> F {
    let keep = F::BITS != 32;
    rounded(operand.flushed_unless(keep), function).flushed_unless(keep)
}

pub fn rcp<F: Float>(x: F) -> F {
    flushing(x, f64::recip)
}

pub fn rsq<F: Float>(x: F) -> F {
    flushing(x, |x| x.sqrt().recip())
}

pub fn sqrt<F: Float>(x: F) -> F {
    flushing(x, f64::sqrt)
}

pub fn exp2<F: Float>(x: F) -> F {
    flushing(x, libm::exp2)
}

pub fn log2<F: Float>(x: F) -> F {
    flushing(x, libm::log2)
}

/// The angle is in turns. Reducing it to a quarter turn is exact, so whole and half turns give 0.
pub fn sin<F: Float>(turns: F) -> F {
    rounded(turns, |turns| {
        let part = if turns == 0.0 { turns } else { turns - turns.round_ties_even() };
        let quarter = if part.abs() > 0.25 { 0.5f64.copysign(part) - part } else { part };
        libm::sin(TAU * quarter)
    })
}

pub fn cos<F: Float>(turns: F) -> F {
    rounded(turns, |turns| libm::sin(TAU * (0.25 - (turns - turns.round_ties_even()).abs())))
}
