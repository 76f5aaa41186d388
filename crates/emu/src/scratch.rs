//! A wave's scratch memory, and the addresses by which code must reach it on GPUs that do not set
//! it up themselves.

use realgar_isa::{BufferDescriptor, Feature, Opcode, Reg, Target};

use crate::wave::{Wave, rubbish};
use crate::{Result, Stop};

/// Where all waves have their scratch memory. Adding a wave's offset carries into the high half.
const ADDRESS: u64 = 0xffff_9100_fe00_0000;
const ADDRESS_BITS: u64 = (1 << 48) - 1;
const WAVE_STEP: u32 = 1 << 26;
/// Where flat instructions have no base address: the place of [`ADDRESS`] in private memory, and
/// the unit in which a wave names its own.
const PRIVATE_OFFSET: u32 = 0x1000;
const PRIVATE_UNIT: u32 = 256;

/// What a driver gives a shader for its scratch memory: its address or, on a GPU without scratch
/// instructions, the start of its descriptor.
pub fn scratch_base(target: Target) -> [u32; 2] {
    let [low, high, ..] = scratch_descriptor(target);
    if target.has(Opcode::scratch_load_b32) { flat_scratch_init(target, 0) } else { [low, high] }
}

/// The private segment buffer of an HSA queue.
pub fn scratch_descriptor(target: Target) -> [u32; 4] {
    BufferDescriptor::scratch(target, ADDRESS).pack(target)
}

/// What an HSA queue gives for setting up flat scratch, when each lane has `size` bytes.
pub fn flat_scratch_init(target: Target, size: u32) -> [u32; 2] {
    match target.has(Opcode::scratch_load_b32) {
        true => [ADDRESS as u32, (ADDRESS >> 32) as u32],
        false => [PRIVATE_OFFSET, size],
    }
}

/// The byte offset that the hardware gives to a wave of a workgroup.
pub fn scratch_offset(wave: u32) -> u32 {
    (wave + 1) * WAVE_STEP
}

#[derive(Clone)]
pub struct Scratch {
    /// Each lane's, one after another.
    bytes: Vec<u8>,
    size: usize,
    pub offset: u32,
    /// The base for scratch instructions, where a hardware register holds it.
    pub base_register: [u32; 2],
}

impl Scratch {
    pub fn new(size: u32, target: Target) -> Self {
        let size = size as usize;
        let bytes = (0..size * target.lanes() as usize).map(|at| rubbish(at) as u8).collect();
        Self { bytes, size, offset: scratch_offset(0), base_register: [0; 2] }
    }

    pub fn of_lane(&mut self, lane: usize) -> &mut [u8] {
        &mut self.bytes[lane * self.size..][..self.size]
    }

    /// The offset in `lane`'s own memory of the address that a scratch buffer gave.
    pub fn offset_of(&self, address: u64, lane: usize, target: Target) -> Result<u32> {
        let within = address.wrapping_sub(ADDRESS + u64::from(self.offset)) & ADDRESS_BITS;
        let (dword, lanes) = (within / 4, u64::from(target.lanes()));
        let offset = u32::try_from(dword / lanes * 4 + within % 4).ok();
        (offset.filter(|_| dword % lanes == lane as u64))
            .ok_or(Stop::Illegal("a lane reaches for scratch memory that is not its own"))
    }
}

/// Whether flat and scratch instructions would reach the wave's own memory.
pub fn check_flat_base(wave: &Wave) -> Result {
    let (target, Scratch { offset, size, .. }) = (wave.target, &wave.scratch);
    if target.has(Feature::ARCHITECTED_SCRATCH) {
        return Ok(());
    }
    let [low, high] = match target.has(Feature::FLAT_SCRATCH_REGISTER) {
        true => wave.descriptor(Reg::FLAT_SCRATCH.into()),
        false => wave.scratch.base_register,
    };
    let is_right = match target.has(Opcode::scratch_load_b32) {
        true => u64::from(high) << 32 | u64::from(low) == ADDRESS + u64::from(*offset),
        false => [low, high] == [*size as u32, (PRIVATE_OFFSET + offset) / PRIVATE_UNIT],
    };
    is_right.then_some(()).ok_or(Stop::Illegal("the base of scratch memory has not been set up"))
}
