//! What lowering expands, against the host's arithmetic.

use crate::harness::{after, check_function, check_input, shader};

/// An operation on the low bits of `%x` and of its upper half.
fn narrow(op: &str, bits: u32) -> String {
    format!(
        "%upper:32 = ushr %x 16:32\n%a:{bits} = trunc %x\n%b:{bits} = trunc %upper\n\
         %c:{bits} = {op} %a %b\n%y:32 = zext %c"
    )
}

macro_rules! check_narrow {
    ($bits:literal, $unsigned:ty, $signed:ty) => {
        let unsigned: [(&str, fn($unsigned, $unsigned) -> $unsigned); 4] = [
            ("uadd_sat", <$unsigned>::saturating_add),
            ("usub_sat", <$unsigned>::saturating_sub),
            ("umul_high", |a, b| ((u32::from(a) * u32::from(b)) >> $bits) as $unsigned),
            ("umin", Ord::min),
        ];
        let signed: [(&str, fn($signed, $signed) -> $signed); 4] = [
            ("iadd_sat", <$signed>::saturating_add),
            ("isub_sat", <$signed>::saturating_sub),
            ("imul_high", |a, b| ((i32::from(a) * i32::from(b)) >> $bits) as $signed),
            ("imax", Ord::max),
        ];
        for (op, host) in unsigned {
            check_function(&narrow(op, $bits), |x| {
                host(x as $unsigned, (x >> 16) as $unsigned).into()
            });
        }
        for (op, host) in signed {
            check_function(&narrow(op, $bits), |x| {
                (host(x as $signed, (x >> 16) as $signed) as $unsigned).into()
            });
        }
    };
}

#[test]
fn narrow_operations_keep_their_width() {
    check_narrow!(8, u8, i8);
    check_narrow!(16, u16, i16);
}

#[test]
fn no_rule_brings_a_widened_operation_back() {
    let by_select = "%upper:32 = ushr %x 16:32\n%a:8 = trunc %x\n%b:8 = trunc %upper\n\
        %less:1 = ult %a %b\n%c:8 = select %less %a %b\n%y:32 = zext %c";
    for (body, op, bits) in [
        (by_select.into(), "umin", 8),
        (narrow("iadd_sat", 8), "iadd_sat", 8),
        (narrow("umul_high", 16), "umul_high", 16),
    ] {
        let text = shader(&format!("{body}\nstore_deref %own %y align=4"));
        let narrow_form = format!(":{bits} = {op} ");
        assert!(
            after("simplify", &text).contains(&narrow_form)
                && !after("memory", &text).contains(&narrow_form),
            "{op}"
        );
    }
}

#[test]
fn division_by_a_constant_is_exact() {
    for divisor in [1u32, 3, 7, 10, 14, 641, 1 << 31, 0x7fff_ffff, 0xffff_fffb, u32::MAX] {
        check_function(&format!("%y:32 = udiv %x {divisor}:32"), |x| x / divisor);
        check_function(&format!("%y:32 = idiv %x {divisor}:32"), |x| {
            (x as i32).wrapping_div(divisor as i32) as u32
        });
    }
}

#[test]
fn wide_division_by_a_constant_is_exact() {
    for divisor in [7u64, 10, 0x1ff_ffff_ffff, u64::MAX - 4] {
        let body = format!(
            "%wide:64 = pack %x %x\n%quotient:64 = udiv %wide {divisor:#x}:64\n\
             %y:32 = trunc %quotient"
        );
        check_function(&body, |x| (u64::from(x) * 0x1_0000_0001 / divisor) as u32);
    }
}

#[test]
fn division_by_a_variable_is_exact() {
    let divisor = "%moved:32 = ushr %x %x\n%d:32 = ior %moved 1:32\n%n:32 = inot %x";
    check_function(&format!("{divisor}\n%y:32 = udiv %n %d"), |x| !x / (x.wrapping_shr(x) | 1));
    check_function(&format!("{divisor}\n%y:32 = irem %n %d"), |x| {
        (!x as i32).wrapping_rem((x.wrapping_shr(x) | 1) as i32) as u32
    });
}

#[test]
fn a_scan_of_a_uniform_value_in_a_branch_counts_the_active_lanes() {
    let body = "%zero:32 = system_value value=workgroup_id
        %one:32 = iadd %zero 1.0:32
        %is_early:1 = ult %id 20:32
        %if = if %is_early
          %least:32 = inclusive_scan %one op=fmin cluster=32
          exit %least to=%if
        else
          exit 1.0:32 to=%if
        %y:32 = end";
    check_function(body, |_| 1f32.to_bits());
}

#[test]
fn a_floor_that_must_keep_special_values_converts_nan_to_zero() {
    let body = "%whole:32 = ffloor %x\n%y:32 = f2i %whole flags=special_values";
    check_function(body, |x| f32::from_bits(x).floor() as i32 as u32);
}

#[test]
fn minima_and_maxima_flush_denormals_if_the_shader_asks() {
    for choice in ["fmin %x 1.0:32", "fmax %x -1.0:32", "fsat %x"] {
        let text = shader(&format!("%y:32 = {choice}\nstore_deref %own %y align=4"));
        let text = text.replace("workgroup=", "f32=flush,nearest workgroup=");
        let (data, expected) = ([0x1234, 0x0080_0000].repeat(32), [0, 0x0080_0000].repeat(32));
        check_input(text.as_bytes(), &data, &expected);
    }
}
