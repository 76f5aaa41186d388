//! Interpolation, derivatives, and lanes that are discarded or only help.

use realgar_interp::{BufferRange, Resources};
use realgar_ir::{FragmentModes, Location, Op};
use realgar_memory::Memory;

use super::assemble::{fragment, module};
use super::{at, both_forms, count, floats, pixel_quads, quads, shade, shade_alone, slots};

const XS: [f32; 8] = [0.0, 1.0, 0.0, 1.0, 2.0, 3.0, 2.0, 3.0];
const YS: [f32; 8] = [0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0];
const STORE_V: &str = "%all = CompositeConstruct %vec4 %v %v %v %v; Store %color %all";

fn each_pixel(value: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    XS.into_iter().zip(YS).map(|(x, y)| value(x, y)).collect()
}

/// Checks `%v`, where location 1 is 1, 9 and 17 at the vertices: `1 + x + 4 * y` at the centre.
#[track_caller]
fn check(globals: &str, body: &str, expected: impl Fn(f32, f32) -> f32) {
    let mut wave = pixel_quads();
    wave.sample_positions = vec![[0.375, 0.125], [0.875, 0.375]];
    for (vertex, value) in wave.vertices.iter_mut().zip([1f32, 9.0, 17.0]) {
        vertex[at(1, 0)] = value.to_bits();
    }
    for shader in both_forms(&fragment(globals, &format!("{body}; {STORE_V}"))) {
        assert_eq!(floats(&shade_alone(&shader, &wave), at(0, 0)), each_pixel(&expected));
    }
}

#[test]
fn each_qualifier_takes_its_own_weights() {
    let kinds = [
        "",
        "@Centroid",
        "@Sample",
        "@NoPerspective",
        "@NoPerspective @Centroid",
        "@NoPerspective @Sample",
    ];
    for (qualifiers, kind) in kinds.into_iter().zip(0u8..) {
        let input = format!("%in = Variable *Input%float Input @Location=1 {qualifiers}");
        check(&input, "%v = Load %float %in", |x, y| 1.0 + x + 4.0 * y + 8.0 * f32::from(kind));
        let modes = both_forms(&fragment(&input, ""))[1].fragment_modes;
        assert_eq!(modes == FragmentModes::PER_SAMPLE, qualifiers.contains("Sample"));
    }
    check("%in = Variable *Input%float Input @Location=1 @Flat", "%v = Load %float %in", |_, _| {
        1.0
    });
}

#[test]
fn an_input_is_interpolated_where_the_shader_says_even_in_lanes_that_have_parted() {
    let input = "Capability InterpolationFunction; %in = Variable *Input%float Input @Location=1
        %offset = ConstantComposite %vec2 0.25f 0.5f";
    for (call, change) in
        [("76 %in", 8.0), ("77 %in 1i", 0.375 - 0.5), ("78 %in %offset", 0.25 + 2.0)]
    {
        let body = format!(
            "%low = FOrdGreaterThan %bool %y 0.5f; SelectionMerge %merge 0
            BranchConditional %low %then %merge
            %then = Label; %moved = ExtInst %float %glsl {call}; Branch %merge
            %merge = Label; %v = Phi %float %moved %then 0f %entry"
        );
        check(input, &body, |x, y| y * (5.0 + x + change));
    }
}

#[test]
fn each_vertex_and_its_weight_can_be_read() {
    let inputs =
        "%three = TypeArray %float 3u; %in = Variable *Input%three Input @Location=1 @PerVertexKHR
        %weights = Variable *Input%vec3 Input @BuiltIn=BaryCoordKHR";
    let body = "%index = ConvertFToU %uint %y; %next = IAdd %uint %index 1u
        %chosen = AccessChain *Input%float %in %next; %value = Load %float %chosen
        %first = AccessChain *Input%float %weights 0u; %weight = Load %float %first
        %v = FAdd %float %value %weight";
    check(inputs, body, |x, y| 9.0 + 8.0 * y + (1.0 - x / 8.0 - y / 4.0));
}

#[test]
fn the_last_coordinate_of_a_fragment_is_the_reciprocal_of_w() {
    let body = "%at = Load %vec4 %in; %w = CompositeExtract %float %at 3
        %row = CompositeExtract %float %at 1; %v = FAdd %float %w %row";
    check("%in = Variable *Input%vec4 Input @BuiltIn=FragCoord", body, |_, y| 0.25 + y + 0.5);
}

#[test]
fn a_fine_derivative_is_of_its_own_row_or_column_and_a_coarse_one_of_the_first() {
    let of_product = |op: &str| format!("%product = FMul %float %x %y; %v = {op} %float %product");
    check("", &of_product("DPdxFine"), |_, y| y);
    check("", &of_product("DPdyFine"), |x, _| x);
    check("", &of_product("DPdxCoarse"), |_, _| 0.0);
    check("", &of_product("DPdyCoarse"), |x, _| x - x % 2.0);
    check("", "%less = FSub %float %y %x; %v = Fwidth %float %less", |_, _| 2.0);
}

