//! Turns a function of one lane's values into an operation on 32 lanes at once.
//!
//! The function's own signature says how wide each source is, how constants are expanded for it,
//! and whether denormals are flushed. So a row of the instruction tables is one closure, and the
//! loop around it is simple enough for the compiler to vectorise.

use half::f16;

use crate::float::{Float, Mode};

/// The lanes that run together. A wave64 runs each vector instruction twice, as the hardware does.
pub const LANES: usize = 32;

/// One register, in 32 lanes.
pub type Lanes = [u32; LANES];

/// What an operation takes a source or its result to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int16,
    Float16,
    /// Two 16-bit floats.
    FloatPair,
    Int32,
    Float32,
    Unsigned64,
    Signed64,
    Float64,
}

impl Type {
    pub fn bits(self) -> u32 {
        match self {
            Self::Int16 | Self::Float16 => 16,
            Self::FloatPair | Self::Int32 | Self::Float32 => 32,
            Self::Unsigned64 | Self::Signed64 | Self::Float64 => 64,
        }
    }
}

/// The sources, with their modifiers applied. A 16-bit value is in the low half of its lane.
pub struct Inputs<'a> {
    pub low: [&'a Lanes; 3],
    /// The upper words of 64-bit sources.
    pub high: [&'a Lanes; 3],
    /// The carry or condition of each lane.
    pub flags: u32,
    pub first_lane: u32,
    pub mode: Mode,
}

#[derive(Clone, Default)]
#[repr(align(64))]
pub struct Outputs {
    pub low: Lanes,
    pub high: Lanes,
    /// The carry or comparison of each lane.
    pub flags: u32,
}

/// What a lane's function can take. Those with a type are its sources, and come first.
pub trait Argument {
    const TYPE: Option<Type>;
    const IS_FLAG: bool = false;
    fn get(inputs: &Inputs, source: usize, lane: usize) -> Self;
}

/// What a lane's function can give.
pub trait Outcome {
    const TYPE: Option<Type>;
    const HAS_FLAG: bool = false;
    /// The bits to write, and the flag.
    fn split(self, mode: Mode) -> (u64, bool);
}

/// A float whose denormals are kept in every mode.
#[derive(Clone, Copy)]
pub struct Unflushed<F>(pub F);

/// The lane's number in its wave.
#[derive(Clone, Copy)]
pub struct LaneNumber(pub u32);

#[inline(always)]
fn source_bits(inputs: &Inputs, kind: Type, source: usize, lane: usize) -> u64 {
    let high = if kind.bits() == 64 { inputs.high[source][lane] } else { 0 };
    u64::from(high) << 32 | u64::from(inputs.low[source][lane])
}

macro_rules! integers {
    ($($integer:ty: $kind:ident),*) => {$(
        impl Argument for $integer {
            const TYPE: Option<Type> = Some(Type::$kind);

            #[inline(always)]
            fn get(inputs: &Inputs, source: usize, lane: usize) -> Self {
                source_bits(inputs, Type::$kind, source, lane) as Self
            }
        }

        impl Outcome for $integer {
            const TYPE: Option<Type> = Some(Type::$kind);

            #[inline(always)]
            fn split(self, _: Mode) -> (u64, bool) {
                (self as u64, false)
            }
        }
    )*};
}

integers!(u16: Int16, i16: Int16, u32: Int32, i32: Int32, u64: Unsigned64, i64: Signed64);

const fn float_type<F: Float>() -> Type {
    match F::BITS {
        16 => Type::Float16,
        32 => Type::Float32,
        _ => Type::Float64,
    }
}

impl<F: Float> Argument for Unflushed<F> {
    const TYPE: Option<Type> = Some(float_type::<F>());

    #[inline(always)]
    fn get(inputs: &Inputs, source: usize, lane: usize) -> Self {
        Self(F::from_pattern(source_bits(inputs, float_type::<F>(), source, lane)))
    }
}

impl<F: Float> Argument for F {
    const TYPE: Option<Type> = Some(float_type::<F>());

    #[inline(always)]
    fn get(inputs: &Inputs, source: usize, lane: usize) -> Self {
        inputs.mode.input(Unflushed::get(inputs, source, lane).0)
    }
}

impl<F: Float> Outcome for F {
    const TYPE: Option<Type> = Some(float_type::<F>());

    #[inline(always)]
    fn split(self, mode: Mode) -> (u64, bool) {
        (mode.output(self).pattern(), false)
    }
}

impl Argument for [f16; 2] {
    const TYPE: Option<Type> = Some(Type::FloatPair);

    #[inline(always)]
    fn get(inputs: &Inputs, source: usize, lane: usize) -> Self {
        let bits = inputs.low[source][lane];
        [f16::from_bits(bits as u16), f16::from_bits((bits >> 16) as u16)]
    }
}

impl Argument for bool {
    const TYPE: Option<Type> = None;
    const IS_FLAG: bool = true;

    #[inline(always)]
    fn get(inputs: &Inputs, _: usize, lane: usize) -> Self {
        inputs.flags & LANE_BITS[lane] != 0
    }
}

impl Outcome for bool {
    const TYPE: Option<Type> = None;
    const HAS_FLAG: bool = true;

    #[inline(always)]
    fn split(self, _: Mode) -> (u64, bool) {
        (0, self)
    }
}

impl<T: Outcome> Outcome for (T, bool) {
    const TYPE: Option<Type> = T::TYPE;
    const HAS_FLAG: bool = true;

    #[inline(always)]
    fn split(self, mode: Mode) -> (u64, bool) {
        (self.0.split(mode).0, self.1)
    }
}

impl Argument for Mode {
    const TYPE: Option<Type> = None;

    #[inline(always)]
    fn get(inputs: &Inputs, _: usize, _: usize) -> Self {
        inputs.mode
    }
}

impl Argument for LaneNumber {
    const TYPE: Option<Type> = None;

    #[inline(always)]
    fn get(inputs: &Inputs, _: usize, lane: usize) -> Self {
        Self(inputs.first_lane + lane as u32)
    }
}

/// Each lane's bit in a mask. A table vectorises where a shift by the lane's number may not.
pub const LANE_BITS: Lanes = {
    let mut bits = [0; LANES];
    let mut lane = 0;
    while lane < LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

pub type Kernel = Box<dyn Fn(&Inputs, &mut Outputs)>;

/// What an instruction computes.
pub struct Operation {
    pub sources: [Option<Type>; 3],
    pub result: Option<Type>,
    pub reads_flag: bool,
    pub writes_flag: bool,
    pub kernel: Kernel,
    /// The same on the host's floats: right if it rounds to nearest and the result is no NaN.
    pub shortcut: Option<Kernel>,
    /// The bits of the wave's mode that it heeds, and those that it takes as set.
    pub mode_kept: u32,
    pub mode_forced: u32,
}

impl Operation {
    /// The same, but flushing denormals in every mode.
    pub fn flushing(self) -> Self {
        Self { mode_kept: !Mode::DENORMALS, ..self }
    }

    /// The same, but keeping denormals in every mode.
    pub fn unflushed(self) -> Self {
        Self { mode_forced: Mode::DENORMALS, ..self }
    }

    pub fn with_shortcut<Arguments>(self, function: impl LaneFunction<Arguments>) -> Self {
        Self { shortcut: Some(function.operation().kernel), ..self }
    }
}

pub fn op<Arguments>(function: impl LaneFunction<Arguments>) -> Operation {
    function.operation()
}

pub trait LaneFunction<Arguments> {
    fn operation(self) -> Operation;
}

#[inline(always)]
fn each_lane<R: Outcome>(mode: Mode, outputs: &mut Outputs, function: impl Fn(usize) -> R) {
    let mut flags = 0;
    for (lane, bit) in LANE_BITS.into_iter().enumerate() {
        let (value, flag) = function(lane).split(mode);
        outputs.low[lane] = value as u32;
        if R::TYPE.is_some_and(|kind| kind.bits() == 64) {
            outputs.high[lane] = (value >> 32) as u32;
        }
        flags |= if flag { bit } else { 0 };
    }
    outputs.flags = flags;
}

/// Uses the host's wide registers and its fused multiply-add, if it has them.
#[allow(unsafe_code)]
fn kernel(body: impl Fn(&Inputs, &mut Outputs) + 'static) -> Kernel {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        #[target_feature(enable = "avx2,fma")]
        fn wide(body: &impl Fn(&Inputs, &mut Outputs), inputs: &Inputs, outputs: &mut Outputs) {
            body(inputs, outputs)
        }
        // SAFETY: the host has just been found to have both features.
        return Box::new(move |inputs, outputs| unsafe { wide(&body, inputs, outputs) });
    }
    Box::new(body)
}

macro_rules! lane_functions {
    ($(($($argument:ident $index:literal),*))*) => {$(
        impl<Function, R: Outcome, $($argument: Argument),*> LaneFunction<($($argument,)*)>
            for Function
        where
            Function: Fn($($argument),*) -> R + Copy + 'static,
        {
            fn operation(self) -> Operation {
                let types = [$($argument::TYPE,)* None, None];
                Operation {
                    sources: [types[0], types[1], types[2]],
                    result: R::TYPE,
                    reads_flag: $($argument::IS_FLAG)||*,
                    writes_flag: R::HAS_FLAG,
                    kernel: kernel(#[inline(always)] move |inputs, outputs| {
                        each_lane(inputs.mode, outputs, |lane| {
                            self($($argument::get(inputs, $index, lane)),*)
                        })
                    }),
                    shortcut: None,
                    mode_kept: u32::MAX,
                    mode_forced: 0,
                }
            }
        }
    )*};
}

lane_functions! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
}
