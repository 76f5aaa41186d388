//! Built-in variables, from the few values that a launch gives.

use realgar_ir::{Attribute, Builder, Op, Stage, SystemValue, Type, Value};
use smallvec::smallvec;
use spirv::BuiltIn::{self, *};

use super::Translator;
use super::modes::DerivativeGroup;
use super::pointers::Pointer;
use crate::library::{Scalars, lanes};
use crate::{Result, unsupported};

/// The local id, where each four lanes are a square of invocations.
fn id_in_squares(b: &mut Builder, [width, height, _]: [u32; 3]) -> [Value; 3] {
    let index = b.system_value(SystemValue::LocalInvocationIndex, 0);
    let square = b.with_constant(Op::ushr, index, 2);
    let [x, row] = [(Op::umod, 0), (Op::udiv, 1)].map(|(op, bit)| {
        let coarse = b.with_constant(op, square, (width / 2).into());
        let doubled = b.with_constant(Op::ishl, coarse, 1);
        let moved = b.with_constant(Op::ushr, index, bit);
        let fine = b.with_constant(Op::iand, moved, 1);
        b.ior(doubled, fine)
    });
    let [y, z] = [Op::umod, Op::udiv].map(|op| b.with_constant(op, row, height.into()));
    [x, y, z]
}

