//! What GCN3 and Vega do in their own way, and what they must be given.

use realgar_emu::scratch_descriptor;
use realgar_isa::Opcode::*;
use realgar_isa::{
    Control, Counter, Dpp, DppPattern, HardwareField, Instruction, Message, Modifiers, Operand,
    Piece, Reg, Rest, SubDword,
};

use crate::harness::{Bench, on, op, s, set, v};

fn polaris() -> Bench {
    on("gfx803", 64)
}

fn vega() -> Bench {
    on("gfx900", 64)
}

fn moved(pattern: DppPattern, from: Reg) -> Instruction {
    let modifiers = Modifiers { dpp: Dpp::rows(pattern), ..Modifiers::default() };
    op(v_mov_b32, &[v(2)], &[from]).with(modifiers.with(Control::BOUND_CTRL))
}

/// Exactly `count` wait states are needed.
#[track_caller]
fn needs_states(count: usize, before: &[Instruction], after: Instruction, why: &str) {
    let nop = Instruction::with_immediate(s_nop, 0);
    vega().needs(&[before, &vec![nop; count - 1]].concat(), nop, &[after], why);
    vega().results(
        &[before, &[Instruction::with_immediate(s_nop, count as u16 - 1), after]].concat(),
    );
}

#[test]
fn results_of_the_vector_alu_need_wait_states() {
    let first_lane = [set(v(3), 0), op(v_readfirstlane_b32, &[s(8)], &[v(3)])];
    let mut load = vega().buffer(buffer_load_b32, v(4));
    load.operands[2] = s(8).into();
    needs_states(5, &first_lane, load, "vector memory reads an SGPR");
    needs_states(4, &first_lane, op(v_readlane_b32, &[s(9)], &[v(1), s(8)]), "selects a lane");
    let divide = op(v_div_fmas_f32, &[v(2)], &[v(1), v(1), v(1), Reg::VCC]);
    needs_states(4, &[op(v_cmp_eq_u32, &[Reg::VCC], &[v(0), v(1)])], divide, "v_div_fmas");
    needs_states(2, &[set(v(3), 0)], moved(DppPattern::RowMirror, v(3)), "DPP reads");
    let narrow = op(v_cmpx_eq_u32, &[Reg::VCC], &[v(1), v(1)]);
    needs_states(5, &[narrow], moved(DppPattern::RowMirror, v(1)), "wrote EXEC");
}

#[test]
fn a_wide_store_and_scalar_state_need_wait_states() {
    needs_states(1, &[vega().buffer(buffer_store_b96, v(4))], set(v(6), 0), "wide store");
    vega().results(&[vega().buffer(buffer_store_b64, v(4)), set(v(5), 0)]);

    let rounding = HardwareField { register: HardwareField::MODE, offset: 0, bits: 2 };
    let rounding = Modifiers::from_immediate(rounding.pack());
    let (write, read) = (op(s_setreg_b32, &[], &[s(4)]), op(s_getreg_b32, &[s(8)], &[]));
    needs_states(2, &[write.with(rounding)], read.with(rounding), "hardware register");

    let message = Instruction::with_immediate(s_sendmsg, Message::Interrupt.pack());
    needs_states(1, &[set(Reg::M0, 0)], message, "M0");
    needs_states(1, &[set(Reg::M0, 0)], op(ds_store_addtid_b32, &[], &[v(1)]), "M0");
}

#[test]
fn half_of_vcc_does_not_update_its_zero_flag() {
    let branch = [Instruction::with_immediate(s_cbranch_vccz, 0)];
    vega().needs(&[set(Reg::VCC, 0)], op(s_mov_b64, &[Reg::VCC], &[Reg::VCC]), &branch, "half");
}

#[test]
fn stores_count_among_the_loads() {
    let (load, store) =
        (vega().buffer(buffer_load_b32, v(2)), vega().buffer(buffer_store_b32, v(1)));
    vega().needs(&[load], store, &[vega().wait(Counter::VectorLoad, 1)], "v2 is used before");
}

#[test]
fn polaris_limits_lds_by_m0_and_wants_it_aligned() {
    let store = op(ds_store_b32, &[], &[v(1), v(1)]);
    polaris().needs(&[], set(Reg::M0, u32::MAX), &[store], "bytes of LDS");
    let wide = [set(Reg::M0, u32::MAX), op(ds_store_b64, &[], &[v(1), v(4)])];
    polaris().refuses(&wide, "misaligned");
    vega().results(&wide);
}

#[test]
fn a_wave_has_only_the_sgprs_that_it_asked_for() {
    vega().results(&[set(s(29), 0), set(Reg::VCC, 0)]);
    vega().refuses(&[set(s(30), 0), set(Reg::VCC, 0)], "an SGPR is beyond");
    vega().refuses(&[set(s(26), 0), set(Reg::FLAT_SCRATCH, 0)], "an SGPR is beyond");
}

#[test]
fn flat_scratch_needs_its_base_and_no_negative_offset() {
    let [low, high] = realgar_emu::scratch_base(vega().target).map(Operand::u32);
    let base =
        [Instruction::new(s_add_u32, &[Reg::FLAT_SCRATCH], &[low, s(5).into()]), set(s(8), 8)];
    let top =
        Instruction::new(s_addc_u32, &[Reg::FLAT_SCRATCH.offset(1)], &[high, Operand::u32(0)]);
    let store = Instruction::new(scratch_store_b32, &[], &[Operand::Off, v(1).into(), s(8).into()]);
    vega().needs(&base, top, &[store], "has not been set up");
    vega().refuses(&[base[0], base[1], top, store.with(Modifiers::from_offset(-4))], "negative");
}

