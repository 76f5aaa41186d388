//! Memory instructions. Their names are regular, so what each does is read from its name.

mod address;
mod atomic;
mod exchange;
mod image;
mod ray;
mod texel;
mod typed;

use realgar_isa::{BufferDescriptor, Flags, Format, Hazard, Instruction, Operand, Reg, Target};
use realgar_memory::Memory;

use self::address::{Location, Storage, descriptor, lds_alignment, locate};
use self::atomic::Atomic;
use self::image::ImageAccess;
use self::typed::Typed;
use crate::bits::{ones, signed_field};
use crate::wave::{SHARED_APERTURE, Wave};
use crate::{Result, Stop};

/// The bits of M0 that limit LDS addresses, where any do.
const LDS_LIMIT_BITS: u32 = 0x1_ffff;

/// How data lies in memory and in registers.
#[derive(Clone, Copy)]
pub struct Shape {
    bytes: usize,
    signed: bool,
    /// For the 16-bit forms, where the data is in its register. A load leaves the rest alone.
    half_shift: Option<u32>,
}

pub enum Access {
    ScalarLoad(Shape),
    Load(Shape),
    Store(Shape),
    Atomic(Atomic),
    Typed(Typed),
    Image(ImageAccess),
    Ray,
    /// Adds the number of active lanes, times this, to a counter in LDS.
    Count(i32),
    /// Moves data between lanes, through no memory.
    Exchange,
    /// There are no caches here.
    Invalidate,
    Unsupported,
}

impl Access {
    pub fn of(instruction: &Instruction, target: Target) -> Self {
        let info = instruction.info();
        let words: Vec<&str> = info.name.split('_').collect();
        if info.has(Flags::RAY) {
            return Self::Ray;
        } else if info.format == Format::Mimg {
            return Self::Image(ImageAccess::of(instruction, target));
        } else if words.contains(&"format") {
            return Self::Typed(Typed::named(&words));
        }
        let sized = words.iter().rev().find_map(|word| {
            let bits: usize = word.strip_prefix(['b', 'u', 'i', 'f'])?.parse().ok()?;
            Some((word.as_bytes()[0], bits / 8))
        });
        let Some((kind, bytes)) = sized else {
            return match words[words.len() - 1] {
                "inv" | "wb" | "wbinv" | "wbinvl1" | "vol" => Self::Invalidate,
                "append" => Self::Count(1),
                "consume" => Self::Count(-1),
                _ => Self::Unsupported,
            };
        };
        let half_shift = words.contains(&"d16").then(|| u32::from(words.contains(&"hi")) * 16);
        let shape = Shape { bytes, signed: kind == b'i', half_shift };
        match info.format {
            Format::Global if words.contains(&"addtid") => Self::Unsupported,
            Format::Smem => Self::ScalarLoad(shape),
            _ if info.has(Flags::PERMUTE) => Self::Exchange,
            _ if info.has(Flags::LOAD) => Self::Load(shape),
            _ if info.has(Flags::STORE) => Self::Store(shape),
            _ if info.has(Flags::TWO_OFFSETS) => Self::Unsupported,
            _ => (words.iter().skip(1).find(|&&word| word != "atomic"))
                .and_then(|operation| Atomic::of(operation, kind, bytes))
                .map_or(Self::Unsupported, Self::Atomic),
        }
    }

