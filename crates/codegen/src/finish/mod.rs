//! From code with registers to words that are safe to run.

mod assemble;
mod branches;
mod flow;
mod hazards;
mod hints;
mod pairing;
mod parameters;
mod peephole;
mod waits;

use realgar_ir::abi::RegisterFile;
use realgar_ir::{Shader, Stage};
use realgar_isa::{Feature, Instruction, Opcode, Usage};

use crate::allocate::Allocated;
use crate::mir::{Bank, Demand};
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

struct Block {
    code: Vec<Item>,
    branch: Option<(Opcode, usize)>,
    next: Option<usize>,
}

impl Block {
    /// Its instructions, alone or in pairs.
    fn issues(&self) -> impl Iterator<Item = &[Item]> {
        self.code.chunk_by(|first, _| first.is_paired)
    }
}

pub fn finish(allocated: Allocated, shader: &Shader, spilled: Demand, options: Options) -> Binary {
    let Allocated { target, mut blocks, scratch_size, copies } = allocated;
    branches::simplify(&mut blocks, target);
    let shorten = |block: crate::allocate::Block| Block {
        code: peephole::run(&block.code, target),
        branch: block.branch,
        next: block.next,
    };
    let mut blocks: Vec<Block> = blocks.into_iter().map(shorten).collect();
    waits::insert(&mut blocks, target);
    if options.optimize && target.has(Feature::DUAL_ISSUE) {
        blocks.iter_mut().for_each(|block| pairing::pair(&mut block.code, target));
    }
    if shader.stage == Stage::Fragment {
        parameters::secure(&mut blocks, target);
    }
    hazards::cure(&mut blocks, target);
    if options.optimize {
        blocks.iter_mut().for_each(|block| hints::add(block, target));
    }
    let (words, size, mut counts) = assemble::assemble(&blocks, target);

    counts.sgprs = counts.sgprs.max(shader.interface.registers(RegisterFile::Scalar));
    counts.vgprs = counts.vgprs.max(shader.interface.registers(RegisterFile::Vector)).max(1);
    let usage = Usage {
        sgprs: counts.sgprs + target.extra_sgprs(scratch_size > 0),
        vgprs: counts.vgprs,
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
        occupancy: target.occupancy(usage),
    };
    Binary {
        words,
        size,
        float_mode: crate::float_mode(shader.float_modes),
        shared_vgprs: 0,
        statistics,
    }
}
