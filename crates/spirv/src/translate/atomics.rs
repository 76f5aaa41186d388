//! Atomics and barriers. An atomic's ordering becomes barriers on either side of it.

use realgar_ir::{self as ir, Access, AtomicOp, Attribute, Barrier, List, Scope, Spaces, Value};
use smallvec::smallvec;
use spirv::{MemorySemantics as Semantics, Op};

use super::Translator;
use super::pointers::{Pointer, Root};
use super::types::{Leaf, TypeId};
use crate::module::Instruction;
use crate::{Result, invalid};

pub fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad..=Op::AtomicXor).contains(&op)
        || matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
}

impl Translator<'_> {
    /// A kernel may leave a scope or an order until run time. The strongest serves for any.
    fn constant_or(&mut self, id: u32, strongest: u32) -> Result<u32> {
        let value = self.scalar(id)?;
        if self.module.is_kernel() && self.b.constant(value).is_none() {
            Ok(strongest)
        } else {
            self.constant(id)
        }
    }

    fn scope(&mut self, id: u32) -> Result<Scope> {
        Ok(match spirv::Scope::from_u32(self.constant_or(id, spirv::Scope::Device as u32)?) {
            Some(spirv::Scope::Invocation) => Scope::Invocation,
            Some(spirv::Scope::Subgroup) => Scope::Subgroup,
            Some(spirv::Scope::Workgroup) => Scope::Workgroup,
            Some(_) => Scope::Device,
            None => return Err(invalid("an unknown scope")),
        })
    }

    /// The memory barrier that a scope and semantics stand for.
    fn ordering(&mut self, scope: u32, semantics: u32) -> Result<Barrier> {
        let semantics = Semantics::from_bits_retain(self.constant_or(semantics, u32::MAX)?);
        let both = Semantics::ACQUIRE_RELEASE | Semantics::SEQUENTIALLY_CONSISTENT;
        let mut spaces = Spaces::empty();
        spaces.set(Spaces::SHARED, semantics.contains(Semantics::WORKGROUP_MEMORY));
        spaces.set(
            Spaces::DEVICE,
            semantics.intersects(Semantics::UNIFORM_MEMORY | Semantics::CROSS_WORKGROUP_MEMORY),
        );
        spaces.set(Spaces::IMAGE, semantics.contains(Semantics::IMAGE_MEMORY) && self.has_images);
        Ok(Barrier {
            execution: Scope::Invocation,
            memory: self.scope(scope)?,
            spaces,
            acquire: semantics.intersects(Semantics::ACQUIRE | both),
            release: semantics.intersects(Semantics::RELEASE | both),
        })
    }

    /// The workgroup waits for all its invocations, and sees what they wrote to `spaces`.
    pub(super) fn meet(&mut self, spaces: Spaces) {
        let scope = Scope::Workgroup;
        self.b.barrier(Barrier {
            execution: scope,
            memory: scope,
            spaces,
            acquire: true,
            release: true,
        });
    }

    pub(super) fn barrier(&mut self, instruction: Instruction) -> Result {
        let barrier = match instruction.op {
            Op::MemoryBarrier => self.ordering(instruction.word(0)?, instruction.word(1)?)?,
            _ => {
                let [execution, scope, semantics] = instruction.fixed()?;
                Barrier { execution: self.scope(execution)?, ..self.ordering(scope, semantics)? }
            }
        };
        self.b.barrier(barrier);
        Ok(())
    }

    pub(super) fn atomic_ordering(
        &mut self,
        pointer: Pointer,
        scope: u32,
        semantics: u32,
    ) -> Result<Barrier> {
        let space = match pointer.root {
            _ if self.count(pointer.ty)? != 1 => None,
            Root::Texel(_) => Some(Spaces::IMAGE),
            Root::Address(_, space) => Some(space),
            Root::Variable(variable) | Root::Resource { variable, .. } => {
                Some(self.shader.variables[variable].space)
            }
            Root::BuiltIn(_) | Root::Weights(_) | Root::Input(_) => None,
        };
        let space = space.ok_or_else(|| invalid("an atomic needs a scalar in memory"))?;
        let mut ordering = self.ordering(scope, semantics)?;
        // An atomic always orders the kind of memory that it is in.
        ordering.spaces |= if space.may_be(Spaces::DEVICE) {
            Spaces::DEVICE | space & Spaces::SHARED
        } else {
            space - Spaces::PRIVATE
        };
        Ok(ordering)
    }

    pub(super) fn atomic(&mut self, instruction: Instruction) -> Result {
        let is_store = instruction.op == Op::AtomicStore;
        let body =
            Instruction { operands: instruction.rest(if is_store { 0 } else { 2 }), ..instruction };
        let [pointer, scope, semantics] = body.fixed()?;
        let pointer = self.pointer(pointer)?;
        let ty = self.types[pointer.ty].scalar;
        let ordering = self.atomic_ordering(pointer, scope, semantics)?;
        self.b.barrier(Barrier { acquire: false, ..ordering });
        let (op, values) = self.atomic_operands(body, pointer.ty)?;
        let old = match pointer.root {
            Root::Texel(texel) => self.texel_atomic(texel, ty, op, &values)?,
            _ => smallvec![self.memory_atomic(pointer, op, &values)],
        };
        if is_store {
            return Ok(());
        }
        self.b.barrier(Barrier { release: false, ..ordering });
        self.define(instruction.word(1)?, self.ty(instruction.word(0)?)?, &old)
    }

    /// What an atomic does, unless it is a load or a store, and with what values.
    fn atomic_operands(
        &mut self,
        body: Instruction,
        ty: TypeId,
    ) -> Result<(Option<AtomicOp>, List)> {
        let scalar = self.types[ty].scalar;
        let value = match body.op {
            Op::AtomicLoad => return Ok((None, List::new())),
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                let op = match self.types.is_float(ty) {
                    false => AtomicOp::CompareSwap,
                    true if self.module.contents.has_float_compare_exchange => {
                        AtomicOp::FCompareSwap
                    }
                    true => return Err(invalid("the value is not an integer")),
                };
                let values = smallvec![self.scalar(body.word(5)?)?, self.scalar(body.word(4)?)?];
                return Ok((Some(op), values));
            }
            Op::AtomicIIncrement => self.b.int(scalar, 1),
            Op::AtomicIDecrement => self.b.int(scalar, u64::MAX),
            _ => self.scalar(body.word(3)?)?,
        };
        let value = if body.op == Op::AtomicISub { self.b.ineg(value) } else { value };
        Ok(((body.op != Op::AtomicStore).then(|| update(body.op)), smallvec![value]))
    }

    pub(super) fn memory_atomic(
        &mut self,
        pointer: Pointer,
        op: Option<AtomicOp>,
        values: &[Value],
    ) -> Value {
        let ty = self.types[pointer.ty].scalar;
        let access = pointer.access | Access::VOLATILE | Access::COHERENT;
        let (place, memory) = self.place(pointer, Leaf { ty, offset: 0, access });
        let (operation, ty) = match (op, values.len()) {
            (None, 0) => (ir::Op::load_deref, ty),
            (None, _) => (ir::Op::store_deref, ir::Type::Void),
            (_, 1) => (ir::Op::deref_atomic, ty),
            _ => (ir::Op::deref_atomic_swap, ty),
        };
        let attribute = op.map_or(Attribute::Memory(memory), |op| Attribute::Atomic(op, memory));
        let operands: List = [place].iter().chain(values).copied().collect();
        self.b.emit(operation, ty, &operands, attribute)
    }
}

fn update(op: Op) -> AtomicOp {
    match op {
        Op::AtomicExchange => AtomicOp::Exchange,
        Op::AtomicSMin => AtomicOp::IMin,
        Op::AtomicUMin => AtomicOp::UMin,
        Op::AtomicSMax => AtomicOp::IMax,
        Op::AtomicUMax => AtomicOp::UMax,
        Op::AtomicAnd => AtomicOp::And,
        Op::AtomicOr => AtomicOp::Or,
        Op::AtomicXor => AtomicOp::Xor,
        Op::AtomicFAddEXT => AtomicOp::FAdd,
        Op::AtomicFMinEXT => AtomicOp::FMin,
        Op::AtomicFMaxEXT => AtomicOp::FMax,
        _ => AtomicOp::IAdd,
    }
}
