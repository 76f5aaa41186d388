//! What a GPU cannot encode, or would not do as written.

use smallvec::SmallVec;

use crate::constant::literal_word;
use crate::encoding::{is_legal_pair, switches};
use crate::{
    Bundle, Class, Control, Dpp, ExportTarget, Feature, Flags, Format, Hazard, Instruction,
    Modifiers, Opcode, Operand, OutputScale, Reg, SubDword, Target, Type, image, is_inline,
    is_short,
};

type Verdict = Result<(), &'static str>;

fn refuse_if(is_wrong: bool, why: &'static str) -> Verdict {
    if is_wrong { Err(why) } else { Ok(()) }
}

impl Bundle {
    /// Whether it is legal in a wave that has `vgprs` VGPRs.
    pub fn check(&self, target: Target, vgprs: u32) -> Verdict {
        self.iter().try_for_each(|each| check(each, target, vgprs))?;
        let is_bad_pair = |second| !is_legal_pair(&self.first, second, target);
        refuse_if(self.second.as_ref().is_some_and(is_bad_pair), "these two cannot issue together")
    }
}

fn check(instruction: &Instruction, target: Target, vgprs: u32) -> Verdict {
    refuse_if(!target.has(instruction.opcode), "the GPU lacks this opcode")?;
    let has_room = switches(instruction, target).contains(instruction.modifiers.control);
    refuse_if(!has_room, "the encoding has no room for a switch")?;
    refuse_if(
        instruction.info().flags.intersects(Flags::STORE | Flags::ATOMIC)
            && instruction.modifiers.has(Control::DLC)
            && target.has(Hazard::DLC_WITH_GLC),
        "DLC on a store or an atomic can hang",
    )?;
    match instruction.info().format {
        Format::Mimg => image(instruction, target)?,
        Format::Exp => export(instruction, target)?,
        format if format.is_memory() => address(instruction, target)?,
        format if format.is_valu() => vector(instruction, target)?,
        _ => {}
    }
    registers(instruction, target, vgprs)?;
    classes(instruction, target)?;
    literals(instruction, target)
}

fn registers(instruction: &Instruction, target: Target, vgprs: u32) -> Verdict {
    let sgprs = match target.has(Feature::FLAT_SCRATCH_REGISTER) {
        true => Reg::FLAT_SCRATCH.number() + 2,
        // A tuple may run on into VCC, which directly follows the last SGPR.
        false => Reg::VCC.number() + 2,
    };
    for (reg, dwords) in instruction.reads(target).chain(instruction.writes(target)) {
        let end = reg.number() + dwords;
        refuse_if(reg.is_vgpr() && end > vgprs, "a VGPR is beyond those that the wave has")?;
        refuse_if(reg.is_sgpr() && end > sgprs, "an SGPR is beyond those that the wave has")?;
        let is_tuple = reg.index() < Reg::SCALAR_COUNT && dwords > 1;
        let fits = reg.number().is_multiple_of(dwords.next_power_of_two().min(4))
            && end as usize <= Reg::SCALAR_COUNT;
        refuse_if(is_tuple && !fits, "a tuple of SGPRs is misaligned")?;
    }
    let names_null = instruction.definitions().contains(&Reg::NULL)
        || instruction.operands().contains(&Reg::NULL.into());
    refuse_if(names_null && !target.has(Feature::NULL_REGISTER), "the GPU has no null register")?;

    let info = instruction.info();
    let is_pseudo_scalar = info.has(Flags::TRANS | Flags::IGNORES_EXEC);
    let is_out_of_reach = |(reg, _): (Reg, u32)| match info.format {
        _ if reg.is_vgpr() => false,
        _ if is_pseudo_scalar => !reg.is_sgpr(),
        Format::Smem => reg >= Reg::NULL,
        _ => reg.index() >= Reg::SCALAR_COUNT,
    };
    refuse_if(instruction.writes(target).any(is_out_of_reach), "a register cannot be written")
}

fn classes(instruction: &Instruction, target: Target) -> Verdict {
    let info = instruction.info();
    let results_fit = (instruction.definitions().iter().zip(info.definitions))
        .all(|(reg, slot)| reg.is_vgpr() == (slot.class == Class::Vgpr));
    refuse_if(!results_fit, "a result is in the wrong register file")?;
    instruction.operands().iter().zip(info.operands).try_for_each(|(&operand, slot)| {
        let fits = match (slot.class, operand) {
            (_, Operand::List(list)) => {
                let dwords =
                    || image::address(instruction.opcode, instruction.modifiers, target).len();
                slot.ty == Type::Place
                    && list.count() == image::listed(instruction.opcode, dwords() as u32, target)
                    && list.count() > 1
            }
            (class, Operand::Off) => matches!(class, Class::VgprOrOff | Class::SgprOrOff),
            (Class::Any, _) => true,
            (Class::Vgpr | Class::VgprOrOff, _) => operand.is_vgpr(),
            (Class::Vcc, _) => operand == Reg::VCC.into(),
            (Class::Literal, _) => operand.reg().is_none(),
            (Class::SgprOrOff, Operand::Constant(_)) => false,
            (Class::Sgpr, Operand::Constant(_)) => slot.ty == Type::Mask,
            (Class::Scalar | Class::Sgpr | Class::SgprOrOff, _) => !operand.is_vgpr(),
        };
        refuse_if(!fits, "an operand is in the wrong register file")
    })
}

