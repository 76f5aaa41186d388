//! The functions that work across the invocations of a subgroup.

use spirv::GroupOperation;

use super::*;

const ADD: &[Op] = &[GroupNonUniformFAdd, GroupNonUniformIAdd];
const MUL: &[Op] = &[GroupNonUniformFMul, GroupNonUniformIMul];
const MIN: &[Op] = &[GroupNonUniformFMin, GroupNonUniformSMin, GroupNonUniformUMin];
const MAX: &[Op] = &[GroupNonUniformFMax, GroupNonUniformSMax, GroupNonUniformUMax];
const AND: &[Op] =
    &[Nop, GroupNonUniformBitwiseAnd, GroupNonUniformBitwiseAnd, GroupNonUniformLogicalAnd];
const OR: &[Op] =
    &[Nop, GroupNonUniformBitwiseOr, GroupNonUniformBitwiseOr, GroupNonUniformLogicalOr];
const XOR: &[Op] =
    &[Nop, GroupNonUniformBitwiseXor, GroupNonUniformBitwiseXor, GroupNonUniformLogicalXor];

const REDUCE: &[Slot] = &[LANES, Word(GroupOperation::Reduce as u32), Arguments];
const INCLUSIVE: &[Slot] = &[LANES, Word(GroupOperation::InclusiveScan as u32), Arguments];
const EXCLUSIVE: &[Slot] = &[LANES, Word(GroupOperation::ExclusiveScan as u32), Arguments];
const CLUSTERED: &[Slot] = &[LANES, Word(GroupOperation::ClusteredReduce as u32), Arguments];

const fn lanes(ops: &'static [Op]) -> Action {
    Subgroup(ops, &[LANES, Arguments])
}

