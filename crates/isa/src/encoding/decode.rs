//! From words to instructions.

use std::sync::LazyLock;

use super::layout::{self, Place, dpp};
use super::{dual, is_short};
use crate::constant::{inline_code, inline_value, literal_value};
use crate::{
    Bundle, Class, Control, Dpp, ExportTarget, Family, Flags, Format, ImageKind, ImageShape,
    Instruction, Modifiers, Opcode, Operand, OutputScale, Reg, Target, Type, VgprList,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the word {0:#010x} starts no instruction that realgar knows")]
pub struct DecodeError(pub u32);

/// Formats with longer marks come before those whose marks they extend.
const FORMATS: [Format; Format::COUNT] = {
    use Format::*;
    [
        Sop1, Sopc, Sopp, Sopk, Sop2, Smem, Vop1, Vopc, Vop2, Vop3, Vop3p, Vinterp, Ldsdir, Exp,
        Ds, Mubuf, Mtbuf, Mimg, Flat, Global, Scratch,
    ]
};

fn find_opcode(family: Family, format: Format, number: u32) -> Option<Opcode> {
    type Row = ((u8, u8, u32), Opcode);
    static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
        let mut rows = Vec::new();
        for (family, &opcode) in Family::ALL
            .into_iter()
            .flat_map(|family| Opcode::ALL.iter().map(move |opcode| (family, opcode)))
        {
            let Some(number) = opcode.info().number(family).map(u32::from) else { continue };
            let format = opcode.format();
            rows.push(((family as u8, format as u8, number), opcode));
            if matches!(format, Format::Vop1 | Format::Vop2 | Format::Vopc) {
                let long = number + layout::long_base(format);
                rows.push(((family as u8, Format::Vop3 as u8, long), opcode));
            }
        }
        rows.sort_unstable();
        rows
    });
    let found = ROWS.binary_search_by_key(&(family as u8, format as u8, number), |row| row.0);
    Some(ROWS[found.ok()?].1)
}

/// The bundle that `words` start with, and how many of them it takes.
///
/// What an [`Instruction`] cannot express is an error.
pub fn decode(words: &[u32], target: Target) -> Result<(Bundle, usize), DecodeError> {
    let word = |index| u64::from(words.get(index).copied().unwrap_or(0));
    let bits = word(0) | word(1) << 32;
    let mut decoder = Decoder { target, words, bits, base_words: 2, has_extra: false };
    let bundle = match dual::MARK.0.get(bits) == dual::MARK.1 {
        true => dual::decode(&mut decoder),
        false => decoder.instruction().map(Bundle::from),
    };
    let length = decoder.base_words + usize::from(decoder.has_extra);
    let whole = bundle.filter(|_| length <= words.len());
    Ok((whole.ok_or(DecodeError(bits as u32))?, length))
}

pub(super) struct Decoder<'a> {
    target: Target,
    words: &'a [u32],
    pub bits: u64,
    base_words: usize,
    has_extra: bool,
}

