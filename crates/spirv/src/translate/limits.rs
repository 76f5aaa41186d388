//! What keeps a small module from taking long, or much memory.
//!
//! Calls are inlined and composites are broken into scalars, so a few words can stand for any
//! amount of work. Whatever takes time in proportion to something else than the instructions read
//! is therefore counted here, in *parts*: scalars, members, operands and the like.

use std::cell::Cell;

use super::Translator;
use super::types::TypeId;
use crate::{Result, unsupported};

/// In one value.
const MAX_SCALARS: u32 = 1 << 18;
const MAX_PARTS: usize = 1 << 25;
/// After inlining: of SPIR-V, and of the IR.
const MAX_INSTRUCTIONS: usize = 1 << 21;

#[derive(Default)]
pub struct Work {
    instructions: usize,
    parts: Cell<usize>,
}

impl Translator<'_> {
    /// The next [`Self::count`] or [`Self::advance`] fails if that was too much.
    #[inline]
    pub(super) fn spend(&self, parts: usize) {
        self.work.parts.set(self.work.parts.get().saturating_add(parts));
    }

    /// Takes note of one more instruction.
    #[inline]
    pub(super) fn advance(&mut self, operands: usize) -> Result {
        self.work.instructions += 1;
        self.spend(operands);
        if self.work.instructions.max(self.b.len()) > MAX_INSTRUCTIONS {
            return Err(unsupported(format_args!(
                "more than {MAX_INSTRUCTIONS} instructions after inlining"
            )));
        }
        self.check_parts()
    }

    /// How many scalars a value of this type has. Ask before making or walking one.
    #[inline]
    pub(super) fn count(&self, ty: TypeId) -> Result<usize> {
        let ty = &self.types[ty];
        if ty.scalars > MAX_SCALARS {
            return Err(unsupported(format_args!("a value of more than {MAX_SCALARS} scalars")));
        }
        self.spend(ty.parts as usize);
        self.check_parts().map(|()| ty.scalars as usize)
    }

    #[inline]
    pub(super) fn check_parts(&self) -> Result {
        match self.work.parts.get() <= MAX_PARTS {
            true => Ok(()),
            false => Err(unsupported(format_args!(
                "handling more than {MAX_PARTS} scalars and operands after inlining"
            ))),
        }
    }
}
