//! Runs the IR: the reference for what it means. Internal to realgar: no stable interface.
//!
//! A subgroup of any size runs at a time, with a mask of its active lanes. The IR may be loose. The
//! arithmetic here is written apart from the folds in the table of operations, so that each can be
//! tested against the other.

mod access;
mod floats;
mod graphics;
mod guard;
mod images;
mod integers;
mod lanes;
mod launch;
mod rays;
mod subgroup;
mod wave;

use std::collections::BTreeMap;

use realgar_ir::float::FloatModes;
use realgar_ir::{Op, Shader, Slot, Stage, Type};
use realgar_memory::{Image, Memory, Sampler, TexelBuffer};

use self::access::{Locals, Storage};
use self::guard::Guard;
pub use self::guard::Mistake;
use self::launch::Launch;
use self::subgroup::{Status, Subgroup};
pub use self::wave::{Fragment, FragmentWave, Shaded, Slots, Vertex, VertexWave, WaveRunner};

/// A buffer, as a shader sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferRange {
    pub address: u64,
    pub size: u64,
}

/// What a shader is launched with.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    /// The array of buffers at each set and binding.
    pub buffers: BTreeMap<(u32, u32), Vec<BufferRange>>,
    /// Likewise. A combined image sampler is in both this and the next.
    pub images: BTreeMap<(u32, u32), Vec<Image>>,
    pub samplers: BTreeMap<(u32, u32), Vec<Sampler>>,
    pub texel_buffers: BTreeMap<(u32, u32), Vec<TexelBuffer>>,
    /// The addresses of acceleration structures.
    pub scenes: BTreeMap<(u32, u32), Vec<u64>>,
    pub push_constants: Vec<u8>,
    /// Whether the interpreter stops at a [`Mistake`], rather than going on with any value.
    pub are_guarded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Memory(#[from] realgar_memory::Fault),
    #[error("{0}")]
    Mistake(Mistake),
    #[error("`{0}` is lowered IR, which the interpreter does not run")]
    Lowered(&'static str),
    #[error("the shader has more memory of its own than the interpreter allows")]
    TooLarge,
    #[error("the launch does not fit the shader's stage or its subgroup")]
    Launch,
    #[error("an image has other dimensions than the operation that uses it")]
    Dimensions,
    #[error("a ray meets a node of type {0}, which is not supported")]
    Node(u32),
    #[error("an OpenCL kernel is not supported on the interpreter")]
    Kernel,
    #[error("the limit of {0} instructions was reached")]
    StepLimit(u64),
}

/// How the interpreter uses what the IR leaves open. If two settings give different results, the
/// shader has no one right result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Freedom {
    /// Runs workgroups, subgroups and the lanes of an access from the last to the first.
    pub reversed: bool,
    /// Lets each subgroup run far ahead of the next.
    pub has_long_turns: bool,
    /// The bits of whatever is undefined.
    pub junk: u64,
    /// A seed for moving each result that may be rounded otherwise by its last place.
    pub noise: Option<u64>,
}

/// What a run found, beyond what it wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub steps: u64,
    /// Whether the shader wrote out of bounds, used a descriptor past the end of its array, or
    /// reached code that it said was unreachable.
    pub did_undefined: bool,
    /// Whether it took a derivative in a quad that was not whole, which gives any value.
    pub read_inactive_lanes: bool,
}

/// Runs every workgroup, one after another.
pub fn dispatch(
    shader: &Shader,
    resources: &Resources,
    memory: &mut Memory,
    groups: [u32; 3],
    step_limit: u64,
    freedom: Freedom,
) -> Result<Report, Error> {
    if shader.stage != Stage::Compute {
        return Err(Error::Launch);
    } else if shader.kernel.is_some() {
        return Err(Error::Kernel);
    }
    let (locals, report) = (&mut Locals::new(shader, resources)?, &mut Report::default());
    let mut storage = Storage { shader, resources, memory, locals, report, freedom };
    let in_order =
        |index: u32, count: u32| if freedom.reversed { count - 1 - index } else { index };
    let count = shader.invocations().div_ceil(shader.subgroup_size);
    let mut subgroups: Vec<Subgroup> =
        (0..count).map(|number| Subgroup::new(shader, in_order(number, count), freedom)).collect();
    let planes = (0..groups[2]).flat_map(|z| (0..groups[1]).map(move |y| (y, z)));
    for group in planes.flat_map(|(y, z)| (0..groups[0]).map(move |x| [x, y, z])) {
        storage.locals.fill(freedom.junk);
        storage.locals.guard.iter_mut().for_each(Guard::meet);
        let id = [0, 1, 2].map(|axis| in_order(group[axis], groups[axis]));
        let launch = Launch::Workgroup { id, count: groups };
        for subgroup in &mut subgroups {
            subgroup.start(shader.invocations() - subgroup.invocation(0), 0);
        }
        while subgroups.iter().any(|subgroup| subgroup.status != Status::Ended) {
            subgroups
                .iter_mut()
                .try_for_each(|subgroup| subgroup.take_turn(&mut storage, launch))?;
            if storage.report.steps > step_limit {
                return Err(Error::StepLimit(step_limit));
            }
            if subgroups.iter().all(|subgroup| subgroup.status != Status::Running) {
                let waiting =
                    subgroups.iter_mut().filter(|subgroup| subgroup.status == Status::AtBarrier);
                waiting.for_each(|subgroup| subgroup.status = Status::Running);
                storage.locals.guard.iter_mut().for_each(Guard::meet);
            }
        }
    }
    Ok(*storage.report)
}

/// An arithmetic operation on operands whose open width is `ty`. `None` where it is not defined.
pub fn evaluate(
    op: Op,
    ty: Type,
    result: Type,
    operands: [u64; 3],
    modes: FloatModes,
) -> Option<u64> {
    let has_floats = op.info().operands[0] == Slot::Float || op.info().result == Slot::Float;
    let bits = if has_floats {
        floats::evaluate(op, ty, result, operands, modes)
    } else {
        integers::evaluate(op, ty, result, operands)
    };
    Some(bits? & result.mask())
}
