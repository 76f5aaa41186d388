//! Operations between the lanes of a subgroup.

use realgar_ir::{Attribute, Op, Value};

use crate::Error;
use crate::subgroup::{Subgroup, ones};

const ROW: usize = 16;

pub fn run(subgroup: &mut Subgroup, value: Value) -> Result<(), Error> {
    let function = &subgroup.shader.body;
    let (instruction, operands) = (&function[value], function.operands(value));
    let (active, size) = (subgroup.active, subgroup.shader.subgroup_size as usize);
    let combined = match instruction.attribute {
        Attribute::Reduction { op, cluster } => combine(subgroup, value, op, cluster.into()),
        _ => Vec::new(),
    };
    for lane in ones(active) {
        let own = |index: usize| subgroup.get(operands[index], lane);
        let read = |from: u64| match from < size as u64 && active >> from & 1 != 0 {
            true => subgroup.get(operands[0], from as usize),
            false => subgroup.freedom.junk & instruction.ty.mask(),
        };
        let bits = match instruction.op {
            Op::lane_index => lane as u64,
            Op::count_below_lane => (own(0) & ((1 << lane) - 1)).count_ones().into(),
            Op::inverse_ballot => own(0) >> lane & 1,
            Op::ballot => subgroup.lanes_where(operands[0]),
            Op::vote_any => (subgroup.lanes_where(operands[0]) != 0).into(),
            Op::vote_all => (subgroup.lanes_where(operands[0]) == active).into(),
            Op::elect => (lane == active.trailing_zeros() as usize).into(),
            Op::read_first_lane => read(active.trailing_zeros().into()),
            Op::read_lane | Op::shuffle => read(own(1)),
            Op::shuffle_xor => read(lane as u64 ^ own(1)),
            Op::quad_broadcast => read(lane as u64 & !3 | own(1) & 3),
            Op::reduce | Op::inclusive_scan | Op::exclusive_scan => combined[lane],
            op => return Err(Error::Lowered(op.name())),
        };
        subgroup.set(value, lane, bits);
    }
    Ok(())
}

/// Each lane's result of a reduction or a scan, combined in the order that the IR lays down.
fn combine(subgroup: &Subgroup, value: Value, op: Op, cluster: usize) -> Vec<u64> {
    let shader = subgroup.shader;
    let (kind, ty, size) =
        (shader.body[value].op, shader.body[value].ty, shader.subgroup_size as usize);
    let identity = op.identity(ty).expect("the operation combines lanes");
    let own = |lane: usize| {
        if subgroup.active >> lane & 1 != 0 {
            subgroup.get(shader.body.operands(value)[0], lane)
        } else {
            identity
        }
    };
    let mut values: Vec<u64> = match kind {
        Op::exclusive_scan => [identity].into_iter().chain((0..size - 1).map(own)).collect(),
        _ => (0..size).map(own).collect(),
    };
    let reach = if kind == Op::reduce { cluster.min(size) } else { size };
    for distance in (0..reach.ilog2()).map(|step| 1usize << step) {
        let source = |lane: usize| match kind {
            Op::reduce => Some(lane ^ distance),
            _ if distance < ROW => (lane % ROW >= distance).then(|| lane - distance),
            _ => (lane & distance != 0).then(|| lane / distance * distance - 1),
        };
        let take_in = |lane: usize| match source(lane) {
            Some(from) => {
                crate::evaluate(op, ty, ty, [values[from], values[lane], 0], shader.float_modes)
                    .unwrap_or(0)
            }
            None => values[lane],
        };
        values = (0..size).map(take_in).collect();
    }
    values
}
