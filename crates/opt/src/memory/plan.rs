//! Decides what becomes of each load and store, in one walk.
//!
//! Within straight-line code, loads gather at the first of their neighbours and stores at the last,
//! as long as they cross nothing that they may alias. What memory is known to hold is remembered
//! into nested regions too, but not into a loop that writes.

use realgar_ir::{
    Access, Alignment, Attribute, Function, MemoryAccess, Op, Properties, Region, Spaces, Type,
    Value, Values,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::alias::Reference;
use crate::copy::Source;

/// How many scalars are remembered, and how many batches are open, so that the walk is linear.
const WINDOW: usize = 48;
/// Merging lengthens lives, so a batch stops growing.
const MAX_BATCH: usize = 64;
/// No instruction moves more bytes, and each further piece is better where it is first needed.
const WIDEST: u32 = 16;
const WIDEST_UNCHANGING: u32 = 64;
/// The widest unused gap that a load which cannot fault is stretched over.
const MAX_GAP: u32 = 28;
/// Any load is stretched over this much: what lies between two valid places is valid too.
const SMALL_GAP: u32 = 4;

/// One merged access.
pub struct Group {
    pub memory: MemoryAccess,
    pub size: u32,
    /// The results of the loads, or what is stored, in order, with their distances from its start.
    pub values: SmallVec<[(u32, Value); 4]>,
}

pub enum Action {
    Load(Group),
    Store(Group),
    Forward { result: Value, from: Value },
}

#[derive(Default)]
pub struct Plan {
    /// What is done in place of each access. One that has no entry is dropped.
    actions: FxHashMap<Value, SmallVec<[Action; 1]>>,
}

/// One scalar of an access.
#[derive(Clone, Copy)]
struct Scalar<'a> {
    reference: Reference<'a>,
    access: Value,
    value: Value,
}

/// Loads, or stores, that share a base, and that may all move to the first, or the last, of them.
struct Batch<'a> {
    is_store: bool,
    scalars: Vec<Scalar<'a>>,
    /// The writes that come after the first load, or may sink past it. A further load would have
    /// to cross them.
    crossed: SmallVec<[Reference<'a>; 2]>,
}

struct Planner<'a> {
    source: &'a Source<'a>,
    plan: Plan,
    batches: Vec<Batch<'a>>,
    known: Vec<Scalar<'a>>,
}

impl Plan {
    pub fn new(source: &Source, optimize: bool) -> Self {
        let function = source.function;
        let mut planner =
            Planner { source, plan: Self::default(), batches: Vec::new(), known: Vec::new() };
        for value in function.values() {
            let instruction = &function[value];
            match (instruction.op, instruction.attribute) {
                (Op::r#else | Op::end, Attribute::Target(region)) => {
                    planner.known.retain(|known| known.access < region.0)
                }
                (Op::r#loop, _) => {
                    planner.flush(|_| true);
                    planner.forget_writes_of(Region(value));
                }
                (Op::block | Op::r#if | Op::exit | Op::r#continue | Op::unreachable, _) => {
                    planner.flush(|_| true)
                }
                (Op::demote, _) | (_, Attribute::Barrier(_)) => planner.fence(),
                (_, Attribute::Image(image))
                    if !image.access.intersects(Access::RESTRICT | Access::UNCHANGING) =>
                {
                    planner.fence()
                }
                (_, Attribute::Memory(_) | Attribute::Atomic(..))
                    if source.liveness.is_live(value) =>
                {
                    Reference::of(function, value)
                        .inspect(|&reference| planner.access(value, reference, optimize));
                }
                _ => {}
            }
        }
        planner.plan
    }

    /// `None` for an instruction that is not a load or a store.
    pub fn actions(&self, function: &Function, value: Value) -> Option<&[Action]> {
        matches!(function[value].attribute, Attribute::Memory(_))
            .then(|| self.actions.get(&value).map_or(&[][..], |actions| actions))
    }
}

