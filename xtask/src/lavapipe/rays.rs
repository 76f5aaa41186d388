//! Runs a script that traces rays. Its expectations must hold, and its picture be the emulator's.
//!
//! It has only what those scripts need: storage buffers, one image, and draws with no attachment.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ash::vk;
use realgar_device::rays::{Record, Trace};
use realgar_ir::Stage;
use realgar_ir::rays::Table;
use realgar_script::model::{Action, Bindings, BufferId, Descriptor, Draw, PipelineId, Shader};
use realgar_script::{Engine, Runner, Script};

use super::vulkan::{Bound, Buffer, Device, PUSH_CONSTANT_SIZE, Sets};

const HANDLE_SIZE: usize = Table::DATA_OFFSET as usize;
const RECORD_SIZE: usize = 128;
const NO_CONSTANTS: &[u8; PUSH_CONSTANT_SIZE] = &[0; PUSH_CONSTANT_SIZE];
/// A ray that grazes an edge may go either way. So a few bytes may differ by more than rounding.
const ROUNDING: u8 = 1;
const MOST_DIFFERENT: f64 = 0.002;

struct Run<'a> {
    script: &'a Script,
    device: Device,
    buffers: Vec<Buffer>,
    scenes: Vec<vk::AccelerationStructureKHR>,
}

pub fn check(path: &Path) -> Result<()> {
    let (script, device) = (&realgar_script::load(path)?, Device::new()?);
    let buffers = script.buffers.iter().map(|each| device.buffer(&each.bytes));
    let buffers = buffers.collect::<Result<_>>()?;
    let scenes = script.scenes.iter().map(|scene| super::scene::top_level(&device, scene));
    let run = Run { script, buffers, scenes: scenes.collect::<Result<_>>()?, device };
    for command in &script.commands {
        run.act(&command.action).with_context(|| format!("line {}", command.line))?;
    }
    let Some(image) = script.commands.iter().find_map(|each| picture_of(&each.action)) else {
        println!("its expectations hold");
        return Ok(());
    };
    let programs = realgar_script::programs(script, &Default::default(), Engine::Emulator)?;
    let mut runner = Runner::new(script, &programs);
    runner.run()?;
    let (ours, theirs) =
        (runner.picture().context("no picture")?.bytes, &run.buffers[image.0].bytes);
    let differs = |(a, b): &(&u8, &u8)| a.abs_diff(**b) > ROUNDING;
    let count = ours.iter().zip(theirs.iter()).filter(differs).count();
    let report = format!("{count} of {} bytes differ by more than {ROUNDING}", ours.len());
    ensure!(count as f64 <= MOST_DIFFERENT * ours.len() as f64, report);
    println!("{report}");
    Ok(())
}

fn picture_of(action: &Action) -> Option<BufferId> {
    let Action::Trace { bindings, .. } = action else { return None };
    bindings.descriptors.values().flatten().find_map(|descriptor| match descriptor {
        Descriptor::Image { view, .. } => Some(view.buffer),
        _ => None,
    })
}

fn flag_of(stage: Stage) -> vk::ShaderStageFlags {
    use vk::ShaderStageFlags as Flag;
    match stage {
        Stage::Vertex => Flag::VERTEX,
        Stage::Fragment => Flag::FRAGMENT,
        Stage::RayGeneration => Flag::RAYGEN_KHR,
        Stage::AnyHit => Flag::ANY_HIT_KHR,
        Stage::ClosestHit => Flag::CLOSEST_HIT_KHR,
        Stage::Miss => Flag::MISS_KHR,
        Stage::Intersection => Flag::INTERSECTION_KHR,
        Stage::Callable => Flag::CALLABLE_KHR,
        _ => Flag::COMPUTE,
    }
}

fn group(record: &Record, shaders: &[Shader]) -> vk::RayTracingShaderGroupCreateInfoKHR<'static> {
    use vk::RayTracingShaderGroupTypeKHR as Type;
    let find = |stages: &[Stage]| {
        let found = record.shaders.iter().find(|&&index| stages.contains(&shaders[index].stage));
        found.map_or(vk::SHADER_UNUSED_KHR, |&index| index as u32)
    };
    let general = find(&[Stage::RayGeneration, Stage::Miss, Stage::Callable]);
    let intersection = find(&[Stage::Intersection]);
    vk::RayTracingShaderGroupCreateInfoKHR::default()
        .ty(match (general, intersection) {
            (vk::SHADER_UNUSED_KHR, vk::SHADER_UNUSED_KHR) => Type::TRIANGLES_HIT_GROUP,
            (vk::SHADER_UNUSED_KHR, _) => Type::PROCEDURAL_HIT_GROUP,
            _ => Type::GENERAL,
        })
        .general_shader(general)
        .closest_hit_shader(find(&[Stage::ClosestHit]))
        .any_hit_shader(find(&[Stage::AnyHit]))
        .intersection_shader(intersection)
}

