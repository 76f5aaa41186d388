//! Sampling, gathering, loading, storing and querying.

use realgar::{Compiler, ErrorKind, Options};
use realgar_interp::Resources;
use realgar_ir::{Attribute, Builder, ImageOperands, Mode, Op};
use realgar_memory::{
    Compare, Dimension, Format, Image, Memory, Place, Sampler, Texel, TexelBuffer,
};
use realgar_verify::{Verdict, verify};

use super::assemble::fragment;
use super::{at, both_forms, count, floats, optimized, pixel_quads, shade};

const GLOBALS: &str = "%image = TypeImage %float 1 0 1 0 1 0; %combined = TypeSampledImage %image
    %sampler = TypeSampler; %two = TypeArray %image 2u
    %texture = Variable *UniformConstant%combined UniformConstant @Binding=0
    %images = Variable *UniformConstant%two UniformConstant @Binding=1
    %own_sampler = Variable *UniformConstant%sampler UniformConstant @Binding=2
    %storage = TypeImage %uint 1 0 0 0 2 33
    %target = Variable *UniformConstant%storage UniformConstant @Binding=3
    %row = TypeImage %uint 5 0 0 0 1 0
    %texels = Variable *UniformConstant%row UniformConstant @Binding=4
    %subpass = TypeImage %float 6 0 0 0 2 0
    %attachment = Variable *UniformConstant%subpass UniformConstant @Binding=5
    %sparse = TypeStruct %int %vec4; %offset = ConstantComposite %ivec2 -1i 2i
    %origin = ConstantNull %ivec2";
/// `%uv` is the middle of the pixel's own texel in layer 1, and `%at` that texel in layer 0.
const START: &str = "%t = Load %combined %texture; %plain = Image %image %t
    %cx = FAdd %float %x 0.5f; %u = FMul %float %cx 0.125f; %cy = FAdd %float %y 0.5f
    %v = FMul %float %cy 0.125f
    %uv = CompositeConstruct %vec3 %u %v 1f; %ij = ConvertFToS %ivec2 %xy
    %at = CompositeConstruct %ivec3 %ij 0i";

/// Each texel of an image of 8 by 8 holds its own x, y, layer and level. The second of `%images`
/// is a view of its second layer. `%target` is 4 by 2, and is also `%texels`.
fn bound() -> (Resources, Memory) {
    let mut memory = Memory::new();
    let mut image = Image::new(0, Format::R32G32B32A32_SFLOAT, Dimension::D2, [8, 8, 1])
        .with_levels(3)
        .with_layers(2);
    image.address = memory.allocate(vec![0; image.size() as usize]);
    for index in 0..8 * 8 * 2 * 3 {
        let [x, y, layer, level] = [index % 8, index / 8 % 8, index / 64 % 2, index / 128];
        let texel = Texel::from_floats([x, y, layer, level].map(|each| each as f32));
        image
            .store(&mut memory, Place { coordinates: [x, y, layer], level, sample: 0 }, texel)
            .unwrap();
    }
    let address = memory.allocate((10..18u32).flat_map(u32::to_le_bytes).collect());
    let target = Image::new(address, Format::R32_UINT, Dimension::D2, [4, 2, 1]);
    let sampler = Sampler { compare: Compare::Less, ..Sampler::default() };
    let views = vec![image, Image { base_layer: 1, layers: 1, ..image }];
    let resources = Resources {
        images: [
            ((0, 0), vec![image]),
            ((0, 1), views),
            ((0, 3), vec![target]),
            ((0, 5), vec![image]),
        ]
        .into(),
        samplers: [((0, 0), vec![sampler]), ((0, 2), vec![sampler])].into(),
        texel_buffers: [(
            (0, 4),
            vec![TexelBuffer { address, format: Format::R32_UINT, texels: 8 }],
        )]
        .into(),
        ..Resources::default()
    };
    (resources, memory)
}

fn sampling(globals: &str, body: &str) -> Vec<u8> {
    fragment(&format!("{GLOBALS}; {globals}"), &format!("{START}; {body}; Store %color %c"))
}

/// Checks `%c` in the pixel 3, 1. Gives what `%target` then holds.
#[track_caller]
fn check(globals: &str, body: &str, expected: [f32; 4]) -> Vec<u32> {
    let [plain, optimized] = both_forms(&sampling(globals, body)).map(|shader| {
        let (resources, mut memory) = bound();
        let shaded = shade(&shader, &pixel_quads(), &resources, &mut memory);
        assert_eq!([0, 1, 2, 3].map(|component| floats(&shaded, at(0, component))[7]), expected);
        let bytes = memory.rest(resources.images[&(0, 3)][0].address).unwrap();
        bytes.as_chunks().0.iter().map(|&dword| u32::from_le_bytes(dword)).collect::<Vec<_>>()
    });
    assert_eq!(plain, optimized);
    plain
}

