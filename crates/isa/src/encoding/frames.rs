//! The bit layout of each format in each family.

use super::layout::{Field, NONE, bit, bits};
use crate::Family::{self, *};
use crate::{Control as C, Flags, Format, Info, Opcode};

/// What is common to the instructions of a format. A field that it lacks has no bits.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub format: Format,
    /// The bits of the first word that mark the format, and their value.
    pub mark: (u32, u32),
    /// The low and the high bits of the number.
    pub opcode: [Field; 2],
    pub words: usize,
    pub offset: Field,
    pub controls: &'static [(C, Field)],
    /// Bits that ask for what an instruction here cannot express: the global data share, a load
    /// into LDS, a short image descriptor, a warning of a low level of detail, an export by rows.
    pub reserved: u128,
    pub result: Field,
    pub address: Field,
    pub data: Field,
    /// A descriptor and a sampler, whose numbers lack `dropped` low bits.
    pub tuples: [Field; 2],
    pub dropped: u32,
    /// A scalar offset or base.
    pub scalar: Field,
    /// A typed buffer's format, an image's dimensions, or whether scratch has a VGPR address.
    pub kind: Field,
    /// An image's components.
    pub components: Field,
    /// How many further words an image's address list takes.
    pub list_words: Field,
    /// Says that an image instruction's descriptor has four dwords.
    pub short_descriptor: Field,
    /// Or else, where that list goes on within the instruction.
    pub list: &'static [Field],
}

/// A frame whose mark is its top bits, from `low` up.
const fn marked(format: Format, low: u32, mark: u32, opcode: Field, words: usize) -> Frame {
    Frame {
        format,
        mark: (u32::MAX << low, mark << low),
        opcode: [opcode, NONE],
        words,
        offset: NONE,
        controls: &[],
        reserved: 0,
        result: NONE,
        address: NONE,
        data: NONE,
        tuples: [NONE; 2],
        dropped: 0,
        scalar: NONE,
        kind: NONE,
        components: NONE,
        list_words: NONE,
        short_descriptor: NONE,
        list: &[],
    }
}

impl Frame {
    const fn also_marked(mut self, field: Field, value: u32) -> Self {
        self.mark.0 |= field.put_bits(u32::MAX) as u32;
        self.mark.1 |= field.put_bits(value) as u32;
        self
    }

    const fn with_offset(self, offset: Field) -> Self {
        Self { offset, ..self }
    }
}

/// The switches of an instruction, each with its bit.
macro_rules! at {
    ($($control:ident $bit:literal),*) => { const { &[$((C::$control, bit($bit))),*] } };
}

const fn scalar(format: Format) -> Frame {
    match format {
        Format::Sop1 => marked(format, 23, 0b1_0111_1101, bits(15, 8), 1),
        Format::Sopc => marked(format, 23, 0b1_0111_1110, bits(22, 16), 1),
        Format::Sopp => marked(format, 23, 0b1_0111_1111, bits(22, 16), 1).with_offset(bits(15, 0)),
        Format::Sopk => marked(format, 28, 0b1011, bits(27, 23), 1).with_offset(bits(15, 0)),
        _ => marked(format, 30, 0b10, bits(29, 23), 1),
    }
}

const fn vector(family: Family, format: Format) -> Frame {
    let is_gcn = matches!(family, Gfx8 | Gfx9);
    let frame = match format {
        Format::Vop1 => return marked(format, 25, 0b011_1111, bits(16, 9), 1),
        Format::Vopc => return marked(format, 25, 0b011_1110, bits(24, 17), 1),
        Format::Vop2 => return marked(format, 31, 0, bits(30, 25), 1),
        Format::Vintrp => {
            let mark = if is_gcn { 0b11_0101 } else { 0b11_0010 };
            return marked(format, 26, mark, bits(17, 16), 1).with_offset(bits(15, 8));
        }
        Format::Vop3 if is_gcn => marked(format, 26, 0b11_0100, bits(25, 16), 2),
        Format::Vop3 => marked(format, 26, 0b11_0101, bits(25, 16), 2),
        Format::Vop3p if is_gcn => marked(format, 23, 0b1_1010_0111, bits(22, 16), 2),
        Format::Vop3p => marked(format, 24, 0b1100_1100, bits(22, 16), 2),
        _ => marked(format, 24, 0b1100_1101, bits(22, 16), 2).with_offset(bits(10, 8)),
    };
    Frame { controls: at![CLAMP 15], ..frame }
}

const fn export(family: Family) -> Frame {
    let mark = if matches!(family, Gfx8 | Gfx9) { 0b11_0001 } else { 0b11_1110 };
    let frame = marked(Format::Exp, 26, mark, NONE, 2).with_offset(bits(9, 4));
    match family {
        Gfx11 | Gfx12 => Frame { controls: at![DONE 11], reserved: 1 << 13, ..frame },
        _ => Frame { controls: at![COMPRESSED 10, DONE 11, VALID_MASK 12], ..frame },
    }
}