impl Run<'_> {
    fn act(&self, action: &Action) -> Result<()> {
        let named = |BufferId(at)| (&*self.script.buffers[at].name, &*self.buffers[at].bytes);
        let commands = match *action {
            Action::Dispatch { pipeline, ref bindings, groups: [x, y, z] } => {
                let (device, sets) = (&self.device, self.sets(bindings)?);
                let made = device.compute_pipeline(self.stages(pipeline)?[0], &sets)?;
                device.record(|all| {
                    device.bind(all, (vk::PipelineBindPoint::COMPUTE, made), &sets, NO_CONSTANTS);
                    unsafe { device.core.cmd_dispatch(all, x, y, z) };
                })
            }
            Action::Draw(ref draw) => self.draw(draw),
            Action::Trace { pipeline, ref bindings, ref trace } => {
                self.trace(pipeline, &self.sets(bindings)?, trace)
            }
            Action::ExpectValues { buffer, ref probe } => {
                return Ok(probe.check(named(buffer).0, named(buffer).1)?);
            }
            Action::ExpectAlike { buffer, reference, ref likeness } => {
                return Ok(likeness.check(named(buffer), named(reference))?);
            }
            _ => bail!("this command is not run on lavapipe"),
        };
        self.device.submit(commands?)
    }

    fn stages(&self, id: PipelineId) -> Result<Vec<vk::PipelineShaderStageCreateInfo<'static>>> {
        let stage = |shader: &Shader| {
            self.device.stage(flag_of(shader.stage), &shader.to_spirv()?, c"main")
        };
        self.script.pipelines[id.0].shaders.iter().map(stage).collect()
    }

    fn sets(&self, bindings: &Bindings) -> Result<Sets> {
        let mut bound = BTreeMap::new();
        for (&place, array) in &bindings.descriptors {
            let own = match array[..] {
                [Descriptor::Scene(index)] => Bound::Scene(self.scenes[index]),
                [Descriptor::Buffer { buffer, offset, size }] => {
                    let (buffer, range) =
                        (self.buffers[buffer.0].handle, size.unwrap_or(vk::WHOLE_SIZE));
                    let array = vec![vk::DescriptorBufferInfo { buffer, offset, range }];
                    Bound::Buffers(vk::DescriptorType::STORAGE_BUFFER, array)
                }
                [Descriptor::Image { view, sampler: None }] => {
                    let image = self.script.buffers[view.buffer.0].image.context("no image")?;
                    let size = [image.extent[0], image.extent[1]];
                    Bound::Image(self.device.picture(&self.buffers[view.buffer.0], size)?)
                }
                _ => bail!("this descriptor is not bound on lavapipe"),
            };
            bound.insert(place, own);
        }
        self.device.sets(&bound)
    }

    fn draw(&self, draw: &Draw) -> Result<vk::CommandBuffer> {
        let (device, sets) = (&self.device, self.sets(&draw.bindings)?);
        let (stages, [width, height]) = (self.stages(draw.pipeline)?, draw.framebuffer.size);
        let area = [vk::Rect2D::from(vk::Extent2D { width, height })];
        let whole = [vk::Viewport::default().width(width as f32).height(height as f32)];
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewports(&whole).scissors(&area);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let (input, rasterization) = Default::default();
        let wanted = [vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .layout(sets.layout)];
        let made =
            unsafe { device.core.create_graphics_pipelines(Default::default(), &wanted, None) };
        let made = (vk::PipelineBindPoint::GRAPHICS, made.map_err(|(_, error)| error)?[0]);
        let pass = vk::RenderingInfo::default().render_area(area[0]).layer_count(1);
        device.record(|all| unsafe {
            device.core.cmd_begin_rendering(all, &pass);
            device.bind(all, made, &sets, NO_CONSTANTS);
            device.core.cmd_draw(all, draw.call.count, 1, 0, 0);
            device.core.cmd_end_rendering(all);
        })
    }

    fn trace(&self, id: PipelineId, sets: &Sets, trace: &Trace) -> Result<vk::CommandBuffer> {
        let (device, stages) = (&self.device, self.stages(id)?);
        let (shaders, records) =
            (&self.script.pipelines[id.0].shaders, trace.tables.iter().flatten());
        let groups: Vec<_> = records.map(|record| group(record, shaders)).collect();
        let wanted = [vk::RayTracingPipelineCreateInfoKHR::default()
            .stages(&stages)
            .groups(&groups)
            .max_pipeline_ray_recursion_depth(trace.recursion_limit)
            .layout(sets.layout)];
        let (later, cache, count) = (Default::default(), Default::default(), groups.len());
        let made = unsafe { device.rays.create_ray_tracing_pipelines(later, cache, &wanted, None) };
        let made = made.map_err(|(_, error)| error)?[0];
        let size = count * HANDLE_SIZE;
        let handles = unsafe {
            device.rays.get_ray_tracing_shader_group_handles(made, 0, count as u32, size)?
        };
        let (mut handles, mut regions) = (handles.chunks(HANDLE_SIZE), Vec::new());
        for records in &trace.tables {
            let mut bytes = vec![0; records.len() * RECORD_SIZE];
            for (record, room) in records.iter().zip(bytes.chunks_mut(RECORD_SIZE)) {
                let handle = handles.next().expect("each record has a group");
                if !record.shaders.is_empty() {
                    room[..HANDLE_SIZE].copy_from_slice(handle);
                }
                room[HANDLE_SIZE..][..record.data.len()].copy_from_slice(&record.data);
            }
            let (device_address, size) = (device.buffer(&bytes)?.address, bytes.len() as u64);
            let stride = RECORD_SIZE as u64;
            regions.push(vk::StridedDeviceAddressRegionKHR { device_address, stride, size });
        }
        let ([first, misses, hits, calls], [x, y, z]) =
            (Table::ALL.map(|table| &regions[table as usize]), trace.size);
        device.record(|all| {
            device.bind(all, (vk::PipelineBindPoint::RAY_TRACING_KHR, made), sets, NO_CONSTANTS);
            unsafe { device.rays.cmd_trace_rays(all, first, misses, hits, calls, x, y, z) };
        })
    }
}
