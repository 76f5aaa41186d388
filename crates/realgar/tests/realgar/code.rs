//! The shape of machine code, and the limits of the back end.

use realgar::{Abi, Compiler};

use crate::harness::{assembly, check_function, count, options, shader};

#[test]
fn uniform_arithmetic_runs_on_the_scalar_unit() {
    let product = |source| {
        assembly(&shader(&format!(
            "%a:32 = system_value value={source}\n%y:32 = imul %a %a\nstore_deref %own %y align=4"
        )))
    };
    assert_eq!(
        (
            count(&product("workgroup_id"), "s_mul_i32"),
            count(&product("local_invocation_id"), "s_mul_i32")
        ),
        (1, 0)
    );
}

#[test]
fn an_exact_product_is_not_fused() {
    let fused = |flags| {
        assembly(&shader(&format!(
            "%p:32 = fmul %x %x {flags}\n%y:32 = fadd %p %x\nstore_deref %own %y align=4"
        )))
        .contains("v_fma")
    };
    assert!(fused("") && !fused("flags=exact"));
}

/// `count` values that are all live at once, made from `seed`.
fn crowd(count: u32, seed: &str) -> String {
    let made: String =
        (0..count).map(|at| format!("%v{at}:32 = imul {seed} {}:32\n", 2 * at + 1001)).collect();
    let used = |at: u32| format!("%turned:32 = bit_reverse %y\n%y:32 = ixor %turned %v{at}\n");
    format!(
        "{made}%y:32 = inot {seed}\n{}",
        (0..count).chain((0..count).rev()).map(used).collect::<String>()
    )
}

fn model_of_crowd(count: u32, seed: u32) -> u32 {
    (0..count)
        .chain((0..count).rev())
        .fold(!seed, |y, at| y.reverse_bits() ^ seed.wrapping_mul(2 * at + 1001))
}

#[test]
fn more_values_than_registers_are_spilled() {
    let uniform = format!(
        "%zero:32 = system_value value=workgroup_id\n%u:32 = iadd %zero 77:32\n{}",
        crowd(150, "%u")
    );
    let statistics = |body: &str| {
        let text = shader(&format!("{body}\nstore_deref %own %y align=4"));
        Compiler::new().compile(text.as_bytes(), &options(32, Abi::Vulkan)).unwrap().statistics()
    };
    assert!(
        statistics(&uniform).spilled_sgprs > 0 && statistics(&crowd(300, "%x")).spilled_vgprs > 0
    );
    check_function(&uniform, |_| model_of_crowd(150, 77));
    check_function(&crowd(300, "%x"), |x| model_of_crowd(300, x));
}

#[test]
fn a_branch_can_cross_any_amount_of_code() {
    const STEPS: u32 = 20_000;
    let chain: String = (0..STEPS)
        .map(|at| format!("%r:32 = bit_reverse %v\n%v:32 = ixor %r {}:32\n", 1000 + at))
        .collect();
    let body = format!(
        "%trips:32 = iand %x 1:32
        %loop %i:32 %v:32 = loop 0:32 %x hint=keep
          %done:1 = ult %trips %i
          %guard = if %done
            exit %v to=%loop
          else
            exit to=%guard
          end
          {chain}
          %next:32 = iadd %i 1:32
          continue %next %v to=%loop
        %y:32 = end"
    );
    check_function(&body, |x| {
        (0..=x & 1).flat_map(|_| 0..STEPS).fold(x, |v, at| v.reverse_bits() ^ (1000 + at))
    });
}

#[test]
fn lanes_get_their_values_where_a_branch_ends_in_another() {
    let body = "%big:1 = ult 5:32 %x
        %outer = if %big
          store_deref %other %x align=4
          exit %x to=%outer
        else
          %first:1 = elect
          %inner = if %first
            store_deref %other %x align=4
            exit to=%inner
          else
            exit to=%inner
          end
          exit 9:32 to=%outer
        %y:32 = end";
    check_function(body, |x| if x > 5 { x } else { 9 });
}
