//! The arithmetic, comparisons and conversions of core SPIR-V.

use realgar_ir::{self as ir, Builder, Op as Ir, Type, Value};
use smallvec::{SmallVec, smallvec};
use spirv::{Decoration, FPRoundingMode, Op};

use super::Translator;
use super::types::{MAX_COMPONENTS, TypeId};
use crate::library::{Scalars, floats, integers, linear};
use crate::module::Instruction;
use crate::{Result, invalid, unsupported};

/// How to make each component of a result from the same component of each operand.
#[derive(Clone, Copy)]
pub enum Recipe {
    Same(Ir),
    /// A comparison: whether its operands trade places, and whether it is negated.
    Compare(Ir, bool, bool),
    /// It is given the result's type too.
    Convert(fn(&mut Builder, Type, Value) -> Value),
    Unary(fn(&mut Builder, Value) -> Value),
    Binary(fn(&mut Builder, Value, Value) -> Value),
    Ternary(fn(&mut Builder, Value, Value, Value) -> Value),
    Quaternary(fn(&mut Builder, Value, Value, Value, Value) -> Value),
}

impl Recipe {
    fn arity(self) -> usize {
        match self {
            Self::Same(op) | Self::Compare(op, ..) => op.info().operands.len(),
            Self::Convert(_) | Self::Unary(_) => 1,
            Self::Binary(_) => 2,
            Self::Ternary(_) => 3,
            Self::Quaternary(_) => 4,
        }
    }

    fn apply(self, b: &mut Builder, result: Type, x: &mut [Value]) -> Value {
        match self {
            Self::Same(op) => {
                if op.info().operands.get(1) == Some(&ir::Slot::Exactly(Type::B32)) {
                    x[1] = b.resize(Type::B32, x[1], false);
                }
                let value = b.arithmetic(op, x);
                b.resize(result, value, true)
            }
            Self::Compare(op, swapped, negated) => {
                let holds = b.arithmetic(op, &[x[usize::from(swapped)], x[usize::from(!swapped)]]);
                if negated { b.inot(holds) } else { holds }
            }
            Self::Convert(make) => make(b, result, x[0]),
            Self::Unary(make) => make(b, x[0]),
            Self::Binary(make) => make(b, x[0], x[1]),
            Self::Ternary(make) => make(b, x[0], x[1], x[2]),
            Self::Quaternary(make) => make(b, x[0], x[1], x[2], x[3]),
        }
    }
}

