//! Each wait and each cure is added where it is needed, and not where it is not.

use realgar_isa::Opcode::{self, *};
use realgar_isa::{
    Bundle, Control, Counter, DepCounters, Dpp, DppPattern, ImageKind, ImageShape, Instruction,
    Modifiers, Operand, Reg, Target, VgprList, WaitCounts,
};

use super::{Block, Item, assemble, secure};

fn v(number: u32) -> Reg {
    Reg::vgpr(number)
}

fn s(number: u32) -> Reg {
    Reg::sgpr(number)
}

fn op(opcode: Opcode, definitions: &[Reg], operands: &[Reg]) -> Instruction {
    let operands: Vec<Operand> = operands.iter().map(|&reg| reg.into()).collect();
    Instruction::new(opcode, definitions, &operands)
}

fn copy(to: Reg, from: Reg) -> Instruction {
    op(if to.is_vgpr() { v_mov_b32 } else { s_mov_b32 }, &[to], &[from])
}

/// A buffer access whose descriptor is in `s[4:7]`.
fn buffer(opcode: Opcode, data: Reg) -> Instruction {
    let all = [data.into(), Operand::Off, s(4).into(), Operand::u32(0)];
    match opcode.info().definitions {
        [] => Instruction::new(opcode, &[], &all),
        _ => Instruction::new(opcode, &[data], &all[1..]),
    }
}

fn load(to: Reg) -> Instruction {
    buffer(buffer_load_b32, to)
}

fn lds_load(to: Reg) -> Instruction {
    op(ds_load_b32, &[to], &[v(40)])
}

fn sample(opcode: Opcode, address: Operand) -> Instruction {
    let shape = ImageShape { kind: ImageKind::D2, components: 1 };
    Instruction::new(opcode, &[v(0)], &[address, s(8).into(), s(16).into()])
        .with(Modifiers::from_immediate(shape.pack()))
}

fn nop(wait_states: u16) -> Instruction {
    Instruction::with_immediate(s_nop, wait_states - 1)
}

fn dependency_wait(counters: DepCounters) -> Instruction {
    Instruction::with_immediate(s_waitcnt_depctr, counters.pack())
}

fn target(gpu: &str) -> Target {
    Target::by_name(gpu, 32).or(Target::by_name(gpu, 64)).unwrap()
}

/// Each but the last ends with a branch to the last.
fn blocks(codes: &[&[Instruction]]) -> Vec<Block> {
    let block = |(id, code): (usize, &&[Instruction])| {
        let next = Some(id + 1).filter(|&next| next < codes.len());
        let branch = next.map(|_| (s_cbranch_scc0, codes.len() - 1));
        Block { code: code.iter().map(|&each| each.into()).collect(), branch, next, jumps: false }
    };
    codes.iter().enumerate().map(block).collect()
}

fn secured(gpu: &str, codes: &[&[Instruction]]) -> Vec<Instruction> {
    let mut blocks = blocks(codes);
    secure(&mut blocks, target(gpu), false);
    blocks.iter().flat_map(|block| &block.code).map(|item: &Item| item.instruction).collect()
}

/// Asserts that `cures` go before the last instruction, and that nothing else changes.
#[track_caller]
fn needs_across(gpu: &str, codes: &[&[Instruction]], cures: &[Instruction]) {
    let text = |code: &[Instruction]| -> Vec<String> {
        code.iter().map(|&each| Bundle::from(each).text(target(gpu), None).to_string()).collect()
    };
    let mut expected = codes.concat();
    let last = expected.len() - 1;
    expected.splice(last..last, cures.iter().copied());
    assert_eq!(text(&secured(gpu, codes)), text(&expected));
}

#[track_caller]
fn needs(gpu: &str, code: &[Instruction], cures: &[Instruction]) {
    needs_across(gpu, &[code], cures);
}

#[track_caller]
fn waits(gpu: &str, code: &[Instruction], counts: &[(Counter, u8)]) {
    let wait = counts.iter().fold(WaitCounts::NONE, |wait, &(counter, n)| wait.with(counter, n));
    needs(gpu, code, &wait.instructions(target(gpu)));
}

#[test]
fn a_store_counts_among_the_loads_only_where_it_shares_their_counter() {
    let code = [load(v(0)), buffer(buffer_store_b32, v(1)), copy(v(2), v(0))];
    waits("gfx900", &code, &[(Counter::VectorLoad, 1)]);
    waits("gfx1030", &code, &[(Counter::VectorLoad, 0)]);
}

