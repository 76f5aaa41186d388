//! Short sequences that many passes need.

use smallvec::SmallVec;

use crate::abi::{ArgumentId, Interface, RegisterFile};
use crate::{
    Attribute, Barrier, Builder, IoSlot, List, MemoryAccess, Op, Scope, SystemValue, Type, Value,
    Values,
};

impl Builder {
    /// `choices[index]`, for an index of any width known only at run time: a vector's component,
    /// a matrix's column, a small array's element. An index out of range gives one of them.
    ///
    /// The selects form a tree on the bits of the index, so their conditions are few and shared.
    pub fn select_by_index(&mut self, index: Value, choices: &[Value]) -> Value {
        let ty = self.type_of(index);
        let zero = self.int(ty, 0);
        let mut level: SmallVec<[Value; 16]> = choices.into();
        let mut bit = 1;
        while level.len() > 1 {
            let mask = self.int(ty, bit);
            let masked = self.iand(index, mask);
            let is_odd = self.ine(masked, zero);
            let pairs = level.chunks(2).map(|pair| match *pair {
                [even, odd] => self.select(is_odd, odd, even),
                _ => pair[0],
            });
            level = pairs.collect();
            bit <<= 1;
        }
        level[0]
    }

    /// `value` at another width, extended with its sign if `signed`.
    pub fn resize(&mut self, to: Type, value: Value, signed: bool) -> Value {
        match to.bits().cmp(&self.type_of(value).bits()) {
            std::cmp::Ordering::Less => self.trunc(to, value),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater if signed => self.sext(to, value),
            std::cmp::Ordering::Greater => self.zext(to, value),
        }
    }

    pub fn fsub(&mut self, a: Value, b: Value) -> Value {
        let negated = self.fneg(b);
        self.fadd(a, negated)
    }

    /// A binary operation whose second operand is a constant.
    pub fn with_constant(&mut self, op: Op, a: Value, bits: u64) -> Value {
        let ty = match op.info().operands[1] {
            crate::Slot::Exactly(ty) => ty,
            _ => self.type_of(a),
        };
        let b = self.int(ty, bits);
        self.arithmetic(op, &[a, b])
    }

    /// A binary operation whose second operand is a float constant.
    pub fn with_float(&mut self, op: Op, a: Value, number: f64) -> Value {
        let b = self.float(self.type_of(a), number);
        self.arithmetic(op, &[a, b])
    }

    pub fn clamp(
        &mut self,
        value: Value,
        (max, low): (Op, Value),
        (min, high): (Op, Value),
    ) -> Value {
        let raised = self.arithmetic(max, &[value, low]);
        self.arithmetic(min, &[raised, high])
    }

    pub fn bool_to_int(&mut self, ty: Type, condition: Value) -> Value {
        let (one, zero) = (self.int(ty, 1), self.int(ty, 0));
        self.select(condition, one, zero)
    }

    pub fn test_bit(&mut self, bits: Value, index: Value) -> Value {
        let moved = self.ushr(bits, index);
        let low = self.resize(Type::B32, moved, false);
        let bit = self.with_constant(Op::iand, low, 1);
        self.with_constant(Op::ine, bit, 0)
    }

    /// The same bits as values of another width, the lowest first. What is left over is dropped.
    pub fn regroup(&mut self, values: &[Value], to: Type) -> List {
        let mut values = List::from_slice(values);
        while let Some(from) =
            values.first().map(|&first| self.type_of(first)).filter(|&from| from != to)
        {
            let bits = if from < to { from.bits() * 2 } else { from.bits() / 2 };
            values = match Type::from_bits(bits) {
                Some(ty) if from < to => {
                    values.chunks_exact(2).map(|pair| self.pack(ty, pair[0], pair[1])).collect()
                }
                Some(ty) => values
                    .iter()
                    .flat_map(|&each| [self.trunc(ty, each), self.high_half(ty, each)])
                    .collect(),
                None => List::new(),
            };
        }
        values
    }

