//! Runs vertex and pixel waves, one at a time, for a caller that plays the fixed-function units.

use std::ops::Range;

use realgar_isa::{
    Control, ExportTarget, Hazard, Instruction, Message, ParameterLoad, Reg, Target,
};
use realgar_memory::Memory;

use crate::bits::{ones, whole_quads};
use crate::float::Mode;
use crate::program::Program;
use crate::strict::{Footprint, Helpers, ParameterHazards};
use crate::wave::{Status, Wave, rubbish};
use crate::{Cost, Error, Result, Stop};

/// From this bit of M0, one for each quad after the first says that it starts a primitive.
const NEW_PRIMITIVE_SHIFT: u32 = 16;

/// What a driver tells the hardware of a vertex or pixel shader.
#[derive(Clone, Debug)]
pub struct StageCode {
    pub target: Target,
    /// The addresses that may hold instructions.
    pub code: Range<u64>,
    pub entry: u64,
    /// The MODE register.
    pub mode: u32,
    pub vgprs: u32,
    pub lds_size: u32,
    /// Bytes for each lane.
    pub scratch_size: u32,
}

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
        Self {
            program: Program::new(code.target, code.code.clone(), code.vgprs),
            blank: Wave::new(
                code.target,
                code.entry,
                Mode(code.mode),
                code.vgprs,
                code.scratch_size,
            ),
            blank_lds: (0..code.lds_size as usize).map(|at| rubbish(at) as u8).collect(),
        }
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
            Error { stop, instruction: self.program.text(wave.pc), offset, wave: 0, group: [0; 3] }
        })?;
        let cost = Cost { instructions, cycles: wave.clock.now() };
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
        target: Target,
    ) -> Result {
        if target.has(Hazard::LDS_DIRECT_WRITE) {
            self.hazards.check(instruction, footprint, target)?;
        }
        self.helpers.record(instruction, footprint, exec)
    }
}

/// Writes every quad that has an active lane.
pub fn load_parameter(instruction: &Instruction, wave: &mut Wave) -> Result {
    let load = ParameterLoad::unpack(instruction.modifiers.immediate());
    let (exec, m0) = (wave.exec(), wave.m0());
    let pixels = wave.pixels.as_ref().ok_or(Stop::Illegal("only a pixel wave has parameters"))?;
    if m0 != pixels.parameters.primitive_mask {
        return Err(Stop::Illegal("M0 does not hold the wave's primitive mask"));
    }
    let lanes = wave.vectors[instruction.definitions[0].number() as usize].as_flattened_mut();
    for lane in ones(whole_quads(exec)) {
        let started = m0 >> NEW_PRIMITIVE_SHIFT & ((1 << (lane / 4)) - 1);
        let attribute = (pixels.parameters.primitives.get(started.count_ones() as usize))
            .and_then(|attributes| attributes.get(usize::from(load.attribute)))
            .ok_or(Stop::Illegal("the primitive has no such attribute"))?;
        lanes[lane] = attribute[usize::from(load.channel)].get(lane % 4).copied().unwrap_or(0);
    }
    Ok(())
}

pub fn export(instruction: &Instruction, wave: &mut Wave) -> Result {
    let target = ExportTarget::unpack(instruction.modifiers.immediate());
    let target = target.expect("the decoder knows only these targets");
    let is_of_vertices = matches!(target, ExportTarget::Position(_) | ExportTarget::Primitive);
    let lanes = 0..wave.target.lanes() as usize;
    let values = |reg| lanes.clone().map(|lane| wave.lane(reg, lane)).collect();
    let export = Export {
        target,
        is_done: instruction.modifiers.has(Control::DONE),
        exec: wave.exec(),
        data: instruction.operands.map(|operand| operand.reg().map(values)),
        has_pending_stores: wave.waits.has_pending_stores(),
    };
    let output = wave.output.as_mut().filter(|_| is_of_vertices == wave.pixels.is_none());
    let exports = &mut output.ok_or(Stop::Illegal("this wave cannot export there"))?.exports;
    let is_primitive = |each: &Export| each.target == ExportTarget::Primitive;
    if exports.iter().any(|each| each.is_done && is_primitive(each) == is_primitive(&export)) {
        return Err(Stop::Illegal("an export follows the last of its kind"));
    }
    exports.push(export);
    Ok(())
}
