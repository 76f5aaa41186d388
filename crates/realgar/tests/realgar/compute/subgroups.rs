//! Values and masks that pass between lanes.

use crate::harness::check_glsl;

const LANES: &str = "layout(local_size_x = 16) in;";

#[test]
fn a_shuffle_of_a_uniform_value_takes_no_junk_from_inactive_lanes() {
    let body = "uint i = gl_LocalInvocationIndex; float k = float(d[0]);
        uint n = uint(subgroupShuffleUp(sqrt(k) * k, 1u)) * 3u;
        if (i > 0) d[i] = n;";
    let expected: Vec<u32> = [4].into_iter().chain([24; 15]).collect();
    check_glsl(LANES, body, &[4; 16], &expected);
}

#[test]
fn a_constant_mask_need_not_be_all_true_or_all_false() {
    let body = "uint i = gl_LocalInvocationIndex; bool b = i > 9;
        if ((i & 2) != 0) { d[16] = 1; b = subgroupInverseBallot(uvec4(0x55555555)); }
        d[i] = b ? 7 : 3;";
    let holds = |i: u32| if i & 2 != 0 { i & 1 == 0 } else { i > 9 };
    let expected: Vec<u32> = (0..16).map(|i| if holds(i) { 7 } else { 3 }).chain([1]).collect();
    check_glsl(LANES, body, &[0; 17], &expected);
}

#[test]
fn divergence_goes_round_a_loop_through_any_number_of_parameters() {
    let body = "uint i = gl_LocalInvocationIndex, a = 1, b = 2, c = 3, e = 4;
        for (uint trip = 0; trip < d[16]; trip++) { a = b; b = c; c = e; e = i; }
        d[i] = a;";
    let expected: Vec<u32> = (0..16).chain([4]).collect();
    check_glsl(LANES, body, &[4; 17], &expected);
}

#[test]
fn a_mask_need_be_uniform_only_where_it_is_used() {
    let body = "uint i = gl_LocalInvocationIndex, mask = d[i]; bool r = false;
        if (i >= 2) r = subgroupInverseBallot(uvec4(mask, 0, 0, 0));
        d[i] = uint(r);";
    check_glsl("layout(local_size_x = 4) in;", body, &[0, 0, 12, 12], &[0, 0, 1, 1]);
}

#[test]
fn a_mask_may_be_an_argument_of_the_wave() {
    let body = "uint i = gl_LocalInvocationIndex;
        bool b = subgroupInverseBallot(uvec4(gl_WorkGroupID.x, 0, 0, 0));
        if (d[i] == 1) b = d[i] / d[15] > 5;
        d[i] = b ? 7 : 9;";
    check_glsl(LANES, body, &[0; 16], &[9; 16]);
}
