//! Each pass acts where it should, and not where it must not; and the result is still right.

use realgar_ir::{Builder, Mode, Op, Shader, Type};

use crate::harness::{after, check, check_function, check_glsl, count, left, shader};

fn stored(body: &str) -> String {
    format!("{body}\nstore_deref %own %y align=4")
}

/// Sums `%x` and the counter, while that is below `limit`.
fn counted(limit: &str, hint: &str) -> String {
    format!(
        "%small:32 = iand %x 7:32
        %loop %i:32 %sum:32 = loop 0:32 0:32 {hint}
          %done:1 = uge %i {limit}
          %guard = if %done
            exit %sum to=%loop
          else
            exit to=%guard
          end
          %term:32 = ixor %x %i
          %more:32 = iadd %sum %term
          %next:32 = iadd %i 1:32
          continue %next %more to=%loop
        %y:32 = end"
    )
}

#[test]
fn a_loop_is_unrolled_if_its_trips_are_few_and_it_is_not_to_be_kept() {
    for (limit, hint, loops) in
        [("5:32", "", 0), ("5:32", "hint=keep", 1), ("500:32", "", 1), ("500:32", "hint=remove", 0)]
    {
        assert_eq!(left(&stored(&counted(limit, hint)), "loop"), loops, "{limit} {hint}");
        let trips: u32 = limit.trim_end_matches(":32").parse().unwrap();
        check_function(&counted(limit, hint), |x| {
            (0..trips).fold(0, |sum, i| sum.wrapping_add(x ^ i))
        });
    }
    check_function(&counted("%small", ""), |x| {
        (0..x & 7).fold(0, |sum, i| sum.wrapping_add(x ^ i))
    });
}

fn first_iteration_selects(flag_afterwards: &str) -> String {
    format!(
        "%trips:32 = iand %x 3:32
        %loop %first:1 %i:32 %a:32 %b:32 %sum:32 = loop 1:1 0:32 %x 5:32 0:32 hint=keep
          %one:32 = select %first %a %b
          %two:32 = select %first %b %one
          %three:32 = imul %one %two
          %more:32 = iadd %sum %three
          %done:1 = uge %i %trips
          %guard = if %done
            exit %more to=%loop
          else
            exit to=%guard
          end
          %next:32 = iadd %i 1:32
          %again:1 = ieq %i 1:32
          %b2:32 = iadd %b %a
          continue {flag_afterwards} %next %more %b2 %more to=%loop
        %y:32 = end"
    )
}

fn model_of_first_iteration_selects(x: u32, first_again: bool) -> u32 {
    let (mut first, mut a, mut b, mut sum) = (true, x, 5u32, 0u32);
    for i in 0..=x & 3 {
        let one = if first { a } else { b };
        sum = sum.wrapping_add(one.wrapping_mul(if first { b } else { one }));
        (first, a, b) = (first_again && i == 1, sum, b.wrapping_add(a));
    }
    sum
}

#[test]
fn selects_on_the_first_iteration_become_parameters_even_when_they_feed_each_other() {
    assert_eq!(left(&stored(&first_iteration_selects("0:1")), "select"), 0);
    check_function(&first_iteration_selects("0:1"), |x| model_of_first_iteration_selects(x, false));
}

#[test]
fn a_select_on_a_flag_that_can_come_back_stays() {
    assert_eq!(left(&stored(&first_iteration_selects("%again")), "select"), 1);
    check_function(&first_iteration_selects("%again"), |x| {
        model_of_first_iteration_selects(x, true)
    });
}

#[test]
fn selecting_by_a_known_index_gives_that_choice() {
    let mut b = Builder::new(Mode::Simplify, &Shader::new("main", 32));
    let choices: Vec<_> = (0..7)
        .map(|_| {
            b.emit(
                Op::load_scratch,
                Type::B32,
                &[],
                realgar_ir::Attribute::Memory(realgar_ir::MemoryAccess::new(
                    realgar_ir::Alignment::of(4),
                    Default::default(),
                )),
            )
        })
        .collect();
    for (at, ty) in (0..7).zip([Type::B8, Type::B32, Type::B64].into_iter().cycle()) {
        let index = b.int(ty, at);
        assert_eq!(b.select_by_index(index, &choices), choices[at as usize]);
    }
}

