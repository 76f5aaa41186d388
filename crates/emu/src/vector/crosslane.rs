//! Vector instructions that reach other lanes, or registers that they do not name.

use realgar_isa::Opcode::{self, *};
use realgar_isa::{Control, Dpp, DppPattern, Flags, Instruction, Modifiers, Operand, Reg};

use super::{LANES, Lanes};
use crate::bits::ones;
use crate::wave::Wave;
use crate::{Result, Stop};

const ROW: usize = 16;

/// Fills `lanes` with what half of the wave reads of `reg`, and gives those that are still written.
pub fn apply_dpp(
    modifiers: Modifiers,
    wave: &Wave,
    reg: Reg,
    half: usize,
    lanes: &mut Lanes,
) -> u32 {
    let exec = wave.exec();
    let mut written = exec;
    for (lane, value) in (half * LANES..).zip(lanes) {
        let (source, enabled, zeroes) = match modifiers.dpp {
            Dpp::None => (Some(lane), true, false),
            Dpp::Octets(sources) => {
                (Some(lane & !7 | usize::from(Dpp::octet_sources(sources)[lane % 8])), true, true)
            }
            Dpp::Rows { pattern, row_mask, bank_mask } => (
                source_lane(pattern, lane),
                row_mask >> (lane / ROW) & bank_mask >> (lane / 4 % 4) & 1 != 0,
                modifiers.has(Control::BOUND_CTRL),
            ),
        };
        let readable =
            |&from: &usize| exec >> from & 1 != 0 || modifiers.has(Control::FETCH_INACTIVE);
        let source = source.filter(readable);
        *value = source.map_or(0, |from| wave.lane(reg, from));
        if !enabled || (source.is_none() && !zeroes) {
            written &= !(1 << lane);
        }
    }
    (written >> (half * LANES)) as u32
}

/// Whether one half of a wave64 may read the other, so that neither can be written first.
#[inline]
pub fn crosses_halves(dpp: Dpp) -> bool {
    use DppPattern::*;
    matches!(dpp, Dpp::Rows { pattern, .. }
        if matches!(pattern, WaveShl | WaveRol | WaveShr | WaveRor | RowBcast15 | RowBcast31))
}

/// Gives each quad the lane that a parameter load left for this source of an interpolation.
pub fn spread_parameter(opcode: Opcode, source: usize, lanes: &mut Lanes) {
    let is_first_step =
        matches!(opcode, v_interp_p10_f32 | v_interp_p10_f16_f32 | v_interp_p10_rtz_f16_f32);
    let from = match (source, is_first_step) {
        (2, true) => 0,
        (0, true) => 1,
        (0, false) => 2,
        _ => return,
    };
    lanes.as_chunks_mut::<4>().0.iter_mut().for_each(|quad| *quad = [quad[from]; 4]);
}

fn source_lane(pattern: DppPattern, lane: usize) -> Option<usize> {
    const WAVE: usize = 2 * LANES;
    let (row, within) = (lane / ROW * ROW, lane % ROW);
    Some(match pattern {
        DppPattern::QuadPerm(sources) => lane & !3 | usize::from(sources >> (2 * (lane % 4)) & 3),
        DppPattern::RowShl(count) => {
            Some(lane + usize::from(count)).filter(|&from| from < row + ROW)?
        }
        DppPattern::RowShr(count) => row + within.checked_sub(count.into())?,
        DppPattern::RowRor(count) => row + (within + ROW - usize::from(count)) % ROW,
        DppPattern::RowMirror => lane ^ 15,
        DppPattern::RowHalfMirror => lane ^ 7,
        DppPattern::RowShare(from) => row + usize::from(from),
        DppPattern::RowXmask(mask) => lane ^ usize::from(mask),
        DppPattern::WaveShl => Some(lane + 1).filter(|&from| from < WAVE)?,
        DppPattern::WaveRol => (lane + 1) % WAVE,
        DppPattern::WaveShr => lane.checked_sub(1)?,
        DppPattern::WaveRor => (lane + WAVE - 1) % WAVE,
        DppPattern::RowBcast15 => row.checked_sub(1)?,
        DppPattern::RowBcast31 => (lane >= LANES).then_some(LANES - 1)?,
    })
}

