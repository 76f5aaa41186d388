//! Decides whether a loop is better as a copy of its body for each trip.

use realgar_ir::{Attribute, Function, Hint, Op, Region, Spaces, Value};

use super::trips::{Runner, Trips};
use super::{Copier, Source};

/// Limits on the trips, and on the instructions in all of them together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Budget {
    size: usize,
    trips: usize,
}

const USUAL: Budget = Budget { trips: 32, size: 832 };
/// Unrolling lets the loads of many trips be in flight at once.
const WITH_LOADS: Budget = Budget { trips: 128, size: 3328 };
/// Unrolling lets an array live in registers.
const WITH_ARRAYS: Budget = Budget { trips: 128, size: 8192 };
const HINTED: Budget = Budget { trips: 1024, size: 1 << 17 };
/// No loop is unrolled once the function is this long.
const LONGEST_FUNCTION: usize = 1 << 18;
/// Nor, however short it is, once this much has been copied again. Loops nest, and so multiply.
const MOST_REPEATED: usize = 1 << 21;

/// The trips to copy, or `None` to keep the loop. Adds to the instructions that are `repeated`.
pub(super) fn trips(
    c: &mut Copier,
    source: &Source,
    region: Region,
    repeated: &mut usize,
) -> Option<Trips> {
    let has_room = c.b.len() < LONGEST_FUNCTION;
    if *repeated > MOST_REPEATED {
        return None;
    }
    let (trips, _) = weigh(&mut Runner::new(c, source, region), source, region, &mut Vec::new())
        .filter(|(trips, _)| has_room || trips.len() == 1)?;
    *repeated += (trips.len() - 1) * (source.function.end(region).index() - region.0.index());
    Some(trips)
}

/// What is only pointed to stays in memory, however it is indexed.
fn is_private_variable(function: &Function, deref: Value) -> bool {
    matches!(
        function[function.deref_root(deref)].attribute,
        Attribute::Root { space: Spaces::PRIVATE, .. }
    )
}

/// The trips of a loop that is worth unrolling, and its size afterwards. The loops inside it are
/// judged as in its first trip, and only once if they are `kept`.
fn weigh(
    runner: &mut Runner,
    source: &Source,
    region: Region,
    kept: &mut Vec<Value>,
) -> Option<(Trips, usize)> {
    let function = source.function;
    let mut budget = match function.hint(region) {
        Hint::Keep => return None,
        Hint::Remove => HINTED,
        Hint::None => USUAL,
    };
    let trips = runner.trips(region, budget.max(WITH_ARRAYS).trips)?;
    let count = trips.len() - 1;
    let (mut size, mut resume, mut has_loops, mut frees_array) = (0, region.0, false, false);
    for value in source.work(region.0.plus(1), function.end(region)) {
        let operands = function.operands(value);
        match function[value].op {
            Op::deref_index if !frees_array && is_private_variable(function, value) => {
                frees_array = runner.becomes_constant(operands[1])
            }
            Op::load_deref
                if function
                    .spaces(operands[0])
                    .may_be(Spaces::DEVICE | Spaces::UNIFORM | Spaces::SHARED) =>
            {
                budget = budget.max(WITH_LOADS)
            }
            Op::r#loop if value > resume && kept.contains(&value) => has_loops |= count > 1,
            Op::r#loop if value > resume && count > 1 => {
                match weigh(runner, source, Region(value), kept) {
                    Some((_, inner)) => {
                        (size, resume) = (size + inner, function.end(Region(value)))
                    }
                    None => {
                        kept.push(value);
                        has_loops = true;
                    }
                }
            }
            // All that follows a call is copied too, when the shader is split there.
            Op::call if count > 1 => return None,
            _ => {}
        }
        let is_free = matches!(
            function[value].op,
            Op::deref_var | Op::deref_resource | Op::deref_member | Op::exit
        );
        size += usize::from(value > resume && !is_free);
    }
    budget = if frees_array { budget.max(WITH_ARRAYS) } else { budget };
    // Copies of a loop gain nothing, unless they put an array in registers.
    let is_worthwhile =
        count <= budget.trips && count * size <= budget.size && (frees_array || !has_loops);
    (is_worthwhile || count <= 1).then_some((trips, count * size))
}
