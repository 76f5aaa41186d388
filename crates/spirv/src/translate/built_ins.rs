//! Built-in variables, from the few values that a launch gives.

use realgar_ir::{Op, SystemValue, Type, Value};
use smallvec::smallvec;
use spirv::BuiltIn::{self, *};

use super::Translator;
use super::pointers::Pointer;
use crate::library::{Scalars, lanes};
use crate::{Result, unsupported};

impl Translator<'_> {
    pub(super) fn load_built_in(&mut self, built_in: BuiltIn, pointer: Pointer) -> Result<Scalars> {
        let (ty, count) = (self.types[pointer.ty].scalar, self.count(pointer.ty)?);
        let mut all = self.built_in(built_in)?;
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

    fn built_in(&mut self, built_in: BuiltIn) -> Result<Scalars> {
        let (b, shader) = (&mut *self.b, &self.shader);
        let size = shader.workgroup_size;
        let local_id = |b: &mut realgar_ir::Builder, axis: u8| -> Value {
            match size[usize::from(axis)] {
                1 => b.u32(0),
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
            other => return Err(unsupported(format_args!("the built-in {other:?}"))),
        })
    }
}
