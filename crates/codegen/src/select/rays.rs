//! What ray tracing adds: the test against a node, traps, and the jump to the next shader.

use realgar_ir::abi::{Content, RegisterFile};
use realgar_ir::{Op, Value};
use realgar_isa::Opcode::*;
use realgar_isa::{Modifiers, image};

use super::Selector;
use super::emit::Args;
use crate::mir::{Arg, Bank, Order};

impl Selector<'_> {
    pub(super) fn intersect(&mut self, value: Value) {
        let (opcode, modifiers) = (image_bvh64_intersect_ray, image::ray_modifiers(self.e.target));
        let (descriptor, ray) = self.f.operands(value).split_at(4);
        let (address, descriptor) =
            (self.image_address(opcode, modifiers, ray), self.scalar_base(descriptor));
        let found = self.e.load_texel(opcode, &[&address, &descriptor], modifiers, Order::Free);
        self.give_texel(value, 0b1111, 0b1111, &found, false);
    }

    pub(super) fn trap(&mut self, value: Value) {
        let [number] = self.f.matches(value, Op::trap).expect("it is a trap");
        let number = self.f.constant(number).expect("the number is a constant") as u16;
        self.e.push(s_trap, &[], &[], Modifiers::from_immediate(number)).order = Order::Barrier;
    }

    /// Each file's arguments are one more operand, which allocation puts at its first register.
    pub(super) fn jump(&mut self, value: Value) {
        let mut files = [Args::new(), Args::new()];
        for (row, dwords) in self.shader.interface.arguments.values().zip(&self.arguments) {
            if !matches!(
                row.content,
                Content::Padding
                    | Content::WorkgroupId(_)
                    | Content::WorkgroupIdsYz
                    | Content::WorkgroupInfo
            ) {
                let file = &mut files[usize::from(row.file == RegisterFile::Vector)];
                file.resize(row.register as usize, Arg::Undefined);
                file.extend_from_slice(dwords);
            }
        }
        let address = self.e.group(Bank::Scalar, &self.get(self.f.operands(value)[0]));
        let operands = [&address[..], &files[0], &files[1]];
        self.e.push(s_setpc_b64, &[], &operands, Modifiers::default()).order = Order::Barrier;
    }
}
