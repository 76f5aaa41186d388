//! The shape of a fragment shader's code: when it has helpers, and how it ends.

use realgar::Options;
use realgar_verify::{Verdict, verify};

use super::assemble::fragment;
use super::{TARGETS, at, both_forms, compiled, floats, pixel_quads, shade_alone};

const STORE_V: &str = "%all = CompositeConstruct %vec4 %v %v %v %v; Store %color %all";

fn code_of(body: &str) -> String {
    compiled(&both_forms(&fragment("", &format!("{body}; {STORE_V}")))[1], TARGETS[0]).assembly()
}

#[test]
fn helpers_are_enabled_only_for_what_looks_across_a_quad() {
    let switches = |body| code_of(body).lines().filter(|line| line.contains("exec_lo")).count();
    assert_eq!(switches("%v = FAdd %float %x %y"), 0);
    assert_eq!(switches("%d = DPdx %float %x; %v = DPdy %float %d"), 3);
}

#[test]
fn neighbouring_inputs_share_their_setup() {
    let code = code_of("%v = FAdd %float %x %y");
    assert_eq!((code.matches("m0").count(), code.matches("s_waitcnt").count()), (1, 0), "{code}");
}

#[test]
fn a_wave_whose_lanes_are_all_discarded_ends_early() {
    let body = format!(
        "%all_out = FOrdLessThan %bool %x 9f; SelectionMerge %on 0
        BranchConditional %all_out %out %on; %out = Label; DemoteToHelperInvocation; Branch %on
        %on = Label; %v = DPdx %float %y; {STORE_V}"
    );
    for shader in both_forms(&fragment("", &body)) {
        assert_eq!(floats(&shade_alone(&shader, &pixel_quads()), at(0, 0)), []);
        assert_eq!(compiled(&shader, TARGETS[0]).assembly().matches(" done").count(), 2);
    }
}

#[test]
fn a_quad_of_helpers_leaves_a_loop_that_would_never_end() {
    let body = format!(
        "%is_left = FOrdLessThan %bool %x 2f; Branch %head
        %head = Label; LoopMerge %done %again 0; BranchConditional %is_left %again %done
        %again = Label; DemoteToHelperInvocation; Branch %head
        %done = Label; %v = DPdx %float %x; {STORE_V}"
    );
    for shader in both_forms(&fragment("", &body)) {
        assert_eq!(floats(&shade_alone(&shader, &pixel_quads()), at(0, 0)), [1.0; 4]);
    }
}

#[test]
fn what_is_spilled_reaches_the_helpers() {
    const COUNT: u32 = 60;
    let made = (0..COUNT).map(|at| format!("%v{at} = FMul %float %x {}f; ", at + 2));
    let used = (0..COUNT).map(|at| {
        format!("%d{at} = DPdxFine %float %v{at}; %s{} = FAdd %float %s{at} %d{at}; ", at + 1)
    });
    let body = format!(
        "{} %s0 = CopyObject %float %y; {} %late = Load %float %in
        %slope = DPdyFine %float %late; %v = FAdd %float %s{COUNT} %slope; {STORE_V}",
        made.collect::<String>(),
        used.collect::<String>()
    );
    let input = fragment("%in = Variable *Input%float Input @Location=1", &body);
    for wave_size in [32, 64] {
        let mut options = Options::default();
        (options.wave_size, options.stress) = (Some(wave_size), true);
        let statistics = realgar::Compiler::new().compile(&input, &options).unwrap().statistics();
        assert!(statistics.spilled_vgprs > 0);
        assert_eq!(verify(&input, &options, 0), Verdict::Pass);
    }
}
