//! Turns lowered IR into machine code. Internal to realgar: no stable interface.
//!
//! [`generate`] lists the passes. Code generation knows nothing of any API: it sees arguments in
//! registers, and asks the target for features and limits.

mod allocate;
mod check;
mod finish;
mod mir;
mod notes;
mod schedule;
mod select;
mod spill;
mod statistics;

use realgar_ir::Shader;
use realgar_ir::float::{Denormals, FloatModes, Rounding};
use realgar_isa::{Feature, Target, Usage};

use self::mir::{Bank, Demand, Liveness, Program};
pub use self::notes::{Held, Note, Notes};
pub use self::statistics::{Counts, Statistics};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Something that the GPU cannot do.
    #[error("{0} is not supported")]
    Unsupported(&'static str),
    #[error("a shader that needs this many registers at once is not supported")]
    Crowded,
    /// A checker found a fault in what a pass made.
    #[error("after {pass}: {fault}")]
    Check { pass: &'static str, fault: String },
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether to schedule, pair and give hints.
    pub optimize: bool,
    /// Shrinks the register files, so that tests reach spilling and splitting.
    pub stress: bool,
    /// Whether to run the checkers.
    pub self_check: bool,
    /// Whether to make [`Notes`]. The code is the same either way.
    pub debug: bool,
}

#[derive(Clone, Debug)]
pub struct Binary {
    /// Instructions, then padding. The shader's constant data must come directly after.
    pub words: Vec<u32>,
    /// The bytes that are not padding.
    pub size: usize,
    /// The low byte of the MODE register.
    pub float_mode: u8,
    /// Those that the two halves of a wave64 share, beyond its own.
    pub shared_vgprs: u32,
    pub statistics: Statistics,
    /// Empty unless they were asked for.
    pub notes: Notes,
}

/// Registers that allocation may need beyond the demand, to bring the groups of one instruction
/// together. The longest is an image's address of 12 dwords, and its result makes room for one.
const SLACK: Demand = Demand([8, 11]);
/// The VGPRs that it seldom goes past. To be wrong about that costs only a wave.
const USUAL_SLACK: i32 = 3;
const STRESSED: Demand = Demand([40, 39]);

pub fn generate(shader: &Shader, target: Target, options: Options) -> Result<Binary, Error> {
    check_float_modes(shader.float_modes)?;
    match generate_with(Bank::Scalar, shader, target, options) {
        Err(Error::Crowded) => generate_with(Bank::Vector, shader, target, options),
        outcome => outcome,
    }
}

fn generate_with(
    uniforms: Bank,
    shader: &Shader,
    target: Target,
    options: Options,
) -> Result<Binary, Error> {
    let checked = |pass, check: &dyn Fn() -> Result<(), check::Fault>| match options.self_check {
        true => check().map_err(|fault| Error::Check { pass, fault }),
        false => Ok(()),
    };
    let snapshot = |program: &Program| {
        if options.self_check { program.clone() } else { Program::new(target, 0) }
    };

    let float_modes = select::float_modes(shader, target);
    let mut program = select::select(shader, target, float_modes, uniforms, options.debug);
    // Their numbers follow the wave's own, which only the whole pipeline decides.
    if program.shared_vgprs > 0 && shader.stage.is_ray_tracing() {
        return Err(Error::Unsupported(
            "a shuffle across 64 lanes in a ray-tracing shader on this GPU",
        ));
    }
    mir::remove_dead_code(&mut program);
    if options.optimize {
        mir::pair_lds_accesses(&mut program);
    }
    if options.optimize && target.has(Feature::SDWA) {
        mir::fold_extractions(&mut program);
        mir::remove_dead_code(&mut program);
    }
    checked("selection", &|| check::structure(&program))?;
    let selected = snapshot(&program);
    let mut liveness = Liveness::new(&program);

    let usage = Usage {
        sgprs: 0,
        vgprs: 0,
        lds: shader.interface.shared_size,
        workgroup_size: shader.invocations(),
    };
    let all = Demand([
        finish::free_sgprs(target) as i32,
        (target.vgprs_for_waves(target.min_waves(usage.workgroup_size)) - program.shared_vgprs)
            as i32,
    ]);
    let all = if options.stress { STRESSED } else { all };
    let spilled = spill::spill(&mut program, &mut liveness, all - SLACK)?;
    checked("spilling", &|| check::structure(&program))?;

    // As many registers as cost no wave are there to be used.
    let reserved = Demand([0, program.whole_wave_vgprs as i32]);
    let [sgprs, vgprs] = (liveness.max_demand() + reserved).0.map(|count| count as u32);
    let has_scratch = program.scratch_size > 0;
    let sgprs = sgprs + target.extra_sgprs(has_scratch);
    let waves = target.occupancy(Usage { sgprs, vgprs, ..usage }).waves;
    let free = [target.sgprs_for_waves(waves, has_scratch), target.vgprs_for_waves(waves)];
    let budget =
        Demand(Bank::BOTH.map(|bank| all[bank].min(free[bank as usize] as i32))) - reserved;
    if options.optimize {
        let unscheduled = snapshot(&program);
        let mut limit = budget - SLACK;
        limit[Bank::Vector] =
            (budget[Bank::Vector] - USUAL_SLACK).min((all - reserved - SLACK)[Bank::Vector]);
        schedule::schedule(&mut program, &mut liveness, limit);
        checked("scheduling", &|| {
            check::structure(&program).and(check::order(&unscheduled, &program))
        })?;
    }
    let allocated = allocate::allocate(&program, &liveness, budget);
    checked("allocation", &|| check::contents(&selected, &program, &allocated))?;
    let (mode, mut trace) = (float_mode(float_modes), options.debug.then(Vec::new));
    // The last passes take the most memory, and only the notes need these again.
    let kept = options.debug.then_some((program, liveness));
    let mut binary = finish::finish(allocated, shader, mode, spilled, options, trace.as_mut())
        .map_err(|fault| Error::Check { pass: "finishing", fault })?;
    checked("encoding", &|| check::encoding(&binary, target))?;
    if let Some(((program, liveness), trace)) = kept.zip(trace)
        && let Some(origins) = &program.origins
    {
        binary.notes = Notes::new(&shader.body, &program, &liveness, origins, &trace);
    }
    Ok(binary)
}

fn check_float_modes(FloatModes { f16, f64, .. }: FloatModes) -> Result<(), Error> {
    let denormals = [f16.denormals, f64.denormals];
    match denormals.contains(&Denormals::Flush) && denormals.contains(&Denormals::Preserve) {
        true => Err(Error::Unsupported("keeping denormals in only one of 16- and 64-bit floats")),
        false => Ok(()),
    }
}

/// The hardware has one setting for singles, and one for both halves and doubles.
fn float_mode(modes: FloatModes) -> u8 {
    let fields = [[modes.f32; 2], [modes.f16, modes.f64]].map(|sharing| {
        let truncates = sharing.iter().any(|mode| mode.rounding == Rounding::TowardZero);
        let flushes = sharing.iter().any(|mode| mode.denormals == Denormals::Flush);
        (if truncates { 0b11 } else { 0 }) | (if flushes { 0 } else { 0b11 << 4 })
    });
    fields[0] | fields[1] << 2
}
