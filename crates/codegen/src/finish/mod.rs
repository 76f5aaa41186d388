//! From code with registers to words that are safe to run.

mod assemble;
mod branches;
mod flow;
mod hazards;
mod hints;
mod m0;
mod pairing;
mod peephole;
mod registers;
mod scratch;
mod waits;

use realgar_ir::Shader;
use realgar_ir::abi::RegisterFile;
use realgar_isa::{Bundle, Feature, Flags, Format, Instruction, Opcode, Target, Usage};

pub use self::scratch::free_sgprs;
pub(crate) use self::waits::Queue;
use crate::allocate::Allocated;
use crate::check::{self, Fault};
use crate::mir::{Bank, Demand};
use crate::notes::Issue;
use crate::{Binary, Options, Statistics};

/// Stands for the distance from `s_getpc_b64` to the constant data. It must need a literal.
pub const UNKNOWN_DISTANCE: u32 = 0x7fff_fff0;

/// An instruction, and whether the next one issues with it.
#[derive(Clone, Copy)]
struct Item {
    instruction: Instruction,
    is_paired: bool,
}

impl From<Instruction> for Item {
    fn from(instruction: Instruction) -> Self {
        Self { instruction, is_paired: false }
    }
}

fn bundle(issue: &[Item]) -> Bundle {
    Bundle { first: issue[0].instruction, second: issue.get(1).map(|item| item.instruction) }
}

struct Block {
    code: Vec<Item>,
    branch: Option<(Opcode, usize)>,
    next: Option<usize>,
    /// Whether `next` is not the block that follows.
    jumps: bool,
}

impl Block {
    /// Its instructions, alone or in pairs.
    fn issues(&self) -> impl Iterator<Item = &[Item]> {
        self.code.chunk_by(|first, _| first.is_paired)
    }

    /// The branch that the wave meets, whichever way it leaves.
    fn first_branch(&self) -> Option<Opcode> {
        self.branch.map(|branch| branch.0).or(self.jumps.then_some(Opcode::s_branch))
    }
}

/// The kinds of instruction that the code has, so that passes with nothing to do can be skipped.
#[derive(Clone, Copy)]
struct Contents {
    flags: Flags,
    formats: u32,
}

impl Contents {
    fn of(blocks: &[Block]) -> Self {
        let mut contents = Self { flags: Flags::empty(), formats: 0 };
        for item in blocks.iter().flat_map(|block| &block.code) {
            contents.flags |= item.instruction.info().flags;
            contents.formats |= 1 << item.instruction.info().format as u32;
        }
        contents
    }

    /// Shaders that jump to others are jumped to, and so do not start in a fresh wave.
    fn is_jumped_to(self) -> bool {
        self.flags.contains(Flags::JUMP)
    }

    fn has(self, format: Format) -> bool {
        self.formats >> format as u32 & 1 != 0
    }
}

pub fn finish(
    allocated: Allocated,
    shader: &Shader,
    float_mode: u8,
    spilled: Demand,
    options: Options,
    trace: Option<&mut Vec<Issue>>,
) -> Result<Binary, Fault> {
    let Allocated { target, mut blocks, scratch_size, shared_vgprs, copies, .. } = allocated;
    if scratch_size > 0 && !target.has(Feature::ARCHITECTED_SCRATCH) {
        scratch::set_up(&mut blocks, &shader.interface, target);
    }
    branches::simplify(&mut blocks, target);
    let shorten = |(id, block): (usize, crate::allocate::Block)| Block {
        code: peephole::run(&block.code, target),
        branch: block.branch,
        next: block.next,
        jumps: block.next.is_some_and(|next| next != id + 1),
    };
    let mut blocks: Vec<Block> = blocks.into_iter().enumerate().map(shorten).collect();
    secure(&mut blocks, target, options.optimize);
    if options.self_check {
        // Encoding would cut short what does not fit, and so hide it.
        blocks
            .iter()
            .flat_map(Block::issues)
            .try_for_each(|issue| check::legality(&bundle(issue), target.limits().vgprs, target))?;
    }
    let (words, size, mut counts) = assemble::assemble(&blocks, target, trace);

    counts.sgprs = counts.sgprs.max(shader.interface.registers(RegisterFile::Scalar));
    counts.vgprs = counts.vgprs.max(shader.interface.registers(RegisterFile::Vector)).max(1);
    if !shared_vgprs.is_empty() {
        counts.vgprs = shared_vgprs.start;
    }
    let shared_vgprs = shared_vgprs.len() as u32;
    let usage = Usage {
        sgprs: counts.sgprs + target.extra_sgprs(scratch_size > 0),
        vgprs: counts.vgprs + shared_vgprs / 2,
        lds: shader.interface.shared_size,
        workgroup_size: shader.invocations(),
    };
    let [spilled_sgprs, spilled_vgprs] = Bank::BOTH.map(|bank| spilled[bank] as u32);
    let statistics = Statistics {
        counts,
        spilled_sgprs,
        spilled_vgprs,
        scratch: scratch_size,
        copies,
        usage,
        occupancy: target.occupancy(usage),
    };
    Ok(Binary { words, size, float_mode, shared_vgprs, statistics, notes: Default::default() })
}

/// Adds what the hardware needs between the instructions, and what helps it.
fn secure(blocks: &mut [Block], target: Target, optimize: bool) {
    let contents = Contents::of(blocks);
    m0::set(blocks, contents, target);
    waits::insert(blocks, contents, target);
    if optimize && target.has(Feature::DUAL_ISSUE) {
        blocks.iter_mut().for_each(|block| pairing::pair(&mut block.code, target));
    }
    hazards::cure(blocks, contents, target);
    if optimize {
        blocks.iter_mut().for_each(|block| hints::add(block, target));
    }
}

#[cfg(test)]
mod tests;