/// Fills an array of `length`, with constants or with values, and reads it at a run-time index.
fn array(length: u32, is_constant: bool) -> String {
    let fill = |at: u32| {
        format!(
            "%v:32 = imul {} {at}:32\n%p:deref = deref_member %private offset={}\n\
             store_deref %p %v align=4\n",
            if is_constant { "3:32" } else { "%x" },
            4 * at
        )
    };
    let filled: String = (0..length).map(fill).collect();
    format!(
        "{filled}%at:32 = umod %x {length}:32\n\
         %place:deref = deref_index %private %at stride=4 length={length}\n\
         %y:32 = load_deref %place align=4"
    )
}

#[test]
fn an_indexed_array_becomes_selects_a_table_or_scratch_memory() {
    for (length, is_constant, sign) in
        [(5, false, "select"), (64, true, "constant_data_address"), (64, false, "load_scratch")]
    {
        let text = after("memory", &shader(&stored(&array(length, is_constant))));
        assert!(
            count(&text, sign) > 0 && (sign == "load_scratch" || count(&text, "load_scratch") == 0),
            "{text}"
        );
        check_function(&array(length, is_constant), |x| {
            (x % length).wrapping_mul(if is_constant { 3 } else { x })
        });
    }
}

#[test]
fn a_short_if_becomes_a_select_unless_it_has_an_effect() {
    let branch = |arm| {
        format!(
            "%odd:1 = ult %x 9:32\n%if = if %odd\n{arm}\n%a:32 = inot %x\nexit %a to=%if\nelse\n\
             exit %x to=%if\n%y:32 = end"
        )
    };
    assert_eq!(left(&stored(&branch("")), "if"), 0);
    assert_eq!(left(&stored(&branch("store_deref %other %x align=4")), "if"), 1);
    check_function(&branch(""), |x| if x < 9 { !x } else { x });
}

#[test]
fn a_store_is_forwarded_unless_something_that_may_alias_comes_between() {
    let body = |between| {
        stored(&format!(
            "%a:32 = inot %x\nstore_deref %own %a align=4\n{between}\n\
             %b:32 = load_deref %own align=4\n%y:32 = imul %b %b"
        ))
    };
    let counts =
        |between| (left(&body(between), "load_buffer"), left(&body(between), "store_buffer"));
    assert_eq!(counts(""), (1, 1));
    assert_eq!(counts("store_deref %other %x align=4"), (2, 3));
    assert_eq!(
        counts("barrier execution=workgroup memory=workgroup space=storage acquire=1 release=1"),
        (2, 2)
    );
}

#[test]
fn neighbouring_accesses_are_merged() {
    let load = |at: u32| {
        format!(
            "%i:32 = iadd %x {at}:32\n%p:deref = deref_index %other %i stride=4\n\
             %v{at}:32 = load_deref %p align=4\n"
        )
    };
    let body = |far| stored(&format!("{}{}%y:32 = iadd %v1 %v{far}", load(1), load(far)));
    assert_eq!([2, 3, 4].map(|far| left(&body(far), "load_buffer")), [2, 2, 3]);
}

#[test]
fn stores_of_different_widths_that_overlap_keep_their_order() {
    let body = "%third:deref = deref_member %private offset=8
        %at:32 = ushr %id 6:32
        %wide:64 = zext %x
        store_deref %third %wide align=8
        %second:deref = deref_member %private offset=4
        store_deref %second 1:32 2:32 %id align=4
        %y:32 = load_deref %third align=4 access=volatile";
    check_function(body, |_| 2);
}

#[test]
fn a_value_may_be_used_after_the_loop_that_made_it() {
    let body = "%limit:32 = iand %x 15:32
        %loop %i:32 = loop 0:32 hint=keep
          %y:32 = iadd %i 1:32
          %done:1 = uge %i %limit
          %guard = if %done
            exit to=%loop
          else
            continue %y to=%loop
          end
        end";
    check_function(body, |x| (x & 15) + 1);
}

#[test]
fn the_text_form_reads_back() {
    for pass in ["read", "simplify", "memory"] {
        let text = after(pass, &shader(&stored(&array(64, true))));
        assert_eq!(realgar_ir::text::parse(&text).unwrap().to_string(), text);
    }
}

