//! Turns copies that happen at once into instructions that happen in turn.

use realgar_isa::Opcode::*;
use realgar_isa::{Instruction, Operand, Reg};

pub fn copy(to: Reg, from: Operand) -> Instruction {
    Instruction::new(if to.is_vgpr() { v_mov_b32 } else { s_mov_b32 }, &[to], &[from])
}

/// Each copy stays within a bank, and none changes SCC. M0 is free to break a cycle of SGPRs.
pub fn sequence(mut copies: Vec<(Reg, Operand)>, code: &mut Vec<Instruction>) {
    copies.retain(|&(to, from)| from != to.into());
    while let Some(&(to, from)) = copies.first() {
        let before = copies.len();
        let mut index = 0;
        while let Some(&(to, from)) = copies.get(index) {
            if copies.iter().any(|other| other.1 == to.into()) {
                index += 1;
            } else {
                code.push(copy(to, from));
                copies.remove(index);
            }
        }
        if copies.len() < before {
            continue;
        }
        // Only cycles are left. The old value of `to` moves somewhere that is not overwritten.
        let source = from.reg().expect("a constant is in no cycle");
        let refuge = if to.is_vgpr() {
            code.push(Instruction::new(v_swap_b32, &[to, source], &[to.into(), from]));
            copies.remove(0);
            source
        } else {
            code.push(copy(Reg::M0, to.into()));
            Reg::M0
        };
        copies
            .iter_mut()
            .filter(|other| other.1 == to.into())
            .for_each(|other| other.1 = refuge.into());
        copies.retain(|&(to, from)| from != to.into());
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn every_assignment_of_four_registers_comes_out_right() {
        for (name, choice) in [Reg::sgpr, Reg::vgpr]
            .into_iter()
            .flat_map(|name| (0..256).map(move |choice| (name, choice)))
        {
            let copies: Vec<_> =
                (0..4).map(|to| (name(to), name(choice >> (2 * to) & 3).into())).collect();
            let mut code = Vec::new();
            sequence(copies.clone(), &mut code);
            let mut held: HashMap<Reg, Operand> =
                (0..4).map(|at| (name(at), name(at).into())).collect();
            for each in code {
                let values: Vec<Operand> =
                    each.operands().iter().rev().map(|from| held[&from.reg().unwrap()]).collect();
                held.extend(each.definitions().iter().copied().zip(values));
            }
            assert!(copies.iter().all(|(to, from)| held[to] == *from), "{copies:?}");
        }
    }
}
