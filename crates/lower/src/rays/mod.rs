//! Ray tracing: the arguments that all shaders of a pipeline share, and the shader binding table.
//!
//! A wave never returns from a shader. Each lane has the handle of what it wants to run next, and a
//! shader ends by choosing one of those and jumping to it. There, the lanes that want something
//! else sit the turn out. [`split`] cuts a shader at its calls so that it can run like that.

mod nodes;
mod split;

use realgar_ir::abi::{Content, Interface, RegisterFile};
use realgar_ir::rays::{Table, Trap, handle};
use realgar_ir::{
    Access, Alignment, Attribute, Builder, List, MemoryAccess, Op, SystemValue, Type, Value,
};
use realgar_isa::BufferFields;
use realgar_opt::copy::Copier;

pub use self::nodes::intersect;
pub use self::split::split;
use crate::layout::{Layout, load_table};
use crate::{Lowering, system_values};

/// A frame starts with the handle that its shader returns to.
pub const FRAME_HEADER: u32 = 4;
const STACK_LIMIT: u32 = 1 << 24;
/// The launch id stays at the start of scratch memory, so that no shader spends VGPRs on it.
const LAUNCH_ID_SIZE: u32 = 12;
/// A wave is launched for a tile of rays that is this wide.
const TILE_WIDTH: u32 = 8;

/// Offsets in the table of the launch. The first two have an element for each [`Table`].
mod launch_table {
    pub const DESCRIPTORS: u32 = 0;
    pub const RECORD_COUNTS: u32 = 64;
    pub const SIZE: u32 = 80;
    pub const TRAVERSAL: u32 = 92;
    pub const STACK: u32 = 96;
    pub const RECURSION_LIMIT: u32 = 100;
}

/// What each lane hands on, with its dwords.
const LANE_ARGUMENTS: [(Content, usize); 3] =
    [(Content::NextHandle, 1), (Content::Stack, 1), (Content::CallOperands, 4)];

/// Every shader has the same arguments, whatever it needs itself.
pub fn lay_out(layout: &mut Layout) {
    layout.add_scratch_base();
    for content in [Content::SetTable, Content::PushConstants, Content::RayLaunch, Content::Turn] {
        layout.add_scalar(content, 1);
    }
    layout.add_workgroup_arguments(|_| true);
    let interface = &mut layout.interface;
    for (content, dwords) in LANE_ARGUMENTS {
        interface.add_argument(content, RegisterFile::Vector, dwords as u32);
    }
    interface.stack_size = std::mem::replace(&mut interface.scratch_size, LAUNCH_ID_SIZE);
}

/// What a shader is called with. It is read at the start, before any call can change it.
#[derive(Clone, Copy)]
pub struct Frame {
    pub base: Value,
    operands: [Value; 4],
}

impl Frame {
    pub fn new(b: &mut Builder, layout: &Layout) -> Self {
        let [base, operands] = [Content::Stack, Content::CallOperands]
            .map(|content| layout.interface.find_argument(content).expect("the layout has it"));
        let base = b.load_arg(&layout.interface, base, Some(STACK_LIMIT)).at(0);
        let operands = b.load_arg(&layout.interface, operands, None);
        Self { base, operands: std::array::from_fn(|at| operands.at(at)) }
    }

    pub fn system_value(
        self,
        b: &mut Builder,
        layout: &Layout,
        system: SystemValue,
        axis: u8,
    ) -> Value {
        let offset = match system {
            SystemValue::Payload => return self.operands[0],
            SystemValue::Ray => return self.operands[1],
            SystemValue::ShaderRecord => return self.operands[2 + usize::from(axis)],
            SystemValue::LaunchId => {
                let start = b.u32(0);
                return load_dword(b, start, 4 * u32::from(axis));
            }
            SystemValue::LaunchSize => launch_table::SIZE + 4 * u32::from(axis),
            SystemValue::Traversal => launch_table::TRAVERSAL,
            _ => launch_table::RECURSION_LIMIT,
        };
        of_launch(b, layout, offset, 1)[0]
    }
}

fn in_scratch(offset: u32) -> Attribute {
    Attribute::Memory(MemoryAccess {
        offset,
        ..MemoryAccess::new(Alignment::of(4), Access::empty())
    })
}

fn load_dword(b: &mut Builder, base: Value, offset: u32) -> Value {
    b.emit(Op::load_scratch, Type::B32, &[base], in_scratch(offset))
}

fn store_dword(b: &mut Builder, base: Value, offset: u32, value: Value) {
    b.emit(Op::store_scratch, Type::Void, &[base, value], in_scratch(offset));
}

fn of_launch(b: &mut Builder, layout: &Layout, offset: u32, dwords: usize) -> List {
    let table = layout.pointer(b, Content::RayLaunch).expect("the layout has it");
    load_table(b, table, None, offset, dwords)
}

/// What stands for `acceleration_structure`.
pub fn structure(layout: &Layout, c: &mut Copier, value: Value) -> Value {
    let resource = c.source.operands(value)[0];
    let Attribute::Root { variable, .. } = c.source[resource].attribute else {
        unreachable!("a structure comes straight from its variable")
    };
    let index = c.operands(resource)[0];
    let dwords = layout.descriptor(c.b, variable, index);
    c.b.pack(Type::B64, dwords[0], dwords[1])
}

