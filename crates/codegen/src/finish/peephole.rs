//! Takes the forms that the registers turn out to allow or to need, and drops what repeats.

use realgar_isa::Opcode::*;
use realgar_isa::{
    Feature, Flags, Format, Instruction, Modifiers, Operand, Reg, Target, Type, is_inline, is_short,
};

use super::Item;

pub(super) fn run(code: &[Instruction], target: Target) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::with_capacity(code.len() + code.len() / 2);
    // The comparison whose outcome is still in SCC.
    let mut compared: Option<&Instruction> = None;
    for instruction in code {
        let is_move = matches!(instruction.opcode, s_mov_b32 | s_mov_b64 | v_mov_b32)
            && instruction.modifiers == Modifiers::default();
        if compared == Some(instruction)
            || (is_move && instruction.operands[0] == instruction.definitions[0].into())
        {
            continue;
        }
        let clobbers = |compare: &&Instruction| {
            let overlaps = |(a, m): (Reg, u32)| {
                compare.reads(target).any(|(b, n)| a < b.offset(n) && b < a.offset(m))
            };
            instruction.opcode.has(Flags::WRITES_SCC) || instruction.writes(target).any(overlaps)
        };
        compared = if instruction.info().format == Format::Sopc {
            Some(instruction)
        } else {
            compared.filter(|compare| !clobbers(compare))
        };
        match items.last_mut() {
            Some(last) if has_tested(&last.instruction, instruction) => {}
            Some(last) if let Some(both) = joined(&last.instruction, instruction) => {
                last.instruction = both.tagged_as(instruction)
            }
            _ => {
                let short = shortened(instruction).filter(|short| target.has(short.opcode));
                push_legal(
                    short.map_or(*instruction, |short| short.tagged_as(instruction)),
                    target,
                    &mut items,
                )
            }
        }
    }
    items
}

/// Appends an instruction, or what must stand for it with these registers on this GPU.
fn push_legal(mut instruction: Instruction, target: Target, items: &mut Vec<Item>) {
    let (format, [first, second]) = (instruction.opcode.format(), instruction.definitions);
    if instruction.opcode == v_swap_b32 && !target.has(v_swap_b32) {
        let xor = |to| Instruction::new(v_xor_b32, &[to], &[first.into(), second.into()]);
        return items.extend([first, second, first].map(xor).map(Item::from));
    }
    if matches!(format, Format::Mubuf | Format::Mtbuf)
        && !target.has(Feature::CONSTANT_BUFFER_OFFSET)
    {
        let zeros = instruction.operands.iter_mut().filter(|each| **each == Operand::u32(0));
        zeros.for_each(|offset| *offset = Reg::NULL.into());
    }
    // A mask other than VCC takes the long encoding. It can hold the literal until it is written.
    if !target.has(Feature::LONG_LITERAL)
        && format.is_valu()
        && let Operand::Constant(bits) = instruction.operands[0]
        && let ty = instruction.operand_type(0, target)
        && !is_inline(bits, ty)
        && !is_short(&instruction, target)
    {
        let mask = if first.is_scalar() { first } else { second };
        let set = |at| {
            Instruction::new(
                s_mov_b32,
                &[mask.offset(at)],
                &[Operand::u32((bits >> (32 * at)) as u32)],
            )
        };
        items.extend((0..ty.dwords()).map(set).map(Item::from));
        instruction.operands[0] = mask.into();
    }
    items.push(instruction.into());
}

/// Whether `first` leaves in SCC what `second` would: that its result is not zero.
fn has_tested(first: &Instruction, second: &Instruction) -> bool {
    matches!(first.opcode, s_and_b32 | s_or_b32 | s_xor_b32 | s_bfe_u32 | s_lshr_b32)
        && second.opcode == s_cmp_lg_u32
        && second.operands[..2] == [first.definitions[0].into(), Operand::u32(0)]
}

/// One move for two halves of a pair.
fn joined(first: &Instruction, second: &Instruction) -> Option<Instruction> {
    let to = first.definitions[0];
    if (first.opcode, second.opcode) != (s_mov_b32, s_mov_b32)
        || !to.index().is_multiple_of(2)
        || second.definitions[0] != to.offset(1)
    {
        return None;
    }
    let from = match (first.operands[0], second.operands[0]) {
        (Operand::Reg(low), Operand::Reg(high))
            if low.is_sgpr() && low.index().is_multiple_of(2) && high == low.offset(1) =>
        {
            low.into()
        }
        (Operand::Constant(low), Operand::Constant(high))
            if is_inline(high << 32 | low, Type::B64) =>
        {
            Operand::Constant(high << 32 | low)
        }
        _ => return None,
    };
    Some(Instruction::new(s_mov_b64, &[to], &[from]))
}

fn shortened(instruction: &Instruction) -> Option<Instruction> {
    let (result, [a, b, c, _]) = (instruction.definitions[0], instruction.operands);
    let literal = |operand, ty| match operand {
        Operand::Constant(bits) if !is_inline(bits, ty) => Some(bits),
        _ => None,
    };
    let small = |operand| {
        i16::try_from(literal(operand, Type::B32)? as i32)
            .ok()
            .map(|small| Modifiers::from_immediate(small as u16))
    };
    match instruction.opcode {
        s_mov_b32 => Some(Instruction::new(s_movk_i32, &[result], &[]).with(small(a)?)),
        s_mul_i32 if a == result.into() => {
            Some(Instruction::new(s_mulk_i32, &[result], &[a]).with(small(b)?))
        }
        v_fma_f32 if instruction.modifiers == Modifiers::default() => {
            let (opcode, operands) = match (literal(a, Type::F32), literal(c, Type::F32)) {
                _ if !b.is_vgpr() => return None,
                _ if c == result.into() => (v_fmac_f32, [a, b, c]),
                (None, Some(_)) => (v_fmaak_f32, [a, b, c]),
                (Some(_), _) if c.is_vgpr() => (v_fmamk_f32, [b, a, c]),
                _ => return None,
            };
            Some(Instruction::new(opcode, &[result], &operands))
        }
        v_fma_f16 | v_mad_f32
            if instruction.modifiers == Modifiers::default()
                && b.is_vgpr()
                && c == result.into() =>
        {
            Some(Instruction { opcode: instruction.opcode.accumulating_twin()?, ..*instruction })
        }
        _ => None,
    }
}
