//! Removes the branches and the changes of EXEC that turn out to have nothing to skip, and has each
//! trip of a loop take one branch.

use realgar_isa::Opcode::{self, *};
use realgar_isa::{Flags, Format, Instruction, Reg, Target};

use crate::allocate::Block;
use crate::mir::Role;

/// The most cycles that are spent with no lanes, to save a branch.
const SHORT: u32 = 12;
/// The most instructions in the test of a loop that is repeated at its bottom.
const SHORT_TEST: usize = 2;

pub fn simplify(blocks: &mut Vec<Block>, target: Target) {
    split_edges(blocks);
    for id in 0..blocks.len() {
        match blocks[id].role {
            Role::Guard { saves } => drop(bare_guard(blocks, id, saves, target)),
            Role::Flip if is_bare_flip(blocks, id) => {
                blocks[id] = Block { next: blocks[id].next, ..Block::default() }
            }
            _ => {}
        }
    }
    thread(blocks);
    for id in (0..blocks.len()).rev() {
        if skips_little(blocks, id) {
            blocks[id].branch = None;
        }
    }
    compact(blocks);
    (0..blocks.len()).for_each(|id| rotate(blocks, id));
}

/// The branch that is taken when this one is not.
fn opposite(branch: Opcode) -> Opcode {
    match branch {
        s_cbranch_scc0 => s_cbranch_scc1,
        s_cbranch_scc1 => s_cbranch_scc0,
        s_cbranch_execz => s_cbranch_execnz,
        s_cbranch_execnz => s_cbranch_execz,
        _ => unreachable!("selection branches only on SCC and EXEC"),
    }
}

/// Gives the copies on a taken branch a block of their own, after the branch.
fn split_edges(blocks: &mut Vec<Block>) {
    let mut new_ids = vec![0];
    for block in blocks.iter() {
        new_ids.push(new_ids[new_ids.len() - 1] + 1 + usize::from(!block.on_branch.is_empty()));
    }
    let all = Vec::with_capacity(new_ids[blocks.len()]);
    for mut block in std::mem::replace(blocks, all) {
        let code = std::mem::take(&mut block.on_branch);
        let branch = block.branch.map(|(opcode, to)| (opcode, new_ids[to]));
        let next = block.next.map(|to| new_ids[to]);
        match branch.zip(next).filter(|_| !code.is_empty()) {
            Some(((opcode, taken), next)) => {
                let (branch, next) = (Some((opposite(opcode), next)), Some(blocks.len() + 1));
                blocks.push(Block { branch, next, role: Role::Plain, ..block });
                blocks.push(Block { code, next: Some(taken), ..Block::default() });
            }
            None => {
                blocks.push(Block { branch, next, ..block });
                blocks.extend((!code.is_empty()).then(Block::default));
            }
        }
    }
}

fn is_empty(block: &Block) -> bool {
    block.code.is_empty() && block.branch.is_none()
}

/// Where lanes leave with nothing to do on the way, they are just switched off.
fn bare_guard(blocks: &mut [Block], id: usize, saves: bool, target: Target) -> Option<()> {
    let [header, body, after] = blocks.get_mut(id..id + 3)? else { return None };
    let (last, first) = (*header.code.last()?, *after.code.first()?);
    let restores = first.definitions[0] == Reg::EXEC && first.operands[1] == Reg::EXEC.into();
    if !is_empty(body) || body.next != Some(id + 2) || !restores {
        return None;
    }
    let for_masks = |opcode: Opcode| opcode.for_masks(target);
    let others = match last.opcode {
        opcode if opcode.format() == Format::Vopc => {
            Instruction { opcode: opcode.inverse()?, ..last }
        }
        opcode => {
            let (_, opposite) =
                [(s_and_saveexec_b32, s_and_not1_b32), (s_and_not0_saveexec_b32, s_and_b32)]
                    .into_iter()
                    .find(|pair| for_masks(pair.0) == opcode)?;
            Instruction::new(
                for_masks(opposite),
                &[Reg::EXEC],
                &[Reg::EXEC.into(), last.operands[0]],
            )
        }
    };
    header.code.pop();
    let is_save = |each: &Instruction| {
        each.opcode == for_masks(s_mov_b32)
            && each.operands[0] == Reg::EXEC.into()
            && first.operands[0] == each.definitions[0].into()
    };
    if let Some(at) = header
        .code
        .iter()
        .rposition(is_save)
        .filter(|_| saves && last.opcode.format() == Format::Vopc)
    {
        header.code.remove(at);
    }
    header.code.push(others.tagged_as(&last));
    header.branch = None;
    after.code.remove(0);
    Some(())
}

