//! The work-item functions.

use realgar_ir::{Op, SystemValue, Type, Value};
use smallvec::smallvec;
use spirv::BuiltIn::{self, *};

use crate::library::Scalars;
use crate::translate::Translator;

impl Translator<'_> {
    fn along(&mut self, built_in: BuiltIn, axis: u8) -> Value {
        let (b, side) = (&mut *self.b, self.shader.workgroup_size[usize::from(axis)]);
        match built_in {
            LocalInvocationId if side == 1 => b.u32(0),
            LocalInvocationId => b.system_value(SystemValue::LocalInvocationId, axis),
            WorkgroupSize if !self.shader.is_sized_at_launch() => b.u32(side),
            WorkgroupSize => b.system_value(SystemValue::WorkgroupSize, axis),
            GlobalOffset => {
                let [low, high] =
                    [0, 1].map(|half| b.system_value(SystemValue::GlobalOffset, 2 * axis + half));
                b.pack(Type::B64, low, high)
            }
            // A dispatch packet has 32 bits for each side of the grid.
            GlobalSize => {
                let (count, size) = (
                    b.system_value(SystemValue::WorkgroupCount, axis),
                    self.along(WorkgroupSize, axis),
                );
                self.b.imul(count, size)
            }
            _ => {
                let (within, offset) = (self.id_in_grid(axis), self.along(GlobalOffset, axis));
                let within = self.b.zext(Type::B64, within);
                self.b.iadd(within, offset)
            }
        }
    }

    /// The global id, without its offset.
    fn id_in_grid(&mut self, axis: u8) -> Value {
        let group = self.b.system_value(SystemValue::WorkgroupId, axis);
        let [size, within] = [WorkgroupSize, LocalInvocationId].map(|it| self.along(it, axis));
        let first = self.b.imul(group, size);
        self.b.iadd(first, within)
    }

    /// The number of a place in the workgroup, or in the grid, where x varies fastest.
    pub(super) fn linear(&mut self, ty: Type, place: &[Value], sides: BuiltIn) -> Value {
        (0..place.len()).rfold(self.b.int(ty, 0), |outer, axis| {
            let side = self.along(sides, axis as u8);
            let [side, id] = [side, place[axis]].map(|each| self.b.resize(ty, each, false));
            let scaled = self.b.imul(outer, side);
            self.b.iadd(scaled, id)
        })
    }

    pub(super) fn local_index(&mut self) -> Value {
        let place = [0, 1, 2].map(|axis| self.along(LocalInvocationId, axis));
        self.linear(Type::B32, &place, WorkgroupSize)
    }

    pub(super) fn local_count(&mut self) -> Value {
        let sides = [0, 1, 2].map(|axis| self.along(WorkgroupSize, axis));
        sides.into_iter().fold(self.b.u32(1), |all, side| self.b.imul(all, side))
    }

    pub(super) fn subgroup_count(&mut self) -> Value {
        let (count, lanes) = (self.local_count(), self.shader.subgroup_size);
        let raised = self.b.with_constant(Op::iadd, count, (lanes - 1).into());
        self.b.with_constant(Op::ushr, raised, lanes.ilog2().into())
    }

    /// `None` for one that is as in a shader.
    pub(in crate::translate) fn kernel_built_in(&mut self, built_in: BuiltIn) -> Option<Scalars> {
        let lanes = self.shader.subgroup_size;
        Some(smallvec![match built_in {
            LocalInvocationId | WorkgroupSize | GlobalOffset | GlobalSize | GlobalInvocationId => {
                return Some((0..3).map(|axis| self.along(built_in, axis)).collect());
            }
            EnqueuedWorkgroupSize => return self.kernel_built_in(WorkgroupSize),
            WorkDim => self.b.system_value(SystemValue::Dimensions, 0),
            LocalInvocationIndex => self.local_index(),
            GlobalLinearId => {
                let place = [0, 1, 2].map(|axis| self.id_in_grid(axis));
                self.linear(Type::B64, &place, GlobalSize)
            }
            NumSubgroups | NumEnqueuedSubgroups => self.subgroup_count(),
            SubgroupMaxSize => self.b.u32(lanes),
            // The last subgroup may have fewer.
            SubgroupSize => {
                let (count, id) = (self.local_count(), self.built_in(SubgroupId).ok()?[0]);
                let before = self.b.with_constant(Op::imul, id, lanes.into());
                let left = self.b.isub(count, before);
                self.b.with_constant(Op::umin, left, lanes.into())
            }
            _ => return None,
        }])
    }
}
