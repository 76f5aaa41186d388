//! Instructions as text that `llvm-mc` assembles to the same bytes.

mod modifiers;

use std::fmt::{self, Formatter, Write};

use crate::constant::inline_code;
use crate::encoding::compares_first;
use crate::{
    AluDelay, Bundle, Class, Control, Counter, Delay, Dpp, Family, Feature, Flags, Format,
    Instruction, Modifiers, Opcode, Operand, ParameterLoad, Reg, Target, Type, WaitCounts,
    is_inline, is_short,
};

impl Bundle {
    /// The assembly text. A branch shows `label`, or else its distance in words.
    pub fn text<'a>(&'a self, target: Target, label: Option<&'a str>) -> impl fmt::Display + 'a {
        fmt::from_fn(move |out| {
            let dual = self.second.is_some();
            for (index, instruction) in self.iter().enumerate() {
                out.write_str(if index > 0 { " :: " } else { "" })?;
                Printer { out, instruction, target, label, separator: " " }.print(dual)?;
            }
            Ok(())
        })
    }
}

struct Printer<'a, 'f> {
    out: &'a mut Formatter<'f>,
    instruction: &'a Instruction,
    target: Target,
    label: Option<&'a str>,
    /// What comes before the next operand.
    separator: &'static str,
}

impl Printer<'_, '_> {
    fn print(&mut self, dual: bool) -> fmt::Result {
        let instruction = self.instruction;
        let (info, modifiers) = (instruction.info(), instruction.modifiers);
        let family = self.target.gpu().family;
        let name = instruction.opcode.mnemonic(family);
        if dual {
            write!(self.out, "v_dual_{}", &name["v_".len()..])?;
        } else {
            write!(self.out, "{name}{}", self.suffix())?;
        }
        let immediate_first = info.name.starts_with("s_setreg");
        if immediate_first {
            self.immediate()?;
        }
        if info.format == Format::Exp {
            self.export_target()?;
        }
        if !(info.format.has_descriptor() && info.has(Flags::ATOMIC)) {
            for (index, &reg) in instruction.definitions().iter().enumerate() {
                self.next()?;
                let high = if index == 0 { Modifiers::DEFINITION_HIGH } else { 1 << index };
                let ty = instruction.definition_type(index, self.target);
                self.register(reg, ty, modifiers.opsel & high != 0)?;
            }
        }
        let implied = |index: usize| {
            let class = info.operands[index].class;
            info.has(Flags::SWAP) || class == Class::Vcc || (dual && class == Class::Sgpr)
        };
        if instruction.opcode == Opcode::v_vintrp_mov_f32 {
            let select = ParameterLoad::unpack(modifiers.immediate()).select;
            write!(self.out, ", {}", ["p10", "p20", "p0", "invalid"][usize::from(select)])?;
        }
        for index in (0..info.sources().len()).filter(|&index| !implied(index)) {
            if info.format == Format::Vintrp && index == 1 {
                self.attribute()?;
            }
            self.next()?;
            self.operand(match index {
                1.. if compares_first(instruction.opcode, family) => 3 - index,
                _ if modifiers.has(Control::COMPRESSED) => index / 2,
                _ => index,
            })?;
        }
        match info.format {
            _ if dual || immediate_first => Ok(()),
            Format::Sopk | Format::Sopp if !info.has(Flags::NO_IMMEDIATE) => self.immediate(),
            Format::Sop1 if info.has(Flags::MESSAGE) => self.immediate(),
            Format::Exp => self.switches(&[
                (Control::DONE, "done"),
                (Control::COMPRESSED, "compr"),
                (Control::VALID_MASK, "vm"),
            ]),
            Format::Vintrp => self.interpolation(),
            Format::Ldsdir => self.parameter(),
            Format::Mimg if self.instruction.opcode.has(Flags::RAY) => Ok(()),
            Format::Mimg => self.image_modifiers(),
            Format::Vinterp => {
                self.switches(&[(Control::CLAMP, "clamp")])?;
                write!(self.out, " wait_exp:{}", modifiers.offset)
            }
            format if format.is_valu() => self.vector_modifiers(),
            format if format.is_memory() => self.memory_modifiers(),
            _ => Ok(()),
        }
    }

