//! GLSL, run on both engines.

use realgar::{Compiler, Glsl, Options};
use realgar_ir::Mode;

use crate::harness::{check_glsl, check_input, compiled, count, dispatch, final_ir, glsl};

/// A call on the second component of a pair, in a buffer and in shared memory. `M` stands for it.
#[track_caller]
fn check_atomic(vector: &str, call: &str, start: u32, end: u32) {
    let block = format!("layout(binding = 0) buffer B {{ {vector} v; {vector} old; }} b;");
    let in_buffer =
        format!("{block} void main() {{ b.old.x = {}; }}", call.replace("(M,", "(b.v.y,"));
    let in_shared = in_buffer
        .replace("b.v.y", "s.y")
        .replace("void main() {", &format!("shared {vector} s; void main() {{ s = b.v;"));
    let in_shared = format!("{} b.v = s; }}", in_shared.strip_suffix('}').unwrap());
    for code in [in_buffer, in_shared] {
        assert!(ir(&code).contains("deref_atomic"));
        check_input(&glsl(&code), &[7, start, 0, 0], &[7, end, start, 0]);
    }
}

fn ir(code: &str) -> String {
    Compiler::new().read(&glsl(code), &Options::default(), Mode::Plain).unwrap().to_string()
}

#[test]
fn an_atomic_follows_the_type_of_its_operand() {
    let (minus_two, float) = (-2i32 as u32, f32::to_bits);
    check_atomic("uvec2", "atomicAdd(M, 5)", 3, 8);
    check_atomic("ivec2", "atomicMin(M, 5)", minus_two, minus_two);
    check_atomic("uvec2", "atomicMin(M, 5)", minus_two, 5);
    check_atomic("ivec2", "atomicMax(M, 5)", minus_two, 5);
    check_atomic("uvec2", "atomicMax(M, 5)", minus_two, minus_two);
    check_atomic("uvec2", "atomicAnd(M, 10)", 12, 8);
    check_atomic("uvec2", "atomicOr(M, 10)", 12, 14);
    check_atomic("ivec2", "atomicXor(M, 10)", 12, 6);
    check_atomic("ivec2", "atomicExchange(M, 10)", 12, 10);
    check_atomic("uvec2", "atomicCompSwap(M, 12, 1)", 12, 1);
    check_atomic("uvec2", "atomicCompSwap(M, 1, 13)", 12, 12);
    check_atomic("vec2", "atomicAdd(M, 0.5)", float(2.0), float(2.5));
    check_atomic("vec2", "atomicMin(M, -3.0)", float(-2.0), float(-3.0));
    check_atomic("vec2", "atomicMax(M, -1.0)", float(-2.0), float(-1.0));
    check_atomic("vec2", "atomicExchange(M, 4.0)", float(-2.0), float(4.0));
}

#[test]
fn floats_are_compared_as_floats_before_they_are_swapped() {
    let (nan, float) = (f32::NAN.to_bits(), f32::to_bits);
    check_atomic("vec2", "atomicCompSwap(M, 0.0, 4.0)", float(-0.0), float(4.0));
    check_atomic("vec2", "atomicCompSwap(M, 1.0, 4.0)", float(2.0), float(2.0));
    check_atomic("vec2", &format!("atomicCompSwap(M, uintBitsToFloat({nan}u), 4.0)"), nan, nan);
}

#[test]
fn a_length_leaves_out_the_header_and_counts_by_the_stride() {
    // The first buffer has 100 bytes, and each of the second binding's has 256.
    let code = "layout(binding = 0) buffer A { int own, other, third; vec3 items[]; };
        layout(binding = 1, std140) buffer B { vec4 header[3]; float items[]; } blocks[2];
        void main() { own = items.length(); other = blocks[third].items.length(); }";
    let padded = |start: [u32; 3]| [&start[..], &[0; 22]].concat();
    check_input(&glsl(code), &padded([0, 0, 1]), &padded([5, 13, 1]));
}

#[test]
fn an_array_with_no_size_is_as_long_as_all_its_indices_need() {
    check_glsl("uint a[];", "d[0] = a.length(); a[4] = 1;", &[0], &[5]);
}

#[test]
fn each_part_of_an_expression_is_evaluated_once_and_in_order() {
    let next = "uint n = 0; uint next() { return n++; }";
    check_glsl(next, "d[next()] += 5; d[next()]++; d[2] = n;", &[1, 1, 0], &[6, 2, 2]);
    check_glsl(
        next,
        "d[0] = uint((next() + 1.0) * vec2(next(), 0)); d[1] = n++ - --n;",
        &[9, 9],
        &[1, 0],
    );
    check_glsl(
        next,
        "if (d[0] == 1 || next() == 0) d[0] = d[1] == 0 ? next() : n + 7;",
        &[1, 1],
        &[7, 1],
    );
    let swap = "void f(inout uint a, out float b, uint c) { b = a; a = c; }";
    check_glsl(
        swap,
        "uint i = 0; double x; f(d[i++], x, i); d[1] = uint(x) + i;",
        &[5, 0],
        &[1, 6],
    );
}

