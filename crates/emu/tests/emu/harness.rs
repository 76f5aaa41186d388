//! Runs a few instructions in one wave.

use std::ops::Range;

use realgar_emu::{Cost, Launch, Stage, StageCode, Stop, WaveOutput, WaveStart, dispatch};
use realgar_isa::Opcode::{self, *};
use realgar_isa::{Counter, Instruction, Operand, Reg, Target, WaitCounts, encode};
use realgar_memory::Memory;

pub fn target() -> Target {
    Target::by_name("gfx1100", 32).unwrap()
}

pub fn v(number: u32) -> Reg {
    Reg::vgpr(number)
}

pub fn s(number: u32) -> Reg {
    Reg::sgpr(number)
}

pub fn op(opcode: Opcode, results: &[Reg], sources: &[Reg]) -> Instruction {
    Instruction::new(opcode, results, &Vec::from_iter(sources.iter().map(|&reg| reg.into())))
}

pub fn set(to: Reg, bits: u32) -> Instruction {
    Instruction::new(if to.is_vgpr() { v_mov_b32 } else { s_mov_b32 }, &[to], &[Operand::u32(bits)])
}

pub fn wait(counter: Counter, left: u8) -> Instruction {
    Instruction::with_immediate(s_waitcnt, WaitCounts::NONE.with(counter, left).pack(target()))
}

/// Maps the code, and an end for it.
fn load(code: &[Instruction], target: Target, memory: &mut Memory) -> Range<u64> {
    let mut words = Vec::new();
    for &instruction in code.iter().chain(&[op(s_endpgm, &[], &[])]) {
        encode(&instruction.into(), target, &mut words);
    }
    let entry = memory.allocate(words.iter().flat_map(|word| word.to_le_bytes()).collect());
    entry..entry + 4 * words.len() as u64
}

pub fn run_wave(
    code: &[Instruction],
    start: WaveStart,
    memory: &mut Memory,
) -> Result<WaveOutput, Stop> {
    let (target, code) = (target(), load(code, target(), memory));
    let entry = code.start;
    let code = StageCode {
        target,
        code,
        entry,
        mode: 0xf0,
        vgprs: 16,
        shared_vgprs: 0,
        sgprs: u32::MAX,
        lds_size: 0,
        scratch_size: 0,
    };
    Stage::new(&code).run(start, memory).map_err(|error| error.stop)
}

/// `s[0:1]` points to a buffer, `s2` is the workgroup's information, and `v1` is four times the
/// invocation's index. Gives `v2` of each of 128 invocations afterwards.
pub fn run(lanes: u32, code: &[Instruction]) -> Result<(Vec<u32>, Cost), Stop> {
    let target = Target::by_name("gfx1100", lanes).unwrap();
    let first = Instruction::new(v_lshlrev_b32, &[v(1)], &[Operand::u32(2), v(0).into()]);
    let last = op(global_store_b32, &[], &[v(1), v(2), s(0)]);
    let mut memory = Memory::new();
    let code = load(&[&[first], code, &[last]].concat(), target, &mut memory);
    let buffer = memory.allocate(vec![0; 512]);
    let launch = Launch {
        target,
        entry: code.start,
        code,
        mode: 0xf0,
        vgprs: 16,
        shared_vgprs: 0,
        sgprs: 32,
        spreads: true,
        lds_size: 1024,
        scratch_size: 0,
        user_sgprs: vec![buffer as u32, (buffer >> 32) as u32],
        workgroup_ids: [false; 3],
        workgroup_info: true,
        scratch_offset: false,
        needs_initial_sgprs: false,
        local_ids: 1,
        workgroup_size: [128, 1, 1],
        groups: [1; 3],
        step_limit: 1000,
    };
    let cost = dispatch(&launch, &mut memory).map_err(|error| error.stop)?;
    let dwords =
        memory.rest(buffer).unwrap().as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
    Ok((dwords.collect(), cost))
}
