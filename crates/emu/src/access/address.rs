//! Where one lane's access goes, and the bytes that are there.

use realgar_isa::{
    BoundsCheck, BufferDescriptor, Control, Flags, Format, Hazard, Instruction, Operand,
};
use realgar_memory::Memory;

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

pub fn locate(
    instruction: &Instruction,
    offset: i32,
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
            let base = wave.scalar(scalar, 1);
            let carries = vector % 4 + base.wrapping_add_signed(offset.into()) % 4 >= 4;
            if carries && scalar != Operand::Off && wave.target.has(Hazard::SCRATCH_ADDRESS_CARRY) {
                return Err(Stop::Hazard("a scratch address carries out of its second bit"));
            }
            Location::Scratch { lane, offset: sum.wrapping_add(base) as u32 }
        }
        Format::Flat => match vector >> 32 {
            SHARED_APERTURE => Location::Lds(sum as u32),
            PRIVATE_APERTURE => Location::Scratch { lane, offset: sum as u32 },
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
            let index = index + if buffer.add_lane { lane as u64 } else { 0 };
            let data = info.definitions.first().unwrap_or(&info.operands[0]);
            let size = 4 * u64::from(data.ty.dwords());
            in_buffer(buffer, index, within.into(), wave.scalar(scalar, 1), size)?
        }
    })
}

/// Only the bounds check of a raw buffer sees the scalar offset.
fn in_buffer(
    buffer: BufferDescriptor,
    index: u64,
    offset: u64,
    scalar: u64,
    size: u64,
) -> Result<Location> {
    let (records, stride) = (u64::from(buffer.records), u64::from(buffer.stride));
    let is_swizzled = buffer.swizzle != 0 && stride != 0;
    let mut within = index * stride + offset;
    if is_swizzled {
        // A group of records has their first elements side by side, then their second, and so on.
        let (element, group) = (2 << buffer.swizzle, 8 << buffer.index_stride);
        if offset % element + size > element {
            return Err(Stop::Illegal("an access crosses an element of a swizzled buffer"));
        }
        let row = index / group * stride + offset / element * element;
        within = row * group + index % group * element + offset % element;
    }
    let in_bounds = match buffer.bounds {
        _ if buffer.format == 0 || records == 0 => 0,
        BoundsCheck::Raw if !is_swizzled => records.saturating_sub(within + scalar),
        BoundsCheck::Empty => u64::MAX,
        _ if index >= records => 0,
        BoundsCheck::Index => u64::MAX,
        BoundsCheck::IndexAndOffset | BoundsCheck::Raw => stride.saturating_sub(offset),
    };
    Ok(Location::Global { address: buffer.base + within + scalar, in_bounds })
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
                let each = wave.scratch.len() / wave.target.lanes() as usize;
                ("scratch memory", &mut wave.scratch[lane * each..][..each], offset)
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
