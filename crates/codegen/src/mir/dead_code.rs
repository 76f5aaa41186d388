//! Removes what nothing needs, in one backward pass.
//!
//! Selection emits every value, and then folds some into their users, so this is what makes the
//! folding pay. It also drops changes of EXEC, and branches, after which nothing happens.

use realgar_isa::{Class, Feature, Flags, Format, Reg};

use super::{Arg, Inst, Order, Program};

/// What the code from some point on depends on.
#[derive(Clone, Copy, Default)]
struct Needs {
    exec: bool,
    anything: bool,
}

pub fn remove_dead_code(program: &mut Program) {
    let has_null = program.target.has(Feature::NULL_REGISTER);
    let mut is_used = vec![false; program.temp_count];
    let mut needs = vec![Needs { exec: true, anything: true }; program.blocks.len()];
    // A loop's phis are met after the code that feeds them. Those of dead values were never made.
    for (id, block) in program.blocks.iter().enumerate() {
        if block.predecessors[0].last().is_some_and(|&last| last as usize >= id) {
            let incoming = block
                .phis
                .iter()
                .flat_map(|phi| phi.incoming.iter().copied().chain([Arg::Temp(phi.result)]));
            incoming.filter_map(Arg::temp).for_each(|temp| is_used[temp.index()] = true);
        }
    }
    // Allocation may copy VGPRs at the end of a block whose lanes meet others.
    let mut may_copy = vec![false; program.blocks.len()];
    let joins =
        program.blocks.iter().map(|block| &block.predecessors[1]).filter(|from| from.len() > 1);
    joins.flatten().for_each(|&from| may_copy[from as usize] = true);
    for (id, block) in program.blocks.iter_mut().enumerate().rev() {
        let after = block.taken.into_iter().chain(block.next).map(|next| needs[next as usize]);
        let mut now = after.fold(Needs::default(), |a, b| Needs {
            exec: a.exec | b.exec,
            anything: a.anything | b.anything,
        });
        now.exec |= may_copy[id] && now.anything;
        let (mut needs_scc, mut kept) = (false, block.code.len());
        for index in (0..block.code.len()).rev() {
            let inst = block.code[index];
            let args = &mut program.args;
            let names_exec =
                |range| args[range as std::ops::Range<usize>].contains(&Arg::Fixed(Reg::EXEC));
            let writes_exec = inst.opcode.has(Flags::WRITES_EXEC) || names_exec(inst.definitions());
            let reads_exec = inst.opcode.info().flags.intersects(Flags::READS_EXEC | Flags::JUMP)
                || names_exec(inst.operands());
            let has_effect = match inst.order {
                Order::Free | Order::Load(_) => {
                    let is_untracked = |arg: &Arg| matches!(arg, Arg::Fixed(_) | Arg::WholeWave(_));
                    args[inst.definitions()].iter().any(is_untracked)
                }
                _ if writes_exec => now.exec,
                _ => now.anything || !inst.is_branch(),
            };
            let is_read = |arg: &Arg| arg.temp().is_some_and(|temp| is_used[temp.index()]);
            if !(has_effect
                || (needs_scc && inst.opcode.has(Flags::WRITES_SCC))
                || args[inst.definitions()].iter().any(is_read))
            {
                continue;
            }
            if has_null {
                discard_carry(&inst, args, is_read);
            }
            args[inst.operands()]
                .iter()
                .filter_map(|arg| arg.temp())
                .for_each(|temp| is_used[temp.index()] = true);
            needs_scc = inst.opcode.has(Flags::READS_SCC)
                || (needs_scc && !inst.opcode.has(Flags::WRITES_SCC));
            now = Needs { exec: reads_exec || (now.exec && !writes_exec), anything: true };
            kept -= 1;
            block.code[kept] = inst;
        }
        block.code.drain(..kept);
        block.phis.retain(|phi| is_used[phi.result.index()]);
        for temp in block.phis.iter().flat_map(|phi| &phi.incoming).filter_map(|arg| arg.temp()) {
            is_used[temp.index()] = true;
        }
        needs[id] = now;
    }
}

/// A carry that nothing reads needs no register.
fn discard_carry(inst: &Inst, args: &mut [Arg], is_read: impl Fn(&Arg) -> bool) {
    let (info, carry) = (inst.opcode.info(), &mut args[inst.definition(1)]);
    let is_carry = info.definitions.get(1).is_some_and(|slot| slot.class == Class::Sgpr);
    if is_carry && matches!(info.format, Format::Vop2 | Format::Vop3) && !carry.iter().any(is_read)
    {
        carry.fill(Arg::Undefined);
    }
}
