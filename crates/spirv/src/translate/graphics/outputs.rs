//! Keeps track of which outputs may be written, and stores them at the end.

use realgar_ir::{Access, Attribute, Flags, Op, Type, VariableId};

use super::interface::{Scalar, declare};
use crate::Result;
use crate::translate::Translator;
use crate::translate::pointers::{Pointer, Root};
use crate::translate::types::Leaf;

pub struct Output {
    variable: VariableId,
    pointer: Pointer,
    /// Each with whether any store can reach it.
    scalars: Vec<(Scalar, bool)>,
}

impl Translator<'_> {
    pub fn declare_output(&mut self, id: u32, variable: VariableId, pointer: Pointer) -> Result {
        let scalars = self.lay_out(id, pointer.ty, false)?;
        let scalars = scalars.into_iter().map(|scalar| (scalar, false)).collect();
        self.graphics.outputs.push(Output { variable, pointer, scalars });
        Ok(())
    }

    pub fn note_store(&mut self, pointer: Pointer) {
        let Root::Variable(variable) = pointer.root else { return };
        let found = self.graphics.outputs.binary_search_by_key(&variable, |output| output.variable);
        let Ok(index) = found else { return };
        let reach =
            self.steps_of(pointer).iter().fold(self.types[pointer.ty].size, |reach, step| {
                reach.saturating_add(step.stride.saturating_mul(step.length.wrapping_sub(1)))
            });
        for (scalar, is_written) in &mut self.graphics.outputs[index].scalars {
            *is_written |= scalar.offset.checked_sub(pointer.offset).is_some_and(|at| at < reach);
        }
    }

    pub fn store_outputs(&mut self) {
        for Output { pointer, scalars, .. } in std::mem::take(&mut self.graphics.outputs) {
            for (scalar, _) in scalars.into_iter().filter(|&(_, is_written)| is_written) {
                let Scalar { offset, slot, declaration, .. } = scalar;
                declare(&mut self.shader.outputs, declaration);
                let ty = declaration.width;
                self.b.flags = Flags::empty();
                let (place, memory) =
                    self.place(pointer, Leaf { ty, offset, access: Access::empty() });
                let value = self.b.emit(Op::load_deref, ty, &[place], Attribute::Memory(memory));
                let parts = self.b.regroup(&[value], ty.min(Type::B32));
                self.b.flags.set(Flags::INVARIANT, scalar.is_invariant);
                for (part, component) in parts.into_iter().zip(slot.component..) {
                    self.b.store_output(slot.location.slot(component), part);
                }
            }
        }
    }
}
