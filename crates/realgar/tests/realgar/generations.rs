//! Each GPU uses what it has, and does without what it lacks.

use crate::harness::{assembly_on, check_function, shader};

/// Whether the code for each GPU has `word`, for a body that works out `%y`.
fn uses<const N: usize>(word: &str, body: &str, gpus: [&str; N]) -> [bool; N] {
    let text = shader(&format!("{body}\nstore_deref %own %y align=4"));
    gpus.map(|gpu| assembly_on(gpu, &text).contains(word))
}

#[test]
fn a_byte_is_read_where_it_lies() {
    let body = "%byte:32 = ibfe %x 8:32 8:32\n%y:32 = imax %byte %x";
    assert_eq!(uses("v_bfe", body, ["gfx803", "gfx1030", "gfx1100"]), [false, false, true]);
    check_function(body, |x| i32::from((x >> 8) as i8).max(x as i32) as u32);
}

#[test]
fn a_byte_is_extracted_if_one_of_its_users_needs_that() {
    let body = "%byte:32 = ubfe %x 16:32 8:32\n%most:32 = umax %byte %x\n%y:32 = imul %most %byte";
    assert_eq!(uses("sdwa", body, ["gfx803", "gfx1030"]), [false, false]);
    check_function(body, |x| x.max(x >> 16 & 255).wrapping_mul(x >> 16 & 255));
}

#[test]
fn uniform_floats_stay_on_the_scalar_unit_where_it_has_them() {
    let body = "%count:32 = system_value value=workgroup_count
                %a:32 = u2f %count
                %b:32 = fmul %a 0x40400000:32
                %c:32 = fmax %b %a
                %y:32 = f2u %c";
    assert_eq!(uses("s_mul_f32", body, ["gfx1100", "gfx1150", "gfx1201"]), [false, true, true]);
    check_function(body, |_| 3);
}

#[test]
fn only_an_inexact_multiply_add_rounds_twice() {
    // The square of 1 + 2^-12 has a last bit that only a fused operation keeps.
    let body = |flags| {
        format!(
            "%bit:32 = iand %x 0x800:32
             %a:32 = ior %bit 0x3f800000:32
             %y:32 = ffma %a %a 0xbf800000:32 {flags}"
        )
    };
    assert_eq!(uses("v_mad_f32", &body(""), ["gfx803", "gfx900", "gfx1030"]), [true, true, false]);
    check_function(&body("flags=exact"), |x| {
        let a = f32::from_bits(x & 0x800 | 0x3f80_0000);
        a.mul_add(a, -1.0).to_bits()
    });
}

#[test]
fn the_vector_unit_stands_in_for_a_scalar_high_product() {
    let body = "%count:32 = system_value value=workgroup_count
                %large:32 = inot %count
                %y:32 = umul_high %large %large";
    assert_eq!(uses("v_mul_hi_u32", body, ["gfx803", "gfx900"]), [true, false]);
    check_function(body, |_| ((0xffff_fffe_u64 * 0xffff_fffe) >> 32) as u32);
}

#[test]
fn scratch_memory_is_reached_in_the_way_that_each_gpu_has() {
    let body = "%at:32 = iand %x 63:32
                %slot:deref = deref_index %private %at stride=4
                %first:deref = deref_member %private offset=0
                store_deref %first 7:32 align=4
                store_deref %slot %id align=4
                store_deref %slot %x align=4
                %y:32 = load_deref %first align=4";
    let gpus = ["gfx803", "gfx900", "gfx1030", "gfx1100"];
    assert_eq!(uses("scratch_load", body, gpus), [false, true, true, true]);
    assert_eq!(uses("s_setreg", body, gpus), [false, false, true, false]);
    check_function(body, |x| if x % 64 == 0 { x } else { 7 });
}
