//! Subgroup operations.

use realgar_ir::{Attribute, Op as Ir, Type, Value};
use smallvec::smallvec;
use spirv::Op::{self, *};
use spirv::{GroupOperation, Scope};

use super::Translator;
use crate::library::{Scalars, lanes};
use crate::module::Instruction;
use crate::{Result, invalid, unsupported};

pub fn is_subgroup(op: Op) -> bool {
    has_scope(op) || without_scope(op).is_some()
}

fn has_scope(op: Op) -> bool {
    (GroupNonUniformElect..=GroupNonUniformQuadSwap).contains(&op) || op == GroupNonUniformRotateKHR
}

/// For an operation that names no scope: the one that it stands for.
fn without_scope(op: Op) -> Option<Op> {
    Some(match op {
        SubgroupBallotKHR => GroupNonUniformBallot,
        SubgroupFirstInvocationKHR => GroupNonUniformBroadcastFirst,
        SubgroupReadInvocationKHR => GroupNonUniformBroadcast,
        SubgroupAllKHR => GroupNonUniformAll,
        SubgroupAnyKHR => GroupNonUniformAny,
        SubgroupAllEqualKHR => GroupNonUniformAllEqual,
        GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR => op,
        _ => return None,
    })
}

fn combiner(op: Op) -> Option<Ir> {
    Some(match op {
        GroupNonUniformIAdd => Ir::iadd,
        GroupNonUniformFAdd => Ir::fadd,
        GroupNonUniformIMul => Ir::imul,
        GroupNonUniformFMul => Ir::fmul,
        GroupNonUniformSMin => Ir::imin,
        GroupNonUniformUMin => Ir::umin,
        GroupNonUniformFMin => Ir::fmin,
        GroupNonUniformSMax => Ir::imax,
        GroupNonUniformUMax => Ir::umax,
        GroupNonUniformFMax => Ir::fmax,
        GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd => Ir::iand,
        GroupNonUniformBitwiseOr | GroupNonUniformLogicalOr => Ir::ior,
        GroupNonUniformBitwiseXor | GroupNonUniformLogicalXor => Ir::ixor,
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn subgroup(&mut self, instruction: Instruction) -> Result {
        let [ty, id] = instruction.fixed()?;
        let scoped = has_scope(instruction.op);
        if scoped && self.constant(instruction.word(2)?)? != Scope::Subgroup as u32 {
            return Err(unsupported("a scope other than Subgroup"));
        }
        let op = without_scope(instruction.op).unwrap_or(instruction.op);
        let operands =
            Instruction { op, operands: instruction.rest(2 + usize::from(scoped)), ..instruction };
        let ty = self.ty(ty)?;
        let scalars = match combiner(op) {
            Some(combine) => self.combine_lanes(combine, operands)?,
            None => match self.exchange(operands)? {
                Some(scalars) => scalars,
                None => self.vote(operands, self.types[ty].scalar)?,
            },
        };
        self.define(id, ty, &scalars)
    }

    fn combine_lanes(&mut self, op: Ir, operands: Instruction) -> Result<Scalars> {
        let [kind, value] = operands.fixed()?;
        let size = self.shader.subgroup_size;
        let (kind, cluster) = match GroupOperation::from_u32(kind) {
            Some(GroupOperation::Reduce) => (Ir::reduce, size),
            Some(GroupOperation::InclusiveScan) => (Ir::inclusive_scan, size),
            Some(GroupOperation::ExclusiveScan) => (Ir::exclusive_scan, size),
            Some(GroupOperation::ClusteredReduce) => {
                (Ir::reduce, self.constant(operands.word(2)?)?.min(size))
            }
            _ => return Err(unsupported("this group operation")),
        };
        let attribute = Attribute::Reduction { op, cluster: cluster as u8 };
        let components = self.value(value)?.into_iter();
        Ok(components
            .map(|each| self.b.emit(kind, self.b.type_of(each), &[each], attribute))
            .collect())
    }

    /// The operations that read another lane's value.
    fn exchange(&mut self, operands: Instruction) -> Result<Option<Scalars>> {
        let kind = match operands.op {
            GroupNonUniformBroadcastFirst => Ir::read_first_lane,
            GroupNonUniformBroadcast => Ir::read_lane,
            GroupNonUniformShuffleXor | GroupNonUniformQuadSwap => Ir::shuffle_xor,
            GroupNonUniformQuadBroadcast => Ir::quad_broadcast,
            GroupNonUniformShuffle
            | GroupNonUniformShuffleUp
            | GroupNonUniformShuffleDown
            | GroupNonUniformRotateKHR => Ir::shuffle,
            _ => return Ok(None),
        };
        let lane = (kind != Ir::read_first_lane).then(|| self.source_lane(operands)).transpose()?;
        let components = self.value(operands.word(0)?)?.into_iter();
        Ok(Some(components.map(|each| self.b.exchange(kind, each, lane)).collect()))
    }

    fn source_lane(&mut self, operands: Instruction) -> Result<Value> {
        let given = self.dword(operands.word(1)?)?;
        let size = self.shader.subgroup_size;
        let cluster =
            operands.rest(2).first().map_or(Ok(size), |&id| self.constant(id))?.clamp(1, size);
        let b = &mut *self.b;
        Ok(match operands.op {
            GroupNonUniformQuadSwap => b.with_constant(Ir::iadd, given, 1),
            GroupNonUniformShuffleUp | GroupNonUniformShuffleDown | GroupNonUniformRotateKHR => {
                let own = b.lane_index();
                let moved = if operands.op == GroupNonUniformShuffleUp {
                    b.isub(own, given)
                } else {
                    b.iadd(own, given)
                };
                let within = b.u32(cluster - 1);
                if cluster < size { b.bit_select(within, moved, own) } else { moved }
            }
            _ => given,
        })
    }

    /// The operations on conditions and on masks of lanes.
    fn vote(&mut self, operands: Instruction, result: Type) -> Result<Scalars> {
        let (op, mask_type, size) =
            (operands.op, self.shader.mask_type(), self.shader.subgroup_size);
        if op == GroupNonUniformElect {
            return Ok(smallvec![self.b.emit(Ir::elect, Type::B1, &[], Attribute::None)]);
        }
        let x = self.vector(operands.word(usize::from(op == GroupNonUniformBallotBitCount))?)?;
        let index = (op == GroupNonUniformBallotBitExtract)
            .then(|| self.dword(operands.word(1)?))
            .transpose()?;
        let b = &mut *self.b;
        let answer = match op {
            GroupNonUniformAll => b.emit(Ir::vote_all, Type::B1, &x[..1], Attribute::None),
            GroupNonUniformAny => b.emit(Ir::vote_any, Type::B1, &x[..1], Attribute::None),
            GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR => {
                let op = if op == GroupNonUniformQuadAllKHR { Ir::iand } else { Ir::ior };
                b.emit(Ir::reduce, Type::B1, &x[..1], Attribute::Reduction { op, cluster: 4 })
            }
            GroupNonUniformAllEqual => {
                let is_float = self.types.is_float(self.type_of(operands.word(0)?)?);
                lanes::all_equal(self.b, &x, if is_float { Ir::feq } else { Ir::ieq })
            }
            GroupNonUniformBallot => {
                let mask = b.ballot(mask_type, x[0]);
                return Ok(lanes::mask_to_vector(b, mask));
            }
            _ if x.len() != 4 => return Err(invalid("a ballot has four components")),
            _ => {
                let mask = lanes::vector_to_mask(b, &x, mask_type, size);
                match (op, index, GroupOperation::from_u32(operands.word(0)?)) {
                    (_, Some(index), _) => b.test_bit(mask, index),
                    (GroupNonUniformInverseBallot, ..) => {
                        b.emit(Ir::inverse_ballot, Type::B1, &[mask], Attribute::None)
                    }
                    (GroupNonUniformBallotFindLSB, ..) => b.find_lsb(mask),
                    (GroupNonUniformBallotFindMSB, ..) => b.ufind_msb(mask),
                    (_, _, Some(GroupOperation::Reduce)) => b.bit_count(mask),
                    (_, _, kind) => lanes::count_up_to_lane(
                        b,
                        mask,
                        kind == Some(GroupOperation::InclusiveScan),
                    ),
                }
            }
        };
        Ok(smallvec![self.b.resize(result, answer, false)])
    }
}
