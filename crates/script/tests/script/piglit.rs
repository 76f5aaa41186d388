use crate::running::{assert_unsupported, check};

const SUFFIX: &str = "shader_test";

/// With the vertex shader that passes the position through.
fn fragment(shader: &str, commands: &str) -> String {
    format!(
        "Anything may come before the first section.
[require]
GL >= 4.3
GLSL >= 4.30
GL_ARB_gpu_shader5
INT GL_MAX_FRAGMENT_ATOMIC_COUNTERS >= 2
SIZE 8 8
depthbuffer

[vertex shader passthrough]

[fragment shader]
out vec4 color;
{shader}

[test]
{commands}"
    )
}

#[test]
fn uniforms_are_set_by_name() {
    let text = fragment(
        "struct Light { bool on; vec3 tints[2]; };
        uniform Light lights[2];
        uniform mat3x2 m;
        uniform float bias = 0.25;
        layout(location = 9) uniform double wide;
        layout(row_major) uniform Block { mat2 turned; } blocks[2];
        void main() {
            color = vec4(lights[1].tints[1].y + bias, m[2][0], blocks[1].turned[0][1], wide);
            if (lights[1].on != true) discard;
        }",
        "uniform float lights[1].on 0.5
        uniform vec3 lights[1].tints[1] 9 0x3e800000 9
        uniform mat3x2 m 9 9 9 9 0.2 9
        uniform dvec2 9 0.6 9
        ubo array index 1
        uniform mat2 Block.turned 9 0.4 9 9
        draw rect -1 -1 2 2
        probe all rgba 0.5 0.2 0.4 0.6",
    );
    check(
        SUFFIX,
        &text,
        &[("on 0.5", "on -0.0"), ("index 1", "index 0"), ("mat3x2 m 9", "mat3x2 n 9")],
    );
}

#[test]
fn rows_count_from_the_bottom_and_probes_have_a_tolerance() {
    let text = fragment(
        "void main() { color = vec4(gl_FragCoord.y / 8.0, gl_FragCoord.z, gl_FrontFacing, 1); }",
        "clear color 0 0 0 0.2
        clear depth 0.75
        clear
        enable GL_DEPTH_TEST
        draw rect ortho 0 0 4 2
        probe rgba 3 1 0.1875 0.5 1 1
        relative probe rgb (0.2, 0) (0.0625, 0.5, 1)
        probe rect rgba (0, 2, 8, 6) (0, 0, 0, 0.2)
        probe depth 0 0 0.5
        tolerance 0.1 0.01 0.01 0.01
        relative probe rect rgb (0, 0, 0.5, 0.25) (0.125, 0.5, 1)",
    );
    let changes = [
        ("depth 0.75", "depth 0.25"),
        ("enable", "disable"),
        ("tolerance 0.1", "tolerance 0.01"),
        ("draw rect", "frontface cw\ndraw rect"),
    ];
    check(SUFFIX, &text, &changes);
}

#[test]
fn samplers_read_the_texture_of_their_unit() {
    let text = fragment(
        "uniform sampler2D t[2];
        layout(binding = 5) uniform sampler2DShadow depths;
        void main() {
            vec2 at = gl_FragCoord.xy / 8.0;
            float lit = texture(depths, vec3(at, 0.5));
            color = vec4(texture(t[0], at).rg, textureLod(t[1], at, 1.0).b, lit);
        }",
        "texture shadow2D 5 (8, 8)
        texture rgbw 0 (4, 4) GL_RGBA16F
        texture miptree 3
        texparameter 2D base_level 1
        uniform int t[1] 3
        draw rect -1 -1 2 2
        probe rgba 0 0 1 0 1 1
        probe rgba 7 0 0 1 1 0
        texture checkerboard 0 0 (2, 2) (0.2, 0, 0, 0) (0, 0.4, 0, 0)
        draw rect -1 -1 2 2
        probe rgb 7 7 0.2 0 1
        probe rgb 0 7 0 0.4 1",
    );
    check(
        SUFFIX,
        &text,
        &[("base_level 1", "min nearest"), ("t[1] 3", "t[1] 4"), ("base_level", "max_level")],
    );
}