const fn scalar_memory(family: Family) -> Frame {
    let (mark, opcode, offset, controls): (_, _, _, &[_]) = match family {
        Gfx8 => (0b11_0000, bits(25, 18), bits(51, 32), at![GLC 16]),
        Gfx9 => (0b11_0000, bits(25, 18), bits(52, 32), at![GLC 16]),
        Gfx10 => (0b11_1101, bits(25, 18), bits(52, 32), at![GLC 16, DLC 14]),
        Gfx11 => (0b11_1101, bits(25, 18), bits(52, 32), at![GLC 14, DLC 13]),
        Gfx12 => {
            let controls = at![SCOPE_ENGINE 21, SCOPE_DEVICE 22, GLC 23, SLC 24];
            (0b11_1101, bits(18, 13), bits(55, 32), controls)
        }
    };
    Frame { offset, controls, scalar: bits(63, 57), ..marked(Format::Smem, 26, mark, opcode, 2) }
}

const fn lds(family: Family) -> Frame {
    let low = if matches!(family, Gfx8 | Gfx9) { 17 } else { 18 };
    let frame = marked(Format::Ds, 26, 0b11_0110, bits(low + 7, low), 2);
    Frame { offset: bits(15, 0), reserved: 1 << (low - 1), result: bits(63, 56), ..frame }
}

/// Where buffers and images keep their registers.
const fn described(family: Family, frame: Frame) -> Frame {
    let (data, address, descriptor, dropped) = match family {
        Gfx12 => (bits(39, 32), bits(71, 64), bits(49, 41), 0),
        _ => (bits(47, 40), bits(39, 32), bits(52, 48), 2),
    };
    Frame { result: data, data, address, tuples: [descriptor, NONE], dropped, ..frame }
}

const fn buffer(family: Family, format: Format) -> Frame {
    let is_typed = matches!(format, Format::Mtbuf);
    if let Gfx12 = family {
        let opcode = if is_typed { bits(17, 14) } else { bits(20, 14) };
        let frame = marked(format, 26, 0b11_0001, opcode, 3).also_marked(bit(21), is_typed as u32);
        return Frame {
            offset: bits(95, 72),
            controls: at![
                TFE 22, SCOPE_ENGINE 50, SCOPE_DEVICE 51, GLC 52, SLC 53, DLC 54, OFFEN 62, IDXEN 63
            ],
            scalar: bits(6, 0),
            kind: bits(61, 55),
            ..described(family, frame)
        };
    }
    let controls: &[_] = match family {
        Gfx8 | Gfx9 if is_typed => at![OFFEN 12, IDXEN 13, GLC 14, SLC 54, TFE 55],
        Gfx8 | Gfx9 => at![OFFEN 12, IDXEN 13, GLC 14, SLC 17, TFE 55],
        Gfx10 => at![OFFEN 12, IDXEN 13, GLC 14, DLC 15, SLC 54, TFE 55],
        _ => at![SLC 12, DLC 13, GLC 14, TFE 53, OFFEN 54, IDXEN 55],
    };
    let (opcode, kind, reserved) = match (family, is_typed) {
        (Gfx11, true) => ([bits(18, 15), NONE], bits(25, 19), 1 << 53),
        (Gfx10, true) => ([bits(18, 16), bit(53)], bits(25, 19), 1 << 55),
        (_, true) => ([bits(18, 15), NONE], bits(25, 19), 1 << 55),
        (Gfx11, false) => ([bits(25, 18), NONE], NONE, 0),
        (_, false) => ([bits(25, 18), NONE], NONE, 1 << 16),
    };
    let frame = marked(format, 26, if is_typed { 0b11_1010 } else { 0b11_1000 }, NONE, 2);
    let (offset, scalar) = (bits(11, 0), bits(63, 56));
    Frame { opcode, offset, controls, reserved, scalar, kind, ..described(family, frame) }
}

const fn flat(family: Family, format: Format) -> Frame {
    let segment = match format {
        Format::Flat => 0,
        Format::Scratch => 1,
        _ => 2,
    };
    let frame = Frame {
        result: bits(63, 56),
        address: bits(39, 32),
        data: bits(47, 40),
        scalar: bits(54, 48),
        ..marked(format, 26, 0b11_0111, bits(24, 18), 2)
    };
    let (segment_field, frame) = match family {
        Gfx8 => (bits(15, 14), Frame { controls: at![GLC 16, SLC 17], ..frame }),
        Gfx9 | Gfx10 => {
            let (offset, controls): (_, &[_]) = match family {
                Gfx9 => (bits(12, 0), at![GLC 16, SLC 17]),
                _ => (bits(11, 0), at![DLC 12, GLC 16, SLC 17]),
            };
            (bits(15, 14), Frame { offset, controls, reserved: 1 << 13, ..frame })
        }
        Gfx11 => {
            let controls = at![DLC 13, GLC 14, SLC 15];
            (bits(17, 16), Frame { offset: bits(12, 0), controls, kind: bit(55), ..frame })
        }
        Gfx12 => {
            let frame = Frame {
                offset: bits(95, 72),
                controls: at![SCOPE_ENGINE 50, SCOPE_DEVICE 51, GLC 52, SLC 53, DLC 54],
                result: bits(39, 32),
                address: bits(71, 64),
                data: bits(62, 55),
                scalar: bits(6, 0),
                kind: bit(49),
                ..marked(format, 26, 0b11_1011, bits(21, 14), 3)
            };
            (bits(25, 24), frame)
        }
    };
    frame.also_marked(segment_field, segment)
}

