//! The scalar ALU, and program control.

use realgar_isa::Opcode::*;
use realgar_isa::{Flags, Format, HardwareField, Instruction, Message, Predicate, Reg, Type};

use crate::bits::{
    first_unlike_sign, ones, or_all_ones, signed_field, unsigned_field, whole_quads,
};
use crate::float::Mode;
use crate::wave::{Status, Wave};
use crate::{Result, Stop};

const WORKGROUP_BARRIER: i16 = -1;
/// The hardware registers that hold the halves of the base of scratch memory.
const FLAT_SCRATCH_HALVES: [u8; 2] = [20, 21];

pub fn run(instruction: &Instruction, wave: &mut Wave) -> Result {
    let info = instruction.info();
    let operand = |index: usize| {
        let dwords = info.operands.get(index).map_or(1, |slot| slot.ty.dwords());
        wave.scalar(instruction.operands[index], dwords)
    };
    let (a, mut b) = (operand(0), operand(1));
    if info.format == Format::Sopk {
        let immediate = instruction.modifiers.immediate();
        let unsigned = info.predicate.is_some() && info.operands[0].ty != Type::I32;
        b = if unsigned { immediate.into() } else { u64::from(immediate as i16 as u32) };
    }
    if let Some(predicate) = info.predicate {
        let signed = info.operands[0].ty == Type::I32;
        let order = if signed { (a as i32).cmp(&(b as i32)) } else { a.cmp(&b) };
        let outcome = [Predicate::LT, Predicate::EQ, Predicate::GT][(order as i8 + 1) as usize];
        wave.scc = predicate.contains(outcome);
        return Ok(());
    }
    let dwords = info.definitions.first().map_or(1, |slot| slot.ty.dwords());
    let result = instruction.definitions[0];
    if info.has(Flags::SAVES_EXEC) {
        let old = wave.scalar(Reg::EXEC.into(), dwords);
        let new = combine_masks(info.name, a, old).ok_or(Stop::Unsupported)?;
        wave.set_scalar(result, dwords, if info.name.contains("wrexec") { new } else { old });
        wave.set_scalar(Reg::EXEC, dwords, new);
        wave.scc = wave.scalar(Reg::EXEC.into(), dwords) != 0;
    } else if let Some((value, flag)) = arithmetic(instruction, a, b, wave.scc) {
        wave.set_scalar(result, dwords, value);
        if info.has(Flags::WRITES_SCC) {
            wave.scc = flag.unwrap_or(value << (64 - 32 * dwords) != 0);
        }
    } else {
        control(instruction, a, wave)?;
    }
    Ok(())
}

fn combine_masks(name: &str, source: u64, exec: u64) -> Option<u64> {
    let (operation, _) = name.strip_prefix("s_")?.rsplit_once('_')?.0.rsplit_once('_')?;
    Some(match operation {
        "and" => source & exec,
        "or" => source | exec,
        "xor" => source ^ exec,
        "nand" => !(source & exec),
        "nor" => !(source | exec),
        "xnor" => !(source ^ exec),
        "and_not0" => !source & exec,
        "or_not0" => !source | exec,
        "and_not1" => source & !exec,
        "or_not1" => source | !exec,
        _ => return None,
    })
}