/// Whether an operand needs the word after the instruction.
fn is_literal(instruction: &Instruction, index: usize, target: Target) -> bool {
    let Operand::Constant(bits) = instruction.operands[index] else { return false };
    instruction.info().operands[index].class == Class::Literal
        || instruction.form.literals >> index & 1 != 0
        || !is_inline(bits, instruction.operand_type(index, target))
}

fn literals(instruction: &Instruction, target: Target) -> Verdict {
    let (format, modifiers) = (instruction.info().format, instruction.modifiers);
    let mut literal = None;
    for (index, &operand) in instruction.operands().iter().enumerate() {
        let Operand::Constant(bits) = operand else { continue };
        if is_literal(instruction, index, target) {
            let word = literal_word(bits, instruction.operand_type(index, target))
                .ok_or("a constant does not fit a literal")?;
            refuse_if(*literal.get_or_insert(word) != word, "there are two literals")?;
        }
    }
    let has_room = || match format {
        _ if modifiers.dpp != Dpp::None || modifiers.has(Control::SDWA) => false,
        _ if format.is_valu() => target.has(Feature::LONG_LITERAL) || is_short(instruction, target),
        _ => format.is_salu(),
    };
    refuse_if(literal.is_some() && !has_room(), "the encoding has no room for a literal")
}

fn vector(instruction: &Instruction, target: Target) -> Verdict {
    let (info, modifiers) = (instruction.info(), instruction.modifiers);
    let is_overloaded =
        scalar_inputs(instruction, target) > target.constant_bus(instruction.opcode);
    refuse_if(is_overloaded, "too many scalar operands")?;
    let is_cmpx = info.format == Format::Vopc && info.has(Flags::WRITES_EXEC);
    refuse_if(
        is_cmpx && instruction.definitions().is_empty() == target.has(Feature::CMPX_WRITES_MASK),
        "whether `v_cmpx` writes a lane mask is not for the code to choose",
    )?;
    let is_scaled = modifiers.scale != OutputScale::None;
    refuse_if(is_scaled && !info.has(Flags::OMOD), "the result cannot be scaled")?;
    refuse_if(
        modifiers.has(Control::CLAMP) && !info.has(Flags::CLAMP),
        "the result cannot be clamped",
    )?;
    refuse_if(
        modifiers.opsel != 0 && !target.has_opsel(instruction.opcode),
        "this opcode cannot choose halves",
    )?;
    if info.format != Format::Vop3p {
        let is_refused = |index: usize| {
            (modifiers.neg | modifiers.abs) >> index & 1 != 0 && !info.takes_input_modifiers(index)
        };
        refuse_if((0..3).any(is_refused), "an operand cannot have its sign changed")?;
    }
    let selects_lane =
        matches!(instruction.opcode, Opcode::v_readlane_b32 | Opcode::v_writelane_b32);
    refuse_if(selects_lane && is_literal(instruction, 1, target), "a lane cannot be a literal")?;
    if info.has(Flags::SHORT_ONLY) {
        let mut later = instruction.operands().iter().zip(info.sources()).skip(1);
        let fits = later.all(|(operand, slot)| operand.is_vgpr() || slot.class == Class::Literal);
        refuse_if(!fits, "only the first operand can be scalar")?;
    }
    if modifiers.dpp != Dpp::None {
        dpp(instruction, target)?;
    }
    modifiers.sub_dword().map_or(Ok(()), |parts| sub_dword(instruction, parts, target))
}

/// The distinct SGPRs and literals that a vector instruction reads.
fn scalar_inputs(instruction: &Instruction, target: Target) -> u32 {
    let mut inputs = SmallVec::<[_; Instruction::MAX_OPERANDS]>::new();
    for (index, &operand) in instruction.operands().iter().enumerate() {
        let counts = match operand {
            // The lane of `v_writelane` comes another way.
            Operand::Reg(Reg::M0) if index == 1 && instruction.opcode.has(Flags::IGNORES_EXEC) => {
                false
            }
            Operand::Reg(reg) => reg.is_scalar() && reg != Reg::NULL,
            _ => is_literal(instruction, index, target),
        };
        // Where the encoding implies VCC, that is not the register that another operand may name.
        let is_implied = || {
            let slot = instruction.info().operands[index];
            slot.class == Class::Vcc || (slot.ty == Type::Mask && is_short(instruction, target))
        };
        let dwords =
            || if is_implied() { 2 } else { instruction.operand_type(index, target).dwords() };
        let input = counts.then(|| (operand, dwords()));
        inputs.extend(input.filter(|input| !inputs.contains(input)));
    }
    inputs.len() as u32 + u32::from(instruction.opcode.has(Flags::INDEXES_REGISTERS))
}