#[test]
fn a_scratch_buffer_needs_the_waves_offset() {
    let words = scratch_descriptor(polaris().target);
    let describe: Vec<_> = (8..).zip(words).map(|(number, word)| set(s(number), word)).collect();
    let through = |offset: Operand| {
        let place = [Operand::Off, s(8).into(), offset];
        let store = Instruction::new(buffer_store_b32, &[], &[&[v(1).into()], &place[..]].concat());
        let load = Instruction::new(buffer_load_b32, &[v(2)], &place);
        [&describe[..], &[store, load, polaris().wait(Counter::VectorLoad, 0)]].concat()
    };
    assert_eq!(polaris().results(&through(s(5).into()))[100], 400);
    polaris().refuses(&through(Operand::u32(0)), "scratch memory");
}

#[test]
fn dpp_reaches_across_the_whole_wave() {
    let from = |pattern| {
        let results = vega().results(&[
            op(v_mov_b32, &[v(2)], &[v(0)]),
            set(v(3), 0),
            set(v(3), 0),
            moved(pattern, v(2)),
        ]);
        [0, 16, 32, 63].map(|lane| results[lane])
    };
    assert_eq!(from(DppPattern::WaveShr), [0, 15, 31, 62]);
    assert_eq!(from(DppPattern::WaveRor), [63, 15, 31, 62]);
    assert_eq!(from(DppPattern::WaveShl), [1, 17, 33, 0]);
    assert_eq!(from(DppPattern::RowBcast15), [0, 15, 31, 47]);
    assert_eq!(from(DppPattern::RowBcast31), [0, 0, 31, 31]);
}

#[test]
fn sdwa_takes_and_places_pieces() {
    let sum = |result, rest| {
        let parts =
            SubDword { sources: [(Piece::Byte1, true), (Piece::Word1, false)], result, rest };
        let add = op(v_add_nc_u32, &[v(2)], &[v(3), v(3)])
            .with(Modifiers::default().with_sub_dword(parts));
        vega().results(&[set(v(2), 0x1234_5678), set(v(3), 0x0001_fd00), add])[0]
    };
    assert_eq!(sum(Piece::Dword, Rest::Zero), -2i32 as u32);
    assert_eq!(sum(Piece::Byte1, Rest::Zero), 0xfe00);
    assert_eq!(sum(Piece::Byte1, Rest::Sign), 0xffff_fe00);
    assert_eq!(sum(Piece::Byte2, Rest::Kept), 0x12fe_5678);
}

#[test]
fn each_generation_has_its_rule_for_the_other_half() {
    let high = |gpu, each| on(gpu, 64).results(&[set(v(2), u32::MAX), each])[0] >> 16;
    let (add, fma) = (op(v_add_f16, &[v(2)], &[v(0), v(0)]), op(v_fma_f16, &[v(2)], &[v(0); 3]));
    let all = ["gfx803", "gfx900", "gfx1010"].map(|gpu| [high(gpu, add), high(gpu, fma)]);
    assert_eq!(all, [[0, 0], [0, 0xffff], [0xffff, 0xffff]]);
}

#[test]
fn mad_rounds_twice_and_flushes() {
    let result = |opcode, [a, c]: [f32; 2]| {
        let code = [
            set(v(3), a.to_bits()),
            set(v(4), c.to_bits()),
            op(opcode, &[v(2)], &[v(3), v(3), v(4)]),
        ];
        f32::from_bits(vega().results(&code)[0])
    };
    let (near_one, tiny) = (1.0 + 2f32.powi(-12), f32::MIN_POSITIVE / 2.0);
    let cancelling = [near_one, -(1.0 + 2f32.powi(-11))];
    assert_eq!([v_fma_f32, v_mad_f32].map(|each| result(each, cancelling)), [2f32.powi(-24), 0.0]);
    assert_eq!([v_fma_f32, v_mad_f32].map(|each| result(each, [0.0, tiny])), [tiny, 0.0]);
}

#[test]
fn polaris_has_a_narrow_range_of_angles() {
    let code = [set(v(3), 300.25f32.to_bits()), op(v_sin_f32, &[v(2)], &[v(3)])];
    assert_eq!([polaris(), vega()].map(|each| f32::from_bits(each.results(&code)[0])), [0.0, 1.0]);
}

#[test]
fn a_gather_of_halves_needs_room_for_four_registers() {
    let shape = realgar_isa::ImageShape { kind: realgar_isa::ImageKind::D1, components: 1 };
    let modifiers = Modifiers::from_immediate(shape.pack()).with(Control::D16);
    let unbound: Vec<_> = (8..16).map(|number| set(s(number), 0)).collect();
    let gather = |to| {
        [&unbound[..], &[op(image_gather4_lz, &[v(to)], &[v(0), s(8), s(8)]).with(modifiers)]]
            .concat()
    };
    vega().results(&gather(12));
    vega().refuses(&gather(13), "last VGPR");
}
