//! From words to instructions.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::frames::{self, Frame};
use super::layout::{self, Place, dpp, sdwa};
use super::{dual, is_short};
use crate::constant::{inline_code, inline_value, literal_value};
use crate::{
    Bundle, Class, Control, Dpp, ExportTarget, Family, Feature, Flags, Format, ImageKind,
    ImageShape, Instruction, Modifiers, Opcode, Operand, OutputScale, ParameterLoad, Piece, Reg,
    Rest, SubDword, Target, Type, VgprList, image,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the word {0:#010x} starts no instruction that realgar knows")]
pub struct DecodeError(pub u32);

const SCALES: [OutputScale; 4] =
    [OutputScale::None, OutputScale::Times2, OutputScale::Times4, OutputScale::Half];

/// What the decoder searches, for one family.
struct Index {
    frames: Vec<&'static Frame>,
    /// Sorted by format and number.
    opcodes: Vec<((u8, u32), Opcode)>,
}

impl Index {
    fn of(family: Family) -> &'static Self {
        static INDICES: [OnceLock<Index>; Family::COUNT] = [const { OnceLock::new() }; _];
        INDICES[family as usize].get_or_init(|| {
            let mut opcodes = Vec::new();
            for &opcode in Opcode::ALL {
                let Some(number) = opcode.info().number(family) else { continue };
                let format = opcode.info().format_in(family);
                opcodes.push(((format as u8, (number - format.long_base(family)).into()), opcode));
                if format.is_short_valu() {
                    opcodes.push(((Format::Vop3 as u8, number.into()), opcode));
                }
            }
            opcodes.sort_unstable();
            Self { frames: frames::in_use(family), opcodes }
        })
    }

    fn opcode(&self, frame: &Frame, bits: u128, target: Target) -> Option<Opcode> {
        let [low, high] = frame.opcode;
        let key = (frame.format as u8, low.get(bits) | high.get(bits) << low.bits);
        let from = &self.opcodes[self.opcodes.partition_point(|row| row.0 < key)..];
        from.iter().take_while(|row| row.0 == key).map(|row| row.1).find(|&each| target.has(each))
    }
}

/// The bundle that `words` start with, and how many of them it takes.
///
/// What an [`Instruction`] cannot express is an error.
pub fn decode(words: &[u32], target: Target) -> Result<(Bundle, usize), DecodeError> {
    let bits = words.iter().take(3).rfold(0, |bits, &word| bits << 32 | u128::from(word));
    let family = target.gpu().family;
    let mut decoder = Decoder { target, family, words, bits, base_words: 2, extra_words: 0 };
    let bundle = match family >= Family::Gfx11 && dual::MARK.0.get(bits) == dual::MARK.1 {
        true => dual::decode(&mut decoder),
        false => decoder.instruction().map(Bundle::from),
    };
    let length = decoder.base_words + decoder.extra_words;
    let whole = bundle.filter(|_| length <= words.len());
    Ok((whole.ok_or(DecodeError(bits as u32))?, length))
}

pub(super) struct Decoder<'a> {
    target: Target,
    pub family: Family,
    words: &'a [u32],
    pub bits: u128,
    base_words: usize,
    extra_words: usize,
}

