//! Pipelines: their state, and what linking does.

use realgar::{
    Abi, Blend, ColorTarget, Compiled, Compiler, DescriptorBinding, DescriptorKind, Error,
    ErrorKind, Glsl, Options, PipelineState, VertexAttribute, VertexBuffer,
};
use realgar_device::Resources;
use realgar_device::draw::{Emulator, Engine};
use realgar_interp::{Fragment, FragmentWave, Slots, Vertex, VertexWave};
use realgar_ir::Location;
use realgar_memory::Memory;
use realgar_object::vulkan::{self, Object, Packing};

use crate::harness::{on_each_gpu, options};

/// Each shader is its stage's suffix, and its code.
fn compile(shaders: &[(&str, &str)], state: &PipelineState) -> Result<Vec<Compiled>, Error> {
    compile_with(&options(32, Abi::Vulkan), shaders, state)
}

pub fn for_each_gpu(shaders: &[(&str, &str)], state: &PipelineState) -> Vec<Vec<Compiled>> {
    on_each_gpu().map(|options| compile_with(&options, shaders, state).unwrap()).collect()
}

fn compile_with(
    options: &Options,
    shaders: &[(&str, &str)],
    state: &PipelineState,
) -> Result<Vec<Compiled>, Error> {
    let module = |(stage, code): &(&str, &str)| {
        let text = format!("#version 460\n{code}");
        Glsl::new(format!("a.{stage}")).to_spirv(text.as_bytes()).unwrap().bytes
    };
    let modules: Vec<_> = shaders.iter().map(module).collect();
    let inputs: Vec<_> = modules.iter().map(|module| (&module[..], options)).collect();
    Compiler::new().compile_pipeline(&inputs, state)
}

fn object(compiled: &Compiled) -> Object {
    Object::read(&compiled.object()).unwrap()
}

/// The outputs of vertex 2 in view 3.
fn vertex(compiled: &Compiled) -> Slots {
    let (object, mut memory) = (object(compiled), Memory::new());
    let vertices = vec![Vertex { index: 2, ..Default::default() }];
    let mut wave = VertexWave { view: 3, vertices, ..Default::default() };
    let mut engine =
        Emulator::new(&object, &Resources::default(), &[], &mut memory, 1 << 16).unwrap();
    engine.vertices(&mut wave, &mut memory).unwrap().outputs[0].clone()
}

/// The outputs of one quad, whose lanes are at x = 0 to 3 and whose vertices all have `inputs`.
pub fn quad(
    compiled: &Compiled,
    inputs: &Slots,
    resources: &Resources,
    memory: &mut Memory,
) -> Vec<Slots> {
    let fragment = |x: u8| Fragment { coverage: 1, position: [x.into(); 4], ..Default::default() };
    let wave = FragmentWave {
        vertices: [(); 3].map(|()| inputs.clone()),
        fragments: (0..4).map(fragment).collect(),
        ..Default::default()
    };
    let object = object(compiled);
    let mut engine = Emulator::new(&object, resources, &[], memory, 1 << 16).unwrap();
    engine.fragments(&wave, memory).unwrap().outputs.clone()
}

fn plain_quad(compiled: &Compiled, inputs: &Slots) -> Vec<Slots> {
    quad(compiled, inputs, &Resources::default(), &mut Memory::new())
}

pub fn floats(slots: &Slots, location: Location) -> [f32; 4] {
    [0, 1, 2, 3].map(|component| f32::from_bits(slots[location.slot(component)]))
}

fn with_target(format: &str, blend: Blend) -> PipelineState {
    let (mut state, mut target) = (PipelineState::default(), ColorTarget::new(format));
    target.blend = blend;
    state.color_targets = Some([(0, target)].into());
    state
}

