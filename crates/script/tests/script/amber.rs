use realgar_script::Picture;

use crate::running::{assert_unsupported, check};

/// With the shaders `vs` and `fs`, which pass a colour from location 1, and the target `out`.
fn script(rest: &str) -> String {
    format!(
        "#!amber
SHADER vertex plain PASSTHROUGH
SHADER vertex vs GLSL
#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 color;
void main() {{ gl_Position = position + vec4(gl_InstanceIndex, 0, 0, 0); color = tint; }}
END
SHADER fragment fs GLSL
#version 450
layout(location = 0) in vec4 color;
layout(location = 0) out vec4 result;
void main() {{ result = color; }}
END
BUFFER out FORMAT B8G8R8A8_UNORM
{rest}"
    )
}

/// A fragment shader called `name`, whose colour is `value`.
fn fragment(name: &str, declarations: &str, value: &str) -> String {
    format!(
        "SHADER fragment {name} GLSL\n#version 450\nlayout(location = 0) out vec4 result;
        {declarations}\nvoid main() {{ result = {value}; }}\nEND\n"
    )
}

#[test]
fn an_indexed_instanced_draw_reads_its_vertex_data() {
    let text = script(
        "BUFFER corners DATA_TYPE R8G8_SNORM DATA 9 9  -127 -127  0 -127  -127 0  0 0 END
        BUFFER tints DATA_TYPE uint8 DATA 0 0 0 0  255 0 0 255  7 7 7 7  0 51 0 255 END
        BUFFER order DATA_TYPE uint16 DATA 0 1 2 2 1 3 END
        PIPELINE graphics p
          ATTACH vs
          ATTACH fs
          VERTEX_DATA corners LOCATION 0
          VERTEX_DATA tints LOCATION 1 RATE instance FORMAT R8G8B8A8_UNORM OFFSET 4 STRIDE 8
          INDEX_DATA order
          BIND BUFFER out AS color LOCATION 0
          FRAMEBUFFER_SIZE 8 6
        END
        CLEAR_COLOR p 1 2 3 4
        CLEAR p
        RUN p DRAW_ARRAY AS TRIANGLE_LIST INDEXED START_IDX 1 COUNT 6 INSTANCE_COUNT 2
        EXPECT out IDX 0 0 SIZE 4 3 EQ_RGBA 255 0 0 255
        EXPECT out IDX 4 0 SIZE 4 3 EQ_RGB 0 50 0 TOLERANCE 3%
        EXPECT out IDX 0 3 SIZE 8 3 EQ_RGBA 1 2 3 4",
    );
    let changes =
        [("SIZE 4 3", "SIZE 5 3"), ("3%", "1%"), ("SIZE 8 3", "SIZE 8 4"), ("INDEXED", "")];
    check("amber", &text, &changes);
}

#[test]
fn depth_stencil_blending_and_the_viewport_are_set() {
    let text = script(&format!(
        "{}BUFFER z FORMAT D32_SFLOAT_S8_UINT
        PIPELINE graphics p
          ATTACH plain
          ATTACH grey
          BIND BUFFER out AS color LOCATION 0
          BIND BUFFER z AS depth_stencil
          FRAMEBUFFER_SIZE 4 4
          VIEWPORT 0 0 SIZE 2 4 MIN_DEPTH 0.5 MAX_DEPTH 1.0
          DEPTH
            TEST on
            COMPARE_OP greater
          END
          STENCIL front_and_back
            TEST on
            COMPARE_OP greater
            REFERENCE 5
            PASS_OP increment_and_clamp
          END
          BLEND
            DST_COLOR_FACTOR one
          END
        END
        CLEAR_DEPTH p 0.25
        CLEAR_STENCIL p 2
        CLEAR p
        REPEAT 4
          RUN p DRAW_GRID POS 0 0 SIZE 4 2 CELLS 3 2
        END
        EXPECT out IDX 0 0 SIZE 2 2 EQ_RGBA 153 153 153 51
        EXPECT out IDX 2 0 SIZE 2 4 EQ_RGBA 0 0 0 0
        EXPECT out IDX 0 2 SIZE 4 2 EQ_RGBA 0 0 0 0",
        fragment("grey", "", "vec4(0.2)")
    ));
    check(
        "amber",
        &text,
        &[("p 0.25", "p 0.75"), ("REFERENCE 5", "REFERENCE 6"), ("REPEAT 4", "REPEAT 2")],
    );
}

