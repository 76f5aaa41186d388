//! Short sequences that many passes need.

use smallvec::SmallVec;

use crate::abi::{ArgumentId, Interface, RegisterFile};
use crate::{Attribute, Builder, Op, Type, Value, Values};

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
