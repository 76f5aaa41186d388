//! Everything in an instruction besides its opcode and its operands.

use crate::{Flags, Format, Opcode, SubDword};

bitflags::bitflags! {
    /// The one-bit switches of an instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Control: u32 {
        /// Keeps a float result within 0 and 1, and saturates an integer one.
        const CLAMP = 1 << 0;
        /// A load bypasses the nearest cache. An atomic returns the old value. With
        /// [`Feature::CACHE_SCOPES`](crate::Feature::CACHE_SCOPES), this and the next two are the
        /// bits of the temporal hint instead, the lowest of which still makes an atomic return.
        const GLC = 1 << 1;
        const SLC = 1 << 2;
        const DLC = 1 << 3;
        /// A buffer address holds an offset. With an index too, the index comes first.
        const OFFEN = 1 << 4;
        /// A buffer address holds an index.
        const IDXEN = 1 << 5;
        /// DPP and `v_permlane*16`: a lane with no source reads zero, rather than sitting out.
        const BOUND_CTRL = 1 << 6;
        /// DPP and `v_permlane*16`: inactive lanes can be read.
        const FETCH_INACTIVE = 1 << 7;
        /// Image coordinates count texels, whatever the sampler says.
        const UNORM = 1 << 8;
        /// An image's coordinates, level and bias have 16 bits.
        const A16 = 1 << 9;
        /// An image's data has 16 bits for each component, two to a register.
        const D16 = 1 << 10;
        /// A load has one more result, which is not zero if a texel was not resident. All of its
        /// results must hold zero beforehand, for the hardware may leave them alone.
        const TFE = 1 << 11;
        /// The last export of its kind.
        const DONE = 1 << 12;
        /// An export's first two operands hold two halves each.
        const COMPRESSED = 1 << 13;
        /// EXEC tells which pixels are alive.
        const VALID_MASK = 1 << 14;
        /// The operands and the result are parts of dwords, as a [`SubDword`] says.
        const SDWA = 1 << 15;
        /// Who must see an access, beyond the compute unit.
        const SCOPE_ENGINE = 1 << 16;
        const SCOPE_DEVICE = 1 << 17;
        const SCOPE_SYSTEM = Self::SCOPE_ENGINE.bits() | Self::SCOPE_DEVICE.bits();
    }
}

/// A factor applied to a float result, before the clamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum OutputScale {
    #[default]
    None,
    Times2,
    Times4,
    Half,
}

/// Which lane each lane takes its first operand from. A row is 16 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DppPattern {
    /// Two bits for each lane of a quad name its source within the quad.
    QuadPerm(u8),
    /// Lane `i` reads lane `i + n` of its row.
    RowShl(u8),
    /// Lane `i` reads lane `i - n` of its row.
    RowShr(u8),
    /// Lane `i` reads lane `(i - n) mod 16` of its row.
    RowRor(u8),
    RowMirror,
    RowHalfMirror,
    /// Every lane reads lane `n` of its row.
    RowShare(u8),
    /// Lane `i` reads lane `i ^ n` of its row.
    RowXmask(u8),
    /// Lane `i` reads lane `i + 1` of the wave.
    WaveShl,
    WaveRol,
    /// Lane `i` reads lane `i - 1` of the wave.
    WaveShr,
    WaveRor,
    /// Every lane reads the last lane of the row below.
    RowBcast15,
    /// Every lane of the upper two rows reads lane 31.
    RowBcast31,
}

impl DppPattern {
    /// What a GPU must have for it.
    pub fn needs(self) -> crate::Feature {
        use DppPattern::*;
        match self {
            RowShare(_) | RowXmask(_) => crate::Feature::DPP_ROW_SHARE,
            WaveShl | WaveRol | WaveShr | WaveRor | RowBcast15 | RowBcast31 => {
                crate::Feature::DPP_ACROSS_ROWS
            }
            _ => crate::Feature::empty(),
        }
    }
}

/// Data-parallel primitives: the first operand comes from another lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dpp {
    #[default]
    None,
    /// DPP16. Only the rows, and the quads of each row, whose mask bit is set are written.
    Rows { pattern: DppPattern, row_mask: u8, bank_mask: u8 },
    /// DPP8. Three bits for each of eight lanes, little-endian, name its source among the eight.
    Octets([u8; 3]),
}

impl Dpp {
    /// DPP16 that writes every lane.
    pub const fn rows(pattern: DppPattern) -> Self {
        Self::Rows { pattern, row_mask: 0xf, bank_mask: 0xf }
    }

