//! Where one lane's access goes, and the bytes that are there.

use realgar_isa::{
    BoundsCheck, BufferDescriptor, Control, Feature, Flags, Format, Hazard, Instruction, Operand,
};
use realgar_memory::Memory;

use crate::scratch::check_flat_base;
use crate::wave::{PRIVATE_APERTURE, SHARED_APERTURE, Wave};
use crate::{Result, Stop};

#[derive(Clone, Copy)]
pub enum Location {
    /// Only the first `in_bounds` bytes are there; the rest read as zero and are not written.
    Global {
        address: u64,
        in_bounds: u64,
    },
    Lds(u32),
    Scratch {
        lane: usize,
        offset: u32,
    },
}

pub fn descriptor(operand: Operand, wave: &Wave) -> BufferDescriptor {
    BufferDescriptor::unpack(wave.descriptor(operand), wave.target)
}

/// Where `size` bytes go, at `offset` from the lane's address.
pub fn locate(
    instruction: &Instruction,
    offset: i32,
    size: usize,
    wave: &Wave,
    lane: usize,
) -> Result<Location> {
    let info = instruction.info();
    if info.has(Flags::READS_M0) {
        return Ok(Location::Lds((wave.m0() & 0xffff) + offset as u32 + 4 * lane as u32));
    }
    let at = usize::from(info.format.has_descriptor() && !info.has(Flags::LOAD));
    let dwords = instruction.operand_type(at, wave.target).dwords();
    let vector = wave.tuple(instruction.operands[at], dwords, lane) as u64;
    let scalar = instruction.operands[info.sources().len() - 1];
    let global = |address| Location::Global { address, in_bounds: u64::MAX };
    let sum = vector.wrapping_add_signed(offset.into());
    Ok(match info.format {
        Format::Ds => Location::Lds(sum as u32),
        Format::Global => global(sum.wrapping_add(wave.scalar(scalar, 2))),
        Format::Scratch => {
            check_flat_base(wave)?;
            let base = wave.scalar(scalar, 1);
            let carries = vector % 4 + base.wrapping_add_signed(offset.into()) % 4 >= 4;
            if carries && scalar != Operand::Off && wave.target.has(Hazard::SCRATCH_ADDRESS_CARRY) {
                return Err(Stop::Hazard("a scratch address carries out of its second bit"));
            }
            Location::Scratch { lane, offset: sum.wrapping_add(base) as u32 }
        }
        Format::Flat => match vector >> 32 {
            SHARED_APERTURE => Location::Lds(sum as u32),
            PRIVATE_APERTURE => {
                check_flat_base(wave)?;
                Location::Scratch { lane, offset: sum as u32 }
            }
            _ => global(sum),
        },
        _ => {
            let has = |control| instruction.modifiers.has(control);
            let (index, within) = match has(Control::IDXEN) {
                true => (vector & u64::from(u32::MAX), vector >> 32),
                false => (0, vector),
            };
            let buffer = descriptor(instruction.operands[at + 1], wave);
            let within = (within as u32).wrapping_add_signed(offset);
            let place = [index, within.into(), wave.scalar(scalar, 1)];
            let bounds = match buffer.bounds {
                BoundsCheck::ByInstruction if has(Control::IDXEN) && buffer.stride != 0 => {
                    BoundsCheck::Index
                }
                other => other,
            };
            match buffer.add_lane && !has(Control::IDXEN) && buffer.swizzle != 0 {
                true => in_scratch_buffer(buffer, place, size as u64, wave, lane)?,
                false => {
                    in_buffer(BufferDescriptor { bounds, ..buffer }, place, size as u64, lane)?
                }
            }
        }
    })
}

/// Such a buffer has no bounds, and the emulator has it nowhere but in the wave.
fn in_scratch_buffer(
    buffer: BufferDescriptor,
    [_, offset, scalar]: [u64; 3],
    size: u64,
    wave: &Wave,
    lane: usize,
) -> Result<Location> {
    // Where any alignment will do, the hardware cuts an access at the ends of elements.
    let size = if wave.target.has(Feature::UNALIGNED_ACCESS) { 1 } else { size };
    let address = buffer.base + swizzled(buffer, lane as u64, offset, size)? + scalar;
    Ok(Location::Scratch { lane, offset: wave.scratch.offset_of(address, lane, wave.target)? })
}