impl Translator<'_> {
    pub(super) fn load_built_in(&mut self, built_in: BuiltIn, pointer: Pointer) -> Result<Scalars> {
        let all = self.built_in(built_in)?;
        self.part_of_built_in(all, pointer)
    }

    /// The weight of each of a fragment's three vertices.
    pub(super) fn load_weights(
        &mut self,
        system: SystemValue,
        pointer: Pointer,
    ) -> Result<Scalars> {
        let [i, j] = [0, 1].map(|axis| self.b.system_value(system, axis));
        let one = self.b.float(Type::B32, 1.0);
        let without_i = self.b.fsub(one, i);
        let first = self.b.fsub(without_i, j);
        self.part_of_built_in(smallvec![first, i, j], pointer)
    }

    fn part_of_built_in(&mut self, mut all: Scalars, pointer: Pointer) -> Result<Scalars> {
        let (ty, count) = (self.types[pointer.ty].scalar, self.count(pointer.ty)?);
        if ty == Type::B64 && all.len() == 4 {
            all = smallvec![self.b.pack(ty, all[0], all[1])];
        }
        let wanted: Scalars = match pointer.last_step {
            Some(step) => smallvec![self.b.select_by_index(self.steps[step as usize].index, &all)],
            None => all
                .into_iter()
                .skip((pointer.offset / ty.bytes().max(1)) as usize)
                .take(count)
                .collect(),
        };
        Ok(wanted.into_iter().map(|each| self.b.resize(ty, each, false)).collect())
    }

    fn graphics_built_in(&mut self, built_in: BuiltIn) -> Option<Scalars> {
        let system = match built_in {
            VertexIndex => SystemValue::VertexIndex,
            InstanceIndex => SystemValue::InstanceIndex,
            BaseVertex => SystemValue::BaseVertex,
            BaseInstance => SystemValue::BaseInstance,
            DrawIndex => SystemValue::DrawIndex,
            ViewIndex => SystemValue::ViewIndex,
            FragCoord => SystemValue::FragmentPosition,
            FrontFacing => SystemValue::FrontFacing,
            SampleId | SamplePosition => SystemValue::SampleId,
            SampleMask => SystemValue::Coverage,
            HelperInvocation => {
                return Some(smallvec![self.b.emit(Op::is_helper, Type::B1, &[], Attribute::None)]);
            }
            _ => return None,
        };
        let b = &mut *self.b;
        let mut scalars: Scalars =
            (0..system.components()).map(|axis| b.system_value(system, axis)).collect();
        match built_in {
            FragCoord => scalars[3] = b.frcp(scalars[3]),
            FrontFacing => scalars[0] = b.with_constant(Op::ine, scalars[0], 0),
            SamplePosition => scalars = self.sample_position(scalars[0]).into_iter().collect(),
            _ => {}
        }
        Some(scalars)
    }

    pub(super) fn built_in(&mut self, built_in: BuiltIn) -> Result<Scalars> {
        let of_stage = match self.shader.stage {
            Stage::Compute if self.module.is_kernel() => self.kernel_built_in(built_in),
            Stage::Compute => None,
            Stage::Vertex | Stage::Fragment => self.graphics_built_in(built_in),
            _ => self.ray_built_in(built_in),
        };
        if let Some(scalars) = of_stage {
            return Ok(scalars);
        }
        let (b, shader) = (&mut *self.b, &self.shader);
        let size = shader.workgroup_size;
        let is_square = self.derivative_group == Some(DerivativeGroup::Square);
        let local_id = |b: &mut Builder, axis: u8| -> Value {
            match size[usize::from(axis)] {
                1 => b.u32(0),
                _ if is_square => id_in_squares(b, size)[usize::from(axis)],
                _ => b.system_value(SystemValue::LocalInvocationId, axis),
            }
        };
        Ok(match built_in {
            LocalInvocationId => (0..3).map(|axis| local_id(b, axis)).collect(),
            WorkgroupId => {
                (0..3).map(|axis| b.system_value(SystemValue::WorkgroupId, axis)).collect()
            }
            NumWorkgroups => {
                (0..3).map(|axis| b.system_value(SystemValue::WorkgroupCount, axis)).collect()
            }
            WorkgroupSize => size.iter().map(|&side| b.u32(side)).collect(),
            GlobalInvocationId => (0..3)
                .map(|axis| {
                    let group = b.system_value(SystemValue::WorkgroupId, axis);
                    let first = b.with_constant(Op::imul, group, size[usize::from(axis)].into());
                    let within = local_id(b, axis);
                    b.iadd(first, within)
                })
                .collect(),
            LocalInvocationIndex if is_square => {
                smallvec![(0..3).rfold(b.u32(0), |outer, axis| {
                    let scaled = b.with_constant(Op::imul, outer, size[usize::from(axis)].into());
                    let id = local_id(b, axis);
                    b.iadd(scaled, id)
                })]
            }
            LocalInvocationIndex if size[1..] == [1, 1] => smallvec![local_id(b, 0)],
            LocalInvocationIndex => smallvec![b.system_value(SystemValue::LocalInvocationIndex, 0)],
            SubgroupId if shader.invocations() <= shader.subgroup_size => smallvec![b.u32(0)],
            SubgroupId => smallvec![b.system_value(SystemValue::SubgroupId, 0)],
            SubgroupSize => smallvec![b.u32(shader.subgroup_size)],
            NumSubgroups => smallvec![b.u32(shader.invocations().div_ceil(shader.subgroup_size))],
            SubgroupLocalInvocationId => smallvec![b.lane_index()],
            DeviceIndex => smallvec![b.u32(0)],
            SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
                let pattern: i64 = match built_in {
                    SubgroupEqMask => 1,
                    SubgroupGeMask | SubgroupLtMask => -1,
                    _ => -2,
                };
                let (pattern, lane) = (b.int(shader.mask_type(), pattern as u64), b.lane_index());
                let above = b.ishl(pattern, lane);
                let mask = if matches!(built_in, SubgroupLeMask | SubgroupLtMask) {
                    b.inot(above)
                } else {
                    above
                };
                let mask = b.with_constant(Op::iand, mask, lanes::all(shader.subgroup_size));
                lanes::mask_to_vector(b, mask)
            }
            VertexId | InstanceId => {
                return Err(unsupported(format_args!(
                    "the built-in {built_in:?} of OpenGL's SPIR-V"
                )));
            }
            other => return Err(unsupported(format_args!("the built-in {other:?}"))),
        })
    }
}
