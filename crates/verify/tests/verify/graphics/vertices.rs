//! Where the parts of inputs and outputs go.

use realgar::{Compiler, Options};
use realgar_interp::{Freedom, Resources, Shaded, Vertex, VertexWave, WaveRunner};
use realgar_ir::{Flags, IoSlot, Location, Mode, Op, Shader};
use realgar_memory::Memory;

use super::assemble::vertex;
use super::{at, both_forms, count, floats, optimized, slots};

/// Runs vertices 0, 1 and 2. Component `c` of location `l` is `100 * vertex + 10 * l + c`.
pub fn run(shader: &Shader) -> Shaded {
    let vertex = |index: u8| {
        let value = |slot: u8| 100.0 * f32::from(index) + f32::from(slot / 4 * 10 + slot % 4);
        let all: Vec<_> = (0..32).map(|slot| (at(slot / 4, slot % 4), value(slot))).collect();
        Vertex { index: index.into(), instance: 7, attributes: slots(&all) }
    };
    let wave = VertexWave { vertices: (0..3).map(vertex).collect(), ..VertexWave::default() };
    let (resources, freedom) =
        (Resources::default(), Freedom { junk: u64::MAX, ..Freedom::default() });
    let mut runner = WaveRunner::new(shader, &resources, 10_000, freedom).unwrap();
    runner.vertices(&wave, &mut Memory::new()).unwrap().clone()
}

/// Checks every slot that is stored.
#[track_caller]
fn check(globals: &str, body: &str, expected: &[(IoSlot, [f32; 3])]) {
    for shader in both_forms(&vertex(globals, body)) {
        assert_eq!(count(&shader, Op::store_output), expected.len());
        let shaded = run(&shader);
        expected
            .iter()
            .for_each(|&(slot, values)| assert_eq!(floats(&shaded, slot), values, "{slot:?}"));
    }
}

#[test]
fn members_and_columns_take_locations_in_turn_unless_they_name_one() {
    let globals = "%mat2 = TypeMatrix %vec2 2; %in = Variable *Input%mat2 Input @Location=2
        %block = TypeStruct %mat2 %float %float @Block
        MemberDecorate %block 2 Location 9; MemberDecorate %block 2 Component 3
        %out = Variable *Output%block Output @Location=4";
    let body = "%matrix = Load %mat2 %in; %whole = CompositeConstruct %block %matrix 1f 2f
        Store %out %whole";
    let from = |first: f32| [first, first + 100.0, first + 200.0];
    let columns = [
        (at(4, 0), from(20.0)),
        (at(4, 1), from(21.0)),
        (at(5, 0), from(30.0)),
        (at(5, 1), from(31.0)),
    ];
    check(globals, body, &[&columns[..], &[(at(6, 0), [1.0; 3]), (at(9, 3), [2.0; 3])]].concat());
}

#[test]
fn an_array_of_inputs_is_indexed_at_run_time() {
    let globals =
        "%three = TypeArray %vec2 3u; %in = Variable *Input%three Input @Location=1 @Component=2
        %index = Variable *Input%int Input @BuiltIn=VertexIndex
        %out = Variable *Output%float Output @Location=0";
    let body = "%i = Load %int %index; %p = AccessChain *Input%float %in %i 1u
        %v = Load %float %p; Store %out %v";
    check(globals, body, &[(at(0, 0), [13.0, 123.0, 233.0])]);
}

#[test]
fn a_long_vector_of_doubles_goes_on_in_the_next_location() {
    let globals = "%double = TypeFloat 64; %dvec3 = TypeVector %double 3
        %in = Variable *Input%dvec3 Input @Location=1
        %out = Variable *Output%double Output @Location=0 @Component=2";
    let body = "%p = AccessChain *Input%double %in 2u; %v = Load %double %p; Store %out %v";
    check(globals, body, &[(at(0, 2), [20.0, 120.0, 220.0]), (at(0, 3), [21.0, 121.0, 221.0])]);
}

#[test]
fn only_the_built_ins_that_may_be_written_are_outputs_even_after_an_early_return() {
    let globals = "%one = TypeArray %float 1u; %block = TypeStruct %vec4 %float %one @Block
        MemberDecorate %block 0 BuiltIn Position; MemberDecorate %block 1 BuiltIn PointSize
        MemberDecorate %block 2 BuiltIn ClipDistance; %out = Variable *Output%block Output
        %index = Variable *Input%int Input @BuiltIn=VertexIndex";
    let body = "%size = AccessChain *Output%float %out 1u; Store %size 2f
        %i = Load %int %index; %is_one = IEqual %bool %i 1i; SelectionMerge %on 0
        BranchConditional %is_one %early %on; %early = Label; Return; %on = Label; Store %size 3f";
    check(globals, body, &[(Location::PointSize.slot(0), [3.0, 2.0, 3.0])]);
    assert_eq!(optimized(&vertex(globals, body)).outputs.len(), 1);
}

#[test]
fn only_what_feeds_an_invariant_output_is_exact() {
    let globals =
        "%in = Variable *Input%float Input @Location=1; %held = Variable *Private%float Private
        %fixed = Variable *Output%float Output @Location=0 @Invariant
        %free = Variable *Output%float Output @Location=1";
    let body =
        "%x = Load %float %in; %a = FMul %float %x 3f; %b = FMul %float %a 5f; Store %held %b
        %c = FMul %float %x 7f; %d = FMul %float %c 11f; Store %free %d
        %again = Load %float %held; Store %fixed %again";
    let function = optimized(&vertex(globals, body)).body;
    let products = function.values().filter_map(|value| {
        let [_, factor] = function.matches(value, Op::fmul)?;
        Some((function.float_constant(factor)?, function[value].flags))
    });
    assert_eq!(
        products.collect::<Vec<_>>(),
        [(3.0, Flags::EXACT), (5.0, Flags::EXACT), (77.0, Flags::empty())]
    );
}

#[test]
fn the_least_greatest_and_middle_of_three_are_found() {
    let globals = "%amd = ExtInstImport \"SPV_AMD_shader_trinary_minmax\"
        %in = Variable *Input%float Input @Location=0
        %out = Variable *Output%float Output @Location=0";
    for (number, expected) in
        [(1, [0.0, 50.0, 50.0]), (4, [150.0, 150.0, 200.0]), (7, [50.0, 100.0, 150.0])]
    {
        let body = format!(
            "%x = Load %float %in; %v = ExtInst %float %amd {number} 150f %x 50f; Store %out %v"
        );
        check(globals, &body, &[(at(0, 0), expected)]);
    }
}

#[test]
fn what_has_no_place_or_belongs_to_another_stage_is_refused() {
    for (globals, body, reason) in [
        ("%in = Variable *Input%vec2 Input", "", "no location"),
        ("%in = Variable *Input%vec2 Input @Location=32", "", "above 31"),
        ("%in = Variable *Input%vec2 Input @Location=0 @Component=3", "", "too few components"),
        (
            "%in = Variable *Input%vec4 Input @BuiltIn=FragCoord",
            "%v = Load %vec4 %in",
            "no such value",
        ),
        ("", "%v = DPdx %float 1f", "no quads"),
        ("", "DemoteToHelperInvocation", "only a fragment shader"),
    ] {
        let error = Compiler::new()
            .read(&vertex(globals, body), &Options::default(), Mode::Plain)
            .unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
    }
}