fn recipe(op: Op) -> Option<Recipe> {
    use Recipe::*;
    Some(match op {
        Op::IAdd => Same(Ir::iadd),
        Op::ISub => Same(Ir::isub),
        Op::IMul => Same(Ir::imul),
        Op::SNegate => Same(Ir::ineg),
        Op::UDiv => Same(Ir::udiv),
        Op::SDiv => Same(Ir::idiv),
        Op::UMod => Same(Ir::umod),
        Op::SRem => Same(Ir::irem),
        Op::SMod => Same(Ir::imod),
        Op::ShiftLeftLogical => Same(Ir::ishl),
        Op::ShiftRightLogical => Same(Ir::ushr),
        Op::ShiftRightArithmetic => Same(Ir::ishr),
        Op::BitwiseAnd | Op::LogicalAnd => Same(Ir::iand),
        Op::BitwiseOr | Op::LogicalOr => Same(Ir::ior),
        Op::BitwiseXor | Op::LogicalNotEqual => Same(Ir::ixor),
        Op::Not | Op::LogicalNot => Same(Ir::inot),
        Op::BitReverse => Same(Ir::bit_reverse),
        Op::BitCount => Same(Ir::bit_count),
        Op::BitFieldInsert => Quaternary(integers::insert_field),
        Op::BitFieldUExtract => {
            Ternary(|b, a, offset, count| integers::extract_field(b, a, offset, count, false))
        }
        Op::BitFieldSExtract => {
            Ternary(|b, a, offset, count| integers::extract_field(b, a, offset, count, true))
        }

        Op::FAdd => Same(Ir::fadd),
        Op::FSub => Binary(Builder::fsub),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => Same(Ir::fmul),
        Op::FmaKHR => Same(Ir::ffma),
        Op::FNegate => Unary(floats::negate),
        Op::FDiv => Binary(floats::divide),
        Op::FRem => Binary(|b, x, y| floats::remainder(b, x, y, Ir::ftrunc)),
        Op::FMod => Binary(|b, x, y| floats::remainder(b, x, y, Ir::ffloor)),
        Op::QuantizeToF16 => Unary(floats::quantize),
        Op::IsNan => Unary(floats::is_nan),
        Op::IsInf => Unary(floats::is_infinite),
        Op::IsFinite => Unary(floats::is_finite),
        Op::IsNormal => Unary(floats::is_normal),
        Op::SignBitSet => Unary(|b, x| b.with_constant(Ir::ilt, x, 0)),
        Op::LessOrGreater => Same(Ir::fne),
        Op::Ordered => Binary(|b, x, y| {
            let is_unordered = floats::is_unordered(b, x, y);
            b.inot(is_unordered)
        }),
        Op::Unordered => Binary(floats::is_unordered),

        Op::LogicalEqual => Compare(Ir::ixor, false, true),
        Op::IEqual => Same(Ir::ieq),
        Op::INotEqual => Same(Ir::ine),
        Op::ULessThan => Same(Ir::ult),
        Op::SLessThan => Same(Ir::ilt),
        Op::UGreaterThanEqual => Same(Ir::uge),
        Op::SGreaterThanEqual => Same(Ir::ige),
        Op::UGreaterThan => Compare(Ir::ult, true, false),
        Op::SGreaterThan => Compare(Ir::ilt, true, false),
        Op::ULessThanEqual => Compare(Ir::uge, true, false),
        Op::SLessThanEqual => Compare(Ir::ige, true, false),
        Op::FOrdEqual => Same(Ir::feq),
        Op::FOrdNotEqual => Same(Ir::fne),
        Op::FOrdLessThan => Same(Ir::flt),
        Op::FOrdGreaterThanEqual => Same(Ir::fge),
        Op::FOrdGreaterThan => Compare(Ir::flt, true, false),
        Op::FOrdLessThanEqual => Compare(Ir::fge, true, false),
        Op::FUnordEqual => Compare(Ir::fne, false, true),
        Op::FUnordNotEqual => Compare(Ir::feq, false, true),
        Op::FUnordLessThan => Compare(Ir::fge, false, true),
        Op::FUnordGreaterThanEqual => Compare(Ir::flt, false, true),
        Op::FUnordGreaterThan => Compare(Ir::fge, true, true),
        Op::FUnordLessThanEqual => Compare(Ir::flt, true, true),

        Op::UConvert | Op::ConvertPtrToU | Op::ConvertUToPtr => {
            Convert(|b, to, a| b.resize(to, a, false))
        }
        Op::SConvert => Convert(|b, to, a| b.resize(to, a, true)),
        Op::FConvert => Convert(floats::resize),
        Op::ConvertUToF => Convert(|b, to, a| floats::from_integer(b, to, a, false)),
        Op::ConvertSToF => Convert(|b, to, a| floats::from_integer(b, to, a, true)),
        Op::ConvertFToU => Convert(|b, to, a| floats::to_integer(b, to, a, false)),
        Op::ConvertFToS => Convert(|b, to, a| floats::to_integer(b, to, a, true)),
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn arithmetic(&mut self, instruction: Instruction) -> Result {
        let [ty, id, first] = instruction.fixed().map_err(|_| unsupported("the instruction"))?;
        let ty = self.ty(ty).map_err(|_| unsupported("the instruction"))?;
        self.set_flags(id, ty, first);
        if self.has_kernel_floats
            && let Some(scalars) = self.precise(instruction, ty)?
        {
            return self.define(id, ty, &scalars);
        }
        let scalars = match self.rounded(instruction.op, id, ty)?.or(recipe(instruction.op)) {
            Some(recipe) => self.componentwise(recipe, ty, instruction.rest(2))?,
            None => self.across_components(instruction, ty)?,
        };
        self.define(id, ty, &scalars)
    }

    pub(super) fn set_flags(&mut self, id: u32, result: TypeId, operand: u32) {
        let mut types = self.type_of(operand).into_iter().chain([result]);
        if let Some(ty) = types.find(|&ty| self.types.is_float(ty)) {
            self.set_float_flags(id, self.types[ty].scalar);
        }
    }

    /// A conversion that names its own rounding.
    fn rounded(&self, op: Op, id: u32, to: TypeId) -> Result<Option<Recipe>> {
        let mode = self.module.decorations.of(id).get(Decoration::FPRoundingMode);
        match (op, mode.and_then(FPRoundingMode::from_u32)) {
            (_, None) => Ok(None),
            (Op::FConvert, Some(FPRoundingMode::RTE)) => {
                Ok(Some(Recipe::Convert(|b, to, a| floats::narrow(b, to, a, Ir::f2f16_rte))))
            }
            (Op::FConvert, Some(FPRoundingMode::RTZ)) if self.types[to].scalar == Type::B16 => {
                Ok(Some(Recipe::Convert(|b, to, a| floats::narrow(b, to, a, Ir::f2f16_rtz))))
            }
            (_, Some(mode)) => Err(unsupported(format_args!("the rounding mode {mode:?} here"))),
        }
    }

    /// A scalar operand serves for every component.
    pub(super) fn componentwise(
        &mut self,
        recipe: Recipe,
        ty: TypeId,
        ids: &[u32],
    ) -> Result<Scalars> {
        let (count, result) = (self.count(ty)?, self.types[ty].scalar);
        let ids = ids
            .get(..recipe.arity())
            .filter(|_| result != Type::Void)
            .ok_or_else(|| invalid("too few operands"))?;
        if count == 1 {
            let mut operands = [Value::from_u32(0); 4];
            for (operand, &id) in operands.iter_mut().zip(ids) {
                *operand = self.scalar(id)?;
            }
            return Ok(smallvec![recipe.apply(self.b, result, &mut operands[..ids.len()])]);
        }
        let mut operands = SmallVec::<[Scalars; 4]>::new();
        for &id in ids {
            let is_scalar = self.count(self.type_of(id)?)? == 1;
            operands.push(self.sized(id, if is_scalar { 1 } else { count })?);
        }
        let component = |index: usize| {
            let mut own: Scalars = operands.iter().map(|all| all[index % all.len()]).collect();
            recipe.apply(self.b, result, &mut own)
        };
        Ok((0..count).map(component).collect())
    }

    /// A scalar, a vector or a matrix.
    pub(super) fn vector(&mut self, id: u32) -> Result<Scalars> {
        let scalars = self.value(id)?;
        let is_alike = |&each: &Value| self.b.type_of(each) == self.b.type_of(scalars[0]);
        match (1..=MAX_COMPONENTS as usize).contains(&scalars.len()) && scalars.iter().all(is_alike)
        {
            true => Ok(scalars),
            false => Err(invalid(format_args!("%{id} is not a scalar, a vector or a matrix"))),
        }
    }

    fn across_components(&mut self, instruction: Instruction, ty: TypeId) -> Result<Scalars> {
        let (op, result) = (instruction.op, self.types[ty].scalar);
        let first = instruction.word(2)?;
        let Ok(x) = self.vector(first) else {
            self.check_parts()?;
            return Err(unsupported("the instruction, or its operand,"));
        };
        let columns = self.types.length(self.type_of(first)?);
        let is_number = self.b.type_of(x[0]).bits() >= 8;
        let mut second = |count: Option<usize>| match count {
            Some(count) => self.sized(instruction.word(3)?, count),
            None => self.vector(instruction.word(3)?),
        };
        Ok(match op {
            Op::Bitcast if result.bits() >= 8 && is_number => {
                self.b.regroup(&x, result).into_iter().collect()
            }
            Op::Any | Op::All => {
                // LLVM passes OpenCL's integers as they are, and their top bits count.
                let is_set =
                    |each| if is_number { self.b.with_constant(Ir::ilt, each, 0) } else { each };
                let x: Scalars = x.into_iter().map(is_set).collect();
                let combine = if op == Op::Any { Builder::ior } else { Builder::iand };
                let all = x.into_iter().reduce(|all, each| combine(self.b, all, each));
                all.map(|all| if result > Type::B1 { self.b.bool_to_int(result, all) } else { all })
                    .into_iter()
                    .collect()
            }
            Op::Dot => {
                let y = second(Some(x.len()))?;
                smallvec![linear::dot(self.b, &x, &y)]
            }
            Op::Transpose => linear::transpose(&x, columns),
            Op::MatrixTimesVector
            | Op::MatrixTimesMatrix
            | Op::VectorTimesMatrix
            | Op::OuterProduct => {
                let y = second(None)?;
                let inner = if op == Op::OuterProduct { 1 } else { columns };
                if x.len().max(y.len()) > 16 || !y.len().is_multiple_of(inner) {
                    return Err(invalid("the operands cannot be multiplied"));
                }
                linear::product(self.b, &x, &y, inner)
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                let y = second(Some(x.len()))?;
                let extended = |(&x, &y): (&Value, &Value)| match op {
                    Op::IAddCarry => integers::add_with_carry(self.b, x, y),
                    Op::ISubBorrow => integers::subtract_with_borrow(self.b, x, y),
                    Op::UMulExtended => (self.b.imul(x, y), self.b.umul_high(x, y)),
                    _ => (self.b.imul(x, y), self.b.imul_high(x, y)),
                };
                let (low, high): (Scalars, Scalars) = x.iter().zip(&y).map(extended).unzip();
                low.into_iter().chain(high).collect()
            }
            Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                let y = second(Some(x.len()))?;
                if self.b.type_of(x[0]) != self.b.type_of(y[0]) {
                    return Err(invalid("the operands have different widths"));
                }
                let signed = [
                    !matches!(op, Op::UDot | Op::UDotAccSat),
                    matches!(op, Op::SDot | Op::SDotAccSat),
                ];
                let saturates = op >= Op::SDotAccSat;
                let addend = saturates.then(|| self.scalar(instruction.word(4)?)).transpose()?;
                smallvec![integers::dot(self.b, result, [&x, &y], signed, addend)]
            }
            _ => return Err(unsupported("the instruction")),
        })
    }
}
