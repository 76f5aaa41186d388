//! Runs one compute shader on made-up inputs.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ash::vk;
use realgar_device::BufferRange;
use realgar_ir::{Shader, Spaces};
use realgar_verify::{Buffers, Inputs};

use super::vulkan::{Bound, Buffer, Device, PUSH_CONSTANT_SIZE};

pub struct Kernel {
    device: Device,
    module: Vec<u8>,
    name: CString,
    /// By set and binding.
    types: BTreeMap<(u32, u32), vk::DescriptorType>,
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

impl Kernel {
    pub fn new(module: &[u8], shader: &Shader) -> Result<Self> {
        let kind = |space| match space {
            Spaces::UNIFORM => vk::DescriptorType::UNIFORM_BUFFER,
            _ => vk::DescriptorType::STORAGE_BUFFER,
        };
        let types = shader
            .variables
            .values()
            .filter_map(|each| each.binding.map(|at| ((at.set, at.binding), kind(each.space))));
        let (device, name) = (Device::new()?, CString::new(&*shader.name)?);
        Ok(Self { device, module: module.into(), name, types: types.collect() })
    }

    /// Gives the buffers afterwards, and how long a second run, with the shader compiled, takes.
    pub fn run(&self, inputs: &Inputs) -> Result<(Buffers, Duration)> {
        let contents = inputs.contents(&inputs.memory);
        let mut buffers: Vec<Buffer> =
            contents.iter().map(|bytes| self.device.buffer(bytes)).collect::<Result<_>>()?;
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
            self.device.submit(commands)?;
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
        let describe = |range: &BufferRange| {
            let index = inputs.addresses.iter().position(|&address| address == range.address)?;
            let buffer = buffers[index].handle;
            Some(vk::DescriptorBufferInfo { buffer, offset: 0, range: range.size })
        };
        let mut bound = BTreeMap::new();
        for (&place, array) in &inputs.resources.buffers {
            let array = array.iter().map(describe).collect::<Option<_>>();
            let array = array.context("a buffer is bound whole")?;
            bound.insert(place, Bound::Buffers(self.types[&place], array));
        }
        let (device, [x, y, z], pushed) = (&self.device, inputs.groups, pushed.try_into()?);
        let stage = device.stage(vk::ShaderStageFlags::COMPUTE, &self.module, &self.name)?;
        let sets = device.sets(&bound)?;
        let pipeline = (vk::PipelineBindPoint::COMPUTE, device.compute_pipeline(stage, &sets)?);
        device.record(|commands| {
            device.bind(commands, pipeline, &sets, pushed);
            unsafe { device.core.cmd_dispatch(commands, x, y, z) };
        })
    }
}