fn dpp(instruction: &Instruction, target: Target) -> Verdict {
    let Modifiers { dpp, control, .. } = instruction.modifiers;
    let mut needs = match dpp {
        Dpp::Rows { pattern, .. } => pattern.needs(),
        _ => Feature::DPP8,
    };
    if control.contains(Control::FETCH_INACTIVE) {
        needs |= Feature::DPP_ROW_SHARE;
    }
    if !is_short(instruction, target) {
        needs |= Feature::LONG_DPP;
    }
    let has_form = target.has_dpp(instruction.opcode) && !control.contains(Control::SDWA);
    refuse_if(!has_form || !target.has(needs), "the GPU lacks this form of DPP")?;
    let mut sources = instruction.operands().iter().zip(instruction.info().operands).take(2);
    let fits = sources.all(|(operand, slot)| operand.is_vgpr() || slot.ty == Type::Mask);
    refuse_if(!fits, "DPP needs its first two operands in VGPRs")
}

fn sub_dword(instruction: &Instruction, parts: SubDword, target: Target) -> Verdict {
    let (info, modifiers) = (instruction.info(), instruction.modifiers);
    let has_form = target.has_sdwa(instruction.opcode) && modifiers.opsel == 0;
    refuse_if(!has_form, "this opcode has no SDWA")?;
    let (has_scalars, compares) = (target.has(Feature::SDWA_SCALARS), info.format == Format::Vopc);
    for (index, (operand, slot)) in instruction.operands().iter().zip(info.sources()).enumerate() {
        let fits = match slot.ty {
            Type::Mask => *operand == Reg::VCC.into(),
            _ => operand.is_vgpr() || has_scalars,
        };
        refuse_if(!fits, "SDWA cannot reach an operand")?;
        let is_extended = parts.sources.get(index).is_some_and(|source| source.1);
        refuse_if(is_extended && info.takes_input_modifiers(index), "a float cannot be extended")?;
    }
    let is_implied = |reg: &Reg| reg.is_vgpr() || *reg == Reg::VCC || (compares && has_scalars);
    refuse_if(!instruction.definitions().iter().all(is_implied), "SDWA writes a lane mask to VCC")?;
    let has_room = match modifiers.scale {
        OutputScale::None => !(compares && has_scalars && modifiers.has(Control::CLAMP)),
        _ => has_scalars && info.definitions[0].ty.is_float(),
    };
    refuse_if(!has_room, "SDWA has no room for this change of the result")
}

fn address(instruction: &Instruction, target: Target) -> Verdict {
    let (info, modifiers) = (instruction.info(), instruction.modifiers);
    let Some(&scalar) = instruction.operands[..info.sources().len()].last() else { return Ok(()) };
    let fits = target.offset_range(instruction.opcode).contains(&modifiers.offset);
    refuse_if(!fits, "the offset is out of range")?;
    let needs = match (info.format, instruction.operands[0], scalar) {
        (Format::Smem, _, Operand::Reg(_)) if modifiers.offset != 0 => Feature::TWO_SCALAR_OFFSETS,
        (Format::Mubuf | Format::Mtbuf, _, Operand::Constant(_)) => Feature::CONSTANT_BUFFER_OFFSET,
        (Format::Scratch, Operand::Off, Operand::Off) => Feature::CONSTANT_SCRATCH_ADDRESS,
        (Format::Scratch, Operand::Reg(_), Operand::Reg(_)) => Feature::TWO_SCRATCH_ADDRESSES,
        _ => Feature::empty(),
    };
    refuse_if(!target.has(needs), "the GPU lacks this form of address")
}

fn image(instruction: &Instruction, target: Target) -> Verdict {
    image::check(instruction.opcode, instruction.modifiers, target)?;
    let returns_elsewhere = |&result: &Reg| instruction.operands[0] != result.into();
    refuse_if(
        instruction.opcode.has(Flags::ATOMIC)
            && instruction.definitions().iter().any(returns_elsewhere),
        "an image atomic returns its result in its data",
    )
}

fn export(instruction: &Instruction, target: Target) -> Verdict {
    let is_there = match ExportTarget::unpack(instruction.modifiers.immediate()) {
        Some(ExportTarget::Null | ExportTarget::Parameter(_)) => {
            !target.has(Feature::ATTRIBUTE_RING)
        }
        Some(ExportTarget::Primitive | ExportTarget::Position(4)) => target.has(Feature::NGG),
        Some(ExportTarget::DualSource(_)) => target.has(Feature::DUAL_SOURCE_TARGETS),
        other => other.is_some(),
    };
    refuse_if(!is_there, "the GPU cannot export to there")?;
    refuse_if(
        instruction.modifiers.has(Control::COMPRESSED)
            && instruction.operands[2..] != [Operand::Off; 2],
        "a compressed export has two operands",
    )
}
