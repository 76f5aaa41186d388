//! Every opcode, with random operands and modifiers: our bytes against LLVM's, and our decoder.

use anyhow::{Result, ensure};
use fastrand::Rng;
use realgar_isa::{
    Bundle, Class, Control, Dpp, DppPattern, ExportTarget, Feature, Flags, Format, ImageKind,
    ImageShape, Instruction, Modifiers, Opcode, Operand, OutputScale, ParameterLoad, Reg, Slot,
    Target, Type, VgprList, can_pair, decode, encode, image,
};

const FORMS_OF_EACH: usize = 24;
const PAIRS: usize = 20_000;

pub fn check() -> Result<()> {
    for target in Target::all() {
        let mut maker = Maker { target, random: Rng::with_seed(1) };
        let opcodes: Vec<Opcode> =
            Opcode::ALL.iter().copied().filter(|&op| target.has(op)).collect();
        let repeated = opcodes.iter().flat_map(|&opcode| [opcode; FORMS_OF_EACH]);
        let mut bundles: Vec<Bundle> =
            repeated.map(|opcode| maker.instruction(opcode).into()).collect();
        if target.has(Feature::DUAL_ISSUE) {
            let duals: Vec<Opcode> = opcodes.into_iter().filter(|op| op.is_dual_y()).collect();
            bundles.extend((0..PAIRS).filter_map(|_| maker.pair(&duals)));
        }
        compare(&bundles, target)?;
        println!("{target}: {} instructions agree with LLVM", bundles.len());
    }
    super::formats::check()
}

fn compare(bundles: &[Bundle], target: Target) -> Result<()> {
    let lines: Vec<String> =
        bundles.iter().map(|each| each.text(target, None).to_string()).collect();
    let theirs = super::assemble(&lines.join("\n"), target)?;
    ensure!(theirs.len() == bundles.len(), "LLVM gave another number of instructions");
    let mut faults = Vec::new();
    for ((bundle, line), theirs) in bundles.iter().zip(&lines).zip(theirs) {
        let mut ours = Vec::new();
        encode(bundle, target, &mut ours);
        let theirs: Vec<u32> =
            theirs.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let read =
            decode(&ours, target).map(|(read, size)| (read.text(target, None).to_string(), size));
        if ours != theirs || read != Ok((line.clone(), ours.len())) {
            faults
                .push(format!("{line}: ours {ours:08x?}, LLVM's {theirs:08x?}, read as {read:?}"));
        }
    }
    ensure!(faults.is_empty(), "{target}:\n{}", faults.join("\n"));
    Ok(())
}

struct Maker {
    target: Target,
    random: Rng,
}

impl Maker {
    fn pair(&mut self, opcodes: &[Opcode]) -> Option<Bundle> {
        let [x, y] = [(); 2].map(|()| {
            let opcode = opcodes[self.random.usize(..opcodes.len())];
            self.instruction(opcode)
        });
        can_pair(&x, &y, self.target).then(|| Bundle::dual(x, y))
    }

    fn instruction(&mut self, opcode: Opcode) -> Instruction {
        let info = opcode.info();
        let mut made = Instruction::new(opcode, &[], &[]);
        for (index, &slot) in info.definitions.iter().enumerate() {
            made.definitions[index] = self.register(slot, index);
        }
        // At most one operand that may be a VGPR is something else, for the constant bus's sake.
        let has_scalars = info.format.is_valu()
            && info.operands.iter().any(|slot| !matches!(slot.class, Class::Any | Class::Vgpr));
        let free = if info.has(Flags::SHORT_ONLY) { 2 } else { info.operands.len() + 2 };
        let odd_one = self.random.usize(..free) * if info.has(Flags::SHORT_ONLY) { 9 } else { 1 };
        for (index, &slot) in info.operands.iter().enumerate() {
            // The hardware repeats the inline constants of this one in both halves.
            let is_odd = index == odd_one && opcode != Opcode::v_pk_fmac_f16;
            made.operands[index] = match slot.class {
                _ if info.tied_operand() == Some(index) => made.definitions[0].into(),
                _ if info.has(Flags::SWAP) => made.definitions[index].into(),
                Class::Literal => Operand::u32(0x1234),
                Class::Any if is_odd && self.random.bool() => self.constant(slot.ty, !has_scalars),
                Class::Any if is_odd && !has_scalars => Operand::sgpr(2 * self.random.u32(..40)),
                Class::Scalar if is_odd => self.constant(slot.ty, info.format.is_salu()),
                _ => self.register(slot, index + 2).into(),
            };
        }
        match info.format {
            Format::Mimg => self.image(&mut made),
            Format::Exp => self.export(&mut made),
            Format::Ldsdir => {
                let [attribute, channel, va_vdst] = [33, 4, 16].map(|end| self.random.u8(..end));
                made.modifiers.offset =
                    ParameterLoad { attribute, channel, va_vdst, ..ParameterLoad::default() }
                        .pack()
                        .into();
            }
            Format::Vinterp => {
                self.vector_modifiers(&mut made);
                made.modifiers =
                    Modifiers { abs: 0, offset: self.random.i32(0..8), ..made.modifiers };
            }
            format if format.is_valu() => self.vector_modifiers(&mut made),
            format if format.is_memory() && !info.operands.is_empty() => self.address(&mut made),
            _ if info.has(Flags::NO_IMMEDIATE) => {}
            Format::Sopk | Format::Sopp => made.modifiers.offset = self.random.i32(0..4),
            _ if info.has(Flags::MESSAGE) => made.modifiers.offset = 131,
            _ => {}
        }
        if opcode.name().starts_with("s_waitcnt_") && info.format == Format::Sopk {
            made.operands[0] = Reg::NULL.into();
        }
        made
    }

