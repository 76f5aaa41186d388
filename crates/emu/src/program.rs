//! Decodes each instruction once, when a wave first reaches it, and runs it.

use std::array::from_fn;
use std::ops::Range;

use realgar_isa::{Bundle, Dpp, Format, Reg, Target, WaitCounts, decode};
use realgar_memory::Memory;

use crate::access::{Access, reaches_lds, reaches_scratch};
use crate::strict::{self, Footprint};
use crate::vector::{LANES, VectorOperation, is_uniform};
use crate::wave::{Wave, shared_vgprs};
use crate::{Result, Stop, Visits, graphics, scalar};

const LONGEST_INSTRUCTION: usize = 20;

/// How far from the end of a wave's SGPRs these lie.
const SGPRS_FROM_VCC: u32 = 2;
const SGPRS_FROM_FLAT_SCRATCH: u32 = 6;

enum Action {
    Scalar,
    Vector(VectorOperation),
    Dual(VectorOperation, VectorOperation),
    Access(Access),
    LoadParameter,
    Interpolate,
    Export,
}

struct Step {
    bundle: Bundle,
    bytes: u64,
    cycles: u64,
    wait: Option<WaitCounts>,
    action: Action,
    footprint: Footprint,
    /// Whether it touches a VGPR that the halves of the wave share.
    is_shared: bool,
    /// How often it has run, and with how many lanes in all.
    count: u64,
    lanes: u64,
}

pub struct Program {
    target: Target,
    code: Range<u64>,
    vgprs: u32,
    first_shared_vgpr: u32,
    /// How many SGPRs a wave has, how many numbered ones the code has used, and how many above.
    sgprs: u32,
    numbered_sgprs: u32,
    special_sgprs: u32,
    /// For each word of the code.
    steps: Vec<Option<Box<Step>>>,
}

impl Program {
    pub fn new(target: Target, code: Range<u64>, vgprs: u32) -> Self {
        let steps = code.clone().step_by(4).map(|_| None).collect();
        Self {
            target,
            code,
            vgprs,
            first_shared_vgpr: vgprs,
            sgprs: u32::MAX,
            numbered_sgprs: 0,
            special_sgprs: 0,
            steps,
        }
    }

    pub fn with_shared_vgprs(self, count: u32) -> Self {
        let shared = shared_vgprs(self.vgprs, count, self.target);
        Self { vgprs: shared.end, first_shared_vgpr: shared.start, ..self }
    }

    pub fn with_sgprs(self, sgprs: u32) -> Self {
        Self { sgprs, ..self }
    }

    /// Where SGPRs come from a pool, VCC and the base of scratch memory are the last of a wave's.
    fn check_sgprs(&mut self, footprint: &Footprint) -> Result {
        let Some(pool) = &self.target.limits().sgpr_pool else { return Ok(()) };
        for reg in footprint.registers() {
            let special = match reg {
                Reg::VCC | Reg::VCC_HI => SGPRS_FROM_VCC,
                _ if (Reg::FLAT_SCRATCH..Reg::VCC).contains(&reg) => SGPRS_FROM_FLAT_SCRATCH,
                _ if reg.is_sgpr() => {
                    self.numbered_sgprs = self.numbered_sgprs.max(reg.number() + 1);
                    0
                }
                _ => 0,
            };
            self.special_sgprs = self.special_sgprs.max(special);
        }
        let allocated = self.sgprs.checked_next_multiple_of(pool.step).unwrap_or(u32::MAX);
        match self.numbered_sgprs + self.special_sgprs <= allocated {
            true => Ok(()),
            false => Err(Stop::Illegal("an SGPR is beyond those that the wave has")),
        }
    }