#[test]
fn a_flat_load_is_on_two_counters() {
    let code = [op(flat_load_b32, &[v(0)], &[v(2)]), copy(v(1), v(0))];
    waits("gfx803", &code, &[(Counter::VectorLoad, 0), (Counter::Lds, 0)]);
}

#[test]
fn a_scalar_load_disturbs_the_count_of_lds_only_on_the_same_counter() {
    let scalar = op(s_load_b32, &[s(0)], &[s(2)]);
    let code = [lds_load(v(0)), scalar, lds_load(v(1)), copy(v(2), v(0))];
    waits("gfx1100", &code, &[(Counter::Lds, 0)]);
    waits("gfx1201", &code, &[(Counter::Lds, 1)]);
}

#[test]
fn samples_are_waited_for_on_their_own_counter() {
    let code = [sample(image_sample, v(4).into()), load(v(1)), copy(v(2), v(0))];
    waits("gfx1201", &code, &[(Counter::Sample, 0)]);
}

#[test]
fn a_load_waits_for_an_earlier_one_where_it_could_overtake_it() {
    waits("gfx1100", &[load(v(0)), load(v(0))], &[]);
    waits("gfx1201", &[load(v(0)), load(v(0))], &[(Counter::VectorLoad, 0)]);
}

#[test]
fn a_store_to_the_system_waits_for_what_came_before() {
    let store = buffer(buffer_store_b32, v(1));
    let to_system = store.with(Modifiers::default().with(Control::SCOPE_SYSTEM));
    waits("gfx1201", &[load(v(0)), store], &[]);
    waits("gfx1201", &[load(v(0)), to_system], &[(Counter::VectorLoad, 0)]);
}

#[test]
fn m0_is_set_for_lds_once_and_again_after_it_is_overwritten() {
    let unbound = Instruction::new(s_mov_b32, &[Reg::M0], &[Operand::u32(u32::MAX)]);
    let [a, b, c, other] = [lds_load(v(0)), lds_load(v(1)), lds_load(v(2)), copy(Reg::M0, s(0))];
    assert_eq!(secured("gfx803", &[&[a, b], &[other], &[c]]), [unbound, a, b, other, unbound, c]);
    needs("gfx900", &[a], &[]);
}

#[test]
fn wait_states_make_up_only_what_is_lacking_on_the_shortest_path() {
    let (write, other) = (op(v_readfirstlane_b32, &[s(5)], &[v(1)]), copy(v(2), v(3)));
    needs("gfx900", &[write, other, load(v(0))], &[nop(4)]);
    needs_across("gfx900", &[&[write], &[other; 5], &[load(v(0))]], &[nop(4)]);
    needs("gfx900", &[write, other, other, other, other, other, load(v(0))], &[]);
    needs("gfx900", &[write, op(v_readlane_b32, &[s(0)], &[v(1), s(5)])], &[nop(4)]);
    needs("gfx1030", &[write, load(v(0))], &[]);
}

#[test]
fn dpp_needs_wait_states_after_its_source_and_after_exec() {
    let dpp = Modifiers { dpp: Dpp::rows(DppPattern::RowShr(1)), ..Modifiers::default() };
    let shifted = copy(v(1), v(0)).with(dpp);
    needs("gfx803", &[copy(v(0), v(2)), shifted], &[nop(2)]);
    needs("gfx803", &[op(v_cmpx_eq_u32, &[Reg::VCC], &[v(2), v(3)]), shifted], &[nop(5)]);
    needs("gfx803", &[copy(v(3), v(2)), shifted], &[]);
}

#[test]
fn the_data_of_a_wide_store_is_not_overwritten_at_once() {
    needs("gfx900", &[buffer(buffer_store_b128, v(0)), copy(v(3), v(8))], &[nop(1)]);
    needs("gfx900", &[buffer(buffer_store_b64, v(2)), copy(v(3), v(8))], &[]);
}

#[test]
fn interpolation_needs_a_wait_state_after_m0_on_vega_alone() {
    let code = [copy(Reg::M0, s(0)), op(v_vintrp_p1_f32, &[v(2)], &[v(0)])];
    needs("gfx900", &code, &[nop(1)]);
    needs("gfx803", &code, &[]);
}