#[test]
fn a_colour_is_exported_in_the_form_that_its_target_takes() {
    use {Blend::*, Packing::*};
    let bits = |floats: [f32; 4]| floats.map(f32::to_bits);
    let (color, signed) = (bits([0.25, 2.0, -1.5, 1.0]), |all: [i32; 4]| all.map(|it| it as u32));
    let (large, mixed) = ([7, 300, 70_000, 5], signed([-7, 300, -70_000, 5]));
    let quarter = 16384.0;
    for (format, blend, ty, given, packing, expected) in [
        ("B8G8R8A8_SRGB", Off, "vec4", color, Float16, color),
        ("R5G6B5_UNORM_PACK16", Off, "vec4", color, Float16, bits([0.25, 2.0, -1.5, 0.0])),
        ("B10G11R11_UFLOAT_PACK32", On, "vec4", color, Float16, color),
        (
            "R16G16B16A16_UNORM",
            Off,
            "vec4",
            color,
            Unorm16,
            bits([quarter / 65535.0, 1.0, 0.0, 1.0]),
        ),
        (
            "R16G16B16A16_SNORM",
            Off,
            "vec4",
            color,
            Snorm16,
            bits([8192.0 / 32767.0, 1.0, -1.0, 1.0]),
        ),
        ("R16G16B16A16_UNORM", On, "vec4", color, Abgr32, color),
        ("R32_SFLOAT", Off, "vec4", color, R32, bits([0.25, 0.0, 0.0, 0.0])),
        ("R32_SFLOAT", On, "vec4", color, Ar32, bits([0.25, 0.0, 0.0, 1.0])),
        ("vk_format_r32g32_uint", On, "uvec4", large, Gr32, [7, 300, 0, 0]),
        ("R16G16B16A16_UINT", Off, "uvec4", large, Uint16, [7, 300, 65_535, 5]),
        ("R8G8B8A8_UINT", Off, "uvec4", large, Uint16, [7, 255, 255, 5]),
        ("A2B10G10R10_UINT_PACK32", Off, "uvec4", large, Uint16, [7, 300, 1023, 3]),
        ("R16G16B16A16_SINT", Off, "ivec4", mixed, Sint16, signed([-7, 300, -32_768, 5])),
        ("R8G8B8A8_SINT", Off, "ivec4", mixed, Sint16, signed([-7, 127, -128, 5])),
    ] {
        let code = format!(
            "layout(location = 0) flat in {ty} a; layout(location = 0) out {ty} b;
            void main() {{ b = a; }}"
        );

        let (mut inputs, slots) =
            (Slots::default(), [0, 1, 2, 3].map(|at| Location::Numbered(0).slot(at)));
        slots.into_iter().zip(given).for_each(|(slot, bits)| inputs[slot] = bits);
        for compiled in for_each_gpu(&[("frag", &code)], &with_target(format, blend)).concat() {
            let found = plain_quad(&compiled, &inputs);
            assert_eq!(slots.map(|slot| found[0][slot]), expected, "{format}");
            let vulkan::Stage::Fragment(note) = object(&compiled).description.stage else {
                panic!()
            };
            assert_eq!(note.exports[0].packing, packing, "{format}");
        }
    }
}

#[test]
fn two_sources_depth_and_the_sample_mask_reach_each_lane() {
    let code = "layout(location = 0, index = 0) out vec4 a;
        layout(location = 0, index = 1) out vec4 b;
        void main() { float x = gl_FragCoord.x; a = x + vec4(0, 4, 8, 12); b = -a - 1;
            gl_FragDepth = x / 4; gl_SampleMask[0] = int(x) + 1; }";
    let compiled = ["R8G8B8A8_UNORM", "R32G32B32A32_SFLOAT"]
        .map(|format| for_each_gpu(&[("frag", code)], &with_target(format, Blend::DualSource)));
    for compiled in compiled.concat() {
        for (found, lane) in plain_quad(&compiled[0], &Slots::default()).iter().zip(0u8..) {
            let first = [0, 4, 8, 12].map(|step| f32::from(lane + step));
            assert_eq!(floats(found, Location::Numbered(0)), first);
            assert_eq!(floats(found, Location::SecondColor), first.map(|it| -it - 1.0));
            assert_eq!(found[Location::Depth.slot(0)], (first[0] / 4.0).to_bits());
            assert_eq!(found[Location::SampleMask.slot(0)], u32::from(lane) + 1);
        }
    }
}

#[test]
fn linking_leaves_only_the_varyings_that_vary_and_are_read() {
    let first = "layout(location = 1) out vec4 a; layout(location = 5) out vec4 b;
        layout(location = 7) out vec4 c; void main() { float n = gl_VertexIndex;
        a = vec4(n, 7, n, n * n); b = vec4(n + 1); c = sin(a); }";
    let second = "layout(location = 1) in vec4 a; layout(location = 5) in vec4 b;
        layout(location = 0) out vec4 o; void main() { o = vec4(a.xy, a.z + a.w, b.y); }";
    for both in for_each_gpu(&[("vert", first), ("frag", second)], &PipelineState::default()) {
        let vulkan::Stage::Vertex(note) = object(&both[0]).description.stage else { panic!() };
        assert_eq!(note.parameters.iter().map(|row| row.mask).collect::<Vec<_>>(), [0b111]);
        let found = plain_quad(&both[1], &vertex(&both[0]));
        assert_eq!(floats(&found[0], Location::Numbered(0)), [2.0, 7.0, 6.0, 3.0]);
    }
}

