//! A made-up module of SPIR-V.

use std::ops::RangeInclusive;

use fastrand::Rng;
use spirv::Op::{self, *};
use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel as Model, StorageClass as Class};

use super::pick;

const OPCODES: [RangeInclusive<Op>; 14] = [
    ImageTexelPointer..=InBoundsPtrAccessChain,
    VectorExtractDynamic..=Transpose,
    SampledImage..=ImageQuerySamples,
    ImageSparseSampleImplicitLod..=ImageSparseRead,
    ConvertFToU..=SMulExtended,
    Any..=FwidthCoarse,
    ControlBarrier..=AtomicXor,
    GroupAsyncCopy..=GroupSMax,
    GroupNonUniformElect..=GroupNonUniformQuadSwap,
    CopyLogical..=PtrDiff,
    SubgroupBallotKHR..=RayQueryGetIntersectionTypeKHR,
    SubgroupShuffleINTEL..=SubgroupBlockWriteINTEL,
    RayQueryGetRayTMinKHR..=RayQueryGetIntersectionWorldToObjectKHR,
    ExtInst..=ExtInst,
];
#[rustfmt::skip]
const WITHOUT_RESULT: [Op; 15] = [
    Store, CopyMemory, CopyMemorySized, ImageWrite, ControlBarrier, MemoryBarrier, AtomicStore,
    AtomicFlagClear, TraceRayKHR, ExecuteCallableKHR, RayQueryInitializeKHR, RayQueryTerminateKHR,
    RayQueryGenerateIntersectionKHR, RayQueryConfirmIntersectionKHR, SubgroupBlockWriteINTEL,
];
#[rustfmt::skip]
const CLASSES: [Class; 14] = [
    Class::Input, Class::Input, Class::Output, Class::Private, Class::Workgroup, Class::Uniform,
    Class::StorageBuffer, Class::PushConstant, Class::UniformConstant, Class::CrossWorkgroup,
    Class::RayPayloadKHR, Class::IncomingRayPayloadKHR, Class::HitAttributeKHR,
    Class::ShaderRecordBufferKHR,
];
const MAIN: u32 = 1;

#[derive(Default)]
struct Module {
    words: Vec<u32>,
    last: u32,
}

impl Module {
    fn add(&mut self, op: Op, operands: &[u32]) {
        self.words.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.words.extend(operands);
    }

    /// The new id goes after `ty`, if there is one.
    fn define(&mut self, op: Op, ty: Option<u32>, operands: &[u32]) -> u32 {
        self.last += 1;
        self.add(op, &[ty.as_slice(), &[self.last], operands].concat());
        self.last
    }

    fn ty(&mut self, op: Op, operands: &[u32]) -> u32 {
        self.define(op, None, operands)
    }

    fn variable(&mut self, class: Class, ty: u32) -> u32 {
        let pointer = self.ty(TypePointer, &[class as u32, ty]);
        self.define(Variable, Some(pointer), &[class as u32])
    }

    /// One type of number, and a vector, a matrix, an array or a structure of it.
    fn data_type(&mut self, length: u32, rng: &mut Rng) -> u32 {
        let bits = pick(rng, &[8, 16, 32, 32, 32, 64]);
        let scalar = match rng.u8(..7) {
            0 => self.ty(TypeBool, &[]),
            1..4 => self.ty(TypeFloat, &[bits.max(16)]),
            _ => self.ty(TypeInt, &[bits, rng.u32(..2)]),
        };
        let vector = self.ty(TypeVector, &[scalar, rng.u32(2..5)]);
        let part = pick(rng, &[scalar, vector]);
        match rng.u8(..12) {
            0 => self.ty(TypeMatrix, &[vector, rng.u32(2..5)]),
            1 => self.ty(TypeArray, &[part, length]),
            2 => self.ty(TypeStruct, &[scalar, part]),
            _ => part,
        }
    }
}