#[test]
fn the_level_comes_from_derivatives_a_bias_a_clamp_gradients_or_an_operand() {
    let slopes =
        "%along_x = ConstantComposite %vec2 0f 0.5f; %along_y = ConstantComposite %vec2 0.125f 0f";
    for (sample, expected) in [
        ("ImplicitLod %vec4 %t %uv", [3.0, 1.0, 1.0, 0.0]),
        ("ImplicitLod %vec4 %t %uv 1 1f", [1.0, 0.0, 1.0, 1.0]),
        ("ImplicitLod %vec4 %t %uv 129 1f 2f", [0.0, 0.0, 1.0, 2.0]),
        ("ImplicitLod %vec4 %t %uv 8 %offset", [2.0, 3.0, 1.0, 0.0]),
        ("ExplicitLod %vec4 %t %uv 10 1f %offset", [0.0, 2.0, 1.0, 1.0]),
        ("ExplicitLod %vec4 %t %uv 2 0f", [3.0, 1.0, 1.0, 0.0]),
        ("ExplicitLod %vec4 %t %uv 4 %along_x %along_y", [0.0, 0.0, 1.0, 2.0]),
    ] {
        check(slopes, &format!("%c = ImageSample{sample}"), expected);
    }
    let doubled = "%far = VectorTimesScalar %vec3 %uv 2f";
    check(
        "",
        &format!("{doubled}; %c = ImageSampleImplicitLod %vec4 %t %far"),
        [3.0, 1.0, 1.0, 1.0],
    );
    let query = "%far = VectorTimesScalar %vec3 %uv 8f; %l = ImageQueryLod %vec2 %t %far
        %c = CompositeConstruct %vec4 %l %l";
    check("", query, [2.0, 3.0, 2.0, 3.0]);
}

#[test]
fn projection_divides_the_coordinates_and_the_reference() {
    let globals = "%flat = TypeImage %float 1 0 0 0 1 0; %both = TypeSampledImage %flat
        %alias = Variable *UniformConstant%both UniformConstant @Binding=0";
    let body = "%s = Load %both %alias; %q = VectorTimesScalar %vec3 %uv 4f
        %texel = ImageSampleProjImplicitLod %vec4 %s %q
        %both_axes = VectorShuffle %vec2 %texel %texel 0 1
        %below = ImageSampleProjDrefImplicitLod %float %s %q 11f
        %above = ImageSampleProjDrefImplicitLod %float %s %q 13f
        %c = CompositeConstruct %vec4 %both_axes %below %above";
    check(globals, body, [3.0, 1.0, 1.0, 0.0]);
}

#[test]
fn a_gather_gives_one_channel_of_four_texels_at_one_offset_or_at_four() {
    check("", "%c = ImageGather %vec4 %t %uv 0u", [3.0, 4.0, 4.0, 3.0]);
    check("", "%c = ImageGather %vec4 %t %uv 1u 16 %offset", [4.0, 4.0, 3.0, 3.0]);
    check("", "%c = ImageDrefGather %vec4 %t %uv 3.5f", [0.0, 1.0, 1.0, 0.0]);
    let offsets = "%four = TypeArray %ivec2 4u; %far = ConstantComposite %ivec2 3i 0i
        %offsets = ConstantComposite %four %offset %origin %far %offset";
    check(offsets, "%c = ImageGather %vec4 %t %uv 0u 32 %offsets", [2.0, 3.0, 6.0, 2.0]);
}

#[test]
fn with_amd_s_extension_a_gather_reads_any_level() {
    for (operands, expected) in [
        ("%uv 3u 2 2f", [2.0; 4]),
        ("%uv 3u 1 1f", [1.0; 4]),
        ("%far 3u", [1.0; 4]),
        ("%far 3u 2 0f", [0.0; 4]),
        ("%far 0u 8 %offset", [2.0, 3.0, 3.0, 2.0]),
    ] {
        let body =
            format!("%far = VectorTimesScalar %vec3 %uv 2f; %c = ImageGather %vec4 %t {operands}");
        check("Capability ImageGatherBiasLodAMD", &body, expected);
    }
}