impl Decoder<'_> {
    fn instruction(&mut self) -> Option<Instruction> {
        let bits = self.bits;
        let format = FORMATS.into_iter().find(|&format| {
            let (field, mark) = layout::frame(format).mark;
            field.get(bits) == mark
                && layout::segment(format).is_none_or(|each| each == layout::SEGMENT.get(bits))
        })?;
        let frame = layout::frame(format);
        let opcode = find_opcode(self.target.gpu().family, format, frame.opcode.get(bits))?;
        let info = opcode.info();
        if layout::reserved(format).iter().any(|field| field.get(bits) != 0) {
            return None;
        }
        self.base_words = frame.words;
        let mut instruction = Instruction::new(opcode, &[], &[]);
        instruction.modifiers = self.modifiers(opcode, format);
        let modifiers = instruction.modifiers;
        let returns_status = info.has(Flags::LOAD) || !modifiers.has(Control::TFE);
        if !returns_status
            || format == Format::Exp && ExportTarget::unpack(modifiers.immediate()).is_none()
        {
            return None;
        }

        for index in 0..instruction.definitions().len() {
            instruction.definitions[index] = match layout::definition_place(info, format, index) {
                Place::Code(field) => Reg::from_index(field.get(bits) as usize),
                Place::Vgpr(field) => Reg::vgpr(field.get(bits)),
                _ => Reg::VCC,
            };
        }
        for index in 0..info.operands.len() {
            let place = layout::operand_place(info, format, index);
            instruction.operands[index] = self.operand(&mut instruction, index, place)?;
        }
        if format.is_valu() && frame.words == 1 {
            split_halves(&mut instruction);
        }
        instruction.form.long = format != info.format && is_short(&instruction);
        Some(instruction)
    }

    fn modifiers(&self, opcode: Opcode, format: Format) -> Modifiers {
        let (info, frame) = (opcode.info(), layout::frame(format));
        let get = |field: layout::Field| field.get(self.bits) as u8;
        let mut modifiers = Modifiers::plain(opcode);
        let permutes = format == Format::Vop3 && info.has(Flags::PERMUTE);
        let controls = if permutes { &layout::PERMUTE_CONTROLS } else { frame.controls };
        for &(control, field) in controls {
            modifiers.control.set(control, get(field) != 0);
        }
        modifiers.offset = frame.offset.map_or(0, |field| match format {
            Format::Smem | Format::Global | Format::Scratch => field.get_signed(self.bits),
            _ => field.get(self.bits) as i32,
        });
        let sources = (1 << info.sources().len().min(3)) - 1;
        match format {
            Format::Vop3 if !permutes => {
                use OutputScale::*;
                modifiers.neg = get(layout::NEG);
                modifiers.scale = [None, Times2, Times4, Half][usize::from(get(layout::SCALE))];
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
                let kind = ImageKind::ALL[usize::from(get(layout::IMAGE_KIND))];
                let shape = ImageShape { kind, components: get(layout::IMAGE_COMPONENTS) };
                modifiers.offset = shape.pack().into();
            }
            Format::Mtbuf => modifiers.format = get(layout::BUFFER_FORMAT),
            _ => {}
        }
        modifiers
    }

    fn extra(&mut self) -> Option<u32> {
        self.has_extra = true;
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
        let is_off = class == Class::VgprOrOff
            && match info.format {
                Format::Scratch => layout::SCRATCH_HAS_VGPR.get(self.bits) == 0,
                Format::Global | Format::Flat => false,
                Format::Exp => layout::EXPORT_CHANNELS.get(self.bits) >> index & 1 == 0,
                _ => !instruction.modifiers.control.intersects(Control::OFFEN | Control::IDXEN),
            };
        let code = match place {
            _ if is_off => return Some(Operand::Off),
            Place::Vgpr(field)
                if info.operands[index].ty == Type::Place
                    && layout::IMAGE_HAS_LIST.get(self.bits) != 0 =>
            {
                let rest = self.extra()?.to_le_bytes().map(u32::from);
                let numbers = [field.get(self.bits)].into_iter().chain(rest);
                let count = self.target.address_list_length(ty.dwords()) as usize;
                return Some(Operand::List(VgprList::new(numbers.take(count).map(Reg::vgpr))));
            }
            Place::Vgpr(field) => return Some(Operand::vgpr(field.get(self.bits))),
            Place::Implied(reg) => return Some(reg.into()),
            Place::Definition(index) => return Some(instruction.definitions[index].into()),
            Place::Tuple(field, dropped) => field.get(self.bits) << dropped,
            Place::Code(field) => field.get(self.bits),
            Place::Literal => layout::LITERAL_CODE,
        };
        let reg = Reg::from_index(code as usize);
        if code == layout::LITERAL_CODE {
            let word = self.extra()?;
            let narrow = ty.is_16_bit() && !info.has(Flags::MIX);
            let value = literal_value(if narrow { word & 0xffff } else { word }, ty);
            let could_inline = class != Class::Literal && inline_code(value, ty).is_some();
            instruction.form.literals |= u8::from(could_inline) << index;
            Some(Operand::Constant(value))
        } else if reg == Reg::NULL && class == Class::SgprOrOff {
            Some(Operand::Off)
        } else if reg.is_vgpr() || reg.index() < Reg::SCALAR_COUNT || reg.special_name().is_some() {
            Some(reg.into())
        } else if let Some(value) = inline_value(code, ty) {
            Some(Operand::Constant(value))
        } else {
            let allowed = index == 0 && info.has(Flags::DPP);
            self.dpp(&mut instruction.modifiers, code).filter(|_| allowed)
        }
    }

    fn dpp(&mut self, modifiers: &mut Modifiers, code: u32) -> Option<Operand> {
        let word = u64::from(self.extra()?);
        let get = |field: layout::Field| field.get(word) as u8;
        let fetches = if code == layout::DPP16_CODE {
            let pattern = layout::pattern_of(dpp::PATTERN.get(word))?;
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