impl<'a> Planner<'a> {
    fn forget_writes_of(&mut self, region: Region) {
        let function = self.source.function;
        let writes = |value: &Value| function[*value].op.has(Properties::WRITES);
        if !self.known.is_empty()
            && Values::between(region.0, function.end(region)).any(|value| writes(&value))
        {
            self.known.retain(|known| known.reference.memory.access.contains(Access::UNCHANGING));
        }
    }

    /// Nothing that other invocations can see or change moves past here.
    fn fence(&mut self) {
        let is_exposed = |reference: &Reference| {
            reference.space != Spaces::PRIVATE
                && !reference.memory.access.contains(Access::UNCHANGING)
        };
        self.flush(|batch| is_exposed(&batch.scalars[0].reference));
        self.known.retain(|known| !is_exposed(&known.reference));
    }

    fn access(&mut self, access: Value, reference: Reference<'a>, optimize: bool) {
        let function = self.source.function;
        let is_atomic = matches!(function[access].attribute, Attribute::Atomic(..));
        let is_store = function[access].ty == Type::Void;
        let is_alone = is_atomic || !optimize || reference.memory.access.contains(Access::VOLATILE);
        if is_alone {
            self.fence();
            self.flush(|_| !optimize);
        }
        let values: SmallVec<[Value; 4]> = match is_store {
            true => function.operands(access)[reference.address.len()..].into(),
            false => {
                function.results(access).take(if is_atomic { 0 } else { usize::MAX }).collect()
            }
        };
        for (index, value) in values.into_iter().enumerate() {
            let scalar = Scalar { reference: reference.scalar(index), access, value };
            if is_store {
                self.store(scalar);
            } else if is_alone || self.source.liveness.is_used(value) {
                self.load(scalar);
            }
        }
        if is_alone {
            self.flush(|batch| batch.scalars[0].access == access);
            self.known.retain(|known| known.access != access);
        }
    }

    fn load(&mut self, scalar: Scalar<'a>) {
        let reference = &scalar.reference;
        if let Some(known) = self.known.iter().rfind(|known| known.reference.is_same_as(reference))
        {
            let action = Action::Forward { result: scalar.value, from: known.value };
            return self.plan.actions.entry(scalar.access).or_default().push(action);
        }
        self.flush(|batch| match batch.is_store {
            true => batch.scalars.iter().any(|store| store.reference.may_alias(reference)),
            false => {
                batch.takes(reference, false)
                    && batch.crossed.iter().any(|write| write.may_alias(reference))
            }
        });
        self.add(scalar, false);
    }

    fn store(&mut self, scalar: Scalar<'a>) {
        let reference = &scalar.reference;
        let is_there =
            |known: &Scalar| known.value == scalar.value && known.reference.is_same_as(reference);
        if self.source.function[scalar.value].op == Op::undef || self.known.iter().any(is_there) {
            return;
        }
        self.known.retain(|known| !known.reference.may_alias(reference));
        for batch in &mut self.batches {
            if batch.takes(reference, true) && batch.scalars.len() > 1 {
                batch.scalars.retain(|earlier| !earlier.reference.is_same_as(reference));
            } else if batch.takes(reference, true)
                && batch.scalars[0].reference.is_same_as(reference)
            {
                batch.scalars.clear();
            } else if !batch.is_store && batch.scalars[0].reference.may_share_memory(reference) {
                batch.crossed.push(*reference);
            }
        }
        self.batches.retain(|batch| !batch.scalars.is_empty());
        self.flush(|batch| match batch.is_store {
            true => batch.scalars.iter().any(|earlier| earlier.reference.may_alias(reference)),
            false => batch.crossed.len() > WINDOW,
        });
        self.add(scalar, true);
    }

