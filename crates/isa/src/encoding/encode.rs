//! From instructions to words.

use smallvec::SmallVec;

use super::dual;
use super::frames::{self, Frame};
use super::layout::{self, Place, dpp, sdwa};
use crate::constant::{inline_code, literal_word};
use crate::{
    Bundle, Class, Control, Dpp, Family, Feature, Flags, Format, ImageShape, Instruction,
    Modifiers, Operand, OutputScale, ParameterLoad, Reg, SubDword, Target, Type, image,
};

/// Whether a vector instruction takes its 32-bit encoding, perhaps with a word of DPP or SDWA.
pub fn is_short(instruction: &Instruction, target: Target) -> bool {
    let (info, modifiers) = (instruction.info(), instruction.modifiers);
    let format = target.format(instruction.opcode);
    if !format.is_short_valu() {
        return false;
    }
    let frame = frames::frame(target.gpu().family, format, info);
    let signs_fit = modifiers.neg | modifiers.abs == 0 || matches!(modifiers.dpp, Dpp::Rows { .. });
    let plain = signs_fit && modifiers.scale == OutputScale::None && !modifiers.has(Control::CLAMP);
    let fits = |place, ty: Type, operand: Operand| match (place, operand) {
        (Place::Implied(reg), _) => operand == reg.into(),
        (_, Operand::Reg(reg)) if reg.is_vgpr() => {
            !ty.is_16_bit() || reg.number() < layout::HIGH_HALF || !target.has(Feature::TRUE16)
        }
        (Place::Vgpr(_), _) => false,
        _ => true,
    };
    let definition_fits = |(index, &reg): (usize, &Reg)| {
        fits(layout::definition_place(info, frame, index), info.definitions[index].ty, reg.into())
    };
    let operand_fits = |(index, &operand): (usize, &Operand)| {
        fits(layout::operand_place(info, frame, index), info.operands[index].ty, operand)
            && (modifiers.opsel >> index & 1 == 0 || operand.is_vgpr())
    };
    info.has(Flags::SHORT_ONLY)
        || modifiers.has(Control::SDWA)
        || (plain
            && !instruction.form.long
            && instruction.operands().iter().enumerate().all(operand_fits)
            && instruction.definitions().iter().enumerate().all(definition_fits))
}

/// The switches that the encoding of an instruction has room for.
pub(crate) fn switches(instruction: &Instruction, target: Target) -> Control {
    let (info, format) = (instruction.info(), target.format(instruction.opcode));
    let own = frames::frame(target.gpu().family, format, info).controls.iter().map(|row| row.0);
    let lanes = match instruction.modifiers.dpp {
        Dpp::Octets(_) => Control::FETCH_INACTIVE,
        Dpp::None if format != Format::Vop3 || !info.has(Flags::PERMUTE) => Control::empty(),
        _ => Control::FETCH_INACTIVE | Control::BOUND_CTRL,
    };
    let longer =
        if format.is_short_valu() { Control::CLAMP | Control::SDWA } else { Control::empty() };
    own.collect::<Control>() | lanes | longer
}

/// Appends the words of a bundle, which must be valid on `target`.
pub fn encode(bundle: &Bundle, target: Target, words: &mut Vec<u32>) {
    let mut encoder = Encoder { target, family: target.gpu().family, extra: None };
    let (bits, count) = match &bundle.second {
        Some(second) => (dual::encode(&mut encoder, &bundle.first, second), 2),
        None => encoder.instruction(&bundle.first),
    };
    words.extend((0..count).map(|index| (bits >> (32 * index)) as u32));
    match bundle.first.opcode.format() {
        Format::Mimg => encoder.list_words(&bundle.first, words),
        _ => words.extend(encoder.extra),
    }
}

pub(super) struct Encoder {
    target: Target,
    pub family: Family,
    /// The literal, or the word of DPP or SDWA.
    extra: Option<u32>,
}

