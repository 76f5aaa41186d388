//! What lowering does for images, in fragment shaders whose results are known.

use realgar::PipelineState;
use realgar_device::Resources;
use realgar_interp::Slots;
use realgar_ir::Location;
use realgar_memory::{Dimension, Format, Image, Memory, Place, Sampler, Texel};

use super::pipelines::{floats, for_each_gpu, quad};

/// Each texel of a level of a layer is `first`, plus ten times the layer, plus the level.
fn image(
    memory: &mut Memory,
    dimension: Dimension,
    [width, height]: [u32; 2],
    layers: u32,
    first: u32,
) -> Image {
    let mut image =
        Image::new(0, Format::from_name("R32_SFLOAT").unwrap(), dimension, [width, height, 1]);
    (image.layers, image.arrayed, image.levels, image.stored_levels) = (layers, layers > 1, 4, 4);
    image.address = memory.allocate(vec![0; image.size() as usize]);
    for (layer, level) in (0..layers).flat_map(|layer| (0..4).map(move |level| (layer, level))) {
        let texel = Texel::from_floats([(first + 10 * layer + level) as f32; 4]);
        for at in 0..width * height {
            let mut place = Place { level, ..Place::at([at % width, at / width, 0]) };
            place.coordinates[dimension.axes()] = layer;
            image.store(memory, place, texel).unwrap();
        }
    }
    image
}

/// What `color` is in each lane of a quad, which sees its number as `lane`. All GPUs must agree.
fn colors(uniform: &str, color: &str, images: Vec<Image>, memory: &mut Memory) -> Vec<[f32; 4]> {
    let code = format!(
        "#extension GL_EXT_nonuniform_qualifier : require
        #extension GL_EXT_shader_atomic_float : require
        {uniform}; layout(location = 0) out vec4 o;
        void main() {{ int lane = int(gl_FragCoord.x); o = vec4({color}); }}"
    );
    let samplers = vec![Sampler { max_lod: 15.0, ..Sampler::default() }; images.len()];
    let (images, samplers) = ([((0, 0), images)].into(), [((0, 0), samplers)].into());
    let resources = Resources { images, samplers, ..Resources::default() };
    let before = memory.clone();
    let run = |compiled: &Vec<_>| -> Vec<_> {
        *memory = before.clone();
        let lanes = quad(&compiled[0], &Slots::default(), &resources, memory);
        lanes.iter().map(|slots| floats(slots, Location::Numbered(0))).collect()
    };
    let mut found: Vec<_> =
        for_each_gpu(&[("frag", &code)], &PipelineState::default()).iter().map(run).collect();
    assert!(found.iter().all(|each| *each == found[0]), "{found:?}");
    found.remove(0)
}

fn reds(colors: &[[f32; 4]]) -> Vec<f32> {
    colors.iter().map(|color| color[0]).collect()
}

#[test]
fn sizes_are_those_of_the_view() {
    let mut memory = Memory::new();
    let whole = image(&mut memory, Dimension::D2, [37, 9], 5, 0);
    let view = Image { base_level: 1, levels: 3, base_layer: 2, layers: 2, ..whole };
    let (uniform, color) =
        ("uniform sampler2DArray t", "textureSize(t, lane % 3), textureQueryLevels(t)");
    let found = colors(&format!("layout(binding = 0) {uniform}"), color, vec![view], &mut memory);
    assert_eq!(found[..3], [[18.0, 4.0, 2.0, 3.0], [9.0, 2.0, 2.0, 3.0], [4.0, 1.0, 2.0, 3.0]]);
}

#[test]
fn lanes_of_one_quad_sample_different_images_at_the_quad_s_level() {
    let mut memory = Memory::new();
    let images = [(8, 100), (16, 200), (32, 300)];
    let images = images.map(|(side, first)| image(&mut memory, Dimension::D2, [side; 2], 1, first));
    let color = "texture(t[nonuniformEXT(lane % 3)], vec2(lane & 1, lane >> 1) / 4)";
    let found =
        colors("layout(binding = 0) uniform sampler2D t[3]", color, images.into(), &mut memory);
    assert_eq!(reds(&found), [101.0, 202.0, 303.0, 101.0]);
}

