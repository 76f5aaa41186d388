//! Operations, and the facts about each.
//!
//! An opcode has its gfx11 name on every generation. Its row in `table` is all that the encoder,
//! the decoder, the printer and the code generator know about it.

mod mnemonic;
mod relations;
mod slot;
mod table;

use std::fmt;

pub use slot::{Class, Slot, Type};
pub use table::Opcode;

use crate::{Family, Feature};

/// The shortest encoding of an opcode. `Vop1`, `Vop2` and `Vopc` can also be encoded as `Vop3`.
/// Which of these an opcode has depends on the GPU: see [`Target::format`](crate::Target::format).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    /// Interpolation that reads its parameters from LDS.
    Vintrp,
    Vinterp,
    Ldsdir,
    Exp,
    Ds,
    Mubuf,
    Mtbuf,
    Mimg,
    Flat,
    Global,
    Scratch,
}

impl Format {
    pub const COUNT: usize = Self::Scratch as usize + 1;

    /// Scalar arithmetic. Program control (`Sopp`) is not counted.
    pub const fn is_salu(self) -> bool {
        matches!(self, Self::Sop1 | Self::Sop2 | Self::Sopk | Self::Sopc)
    }

    pub const fn is_valu(self) -> bool {
        use Format::*;
        matches!(self, Vop1 | Vop2 | Vopc | Vop3 | Vop3p | Vintrp | Vinterp)
    }

    /// The 32-bit vector encodings that have a 64-bit twin.
    pub const fn is_short_valu(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc)
    }

    /// Where the opcodes of a 32-bit vector format start among those of VOP3.
    pub(crate) const fn long_base(self, family: Family) -> u16 {
        match (self, family) {
            (Self::Vop2, _) => 0x100,
            (Self::Vop1, Family::Gfx8 | Family::Gfx9) => 0x140,
            (Self::Vop1, _) => 0x180,
            _ => 0,
        }
    }

    /// Memory access through the vector caches. LDS (`Ds`) is not counted.
    pub const fn is_vector_memory(self) -> bool {
        use Format::*;
        matches!(self, Mubuf | Mtbuf | Mimg | Flat | Global | Scratch)
    }

    /// Vector memory through a descriptor. The data comes first, and an atomic returns in it.
    pub const fn has_descriptor(self) -> bool {
        matches!(self, Self::Mubuf | Self::Mtbuf | Self::Mimg)
    }

    pub const fn is_memory(self) -> bool {
        self.is_vector_memory() || matches!(self, Self::Smem | Self::Ds)
    }
}

bitflags::bitflags! {
    /// Facts about an opcode.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u64 {
        const READS_SCC = 1 << 0;
        const WRITES_SCC = 1 << 1;
        /// Every vector instruction has this, unless it has `IGNORES_EXEC`.
        const READS_EXEC = 1 << 2;
        const WRITES_EXEC = 1 << 3;
        const IGNORES_EXEC = 1 << 4;
        /// A branch on VCC. Anything else that reads VCC has it as an operand.
        const READS_VCC = 1 << 5;
        const READS_M0 = 1 << 6;
        /// The last operand is the old value of the first definition, in the same register.
        const TIED = 1 << 7;
        /// Each of two definitions gets the old value of the other: `a, b = b, a`.
        const SWAP = 1 << 8;
        /// The result must not overlap a source.
        const EARLY_CLOBBER = 1 << 9;
        /// Reaches registers other than those named, at a distance given by M0.
        const INDEXES_REGISTERS = 1 << 10;
        /// Moves data between lanes.
        const PERMUTE = 1 << 11;

        /// The first two operands can be exchanged.
        const COMMUTES = 1 << 12;
        /// Runs on the transcendental unit.
        const TRANS = 1 << 13;
        /// An integer operation at a quarter of the full rate.
        const QUARTER = 1 << 14;
        /// Runs at the rate of double precision.
        const DOUBLE = 1 << 15;

        /// Takes [`Control::CLAMP`](crate::Control::CLAMP).
        const CLAMP = 1 << 16;
        /// Takes an [`OutputScale`](crate::OutputScale).
        const OMOD = 1 << 17;
        /// Takes [`Dpp`](crate::Dpp).
        const DPP = 1 << 18;
        /// Takes input modifiers on its first two operands, though they are not floats.
        const SIGN_MODS = 1 << 19;
        /// Each source is a single or a half, as `opsel_hi` says.
        const MIX = 1 << 20;
        /// Has no 64-bit form, and so no modifiers.
        const SHORT_ONLY = 1 << 21;
        /// Reads at most one SGPR or literal, however wide the constant bus.
        const ONE_SCALAR = 1 << 22;

        const LOAD = 1 << 23;
        const STORE = 1 << 24;
        const ATOMIC = 1 << 25;
        /// An LDS access to two addresses.
        const TWO_OFFSETS = 1 << 26;

        /// The immediate is a distance in words from the next instruction.
        const BRANCH = 1 << 27;
        /// Goes to the address in its operand.
        const JUMP = 1 << 28;
        /// The immediate is a [`Message`](crate::Message).
        const MESSAGE = 1 << 29;
        const NO_IMMEDIATE = 1 << 30;

        /// An image instruction that takes a sampler.
        const SAMPLER = 1 << 31;
        /// Tells of an image without reading its texels.
        const QUERY = 1 << 32;
        /// Gives one component of four texels, or of four samples.
        const GATHER = 1 << 33;
        /// Each of these adds a [`Part`](crate::Part) to an image address.
        const OFFSETS = 1 << 34;
        const BIAS = 1 << 35;
        const COMPARE = 1 << 36;
        const GRADIENTS = 1 << 37;
        const LOD = 1 << 38;
        const MIN_LOD = 1 << 39;
        /// The level of detail is zero.
        const LOD_ZERO = 1 << 40;
        /// The gradients have 16 bits.
        const G16 = 1 << 41;

        /// Has no `opsel`, though the GPU gives it to others of its kind.
        const NO_OPSEL = 1 << 42;
/// It tests a ray against a node. Its descriptor has four dwords.
const RAY = 1 << 43;
        /// All that it does is wait, as [`WaitCounts::of`](crate::WaitCounts::of) says.
        const WAIT = 1 << 47;

        const SAMPLE = Self::LOAD.bits() | Self::SAMPLER.bits();
        const RELATIVE = Self::READS_M0.bits() | Self::INDEXES_REGISTERS.bits();
        const SAVES_EXEC =
            Self::READS_EXEC.bits() | Self::WRITES_EXEC.bits() | Self::WRITES_SCC.bits();
    }
}

