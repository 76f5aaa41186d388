//! The shape of machine code, and the limits of the back end.

use realgar::{Abi, Compiler};

use crate::harness::{
    assembly, check, check_function, check_glsl, check_input, count, glsl, on_gpu, options, shader,
};

/// The code for a body that works out `%y`.
fn code_of(body: &str) -> String {
    assembly(&shader(&format!("{body}\nstore_deref %own %y align=4")))
}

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

#[test]
fn neighbouring_bytes_are_loaded_together_whatever_their_alignment() {
    let body = "%at:32 = iand %x 63:32
        %place:deref = deref_index %other %at stride=1
        %a:8 %b:8 %c:8 %d:8 = load_deref %place align=1
        %low:16 = pack %a %b
        %high:16 = pack %c %d
        %y:32 = pack %low %high";
    let loads = |body: &str| count(&code_of(body), "buffer_load_u8");
    assert_eq!((loads(body), loads(&body.replace("align=1", "align=1 access=robust"))), (0, 4));
    check_function(body, |x| 1000u32.rotate_right(8 * (x % 4)));
}

#[test]
fn two_halves_that_are_worked_out_alike_share_their_instructions() {
    // Small whole numbers, so that every step is exact.
    let body = |last| {
        format!(
            "%small:32 = iand %x 0x70007:32
        %ones:32 = ior %small 0x64006400:32
        %a:16 = trunc %ones
        %b:16 = high_half %ones
        %c:16 = fadd %b 0xe400:16
        %d:16 = fadd %a 0xe400:16
        %negated:16 = fneg %d
        %e:16 = ffma %c 0x4000:16 0x6480:16
        %g:16 = {last}
        %y:32 = pack %e %g"
        )
    };
    let (alike, unlike) = (body("ffma %negated 0x4200:16 0x6480:16"), body("fmax %d %a"));
    let packed = |body: &str| code_of(body).matches("v_pk_").count();
    assert_eq!((packed(&alike), packed(&unlike)), (2, 0));
    check_function(&alike, |x| (0x6480 + 2 * (x >> 16 & 7)) | (0x6480 - 3 * (x & 7)) << 16);
}

#[test]
fn a_texel_s_constant_halves_are_both_stored_even_if_they_are_equal() {
    let body = "%t:deref = deref_resource 0:32 variable=@4
        image_store %t %x %x 0x4500:16 0x4500:16 dimension=2d number=float mask=3";
    let image = "variable @4 space=image binding=0,2,1 kind=storage_image\n%f = block";
    let code = assembly(&shader(body).replace("%f = block", image));
    assert!(code.contains("0x45004500"), "{code}");
}

#[test]
fn lds_accesses_are_paired_unless_one_of_the_other_kind_comes_between() {
    let body = |between| {
        format!(
            "%row:32 = iand %id 15:32
        %first:deref = deref_index %shared %row stride=4
        %second:deref = deref_member %first offset=128
        %next:32 = iadd %row 100:32
        store_deref %first %row align=4
        store_deref %second %next align=4
        barrier execution=workgroup memory=workgroup space=shared acquire=1 release=1
        %a:32 = load_deref %first align=4
        {between}
        %b:32 = load_deref %second align=4
        %y:32 = imul %a %b"
        )
    };
    let pairs = |between| {
        let code = code_of(&body(between));
        (count(&code, "ds_store_2addr_b32"), count(&code, "ds_load_2addr_b32"))
    };
    let store = "%any:deref = deref_index %shared %x stride=4\nstore_deref %any %x align=4";
    assert_eq!((pairs(""), pairs(store)), ((1, 1), (1, 0)));
    let expected: Vec<u32> = (0..64).map(|id| (id % 16) * (id % 16 + 100)).collect();
    check(&format!("{}\nstore_deref %own %y align=4", body("")), &[0; 64], &expected);
}

