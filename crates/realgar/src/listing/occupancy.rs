//! The waves that each resource would allow by itself. A SIMD holds the least of those.

use realgar_isa::Usage;

use super::Listing;
use crate::Limit;

pub struct Curve {
    pub resource: Limit,
    pub used: u32,
    /// The most of the resource that gives each number of waves, and that number.
    pub steps: Vec<(u32, u32)>,
}

impl Listing<'_> {
    /// For VGPRs, and then for each other resource that can matter to this shader on its GPU.
    pub fn occupancy(&self) -> Vec<Curve> {
        let (target, usage) = (self.compiled.target, self.compiled.binary.statistics.usage);
        let curve = |resource, used, step: u32, most: u32, with: &dyn Fn(u32) -> Usage| {
            let amounts = (1..=most.max(used).div_ceil(step)).rev().map(|steps| steps * step);
            let mut steps: Vec<_> =
                amounts.map(|it| (it, target.occupancy(with(it)).waves)).collect();
            steps.dedup_by_key(|step| step.1);
            steps.reverse();
            Curve { resource, used, steps }
        };
        let (limits, Usage { sgprs, vgprs, lds, .. }) = (target.limits(), usage);
        let none = Usage { workgroup_size: usage.workgroup_size, ..Usage::default() };
        let mut all = vec![
            curve(Limit::Vgprs, vgprs, 1, limits.vgprs, &|vgprs| Usage { vgprs, ..none }),
            curve(Limit::Sgprs, sgprs, 1, limits.sgprs, &|sgprs| Usage { sgprs, ..none }),
            curve(Limit::Lds, lds, limits.lds_step, limits.lds_per_workgroup, &|lds| Usage {
                lds,
                ..none
            }),
        ];
        all.retain(|it| it.used > 0 && it.steps.len() > 1);
        all
    }
}
