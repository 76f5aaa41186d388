//! Code objects: loaded, and run for a while on the emulator.

#![no_main]

use libfuzzer_sys::fuzz_target;
use realgar_device::{BufferRange, Program, Resources};
use realgar_fuzz::survey;
use realgar_memory::Memory;

const STEPS: u64 = 300;
const BUFFER_BYTES: usize = 1024;

fuzz_target!(|input: &[u8]| survey::run(input, target));

fn target(bytes: &[u8]) {
    let Ok(program) = Program::load(bytes) else { return };
    let (mut memory, mut resources) = (Memory::new(), Resources::default());
    for needed in program.needs() {
        let address = memory.allocate(vec![1; BUFFER_BYTES]);
        let buffer = BufferRange { address, size: BUFFER_BYTES as u64 };
        resources.buffers.insert(needed.place, vec![buffer]);
    }
    drop(program.dispatch(&resources, &mut memory, [1; 3], STEPS));
}