#[test]
fn swizzles_compose_and_store_only_their_components() {
    let body = "uvec4 v = uvec4(d[0], d[1], d[2], d[3]); v.wzx.yz = v.xy; v.yw[d[0]] = 9;
        for (int i = 0; i < 4; i++) d[i] = v[i];";
    check_glsl("", body, &[1, 2, 3, 4], &[2, 2, 1, 9]);
}

/// Each expression is worked out with `Z` as the constant 0, and as a 0 that is loaded.
#[test]
fn constants_fold_to_what_the_code_computes() {
    let float = f32::to_bits;
    for (expression, expected) in [
        ("uint((-7 + int(Z)) / 2)", -3i32 as u32),
        ("uint(int8_t(200 + Z) >> 2)", -14i32 as u32),
        ("uint(int64_t(uint16_t(int(Z) - 1)) * 65537l >> 1)", 0x7fff_ffff),
        ("uint(bitfieldExtract(0x50 + int(Z), 4, 3))", -3i32 as u32),
        ("bitfieldInsert(~Z, 2u, 8, 4)", 0xffff_f2ff),
        ("uint(findMSB(int(Z) - 256) + 100 * findLSB(Z))", -93i32 as u32),
        ("uint(findMSB(Z - (1l << 40)) * 100 + findLSB(Z + (3ul << 35)))", 3935),
        ("uint(bitCount(~uint64_t(Z) << 3))", 61),
        ("uint(int(3e10 + Z)) + uint(Z - 5.0)", 0x7fff_ffff),
        ("uint(bitCount(int16_t(Z - 3)) + bitfieldReverse(uint8_t(Z + 1)))", 15 + 128),
        ("packUnorm4x8(vec4(0.1 + Z, 0.3, 0, 0))", 0x4c1a),
        ("uint(findMSB(Z + 0x80000000ul))", 31),
        ("packSnorm4x8(vec4(-2, 1, Z, 0.25))", 0x2000_7f81),
        ("packHalf2x16(vec2(1 + Z, -2))", 0xc000_3c00),
        ("floatBitsToUint(16777216.0 + Z + 1.0 + 1.0)", float(16_777_216.0)),
        ("floatBitsToUint(mod(Z - 1.0, 4.0))", float(3.0)),
        ("floatBitsToUint((mat2x3(1, 2, 3, 4, 5, 6 + Z) * vec2(1, 10)).z)", float(63.0)),
        ("floatBitsToUint((vec3(1, 10, 100) * mat2x3(1, 2, 3, 4, 5, 6 + Z)).y)", float(654.0)),
        ("floatBitsToUint(inverse(mat3(mat2(1, 2, Z, 2)))[0][1])", float(-1.0)),
        ("floatBitsToUint(cross(vec3(1, 2, 3 + Z), vec3(4, 5, 7)).y)", float(5.0)),
        ("uint(float[](0.0, Z) == float[](-0.0, 0.0))", 1),
    ] {
        let [folded, computed] = ["0u", "d[2]"].map(|zero| expression.replace('Z', zero));
        let body = format!("d[0] = FOLDED; d[1] = {computed};");
        check_glsl(
            &format!("const uint FOLDED = {folded};"),
            &body,
            &[0; 3],
            &[expected, expected, 0],
        );
    }
}

#[test]
fn specialisation_reaches_sizes_and_what_is_derived() {
    let code = "layout(binding = 0) buffer D { uint d[]; };
        layout(constant_id = 3) const int N = 2; const float HALF = N / 2.0;
        void main() { int a[N * 2]; d[0] = a.length(); d[1] = uint(HALF * 10); }";
    let mut options = Options::default();
    options.specializations.insert(3, realgar::Specialization::Integer(5));
    let program = crate::harness::compiled(&glsl(code), &options);
    assert_eq!(crate::harness::dispatch(&program, &[0, 0]), [10, 25]);
}

#[test]
fn lines_reach_the_ir_only_if_they_are_asked_for() {
    let text =
        b"#version 450\nlayout(binding = 0) buffer D { uint d; };\nvoid main() {\n\nd = 1; }";
    let [without, with] = [false, true].map(|lines| {
        let mut glsl = Glsl::new("a.comp");
        glsl.lines = lines;
        let module = glsl.to_spirv(text).unwrap().bytes;
        Compiler::new().read(&module, &Options::default(), Mode::Plain).unwrap().to_string()
    });
    assert_eq!((count(&without, "line=0,5"), with.contains("line=0,5")), (0, true), "{with}");
}