fn is_bare_flip(blocks: &[Block], id: usize) -> bool {
    let (flip, arm) = (&blocks[id], &blocks[id + 1]);
    let is_only_a_flip = matches!(flip.code[..], [only] if only.definitions[0] == Reg::EXEC);
    is_only_a_flip && is_empty(arm) && flip.branch.is_none_or(|(_, to)| Some(to) == arm.next)
}

/// Sends each edge past the empty blocks that it leads to.
fn thread(blocks: &mut [Block]) {
    let mut leads_to: Vec<usize> = (0..blocks.len()).collect();
    for id in (0..blocks.len()).rev() {
        let resolve = |to: usize| if to > id { leads_to[to] } else { to };
        let block = &mut blocks[id];
        block.next = block.next.map(resolve);
        block.branch = block
            .branch
            .map(|(opcode, to)| (opcode, resolve(to)))
            .filter(|&(_, to)| Some(to) != block.next);
        leads_to[id] = block.next.filter(|_| is_empty(block)).unwrap_or(id);
    }
}

/// Whether a block's branch only skips what is cheap, and harmless, with no lanes.
fn skips_little(blocks: &[Block], id: usize) -> bool {
    let Some((s_cbranch_execz, end)) = blocks[id].branch else { return false };
    let cost = |instruction: &Instruction| match instruction.info().format {
        Format::Smem | Format::Sopp | Format::Exp => SHORT + 1,
        _ if instruction.info().flags.intersects(Flags::IGNORES_EXEC | Flags::WRITES_EXEC)
            || instruction.definitions[0] == Reg::EXEC =>
        {
            SHORT + 1
        }
        format if format.is_memory() => 3,
        _ => instruction.opcode.issue_cycles(),
    };
    let (mut at, mut total) = (id, 0);
    while let Some(next) = blocks[at].next.filter(|&next| next > at && next <= end) {
        if next == end {
            return true;
        }
        total += blocks[next].code.iter().take(SHORT as usize + 1).map(cost).sum::<u32>();
        if total > SHORT || blocks[next].branch.is_some() {
            break;
        }
        at = next;
    }
    false
}

/// Drops the blocks that nothing reaches, joins those that always run in turn, and turns each
/// branch so that the wave falls through where it can.
fn compact(blocks: &mut Vec<Block>) {
    let mut entries = vec![0; blocks.len()];
    entries[0] = 1;
    for (id, block) in blocks.iter().enumerate() {
        if entries[id] > 0 {
            block
                .branch
                .map(|branch| branch.1)
                .into_iter()
                .chain(block.next)
                .for_each(|to| entries[to] += 1);
        }
    }
    let (mut kept, mut new_ids) = (Vec::<Block>::new(), vec![0; blocks.len()]);
    for (id, mut block) in blocks.drain(..).enumerate().filter(|&(id, _)| entries[id] > 0) {
        match kept.last_mut() {
            Some(last) if last.next == Some(id) && last.branch.is_none() && entries[id] == 1 => {
                last.code.append(&mut block.code);
                (last.branch, last.next) = (block.branch, block.next);
            }
            _ => {
                new_ids[id] = kept.len();
                kept.push(block);
            }
        }
    }
    for (id, block) in kept.iter_mut().enumerate() {
        block.next = block.next.map(|to| new_ids[to]);
        block.branch = block.branch.map(|(opcode, to)| (opcode, new_ids[to]));
        if let (Some((opcode, taken)), Some(next)) = (block.branch, block.next)
            && taken == id + 1
        {
            (block.branch, block.next) = (Some((opposite(opcode), next)), Some(taken));
        }
    }
    *blocks = kept;
}

/// Where a block ends by jumping back to a short test, it makes that test itself.
fn rotate(blocks: &mut [Block], id: usize) {
    let Block { branch: None, next: Some(header), .. } = blocks[id] else { return };
    let Block { branch: Some((leaves, exit)), next: Some(body), ref code, .. } = blocks[header]
    else {
        return;
    };
    if header < body && body <= id && exit == id + 1 && code.len() <= SHORT_TEST {
        let test = code.clone();
        blocks[id].code.extend(test);
        (blocks[id].branch, blocks[id].next) = (Some((opposite(leaves), body)), Some(exit));
    }
}