#[test]
fn a_variable_holds_the_image_that_was_last_stored_in_it() {
    for (limit, layer) in [("0f", 1.0), ("9f", 0.0)] {
        let body = format!(
            "%held = Variable *Function%image Function
            %first = AccessChain *UniformConstant%image %images 0u; %a = Load %image %first
            Store %held %a; %is_past = FOrdGreaterThan %bool %x {limit}
            SelectionMerge %on 0; BranchConditional %is_past %then %on; %then = Label
            %second = AccessChain *UniformConstant%image %images 1u; %b = Load %image %second
            Store %held %b; Branch %on; %on = Label
            %chosen = Load %image %held @NonUniform; %c = ImageFetch %vec4 %chosen %at"
        );
        check("", &body, [3.0, 1.0, layer, 0.0]);
    }
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    for (globals, body, words) in [
        ("", "%c = ImageGather %vec4 %t %uv 0u 10 1f %offset", "both an offset and a level"),
        (
            "%other = Variable *UniformConstant%combined UniformConstant @Binding=6",
            "%held = Variable *Function%combined Function; Store %held %t
            %second = Load %combined %other; Store %held %second",
            "two bindings",
        ),
        ("%own = Variable *Private%two Private", "%c = Load %two %own", "a private array"),
        (
            "%loose = Variable *UniformConstant%vec4 UniformConstant",
            "%c = Load %vec4 %loose",
            "OpenGL",
        ),
        ("%id = Variable *Input%int Input @BuiltIn=InstanceId", "%c = Load %int %id", "OpenGL"),
    ] {
        let error = Compiler::new().compile(&sampling(globals, body), &Options::default());
        let error = error.unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unsupported && error.to_string().contains(words),
            "{error}"
        );
    }
}

#[test]
fn an_index_past_an_array_of_descriptors_gives_no_verdict() {
    let body = "%chosen = AccessChain *UniformConstant%image %images 2u
        %past = Load %image %chosen; %c = ImageFetch %vec4 %past %at";
    let verdict = verify(&sampling("", body), &Options::default(), 0);
    assert!(
        matches!(&verdict, Verdict::Inconclusive(why) if why.contains("undefined")),
        "{verdict:?}"
    );
}

#[test]
fn a_cube_is_sampled_to_the_same_bits_by_both_engines() {
    let globals = "%faces = TypeImage %float 3 0 1 0 1 0; %both = TypeSampledImage %faces
        %cube = Variable *UniformConstant%both UniformConstant @Binding=0
        %in = Variable *Input%vec4 Input @Location=1
        %slope = Variable *Input%vec3 Input @Location=2
        %middle = ConstantComposite %vec4 0.5f 0.5f 0.5f -0.5f";
    for sample in ["ImplicitLod %vec4 %s %way", "ExplicitLod %vec4 %s %way 4 %d %d"] {
        let body = format!(
            "%s = Load %both %cube; %given = Load %vec4 %in; %way = FSub %vec4 %given %middle
            %large = Load %vec3 %slope; %d = VectorTimesScalar %vec3 %large 0.1f
            %c = ImageSample{sample}; Store %color %c"
        );
        for seed in 0..8 {
            assert_eq!(verify(&fragment(globals, &body), &Options::default(), seed), Verdict::Pass);
        }
    }
}

#[test]
fn texels_are_fetched_from_images_buffers_and_attachments() {
    check("", "%c = ImageFetch %vec4 %plain %at 10 1i %offset", [2.0, 3.0, 0.0, 1.0]);
    check(
        "",
        "%a = Load %subpass %attachment; %c = ImageRead %vec4 %a %origin",
        [3.0, 1.0, 0.0, 0.0],
    );
    let buffer = "%r = Load %row %texels; %e = ImageFetch %uvec4 %r 5i; %c = ConvertUToF %vec4 %e";
    check("", buffer, [15.0, 0.0, 0.0, 1.0]);
    let sizes = "%size = ImageQuerySizeLod %ivec3 %plain 1i; %levels = ImageQueryLevels %int %plain
        %all = CompositeConstruct %uvec4 %size %levels; %c = ConvertUToF %vec4 %all";
    check("", sizes, [4.0, 4.0, 2.0, 3.0]);
}

#[test]
fn residency_comes_first_and_texels_may_have_sixteen_bits() {
    let globals = "%half = TypeFloat 16; %hvec3 = TypeVector %half 3; %hvec4 = TypeVector %half 4";
    let sparse = "%r = ImageSparseFetch %sparse %plain %at; %code = CompositeExtract %int %r 0
        %texel = CompositeExtract %vec4 %r 1; %is_there = ImageSparseTexelsResident %bool %code
        %flag = Select %float %is_there 5f 6f; %c = CompositeInsert %vec4 %flag %texel 0";
    check("", sparse, [5.0, 1.0, 0.0, 0.0]);
    let narrow = "%n = FConvert %hvec3 %uv; %h = ImageSampleImplicitLod %hvec4 %t %n
        %c = FConvert %vec4 %h";
    check(globals, narrow, [3.0, 1.0, 1.0, 0.0]);
}

