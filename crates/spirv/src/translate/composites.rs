//! Building composites and taking them apart, which mostly makes no code.

use std::ops::Range;

use realgar_ir as ir;
use smallvec::smallvec;
use spirv::{Decoration, Op};

use super::pointers::Pointer;
use super::types::{TypeId, demands};
use super::{Entry, Translator};
use crate::library::Scalars;
use crate::module::Instruction;
use crate::{Result, invalid};

impl Translator<'_> {
    pub(super) fn composite(&mut self, instruction: Instruction) -> Result {
        let [ty, id] = instruction.fixed()?;
        let ty = self.ty(ty)?;
        let (count, operand) = (self.count(ty)?, |index: usize| instruction.word(2 + index));
        let scalars: Scalars = match instruction.op {
            Op::Undef => self.filled(ty, ir::Builder::undef)?,
            Op::CopyObject | Op::ExpectKHR => {
                self.type_of(operand(0)?)?;
                return self.copy(id, operand(0)?);
            }
            Op::CopyLogical => self.value(operand(0)?)?,
            Op::CompositeConstruct => {
                let mut all = Scalars::new();
                for &part in instruction.rest(2).iter().take(count) {
                    all.extend(self.value(part)?.into_iter().take(count + 1 - all.len()));
                }
                all
            }
            Op::CompositeConstructReplicateEXT => {
                self.value(operand(0)?)?.into_iter().cycle().take(count).collect()
            }
            Op::CompositeExtract if self.types.is_opaque(ty) => {
                let mut pointer = self.pointer(operand(0)?)?;
                for &index in instruction.rest(3) {
                    let index = self.b.u32(index);
                    pointer = self.step(pointer, index)?;
                }
                return self.define_pointer(id, ty, pointer);
            }
            Op::CompositeExtract => {
                let Entry::Data(whole, start) = self.entry(operand(0)?) else {
                    return Err(invalid("the operand is not a composite"));
                };
                self.scalars[start as usize..][self.part_range(whole, instruction.rest(3))?].into()
            }
            Op::CompositeInsert => {
                let (range, mut all) =
                    (self.part_range(ty, instruction.rest(4))?, self.sized(operand(1)?, count)?);
                all[range.clone()].copy_from_slice(&self.sized(operand(0)?, range.len())?);
                all
            }
            Op::VectorShuffle => {
                let mut both = self.value(operand(0)?)?;
                both.extend(self.value(operand(1)?)?);
                let scalar = self.types[ty].scalar;
                let pick = |&index: &u32| {
                    both.get(index as usize).copied().unwrap_or_else(|| self.b.undef(scalar))
                };
                instruction.rest(4).iter().map(pick).collect()
            }
            Op::VectorExtractDynamic => {
                let length = self.types.length(self.type_of(operand(0)?)?);
                let (vector, index) = (self.sized(operand(0)?, length)?, self.scalar(operand(1)?)?);
                smallvec![self.b.select_by_index(index, &vector)]
            }
            Op::VectorInsertDynamic => {
                let (new, index) = (self.scalar(operand(1)?)?, self.scalar(operand(2)?)?);
                let components = self.value(operand(0)?)?.into_iter().zip(0..);
                let replace = |(old, at)| {
                    let is_here = self.b.with_constant(ir::Op::ieq, index, at);
                    self.b.select(is_here, new, old)
                };
                components.map(replace).collect()
            }
            _ => {
                let conditions = self.value(operand(0)?)?;
                let pairs = self
                    .sized(operand(1)?, count)?
                    .into_iter()
                    .zip(self.sized(operand(2)?, count)?);
                pairs
                    .zip(conditions.iter().cycle())
                    .map(|((a, b), &condition)| self.b.select(condition, a, b))
                    .collect()
            }
        };
        self.define(id, ty, &scalars)
    }

    /// Makes `id` another name of `original`.
    pub(super) fn copy(&mut self, id: u32, original: u32) -> Result {
        // An image that is said to differ between lanes stays so under its new name, and a
        // parameter may be more coherent than its argument.
        let decorations = &self.module.decorations;
        let demanded = demands(decorations.of(id));
        if let Entry::Pointer(ty, index) = self.entry(original)
            && (decorations.of(original).has(Decoration::NonUniform) || !demanded.is_empty())
        {
            let pointer = self.marked(original, self.pointers[index as usize]);
            let access = pointer.access | demanded;
            return self.define_pointer(id, ty, Pointer { access, ..pointer });
        }
        self.set(id, self.entry(original))
    }

    /// Where a part lies among the scalars of the whole.
    fn part_range(&self, mut ty: TypeId, indices: &[u32]) -> Result<Range<usize>> {
        let mut start = 0;
        for &index in indices {
            let (part, before) = self.types.part(ty, index)?;
            (ty, start) = (part, start + before as usize);
        }
        Ok(start..start + self.types[ty].scalars as usize)
    }
}
