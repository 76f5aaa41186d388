//! Buffers that are reached by index: vertices, the attribute ring, and texel buffers.

use realgar_ir::{Access, Addressing, ImageAccess, MemoryAccess, Op, Type, Value};
use realgar_isa::Opcode;
use realgar_isa::{Control, Modifiers};

use super::opcodes::{FORMAT_LOADS, FORMAT_STORES, LOADS, STORES, TYPED_LOADS};
use super::{Address, cache_control, order_of};
use crate::mir::{Arg, Bank};
use crate::select::Selector;
use crate::select::emit::Args;

impl Selector<'_> {
    /// `place` is the descriptor's dwords and the index.
    fn indexed(&mut self, place: &[Value], access: Access, writes: bool) -> Address {
        let (&index, descriptor) = place.split_last().expect("there is an index");
        Address {
            kind: Addressing::Buffer,
            vector: Args::from_slice(&[self.e.vgpr(self.get(index)[0])]),
            scalar: self.scalar_base(descriptor),
            scalar_offset: Arg::Constant(0),
            modifiers: Modifiers::default()
                .with(cache_control(self.e.target, access, writes) | Control::IDXEN),
            order: order_of(access, self.class_of(access, descriptor[0]), writes),
        }
    }

    fn load_indexed(&mut self, opcode: Opcode, address: &Address) -> Args {
        let operands = [&address.vector[..], &address.scalar, &[address.scalar_offset]];
        self.e.load_texel(opcode, &operands, address.modifiers, address.order)
    }

    pub(in crate::select) fn record(&mut self, value: Value, format: u8, memory: MemoryAccess) {
        let (place, rest) = self.f.operands(value).split_at(ImageAccess::BUFFER_DWORDS + 1);
        let (offset, scalar, data) = (self.get(rest[0])[0], self.get(rest[1])[0], &rest[2..]);
        let mut address = self.indexed(place, memory.access, !data.is_empty());
        let scalar = self.e.scalar(scalar);
        address.scalar_offset = self.inline_or_sgpr(scalar);
        let limit = self.e.target.limits().buffer_offset.end;
        let constant = offset.constant().map(|bits| bits.wrapping_add(memory.offset));
        if let Some(bits) = constant.filter(|&bits| bits < limit as u32) {
            address.modifiers.offset = bits as i32;
        } else {
            address.modifiers.offset = memory.offset as i32;
            address.vector.push(self.vector_offset(offset, &mut address.modifiers, limit));
            address.modifiers.control |= Control::OFFEN;
        }
        if !data.is_empty() {
            let data: Args = data.iter().map(|&each| self.get(each)[0]).collect();
            let data = self.e.group(Bank::Vector, &data);
            let opcode = STORES[Addressing::Buffer as usize][1 + data.len()];
            return self.emit_access(opcode, &[], &address, &[&data]);
        }
        let (count, is_packed) = (self.f.results(value).len(), self.f[value].ty == Type::B16);
        let opcode = match self.f[value].op {
            Op::load_record => LOADS[Addressing::Buffer as usize][1 + count],
            _ => {
                address.modifiers.format = format;
                TYPED_LOADS.with_components(count, is_packed)
            }
        };
        let (loaded, mask) = (self.load_indexed(opcode, &address), (1 << count) - 1);
        self.give_texel(value, mask, mask, &loaded, is_packed);
    }

    pub(super) fn texel_buffer(&mut self, value: Value, image: ImageAccess) {
        let (place, data) = self.f.operands(value).split_at(ImageAccess::BUFFER_DWORDS + 1);
        let mut address = self.indexed(place, image.access, !data.is_empty());
        if let Some(op) = image.atomic {
            return self.atomic(value, op, address, data);
        }
        let is_packed = self.f[data.first().copied().unwrap_or(value)].ty == Type::B16;
        let count = (image.mask & ImageAccess::ALL_COMPONENTS | 1).ilog2() as usize + 1;
        if data.is_empty() {
            address.modifiers.control.set(Control::TFE, image.mask & ImageAccess::RESIDENCY != 0);
            // The form for one half would keep the other.
            let count = count.max(1 + usize::from(is_packed));
            let loaded =
                self.load_indexed(FORMAT_LOADS.with_components(count, is_packed), &address);
            return self.give_texel(value, image.mask, (1 << count) - 1, &loaded, is_packed);
        }
        let mut given = data.iter().copied();
        let components = (0..count).map(|at| (image.mask >> at & 1 != 0).then(|| given.next())?);
        let data = self.texel_data(components, is_packed);
        let data = self.e.group(Bank::Vector, &data);
        self.emit_access(FORMAT_STORES.with_components(count, is_packed), &[], &address, &[&data]);
    }
}
