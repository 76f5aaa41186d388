//! Turns accesses on derefs into accesses with addresses, in the format of each address space.

use realgar_ir::abi::Abi;
use realgar_ir::{
    Access, Attribute, Builder, List, MemoryAccess, Op, Spaces, Type, Value, VariableId,
};
use realgar_opt::copy::Copier;
use realgar_opt::memory::Pieces;
use smallvec::smallvec;

use crate::addresses::{Chain, alignment};
use crate::needs::straddles_dwords;
use crate::waterfall::for_each_distinct;
use crate::{Lowering, arithmetic, atomics};

const BUFFER_ALIGNMENT: u32 = 4;
const CONSTANT_ALIGNMENT: u32 = 16;
const LOCAL_ALIGNMENT: u32 = 256;

/// For each kind of memory: its load, its store, and its two atomics.
pub type Operations = [Op; 4];
const BUFFER: Operations =
    [Op::load_buffer, Op::store_buffer, Op::buffer_atomic, Op::buffer_atomic_swap];
const GLOBAL: Operations =
    [Op::load_global, Op::store_global, Op::global_atomic, Op::global_atomic_swap];
pub const SHARED: Operations =
    [Op::load_shared, Op::store_shared, Op::shared_atomic, Op::shared_atomic_swap];
/// No atomic reaches private memory.
const SCRATCH: Operations = [Op::load_scratch, Op::store_scratch, Op::unreachable, Op::unreachable];

/// Where an access goes.
pub struct Place {
    pub operations: Operations,
    pub address: List,
    pub memory: MemoryAccess,
    /// The size of a buffer that is reached by its address, and so has no bounds check of its own.
    limit: Option<Value>,
}

impl Place {
    pub fn operands(&self, data: &[Value]) -> List {
        self.address.iter().chain(data).copied().collect()
    }

    fn offset(&self, b: &mut Builder) -> Value {
        b.with_constant(Op::iadd, self.address[self.address.len() - 1], self.memory.offset.into())
    }
}

pub fn lower(lowering: &Lowering, c: &mut Copier, value: Value) {
    let source = c.source;
    let (&deref, data) = source.operands(value).split_first().expect("it has a deref");
    let (chain, data) =
        (Chain::of(c, deref), data.iter().map(|&each| c.get(each)).collect::<List>());
    let loads_pushed = source[value].op == Op::load_deref && source.spaces(deref) == Spaces::PUSH;
    if loads_pushed && load_pushed(lowering, c, value, &chain).is_some() {
        return;
    }
    let operand = source.operands(chain.root).first().map(|&each| c.get(each));
    let access = |b: &mut Builder, operand| {
        let known = source[value]
            .memory()
            .unwrap_or(MemoryAccess::new(realgar_ir::Alignment::of(1), Access::empty()));
        let place = locate(lowering, b, &chain, source[chain.root].attribute, operand, known);
        perform(lowering, b, source, value, place, &data)
    };
    let varies =
        lowering.index_varies(&source[chain.root]) && lowering.layout.interface.abi == Abi::Vulkan;
    let results = match operand.filter(|&index| varies && c.b.constant(index).is_none()) {
        Some(index) => for_each_distinct(c.b, &[index], |b, chosen| access(b, Some(chosen[0]))),
        None => access(c.b, operand),
    };
    c.set_all(value, results);
}

/// Loads push constants from a constant offset, a dword at a time, since some are in registers.
fn load_pushed(lowering: &Lowering, c: &mut Copier, value: Value, chain: &Chain) -> Option<()> {
    let (ty, zero) = (c.source[value].ty, c.b.u32(0));
    let (offset, start) = chain.offset32(c.b, zero);
    c.b.constant(offset)?;
    for (index, result) in
        (0..).zip(c.source.results(value)).filter(|(_, result)| c.liveness.is_used(*result))
    {
        let at = start.checked_add(index * ty.bytes())?;
        if straddles_dwords(at, ty) {
            return None;
        }
        let dwords =
            (0..ty.bytes().div_ceil(4)).map(|more| lowering.layout.push_dword(c.b, at / 4 + more));
        let dwords = dwords.collect::<Option<List>>()?;
        let whole = c.b.regroup(&dwords, ty.max(Type::B32))[0];
        let moved = c.b.with_constant(Op::ushr, whole, u64::from(at % 4 * 8));
        let loaded = from_memory(c.b, ty, moved);
        c.set(result, loaded);
    }
    Some(())
}