/// The result, and SCC where that is anything but "the result is not zero".
fn arithmetic(instruction: &Instruction, a: u64, b: u64, scc: bool) -> Option<(u64, Option<bool>)> {
    let (x, y, i, j) = (a as u32, b as u32, a as i32, b as i32);
    let flagged = |(value, flag): (u32, bool)| Some((value.into(), Some(flag)));
    let overflowed = |(value, flag): (i32, bool)| flagged((value as u32, flag));
    let shift_add =
        |count: u32| flagged((((a << count) + b) as u32, ((a << count) + b) >> 32 != 0));
    let width = y >> 16 & 0x7f;
    let value = match instruction.opcode {
        s_add_u32 => return flagged(x.overflowing_add(y)),
        s_sub_u32 => return flagged(x.overflowing_sub(y)),
        s_addc_u32 => return flagged(x.carrying_add(y, scc)),
        s_subb_u32 => return flagged(x.borrowing_sub(y, scc)),
        s_add_i32 | s_addk_i32 => return overflowed(i.overflowing_add(j)),
        s_sub_i32 => return overflowed(i.overflowing_sub(j)),
        s_lshl1_add_u32 => return shift_add(1),
        s_lshl2_add_u32 => return shift_add(2),
        s_lshl3_add_u32 => return shift_add(3),
        s_lshl4_add_u32 => return shift_add(4),
        s_min_i32 => return overflowed((i.min(j), i < j)),
        s_max_i32 => return overflowed((i.max(j), i >= j)),
        s_min_u32 => return flagged((x.min(y), x < y)),
        s_max_u32 => return flagged((x.max(y), x >= y)),
        s_bitcmp0_b32 => return flagged((0, x >> (y & 31) & 1 == 0)),
        s_bitcmp1_b32 => return flagged((0, x >> (y & 31) & 1 == 1)),
        s_bitcmp0_b64 => return flagged((0, a >> (y & 63) & 1 == 0)),
        s_bitcmp1_b64 => return flagged((0, a >> (y & 63) & 1 == 1)),

        s_mov_b32 | s_mov_b64 => a,
        s_movk_i32 => b,
        s_cmovk_i32 => [a, b][usize::from(scc)],
        s_cselect_b32 | s_cselect_b64 | s_cmov_b32 | s_cmov_b64 => [b, a][usize::from(scc)],
        s_abs_i32 => i.unsigned_abs().into(),
        s_absdiff_i32 => i.wrapping_sub(j).unsigned_abs().into(),
        s_mul_i32 | s_mulk_i32 => x.wrapping_mul(y).into(),
        s_add_nc_u64 => a.wrapping_add(b),
        s_sub_nc_u64 => a.wrapping_sub(b),
        s_mul_u64 => a.wrapping_mul(b),
        s_mul_hi_u32 => (a * b) >> 32,
        s_mul_hi_i32 => ((i64::from(i) * i64::from(j)) >> 32) as u64,
        s_not_b32 | s_not_b64 => !a,
        s_and_b32 | s_and_b64 => a & b,
        s_or_b32 | s_or_b64 => a | b,
        s_xor_b32 | s_xor_b64 => a ^ b,
        s_nand_b32 | s_nand_b64 => !(a & b),
        s_nor_b32 | s_nor_b64 => !(a | b),
        s_xnor_b32 | s_xnor_b64 => !(a ^ b),
        s_and_not1_b32 | s_and_not1_b64 => a & !b,
        s_or_not1_b32 | s_or_not1_b64 => a | !b,
        s_lshl_b32 => x.wrapping_shl(y).into(),
        s_lshr_b32 => x.wrapping_shr(y).into(),
        s_ashr_i32 => i.wrapping_shr(y) as u64,
        s_lshl_b64 => a.wrapping_shl(y),
        s_lshr_b64 => a.wrapping_shr(y),
        s_ashr_i64 => (a as i64).wrapping_shr(y) as u64,
        s_bfe_u32 => unsigned_field(a, y & 31, width),
        s_bfe_u64 => unsigned_field(a, y & 63, width),
        s_bfe_i32 => signed_field(i.into(), y & 31, width) as u64,
        s_bfe_i64 => signed_field(a as i64, y & 63, width) as u64,
        s_bfm_b32 => ((1 << (x & 31)) - 1) << (y & 31),
        s_bfm_b64 => ((1 << (x & 63)) - 1) << (y & 63),
        s_brev_b32 => x.reverse_bits().into(),
        s_brev_b64 => a.reverse_bits(),
        s_ctz_i32_b32 | s_ctz_i32_b64 => or_all_ones(a.trailing_zeros(), 64).into(),
        s_clz_i32_u32 => or_all_ones(x.leading_zeros(), 32).into(),
        s_clz_i32_u64 => or_all_ones(a.leading_zeros(), 64).into(),
        s_cls_i32 => first_unlike_sign(i.into(), 32).into(),
        s_cls_i32_i64 => first_unlike_sign(a as i64, 64).into(),
        s_bcnt1_i32_b32 | s_bcnt1_i32_b64 => a.count_ones().into(),
        s_bcnt0_i32_b32 => x.count_zeros().into(),
        s_bcnt0_i32_b64 => a.count_zeros().into(),
        s_sext_i32_i8 => a as i8 as u64,
        s_sext_i32_i16 => a as i16 as u64,
        s_bitset0_b32 => b & !(1 << (x & 31)),
        s_bitset0_b64 => b & !(1 << (x & 63)),
        s_bitset1_b32 => b | 1 << (x & 31),
        s_bitset1_b64 => b | 1 << (x & 63),
        s_bitreplicate_b64_b32 => ones(a).map(|bit| 3 << (2 * bit)).sum(),
        s_wqm_b32 | s_wqm_b64 => whole_quads(a),
        s_quadmask_b32 | s_quadmask_b64 => ones(a).fold(0, |mask, lane| mask | 1 << (lane / 4)),
        s_pack_ll_b32_b16 => a & 0xffff | b << 16,
        s_pack_lh_b32_b16 => a & 0xffff | b & 0xffff_0000,
        s_pack_hl_b32_b16 => a >> 16 | b << 16,
        s_pack_hh_b32_b16 => a >> 16 | b & 0xffff_0000,
        _ => return None,
    };
    Some((value, None))
}

