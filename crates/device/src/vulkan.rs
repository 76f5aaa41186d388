//! Launches an object for Vulkan: fills its descriptor sets and its user SGPRs.

use std::collections::BTreeMap;

use realgar_emu::{
    DescriptorError, Launch, encode_image, encode_sampler, encode_texel_buffer, scratch_base,
};
use realgar_isa::{BufferDescriptor, Target};
use realgar_memory::Memory;
use realgar_object::vulkan::{Binding, Content, Description, DescriptorKind, Object, Stage};

use crate::hsa::Grid;
use crate::{Cost, Error, Resources, Uploads};

const MAX_TABLE_BYTES: u64 = 1 << 26;
const MAX_SETS: u32 = 32;
/// The high halves of the addresses that are kept for ordinary allocations.
const HEAP: std::ops::Range<u32> = 0x100..0x8000;

pub fn dispatch(
    object: &Object,
    resources: &Resources,
    memory: &mut Memory,
    groups: [u32; 3],
    step_limit: u64,
) -> Result<Cost, Error> {
    let (description, mut uploads) = (&object.description, Uploads::new(memory));
    if description.stage != Stage::Compute {
        return Err(Error::Launch("only the compute stage can be dispatched".into()));
    }
    let grid = Grid::new(groups, description.workgroup_size);
    let mut launch = uploads.launch(
        &object.image,
        object.entry,
        description.registers,
        description.wave_size,
        grid,
    )?;
    (launch.stage.scratch_size, launch.step_limit) = (description.scratch_size, step_limit);

    let mut filled = resource_sgprs(description, resources, launch.stage.target, &mut uploads)?;
    let counts =
        description.arguments.iter().filter(|each| each.content == Content::WorkgroupCount);
    filled.extend(counts.flat_map(|argument| (argument.register..=u32::MAX).zip(groups)));
    set_user_sgprs(&mut launch, filled);
    uploads.run(&launch)
}

pub fn set_user_sgprs(launch: &mut Launch, filled: Vec<(u32, u32)>) {
    for (register, dword) in filled {
        launch.user_sgprs.get_mut(register as usize).into_iter().for_each(|own| *own = dword);
    }
}

/// Uploads the descriptor sets and the push constants. Gives the SGPRs that lead to them, each
/// with its number.
pub fn resource_sgprs(
    description: &Description,
    resources: &Resources,
    target: Target,
    uploads: &mut Uploads,
) -> Result<Vec<(u32, u32)>, Error> {
    let table_end = |each: &Binding| {
        u64::from(each.offset) + u64::from(each.count) * u64::from(each.stride.max(16))
    };
    let is_sound = description
        .bindings
        .iter()
        .all(|each| each.set < MAX_SETS && table_end(each) <= MAX_TABLE_BYTES);
    if !is_sound
        || HEAP.contains(&description.address_high)
        || u64::from(description.push_constant_size) > MAX_TABLE_BYTES
    {
        return Err(Error::Launch("the object's note describes tables that cannot be made".into()));
    }
    let mut upload = |bytes| uploads.add(description.address_high, bytes) as u32;
    let sets: BTreeMap<u32, u32> = descriptor_sets(description, resources, target)
        .map_err(|error| Error::Unsupported(format!("this binding, since {error},")))?
        .into_iter()
        .map(|(set, bytes)| (set, upload(bytes)))
        .collect();
    let mut sgprs = Vec::new();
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
            Content::ScratchBase => scratch_base(target).into(),
            Content::InlinePushConstants { first_dword } => pushed
                .as_chunks()
                .0
                .iter()
                .skip(first_dword as usize)
                .map(|&word| u32::from_le_bytes(word))
                .collect(),
            _ => continue,
        };
        sgprs.extend((argument.register..=u32::MAX).zip(dwords).take(argument.dwords as usize));
    }
    Ok(sgprs)
}

/// Zeros for a buffer or an image that is not bound.
fn descriptor(
    binding: &Binding,
    index: usize,
    resources: &Resources,
    target: Target,
) -> Result<Vec<u32>, DescriptorError> {
    use DescriptorKind::*;
    fn find<T: Copy>(all: &BTreeMap<(u32, u32), Vec<T>>, at: &Binding, index: usize) -> Option<T> {
        all.get(&(at.set, at.binding))?.get(index).copied()
    }
    let image = || {
        find(&resources.images, binding, index).map_or(Ok([0; 8]), |it| encode_image(&it, target))
    };
    let sampler =
        || encode_sampler(&find(&resources.samplers, binding, index).unwrap_or_default(), target);
    Ok(match binding.kind {
        Sampler => sampler().into(),
        AccelerationStructure => {
            let address = find(&resources.scenes, binding, index).unwrap_or(0);
            vec![address as u32, (address >> 32) as u32]
        }
        SampledImage | StorageImage | InputAttachment => image()?.into(),
        CombinedImageSampler => [&image()?[..], &sampler()].concat(),
        UniformTexelBuffer | StorageTexelBuffer => find(&resources.texel_buffers, binding, index)
            .map_or(Ok([0; 4]), |it| encode_texel_buffer(&it, target))?
            .into(),
        UniformBuffer | StorageBuffer => find(&resources.buffers, binding, index)
            .map_or([0; 4], |it| {
                let size = it.size.try_into().unwrap_or(u32::MAX);
                BufferDescriptor::raw(target, it.address, size).pack(target)
            })
            .into(),
    })
}

fn descriptor_sets(
    description: &Description,
    resources: &Resources,
    target: Target,
) -> Result<BTreeMap<u32, Vec<u8>>, DescriptorError> {
    let mut sets = BTreeMap::<u32, Vec<u8>>::new();
    for binding in &description.bindings {
        let (set, stride) = (sets.entry(binding.set).or_default(), binding.stride as usize);
        for index in 0..binding.count as usize {
            let dwords = descriptor(binding, index, resources, target)?;
            let bytes: Vec<u8> = dwords.into_iter().flat_map(u32::to_le_bytes).collect();
            let start = binding.offset as usize + index * stride;
            set.resize(set.len().max(start + bytes.len().max(stride)), 0);
            set[start..][..bytes.len()].copy_from_slice(&bytes);
        }
    }
    Ok(sets)
}
