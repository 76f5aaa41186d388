//! What can be encoded, but the hardware would not do as written.

use crate::{
    Bundle, Class, Flags, Format, Instruction, Operand, Reg, Target, Type, can_pair, image,
    is_inline,
};

fn refuse_if(is_wrong: bool, why: &'static str) -> Result<(), &'static str> {
    if is_wrong { Err(why) } else { Ok(()) }
}

impl Bundle {
    /// Whether it is legal in a wave that has `vgprs` VGPRs.
    pub fn check(&self, target: Target, vgprs: u32) -> Result<(), &'static str> {
        self.iter().try_for_each(|each| check(each, target, vgprs))?;
        let is_bad_pair = |second| {
            !target.has(crate::Feature::DUAL_ISSUE) || !can_pair(&self.first, second, target)
        };
        refuse_if(self.second.as_ref().is_some_and(is_bad_pair), "these two cannot issue together")
    }
}

fn check(instruction: &Instruction, target: Target, vgprs: u32) -> Result<(), &'static str> {
    for (reg, dwords) in instruction.reads(target).chain(instruction.writes(target)) {
        refuse_if(
            reg.is_vgpr() && reg.number() + dwords > vgprs,
            "a VGPR is beyond those that the wave has",
        )?;
        let is_tuple = reg.index() < Reg::SCALAR_COUNT && dwords > 1;
        let fits = reg.number().is_multiple_of(dwords.next_power_of_two().min(4))
            && reg.index() + dwords as usize <= Reg::SCALAR_COUNT;
        refuse_if(is_tuple && !fits, "a tuple of SGPRs is misaligned")?;
    }
    let is_read_only = |(reg, _): (Reg, u32)| reg.is_scalar() && reg.index() >= Reg::SCALAR_COUNT;
    refuse_if(instruction.writes(target).any(is_read_only), "a register cannot be written")?;

    let info = instruction.info();
    if info.format == Format::Mimg {
        image::check(instruction.opcode, instruction.modifiers, target)?;
        let returns_elsewhere = |&result: &Reg| instruction.operands[0] != result.into();
        refuse_if(
            info.has(Flags::ATOMIC) && instruction.definitions().iter().any(returns_elsewhere),
            "an image atomic returns its result in its data",
        )?;
    }
    let is_overloaded = info.format.is_valu()
        && scalar_inputs(instruction, target) > target.constant_bus(instruction.opcode);
    refuse_if(is_overloaded, "too many scalar operands")?;
    instruction.operands().iter().zip(info.operands).try_for_each(|(operand, slot)| {
        let fits = match slot.class {
            _ if let Operand::List(list) = operand => {
                let dwords =
                    || image::address(instruction.opcode, instruction.modifiers, target).len();
                slot.ty == Type::Place
                    && list.count()
                        == target.address_list_length(instruction.opcode, dwords() as u32)
                    && list.count() > 1
            }
            Class::Vgpr => operand.is_vgpr(),
            Class::VgprOrOff => operand.is_vgpr() || *operand == Operand::Off,
            Class::Any => true,
            _ => !operand.is_vgpr(),
        };
        refuse_if(!fits, "an operand is in the wrong register file")
    })
}

/// The distinct SGPRs and literals that a vector instruction reads.
fn scalar_inputs(instruction: &Instruction, target: Target) -> u32 {
    let info = instruction.info();
    if info.has(Flags::IGNORES_EXEC) && info.format == Format::Vop3 {
        return 0;
    }
    let mut inputs = Vec::new();
    for (index, &operand) in instruction.operands().iter().enumerate() {
        let counts = match operand {
            Operand::Constant(bits) => !is_inline(bits, instruction.operand_type(index, target)),
            Operand::Reg(reg) => reg.is_scalar() && reg != Reg::NULL,
            Operand::Off | Operand::List(_) => false,
        };
        if counts && !inputs.contains(&operand) {
            inputs.push(operand);
        }
    }
    inputs.len() as u32
}