    fn add(&mut self, scalar: Scalar<'a>, is_store: bool) {
        // A store that is out of bounds does not happen, and another invocation's may show at once.
        let unreliable =
            if is_store { Access::ROBUST | Access::COHERENT } else { Access::COHERENT };
        if !scalar.reference.memory.access.intersects(unreliable) {
            self.known.drain(..self.known.len().saturating_sub(WINDOW));
            self.known.push(scalar);
        }
        self.flush(|batch| batch.scalars.len() >= MAX_BATCH);
        match self.batches.iter_mut().rfind(|batch| batch.takes(&scalar.reference, is_store)) {
            Some(batch) => batch.scalars.push(scalar),
            None => {
                let sinking = self.batches.iter().filter(|batch| batch.is_store && !is_store);
                let crossed = sinking
                    .filter(|batch| batch.scalars[0].reference.may_share_memory(&scalar.reference))
                    .flat_map(|batch| batch.scalars.iter().map(|store| store.reference))
                    .collect();
                self.batches.push(Batch { is_store, scalars: vec![scalar], crossed })
            }
        }
        if self.batches.len() > WINDOW {
            self.batches.remove(0).finish(&mut self.plan);
        }
    }

    fn flush(&mut self, mut is_over: impl FnMut(&Batch) -> bool) {
        self.batches
            .extract_if(.., |batch| is_over(batch))
            .for_each(|batch| batch.finish(&mut self.plan));
    }
}

impl Batch<'_> {
    fn takes(&self, reference: &Reference, is_store: bool) -> bool {
        let own = &self.scalars[0].reference;
        self.is_store == is_store
            && own.has_base_of(reference)
            && own.memory.access == reference.memory.access
    }

    /// Makes a group of each run of neighbours.
    fn finish(mut self, plan: &mut Plan) {
        self.scalars.sort_by_key(|scalar| scalar.reference.memory.offset as i32);
        let mut rest = &self.scalars[..];
        while let [first, ..] = rest {
            let mut group =
                Group { memory: first.reference.memory, size: 0, values: SmallVec::new() };
            let (start, access, mut at) = (group.memory.offset, group.memory.access, first.access);
            let may_bridge = !self.is_store && !access.contains(Access::ROBUST);
            let widest =
                if access.contains(Access::UNCHANGING) { WIDEST_UNCHANGING } else { WIDEST };
            let mut previous = first.access;
            for scalar in rest {
                let (reference, offset) =
                    (&scalar.reference, scalar.reference.memory.offset.wrapping_sub(start));
                let gap = match reference.space {
                    _ if access.contains(Access::SPECULATABLE) && reference.size >= 4 => MAX_GAP,
                    Spaces::DEVICE if may_bridge && offset <= WIDEST - reference.size => SMALL_GAP,
                    _ => 0,
                };
                // Bounds are checked for whole dwords, so narrower accesses would be lost together.
                // So would `a[0]` with `a[-1]`, as an instruction's offsets do not wrap round.
                let is_apart = access.contains(Access::ROBUST)
                    && (reference.size.min(first.reference.size) < 4
                        || (scalar.access != previous && reference.may_be_first()));
                previous = scalar.access;
                let is_full = offset >= widest
                    && reference.memory.alignment.bytes()
                        >= first.reference.memory.alignment.bytes().min(16);
                if group.size > 0
                    && (offset > group.size + gap || is_apart || (is_full && offset >= group.size))
                {
                    break;
                }
                group.values.push((offset, scalar.value));
                group.size = group.size.max(offset + reference.size);
                group.memory.alignment = better(
                    group.memory.alignment,
                    reference.memory.alignment.plus(offset.wrapping_neg()),
                );
                at = if self.is_store { at.max(scalar.access) } else { at.min(scalar.access) };
            }
            rest = &rest[group.values.len()..];
            let actions = plan.actions.entry(at).or_default();
            // Stores keep their order. A load goes ahead of any forwarding, which may need it.
            if self.is_store {
                actions.push(Action::Store(group))
            } else {
                actions.insert(0, Action::Load(group))
            }
        }
    }
}

fn better(a: Alignment, b: Alignment) -> Alignment {
    if b.modulus() > a.modulus() { b } else { a }
}