#[test]
fn a_cube_is_sampled_on_its_face_in_its_nearest_layer_by_projected_gradients() {
    let mut memory = Memory::new();
    let cubes = image(&mut memory, Dimension::Cube, [16; 2], 12, 0);
    // Half a unit at a distance of one is a quarter of a face: four texels, which is level 2.
    let color = "textureGrad(t, vec4(vec3[](vec3(1, 0, 0), vec3(0, -2, 0), vec3(0, 0, -4),
        vec3(0, 0, 1))[lane], lane * 0.3),
        vec3[](vec3(0, 0, 0.5), vec3(0.5, 0, 0), vec3(0, 4, 0), vec3(0, 0, 1))[lane], vec3(0))";
    let found =
        colors("layout(binding = 0) uniform samplerCubeArray t", color, vec![cubes], &mut memory);
    assert_eq!(reds(&found), [2.0, 31.0, 113.0, 100.0]);
}

#[test]
fn floats_are_added_to_a_texel_one_lane_after_another() {
    let mut memory = Memory::new();
    let target = image(&mut memory, Dimension::D2, [8; 2], 1, 5);
    let (uniform, color) =
        ("layout(binding = 0, r32f) uniform image2D t", "imageAtomicAdd(t, ivec2(1), 0.5)");
    let mut found = reds(&colors(uniform, color, vec![target], &mut memory));
    found.sort_by(f32::total_cmp);
    assert_eq!(found, [5.0, 5.5, 6.0, 6.5]);
    assert_eq!(target.load(&memory, Place::at([1, 1, 0])).unwrap().floats()[0], 7.0);
}

#[test]
fn glsl_gathers_from_a_given_level_or_with_a_bias() {
    let mut memory = Memory::new();
    let levels = image(&mut memory, Dimension::D2, [8; 2], 1, 0);
    let uniform = "#extension GL_AMD_texture_gather_bias_lod : require
        layout(binding = 0) uniform sampler2D t";
    let color = "textureGatherLodAMD(t, vec2(0), lane).x,
        textureGather(t, vec2(lane & 1, 0) / 4, 0, 2).x, 0, 0";
    let found = colors(uniform, color, vec![levels], &mut memory);
    assert_eq!((reds(&found), found[0][1]), (vec![0.0, 1.0, 2.0, 3.0], 3.0));
}

#[test]
fn a_line_is_sampled_by_its_gradients_in_its_layer() {
    let mut memory = Memory::new();
    let lines = image(&mut memory, Dimension::D1, [16, 1], 3, 0);
    let color = "textureGrad(t, vec2(0.5, lane * 0.7), (1 << lane) / 16.0, 0).x,
        texelFetch(t, ivec2(1, 2), lane % 3).x, textureSize(t, 1)";
    let found =
        colors("layout(binding = 0) uniform sampler1DArray t", color, vec![lines], &mut memory);
    assert_eq!(reds(&found), [0.0, 11.0, 12.0, 23.0]);
    assert_eq!(found[1][1..], [21.0, 8.0, 3.0]);
}

#[test]
fn a_layer_below_the_first_keeps_its_face() {
    let mut memory = Memory::new();
    let cubes = image(&mut memory, Dimension::Cube, [16; 2], 12, 0);
    let color = "textureLod(t, vec4(0, 0, 1, 1 - lane), 0)";
    let found =
        colors("layout(binding = 0) uniform samplerCubeArray t", color, vec![cubes], &mut memory);
    assert_eq!(reds(&found), [100.0, 40.0, 40.0, 40.0]);
}

#[test]
fn integers_are_gathered_from_the_texels_that_would_be_filtered() {
    for (dimension, layers, kind, place) in [
        (Dimension::D2, 1, "2D", "vec2(0.3 + 0.1 * lane)"),
        (Dimension::Cube, 6, "Cube", "vec3(1, vec2(0.4 - 0.2 * lane))"),
    ] {
        for format in [Format::R8G8B8A8_SINT, Format::R32_SINT] {
            let mut memory = Memory::new();
            let mut image = Image { layers, ..Image::new(0, format, dimension, [4, 4, 1]) };
            image.address = memory.allocate(vec![0; image.size() as usize]);
            for at in 0..16 {
                let texel = Texel::from_dwords([u32::wrapping_neg(at); 4]);
                image.store(&mut memory, Place::at([at % 4, at / 4, 0]), texel).unwrap();
            }
            let uniform = format!("layout(binding = 0) uniform isampler{kind} t");
            let found =
                colors(&uniform, &format!("-textureGather(t, {place})"), vec![image], &mut memory);
            assert_eq!(
                found[..2],
                [[4.0, 5.0, 1.0, 0.0], [9.0, 10.0, 6.0, 5.0]],
                "{kind} {format}"
            );
        }
    }
}
