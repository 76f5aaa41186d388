//! The instruction set OpenCL.std.

use std::f64::consts::{LOG2_10, LOG10_2};

use realgar_ir::{Builder, Op as Ir, Type, Value};
use smallvec::smallvec;
use spirv::OpenclStd100Op as Cl;

use crate::library::{Scalars, floats, linear, opencl, transcendental};
use crate::module::Instruction;
use crate::translate::Translator;
use crate::translate::arithmetic::Recipe::{self, *};
use crate::translate::pointers::Pointer;
use crate::translate::types::TypeId;
use crate::{Result, invalid, unsupported};

fn integer_recipe(op: Cl) -> Option<Recipe> {
    use opencl::{distance_apart, mean, multiply_add, saturated_multiply_add};
    Some(match op {
        Cl::s_abs => Same(Ir::iabs),
        Cl::u_abs => Unary(|_, x| x),
        Cl::s_abs_diff => Binary(|b, x, y| distance_apart(b, x, y, [Ir::imin, Ir::imax])),
        Cl::u_abs_diff => Binary(|b, x, y| distance_apart(b, x, y, [Ir::umin, Ir::umax])),
        Cl::s_add_sat => Same(Ir::iadd_sat),
        Cl::u_add_sat => Same(Ir::uadd_sat),
        Cl::s_sub_sat => Same(Ir::isub_sat),
        Cl::u_sub_sat => Same(Ir::usub_sat),
        Cl::s_hadd => Binary(|b, x, y| mean(b, x, y, Ir::ishr, false)),
        Cl::u_hadd => Binary(|b, x, y| mean(b, x, y, Ir::ushr, false)),
        Cl::s_rhadd => Binary(|b, x, y| mean(b, x, y, Ir::ishr, true)),
        Cl::u_rhadd => Binary(|b, x, y| mean(b, x, y, Ir::ushr, true)),
        Cl::s_clamp => Ternary(|b, x, low, high| b.clamp(x, (Ir::imax, low), (Ir::imin, high))),
        Cl::u_clamp => Ternary(|b, x, low, high| b.clamp(x, (Ir::umax, low), (Ir::umin, high))),
        Cl::s_max => Same(Ir::imax),
        Cl::u_max => Same(Ir::umax),
        Cl::s_min => Same(Ir::imin),
        Cl::u_min => Same(Ir::umin),
        Cl::clz => Unary(opencl::leading_zeros),
        Cl::ctz => Unary(opencl::trailing_zeros),
        Cl::popcount => Same(Ir::bit_count),
        Cl::rotate => Binary(opencl::rotate),
        Cl::s_mul_hi => Same(Ir::imul_high),
        Cl::u_mul_hi => Same(Ir::umul_high),
        Cl::s_mul24 | Cl::u_mul24 => Same(Ir::imul),
        Cl::s_mad24 | Cl::u_mad24 => Ternary(|b, x, y, z| multiply_add(b, Ir::imul, [x, y, z])),
        Cl::s_mad_hi => Ternary(|b, x, y, z| multiply_add(b, Ir::imul_high, [x, y, z])),
        Cl::u_mad_hi => Ternary(|b, x, y, z| multiply_add(b, Ir::umul_high, [x, y, z])),
        Cl::s_mad_sat => Ternary(|b, x, y, z| saturated_multiply_add(b, [x, y, z], true)),
        Cl::u_mad_sat => Ternary(|b, x, y, z| saturated_multiply_add(b, [x, y, z], false)),
        Cl::s_upsample | Cl::u_upsample => Binary(|b, high, low| {
            b.pack(Type::from_bits(2 * b.type_of(low).bits()).unwrap_or(Type::B64), low, high)
        }),
        Cl::bitselect => Ternary(|b, clear, set, mask| b.bit_select(mask, set, clear)),
        _ => return None,
    })
}

