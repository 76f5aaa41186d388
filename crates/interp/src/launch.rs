//! What a subgroup is started with: its system values and its inputs.

use realgar_ir::{IoSlot, SystemValue, Type, float};

use crate::subgroup::Subgroup;
use crate::{FragmentWave, VertexWave};

#[derive(Clone, Copy)]
pub enum Launch<'a> {
    Workgroup { id: [u32; 3], count: [u32; 3] },
    Vertices(&'a VertexWave),
    Fragments(&'a FragmentWave),
}

impl Launch<'_> {
    pub fn helpers(self) -> u64 {
        let Self::Fragments(wave) = self else { return 0 };
        wave.fragments.iter().rfold(0, |mask, each| mask << 1 | u64::from(each.coverage == 0))
    }

    pub fn system_value(
        self,
        subgroup: &Subgroup,
        system: SystemValue,
        axis: usize,
        lane: usize,
    ) -> u32 {
        use SystemValue::*;
        let (size, index) = (subgroup.shader.workgroup_size, subgroup.invocation(lane));
        match (self, system) {
            (_, LocalInvocationId) => index / size[..axis].iter().product::<u32>() % size[axis],
            (_, LocalInvocationIndex) => index,
            (_, SubgroupId) => index / subgroup.shader.subgroup_size,
            (Self::Workgroup { id, .. }, WorkgroupId) => id[axis],
            (Self::Workgroup { count, .. }, WorkgroupCount) => count[axis],
            (Self::Vertices(wave), VertexIndex) => wave.vertices[lane].index,
            (Self::Vertices(wave), InstanceIndex) => wave.vertices[lane].instance,
            (Self::Vertices(wave), BaseVertex) => wave.base_vertex,
            (Self::Vertices(wave), BaseInstance) => wave.base_instance,
            (Self::Vertices(wave), DrawIndex) => wave.draw_index,
            (Self::Vertices(wave), ViewIndex) => wave.view,
            (Self::Fragments(wave), ViewIndex) => wave.view,
            (Self::Fragments(wave), FrontFacing) => wave.is_front_facing.into(),
            (Self::Fragments(wave), SampleId) => wave.fragments[lane].sample,
            (Self::Fragments(wave), Coverage) => wave.fragments[lane].coverage,
            (Self::Fragments(wave), FragmentPosition) => {
                wave.fragments[lane].position[axis].to_bits()
            }
            (Self::Fragments(wave), _)
                if let Some(blend) = SystemValue::WEIGHTS.iter().position(|&it| it == system) =>
            {
                wave.fragments[lane].weights[blend][axis].to_bits()
            }
            _ => unreachable!("a system value is of its shader's stage"),
        }
    }

    pub fn input(self, slot: IoSlot, vertex: u8, ty: Type, lane: usize) -> u64 {
        let slots = match self {
            Self::Vertices(wave) => &wave.vertices[lane].attributes,
            Self::Fragments(wave) => &wave.vertices[usize::from(vertex)],
            Self::Workgroup { .. } => return 0,
        };
        u64::from(slots[slot]) & ty.mask()
    }

    pub fn interpolate(self, slot: IoSlot, ty: Type, weights: [u64; 2]) -> u64 {
        let [p0, p1, p2] =
            [0, 1, 2].map(|vertex| float::to_host(ty, self.input(slot, vertex, ty, 0)) as f32);
        let [i, j] = weights.map(|bits| f32::from_bits(bits as u32));
        float::from_host(ty, j.mul_add(p2 - p0, i.mul_add(p1 - p0, p0)).into())
    }

    /// `None` if there is no such sample.
    pub fn sample_position(self, sample: u64) -> Option<[f32; 2]> {
        let Self::Fragments(wave) = self else { return None };
        wave.sample_positions.get(sample as usize).copied()
    }
}
