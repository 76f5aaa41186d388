//! Encodes the blocks, and fills in the distances of branches and of the constant data.

use realgar_isa::{Bundle, Instruction, Opcode, Target, encode};

use super::{Block, UNKNOWN_DISTANCE};
use crate::Unsupported;
use crate::statistics::{Counts, Tally};

const CACHE_LINE_WORDS: usize = 16;

struct Assembler {
    target: Target,
    words: Vec<u32>,
    tally: Tally,
    /// The word of each branch, and the block that it goes to.
    branches: Vec<(usize, usize)>,
}

impl Assembler {
    fn add(&mut self, bundle: &Bundle) {
        encode(bundle, self.target, &mut self.words);
        self.tally.add(bundle, self.target);
    }

    fn branch(&mut self, opcode: Opcode, to: usize) {
        self.branches.push((self.words.len(), to));
        self.add(&Instruction::with_immediate(opcode, 0).into());
    }
}

/// Gives the words with their padding, and the size in bytes without it.
pub(super) fn assemble(
    blocks: &[Block],
    target: Target,
) -> Result<(Vec<u32>, usize, Counts), Unsupported> {
    let capacity =
        2 * blocks.iter().map(|block| block.code.len()).sum::<usize>() + 8 * CACHE_LINE_WORDS;
    let mut out = Assembler {
        target,
        words: Vec::with_capacity(capacity),
        tally: Tally::default(),
        branches: Vec::new(),
    };
    let (mut starts, mut program_counters) = (Vec::with_capacity(blocks.len()), Vec::new());
    let only_ends = |id: usize| {
        blocks[id].code.is_empty() && blocks[id].branch.is_none() && blocks[id].next.is_none()
    };
    for (id, block) in blocks.iter().enumerate() {
        starts.push(out.words.len());
        for issue in block.issues() {
            out.add(&Bundle {
                first: issue[0].instruction,
                second: issue.get(1).map(|item| item.instruction),
            });
            program_counters.extend(
                (issue[0].instruction.opcode == Opcode::s_getpc_b64).then_some(out.words.len()),
            );
        }
        block.branch.inspect(|&(opcode, to)| out.branch(opcode, to));
        match block.next {
            Some(next) if next == id + 1 => {}
            Some(next) if !only_ends(next) => out.branch(Opcode::s_branch, next),
            _ => out.add(&Instruction::new(Opcode::s_endpgm, &[], &[]).into()),
        }
    }
    let Assembler { mut words, tally, branches, .. } = out;
    for (at, to) in branches {
        let distance = i16::try_from(starts[to] as isize - (at as isize + 1));
        words[at] |= u32::from(
            distance.map_err(|_| Unsupported("a branch over more than 128 KiB of code"))? as u16,
        );
    }
    let size = words.len();
    encode(&Instruction::new(Opcode::s_code_end, &[], &[]).into(), target, &mut words);
    words.resize(
        (size + target.limits().code_prefetch as usize / 4).next_multiple_of(CACHE_LINE_WORDS),
        words[size],
    );
    for after in program_counters {
        let literal = words[after..]
            .iter()
            .position(|&word| word == UNKNOWN_DISTANCE)
            .expect("the addition follows");
        words[after + literal] = 4 * (words.len() - after) as u32;
    }
    Ok((words, 4 * size, tally.counts))
}