fn float_recipe(op: Cl) -> Option<Recipe> {
    Some(match op {
        Cl::ceil => Same(Ir::fceil),
        Cl::floor => Same(Ir::ffloor),
        Cl::trunc => Same(Ir::ftrunc),
        Cl::rint => Same(Ir::fround_even),
        Cl::fabs => Same(Ir::fabs),
        Cl::fma | Cl::mad => Same(Ir::ffma),
        Cl::fmax | Cl::fmax_common => Same(Ir::fmax),
        Cl::fmin | Cl::fmin_common => Same(Ir::fmin),
        Cl::fclamp => Ternary(|b, x, low, high| b.clamp(x, (Ir::fmax, low), (Ir::fmin, high))),
        Cl::copysign => Binary(floats::with_sign),
        Cl::ldexp => Binary(floats::scale),
        Cl::ilogb => Unary(opencl::exponent_of),
        Cl::nextafter => Binary(opencl::next_after),
        Cl::nan => Convert(|b, ty, _| b.float(ty, f64::NAN)),
        Cl::sign => Unary(opencl::sign),
        Cl::step => Binary(floats::step),
        Cl::smoothstep => Ternary(floats::smooth_step),
        Cl::mix => Ternary(floats::mix),
        Cl::degrees => Unary(|b, x| b.with_float(Ir::fmul, x, 1f64.to_degrees())),
        Cl::radians => Unary(|b, x| b.with_float(Ir::fmul, x, 1f64.to_radians())),
        Cl::sqrt | Cl::half_sqrt | Cl::native_sqrt => Same(Ir::fsqrt),
        Cl::rsqrt | Cl::half_rsqrt | Cl::native_rsqrt => Same(Ir::frsq),
        Cl::half_recip | Cl::native_recip => Same(Ir::frcp),
        Cl::half_divide | Cl::native_divide => Binary(floats::divide),
        Cl::half_exp | Cl::native_exp => Unary(transcendental::exp),
        Cl::half_exp2 | Cl::native_exp2 => Same(Ir::fexp2),
        Cl::half_exp10 | Cl::native_exp10 => Unary(|b, x| {
            let power = b.with_float(Ir::fmul, x, LOG2_10);
            b.fexp2(power)
        }),
        Cl::half_log | Cl::native_log => Unary(transcendental::log),
        Cl::half_log2 | Cl::native_log2 => Same(Ir::flog2),
        Cl::half_log10 | Cl::native_log10 => Unary(|b, x| {
            let power = b.flog2(x);
            b.with_float(Ir::fmul, power, LOG10_2)
        }),
        Cl::native_powr => Binary(transcendental::pow),
        Cl::native_sin => Unary(transcendental::sin),
        Cl::native_cos => Unary(transcendental::cos),
        Cl::native_tan => Unary(transcendental::tan),
        _ => return None,
    })
}