    fn suffix(&self) -> &'static str {
        let info = self.instruction.info();
        let has_two_forms = self.target.format(self.instruction.opcode).is_short_valu();
        match (self.instruction.modifiers.dpp, is_short(self.instruction, self.target)) {
            _ if self.instruction.modifiers.has(Control::SDWA) => "_sdwa",
            (Dpp::None, _) if !has_two_forms || info.has(Flags::SHORT_ONLY) => "",
            (Dpp::None, true) => "_e32",
            (Dpp::None, false) => "_e64",
            (_, true) => "_dpp",
            (_, false) => "_e64_dpp",
        }
    }

    fn next(&mut self) -> fmt::Result {
        self.out.write_str(std::mem::replace(&mut self.separator, ", "))
    }

    fn register(&mut self, reg: Reg, ty: Type, high: bool) -> fmt::Result {
        let (file, first) = reg.file_and_number();
        let is_past_sgprs = reg.is_sgpr() && first >= self.target.limits().sgprs;
        let has_halves = reg.is_vgpr()
            && self.target.has(Feature::TRUE16)
            && self.instruction.info().format != Format::Vop3p;
        match (reg, ty.dwords()) {
            (_, 1) if ty.is_16_bit() && has_halves => {
                write!(self.out, "{reg}.{}", if high { 'h' } else { 'l' })
            }
            (Reg::FLAT_SCRATCH, 2) if is_past_sgprs => self.out.write_str("flat_scratch"),
            _ if is_past_sgprs => {
                write!(
                    self.out,
                    "flat_scratch_{}",
                    if reg == Reg::FLAT_SCRATCH { "lo" } else { "hi" }
                )
            }
            (Reg::VCC, 2) => self.out.write_str("vcc"),
            (Reg::EXEC, 2) => self.out.write_str("exec"),
            (_, count) if count == 1 || reg.special_name().is_some() => write!(self.out, "{reg}"),
            (_, count) => write!(self.out, "{file}[{first}:{}]", first + count - 1),
        }
    }

    fn operand(&mut self, index: usize) -> fmt::Result {
        let (info, modifiers) = (self.instruction.info(), self.instruction.modifiers);
        let operand = self.instruction.operands[index];
        let has_signs = info.format != Format::Vop3p || info.has(Flags::MIX);
        let has = |mask: u8| has_signs && mask >> index & 1 != 0;
        let (minus, close) = match (has(modifiers.neg), operand) {
            (false, _) => ("", ""),
            (true, Operand::Constant(_)) if !has(modifiers.abs) => ("neg(", ")"),
            (true, _) => ("-", ""),
        };
        let bar = if has(modifiers.abs) { "|" } else { "" };
        let is_extended =
            modifiers.sub_dword().is_some_and(|parts| index < 2 && parts.sources[index].1);
        let (minus, close) = if is_extended { ("sext(", ")") } else { (minus, close) };
        write!(self.out, "{minus}{bar}")?;
        let ty = self.instruction.operand_type(index, self.target);
        match operand {
            Operand::Off if self.offset_is_operand() => write!(self.out, "{}", modifiers.offset)?,
            Operand::Off if info.format == Format::Smem => self.out.write_str("null")?,
            Operand::Off => self.out.write_str("off")?,
            Operand::Reg(reg) if !self.is_always_listed(index, ty) => {
                self.register(reg, ty, has(modifiers.opsel))?
            }
            Operand::Constant(value) => self.constant(value, ty, index)?,
            Operand::Reg(_) | Operand::List(_) => {
                let starts =
                    crate::image::list_starts(self.instruction.opcode, ty.dwords(), self.target);
                for (&at, end) in
                    starts.iter().zip(starts[1..].iter().copied().chain([ty.dwords()]))
                {
                    let (reg, dwords) =
                        (operand.dword(at).expect("an address is in VGPRs"), end - at);
                    self.out.write_str(if at == 0 { "[" } else { ", " })?;
                    self.register(reg, Type::of_dwords(dwords), false)?;
                }
                self.out.write_char(']')?;
            }
        }
        write!(self.out, "{bar}{close}")
    }

    /// With no null register, a scalar load's constant offset stands where its register would.
    fn offset_is_operand(&self) -> bool {
        self.instruction.opcode.format() == Format::Smem
            && self.instruction.operands[1] == Operand::Off
            && !self.target.has(Feature::NULL_REGISTER)
    }

    fn is_always_listed(&self, index: usize, ty: Type) -> bool {
        self.instruction.info().operands[index].ty == Type::Place
            && self.target.gpu().family >= Family::Gfx12
            && ty.dwords() > 1
    }

    fn constant(&mut self, value: u64, ty: Type, index: usize) -> fmt::Result {
        const FLOATS: [&str; 9] =
            ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
        let word = if ty == Type::F64 { value >> 32 } else { value & u64::from(u32::MAX) };
        match inline_code(value, ty) {
            _ if self.instruction.form.literals >> index & 1 != 0 => {
                write!(self.out, "lit({word:#x})")
            }
            Some(_) if self.instruction.info().operands[index].class == Class::Literal => {
                write!(self.out, "{word:#x}")
            }
            // LLVM would take it for an inline half.
            None if self.instruction.info().has(Flags::MIX) && is_inline(value, Type::F16) => {
                write!(self.out, "lit({word:#x})")
            }
            Some(248) if ty.is_64_bit() => self.out.write_str("0.15915494309189532"),
            Some(code @ 240..) => self.out.write_str(FLOATS[code as usize - 240]),
            Some(code @ 193..) => write!(self.out, "-{}", code - 192),
            Some(code) => write!(self.out, "{}", code - 128),
            None if ty == Type::I64 => write!(self.out, "{}", value as i64),
            None => write!(self.out, "{word:#x}"),
        }
    }

    fn immediate(&mut self) -> fmt::Result {
        let immediate = self.instruction.modifiers.immediate();
        self.next()?;
        match (self.instruction.opcode, self.label) {
            (opcode, Some(label)) if opcode.has(Flags::BRANCH) => self.out.write_str(label),
            (opcode, None) if opcode.has(Flags::BRANCH) => write!(self.out, "{}", immediate as i16),
            (Opcode::s_waitcnt, _) => {
                let wait = WaitCounts::unpack(immediate, self.target);
                if wait == WaitCounts::NONE || wait.pack(self.target) != immediate {
                    return write!(self.out, "{immediate:#x}");
                }
                let named = |counter: Counter| {
                    wait.get(counter).map(|count| format!("{}({count})", counter.name()))
                };
                let names: Vec<String> = Counter::ALL.into_iter().filter_map(named).collect();
                self.out.write_str(&names.join(" "))
            }
            (Opcode::s_delay_alu, _) if immediate != 0 => self.delay(AluDelay::unpack(immediate)),
            _ => write!(self.out, "{immediate:#x}"),
        }
    }

    fn delay(&mut self, delay: AluDelay) -> fmt::Result {
        let name = |delay| match delay {
            Delay::None => "NO_DEP".to_owned(),
            Delay::Valu(back) => format!("VALU_DEP_{back}"),
            Delay::Trans(back) => format!("TRANS32_DEP_{back}"),
            Delay::FmaAccumulator => "FMA_ACCUM_CYCLE_1".to_owned(),
            Delay::Salu(cycles) => format!("SALU_CYCLE_{cycles}"),
        };
        write!(self.out, "instid0({})", name(delay.first))?;
        match delay.skip {
            0 => {}
            1 => self.out.write_str(" | instskip(NEXT)")?,
            skip => write!(self.out, " | instskip(SKIP_{})", skip - 1)?,
        }
        match delay.second {
            Delay::None => Ok(()),
            second => write!(self.out, " | instid1({})", name(second)),
        }
    }
}
