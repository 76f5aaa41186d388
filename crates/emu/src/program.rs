//! Decodes each instruction once, when a wave first reaches it, and runs it.

use std::ops::Range;

use realgar_isa::{Bundle, Format, Target, WaitCounts, decode};
use realgar_memory::Memory;

use crate::access::Access;
use crate::strict::{self, Footprint};
use crate::vector::VectorOperation;
use crate::wave::Wave;
use crate::{Result, Stop, graphics, scalar};

const LONGEST_INSTRUCTION: usize = 12;

enum Action {
    Scalar,
    Vector(VectorOperation),
    Dual(VectorOperation, VectorOperation),
    Access(Access),
    LoadParameter,
    Export,
}

struct Step {
    bundle: Bundle,
    bytes: u64,
    cycles: u64,
    wait: Option<WaitCounts>,
    action: Action,
    footprint: Footprint,
}

pub struct Program {
    target: Target,
    code: Range<u64>,
    vgprs: u32,
    /// For each word of the code.
    steps: Vec<Option<Box<Step>>>,
}

impl Program {
    pub fn new(target: Target, code: Range<u64>, vgprs: u32) -> Self {
        let steps = code.clone().step_by(4).map(|_| None).collect();
        Self { target, code, vgprs, steps }
    }

    fn index(&self, pc: u64) -> Result<usize> {
        match self.code.contains(&pc) && pc.is_multiple_of(4) {
            true => Ok((pc - self.code.start) as usize / 4),
            false => Err(Stop::Illegal("the program counter left the code")),
        }
    }

    /// The instruction at `pc`, if it has been decoded.
    pub fn text(&self, pc: u64) -> String {
        let step = self.index(pc).ok().and_then(|index| self.steps[index].as_ref());
        step.map_or("?".into(), |step| step.bundle.text(self.target, None).to_string())
    }

    /// Runs one instruction. If it stops the run, the wave's `pc` stays at it.
    pub fn step(&mut self, wave: &mut Wave, lds: &mut [u8], memory: &mut Memory) -> Result {
        let (pc, index) = (wave.pc, self.index(wave.pc)?);
        let step = match &mut self.steps[index] {
            Some(step) => step,
            unseen => {
                let step = unseen.insert(Box::new(Step::decode(memory.rest(pc)?, self.target)?));
                step.bundle.check(self.target, self.vgprs).map_err(Stop::Illegal)?;
                strict::check_alone(&step.bundle.first, self.target)?;
                step
            }
        };
        wave.pc += step.bytes;
        step.run(wave, lds, memory).inspect_err(|_| wave.pc = pc)
    }
}

impl Step {
    fn decode(code: &[u8], target: Target) -> Result<Self> {
        let (words, _) = code[..code.len().min(LONGEST_INSTRUCTION)].as_chunks();
        let words: Vec<u32> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let (bundle, length) = decode(&words, target)?;
        let Bundle { first, second } = &bundle;
        let action = match (first.info().format, second) {
            (_, Some(second)) => {
                Action::Dual(VectorOperation::of(first), VectorOperation::of(second))
            }
            (format, _) if format.is_valu() => Action::Vector(VectorOperation::of(first)),
            (format, _) if format.is_memory() => Action::Access(Access::of(first, target)),
            (Format::Ldsdir, _) => Action::LoadParameter,
            (Format::Exp, _) => Action::Export,
            _ => Action::Scalar,
        };
        let footprint = Footprint::of(&bundle, target);
        Ok(Self {
            bundle,
            bytes: 4 * length as u64,
            cycles: first.opcode.issue_cycles().into(),
            wait: Some(WaitCounts::of(first, target)).filter(|&wait| wait != WaitCounts::NONE),
            action,
            footprint,
        })
    }

    fn run(&self, wave: &mut Wave, lds: &mut [u8], memory: &mut Memory) -> Result {
        let Bundle { first, second } = &self.bundle;
        let exec = wave.exec();
        if let Some(wait) = self.wait {
            wave.waits.wait(wait);
            wave.clock.wait(wait);
        }
        wave.waits.check(first, &self.footprint, exec)?;
        wave.hazards.check(first, &self.footprint, wave.target)?;
        match &self.action {
            Action::Scalar => scalar::run(first, wave)?,
            Action::Vector(operation) => operation.run(first, wave)?,
            Action::Dual(x, y) => VectorOperation::run_pair([x, y], first, second, wave)?,
            Action::Access(access) => access.run(first, wave, lds, memory)?,
            Action::LoadParameter => graphics::load_parameter(first, wave)?,
            Action::Export => graphics::export(first, wave)?,
        }
        if let Some(pixels) = &mut wave.pixels {
            pixels.record(first, &self.footprint, exec, wave.target)?;
        }
        // Arithmetic, which is most of what runs, is not waited for.
        if matches!(self.action, Action::Access(_) | Action::LoadParameter | Action::Export) {
            wave.waits.start(first, &self.footprint, exec, wave.target);
            wave.clock.start(first, wave.target);
        }
        wave.clock.issue(self.cycles);
        Ok(())
    }
}
