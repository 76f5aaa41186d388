//! Runs one compute shader on the first Vulkan device. The process is short-lived, and frees
//! nothing.

// Every call into Vulkan is unsafe. All handles here come from one device, and outlive their uses.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::CString;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ash::vk;
use realgar_ir::{Shader, Spaces};
use realgar_verify::{Buffers, Inputs};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
const PUSH_CONSTANT_SIZE: usize = 256;

pub struct Device {
    /// Keeps the library loaded.
    _entry: ash::Entry,
    device: ash::Device,
    module: vk::ShaderModule,
    name: CString,
    /// By set and binding.
    types: BTreeMap<(u32, u32), vk::DescriptorType>,
}

struct Buffer {
    handle: vk::Buffer,
    address: u64,
    bytes: &'static mut [u8],
}

/// Each allocation's address before and after a move, and its size.
type Moves = [(u64, u64, usize)];

/// Makes whatever points into an allocation follow it.
fn relocate(bytes: &mut [u8], moves: &Moves) {
    for at in (0..bytes.len().saturating_sub(7)).step_by(4) {
        let place: &mut [u8; 8] = bytes[at..].first_chunk_mut().expect("eight bytes are left");
        let pointer = u64::from_le_bytes(*place);
        if let Some((from, to, _)) =
            moves.iter().find(|&&(from, _, size)| pointer.wrapping_sub(from) <= size as u64)
        {
            *place = (pointer - from + to).to_le_bytes();
        }
    }
}