impl Decoder<'_> {
    fn instruction(&mut self) -> Option<Instruction> {
        let (bits, index) = (self.bits, Index::of(self.family));
        let frame =
            *index.frames.iter().find(|frame| bits as u32 & frame.mark.0 == frame.mark.1)?;
        let opcode = index.opcode(frame, bits, self.target)?;
        let (info, format) = (opcode.info(), frame.format);
        let is_short_descriptor = frame.short_descriptor.get(bits) != 0;
        if bits & frame.reserved != 0
            || is_short_descriptor != info.has(Flags::RAY)
            || frames::frame(self.family, format, info).mark != frame.mark
        {
            return None;
        }
        self.base_words = frame.words;
        let mut instruction = Instruction::new(opcode, &[], &[]);
        instruction.modifiers = self.modifiers(opcode, frame);
        let modifiers = instruction.modifiers;
        let returns_status = info.has(Flags::LOAD) || !modifiers.has(Control::TFE);
        if !returns_status
            || format == Format::Exp && ExportTarget::unpack(modifiers.immediate()).is_none()
        {
            return None;
        }

        let is_cmpx = info.format == Format::Vopc && info.has(Flags::WRITES_EXEC);
        let has_mask = is_cmpx && self.target.has(Feature::CMPX_WRITES_MASK);
        for index in 0..instruction.definitions().len() + usize::from(has_mask) {
            instruction.definitions[index] = match layout::definition_place(info, frame, index) {
                Place::Code(field) => self.register(field.get(bits)),
                Place::Vgpr(field) => Reg::vgpr(field.get(bits)),
                _ => Reg::VCC,
            };
        }
        for (index, slot) in info.operands.iter().enumerate() {
            let place = layout::operand_place(info, frame, index);
            instruction.operands[index] = match slot.class {
                Class::VgprOrOff if self.is_off(&instruction, index, frame) => Operand::Off,
                Class::SgprOrOff => self.scalar_address(&mut instruction.modifiers, frame),
                _ if slot.ty == Type::Place => self.address(&instruction, index, frame)?,
                _ => self.operand(&mut instruction, index, place)?,
            };
        }
        if layout::compares_first(opcode, self.family) {
            instruction.operands.swap(1, 2);
        }
        if format.is_short_valu() && self.target.has(Feature::TRUE16) {
            split_halves(&mut instruction);
        }
        instruction.form.long = format == Format::Vop3 && is_short(&instruction, self.target);
        Some(instruction)
    }

    fn register(&self, code: u32) -> Reg {
        Reg::from_index(layout::renumbered(code, self.family) as usize)
    }

    /// Whether a vector address, or a channel of an export, is left out.
    fn is_off(&self, instruction: &Instruction, index: usize, frame: &Frame) -> bool {
        let (channels, scalar) =
            (layout::EXPORT_CHANNELS.get(self.bits), frame.scalar.get(self.bits));
        match frame.format {
            Format::Scratch if frame.kind.bits > 0 => frame.kind.get(self.bits) == 0,
            Format::Scratch if self.family < Family::Gfx10 => scalar != layout::NO_SCALAR_ADDRESS,
            Format::Scratch => self.register(scalar) != Reg::NULL,
            Format::Global | Format::Flat => false,
            Format::Exp if instruction.modifiers.has(Control::COMPRESSED) => {
                channels >> (2 * index) & 0b11 == 0
            }
            Format::Exp => channels >> index & 1 == 0,
            _ => !instruction.modifiers.control.intersects(Control::OFFEN | Control::IDXEN),
        }
    }

    fn scalar_address(&self, modifiers: &mut Modifiers, frame: &Frame) -> Operand {
        let mut code = frame.scalar.get(self.bits);
        if frame.format == Format::Smem && self.family < Family::Gfx10 {
            let has_constant = layout::SCALAR_HAS_CONSTANT.get(self.bits) != 0;
            let named = (!has_constant).then(|| std::mem::take(&mut modifiers.offset) as u32 % 128);
            if layout::SCALAR_HAS_BOTH.get(self.bits) == 0 {
                let Some(named) = named else { return Operand::Off };
                code = named;
            }
        }
        let is_off = frame.format != Format::Smem && code == layout::NO_SCALAR_ADDRESS;
        let reg = Some(self.register(code)).filter(|&reg| reg != Reg::NULL && !is_off);
        reg.map_or(Operand::Off, Operand::Reg)
    }

    fn address(
        &mut self,
        instruction: &Instruction,
        index: usize,
        frame: &Frame,
    ) -> Option<Operand> {
        let dwords = instruction.operand_type(index, self.target).dwords();
        let starts = image::list_starts(instruction.opcode, dwords, self.target);
        self.extra_words = frame.list_words.get(self.bits) as usize;
        let after = self.words.get(frame.words..frame.words + self.extra_words)?;
        let mut numbers = SmallVec::<[u32; 16]>::from_slice(&[frame.address.get(self.bits)]);
        numbers.extend(frame.list.iter().map(|field| field.get(self.bits)));
        numbers.extend(after.iter().flat_map(|word| word.to_le_bytes().map(u32::from)));
        if numbers.len() == 1 {
            return Some(Operand::vgpr(numbers[0]));
        }
        let numbers = numbers.get(..starts.len())?;
        let number = |dword: u32| {
            let run = starts.partition_point(|&start| start <= dword) - 1;
            numbers[run] + dword - starts[run]
        };
        let listed = 0..image::listed(instruction.opcode, dwords, self.target);
        let is_run = after.is_empty() && listed.clone().all(|at| number(at) == numbers[0] + at);
        let fits = listed.clone().all(|at| number(at) < self.target.limits().vgprs);
        match is_run {
            true => Some(Operand::vgpr(numbers[0])),
            false => fits.then(|| Operand::List(VgprList::new(listed.map(number).map(Reg::vgpr)))),
        }
    }

    fn modifiers(&self, opcode: Opcode, frame: &Frame) -> Modifiers {
        let (info, format) = (opcode.info(), frame.format);
        let get = |field: layout::Field| field.get(self.bits) as u8;
        let mut modifiers = Modifiers::plain(opcode);
        let permutes = format == Format::Vop3 && info.has(Flags::PERMUTE);
        let controls = if permutes { &layout::PERMUTE_CONTROLS } else { frame.controls };
        for &(control, field) in controls {
            modifiers.control.set(control, get(field) != 0);
        }
        let is_signed = self.target.offset_range(opcode).start < 0;
        modifiers.offset = match is_signed {
            true => frame.offset.get_signed(self.bits),
            false => frame.offset.get(self.bits) as i32,
        };
        let parameter = ParameterLoad::unpack(modifiers.immediate());
        let sources = (1 << info.sources().len().min(3)) - 1;
        match format {
            Format::Vop3 if info.format == Format::Vintrp => {
                let [attribute, channel, select] = layout::LONG_PARAMETER.map(get);
                modifiers.offset =
                    ParameterLoad { attribute, channel, select, ..parameter }.pack().into();
                (modifiers.neg, modifiers.abs) = (get(layout::NEG) >> 1, get(layout::ABS) >> 1);
            }
            Format::Vintrp if info.operands.is_empty() => {
                let select = get(layout::PARAMETER_SELECT);
                modifiers.offset = ParameterLoad { select, ..parameter }.pack().into();
            }
            Format::Ldsdir => {
                let overtakes_memory = get(layout::PARAMETER_OVERTAKES) != 0;
                modifiers.offset = ParameterLoad { overtakes_memory, ..parameter }.pack().into();
            }
            Format::Vop3 if !permutes => {
                modifiers.neg = get(layout::NEG);
                modifiers.scale = SCALES[usize::from(get(layout::SCALE))];
                if info.definitions.len() < 2 {
                    modifiers.abs = get(layout::ABS);
                    modifiers.opsel = get(layout::OPSEL) & (sources | Modifiers::DEFINITION_HIGH);
                }
            }
            Format::Vop3p => {
                (modifiers.neg, modifiers.abs) = (get(layout::NEG), get(layout::ABS));
                modifiers.opsel = get(layout::PACKED_OPSEL);
                modifiers.opsel_hi =
                    (get(layout::OPSEL_HI[0]) | get(layout::OPSEL_HI[1]) << 2) & sources;
            }
            Format::Sop1 if info.has(Flags::MESSAGE) => {
                modifiers.offset = get(layout::MESSAGE).into()
            }
            Format::Vinterp => {
                (modifiers.neg, modifiers.opsel) = (get(layout::NEG), get(layout::OPSEL));
            }
            Format::Mimg => {
                let kind = match (frame.kind.bits, get(frame.kind)) {
                    (1, 1) => ImageKind::D1Array,
                    (_, number) => ImageKind::ALL[usize::from(number)],
                };
                let shape = ImageShape { kind, components: get(frame.components) };
                modifiers.offset = shape.pack().into();
            }
            Format::Mtbuf => modifiers.format = get(frame.kind),
            _ => {}
        }
        modifiers
    }

    fn extra(&mut self) -> Option<u32> {
        self.extra_words = 1;
        self.words.get(self.base_words).copied()
    }

    pub fn operand(
        &mut self,
        instruction: &mut Instruction,
        index: usize,
        place: Place,
    ) -> Option<Operand> {
        let info = instruction.info();
        let class = info.operands[index].class;
        let ty = instruction.operand_type(index, self.target);
        let code = match place {
            Place::Vgpr(field)
                if instruction.modifiers.has(Control::SDWA)
                    && sdwa::SCALAR[1].get(self.extra()?.into()) != 0 =>
            {
                field.get(self.bits)
            }
            Place::Vgpr(field) => return Some(Operand::vgpr(field.get(self.bits))),
            Place::Implied(reg) => return Some(reg.into()),
            Place::Definition(index) => return Some(instruction.definitions[index].into()),
            Place::Tuple(field, dropped) => field.get(self.bits) << dropped,
            Place::Code(field) if index == 0 && field.get(self.bits) == layout::SDWA_CODE => {
                self.sdwa(instruction)?
            }
            Place::Code(field) => field.get(self.bits),
            Place::Literal => layout::LITERAL_CODE,
        };
        let reg = self.register(code);
        // The word after the instruction cannot be a literal, or DPP's, as well as SDWA's.
        let is_free = !instruction.modifiers.has(Control::SDWA);
        if code == layout::LITERAL_CODE {
            let word = self.extra().filter(|_| is_free)?;
            let narrow = ty.is_16_bit() && !info.has(Flags::MIX);
            let value = literal_value(if narrow { word & 0xffff } else { word }, ty);
            let could_inline = class != Class::Literal && inline_code(value, ty).is_some();
            instruction.form.literals |= u8::from(could_inline) << index;
            Some(Operand::Constant(value))
        } else if reg.is_vgpr() || reg.index() < Reg::SCALAR_COUNT || reg.special_name().is_some() {
            Some(reg.into())
        } else if let Some(value) = inline_value(code, ty) {
            Some(Operand::Constant(value))
        } else {
            let allowed = is_free && index == 0 && self.target.has_dpp(instruction.opcode);
            self.dpp(&mut instruction.modifiers, code).filter(|_| allowed)
        }
    }

    /// Reads the SDWA word, and gives the code of the first operand.
    fn sdwa(&mut self, instruction: &mut Instruction) -> Option<u32> {
        if self.base_words > 1 || !self.target.has_sdwa(instruction.opcode) {
            return None;
        }
        let (word, info) = (u128::from(self.extra()?), instruction.info());
        let get = |field: layout::Field| field.get(word) as u8;
        let piece = |field| Piece::ALL.get(usize::from(get(field))).copied();
        let (mut parts, modifiers) = (SubDword::default(), &mut instruction.modifiers);
        for at in 0..info.sources().len().min(2) {
            parts.sources[at] = (piece(sdwa::PIECES[at])?, get(sdwa::SIGNED[at]) != 0);
            modifiers.neg |= get(sdwa::NEG[at]) << at;
            modifiers.abs |= get(sdwa::ABS[at]) << at;
        }
        if info.format != Format::Vopc {
            parts.result = piece(sdwa::RESULT)?;
            parts.rest = *Rest::ALL.get(usize::from(get(sdwa::REST)))?;
            modifiers.scale = SCALES[usize::from(get(sdwa::SCALE))];
        }
        if info.format != Format::Vopc || !self.target.has(Feature::SDWA_SCALARS) {
            modifiers.control.set(Control::CLAMP, get(sdwa::CLAMP) != 0);
        } else if get(sdwa::HAS_MASK) != 0 && instruction.definitions[0] != Reg::NULL {
            instruction.definitions[0] = self.register(sdwa::MASK.get(word));
        }
        *modifiers = modifiers.with_sub_dword(parts);
        let number = sdwa::SOURCE.get(word);
        Some(if get(sdwa::SCALAR[0]) != 0 { number } else { Reg::vgpr(number).index() as u32 })
    }

    fn dpp(&mut self, modifiers: &mut Modifiers, code: u32) -> Option<Operand> {
        let word = u128::from(self.extra()?);
        let get = |field: layout::Field| field.get(word) as u8;
        let fetches = if code == layout::DPP16_CODE {
            let pattern = layout::pattern_of(dpp::PATTERN.get(word))
                .filter(|pattern| self.target.has(pattern.needs()))?;
            let (row_mask, bank_mask) = (get(dpp::ROW_MASK), get(dpp::BANK_MASK));
            modifiers.dpp = Dpp::Rows { pattern, row_mask, bank_mask };
            modifiers.control.set(Control::BOUND_CTRL, get(dpp::BOUND_CTRL) != 0);
            if self.base_words == 1 {
                modifiers.neg = get(dpp::NEG[0]) | get(dpp::NEG[1]) << 1;
                modifiers.abs = get(dpp::ABS[0]) | get(dpp::ABS[1]) << 1;
            }
            get(dpp::FETCH_INACTIVE) != 0
        } else {
            let [_, lanes @ ..] = (word as u32).to_le_bytes();
            modifiers.dpp = Dpp::Octets(lanes);
            code.checked_sub(layout::DPP8_CODE).filter(|&past| past < 2)? == 1
        };
        modifiers.control.set(Control::FETCH_INACTIVE, fetches);
        Some(Operand::vgpr(dpp::SOURCE.get(word)))
    }
}

