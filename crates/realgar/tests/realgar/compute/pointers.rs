//! Generic pointers: what is found out about them, and what no pass may assume.

use crate::harness::{after, assembly, check_function, count, left, shader};

/// The generic addresses of a dword of each space that is the invocation's own; and `%any`, which
/// is one of them by the low bits of `%x`.
const POINTERS: &str = "
    %mine:deref = deref_index %shared %id stride=4
    %global:64 = deref_address %own
    %local:64 = deref_address %mine
    %stack:64 = deref_address %private
    %bit0:32 = iand %x 1:32
    %bit1:32 = iand %x 2:32
    %is_odd:1 = ine %bit0 0:32
    %is_high:1 = ine %bit1 0:32
    %near:64 = select %is_high %local %stack
    %any:64 = select %is_odd %near %global
    %place:deref = deref_cast %any space=private,shared,global align=4";

fn with_pointers(body: &str) -> String {
    format!("{POINTERS}\n{body}")
}

fn accesses(body: &str, kind: &str) -> [usize; 3] {
    let body = with_pointers(&format!("{body}\nstore_deref %other %y align=4"));
    ["scratch", "shared", "global"].map(|space| {
        let text = after("lower", &shader(&body));
        let is_own = |line: &&str| !line.contains("unchanging");
        text.lines().filter(is_own).map(|line| count(line, &format!("{kind}_{space}"))).sum()
    })
}

#[test]
fn a_ladder_has_only_the_spaces_that_are_possible() {
    let load = |address| {
        format!(
            "store_deref %mine 1:32 align=4
            %seen:deref = deref_cast {address} space=private,shared,global align=4
            %y:32 = load_deref %seen align=4"
        )
    };
    assert_eq!(accesses(&load("%any"), "load"), [1, 1, 1]);
    assert_eq!(accesses(&load("%near"), "load"), [1, 1, 0]);
    assert_eq!(accesses(&load("%local"), "load"), [0, 1, 0]);
}

#[test]
fn spaces_are_followed_round_a_loop() {
    let body = |next| {
        format!(
            "%loop %pointer:64 %trip:32 = loop %global 0:32 hint=keep
              %at:deref = deref_cast %pointer space=private,shared,global align=4
              store_deref %at %trip align=4
              %more:1 = ult %trip %bit1
              %check = if %more
                %step:32 = iadd %trip 1:32
                continue {next} %step to=%loop
              else
                exit to=%loop
              end
            end
            %y:32 = load_deref %mine align=4"
        )
    };
    assert_eq!(accesses(&body("%global"), "store"), [0, 0, 1]);
    assert_eq!(accesses(&body("%local"), "store"), [0, 1, 1]);
}

#[test]
fn a_test_of_the_space_is_folded_where_it_is_known() {
    let body = |spaces| {
        with_pointers(&format!(
            "%seen:deref = deref_cast %near space=private,shared,global align=4
            %is:1 = deref_mode_is %seen space={spaces}
            %y:32 = select %is 5:32 6:32"
        ))
    };
    let tests = |spaces| {
        let text = shader(&format!("{}\nstore_deref %own %y align=4", body(spaces)));
        count(&after("simplify", &text), "deref_mode_is")
    };
    assert_eq!(["global", "private,shared", "shared"].map(tests), [0, 0, 1]);
    check_function(&body("global"), |_| 6);
    check_function(&body("shared"), |x| if x & 2 != 0 { 5 } else { 6 });
}

#[test]
fn a_variable_that_is_only_pointed_to_by_name_is_promoted() {
    let body = with_pointers(
        "%named:deref = deref_cast %stack space=private,shared,global align=4
        store_deref %named %x align=4
        %y:32 = load_deref %private align=4",
    );
    assert_eq!(left(&format!("{body}\nstore_deref %own %y align=4"), "store_scratch"), 0);
    check_function(&body, |x| x);
}

#[test]
fn a_store_that_may_reach_a_variable_is_seen_there() {
    for (variable, bits) in [("%private", 0b01), ("%mine", 0b11)] {
        let body = format!(
            "store_deref {variable} 7:32 align=4
            store_deref %place 9:32 align=4
            %y:32 = load_deref {variable} align=4"
        );
        check_function(&with_pointers(&body), |x| if x & 3 == bits { 9 } else { 7 });
    }
}

#[test]
fn a_store_that_a_generic_load_may_read_is_not_dead() {
    let body = "store_deref %private 7:32 align=4
        store_deref %mine 8:32 align=4
        %y:32 = load_deref %place align=4
        store_deref %private 1:32 align=4
        store_deref %mine 2:32 align=4";
    check_function(&with_pointers(body), |x| [x, 7, x, 8][x as usize & 3]);
}

#[test]
fn a_load_that_may_be_private_differs_between_lanes_at_one_address() {
    let body = "store_deref %private %x align=4
        %group:32 = system_value value=workgroup_id
        %is_first:1 = ieq %group 0:32
        %start:64 = deref_address %data
        %same:64 = select %is_first %stack %start
        %one:deref = deref_cast %same space=private,shared,global align=4
        %y:32 = load_deref %one align=4 access=volatile";
    check_function(&with_pointers(body), |x| x);
}

#[test]
fn an_atomic_works_in_every_space() {
    let body = "store_deref %private %x align=4
        store_deref %mine %x align=4
        %old:32 = deref_atomic %place 3:32 op=iadd align=4
        %new:32 = load_deref %place align=4
        %y:32 = ixor %old %new";
    check_function(&with_pointers(body), |x| x ^ x.wrapping_add(3));
}

#[test]
fn only_an_array_that_is_named_makes_a_long_loop_unroll() {
    let loops = |array| {
        let body = format!(
            "%pointed:deref = deref_cast %x space=private align=4
            %loop %trip:32 = loop 0:32
              %done:1 = uge %trip 60:32
              %check = if %done
                exit to=%loop
              else
                exit to=%check
              end
              %element:deref = deref_index {array} %trip stride=4
              store_deref %element %x align=4 access=volatile
              %step:32 = iadd %trip 1:32
              continue %step to=%loop
            end"
        );
        left(&body, "loop")
    };
    assert_eq!(["%private", "%pointed"].map(loops), [0, 1]);
}

#[test]
fn a_choice_of_two_shuffles_is_one_if_nothing_forbids_it() {
    let body = |between: &str| {
        format!(
            "%i:32 = iadd %id 3:32
            %j:32 = imul %id 5:32
            %left:32 = iand %i 31:32
            %right:32 = iand %j 31:32
            %first:32 = shuffle %id %left
            %second:32 = shuffle %id %right
            %is_small:1 = ult %x 0x80000000:32
            {between}
            %y:32 = select %is_small %first %second"
        )
    };
    let shuffles = |between| {
        let text = shader(&format!("{}\nstore_deref %own %y align=4", body(between)));
        count(&assembly(&text), "ds_bpermute_b32")
    };
    let leaving =
        "%is_zero:1 = ieq %x 0:32\n%test = if %is_zero\nexit to=%f\nelse\nexit to=%test\nend";
    assert_eq!(["", "store_deref %other %first align=4", leaving].map(shuffles), [1, 2, 2]);
    let low_bits = body("").replace("%y:32 =", "%lane:32 =")
        + "
        %wanted:32 = select %is_small %left %right
        %wrong:32 = ixor %lane %wanted
        %y:32 = iand %wrong 31:32";
    check_function(&low_bits, |_| 0);
}
