//! Launches an AMDHSA kernel, whoever compiled it, from its descriptor and a dispatch packet.

use realgar_emu::{PRIVATE_APERTURE, SHARED_APERTURE, flat_scratch_init, scratch_descriptor};
use realgar_memory::Memory;
use realgar_object::hsa::{Argument, Kernel, Object, ShaderArgument, UserSgpr};

use crate::{BufferRange, Cost, Error, Resources, Uploads};

const TABLE_WINDOW: u32 = 0x9;
const PACKET_SIZE: usize = 64;
const QUEUE_SIZE: usize = 256;
/// Where a queue has the high halves of the flat addresses of LDS and of scratch memory.
const QUEUE_APERTURES: usize = 0x40;
const MAX_ARGUMENT_BYTES: u32 = 1 << 26;
/// Kernels read their arguments in whole cache lines.
const ARGUMENT_PADDING: usize = 64;
/// What a kernel gets whose stack has no known size.
const DYNAMIC_STACK: u32 = 16 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub groups: [u32; 3],
    pub local: [u32; 3],
    pub dimensions: u16,
    /// What OpenCL adds to global ids.
    pub offset: [u32; 3],
}

impl Grid {
    /// With as few dimensions as it can have.
    pub fn new(groups: [u32; 3], local: [u32; 3]) -> Self {
        let last = (0..3).rfind(|&axis| groups[axis] > 1 || local[axis] > 1).unwrap_or(0);
        Self { groups, local, dimensions: last as u16 + 1, offset: [0; 3] }
    }
}

/// What the caller gives for one argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Bytes(Vec<u8>),
    /// This many bytes of LDS.
    Shared(u32),
}

/// The arguments of a kernel that was a shader, from what is bound.
pub fn shader_arguments(kernel: &Kernel, resources: &Resources) -> Result<Vec<Value>, Error> {
    let buffer = |set, binding, index: u32| {
        let bound =
            resources.buffers.get(&(set, binding)).and_then(|array| array.get(index as usize));
        bound.copied().unwrap_or(BufferRange { address: 0, size: 0 })
    };
    let value = |argument: &Argument| {
        Ok(Value::Bytes(match argument.name.as_deref().and_then(ShaderArgument::named) {
            Some(ShaderArgument::Address([set, binding, index])) => {
                buffer(set, binding, index).address.to_le_bytes().into()
            }
            Some(ShaderArgument::Size([set, binding, index])) => {
                buffer(set, binding, index).size.to_le_bytes().into()
            }
            Some(ShaderArgument::PushConstants) => resources
                .push_constants
                .iter()
                .copied()
                .chain(std::iter::repeat(0))
                .take(argument.size.min(MAX_ARGUMENT_BYTES) as usize)
                .collect(),
            None => return Err(Error::Launch("the kernel takes arguments, not bindings".into())),
        }))
    };
    kernel.metadata.args.iter().filter(|argument| !argument.is_hidden()).map(value).collect()
}

pub fn dispatch(
    object: &Object,
    kernel: &Kernel,
    values: &[Value],
    memory: &mut Memory,
    grid: Grid,
    step_limit: u64,
) -> Result<Cost, Error> {
    let (descriptor, mut uploads) = (kernel.descriptor, Uploads::new(memory));
    if kernel.metadata.reqd_workgroup_size.is_some_and(|required| required != grid.local) {
        return Err(Error::Launch(format!(
            "the kernel needs the workgroup size {:?}",
            kernel.metadata.reqd_workgroup_size.unwrap_or_default()
        )));
    }
    let mut launch = uploads.launch(
        &object.image,
        kernel.entry,
        descriptor.registers,
        descriptor.wave_size(),
        grid,
    )?;
    (launch.stage.lds_size, launch.step_limit, launch.needs_initial_sgprs) =
        (descriptor.group_segment_size, step_limit, true);
    let stack = if kernel.metadata.uses_dynamic_stack { DYNAMIC_STACK } else { 0 };
    launch.stage.scratch_size = descriptor.private_segment_size.saturating_add(stack);

    let arguments = uploads
        .add(TABLE_WINDOW, argument_segment(kernel, values, grid, &mut launch.stage.lds_size)?);
    let packet = packet(
        grid,
        [launch.stage.scratch_size, launch.stage.lds_size],
        [launch.stage.code.start + kernel.descriptor_offset, arguments],
    );
    let (packet, queue) = (uploads.add(TABLE_WINDOW, packet), uploads.add(TABLE_WINDOW, queue()));
    let dwords = descriptor.user_sgprs().flat_map(|user| {
        let value = match user {
            UserSgpr::PrivateSegmentBuffer => {
                return scratch_descriptor(launch.stage.target).into();
            }
            UserSgpr::FlatScratchInit => {
                return flat_scratch_init(launch.stage.target, launch.stage.scratch_size).into();
            }
            UserSgpr::DispatchPointer => packet,
            UserSgpr::QueuePointer => queue,
            UserSgpr::KernargPointer => arguments,
            UserSgpr::PrivateSegmentSize => launch.stage.scratch_size.into(),
            UserSgpr::DispatchId => 0,
        };
        [value as u32, (value >> 32) as u32][..user.count()].to_vec()
    });
    let dwords: Vec<u32> = dwords.collect();
    launch.user_sgprs.iter_mut().zip(dwords).for_each(|(register, dword)| *register = dword);
    uploads.run(&launch)
}

