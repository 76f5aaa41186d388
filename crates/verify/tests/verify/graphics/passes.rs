//! The mask of clip planes, linking, and made-up inputs.

use realgar_ir::{Builder, Location, Op, Shader, text};
use realgar_opt::stages::{disable_clip_planes, link};
use realgar_verify::{Tolerance, Verdict, on_made_up_inputs};

use super::assemble::{fragment, vertex};
use super::vertices::run;
use super::{at, both_forms, count, floats, optimized, quads, shade_alone};

#[test]
fn a_disabled_clip_plane_has_no_distance_however_it_was_written() {
    let inputs = "%in = Variable *Input%vec4 Input @Location=1
        %index = Variable *Input%int Input @BuiltIn=VertexIndex";
    let start = "%four = Load %vec4 %in; %i = Load %int %index";
    let whole = "%all = CompositeConstruct %distances 1f 2f 3f 4f 5f 6f; Store %clip %all";
    for (ty, body, expected) in [
        ("%float 6u", whole.into(), [1.0, 2.0, 0.0, 0.0, 5.0, 0.0]),
        (
            "%float 6u",
            format!(
                "{whole}; %p = AccessChain *Output%float %clip %i
        Store %p 9f"
            ),
            [1.0, 9.0, 0.0, 0.0, 5.0, 0.0],
        ),
        (
            "%vec4 2u",
            "%p = AccessChain *Output%vec4 %clip 0u; Store %p %four
            %q = AccessChain *Output%float %clip 1u 0u; Store %q 7f"
                .into(),
            [110.0, 111.0, 0.0, 0.0, 7.0, 0.0],
        ),
    ] {
        let globals = format!(
            "{inputs}; %distances = TypeArray {ty}
            %clip = Variable *Output%distances Output @BuiltIn=ClipDistance"
        );
        let (mut shader, b) = (
            optimized(&vertex(
                &globals,
                &format!(
                    "{start}
            {body}"
                ),
            )),
            &mut Builder::default(),
        );
        let before = shader.clone();
        assert!(!disable_clip_planes(&mut shader, b, 0xff) && shader == before);
        assert!(disable_clip_planes(&mut shader, b, 0b1_0011));
        realgar_ir::verify(&shader).unwrap();
        let shaded = run(&shader);
        assert_eq!(
            [0, 1, 2, 3, 4, 5].map(|plane| floats(&shaded, Location::ClipDistance.slot(plane))[1]),
            expected
        );
    }
}

const VERTEX: &str = r#"realgar-ir 1
    shader "main" stage=vertex subgroup=32
    input location=0 components=4
    output location=2 components=4
    output location=5 components=2
    output location=7 components=1
    output location=position components=4
    %f = block
      %a:32 = load_input location=0
      %b:32 = load_input location=0 component=1
      %unread:32 = fsqrt %b
      store_output %a location=2
      store_output 3.0:32 location=2 component=1
      store_output %a location=2 component=2
      store_output %unread location=2 component=3
      store_output 0:32 location=5
      store_output %b location=5 component=1
      store_output %a location=7
      store_output %b location=position
      exit to=%f
    end"#;

const FRAGMENT: &str = r#"realgar-ir 1
    shader "main" stage=fragment subgroup=32
    input location=2 components=4 interpolation=perspective
    input location=5 components=2 interpolation=linear
    input location=7 components=1
    output location=0 components=4
    %f = block
      %i:32 = system_value value=perspective_center
      %j:32 = system_value value=perspective_center axis=1
      %k:32 = system_value value=linear_center
      %first:32 = interpolate %i %j location=2
      %constant:32 = interpolate %i %j location=2 component=1
      %repeated:32 = interpolate %i %j location=2 component=2
      %hidden:32 = interpolate %i %j location=2 component=3
      %zero:32 = interpolate %k %j location=5
      %linear:32 = interpolate %k %j location=5 component=1
      %flat:32 = load_input location=7
      %is_zero:1 = feq %zero 0:32
      %chosen:32 = select %is_zero %repeated %hidden
      %scaled:32 = fmul %first %constant
      store_output %scaled location=0
      store_output %chosen location=0 component=1
      store_output %linear location=0 component=2
      store_output %flat location=0 component=3
      exit to=%f
    end"#;

#[test]
fn linking_drops_propagates_and_packs_varyings_and_keeps_the_colours() {
    let [mut vertex, mut fragment] = [VERTEX, FRAGMENT].map(|source| text::parse(source).unwrap());
    link(&mut vertex, &mut fragment, &mut Builder::default());
    [&vertex, &fragment].into_iter().for_each(|shader| realgar_ir::verify(shader).unwrap());

    let shaded = shade_alone(&fragment, &quads(run(&vertex).outputs.try_into().unwrap()));
    // In the pixel 3, 1 the weights are 3/8 and 1/4, and without perspective the first is 3 more.
    let blended = 100.0 * 0.375 + 200.0 * 0.25;
    let color = [0, 1, 2, 3].map(|component| floats(&shaded, at(0, component))[7]);
    assert_eq!(color, [3.0 * blended, blended, 1.0 + blended + 300.0, 0.0]);

    let slots = |rows: &[realgar_ir::IoDeclaration]| {
        rows.iter().flat_map(|row| row.slots()).collect::<Vec<_>>()
    };
    assert_eq!(slots(&fragment.inputs), [at(0, 0), at(1, 0), at(1, 1)]);
    assert_eq!(
        slots(&vertex.outputs)[..4],
        [at(0, 0), at(1, 0), at(1, 1), Location::Position.slot(0)]
    );
    assert_eq!((count(&vertex, Op::store_output), count(&vertex, Op::fsqrt)), (4, 0));
}

#[test]
fn made_up_images_and_waves_tell_a_shader_from_one_that_differs() {
    let shader = |factor: &str, limit: &str| -> [Shader; 2] {
        let globals = "%image = TypeImage %float 1 0 0 0 1 0; %combined = TypeSampledImage %image
            %texture = Variable *UniformConstant%combined UniformConstant
            %position = Variable *Input%vec4 Input @BuiltIn=FragCoord";
        both_forms(&fragment(
            globals,
            &format!(
                "%at = Load %vec4 %position; %column = CompositeExtract %float %at 0
            %is_left = FOrdLessThan %bool %column {limit}; SelectionMerge %on 0
            BranchConditional %is_left %out %on; %out = Label; Kill; %on = Label
            %t = Load %combined %texture; %uv = VectorTimesScalar %vec2 %xy {factor}
            %c = ImageSampleImplicitLod %vec4 %t %uv; Store %color %c"
            ),
        ))
    };
    let [reference, same] = shader("2f", "3f");
    let judge = |other: &Shader| {
        on_made_up_inputs(&reference, 1, |trial| {
            trial.judge(trial.interpret(other), |_| Tolerance::Exact)
        })
    };
    assert_eq!(judge(&same), Verdict::Pass);
    for [_, other] in [shader("3f", "3f"), shader("2f", "5f")] {
        assert!(matches!(judge(&other), Verdict::Fail(_)));
    }
}
