//! Extended instruction sets: GLSL.std.450, AMD's minima and maxima of three, and those
//! that mean nothing to the code.

use realgar_ir::{Op as Ir, Type, Value};
use smallvec::smallvec;
use spirv::GlslStd450Op::{self as Glsl, *};

use super::arithmetic::Recipe;
use super::types::TypeId;
use super::{Entry, Translator};
use crate::library::{Scalars, floats, integers, linear, packing, transcendental};
use crate::module::Instruction;
use crate::sources::{DEBUG_LINE, DEBUG_NO_LINE, DEBUG_SET, DEBUG_SOURCE};
use crate::{Result, invalid, unsupported};

#[derive(Clone, Copy)]
pub enum Set {
    Glsl,
    OpenCl,
    Trinary,
    Debug,
    Ignored,
}

impl Set {
    pub fn computes(self) -> bool {
        matches!(self, Self::Glsl | Self::OpenCl | Self::Trinary)
    }

    pub fn named(name: &str) -> Result<Self> {
        match name {
            "GLSL.std.450" => Ok(Self::Glsl),
            "OpenCL.std" => Ok(Self::OpenCl),
            "SPV_AMD_shader_trinary_minmax" => Ok(Self::Trinary),
            _ if name.starts_with(DEBUG_SET) => Ok(Self::Debug),
            "OpenCL.DebugInfo.100" | "DebugInfo" => Ok(Self::Ignored),
            _ if name.starts_with("NonSemantic.") => Ok(Self::Ignored),
            _ => Err(unsupported(format_args!("the instruction set {name:?}"))),
        }
    }
}