#[test]
fn the_primitive_id_the_layer_and_the_viewport_are_passed_on() {
    use vulkan::VertexKind::*;
    let first = "#extension GL_ARB_shader_viewport_layer_array : require
        void main() { gl_Layer = gl_VertexIndex + 3; gl_ViewportIndex = gl_InstanceIndex + 1; }";
    let second = "layout(location = 0) out vec4 o; void main() { o = vec4(gl_PrimitiveID); }";
    let kinds = |shaders| {
        let kind = |compiled: &Vec<Compiled>| {
            let found = vertex(&compiled[0]);
            assert_eq!([Location::Layer, Location::Viewport].map(|it| found[it.slot(0)]), [5, 1]);
            let vulkan::Stage::Vertex(note) = object(&compiled[0]).description.stage else {
                panic!()
            };
            note.kind
        };
        for_each_gpu(shaders, &PipelineState::default()).iter().map(kind).collect::<Vec<_>>()
    };
    let (both, silent) = ([("vert", first), ("frag", second)], SilentPrimitive);
    assert_eq!(kinds(&both[..1]), [Legacy, Legacy, Primitive, silent, silent, silent]);
    assert_eq!(kinds(&both), [Legacy, Legacy, Legacy, Legacy, silent, silent]);
}

#[test]
fn the_clip_mask_and_the_view_reach_the_position_exports() {
    let code = "out float gl_ClipDistance[5]; out float gl_CullDistance[1]; void main() {
        for (int i = 0; i < 5; i++) gl_ClipDistance[i] = i - gl_VertexIndex - 3;
        gl_CullDistance[0] = 9; gl_PointSize = 2; }";
    let mut state = PipelineState::default();
    (state.clip_mask, state.multiview) = (0b10101, true);
    for found in for_each_gpu(&[("vert", code)], &state).concat().iter().map(vertex) {
        let float = |location: Location, at| f32::from_bits(found[location.slot(at)]);
        assert_eq!(
            [0, 1, 2, 3, 4].map(|at| float(Location::ClipDistance, at)),
            [-5.0, 0.0, -3.0, 0.0, -1.0]
        );
        assert_eq!([float(Location::CullDistance, 0), float(Location::PointSize, 0)], [9.0, 2.0]);
        assert_eq!(found[Location::Layer.slot(0)], 3);
    }
}

const TEXTURED: &str =
    "layout(binding = 2) uniform sampler2D t[2]; layout(location = 0) out vec4 o;
    void main() { o = texture(t[1], vec2(0)); }";

#[test]
fn both_stages_get_one_layout() {
    let first = "layout(binding = 0) uniform U { vec4 p; }; void main() { gl_Position = p; }";
    for compiled in
        compile(&[("vert", first), ("frag", TEXTURED)], &PipelineState::default()).unwrap()
    {
        let rows = object(&compiled).description.bindings;
        let rows: Vec<_> = rows.iter().map(|row| [row.binding, row.count, row.offset]).collect();
        assert_eq!(rows, [[0, 1, 0], [2, 2, 32]]);
    }
}

#[test]
fn a_state_that_does_not_fit_is_refused_by_name() {
    let refusal = |shaders: &[(&str, &str)], change: &dyn Fn(&mut PipelineState), kind, words| {
        let mut state = PipelineState::default();
        change(&mut state);
        let error = compile(shaders, &state).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
    };
    let (lone, invalid) = (&[("frag", TEXTURED)], ErrorKind::Invalid);
    for (binding, kind, words) in [
        (1, DescriptorKind::CombinedImageSampler, "is not in the layout"),
        (2, DescriptorKind::SampledImage, "has another type"),
        (2, DescriptorKind::CombinedImageSampler, "too few"),
    ] {
        refusal(
            lone,
            &|it| it.descriptors = Some(vec![DescriptorBinding::new(0, binding, kind)]),
            invalid,
            words,
        );
    }
    refusal(lone, &|it| it.samples = 3, invalid, "3 samples");
    refusal(
        lone,
        &|it| *it = with_target("R7_UNORM", Blend::Off),
        ErrorKind::Unsupported,
        "R7_UNORM",
    );
    refusal(&[lone[0], lone[0]], &|_| {}, invalid, "a vertex shader and then");
    refusal(&[], &|_| {}, invalid, "a pipeline is");
    let fetching = "layout(location = 0) in vec4 p; void main() { gl_Position = p; }";
    let odd = VertexBuffer::new(3, vec![VertexAttribute::new(0, 0, "R16_UNORM")]);
    refusal(
        &[("vert", fetching)],
        &|it| it.vertex_buffers = Some(vec![odd.clone()]),
        invalid,
        "not aligned",
    );
}

#[test]
fn lowered_text_gives_the_same_object() {
    let first = "layout(location = 0) in vec4 p; layout(location = 0) out vec4 o;
        void main() { o = gl_Position = p; }";
    for (name, code) in [("a.vert", first), ("a.frag", TEXTURED)] {
        let module = Glsl::new(name).to_spirv(format!("#version 460\n{code}").as_bytes()).unwrap();
        let (options, mut text) = (options(32, Abi::Vulkan), String::new());
        let direct =
            Compiler::new().compile_observed(&module.bytes, &options, &mut |pass, shader| {
                if pass == "lower" {
                    text = shader.to_string();
                }
            });
        let again = Compiler::new().compile(text.as_bytes(), &options).unwrap();
        assert_eq!(object(&again).description, object(&direct.unwrap()).description);
    }
}
