//! Atomics, barriers and clocks.

use spirv::MemorySemantics as Semantics;

use super::*;

pub const ADD: &[Op] = &[AtomicFAddEXT, AtomicIAdd];
pub const LEAST: &[Op] = &[AtomicFMinEXT, AtomicSMin, AtomicUMin];
pub const GREATEST: &[Op] = &[AtomicFMaxEXT, AtomicSMax, AtomicUMax];
const WORD: &[Scalar] = &[I32, U32, I64, U64];
const ATOMIC: &[Scalar] = &[I32, U32, I64, U64, F16, F32, F64];

const INVOCATION: Slot = Constant(Scope::Invocation as u32);
const WORKGROUP: Slot = Constant(Scope::Workgroup as u32);
const DEVICE: Slot = Constant(Scope::Device as u32);

const fn ordering(memory: Semantics) -> Slot {
    Constant(memory.union(Semantics::ACQUIRE_RELEASE).bits())
}

/// Atomic counters may have been gathered into a buffer.
const COUNTER_MEMORY: Semantics = Semantics::ATOMIC_COUNTER_MEMORY.union(Semantics::UNIFORM_MEMORY);
const COUNTERS: Slot = ordering(COUNTER_MEMORY);
const BUFFERS: Slot = ordering(Semantics::UNIFORM_MEMORY);
const TEXELS: Slot = ordering(Semantics::IMAGE_MEMORY);
const SHARED: Slot = ordering(Semantics::WORKGROUP_MEMORY);
const EVERYTHING: Slot =
    ordering(COUNTER_MEMORY.union(Semantics::IMAGE_MEMORY).union(Semantics::WORKGROUP_MEMORY));