#[rustfmt::skip]
pub const GROUPS: &[Group] = &[
    group(SUBGROUP, Stages::ALL, &[
        ("subgroupElect", "bool()", ONE, lanes(&[GroupNonUniformElect])),
    ]),
    group(with(&[KHR_shader_subgroup_vote]), Stages::ALL, &[
        ("subgroupAll", "bool(bool)", ONE, lanes(&[GroupNonUniformAll])),
        ("subgroupAny", "bool(bool)", ONE, lanes(&[GroupNonUniformAny])),
        ("subgroupAllEqual", "bool(T.N)", ANY, lanes(&[GroupNonUniformAllEqual])),
    ]),
    group(with(&[KHR_shader_subgroup_ballot]), Stages::ALL, &[
        ("subgroupBroadcast", "T.N(T.N, uint)", ANY, lanes(&[GroupNonUniformBroadcast])),
        ("subgroupBroadcastFirst", "T.N(T.N)", ANY, lanes(&[GroupNonUniformBroadcastFirst])),
        ("subgroupBallot", "uvec4(bool)", ONE, lanes(&[GroupNonUniformBallot])),
        ("subgroupInverseBallot", "bool(uvec4)", ONE, lanes(&[GroupNonUniformInverseBallot])),
        ("subgroupBallotBitExtract", "bool(uvec4, uint)", ONE,
            lanes(&[GroupNonUniformBallotBitExtract])),
        ("subgroupBallotBitCount", "uint(uvec4)", ONE,
            Subgroup(&[GroupNonUniformBallotBitCount], REDUCE)),
        ("subgroupBallotInclusiveBitCount", "uint(uvec4)", ONE,
            Subgroup(&[GroupNonUniformBallotBitCount], INCLUSIVE)),
        ("subgroupBallotExclusiveBitCount", "uint(uvec4)", ONE,
            Subgroup(&[GroupNonUniformBallotBitCount], EXCLUSIVE)),
        ("subgroupBallotFindLSB", "uint(uvec4)", ONE, lanes(&[GroupNonUniformBallotFindLSB])),
        ("subgroupBallotFindMSB", "uint(uvec4)", ONE, lanes(&[GroupNonUniformBallotFindMSB])),
    ]),
    group(with(&[KHR_shader_subgroup_shuffle]), Stages::ALL, &[
        ("subgroupShuffle", "T.N(T.N, uint)", ANY, lanes(&[GroupNonUniformShuffle])),
        ("subgroupShuffleXor", "T.N(T.N, uint)", ANY, lanes(&[GroupNonUniformShuffleXor])),
    ]),
    group(with(&[KHR_shader_subgroup_shuffle_relative]), Stages::ALL, &[
        ("subgroupShuffleUp", "T.N(T.N, uint)", ANY, lanes(&[GroupNonUniformShuffleUp])),
        ("subgroupShuffleDown", "T.N(T.N, uint)", ANY, lanes(&[GroupNonUniformShuffleDown])),
    ]),
    group(with(&[KHR_shader_subgroup_rotate]), Stages::ALL, &[
        ("subgroupRotate", "T.N(T.N, uint)", ANY, lanes(&[GroupNonUniformRotateKHR])),
        ("subgroupClusteredRotate", "T.N(T.N, uint, const uint)", ANY,
            lanes(&[GroupNonUniformRotateKHR])),
    ]),
    group(with(&[KHR_shader_subgroup_arithmetic]), Stages::ALL, &[
        ("subgroupAdd", "T.N(T.N)", NUMBER, Subgroup(ADD, REDUCE)),
        ("subgroupMul", "T.N(T.N)", NUMBER, Subgroup(MUL, REDUCE)),
        ("subgroupMin", "T.N(T.N)", NUMBER, Subgroup(MIN, REDUCE)),
        ("subgroupMax", "T.N(T.N)", NUMBER, Subgroup(MAX, REDUCE)),
        ("subgroupAnd", "T.N(T.N)", BITS, Subgroup(AND, REDUCE)),
        ("subgroupOr", "T.N(T.N)", BITS, Subgroup(OR, REDUCE)),
        ("subgroupXor", "T.N(T.N)", BITS, Subgroup(XOR, REDUCE)),
        ("subgroupInclusiveAdd", "T.N(T.N)", NUMBER, Subgroup(ADD, INCLUSIVE)),
        ("subgroupInclusiveMul", "T.N(T.N)", NUMBER, Subgroup(MUL, INCLUSIVE)),
        ("subgroupInclusiveMin", "T.N(T.N)", NUMBER, Subgroup(MIN, INCLUSIVE)),
        ("subgroupInclusiveMax", "T.N(T.N)", NUMBER, Subgroup(MAX, INCLUSIVE)),
        ("subgroupInclusiveAnd", "T.N(T.N)", BITS, Subgroup(AND, INCLUSIVE)),
        ("subgroupInclusiveOr", "T.N(T.N)", BITS, Subgroup(OR, INCLUSIVE)),
        ("subgroupInclusiveXor", "T.N(T.N)", BITS, Subgroup(XOR, INCLUSIVE)),
        ("subgroupExclusiveAdd", "T.N(T.N)", NUMBER, Subgroup(ADD, EXCLUSIVE)),
        ("subgroupExclusiveMul", "T.N(T.N)", NUMBER, Subgroup(MUL, EXCLUSIVE)),
        ("subgroupExclusiveMin", "T.N(T.N)", NUMBER, Subgroup(MIN, EXCLUSIVE)),
        ("subgroupExclusiveMax", "T.N(T.N)", NUMBER, Subgroup(MAX, EXCLUSIVE)),
        ("subgroupExclusiveAnd", "T.N(T.N)", BITS, Subgroup(AND, EXCLUSIVE)),
        ("subgroupExclusiveOr", "T.N(T.N)", BITS, Subgroup(OR, EXCLUSIVE)),
        ("subgroupExclusiveXor", "T.N(T.N)", BITS, Subgroup(XOR, EXCLUSIVE)),
    ]),
    group(with(&[KHR_shader_subgroup_clustered]), Stages::ALL, &[
        ("subgroupClusteredAdd", "T.N(T.N, const uint)", NUMBER, Subgroup(ADD, CLUSTERED)),
        ("subgroupClusteredMul", "T.N(T.N, const uint)", NUMBER, Subgroup(MUL, CLUSTERED)),
        ("subgroupClusteredMin", "T.N(T.N, const uint)", NUMBER, Subgroup(MIN, CLUSTERED)),
        ("subgroupClusteredMax", "T.N(T.N, const uint)", NUMBER, Subgroup(MAX, CLUSTERED)),
        ("subgroupClusteredAnd", "T.N(T.N, const uint)", BITS, Subgroup(AND, CLUSTERED)),
        ("subgroupClusteredOr", "T.N(T.N, const uint)", BITS, Subgroup(OR, CLUSTERED)),
        ("subgroupClusteredXor", "T.N(T.N, const uint)", BITS, Subgroup(XOR, CLUSTERED)),
    ]),
    group(with(&[KHR_shader_subgroup_quad]), Stages::ALL, &[
        ("subgroupQuadBroadcast", "T.N(T.N, uint)", ANY, lanes(&[GroupNonUniformQuadBroadcast])),
        ("subgroupQuadSwapHorizontal", "T.N(T.N)", ANY,
            Subgroup(&[GroupNonUniformQuadSwap], &[LANES, Arguments, Constant(0)])),
        ("subgroupQuadSwapVertical", "T.N(T.N)", ANY,
            Subgroup(&[GroupNonUniformQuadSwap], &[LANES, Arguments, Constant(1)])),
        ("subgroupQuadSwapDiagonal", "T.N(T.N)", ANY,
            Subgroup(&[GroupNonUniformQuadSwap], &[LANES, Arguments, Constant(2)])),
    ]),
    group(with(&[EXT_shader_quad_control]), Stages::ALL, &[
        ("subgroupQuadAll", "bool(bool)", ONE, core(&[GroupNonUniformQuadAllKHR])),
        ("subgroupQuadAny", "bool(bool)", ONE, core(&[GroupNonUniformQuadAnyKHR])),
    ]),
    group(since(460, NEVER), Stages::ALL, &[
        ("anyInvocation", "bool(bool)", ONE, core(&[SubgroupAnyKHR])),
        ("allInvocations", "bool(bool)", ONE, core(&[SubgroupAllKHR])),
        ("allInvocationsEqual", "bool(bool)", ONE, core(&[SubgroupAllEqualKHR])),
    ]),
    group(with(&[ARB_shader_group_vote]), Stages::ALL, &[
        ("anyInvocationARB", "bool(bool)", ONE, core(&[SubgroupAnyKHR])),
        ("allInvocationsARB", "bool(bool)", ONE, core(&[SubgroupAllKHR])),
        ("allInvocationsEqualARB", "bool(bool)", ONE, core(&[SubgroupAllEqualKHR])),
    ]),
    group(with(&[ARB_shader_ballot]), Stages::ALL, &[
        ("ballotARB", "uint64_t(bool)", ONE, Ballot64),
        ("readInvocationARB", "T.N(T.N, uint)", &[F32, I32, U32],
            core(&[SubgroupReadInvocationKHR])),
        ("readFirstInvocationARB", "T.N(T.N)", &[F32, I32, U32],
            core(&[SubgroupFirstInvocationKHR])),
    ]),
];
