//! The hazards of RDNA1 and RDNA2, and their shared VGPRs.

use realgar_isa::Opcode::*;
use realgar_isa::{
    Control, Counter, DepCounters, ImageKind, ImageShape, Instruction, Modifiers, Operand, Reg,
    VgprList,
};

use crate::harness::{Bench, drain, on, op, s, set, v};

fn navi10() -> Bench {
    on("gfx1010", 32)
}

fn navi21() -> Bench {
    on("gfx1030", 32)
}

fn nop() -> Instruction {
    Instruction::with_immediate(s_nop, 0)
}

/// Makes `s[8:15]` an image that is not bound, and then does `then`.
fn unbound(then: &[Instruction]) -> Vec<Instruction> {
    (8..16).map(|number| set(s(number), 0)).chain(then.iter().copied()).collect()
}

/// With an address list of two registers, or of six.
fn sample(is_long: bool) -> Instruction {
    let (opcode, count) = if is_long { (image_sample_d, 6) } else { (image_sample_lz, 2) };
    let address = Operand::List(VgprList::new((0..count).rev().map(|number| v(number + 4))));
    let shape = ImageShape { kind: ImageKind::D2, components: 1 };
    Instruction::new(opcode, &[v(3)], &[address, s(8).into(), s(8).into()])
        .with(Modifiers::from_immediate(shape.pack()))
}

#[test]
fn memory_reads_scalar_registers_late() {
    let (store, keep) = (navi10().buffer(buffer_store_b32, v(1)), op(s_mov_b32, &[s(2)], &[s(2)]));
    navi10().needs(&[store], set(v(3), 0), &[keep], "vector memory or LDS");
    let (shared, all) = (op(ds_store_b32, &[], &[v(1), v(1)]), set(Reg::EXEC, u32::MAX));
    navi10().needs(
        &[shared],
        drain(DepCounters { vm_vsrc: 0, ..DepCounters::NONE }),
        &[all],
        "LDS",
    );
    navi21().results(&[store, keep]);

    let load = [set(s(9), 0), op(s_load_b32, &[s(8)], &[s(0), s(9)])];
    let overwrite = [op(v_readfirstlane_b32, &[s(9)], &[v(1)])];
    navi10().needs(&load, set(s(10), 0), &overwrite, "scalar load");
    navi10().needs(&load, navi10().wait(Counter::Scalar, 0), &overwrite, "scalar load");
}

#[test]
fn the_scalar_unit_reads_exec_late() {
    let (save, narrow) =
        (op(s_mov_b32, &[s(8)], &[Reg::EXEC]), op(v_cmpx_eq_u32, &[], &[v(1), v(1)]));
    let cure = drain(DepCounters { sa_sdst: 0, ..DepCounters::NONE });
    navi10().needs(&[save], cure, &[narrow], "overwrites EXEC");
    navi10().needs(
        &[save],
        op(v_readfirstlane_b32, &[s(9)], &[v(1)]),
        &[narrow],
        "overwrites EXEC",
    );
    let permute = op(v_permlanex16_b32, &[v(2)], &[v(1), s(0), s(0)]);
    navi10().needs(&[narrow, op(v_nop, &[], &[])], set(v(3), 0), &[permute], "v_cmpx");
}

#[test]
fn a_branch_parts_lds_from_vector_memory() {
    let (shared, global) =
        (op(ds_store_b32, &[], &[v(1), v(1)]), navi10().buffer(buffer_load_b32, v(3)));
    let (branch, cure) =
        (Instruction::with_immediate(s_branch, 0), navi10().wait(Counter::VectorStore, 0));
    navi10().needs(&[shared, branch], cure, &[global], "branch between");
    navi10().needs(&[global, branch], cure, &[shared], "branch between");
    navi10().results(&[shared, global, branch, global]);
}

#[test]
fn an_address_list_disturbs_its_neighbours() {
    navi10().needs(
        &unbound(&[op(v_writelane_b32, &[v(2)], &[s(8), s(8), v(2)])]),
        nop(),
        &[sample(false)],
        "v_writelane",
    );
    let clause = Instruction::with_immediate(s_clause, 1);
    navi10().refuses(&unbound(&[clause, sample(false), sample(false)]), "clause");
    navi21().results(&unbound(&[clause, sample(false), sample(false)]));

    let turn_on = unbound(&[set(Reg::EXEC, 0), set(Reg::EXEC, 1)]);
    navi21().needs(&turn_on, nop(), &[sample(true)], "turns EXEC on");
    navi21().results(&[&turn_on[..], &[sample(false)]].concat());
}

#[test]
fn a_float_atomic_must_not_be_overtaken_by_its_mode() {
    let before = [navi21().buffer(buffer_atomic_max_f32, v(1)), nop(), nop()];
    let change = [Instruction::with_immediate(s_denorm_mode, 0)];
    navi21().needs(&before, nop(), &change, "float atomic");
    navi10().needs(&before[..1], set(v(3), 0), &change, "float atomic");
}

#[test]
fn some_instructions_go_wrong_by_themselves() {
    let far = [&[Instruction::with_immediate(s_branch, 0x3f)][..], &[nop(); 0x3f]].concat();
    let prefetch = [Instruction::with_immediate(s_set_inst_prefetch_distance, 1)];
    let wide = [op(ds_store_b64, &[], &[v(1), v(4)])];
    for (code, why) in [(&far[..], "0x3f"), (&prefetch, "hang"), (&wide, "misaligned")] {
        navi10().refuses(code, why);
        navi21().results(code);
    }
    Bench { adjust: |launch| launch.spreads = false, ..navi10() }.results(&wide);

    let store = navi21().buffer(buffer_store_b32, v(1));
    navi21().refuses(&[store.with(store.modifiers.with(Control::DLC))], "DLC");
    let ragged = Instruction::new(scratch_load_u8, &[v(3)], &[v(1).into(), Operand::Off]);
    navi10().refuses(&[ragged.with(Modifiers::from_offset(-1))], "multiple of four");
}

#[test]
fn the_halves_of_a_wave_share_the_last_vgprs() {
    let bench = Bench { adjust: |launch| launch.stage.shared_vgprs = 8, ..on("gfx1030", 64) };
    let code = [
        set(Reg::EXEC_HI, 0),
        op(v_mov_b32, &[v(16)], &[v(0)]),
        set(Reg::EXEC_HI, u32::MAX),
        op(v_mov_b32, &[v(2)], &[v(16)]),
    ];
    assert_eq!(bench.results(&code)[30..35], [30, 31, 0, 1, 2]);
    on("gfx1030", 64).refuses(&code, "a VGPR is beyond");
}