    /// Decodes the instruction at `pc`, and checks what can be seen without running it.
    #[cold]
    fn meet(&mut self, index: usize, code: &[u8]) -> Result {
        let step = Step::decode(code, self.target, self.first_shared_vgpr)?;
        let (bundle, sgprs) = (step.bundle, self.check_sgprs(&step.footprint));
        self.steps[index] = Some(Box::new(step));
        bundle.check(self.target, self.vgprs).map_err(Stop::Illegal)?;
        strict::check_alone(&bundle.first, self.target, self.vgprs)?;
        sgprs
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

    pub fn profile(&self, entry: u64) -> Vec<Visits> {
        let visits = |(pc, step): (u64, &Option<Box<Step>>)| {
            let Step { bundle, count, lanes, .. } = **step.as_ref()?;
            let offset = pc.wrapping_sub(entry) as i64;
            Some(Visits { offset, target: self.target, bundle, count, lanes })
        };
        self.code.clone().step_by(4).zip(&self.steps).filter_map(visits).collect()
    }

    /// Runs one instruction. If it stops the run, the wave's `pc` stays at it.
    pub fn step(&mut self, wave: &mut Wave, lds: &mut [u8], memory: &mut Memory) -> Result {
        let (pc, index) = (wave.pc, self.index(wave.pc)?);
        if self.steps[index].is_none() {
            self.meet(index, memory.rest(pc)?)?;
        }
        let step = self.steps[index].as_mut().expect("it has just been decoded");
        let exec = wave.exec();
        wave.pc += step.bytes;
        step.count += 1;
        step.lanes += u64::from(exec.count_ones());
        match step.is_shared {
            false => step.run(wave, exec, lds, memory),
            true => step.run_shared(self.first_shared_vgpr, wave, lds, memory),
        }
        .inspect_err(|_| wave.pc = pc)
    }
}

impl Step {
    fn decode(code: &[u8], target: Target, first_shared_vgpr: u32) -> Result<Self> {
        let (words, _) = code[..code.len().min(LONGEST_INSTRUCTION)].as_chunks();
        let words: Vec<u32> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let (bundle, length) = decode(&words, target)?;
        let Bundle { first, second } = &bundle;
        let action = match (first.info().format, second) {
            (_, Some(second)) => Action::Dual(
                VectorOperation::of(first, target),
                VectorOperation::of(second, target),
            ),
            (Format::Vintrp, _) => Action::Interpolate,
            (format, _) if format.is_valu() || is_uniform(first.opcode) => {
                Action::Vector(VectorOperation::of(first, target))
            }
            (format, _) if format.is_memory() => Action::Access(Access::of(first, target)),
            (Format::Ldsdir, _) => Action::LoadParameter,
            (Format::Exp, _) => Action::Export,
            _ => Action::Scalar,
        };
        let footprint = Footprint::of(&bundle, target);
        let is_shared =
            footprint.registers().any(|reg| reg.is_vgpr() && reg.number() >= first_shared_vgpr);
        Ok(Self {
            bundle,
            bytes: 4 * length as u64,
            cycles: first.opcode.issue_cycles().into(),
            wait: Some(WaitCounts::of(first, target)).filter(|&wait| wait != WaitCounts::NONE),
            action,
            is_shared,
            footprint,
            count: 0,
            lanes: 0,
        })
    }

    /// A shared VGPR is kept as two equal halves. The upper half of a wave writes last.
    #[cold]
    fn run_shared(
        &self,
        first: u32,
        wave: &mut Wave,
        lds: &mut [u8],
        memory: &mut Memory,
    ) -> Result {
        let (exec, modifiers) = (wave.exec(), self.bundle.first.modifiers);
        let shared =
            self.footprint.writes().iter().filter(|reg| reg.is_vgpr() && reg.number() >= first);
        let before: Vec<_> =
            shared.map(|reg| reg.number() as usize).map(|at| (at, wave.vectors[at][0])).collect();
        self.run(wave, exec | exec.rotate_left(LANES as u32), lds, memory)?;
        let surely_written = if modifiers.dpp == Dpp::None { exec >> LANES } else { 0 };
        for (at, before) in before {
            let [low, high] = wave.vectors[at];
            let is_high = |lane| surely_written >> lane & 1 != 0 || high[lane] != before[lane];
            wave.vectors[at] =
                [from_fn(|lane| if is_high(lane) { high[lane] } else { low[lane] }); 2];
        }
        Ok(())
    }

    /// `exec` has the lanes whose registers it reaches.
    #[inline(always)]
    fn run(&self, wave: &mut Wave, exec: u64, lds: &mut [u8], memory: &mut Memory) -> Result {
        let Bundle { first, second } = &self.bundle;
        if let Some(wait) = self.wait {
            wave.waits.wait(wait);
            wave.clock.wait(wait);
        }
        wave.waits.check(first, &self.footprint, exec)?;
        wave.hazards.check(first, &self.footprint, exec, wave.target)?;
        let mut is_flat_in_lds = false;
        match &self.action {
            Action::Scalar => scalar::run(first, wave)?,
            Action::Vector(operation) => operation.run(first, wave)?,
            Action::Dual(x, y) => VectorOperation::run_pair([x, y], first, second, wave)?,
            Action::Access(access) => {
                is_flat_in_lds = first.info().format == Format::Flat && reaches_lds(first, wave);
                access.run(first, wave, lds, memory)?;
            }
            Action::LoadParameter => graphics::load_parameter(first, wave)?,
            Action::Interpolate => graphics::interpolate(first, wave)?,
            Action::Export => graphics::export(first, wave)?,
        }
        let is_private = wave.pixels.is_some() && reaches_scratch(first, wave);
        if let Some(pixels) = &mut wave.pixels {
            pixels.record(first, &self.footprint, exec, is_private, wave.target)?;
        }
        // Arithmetic, which is most of what runs, is not waited for.
        if matches!(self.action, Action::Access(_) | Action::LoadParameter | Action::Export) {
            wave.waits.start(first, &self.footprint, exec, is_flat_in_lds)?;
            wave.clock.start(first, wave.target);
        }
        wave.clock.issue(self.cycles);
        Ok(())
    }
}