bitflags::bitflags! {
    /// The outcomes for which a comparison is true. Integers are never unordered.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Predicate: u8 {
        const LT = 1;
        const EQ = 2;
        const GT = 4;
        /// Unordered: an operand is NaN.
        const U = 8;

        const NEVER = 0;
        const LE = 3;
        const LG = 5;
        const GE = 6;
        const O = 7;
        const NGE = 9;
        const NLG = 10;
        const NGT = 11;
        const NLE = 12;
        const NEQ = 13;
        const NLT = 14;
        const ALWAYS = 15;
    }
}

/// An opcode's row in the table.
#[derive(Debug)]
pub struct Info {
    pub name: &'static str,
    pub format: Format,
    pub definitions: &'static [Slot],
    pub operands: &'static [Slot],
    pub flags: Flags,
    /// What a comparison tests. The type of its first operand says how.
    pub predicate: Option<Predicate>,
    /// What a GPU must have for it, besides a number.
    pub(crate) needs: Feature,
    /// The number within its format, for each family.
    numbers: [u16; Family::COUNT],
}

impl Info {
    /// Stands in the table for the number of an opcode that a family lacks.
    const ABSENT: u16 = u16::MAX;

    /// Whether the opcode has all of `flags`.
    #[inline]
    pub const fn has(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    #[inline]
    pub const fn number(&self, family: Family) -> Option<u16> {
        match self.numbers[family as usize] {
            Self::ABSENT => None,
            number => Some(number),
        }
    }

    #[inline]
    pub(crate) const fn format_in(&self, family: Family) -> Format {
        const VOP1_COUNT: u16 = 0x80;
        const VOP2_COUNT: u16 = 0x40;
        let number = self.numbers[family as usize];
        match self.format {
            Format::Vop1 | Format::Vop2 | Format::Vop3 => match () {
                () if number.wrapping_sub(Format::Vop2.long_base(family)) < VOP2_COUNT => {
                    Format::Vop2
                }
                () if number.wrapping_sub(Format::Vop1.long_base(family)) < VOP1_COUNT => {
                    Format::Vop1
                }
                () => Format::Vop3,
            },
            Format::Vintrp if number > u8::MAX as u16 => Format::Vop3,
            format => format,
        }
    }

    /// The operands without the tied one.
    #[inline]
    pub fn sources(&self) -> &'static [Slot] {
        &self.operands[..self.operands.len() - usize::from(self.has(Flags::TIED))]
    }

    /// The operand that must share the first definition's register.
    #[inline]
    pub fn tied_operand(&self) -> Option<usize> {
        self.has(Flags::TIED).then(|| self.operands.len() - 1)
    }

    /// Whether an operand can take `neg`. It can take `abs` too, unless the opcode is packed or
    /// has a carry out, whose field lies where `abs` would.
    pub fn takes_input_modifiers(&self, operand: usize) -> bool {
        let float = self.sources().get(operand).is_some_and(|slot| slot.ty.is_float());
        self.format.is_valu()
            && !self.has(Flags::SHORT_ONLY)
            && (float || self.has(Flags::SIGN_MODS) && operand < 2)
    }
}

impl Opcode {
    #[inline]
    pub const fn info(self) -> &'static Info {
        &table::INFO[self as usize]
    }

    pub const fn name(self) -> &'static str {
        self.info().name
    }

    #[inline]
    pub const fn format(self) -> Format {
        self.info().format
    }

    /// Whether the opcode has all of `flags`.
    #[inline]
    pub const fn has(self, flags: Flags) -> bool {
        self.info().has(flags)
    }

    /// Searches the whole table, so it is for tests and text.
    pub fn by_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|opcode| opcode.name() == name)
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
