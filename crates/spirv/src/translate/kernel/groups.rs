//! Functions of a workgroup or of a subgroup.
//!
//! Each subgroup of a workgroup works out its own part and leaves it in shared memory. Then every
//! invocation combines the parts that it needs.

use realgar_ir::{Access, Attribute, Hint, Kernel, Op as Ir, Spaces, Type, Value, Variable};
use spirv::Op::{self, *};
use spirv::{BuiltIn, GroupOperation, Scope};

use crate::library::Scalars;
use crate::module::Instruction;
use crate::translate::Translator;
use crate::translate::pointers::{Pointer, Root};
use crate::{Result, unsupported};

const PARTS: &str = "parts of a workgroup's result";
const PART_SIZE: u32 = 8;

fn combiner(op: Op) -> Ir {
    match op {
        GroupAll => Ir::iand,
        GroupAny => Ir::ior,
        GroupIAdd => Ir::iadd,
        GroupFAdd => Ir::fadd,
        GroupFMin => Ir::fmin,
        GroupUMin => Ir::umin,
        GroupSMin => Ir::imin,
        GroupFMax => Ir::fmax,
        GroupUMax => Ir::umax,
        _ => Ir::imax,
    }
}

impl Translator<'_> {
    pub(super) fn group(&mut self, instruction: Instruction) -> Result {
        let [ty, id, scope, first] = instruction.fixed()?;
        let is_whole = match Scope::from_u32(self.constant(scope)?) {
            Some(Scope::Workgroup) => true,
            Some(Scope::Subgroup) => false,
            _ => return Err(unsupported("a scope other than Workgroup and Subgroup")),
        };
        let (kind, operand) = match (instruction.op, GroupOperation::from_u32(first)) {
            (GroupAll | GroupAny | GroupBroadcast, _) => (Ir::reduce, first),
            (_, Some(GroupOperation::Reduce)) => (Ir::reduce, instruction.word(4)?),
            (_, Some(GroupOperation::InclusiveScan)) => (Ir::inclusive_scan, instruction.word(4)?),
            (_, Some(GroupOperation::ExclusiveScan)) => (Ir::exclusive_scan, instruction.word(4)?),
            _ => return Err(unsupported("this group operation")),
        };
        let mut results = Scalars::new();
        for value in self.vector(operand)? {
            self.advance(0)?;
            let op = combiner(instruction.op);
            self.set_flags(id, self.ty(ty)?, operand);
            results.push(match instruction.op {
                GroupBroadcast => self.broadcast(value, instruction.word(4)?, is_whole)?,
                _ if is_whole => self.across_workgroup(kind, op, value)?,
                _ => self.across_subgroup(kind, op, value),
            });
        }
        self.define(id, self.ty(ty)?, &results)
    }

    fn across_subgroup(&mut self, kind: Ir, op: Ir, value: Value) -> Value {
        let whole = Attribute::Reduction { op, cluster: self.shader.subgroup_size as u8 };
        self.b.emit(kind, self.b.type_of(value), &[value], whole)
    }

    /// Where a subgroup's part is.
    fn part(&mut self, ty: Type, subgroup: Value) -> Result<Pointer> {
        let count = self
            .shader
            .invocations()
            .max(Kernel::MAX_INVOCATIONS)
            .div_ceil(self.shader.subgroup_size);
        let all = Variable::new(Spaces::SHARED, count * PART_SIZE, PART_SIZE);
        let add = || self.shader.variables.push(Variable { name: Some(PARTS.into()), ..all });
        let root = Root::Variable(*self.group_parts.get_or_insert_with(add));
        let first = Pointer::new(root, self.vector_type(ty, 1)?, PART_SIZE, Access::empty());
        Ok(self.indexed(first, subgroup, PART_SIZE, count))
    }

    /// Stores a part from the invocations that are `chosen`, and waits for all.
    fn publish(&mut self, chosen: Value, subgroup: Value, value: Value) -> Result {
        let region = self.b.begin_if(chosen, Hint::None);
        let place = self.part(self.b.type_of(value), subgroup)?;
        self.store(place, &[value])?;
        self.b.exit(region, &[]);
        self.b.begin_else();
        self.b.exit(region, &[]);
        self.b.end();
        self.meet(Spaces::SHARED);
        Ok(())
    }

    fn broadcast(&mut self, value: Value, from: u32, is_whole: bool) -> Result<Value> {
        let place = self.vector(from)?;
        let from = self.linear(Type::B32, &place[..place.len().min(3)], BuiltIn::WorkgroupSize);
        if !is_whole {
            return Ok(self.b.exchange(Ir::read_lane, value, Some(from)));
        }
        let (own, zero) = (self.local_index(), self.b.u32(0));
        let (is_source, place) = (self.b.ieq(own, from), self.part(self.b.type_of(value), zero)?);
        self.publish(is_source, zero, value)?;
        let result = self.load(place)?[0];
        self.meet(Spaces::SHARED);
        Ok(result)
    }

    fn across_workgroup(&mut self, kind: Ir, op: Ir, value: Value) -> Result<Value> {
        let (ty, own) = (self.b.type_of(value), self.built_in(BuiltIn::SubgroupId)?[0]);
        let (total, lane) = (self.across_subgroup(Ir::reduce, op, value), self.b.lane_index());
        let is_first = self.b.with_constant(Ir::ieq, lane, 0);
        self.publish(is_first, own, total)?;
        let (end, start) = match kind {
            Ir::reduce => (self.subgroup_count(), self.b.int(ty, op.identity(ty).unwrap_or(0))),
            _ => (own, self.across_subgroup(kind, op, value)),
        };
        let zero = self.b.u32(0);
        let (region, carried) = self.b.begin_loop(&[zero, start], Hint::None);
        let (index, so_far) = (carried.at(0), carried.at(1));
        let is_done = self.b.uge(index, end);
        self.b.if_then(is_done, |b| b.exit(region, &[so_far]));
        let place = self.part(ty, index)?;
        let part = self.load(place)?[0];
        let next =
            [self.b.with_constant(Ir::iadd, index, 1), self.b.arithmetic(op, &[so_far, part])];
        self.b.continue_loop(region, &next);
        let result = self.b.end().at(0);
        self.meet(Spaces::SHARED);
        Ok(result)
    }

    /// Intel's shuffles. Up and down read from two values, as if they lay side by side.
    pub(super) fn shuffle_lanes(&mut self, instruction: Instruction) -> Result {
        let ([ty, id, first, second], op) = (instruction.fixed()?, instruction.op);
        let (low, size) = (self.vector(first)?, self.shader.subgroup_size);
        let results: Scalars = if let SubgroupShuffleINTEL | SubgroupShuffleXorINTEL = op {
            let (kind, lane) = (
                if op == SubgroupShuffleINTEL { Ir::shuffle } else { Ir::shuffle_xor },
                self.dword(second)?,
            );
            low.into_iter().map(|each| self.b.exchange(kind, each, Some(lane))).collect()
        } else {
            let (high, delta) = (self.sized(second, low.len())?, self.dword(instruction.word(4)?)?);
            let (b, is_down) = (&mut *self.b, op == SubgroupShuffleDownINTEL);
            let own = b.lane_index();
            let above = b.with_constant(Ir::iadd, own, size.into());
            let at = if is_down { b.iadd(own, delta) } else { b.isub(above, delta) };
            let (is_low, lane) = (
                b.with_constant(Ir::ult, at, size.into()),
                b.with_constant(Ir::iand, at, (size - 1).into()),
            );
            let pick = |(low, high)| {
                let [low, high] = [low, high].map(|each| b.exchange(Ir::shuffle, each, Some(lane)));
                b.select(is_low, low, high)
            };
            low.into_iter().zip(high).map(pick).collect()
        };
        self.define(id, self.ty(ty)?, &results)
    }
}
