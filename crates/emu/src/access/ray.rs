//! Tests each lane's ray against a node.

use realgar_isa::{BvhDescriptor, Instruction};
use realgar_memory::Memory;
use realgar_memory::bvh::{Ray, TYPE_MASK};

use crate::bits::{ones, signed_field};
use crate::wave::Wave;
use crate::{Result, Stop};

const ADDRESS_BITS: u32 = 48;

pub fn intersect(instruction: &Instruction, wave: &mut Wave, memory: &Memory) -> Result {
    let [address, descriptor, ..] = instruction.operands;
    let descriptor = BvhDescriptor::unpack(wave.descriptor(descriptor))
        .filter(|found| found.sorts_boxes && found.gives_weights)
        .ok_or(Stop::Illegal("a ray's descriptor asks for what the emulator lacks"))?;
    for lane in ones(wave.exec()) {
        let dword = |at: usize| wave.lane(address.dword(at as u32).expect("it is in VGPRs"), lane);
        let (pointer, ty) = (u64::from(dword(1)) << 32 | u64::from(dword(0)), dword(0) & TYPE_MASK);
        let node = pointer >> TYPE_MASK.count_ones();
        if node > descriptor.last_node {
            return Err(Stop::Illegal("a node is beyond its descriptor"));
        }
        let place = signed_field((descriptor.base + 64 * node) as i64, 0, ADDRESS_BITS) as u64;
        let ray = Ray::from_dwords(std::array::from_fn(|at| dword(2 + at)));
        let found = ray.intersect(memory, place, ty)?.ok_or(Stop::Unsupported)?;
        for (at, bits) in (0..).zip(found) {
            *wave.lane_mut(instruction.definitions[0].offset(at), lane) = bits;
        }
    }
    Ok(())
}
