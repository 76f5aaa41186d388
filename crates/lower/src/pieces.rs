//! The sizes and offsets that the GPU's loads and stores can have.

use realgar_ir::{Access, Builder, MemoryAccess, Op, Type, Value};
use realgar_isa::{Feature, Opcode, Target};
use realgar_opt::memory::Pieces;

use crate::bindings::IMAGE_DESCRIPTOR;

const VECTOR_DWORDS: u32 = 4;
const SCALAR_DWORDS: u32 = 16;

pub struct TargetPieces(pub Target);

impl Pieces for TargetPieces {
    fn first(&self, op: Op, memory: MemoryAccess, size: u32) -> (Type, u32) {
        let is_device =
            matches!(op, Op::load_buffer | Op::store_buffer | Op::load_global | Op::store_global);
        // Bounds are checked a dword at a time, which is exact only for aligned ones.
        let takes_any_address = is_device
            && self.0.has(Feature::UNALIGNED_ACCESS)
            && !memory.access.contains(Access::ROBUST);
        let alignment = if takes_any_address { 4 } else { memory.alignment.bytes() };
        let dwords = match op {
            _ if alignment.min(size) < 2 => return (Type::B8, 1),
            _ if alignment.min(size) < 4 => return (Type::B16, 1),
            // The lanes are interleaved a dword at a time.
            Op::load_scratch | Op::store_scratch if !self.0.has(Opcode::scratch_load_b32) => 1,
            // Two addresses in one instruction make up for half the alignment.
            Op::load_shared | Op::store_shared
                if alignment >= 16 || (alignment == 8 && size >= 16) =>
            {
                VECTOR_DWORDS
            }
            Op::load_shared | Op::store_shared => 2,
            // A table of descriptors is cut between its images.
            Op::load_global
                if memory.access.contains(Access::UNCHANGING | Access::SPECULATABLE) =>
            {
                SCALAR_DWORDS - memory.alignment.remainder() % IMAGE_DESCRIPTOR / 4
            }
            // If it turns out not to be uniform, selection cuts it further.
            _ if memory.access.contains(Access::UNCHANGING) => SCALAR_DWORDS,
            _ => VECTOR_DWORDS,
        };
        (Type::B32, dwords.min(size / 4))
    }

    fn fit_offset(
        &self,
        b: &mut Builder,
        op: Op,
        address: &mut [Value],
        memory: &mut MemoryAccess,
    ) {
        use Op::*;
        let (limits, last) = (self.0.limits(), address.len() - 1);
        let is_global = matches!(op, load_global | store_global | global_atomic);
        let is_scalar =
            memory.access.contains(Access::UNCHANGING) && b.constant(address[last]).is_some();
        let limit = match op {
            load_shared | store_shared | shared_atomic => limits.lds_offset.end,
            _ if is_scalar && memory.alignment.bytes() >= 4 => limits.scalar_buffer_offset.end,
            load_buffer | store_buffer | buffer_atomic => limits.buffer_offset.end,
            load_scratch | store_scratch => self.0.offset_range(Opcode::scratch_load_b32).end,
            _ => limits.global_offset.end,
        };
        // Neighbours share the part that is moved, but no address is made negative for their sake.
        let kept = if (memory.offset as i32) < 0 { 0 } else { memory.offset % limit as u32 };
        let at = if is_global { 0 } else { last };
        address[at] = b.with_constant(iadd, address[at], (memory.offset - kept).into());
        memory.offset = kept;
    }
}
