//! Finds what can live in SSA values: the *slots*, and where each is written and read.

use realgar_ir::{
    Access, Attribute, Function, Op, Region, Shader, Spaces, Type, Value, VariableId,
};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Indexed;

/// The most places that a run-time index may choose among, in registers.
const MAX_CHOICES: usize = 32;
/// A table with more entries than this is better in memory than as selects.
const SMALL_TABLE: usize = 4;
const MAX_BYTES_PER_ACCESS: usize = 256;

/// A place in a private variable: a constant offset, and run-time indices with their strides and
/// the number of values that each can have.
pub struct Path {
    pub variable: VariableId,
    pub offset: u32,
    pub indices: SmallVec<[(Value, u32, u32); 2]>,
}

impl Path {
    pub fn of(function: &Function, mut deref: Value) -> Option<Self> {
        let (mut offset, mut indices) = (0u32, SmallVec::new());
        loop {
            let operands = function.operands(deref);
            match function[deref].attribute {
                Attribute::Root { variable, space: Spaces::PRIVATE } => {
                    return Some(Self { variable, offset, indices });
                }
                Attribute::Offset(bytes) => offset = offset.wrapping_add(bytes),
                Attribute::Array { stride, length } => match function.constant(operands[1]) {
                    Some(index) => offset = offset.wrapping_add(stride.wrapping_mul(index as u32)),
                    None => {
                        let last =
                            function.facts(operands[1]).max.min(length.wrapping_sub(1).into())
                                as u32;
                        indices.push((operands[1], stride, last.saturating_add(1)));
                    }
                },
                _ => return None,
            }
            deref = operands[0];
        }
    }

    fn choices(&self) -> usize {
        self.indices.iter().fold(1, |all, index| all.saturating_mul(index.2 as usize))
    }

    /// Every offset that it can have. The first index varies fastest.
    pub fn offsets(&self) -> SmallVec<[u32; 4]> {
        self.indices.iter().fold(smallvec![self.offset], |inner, &(_, stride, length)| {
            let moved = |at: u32| {
                inner.iter().map(move |offset| offset.wrapping_add(at.wrapping_mul(stride)))
            };
            (0..length).flat_map(moved).collect()
        })
    }
}

/// One scalar of a variable, or a value that is used after its arm has ended.
pub struct Slot {
    pub ty: Type,
    pub variable: Option<VariableId>,
    /// A write that comes before every other access, on every path.
    pub home: Option<Value>,
    /// Where the arm of `home` ends. A value's home is sure to dominate, so it has none.
    home_end: Option<Value>,
    pub last_read: Value,
}

#[derive(Clone, PartialEq)]
pub enum Fate {
    Unused,
    /// Shared memory that is only read, or only written, so that its accesses mean nothing.
    Idle,
    Registers,
    Table(Vec<u8>),
    Memory,
}

/// How a variable is used.
#[derive(Default)]
struct Usage {
    accesses: Vec<(Value, Value)>,
    escapes: bool,
    /// Of shared memory.
    is_read: bool,
    is_written: bool,
    choices: usize,
}

#[derive(Default)]
pub struct Survey {
    pub fates: Vec<Fate>,
    pub slots: Vec<Slot>,
    pub scalars: FxHashMap<(VariableId, u32), u32>,
    pub loose_values: FxHashMap<Value, u32>,
    /// Each write with its slot, in program order.
    pub writes: Vec<(Value, u32)>,
}

/// The shared variable that an instruction accesses, or takes the address of.
pub fn shared_variable(function: &Function, value: Value) -> Option<VariableId> {
    let deref = *function
        .operands(value)
        .first()
        .filter(|&&first| function[first].ty == Type::Deref && function[value].ty != Type::Deref)?;
    match function[function.deref_root(deref)].attribute {
        Attribute::Root { variable, space: Spaces::SHARED } => Some(variable),
        _ => None,
    }
}

/// The type of what an access moves, and how many.
pub fn shape(function: &Function, access: Value) -> (Type, u32) {
    match function.operands(access) {
        [_, first, rest @ ..] => (function[*first].ty, 1 + rest.len() as u32),
        _ => (function[access].ty, function.results(access).len() as u32),
    }
}

