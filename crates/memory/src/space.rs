//! A flat 64-bit address space holds allocations with nothing between them, and every access is
//! checked. Allocations are laid out so that a mistake in address arithmetic faults rather than
//! finding other data:
//!
//! - Ordinary allocations lie further apart than any 32-bit offset reaches.
//! - Each starts just under a multiple of 4 GiB, so a lost carry into the high half shows.
//!
//! What is reached through a 32-bit pointer, such as a descriptor set, goes in a *window*: the
//! 4 GiB whose addresses share a high half that the code knows.

use std::ops::Range;

/// Every allocation starts at a multiple of this.
pub const ALIGNMENT: u64 = 256;

const WINDOW_SIZE: u64 = 1 << 32;
/// The unused bytes before each allocation in a window.
const WINDOW_GUARD: u64 = 1 << 16;
/// Ordinary allocations lie here, clear of the windows that drivers use and within the 47 bits
/// that a buffer descriptor holds without a sign.
const HEAP: Range<u64> = 1 << 40..1 << 47;
const HEAP_GUARD: u64 = 2 * WINDOW_SIZE;

/// An access that no allocation allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{size} bytes at address {address:#x} are outside every buffer")]
    Unmapped { address: u64, size: usize },
    #[error("a write to address {address:#x}, which is read-only")]
    ReadOnly { address: u64 },
}

#[derive(Clone, Debug)]
struct Allocation {
    base: u64,
    bytes: Vec<u8>,
    writable: bool,
}

impl Allocation {
    fn end(&self) -> u64 {
        self.base + self.bytes.len() as u64
    }
}

/// An address space.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// In order of address.
    allocations: Vec<Allocation>,
}

impl Memory {
    pub fn new() -> Self {
        Self::default()
    }

    /// Maps `bytes` for reading and writing, and gives their address.
    pub fn allocate(&mut self, bytes: Vec<u8>) -> u64 {
        let after = self.end_of_last_in(HEAP) + HEAP_GUARD;
        self.insert(after.next_multiple_of(WINDOW_SIZE) - ALIGNMENT, bytes, true)
    }

    /// Maps `bytes`, for reading only, where every address has the high half `window`.
    pub fn allocate_in_window(&mut self, window: u32, bytes: Vec<u8>) -> u64 {
        let start = u64::from(window) << 32;
        let last = start + (WINDOW_SIZE - 1);
        assert!(!HEAP.contains(&start), "windows lie outside the heap");
        let base = (self.end_of_last_in(start..last) + WINDOW_GUARD).next_multiple_of(ALIGNMENT);
        assert!(bytes.len() as u64 <= last - base, "tables and code fit in their window");
        self.insert(base, bytes, false)
    }

    /// Unmaps the allocation that starts at `base`, and gives its bytes.
    pub fn free(&mut self, base: u64) -> Option<Vec<u8>> {
        let index = self.allocations.binary_search_by_key(&base, |each| each.base).ok()?;
        Some(self.allocations.remove(index).bytes)
    }

    /// The `size` bytes at `address`.
    #[inline]
    pub fn bytes(&self, address: u64, size: usize) -> Result<&[u8], Fault> {
        let (index, range) = self.locate(address, size)?;
        Ok(&self.allocations[index].bytes[range])
    }

    /// The `size` bytes at `address`, to write.
    #[inline]
    pub fn bytes_mut(&mut self, address: u64, size: usize) -> Result<&mut [u8], Fault> {
        let (index, range) = self.locate(address, size)?;
        let allocation = &mut self.allocations[index];
        if !allocation.writable {
            return Err(Fault::ReadOnly { address });
        }
        Ok(&mut allocation.bytes[range])
    }

    /// Everything from `address` to the end of its allocation: one look-up for many accesses.
    #[inline]
    pub fn rest(&self, address: u64) -> Result<&[u8], Fault> {
        let (index, range) = self.locate(address, 0)?;
        Ok(&self.allocations[index].bytes[range.start..])
    }

    #[inline]
    pub fn read<const N: usize>(&self, address: u64) -> Result<[u8; N], Fault> {
        let mut value = [0; N];
        value.copy_from_slice(self.bytes(address, N)?);
        Ok(value)
    }

    #[inline]
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.bytes_mut(address, bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }

    /// The allocation that holds the whole access, and where in it.
    #[inline]
    fn locate(&self, address: u64, size: usize) -> Result<(usize, Range<usize>), Fault> {
        let fault = Fault::Unmapped { address, size };
        let after = self.allocations.partition_point(|each| each.base <= address);
        let index = after.checked_sub(1).ok_or(fault)?;
        let allocation = &self.allocations[index];
        if address.checked_add(size as u64).is_none_or(|end| end > allocation.end()) {
            return Err(fault);
        }
        let start = (address - allocation.base) as usize;
        Ok((index, start..start + size))
    }

    fn end_of_last_in(&self, area: Range<u64>) -> u64 {
        let last = self.allocations.iter().rfind(|each| area.contains(&each.base));
        last.map_or(area.start, Allocation::end)
    }

    fn insert(&mut self, base: u64, bytes: Vec<u8>, writable: bool) -> u64 {
        let index = self.allocations.partition_point(|each| each.base < base);
        self.allocations.insert(index, Allocation { base, bytes, writable });
        base
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_was_written() {
        let mut memory = Memory::new();
        let (first, second) = (memory.allocate(vec![1; 8]), memory.allocate(vec![2; 8]));
        memory.write(first + 6, &[7, 8]).unwrap();
        assert_eq!(memory.read(first + 4), Ok([1, 1, 7, 8]));
        assert_eq!(memory.rest(second + 5), Ok(&[2, 2, 2][..]));
    }

    #[test]
    fn an_access_that_overhangs_either_end_faults() {
        let mut memory = Memory::new();
        let base = memory.allocate(vec![0; 8]);
        for address in [0, base - 1, base + 5, u64::MAX - 1] {
            assert_eq!(memory.read::<4>(address), Err(Fault::Unmapped { address, size: 4 }));
        }
    }

    #[test]
    fn no_32_bit_offset_reaches_a_neighbour() {
        let mut memory = Memory::new();
        let (first, second) = (memory.allocate(vec![0; 8]), memory.allocate(vec![0; 8]));
        assert!(second - first > 8 + u64::from(u32::MAX));
    }

    #[test]
    fn a_lost_carry_faults() {
        let mut memory = Memory::new();
        let base = memory.allocate(vec![0; 1024]);
        let without_carry = base >> 32 << 32 | u64::from((base as u32).wrapping_add(512));
        assert!(memory.read::<4>(base + 512).is_ok());
        assert!(memory.read::<4>(without_carry).is_err());
    }

    #[test]
    fn a_window_shares_its_high_half_and_is_read_only() {
        let mut memory = Memory::new();
        let first = memory.allocate_in_window(0xffff_8000, vec![1; 4]);
        memory.allocate(vec![0; 4]);
        let second = memory.allocate_in_window(0xffff_8000, vec![2; 4]);
        assert_eq!((first >> 32, second >> 32), (0xffff_8000, 0xffff_8000));
        assert_eq!(memory.read(second), Ok([2; 4]));
        assert_eq!(memory.write(first, &[0]), Err(Fault::ReadOnly { address: first }));
    }

    #[test]
    fn freed_memory_is_unmapped() {
        let mut memory = Memory::new();
        let base = memory.allocate(vec![3; 2]);
        assert_eq!(memory.free(base), Some(vec![3; 2]));
        assert!(memory.read::<1>(base).is_err());
    }
}