impl Encoder {
    fn instruction(&mut self, instruction: &Instruction) -> (u128, usize) {
        let (info, modifiers) = (instruction.info(), instruction.modifiers);
        let number = info.number(self.family).expect("the target has the opcode");
        let short = is_short(instruction, self.target);
        let format = match info.format_in(self.family) {
            format if format.is_short_valu() && !short => Format::Vop3,
            format => format,
        };
        let frame = frames::frame(self.family, format, info);
        let number = u32::from(number - format.long_base(self.family));
        let mut bits = u128::from(frame.mark.1)
            | frame.opcode[0].put(number)
            | frame.opcode[1].put(number >> frame.opcode[0].bits)
            | frame.offset.put(modifiers.offset as u32)
            | controls(frame.controls, modifiers)
            | self.format_bits(instruction, frame);

        let half =
            |bit: u8| if short && modifiers.opsel & bit != 0 { layout::HIGH_HALF } else { 0 };
        for (index, &reg) in instruction.definitions().iter().enumerate() {
            let half = half(if index == 0 { Modifiers::DEFINITION_HIGH } else { 1 << index });
            bits |= self.register(layout::definition_place(info, frame, index), reg, half);
        }
        let is_turned = layout::compares_first(instruction.opcode, self.family);
        for (index, &operand) in instruction.operands().iter().enumerate() {
            let position = if is_turned && index > 0 { 3 - index } else { index };
            let place = layout::operand_place(info, frame, position);
            bits |= match (operand, place) {
                (_, Place::Code(field)) if let Some(parts) = modifiers.sub_dword() => {
                    field.put(self.sdwa(instruction, parts))
                }
                (Operand::Reg(reg), Place::Code(field))
                    if index == 0 && modifiers.dpp != Dpp::None =>
                {
                    field.put(self.dpp(modifiers, reg.number() | half(1), short))
                }
                (_, Place::Code(_)) if info.operands[index].class == Class::SgprOrOff => {
                    self.scalar_address(instruction, operand, frame)
                }
                _ if info.operands[index].ty == Type::Place => {
                    self.address(instruction, index, frame)
                }
                (Operand::Reg(reg), _) => self.register(place, reg, half(1 << index)),
                (Operand::Off | Operand::List(_), _) => 0,
                (Operand::Constant(_), Place::Code(field) | Place::Vgpr(field)) => {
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

    fn register_code(&self, reg: Reg) -> u32 {
        layout::renumbered(reg.index() as u32, self.family)
    }

    fn register(&self, place: Place, reg: Reg, half: u32) -> u128 {
        match place {
            Place::Code(field) | Place::Vgpr(field) => field.put(self.register_code(reg) | half),
            Place::Tuple(field, dropped) => field.put(reg.number() >> dropped),
            Place::Implied(_) | Place::Literal | Place::Definition(_) => 0,
        }
    }

    /// The scalar part of an address, which may be off.
    fn scalar_address(&self, instruction: &Instruction, operand: Operand, frame: &Frame) -> u128 {
        let code = self.register_code(operand.reg().unwrap_or(Reg::NULL));
        let (is_off, has_null) = (operand == Operand::Off, self.family >= Family::Gfx10);
        let has_no_address = frame.format == Format::Scratch
            && frame.kind.bits == 0
            && instruction.operands[0] == Operand::Off;
        match frame.format {
            Format::Smem if has_null => frame.scalar.put(code),
            Format::Smem if is_off => layout::SCALAR_HAS_CONSTANT.put(true),
            Format::Smem if instruction.modifiers.offset == 0 => frame.offset.put(code),
            Format::Smem => {
                layout::SCALAR_HAS_CONSTANT.put(true)
                    | layout::SCALAR_HAS_BOTH.put(true)
                    | frame.scalar.put(code)
            }
            _ if is_off && (!has_null || has_no_address) => {
                frame.scalar.put(layout::NO_SCALAR_ADDRESS)
            }
            _ => frame.scalar.put(code),
        }
    }

    /// An image's address, as far as it lies within the frame.
    fn address(&self, instruction: &Instruction, index: usize, frame: &Frame) -> u128 {
        let operand = instruction.operands[index];
        let number = |dword| operand.dword(dword).expect("an address is in VGPRs").number();
        let starts = self.list_starts(instruction, index);
        let rest = match (operand, frame.list) {
            (Operand::List(_), []) => frame.list_words.put((starts.len() as u32 - 1).div_ceil(4)),
            (_, fields) => {
                fields.iter().zip(&starts[1..]).map(|(field, &at)| field.put(number(at))).sum()
            }
        };
        frame.address.put(number(0)) | rest
    }

    fn list_starts(&self, instruction: &Instruction, index: usize) -> SmallVec<[u32; 16]> {
        let dwords = instruction.operand_type(index, self.target).dwords();
        image::list_starts(instruction.opcode, dwords, self.target)
    }

    /// Appends the part of an address list that follows the frame.
    fn list_words(&self, instruction: &Instruction, words: &mut Vec<u32>) {
        let frame = frames::frame(self.family, Format::Mimg, instruction.info());
        let is_list =
            |operand: &Operand| matches!(operand, Operand::List(_)) && frame.list.is_empty();
        let Some(index) = instruction.operands().iter().position(is_list) else { return };
        let number = |at| instruction.operands[index].dword(at).expect("it is listed").number();
        let word = |four: &[u32]| four.iter().rfold(0, |word, &at| word << 8 | number(at));
        words.extend(self.list_starts(instruction, index)[1..].chunks(4).map(word));
    }

    /// The code of an operand. A constant that is not inline becomes the literal.
    pub fn code(&mut self, instruction: &Instruction, index: usize) -> u32 {
        let value = match instruction.operands[index] {
            Operand::Constant(value) => value,
            other => return self.register_code(other.reg().unwrap_or(Reg::NULL)),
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

    /// Makes the SDWA word, and gives the code that stands in for the first operand.
    fn sdwa(&mut self, instruction: &Instruction, parts: SubDword) -> u32 {
        let (info, modifiers) = (instruction.info(), instruction.modifiers);
        let source = |at: usize| {
            sdwa::PIECES[at].put(parts.sources[at].0 as u8)
                | sdwa::SIGNED[at].put(parts.sources[at].1)
                | sdwa::NEG[at].put(modifiers.neg >> at)
                | sdwa::ABS[at].put(modifiers.abs >> at)
                | sdwa::SCALAR[at].put(!instruction.operands[at].is_vgpr())
        };
        let clamp = sdwa::CLAMP.put(modifiers.has(Control::CLAMP));
        let result = match (info.format, instruction.definitions()) {
            (Format::Vopc, &[mask]) if mask != Reg::VCC => {
                sdwa::MASK.put(self.register_code(mask)) | sdwa::HAS_MASK.put(true)
            }
            (Format::Vopc, _) => clamp,
            _ => {
                sdwa::RESULT.put(parts.result as u8)
                    | sdwa::REST.put(parts.rest as u8)
                    | sdwa::SCALE.put(modifiers.scale as u8)
                    | clamp
            }
        };
        let sources: u128 = (0..info.sources().len().min(2)).map(source).sum();
        let first = sdwa::SOURCE.put(self.code(instruction, 0));
        self.extra = Some((first | sources | result) as u32);
        layout::SDWA_CODE
    }

    /// The fields that only one format has.
    fn format_bits(&self, instruction: &Instruction, frame: &Frame) -> u128 {
        let (info, modifiers) = (instruction.info(), instruction.modifiers);
        let signs = layout::NEG.put(modifiers.neg) | layout::ABS.put(modifiers.abs);
        let parameter = || ParameterLoad::unpack(modifiers.immediate());
        match frame.format {
            Format::Vop3 if info.has(Flags::PERMUTE) => {
                controls(&layout::PERMUTE_CONTROLS, modifiers)
            }
            Format::Vop3 if info.format == Format::Vintrp => {
                let ParameterLoad { attribute, channel, select, .. } = parameter();
                let fields = layout::LONG_PARAMETER.into_iter().zip([attribute, channel, select]);
                fields.map(|(field, value)| field.put(value)).sum::<u128>()
                    | layout::NEG.put(modifiers.neg << 1)
                    | layout::ABS.put(modifiers.abs << 1)
            }
            Format::Vop3 => {
                let names_exec =
                    info.has(Flags::WRITES_EXEC) && instruction.definitions().is_empty();
                let exec = if names_exec { Reg::EXEC.index() as u128 } else { 0 };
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
            Format::Vintrp => layout::PARAMETER_SELECT.put(parameter().select),
            Format::Ldsdir => layout::PARAMETER_OVERTAKES.put(parameter().overtakes_memory),
            Format::Exp => {
                let shift = usize::from(modifiers.has(Control::COMPRESSED));
                let enabled =
                    |at: usize| u8::from(instruction.operands[at >> shift] != Operand::Off) << at;
                layout::EXPORT_CHANNELS.put((0..4).map(enabled).sum::<u8>())
            }
            Format::Mimg => {
                let ImageShape { kind, components } = ImageShape::unpack(modifiers.immediate());
                let kind = if frame.kind.bits == 1 { kind.has_layer().into() } else { kind as u8 };
                frame.kind.put(kind)
                    | frame.components.put(components)
                    | frame.short_descriptor.put(info.has(Flags::RAY))
            }
            Format::Mtbuf => frame.kind.put(modifiers.format),
            // Where untyped accesses have the field, it must name some format.
            Format::Mubuf => frame.kind.put(true),
            Format::Scratch => frame.kind.put(instruction.operands[0] != Operand::Off),
            Format::Flat | Format::Global
                if self.family >= Family::Gfx10
                    && (frame.format == Format::Flat || info.operands.is_empty()) =>
            {
                frame.scalar.put(self.register_code(Reg::NULL))
            }
            _ => 0,
        }
    }
}

fn controls(fields: &[(Control, layout::Field)], modifiers: Modifiers) -> u128 {
    fields.iter().map(|&(control, field)| field.put(modifiers.has(control))).sum()
}
