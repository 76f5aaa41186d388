//! Each rule, with a shader that breaks it and one that only just keeps it.

use realgar_glsl::Options;

use crate::harness::{messages, opengl};

/// The stage, the version, the shader with `$` in it, what may and may not stand there, and a part
/// of the message.
type Rule = (&'static str, &'static str, &'static str, [&'static str; 2], &'static str);

#[rustfmt::skip]
const OPENGL: &[Rule] = &[
    ("vert", "$", "float f = 1;", ["120", "110"], "expected `float`"),
    ("vert", "$", "uint u = 1;", ["400", "330"], "expected `uint`"),
    ("vert", "$", "int sample;", ["330", "400"], "expected a name"),
    ("vert", "$", "vec4 f() { return gl_Vertex; }", ["130", "150"], "`gl_Vertex`"),
    ("vert", "$", "out flat int i;", ["420", "330"], "order of qualifiers"),
    ("vert", "$", "int a[2][2];", ["430", "420"], "array of arrays"),
    ("vert", "$", "const int a = (1, 2);", ["330", "300 es"], "constant value"),
    ("frag", "300 es", "$ float f;", ["highp", ""], "needs a precision"),
    ("frag", "300 es", "int $(int a) { return a; }", ["mine", "abs"], "built-in function"),
    ("frag", "330", "$ in int i;", ["flat", "smooth"], "must be `flat`"),
    ("frag", "330", "out $ c;", ["vec2", "mat2"], "cannot be `mat2`"),
    ("frag", "130", "out vec4 c; void f() { c = vec4(1); $ = c; }", ["c", "gl_FragColor"],
        "cannot write both"),
    ("vert", "330", "void f(vec2 v) { v.$ = v; }", ["yx", "xx"], "one component twice"),
    ("vert", "420", "void f(in $ float x) {}", ["out", "in"], "cannot follow"),
    ("vert", "330", "void f($ float x) { x = 1.0; }", ["in", "const"], "`const`"),
    ("vert", "330", "int a[4]; int f() { return a[$]; }", ["3", "4"], "out of range"),
    ("vert", "330", "int a[]; int f() { return a[3]; } int a[$];", ["4", "3"], "indexed past"),
    ("vert", "330", "vec3 v = vec3(1, vec2(2)$);", ["", ", 3"], "no use for this argument"),
    ("vert", "330", "mat2x3 m; $ v = vec3(1) * m;", ["vec2", "vec3"], "found `vec2`"),
    ("vert", "330", "void f(int i) { switch (i) { case 1: case $: break; } }", ["2", "2 - 1"],
        "this label already"),
    ("vert", "330", "void g(); void f() { g(); } void g() { $; }", ["", "f()"], "recursive"),
    ("vert", "330", "void f() { for (int i;;) { int $; } }", ["j", "i"], "declared twice"),
    ("vert", "400", "void g(uint u); void g(float f); void f() { g($); }", ["1u", "1"],
        "ambiguous"),
    ("$", "330", "uniform sampler2D s; vec4 f() { return texture(s, vec2(0), 1.0); }",
        ["frag", "vert"], "cannot be used in vertex shaders"),
    ("geom", "330", "in float a[$]; layout(lines) in;", ["2", "3"], "3 elements where 2"),
    ("tesc", "400", "out float a[]; void f() { a[$] = 1.0; }", ["gl_InvocationID", "0"],
        "only at `gl_InvocationID`"),
    ("tesc", "400", "void main() { $ barrier(); }", ["", "if (true)"], "outside all control"),
    ("vert", "440", "layout(std140) uniform U { layout(offset = $) vec4 v; };", ["16", "8"],
        "multiple of 16"),
    ("vert", "440", "layout(location = 0, component = $) out vec2 v;", ["2", "3"], "does not fit"),
    ("vert", "430", "$ buffer B { int i; }; void f() { i = 1; }", ["writeonly", "readonly"],
        "`readonly`"),
    ("vert", "430", "layout($) uniform iimage2D i;", ["r32i", "r32f"], "does not suit"),
    ("frag", "330", "struct S { $ a; float f; }; float g(S s) { s.f = 1.0; return s.f; }",
        ["int", "sampler2D"], "a parameter that holds a sampler"),
    ("comp", "430", "$ int i; void f() { atomicAdd(i, 1); }", ["shared", ""], "an atomic needs"),
];

#[rustfmt::skip]
const VULKAN: &[Rule] = &[
    ("comp", "450", "layout(binding = 0) uniform $ u;", ["sampler2D", "float"], "outside blocks"),
    ("comp", "450", "$ buffer B { int i; };", ["layout(binding = 0)", ""], "no binding"),
    ("vert", "450", "layout(location = 0) out mat2 m; layout(location = $) out float f;",
        ["2", "1"], "used twice"),
    ("comp", "450", "layout(constant_id = 0) const int n = 1; int a[n $ 2];", ["*", "* 1.0 *"],
        "constant integer"),
    ("comp", "450\n#extension GL_EXT_shader_16bit_storage : require",
        "layout(binding = 0) buffer B { float16_t h; }; void f() { h = $; }",
        ["float16_t(float(h) * 2.0)", "h + h"], "computing with `float16_t`"),
    ("comp", "450\n#extension GL_KHR_memory_scope_semantics : require",
        "shared int i; void f() { atomicStore(i, 1, gl_ScopeDevice, 0, gl_Semantics$); }",
        ["Relaxed", "Acquire"], "cannot acquire"),
    ("$", "460\n#extension GL_EXT_ray_tracing : require", "hitAttributeEXT vec2 h;",
        ["rchit", "rmiss"], "in miss shaders"),
];

fn check(rules: &[Rule], options: &Options, ending: &str) {
    for &(stage, version, code, choices, message) in rules {
        let [kept, broken] = choices.map(|choice| {
            let text = format!("#version {version}\n{code}{ending}").replace('$', choice);
            messages(&format!("a.{}", stage.replace('$', choice)), &text, options)
        });
        assert!(kept.is_empty(), "{code}: {kept:?}");
        assert!(broken.first().is_some_and(|it| it.contains(message)), "{code}: {broken:?}");
    }
}

#[test]
fn opengl_rules_hold() {
    check(OPENGL, &opengl(), "");
}

#[test]
fn vulkan_rules_hold() {
    check(VULKAN, &Options::default(), "void main() {}");
}
