//! Runs vertex and pixel waves, one at a time, for a caller that plays the fixed-function units.

use half::f16;
use realgar_isa::{
    Control, ExportTarget, Hazard, Instruction, Message, Opcode, ParameterLoad, Reg, Target,
};
use realgar_memory::Memory;

use crate::bits::{ones, whole_quads};
use crate::float::arithmetic::{convert, fma};
use crate::program::Program;
use crate::strict::{Footprint, Helpers, ParameterHazards};
use crate::wave::{Status, Wave};
use crate::{Cost, Error, Result, StageCode, Stop, Visits};

/// From this bit of M0, one for each quad after the first says that it starts a primitive.
const NEW_PRIMITIVE_SHIFT: u32 = 16;

/// What the hardware gives a wave. Registers that are not named hold rubbish.
#[derive(Clone, Debug, Default)]
pub struct WaveStart {
    /// Each with its number.
    pub sgprs: Vec<(u32, u32)>,
    /// Each with its number, and its values from lane 0 on.
    pub vgprs: Vec<(u32, Vec<u32>)>,
    /// In a pixel wave, without the helper lanes.
    pub exec: u64,
    /// Makes it a pixel wave.
    pub parameters: Option<Parameters>,
    pub step_limit: u64,
}

/// For each channel, what the first three lanes of a quad load. To interpolate, that is the value
/// at the first vertex, and how much more it is at the second and at the third.
pub type Attribute = [[u32; 3]; 4];

/// The attributes of the primitives that a pixel wave covers.
#[derive(Clone, Debug, Default)]
pub struct Parameters {
    /// What M0 must hold to load them; the caller also puts it in an SGPR. Bit 15 + n is set if
    /// quad n starts the next primitive, and the low half is an offset in LDS, which may be any.
    pub primitive_mask: u32,
    pub primitives: Vec<Vec<Attribute>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub target: ExportTarget,
    pub is_done: bool,
    /// Whether each channel has two 16-bit components, on a GPU that must be told.
    pub is_compressed: bool,
    /// Whether EXEC says which pixels are left, likewise.
    pub has_valid_mask: bool,
    pub exec: u64,
    /// For each channel that is enabled, its value in every lane.
    pub data: [Option<Vec<u32>>; 4],
    /// Whether a store that came before it might not have finished.
    pub has_pending_stores: bool,
}

/// What a wave sent out, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WaveOutput {
    pub exports: Vec<Export>,
    /// Each with M0 at the time.
    pub messages: Vec<(Message, u32)>,
    pub cost: Cost,
}

/// A shader, which keeps its decoded instructions from one wave to the next.
pub struct Stage {
    program: Program,
    blank: Wave,
    blank_lds: Vec<u8>,
}

impl Stage {
    pub fn new(code: &StageCode) -> Self {
        let (program, blank, blank_lds) = code.blanks();
        Self { program, blank, blank_lds }
    }

    /// Of all its waves so far.
    pub fn profile(&self) -> Vec<Visits> {
        self.program.profile(self.blank.pc)
    }

    /// Runs a wave to its end. It is alone in its workgroup.
    pub fn run(&mut self, start: WaveStart, memory: &mut Memory) -> Result<WaveOutput, Error> {
        let (mut wave, mut lds) = (self.blank.clone(), self.blank_lds.clone());
        let (limit, mut instructions) = (start.step_limit, 0);
        let run = || {
            begin(start, &mut wave)?;
            while wave.status != Status::Ended {
                if instructions == limit {
                    return Err(Stop::StepLimit(limit));
                }
                self.program.step(&mut wave, &mut lds, memory)?;
                instructions += 1;
            }
            Ok(())
        };
        run().map_err(|stop| {
            let offset = wave.pc.wrapping_sub(self.blank.pc) as i64;
            let instruction = self.program.text(wave.pc);
            Error { stop, instruction, offset, wave: 0, invocation: None, group: [0; 3] }
        })?;
        let cost = Cost { instructions, cycles: wave.clock.now(), profile: Vec::new() };
        Ok(WaveOutput { cost, ..wave.output.unwrap_or_default() })
    }
}

fn begin(start: WaveStart, wave: &mut Wave) -> Result {
    let is_inside = start.sgprs.iter().all(|&(number, _)| number < wave.target.limits().sgprs)
        && start.vgprs.iter().all(|(number, _)| (*number as usize) < wave.vectors.len());
    if !is_inside {
        return Err(Stop::Illegal("an input is beyond the registers that the wave has"));
    }
    for (number, value) in start.sgprs {
        wave.scalars[number as usize] = value;
    }
    for (number, values) in &start.vgprs {
        let lanes = wave.vectors[*number as usize].as_flattened_mut();
        lanes.iter_mut().zip(values).for_each(|(lane, &value)| *lane = value);
    }
    wave.set_mask(Reg::EXEC, start.exec);
    wave.output = Some(WaveOutput::default());
    wave.pixels = start.parameters.map(|parameters| {
        let inputs = start.vgprs.iter().map(|&(number, _)| Reg::vgpr(number));
        let helpers = Helpers::new(start.exec, inputs);
        Box::new(Pixels { parameters, helpers, hazards: ParameterHazards::default() })
    });
    Ok(())
}

/// The state that only a pixel wave has.
#[derive(Clone)]
pub struct Pixels {
    parameters: Parameters,
    pub helpers: Helpers,
    hazards: ParameterHazards,
}

