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

/// Each register that an instruction touches.
#[derive(Default)]
pub struct Footprint {
    reads: Vec<Reg>,
    writes: Vec<Reg>,
    /// Those of `reads` that a vector instruction takes as a lane mask.
    masks: Vec<Reg>,
}

impl Footprint {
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
        all
    }
}
