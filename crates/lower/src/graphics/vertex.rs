//! Makes a vertex shader a primitive shader (NGG) that passes its primitives through.
//!
//! A wave has some vertices and some primitives, each in its first lanes. It exports the
//! primitives as it got them, runs the shader, stores the varyings to the attribute ring, and
//! exports the positions.

use realgar_ir::abi::{Content, Packing, RegisterFile, Transfer};
use realgar_ir::{
    Access, Alignment, Attribute, Barrier, Builder, Flags, Hint, IoSlot, List, Location,
    MemoryAccess, Op, Region, Scope, Spaces, SystemValue, Type, Value,
};
use realgar_isa::{ExportTarget, Target};

use super::{Channels, Slots, channels, export, fetch, group_of, or_undefined};
use crate::layout::Layout;
use crate::needs::Needs;
use crate::{Error, State, refuse_if};

/// The registers that the hardware fills.
const HARDWARE: [(Content, RegisterFile, u32); 6] = [
    (Content::WaveInfo, RegisterFile::Scalar, 3),
    (Content::RingOffset, RegisterFile::Scalar, 5),
    (Content::Primitive, RegisterFile::Vector, 0),
    (Content::PrimitiveId, RegisterFile::Vector, 2),
    (Content::VertexId, RegisterFile::Vector, 5),
    (Content::InstanceId, RegisterFile::Vector, 8),
];
pub const FIRST_USER_SGPR: u32 = 8;
/// More descriptors than this are reached through a table.
const INLINE_VERTEX_BUFFERS: usize = 3;
/// In the wave's information, above the count of vertices.
const PRIMITIVE_COUNT_SHIFT: u64 = 8;
const WAVE_NUMBER: (u32, u32) = (24, 4);
const RING_OFFSET_BITS: u32 = 15;
const RING_OFFSET_SHIFT: u64 = 9;
const PARAMETER_SIZE: u32 = 16;
/// The ring is written fastest in whole groups of this many lanes.
const RING_GROUP: u64 = 8;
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

/// Decides what goes to the ring and to the rasteriser, and adds the stage's own arguments.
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

    let has_ring = !interface.parameters.is_empty();
    let of_values = needs.system.iter().flat_map(|&(system, _)| arguments_of(system)).copied();
    let mut wanted: Vec<Content> = of_values.chain(plan.arguments()).collect();
    wanted.extend([Content::WaveInfo, Content::Primitive]);
    wanted.extend(has_ring.then_some(Content::RingOffset));
    wanted.extend(has_primitive_id.then_some(Content::PrimitiveId));
    for (content, file, register) in HARDWARE.into_iter().filter(|row| wanted.contains(&row.0)) {
        interface.arguments.push(realgar_ir::abi::Argument { content, file, register, dwords: 1 });
    }
    // Descriptors come first, where they are aligned.
    if has_ring {
        layout.add_scalar(Content::AttributeRing, 4);
    }
    match plan.descriptors.len() {
        count @ ..=INLINE_VERTEX_BUFFERS => {
            (0..count as u32).for_each(|number| layout.add_scalar(Content::VertexBuffer(number), 4))
        }
        _ => layout.add_scalar(Content::VertexBufferTable, 1),
    }
    wanted.extend(state.multiview.then_some(Content::ViewIndex));
    for content in
        [Content::BaseVertex, Content::BaseInstance, Content::DrawIndex, Content::ViewIndex]
    {
        if wanted.contains(&content) {
            layout.add_scalar(content, 1);
        }
    }
    Ok(())
}

fn lanes_below(b: &mut Builder, count: Value) -> Value {
    b.emit(Op::lanes_below, Type::B1, &[count], Attribute::None)
}

/// Runs `body` in the first `count` lanes.
fn in_lanes(b: &mut Builder, count: Value, body: impl FnOnce(&mut Builder)) {
    let is_inside = lanes_below(b, count);
    b.if_then(is_inside, body);
}

/// Exports the primitives, and opens the region that the shader's own code goes in.
pub fn begin(b: &mut Builder, layout: &Layout, target: Target) -> Region {
    let info = layout.dword(b, Content::WaveInfo);
    let primitives = b.with_constant(Op::ushr, info, PRIMITIVE_COUNT_SHIFT);
    in_lanes(b, primitives, |b| {
        let primitive = layout.dword(b, Content::Primitive);
        export(b, ExportTarget::Primitive, [Some(primitive), None, None, None], true);
        if let Some(id) = layout.argument(b, Content::PrimitiveId) {
            let last = layout.interface.parameters.len() - 1;
            store_parameter(b, layout, target, last, [Some(id.at(0)), None, None, None]);
        }
    });
    let has_vertex = lanes_below(b, info);
    b.begin_if(has_vertex, Hint::Keep)
}

