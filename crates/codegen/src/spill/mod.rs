//! Brings the demand for registers within a limit, so that allocation cannot fail.
//!
//! [`victims`] chooses what to spill. A spilled temp is stored once, where it is defined, and is
//! loaded where it is needed, so the code stays in SSA form. An SGPR goes to a lane of a whole-wave
//! VGPR, and a VGPR to scratch memory. A constant is just made again.

mod rewrite;
mod victims;

use crate::Error;
use crate::mir::{Bank, Demand, Liveness, Origin, Program};

/// A round can leave too much at a block with two successors, or use up VGPRs on SGPRs.
const MAX_ROUNDS: usize = 12;
/// Sparing what deeper loops use can choose the last round's reloads again, which frees nothing.
const ROUNDS_THAT_SPARE_LOOPS: usize = 4;

/// Gives how many temps of each bank were spilled. `limit` includes the whole-wave VGPRs.
pub fn spill(
    program: &mut Program,
    liveness: &mut Liveness,
    limit: Demand,
) -> Result<Demand, Error> {
    let mut spilled = Demand::default();
    program.attribute(Origin::Spill);
    for round in 0..MAX_ROUNDS {
        let limit = limit - Demand([0, program.whole_wave_vgprs as i32]);
        if limit[Bank::Vector] <= 0 {
            break;
        }
        let Some(bank) =
            Bank::BOTH.into_iter().find(|&bank| liveness.max_demand()[bank] > limit[bank])
        else {
            return Ok(spilled);
        };
        let spares_loops = round < ROUNDS_THAT_SPARE_LOOPS;
        let choice = victims::choose(program, liveness, bank, limit[bank], spares_loops);
        spilled[bank] += rewrite::rewrite(program, choice, bank, limit[bank]);
        *liveness = Liveness::new(program);
    }
    Err(Error::Crowded)
}