#[test]
fn a_level_that_was_drawn_into_is_sampled() {
    let declarations =
        "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s;";
    let text = script(&format!(
        "{}BUFFER levels FORMAT R8G8B8A8_UNORM MIP_LEVELS 3
        SAMPLER clamped MIN_LOD 2 MAX_LOD 2 \\
          ADDRESS_MODE_U clamp_to_border BORDER_COLOR float_opaque_white
        PIPELINE graphics first
          ATTACH vs
          ATTACH fs
          BIND BUFFER levels AS color LOCATION 0 BASE_MIP_LEVEL 2
          FRAMEBUFFER_SIZE 2 2
        END
        PIPELINE graphics second
          ATTACH plain
          ATTACH look
          BIND BUFFER levels AS sampled_image DESCRIPTOR_SET 0 BINDING 0
          BIND SAMPLER clamped DESCRIPTOR_SET 0 BINDING 1
          BIND BUFFER out AS color LOCATION 0
          FRAMEBUFFER_SIZE 2 1
        END
        CLEAR_COLOR first 10 20 30 40
        CLEAR first
        RUN second DRAW_RECT POS 0 0 SIZE 2 1
        EXPECT out IDX 0 0 SIZE 1 1 EQ_RGBA 10 20 30 40
        EXPECT out IDX 1 0 SIZE 1 1 EQ_RGBA 255 255 255 255",
        fragment("look", declarations, "texture(sampler2D(t, s), gl_FragCoord.xy)")
    ));
    check("amber", &text, &[("MIN_LOD 2 MAX_LOD 2", "MAX_LOD 1"), ("clamp_to_border", "repeat")]);
}

#[test]
fn several_samples_are_resolved() {
    let text = script(&format!(
        "{}IMAGE many FORMAT B8G8R8A8_UNORM DIM_2D WIDTH 2 HEIGHT 2 SAMPLES 4
        PIPELINE graphics p
          ATTACH plain
          ATTACH numbered
          BIND BUFFER many AS color LOCATION 0
          BIND BUFFER out AS resolve
          FRAMEBUFFER_SIZE 2 2
        END
        RUN p DRAW_RECT POS 0 0 SIZE 2 2
        EXPECT out IDX 0 0 SIZE 2 2 EQ_RGBA 30 30 30 30",
        fragment("numbered", "", "vec4(gl_SampleID * 20 / 255.0)")
    ));
    check("amber", &text, &[("SAMPLES 4", "SAMPLES 8")]);
}

#[test]
fn a_compute_shader_reads_texel_buffers_and_writes_images() {
    let text = "#!amber
SHADER compute s GLSL
#version 450
layout(binding = 0) uniform samplerBuffer bytes;
layout(binding = 1, r32f) uniform image3D cube;
void main() { imageStore(cube, ivec3(1, 0, 1), texelFetch(bytes, 1).yyyy); }
END
BUFFER bytes DATA_TYPE R8G8_UNORM DATA 1 2 3 51 END
IMAGE cube DATA_TYPE float DIM_3D WIDTH 2 HEIGHT 1 DEPTH 2 FILL 7
PIPELINE compute p
  ATTACH s
  BIND BUFFER bytes AS uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER cube AS storage_image DESCRIPTOR_SET 0 BINDING 1
END
RUN p 1 1 1
EXPECT cube IDX 0 EQ 7 7 7 0.2";
    check("amber", text, &[("3 51", "3 52")]);
}

#[test]
fn buffers_are_compared_by_their_deviation_and_their_histograms() {
    // One of eight numbers is off by 128: the root of 128 * 128 / 8 is 45.25. In that channel,
    // half of the texels move half of the way.
    let text = "#!amber
BUFFER a DATA_TYPE vec4<uint8> DATA 0 1 2 3  200 5 6 7 END
BUFFER b DATA_TYPE vec4<uint8> DATA 0 1 2 3  72 5 6 7 END
EXPECT a RMSE_BUFFER b TOLERANCE 45.3
EXPECT a EQ_HISTOGRAM_EMD_BUFFER b TOLERANCE 0.25";
    check("amber", text, &[("45.3", "45.2"), ("0.25", "0.249")]);
}

#[test]
fn an_image_is_read_from_a_png_file() {
    let (folder, picture) =
        (tempfile::tempdir().unwrap(), Picture { size: [1, 2], bytes: (1..=8).collect() });
    std::fs::write(folder.path().join("a.png"), picture.to_png().unwrap()).unwrap();
    let script = realgar_script::parse(
        "#!amber\nBUFFER a FORMAT R8G8B8A8_UNORM FILE PNG a.png",
        folder.path(),
    );
    let buffer = &script.unwrap().buffers[0];
    assert_eq!((&buffer.bytes, buffer.image.unwrap().extent), (&picture.bytes, [1, 2, 1]));
}

#[test]
fn what_realgar_lacks_is_named() {
    assert_unsupported("amber", "#!amber\nSHADER geometry g GLSL\nEND", "geometry");
    assert_unsupported("amber", "#!amber\nPIPELINE graphics p\nBLEND\nCOLOR_OP screen", "screen");
    assert_unsupported("amber", "#!amber\nIMAGE a FORMAT R8_UINT WIDTH 99999", "16384");
}
