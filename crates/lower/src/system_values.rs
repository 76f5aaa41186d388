//! Reads system values from the arguments.

use realgar_ir::abi::Content;
use realgar_ir::{Builder, Facts, Op, Shader, Stage, SystemValue, Value};

use crate::Lowering;
use crate::graphics::{fragment, vertex};
use crate::layout::{Layout, load_table};

const LOCAL_ID_BITS: u32 = 10;
/// Where the wave's number is in the workgroup's information.
const WAVE_NUMBER: (u32, u32) = (20, 5);

pub fn lower(lowering: &Lowering, b: &mut Builder, system: SystemValue, axis: u8) -> Value {
    let (shader, layout) = (lowering.shader, lowering.layout);
    let bound = Facts::at_most(b.system_bound(system, axis));
    let (interface, at) = (&layout.interface, usize::from(axis));
    let argument =
        |content| interface.find_argument(content).expect("the layout has what the code needs");
    let value = match system {
        SystemValue::LocalInvocationId => local_id(b, shader, layout, at),
        SystemValue::LocalInvocationIndex => (0..3).rfold(b.u32(0), |outer, axis| {
            let scaled = b.with_constant(Op::imul, outer, shader.workgroup_size[axis].into());
            let id = local_id(b, shader, layout, axis);
            b.iadd(scaled, id)
        }),
        SystemValue::WorkgroupId => b
            .load_arg(interface, argument(Content::WorkgroupId(axis)), Some(bound.max as u32))
            .at(0),
        SystemValue::SubgroupId => {
            b.unpack_arg(interface, argument(Content::WorkgroupInfo), WAVE_NUMBER.0, WAVE_NUMBER.1)
        }
        SystemValue::WorkgroupCount => match interface.hidden_argument_offset {
            Some(hidden) => {
                let base =
                    layout.pointer(b, Content::KernelArguments).expect("a kernel has arguments");
                load_table(b, base, None, hidden + 4 * u32::from(axis), 1)[0]
            }
            None => b.load_arg(interface, argument(Content::WorkgroupCount), None).at(at),
        },
        SystemValue::ViewIndex if lowering.state.multiview => layout.dword(b, Content::ViewIndex),
        _ if shader.stage == Stage::Vertex => vertex::system_value(b, layout, system),
        _ => fragment::system_value(lowering, b, system, axis),
    };
    b.assume(value, bound);
    value
}

fn local_id(b: &mut Builder, shader: &Shader, layout: &Layout, axis: usize) -> Value {
    let largest = |axis: u32| shader.workgroup_size[axis as usize] - 1;
    let all = (0..3).map(|axis| largest(axis) << (LOCAL_ID_BITS * axis)).sum();
    let (argument, _) =
        layout.interface.arguments.iter().next_back().expect("the ids are the last argument");
    let packed = b.load_arg(&layout.interface, argument, Some(all)).at(0);
    let moved = b.with_constant(Op::ushr, packed, u64::from(LOCAL_ID_BITS) * axis as u64);
    let mask = (largest(axis as u32) + 1).next_power_of_two() - 1;
    let id = b.with_constant(Op::iand, moved, mask.into());
    b.assume(id, Facts::at_most(largest(axis as u32).into()));
    id
}
