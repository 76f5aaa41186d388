//! Physical registers and the operands of instructions.

use std::fmt;

/// A 32-bit register, or the first of a tuple: the opcode says how many follow.
///
/// Registers share one numbering, so that one dense array can describe them all: scalar registers
/// come first, below [`Reg::SCALAR_COUNT`], and VGPRs start at 256.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u16);

impl Reg {
    /// The base of scratch memory, on the GPUs that have no SGPRs of these numbers.
    pub const FLAT_SCRATCH: Self = Self(102);
    pub const VCC: Self = Self(106);
    pub const VCC_HI: Self = Self(107);
    /// The first of the trap handler's sixteen registers.
    pub const TTMP0: Self = Self(108);
    /// Reads as zero at any width, and discards what is written.
    pub const NULL: Self = Self(124);
    pub const M0: Self = Self(125);
    pub const EXEC: Self = Self(126);
    pub const EXEC_HI: Self = Self(127);
    /// The bounds of the windows in which flat addresses reach LDS and scratch, 64 bits each.
    pub const SHARED_BASE: Self = Self(235);
    pub const SHARED_LIMIT: Self = Self(236);
    pub const PRIVATE_BASE: Self = Self(237);
    pub const PRIVATE_LIMIT: Self = Self(238);
    pub const SCC: Self = Self(253);

    /// Scalar registers that can be written have an index below this.
    pub const SCALAR_COUNT: usize = 128;
    /// Every index is below this.
    pub const COUNT: usize = 512;
    const FIRST_VGPR: u16 = 256;

    pub const fn sgpr(number: u32) -> Self {
        debug_assert!(number < Self::VCC.0 as u32);
        Self(number as u16)
    }

    pub const fn vgpr(number: u32) -> Self {
        debug_assert!(number < Self::COUNT as u32 - Self::FIRST_VGPR as u32);
        Self(Self::FIRST_VGPR + number as u16)
    }

    pub const fn from_index(index: usize) -> Self {
        debug_assert!(index < Self::COUNT);
        Self(index as u16)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The number within the register's own file: 5 for both `s5` and `v5`.
    pub const fn number(self) -> u32 {
        (self.0 % Self::FIRST_VGPR) as u32
    }

    pub const fn is_vgpr(self) -> bool {
        self.0 >= Self::FIRST_VGPR
    }

    /// Whether this is a numbered SGPR, rather than VCC, EXEC or another special register.
    pub const fn is_sgpr(self) -> bool {
        self.0 < Self::VCC.0
    }

    pub const fn is_scalar(self) -> bool {
        !self.is_vgpr()
    }

    /// The register `dwords` further on.
    pub const fn offset(self, dwords: u32) -> Self {
        Self(self.0 + dwords as u16)
    }

    /// The name of a register that has no number.
    pub(crate) fn special_name(self) -> Option<&'static str> {
        Some(match self {
            Self::VCC => "vcc_lo",
            Self::VCC_HI => "vcc_hi",
            Self::NULL => "null",
            Self::M0 => "m0",
            Self::EXEC => "exec_lo",
            Self::EXEC_HI => "exec_hi",
            Self::SHARED_BASE => "src_shared_base",
            Self::SHARED_LIMIT => "src_shared_limit",
            Self::PRIVATE_BASE => "src_private_base",
            Self::PRIVATE_LIMIT => "src_private_limit",
            Self::SCC => "src_scc",
            _ => return None,
        })
    }

    /// The prefix of the register's file and its number there.
    pub(crate) fn file_and_number(self) -> (&'static str, u32) {
        match self {
            _ if self.is_vgpr() => ("v", self.number()),
            _ if (Self::TTMP0..Self::NULL).contains(&self) => {
                ("ttmp", self.number() - Self::TTMP0.number())
            }
            _ => ("s", self.number()),
        }
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, number) = self.file_and_number();
        match self.special_name() {
            Some(name) => f.write_str(name),
            None => write!(f, "{file}{number}"),
        }
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What an instruction reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Operand {
    /// An address or offset that is left out.
    #[default]
    Off,
    /// Which half a 16-bit operand takes is in [`Modifiers::opsel`](crate::Modifiers::opsel).
    Reg(Reg),
    /// The bits that the operation sees, as if they came from registers: 64 of them for a 64-bit
    /// operand, and otherwise 32, zero-extended, of which a 16-bit operand uses the low half.
    Constant(u64),
    /// An image address whose registers are not side by side.
    List(VgprList),
}

const _: () = assert!(size_of::<Operand>() == 16);

/// A VGPR for each dword of an address. If there are more dwords, they follow the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VgprList {
    count: u8,
    numbers: [u8; Self::CAPACITY],
}

impl VgprList {
    const CAPACITY: usize = 13;

    pub fn new(registers: impl IntoIterator<Item = Reg>) -> Self {
        let mut list = Self { count: 0, numbers: [0; Self::CAPACITY] };
        for reg in registers {
            list.numbers[usize::from(list.count)] = reg.number() as u8;
            list.count += 1;
        }
        list
    }

    pub fn count(self) -> u32 {
        self.count.into()
    }

    /// The `index`th register, and how many dwords it starts in an address of `dwords`.
    pub fn run(self, index: u32, dwords: u32) -> (Reg, u32) {
        let length = if index + 1 == self.count() { dwords.saturating_sub(index) } else { 1 };
        (Reg::vgpr(self.numbers[index as usize].into()), length)
    }
}

impl Operand {
    pub const fn sgpr(number: u32) -> Self {
        Self::Reg(Reg::sgpr(number))
    }

    pub const fn vgpr(number: u32) -> Self {
        Self::Reg(Reg::vgpr(number))
    }

    pub const fn u32(value: u32) -> Self {
        Self::Constant(value as u64)
    }

    pub const fn f32(value: f32) -> Self {
        Self::u32(value.to_bits())
    }

    pub const fn reg(self) -> Option<Reg> {
        match self {
            Self::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    pub const fn is_vgpr(self) -> bool {
        matches!(self, Self::Reg(reg) if reg.is_vgpr())
    }

    /// The register that holds one dword of a tuple or a list.
    pub fn dword(self, index: u32) -> Option<Reg> {
        let Self::List(list) = self else { return Some(self.reg()?.offset(index)) };
        let listed = index.min(list.count().checked_sub(1)?);
        Some(list.run(listed, index).0.offset(index - listed))
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}
