use crate::running::{assert_unsupported, check};

const SHADERS: &str = "[require]
fbsize 8 4
depthstencil D24_UNORM_S8_UINT

[vertex shader]
#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 color;
void main() { gl_Position = position; color = tint; }

[fragment shader]
#version 450
layout(location = 0) in vec4 color;
layout(location = 0) out vec4 result;
layout(binding = 2) uniform Block { vec4 extra; };
void main() { result = color + extra; }
";

#[test]
fn columns_and_indices_are_drawn_and_probed() {
    let text = format!(
        "{SHADERS}
[vertex data]
0/float/vec2  1/A8B8G8R8_UNORM_PACK32
 0 -1  0xff0000ff
 1 -1  0xff0000ff
 0  1  0xff0000ff
 1  1  0xff0000ff

[indices]
0 1 2 65535
2 1 3

[test]
uniform ubo 2 vec4 0 0 0.2 0 0
clear color 0 0 1 0
clear
primitiveRestartEnable true
draw arrays indexed TRIANGLE_STRIP 0 7
probe rect rgba (4, 0, 4, 4) (1, 0.2, 0, 1)
relative probe rect rgb (0, 0, 0.5, 1) (0, 0, 1)
draw rect ortho 1 1 2 2
relative probe rgba (0.25, 0.5) (0, 0.2, 0, 1)
tolerance 0.1
probe rgb (0, 0) (0.05, 0, 1)"
    );
    check(
        "vkscript",
        &text,
        &[("0.5, 1)", "0.7, 1)"), ("1 1 2 2", "1 1 1 2"), ("tolerance 0.1", "")],
    );
}

#[test]
fn vulkans_fields_set_the_fixed_functions() {
    let text = format!(
        "{SHADERS}
[test]
ubo 2 subdata vec4 0 0.2 0.2 0.2 0
clear depth 0.5
clear stencil 3
clear
depthTestEnable true
depthCompareOp VK_COMPARE_OP_LESS
depthBoundsTestEnable true
maxDepthBounds 0.75
stencilTestEnable true
back.compareOp VK_COMPARE_OP_EQUAL
back.reference 3
cullMode VK_CULL_MODE_FRONT_BIT
blendEnable true
dstColorBlendFactor VK_BLEND_FACTOR_ONE
colorWriteMask VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_A_BIT
draw rect -1 -1 2 2
draw rect -1 -1 2 2
probe all rgba 0.4 0 0 1"
    );
    let changes = [
        ("OP_LESS", "OP_GREATER"),
        ("Bounds 0.75", "Bounds 0.25"),
        ("reference 3", "reference 4"),
        ("FRONT_BIT", "BACK_BIT"),
        ("blendEnable true", "frontFace VK_FRONT_FACE_CLOCKWISE"),
    ];
    check("vk_shader_test", &text, &changes);
    assert_unsupported("vkscript", &text.replace("blendEnable", "logicOpEnable"), "logicOpEnable");
}

#[test]
fn a_draw_needs_no_fragment_shader() {
    let text = "[vertex shader]
#version 450
layout(binding = 0) buffer Block { int seen[]; };
void main() { seen[gl_VertexIndex] += gl_InstanceIndex + 1; gl_Position = vec4(0, 0, 0, 1); }

[test]
ssbo 0 16
draw arrays POINT_LIST 1 2
probe ssbo int 0 0 == 0 1 1 0";
    check("vkscript", text, &[("LIST 1 2", "LIST 1 3")]);
}
