//! The 16-bit immediates of instructions, as types.

mod sub_dword;
mod waits;

pub use self::sub_dword::{Piece, Rest, SubDword};
pub use self::waits::{Counter, WaitCounts};
use crate::ImageKind;

/// A field of an immediate.
#[derive(Clone, Copy)]
struct Field {
    shift: u32,
    bits: u32,
}

impl Field {
    const fn new(shift: u32, bits: u32) -> Self {
        Self { shift, bits }
    }

    const fn max(self) -> u8 {
        ((1 << self.bits) - 1) as u8
    }

    fn get(self, immediate: u16) -> u8 {
        (immediate >> self.shift) as u8 & self.max()
    }

    /// A value too large for the field saturates.
    fn put(self, value: u8) -> u16 {
        u16::from(value.min(self.max())) << self.shift
    }
}

macro_rules! dep_counters {
    ($($(#[$doc:meta])* $name:ident: $shift:literal, $bits:literal;)*) => {
        /// The immediate of `s_waitcnt_depctr`: how many register accesses of each kind may stay
        /// outstanding. A field at its largest value, as in [`Self::NONE`], does not wait.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct DepCounters {
            $($(#[$doc])* pub $name: u8,)*
        }

        impl DepCounters {
            pub const NONE: Self = Self { $($name: Field::new($shift, $bits).max(),)* };

            pub fn pack(self) -> u16 {
                $(Field::new($shift, $bits).put(self.$name))|*
            }

            pub fn unpack(immediate: u16) -> Self {
                Self { $($name: Field::new($shift, $bits).get(immediate),)* }
            }

            /// The wait that satisfies both.
            pub fn and(self, other: Self) -> Self {
                Self { $($name: self.$name.min(other.$name),)* }
            }
        }
    };
}

dep_counters! {
    hold_cnt: 7, 1;
    /// Scalar ALU writes of SGPRs.
    sa_sdst: 0, 1;
    /// Vector ALU writes of VGPRs.
    va_vdst: 12, 4;
    /// Vector ALU writes of SGPRs.
    va_sdst: 9, 3;
    /// Vector ALU reads of SGPRs.
    va_ssrc: 8, 1;
    /// Vector ALU writes of VCC.
    va_vcc: 1, 1;
    /// Vector memory reads of VGPRs.
    vm_vsrc: 2, 3;
}

/// What an instruction is held back for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Delay {
    #[default]
    None,
    /// The result of the vector operation 1 to 4 back.
    Valu(u8),
    /// The result of the transcendental operation 1 to 3 back.
    Trans(u8),
    FmaAccumulator,
    /// 1 to 3 cycles, for a scalar result.
    Salu(u8),
}

impl Delay {
    pub const MAX_VALU: u8 = 4;
    pub const MAX_TRANS: u8 = 3;
    pub const MAX_SALU: u8 = 3;
    const FMA_CODE: u8 = Self::MAX_VALU + Self::MAX_TRANS + 1;

    fn code(self) -> u8 {
        match self {
            Self::None => 0,
            Self::Valu(back) => back,
            Self::Trans(back) => Self::MAX_VALU + back,
            Self::FmaAccumulator => Self::FMA_CODE,
            Self::Salu(cycles) => Self::FMA_CODE + cycles,
        }
    }

    fn from_code(code: u8) -> Self {
        match code {
            0 => Self::None,
            1..=Self::MAX_VALU => Self::Valu(code),
            Self::FMA_CODE => Self::FmaAccumulator,
            _ if code < Self::FMA_CODE => Self::Trans(code - Self::MAX_VALU),
            _ => Self::Salu(code - Self::FMA_CODE),
        }
    }
}

/// The immediate of `s_delay_alu`, which lets other waves issue while this one would stall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AluDelay {
    /// For the next instruction.
    pub first: Delay,
    /// How many instructions after that one `second` applies.
    pub skip: u8,
    pub second: Delay,
}

impl AluDelay {
    pub const MAX_SKIP: u8 = 5;
    const FIRST: Field = Field::new(0, 4);
    const SKIP: Field = Field::new(4, 3);
    const SECOND: Field = Field::new(7, 4);

    pub fn pack(self) -> u16 {
        Self::FIRST.put(self.first.code())
            | Self::SKIP.put(self.skip)
            | Self::SECOND.put(self.second.code())
    }

    pub fn unpack(immediate: u16) -> Self {
        Self {
            first: Delay::from_code(Self::FIRST.get(immediate)),
            skip: Self::SKIP.get(immediate),
            second: Delay::from_code(Self::SECOND.get(immediate)),
        }
    }
}

/// The immediate of `s_sendmsg` and `s_sendmsg_rtn`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Message {
    Interrupt = 1,
    /// Gives up the wave's VGPRs.
    DeallocVgprs = 3,
    /// Asks for room for a workgroup's vertices and primitives.
    GsAllocReq = 9,
    GetRealtime = 131,
}

impl Message {
    pub fn pack(self) -> u16 {
        self as u16
    }

