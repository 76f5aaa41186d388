//! Forwards stores to loads, drops dead stores, and merges neighbouring accesses.
//!
//! This works on accesses with explicit addresses, whose constant part has been split off, so two
//! are neighbours when their other operands are the same values. The target says what pieces a
//! merged access is then made of.

mod alias;
mod plan;

use realgar_ir::{Builder, List, MemoryAccess, Mode, Op, Shader, Type, Value};

use self::alias::Reference;
use self::plan::{Action, Group, Plan};
use crate::copy::{Copier, Restructure, Rewrite, Source};

/// The accesses that a target has.
pub trait Pieces {
    /// How many values of what type the first piece of an access has, when `size` bytes are left.
    fn first(&self, op: Op, memory: MemoryAccess, size: u32) -> (Type, u32);

    /// Moves into `address` whatever part of the constant offset an instruction cannot hold.
    fn fit_offset(&self, b: &mut Builder, op: Op, address: &mut [Value], memory: &mut MemoryAccess);
}

/// Without `optimize`, only cuts each access into the pieces that the target has.
pub fn run(shader: &mut Shader, b: &mut Builder, target: &dyn Pieces, optimize: bool) {
    b.start(Mode::Simplify, shader);
    let source = Source::new(&shader.body);
    let mut rewrite = Merger { plan: Plan::new(&source, optimize), target };
    source.copy(b, Restructure { unroll: false, flatten: optimize }, &mut rewrite);
    b.finish(&mut shader.body);
}

struct Merger<'a> {
    plan: Plan,
    target: &'a dyn Pieces,
}

/// Values that lie side by side, each with its distance in bytes from the first.
type Bytes = smallvec::SmallVec<[(u32, Value); 16]>;

/// The value of type `ty` that lies at `offset`.
fn gather(b: &mut Builder, bytes: &Bytes, offset: u32, ty: Type) -> Value {
    let (start, mut value) = bytes[bytes.partition_point(|piece| piece.0 <= offset) - 1];
    let (size, within) = (b.type_of(value).bytes(), offset - start);
    if within + ty.bytes() > size {
        let half = Type::from_bits(ty.bits() / 2).expect("a byte is never split");
        let [low, high] = [offset, offset + half.bytes()].map(|at| gather(b, bytes, at, half));
        return b.pack(ty, low, high);
    }
    value = b.with_constant(Op::ushr, value, (8 * within).into());
    b.resize(ty, value, false)
}

impl Merger<'_> {
    /// Each piece's distance from the start of the group, its access, its type and its count.
    fn pieces(
        &self,
        op: Op,
        group: &Group,
    ) -> impl Iterator<Item = (u32, MemoryAccess, Type, u32)> {
        let (memory, size, mut done) = (group.memory, group.size, 0);
        std::iter::from_fn(move || {
            let memory = MemoryAccess {
                offset: memory.offset.wrapping_add(done),
                alignment: memory.alignment.plus(done),
                ..memory
            };
            let (ty, count) = (done < size).then(|| self.target.first(op, memory, size - done))?;
            done += count * ty.bytes();
            Some((done - count * ty.bytes(), memory, ty, count))
        })
    }

    fn load(&self, c: &mut Copier, at: Value, group: &Group) {
        let (op, address) = (c.source[at].op, c.operands(at));
        let mut bytes = Bytes::new();
        for (start, mut memory, ty, count) in self.pieces(op, group) {
            let mut address = address.clone();
            self.target.fit_offset(c.b, op, &mut address, &mut memory);
            let results = c.b.emit_many(
                op,
                ty,
                count as usize,
                &address,
                realgar_ir::Attribute::Memory(memory),
            );
            bytes.extend((0..).map(|index| start + index * ty.bytes()).zip(results));
        }
        for &(offset, result) in &group.values {
            let ty = c.source[result].ty;
            let value = gather(c.b, &bytes, offset, ty);
            c.set(result, value);
        }
    }

    fn store(&self, c: &mut Copier, at: Value, group: &Group) {
        let source = c.source;
        let reference = Reference::of(source, at).expect("it is a store");
        let address: List = reference.address.iter().map(|&operand| c.get(operand)).collect();
        let bytes: Bytes =
            group.values.iter().map(|&(offset, value)| (offset, c.get(value))).collect();
        for (start, mut memory, ty, count) in self.pieces(source[at].op, group) {
            let mut operands = address.clone();
            self.target.fit_offset(c.b, source[at].op, &mut operands, &mut memory);
            operands.extend(
                (0..count).map(|index| gather(c.b, &bytes, start + index * ty.bytes(), ty)),
            );
            c.b.emit(source[at].op, Type::Void, &operands, realgar_ir::Attribute::Memory(memory));
        }
    }
}

impl Rewrite for Merger<'_> {
    fn instruction(&mut self, c: &mut Copier, value: Value) {
        let Some(actions) = self.plan.actions(c.source, value) else { return c.copy(value) };
        for action in actions {
            match action {
                Action::Load(group) => self.load(c, value, group),
                Action::Store(group) => self.store(c, value, group),
                &Action::Forward { result, from } => {
                    let known = c.get(from);
                    c.set(result, known);
                }
            }
        }
    }
}