impl Translator<'_> {
    pub(in crate::translate) fn opencl(&mut self, instruction: Instruction) -> Result {
        let [ty, id, _, number, first] = instruction.fixed()?;
        let unknown = || invalid(format_args!("OpenCL.std has no instruction {number}"));
        let (op, ty) = (Cl::from_u32(number).ok_or_else(unknown)?, self.ty(ty)?);
        let operands = Instruction { operands: instruction.rest(4), ..instruction };
        self.set_flags(id, ty, first);
        let scalars = match op {
            _ if let Some(recipe) = integer_recipe(op).or(float_recipe(op)) => {
                self.componentwise(recipe, ty, operands.operands)?
            }
            Cl::printf => return Err(unsupported("printf")),
            Cl::prefetch => Scalars::new(),
            Cl::select => self.choose(ty, operands)?,
            Cl::shuffle | Cl::shuffle2 => self.permute(operands)?,
            Cl::fract | Cl::frexp | Cl::modf | Cl::sincos | Cl::lgamma_r | Cl::remquo => {
                self.with_second_result(op, operands)?
            }
            _ if (Cl::vloadn..=Cl::vstorea_halfn_r).contains(&op) => {
                self.access_vector(op, ty, operands)?
            }
            _ if (Cl::cross..=Cl::fast_normalize).contains(&op) => self.geometric(op, operands)?,
            _ => {
                let [results, _] =
                    self.library(format!("{op:?}").trim_start_matches("half_"), operands.operands)?;
                results
            }
        };
        self.define(id, ty, &scalars)
    }

    /// A vector chooses by its top bits, and a scalar by any.
    fn choose(&mut self, ty: TypeId, operands: Instruction) -> Result<Scalars> {
        fn by<const TOP: bool>(
            b: &mut Builder,
            otherwise: Value,
            then: Value,
            test: Value,
        ) -> Value {
            let holds = b.with_constant(if TOP { Ir::ilt } else { Ir::ine }, test, 0);
            b.select(holds, then, otherwise)
        }
        let recipe = Ternary(if self.count(ty)? > 1 { by::<true> } else { by::<false> });
        self.componentwise(recipe, ty, operands.operands)
    }

    fn permute(&mut self, operands: Instruction) -> Result<Scalars> {
        let Some((&mask, sources @ ([_] | [_, _]))) = operands.operands.split_last() else {
            return Err(invalid("the number of operands is wrong"));
        };
        let mut all = Scalars::new();
        for &source in sources {
            all.extend(self.vector(source)?);
        }
        let indices = self.vector(mask)?.into_iter();
        let pick = |index| {
            let index = self.b.resize(Type::B32, index, false);
            self.b.select_by_index(index, &all)
        };
        Ok(indices.map(pick).collect())
    }

    /// The last operand points to where the second result goes.
    fn with_second_result(&mut self, op: Cl, operands: Instruction) -> Result<Scalars> {
        let (&pointer, given) = operands.operands.split_last().expect("it has an operand");
        let x = self.vector(operands.word(0)?)?;
        let ty = self.b.type_of(x[0]);
        let (results, mut seconds): (Scalars, Scalars) = match op {
            Cl::fract => x.into_iter().map(|x| <(_, _)>::from(opencl::fraction(self.b, x))).unzip(),
            Cl::modf => x.into_iter().map(|x| floats::split_whole(self.b, x)).unzip(),
            Cl::frexp => {
                x.into_iter().map(|x| (self.b.frexp_mantissa(x), self.b.frexp_exponent(x))).unzip()
            }
            _ => self.library(&format!("{op:?}"), given)?.into(),
        };
        if op == Cl::sincos {
            seconds.iter_mut().for_each(|each| *each = floats::resize(self.b, ty, *each));
        }
        let ty = self.vector_type(self.b.type_of(seconds[0]), seconds.len() as u32)?;
        let place = Pointer { ty, ..self.pointer(pointer)? };
        self.store(place, &seconds).map(|()| results)
    }

    fn geometric(&mut self, op: Cl, operands: Instruction) -> Result<Scalars> {
        let mut x = self.vector(operands.word(0)?)?;
        let y = operands.rest(1).first().map(|&id| self.sized(id, x.len())).transpose()?;
        let b = &mut *self.b;
        match (op, y) {
            (Cl::cross, Some(y)) if x.len() >= 3 => {
                let mut product = linear::cross(b, &x[..3], &y[..3]);
                product.resize(x.len(), b.int(b.type_of(x[0]), 0));
                return Ok(product);
            }
            (Cl::distance | Cl::fast_distance, Some(y)) => {
                x = x.iter().zip(y).map(|(&x, y)| b.fsub(x, y)).collect()
            }
            (Cl::cross | Cl::distance | Cl::fast_distance, _) => {
                return Err(invalid("the operands do not fit"));
            }
            _ => {}
        }
        Ok(match op {
            Cl::length | Cl::distance => smallvec![opencl::length(b, &x)],
            Cl::fast_length | Cl::fast_distance => smallvec![linear::length(b, &x)],
            _ => opencl::normalize(b, &x),
        })
    }
}
