//! A vertex shader's arguments and outputs.
//!
//! On older GPUs the hardware's vertex stage runs it as it is, and it ends by exporting its
//! positions and its parameters. On the rest it becomes a [primitive shader](super::primitive).

use realgar_ir::abi::{Argument, Content, Packing, RegisterFile, Transfer};
use realgar_ir::{
    Barrier, Builder, Flags, IoSlot, List, Location, Op, Region, Scope, Spaces, SystemValue, Value,
};
use realgar_isa::{ExportTarget, Feature, Hazard, Target};

use super::{Slots, channels, export, fetch, group_of, or_undefined, primitive};
use crate::layout::Layout;
use crate::needs::Needs;
use crate::{Error, State, refuse_if};

/// The ways in which the hardware starts a wave.
#[derive(Clone, Copy)]
enum Start {
    Vertices,
    /// The same stage, on a GPU that has primitive shaders too.
    VerticesBesideNgg,
    Primitives,
    CompactPrimitives,
}

/// The registers that the hardware fills, for each [`Start`].
#[rustfmt::skip]
const HARDWARE: [(Content, RegisterFile, [Option<u32>; 4]); 8] = [
    (Content::GroupInfo,     RegisterFile::Scalar, [None,    None,    Some(2), Some(2)]),
    (Content::WaveInfo,      RegisterFile::Scalar, [None,    None,    Some(3), Some(3)]),
    (Content::RingOffset,    RegisterFile::Scalar, [None,    None,    Some(5), Some(5)]),
    (Content::ScratchOffset, RegisterFile::Scalar, [None,    None,    Some(5), None]),
    (Content::Primitive,     RegisterFile::Vector, [None,    None,    Some(0), Some(0)]),
    (Content::PrimitiveId,   RegisterFile::Vector, [Some(2), Some(2), Some(2), Some(1)]),
    (Content::VertexId,      RegisterFile::Vector, [Some(0), Some(0), Some(5), Some(3)]),
    (Content::InstanceId,    RegisterFile::Vector, [Some(1), Some(3), Some(8), Some(4)]),
];
/// Of the user SGPRs beyond these, half may go to the descriptors of vertex buffers.
const OTHER_USER_SGPRS: u32 = 8;
const DESCRIPTOR_DWORDS: u32 = 4;
const MAX_PARAMETERS: usize = 32;
const MAX_DISTANCES: usize = 8;
const VIEWPORT_SHIFT: u64 = 16;

fn arguments_of(system: SystemValue) -> &'static [Content] {
    match system {
        SystemValue::VertexIndex => &[Content::BaseVertex, Content::VertexId],
        SystemValue::InstanceIndex => &[Content::BaseInstance, Content::InstanceId],
        SystemValue::BaseVertex => &[Content::BaseVertex],
        SystemValue::BaseInstance => &[Content::BaseInstance],
        SystemValue::DrawIndex => &[Content::DrawIndex],
        _ => &[],
    }
}

pub fn system_value(b: &mut Builder, layout: &Layout, system: SystemValue) -> Value {
    arguments_of(system).iter().fold(b.u32(0), |sum, &content| {
        let part = layout.dword(b, content);
        b.iadd(sum, part)
    })
}

fn is_distance(slot: &IoSlot) -> bool {
    matches!(slot.location, Location::ClipDistance | Location::CullDistance)
}

/// Adds a slot to the last of `rows`, or to a new one that starts at `first`.
fn record(rows: &mut Vec<Transfer>, first: IoSlot, slot: IoSlot, packing: Packing) {
    if rows.last().is_none_or(|last| last.first != first) {
        rows.push(Transfer { first, mask: 0, packing });
    }
    rows.last_mut().expect("there is a row").mask |= 1 << (slot.component - first.component);
}

