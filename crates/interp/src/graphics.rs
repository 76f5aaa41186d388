//! The operations of vertex and fragment shaders.

use realgar_ir::{Attribute, Op, Value};

use crate::Report;
use crate::launch::Launch;
use crate::subgroup::{Subgroup, ones};

/// The first lane of each quad.
const QUADS: u64 = 0x1111_1111_1111_1111;

/// Every lane of each quad that has any of `lanes`.
pub fn whole_quads(lanes: u64) -> u64 {
    ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & QUADS) * 0xf
}

impl Subgroup<'_> {
    pub fn graphics(&mut self, value: Value, launch: Launch) {
        let function = &self.shader.body;
        let (instruction, operands) = (&function[value], function.operands(value));
        for lane in ones(self.active) {
            let own = |index: usize| self.get(operands[index], lane);
            let bits = match (instruction.op, instruction.attribute) {
                (Op::load_input, Attribute::Io { slot, vertex }) => {
                    launch.input(slot, vertex, instruction.ty, lane)
                }
                (Op::interpolate, Attribute::Io { slot, .. }) => self
                    .with_noise(value, launch.interpolate(slot, instruction.ty, [own(0), own(1)])),
                (_, Attribute::Io { slot, .. }) => {
                    let bits = own(0) as u32;
                    self.shaded.outputs.get_mut(lane).into_iter().for_each(|all| all[slot] = bits);
                    0
                }
                (Op::sample_position, _) => {
                    let [x, y] = launch
                        .sample_position(own(0))
                        .map_or([self.freedom.junk as u32; 2], |at| at.map(f32::to_bits));
                    self.set(value.plus(1), lane, y.into());
                    x.into()
                }
                _ => !self.shaded.survivors >> lane & 1,
            };
            self.set(value, lane, bits);
        }
    }

    /// The active lanes that may carry out the write `value`. In helpers, its result is anything.
    pub fn writers(&mut self, value: Value) -> u64 {
        let junk = self.freedom.junk & self.shader.body[value].ty.mask();
        ones(self.active & !self.shaded.survivors).for_each(|lane| self.set(value, lane, junk));
        self.active & self.shaded.survivors
    }

    /// The change of a float along x (0) or y (1), in one row or column of a lane's quad.
    pub fn difference(&self, of: Value, lane: usize, axis: usize, is_fine: bool) -> u64 {
        let (ty, step) = (self.shader.body[of].ty, 1 << axis);
        let from = if is_fine { lane & !step } else { lane & !3 };
        // An inactive lane gives what its register holds, as on hardware.
        let read =
            |lane| if lane < self.shader.subgroup_size as usize { self.get(of, lane) } else { 0 };
        let operands = [read(from + step), read(from) ^ ty.sign_bit(), 0];
        crate::evaluate(Op::fadd, ty, ty, operands, self.shader.float_modes)
            .expect("a sum is always defined")
    }

    /// Notes whether a derivative that counts is taken in a quad that is not whole.
    pub fn check_quads(&self, report: &mut Report) {
        let needed = whole_quads(self.active & self.shaded.survivors);
        report.read_inactive_lanes |= needed & !self.active != 0;
    }

    pub fn derivative(&mut self, value: Value) {
        let function = &self.shader.body;
        let (op, of) = (function[value].op, function.operands(value)[0]);
        let axis = usize::from(matches!(op, Op::ddy_fine | Op::ddy_coarse));
        for lane in ones(self.active) {
            let bits = self.difference(of, lane, axis, matches!(op, Op::ddx_fine | Op::ddy_fine));
            self.set(value, lane, bits);
        }
    }
}
