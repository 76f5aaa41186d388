//! How many waves a SIMD can hold at once, and so how much latency it can hide.

use super::Target;

/// What a shader takes of the resources that waves compete for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// With those of [`Target::extra_sgprs`].
    pub sgprs: u32,
    pub vgprs: u32,
    /// Bytes of LDS for each workgroup.
    pub lds: u32,
    /// Invocations in a workgroup.
    pub workgroup_size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// The SIMD is full.
    WaveSlots,
    Vgprs,
    Lds,
    Sgprs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// Waves on each SIMD.
    pub waves: u32,
    pub limited_by: Resource,
}

impl Target {
    /// The step in which the hardware allocates VGPRs.
    pub fn vgpr_step(self) -> u32 {
        self.in_own_vgprs(self.limits().wave64_vgpr_step)
    }

    /// The unit of the VGPR count in a program's resource word.
    pub fn vgpr_field_step(self) -> u32 {
        self.in_own_vgprs(self.limits().wave64_vgpr_field_step)
    }

    pub fn occupancy(self, usage: Usage) -> Occupancy {
        let allocated = usage.vgprs.max(1).next_multiple_of(self.vgpr_step());
        let bounds = [
            (self.limits().waves_per_simd, Resource::WaveSlots),
            (self.vgprs_per_simd() / allocated, Resource::Vgprs),
            (self.waves_by_lds(usage), Resource::Lds),
            (self.waves_by_sgprs(usage.sgprs), Resource::Sgprs),
        ];
        let (waves, limited_by) =
            bounds.into_iter().min_by_key(|&(waves, _)| waves).expect("there are bounds");
        Occupancy { waves, limited_by }
    }

    /// How much of each resource must be given up before a SIMD holds one more wave. All are zero
    /// if it is full.
    pub fn excess(self, usage: Usage) -> Usage {
        let wanted = (self.occupancy(usage).waves + 1).min(self.limits().waves_per_simd);
        let none = Usage { workgroup_size: usage.workgroup_size, ..Usage::default() };
        let over = |used: u32, step: u32, alone: &dyn Fn(u32) -> Usage| {
            let amounts = (0..=used.div_ceil(step)).map(|steps| steps * step);
            let most = amounts.rev().find(|&amount| self.occupancy(alone(amount)).waves >= wanted);
            used.saturating_sub(most.unwrap_or(0))
        };
        Usage {
            sgprs: over(usage.sgprs, 1, &|sgprs| Usage { sgprs, ..none }),
            vgprs: over(usage.vgprs, self.vgpr_step(), &|vgprs| Usage { vgprs, ..none }),
            lds: over(usage.lds, self.limits().lds_step, &|lds| Usage { lds, ..none }),
            workgroup_size: 0,
        }
    }

    /// The most VGPRs that a wave can have if a SIMD is to hold `waves` of them.
    pub fn vgprs_for_waves(self, waves: u32) -> u32 {
        let share = self.vgprs_per_simd() / waves.max(1);
        (share - share % self.vgpr_step()).min(self.limits().vgprs)
    }

    /// The SGPRs that a wave takes beyond its numbered ones.
    pub fn extra_sgprs(self, has_scratch: bool) -> u32 {
        self.limits().sgpr_pool.as_ref().map_or(0, |pool| pool.extra[usize::from(has_scratch)])
    }

    /// The most numbered SGPRs that a wave can have if a SIMD is to hold `waves` of them.
    pub fn sgprs_for_waves(self, waves: u32, has_scratch: bool) -> u32 {
        let share = self.limits().sgpr_pool.as_ref().map_or(u32::MAX, |pool| {
            pool.size / waves.max(1) / pool.step * pool.step - self.extra_sgprs(has_scratch)
        });
        share.min(self.limits().sgprs)
    }

    fn waves_by_sgprs(self, sgprs: u32) -> u32 {
        let pool = self.limits().sgpr_pool.as_ref();
        pool.map_or(u32::MAX, |pool| pool.size / sgprs.max(1).next_multiple_of(pool.step))
    }

    /// The waves that a SIMD must hold for one whole workgroup to be resident. A shader with more
    /// than [`Self::vgprs_for_waves`] of this number could never start.
    pub fn min_waves(self, workgroup_size: u32) -> u32 {
        self.waves_in_workgroup(workgroup_size).div_ceil(self.limits().simds_per_lds)
    }

    fn waves_in_workgroup(self, workgroup_size: u32) -> u32 {
        workgroup_size.div_ceil(self.lanes()).max(1)
    }

    fn waves_by_lds(self, usage: Usage) -> u32 {
        let limits = self.limits();
        let steps = usage.lds.div_ceil(limits.lds_step);
        match (limits.lds_size / limits.lds_step).checked_div(steps) {
            Some(workgroups) => workgroups
                .saturating_mul(self.waves_in_workgroup(usage.workgroup_size))
                .div_ceil(limits.simds_per_lds),
            None => u32::MAX,
        }
    }

    fn vgprs_per_simd(self) -> u32 {
        self.in_own_vgprs(self.limits().wave64_vgprs_per_simd)
    }

    /// A wave32 register is half the size of a wave64 one.
    fn in_own_vgprs(self, wave64_vgprs: u32) -> u32 {
        wave64_vgprs * 64 / self.lanes()
    }
}
