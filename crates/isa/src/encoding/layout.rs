//! Where each operand and modifier lies. An instruction's words are taken as one number.

use super::frames::Frame;
use crate::{Class, Control, DppPattern, Family, Flags, Format, Info, Opcode, Reg, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Field {
    shift: u8,
    pub bits: u8,
}

/// Takes nothing, and gives zero.
pub(super) const NONE: Field = Field { shift: 0, bits: 0 };

/// Bits `high` down to `low`.
pub(super) const fn bits(high: u8, low: u8) -> Field {
    Field { shift: low, bits: high - low + 1 }
}

pub(super) const fn bit(at: u8) -> Field {
    bits(at, at)
}

impl Field {
    #[inline]
    pub const fn put_bits(self, value: u32) -> u128 {
        ((value & ((1 << self.bits) - 1)) as u128) << self.shift
    }

    #[inline]
    pub fn put(self, value: impl Into<u32>) -> u128 {
        self.put_bits(value.into())
    }

    #[inline]
    pub fn get(self, words: u128) -> u32 {
        (words >> self.shift) as u32 & ((1 << self.bits) - 1)
    }

    pub fn get_signed(self, words: u128) -> i32 {
        let unused = 32 - u32::from(self.bits);
        (self.get(words).unbounded_shl(unused) as i32).unbounded_shr(unused)
    }
}

/// On GCN: a scalar load's offset field holds a constant rather than an SGPR, and it has both.
pub(super) const SCALAR_HAS_CONSTANT: Field = bit(17);
pub(super) const SCALAR_HAS_BOTH: Field = bit(14);
/// Stands for no scalar address where there is no null register. Beside that register, it stands
/// for no address at all.
pub(super) const NO_SCALAR_ADDRESS: u32 = 0x7f;
pub(super) const PARAMETER_OVERTAKES: Field = bit(23);
pub(super) const PARAMETER_SELECT: Field = bits(7, 0);
/// A 64-bit interpolation has these in place of a first operand: attribute, channel and half.
pub(super) const LONG_PARAMETER: [Field; 3] = [bits(37, 32), bits(39, 38), bit(40)];
pub(super) const EXPORT_CHANNELS: Field = bits(3, 0);
pub(super) const MESSAGE: Field = bits(7, 0);
pub(super) const ABS: Field = bits(10, 8);
pub(super) const OPSEL: Field = bits(14, 11);
pub(super) const PACKED_OPSEL: Field = bits(13, 11);
pub(super) const OPSEL_HI: [Field; 2] = [bits(60, 59), bit(14)];
pub(super) const SCALE: Field = bits(60, 59);
pub(super) const NEG: Field = bits(63, 61);

pub(super) const LITERAL_CODE: u32 = 255;
pub(super) const SDWA_CODE: u32 = 249;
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

/// The fields of an SDWA word.
pub(super) mod sdwa {
    use super::{Field, bit, bits};

    pub const SOURCE: Field = bits(7, 0);
    pub const RESULT: Field = bits(10, 8);
    pub const REST: Field = bits(12, 11);
    pub const CLAMP: Field = bit(13);
    pub const SCALE: Field = bits(15, 14);
    /// A comparison has these in place of the last four.
    pub const MASK: Field = bits(14, 8);
    pub const HAS_MASK: Field = bit(15);
    pub const PIECES: [Field; 2] = [bits(18, 16), bits(26, 24)];
    pub const SIGNED: [Field; 2] = [bit(19), bit(27)];
    pub const NEG: [Field; 2] = [bit(20), bit(28)];
    pub const ABS: [Field; 2] = [bit(21), bit(29)];
    pub const SCALAR: [Field; 2] = [bit(23), bit(31)];
}

/// Turns a register's index into its code, or back: M0 and null traded places in gfx11.
#[inline]
pub(super) fn renumbered(index: u32, family: Family) -> u32 {
    index ^ u32::from(family < Family::Gfx11 && index & !1 == Reg::NULL.index() as u32)
}

/// Whether assembly text and the encoding have the two data operands in the other order.
#[inline]
pub(crate) fn compares_first(opcode: Opcode, family: Family) -> bool {
    family < Family::Gfx11 && opcode.format() == Format::Ds && opcode.name().starts_with("ds_cmp")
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
        DppPattern::WaveShl => (0x130, 0),
        DppPattern::WaveRol => (0x130, 4),
        DppPattern::WaveShr => (0x130, 8),
        DppPattern::WaveRor => (0x130, 12),
        DppPattern::RowBcast15 => (0x140, 2),
        DppPattern::RowBcast31 => (0x140, 3),
    };
    base + u32::from(low)
}