fn from_memory(b: &mut Builder, ty: Type, bits: Value) -> Value {
    if ty == Type::B1 { b.with_constant(Op::ine, bits, 0) } else { b.resize(ty, bits, false) }
}

fn locate(
    lowering: &Lowering,
    b: &mut Builder,
    chain: &Chain,
    root: Attribute,
    operand: Option<Value>,
    known: MemoryAccess,
) -> Place {
    let layout = lowering.layout;
    let (space, variable) = match root {
        Attribute::Root { variable, space } => (space, Some(variable)),
        Attribute::Pointer { spaces, .. } => (spaces, None),
        _ => unreachable!("a deref starts at a variable or a cast"),
    };
    let start = b.u32(variable.map_or(0, |id| layout.offset(id)));
    let place = |b: &Builder,
                 operations,
                 mut address: List,
                 (offset, constant): (Value, u32),
                 base_alignment| {
        address.push(offset);
        let alignment = alignment(b, known.alignment, base_alignment, offset, constant);
        Place {
            operations,
            address,
            memory: MemoryAccess { offset: constant, alignment, ..known },
            limit: None,
        }
    };
    match (space, variable, operand) {
        (Spaces::SHARED | Spaces::PRIVATE, ..) => {
            let start = operand.unwrap_or(start);
            let (operations, mut offset) = match space {
                Spaces::SHARED => (SHARED, chain.offset32(b, start)),
                _ => (SCRATCH, chain.exact_offset32(b, start)),
            };
            if let (Some(frame), Some(_), Spaces::PRIVATE) = (lowering.frame, variable, space) {
                offset.0 = b.iadd(offset.0, frame.base);
            }
            place(b, operations, List::new(), offset, LOCAL_ALIGNMENT)
        }
        (_, Some(variable), Some(index)) => {
            let mut found = in_buffer(lowering, b, chain, variable, index, place);
            found.memory.access = layout.refine(Some(variable), known.access);
            found
        }
        (_, None, Some(address)) => {
            let (base, offset, constant) = chain.address64(b, address);
            let mut found = place(b, GLOBAL, smallvec![base], (offset, constant), 1);
            found.memory.access = layout.refine(None, known.access);
            found
        }
        (Spaces::PUSH, ..) => {
            let (base, start) = layout.push_constants(b);
            let start = b.u32(start);
            let offset = chain.exact_offset32(b, start);
            place(b, GLOBAL, smallvec![base], offset, BUFFER_ALIGNMENT)
        }
        _ if lowering.shader.kernel.is_some() => {
            let (data, start) = (
                b.emit(Op::constant_data_address, Type::B64, &[], Attribute::None),
                b.zext(Type::B64, start),
            );
            let address = b.iadd(data, start);
            let (base, offset, constant) = chain.address64(b, address);
            place(b, GLOBAL, smallvec![base], (offset, constant), 1)
        }
        _ => {
            // An index that is out of range must not fault, so it is kept inside the tables.
            let (offset, constant) = chain.offset32(b, start);
            let whole = b.with_constant(Op::iadd, offset, constant.into());
            let last = layout.interface.constant_data.len() as u64
                - u64::from(CONSTANT_ALIGNMENT.min(known.alignment.bytes()));
            let (inside, base) = (
                b.with_constant(Op::umin, whole, last),
                b.emit(Op::constant_data_address, Type::B64, &[], Attribute::None),
            );
            place(b, GLOBAL, smallvec![base], (inside, 0), 1)
        }
    }
}

fn in_buffer(
    lowering: &Lowering,
    b: &mut Builder,
    chain: &Chain,
    variable: VariableId,
    index: Value,
    place: impl Fn(&Builder, Operations, List, (Value, u32), u32) -> Place,
) -> Place {
    let (descriptor, zero) = (lowering.layout.descriptor(b, variable, index), b.u32(0));
    if lowering.layout.interface.abi == Abi::Vulkan {
        let offset = chain.offset32(b, zero);
        return place(b, BUFFER, descriptor, offset, BUFFER_ALIGNMENT);
    }
    let (base, offset) =
        (b.pack(Type::B64, descriptor[0], descriptor[1]), chain.exact_offset32(b, zero));
    // Offsets have 32 bits, so a larger buffer ends there.
    let (is_large, largest) = (b.with_constant(Op::ine, descriptor[3], 0), b.u32(u32::MAX));
    Place {
        limit: Some(b.select(is_large, largest, descriptor[2])),
        ..place(b, GLOBAL, smallvec![base], offset, BUFFER_ALIGNMENT)
    }
}

