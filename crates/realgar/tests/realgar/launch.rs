//! What a driver is told. The note is made from it, so every test that runs code tests it too.

use realgar::launch::{Content, Kind, Launch, Location, Mode, Packing};
use realgar::{Abi, ColorTarget, Compiler, DescriptorKind, Glsl, PipelineState};
use realgar_device::Program;
use realgar_object::Image;

use crate::graphics::pipelines::for_each_gpu;
use crate::harness::{dispatch, on_each_gpu, options};

fn compute(code: &str) -> Vec<u8> {
    let source = format!("#version 450\nlayout(local_size_x = 4) in; {code}");
    Glsl::new("a.comp").to_spirv(source.as_bytes()).unwrap().bytes
}

fn user_data(launch: &Launch) -> Vec<(Content, u32, u32)> {
    let rows = launch.arguments.iter().filter(|row| row.is_user_data);
    let rows = rows.filter(|row| row.content != Content::Padding);
    rows.map(|row| (row.content, row.index, row.first_register)).collect()
}

#[test]
fn the_raw_code_runs_with_its_constant_data() {
    let squares: Vec<String> = (0..99).map(|root| (root * root).to_string()).collect();
    let module = compute(&format!(
        "layout(binding = 0) buffer D {{ uint d[]; }};
        const uint squares[] = uint[]({});
        void main() {{ d[gl_LocalInvocationID.x] = squares[d[gl_LocalInvocationID.x]]; }}",
        squares.join(", ")
    ));
    for options in on_each_gpu() {
        let compiled = Compiler::new().compile(&module, &options).unwrap();
        assert!(compiled.assembly().contains(".rodata.constants"));
        let mut object = realgar_object::vulkan::Object::read(&compiled.object()).unwrap();
        (object.image, object.entry) = (Image::flat(object.image.machine, compiled.code()), 0);
        assert_eq!(dispatch(&Program::Vulkan(object), &[3, 98, 0, 12]), [9, 9604, 0, 144]);
    }
}

#[test]
fn each_abi_says_where_buffers_and_push_constants_go() {
    let module = compute(
        "layout(set = 1, binding = 4) uniform U { uint u; } given[2];
        layout(set = 3, binding = 0) buffer D { uint d; };
        layout(push_constant) uniform P { uint unread, p; };
        void main() { d = given[1].u + p; }",
    );
    let launch = |abi| Compiler::new().compile(&module, &options(32, abi)).unwrap().launch();
    let layout = |launch: &Launch| -> Vec<_> {
        launch.bindings.iter().map(|it| (it.set, it.kind, it.count, it.offset)).collect()
    };
    let (vulkan, hsa) = (launch(Abi::Vulkan), launch(Abi::Hsa));
    let given = (1, DescriptorKind::UniformBuffer, 2, 0);
    assert_eq!(layout(&vulkan), [given, (3, DescriptorKind::StorageBuffer, 1, 0)]);
    assert_eq!(layout(&hsa), [given, (3, DescriptorKind::StorageBuffer, 1, 32)]);
    let (set, pushed) = (Content::DescriptorSet, Content::InlinePushConstants);
    assert_eq!(user_data(&vulkan), [(set, 1, 0), (set, 3, 1), (pushed, 1, 2)]);
    assert_eq!(user_data(&hsa), [(Content::KernelArguments, 0, 0)]);
    assert_eq!((vulkan.push_constant_size, hsa.push_constant_size), (8, 8));
}

#[test]
fn a_pipeline_says_how_each_stage_is_started() {
    let vertex = "void main() { gl_Position = vec4(gl_VertexIndex); }";
    let fragment = "layout(location = 2) out vec4 color;
        void main() { if (gl_FragCoord.x < 9) discard; color = vec4(1); }";
    let mut state = PipelineState::default();
    state.color_targets = Some([(2, ColorTarget::new("R16G16B16A16_UNORM"))].into());
    let pipelines = for_each_gpu(&[("vert", vertex), ("frag", fragment)], &state);

    let kinds: Vec<Kind> = pipelines.iter().map(|both| both[0].launch().kind).collect();
    let (legacy, silent) = (Kind::LegacyVertex, Kind::SilentPrimitive);
    assert_eq!(kinds, [legacy, legacy, Kind::Primitive, silent, silent, silent]);
    for launch in pipelines.iter().map(|both| both[1].launch()) {
        let [color] = launch.exports[..] else { panic!("{:?}", launch.exports) };
        assert_eq!((color.location, color.number), (Location::Numbered, 2));
        assert_eq!((color.packing, launch.modes), (Packing::Unorm16, vec![Mode::Discards]));
    }
}