impl Device {
    pub fn new(module: &[u8], shader: &Shader) -> Result<Self> {
        let kind = |space| {
            if space == Spaces::UNIFORM {
                vk::DescriptorType::UNIFORM_BUFFER
            } else {
                vk::DescriptorType::STORAGE_BUFFER
            }
        };
        let types = shader
            .variables
            .values()
            .filter_map(|each| each.binding.map(|at| ((at.set, at.binding), kind(each.space))));
        let words = ash::util::read_spv(&mut std::io::Cursor::new(module))?;
        unsafe {
            let entry = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance = entry.create_instance(
                &vk::InstanceCreateInfo::default().application_info(&application),
                None,
            )?;
            let physical =
                *instance.enumerate_physical_devices()?.first().context("no Vulkan device")?;

            // Whatever it has is switched on.
            let mut version_1 = vk::PhysicalDeviceVulkan11Features::default();
            let mut version_2 = vk::PhysicalDeviceVulkan12Features::default();
            let mut version_3 = vk::PhysicalDeviceVulkan13Features::default();
            let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
            let mut features = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut version_1)
                .push_next(&mut version_2)
                .push_next(&mut version_3)
                .push_next(&mut robustness);
            instance.get_physical_device_features2(physical, &mut features);
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let extensions = [ash::ext::robustness2::NAME.as_ptr()];
            let wanted = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .push_next(&mut features);
            let device = instance.create_device(physical, &wanted, None)?;
            let module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
            Ok(Self {
                _entry: entry,
                device,
                module,
                name: CString::new(&*shader.name)?,
                types: types.collect(),
            })
        }
    }

    fn buffer(&self, contents: &[u8]) -> Result<Buffer> {
        use vk::BufferUsageFlags as Usage;
        let (device, size) = (&self.device, contents.len() as u64);
        let usage = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::SHADER_DEVICE_ADDRESS;
        let mut flags =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        unsafe {
            let handle = device
                .create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None)?;
            // Lavapipe has one type of memory, which the host sees.
            let memory = device.allocate_memory(
                &vk::MemoryAllocateInfo::default().allocation_size(size).push_next(&mut flags),
                None,
            )?;
            device.bind_buffer_memory(handle, memory, 0)?;
            let start = device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty())?;
            let bytes = std::slice::from_raw_parts_mut(start.cast(), contents.len());
            bytes.copy_from_slice(contents);
            let address = device
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(handle));
            Ok(Buffer { handle, address, bytes })
        }
    }

    /// One set for each number up to the highest, with its layout.
    fn sets(
        &self,
        inputs: &Inputs,
        buffers: &[Buffer],
    ) -> Result<(Vec<vk::DescriptorSetLayout>, Vec<vk::DescriptorSet>)> {
        let (device, bound) = (&self.device, &inputs.resources.buffers);
        let layout = |set: u32| {
            let binding = |(place, array): (&(u32, u32), &Vec<_>)| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(place.1)
                    .descriptor_type(self.types[place])
                    .descriptor_count(array.len() as u32)
                    .stage_flags(COMPUTE)
            };
            let bindings: Vec<_> = bound.range((set, 0)..(set + 1, 0)).map(binding).collect();
            unsafe {
                device.create_descriptor_set_layout(
                    &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                    None,
                )
            }
        };
        let layouts: Vec<_> = (0..=bound.keys().map(|place| place.0).max().unwrap_or(0))
            .map(layout)
            .collect::<Result<_, _>>()?;
        let sizes = [vk::DescriptorType::UNIFORM_BUFFER, vk::DescriptorType::STORAGE_BUFFER]
            .map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 + buffers.len() as u32 });
        let sets = unsafe {
            let pool = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default()
                    .max_sets(layouts.len() as u32)
                    .pool_sizes(&sizes),
                None,
            )?;
            device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default()
                    .descriptor_pool(pool)
                    .set_layouts(&layouts),
            )?
        };
        for (place, array) in bound {
            let describe = |range: &realgar_device::BufferRange| {
                let index =
                    inputs.addresses.iter().position(|&address| address == range.address)?;
                Some(vk::DescriptorBufferInfo {
                    buffer: buffers[index].handle,
                    offset: 0,
                    range: range.size,
                })
            };
            let array: Vec<_> = array
                .iter()
                .map(describe)
                .collect::<Option<_>>()
                .context("a buffer is bound whole")?;
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[place.0 as usize])
                .dst_binding(place.1)
                .descriptor_type(self.types[place])
                .buffer_info(&array);
            unsafe { device.update_descriptor_sets(&[write], &[]) };
        }
        Ok((layouts, sets))
    }

    /// Gives the buffers afterwards, and how long a second run, with the shader compiled, takes.
    pub fn run(&self, inputs: &Inputs) -> Result<(Buffers, Duration)> {
        let contents = inputs.contents(&inputs.memory);
        let mut buffers: Vec<Buffer> =
            contents.iter().map(|bytes| self.buffer(bytes)).collect::<Result<_>>()?;
        let moves: Vec<_> = inputs
            .addresses
            .iter()
            .zip(&buffers)
            .map(|(&from, to)| (from, to.address, to.bytes.len()))
            .collect();
        let mut pushed = inputs.resources.push_constants.clone();
        pushed.resize(PUSH_CONSTANT_SIZE, 0);
        relocate(&mut pushed, &moves);

        let commands = self.record(inputs, &buffers, &pushed)?;
        let mut time = Duration::ZERO;
        for _ in 0..2 {
            for (buffer, bytes) in buffers.iter_mut().zip(&contents) {
                buffer.bytes.copy_from_slice(bytes);
                relocate(buffer.bytes, &moves);
            }
            let start = Instant::now();
            unsafe {
                let queue = self.device.get_device_queue(0, 0);
                self.device.queue_submit(
                    queue,
                    &[vk::SubmitInfo::default().command_buffers(&[commands])],
                    vk::Fence::null(),
                )?;
                self.device.queue_wait_idle(queue)?;
            }
            time = start.elapsed();
        }
        let back: Vec<_> = moves.iter().map(|&(from, to, size)| (to, from, size)).collect();
        buffers.iter_mut().for_each(|buffer| relocate(buffer.bytes, &back));
        Ok((buffers.iter().map(|buffer| buffer.bytes.to_vec()).collect(), time))
    }

    fn record(
        &self,
        inputs: &Inputs,
        buffers: &[Buffer],
        pushed: &[u8],
    ) -> Result<vk::CommandBuffer> {
        let (device, (layouts, sets), [x, y, z]) =
            (&self.device, self.sets(inputs, buffers)?, inputs.groups);
        let ranges =
            [vk::PushConstantRange { stage_flags: COMPUTE, offset: 0, size: pushed.len() as u32 }];
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(COMPUTE)
            .module(self.module)
            .name(&self.name);
        unsafe {
            let layout = device.create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default()
                    .set_layouts(&layouts)
                    .push_constant_ranges(&ranges),
                None,
            )?;
            let wanted = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout)];
            let pipeline = device
                .create_compute_pipelines(vk::PipelineCache::null(), &wanted, None)
                .map_err(|(_, error)| error)?[0];
            let pool = device.create_command_pool(&vk::CommandPoolCreateInfo::default(), None)?;
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default()
                    .command_pool(pool)
                    .command_buffer_count(1),
            )?[0];
            device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            device.cmd_bind_descriptor_sets(
                commands,
                vk::PipelineBindPoint::COMPUTE,
                layout,
                0,
                &sets,
                &[],
            );
            device.cmd_push_constants(commands, layout, COMPUTE, 0, pushed);
            device.cmd_dispatch(commands, x, y, z);
            device.end_command_buffer(commands)?;
            Ok(commands)
        }
    }
}
