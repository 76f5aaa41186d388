//! Every opcode, with random operands and modifiers: our bytes against LLVM's, and our decoder.
//!
//! The instructions are made with no thought for the GPU, and kept if [`Bundle::check`] lets them
//! through. So LLVM judges that too.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use realgar_isa::{
    Bundle, Class, Control, Dpp, DppPattern, ExportTarget, Feature, Flags, Format, ImageKind,
    ImageShape, Instruction, Modifiers, Opcode, Operand, OutputScale, ParameterLoad, Piece, Reg,
    Rest, Slot, SubDword, Target, Type, VgprList, can_pair, decode, encode, image,
};

use crate::targets::Targets;
use crate::tools::file_of;

const TRIES_OF_EACH: usize = 20_000;
const PAIRS: usize = 40_000;
const BETWEEN_LANES: Control = Control::FETCH_INACTIVE.union(Control::BOUND_CTRL);

pub fn check(forms: usize, targets: &Targets) -> Result<()> {
    let targets: Vec<Target> = targets.iter().collect();
    let outcomes: Vec<Result<usize>> =
        targets.par_iter().map(|&target| compare(&legal_bundles(target, forms)?, target)).collect();
    for (target, outcome) in targets.iter().zip(&outcomes) {
        match outcome {
            Ok(count) => println!("{target}: {count} instructions agree with LLVM"),
            Err(error) => println!("{error:#}"),
        }
    }
    ensure!(outcomes.iter().all(Result::is_ok), "LLVM disagrees");
    super::formats::check()
}

fn legal_bundles(target: Target, forms: usize) -> Result<Vec<Bundle>> {
    let (mut maker, mut bundles) = (Maker { target, random: Rng::with_seed(1) }, Vec::new());
    let is_legal = |bundle: &Bundle| bundle.check(target, target.limits().vgprs).is_ok();
    let opcodes = Opcode::ALL.iter().copied().filter(|&opcode| target.has(opcode));
    for opcode in opcodes.clone() {
        let (tries, before) = (0..TRIES_OF_EACH, bundles.len());
        bundles
            .extend(tries.map(|_| maker.instruction(opcode).into()).filter(is_legal).take(forms));
        ensure!(bundles.len() > before, "{target}: no form of {opcode} is legal");
    }
    if target.has(Feature::DUAL_ISSUE) {
        let duals: Vec<Opcode> = opcodes.filter(|opcode| opcode.is_dual_y()).collect();
        bundles.extend((0..PAIRS).filter_map(|_| maker.pair(&duals)).filter(is_legal));
    }
    Ok(bundles)
}

/// Why the assembler refuses each of the lines that it does, by their indices.
fn refusals(lines: &[String], target: Target) -> Result<BTreeMap<usize, String>> {
    let file = file_of(lines.join("\n").as_bytes())?;
    let mut assembler = super::tool("llvm-mc", target);
    let said = assembler.args(["-triple=amdgcn", "-filetype=null"]).arg(file.path()).output()?;
    let refusal = |line: &str| {
        let (place, why) = line.split_once(": error: ")?;
        Some((place.rsplit(':').nth(1)?.parse::<usize>().ok()? - 1, why.to_owned()))
    };
    Ok(String::from_utf8_lossy(&said.stderr).lines().filter_map(refusal).collect())
}

