//! Atomics, in any memory.

use realgar_isa::{Format, Instruction};

use super::address::{Location, Storage};
use super::data_operand;
use crate::float::arithmetic::{add, max, min};
use crate::float::{Float, Mode};
use crate::wave::Wave;
use crate::{Result, Stop};

/// The new value, from the old one, the data, and the second data.
type Update = fn(u64, u64, u64) -> u64;

#[derive(Clone, Copy)]
pub struct Atomic {
    pub bytes: usize,
    update: Update,
}

impl Atomic {
    /// From a word of an instruction's name, and the letter and size of its type.
    pub fn of(operation: &str, kind: u8, bytes: usize) -> Option<Self> {
        let update: Update = match (operation, kind, bytes) {
            ("add", b'f', _) => |old, data, _| floating::<f32>(add, old, data),
            ("min", b'f', 4) => |old, data, _| floating::<f32>(min, old, data),
            ("max", b'f', 4) => |old, data, _| floating::<f32>(max, old, data),
            ("min", b'f', _) => |old, data, _| floating::<f64>(min, old, data),
            ("max", b'f', _) => |old, data, _| floating::<f64>(max, old, data),
            ("cmpswap" | "cmpstore", b'f', 4) => swap_if_equal::<f32>,
            ("cmpswap" | "cmpstore", b'f', _) => swap_if_equal::<f64>,
            ("cmpswap" | "cmpstore", ..) => {
                |old, new, expected| if old == expected { new } else { old }
            }
            ("min", b'i', 4) => |old, data, _| (old as i32).min(data as i32) as u64,
            ("max", b'i', 4) => |old, data, _| (old as i32).max(data as i32) as u64,
            ("min", b'i', _) => |old, data, _| (old as i64).min(data as i64) as u64,
            ("max", b'i', _) => |old, data, _| (old as i64).max(data as i64) as u64,
            ("min", ..) => |old, data, _| old.min(data),
            ("max", ..) => |old, data, _| old.max(data),
            ("swap" | "storexchg", ..) => |_, data, _| data,
            ("add", ..) => |old, data, _| old.wrapping_add(data),
            ("sub", ..) => |old, data, _| old.wrapping_sub(data),
            ("rsub", ..) => |old, data, _| data.wrapping_sub(old),
            ("csub", ..) => |old, data, _| old.saturating_sub(data),
            ("and", ..) => |old, data, _| old & data,
            ("or", ..) => |old, data, _| old | data,
            ("xor", ..) => |old, data, _| old ^ data,
            ("mskor", ..) => |old, clear, set| old & !clear | set,
            ("inc", ..) => |old, limit, _| if old >= limit { 0 } else { old + 1 },
            ("dec", ..) => |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
            _ => return None,
        };
        Some(Self { bytes, update })
    }

    pub fn run(
        self,
        instruction: &Instruction,
        at: Location,
        wave: &mut Wave,
        lane: usize,
        storage: &mut Storage,
    ) -> Result {
        let (info, dwords) = (instruction.info(), self.bytes as u32 / 4);
        let address = match at {
            Location::Global { address, .. } => address,
            Location::Lds(offset) | Location::Scratch { offset, .. } => offset.into(),
        };
        if !address.is_multiple_of(self.bytes as u64) {
            return Err(Stop::Illegal("an atomic's address is misaligned"));
        }
        let index = data_operand(instruction);
        let operand = instruction.operands[index];
        // LDS takes a second value as an operand; other memory takes it after the first.
        let second = match info.format {
            Format::Ds => wave.tuple(instruction.operands[2], dwords, lane),
            _ => {
                let all = instruction.operand_type(index, wave.target).dwords();
                wave.tuple(operand, all, lane) >> (8 * self.bytes)
            }
        };
        let old = storage.read(at, self.bytes, wave)?;
        let new =
            (self.update)(old as u64, wave.tuple(operand, dwords, lane) as u64, second as u64);
        storage.write(at, self.bytes, new.into(), wave)?;
        if let Some(&result) = instruction.definitions().first() {
            wave.set_tuple(result, dwords, lane, old);
        }
        Ok(())
    }
}

fn floating<F: Float>(operation: fn(F, F, Mode) -> F, old: u64, data: u64) -> u64 {
    operation(F::from_pattern(old), F::from_pattern(data), Mode::DEFAULT).pattern()
}

fn swap_if_equal<F: Float>(old: u64, new: u64, expected: u64) -> u64 {
    if F::from_pattern(old).widen() == F::from_pattern(expected).widen() { new } else { old }
}