/// Decides what goes to the next stage and to the rasteriser, and adds the stage's own arguments.
pub fn lay_out(
    layout: &mut Layout,
    needs: &Needs,
    plan: &fetch::Plan,
    state: &State,
) -> Result<(), Error> {
    let interface = &mut layout.interface;
    let is_read = |location| state.consumed.as_ref().map(|all| all.contains(&location));
    let mut outputs = needs.outputs.clone();
    outputs.extend(state.multiview.then_some(Location::Layer.slot(0)));
    for &slot in &outputs {
        let is_parameter = match slot.location {
            Location::Numbered(_) => true,
            Location::Viewport => is_read(slot.location).unwrap_or(true),
            _ => is_distance(&slot) && is_read(slot.location).unwrap_or(false),
        };
        if is_parameter {
            record(&mut interface.parameters, group_of(slot), slot, Packing::Abgr32);
        }
        if !matches!(slot.location, Location::Numbered(_)) {
            record(&mut interface.exports, slot.location.slot(0), slot, Packing::Abgr32);
        }
    }
    let has_primitive_id = is_read(Location::PrimitiveId).unwrap_or(false);
    if has_primitive_id {
        let slot = Location::PrimitiveId.slot(0);
        record(&mut interface.parameters, slot, slot, Packing::Abgr32);
    }
    refuse_if(interface.parameters.len() > MAX_PARAMETERS, || {
        format!("passing on more than {MAX_PARAMETERS} locations")
    })?;
    refuse_if(outputs.iter().filter(|slot| is_distance(slot)).count() > MAX_DISTANCES, || {
        format!("writing more than {MAX_DISTANCES} clip and cull distances")
    })?;
    interface.vertex_descriptors.clone_from(&plan.descriptors);

    let of_values = needs.system.iter().flat_map(|&(system, _)| arguments_of(system)).copied();
    let mut wanted: Vec<Content> = of_values.chain(plan.arguments()).collect();
    wanted.extend(has_primitive_id.then_some(Content::PrimitiveId));
    wanted.extend(state.multiview.then_some(Content::ViewIndex));
    add_arguments(layout, wanted);
    Ok(())
}

fn start(target: Target, has_primitive_id: bool) -> Start {
    match () {
        () if target.has(Feature::COMPACT_PRIMITIVES) => Start::CompactPrimitives,
        () if !target.has(Feature::NGG) => Start::Vertices,
        // A primitive shader would have to hand the id to a vertex through LDS.
        () if has_primitive_id && !target.has(Feature::ATTRIBUTE_RING) => Start::VerticesBesideNgg,
        () => Start::Primitives,
    }
}

fn add_arguments(layout: &mut Layout, mut wanted: Vec<Content>) {
    let target = layout.target;
    let has_ring = target.has(Feature::ATTRIBUTE_RING) && !layout.interface.parameters.is_empty();
    let start = start(target, wanted.contains(&Content::PrimitiveId));
    wanted.extend([Content::WaveInfo, Content::Primitive]);
    wanted.extend(has_ring.then_some(Content::RingOffset));
    wanted.extend((!target.has(Feature::IMPLICIT_ALLOCATION)).then_some(Content::GroupInfo));
    wanted.extend((!target.has(Feature::ARCHITECTED_SCRATCH)).then_some(Content::ScratchOffset));
    for (content, file, registers) in HARDWARE.into_iter().filter(|row| wanted.contains(&row.0)) {
        if let Some(register) = registers[start as usize] {
            layout.interface.arguments.push(Argument { content, file, register, dwords: 1 });
        }
    }
    if layout.interface.is_primitive_shader() {
        layout.first_user_sgpr = primitive::FIRST_USER_SGPR;
    }

    // The widest come first, where they are aligned.
    if has_ring {
        layout.add_scalar(Content::AttributeRing, DESCRIPTOR_DWORDS);
    }
    let buffers = layout.interface.vertex_descriptors.len() as u32;
    let room = (target.limits().graphics_user_sgprs - OTHER_USER_SGPRS) / 2;
    let are_inline = buffers * DESCRIPTOR_DWORDS <= room;
    for number in (0..buffers).filter(|_| are_inline) {
        layout.add_scalar(Content::VertexBuffer(number), DESCRIPTOR_DWORDS);
    }
    layout.add_scratch_base();
    wanted.extend((!are_inline).then_some(Content::VertexBufferTable));
    let dwords = {
        use Content::*;
        [VertexBufferTable, BaseVertex, BaseInstance, DrawIndex, ViewIndex]
    };
    for content in dwords.into_iter().filter(|content| wanted.contains(content)) {
        layout.add_scalar(content, 1);
    }
}