    pub fn octets(sources: [u8; 8]) -> Self {
        let bits = sources.iter().rev().fold(0, |bits, &lane| bits << 3 | u32::from(lane & 7));
        let [low, middle, high, _] = bits.to_le_bytes();
        Self::Octets([low, middle, high])
    }

    /// The source of each of eight lanes, for [`Dpp::Octets`].
    pub fn octet_sources([low, middle, high]: [u8; 3]) -> [u8; 8] {
        let bits = u32::from_le_bytes([low, middle, high, 0]);
        std::array::from_fn(|lane| (bits >> (3 * lane) & 7) as u8)
    }
}

/// In the masks, bit `i` belongs to operand `i`.
///
/// The default is plain for all but packed operations: start those from [`Modifiers::plain`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    /// The byte offset of a memory instruction, or an immediate: that of a scalar instruction, an
    /// [`ImageShape`](crate::ImageShape), an [`ExportTarget`](crate::ExportTarget), a
    /// [`ParameterLoad`](crate::ParameterLoad), a [`SubDword`], or the `expcnt` that an
    /// interpolation waits for.
    pub offset: i32,
    pub control: Control,
    pub dpp: Dpp,
    /// Negates an operand, after `abs`; if it is packed, the low half only. On a mixed-sign dot
    /// product it marks the signed operands.
    pub neg: u8,
    /// Takes an operand's absolute value. Packed operations have [`Self::neg_hi`] in its place.
    pub abs: u8,
    /// A 16-bit operand is the high half of its register; [`Self::DEFINITION_HIGH`] says the same
    /// of the result. For a packed operation: the half that feeds the low half of the result.
    pub opsel: u8,
    /// For a packed operation: the half that feeds the high half of the result. For `v_fma_mix*`:
    /// the operand is a half, chosen by `opsel`, rather than a single.
    pub opsel_hi: u8,
    pub scale: OutputScale,
    /// The data format of a typed buffer instruction.
    pub format: u8,
}

const _: () = assert!(size_of::<Modifiers>() == 20);

impl Modifiers {
    /// The bit of `opsel` that puts a 16-bit result, and the operand tied to it, in the high half.
    pub const DEFINITION_HIGH: u8 = 1 << 3;

    /// The modifiers that change nothing about `opcode`.
    pub fn plain(opcode: Opcode) -> Self {
        let info = opcode.info();
        let packed = info.format == Format::Vop3p && !info.has(Flags::MIX);
        let opsel_hi = if packed { (1 << info.operands.len()) - 1 } else { 0 };
        Self { opsel_hi, ..Self::default() }
    }

    pub fn from_offset(offset: i32) -> Self {
        Self { offset, ..Self::default() }
    }

    pub fn from_immediate(immediate: u16) -> Self {
        Self::from_offset(immediate.into())
    }

    /// For LDS instructions with two addresses, whose offsets count elements.
    pub fn from_offset_pair(first: u8, second: u8) -> Self {
        Self::from_immediate(u16::from_le_bytes([first, second]))
    }

    pub fn with(mut self, control: Control) -> Self {
        self.control |= control;
        self
    }

    #[inline]
    pub fn has(self, control: Control) -> bool {
        self.control.contains(control)
    }

    pub fn immediate(self) -> u16 {
        self.offset as u16
    }

    pub fn sub_dword(self) -> Option<SubDword> {
        self.has(Control::SDWA).then(|| SubDword::unpack(self.immediate()))
    }

    pub fn with_sub_dword(self, parts: SubDword) -> Self {
        Self { offset: parts.pack().into(), ..self.with(Control::SDWA) }
    }

    pub fn offset_pair(self) -> [u8; 2] {
        self.immediate().to_le_bytes()
    }

    /// The operands of a packed operation that are negated for the high half of the result.
    pub fn neg_hi(self) -> u8 {
        self.abs
    }

    pub fn neg_hi_mut(&mut self) -> &mut u8 {
        &mut self.abs
    }

    /// Follows an exchange of operands `a` and `b`.
    pub fn swap_operands(&mut self, a: usize, b: usize) {
        for mask in [&mut self.neg, &mut self.abs, &mut self.opsel, &mut self.opsel_hi] {
            let differ = (*mask >> a ^ *mask >> b) & 1;
            *mask ^= differ << a | differ << b;
        }
        if let Some(mut parts) = self.sub_dword() {
            parts.sources.swap(a, b);
            *self = self.with_sub_dword(parts);
        }
    }
}
