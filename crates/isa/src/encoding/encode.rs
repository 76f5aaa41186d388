//! From instructions to words.

use super::dual;
use super::layout::{self, Place, dpp};
use crate::constant::{inline_code, literal_word};
use crate::{
    Bundle, Class, Control, Dpp, Flags, Format, ImageShape, Instruction, Modifiers, Operand,
    OutputScale, Reg, Target,
};

/// Whether a vector instruction takes its 32-bit encoding.
pub fn is_short(instruction: &Instruction) -> bool {
    let (info, modifiers) = (instruction.info(), instruction.modifiers);
    if !matches!(info.format, Format::Vop1 | Format::Vop2 | Format::Vopc) {
        return false;
    }
    let signs_fit = modifiers.neg | modifiers.abs == 0 || matches!(modifiers.dpp, Dpp::Rows { .. });
    let plain = signs_fit && modifiers.scale == OutputScale::None && !modifiers.has(Control::CLAMP);
    let fits = |place, ty: crate::Type, operand: Operand| match (place, operand) {
        (Place::Implied(reg), _) => operand == reg.into(),
        (_, Operand::Reg(reg)) if reg.is_vgpr() => {
            !ty.is_16_bit() || reg.number() < layout::HIGH_HALF
        }
        (Place::Vgpr(_), _) => false,
        _ => true,
    };
    let definition_fits = |(index, &reg): (usize, &Reg)| {
        let place = layout::definition_place(info, info.format, index);
        fits(place, info.definitions[index].ty, reg.into())
    };
    let operand_fits = |(index, &operand): (usize, &Operand)| {
        let place = layout::operand_place(info, info.format, index);
        fits(place, info.operands[index].ty, operand)
            && (modifiers.opsel >> index & 1 == 0 || operand.is_vgpr())
    };
    info.has(Flags::SHORT_ONLY)
        || (plain
            && !instruction.form.long
            && instruction.operands().iter().enumerate().all(operand_fits)
            && instruction.definitions().iter().enumerate().all(definition_fits))
}

/// Appends the words of a bundle, which must be valid on `target`.
pub fn encode(bundle: &Bundle, target: Target, words: &mut Vec<u32>) {
    let mut encoder = Encoder { target, extra: None };
    let (bits, count) = match &bundle.second {
        Some(second) => (dual::encode(&mut encoder, &bundle.first, second), 2),
        None => encoder.instruction(&bundle.first),
    };
    words.extend_from_slice(&[bits as u32, (bits >> 32) as u32][..count]);
    words.extend(encoder.extra);
}

pub(super) struct Encoder {
    target: Target,
    /// The literal, the DPP word, or the rest of an address list.
    extra: Option<u32>,
}

impl Encoder {
    fn instruction(&mut self, instruction: &Instruction) -> (u64, usize) {
        let (info, modifiers) = (instruction.info(), instruction.modifiers);
        let number = info.number(self.target.gpu().family).expect("the target has the opcode");
        let short = is_short(instruction);
        let (format, base) = match info.format {
            Format::Vop1 | Format::Vop2 | Format::Vopc if !short => {
                (Format::Vop3, layout::long_base(info.format))
            }
            format => (format, 0),
        };
        let frame = layout::frame(format);
        let mut bits = frame.mark.0.put(frame.mark.1) | frame.opcode.put(u32::from(number) + base);
        bits |= frame.offset.map_or(0, |field| field.put(modifiers.offset as u32));
        bits |= controls(frame.controls, modifiers) | format_bits(instruction, format);

        let half =
            |bit: u8| if short && modifiers.opsel & bit != 0 { layout::HIGH_HALF } else { 0 };
        for (index, &reg) in instruction.definitions().iter().enumerate() {
            let half = half(if index == 0 { Modifiers::DEFINITION_HIGH } else { 1 << index });
            bits |= register(layout::definition_place(info, format, index), reg, half);
        }
        for (index, &operand) in instruction.operands().iter().enumerate() {
            let place = layout::operand_place(info, format, index);
            bits |= match (operand, place) {
                (Operand::Reg(reg), Place::Code(field))
                    if index == 0 && modifiers.dpp != Dpp::None =>
                {
                    field.put(self.dpp(modifiers, reg.number() | half(1), short))
                }
                (Operand::Reg(reg), _) => register(place, reg, half(1 << index)),
                (Operand::List(list), _) => {
                    let number = |index| list.run(index, 0).0.number() << (8 * (index - 1));
                    self.extra = Some((1..list.count()).map(number).sum());
                    register(place, list.run(0, 0).0, 0) | layout::IMAGE_HAS_LIST.put(true)
                }
                (Operand::Off, Place::Code(_)) => register(place, Reg::NULL, 0),
                (Operand::Off, _) => 0,
                (Operand::Constant(_), Place::Code(field)) => {
                    field.put(self.code(instruction, index))
                }
                (Operand::Constant(_), _) => {
                    self.code(instruction, index);
                    0
                }
            };
        }
        (bits, frame.words)
    }