fn perform(
    lowering: &Lowering,
    b: &mut Builder,
    source: &realgar_ir::Function,
    value: Value,
    mut place: Place,
    data: &[Value],
) -> List {
    let instruction = &source[value];
    let (ty, count) = match instruction.op {
        Op::deref_address => return smallvec![address_of(b, &place)],
        Op::deref_array_length => return smallvec![array_length(b, &place, instruction.attribute)],
        Op::store_deref => (b.type_of(data[0]), data.len()),
        _ => (instruction.ty, source.results(value).len()),
    };
    let checked = place.limit.filter(|_| place.memory.access.contains(Access::ROBUST));
    let access =
        |b: &mut Builder, place: &mut Place, range: std::ops::Range<usize>| match instruction
            .attribute
        {
            Attribute::Atomic(op, _) => {
                lowering.pieces.fit_offset(
                    b,
                    place.operations[2],
                    &mut place.address,
                    &mut place.memory,
                );
                smallvec![atomics::lower(b, lowering, place, op, data)]
            }
            _ if data.is_empty() => load(b, place, ty, range.len()),
            _ => store(b, place, &data[range]),
        };
    let Some(limit) = checked else { return access(b, &mut place, 0..count) };
    let mut results = List::new();
    let (start, memory, address) = (place.offset(b), place.memory, place.address.clone());
    for index in 0..count {
        let within = index as u32 * ty.bytes();
        let end = b.with_constant(Op::uadd_sat, start, (within + ty.bytes()).into());
        let is_inside = b.uge(limit, end);
        place.address.clone_from(&address);
        place.memory =
            MemoryAccess { offset: within, alignment: memory.alignment.plus(within), ..memory };
        place.address[1] = start;
        let nothing: List =
            (instruction.ty != Type::Void).then(|| b.int(ty, 0)).into_iter().collect();
        results.extend(b.if_else(
            is_inside,
            |b| access(b, &mut place, index..index + 1),
            |_| nothing,
        ));
    }
    results
}

fn load(b: &mut Builder, place: &Place, ty: Type, count: usize) -> List {
    let stored = if ty == Type::B1 { Type::B32 } else { ty };
    let loaded = b.emit_many(
        place.operations[0],
        stored,
        count,
        &place.address,
        Attribute::Memory(place.memory),
    );
    loaded.map(|bits| from_memory(b, ty, bits)).collect()
}

fn store(b: &mut Builder, place: &Place, data: &[Value]) -> List {
    let data: List = data
        .iter()
        .map(
            |&each| if b.type_of(each) == Type::B1 { b.bool_to_int(Type::B32, each) } else { each },
        )
        .collect();
    b.emit(
        place.operations[1],
        Type::Void,
        &place.operands(&data),
        Attribute::Memory(place.memory),
    );
    List::new()
}

fn address_of(b: &mut Builder, place: &Place) -> Value {
    let offset = place.offset(b);
    match *place.address {
        [_] => offset,
        [base, _] => displaced(b, base, offset),
        [low, high, ..] => address_in_buffer(b, [low, high], offset),
        [] => unreachable!("a place has an offset"),
    }
}

/// From the first two dwords of a descriptor, which have 48 bits of address.
pub fn address_in_buffer(b: &mut Builder, [low, high]: [Value; 2], offset: Value) -> Value {
    let high = b.trunc(Type::B16, high);
    let high = b.sext(Type::B32, high);
    let base = b.pack(Type::B64, low, high);
    displaced(b, base, offset)
}

fn displaced(b: &mut Builder, base: Value, offset: Value) -> Value {
    let offset = b.zext(Type::B64, offset);
    b.iadd(base, offset)
}

fn array_length(b: &mut Builder, place: &Place, array: Attribute) -> Value {
    let Attribute::Array { stride, .. } = array else { unreachable!("the length is of an array") };
    let (size, start) = (place.limit.unwrap_or_else(|| place.address[2]), place.offset(b));
    let operands = [b.usub_sat(size, start), b.u32(stride)];
    arithmetic::lower(b, Op::udiv, Type::B32, &operands)
}