/// A group of records has their first elements side by side, then their second, and so on.
fn swizzled(buffer: BufferDescriptor, index: u64, offset: u64, size: u64) -> Result<u64> {
    let (element, group) = (2 << buffer.swizzle, 8 << buffer.index_stride);
    if offset % element + size > element {
        return Err(Stop::Illegal("an access crosses an element of a swizzled buffer"));
    }
    let row = index / group * u64::from(buffer.stride) + offset / element * element;
    Ok(row * group + index % group * element + offset % element)
}

/// Only the bounds check of a raw buffer sees the scalar offset.
fn in_buffer(
    buffer: BufferDescriptor,
    [index, offset, scalar]: [u64; 3],
    size: u64,
    lane: usize,
) -> Result<Location> {
    let index = index + if buffer.add_lane { lane as u64 } else { 0 };
    let (records, stride) = (u64::from(buffer.records), u64::from(buffer.stride));
    let is_swizzled = buffer.swizzle != 0 && stride != 0;
    let within =
        if is_swizzled { swizzled(buffer, index, offset, size)? } else { index * stride + offset };
    let in_bounds = match buffer.bounds {
        _ if buffer.format == 0 || records == 0 => 0,
        BoundsCheck::Raw | BoundsCheck::ByInstruction if !is_swizzled => {
            records.saturating_sub(within + scalar)
        }
        BoundsCheck::Empty => u64::MAX,
        _ if index >= records => 0,
        BoundsCheck::Index => u64::MAX,
        _ => stride.saturating_sub(offset),
    };
    Ok(Location::Global { address: buffer.base + within + scalar, in_bounds })
}

impl Location {
    /// Whether the GPU can reach `size` bytes here in one access.
    #[inline]
    pub fn check_alignment(self, size: usize, wave: &Wave) -> Result {
        let (address, unit) = match self {
            Self::Lds(offset) => (offset, lds_alignment(size, wave)),
            Self::Scratch { offset, .. } if !wave.target.has(Feature::UNALIGNED_ACCESS) => {
                (offset, size.min(4))
            }
            _ => return Ok(()),
        };
        match address & (unit as u32 - 1) {
            0 => Ok(()),
            _ => Err(Stop::Illegal("an access is misaligned")),
        }
    }
}

#[inline]
pub fn lds_alignment(size: usize, wave: &Wave) -> usize {
    let has_bug = size > 4 && wave.spreads && wave.target.has(Hazard::LDS_MISALIGNED);
    let is_free = wave.target.has(Feature::UNALIGNED_ACCESS) && !has_bug;
    if is_free { 1 } else { size.next_power_of_two() }
}

pub struct Storage<'a> {
    pub lds: &'a mut [u8],
    pub memory: &'a mut Memory,
}

impl Storage<'_> {
    pub fn read(&mut self, at: Location, size: usize, wave: &mut Wave) -> Result<u128> {
        let bytes = match at {
            Location::Global { address, in_bounds } => match reached(size, in_bounds) {
                0 => &[],
                size => self.memory.bytes(address, size)?,
            },
            _ => &*self.local(at, size, wave)?,
        };
        let mut value = [0; 16];
        value[..bytes.len()].copy_from_slice(bytes);
        Ok(u128::from_le_bytes(value))
    }

    pub fn write(&mut self, at: Location, size: usize, value: u128, wave: &mut Wave) -> Result {
        let bytes = match at {
            Location::Global { address, in_bounds } => match reached(size, in_bounds) {
                0 => return Ok(()),
                size => self.memory.bytes_mut(address, size)?,
            },
            _ => self.local(at, size, wave)?,
        };
        bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
        Ok(())
    }

    fn local<'a>(
        &'a mut self,
        at: Location,
        size: usize,
        wave: &'a mut Wave,
    ) -> Result<&'a mut [u8]> {
        let (memory, bytes, offset) = match at {
            Location::Lds(offset) => ("LDS", &mut *self.lds, offset),
            Location::Scratch { lane, offset } => {
                ("scratch memory", wave.scratch.of_lane(lane), offset)
            }
            Location::Global { .. } => unreachable!("global memory is not local"),
        };
        let outside = Stop::OutOfBounds { memory, address: offset.into(), size: bytes.len() };
        bytes.get_mut(offset as usize..offset as usize + size).ok_or(outside)
    }
}

/// Bounds are checked for each dword.
fn reached(size: usize, in_bounds: u64) -> usize {
    if in_bounds >= size as u64 { size } else { in_bounds as usize / 4 * 4 }
}
