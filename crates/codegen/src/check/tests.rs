//! Each checker accepts a small program, and objects once it has been damaged.

use realgar_isa::Opcode::*;
use realgar_isa::{Modifiers, Reg, Target};

use super::{contents, order, structure};
use crate::allocate::allocate;
use crate::mir::{Arg, Bank, Block, Demand, Liveness, Memory, Order, Program};

/// Loads two dwords, and stores them the other way round, which takes copies.
fn program() -> Program {
    let mut program = Program::new(Target::by_name("gfx1100", 32).unwrap(), 0);
    let temps = [(); 3].map(|()| program.new_temp(Bank::Vector));
    program.arguments.push((temps[0], Reg::vgpr(0)));
    let ([address, a, b], plain) = (temps.map(Arg::Temp), Modifiers::default());
    let mut code = vec![
        program.inst(ds_store_b32, &[], &[&[address], &[address]], plain),
        program.inst(ds_load_b64, &[&[a, b]], &[&[address]], plain),
        program.inst(ds_store_b64, &[], &[&[address], &[b, a]], plain),
    ];
    let (load, store) = (Order::Load(Memory::SHARED), Order::Store(Memory::SHARED));
    code.iter_mut().zip([store, load, store]).for_each(|(inst, order)| inst.order = order);
    program.blocks.push(Block { code, ..Block::default() });
    program
}

fn swapped(first: usize) -> Program {
    let mut program = program();
    program.blocks[0].code.swap(first, first + 1);
    program
}

#[test]
fn a_use_before_its_definition_is_caught() {
    assert_eq!(structure(&program()), Ok(()));
    assert!(structure(&swapped(1)).unwrap_err().contains("not defined yet"));
}

#[test]
fn a_load_that_crosses_a_store_is_caught() {
    assert_eq!(order(&program(), &program()), Ok(()));
    assert!(order(&program(), &swapped(0)).unwrap_err().contains("has crossed"));
}

#[test]
fn a_dropped_copy_is_caught() {
    let program = program();
    let mut allocated = allocate(&program, &Liveness::new(&program), Demand([16, 16]));
    assert_eq!(contents(&program, &program, &allocated), Ok(()));
    let mut copies = allocated.blocks[0].code.iter_mut().filter(|each| each.opcode == v_mov_b32);
    let copy = copies.next_back().unwrap();
    copy.operands[0] = copy.definitions[0].into();
    assert!(contents(&program, &program, &allocated).unwrap_err().contains("does not find"));
}