pub fn run(instruction: &Instruction, wave: &mut Wave) -> Result {
    let (exec, lanes) = (wave.exec(), wave.target.lanes() as usize);
    let [result, other] = instruction.definitions;
    let [first, second, third, _] = instruction.operands;
    let modifiers = instruction.modifiers;
    let read = |wave: &Wave, operand: Operand, lane: usize| match operand {
        Operand::Reg(reg) if reg.is_vgpr() => wave.lane(reg, lane),
        _ => wave.scalar(operand, 1) as u32,
    };
    let everywhere = |wave: &Wave, operand| -> Vec<u32> {
        (0..lanes).map(|lane| read(wave, operand, lane)).collect()
    };
    match instruction.opcode {
        v_nop => {}
        v_readfirstlane_b32 => {
            wave.set_scalar(result, 1, read(wave, first, ones(exec).next().unwrap_or(0)).into());
        }
        v_readlane_b32 => {
            wave.set_scalar(
                result,
                1,
                read(wave, first, wave.scalar(second, 1) as usize % lanes).into(),
            );
        }
        v_writelane_b32 => {
            *wave.lane_mut(result, wave.scalar(second, 1) as usize % lanes) = read(wave, first, 0);
        }
        v_swap_b32 => {
            for lane in ones(exec) {
                let values = [other, result].map(|reg| wave.lane(reg, lane));
                [*wave.lane_mut(result, lane), *wave.lane_mut(other, lane)] = values;
            }
        }
        v_swap_b16 => {
            let shifts = [Modifiers::DEFINITION_HIGH, 2]
                .map(|bit| u32::from(modifiers.opsel & bit != 0) * 16);
            for lane in ones(exec) {
                let differ = (wave.lane(result, lane) >> shifts[0]
                    ^ wave.lane(other, lane) >> shifts[1])
                    & 0xffff;
                *wave.lane_mut(result, lane) ^= differ << shifts[0];
                *wave.lane_mut(other, lane) ^= differ << shifts[1];
            }
        }
        v_permlane64_b32 if lanes == LANES => {}
        v_permlane64_b32 => {
            let before = everywhere(wave, first);
            ones(exec).for_each(|lane| *wave.lane_mut(result, lane) = before[lane ^ LANES]);
        }
        v_permlane16_b32 | v_permlanex16_b32 => {
            let before = everywhere(wave, first);
            let selects = wave.scalar(third, 1) << 32 | wave.scalar(second, 1);
            let across = if instruction.opcode == v_permlanex16_b32 { ROW } else { 0 };
            for lane in ones(exec) {
                let from = ((lane / ROW * ROW) ^ across)
                    | ((selects >> (4 * (lane % ROW))) as usize % ROW);
                if exec >> from & 1 != 0 || modifiers.has(Control::FETCH_INACTIVE) {
                    *wave.lane_mut(result, lane) = before[from];
                } else if modifiers.has(Control::BOUND_CTRL) {
                    *wave.lane_mut(result, lane) = 0;
                }
            }
        }
        opcode if opcode.has(Flags::RELATIVE) && modifiers.dpp == Dpp::None => {
            let moved = |reg: Reg, moves: bool| {
                let number = reg.number().saturating_add(if moves { wave.m0() } else { 0 });
                let inside = (number as usize) < wave.vectors.len();
                inside.then(|| Reg::vgpr(number)).ok_or(Stop::Illegal("M0 indexes past the VGPRs"))
            };
            let result = moved(result, opcode != v_movrels_b32)?;
            let source = match first {
                Operand::Reg(reg) if opcode != v_movreld_b32 => moved(reg, true)?.into(),
                _ => first,
            };
            ones(exec).for_each(|lane| *wave.lane_mut(result, lane) = read(wave, source, lane));
        }
        _ => return Err(Stop::Unsupported),
    }
    Ok(())
}