/// Lowers `load_sbt` and `sbt_address`.
pub fn table_access(lowering: &Lowering, c: &mut Copier, value: Value, table: Table, offset: u32) {
    let (index, layout) = (c.operands(value)[0], lowering.layout);
    let results = match c.source[value].op {
        Op::sbt_address => List::from_slice(&[record_address(c.b, layout, table, index, offset)]),
        _ => {
            let count = c.source.results(value).len();
            load_record(c.b, layout, table, index, offset, count)
        }
    };
    c.set_all(value, results);
}

fn descriptor(b: &mut Builder, layout: &Layout, table: Table) -> List {
    of_launch(b, layout, launch_table::DESCRIPTORS + 16 * table as u32, 4)
}

fn load_record(
    b: &mut Builder,
    layout: &Layout,
    table: Table,
    index: Value,
    offset: u32,
    count: usize,
) -> List {
    let records = of_launch(b, layout, launch_table::RECORD_COUNTS + 4 * table as u32, 1)[0];
    let (mut operands, zero) = (descriptor(b, layout, table), b.u32(0));
    operands.extend([index, zero, zero]);
    let memory = MemoryAccess { offset, ..MemoryAccess::new(Alignment::of(4), Access::UNCHANGING) };
    let record = Attribute::Record { format: 0, memory };
    let loaded = b.emit_many(Op::load_record, Type::B32, count, &operands, record).collect();
    let is_outside = b.uge(index, records);
    b.trap_if(is_outside, Trap::Outside(table));
    loaded
}

fn record_address(
    b: &mut Builder,
    layout: &Layout,
    table: Table,
    index: Value,
    offset: u32,
) -> Value {
    let (dwords, field) = (descriptor(b, layout, table), BufferFields::of(layout.target).stride);
    let [first, bits] = [field.shift, field.bits].map(|each| b.u32(each));
    let stride = b.ubfe(dwords[field.dword], first, bits);
    let start = b.imul(index, stride);
    let within = b.with_constant(Op::iadd, start, offset.into());
    crate::memory::address_in_buffer(b, [dwords[0], dwords[1]], within)
}

/// Writes the shader that starts each lane's ray generation shader, with an empty stack.
pub fn launch(lowering: &Lowering, b: &mut Builder) {
    let (layout, lanes) = (lowering.layout, lowering.target.lanes());
    let (lane, zero) = (b.lane_index(), b.u32(0));
    let within = [
        b.with_constant(Op::iand, lane, (TILE_WIDTH - 1).into()),
        b.with_constant(Op::ushr, lane, TILE_WIDTH.ilog2().into()),
        zero,
    ];
    let (size, mut is_inside) = (of_launch(b, layout, launch_table::SIZE, 3), b.bool(true));
    for (axis, side) in [TILE_WIDTH, lanes / TILE_WIDTH, 1].into_iter().enumerate() {
        let tile = system_values::lower(lowering, b, SystemValue::WorkgroupId, axis as u8);
        let first = b.with_constant(Op::imul, tile, side.into());
        let id = b.iadd(first, within[axis]);
        store_dword(b, zero, 4 * axis as u32, id);
        let fits = b.ult(id, size[axis]);
        is_inside = b.iand(is_inside, fits);
    }
    let stack = of_launch(b, layout, launch_table::STACK, 1)[0];
    store_dword(b, stack, 0, zero);

    let shader = load_record(b, layout, Table::Generation, zero, 0, 1)[0];
    let is_missing = b.ieq(shader, zero);
    b.trap_if(is_missing, Trap::NoShader(Table::Generation));
    let record = record_address(b, layout, Table::Generation, zero, Table::DATA_OFFSET);
    let mut handed = List::from_slice(&[b.select(is_inside, shader, zero), stack, zero, zero]);
    handed.extend(b.regroup(&[record], Type::B32));
    next_turn(b, &layout.interface, lanes, &handed);
}

/// Stores the dwords of [`LANE_ARGUMENTS`], and jumps to the highest handle that any lane wants.
fn next_turn(b: &mut Builder, interface: &Interface, lanes: u32, mut handed: &[Value]) {
    let argument = |content| interface.find_argument(content).expect("the layout has it");
    let highest = Attribute::Reduction { op: Op::umax, cluster: lanes as u8 };
    let turn = b.emit(Op::reduce, Type::B32, &handed[..1], highest);
    for (content, dwords) in LANE_ARGUMENTS {
        let own = handed.split_off(..dwords).expect("each argument is handed on");
        b.store_arg(interface, argument(content), own);
    }
    b.store_arg(interface, argument(Content::Turn), &[turn]);
    let is_wanted = b.with_constant(Op::ine, turn, 0);
    b.if_then(is_wanted, |b| {
        let raised = b.with_constant(Op::ishl, turn, handle::PRIORITY_BITS.into());
        let low = b.with_constant(Op::iand, raised, (!(handle::PAGE - 1)).into());
        let high = b.u32(interface.address_high);
        let address = b.pack(Type::B64, low, high);
        b.emit(Op::jump, Type::Void, &[address], Attribute::None);
    });
}