    pub fn deref_member(&mut self, parent: Value, offset: u32) -> Value {
        if offset == 0 {
            parent
        } else {
            self.emit(Op::deref_member, Type::Deref, &[parent], Attribute::Offset(offset))
        }
    }

    pub fn store_deref(&mut self, place: Value, values: &[Value], memory: MemoryAccess) {
        let operands: List = [place].iter().chain(values).copied().collect();
        self.emit(Op::store_deref, Type::Void, &operands, Attribute::Memory(memory));
    }

    /// Emits nothing for a barrier that neither waits nor orders.
    pub fn barrier(&mut self, barrier: Barrier) {
        let orders = (barrier.acquire || barrier.release) && !barrier.spaces.is_empty();
        if barrier.execution > Scope::Invocation || (orders && barrier.memory > Scope::Invocation) {
            self.emit(Op::barrier, Type::Void, &[], Attribute::Barrier(barrier));
        }
    }

    pub fn system_value(&mut self, value: SystemValue, component: u8) -> Value {
        self.emit(Op::system_value, Type::B32, &[], Attribute::System(value, component))
    }

    pub fn demote(&mut self, condition: Value) {
        if self.constant(condition) != Some(0) {
            self.emit(Op::demote, Type::Void, &[condition], Attribute::None);
        }
    }

    pub fn store_output(&mut self, slot: IoSlot, value: Value) {
        self.emit(Op::store_output, Type::Void, &[value], Attribute::Io { slot, vertex: 0 });
    }

    pub fn lane_index(&mut self) -> Value {
        self.emit(Op::lane_index, Type::B32, &[], Attribute::None)
    }

    pub fn count_below_lane(&mut self, mask: Value) -> Value {
        self.emit(Op::count_below_lane, Type::B32, &[mask], Attribute::None)
    }

    pub fn ballot(&mut self, ty: Type, condition: Value) -> Value {
        self.emit(Op::ballot, ty, &[condition], Attribute::None)
    }

    /// One of the operations that read `value` from another lane.
    pub fn exchange(&mut self, op: Op, value: Value, lane: Option<Value>) -> Value {
        let operands: List = [value].into_iter().chain(lane).collect();
        self.emit(op, self.type_of(value), &operands, Attribute::None)
    }

    /// The dwords of an argument, of which range analysis may assume that none exceeds `bound`.
    pub fn load_arg(
        &mut self,
        table: &Interface,
        argument: ArgumentId,
        bound: Option<u32>,
    ) -> Values {
        let row = table.arguments[argument];
        let op = match row.file {
            RegisterFile::Scalar => Op::load_scalar_arg,
            RegisterFile::Vector => Op::load_vector_arg,
        };
        let attribute = Attribute::Argument { argument, bound: bound.unwrap_or(u32::MAX) };
        self.emit_many(op, Type::B32, row.dwords as usize, &[], attribute)
    }

    /// `count` bits of a one-dword argument, from bit `offset` on.
    pub fn unpack_arg(
        &mut self,
        table: &Interface,
        argument: ArgumentId,
        offset: u32,
        count: u32,
    ) -> Value {
        let whole = self.load_arg(table, argument, None).at(0);
        match (offset, offset + count) {
            (0, 32) => whole,
            (0, _) => self.with_constant(Op::iand, whole, (1 << count) - 1),
            (_, 32) => self.with_constant(Op::ushr, whole, offset.into()),
            _ => {
                let (offset, count) = (self.u32(offset), self.u32(count));
                self.ubfe(whole, offset, count)
            }
        }
    }

    /// Overwrites every dword of an argument.
    pub fn store_arg(&mut self, table: &Interface, argument: ArgumentId, dwords: &[Value]) {
        let op = match table.arguments[argument].file {
            RegisterFile::Scalar => Op::store_scalar_arg,
            RegisterFile::Vector => Op::store_vector_arg,
        };
        self.emit(op, Type::Void, dwords, Attribute::Argument { argument, bound: u32::MAX });
    }
}