/// Closes the shader's `region`, and sends its outputs.
pub fn finish(
    b: &mut Builder,
    layout: &Layout,
    target: Target,
    region: Region,
    mut outputs: Slots,
) {
    (b.flags, b.line) = (Flags::empty(), Default::default());
    let parameters = &layout.interface.parameters;
    let is_done_early = parameters.is_empty() || !b.is_reachable();
    let mut carried = List::new();
    if b.is_reachable() {
        if let Some(view) = layout.argument(b, Content::ViewIndex) {
            outputs.entry(Location::Layer.slot(0)).or_insert(view.at(0));
        }
        for value in outputs.values() {
            if b.constant(*value).is_none() && !carried.contains(value) {
                carried.push(*value);
            }
        }
        if is_done_early {
            if layout.needs.writes_memory() {
                finish_stores(b);
            }
            export_positions(b, &outputs);
            carried.clear();
        }
        b.exit(region, &carried);
    }
    b.begin_else();
    let nothing: List = carried.iter().map(|&value| b.undef(b.type_of(value))).collect();
    b.exit(region, &nothing);
    let results = b.end();
    if is_done_early {
        return;
    }
    for value in outputs.values_mut() {
        *value = carried.iter().position(|each| each == value).map_or(*value, |at| results.at(at));
    }

    let info = layout.dword(b, Content::WaveInfo);
    let raised = b.with_constant(Op::iadd, info, RING_GROUP - 1);
    let whole_groups = b.with_constant(Op::iand, raised, !(RING_GROUP - 1));
    in_lanes(b, whole_groups, |b| {
        for (number, row) in parameters.iter().enumerate() {
            if row.first.location != Location::PrimitiveId {
                let values = channels(&outputs, row.first.location, row.first.component);
                store_parameter(b, layout, target, number, values);
            }
        }
    });
    finish_stores(b);
    in_lanes(b, info, |b| export_positions(b, &outputs));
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

fn store_parameter(
    b: &mut Builder,
    layout: &Layout,
    target: Target,
    number: usize,
    values: Channels,
) {
    let (interface, zero) = (&layout.interface, b.u32(0));
    let [info, ring] = [Content::WaveInfo, Content::RingOffset]
        .map(|content| interface.find_argument(content).expect("a ring has its arguments"));
    let wave = b.unpack_arg(interface, info, WAVE_NUMBER.0, WAVE_NUMBER.1);
    let (first_lane, lane) =
        (b.with_constant(Op::imul, wave, target.lanes().into()), b.lane_index());
    let block = b.unpack_arg(interface, ring, 0, RING_OFFSET_BITS);
    let mut operands: List =
        layout.argument(b, Content::AttributeRing).into_iter().flatten().collect();
    operands.extend([
        b.iadd(lane, first_lane),
        zero,
        b.with_constant(Op::ishl, block, RING_OFFSET_SHIFT),
    ]);
    let dwords = values.map(|value| value.map(|value| b.resize(Type::B32, value, false)));
    operands.extend(or_undefined(b, dwords));
    let memory = MemoryAccess {
        offset: number as u32 * PARAMETER_SIZE,
        ..MemoryAccess::new(Alignment::of(PARAMETER_SIZE), Access::empty())
    };
    b.emit(Op::store_record, Type::Void, &operands, Attribute::Record { format: 0, memory });
}

/// The position; then the point size, the layer and the viewport; then the distances, side by side.
fn export_positions(b: &mut Builder, outputs: &Slots) {
    let scalar = |location: Location| outputs.get(&location.slot(0)).copied();
    let viewport =
        scalar(Location::Viewport).map(|it| b.with_constant(Op::ishl, it, VIEWPORT_SHIFT));
    let indices = scalar(Location::Layer).into_iter().chain(viewport).reduce(|x, y| b.ior(x, y));
    let mut all = vec![or_undefined(b, channels(outputs, Location::Position, 0)).map(Some)];
    let extras = [scalar(Location::PointSize), None, indices, None];
    all.extend(Some(extras).filter(|extras| extras.iter().any(Option::is_some)));
    let distances: List = outputs.iter().filter(|it| is_distance(it.0)).map(|it| *it.1).collect();
    all.extend(distances.chunks(4).map(|four| [0, 1, 2, 3].map(|at| four.get(at).copied())));
    for (number, &values) in all.iter().enumerate() {
        export(b, ExportTarget::Position(number as u8), values, number + 1 == all.len());
    }
}
