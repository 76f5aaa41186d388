use crate::harness::{INVOCATIONS, check, check_function, left, samples};

/// Each invocation applies an atomic to the second component of a pair, which starts as `start`.
/// `value` makes `%value` from `%id`. The pair must end with `expected` there, and its first
/// component untouched.
fn check_atomic(op: &str, bits: u32, value: &str, start: u64, expected: u64) {
    let size = bits / 8;
    let dwords = |second: u64| {
        let pair = if bits == 32 {
            vec![7, second as u32]
        } else {
            vec![7, 7, second as u32, (second >> 32) as u32]
        };
        pair.into_iter().chain(std::iter::repeat(0)).take(INVOCATIONS as usize).collect::<Vec<_>>()
    };
    let kind = if op.contains("compare_swap") { "deref_atomic_swap" } else { "deref_atomic" };
    let operands = if op.contains("compare_swap") { "%expected %value" } else { "%value" };
    let atomic = |base: &str| {
        format!(
            "{value}\n%second:deref = deref_member {base} offset={size}\n\
             %old:{bits} = {kind} %second {operands} op={op} align={size}"
        )
    };
    let barrier =
        "barrier execution=workgroup memory=workgroup space=shared,storage acquire=1 release=1";
    let copy = |from: &str, to: &str| {
        format!(
            "%a:{bits} %b:{bits} = load_deref {from} align=4\n{barrier}\n\
             store_deref {to} %a %b align=4\n{barrier}"
        )
    };
    let by_address = format!(
        "%address:64 = deref_address %data\n\
         %global:deref = deref_cast %address space=global align=8\n{}",
        atomic("%global")
    );
    let in_shared = format!(
        "{}\n{}\n{barrier}\n{}",
        copy("%data", "%shared"),
        atomic("%shared"),
        copy("%shared", "%data")
    );
    for body in [atomic("%data"), by_address, in_shared] {
        check(&body, &dwords(start), &dwords(expected));
    }
}

#[test]
fn integer_atomics_work_in_every_memory_and_width() {
    for bits in [32, 64] {
        let mask = u64::MAX >> (64 - bits);
        let widen =
            if bits == 64 { "%value:64 = sext %narrow" } else { "%value:32 = iadd %narrow 0:32" };
        let value = format!("%narrow:32 = isub %id 20:32\n{widen}");
        let signed = |value: u64| (value << (64 - bits)) as i64;
        type Update<'a> = &'a dyn Fn(u64, u64) -> u64;
        let updates: [(&str, Update); 8] = [
            ("iadd", &|a, b| a.wrapping_add(b) & mask),
            ("and", &|a, b| a & b),
            ("or", &|a, b| a | b),
            ("xor", &|a, b| a ^ b),
            ("umin", &u64::min),
            ("umax", &u64::max),
            ("imin", &|a, b| if signed(a) < signed(b) { a } else { b }),
            ("imax", &|a, b| if signed(a) > signed(b) { a } else { b }),
        ];
        for (op, update) in updates {
            check_atomic(
                op,
                bits,
                &value,
                5,
                (0..64u64).map(|id| id.wrapping_sub(20) & mask).fold(5, update),
            );
        }
        let constant = |expected| {
            format!(
                "%value:{bits} = iadd 9:{bits} 0:{bits}\n\
                 %expected:{bits} = iadd {expected}:{bits} 0:{bits}"
            )
        };
        check_atomic("exchange", bits, &constant(0), 5, 9);
        check_atomic("compare_swap", bits, &constant(5), 5, 9);
        check_atomic("compare_swap", bits, &constant(6), 5, 5);
    }
}

#[test]
fn float_atomics_work_in_every_memory_and_width() {
    for bits in [32, 64] {
        let float = |number: f64| {
            if bits == 32 { (number as f32).to_bits().into() } else { number.to_bits() }
        };
        let value = format!("%narrow:32 = isub %id 20:32\n%value:{bits} = i2f %narrow");
        check_atomic("fadd", bits, &value, float(0.5), float(736.5));
        check_atomic("fmin", bits, &value, float(0.5), float(-20.0));
        check_atomic("fmax", bits, &value, float(0.5), float(43.0));
        let swap = format!("%value:{bits} = fabs 3.0:{bits}\n%expected:{bits} = fneg 0.0:{bits}");
        check_atomic("fcompare_swap", bits, &swap, float(0.0), float(3.0));
        check_atomic("fcompare_swap", bits, &swap, float(1.0), float(1.0));
    }
}

#[test]
fn only_an_atomic_that_the_hardware_lacks_is_a_loop() {
    assert_eq!(left("%old:64 = deref_atomic %data 1.0:64 op=fadd align=8", "loop"), 1);
    assert_eq!(left("%old:32 = deref_atomic %data 1.0:32 op=fadd align=4", "loop"), 0);
}

#[test]
fn an_atomic_gives_the_old_value() {
    check_function("%old:32 = deref_atomic %own 3:32 op=iadd align=4\n%y:32 = inot %old", |x| !x);
}

#[test]
fn an_unsized_array_has_the_whole_elements_that_fit() {
    let length = |offset| {
        format!(
            "%array:deref = deref_member %data offset={offset}\n\
             %y:32 = deref_array_length %array stride=12"
        )
    };
    check_function(&length(20), |_| (256 - 20) / 12);
    check_function(&length(300), |_| 0);
}

#[test]
fn lanes_with_different_descriptors_take_turns() {
    let body = "%which:32 = iand %x 1:32
        %buffer:deref = deref_resource %which variable=@1 flags=non_uniform
        %y:32 = load_deref %buffer align=4";
    check_function(body, |x| 1000 * (x % 2 + 1));
}

#[test]
fn a_robust_access_out_of_bounds_reads_zero_and_writes_nothing() {
    let body = "%far:deref = deref_member %own offset=128
        %y:32 = load_deref %far align=4 access=robust
        %further:deref = deref_member %own offset=256
        store_deref %further %x align=4 access=robust
        barrier execution=workgroup memory=workgroup space=storage acquire=1 release=1
        store_deref %own %y align=4";
    check(body, &samples(), &[&samples()[32..], &[0; 32]].concat());
}