fn string(text: &str) -> Vec<u32> {
    let padded = [text.as_bytes(), &[0; 4]].concat();
    padded.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn built_in(rng: &mut Rng) -> u32 {
    let range = pick(rng, &[0..5, 0..44, 0..44, 4416..4441, 5286..5288, 5319..5353]);
    rng.u32(range)
}

pub fn spirv(rng: &mut Rng) -> Vec<u8> {
    #[rustfmt::skip]
    let model = pick(rng, &[
        Model::GLCompute, Model::Kernel, Model::Kernel, Model::Vertex, Model::Fragment,
        Model::Fragment, Model::RayGenerationKHR, Model::AnyHitKHR, Model::IntersectionKHR,
    ]);
    let is_kernel = model == Model::Kernel;
    let m = &mut Module { last: MAIN, ..Module::default() };
    let set = m.ty(ExtInstImport, &string(if is_kernel { "OpenCL.std" } else { "GLSL.std.450" }));
    let entry_at = m.words.len();
    m.add(Op::ExecutionMode, &[MAIN, ExecutionMode::LocalSize as u32, 64, 2, 1]);
    let void = m.ty(TypeVoid, &[]);
    let [uint, ulong] = [32, 64].map(|bits| m.ty(TypeInt, &[bits, 0]));
    let numbers = [0, 1, 2, 3, 3, u32::MAX].map(|it| m.define(Constant, Some(uint), &[it]));
    let types = [(); 3].map(|()| m.data_type(pick(rng, &numbers[..4]), rng));
    let global = if is_kernel { Class::CrossWorkgroup } else { Class::PhysicalStorageBuffer };
    let pointer_types = types.map(|ty| m.ty(TypePointer, &[global as u32, ty]));
    let texel = if rng.bool() { uint } else { m.ty(TypeFloat, &[32]) };
    let shape = [rng.u32(..7), 0, rng.u32(..2), rng.u32(..5) / 4, rng.u32(1..3), rng.u32(..4)];
    let image = m.ty(TypeImage, &[&[texel], &shape[..]].concat());
    let opaque = [image, m.ty(TypeSampledImage, &[image]), m.ty(TypeAccelerationStructureKHR, &[])];
    let opaque = opaque[rng.usize(..5) / 2];
    let (binding, query) = (m.variable(Class::UniformConstant, opaque), m.ty(TypeRayQueryKHR, &[]));
    let query = m.variable(Class::Private, query);
    let lane = m.variable(Class::Input, uint);
    m.add(Decorate, &[lane, Decoration::BuiltIn as u32, BuiltIn::SubgroupLocalInvocationId as u32]);
    let odd = m.variable(pick(rng, &CLASSES), types[0]);
    for _ in 0..rng.usize(..3) {
        let (decoration, argument) = match rng.u8(..4) {
            0 | 1 => (Decoration::BuiltIn as u32, built_in(rng)),
            2 => (Decoration::Location as u32, rng.u32(..33)),
            _ => (rng.u32(..45), pick(rng, &[0, 1, 2, 3, 1 << 30, u32::MAX])),
        };
        m.add(Decorate, &[pick(rng, &[odd, odd, odd, types[0]]), decoration, argument]);
    }

    m.add(Function, &[void, MAIN, 0, void]);
    m.ty(Label, &[]);
    let lane = m.define(Load, Some(uint), &[lane]);
    let address = m.define(UConvert, Some(ulong), &[pick(rng, &[lane, lane, numbers[0]])]);
    let places = pointer_types.map(|ty| m.define(ConvertUToPtr, Some(ty), &[address]));
    let mut values = [0, 1, 2].map(|at| m.define(Load, Some(types[at]), &[places[at]]));
    let resource = m.define(Load, Some(opaque), &[binding]);
    let mut pointer = pick(rng, &[odd, odd, places[0]]);
    match rng.u8(..8) {
        0 => values[0] = m.define(Load, Some(types[0]), &[pointer]),
        1 => m.add(Store, &[pointer, values[0]]),
        2 => values[1] = m.define(pick(rng, &[Undef, Undef, CopyObject]), Some(types[1]), &[lane]),
        _ => {}
    }
    m.add(Store, &[places[0], values[0]]);
    for _ in 0..pick(rng, &[0, 1, 1, 1, 1, 2]) {
        let range = pick(rng, &OPCODES);
        let opcodes = (*range.start() as u32..=*range.end() as u32).filter_map(Op::from_u32);
        let op = if rng.u8(..8) == 0 { ExtInst } else { pick(rng, &Vec::from_iter(opcodes)) };
        let name = format!("{op:?}");
        let mut operands = match op {
            ExtInst => vec![set, if is_kernel { rng.u32(..205) } else { rng.u32(..82) }],
            ImageTexelPointer => vec![binding],
            _ if name.starts_with("Image") => vec![resource],
            _ if name.starts_with("RayQuery") => vec![query],
            _ if name.starts_with("Group") => vec![numbers[rng.usize(2..5)]],
            _ if name.starts_with("Atomic") => vec![pointer, pick(rng, &numbers), numbers[0]],
            _ if name.contains("AccessChain") => vec![pointer],
            _ => Vec::new(),
        };
        let (usual, result) = (rng.usize(..3), rng.usize(..3));
        operands.extend((0..rng.usize(..7)).map(|_| match rng.u8(..16) {
            0..7 => values[usual],
            7..9 => pick(rng, &values),
            9 => lane,
            10 => pick(rng, &[pointer, places[1], resource]),
            11 | 12 => pick(rng, &numbers),
            _ => pick(rng, &[0, 0, 1, 2, 3, 4, 8, 32, 64, 128]),
        }));
        let result = if rng.bool() { usual } else { result };
        if WITHOUT_RESULT.contains(&op) {
            m.add(op, &operands);
        } else if op == ImageTexelPointer || name.contains("AccessChain") {
            pointer = m.define(op, Some(pointer_types[result]), &operands);
            values[result] = m.define(Load, Some(types[result]), &[pointer]);
        } else {
            values[result] = m.define(op, Some(types[result]), &operands);
        }
        m.add(Store, &[places[result], values[result]]);
    }
    m.add(
        pick(rng, &[Return, Return, Return, Return, Return, Unreachable, Kill, TerminateRayKHR]),
        &[],
    );
    m.add(FunctionEnd, &[]);

    let rest = m.words.split_off(entry_at);
    m.add(EntryPoint, &[&[model as u32, MAIN], &string("main")[..], &[odd]].concat());
    let header = [spirv::MAGIC_NUMBER, 0x1_0600, rng.u32(..), m.last + 1, 0];
    [&header[..], &m.words, &rest].concat().into_iter().flat_map(u32::to_le_bytes).collect()
}