/// In a 32-bit encoding, a 16-bit operand's half is the top bit of its register number.
fn split_halves(instruction: &mut Instruction) {
    let info = instruction.info();
    let low = |reg: Reg| {
        let number = reg.number().checked_sub(layout::HIGH_HALF).filter(|_| reg.is_vgpr())?;
        Some(Reg::vgpr(number))
    };
    for (index, slot) in info.definitions.iter().enumerate() {
        if let Some(reg) = low(instruction.definitions[index]).filter(|_| slot.ty.is_16_bit()) {
            instruction.definitions[index] = reg;
            instruction.modifiers.opsel |= if index == 0 { Modifiers::DEFINITION_HIGH } else { 0 };
        }
    }
    for (index, slot) in info.operands.iter().enumerate() {
        let reg = instruction.operands[index].reg().and_then(low);
        if let Some(reg) = reg.filter(|_| slot.ty.is_16_bit()) {
            instruction.operands[index] = reg.into();
            instruction.modifiers.opsel |= u8::from(info.tied_operand() != Some(index)) << index;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scalar_operand_of_sdwa_cannot_be_a_literal() {
        let target = Target::by_name("gfx900", 64).unwrap();
        let with_second = |code: u32| decode(&[0x0200_00f9 | code << 9, 0x8606_0600], target);
        assert!(with_second(3).is_ok() && with_second(layout::LITERAL_CODE).is_err());
    }
}