    /// Each `place` has registers of its own, so that nothing overlaps.
    fn register(&mut self, slot: Slot, place: usize) -> Reg {
        let high = if self.random.u8(..4) == 0 && !slot.ty.is_16_bit() { 128 } else { 0 };
        match slot.class {
            Class::Any | Class::Vgpr | Class::VgprOrOff => {
                Reg::vgpr(high + 20 * place as u32 + self.random.u32(..16))
            }
            Class::Vcc => Reg::VCC,
            _ if slot.ty == Type::Mask && self.random.bool() => Reg::VCC,
            _ => Reg::sgpr(4 * self.random.u32(..20)),
        }
    }

    fn constant(&mut self, ty: Type, may_be_literal: bool) -> Operand {
        let ty = ty.resolve(self.target);
        let candidates =
            [7, 64, 0x3c00, 0x3f80_0000, 0xffff_fff5, 0x4010 << 48, 0x1234, 0x1234 << 48];
        let usable = candidates.into_iter().filter(|&bits| {
            let fits = !ty.is_16_bit() || bits <= 0xffff;
            let is_literal = may_be_literal && realgar_isa::is_literal(bits, ty);
            fits && (realgar_isa::is_inline(bits, ty) || is_literal)
        });
        let usable: Vec<u64> = usable.collect();
        Operand::Constant(usable[self.random.usize(..usable.len())])
    }

    fn vector_modifiers(&mut self, made: &mut Instruction) {
        let info = made.info();
        if info.has(Flags::SHORT_ONLY) || self.random.bool() {
            return;
        }
        let mut modifiers = made.modifiers;
        let is_packed = info.format == Format::Vop3p && !info.has(Flags::MIX);
        let all_vgprs = made.operands().iter().all(|each| each.is_vgpr());
        for (index, slot) in info.sources().iter().enumerate().take(3) {
            let mut maybe = |allowed: bool| u8::from(allowed && self.random.u8(..3) == 0) << index;
            // LLVM has no syntax for a modifier on the literal of a double.
            let is_double = slot.ty == Type::F64 && made.operands[index].reg().is_none();
            let has_signs = info.takes_input_modifiers(index) && !is_double;
            modifiers.neg |= maybe(has_signs);
            modifiers.abs |= maybe(
                has_signs && info.definitions.len() < 2 && (!is_packed || slot.ty.is_float()),
            );
            let has_halves = is_packed && info.name.starts_with("v_pk_") || info.has(Flags::MIX);
            let is_register = made.operands[index].reg().is_some();
            modifiers.opsel |= maybe(is_register && (has_halves || slot.ty.is_16_bit()));
            modifiers.opsel_hi ^= maybe(has_halves && is_register);
        }
        if info.definitions.first().is_some_and(|slot| slot.ty.is_16_bit()) && self.random.bool() {
            modifiers.opsel |= Modifiers::DEFINITION_HIGH;
        }
        modifiers.control.set(Control::CLAMP, info.has(Flags::CLAMP) && self.random.u8(..4) == 0);
        if info.has(Flags::OMOD) && self.random.u8(..4) == 0 {
            modifiers.scale = OutputScale::Half;
        }
        if info.has(Flags::DPP) && all_vgprs && self.random.u8(..3) == 0 {
            use DppPattern::*;
            let patterns = [
                QuadPerm(0x1b),
                RowShl(3),
                RowShr(1),
                RowRor(7),
                RowMirror,
                RowShare(5),
                RowXmask(9),
            ];
            modifiers.dpp = match patterns.get(self.random.usize(..patterns.len() + 2)) {
                Some(&pattern) => Dpp::Rows { pattern, row_mask: 0xa, bank_mask: 0x7 },
                None => Dpp::octets([1, 0, 3, 2, 7, 7, 4, 5]),
            };
            let has_rows = matches!(modifiers.dpp, Dpp::Rows { .. });
            modifiers.control.set(Control::BOUND_CTRL, has_rows && self.random.bool());
            modifiers.control.set(Control::FETCH_INACTIVE, self.random.bool());
        }
        if info.has(Flags::PERMUTE) {
            modifiers.control.set(Control::FETCH_INACTIVE, self.random.bool());
            modifiers.control.set(Control::BOUND_CTRL, self.random.bool());
        }
        made.modifiers = modifiers;
    }