#[test]
fn a_loop_takes_one_branch_in_each_trip() {
    let body = "%trips:32 = system_value value=workgroup_count
        %loop %i:32 %v:32 = loop 0:32 %x
          %done:1 = uge %i %trips
          %guard = if %done
            exit %v to=%loop
          else
            exit to=%guard
          end
          %next:32 = iadd %i 1:32
          %turned:32 = bit_reverse %v
          continue %next %turned to=%loop
        %y:32 = end";
    assert_eq!(count(&code_of(body), "s_branch"), 0);
    check_function(body, u32::reverse_bits);
}

#[test]
fn a_dot_product_starts_from_what_it_is_added_to() {
    let body = |flags| {
        format!(
            "%byte:32 = iand %x 255:32
        %a:32 = u2f %byte
        %b:32 = ffloor %a
        %c:32 = fceil %a
        %p:32 = fmul %a %b
        %q:32 = fmul %b %c
        %dot:32 = fadd %p %q
        %sum:32 = fadd %dot %a {flags}
        %y:32 = f2u %sum"
        )
    };
    let adds = |flags| code_of(&body(flags)).contains("add_f32");
    assert!(!adds("") && adds("flags=exact"));
    check_function(&body(""), |x| (x & 255) * (2 * (x & 255) + 1));
}

#[test]
fn a_scalar_load_is_right_when_only_the_sum_of_its_address_is_aligned() {
    // The compiler cannot tell that this is two.
    let two = "%zero:32 = system_value value=workgroup_id\n%two:32 = iadd %zero 2:32
        %odd:32 = imul %two %two\n%part:32 = ushr %odd 1:32";
    let global = "%start:64 = deref_address %data
        %wide:64 = zext %part
        %address:64 = iadd %start %wide
        %base:deref = deref_cast %address space=global align=2";
    for base in [global, "%base:deref = deref_index %data %part stride=1"] {
        for step in ["deref_member %base offset=258", "deref_index %base %part stride=129"] {
            let body = format!(
                "{two}\n{base}\n%place:deref = {step}
                %y:32 = load_deref %place align=4 access=unchanging
                store_deref %own %y align=4"
            );
            let data: Vec<u32> = (0..66).collect();
            check(&body, &data, &[&[65; 64][..], &data[64..]].concat());
        }
    }
}

#[test]
fn a_mixed_multiply_add_has_no_literal() {
    let code =
        code_of("%half:16 = trunc %x\n%single:32 = f2f %half\n%y:32 = fmul %single 0x3e99999a:32");
    let mixed = code.lines().find(|line| line.contains("v_fma_mix_f32")).unwrap();
    assert!(!mixed.contains("0x"), "{mixed}");
}

#[test]
fn in_wave64_a_lane_mask_is_not_reused_without_a_wait() {
    let text = shader(
        "%zero:32 = system_value value=workgroup_id
        %small:1 = ult %x 9:32
        %a:32 = select %small %id %x
        %b:32 = imul %a %zero
        %large:1 = ult 99:32 %b
        %y:32 = select %large %b %a
        store_deref %own %y align=4",
    );
    let waits = |wave| {
        let compiled = Compiler::new().compile(text.as_bytes(), &options(wave, Abi::Vulkan));
        count(&compiled.unwrap().assembly(), "s_waitcnt_depctr")
    };
    assert_eq!((waits(32), waits(64)), (0, 1));
}

#[test]
fn a_result_that_replaces_a_partly_undefined_operand_overwrites_nothing_else() {
    let code = "layout(local_size_x = 2) in;
        layout(binding = 0) buffer B { uint64_t q[2]; uint d[]; };
        void main() {
            uint i = gl_LocalInvocationIndex, a = d[i], b = d[i + 2], c = d[i + 4];
            uvec2 u; u.x = a;
            uint64_t old = atomicExchange(q[i], pack64(u));
            d[i] = b + uint(old); d[i + 2] = c; d[i + 4] = uint(old >> 32); q[i] = 0;
        }";
    let data = [1, 2, 3, 4, 10, 20, 30, 40, 50, 60];
    check_input(&glsl(code), &data, &[0, 0, 0, 0, 31, 43, 50, 60, 2, 4]);
}

