//! The state of one wave.

use std::ops::Range;

use realgar_isa::{Hazard, Operand, Reg, Target};

use crate::clock::Clock;
use crate::float::Mode;
use crate::graphics::{Pixels, WaveOutput};
use crate::scratch::Scratch;
use crate::strict::{Hazards, Waits};
use crate::vector::{LANES, Lanes};
use crate::{Result, Stop};

/// The high halves of the flat addresses that reach LDS and scratch memory.
pub const SHARED_APERTURE: u64 = 0x1_0000;
pub const PRIVATE_APERTURE: u64 = 0x2_0000;

/// What uninitialised storage holds: different everywhere, and the same in every run.
pub fn rubbish(place: usize) -> u32 {
    (place as u32).wrapping_add(0x51ed).wrapping_mul(0x9e37_79b1).rotate_left(13) | 0x4000_0001
}

/// The numbers of `count` shared VGPRs, in a wave that asks for `own` of its own.
pub fn shared_vgprs(own: u32, count: u32, target: Target) -> Range<u32> {
    let first = if count == 0 { own } else { own.next_multiple_of(target.vgpr_step()) };
    first..(first + count).min(target.limits().vgprs)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    AtBarrier,
    Ended,
}

#[derive(Clone)]
pub struct Wave {
    pub target: Target,
    /// The address of the next instruction.
    pub pc: u64,
    pub status: Status,
    pub mode: Mode,
    pub scc: bool,
    pub scalars: [u32; Reg::SCALAR_COUNT],
    /// For each register, its two halves of 32 lanes.
    pub vectors: Vec<[Lanes; 2]>,
    pub scratch: Scratch,
    /// How often it has come to the workgroup's barrier, and whether it has yet to wait there.
    pub arrivals: u64,
    has_signalled: bool,
    /// Whether its workgroup may be on both compute units of a workgroup processor.
    pub spreads: bool,
    pub waits: Waits,
    pub hazards: Hazards,
    pub clock: Clock,
    /// The lane whose access has stopped the run.
    pub faulting_lane: Option<u32>,
    /// Only a vertex or pixel wave has this.
    pub output: Option<WaveOutput>,
    pub pixels: Option<Box<Pixels>>,
}

impl Wave {
    pub fn new(target: Target, pc: u64, mode: Mode, vgprs: u32, scratch_size: u32) -> Self {
        use std::array::from_fn;
        let vector = |reg| from_fn(|half| from_fn(|lane| rubbish(reg << 8 | half << 5 | lane)));
        let mut scalars = from_fn(rubbish);
        if target.has(Hazard::LDS_NEEDS_M0) {
            // Rubbish would mostly be a limit large enough.
            scalars[Reg::M0.index()] = 0;
        }
        Self {
            target,
            pc,
            status: Status::Running,
            mode: Mode::written(mode.0, target),
            scc: true,
            scalars,
            vectors: (1..=vgprs as usize).map(vector).collect(),
            scratch: Scratch::new(scratch_size, target),
            arrivals: 0,
            has_signalled: false,
            spreads: false,
            waits: Waits::new(target),
            hazards: Hazards::new(target),
            clock: Clock::default(),
            faulting_lane: None,
            output: None,
            pixels: None,
        }
    }

    /// Adds VGPRs that the halves of the wave share, after those that are allocated.
    pub fn add_shared_vgprs(&mut self, count: u32) {
        let shared = shared_vgprs(self.vectors.len() as u32, count, self.target);
        let vector = |reg: usize| [std::array::from_fn(|lane| rubbish(reg << 8 | lane)); 2];
        self.vectors.extend((self.vectors.len()..shared.end as usize).map(vector));
    }

    pub fn signal_barrier(&mut self) -> Result {
        self.arrivals += 1;
        match std::mem::replace(&mut self.has_signalled, true) {
            true => Err(Stop::Illegal("a wave signals the barrier twice without waiting")),
            false => Ok(()),
        }
    }

    pub fn wait_at_barrier(&mut self) -> Result {
        self.status = Status::AtBarrier;
        match std::mem::take(&mut self.has_signalled) {
            true => Ok(()),
            false => Err(Stop::Illegal("a wave waits at a barrier that it has not signalled")),
        }
    }

    /// One or two dwords of a scalar operand.
    pub fn scalar(&self, operand: Operand, dwords: u32) -> u64 {
        let value = match operand {
            Operand::Off | Operand::Reg(Reg::NULL) => 0,
            Operand::Constant(bits) => bits,
            Operand::List(_) => unreachable!("a list holds VGPRs"),
            Operand::Reg(Reg::SCC) => self.scc.into(),
            Operand::Reg(Reg::SHARED_BASE) => SHARED_APERTURE << 32,
            Operand::Reg(Reg::PRIVATE_BASE) => PRIVATE_APERTURE << 32,
            Operand::Reg(Reg::SHARED_LIMIT) => (SHARED_APERTURE << 32) + u64::from(u32::MAX),
            Operand::Reg(Reg::PRIVATE_LIMIT) => (PRIVATE_APERTURE << 32) + u64::from(u32::MAX),
            Operand::Reg(reg) => {
                let high = if dwords > 1 { self.scalars[reg.index() + 1] } else { 0 };
                u64::from(high) << 32 | u64::from(self.scalars[reg.index()])
            }
        };
        if dwords > 1 { value } else { value & u64::from(u32::MAX) }
    }

    pub fn set_scalar(&mut self, reg: Reg, dwords: u32, value: u64) {
        if reg != Reg::NULL {
            let words = [value as u32, (value >> 32) as u32];
            self.scalars[reg.index()..][..dwords as usize]
                .copy_from_slice(&words[..dwords as usize]);
        }
    }

    pub fn descriptor<const N: usize>(&self, operand: Operand) -> [u32; N] {
        let first = operand.reg().expect("a descriptor is in registers").index();
        std::array::from_fn(|at| self.scalars[first + at])
    }

    pub fn mask(&self, operand: impl Into<Operand>) -> u64 {
        self.scalar(operand.into(), self.target.mask_dwords())
    }

    pub fn set_mask(&mut self, reg: Reg, mask: u64) {
        self.set_scalar(reg, self.target.mask_dwords(), mask);
    }

    pub fn exec(&self) -> u64 {
        self.mask(Reg::EXEC)
    }

    pub fn m0(&self) -> u32 {
        self.scalars[Reg::M0.index()]
    }

    pub fn lane(&self, reg: Reg, lane: usize) -> u32 {
        self.vectors[reg.number() as usize][lane / LANES][lane % LANES]
    }

    pub fn lane_mut(&mut self, reg: Reg, lane: usize) -> &mut u32 {
        &mut self.vectors[reg.number() as usize][lane / LANES][lane % LANES]
    }

    /// Up to four consecutive VGPRs of one lane, as one number. An operand that is off gives zero.
    pub fn tuple(&self, operand: Operand, dwords: u32, lane: usize) -> u128 {
        let Some(reg) = operand.reg() else { return 0 };
        (0..dwords).map(|at| u128::from(self.lane(reg.offset(at), lane)) << (32 * at)).sum()
    }

    pub fn set_tuple(&mut self, reg: Reg, dwords: u32, lane: usize, value: u128) {
        for at in 0..dwords {
            *self.lane_mut(reg.offset(at), lane) = (value >> (32 * at)) as u32;
        }
    }
}