    fn export(&mut self, made: &mut Instruction) {
        let targets: Vec<ExportTarget> = ExportTarget::all().collect();
        made.modifiers.offset = targets[self.random.usize(..targets.len())].pack().into();
        made.modifiers.control.set(Control::DONE, self.random.bool());
        made.operands =
            made.operands.map(|each| if self.random.bool() { each } else { Operand::Off });
    }

    fn image(&mut self, made: &mut Instruction) {
        use Control as C;
        let mut allowed = C::GLC | C::SLC | C::DLC | C::UNORM | C::A16 | C::D16;
        allowed.set(C::TFE, made.opcode.has(Flags::LOAD));
        let has_data = made.info().flags.intersects(Flags::STORE | Flags::ATOMIC);
        if has_data {
            made.definitions[0] = made.operands[0].reg().expect("data is in a register");
        }
        loop {
            let kind = ImageKind::ALL[self.random.usize(..ImageKind::ALL.len())];
            let shape = ImageShape { kind, components: self.random.u8(1..16) };
            let control = allowed & C::from_bits_truncate(self.random.u16(..).into());
            made.modifiers = Modifiers::from_immediate(shape.pack()).with(control);
            if Bundle::from(*made).check(self.target, self.target.limits().vgprs).is_ok() {
                break;
            }
        }
        let dwords = image::address(made.opcode, made.modifiers, self.target).len() as u32;
        if dwords > 1 && self.random.bool() {
            let count = self.target.address_list_length(made.opcode, dwords);
            let list = VgprList::new((0..count).map(|_| Reg::vgpr(self.random.u32(..240))));
            made.operands[usize::from(has_data)] = Operand::List(list);
        }
    }

    fn address(&mut self, made: &mut Instruction) {
        let info = made.info();
        made.modifiers.offset = self.random.i32(self.target.offset_range(made.opcode));
        let is_buffer = matches!(info.format, Format::Mubuf | Format::Mtbuf);
        let mut allowed = match info.format {
            Format::Ds => Control::empty(),
            Format::Smem => Control::GLC | Control::DLC,
            _ => Control::GLC | Control::DLC | Control::SLC,
        };
        allowed.set(Control::OFFEN | Control::IDXEN, is_buffer);
        allowed.set(Control::TFE, info.format == Format::Mubuf && info.has(Flags::LOAD));
        made.modifiers.control = allowed & Control::from_bits_truncate(self.random.u16(..).into());
        if info.name.contains("csub") {
            made.modifiers.control |= Control::GLC;
        }
        made.modifiers.format =
            if info.format == Format::Mtbuf { self.random.u8(2..60) } else { 0 };
        for (operand, slot) in made.operands.iter_mut().zip(info.operands) {
            let is_off = match slot.class {
                Class::VgprOrOff if is_buffer => {
                    !made.modifiers.control.intersects(Control::OFFEN | Control::IDXEN)
                }
                Class::VgprOrOff => info.format == Format::Scratch && self.random.bool(),
                class => class == Class::SgprOrOff && self.random.bool(),
            };
            *operand = if is_off { Operand::Off } else { *operand };
        }
        if is_buffer && info.has(Flags::ATOMIC) {
            made.definitions[0] = made.operands[0].reg().expect("data is in a register");
        }
    }
}
