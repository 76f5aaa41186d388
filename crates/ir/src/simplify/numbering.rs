//! Value numbering: an operation is not appended if its twin is in scope.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::{Access, Attribute, Builder, Op, Properties, Type, Value};

#[derive(Clone, Copy, Debug)]
struct Entry {
    value: Value,
    arm: u32,
}

#[derive(Debug, Default)]
pub(super) struct Numbering {
    /// For each value, the first operation whose latest operand it is. Most operations are such a
    /// one, and so stay out of the table, which would miss the cache in a large function.
    first_users: Vec<Option<Entry>>,
    /// The rest, with their hashes. Entries outlive their arms, and are overwritten when they are
    /// next found.
    table: HashTable<(u32, Entry)>,
    /// For each arm so far, whether it is still open.
    is_open: Vec<bool>,
    open_arms: Vec<u32>,
    /// No load of an argument before this is reused.
    last_argument_store: Option<Value>,
    /// Nor is anything before this that depends on which lanes are active.
    last_lane_change: Option<Value>,
}

impl Numbering {
    pub(super) fn clear(&mut self) {
        self.first_users.clear();
        self.table.clear();
        self.is_open.clear();
        self.open_arms.clear();
        (self.last_argument_store, self.last_lane_change) = (None, None);
    }

    pub(super) fn enter_arm(&mut self) {
        self.open_arms.push(self.is_open.len() as u32);
        self.is_open.push(true);
    }

    pub(super) fn leave_arm(&mut self) {
        let arm = self.open_arms.pop().expect("an arm is open");
        self.is_open[arm as usize] = false;
    }
}

/// The table takes some bits of a hash from its top and some from its bottom.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Builder {
    /// Appends an operation with `count` results, or finds an equal one.
    pub(crate) fn numbered(
        &mut self,
        op: Op,
        ty: Type,
        count: usize,
        operands: &[Value],
        attribute: Attribute,
    ) -> Value {
        let changes = op == Op::is_helper
            || attribute.access().is_some_and(|access| !access.contains(Access::UNCHANGING));
        if changes || op.has(Properties::WRITES) {
            let value = self.append_many(op, ty, count, operands, attribute);
            if matches!(op, Op::store_scalar_arg | Op::store_vector_arg) {
                self.simplifier.numbering.last_argument_store = Some(value);
            } else if matches!(op, Op::call | Op::demote) {
                self.simplifier.numbering.last_lane_change = Some(value);
            }
            return value;
        }

        let next = Value::from_u32(self.len() as u32);
        let (function, numbering) = (&mut self.function, &mut self.simplifier.numbering);
        let arm = *numbering.open_arms.last().expect("an arm is open");
        let fresh = Entry { value: next, arm };
        let is_twin = |entry: &Entry| {
            let twin = &function[entry.value];
            (twin.op, twin.ty, twin.attribute) == (op, ty, attribute)
                && function.operands(entry.value) == operands
                && (!op.has(Properties::MANY_RESULTS)
                    || function.results(entry.value).len() == count)
        };
        let latest = operands.iter().max().map_or(0, |operand| operand.index());
        if latest >= numbering.first_users.len() {
            numbering.first_users.resize(next.index().next_multiple_of(256), None);
        }
        let mut entry = numbering.first_users[latest].get_or_insert(fresh);
        if entry.value != next && !is_twin(entry) {
            let hash = FxBuildHasher.hash_one((op, ty, operands, attribute)) as u32;
            let is_same = |(other, entry): &(u32, Entry)| *other == hash && is_twin(entry);
            let place = numbering.table.entry(spread(hash), is_same, |&(hash, _)| spread(hash));
            entry = &mut place.or_insert((hash, fresh)).into_mut().1;
        }

        let usable = numbering.is_open[entry.arm as usize]
            && match attribute {
                Attribute::Argument { .. } => Some(entry.value) > numbering.last_argument_store,
                // An earlier derivative had all the lanes that this one has.
                _ if op.has(Properties::DERIVATIVE) => true,
                // Lanes may have left since, if any region has opened.
                _ if op.has(Properties::CONVERGENT) => {
                    entry.arm as usize + 1 == numbering.is_open.len()
                        && Some(entry.value) > numbering.last_lane_change
                }
                _ => true,
            };
        if entry.value == next || !usable {
            *entry = fresh;
            return self.append_many(op, ty, count, operands, attribute);
        }
        // The one instruction now meets the demands of both.
        function.instructions[entry.value.index()].flags |= self.flags;
        entry.value
    }
}
