//! Atomics and barriers. An atomic's ordering becomes barriers on either side of it.

use realgar_ir::{self as ir, Access, AtomicOp, Attribute, Barrier, Scope, Spaces};
use spirv::{MemorySemantics as Semantics, Op};

use super::Translator;
use super::types::Leaf;
use crate::module::Instruction;
use crate::{Result, invalid};

pub fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad..=Op::AtomicXor).contains(&op)
        || matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
}

impl Translator<'_> {
    fn scope(&mut self, id: u32) -> Result<Scope> {
        Ok(match spirv::Scope::from_u32(self.constant(id)?) {
            Some(spirv::Scope::Invocation) => Scope::Invocation,
            Some(spirv::Scope::Subgroup) => Scope::Subgroup,
            Some(spirv::Scope::Workgroup) => Scope::Workgroup,
            Some(_) => Scope::Device,
            None => return Err(invalid("an unknown scope")),
        })
    }

    /// The memory barrier that a scope and semantics stand for.
    fn ordering(&mut self, scope: u32, semantics: u32) -> Result<Barrier> {
        let semantics = Semantics::from_bits_retain(self.constant(semantics)?);
        let both = Semantics::ACQUIRE_RELEASE | Semantics::SEQUENTIALLY_CONSISTENT;
        let mut spaces = Spaces::empty();
        spaces.set(Spaces::SHARED, semantics.contains(Semantics::WORKGROUP_MEMORY));
        spaces.set(
            Spaces::DEVICE,
            semantics.intersects(Semantics::UNIFORM_MEMORY | Semantics::CROSS_WORKGROUP_MEMORY),
        );
        Ok(Barrier {
            execution: Scope::Invocation,
            memory: self.scope(scope)?,
            spaces,
            acquire: semantics.intersects(Semantics::ACQUIRE | both),
            release: semantics.intersects(Semantics::RELEASE | both),
        })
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

    pub(super) fn atomic(&mut self, instruction: Instruction) -> Result {
        let is_store = instruction.op == Op::AtomicStore;
        let body =
            Instruction { operands: instruction.rest(if is_store { 0 } else { 2 }), ..instruction };
        let [pointer, scope, semantics] = body.fixed()?;
        let pointer = self.pointer(pointer)?;
        let ty = self.types[pointer.ty].scalar;
        let access = pointer.access | Access::VOLATILE | Access::COHERENT;
        let (place, memory) = self.place(pointer, Leaf { ty, offset: 0, access });
        if self.b.type_of(place) != ir::Type::Deref || self.count(pointer.ty)? != 1 {
            return Err(invalid("an atomic needs a scalar in memory"));
        }
        let mut ordering = self.ordering(scope, semantics)?;
        // An atomic always orders the kind of memory that it is in.
        ordering.spaces |=
            if self.b.spaces(place) == Spaces::SHARED { Spaces::SHARED } else { Spaces::DEVICE };
        self.b.barrier(Barrier { acquire: false, ..ordering });
        let old = match instruction.op {
            Op::AtomicStore => {
                let value = self.scalar(body.word(3)?)?;
                self.b.store_deref(place, &[value], memory);
                return Ok(());
            }
            Op::AtomicLoad => {
                self.b.emit(ir::Op::load_deref, ty, &[place], Attribute::Memory(memory))
            }
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                let op = match self.types.is_float(pointer.ty) {
                    false => AtomicOp::CompareSwap,
                    true if self.module.has_float_compare_exchange => AtomicOp::FCompareSwap,
                    true => return Err(invalid("the value is not an integer")),
                };
                let operands = [place, self.scalar(body.word(5)?)?, self.scalar(body.word(4)?)?];
                self.b.emit(ir::Op::deref_atomic_swap, ty, &operands, Attribute::Atomic(op, memory))
            }
            op => {
                let value = match op {
                    Op::AtomicIIncrement => self.b.int(ty, 1),
                    Op::AtomicIDecrement => self.b.int(ty, u64::MAX),
                    _ => self.scalar(body.word(3)?)?,
                };
                let value = if op == Op::AtomicISub { self.b.ineg(value) } else { value };
                self.b.emit(
                    ir::Op::deref_atomic,
                    ty,
                    &[place, value],
                    Attribute::Atomic(update(op), memory),
                )
            }
        };
        self.b.barrier(Barrier { release: false, ..ordering });
        self.define(instruction.word(1)?, self.ty(instruction.word(0)?)?, &[old])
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
