//! Derivatives, helper lanes and discarding.

use realgar_ir::{Attribute, Op as Ir, Stage, Type, Value};
use spirv::Op::{self, *};

use crate::library::Scalars;
use crate::module::{Block, Instruction};
use crate::translate::{Entry, Translator};
use crate::{Result, invalid};

pub fn is_fragment_op(op: Op) -> bool {
    (DPdx..=FwidthCoarse).contains(&op)
        || matches!(op, DemoteToHelperInvocation | IsHelperInvocationEXT)
}

impl Translator<'_> {
    pub fn fragment_op(&mut self, instruction: Instruction) -> Result {
        if instruction.op == DemoteToHelperInvocation {
            let always = self.b.bool(true);
            self.b.demote(always);
            return Ok(());
        }
        let [ty, id] = instruction.fixed()?;
        let ty = self.ty(ty)?;
        if instruction.op == IsHelperInvocationEXT {
            let is_helper = self.b.emit(Ir::is_helper, Type::B1, &[], Attribute::None);
            return self.define(id, ty, &[is_helper]);
        }
        if !self.has_quads() {
            return Err(invalid("the shader has no quads to take a derivative in"));
        }
        self.set_flags(id, ty, instruction.word(2)?);
        let (components, b) = (self.value(instruction.word(2)?)?, &mut *self.b);
        let [x, y] = match instruction.op {
            DPdxFine | DPdyFine | FwidthFine => [Ir::ddx_fine, Ir::ddy_fine],
            _ => [Ir::ddx_coarse, Ir::ddy_coarse],
        };
        let change = |of: Value| match instruction.op {
            DPdx | DPdxFine | DPdxCoarse => b.exchange(x, of, None),
            DPdy | DPdyFine | DPdyCoarse => b.exchange(y, of, None),
            _ => {
                let [across, down] = [x, y].map(|op| {
                    let change = b.exchange(op, of, None);
                    b.fabs(change)
                });
                b.fadd(across, down)
            }
        };
        let scalars: Scalars = components.into_iter().map(change).collect();
        self.define(id, ty, &scalars)
    }

    pub fn has_quads(&self) -> bool {
        self.shader.stage == Stage::Fragment || self.derivative_group.is_some()
    }

    /// Ends the invocation, whatever functions and loops it is in.
    pub fn discard(&mut self) {
        let always = self.b.bool(true);
        self.b.demote(always);
        self.b.exit(self.graphics.entry_region.expect("the entry point is being read"), &[]);
    }

    /// Whether `block` only discards, and its lanes may rather go on with the others, as helpers.
    ///
    /// That needs no branch, and gives later derivatives the values that shaders expect. Vulkan
    /// lets `OpKill` be a demotion; `OpTerminateInvocation` is one only where nothing can tell.
    pub fn only_demotes(&self, block: &Block) -> Result<bool> {
        if self.shader.stage != Stage::Fragment || self.graphics.loops > 0 {
            return Ok(false);
        }
        let mut instruction = Instruction::at(self.module.words, block.start)?;
        while matches!(instruction.op, Line | NoLine | ExtInst) {
            if instruction.op == ExtInst
                && matches!(self.entry(instruction.word(2)?), Entry::Import(set) if set.computes())
            {
                return Ok(false);
            }
            self.spend(1);
            instruction = Instruction::at(self.module.words, instruction.end())?;
        }
        let contents = self.module.contents;
        Ok(match instruction.op {
            Kill => contents.has_derivatives || !contents.notices_helpers,
            TerminateInvocation if contents.notices_helpers => false,
            // Helpers run on for a derivative's sake, and this may be what guards an index.
            TerminateInvocation => !(contents.has_derivatives && self.module.indexes_at_run_time()),
            _ => false,
        })
    }
}
