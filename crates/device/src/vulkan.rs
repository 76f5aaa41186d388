//! Launches an object for Vulkan: fills its descriptor sets and its user SGPRs.

use std::collections::BTreeMap;

use realgar_isa::{BufferDescriptor, Target};
use realgar_memory::Memory;
use realgar_object::vulkan::{Content, Description, Object};

use crate::hsa::Grid;
use crate::{Cost, Error, Resources, Uploads};

const MAX_TABLE_BYTES: u64 = 1 << 26;
const MAX_SETS: u32 = 32;
/// The high halves of addresses that are clear of ordinary allocations.
const WINDOWS: std::ops::RangeFrom<u32> = 0x8000..;

pub fn dispatch(
    object: &Object,
    resources: &Resources,
    memory: &mut Memory,
    groups: [u32; 3],
    step_limit: u64,
) -> Result<Cost, Error> {
    let (description, mut uploads) = (&object.description, Uploads::new(memory));
    let table_end = |each: &realgar_object::vulkan::Binding| {
        u64::from(each.offset) + u64::from(each.count) * u64::from(each.stride.max(16))
    };
    let is_sound = description
        .bindings
        .iter()
        .all(|each| each.set < MAX_SETS && table_end(each) <= MAX_TABLE_BYTES);
    if !is_sound
        || !WINDOWS.contains(&description.address_high)
        || u64::from(description.push_constant_size) > MAX_TABLE_BYTES
    {
        return Err(Error::Launch("the object's note describes tables that cannot be made".into()));
    }
    let grid = Grid::new(groups, description.workgroup_size);
    let mut launch = uploads.launch(
        &object.image,
        object.entry,
        description.registers,
        description.wave_size,
        grid,
    )?;
    (launch.scratch_size, launch.step_limit) = (description.scratch_size, step_limit);

    let mut upload = |bytes| uploads.add(description.address_high, bytes) as u32;
    let sets: BTreeMap<u32, u32> = descriptor_sets(description, resources, launch.target)
        .into_iter()
        .map(|(set, bytes)| (set, upload(bytes)))
        .collect();
    let address_of = |set: u32| sets.get(&set).copied().unwrap_or(0);
    let mut pushed = resources.push_constants.clone();
    pushed.resize(description.push_constant_size as usize, 0);
    for argument in &description.arguments {
        let dwords = match argument.content {
            Content::DescriptorSet { set } => vec![address_of(set)],
            Content::SetTable => {
                vec![upload((0..MAX_SETS).flat_map(|set| address_of(set).to_le_bytes()).collect())]
            }
            Content::PushConstants => vec![upload(pushed.clone())],
            Content::InlinePushConstants { first_dword } => pushed
                .as_chunks()
                .0
                .iter()
                .skip(first_dword as usize)
                .map(|&word| u32::from_le_bytes(word))
                .collect(),
            Content::WorkgroupCount => groups.into(),
            _ => continue,
        };
        let registers = launch
            .user_sgprs
            .iter_mut()
            .skip(argument.register as usize)
            .take(argument.dwords as usize);
        registers.zip(dwords).for_each(|(register, dword)| *register = dword);
    }
    uploads.run(&launch)
}

fn descriptor_sets(
    description: &Description,
    resources: &Resources,
    target: Target,
) -> BTreeMap<u32, Vec<u8>> {
    let mut sets = BTreeMap::<u32, Vec<u8>>::new();
    for binding in &description.bindings {
        let (set, bound) = (
            sets.entry(binding.set).or_default(),
            resources.buffers.get(&(binding.set, binding.binding)),
        );
        for index in 0..binding.count as usize {
            let describe = |buffer: &crate::BufferRange| {
                BufferDescriptor::raw(
                    target,
                    buffer.address,
                    buffer.size.try_into().unwrap_or(u32::MAX),
                )
                .pack(target)
            };
            let bytes = bound
                .and_then(|array| array.get(index))
                .map_or([0; 4], describe)
                .map(u32::to_le_bytes);
            let (bytes, start) =
                (bytes.as_flattened(), binding.offset as usize + index * binding.stride as usize);
            set.resize(set.len().max(start + bytes.len()), 0);
            set[start..][..bytes.len()].copy_from_slice(bytes);
        }
    }
    sets
}
