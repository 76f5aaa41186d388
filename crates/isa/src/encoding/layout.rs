//! The bit layouts of gfx11. An instruction's first two words are taken as one 64-bit number.

use crate::{Class, Control, DppPattern, Flags, Format, Info, Reg, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Field {
    shift: u8,
    bits: u8,
}

/// Bits `high` down to `low`.
pub(super) const fn bits(high: u8, low: u8) -> Field {
    Field { shift: low, bits: high - low + 1 }
}

const fn bit(at: u8) -> Field {
    bits(at, at)
}

impl Field {
    #[inline]
    pub fn put(self, value: impl Into<u64>) -> u64 {
        (value.into() & ((1 << self.bits) - 1)) << self.shift
    }

    #[inline]
    pub fn get(self, words: u64) -> u32 {
        (words >> self.shift & ((1 << self.bits) - 1)) as u32
    }

    pub fn get_signed(self, words: u64) -> i32 {
        let unused = 32 - self.bits;
        (self.get(words) << unused) as i32 >> unused
    }
}

/// What is common to the instructions of a format.
pub(super) struct Frame {
    /// The bits that mark the format, and their value.
    pub mark: (Field, u32),
    pub opcode: Field,
    pub words: usize,
    pub offset: Option<Field>,
    pub controls: &'static [(Control, Field)],
}

pub(super) const SEGMENT: Field = bits(17, 16);
pub(super) const SCRATCH_HAS_VGPR: Field = bit(55);
pub(super) const BUFFER_FORMAT: Field = bits(25, 19);
pub(super) const IMAGE_HAS_LIST: Field = bit(0);
pub(super) const IMAGE_KIND: Field = bits(4, 2);
pub(super) const IMAGE_COMPONENTS: Field = bits(11, 8);
pub(super) const EXPORT_CHANNELS: Field = bits(3, 0);
pub(super) const MESSAGE: Field = bits(7, 0);
pub(super) const ABS: Field = bits(10, 8);
pub(super) const OPSEL: Field = bits(14, 11);
pub(super) const PACKED_OPSEL: Field = bits(13, 11);
pub(super) const OPSEL_HI: [Field; 2] = [bits(60, 59), bit(14)];
pub(super) const SCALE: Field = bits(60, 59);
pub(super) const NEG: Field = bits(63, 61);

pub(super) const LITERAL_CODE: u32 = 255;
pub(super) const DPP16_CODE: u32 = 250;
/// One more means that inactive lanes are fetched.
pub(super) const DPP8_CODE: u32 = 233;
/// In the 32-bit encodings, this bit of a VGPR's number names its high half.
pub(super) const HIGH_HALF: u32 = 128;

/// The fields of a DPP word.
pub(super) mod dpp {
    use super::{Field, bit, bits};

    pub const SOURCE: Field = bits(7, 0);
    pub const OCTETS: Field = bits(31, 8);
    pub const PATTERN: Field = bits(16, 8);
    pub const FETCH_INACTIVE: Field = bit(18);
    pub const BOUND_CTRL: Field = bit(19);
    pub const NEG: [Field; 2] = [bit(20), bit(22)];
    pub const ABS: [Field; 2] = [bit(21), bit(23)];
    pub const BANK_MASK: Field = bits(27, 24);
    pub const ROW_MASK: Field = bits(31, 28);
}

pub(super) fn pattern_code(pattern: DppPattern) -> u32 {
    let (base, low) = match pattern {
        DppPattern::QuadPerm(lanes) => (0, lanes),
        DppPattern::RowShl(count) => (0x100, count),
        DppPattern::RowShr(count) => (0x110, count),
        DppPattern::RowRor(count) => (0x120, count),
        DppPattern::RowMirror => (0x140, 0),
        DppPattern::RowHalfMirror => (0x140, 1),
        DppPattern::RowShare(lane) => (0x150, lane),
        DppPattern::RowXmask(mask) => (0x160, mask),
    };
    base + u32::from(low)
}

pub(super) fn pattern_of(code: u32) -> Option<DppPattern> {
    use DppPattern::*;
    let low = code as u8 % 16;
    let [left, right, rotate] = [RowShl(low), RowShr(low), RowRor(low)];
    [QuadPerm(code as u8), left, right, rotate, RowMirror, RowHalfMirror]
        .into_iter()
        .chain([RowShare(low), RowXmask(low)])
        .find(|&pattern| pattern_code(pattern) == code)
}

#[inline]
pub(super) const fn frame(format: Format) -> Frame {
    use Control as C;
    const CLAMP: &[(Control, Field)] = &[(C::CLAMP, bit(15))];
    const SCALAR: &[(Control, Field)] = &[(C::GLC, bit(14)), (C::DLC, bit(13))];
    const FLAT: &[(Control, Field)] = &[(C::SLC, bit(15)), (C::GLC, bit(14)), (C::DLC, bit(13))];
    const BUFFER: &[(Control, Field)] = &[
        (C::GLC, bit(14)),
        (C::DLC, bit(13)),
        (C::SLC, bit(12)),
        (C::OFFEN, bit(54)),
        (C::IDXEN, bit(55)),
        (C::TFE, bit(53)),
    ];
    const IMAGE: &[(Control, Field)] = &[
        (C::UNORM, bit(7)),
        (C::SLC, bit(12)),
        (C::DLC, bit(13)),
        (C::GLC, bit(14)),
        (C::A16, bit(16)),
        (C::D16, bit(17)),
        (C::TFE, bit(53)),
    ];
    const EXPORT: &[(Control, Field)] = &[(C::DONE, bit(11))];
    const NO_OPCODE: Field = Field { shift: 0, bits: 0 };
    let (low, mark, opcode, words, offset, controls): (_, _, _, _, _, &[_]) = match format {
        Format::Sop1 => (23, 0b1_0111_1101, bits(15, 8), 1, None, &[]),
        Format::Sopc => (23, 0b1_0111_1110, bits(22, 16), 1, None, &[]),
        Format::Sopp => (23, 0b1_0111_1111, bits(22, 16), 1, Some(bits(15, 0)), &[]),
        Format::Sopk => (28, 0b1011, bits(27, 23), 1, Some(bits(15, 0)), &[]),
        Format::Sop2 => (30, 0b10, bits(29, 23), 1, None, &[]),
        Format::Smem => (26, 0b11_1101, bits(25, 18), 2, Some(bits(52, 32)), SCALAR),
        Format::Vop1 => (25, 0b011_1111, bits(16, 9), 1, None, &[]),
        Format::Vopc => (25, 0b011_1110, bits(24, 17), 1, None, &[]),
        Format::Vop2 => (31, 0, bits(30, 25), 1, None, &[]),
        Format::Vop3 => (26, 0b11_0101, bits(25, 16), 2, None, CLAMP),
        Format::Vop3p => (24, 0b1100_1100, bits(22, 16), 2, None, CLAMP),
        Format::Vinterp => (24, 0b1100_1101, bits(22, 16), 2, Some(bits(10, 8)), CLAMP),
        Format::Ldsdir => (24, 0b1100_1110, bits(21, 20), 1, Some(bits(19, 8)), &[]),
        Format::Exp => (26, 0b11_1110, NO_OPCODE, 2, Some(bits(9, 4)), EXPORT),
        Format::Mimg => (26, 0b11_1100, bits(25, 18), 2, None, IMAGE),
        Format::Ds => (26, 0b11_0110, bits(25, 18), 2, Some(bits(15, 0)), &[]),
        Format::Mubuf => (26, 0b11_1000, bits(25, 18), 2, Some(bits(11, 0)), BUFFER),
        Format::Mtbuf => (26, 0b11_1010, bits(18, 15), 2, Some(bits(11, 0)), BUFFER),
        Format::Flat | Format::Global | Format::Scratch => {
            (26, 0b11_0111, bits(24, 18), 2, Some(bits(12, 0)), FLAT)
        }
    };
    Frame { mark: (bits(31, low), mark), opcode, words, offset, controls }
}

pub(super) const fn segment(format: Format) -> Option<u32> {
    match format {
        Format::Flat => Some(0),
        Format::Scratch => Some(1),
        Format::Global => Some(2),
        _ => None,
    }
}

/// Where the opcodes of a 32-bit vector format start among those of VOP3.
pub(super) const fn long_base(format: Format) -> u32 {
    match format {
        Format::Vop2 => 0x100,
        Format::Vop1 => 0x180,
        _ => 0,
    }
}

/// Where one definition or operand is in an encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// An operand code: any register or constant that fits the field.
    Code(Field),
    Vgpr(Field),
    /// The number of an SGPR, less this many low bits.
    Tuple(Field, u32),
    Implied(Reg),
    Literal,
    /// The register of this definition.
    Definition(usize),
}

