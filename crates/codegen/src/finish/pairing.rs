//! Pairs vector instructions for dual issue: each looks a little ahead for one that can join it.

use realgar_isa::{Flags, Format, Instruction, Reg, Target, can_pair, is_short};

use super::Item;
use super::registers::Registers;

const WINDOW: usize = 24;

#[derive(Clone, Copy, Default)]
struct Touched {
    reads: Registers,
    writes: Registers,
    is_barrier: bool,
    can_be_paired: bool,
}

impl Touched {
    fn of(instruction: &Instruction, target: Target) -> Self {
        let info = instruction.info();
        Self {
            reads: Registers::of(instruction.reads(target)),
            writes: Registers::of(instruction.writes(target)),
            is_barrier: info.format == Format::Sopp
                || info.has(Flags::WRITES_EXEC)
                || instruction.definitions[0] == Reg::EXEC,
            can_be_paired: instruction.opcode.is_dual_y() && is_short(instruction, target),
        }
    }
}

/// The two as a pair, in whichever order and with whichever operands exchanged.
fn as_pair(a: &Instruction, b: &Instruction, target: Target) -> Option<[Instruction; 2]> {
    if a.definitions[0].number() % 2 == b.definitions[0].number() % 2 {
        return None;
    }
    let (x, y) = if a.opcode.is_dual_x() { (a, b) } else { (b, a) };
    if can_pair(x, y, target) {
        return Some([*x, *y]);
    }
    let turned_x =
        x.swapped().filter(|turned| can_pair(turned, y, target)).map(|turned| [turned, *y]);
    turned_x.or_else(|| {
        y.swapped().filter(|turned| can_pair(x, turned, target)).map(|turned| [*x, turned])
    })
}

pub(super) fn pair(code: &mut [Item], target: Target) {
    let mut touched: Vec<Touched> =
        code.iter().map(|item| Touched::of(&item.instruction, target)).collect();
    let mut index = 0;
    while index < code.len() {
        if let Some((partner, both)) = find_partner(code, &touched, index, target) {
            code[index + 1..=partner].rotate_right(1);
            touched[index + 1..=partner].rotate_right(1);
            code[index] = Item { instruction: both[0], is_paired: true };
            index += 1;
            code[index] = both[1].into();
        }
        index += 1;
    }
}

fn find_partner(
    code: &[Item],
    touched: &[Touched],
    index: usize,
    target: Target,
) -> Option<(usize, [Instruction; 2])> {
    if !touched[index].can_be_paired {
        return None;
    }
    // Both of a pair read before either writes, so the partner may overwrite what the first reads.
    let (mut reads, mut writes) = (Registers::default(), touched[index].writes);
    for (other, own) in touched
        .iter()
        .enumerate()
        .skip(index + 1)
        .take(WINDOW)
        .take_while(|(_, own)| !own.is_barrier)
    {
        let is_free =
            own.can_be_paired && !own.reads.meets(writes) && !own.writes.meets(reads | writes);
        if let Some(both) = is_free
            .then(|| as_pair(&code[index].instruction, &code[other].instruction, target))
            .flatten()
        {
            return Some((other, both));
        }
        reads |= own.reads;
        writes |= own.writes;
    }
    None
}