fn compare(bundles: &[Bundle], target: Target) -> Result<usize> {
    let mut lines: Vec<String> =
        bundles.iter().map(|each| each.text(target, None).to_string()).collect();
    let (mut faults, mut bundles) = (Vec::new(), bundles.to_vec());
    let theirs = super::assemble(&lines.join("\n"), target).or_else(|_| {
        for (index, why) in refusals(&lines, target)?.into_iter().rev() {
            bundles.swap_remove(index);
            faults.push(format!("{target}: {}: {why}", lines.swap_remove(index)));
        }
        super::assemble(&lines.join("\n"), target)
    })?;
    ensure!(theirs.len() == bundles.len(), "LLVM gave another number of instructions");
    for ((bundle, line), theirs) in bundles.iter().zip(&lines).zip(theirs) {
        let mut ours = Vec::new();
        encode(bundle, target, &mut ours);
        let theirs: Vec<u32> =
            theirs.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let read =
            decode(&ours, target).map(|(read, size)| (read.text(target, None).to_string(), size));
        if ours != theirs {
            faults.push(format!("{target}: {line}: ours {ours:08x?}, LLVM's {theirs:08x?}"));
        } else if read != Ok((line.clone(), ours.len())) {
            faults.push(format!("{target}: {line}: read as {read:?}"));
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(bundles.len())
}

struct Maker {
    target: Target,
    random: Rng,
}

impl Maker {
    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// Some of `switches`, more often few than many.
    fn some_of(&mut self, switches: Control) -> Control {
        switches.iter().filter(|_| self.one_in(4)).collect()
    }

    fn pair(&mut self, opcodes: &[Opcode]) -> Option<Bundle> {
        let [x, y] = [(); 2].map(|()| {
            let opcode = self.pick(opcodes);
            self.instruction(opcode)
        });
        can_pair(&x, &y, self.target).then(|| Bundle::dual(x, y))
    }

    fn instruction(&mut self, opcode: Opcode) -> Instruction {
        let info = opcode.info();
        let mut made = Instruction::new(opcode, &[], &[]);
        if !(info.format == Format::Vopc && info.has(Flags::WRITES_EXEC) && self.random.bool()) {
            for (index, &slot) in info.definitions.iter().enumerate() {
                made.definitions[index] = self.register(slot, index);
            }
        }
        for (index, &slot) in info.operands.iter().enumerate() {
            // The hardware repeats the inline constants of this one in both halves.
            let is_odd = self.one_in(3) && opcode != Opcode::v_pk_fmac_f16;
            made.operands[index] = match slot.class {
                _ if info.tied_operand() == Some(index) => made.definitions[0].into(),
                _ if info.has(Flags::SWAP) => made.definitions[index].into(),
                Class::Literal => Operand::u32(0x1234),
                Class::Any | Class::Scalar if is_odd && self.random.bool() => {
                    self.constant(slot.ty)
                }
                Class::Any if is_odd => self.scalar(slot.ty).into(),
                _ => self.register(slot, index + 2).into(),
            };
        }
        match info.format {
            Format::Mimg => self.image(&mut made),
            Format::Exp => self.export(&mut made),
            Format::Ldsdir | Format::Vintrp => self.parameter(&mut made),
            Format::Vinterp => {
                self.vector_modifiers(&mut made);
                made.modifiers =
                    Modifiers { abs: 0, offset: self.random.i32(0..8), ..made.modifiers };
            }
            format if format.is_valu() => self.vector_modifiers(&mut made),
            format if format.is_memory() && !info.operands.is_empty() => self.address(&mut made),
            Format::Global => made.modifiers.control = self.some_of(Control::SCOPE_SYSTEM),
            _ if info.has(Flags::NO_IMMEDIATE) => {}
            _ if opcode == Opcode::s_waitcnt => made.modifiers.offset = self.random.u16(..).into(),
            Format::Sopk | Format::Sopp => made.modifiers.offset = self.random.i32(0..4),
            _ if info.has(Flags::MESSAGE) => made.modifiers.offset = 131,
            _ => {}
        }
        match opcode {
            _ if info.has(Flags::WAIT) && info.format == Format::Sopk => {
                made.operands[0] = Reg::NULL.into()
            }
            Opcode::s_barrier_signal => made.operands[0] = Operand::u32(u32::MAX),
            _ => {}
        }
        made
    }

    /// Each `place` has registers of its own, so that nothing overlaps.
    fn register(&mut self, slot: Slot, place: usize) -> Reg {
        let high = if self.one_in(4) && !slot.ty.is_16_bit() { 128 } else { 0 };
        match slot.class {
            Class::Any | Class::Vgpr | Class::VgprOrOff => {
                Reg::vgpr(high + 20 * place as u32 + self.random.u32(..16))
            }
            Class::Vcc => Reg::VCC,
            _ if slot.ty == Type::Mask && self.random.bool() => Reg::VCC,
            Class::Scalar => self.scalar(slot.ty),
            _ => Reg::sgpr(4 * self.random.u32(..20)),
        }
    }

    fn scalar(&mut self, ty: Type) -> Reg {
        match self.one_in(4) {
            true if ty.dwords() == 1 && self.one_in(3) => Reg::M0,
            true => self.pick(&[Reg::VCC, Reg::EXEC, Reg::NULL, Reg::FLAT_SCRATCH]),
            false => Reg::sgpr(2 * self.random.u32(..40)),
        }
    }

    fn constant(&mut self, ty: Type) -> Operand {
        Operand::Constant(self.pick(match ty {
            Type::F16 | Type::PackedF16 => &[7, 64, 0x3c00, 0xc400, 0x1234],
            _ if ty.is_16_bit() => &[7, 64, 0x1234],
            _ => &[7, 64, 0x3f80_0000, 0xffff_fff5, 0x4010 << 48, 0x1234, 0x1234 << 48],
        }))
    }

    fn vector_modifiers(&mut self, made: &mut Instruction) {
        let info = made.info();
        if self.one_in(4) {
            return;
        }
        let mut modifiers = made.modifiers;
        let is_packed = info.format == Format::Vop3p && !info.has(Flags::MIX);
        let has_halves = !info.has(Flags::SHORT_ONLY);
        for (index, slot) in info.sources().iter().enumerate().take(3) {
            let mut maybe = |allowed: bool| u8::from(allowed && self.one_in(3)) << index;
            // LLVM has no syntax for a modifier on the literal of a double.
            let is_double = slot.ty == Type::F64 && made.operands[index].reg().is_none();
            let has_signs = info.takes_input_modifiers(index) && !is_double;
            modifiers.neg |= maybe(has_signs);
            modifiers.abs |= maybe(
                has_signs && info.definitions.len() < 2 && (!is_packed || slot.ty.is_float()),
            );
            let has_both = is_packed && info.name.starts_with("v_pk_") || info.has(Flags::MIX);
            // Nor has it any for the high half of an SGPR beside a condition.
            let is_register = has_halves
                && made.operands[index]
                    .reg()
                    .is_some_and(|reg| reg.is_vgpr() || made.opcode != Opcode::v_cndmask_b16);
            modifiers.opsel |= maybe(is_register && (has_both || slot.ty.is_16_bit()));
            modifiers.opsel_hi ^= maybe(has_both && is_register);
        }
        let is_narrow = info.definitions.first().is_some_and(|slot| slot.ty.is_16_bit());
        if has_halves && is_narrow && self.one_in(3) {
            modifiers.opsel |= Modifiers::DEFINITION_HIGH;
        }
        modifiers.control = self.some_of(Control::CLAMP);
        if self.one_in(4) {
            modifiers.scale = self.pick(&[OutputScale::Half, OutputScale::Times2]);
        }
        match self.random.u8(..3) {
            _ if info.has(Flags::PERMUTE) => modifiers.control = self.some_of(BETWEEN_LANES),
            0 => {
                modifiers.dpp = self.dpp();
                modifiers.control |= self.some_of(BETWEEN_LANES);
            }
            1 => modifiers = modifiers.with_sub_dword(self.sub_dword(made)),
            _ => {}
        }
        made.modifiers = modifiers;
    }

    fn dpp(&mut self) -> Dpp {
        use DppPattern::*;
        let common = [QuadPerm(0x1b), RowShl(3), RowShr(1), RowRor(7), RowMirror, RowHalfMirror];
        let old = [WaveShl, WaveRol, WaveShr, WaveRor, RowBcast15, RowBcast31];
        let pattern = self.pick(&[&common[..], &old, &[RowShare(5), RowXmask(9)]].concat());
        match self.one_in(4) {
            true => Dpp::octets([1, 0, 3, 2, 7, 7, 4, 5]),
            false => Dpp::Rows { pattern, row_mask: 0xa, bank_mask: 0x7 },
        }
    }

    fn sub_dword(&mut self, made: &Instruction) -> SubDword {
        let (info, mut parts) = (made.info(), SubDword::default());
        for (source, operand) in
            parts.sources.iter_mut().zip(made.operands).take(info.sources().len())
        {
            *source = (self.pick(&Piece::ALL), operand.reg().is_some() && self.one_in(4));
        }
        // An accumulator is always whole.
        if info.format != Format::Vopc && !info.has(Flags::TIED) {
            (parts.result, parts.rest) = (self.pick(&Piece::ALL), self.pick(&Rest::ALL));
        }
        parts
    }

    fn parameter(&mut self, made: &mut Instruction) {
        let [attribute, channel] = [33, 4].map(|end| self.random.u8(..end));
        let mut load = ParameterLoad { attribute, channel, ..ParameterLoad::default() };
        match self.target.format(made.opcode) {
            Format::Ldsdir => {
                load.va_vdst = self.random.u8(..16);
                load.overtakes_memory =
                    self.target.has(Feature::PARAMETER_AWAITS_MEMORY) && self.random.bool();
            }
            Format::Vop3 => {
                self.vector_modifiers(made);
                load.select = self.random.u8(..2);
            }
            _ if made.operands().is_empty() => load.select = self.random.u8(..3),
            _ => {}
        }
        made.modifiers.offset = load.pack().into();
    }

    fn export(&mut self, made: &mut Instruction) {
        made.modifiers.offset = self.pick(&ExportTarget::all().collect::<Vec<_>>()).pack().into();
        made.modifiers.control =
            self.some_of(Control::DONE | Control::COMPRESSED | Control::VALID_MASK);
        made.operands =
            made.operands.map(|each| if self.random.bool() { each } else { Operand::Off });
    }

    fn cache_policy(&mut self, opcode: Opcode) -> Control {
        let has_hints = self.target.has(Feature::CACHE_SCOPES);
        let policy =
            self.some_of(Control::GLC | Control::SLC | Control::DLC | Control::SCOPE_SYSTEM);
        match opcode {
            // It has no form that returns nothing.
            _ if opcode.name().contains("csub") => Control::GLC,
            // LLVM takes only some of the temporal hints that have several bits.
            _ if has_hints
                && policy.contains(Control::GLC)
                && (policy.contains(Control::DLC)
                    || policy.contains(Control::SLC | Control::SCOPE_SYSTEM)) =>
            {
                Control::empty()
            }
            _ => policy,
        }
    }

    fn image(&mut self, made: &mut Instruction) {
        let mut allowed = Control::UNORM | Control::A16 | Control::D16;
        allowed.set(Control::TFE, made.opcode.has(Flags::LOAD));
        let has_data = made.info().flags.intersects(Flags::STORE | Flags::ATOMIC);
        if has_data {
            made.definitions[0] = made.operands[0].reg().expect("data is in a register");
        }
        let kind = match self.target.has(Feature::IMAGE_DIMENSIONS) {
            true => self.pick(&ImageKind::ALL),
            false => self.pick(&[ImageKind::D1, ImageKind::D1Array]),
        };
        let shape = ImageShape { kind, components: self.random.u8(1..16) };
        let control = self.some_of(allowed) | self.cache_policy(made.opcode);
        made.modifiers = Modifiers::from_immediate(shape.pack()).with(control);
        if made.opcode.has(Flags::RAY) {
            made.modifiers = image::ray_modifiers(self.target);
        }
        let dwords = image::address(made.opcode, made.modifiers, self.target).len() as u32;
        if self.random.bool() {
            let (starts, mut number) = (image::list_starts(made.opcode, dwords, self.target), 0);
            let list =
                VgprList::new((0..image::listed(made.opcode, dwords, self.target)).map(|at| {
                    number = if starts.contains(&at) { self.random.u32(..240) } else { number + 1 };
                    Reg::vgpr(number)
                }));
            made.operands[usize::from(has_data)] = Operand::List(list);
        }
    }

    fn address(&mut self, made: &mut Instruction) {
        let (info, range) = (made.info(), self.target.offset_range(made.opcode));
        let inside = self.random.i32(range.clone());
        made.modifiers.offset = self.pick(&[0, range.start, inside, inside, range.end - 1]);
        let is_buffer = matches!(info.format, Format::Mubuf | Format::Mtbuf);
        let mut allowed = Control::empty();
        allowed.set(Control::OFFEN | Control::IDXEN, is_buffer);
        allowed.set(Control::TFE, info.format == Format::Mubuf && info.has(Flags::LOAD));
        made.modifiers.control = self.some_of(allowed) | self.cache_policy(made.opcode);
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