#[test]
fn the_outputs_of_a_built_in_are_located_before_either_is_written() {
    check_glsl(
        "",
        "uint i = 0; umulExtended(d[1], 4u, i, d[i]);",
        &[0, 0x8000_0001, 0],
        &[4, 0x8000_0001, 0],
    );
}

#[test]
fn constants_fold_to_what_the_code_would_compute() {
    let body = "d[0] = floatBitsToUint(fract(-1e-10)); d[1] = floatBitsToUint(mod(1.0, 0.1));
        d[2] = float16BitsToUint16(float16_t(1.00048828125lf + 1e-12lf));";
    check_glsl("", body, &[9; 3], &[0x3f7f_ffff, 0, 0x3c01]);
}

#[test]
fn an_image_that_is_passed_keeps_its_non_uniform_index_and_takes_its_parameters_qualifiers() {
    let code = "layout(binding = 1, r32ui) uniform uimage2D images[4];
        layout(binding = 0) buffer D { uint d[]; };
        uint read(layout(r32ui) volatile uimage2D image) { return imageLoad(image, ivec2(0)).x; }
        void main() { d[0] = read(nonuniformEXT(images[gl_GlobalInvocationID.x])); }";
    let lowered = final_ir(&format!("layout(local_size_x = 4) in; {code}"));
    assert!(ir(code).contains("non_uniform") && lowered.contains("volatile"), "{lowered}");
}

#[test]
fn a_derivative_group_cannot_come_after_a_lookup() {
    let code = b"#version 460
        #extension GL_NV_compute_shader_derivatives : require
        layout(binding = 0) uniform sampler2D t;
        vec4 f() { return texture(t, vec2(0)); }
        layout(local_size_x = 2, local_size_y = 2, derivative_group_quadsNV) in;
        void main() { f(); }";
    let error = Glsl::new("a.comp").to_spirv(code).unwrap_err();
    assert!(error.to_string().contains("must come before"), "{error}");
}

#[test]
fn a_function_may_say_that_its_result_is_not_uniform() {
    let globals = "layout(local_size_x = 2) in; layout(binding = 1) buffer B { uint x; } all[2];
        nonuniformEXT uint same(uint i) { return i; }";
    let body = "uint i = gl_LocalInvocationIndex; d[i] = all[same(i)].x;";
    check_glsl(globals, body, &[0, 0], &[1000, 2000]);
}

#[test]
fn an_image_is_chosen_before_the_other_arguments_are_evaluated() {
    let code =
        "layout(binding = 1) uniform sampler2D t[2]; layout(binding = 0) buffer D { int d; };
        void main() { int i = 6; d = textureSize(t[i++ - 6], i).x; }";
    let shader = Compiler::new().read(&glsl(code), &Options::default(), Mode::Simplify);
    let mut shader = shader.unwrap();
    realgar_opt::optimize(&mut shader, &mut Default::default(), &mut |_, _| {});
    let text = shader.to_string();
    assert!(
        text.lines().any(|line| line.contains("image_size") && line.contains(" 7:32")),
        "{text}"
    );
}

/// Read as narrower ones, these literals would look like the ids of labels.
#[test]
fn the_literals_of_a_switch_are_as_wide_as_its_selector() {
    for label in 20..40 {
        let body = format!(
            "uint i = gl_LocalInvocationIndex;
            switch (uint64_t(d[0]) << 32) {{
                case {label}ul << 32: if (i == 0) d[3] = 1; d[1 + i] = subgroupAdd(1); break;
                case {label}ul: d[2] = 7;
            }}"
        );
        let code = format!(
            "layout(local_size_x = 2) in; layout(binding = 0) buffer D {{ uint d[]; }};
            void main() {{ {body} }}"
        );
        let program = compiled(&glsl(&code), &Options::default());
        assert_eq!(dispatch(&program, &[label, 0, 0, 0]), [label, 2, 2, 1]);
    }
}

#[test]
fn the_angle_of_a_huge_vector_is_found() {
    let body = "d[0] = uint(1000 * atan(uintBitsToFloat(d[0]), uintBitsToFloat(d[1])));";
    let (y, x) = (5e37f32.to_bits(), 1e38f32.to_bits());
    check_glsl("", body, &[y, x], &[463, x]);
}

#[test]
fn a_sparse_lookup_s_texel_is_located_before_its_bias_is_worked_out() {
    let code = |arguments| {
        let text = format!(
            "#version 450\n#extension GL_ARB_sparse_texture2 : require
            layout(binding = 0) uniform sampler2D s;
            layout(binding = 1) buffer B {{ vec4 v[2]; }};
            void main() {{ int i = 0; sparseTextureARB(s, vec2(0.5), {arguments}); }}"
        );
        let module = Glsl::new("a.frag").to_spirv(text.as_bytes()).unwrap().bytes;
        Compiler::new().compile(&module, &Options::default()).unwrap().assembly()
    };
    assert_eq!(code("v[i], float(++i)"), code("v[0], 1.0"));
}
