//! The first Vulkan device. The process is short-lived, and frees nothing.

use std::collections::BTreeMap;
use std::ffi::CStr;

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};

const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL;
pub const PUSH_CONSTANT_SIZE: usize = 256;
const EXTENSIONS: [&CStr; 7] = [
    ash::ext::robustness2::NAME,
    khr::acceleration_structure::NAME,
    khr::deferred_host_operations::NAME,
    khr::ray_query::NAME,
    khr::ray_tracing_maintenance1::NAME,
    khr::ray_tracing_pipeline::NAME,
    khr::ray_tracing_position_fetch::NAME,
];

pub struct Device {
    /// Keeps the library loaded.
    _entry: ash::Entry,
    pub core: ash::Device,
    pub structures: khr::acceleration_structure::Device,
    pub rays: khr::ray_tracing_pipeline::Device,
}

pub struct Buffer {
    pub handle: vk::Buffer,
    pub address: u64,
    pub bytes: &'static mut [u8],
    memory: vk::DeviceMemory,
}

/// The array at a binding.
pub enum Bound {
    Buffers(vk::DescriptorType, Vec<vk::DescriptorBufferInfo>),
    Image(vk::ImageView),
    Scene(vk::AccelerationStructureKHR),
}

pub struct Sets {
    pub layout: vk::PipelineLayout,
    sets: Vec<vk::DescriptorSet>,
}

impl Bound {
    fn size(&self) -> vk::DescriptorPoolSize {
        let (ty, count) = match self {
            Self::Buffers(ty, array) => (*ty, array.len()),
            Self::Image(_) => (vk::DescriptorType::STORAGE_IMAGE, 1),
            Self::Scene(_) => (vk::DescriptorType::ACCELERATION_STRUCTURE_KHR, 1),
        };
        vk::DescriptorPoolSize { ty, descriptor_count: count as u32 }
    }
}

impl Device {
    pub fn new() -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let wanted = vk::InstanceCreateInfo::default().application_info(&application);
        let entry = unsafe { ash::Entry::load()? };
        let instance = unsafe { entry.create_instance(&wanted, None)? };
        let all = unsafe { instance.enumerate_physical_devices()? };
        let physical = *all.first().context("no Vulkan device")?;