#[test]
fn the_longest_address_of_an_image_fits_when_registers_have_run_out() {
    let loads: String = (0..260).map(|k| format!("float v{k} = d[i + {}];", 2 * k)).collect();
    let uses: String = (0..260).map(|k| format!("z = z * r + v{k};")).collect();
    let code = format!(
        "#extension GL_ARB_sparse_texture_clamp : require
        layout(local_size_x = 64) in;
        layout(binding = 0) coherent buffer B {{ float d[]; }};
        layout(binding = 1) uniform sampler3D t;
        void main() {{
            uint i = gl_LocalInvocationIndex * 2048; {loads}
            vec3 at = vec3(v0, v5, v9), slope = vec3(v20, v30, v40);
            float r = textureGradOffsetClampARB(t, at, slope, slope, ivec3(1), v7).x, z = r; {uses}
            d[i] = z;
        }}"
    );
    for gpu in ["gfx803", "gfx900", "gfx1010"] {
        let compiled = Compiler::new().compile(&glsl(&code), &on_gpu(gpu)).unwrap();
        assert!(compiled.statistics().spilled_vgprs > 0);
    }
}

/// gfx1201's scalar multiply-add overwrites its addend, and its workgroup ids are in fixed places.
#[test]
fn a_scalar_that_is_overwritten_is_copied_if_it_lives_on() {
    let body = "uint n = d[1] & 255; float start = float(d[0] & 255), step = float(n);
        for (uint i = 0; i < n; i++) d[2 + i] = uint(start + float(i) * step);";
    check_glsl("", body, &[10, 4, 0, 0, 0, 0], &[10, 4, 10, 14, 18, 22]);
    let body = "uint n = d[0] & 255; float zero = uintBitsToFloat(gl_WorkGroupID.x);
        for (uint i = 0; i < n; i++) d[1 + i] = uint(fma(float(i), float(n), zero));";
    check_glsl("", body, &[4, 9, 9, 9, 9], &[4, 0, 4, 8, 12]);
}

/// The halves of this select are equal, which only selection finds.
#[test]
fn a_sign_is_not_moved_onto_a_constant_whose_sign_is_dropped() {
    let body = "uint i = gl_LocalInvocationIndex;
        uint64_t k = (d[i] & 1) != 0 ? 0x4040000000000001ul : 0x4040000000000002ul;
        d[i] = floatBitsToUint(-float(i + 1) * abs(uintBitsToFloat(uint(k >> 32))));";
    check_glsl("layout(local_size_x = 2) in;", body, &[0, 1], &[-3.0, -6f32].map(f32::to_bits));
}

#[test]
fn more_masks_than_fit_can_be_carried_round_a_loop_that_lanes_leave() {
    let body = "bool b[96];
        uint id = gl_LocalInvocationIndex, x = d[id], count = 0;
        [[unroll]] for (uint k = 0; k < 96; k++) b[k] = x * k % 4 == 1;
        for (uint trip = 0; trip < d[64]; trip++) {
            if (trip == x) break;
            [[unroll]] for (uint k = 0; k < 96; k++) b[k] = b[k] != (x + trip > k);
        }
        [[unroll]] for (uint k = 0; k < 96; k++) count += uint(b[k]);
        d[id] = count;";
    let count = |x: u32| {
        let flips = |k| (0..x.min(5)).filter(|trip| x + trip > k).count();
        (0..96).filter(|&k| (x * k % 4 == 1) != (flips(k) % 2 == 1)).count() as u32
    };
    let data = Vec::from_iter((0..64).chain([5]));
    let expected = Vec::from_iter((0..64).map(count).chain([5]));
    let globals =
        "#extension GL_EXT_control_flow_attributes : require\nlayout(local_size_x = 64) in;\n";
    check_glsl(globals, body, &data, &expected);
}