#[inline]
pub(super) fn definition_place(info: &Info, format: Format, index: usize) -> Place {
    let by_class = |field| match info.definitions[index].class {
        Class::Vgpr => Place::Vgpr(field),
        _ => Place::Code(field),
    };
    match (format, index) {
        (Format::Vop1, 1) => Place::Code(bits(8, 0)),
        (Format::Vopc, _) | (Format::Vop2, 1) => Place::Implied(Reg::VCC),
        (Format::Vop1 | Format::Vop2, _) => by_class(bits(24, 17)),
        (Format::Vop3, 1) => Place::Code(bits(14, 8)),
        (Format::Vop3 | Format::Vop3p | Format::Vinterp | Format::Ldsdir, _) => {
            by_class(bits(7, 0))
        }
        (Format::Smem, _) => Place::Code(bits(12, 6)),
        _ if format.has_descriptor() => Place::Vgpr(bits(47, 40)),
        _ if format.is_memory() => Place::Vgpr(bits(63, 56)),
        _ => Place::Code(bits(22, 16)),
    }
}

#[inline]
pub(super) fn operand_place(info: &Info, format: Format, index: usize) -> Place {
    let class = info.operands[index].class;
    let byte = |low| bits(low + 7, low);
    let at = index as u8;
    match (format, class) {
        _ if info.tied_operand() == Some(index) => Place::Definition(0),
        _ if info.has(Flags::SWAP) => Place::Definition(index),
        (_, Class::Literal) => Place::Literal,
        (_, Class::Vcc) | (Format::Vop2, Class::Sgpr) => Place::Implied(Reg::VCC),
        (Format::Vop3 | Format::Vop3p | Format::Vinterp, _) => {
            Place::Code(bits(40 + 9 * at, 32 + 9 * at))
        }
        (Format::Vop1 | Format::Vop2 | Format::Vopc, _) if index == 0 => Place::Code(bits(8, 0)),
        (Format::Vop1 | Format::Vop2 | Format::Vopc, _) => Place::Vgpr(byte(9)),
        (Format::Sopk, _) => Place::Code(bits(22, 16)),
        (Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopp, _) => Place::Code(byte(8 * at)),
        (Format::Smem, Class::Sgpr) => Place::Tuple(bits(5, 0), 1),
        (Format::Smem, _) => Place::Code(bits(63, 57)),
        // The one store with no address has only data.
        (Format::Ds, _) => Place::Vgpr(byte(32 + 8 * (at + u8::from(info.has(Flags::READS_M0))))),
        (Format::Exp, _) => Place::Vgpr(byte(32 + 8 * at)),
        (Format::Mimg, _) if info.operands[index].ty == Type::Place => Place::Vgpr(byte(32)),
        (Format::Mimg, _) if info.operands[index].ty == Type::B128 => Place::Tuple(bits(62, 58), 2),
        (_, Class::VgprOrOff) => Place::Vgpr(byte(32)),
        (_, Class::Vgpr) => Place::Vgpr(byte(40)),
        (_, Class::Sgpr) => Place::Tuple(bits(52, 48), 2),
        (_, Class::SgprOrOff) => Place::Code(bits(54, 48)),
        (_, Class::Scalar | Class::Any) => Place::Code(byte(56)),
    }
}

/// `v_permlane16` and its like keep two of their switches where others keep `opsel`.
pub(super) const PERMUTE_CONTROLS: [(Control, Field); 2] =
    [(Control::FETCH_INACTIVE, bit(11)), (Control::BOUND_CTRL, bit(12))];

/// Bits that ask for something that an instruction here cannot express: the global data share, a
/// short image descriptor, a warning of a low level of detail, or an export by rows.
pub(super) const fn reserved(format: Format) -> &'static [Field] {
    match format {
        Format::Ds => const { &[bit(17)] },
        Format::Mtbuf => const { &[bit(53)] },
        Format::Mimg => const { &[bit(15), bit(54)] },
        Format::Exp => const { &[bit(13)] },
        _ => &[],
    }
}