/// Gives the region that the shader's own code goes in.
pub fn begin(b: &mut Builder, layout: &Layout) -> Region {
    match layout.interface.is_primitive_shader() {
        true => primitive::begin(b, layout),
        false => Region::FUNCTION,
    }
}

/// Closes the shader's `region`, and sends its outputs.
pub fn finish(b: &mut Builder, layout: &Layout, region: Region, mut outputs: Slots) {
    (b.flags, b.line) = (Flags::empty(), Default::default());
    let (target, interface) = (layout.target, &layout.interface);
    let has_ring = b.is_reachable() && interface.find_argument(Content::AttributeRing).is_some();
    let positions_wait = has_ring && target.has(Hazard::RING_STORE_ORDER);
    if b.is_reachable() {
        let given =
            [(Content::ViewIndex, Location::Layer), (Content::PrimitiveId, Location::PrimitiveId)];
        // With a ring, it is the primitive that stores its id.
        for (content, location) in &given[..2 - usize::from(has_ring)] {
            if let Some(value) = layout.argument(b, *content) {
                outputs.entry(location.slot(0)).or_insert(value.at(0));
            }
        }
        if target.has(Feature::NGG)
            && interface.parameters.is_empty()
            && layout.needs.writes_memory()
        {
            finish_stores(b);
        }
        if !positions_wait {
            export_positions(b, target, &outputs);
            outputs.retain(|&slot, _| {
                interface.parameters.iter().any(|it| it.first == group_of(slot))
            });
        }
        if !has_ring {
            for (row, number) in interface.parameters.iter().zip(0..) {
                let dwords = super::parameter(b, &outputs, row);
                export(b, ExportTarget::Parameter(number), dwords, false);
            }
        }
    }
    if !has_ring {
        outputs.clear();
    }
    if interface.is_primitive_shader() {
        primitive::end(b, region, &mut outputs);
    }
    if has_ring {
        primitive::fill_ring(b, layout, &outputs);
    }
    if positions_wait {
        finish_stores(b);
        let vertices = layout.dword(b, Content::WaveInfo);
        primitive::in_lanes(b, vertices, |b| export_positions(b, target, &outputs));
    }
}

/// Pixel waves may start at the last position, whether or not earlier stores have finished.
fn finish_stores(b: &mut Builder) {
    b.barrier(Barrier {
        execution: Scope::Invocation,
        memory: Scope::Device,
        spaces: Spaces::DEVICE,
        acquire: false,
        release: true,
    });
}

/// The position; then the point size, the layer and the viewport; then the distances, side by side.
fn export_positions(b: &mut Builder, target: Target, outputs: &Slots) {
    let [size, mut layer, mut viewport] =
        [Location::PointSize, Location::Layer, Location::Viewport]
            .map(|location| outputs.get(&location.slot(0)).copied());
    if let Some(index) = viewport.take_if(|_| target.has(Feature::PACKED_VIEWPORT)) {
        let raised = b.with_constant(Op::ishl, index, VIEWPORT_SHIFT);
        layer = Some(layer.map_or(raised, |layer| b.ior(layer, raised)));
    }
    let mut all = vec![or_undefined(b, channels(outputs, Location::Position, 0)).map(Some)];
    let extras = [size, None, layer, viewport];
    all.extend(Some(extras).filter(|extras| extras.iter().any(Option::is_some)));
    let distances: List = outputs.iter().filter(|it| is_distance(it.0)).map(|it| *it.1).collect();
    all.extend(distances.chunks(4).map(|four| [0, 1, 2, 3].map(|at| four.get(at).copied())));
    for (number, &values) in all.iter().enumerate() {
        export(b, ExportTarget::Position(number as u8), values, number + 1 == all.len());
    }
}