impl Pixels {
    pub fn record(
        &mut self,
        instruction: &Instruction,
        footprint: &Footprint,
        exec: u64,
        is_private: bool,
        target: Target,
    ) -> Result {
        if target.has(Hazard::LDS_DIRECT_WRITE) {
            self.hazards.check(instruction, footprint, target)?;
        }
        self.helpers.record(instruction, footprint, exec, is_private)
    }
}

/// What the primitive of a lane has of the parameter that an instruction names.
fn parameter(instruction: &Instruction, wave: &Wave, lane: usize) -> Result<[u32; 3]> {
    let (load, m0) = (ParameterLoad::unpack(instruction.modifiers.immediate()), wave.m0());
    let pixels = wave.pixels.as_ref().ok_or(Stop::Illegal("only a pixel wave has parameters"))?;
    if m0 != pixels.parameters.primitive_mask {
        return Err(Stop::Illegal("M0 does not hold the wave's primitive mask"));
    }
    let started = m0 >> NEW_PRIMITIVE_SHIFT & ((1 << (lane / 4)) - 1);
    let attribute = (pixels.parameters.primitives.get(started.count_ones() as usize))
        .and_then(|attributes| attributes.get(usize::from(load.attribute)))
        .ok_or(Stop::Illegal("the primitive has no such attribute"))?;
    Ok(attribute[usize::from(load.channel)])
}

/// Writes every quad that has an active lane.
pub fn load_parameter(instruction: &Instruction, wave: &mut Wave) -> Result {
    for lane in ones(whole_quads(wave.exec())) {
        let value = parameter(instruction, wave, lane)?.get(lane % 4).copied().unwrap_or(0);
        *wave.lane_mut(instruction.definitions[0], lane) = value;
    }
    Ok(())
}

/// An interpolation that reads its parameter from LDS.
pub fn interpolate(instruction: &Instruction, wave: &mut Wave) -> Result {
    let (modifiers, mode) = (instruction.modifiers, wave.mode);
    if modifiers.neg | modifiers.abs != 0 || modifiers.has(Control::CLAMP) {
        return Err(Stop::Unsupported);
    }
    let load = ParameterLoad::unpack(modifiers.immediate());
    let keeps_other_half = wave.target.keeps_other_half(instruction.opcode);
    let single = |bits: u32| mode.input(f32::from_bits(bits));
    let half = |bits: u32| {
        f32::from(mode.input(f16::from_bits((bits >> (16 * u32::from(load.select & 1))) as u16)))
    };
    for lane in ones(wave.exec()) {
        let [base, along_i, along_j] = parameter(instruction, wave, lane)?;
        let [weight, so_far] =
            [0, 1].map(|at| single(wave.tuple(instruction.operands[at], 1, lane) as u32));
        let whole = |along, start| mode.output(fma(along, weight, start, mode)).to_bits();
        let result = wave.lane_mut(instruction.definitions[0], lane);
        *result = match instruction.opcode {
            Opcode::v_vintrp_p1_f32 => whole(single(along_i), single(base)),
            Opcode::v_vintrp_p2_f32 => whole(single(along_j), so_far),
            Opcode::v_vintrp_p1ll_f16 => whole(half(along_i), half(base)),
            Opcode::v_vintrp_p2_f16 | Opcode::v_vintrp_p2_legacy_f16 => {
                let sum: f16 = convert(fma(half(along_j), weight, so_far, mode), mode);
                let kept = if keeps_other_half { *result & 0xffff_0000 } else { 0 };
                kept | u32::from(mode.output(sum).to_bits())
            }
            _ => {
                *[along_i, along_j, base].get(usize::from(load.select)).ok_or(Stop::Unsupported)?
            }
        };
    }
    Ok(())
}

pub fn export(instruction: &Instruction, wave: &mut Wave) -> Result {
    let target = ExportTarget::unpack(instruction.modifiers.immediate());
    let target = target.expect("the decoder knows only these targets");
    let is_parameter = matches!(target, ExportTarget::Parameter(_));
    let is_of_vertices =
        is_parameter || matches!(target, ExportTarget::Position(_) | ExportTarget::Primitive);
    let lanes = 0..wave.target.lanes() as usize;
    let values = |reg| lanes.clone().map(|lane| wave.lane(reg, lane)).collect();
    let export = Export {
        target,
        is_done: instruction.modifiers.has(Control::DONE),
        is_compressed: instruction.modifiers.has(Control::COMPRESSED),
        has_valid_mask: instruction.modifiers.has(Control::VALID_MASK),
        exec: wave.exec(),
        data: instruction.operands.map(|operand| operand.reg().map(values)),
        has_pending_stores: wave.waits.has_pending_stores(),
    };
    let may_be_skipped =
        target == ExportTarget::Position(0) && !export.is_done && !export.has_valid_mask;
    if may_be_skipped && wave.target.has(Hazard::EMPTY_POSITION_EXPORT) {
        return Err(Stop::Hazard("the first position would be skipped if no lane were active"));
    }
    let output = wave.output.as_mut().filter(|_| is_of_vertices == wave.pixels.is_none());
    let exports = &mut output.ok_or(Stop::Illegal("this wave cannot export there"))?.exports;
    let is_primitive = |each: &Export| each.target == ExportTarget::Primitive;
    let has_ended = |each: &Export| each.is_done && is_primitive(each) == is_primitive(&export);
    if !is_parameter && exports.iter().any(has_ended) {
        return Err(Stop::Illegal("an export follows the last of its kind"));
    }
    exports.push(export);
    Ok(())
}
