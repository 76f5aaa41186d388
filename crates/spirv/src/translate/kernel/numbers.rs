//! The arithmetic that OpenCL asks more of than Vulkan does.

use realgar_ir::{Builder, List, Op as Ir, Type, Value};
use spirv::Op::*;
use spirv::{Decoration, FPFastMathMode, FPRoundingMode};

use crate::library::{Scalars, conversions, floats};
use crate::module::Instruction;
use crate::translate::Translator;
use crate::translate::arithmetic::Recipe;
use crate::translate::types::TypeId;
use crate::{Maths, Result, unsupported};

impl Translator<'_> {
    /// `None` for an instruction that is as in a shader.
    pub(in crate::translate) fn precise(
        &mut self,
        instruction: Instruction,
        ty: TypeId,
    ) -> Result<Option<Scalars>> {
        let ([_, id, operand], op) = (instruction.fixed()?, instruction.op);
        let (decorated, to) = (self.module.decorations.of(id), self.types[ty].scalar);
        let mode = decorated.get(Decoration::FPRoundingMode).and_then(FPRoundingMode::from_u32);
        let (nearest, saturates) =
            (mode.unwrap_or(FPRoundingMode::RTE), decorated.has(Decoration::SaturatedConversion));
        let may_invert = (FPFastMathMode::ALLOW_RECIP | FPFastMathMode::FAST).bits();
        let convert: &dyn Fn(&mut Builder, Value) -> Value = match op {
            FDiv if decorated.get(Decoration::FPFastMathMode).unwrap_or(0) & may_invert == 0 => {
                return self
                    .componentwise(Recipe::Same(Ir::fdiv), ty, instruction.rest(2))
                    .map(Some);
            }
            FMod if self.module.is_kernel() => return Err(unsupported("OpFMod in a kernel")),
            FRem => return self.library("fmod", instruction.rest(2)).map(|[first, _]| Some(first)),
            FConvert if mode.is_some() => &|b, x| conversions::between_floats(b, to, x, nearest),
            ConvertSToF | ConvertUToF => {
                &|b, x| conversions::from_integer(b, to, x, op == ConvertSToF, nearest)
            }
            ConvertFToS | ConvertFToU => &|b, x| {
                conversions::to_integer(
                    b,
                    to,
                    x,
                    op == ConvertFToS,
                    mode.unwrap_or(FPRoundingMode::RTZ),
                    saturates,
                )
            },
            SConvert | UConvert if saturates => {
                &|b, x| conversions::saturated(b, to, x, [op == SConvert; 2])
            }
            SatConvertSToU => &|b, x| conversions::saturated(b, to, x, [true, false]),
            SatConvertUToS => &|b, x| conversions::saturated(b, to, x, [false, true]),
            _ => return Ok(None),
        };
        Ok(Some(self.vector(operand)?.into_iter().map(|each| convert(self.b, each)).collect()))
    }

    /// A function of the mathematical library, on each component. Gives its results, and then its
    /// second ones. Halves are worked out as singles.
    pub(super) fn library(&mut self, name: &str, ids: &[u32]) -> Result<[Scalars; 2]> {
        let missing = || unsupported(format_args!("{name} of OpenCL.std, on these operands,"));
        let (Maths::Library(call), [first, ..]) = (self.options.maths, ids) else {
            return Err(missing());
        };
        let (ty, count) = (self.types[self.type_of(*first)?].scalar, self.vector(*first)?.len());
        let operands: Vec<Scalars> =
            ids.iter().map(|&id| self.sized(id, count)).collect::<Result<_>>()?;
        let mut results = [Scalars::new(), Scalars::new()];
        for at in 0..count {
            let widen = |all: &Scalars| {
                floats::resize(self.b, self.b.type_of(all[at]).max(Type::B32), all[at])
            };
            let arguments: List = operands.iter().map(widen).collect();
            let found = call(self.b, &mut self.shader, name, &arguments).ok_or_else(missing)?;
            results[0].push(floats::resize(self.b, ty, found[0]));
            results[1].extend(found.get(1).copied());
        }
        Ok(results)
    }
}