#[test]
fn an_image_that_differs_between_lanes_is_passed_to_a_function_with_its_sampler() {
    let globals = "%zero = ConstantNull %float; %takes = TypeFunction %vec4 %image %sampler %vec3
        %look = Function %vec4 0 %takes; %i = FunctionParameter %image
        %s = FunctionParameter %sampler
        %p = FunctionParameter %vec3; %first = Label; %joined = SampledImage %combined %i %s
        %found = ImageSampleExplicitLod %vec4 %joined %p 2 %zero; ReturnValue %found; FunctionEnd";
    let body =
        "%which = ConvertFToU %uint %y; %chosen = AccessChain *UniformConstant%image %images %which
        %loaded = Load %image %chosen @NonUniform; %with = Load %sampler %own_sampler
        %low = CompositeInsert %vec3 0f %uv 2; %c = FunctionCall %vec4 %look %loaded %with %low";
    check(globals, body, [3.0, 1.0, 1.0, 0.0]);
    assert_eq!(optimized(&sampling(globals, body)).to_string().matches("non_uniform").count(), 1);
}

const STORES: &str = "%s = Load %storage %target; %before = ImageRead %uvec4 %s %ij
    %doubled = IAdd %uvec4 %before %before; ImageWrite %s %ij %doubled
    %texel = ImageTexelPointer *Image%uint %target %ij 0u; %old = AtomicIAdd %uint %texel 1u 0u 1u
    %seen = AtomicCompareExchange %uint %texel 1u 0u 0u 99u 35u; %after = ImageRead %uvec4 %s %ij
    %some = VectorShuffle %uvec4 %before %after 0 0 0 4; %more = CompositeInsert %uvec4 %old %some 1
    %all = CompositeInsert %uvec4 %seen %more 2; %c = ConvertUToF %vec4 %all";

#[test]
fn a_load_of_a_storage_image_sees_the_stores_and_atomics_before_it() {
    assert_eq!(check("", STORES, [17.0, 34.0, 35.0, 99.0]), [21, 23, 25, 27, 29, 31, 33, 99]);
}

#[test]
fn a_barrier_orders_images_if_it_says_so() {
    for (semantics, barriers) in [(0x808, 1), (0x8, 0)] {
        let body = format!("MemoryBarrier 1u {semantics}u; %c = ImageFetch %vec4 %plain %at");
        assert_eq!(count(&optimized(&sampling("", &body)), Op::barrier), barriers);
    }
}

#[test]
fn equal_samples_are_one_with_just_the_components_and_operands_that_matter() {
    let body = "%a = ImageSampleExplicitLod %vec4 %t %uv 10 0f %origin
        %b = ImageSampleExplicitLod %vec4 %t %uv 10 0f %origin
        %c = VectorShuffle %vec4 %a %b 2 2 4 4";
    check("", body, [1.0, 1.0, 3.0, 3.0]);
    let function = optimized(&sampling("", body)).body;
    let accesses = function.values().filter_map(|value| match function[value].attribute {
        Attribute::Image(access) => Some((access.mask, access.operands)),
        _ => None,
    });
    assert_eq!(accesses.collect::<Vec<_>>(), [(0b101, ImageOperands::empty())]);
}

#[test]
fn a_module_with_any_word_changed_is_read_or_refused() {
    let body = format!(
        "%g = ImageSampleDrefExplicitLod %float %t %uv %x 10 1f %offset; %d = DPdx %float %g
        {STORES}"
    );
    let (whole, mut compiler, mut refused) = (sampling("", &body), Compiler::new(), 0);
    let mut random = fastrand::Rng::with_seed(1);
    for at in (20..whole.len()).step_by(4) {
        for new in [0, 1, u32::MAX, random.u32(..16), random.u32(..100), random.u32(..100)] {
            let mut damaged = whole.clone();
            damaged[at..at + 4].copy_from_slice(&new.to_le_bytes());
            let Ok(mut shader) = compiler.read(&damaged, &Options::default(), Mode::Simplify)
            else {
                refused += 1;
                continue;
            };
            realgar_opt::optimize(&mut shader, &mut Builder::default(), &mut |_, _| {});
            assert_eq!(realgar_ir::verify(&shader), Ok(()), "byte {at} as {new}");
        }
    }
    assert!(refused > 0);
}
