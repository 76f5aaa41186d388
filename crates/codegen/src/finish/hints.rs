//! Hints that change only speed: clauses of loads, and delays that let other waves issue.

use realgar_isa::{
    AluDelay, Delay, Feature, Flags, Format, Hazard, Instruction, Opcode, Reg, Target,
};

use super::registers::{self, Scalars};
use super::{Block, Item, Queue, flow, hazards};

/// Far smaller than an instruction, as there can be one for every other item.
struct Hint {
    before: usize,
    opcode: Opcode,
    immediate: u16,
}

pub(super) fn add(block: &mut Block, target: Target) {
    let mut hints = Vec::new();
    if target.has(Feature::DELAY_HINTS) {
        delays(block, target, &mut hints);
    }
    if target.has(Feature::CLAUSES) {
        clauses(&block.code, target, &mut hints);
    }
    hints.sort_by_key(|hint| hint.before);
    flow::insert(&mut block.code, &hints, |hint| {
        (hint.before, Instruction::with_immediate(hint.opcode, hint.immediate))
    });
}

/// Loads of one kind in a row issue together, so that they meet in the cache.
fn clauses(code: &[Item], target: Target, hints: &mut Vec<Hint>) {
    let kind = |Item { instruction, .. }: &Item| {
        let info = instruction.info();
        let can_join = info.has(Flags::LOAD)
            && info.format != Format::Ds
            && !(target.has(Hazard::ADDRESS_LIST_NEIGHBOURS) && hazards::listed(instruction) > 0);
        let format = if info.format == Format::Mtbuf { Format::Mubuf } else { info.format };
        can_join.then(|| (format, Queue::of(instruction)))
    };
    let mut index = 0;
    for run in code
        .chunk_by(|a, b| kind(a).is_some() && kind(a) == kind(b))
        .flat_map(|run| run.chunks(target.limits().clause_length as usize))
    {
        if run.len() > 1 {
            let immediate = run.len() as u16 - 1;
            hints.push(Hint { before: index, opcode: Opcode::s_clause, immediate });
        }
        index += run.len();
    }
}

/// The results of the last few instructions of one unit, the latest first.
#[derive(Default)]
struct InFlight<const N: usize>(smallvec::SmallVec<[[(usize, usize); 2]; N]>);

impl<const N: usize> InFlight<N> {
    fn push(&mut self, results: [(usize, usize); 2]) {
        self.0.truncate(N - 1);
        self.0.insert(0, results);
    }

    /// How far back the latest result is that `reads` needs. That and all earlier ones are then
    /// done.
    fn wait_for(&mut self, reads: &[(Reg, u32)]) -> Option<u8> {
        let is_read = |&(start, end): &(usize, usize)| {
            reads
                .iter()
                .any(|&(reg, dwords)| reg.index() < end && start < reg.index() + dwords as usize)
        };
        let back = self.0.iter().position(|results| results.iter().any(is_read))?;
        self.0.truncate(back);
        Some(back as u8 + 1)
    }
}

/// The results of the last few instructions, the latest first, if they are scalar floats.
#[derive(Default)]
struct ScalarFloats([Scalars; Delay::MAX_SALU as usize]);

impl ScalarFloats {
    /// Follows an instruction, and gives the cycles that it must be held back for.
    fn issue(&mut self, instruction: &Instruction, target: Target) -> Option<u8> {
        let (info, mut cycles) = (instruction.info(), None);
        if self.0 != Self::default().0 {
            let read = registers::scalar_reads(instruction, target);
            if let Some(back) = self.0.iter().position(|results| results & read != 0) {
                self.0[back..].fill(0);
                cycles = Some(Delay::MAX_SALU - back as u8);
            }
            self.0.rotate_right(1);
            self.0[0] = 0;
        }
        let mut slots = info.operands.iter().chain(info.definitions);
        if info.format.is_salu() && slots.any(|slot| slot.ty.is_float()) {
            self.0[0] = registers::scalar_writes(instruction, target);
        }
        cycles
    }
}

fn delays(block: &Block, target: Target, hints: &mut Vec<Hint>) {
    let mut valu = InFlight::<{ Delay::MAX_VALU as usize }>::default();
    let mut trans = InFlight::<{ Delay::MAX_TRANS as usize }>::default();
    let (mut floats, has_floats) = (ScalarFloats::default(), target.has(Feature::SCALAR_FLOATS));
    // The last hint, if it has room for another, and the instruction that it stands before.
    let mut open: Option<(AluDelay, usize)> = None;
    let mut index = 0;
    for (count, issue) in block.issues().enumerate() {
        let (info, at) = (issue[0].instruction.info(), index);
        index += issue.len();
        let is_vector = info.format.is_valu();
        // A scalar instruction can need a scalar float, or a transcendental result in an SGPR.
        if !(is_vector || (has_floats && info.format.is_salu())) {
            if info.format.is_memory() || info.format == Format::Sopp {
                (valu, trans, floats) = Default::default();
            }
            continue;
        }
        let reads: smallvec::SmallVec<[_; 8]> =
            issue.iter().flat_map(|item| item.instruction.reads(target)).collect();
        let needed = [
            trans.wait_for(&reads).map(Delay::Trans),
            is_vector.then(|| valu.wait_for(&reads)).flatten().map(Delay::Valu),
            has_floats
                .then(|| floats.issue(&issue[0].instruction, target))
                .flatten()
                .map(Delay::Salu),
        ];
        // A hint has room for two.
        for delay in needed.into_iter().flatten().take(2) {
            match (open.take(), hints.last_mut()) {
                (Some((earlier, since)), Some(last))
                    if count - since <= AluDelay::MAX_SKIP.into() =>
                {
                    let skip = (count - since) as u8;
                    last.immediate = AluDelay { skip, second: delay, ..earlier }.pack();
                }
                _ => {
                    let new = AluDelay { first: delay, ..AluDelay::default() };
                    hints.push(Hint {
                        before: at,
                        opcode: Opcode::s_delay_alu,
                        immediate: new.pack(),
                    });
                    open = Some((new, count));
                }
            }
        }
        if !is_vector {
            continue;
        }
        let mut writes = issue.iter().flat_map(|item| item.instruction.writes(target));
        let results = [(); 2].map(|()| {
            writes
                .next()
                .map_or((0, 0), |(reg, dwords)| (reg.index(), reg.index() + dwords as usize))
        });
        if info.has(Flags::TRANS) { trans.push(results) } else { valu.push(results) }
    }
}