const fn image(family: Family, samples: bool) -> Frame {
    let mut frame = described(family, marked(Format::Mimg, 26, 0b11_1100, bits(24, 18), 2));
    (frame.components, frame.tuples[1]) = (bits(11, 8), bits(57, 53));
    match family {
        Gfx8 => Frame {
            controls: at![UNORM 12, GLC 13, TFE 16, SLC 25],
            reserved: 1 << 15 | 1 << 17 | 1 << 63,
            kind: bit(14),
            ..frame
        },
        Gfx9 => Frame {
            controls: at![UNORM 12, GLC 13, A16 15, TFE 16, SLC 25, D16 63],
            reserved: 1 << 17,
            kind: bit(14),
            ..frame
        },
        Gfx10 => Frame {
            opcode: [bits(24, 18), bit(0)],
            controls: at![DLC 7, UNORM 12, GLC 13, TFE 16, SLC 25, A16 62, D16 63],
            reserved: 1 << 17,
            short_descriptor: bit(15),
            kind: bits(5, 3),
            list_words: bits(2, 1),
            ..frame
        },
        Gfx11 => Frame {
            opcode: [bits(25, 18), NONE],
            controls: at![UNORM 7, SLC 12, DLC 13, GLC 14, A16 16, D16 17, TFE 53],
            reserved: 1 << 54,
            short_descriptor: bit(15),
            tuples: [frame.tuples[0], bits(62, 58)],
            kind: bits(4, 2),
            list_words: bit(0),
            ..frame
        },
        Gfx12 => long_image(samples),
    }
}

/// gfx12 has one layout for the sampler's instructions, and one for the others.
const fn long_image(samples: bool) -> Frame {
    const LIST: [Field; 4] = [bits(79, 72), bits(87, 80), bits(95, 88), bits(63, 56)];
    let mark = if samples { 0b11_1001 } else { 0b11_0100 };
    let frame = Frame {
        kind: bits(2, 0),
        components: bits(25, 22),
        ..described(Gfx12, marked(Format::Mimg, 26, mark, bits(21, 14), 3))
    };
    match samples {
        true => Frame {
            controls: at![
                TFE 3, D16 5, A16 6, UNORM 13, SCOPE_ENGINE 50, SCOPE_DEVICE 51, GLC 52, SLC 53,
                DLC 54
            ],
            reserved: 1 << 4 | 1 << 40,
            tuples: [frame.tuples[0], bits(63, 55)],
            list: const { LIST.split_at(3).0 },
            ..frame
        },
        false => Frame {
            controls: at![
                D16 5, A16 6, SCOPE_ENGINE 50, SCOPE_DEVICE 51, GLC 52, SLC 53, DLC 54, TFE 55
            ],
            short_descriptor: bit(4),
            list: &LIST,
            ..frame
        },
    }
}

/// The formats in their own order, and then the sampler's.
const COUNT: usize = Format::COUNT + 1;

const fn frames(family: Family) -> [Frame; COUNT] {
    use Format::*;
    let parameter = marked(Ldsdir, 24, 0b1100_1110, bits(21, 20), 1).with_offset(bits(19, 8));
    [
        scalar(Sop1),
        scalar(Sop2),
        scalar(Sopk),
        scalar(Sopc),
        scalar(Sopp),
        scalar_memory(family),
        vector(family, Vop1),
        vector(family, Vop2),
        vector(family, Vopc),
        vector(family, Vop3),
        vector(family, Vop3p),
        vector(family, Vintrp),
        vector(family, Vinterp),
        parameter,
        export(family),
        lds(family),
        buffer(family, Mubuf),
        buffer(family, Mtbuf),
        image(family, false),
        flat(family, Flat),
        flat(family, Global),
        flat(family, Scratch),
        image(family, true),
    ]
}

static FRAMES: [[Frame; COUNT]; Family::COUNT] =
    [frames(Gfx8), frames(Gfx9), frames(Gfx10), frames(Gfx11), frames(Gfx12)];

/// The frame of an opcode that is encoded in `format`.
#[inline]
pub(super) fn frame(family: Family, format: Format, info: &Info) -> &'static Frame {
    let samples = info.flags.intersects(Flags::SAMPLER | Flags::GATHER);
    &FRAMES[family as usize][if samples { Format::COUNT } else { format as usize }]
}

/// The frames that some opcode of the family has, those with the longest marks first.
pub(super) fn in_use(family: Family) -> Vec<&'static Frame> {
    let is_used = |frame: &&Frame| {
        let mut present = Opcode::ALL.iter().filter(|each| each.info().number(family).is_some());
        present.any(|opcode| opcode.format() == frame.format)
    };
    let mut frames: Vec<_> = FRAMES[family as usize].iter().filter(is_used).collect();
    frames.sort_by_key(|frame| frame.mark.0.count_zeros());
    frames
}
