//! Sets up scratch memory where the hardware does not, and gives its accesses what they need there.
//!
//! Whether a shader has scratch memory is known only after spilling. So the passes before this one
//! write the accesses of the latest GPUs, and leave the last few SGPRs free.

use realgar_ir::abi::{Content, Interface};
use realgar_isa::Opcode::{self, *};
use realgar_isa::{
    BufferDescriptor, Control, Feature, Flags, Format, HardwareField, Instruction, Modifiers,
    Operand, Reg, Target,
};

use crate::allocate::Block;

/// The hardware registers with the two halves of the base.
const BASE_REGISTERS: [u8; 2] = [20, 21];

/// The SGPRs that are held throughout: a descriptor, or a zero to stand for no address.
fn held_sgprs(target: Target) -> u32 {
    match target.has(scratch_load_b32) {
        true => u32::from(!target.has(Feature::CONSTANT_SCRATCH_ADDRESS)),
        false => 4,
    }
}

/// The SGPRs that allocation can use.
pub fn free_sgprs(target: Target) -> u32 {
    let (all, held) = (target.limits().sgprs, held_sgprs(target));
    all - all % held.max(1) - held
}

pub(super) fn set_up(blocks: &mut [Block], interface: &Interface, target: Target) {
    let argument = |content| {
        let id = interface.find_argument(content).expect("the GPU needs the argument");
        Reg::sgpr(interface.arguments[id].register)
    };
    let (base, offset) = (argument(Content::ScratchBase), argument(Content::ScratchOffset));
    let code = blocks.iter().flat_map(|block| &block.code);
    let sgprs = code.flat_map(|each| each.writes(target)).filter(|(reg, _)| reg.is_sgpr());
    let arguments = interface.registers(realgar_ir::abi::RegisterFile::Scalar);
    let used = sgprs.map(|(reg, dwords)| reg.number() + dwords).fold(arguments, u32::max);
    let held = Reg::from_index(used.next_multiple_of(held_sgprs(target).max(1)) as usize);

    let has_instructions = target.has(scratch_load_b32);
    let sum = match () {
        () if !has_instructions => held,
        () if target.has(Feature::FLAT_SCRATCH_REGISTER) => Reg::FLAT_SCRATCH,
        () => Reg::VCC,
    };
    let make = |opcode: Opcode, to: Reg, from: &[Operand]| Instruction::new(opcode, &[to], from);
    let mut prologue = vec![
        make(s_add_u32, sum, &[base.into(), offset.into()]),
        make(s_addc_u32, sum.offset(1), &[base.offset(1).into(), Operand::u32(0)]),
    ];
    if !has_instructions {
        let words = BufferDescriptor::scratch(target, 0).pack(target);
        let fill = |at: u32| make(s_mov_b32, held.offset(at), &[Operand::u32(words[at as usize])]);
        prologue.extend([2, 3].map(fill));
    } else if sum == Reg::VCC {
        prologue.extend((0..).zip(BASE_REGISTERS).map(|(half, register)| {
            let field = HardwareField { register, offset: 0, bits: 32 };
            Instruction::new(s_setreg_b32, &[], &[sum.offset(half).into()])
                .with(Modifiers::from_immediate(field.pack()))
        }));
    }

    let mut needs_zero = false;
    let code = blocks.iter_mut().flat_map(|block| &mut block.code);
    for access in code.filter(|each| each.opcode.format() == Format::Scratch) {
        let scalar = access.info().sources().len() - 1;
        if !has_instructions {
            *access = through_descriptor(access, held).tagged_as(access);
        } else if [0, scalar].map(|at| access.operands[at]) == [Operand::Off; 2]
            && held_sgprs(target) > 0
        {
            (access.operands[scalar], needs_zero) = (held.into(), true);
        }
    }
    prologue.extend(needs_zero.then(|| make(s_mov_b32, held, &[Operand::u32(0)])));
    blocks[0].code.splice(..0, prologue);
}

fn through_descriptor(access: &Instruction, descriptor: Reg) -> Instruction {
    let opcode = access.opcode.addressed_as(Format::Mubuf).expect("buffers have each access");
    let [address, second, third, _] = access.operands;
    let is_store = access.opcode.has(Flags::STORE);
    let scalar = if is_store { third } else { second };
    let scalar = scalar.reg().map_or(Operand::u32(0), Operand::Reg);
    let operands = [second, address, descriptor.into(), scalar];
    let mut modifiers = access.modifiers;
    modifiers.control.set(Control::OFFEN, address != Operand::Off);
    Instruction::new(opcode, access.definitions(), &operands[usize::from(!is_store)..])
        .with(modifiers)
}