/// Discards the pixels whose `x` is 1.
fn discarding(terminator: &str) -> String {
    format!(
        "%is_one = FOrdEqual %bool %x 1f; SelectionMerge %on 0; BranchConditional %is_one %out %on
        %out = Label; {terminator}; %on = Label"
    )
}

#[test]
fn a_discarded_lane_still_serves_later_derivatives() {
    for terminator in ["Kill", "TerminateInvocation", "DemoteToHelperInvocation; Branch %on"] {
        let start = discarding(terminator);
        let body =
            format!("{start}; %square = FMul %float %x %x; %v = DPdx %float %square; {STORE_V}");
        let forms = both_forms(&fragment("", &body));
        assert_eq!(count(&forms[1], Op::r#if), 0, "{terminator}");
        for shader in forms {
            let shaded = shade_alone(&shader, &pixel_quads());
            assert_eq!(shaded.survivors, 0b1111_0101);
            assert_eq!(floats(&shaded, at(0, 0)), [1.0, 1.0, 5.0, 5.0, 5.0, 5.0]);
        }
    }
}

#[test]
fn a_lane_that_has_ended_does_not_go_on_to_use_an_index() {
    let body = format!(
        "{}; %i = ConvertFToU %uint %x; %p = AccessChain *Private%float %array %i
        %element = Load %float %p; %v = DPdx %float %element; {STORE_V}",
        discarding("TerminateInvocation")
    );
    let array = "%floats = TypeArray %float 200u; %array = Variable *Private%floats Private";
    let [plain, _] = both_forms(&fragment(array, &body));
    assert_eq!(count(&plain, Op::r#if), 1);
}

#[test]
fn a_discarded_lane_does_not_spin_in_a_loop_that_it_should_never_reach() {
    let spin = "Branch %head; %head = Label; LoopMerge %done %again 0
        BranchConditional %is_one %again %done; %again = Label; Branch %head; %done = Label";
    for terminator in ["Kill", "TerminateInvocation"] {
        let body =
            format!("{}; {spin}; %v = CopyObject %float %x; {STORE_V}", discarding(terminator));
        for shader in both_forms(&fragment("", &body)) {
            let found = floats(&shade_alone(&shader, &pixel_quads()), at(0, 0));
            assert_eq!(found, [0.0, 0.0, 2.0, 3.0, 2.0, 3.0]);
        }
    }
}

#[test]
fn a_ballot_is_taken_again_after_a_quad_has_been_demoted() {
    let ballot = |name| {
        format!(
            "%{name}s = GroupNonUniformBallot %uvec4 3u %true
            %{name} = CompositeExtract %uint %{name}s 0"
        )
    };
    let body = format!(
        "{}; %left = FOrdLessThan %bool %x 2f; SelectionMerge %on 0
        BranchConditional %left %out %on
        %out = Label; DemoteToHelperInvocation; Branch %on; %on = Label
        {}; %gone = ISub %uint %before %after; %v = ConvertUToF %float %gone; {STORE_V}",
        ballot("before"),
        ballot("after")
    );
    for shader in both_forms(&fragment("%true = ConstantTrue %bool", &body)) {
        assert_eq!(floats(&shade_alone(&shader, &pixel_quads()), at(0, 0)), [15.0; 4]);
    }
}

#[test]
fn a_vote_keeps_its_result_once_the_helpers_have_stopped() {
    let globals = "%counts = TypeStruct %uint @Block
        %buffer = Variable *StorageBuffer%counts StorageBuffer";
    let body = format!(
        "%sum = FAdd %float %x %y; %is_last = FOrdEqual %bool %sum 4f
        %any = GroupNonUniformAny %bool 3u %is_last
        SelectionMerge %on 0; BranchConditional %any %count %on; %count = Label
        %p = AccessChain *StorageBuffer%uint %buffer 0u; Store %p 9u
        Branch %on; %on = Label; %v = Select %float %any 1f 0f; {STORE_V}"
    );
    let mut wave = pixel_quads();
    wave.fragments[7].coverage = 0;
    for shader in both_forms(&fragment(globals, &body)) {
        let mut memory = Memory::new();
        let buffer = BufferRange { address: memory.allocate(vec![0; 4]), size: 4 };
        let resources =
            Resources { buffers: [((0, 0), vec![buffer])].into(), ..Resources::default() };
        assert_eq!(floats(&shade(&shader, &wave, &resources, &mut memory), at(0, 0)), [1.0; 7]);
        assert_eq!(memory.read(buffer.address), Ok([9, 0, 0, 0]));
    }
}

#[test]
fn helpers_do_not_spin_in_the_loop_that_stands_for_a_float_atomic() {
    let globals = "%sums = TypeStruct %float @Block
        %buffer = Variable *StorageBuffer%sums StorageBuffer";
    let body = format!(
        "%p = AccessChain *StorageBuffer%float %buffer 0u; %old = AtomicFAddEXT %float %p 1u 0u 1f
        %v = DPdx %float %x; {STORE_V}"
    );
    let mut wave = pixel_quads();
    wave.fragments[7].coverage = 0;
    for shader in both_forms(&fragment(globals, &body)) {
        let mut memory = Memory::new();
        let buffer = BufferRange { address: memory.allocate(vec![0; 4]), size: 4 };
        let resources =
            Resources { buffers: [((0, 0), vec![buffer])].into(), ..Resources::default() };
        shade(&shader, &wave, &resources, &mut memory);
        assert_eq!(memory.read(buffer.address), Ok(7f32.to_le_bytes()));
    }
}

#[test]
fn helpers_know_what_they_are_and_write_no_memory() {
    let globals = "%counts = TypeStruct %uint %uint @Block; MemberDecorate %counts 1 Offset 4
        %buffer = Variable *StorageBuffer%counts StorageBuffer";
    let add = |member: u32| {
        format!(
            "%p{member} = AccessChain *StorageBuffer%uint %buffer {member}u
            %old{member} = AtomicIAdd %uint %p{member} 1u 0u 1u
            %helps{member} = IsHelperInvocationEXT %bool
            %h{member} = Select %float %helps{member} 1f 0f"
        )
    };
    let body = format!(
        "{}; {}; {}; %sum = FAdd %float %h0 %h1; %v = DPdxFine %float %sum; {STORE_V}",
        add(0),
        discarding("DemoteToHelperInvocation; Branch %on"),
        add(1)
    );
    let mut wave = quads(pixel_quads().vertices);
    wave.fragments[7].coverage = 0;
    for shader in both_forms(&fragment(globals, &body)) {
        let mut memory = Memory::new();
        let buffer = BufferRange { address: memory.allocate(vec![0; 8]), size: 8 };
        let resources =
            Resources { buffers: [((0, 0), vec![buffer])].into(), ..Resources::default() };
        let shaded = shade(&shader, &wave, &resources, &mut memory);
        assert_eq!(memory.read(buffer.address), Ok([7, 0, 0, 0, 5, 0, 0, 0]));
        assert_eq!(floats(&shaded, at(0, 0)), [1.0, 1.0, 0.0, 0.0, 2.0]);
    }
}

#[test]
fn a_second_colour_and_a_depth_have_slots_of_their_own() {
    let globals = "ExecutionMode %main DepthGreater
        %second = Variable *Output%float Output @Location=0 @Index=1
        %depth = Variable *Output%float Output @BuiltIn=FragDepth";
    for shader in both_forms(&fragment(globals, "Store %second %x; Store %depth %y")) {
        let shaded = shade_alone(&shader, &pixel_quads());
        assert_eq!(floats(&shaded, Location::SecondColor.slot(0)), XS);
        assert_eq!(floats(&shaded, Location::Depth.slot(0)), YS);
        assert_eq!(
            (shader.fragment_modes, count(&shader, Op::store_output)),
            (FragmentModes::DEPTH_GREATER, 2)
        );
    }
}

#[test]
fn a_half_is_interpolated_in_one_component() {
    let globals = "%half = TypeFloat 16; %in = Variable *Input%half Input @Location=1 @Component=1";
    let body = format!("%narrow = Load %half %in; %v = FConvert %float %narrow; {STORE_V}");
    let wave = quads([1.0, 9.0, 1.0].map(|value| {
        let mut vertex = slots(&[]);
        vertex[at(1, 1)] = half::f16::from_f32(value).to_bits().into();
        vertex
    }));
    for shader in both_forms(&fragment(globals, &body)) {
        assert_eq!(floats(&shade_alone(&shader, &wave), at(0, 0)), each_pixel(|x, _| 1.0 + x));
    }
}

#[test]
fn a_compute_shader_takes_derivatives_in_its_own_groups() {
    for (group, down) in [("DerivativeGroupQuadsKHR", 4.0), ("DerivativeGroupLinearKHR", 2.0f32)] {
        let globals = format!(
            "ExecutionMode %main LocalSize 4 2 2; ExecutionMode %main {group}
            %own = Variable *Input%uint Input @BuiltIn=LocalInvocationIndex
            %array = TypeRuntimeArray %float @ArrayStride=4; %block = TypeStruct %array @Block
            %buffer = Variable *StorageBuffer%block StorageBuffer"
        );
        let body = "%index = Load %uint %own; %number = ConvertUToF %float %index
            %down = DPdyFine %float %number; %v = FAdd %float %down %number
            %place = AccessChain *StorageBuffer%float %buffer 0u %index; Store %place %v";
        for shader in both_forms(&module(spirv::ExecutionModel::GLCompute, &globals, body)) {
            let mut memory = Memory::new();
            let buffer = BufferRange { address: memory.allocate(vec![0; 64]), size: 64 };
            let resources =
                Resources { buffers: [((0, 0), vec![buffer])].into(), ..Resources::default() };
            realgar_interp::dispatch(
                &shader,
                &resources,
                &mut memory,
                [1; 3],
                1000,
                Default::default(),
            )
            .unwrap();
            let expected: Vec<u8> =
                (0..16u8).flat_map(|index| (f32::from(index) + down).to_le_bytes()).collect();
            assert_eq!(memory.rest(buffer.address).unwrap(), expected, "{group}");
        }
    }
}
