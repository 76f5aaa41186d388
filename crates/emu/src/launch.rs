//! Starts the waves of each workgroup, and lets them take turns.

use realgar_isa::{Feature, Hazard, Reg};
use realgar_memory::Memory;

use crate::wave::{Status, Wave};
use crate::{Cost, Error, Result, StageCode, Stop, scratch_offset};

/// The instructions that a wave runs before the next has its turn, so that spin locks end.
const TURN: u64 = 1000;
const LOCAL_ID_BITS: u32 = 10;
const INITIAL_SGPRS_NEEDED: usize = 16;
/// The places of a wave's number in the workgroup's information. The lower is a term for ordered
/// appends, which is that number while they are off. The count of waves is at the bottom.
const ORDERED_TERM_SHIFT: u32 = 6;
const WAVE_NUMBER_SHIFT: u32 = 20;
/// The trap registers with the workgroup's ids and with the wave's number, and the bits of that.
const TRAP_IDS_YZ: Reg = Reg::TTMP0.offset(7);
const TRAP_WAVE: Reg = Reg::TTMP0.offset(8);
const TRAP_ID_X: Reg = Reg::TTMP0.offset(9);
const TRAP_WAVE_SHIFT: u32 = 25;
const TRAP_WAVE_BITS: u32 = 0x1f << TRAP_WAVE_SHIFT;

/// What a driver tells the hardware.
#[derive(Clone, Debug)]
pub struct Launch {
    pub stage: StageCode,
    /// Whether a workgroup may spread over both compute units of a workgroup processor.
    pub spreads: bool,
    pub user_sgprs: Vec<u32>,
    /// Which of the workgroup's ids follow the user SGPRs, and whether its information does.
    pub workgroup_ids: [bool; 3],
    pub workgroup_info: bool,
    /// Whether the wave's offset in scratch memory follows those, if the GPU has need of it.
    pub scratch_offset: bool,
    /// Whether an HSA queue starts it. Only there must the initial SGPRs be padded.
    pub needs_initial_sgprs: bool,
    /// How many of the invocation's three ids are given.
    pub local_ids: u32,
    pub workgroup_size: [u32; 3],
    pub groups: [u32; 3],
    /// The most instructions that all waves together may run.
    pub step_limit: u64,
}

impl Launch {
    fn local_id(&self, index: u32) -> [u32; 3] {
        let [width, height, _] = self.workgroup_size;
        [index % width, index / width % height, index / (width * height)]
    }
}

/// Runs every workgroup, one after another.
pub fn dispatch(launch: &Launch, memory: &mut Memory) -> Result<Cost, Error> {
    let (mut program, mut blank, blank_lds) = launch.stage.blanks();
    blank.spreads = launch.spreads;
    let invocations: u32 = launch.workgroup_size.iter().product();
    let wave_count = invocations.div_ceil(launch.stage.target.lanes());
    let [columns, rows, layers] = launch.groups;
    let planes = (0..layers).flat_map(|z| (0..rows).map(move |y| (y, z)));
    let (mut steps, mut cycles) = (0, 0);
    for group in planes.flat_map(|(y, z)| (0..columns).map(move |x| [x, y, z])) {
        let mut lds = blank_lds.clone();
        let mut waves = vec![blank.clone(); wave_count as usize];
        let mut run = || {
            for (wave, number) in waves.iter_mut().zip(0..) {
                start(launch, wave, group, number).map_err(|stop| (stop, number, wave.pc))?;
            }
            while waves.iter().any(|wave| wave.status != Status::Ended) {
                for (wave, number) in waves.iter_mut().zip(0..) {
                    let end = steps + TURN;
                    while wave.status == Status::Running && steps < end {
                        let pc = wave.pc;
                        program.step(wave, &mut lds, memory).map_err(|stop| (stop, number, pc))?;
                        steps += 1;
                        if steps > launch.step_limit {
                            return Err((Stop::StepLimit(launch.step_limit), number, pc));
                        }
                    }
                }
                release_barrier(&mut waves);
            }
            Ok(())
        };
        run().map_err(|(stop, wave, pc)| {
            let offset = pc.wrapping_sub(launch.stage.entry) as i64;
            let lane = waves[wave as usize].faulting_lane;
            let invocation =
                lane.map(|lane| launch.local_id(wave * launch.stage.target.lanes() + lane));
            Error { stop, instruction: program.text(pc), offset, wave, invocation, group }
        })?;
        cycles += waves.iter().map(|wave| wave.clock.now()).sum::<u64>();
    }
    Ok(Cost { instructions: steps, cycles, profile: program.profile(launch.stage.entry) })
}

/// A barrier waits only for the waves that have not ended.
fn release_barrier(waves: &mut [Wave]) {
    let alive = waves.iter().filter(|wave| wave.status != Status::Ended);
    let passed = alive.map(|wave| wave.arrivals).min();
    for wave in waves {
        if wave.status == Status::AtBarrier && Some(wave.arrivals) == passed {
            wave.status = Status::Running;
        }
    }
}

fn start(launch: &Launch, wave: &mut Wave, group: [u32; 3], number: u32) -> Result {
    let (target, lanes) = (launch.stage.target, launch.stage.target.lanes());
    let invocations: u32 = launch.workgroup_size.iter().product();
    wave.scratch.offset = scratch_offset(number);

    let mut initial = launch.user_sgprs.clone();
    if target.has(Feature::IDS_IN_TRAP_REGISTERS) {
        let wave_number = &mut wave.scalars[TRAP_WAVE.index()];
        *wave_number = *wave_number & !TRAP_WAVE_BITS | number << TRAP_WAVE_SHIFT;
        wave.scalars[TRAP_ID_X.index()] = group[0];
        if launch.workgroup_ids[1..].contains(&true) {
            wave.scalars[TRAP_IDS_YZ.index()] = group[2] << 16 | group[1] & 0xffff;
        }
    } else {
        initial.extend((0..3).filter(|&axis| launch.workgroup_ids[axis]).map(|axis| group[axis]));
    }
    let own_number = if target.has(Feature::WAVE_ID_IN_GROUP_INFO) { number } else { 0 };
    let info = invocations.div_ceil(lanes)
        | number << ORDERED_TERM_SHIFT
        | own_number << WAVE_NUMBER_SHIFT;
    initial.extend(launch.workgroup_info.then_some(info));
    if launch.scratch_offset && !target.has(Feature::ARCHITECTED_SCRATCH) {
        initial.push(wave.scratch.offset);
    }
    let too_few = initial.len() < INITIAL_SGPRS_NEEDED;
    if too_few && launch.needs_initial_sgprs && target.has(Hazard::FEW_INITIAL_SGPRS) {
        return Err(Stop::Hazard("a wave32 kernel starts with fewer than 16 SGPRs"));
    }
    wave.scalars[..initial.len()].copy_from_slice(&initial);

    let active = (invocations - number * lanes).min(lanes);
    wave.set_mask(Reg::EXEC, u64::MAX >> (64 - active));
    for lane in 0..active {
        let given = (0..launch.local_ids).zip(launch.local_id(number * lanes + lane));
        let mut set = |reg, value| *wave.lane_mut(Reg::vgpr(reg), lane as usize) = value;
        match target.has(Feature::PACKED_WORK_ITEM_IDS) {
            true => set(0, given.map(|(axis, id)| id << (LOCAL_ID_BITS * axis)).sum()),
            false => given.for_each(|(axis, id)| set(axis, id)),
        }
    }
    Ok(())
}