#[test]
fn rdna1_does_not_overwrite_what_another_unit_has_yet_to_read() {
    let for_memory = dependency_wait(DepCounters { vm_vsrc: 0, ..DepCounters::NONE });
    needs("gfx1010", &[load(v(0)), copy(s(6), s(0))], &[for_memory]);
    needs("gfx1010", &[load(v(0)), copy(v(1), v(2)), copy(s(6), s(0))], &[]);

    let (scalar, write) =
        (op(s_load_b32, &[s(0)], &[s(2)]), op(v_readfirstlane_b32, &[s(3)], &[v(0)]));
    let idle = Instruction::new(s_mov_b32, &[Reg::NULL], &[Operand::u32(0)]);
    needs("gfx1010", &[scalar, write], &[idle]);
    needs("gfx1010", &[scalar, copy(s(8), s(9)), write], &[]);

    let code = [copy(s(0), Reg::EXEC), op(v_cmpx_eq_u32, &[], &[v(0), v(1)])];
    needs("gfx1010", &code, &[dependency_wait(DepCounters { sa_sdst: 0, ..DepCounters::NONE })]);
    needs("gfx1030", &code, &[]);
}

#[test]
fn rdna1_orders_lds_and_vector_memory_across_a_branch() {
    let cure = op(s_waitcnt_vscnt, &[], &[Reg::NULL]);
    needs_across("gfx1010", &[&[load(v(0))], &[lds_load(v(1))]], &[cure]);
    needs_across("gfx1010", &[&[lds_load(v(1))], &[load(v(0))]], &[cure]);
    needs_across("gfx1010", &[&[load(v(1))], &[load(v(0))]], &[]);
    needs("gfx1010", &[load(v(0)), lds_load(v(1))], &[]);
}

#[test]
fn an_address_list_is_kept_from_its_bad_neighbours() {
    let list = |count| Operand::List(VgprList::new((1..=count).map(|at| v(2 * at))));
    let (short, long) = (sample(image_sample, list(2)), sample(image_sample_d, list(6)));
    let write_lane = Instruction::new(v_writelane_b32, &[v(30)], &[s(0).into(), Operand::u32(1)]);
    needs("gfx1010", &[write_lane, short], &[nop(1)]);
    needs("gfx1030", &[copy(Reg::EXEC, s(0)), long], &[nop(1)]);
    needs("gfx1030", &[copy(Reg::EXEC, s(0)), short], &[]);
}

#[test]
fn the_denormal_mode_waits_for_an_atomic() {
    let atomic = Instruction { opcode: buffer_atomic_max_f32, ..buffer(buffer_store_b32, v(0)) };
    let mode = Instruction::with_immediate(s_denorm_mode, 0);
    needs("gfx1030", &[atomic, copy(s(0), s(1)), mode], &[nop(2)]);
    needs("gfx1030", &[atomic, copy(v(1), v(2)), mode], &[]);
}

#[test]
fn rdna4_waits_for_an_sgpr_once_the_vector_alu_has_read_its_pair() {
    let (read, write, again) = (copy(v(0), s(1)), copy(s(0), s(8)), copy(s(2), s(0)));
    let scalar = dependency_wait(DepCounters { sa_sdst: 0, ..DepCounters::NONE });
    needs("gfx1201", &[read, write, again], &[scalar]);
    needs("gfx1201", &[copy(v(0), s(3)), write, again], &[]);

    let write = op(v_readfirstlane_b32, &[s(0)], &[v(1)]);
    let vector = dependency_wait(DepCounters { va_sdst: 0, ..DepCounters::NONE });
    needs("gfx1201", &[read, write, copy(v(2), s(0))], &[vector]);
    needs("gfx1201", &[read, write, again], &[]);
}

#[test]
fn a_wave_gives_way_after_its_exports_on_rdna3_5() {
    let (export, priority) =
        (op(exp, &[], &[v(0)]), |to| Instruction::with_immediate(s_setprio, to));
    let expected = [priority(2), export, export, priority(0), nop(1), nop(1)];
    assert_eq!(secured("gfx1150", &[&[export, export]]), expected);
    needs("gfx1100", &[export], &[]);
}

#[test]
fn no_branch_of_rdna1_goes_0x3f_words() {
    // The second block's own branch is the last word that the first skips.
    let skipping = blocks(&[&[], &[copy(v(0), v(1)); 0x3e], &[]]);
    let distance = |gpu| assemble::assemble(&skipping, target(gpu), None).0[0] as u16;
    assert_eq!((distance("gfx1010"), distance("gfx1030")), (0x40, 0x3f));
}