    pub fn run(
        &self,
        instruction: &Instruction,
        wave: &mut Wave,
        lds: &mut [u8],
        memory: &mut Memory,
    ) -> Result {
        let is_limited = wave.target.has(Hazard::LDS_NEEDS_M0)
            && instruction.info().format == Format::Ds
            && !matches!(self, Self::Count(_));
        let limit = if is_limited { (wave.m0() & LDS_LIMIT_BITS) as usize } else { usize::MAX };
        let size = lds.len().min(limit);
        let mut storage = Storage { lds: &mut lds[..size], memory };
        match *self {
            Self::ScalarLoad(shape) => scalar_load(instruction, shape, wave, storage.memory),
            Self::Load(Shape { bytes: bytes @ 4.., .. })
                if instruction.info().format == Format::Ds
                    && instruction.info().flags == Flags::LOAD | Flags::READS_EXEC
                    && lds_alignment(bytes, wave) == 1 =>
            {
                load_lds_dwords(instruction, bytes, wave, storage.lds)
            }
            Self::Load(shape) => {
                each_lane(wave, |wave, lane| load(instruction, shape, wave, lane, &mut storage))
            }
            Self::Store(shape) => {
                each_lane(wave, |wave, lane| store(instruction, shape, wave, lane, &mut storage))
            }
            Self::Atomic(atomic) => each_lane(wave, |wave, lane| {
                let at =
                    locate(instruction, instruction.modifiers.offset, atomic.bytes, wave, lane)?;
                atomic.run(instruction, at, wave, lane, &mut storage)
            }),
            Self::Typed(typed) => typed.run(instruction, wave, storage.memory),
            Self::Image(ref image) => image.run(instruction, wave, &mut storage),
            Self::Ray => ray::intersect(instruction, wave, storage.memory),
            Self::Count(sign) => {
                let at = Location::Lds(instruction.modifiers.offset as u32);
                let old = storage.read(at, 4, wave)? as u32;
                let new = old.wrapping_add_signed(sign * wave.exec().count_ones() as i32);
                ones(wave.exec())
                    .for_each(|lane| *wave.lane_mut(instruction.definitions[0], lane) = old);
                storage.write(at, 4, new.into(), wave)
            }
            Self::Exchange => exchange::run(instruction, wave),
            Self::Invalidate => Ok(()),
            Self::Unsupported => Err(Stop::Unsupported),
        }
    }
}

#[inline]
fn each_lane(wave: &mut Wave, mut access: impl FnMut(&mut Wave, usize) -> Result) -> Result {
    ones(wave.exec()).try_for_each(|lane| {
        access(wave, lane).inspect_err(|_| wave.faulting_lane = Some(lane as u32))
    })
}

/// Whether a flat access goes to LDS in any lane.
pub fn reaches_lds(instruction: &Instruction, wave: &Wave) -> bool {
    let is_shared =
        |lane| wave.tuple(instruction.operands[0], 2, lane) as u64 >> 32 == SHARED_APERTURE;
    ones(wave.exec()).any(is_shared)
}

/// The operand that a store or an atomic takes its data from, or the first of two.
fn data_operand(instruction: &Instruction) -> usize {
    let info = instruction.info();
    usize::from(!info.format.has_descriptor() && !info.has(Flags::READS_M0))
}

/// The places that one lane's access reaches: two for some LDS instructions.
fn locations(
    instruction: &Instruction,
    bytes: usize,
    wave: &Wave,
    lane: usize,
) -> Result<[Option<Location>; 2]> {
    let info = instruction.info();
    let at = |offset| {
        let location = locate(instruction, offset, bytes, wave, lane)?;
        location.check_alignment(bytes, wave).map(|()| Some(location))
    };
    if !info.has(Flags::TWO_OFFSETS) {
        return Ok([at(instruction.modifiers.offset)?, None]);
    }
    let stride = bytes as i32 * if info.name.contains("stride64") { 64 } else { 1 };
    let [first, second] = instruction.modifiers.offset_pair().map(|at| i32::from(at) * stride);
    Ok([at(first)?, at(second)?])
}

fn load(
    instruction: &Instruction,
    Shape { bytes, signed, half_shift }: Shape,
    wave: &mut Wave,
    lane: usize,
    storage: &mut Storage,
) -> Result {
    let mut value = 0;
    for (index, at) in locations(instruction, bytes, wave, lane)?.into_iter().flatten().enumerate()
    {
        value |= storage.read(at, bytes, wave)? << (8 * bytes * index);
    }
    if signed {
        value = ((value << (128 - 8 * bytes)) as i128 >> (128 - 8 * bytes)) as u128;
    }
    let result = instruction.definitions[0];
    if let Some(shift) = half_shift {
        let kept = wave.lane(result, lane) & !(0xffff << shift);
        value = (kept | u32::from(value as u16) << shift).into();
    }
    wave.set_tuple(result, instruction.info().definitions[0].ty.dwords(), lane, value);
    Ok(())
}

