//! Pixel waves: interpolation, exports, and what each must wait for.

use realgar_emu::{Parameters, Stop, WaveOutput, WaveStart};
use realgar_isa::Opcode::*;
use realgar_isa::{
    Control, Counter, DepCounters, ExportTarget, Instruction, Modifiers, ParameterLoad, Reg,
};
use realgar_memory::Memory;

use crate::harness::{op, run_wave, s, set, v, wait};

/// The second quad starts a primitive.
const PRIMITIVE_MASK: u32 = 1 << 16;
const LIVE: u64 = 0b0100_0001;

/// `v0` and `v1` are the weights, and `s[0:1]` points to a buffer.
fn run(code: &[Instruction]) -> Result<WaveOutput, Stop> {
    let mut memory = Memory::new();
    let buffer = memory.allocate(vec![0; 4]);
    let attributes = |base: f32| vec![[[base, 8.0, 64.0].map(f32::to_bits); 4]];
    let start = WaveStart {
        sgprs: vec![(0, buffer as u32), (1, (buffer >> 32) as u32)],
        vgprs: vec![
            (0, vec![0.5f32.to_bits(); 8]),
            (1, vec![0.25f32.to_bits(); 8]),
            (9, vec![0; 8]),
        ],
        exec: LIVE,
        parameters: Some(Parameters {
            primitive_mask: PRIMITIVE_MASK,
            primitives: vec![attributes(1.0), attributes(2.0)],
        }),
        step_limit: 100,
    };
    run_wave(&[&[set(Reg::M0, PRIMITIVE_MASK)], code].concat(), start, &mut memory)
}

fn parameter(to: u32, va_vdst: u8) -> Instruction {
    let load = ParameterLoad { attribute: 0, channel: 1, va_vdst, ..ParameterLoad::default() };
    op(lds_param_load, &[v(to)], &[]).with(Modifiers::from_immediate(load.pack()))
}

fn first_step(left: u16) -> Instruction {
    op(v_interp_p10_f32, &[v(3)], &[v(2), v(0), v(2)]).with(Modifiers::from_immediate(left))
}

fn export(from: u32) -> Instruction {
    let modifiers = Modifiers::from_immediate(ExportTarget::Color(1).pack()).with(Control::DONE);
    op(exp, &[], &[v(from)]).with(modifiers)
}

#[test]
fn each_quad_interpolates_its_own_primitive() {
    let second_step = op(v_interp_p2_f32, &[v(3)], &[v(2), v(1), v(3)]);
    let output = run(&[parameter(2, 0), first_step(0), second_step, export(3)]).unwrap();
    let [export] = &output.exports[..] else { panic!("{output:?}") };
    assert_eq!((export.target, export.exec, export.is_done), (ExportTarget::Color(1), LIVE, true));
    let [Some(red), None, None, None] = &export.data else { panic!("{export:?}") };
    assert_eq!([red[0], red[6]].map(f32::from_bits), [21.0, 22.0]);
}

#[test]
fn a_parameter_must_be_waited_for() {
    assert!(run(&[parameter(2, 0), parameter(4, 0), first_step(1)]).is_ok());
    let late = run(&[parameter(4, 0), parameter(2, 0), first_step(1)]);
    assert_eq!(late, Err(Stop::NotWaitedFor(v(2))));
}

#[test]
fn an_export_holds_its_sources_and_exec() {
    for reg in [v(0), Reg::EXEC] {
        assert!(run(&[export(0), wait(Counter::Export, 0), set(reg, 0)]).is_ok());
        assert_eq!(run(&[export(0), set(reg, 0)]), Err(Stop::StillExported(reg)));
    }
}

#[test]
fn a_parameter_load_may_not_overtake_a_use_of_its_register() {
    let after_two =
        |left| run(&[op(v_mov_b32, &[v(3)], &[v(0)]), set(v(4), 0), parameter(0, left)]);
    assert!(after_two(1).is_ok());
    assert!(matches!(after_two(2), Err(Stop::Hazard(_))));

    let store = op(global_store_b32, &[], &[v(9), v(0), s(0)]);
    let cure = DepCounters { vm_vsrc: 0, ..DepCounters::NONE }.pack();
    let cure = Instruction::with_immediate(s_waitcnt_depctr, cure);
    assert!(run(&[store, cure, parameter(0, 0)]).is_ok());
    assert!(matches!(run(&[store, parameter(0, 0)]), Err(Stop::Hazard(_))));
}

#[test]
fn a_helper_lane_may_not_store() {
    let whole = op(s_wqm_b32, &[Reg::EXEC], &[Reg::EXEC]);
    let stop = run(&[whole, op(global_store_b32, &[], &[v(9), v(0), s(0)])]).unwrap_err();
    assert!(stop.to_string().contains("helper lane"), "{stop}");
}
