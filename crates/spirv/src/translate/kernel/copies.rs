//! Loads, stores and copies whose shape is not their pointer's type.

use realgar_ir::{self as ir, Number, Op as Ir, Spaces, Type, Value};
use spirv::{
    FPRoundingMode, Op,
    OpenclStd100Op::{
        self as Cl, vload_half, vload_halfn, vloada_halfn, vloadn, vstorea_halfn, vstorea_halfn_r,
        vstoren,
    },
};

use crate::library::{Scalars, conversions, floats};
use crate::module::Instruction;
use crate::translate::Translator;
use crate::translate::memory::apply_operands;
use crate::translate::pointers::Pointer;
use crate::translate::types::{Kind, TypeId};
use crate::{Result, invalid};

/// A longer copy is a loop.
const MOST_PIECES: u64 = 64;

impl Translator<'_> {
    /// `count` scalars side by side.
    pub(super) fn vector_type(&mut self, scalar: Type, count: u32) -> Result<TypeId> {
        let element = self.types.simple(Kind::Scalar { number: Number::Uint }, scalar)?;
        self.types.sequence(element, count, None, true)
    }

    fn element(&mut self, pointer: Pointer, ty: TypeId, index: Value, stride: u32) -> Pointer {
        let pointer = self.unbounded(pointer);
        Pointer { ty, ..self.indexed(pointer, index, stride, 0) }
    }

    /// `vloadn`, `vstoren`, and those of halves. A store gives nothing.
    pub(super) fn access_vector(
        &mut self,
        op: Cl,
        result: TypeId,
        operands: Instruction,
    ) -> Result<Scalars> {
        let loads = matches!(op, vloadn | vload_half | vload_halfn | vloada_halfn);
        let data = if loads { Scalars::new() } else { self.vector(operands.word(0)?)? };
        let whole = if loads { result } else { self.type_of(operands.word(0)?)? };
        let rest = Instruction { operands: operands.rest(usize::from(!loads)), ..operands };
        let (own, count) = (self.types[whole].scalar, self.count(whole)? as u32);
        let stored = if matches!(op, vloadn | vstoren) { own } else { Type::B16 };
        let is_aligned = matches!(op, vloada_halfn | vstorea_halfn | vstorea_halfn_r);
        let stride = stored.bytes() * if is_aligned { count.next_power_of_two() } else { count };
        let (ty, index, start) = (
            self.vector_type(stored, count)?,
            self.scalar(rest.word(0)?)?,
            self.pointer(rest.word(1)?)?,
        );
        let mut place = self.element(start, ty, index, stride);
        place.align(if is_aligned { stride } else { stored.bytes() });
        if loads {
            let loaded = self.load(place)?.into_iter();
            return Ok(loaded.map(|each| floats::resize(self.b, own, each)).collect());
        }
        let mode = rest.rest(2).first().and_then(|&mode| FPRoundingMode::from_u32(mode));
        let narrow = |each| {
            conversions::between_floats(self.b, stored, each, mode.unwrap_or(FPRoundingMode::RTE))
        };
        let data: Scalars = data.into_iter().map(narrow).collect();
        self.store(place, &data).map(|()| Scalars::new())
    }

    /// Each lane has every subgroup-size'th element.
    pub(super) fn access_block(&mut self, instruction: Instruction) -> Result {
        let reads = instruction.op == Op::SubgroupBlockReadINTEL;
        let [first, second] = instruction.fixed()?;
        let whole = if reads { self.ty(first)? } else { self.type_of(second)? };
        let start = self.pointer(if reads { instruction.word(2)? } else { first })?;
        let (scalar, count) = (self.types[whole].scalar, self.count(whole)? as u32);
        let (one, lane) = (self.vector_type(scalar, 1)?, self.b.lane_index());
        let spread = self.types.sequence(
            one,
            count,
            Some(self.shader.subgroup_size * scalar.bytes()),
            true,
        )?;
        let place = self.element(start, spread, lane, scalar.bytes());
        if reads {
            let scalars = self.load(place)?;
            return self.define(second, whole, &scalars);
        }
        let scalars = self.value(second)?;
        self.store(place, &scalars)
    }

    fn copy_element(&mut self, [to, from]: [(Pointer, Value); 2], ty: TypeId) -> Result {
        let [to, from] =
            [to, from].map(|(start, index)| self.element(start, ty, index, self.types[ty].size));
        let scalars = self.load(from)?;
        self.store(to, &scalars)
    }

    pub(super) fn copy_sized(&mut self, instruction: Instruction) -> Result {
        let [target, source, size] = instruction.fixed()?;
        let (mut to, mut from, size) =
            (self.pointer(target)?, self.pointer(source)?, self.scalar(size)?);
        let further = apply_operands(&mut to, instruction.rest(3));
        apply_operands(&mut from, if further.is_empty() { instruction.rest(3) } else { further });
        let (zero, size) = (self.b.int(Type::B64, 0), self.b.resize(Type::B64, size, false));
        let common = to.alignment.bytes().min(from.alignment.bytes()).min(4);
        let shift = common.ilog2().min(self.b.facts(size).trailing_zeros());
        let piece =
            ir::Type::from_bits(8 << shift).ok_or_else(|| invalid("the size is not an integer"))?;
        let count = self.b.with_constant(Ir::ushr, size, shift.into());
        if let Some(count) = self.b.constant(count).filter(|&count| count <= MOST_PIECES) {
            let ty = self.vector_type(piece, count as u32)?;
            return self.copy_element([(to, zero), (from, zero)], ty);
        }
        let (ty, one) = (self.vector_type(piece, 1)?, self.b.int(Type::B64, 1));
        self.count_up([zero, one, count], |own, index| {
            own.copy_element([(to, index), (from, index)], ty)
        })
    }

    /// The invocations share the work, and do it at once. The stride is in global memory.
    pub(super) fn copy_together(&mut self, instruction: Instruction) -> Result {
        let [ty, id, _, target, source, count, stride, event] = instruction.fixed()?;
        let (to, from) = (self.pointer(target)?, self.pointer(source)?);
        let gathers = self.pointee(self.type_of(target)?)?.0 == spirv::StorageClass::Workgroup;
        let given =
            [self.local_index(), self.local_count(), self.scalar(count)?, self.scalar(stride)?];
        let [first, step, count, stride] = given.map(|each| self.b.resize(Type::B64, each, false));
        self.count_up([first, step, count], |own, near| {
            let far = own.b.imul(near, stride);
            let [into, out_of] = if gathers { [near, far] } else { [far, near] };
            own.copy_element([(to, into), (from, out_of)], to.ty)
        })?;
        let event = self.value(event)?;
        self.define(id, self.ty(ty)?, &event)
    }

    pub(super) fn wait_for_copies(&mut self, _: Instruction) -> Result {
        self.meet(Spaces::SHARED | Spaces::DEVICE);
        Ok(())
    }
}
