//! The two operations that a ray query needs beyond arithmetic and loads.

use realgar_ir::{Attribute, Value};
use realgar_memory::bvh::{Ray, TYPE_MASK};

use crate::Error;
use crate::access::Storage;
use crate::subgroup::{Subgroup, ones};

impl Storage<'_> {
    /// One that is not bound is null.
    pub fn scene(&self, subgroup: &mut Subgroup, value: Value) {
        let function = &self.shader.body;
        let resource = function.operands(value)[0];
        let Attribute::Root { variable, .. } = function[resource].attribute else {
            unreachable!("a structure comes straight from its variable")
        };
        let binding = self.shader.variables[variable].binding;
        let array = binding.and_then(|at| self.resources.scenes.get(&(at.set, at.binding)));
        for lane in ones(subgroup.active) {
            let index = subgroup.get(function.operands(resource)[0], lane) as usize;
            subgroup.set(value, lane, array.and_then(|all| all.get(index)).copied().unwrap_or(0));
        }
    }

    pub fn intersect(&self, subgroup: &mut Subgroup, value: Value) -> Result<(), Error> {
        let operands = self.shader.body.operands(value);
        for lane in ones(subgroup.active) {
            let own = |index: usize| subgroup.get(operands[index], lane);
            let (id, ray) =
                (own(1) as u32, Ray::from_dwords(std::array::from_fn(|at| own(2 + at) as u32)));
            let (node, ty) = (own(0).wrapping_add(8 * u64::from(id & !TYPE_MASK)), id & TYPE_MASK);
            let found = ray.intersect(self.memory, node, ty)?.ok_or(Error::Node(ty))?;
            (0..4).for_each(|at| subgroup.set(value.plus(at), lane, found[at].into()));
        }
        Ok(())
    }
}