#[test]
fn a_compute_shader_has_images_buffers_and_counters() {
    let text = "[require]
GLSL >= 4.30

[compute shader]
layout(local_size_x = 4) in;
writeonly uniform image2D picture;
layout(binding = 3) buffer Block { float given; int sum; };
layout(binding = 1, offset = 4) uniform atomic_uint counter;
vec4 tint();
void main() {
    imageStore(picture, ivec2(gl_LocalInvocationID.x, 1), tint() * given);
    atomicAdd(sum, -1);
    atomicCounterIncrement(counter);
}

[compute shader]
vec4 tint() { return vec4(1, 0.5, 0, 2); }

[test]
ssbo 3 8
ssbo 3 subdata float 0 0.4
atomic counter buffer 1 2
atomic counter 1 1 10
texture rgbw 2 (4, 2) GL_RGBA8
image texture 2 GL_RGBA8
uniform int picture 2
compute 2 1 1
memory barrier GL_FRAMEBUFFER_BARRIER_BIT
fb tex 2d 2
probe rect rgba (0, 1, 4, 1) (0.4, 0.2, 0, 0.8)
probe rgb 0 0 1 0 0
probe ssbo int 3 4 == -8
probe atomic counter buffer 1 4 > 17";
    check(SUFFIX, text, &[("picture 2", "picture 1"), ("== -8", "< -8"), ("> 17", "> 18")]);
}

#[test]
fn columns_feed_attributes_by_name_and_planes_clip_when_enabled() {
    let text = "[require]
GLSL >= 1.50
SIZE 8 8

[vertex shader]
#version 150 compatibility
in mat2 pair[2];
flat out vec4 tint;
void main() {
    gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex;
    gl_ClipDistance[1] = 6.0 - gl_Vertex.x;
    tint = vec4(pair[1][1] / 10.0, gl_Color.ba);
}

[fragment shader]
#version 150 compatibility
flat in vec4 tint;
void main() { gl_FragColor = tint; }

[vertex data]
gl_Vertex/short/vec2  pair[1]/double/mat2/1
 0  0   9 9
16  0   9 9
 0 16   2 4

[test]
ortho
color 1 1 0.6 1
enable GL_CLIP_PLANE1
draw arrays GL_TRIANGLES 0 3
probe rect rgba (0, 0, 6, 8) (0.2, 0.4, 0.6, 1)
probe rect rgba (6, 0, 2, 8) (0, 0, 0, 0)";
    let changes = [
        ("PLANE1", "PLANE0"),
        ("ortho", "ortho 0 16 0 16"),
        ("ortho", "ortho\nprovoking vertex first"),
    ];
    check(SUFFIX, text, &changes);
}

#[test]
fn linking_is_expected_to_succeed_or_to_fail() {
    let sound = fragment("void main() { color = vec4(1); }", "link success");
    check(SUFFIX, &sound, &[("success", "error"), ("vec4(1)", "vec5(1)")]);
    let unlinked = fragment("vec4 absent(); void main() { color = absent(); }", "link error");
    check(SUFFIX, &unlinked, &[("error", "success"), ("= absent", "= undeclared")]);
}

#[test]
fn what_is_not_known_is_never_passed_over() {
    let text = fragment("void main() { color = vec4(1); }", "draw rect -1 -1 2 2");
    for (from, to, word) in [
        ("draw rect", "draw rect patch", "patch"),
        ("draw rect -1 -1 2 2", "blend barrier", "blend"),
        ("2 2", "2 2 slowly", "slowly"),
        ("[test]", "[geometry shader]", "geometry"),
        ("[vertex shader passthrough]", "", "fixed-function"),
        ("GL_ARB_gpu_shader5", "GL_ARB_shader_subroutine", "GL_ARB_shader_subroutine"),
        ("GL_ARB_gpu_shader5", "!GL_ARB_gpu_shader5", "gpu_shader5"),
        ("GL >= 4.3", "GL < 3.0", "GL <3.0"),
    ] {
        assert_unsupported(SUFFIX, &text.replace(from, to), word);
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_do_not_matter() {
    let text =
        fragment("void main() { color = vec4(1); }", "draw rect -1 -1 2 2\nprobe all rgb 1 1 1");
    let from_a_heading = text.split_once('\n').unwrap().1.replace('\n', "\r\n");
    check(SUFFIX, &format!("\u{feff}{from_a_heading}"), &[("1 1 1", "1 1 0")]);
}
