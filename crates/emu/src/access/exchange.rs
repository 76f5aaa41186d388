//! The LDS instructions that only move data between lanes.

use realgar_isa::{Feature, Instruction, Opcode};

use crate::bits::ones;
use crate::vector::LANES;
use crate::wave::Wave;
use crate::{Result, Stop};

pub fn run(instruction: &Instruction, wave: &mut Wave) -> Result {
    let (exec, immediate) = (wave.exec(), usize::from(instruction.modifiers.immediate()));
    let [address, data] = [0, instruction.operands().len() - 1].map(|at| instruction.operands[at]);
    let read = |operand, lane: usize| match exec >> lane & 1 {
        0 => 0,
        _ => wave.tuple(operand, 1, lane) as u32,
    };
    let mut results = [0; 2 * LANES];
    let reach = if wave.target.has(Feature::HALF_WAVE_PERMUTE) { 32 } else { wave.target.lanes() };
    for lane in ones(exec) {
        let (within, span) = match instruction.opcode {
            Opcode::ds_swizzle_b32 => (swizzle(immediate, lane % LANES)?, LANES),
            _ => ((read(address, lane) as usize + immediate) / 4, reach as usize),
        };
        let other = lane / span * span + within % span;
        match instruction.opcode {
            Opcode::ds_permute_b32 => results[other] = read(data, lane),
            _ => results[lane] = read(data, other),
        }
    }
    ones(exec).for_each(|lane| *wave.lane_mut(instruction.definitions[0], lane) = results[lane]);
    Ok(())
}

fn swizzle(pattern: usize, lane: usize) -> Result<usize> {
    let field = |index: usize| pattern >> (5 * index) & 31;
    match pattern >> 13 {
        0..4 => Ok((lane & field(0) | field(1)) ^ field(2)),
        4 | 5 => Ok(lane & !3 | pattern >> (2 * (lane % 4)) & 3),
        6 => {
            let step = if pattern >> 10 & 1 != 0 { LANES - field(1) } else { field(1) };
            Ok(lane & field(0) | ((lane + step) % LANES) & !field(0))
        }
        _ => Err(Stop::Unsupported),
    }
}