    /// The code of an operand. A constant that is not inline becomes the literal.
    pub fn code(&mut self, instruction: &Instruction, index: usize) -> u32 {
        let value = match instruction.operands[index] {
            Operand::Constant(value) => value,
            other => return other.reg().unwrap_or(Reg::NULL).index() as u32,
        };
        let ty = instruction.operand_type(index, self.target);
        let forced = instruction.form.literals >> index & 1 != 0
            || instruction.info().operands[index].class == Class::Literal;
        inline_code(value, ty).filter(|_| !forced).unwrap_or_else(|| {
            let word = literal_word(value, ty).expect("a constant fits a literal");
            assert_eq!(*self.extra.get_or_insert(word), word, "an instruction has one literal");
            layout::LITERAL_CODE
        })
    }

    /// Makes the DPP word, and gives the code that stands in for the first operand.
    fn dpp(&mut self, modifiers: Modifiers, source: u32, short: bool) -> u32 {
        let fetches = modifiers.has(Control::FETCH_INACTIVE);
        let (word, code) = match modifiers.dpp {
            Dpp::Rows { pattern, row_mask, bank_mask } => {
                let signs = |index: usize| {
                    dpp::NEG[index].put(modifiers.neg >> index)
                        | dpp::ABS[index].put(modifiers.abs >> index)
                };
                let word = dpp::PATTERN.put(layout::pattern_code(pattern))
                    | dpp::ROW_MASK.put(row_mask)
                    | dpp::BANK_MASK.put(bank_mask)
                    | dpp::FETCH_INACTIVE.put(fetches)
                    | dpp::BOUND_CTRL.put(modifiers.has(Control::BOUND_CTRL))
                    | if short { signs(0) | signs(1) } else { 0 };
                (word, layout::DPP16_CODE)
            }
            Dpp::Octets([low, middle, high]) => {
                let lanes = u32::from_le_bytes([low, middle, high, 0]);
                (dpp::OCTETS.put(lanes), layout::DPP8_CODE + u32::from(fetches))
            }
            Dpp::None => unreachable!("the instruction has DPP"),
        };
        self.extra = Some((word | dpp::SOURCE.put(source)) as u32);
        code
    }
}

fn register(place: Place, reg: Reg, half: u32) -> u64 {
    match place {
        Place::Code(field) => field.put(reg.index() as u32 | half),
        Place::Vgpr(field) => field.put(reg.number() | half),
        Place::Tuple(field, dropped) => field.put(reg.number() >> dropped),
        Place::Implied(_) | Place::Literal | Place::Definition(_) => 0,
    }
}

fn controls(fields: &[(Control, layout::Field)], modifiers: Modifiers) -> u64 {
    fields.iter().map(|&(control, field)| field.put(modifiers.has(control))).sum()
}

/// The fields that only one format has.
fn format_bits(instruction: &Instruction, format: Format) -> u64 {
    let (info, modifiers) = (instruction.info(), instruction.modifiers);
    let signs = layout::NEG.put(modifiers.neg) | layout::ABS.put(modifiers.abs);
    let segment = layout::SEGMENT.put(layout::segment(format).unwrap_or(0));
    match format {
        Format::Vop3 if info.has(Flags::PERMUTE) => controls(&layout::PERMUTE_CONTROLS, modifiers),
        Format::Vop3 => {
            let exec = if info.has(Flags::WRITES_EXEC) { Reg::EXEC.index() as u64 } else { 0 };
            let opsel = layout::OPSEL.put(modifiers.opsel);
            signs | exec | opsel | layout::SCALE.put(modifiers.scale as u8)
        }
        Format::Vop3p => {
            // LLVM sets the bit of a third operand that is not there.
            let third = modifiers.opsel_hi >> 2 | u8::from(info.operands.len() < 3);
            signs
                | layout::PACKED_OPSEL.put(modifiers.opsel)
                | layout::OPSEL_HI[0].put(modifiers.opsel_hi)
                | layout::OPSEL_HI[1].put(third)
        }
        Format::Sop1 if info.has(Flags::MESSAGE) => layout::MESSAGE.put(modifiers.immediate()),
        Format::Vinterp => layout::NEG.put(modifiers.neg) | layout::OPSEL.put(modifiers.opsel),
        Format::Exp => {
            let enabled = |at: usize| u8::from(instruction.operands[at] != Operand::Off) << at;
            layout::EXPORT_CHANNELS.put((0..4).map(enabled).sum::<u8>())
        }
        Format::Mimg => {
            let ImageShape { kind, components } = ImageShape::unpack(modifiers.immediate());
            layout::IMAGE_KIND.put(kind as u8) | layout::IMAGE_COMPONENTS.put(components)
        }
        Format::Mtbuf => layout::BUFFER_FORMAT.put(modifiers.format),
        Format::Flat => register(Place::Code(layout::bits(54, 48)), Reg::NULL, 0),
        Format::Scratch => {
            segment | layout::SCRATCH_HAS_VGPR.put(instruction.operands[0] != Operand::Off)
        }
        _ => segment,
    }
}