/// What inner loops mostly do, and so worth a path of its own.
fn load_lds_dwords(instruction: &Instruction, bytes: usize, wave: &mut Wave, lds: &[u8]) -> Result {
    let address = instruction.operands[0].reg().expect("an LDS address is a VGPR");
    let first = instruction.definitions[0].number() as usize;
    let (exec, addresses) = (wave.exec(), wave.vectors[address.number() as usize]);
    let registers = &mut wave.vectors[first..first + bytes / 4];
    for lane in ones(exec) {
        let at = addresses.as_flattened()[lane].wrapping_add_signed(instruction.modifiers.offset)
            as usize;
        let Some(data) = lds.get(at..at + bytes) else {
            wave.faulting_lane = Some(lane as u32);
            return Err(Stop::OutOfBounds { memory: "LDS", address: at as u64, size: lds.len() });
        };
        for (register, &dword) in registers.iter_mut().zip(data.as_chunks().0) {
            register.as_flattened_mut()[lane] = u32::from_le_bytes(dword);
        }
    }
    Ok(())
}

fn store(
    instruction: &Instruction,
    Shape { bytes, half_shift, .. }: Shape,
    wave: &mut Wave,
    lane: usize,
    storage: &mut Storage,
) -> Result {
    let data = &instruction.operands[data_operand(instruction)..];
    for (at, &data) in locations(instruction, bytes, wave, lane)?.into_iter().flatten().zip(data) {
        let value = wave.tuple(data, bytes.div_ceil(4) as u32, lane) >> half_shift.unwrap_or(0);
        storage.write(at, bytes, value, wave)?;
    }
    Ok(())
}

fn scalar_load(
    instruction: &Instruction,
    shape: Shape,
    wave: &mut Wave,
    memory: &Memory,
) -> Result {
    let [base, register_offset, ..] = instruction.operands;
    let offset = wave.scalar(register_offset, 1) as i64 + i64::from(instruction.modifiers.offset);
    if offset < 0 && register_offset != Operand::Off {
        return Err(Stop::Illegal("a scalar load's offsets have a negative sum"));
    }
    let (base, size) = match instruction.info().operands[0].ty.dwords() {
        2 => (wave.scalar(base, 2), i64::MAX),
        _ => {
            let BufferDescriptor { base, stride, records, .. } = descriptor(base, wave);
            (base, i64::from(records) * i64::from(stride.max(1)))
        }
    };
    let result = instruction.definitions[0];
    let each = shape.bytes.min(4) as i64;
    for index in 0..instruction.info().definitions[0].ty.dwords() {
        // The low bits of each part of the address are dropped.
        let offset = (offset & -each) + 4 * i64::from(index);
        let address = (base & -each as u64).wrapping_add_signed(offset);
        let mut word = [0; 8];
        if offset + each <= size {
            word[..each as usize].copy_from_slice(memory.bytes(address, each as usize)?);
        }
        let word = i64::from_le_bytes(word);
        let value = if shape.signed { signed_field(word, 0, 8 * each as u32) } else { word };
        if result != Reg::NULL {
            wave.set_scalar(result.offset(index), 1, value as u64);
        }
    }
    Ok(())
}

/// Whether an instruction reaches its lanes' own memory: a buffer that adds the lane is that too.
pub fn reaches_scratch(instruction: &Instruction, wave: &Wave) -> bool {
    let info = instruction.info();
    match (info.format, &instruction.operands[..info.sources().len()]) {
        (Format::Mubuf, &[.., buffer, _]) => descriptor(buffer, wave).add_lane,
        (format, _) => format == Format::Scratch,
    }
}