fn recipe(op: Glsl) -> Option<Recipe> {
    use Recipe::*;
    Some(match op {
        Round | RoundEven => Same(Ir::fround_even),
        Trunc => Same(Ir::ftrunc),
        Floor => Same(Ir::ffloor),
        Ceil => Same(Ir::fceil),
        Fract => Same(Ir::ffract),
        FAbs => Unary(floats::absolute),
        SAbs => Same(Ir::iabs),
        FSign => Unary(floats::sign),
        SSign => Unary(integers::sign),
        FMin | NMin => Same(Ir::fmin),
        FMax | NMax => Same(Ir::fmax),
        UMin => Same(Ir::umin),
        UMax => Same(Ir::umax),
        SMin => Same(Ir::imin),
        SMax => Same(Ir::imax),
        FClamp | NClamp => Ternary(|b, x, low, high| b.clamp(x, (Ir::fmax, low), (Ir::fmin, high))),
        UClamp => Ternary(|b, x, low, high| b.clamp(x, (Ir::umax, low), (Ir::umin, high))),
        SClamp => Ternary(|b, x, low, high| b.clamp(x, (Ir::imax, low), (Ir::imin, high))),
        FMix => Ternary(floats::mix),
        Step => Binary(floats::step),
        SmoothStep => Ternary(floats::smooth_step),
        Fma => Same(Ir::ffma),
        Ldexp => Binary(floats::scale),
        FindILsb => Same(Ir::find_lsb),
        FindUMsb => Same(Ir::ufind_msb),
        FindSMsb => Same(Ir::ifind_msb),
        Radians => Unary(|b, x| b.with_float(Ir::fmul, x, 1f64.to_radians())),
        Degrees => Unary(|b, x| b.with_float(Ir::fmul, x, 1f64.to_degrees())),
        Sqrt => Same(Ir::fsqrt),
        InverseSqrt => Same(Ir::frsq),
        Exp2 => Same(Ir::fexp2),
        Log2 => Same(Ir::flog2),
        Exp => Unary(transcendental::exp),
        Log => Unary(transcendental::log),
        Pow => Binary(transcendental::pow),
        Sin => Unary(transcendental::sin),
        Cos => Unary(transcendental::cos),
        Tan => Unary(transcendental::tan),
        Asin => Unary(transcendental::asin),
        Acos => Unary(transcendental::acos),
        Atan => Unary(transcendental::atan),
        Atan2 => Binary(transcendental::atan2),
        Sinh => Unary(transcendental::sinh),
        Cosh => Unary(transcendental::cosh),
        Tanh => Unary(transcendental::tanh),
        Asinh => Unary(transcendental::asinh),
        Acosh => Unary(transcendental::acosh),
        Atanh => Unary(transcendental::atanh),
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn extended(&mut self, instruction: Instruction) -> Result {
        let [ty, id, set, number] = instruction.fixed()?;
        match self.entry(set) {
            Entry::Import(Set::Glsl) => {}
            Entry::Import(Set::OpenCl) if self.module.is_kernel() => {
                return self.opencl(instruction);
            }
            Entry::Import(Set::Trinary) => return self.trinary(instruction),
            Entry::Import(Set::Debug) => return self.debug_info(id, number, instruction.rest(4)),
            Entry::Import(Set::Ignored) => return Ok(()),
            _ => return Err(invalid(format_args!("%{set} is not an instruction set"))),
        }
        let op = Glsl::from_u32(number)
            .ok_or_else(|| invalid(format_args!("GLSL.std.450 has no instruction {number}")))?;
        let (ty, operands) =
            (self.ty(ty)?, Instruction { operands: instruction.rest(4), ..instruction });
        self.set_flags(id, ty, operands.word(0)?);
        let scalars = match recipe(op) {
            Some(recipe) => self.componentwise(recipe, ty, operands.operands)?,
            None if matches!(op, Modf | ModfStruct | Frexp | FrexpStruct) => {
                self.split_float(op, ty, operands)?
            }
            None if (InterpolateAtCentroid..=InterpolateAtOffset).contains(&op) => {
                self.interpolate_at(op, operands)?
            }
            None => self.on_vectors(op, operands)?,
        };
        self.define(id, ty, &scalars)
    }

    /// Takes the lines, and nothing else. They have no meaning, so a wrong one is no error.
    fn debug_info(&mut self, id: u32, number: u32, operands: &[u32]) -> Result {
        match (number, operands) {
            (DEBUG_SOURCE, &[name, ..]) if let text @ Entry::Text(_) = self.entry(name) => {
                self.set(id, text)
            }
            (DEBUG_LINE, &[source, line, ..]) => {
                let line = self.scalar(line).ok().and_then(|line| self.b.constant(line));
                self.set_line(source, line.unwrap_or(0) as u32)
            }
            (DEBUG_NO_LINE, _) => {
                self.b.line = Default::default();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Its instructions are numbered from 1: least, greatest and middle, each for three types.
    fn trinary(&mut self, instruction: Instruction) -> Result {
        let [ty, id, _, number, first, second, third] = instruction.fixed()?;
        if !(1..=9).contains(&number) {
            return Err(invalid(format_args!("the set has no instruction {number}")));
        }
        let (ty, index) = (self.ty(ty)?, number as usize - 1);
        let (min, max) =
            [(Ir::fmin, Ir::fmax), (Ir::umin, Ir::umax), (Ir::imin, Ir::imax)][index % 3];
        self.set_flags(id, ty, first);
        let count = self.count(ty)?;
        let (x, y, z) =
            (self.sized(first, count)?, self.sized(second, count)?, self.sized(third, count)?);
        let b = &mut *self.b;
        let pick = |at: usize| {
            let [low, high] = [min, max].map(|op| b.arithmetic(op, &[x[at], y[at]]));
            match index / 3 {
                0 => b.arithmetic(min, &[low, z[at]]),
                1 => b.arithmetic(max, &[high, z[at]]),
                _ => b.clamp(z[at], (max, low), (min, high)),
            }
        };
        let scalars: Scalars = (0..count).map(pick).collect();
        self.define(id, ty, &scalars)
    }

    /// The second part goes in the result, or through a pointer.
    fn split_float(&mut self, op: Glsl, ty: TypeId, operands: Instruction) -> Result<Scalars> {
        let x = self.vector(operands.word(0)?)?;
        let pointer =
            matches!(op, Modf | Frexp).then(|| self.pointer(operands.word(1)?)).transpose()?;
        let second = pointer
            .map_or_else(|| self.types.part(ty, 1).map(|part| part.0), |pointer| Ok(pointer.ty))?;
        let second = self.types[second].scalar;
        let split = |x: Value| match op {
            Modf | ModfStruct => floats::split_whole(self.b, x),
            _ => {
                let exponent = self.b.frexp_exponent(x);
                (self.b.frexp_mantissa(x), self.b.resize(second, exponent, true))
            }
        };
        let (mut firsts, seconds): (Scalars, Scalars) = x.into_iter().map(split).unzip();
        match pointer {
            Some(pointer) => self.store(pointer, &seconds)?,
            None => firsts.extend(seconds),
        }
        Ok(firsts)
    }

    fn on_vectors(&mut self, op: Glsl, operands: Instruction) -> Result<Scalars> {
        let x = self.vector(operands.word(0)?)?;
        let side = x.len().isqrt();
        let y = match op {
            Distance | Cross | Reflect | Refract | FaceForward => {
                self.sized(operands.word(1)?, x.len())?
            }
            _ => Scalars::new(),
        };
        let z = match op {
            Refract | FaceForward => {
                self.sized(operands.word(2)?, if op == Refract { 1 } else { x.len() })?
            }
            _ => Scalars::new(),
        };
        let b = &mut *self.b;
        let is_word = x.len() == 1 && b.type_of(x[0]) == Type::B32;
        Ok(match op {
            Length => smallvec![linear::length(b, &x)],
            Distance => smallvec![linear::distance(b, &x, &y)],
            Normalize => linear::normalize(b, &x),
            Cross if x.len() == 3 => linear::cross(b, &x, &y),
            FaceForward => linear::face_forward(b, &x, &y, &z),
            Reflect => linear::reflect(b, &x, &y),
            Refract => linear::refract(b, &x, &y, z[0]),
            Determinant if side <= 4 => smallvec![linear::determinant(b, &x, side)],
            MatrixInverse if (2..=4).contains(&side) => linear::inverse(b, &x, side),
            PackSnorm4x8 | PackUnorm4x8 => {
                packing::pack_normalized(b, &x, Type::B8, op == PackSnorm4x8)
            }
            PackSnorm2x16 | PackUnorm2x16 => {
                packing::pack_normalized(b, &x, Type::B16, op == PackSnorm2x16)
            }
            UnpackSnorm4x8 | UnpackUnorm4x8 if is_word => {
                packing::unpack_normalized(b, x[0], 8, op == UnpackSnorm4x8)
            }
            UnpackSnorm2x16 | UnpackUnorm2x16 if is_word => {
                packing::unpack_normalized(b, x[0], 16, op == UnpackSnorm2x16)
            }
            PackHalf2x16 => packing::pack_halves(b, &x),
            UnpackHalf2x16 if is_word => packing::unpack_halves(b, x[0]),
            PackDouble2x32 => b.regroup(&x, Type::B64).into_iter().collect(),
            UnpackDouble2x32 => b.regroup(&x, Type::B32).into_iter().collect(),
            _ => {
                return Err(unsupported(format_args!(
                    "{op:?} of GLSL.std.450, on these operands,"
                )));
            }
        })
    }
}
