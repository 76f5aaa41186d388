//! What other compilers' code relies on, and realgar's does not use.

use realgar_isa::Opcode::*;
use realgar_isa::{Counter, Instruction, Modifiers, Operand, Reg};

use crate::harness::{op, run, s, set, v, wait};

#[test]
fn the_workgroups_information_has_the_waves_number_twice() {
    let (info, _) = run(64, &[op(v_mov_b32, &[v(2)], &[s(4)])]).unwrap();
    assert_eq!([info[0], info[64]], [2, 1 << 20 | 1 << 6 | 2]);
}

#[test]
fn a_packed_accumulation_repeats_an_inline_constant() {
    let accumulate = |bits| {
        Instruction::new(v_pk_fmac_f16, &[v(2)], &[Operand::u32(bits), v(3).into(), v(2).into()])
    };
    let times_ones =
        |bits| run(32, &[set(v(2), 0), set(v(3), 0x3c00_3c00), accumulate(bits)]).unwrap().0[0];
    assert_eq!([times_ones(0x4000), times_ones(0x4200)], [0x4000_4000, 0x4200]);
}

#[test]
fn appending_counts_the_active_lanes() {
    let clear = [set(v(3), 0), op(ds_store_b32, &[], &[v(3), v(3)]), op(s_barrier, &[], &[])];
    let append = [op(ds_append, &[v(2)], &[]), wait(Counter::Lds, 0)];
    let (before, _) = run(32, &[&clear[..], &append].concat()).unwrap();
    assert_eq!([before[0], before[31], before[32], before[127]], [0, 0, 32, 96]);
}

#[test]
fn addtid_reaches_the_dword_of_the_lane() {
    let store = op(ds_store_addtid_b32, &[], &[v(0)]).with(Modifiers::from_offset(8));
    let load = op(ds_load_addtid_b32, &[v(2)], &[]);
    let code = [set(Reg::M0, 4), store, set(Reg::M0, 16), load, wait(Counter::Lds, 0)];
    assert_eq!(run(64, &code).unwrap().0[..3], [1, 2, 3]);
}

#[test]
fn work_under_a_load_costs_no_cycles() {
    let (load, work) = (op(global_load_b32, &[v(2)], &[v(1), s(0)]), set(v(3), 0));
    let cycles = |code: &[Instruction]| run(64, code).unwrap().1.cycles;
    let done = wait(Counter::VectorLoad, 0);
    assert_eq!(cycles(&[load, work, done]), cycles(&[load, done]));
    assert_eq!(cycles(&[load, done, work]), cycles(&[load, done]) + 2);
}

#[test]
fn a_wide_scalar_load_to_null_leaves_the_registers_after_it_alone() {
    let load = Instruction::new(s_load_b256, &[Reg::NULL], &[s(0).into(), Operand::Off]);
    assert_eq!(run(32, &[load, wait(Counter::Scalar, 0), set(v(2), 7)]).unwrap().0[..32], [7; 32]);
}
