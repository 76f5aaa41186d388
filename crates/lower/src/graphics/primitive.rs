//! Makes a vertex shader a primitive shader (NGG) that passes its primitives through.
//!
//! A wave has some vertices and some primitives, each in its first lanes. It exports the
//! primitives as it got them, and runs the shader for the vertices. Where there is an attribute
//! ring, it then stores the parameters there.

use realgar_ir::abi::Content;
use realgar_ir::{
    Access, Alignment, Attribute, Barrier, Builder, Hint, List, Location, MemoryAccess, Op, Region,
    Scope, Spaces, Type, Value,
};
use realgar_isa::{ExportTarget, Feature, Hazard, Message};

use super::{Channels, Slots, export, or_undefined, parameter};
use crate::layout::Layout;

pub const FIRST_USER_SGPR: u32 = 8;
/// In the wave's information, above the count of vertices.
const PRIMITIVE_COUNT_SHIFT: u64 = 8;
const WAVE_NUMBER: (u32, u32) = (24, 4);
/// In the group's information.
const GROUP_VERTICES: (u32, u32) = (12, 9);
const GROUP_PRIMITIVES: (u32, u32) = (22, 9);
/// In a request for room, above the count of vertices.
const REQUESTED_PRIMITIVES_SHIFT: u64 = 12;
const RING_OFFSET_BITS: u32 = 15;
const RING_OFFSET_SHIFT: u64 = 9;
const PARAMETER_SIZE: u32 = 16;
/// The ring is written fastest in whole groups of this many lanes.
const RING_GROUP: u64 = 8;

fn lanes_below(b: &mut Builder, count: Value) -> Value {
    b.emit(Op::lanes_below, Type::B1, &[count], Attribute::None)
}

/// Runs `body` in the first `count` lanes.
pub fn in_lanes(b: &mut Builder, count: Value, body: impl FnOnce(&mut Builder)) {
    let is_inside = lanes_below(b, count);
    b.if_then(is_inside, body);
}

fn field(b: &mut Builder, layout: &Layout, content: Content, (shift, bits): (u32, u32)) -> Value {
    let argument = layout.interface.find_argument(content).expect("the layout has it");
    b.unpack_arg(&layout.interface, argument, shift, bits)
}

/// The first wave of a group asks for room for all that the group will export.
fn allocate(b: &mut Builder, layout: &Layout) {
    if layout.target.has(Hazard::EARLY_ALLOCATION) {
        b.barrier(Barrier {
            execution: Scope::Workgroup,
            memory: Scope::Invocation,
            spaces: Spaces::empty(),
            acquire: false,
            release: false,
        });
    }
    let wave = field(b, layout, Content::WaveInfo, WAVE_NUMBER);
    let is_first = b.with_constant(Op::ieq, wave, 0);
    b.if_then(is_first, |b| {
        let [vertices, primitives] = [GROUP_VERTICES, GROUP_PRIMITIVES]
            .map(|bits| field(b, layout, Content::GroupInfo, bits));
        let raised = b.with_constant(Op::ishl, primitives, REQUESTED_PRIMITIVES_SHIFT);
        let operands = [b.u32(Message::GsAllocReq as u32), b.ior(raised, vertices)];
        b.emit(Op::send_message, Type::Void, &operands, Attribute::None);
    });
}

/// Exports the primitives, and opens the region that the shader's own code goes in.
pub fn begin(b: &mut Builder, layout: &Layout) -> Region {
    if !layout.target.has(Feature::IMPLICIT_ALLOCATION) {
        allocate(b, layout);
    }
    let info = layout.dword(b, Content::WaveInfo);
    let primitives = b.with_constant(Op::ushr, info, PRIMITIVE_COUNT_SHIFT);
    in_lanes(b, primitives, |b| {
        let primitive = layout.dword(b, Content::Primitive);
        export(b, ExportTarget::Primitive, [Some(primitive), None, None, None], true);
        if let Some(id) = layout.argument(b, Content::PrimitiveId) {
            let last = layout.interface.parameters.len() - 1;
            store_parameter(b, layout, last, [Some(id.at(0)), None, None, None]);
        }
    });
    let has_vertex = lanes_below(b, info);
    b.begin_if(has_vertex, Hint::Keep)
}

/// Closes that region, and brings `outputs` out of it.
pub fn end(b: &mut Builder, region: Region, outputs: &mut Slots) {
    let mut carried = List::new();
    for value in outputs.values() {
        if b.constant(*value).is_none() && !carried.contains(value) {
            carried.push(*value);
        }
    }
    if b.is_reachable() {
        b.exit(region, &carried);
    }
    b.begin_else();
    let nothing: List = carried.iter().map(|&value| b.undef(b.type_of(value))).collect();
    b.exit(region, &nothing);
    let results = b.end();
    for value in outputs.values_mut() {
        *value = carried.iter().position(|each| each == value).map_or(*value, |at| results.at(at));
    }
}

pub fn fill_ring(b: &mut Builder, layout: &Layout, outputs: &Slots) {
    let info = layout.dword(b, Content::WaveInfo);
    let raised = b.with_constant(Op::iadd, info, RING_GROUP - 1);
    let whole_groups = b.with_constant(Op::iand, raised, !(RING_GROUP - 1));
    in_lanes(b, whole_groups, |b| {
        for (number, row) in layout.interface.parameters.iter().enumerate() {
            if row.first.location != Location::PrimitiveId {
                let dwords = parameter(b, outputs, row);
                store_parameter(b, layout, number, dwords);
            }
        }
    });
}

fn store_parameter(b: &mut Builder, layout: &Layout, number: usize, dwords: Channels) {
    let (target, zero) = (layout.target, b.u32(0));
    let wave = field(b, layout, Content::WaveInfo, WAVE_NUMBER);
    let (first_lane, lane) =
        (b.with_constant(Op::imul, wave, target.lanes().into()), b.lane_index());
    let block = field(b, layout, Content::RingOffset, (0, RING_OFFSET_BITS));
    let mut operands: List =
        layout.argument(b, Content::AttributeRing).into_iter().flatten().collect();
    operands.extend([
        b.iadd(lane, first_lane),
        zero,
        b.with_constant(Op::ishl, block, RING_OFFSET_SHIFT),
    ]);
    operands.extend(or_undefined(b, dwords));
    // Where a store has a scope, it must reach the cache that the rasteriser reads.
    let access = if target.has(Feature::CACHE_SCOPES) { Access::COHERENT } else { Access::empty() };
    let memory = MemoryAccess {
        offset: number as u32 * PARAMETER_SIZE,
        ..MemoryAccess::new(Alignment::of(PARAMETER_SIZE), access)
    };
    b.emit(Op::store_record, Type::Void, &operands, Attribute::Record { format: 0, memory });
}