/// `amd_queue_t`.
fn queue() -> Vec<u8> {
    let (mut queue, both) = (vec![0; QUEUE_SIZE], PRIVATE_APERTURE << 32 | SHARED_APERTURE);
    queue[QUEUE_APERTURES..][..size_of::<u64>()].copy_from_slice(&both.to_le_bytes());
    queue
}

/// `hsa_kernel_dispatch_packet_t`.
fn packet(grid: Grid, segment_sizes: [u32; 2], addresses: [u64; 2]) -> Vec<u8> {
    let [x, y, z] = grid.local.map(|side| side as u16);
    let halves = [0, grid.dimensions, x, y, z, 0].into_iter().flat_map(u16::to_le_bytes);
    let words = (0..3)
        .map(|axis| grid.groups[axis].wrapping_mul(grid.local[axis]))
        .chain(segment_sizes)
        .flat_map(u32::to_le_bytes);
    halves
        .chain(words)
        .chain(addresses.into_iter().flat_map(u64::to_le_bytes))
        .chain(std::iter::repeat(0))
        .take(PACKET_SIZE)
        .collect()
}

fn hidden_value(kind: &str, grid: Grid) -> u64 {
    let along = |prefix: &str, sides: [u32; 3]| {
        Some(
            sides[["x", "y", "z"]
                .iter()
                .position(|&axis| kind.strip_prefix(prefix) == Some(axis))?],
        )
    };
    match kind {
        "hidden_grid_dims" => grid.dimensions.into(),
        "hidden_shared_base" => SHARED_APERTURE,
        "hidden_private_base" => PRIVATE_APERTURE,
        _ => (along("hidden_block_count_", grid.groups))
            .or(along("hidden_group_size_", grid.local))
            .or(along("hidden_global_offset_", grid.offset))
            .map_or(0, u64::from),
    }
}

fn argument_segment(
    kernel: &Kernel,
    values: &[Value],
    grid: Grid,
    lds_size: &mut u32,
) -> Result<Vec<u8>, Error> {
    let (metadata, mut given) = (&kernel.metadata, values.iter());
    let wanted = metadata.args.iter().filter(|argument| !argument.is_hidden()).count();
    if wanted != values.len() || metadata.kernarg_segment_size > MAX_ARGUMENT_BYTES {
        return Err(Error::Launch(format!(
            "the kernel takes {wanted} arguments, of {} bytes, and was given {}",
            metadata.kernarg_segment_size,
            values.len()
        )));
    }
    let mut segment = vec![0; metadata.kernarg_segment_size as usize + ARGUMENT_PADDING];
    for (number, argument) in metadata.args.iter().enumerate() {
        let bytes = match if argument.is_hidden() { None } else { given.next() } {
            None => hidden_value(&argument.value_kind, grid)
                .to_le_bytes()
                .into_iter()
                .take(argument.size as usize)
                .collect(),
            Some(&Value::Shared(size)) if argument.is_shared() && argument.size == 4 => {
                let start = lds_size
                    .checked_next_multiple_of(argument.pointee_align.unwrap_or(16).max(1))
                    .unwrap_or(u32::MAX);
                *lds_size = start.saturating_add(size);
                start.to_le_bytes().into()
            }
            Some(Value::Bytes(bytes))
                if bytes.len() == argument.size as usize && !argument.is_shared() =>
            {
                bytes.clone()
            }
            Some(_) => {
                return Err(Error::Launch(format!(
                    "argument {number} must be {} bytes, of the kind {}",
                    argument.size, argument.value_kind
                )));
            }
        };
        let bytes: Vec<u8> = bytes;
        segment[argument.offset as usize..][..bytes.len()].copy_from_slice(&bytes);
    }
    Ok(segment)
}