#[rustfmt::skip]
pub const GROUPS: &[Group] = &[
    group(since(430, 310).or(&[ARB_shader_storage_buffer_object, ARB_compute_shader]),
        Stages::ALL, &[
        ("atomicAdd", "T(ref T, T)", ATOMIC, Atomic(ADD)),
        ("atomicMin", "T(ref T, T)", ATOMIC, Atomic(LEAST)),
        ("atomicMax", "T(ref T, T)", ATOMIC, Atomic(GREATEST)),
        ("atomicAnd", "T(ref T, T)", WORD, Atomic(&[AtomicAnd])),
        ("atomicOr", "T(ref T, T)", WORD, Atomic(&[AtomicOr])),
        ("atomicXor", "T(ref T, T)", WORD, Atomic(&[AtomicXor])),
        ("atomicExchange", "T(ref T, T)", ATOMIC, Atomic(&[AtomicExchange])),
        ("atomicCompSwap", "T(ref T, T, T)", ATOMIC, Atomic(&[AtomicCompareExchange])),
    ]),
    group(MEMORY_SCOPES, Stages::ALL, &[
        ("atomicAdd", "T(ref T, T, const int, const int, const int)", ATOMIC, Atomic(ADD)),
        ("atomicMin", "T(ref T, T, const int, const int, const int)", ATOMIC, Atomic(LEAST)),
        ("atomicMax", "T(ref T, T, const int, const int, const int)", ATOMIC, Atomic(GREATEST)),
        ("atomicAnd", "T(ref T, T, const int, const int, const int)", WORD, Atomic(&[AtomicAnd])),
        ("atomicOr", "T(ref T, T, const int, const int, const int)", WORD, Atomic(&[AtomicOr])),
        ("atomicXor", "T(ref T, T, const int, const int, const int)", WORD, Atomic(&[AtomicXor])),
        ("atomicExchange", "T(ref T, T, const int, const int, const int)", ATOMIC,
            Atomic(&[AtomicExchange])),
        ("atomicCompSwap", "T(ref T, T, T, const int, const int, const int, const int, const int)",
            ATOMIC, Atomic(&[AtomicCompareExchange])),
        ("atomicLoad", "T(ref T, const int, const int, const int)", ATOMIC, Atomic(&[AtomicLoad])),
        ("atomicStore", "void(ref T, T, const int, const int, const int)", ATOMIC,
            Atomic(&[AtomicStore])),
        ("memoryBarrier", "void(const int, const int, const int)", ONE, Barrier(MemoryBarrier)),
        ("controlBarrier", "void(const int, const int, const int, const int)", ONE,
            Barrier(ControlBarrier)),
    ]),
    group(ATOMIC_COUNTERS, Stages::ALL, &[
        ("atomicCounter", "uint(atomic_uint)", ONE, Counter(AtomicLoad)),
        ("atomicCounterIncrement", "uint(atomic_uint)", ONE, Counter(AtomicIIncrement)),
        ("atomicCounterDecrement", "uint(atomic_uint)", ONE, Counter(AtomicIDecrement)),
    ]),
    group(since(460, NEVER).only(Only::OpenGl), Stages::ALL, &[
        ("atomicCounterAdd", "uint(atomic_uint, uint)", ONE, Counter(AtomicIAdd)),
        ("atomicCounterSubtract", "uint(atomic_uint, uint)", ONE, Counter(AtomicISub)),
        ("atomicCounterMin", "uint(atomic_uint, uint)", ONE, Counter(AtomicUMin)),
        ("atomicCounterMax", "uint(atomic_uint, uint)", ONE, Counter(AtomicUMax)),
        ("atomicCounterAnd", "uint(atomic_uint, uint)", ONE, Counter(AtomicAnd)),
        ("atomicCounterOr", "uint(atomic_uint, uint)", ONE, Counter(AtomicOr)),
        ("atomicCounterXor", "uint(atomic_uint, uint)", ONE, Counter(AtomicXor)),
        ("atomicCounterExchange", "uint(atomic_uint, uint)", ONE, Counter(AtomicExchange)),
        ("atomicCounterCompSwap", "uint(atomic_uint, uint, uint)", ONE,
            Counter(AtomicCompareExchange)),
    ]),
    group(with(&[ARB_shader_atomic_counter_ops]), Stages::ALL, &[
        ("atomicCounterAddARB", "uint(atomic_uint, uint)", ONE, Counter(AtomicIAdd)),
        ("atomicCounterSubtractARB", "uint(atomic_uint, uint)", ONE, Counter(AtomicISub)),
        ("atomicCounterMinARB", "uint(atomic_uint, uint)", ONE, Counter(AtomicUMin)),
        ("atomicCounterMaxARB", "uint(atomic_uint, uint)", ONE, Counter(AtomicUMax)),
        ("atomicCounterAndARB", "uint(atomic_uint, uint)", ONE, Counter(AtomicAnd)),
        ("atomicCounterOrARB", "uint(atomic_uint, uint)", ONE, Counter(AtomicOr)),
        ("atomicCounterXorARB", "uint(atomic_uint, uint)", ONE, Counter(AtomicXor)),
        ("atomicCounterExchangeARB", "uint(atomic_uint, uint)", ONE, Counter(AtomicExchange)),
        ("atomicCounterCompSwapARB", "uint(atomic_uint, uint, uint)", ONE,
            Counter(AtomicCompareExchange)),
    ]),
    group(since(420, 310).or(&[ARB_shader_image_load_store, ARB_compute_shader]), Stages::ALL, &[
        ("memoryBarrier", "void()", ONE, Core(&[MemoryBarrier], &[WidestScope, EVERYTHING])),
    ]),
    group(COMPUTE, Stages::ALL, &[
        ("memoryBarrierAtomicCounter", "void()", ONE,
            Core(&[MemoryBarrier], &[WidestScope, COUNTERS])),
        ("memoryBarrierBuffer", "void()", ONE, Core(&[MemoryBarrier], &[WidestScope, BUFFERS])),
        ("memoryBarrierImage", "void()", ONE, Core(&[MemoryBarrier], &[WidestScope, TEXELS])),
    ]),
    group(ALWAYS, Stages::WORKGROUP, &[
        ("memoryBarrierShared", "void()", ONE, Core(&[MemoryBarrier], &[WidestScope, SHARED])),
        ("groupMemoryBarrier", "void()", ONE, Core(&[MemoryBarrier], &[WORKGROUP, EVERYTHING])),
        ("barrier", "void()", ONE, Core(&[ControlBarrier], &[WORKGROUP, WORKGROUP, SHARED])),
    ]),
    group(ALWAYS, Stages::TESC, &[
        ("barrier", "void()", ONE, Core(&[ControlBarrier], &[WORKGROUP, INVOCATION, Constant(0)])),
    ]),
    group(SUBGROUP, Stages::ALL, &[
        ("subgroupBarrier", "void()", ONE, Core(&[ControlBarrier], &[LANES, LANES, EVERYTHING])),
        ("subgroupMemoryBarrier", "void()", ONE, Core(&[MemoryBarrier], &[LANES, EVERYTHING])),
        ("subgroupMemoryBarrierBuffer", "void()", ONE, Core(&[MemoryBarrier], &[LANES, BUFFERS])),
        ("subgroupMemoryBarrierImage", "void()", ONE, Core(&[MemoryBarrier], &[LANES, TEXELS])),
    ]),
    group(SUBGROUP, Stages::WORKGROUP, &[
        ("subgroupMemoryBarrierShared", "void()", ONE, Core(&[MemoryBarrier], &[LANES, SHARED])),
    ]),
    group(with(&[ARB_shader_clock]), Stages::ALL, &[
        ("clock2x32ARB", "uvec2()", ONE, Core(&[ReadClockKHR], &[LANES])),
        ("clockARB", "uint64_t()", ONE, Core(&[ReadClockKHR], &[LANES])),
    ]),
    group(with(&[EXT_shader_realtime_clock]), Stages::ALL, &[
        ("clockRealtime2x32EXT", "uvec2()", ONE, Core(&[ReadClockKHR], &[DEVICE])),
        ("clockRealtimeEXT", "uint64_t()", ONE, Core(&[ReadClockKHR], &[DEVICE])),
    ]),
];
