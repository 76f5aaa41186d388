//! The checks that make timing mistakes certain to show.

mod exports;
mod hazards;
mod helpers;
mod parameters;
mod waits;

pub use hazards::{Hazards, check_alone};
pub use helpers::Helpers;
pub use parameters::ParameterHazards;
use realgar_isa::{Bundle, Flags, Reg, Target, Type};
pub use waits::Waits;

use crate::{Result, Stop};

fn refuse_if(happens: bool, what: &'static str) -> Result {
    if happens { Err(Stop::Hazard(what)) } else { Ok(()) }
}

/// The SGPRs, VCC, M0 and EXEC among `regs`, each at the bit of its index.
fn scalar_set(regs: &[Reg]) -> u128 {
    let scalars = regs.iter().filter(|reg| reg.index() < Reg::SCALAR_COUNT);
    scalars.fold(0, |set, reg| set | 1 << reg.index())
}

/// Each register that an instruction touches.
#[derive(Default)]
pub struct Footprint {
    reads: Vec<Reg>,
    writes: Vec<Reg>,
    /// Those of `reads` that a vector instruction takes as a lane mask.
    masks: Vec<Reg>,
    /// The scalar registers among each of those, as sets.
    scalar_reads: u128,
    scalar_writes: u128,
    scalar_masks: u128,
}

impl Footprint {
    pub fn writes(&self) -> &[Reg] {
        &self.writes
    }

    pub fn registers(&self) -> impl Iterator<Item = Reg> {
        self.reads.iter().chain(&self.writes).copied()
    }

    pub fn of(bundle: &Bundle, target: Target) -> Self {
        let dwords = |(reg, count): (Reg, u32)| {
            let there = move |at: &u32| reg.index() + (*at as usize) < Reg::COUNT;
            (0..count).filter(there).map(move |at| reg.offset(at))
        };
        let mut all = Self::default();
        for each in bundle.iter() {
            let info = each.info();
            let implied = |flag, reg| info.has(flag).then_some((reg, target.mask_dwords()));
            // A load into half a register does not read the other half.
            let is_merged = |reg| {
                info.has(Flags::LOAD | Flags::TIED)
                    && each.operands().iter().filter(|operand| operand.reg() == Some(reg)).count()
                        == 1
                    && reg == each.definitions[0]
            };
            let reads = each.reads(target).filter(|&(reg, _)| !is_merged(reg));
            all.reads.extend(reads.chain(implied(Flags::READS_VCC, Reg::VCC)).flat_map(dwords));
            let writes = each.writes(target).chain(implied(Flags::WRITES_EXEC, Reg::EXEC));
            all.writes.extend(writes.flat_map(dwords));
            let masks =
                each.operands().iter().zip(info.operands).filter(|(_, slot)| slot.ty == Type::Mask);
            let masks =
                masks.filter_map(|(operand, _)| Some((operand.reg()?, target.mask_dwords())));
            all.masks.extend(masks.flat_map(dwords));
        }
        [all.scalar_reads, all.scalar_writes, all.scalar_masks] =
            [&all.reads, &all.writes, &all.masks].map(|regs| scalar_set(regs));
        all
    }
}
