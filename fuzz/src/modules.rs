//! Mutates SPIR-V word by word. Instructions stay whole, so that the reader gets to their meaning.

use fastrand::Rng;

const HEADER: usize = 5;
const MAGIC: u32 = 0x0723_0203;

/// The opcodes that a module has little to learn from: debug text, and line numbers.
const DULL: [u32; 7] = [2, 3, 4, 5, 6, 7, 8];
/// Where opcodes lie densely: the core, then subgroups, then rays.
const OPCODES: [std::ops::Range<u32>; 4] = [0..404, 109..206, 333..367, 4416..4480];
const EDGES: [u32; 12] =
    [0, 1, 8, 16, 31, 32, 64, 255, 1 << 16, i32::MAX as u32, 1 << 31, u32::MAX];

/// An opcode and its operands.
type Instruction = Vec<u32>;

pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let rng = &mut Rng::with_seed(seed.into());
    let words: Vec<u32> =
        data[..size].as_chunks().0.iter().map(|&w| u32::from_le_bytes(w)).collect();
    let Some(mut code) = split(&words).filter(|_| rng.u8(..16) != 0) else {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    };
    let mut words = words[..HEADER].to_vec();
    match rng.u8(..32) {
        0 => words[crate::choice::IN_MODULE / 4] = rng.u32(..),
        _ => change(&mut code, words[3].max(1), rng),
    }
    for instruction in code {
        words.push(instruction[0] | (instruction.len() as u32) << 16);
        words.extend(&instruction[1..]);
    }
    let order = if rng.u8(..) == 0 { u32::to_be_bytes } else { u32::to_le_bytes };
    let bytes: Vec<u8> = words.into_iter().flat_map(order).take(max_size).collect();
    data[..bytes.len()].copy_from_slice(&bytes);
    bytes.len()
}

fn split(words: &[u32]) -> Option<Vec<Instruction>> {
    let (mut rest, mut code) = (words.get(HEADER..).filter(|_| words[0] == MAGIC)?, Vec::new());
    while let Some(first) = rest.first() {
        let mut instruction = rest.split_off(..(first >> 16).max(1) as usize)?.to_vec();
        instruction[0] &= 0xffff;
        code.extend((!DULL.contains(&instruction[0])).then_some(instruction));
    }
    (!code.is_empty()).then_some(code)
}

fn change(code: &mut Vec<Instruction>, bound: u32, rng: &mut Rng) {
    let (at, other) = (rng.usize(..code.len()), rng.usize(..code.len()));
    let near = (at + rng.usize(..16)).saturating_sub(8).min(code.len() - 1);
    let (opcode, length) = (code[at][0], code[at].len());
    match rng.u8(..20) {
        0 => drop(code.remove(at)),
        1 => code.insert(near, code[other].clone()),
        2 => code.swap(at, near),
        3 => code[at].truncate(rng.usize(1..=length)),
        4 => code[at].push(rng.u32(..bound)),
        5 => code[at][0] = rng.u32(OPCODES[rng.clone().usize(..OPCODES.len())].clone()),
        6 => code[at][0] = code[other][0],
        7 => code[at][0] = (opcode + rng.u32(..9)).saturating_sub(4) & 0xffff,
        _ if length > 1 => {
            let operand = rng.usize(1..length);
            let old = code[at][operand];
            let alike = code.iter().filter(|each| each[0] == opcode);
            let alike: Vec<u32> = alike.filter_map(|each| each.get(operand).copied()).collect();
            code[at][operand] = match rng.u8(..10) {
                0 => EDGES[rng.usize(..EDGES.len())],
                1 => old ^ 1 << rng.u8(..32),
                2 => old.wrapping_add_signed(rng.i32(-4..=4)),
                3 => rng.u32(..bound),
                4 => rng.u32(..64),
                5 | 6 => code[near][rng.usize(..code[near].len())],
                _ => alike[rng.usize(..alike.len())],
            };
        }
        _ => code[at][0] = code[near][0],
    }
}