    pub fn unpack(immediate: u16) -> Option<Self> {
        [Self::Interrupt, Self::DeallocVgprs, Self::GsAllocReq, Self::GetRealtime]
            .into_iter()
            .find(|message| message.pack() == immediate)
    }
}

/// The immediate of `s_getreg` and `s_setreg`: some bits of a hardware register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HardwareField {
    pub register: u8,
    pub offset: u8,
    /// From 1 to 32.
    pub bits: u8,
}

impl HardwareField {
    /// The register that holds the rounding and denormal modes.
    pub const MODE: u8 = 1;
    const REGISTER: Field = Field::new(0, 6);
    const OFFSET: Field = Field::new(6, 5);
    const LAST_BIT: Field = Field::new(11, 5);

    pub fn pack(self) -> u16 {
        Self::REGISTER.put(self.register)
            | Self::OFFSET.put(self.offset)
            | Self::LAST_BIT.put(self.bits - 1)
    }

    pub fn unpack(immediate: u16) -> Self {
        Self {
            register: Self::REGISTER.get(immediate),
            offset: Self::OFFSET.get(immediate),
            bits: Self::LAST_BIT.get(immediate) + 1,
        }
    }
}

/// The immediate of `exp`: where its data goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExportTarget {
    /// One of eight colour targets.
    Color(u8),
    /// Depth, stencil, the sample mask and alpha for coverage, in that order.
    Depth,
    /// One of five: the position, and then whichever others the shader has.
    Position(u8),
    /// The vertices of a primitive.
    Primitive,
    /// One of the two sources of dual-source blending.
    DualSource(u8),
    /// Nowhere: it only ends a fragment wave.
    Null,
    /// One of 32 outputs of a vertex.
    Parameter(u8),
}

impl ExportTarget {
    /// Where a fragment wave exports no channels.
    pub fn nothing(target: crate::Target) -> Self {
        if target.has(crate::Feature::COMPRESSED_EXPORTS) { Self::Null } else { Self::Color(0) }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let numbered = |count: u8, target: fn(u8) -> Self| (0..count).map(target);
        (numbered(8, Self::Color).chain(numbered(5, Self::Position)))
            .chain(numbered(2, Self::DualSource))
            .chain([Self::Depth, Self::Primitive, Self::Null])
            .chain(numbered(32, Self::Parameter))
    }

    pub fn pack(self) -> u16 {
        u16::from(match self {
            Self::Color(index) => index,
            Self::Depth => 8,
            Self::Null => 9,
            Self::Parameter(index) => 32 + index,
            Self::Position(index) => 12 + index,
            Self::Primitive => 20,
            Self::DualSource(index) => 21 + index,
        })
    }

    pub fn unpack(immediate: u16) -> Option<Self> {
        Self::all().find(|target| target.pack() == immediate)
    }
}

/// The immediate of `lds_param_load`, and of [`Format::Vintrp`](crate::Format::Vintrp).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ParameterLoad {
    pub attribute: u8,
    pub channel: u8,
    /// How many vector operations may still be under way when it starts, as in [`DepCounters`].
    pub va_vdst: u8,
    /// It starts though vector memory has yet to read its registers. Before gfx12 it always does,
    /// and this is false.
    pub overtakes_memory: bool,
    /// What `v_vintrp_mov_f32` reads: P10, P20 or P0. For 16 bits, 1 means the high half.
    pub select: u8,
}

impl ParameterLoad {
    const CHANNEL: Field = Field::new(0, 2);
    const ATTRIBUTE: Field = Field::new(2, 6);
    const VA_VDST: Field = Field::new(8, 4);
    const SELECT: Field = Field::new(12, 2);
    const OVERTAKES: Field = Field::new(14, 1);

    pub fn pack(self) -> u16 {
        Self::CHANNEL.put(self.channel)
            | Self::ATTRIBUTE.put(self.attribute)
            | Self::VA_VDST.put(self.va_vdst)
            | Self::SELECT.put(self.select)
            | Self::OVERTAKES.put(self.overtakes_memory.into())
    }

    pub fn unpack(immediate: u16) -> Self {
        Self {
            attribute: Self::ATTRIBUTE.get(immediate),
            channel: Self::CHANNEL.get(immediate),
            va_vdst: Self::VA_VDST.get(immediate),
            overtakes_memory: Self::OVERTAKES.get(immediate) != 0,
            select: Self::SELECT.get(immediate),
        }
    }
}

/// The immediate of an image instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageShape {
    pub kind: ImageKind,
    /// A bit for each component that moves; their registers have no gaps. A gather has one bit, for
    /// the component that it reads. An atomic has one for each dword of its data.
    pub components: u8,
}

impl ImageShape {
    const KIND: Field = Field::new(0, 3);
    const COMPONENTS: Field = Field::new(4, 4);

    pub fn pack(self) -> u16 {
        Self::KIND.put(self.kind as u8) | Self::COMPONENTS.put(self.components)
    }

    pub fn unpack(immediate: u16) -> Self {
        Self {
            kind: ImageKind::ALL[usize::from(Self::KIND.get(immediate))],
            components: Self::COMPONENTS.get(immediate),
        }
    }
}
