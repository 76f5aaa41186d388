//! Each program runs with its cure, and is stopped without it.

use realgar_emu::Stop;
use realgar_isa::Opcode::*;
use realgar_isa::{Counter, DepCounters, Instruction, Message, Modifiers, Operand, Reg};

use crate::harness::{drain, on, op, run, s, set, v, wait};

#[track_caller]
fn needs(lanes: u32, before: &[Instruction], cure: Instruction, after: &[Instruction], why: &str) {
    on("gfx1100", lanes).needs(before, cure, after, why);
}

fn load(to: u32) -> Instruction {
    op(global_load_b32, &[v(to)], &[v(1), s(0)])
}

#[test]
fn a_load_must_be_waited_for_before_it_is_read_or_overwritten() {
    needs(32, &[load(2)], wait(Counter::VectorLoad, 0), &[], "v2 is used before");
    needs(32, &[load(3)], wait(Counter::VectorLoad, 0), &[set(v(3), 0)], "v3 is used before");
    needs(64, &[op(ds_load_b32, &[v(2)], &[v(1)])], wait(Counter::Lds, 0), &[], "v2");
}

#[test]
fn vector_loads_finish_in_order() {
    let one_left = wait(Counter::VectorLoad, 1);
    assert!(run(32, &[load(2), load(3), one_left]).is_ok());
    assert_eq!(run(32, &[load(3), load(2), one_left]), Err(Stop::NotWaitedFor(v(2))));
}

#[test]
fn scalar_loads_finish_in_any_order() {
    let [first, second] = [4, 5].map(|to| op(s_load_b32, &[s(to)], &[s(0)]));
    let before = [first, second, wait(Counter::Lds, 1)];
    needs(32, &before, wait(Counter::Lds, 0), &[op(v_mov_b32, &[v(2)], &[s(4)])], "s4");
}

#[test]
fn a_transcendental_result_is_not_tracked() {
    let (root, copy) = (op(v_sqrt_f32, &[v(3)], &[v(1)]), op(v_mov_b32, &[v(2)], &[v(3)]));
    needs(
        32,
        &[root],
        drain(DepCounters { va_vdst: 0, ..DepCounters::NONE }),
        &[copy],
        "transcendental",
    );
    let filler = set(v(4), 0);
    needs(32, &[&[root][..], &[filler; 5]].concat(), filler, &[copy], "transcendental");
}

#[test]
fn a_permutation_may_not_follow_a_comparison_that_writes_exec() {
    let permute = op(v_permlanex16_b32, &[v(2)], &[v(1), s(0), s(0)]);
    needs(32, &[op(v_cmpx_eq_u32, &[], &[v(1), v(1)])], set(v(4), 0), &[permute], "v_cmpx");
}

#[test]
fn wave64_forwards_wrongly_across_a_change_of_exec() {
    let before = [set(v(3), 1), op(s_mov_b64, &[Reg::EXEC], &[Reg::EXEC]), set(v(4), 2)];
    let cure = drain(DepCounters { va_vdst: 0, ..DepCounters::NONE });
    needs(64, &before, cure, &[op(v_add_nc_u32, &[v(2)], &[v(3), v(4)])], "either side");
}

#[test]
fn wave64_does_not_track_a_rewritten_lane_mask() {
    let select = op(v_cndmask_b32, &[v(2)], &[v(0), v(1), s(4)]);
    let cure = drain(DepCounters { sa_sdst: 0, ..DepCounters::NONE });
    needs(64, &[select, op(s_not_b64, &[s(4)], &[s(4)])], cure, &[select], "lane mask");
}

#[test]
fn wave64_does_not_track_a_lane_mask_that_a_comparison_rewrites() {
    let select = op(v_cndmask_b32, &[v(2)], &[v(0), v(1), Reg::VCC]);
    let before = [select, op(v_cmp_eq_u32, &[Reg::VCC], &[v(0), v(1)])];
    needs(
        64,
        &before,
        drain(DepCounters { va_vcc: 0, ..DepCounters::NONE }),
        &[select],
        "lane mask",
    );
}

#[test]
fn scratch_stores_finish_before_the_vgprs_are_released() {
    let store =
        Instruction::new(scratch_store_b32, &[], &[Operand::Off, v(1).into(), Operand::Off]);
    let release = [
        Instruction::with_immediate(s_nop, 0),
        Instruction::with_immediate(s_sendmsg, Message::DeallocVgprs.pack()),
        op(s_endpgm, &[], &[]),
    ];
    let cure = on("gfx1100", 32).wait(Counter::VectorStore, 0);
    needs(32, &[store], cure, &release, "released before");
}

#[test]
fn an_access_outside_memory_stops_the_run() {
    let past = Modifiers::from_offset(516);
    assert!(matches!(run(32, &[load(3).with(past)]), Err(Stop::Memory(_))));
    let shared = op(ds_load_b32, &[v(3)], &[v(1)]).with(past);
    assert!(matches!(run(32, &[shared]), Err(Stop::OutOfBounds { memory: "LDS", .. })));
}