        // Whatever it has is switched on.
        let mut version_1 = vk::PhysicalDeviceVulkan11Features::default();
        let mut version_2 = vk::PhysicalDeviceVulkan12Features::default();
        let mut version_3 = vk::PhysicalDeviceVulkan13Features::default();
        let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
        let mut structures = vk::PhysicalDeviceAccelerationStructureFeaturesKHR::default();
        let mut queries = vk::PhysicalDeviceRayQueryFeaturesKHR::default();
        let mut pipelines = vk::PhysicalDeviceRayTracingPipelineFeaturesKHR::default();
        let mut masks = vk::PhysicalDeviceRayTracingMaintenance1FeaturesKHR::default();
        let mut positions = vk::PhysicalDeviceRayTracingPositionFetchFeaturesKHR::default();
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut version_1)
            .push_next(&mut version_2)
            .push_next(&mut version_3)
            .push_next(&mut robustness)
            .push_next(&mut structures)
            .push_next(&mut queries)
            .push_next(&mut pipelines)
            .push_next(&mut masks)
            .push_next(&mut positions);
        unsafe { instance.get_physical_device_features2(physical, &mut features) };
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let extensions = EXTENSIONS.map(CStr::as_ptr);
        let wanted = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        let core = unsafe { instance.create_device(physical, &wanted, None)? };
        Ok(Self {
            structures: khr::acceleration_structure::Device::new(&instance, &core),
            rays: khr::ray_tracing_pipeline::Device::new(&instance, &core),
            core,
            _entry: entry,
        })
    }

    pub fn stage<'a>(
        &self,
        stage: vk::ShaderStageFlags,
        spirv: &[u8],
        entry: &'a CStr,
    ) -> Result<vk::PipelineShaderStageCreateInfo<'a>> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(spirv))?;
        let wanted = vk::ShaderModuleCreateInfo::default().code(&words);
        let module = unsafe { self.core.create_shader_module(&wanted, None)? };
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(entry))
    }

    pub fn compute_pipeline(
        &self,
        stage: vk::PipelineShaderStageCreateInfo,
        sets: &Sets,
    ) -> Result<vk::Pipeline> {
        let wanted = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(sets.layout)];
        let made = unsafe { self.core.create_compute_pipelines(Default::default(), &wanted, None) };
        Ok(made.map_err(|(_, error)| error)?[0])
    }

    pub fn buffer(&self, contents: &[u8]) -> Result<Buffer> {
        use vk::BufferUsageFlags as Usage;
        let (device, size) = (&self.core, contents.len().max(1) as u64);
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS
            | Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR
            | Usage::ACCELERATION_STRUCTURE_STORAGE_KHR
            | Usage::SHADER_BINDING_TABLE_KHR;
        let mut flags =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        // Lavapipe has one type of memory, which the host sees.
        let room = vk::MemoryAllocateInfo::default().allocation_size(size).push_next(&mut flags);
        let wanted = vk::BufferCreateInfo::default().size(size).usage(usage);
        unsafe {
            let (handle, memory) =
                (device.create_buffer(&wanted, None)?, device.allocate_memory(&room, None)?);
            device.bind_buffer_memory(handle, memory, 0)?;
            let start = device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty())?;
            let bytes = std::slice::from_raw_parts_mut(start.cast(), contents.len());
            bytes.copy_from_slice(contents);
            let address = device
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(handle));
            Ok(Buffer { handle, address, bytes, memory })
        }
    }

    /// Sees a buffer's bytes as a storage image of RGBA8.
    pub fn picture(&self, buffer: &Buffer, [width, height]: [u32; 2]) -> Result<vk::ImageView> {
        let (device, format) = (&self.core, vk::Format::R8G8B8A8_UNORM);
        let wanted = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .tiling(vk::ImageTiling::LINEAR)
            .initial_layout(vk::ImageLayout::PREINITIALIZED)
            .usage(vk::ImageUsageFlags::STORAGE);
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(1)
            .layer_count(1);
        unsafe {
            let image = device.create_image(&wanted, None)?;
            let size = device.get_image_memory_requirements(image).size;
            ensure!(size == buffer.bytes.len() as u64, "lavapipe pads an image of this size");
            device.bind_image_memory(image, buffer.memory, 0)?;
            let view = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(whole);
            Ok(device.create_image_view(&view, None)?)
        }
    }

    /// `bound` is by set and binding. There is a set for each number up to the highest.
    pub fn sets(&self, bound: &BTreeMap<(u32, u32), Bound>) -> Result<Sets> {
        let device = &self.core;
        let binding = |(place, array): (&(u32, u32), &Bound)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(place.1)
                .descriptor_type(array.size().ty)
                .descriptor_count(array.size().descriptor_count)
                .stage_flags(STAGES)
        };
        let layout = |set: u32| {
            let bindings: Vec<_> = bound.range((set, 0)..(set + 1, 0)).map(binding).collect();
            let wanted = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            unsafe { device.create_descriptor_set_layout(&wanted, None) }
        };
        let last = bound.keys().map(|place| place.0).max().unwrap_or(0);
        let layouts: Vec<_> = (0..=last).map(layout).collect::<Result<_, _>>()?;
        let sizes: Vec<_> = bound.values().map(Bound::size).collect();
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(last + 1).pool_sizes(&sizes);
        let pool = unsafe { device.create_descriptor_pool(&pool, None)? };
        let wanted =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        let sets = unsafe { device.allocate_descriptor_sets(&wanted)? };
        bound.iter().for_each(|(place, array)| self.write(sets[place.0 as usize], place.1, array));
        let size = PUSH_CONSTANT_SIZE as u32;
        let ranges = [vk::PushConstantRange { stage_flags: STAGES, offset: 0, size }];
        let wanted = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&layouts)
            .push_constant_ranges(&ranges);
        Ok(Sets { layout: unsafe { device.create_pipeline_layout(&wanted, None)? }, sets })
    }

    fn write(&self, set: vk::DescriptorSet, binding: u32, array: &Bound) {
        let update = |write| unsafe { self.core.update_descriptor_sets(&[write], &[]) };
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(binding)
            .descriptor_type(array.size().ty)
            .descriptor_count(1);
        let mut scene;
        let image;
        update(match array {
            Bound::Buffers(_, array) => write.buffer_info(array),
            Bound::Image(view) => {
                let general =
                    vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
                image = [general.image_view(*view)];
                write.image_info(&image)
            }
            Bound::Scene(handle) => {
                scene = vk::WriteDescriptorSetAccelerationStructureKHR::default()
                    .acceleration_structures(std::slice::from_ref(handle));
                write.push_next(&mut scene)
            }
        });
    }

    pub fn record(&self, write: impl FnOnce(vk::CommandBuffer)) -> Result<vk::CommandBuffer> {
        unsafe {
            let pool = self.core.create_command_pool(&Default::default(), None)?;
            let wanted = vk::CommandBufferAllocateInfo::default().command_pool(pool);
            let commands = self.core.allocate_command_buffers(&wanted.command_buffer_count(1))?[0];
            self.core.begin_command_buffer(commands, &Default::default())?;
            write(commands);
            self.core.end_command_buffer(commands)?;
            Ok(commands)
        }
    }

    pub fn bind(
        &self,
        commands: vk::CommandBuffer,
        (point, pipeline): (vk::PipelineBindPoint, vk::Pipeline),
        sets: &Sets,
        pushed: &[u8; PUSH_CONSTANT_SIZE],
    ) {
        unsafe {
            self.core.cmd_bind_pipeline(commands, point, pipeline);
            self.core.cmd_bind_descriptor_sets(commands, point, sets.layout, 0, &sets.sets, &[]);
            self.core.cmd_push_constants(commands, sets.layout, STAGES, 0, pushed);
        }
    }

    /// Waits until they are done.
    pub fn submit(&self, commands: vk::CommandBuffer) -> Result<()> {
        let all = [commands];
        let batch = [vk::SubmitInfo::default().command_buffers(&all)];
        unsafe {
            let queue = self.core.get_device_queue(0, 0);
            self.core.queue_submit(queue, &batch, vk::Fence::null())?;
            Ok(self.core.queue_wait_idle(queue)?)
        }
    }
}