#[test]
fn ifs_with_one_condition_are_fused_unless_what_is_between_needs_the_first() {
    let body = |between| {
        format!(
            "%small:1 = ult %x 9:32
        %first = if %small
          %a:32 = load_deref %other align=4
          exit %a to=%first
        else
          exit 1:32 to=%first
        %p:32 = end
        %q:32 = imul {between} 3:32
        %second = if %small
          %next:deref = deref_member %other offset=4
          %b:32 = load_deref %next align=4
          %sum:32 = iadd %b %p
          exit %sum to=%second
        else
          exit %p to=%second
        %r:32 = end
        %y:32 = ixor %q %r"
        )
    };
    assert_eq!((left(&stored(&body("%x")), "if"), left(&stored(&body("%p")), "if")), (1, 2));
    check_function(&body("%x"), |x| x.wrapping_mul(3) ^ if x < 9 { 2000 } else { 1 });
    check_function(&body("%p"), |x| if x < 9 { 3000 ^ 2000 } else { 3 ^ 1 });
}

#[test]
fn a_first_arm_can_jump_further_than_a_second_that_always_leaves() {
    let body = "%outer = block
          %inner = block
            %small:1 = ult %x 9:32
            %choice = if %small
              %tiny:1 = ult %x 2:32
              %far = if %tiny
                exit 1:32 to=%outer
              else
                exit to=%far
              end
              exit to=%choice
            else
              %near = if %small
                exit to=%inner
              else
                exit to=%inner
              end
              unreachable
            end
            store_deref %other %x align=4
            exit to=%inner
          end
          exit 2:32 to=%outer
        %y:32 = end";
    check_function(body, |x| if x < 2 { 1 } else { 2 });
}

#[test]
fn a_robust_access_before_a_buffer_does_not_take_its_neighbour_with_it() {
    // `%x` is 9 in every invocation, so these are the elements -1 and 0.
    let places = "%index:32 = ixor %x 9:32
        %before:32 = iadd %index 0xffffffff:32
        %low:deref = deref_index %data %before stride=4
        %high:deref = deref_index %data %index stride=4
        barrier execution=workgroup memory=workgroup";
    let loads = "%a:32 = load_deref %low align=4 access=robust
        %b:32 = load_deref %high align=4 access=robust
        %y:32 = isub %b %a
        store_deref %own %y align=4";
    let stores = "store_deref %low 5:32 align=4 access=robust
        store_deref %high 7:32 align=4 access=robust";
    let mut expected = [9; 64];
    check(&format!("{places}\n{loads}"), &[9; 64], &expected);
    expected[0] = 7;
    check(&format!("{places}\n{stores}"), &[9; 64], &expected);
}

#[test]
fn the_first_iteration_is_over_once_some_trips_have_been_unrolled() {
    let body = "bool first = true; uint a = 100, b = 200, last = d[0];
        for (uint i = 0;; i++, first = false) {
            uint v = first ? a : b; d[i] = v; a += v; b++;
            if (i < last) continue;
            if (i >= 1) break;
        }";
    check_glsl("", body, &[4, 0, 0, 0, 0], &[100, 201, 202, 203, 204]);
}

#[test]
fn an_index_bounds_the_trips_only_if_nothing_can_leave_before_it() {
    let body = "uint a[4] = uint[4](0, 0, 0, 0), n = d[0], r = 0;
        for (uint i = 0;; i++) {
            if (i == n) { r = 1; break; } else if (i == 4) { r = 2; break; }
            a[i] = i + 1;
        }
        d[1] = r + a[3] * 16;";
    check_glsl("", body, &[7, 0], &[7, 66]);
}

#[test]
fn branches_whose_arms_talk_to_each_other_are_not_fused() {
    let body = "bool c = d[gl_LocalInvocationIndex] == 0;
        if (c) { d[4] = 1; } else { atomicExchange(d[3], 5); }
        if (c) { d[2] = atomicAdd(d[3], 0); }";
    check_glsl("layout(local_size_x = 2) in;", body, &[0, 1, 0, 0, 0], &[0, 1, 5, 5, 1]);
}
