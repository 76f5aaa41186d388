//! Reads system values from the arguments.

use realgar_ir::abi::{Content, hidden};
use realgar_ir::{Attribute, Builder, Facts, Op, Shader, Stage, SystemValue, Type, Value};

use realgar_isa::{Feature, Target};

use crate::Lowering;
use crate::graphics::{fragment, vertex};
use crate::layout::{Layout, load_table};

const LOCAL_ID_BITS: u32 = 10;
const WORKGROUP_ID_BITS: u32 = 16;

/// The argument that has the workgroup's id along `axis`.
pub fn workgroup_id(target: Target, axis: u8) -> Content {
    match axis > 0 && target.has(Feature::IDS_IN_TRAP_REGISTERS) {
        true => Content::WorkgroupIdsYz,
        false => Content::WorkgroupId(axis),
    }
}

/// Where the wave's number is in the workgroup's information, and its width.
fn wave_number(target: Target) -> (u32, u32) {
    const IN_TRAP_REGISTER: (u32, u32) = (25, 5);
    const IN_OWN_FIELD: (u32, u32) = (20, 5);
    /// The term for ordered appends is the same number, while those are off.
    const ORDERED_APPEND_TERM: (u32, u32) = (6, 6);
    match () {
        () if target.has(Feature::IDS_IN_TRAP_REGISTERS) => IN_TRAP_REGISTER,
        () if target.has(Feature::WAVE_ID_IN_GROUP_INFO) => IN_OWN_FIELD,
        () => ORDERED_APPEND_TERM,
    }
}

/// Where a value is among HSA's hidden arguments, and its bytes.
fn hidden(system: SystemValue, axis: u8) -> Option<(u32, u32)> {
    let row = match system {
        SystemValue::WorkgroupCount => hidden::BLOCK_COUNT,
        SystemValue::WorkgroupSize => hidden::GROUP_SIZE,
        SystemValue::GlobalOffset => hidden::GLOBAL_OFFSET,
        SystemValue::Dimensions => hidden::DIMENSIONS,
        _ => return None,
    };
    let size = row.size.min(4);
    Some((row.offset + size * u32::from(axis), size))
}

pub fn packed_local_ids(shader: &Shader) -> Content {
    let last = shader.workgroup_size.iter().rposition(|&side| side > 1).unwrap_or(0);
    Content::PackedLocalIds(last as u8 + 1)
}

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
        SystemValue::WorkgroupId => match workgroup_id(lowering.target, axis) {
            Content::WorkgroupIdsYz => {
                let shift = WORKGROUP_ID_BITS * u32::from(axis - 1);
                let both = argument(Content::WorkgroupIdsYz);
                let id = b.unpack_arg(interface, both, shift, WORKGROUP_ID_BITS);
                // Other GPUs give no bound. By this one, a shader whose sizes are still their
                // default of zero would vanish, and could not be compared between GPUs.
                b.emit(Op::opaque, Type::B32, &[id], Attribute::None)
            }
            own => b.load_arg(interface, argument(own), Some(bound.max as u32)).at(0),
        },
        SystemValue::SubgroupId => {
            let (shift, bits) = wave_number(lowering.target);
            b.unpack_arg(interface, argument(Content::WorkgroupInfo), shift, bits)
        }
        _ if let Some((start, (offset, size))) =
            interface.hidden_argument_offset.zip(hidden(system, axis)) =>
        {
            let base = layout.pointer(b, Content::KernelArguments).expect("a kernel has arguments");
            let dword = load_table(b, base, None, start + offset / 4 * 4, 1)[0];
            let moved = b.with_constant(Op::ushr, dword, (offset % 4 * 8).into());
            b.with_constant(Op::iand, moved, (1 << (8 * size)) - 1)
        }
        SystemValue::WorkgroupCount => {
            b.load_arg(interface, argument(Content::WorkgroupCount), None).at(at)
        }
        SystemValue::ViewIndex if lowering.state.multiview => layout.dword(b, Content::ViewIndex),
        _ if let Some(frame) = lowering.frame => frame.system_value(b, layout, system, axis),
        _ if shader.stage == Stage::Vertex => vertex::system_value(b, layout, system),
        _ => fragment::system_value(lowering, b, system, axis),
    };
    b.assume(value, bound);
    value
}

fn local_id(b: &mut Builder, shader: &Shader, layout: &Layout, axis: usize) -> Value {
    let largest = |axis: u32| shader.workgroup_size[axis as usize] - 1;
    let Some(argument) = layout.interface.find_argument(packed_local_ids(shader)) else {
        let (own, largest) = (Content::LocalId(axis as u8), largest(axis as u32));
        return match layout.interface.find_argument(own).filter(|_| largest > 0) {
            Some(own) => b.load_arg(&layout.interface, own, Some(largest)).at(0),
            None => b.u32(0),
        };
    };
    let all = (0..3).map(|axis| largest(axis) << (LOCAL_ID_BITS * axis)).sum();
    let packed = b.load_arg(&layout.interface, argument, Some(all)).at(0);
    let moved = b.with_constant(Op::ushr, packed, u64::from(LOCAL_ID_BITS) * axis as u64);
    let mask = (largest(axis as u32) + 1).next_power_of_two() - 1;
    let id = b.with_constant(Op::iand, moved, mask.into());
    b.assume(id, Facts::at_most(largest(axis as u32).into()));
    id
}
