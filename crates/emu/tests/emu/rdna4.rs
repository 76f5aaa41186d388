//! RDNA4's counters, barriers, hazard and floats.

use realgar_isa::Opcode::*;
use realgar_isa::{
    Control, Counter, DepCounters, ImageKind, ImageShape, Instruction, Modifiers, Operand, Reg,
};

use crate::harness::{Bench, drain, on, op, s, set, v};

fn navi48() -> Bench {
    on("gfx1201", 32)
}

#[test]
fn each_kind_of_load_has_its_own_counter() {
    let wait = |kind| navi48().wait(kind, 0);
    let scalar = [op(s_load_b32, &[s(8)], &[s(0)]), wait(Counter::Lds)];
    navi48().needs(&scalar, wait(Counter::Scalar), &[op(v_mov_b32, &[v(2)], &[s(8)])], "s8");

    let shape = Modifiers::from_immediate(ImageShape { kind: ImageKind::D1, components: 1 }.pack());
    let sample = op(image_sample_lz, &[v(2)], &[v(0), s(8), s(8)]).with(shape);
    let code: Vec<_> = (8..16)
        .map(|number| set(s(number), 0))
        .chain([sample, wait(Counter::VectorLoad)])
        .collect();
    navi48().needs(&code, wait(Counter::Sample), &[], "v2");
}

#[test]
fn even_loads_of_one_kind_write_out_of_order() {
    let load = navi48().buffer(buffer_load_b32, v(3));
    navi48().needs(&[load], navi48().wait(Counter::VectorLoad, 0), &[load], "v3");
    on("gfx1100", 32).results(&[load, load]);
}

#[test]
fn a_store_at_system_scope_waits_for_all_before_it() {
    let store = navi48().buffer(buffer_store_b32, v(1));
    let public = [store.with(store.modifiers.with(Control::SCOPE_SYSTEM))];
    navi48().needs(&[store], navi48().wait(Counter::VectorStore, 0), &public, "system scope");
}

#[test]
fn an_sgpr_that_the_vector_alu_has_read_is_not_tracked() {
    let (read, none) = (op(v_mov_b32, &[v(2)], &[s(9)]), DepCounters::NONE);
    let (copy, settle) =
        (op(s_mov_b32, &[s(10)], &[s(8)]), drain(DepCounters { sa_sdst: 0, ..none }));
    navi48().needs(&[read, set(s(8), 0)], settle, &[copy], "scalar write");
    navi48().needs(&[read, settle, set(s(9), 0)], settle, &[read], "scalar write");
    navi48().results(&[set(s(9), 0), read]);

    let write = op(v_readfirstlane_b32, &[s(9)], &[v(1)]);
    navi48().needs(
        &[read, write],
        drain(DepCounters { va_sdst: 0, ..none }),
        &[read],
        "vector write",
    );
    let select = op(v_cndmask_b32, &[v(2)], &[v(0), v(1), Reg::VCC]);
    let before = [
        select,
        op(v_cmp_eq_u32, &[Reg::VCC], &[v(0), v(1)]),
        drain(DepCounters { va_sdst: 0, ..none }),
    ];
    navi48().needs(&before, drain(DepCounters { va_vcc: 0, ..none }), &[select], "vector write");
}

#[test]
fn a_barrier_is_a_signal_and_a_wait() {
    let signal = Instruction::new(s_barrier_signal, &[], &[Operand::u32(u32::MAX)]);
    let mirror = Instruction::new(v_xor_b32, &[v(3)], &[Operand::u32(508), v(1).into()]);
    let (settle, before) = (navi48().wait(Counter::Lds, 0), op(ds_store_b32, &[], &[v(1), v(0)]));
    let after = [
        Instruction::with_immediate(s_barrier_wait, u16::MAX),
        op(ds_load_b32, &[v(2)], &[v(3)]),
        settle,
    ];
    let results = navi48().results(&[&[before, settle, signal, mirror][..], &after].concat());
    assert_eq!([results[0], results[127]], [127, 0]);
    navi48().refuses(&after, "has not signalled");
    navi48().refuses(&[signal, signal], "twice");
}

#[test]
fn floats_on_sgprs_are_as_those_on_vgprs() {
    let result = |each: Instruction| {
        let code = [set(s(8), 0x4080_3c00), each, op(v_mov_b32, &[v(2)], &[s(10)])];
        navi48().results(&code)[0]
    };
    assert_eq!(result(op(s_add_f32, &[s(10)], &[s(8), s(8)])), 0x4100_3c00);
    assert_eq!(result(op(s_add_f16, &[s(10)], &[s(8), s(8)])), 0x4000);
    assert_eq!(result(op(s_cvt_hi_f32_f16, &[s(10)], &[s(8)])), 2.25f32.to_bits());
    let root = Instruction::new(v_s_sqrt_f32, &[s(10)], &[Operand::f32(4.0)]);
    assert_eq!(result(root), 2f32.to_bits());
}

#[test]
fn a_nan_clamps_to_zero_whatever_the_mode() {
    let clamp =
        op(v_add_f32, &[v(2)], &[v(3), v(3)]).with(Modifiers::default().with(Control::CLAMP));
    let code = [set(v(3), f32::NAN.to_bits()), clamp];
    assert_eq!(
        [navi48(), on("gfx1100", 32)].map(|each| each.results(&code)[0] == 0),
        [true, false]
    );
}