pub(super) fn pattern_of(code: u32) -> Option<DppPattern> {
    use DppPattern::*;
    let low = code as u8 % 16;
    let [left, right, rotate] = [RowShl(low), RowShr(low), RowRor(low)];
    [QuadPerm(code as u8), left, right, rotate, RowMirror, RowHalfMirror]
        .into_iter()
        .chain([RowShare(low), RowXmask(low), WaveShl, WaveRol, WaveShr, WaveRor])
        .chain([RowBcast15, RowBcast31])
        .find(|&pattern| pattern_code(pattern) == code)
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
pub(super) fn definition_place(info: &Info, frame: &Frame, index: usize) -> Place {
    let by_class = |field| match info.definitions[index].class {
        Class::Vgpr => Place::Vgpr(field),
        _ => Place::Code(field),
    };
    match (frame.format, index) {
        (Format::Vop1, 1) => Place::Code(bits(8, 0)),
        (Format::Vopc, _) | (Format::Vop2, 1) => Place::Implied(Reg::VCC),
        (Format::Vop1 | Format::Vop2, _) => by_class(bits(24, 17)),
        (Format::Vop3, 1) => Place::Code(bits(14, 8)),
        (Format::Vop3 | Format::Vop3p | Format::Vinterp | Format::Ldsdir, _) => {
            by_class(bits(7, 0))
        }
        (Format::Vintrp, _) => Place::Vgpr(bits(25, 18)),
        (Format::Smem, _) => Place::Code(bits(12, 6)),
        (format, _) if format.is_memory() => Place::Vgpr(frame.result),
        _ => Place::Code(bits(22, 16)),
    }
}

#[inline]
pub(super) fn operand_place(info: &Info, frame: &Frame, index: usize) -> Place {
    let slot = info.operands[index];
    let byte = |low| bits(low + 7, low);
    let at = index as u8;
    match (frame.format, slot.class) {
        _ if info.tied_operand() == Some(index) => Place::Definition(0),
        _ if info.has(Flags::SWAP) => Place::Definition(index),
        (_, Class::Literal) => Place::Literal,
        (_, Class::Vcc) | (Format::Vop2, Class::Sgpr) => Place::Implied(Reg::VCC),
        (Format::Vop3 | Format::Vop3p | Format::Vinterp, _) => {
            let at = at + u8::from(info.format == Format::Vintrp);
            Place::Code(bits(40 + 9 * at, 32 + 9 * at))
        }
        (Format::Vop1 | Format::Vop2 | Format::Vopc, _) if index == 0 => Place::Code(bits(8, 0)),
        (Format::Vop1 | Format::Vop2 | Format::Vopc, _) => Place::Vgpr(byte(9)),
        (Format::Vintrp, _) => Place::Vgpr(byte(0)),
        (Format::Sopk, _) => Place::Code(bits(22, 16)),
        (Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopp, _) => {
            Place::Code(byte(8 * at.min(1)))
        }
        (Format::Smem, Class::Sgpr) => Place::Tuple(bits(5, 0), 1),
        // The one store with no address has only data.
        (Format::Ds, _) => Place::Vgpr(byte(32 + 8 * (at + u8::from(info.has(Flags::READS_M0))))),
        (Format::Exp, _) => Place::Vgpr(byte(32 + 8 * at)),
        _ if slot.ty == Type::Place => Place::Vgpr(frame.address),
        (_, Class::VgprOrOff) => Place::Vgpr(frame.address),
        (_, Class::Vgpr) => Place::Vgpr(frame.data),
        (format, Class::Sgpr) => {
            let is_sampler =
                format == Format::Mimg && slot.ty == Type::B128 && !info.has(Flags::RAY);
            Place::Tuple(frame.tuples[usize::from(is_sampler)], frame.dropped)
        }
        (_, Class::SgprOrOff | Class::Scalar | Class::Any) => Place::Code(frame.scalar),
    }
}

/// `v_permlane16` and its like keep two of their switches where others keep `opsel`.
pub(super) const PERMUTE_CONTROLS: [(Control, Field); 2] =
    [(Control::FETCH_INACTIVE, bit(11)), (Control::BOUND_CTRL, bit(12))];