impl Survey {
    pub fn new(shader: &Shader, indexed: Indexed) -> Self {
        let function = &shader.body;
        let mut survey = Self::default();
        let mut usages: Vec<Usage> = shader.variables.keys().map(|_| Usage::default()).collect();
        let (mut arm_ends, mut visible_until) =
            (vec![function.end(Region::FUNCTION)], Vec::with_capacity(function.len()));
        for value in function.values() {
            let (op, operands) = (function[value].op, function.operands(value));
            let arm_end = *arm_ends.last().expect("the function's block is open");
            visible_until.push(if matches!(op, Op::constant | Op::undef) {
                arm_ends[0]
            } else {
                arm_end
            });
            for &operand in operands.iter().filter(|operand| visible_until[operand.index()] < value)
            {
                survey.use_loose(function, operand, value);
            }
            match op {
                Op::block | Op::r#if | Op::r#loop => {
                    arm_ends.push(function.otherwise(Region(value)))
                }
                Op::r#else | Op::end => {
                    arm_ends.pop();
                    arm_ends
                        .extend((op == Op::r#else).then(|| function.end(function.target(value))));
                }
                _ if let Some(variable) = shared_variable(function, value) => {
                    let usage = &mut usages[variable.as_u32() as usize];
                    usage.is_read |= op != Op::store_deref;
                    usage.is_written |= op != Op::load_deref;
                }
                Op::load_deref
                | Op::store_deref
                | Op::deref_address
                | Op::deref_mode_is
                | Op::deref_atomic
                | Op::deref_atomic_swap => {
                    let Some(path) = Path::of(function, operands[0]) else { continue };
                    let usage = &mut usages[path.variable.as_u32() as usize];
                    usage.accesses.push((value, arm_end));
                    usage.choices =
                        usage.choices.max(if path.indices.is_empty() { 0 } else { path.choices() });
                    usage.escapes |= !matches!(op, Op::load_deref | Op::store_deref)
                        || function[value]
                            .memory()
                            .is_none_or(|memory| memory.access.contains(Access::VOLATILE));
                }
                _ => {}
            }
        }
        for ((id, variable), usage) in shader.variables.iter().zip(&usages) {
            let is_idle = usage.is_read != usage.is_written && !variable.overlaid;
            let fate = if is_idle {
                Fate::Idle
            } else {
                survey.decide(function, id, variable.size, usage, indexed)
            };
            survey.fates.push(fate);
        }
        survey.writes.sort_unstable();
        survey
    }

    fn use_loose(&mut self, function: &Function, value: Value, user: Value) {
        let slot = *self.loose_values.entry(value).or_insert_with(|| {
            self.slots.push(Slot {
                ty: function[value].ty,
                variable: function.name_of(value),
                home: Some(value),
                home_end: None,
                last_read: user,
            });
            self.writes.push((value, self.slots.len() as u32 - 1));
            self.slots.len() as u32 - 1
        });
        self.slots[slot as usize].last_read = user;
    }

    fn decide(
        &mut self,
        function: &Function,
        id: VariableId,
        size: u32,
        usage: &Usage,
        indexed: Indexed,
    ) -> Fate {
        if usage.accesses.is_empty() {
            return Fate::Unused;
        }
        if usage.escapes || (usage.choices > 0 && indexed == Indexed::Keep) {
            return Fate::Memory;
        }
        if let Some(bytes) = (usage.choices > SMALL_TABLE)
            .then(|| constant_contents(function, size, usage))
            .flatten()
        {
            return Fate::Table(bytes);
        }
        let before = (self.slots.len(), self.writes.len());
        if usage.choices <= MAX_CHOICES && self.add_slots(function, id, usage) {
            return Fate::Registers;
        }
        self.slots.truncate(before.0);
        self.writes.truncate(before.1);
        Fate::Memory
    }

    /// Gives whether the accesses agree on what scalars the variable holds.
    fn add_slots(&mut self, function: &Function, id: VariableId, usage: &Usage) -> bool {
        let mut extents = SmallVec::<[(u32, u32); 8]>::new();
        for &(access, arm_end) in &usage.accesses {
            let path =
                Path::of(function, function.operands(access)[0]).expect("it was found by its path");
            let ((ty, count), is_store) =
                (shape(function, access), function[access].op == Op::store_deref);
            for offset in path
                .offsets()
                .into_iter()
                .flat_map(|first| (0..count).map(move |at| first.wrapping_add(at * ty.bytes())))
            {
                let index = *self.scalars.entry((id, offset)).or_insert_with(|| {
                    let home = (is_store && path.indices.is_empty()).then_some(access);
                    self.slots.push(Slot {
                        ty,
                        variable: Some(id),
                        home,
                        home_end: Some(arm_end),
                        last_read: Region::FUNCTION.0,
                    });
                    extents.push((offset, ty.bytes()));
                    self.slots.len() as u32 - 1
                });
                let slot = &mut self.slots[index as usize];
                slot.home = slot.home.filter(|_| slot.home_end.is_none_or(|end| access < end));
                slot.last_read = if is_store { slot.last_read } else { access };
                self.writes.extend(is_store.then_some((access, index)));
                if slot.ty != ty {
                    return false;
                }
            }
        }
        extents.sort_unstable();
        extents.windows(2).all(|pair| pair[1].0 - pair[0].0 >= pair[0].1)
    }
}

/// The bytes of a variable to which only one constant is ever written in each place. A load that
/// comes before its store may give anything, so it may as well give that constant.
fn constant_contents(function: &Function, size: u32, usage: &Usage) -> Option<Vec<u8>> {
    // A few stores to a huge array must not make a huge table.
    if size as usize > usage.accesses.len() * MAX_BYTES_PER_ACCESS {
        return None;
    }
    let mut bytes = Vec::new();
    for &(store, _) in
        usage.accesses.iter().filter(|access| function[access.0].op == Op::store_deref)
    {
        let (&deref, values) = function.operands(store).split_first()?;
        let mut offset = Path::of(function, deref)
            .filter(|path| path.indices.is_empty() && path.offset < size)?
            .offset as usize;
        for &value in values {
            let width = function[value].ty.bytes() as usize;
            bytes.resize(bytes.len().max(offset + width), None);
            for (byte, new) in
                bytes[offset..][..width].iter_mut().zip(function.constant(value)?.to_le_bytes())
            {
                (*byte.get_or_insert(new) == new).then_some(())?;
            }
            offset += width;
        }
    }
    (bytes.len() >= size as usize)
        .then(|| bytes.into_iter().map(Option::unwrap_or_default).collect())
}