fn control(instruction: &Instruction, operand: u64, wave: &mut Wave) -> Result {
    let immediate = instruction.modifiers.immediate();
    let (result, next) = (instruction.definitions[0], wave.pc);
    let destination = next.wrapping_add_signed(4 * i64::from(immediate as i16));
    let taken = |condition: bool| if condition { destination } else { next };
    let mode_bits = |offset: u32| HardwareField {
        register: HardwareField::MODE,
        offset: offset as u8,
        bits: 4,
    };
    match instruction.opcode {
        s_branch => wave.pc = destination,
        s_cbranch_scc0 => wave.pc = taken(!wave.scc),
        s_cbranch_scc1 => wave.pc = taken(wave.scc),
        s_cbranch_vccz => wave.pc = taken(wave.mask(Reg::VCC) == 0),
        s_cbranch_vccnz => wave.pc = taken(wave.mask(Reg::VCC) != 0),
        s_cbranch_execz => wave.pc = taken(wave.exec() == 0),
        s_cbranch_execnz => wave.pc = taken(wave.exec() != 0),
        s_getpc_b64 => wave.set_scalar(result, 2, next),
        s_setpc_b64 | s_swappc_b64 | s_call_b64 => {
            wave.set_scalar(result, 2, next);
            wave.pc = if instruction.opcode == s_call_b64 { destination } else { operand };
        }
        s_endpgm => wave.status = Status::Ended,
        s_barrier => {
            wave.signal_barrier()?;
            wave.wait_at_barrier()?;
        }
        s_barrier_signal if operand as i32 == WORKGROUP_BARRIER.into() => wave.signal_barrier()?,
        s_barrier_wait if immediate as i16 == WORKGROUP_BARRIER => wave.wait_at_barrier()?,
        s_round_mode => set_field(wave, mode_bits(Mode::ROUND_SHIFT), immediate.into())?,
        s_denorm_mode => set_field(wave, mode_bits(Mode::DENORMAL_SHIFT), immediate.into())?,
        s_setreg_b32 | s_setreg_imm32_b32 => {
            set_field(wave, HardwareField::unpack(immediate), operand)?;
        }
        s_getreg_b32 => {
            let field = HardwareField::unpack(immediate);
            let value = unsigned_field(
                (*hardware_register(wave, field)?).into(),
                field.offset.into(),
                field.bits.into(),
            );
            wave.set_scalar(result, 1, value);
        }
        s_sendmsg => {
            wave.waits.check_message(instruction)?;
            let message = (Message::unpack(immediate).ok_or(Stop::Unsupported)?, wave.m0());
            wave.output.iter_mut().for_each(|output| output.messages.push(message));
        }
        s_trap => return Err(Stop::Trap(immediate.into())),
        s_code_end => return Err(Stop::Illegal("the program ran into its padding")),
        // These act only on timing, or on the strict checks.
        s_nop | s_sleep | s_clause | s_delay_alu | s_setprio | s_set_inst_prefetch_distance => {}
        s_waitcnt_depctr | s_icache_inv => {}
        opcode if opcode != s_wait_event && opcode.name().starts_with("s_wait") => {}
        _ => return Err(Stop::Unsupported),
    }
    Ok(())
}

fn hardware_register(wave: &mut Wave, field: HardwareField) -> Result<&mut u32> {
    match FLAT_SCRATCH_HALVES.iter().position(|&each| each == field.register) {
        Some(half) => Ok(&mut wave.scratch.base_register[half]),
        None if field.register == HardwareField::MODE => Ok(&mut wave.mode.0),
        None => Err(Stop::Unsupported),
    }
}

fn set_field(wave: &mut Wave, field: HardwareField, value: u64) -> Result {
    let mask = (((1u64 << field.bits) - 1) << field.offset) as u32;
    let register = hardware_register(wave, field)?;
    *register = *register & !mask | (value << field.offset) as u32 & mask;
    wave.mode = Mode::written(wave.mode.0, wave.target);
    Ok(())
}
