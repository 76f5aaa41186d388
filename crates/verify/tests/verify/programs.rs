use realgar::Options;
use realgar_verify::{Verdict, random, verify};

#[test]
fn the_engines_agree_on_random_programs() {
    for seed in 0..300 {
        if let Err(failure) = random::check(seed, realgar::Gpu::default()) {
            panic!("seed {seed}: {}\n{:?}\n{}", failure.problem, failure.options, failure.text);
        }
    }
}

fn verdict(body: &str) -> Verdict {
    let text = format!(
        "realgar-ir 1
        shader \"main\" workgroup=64,1,1
        variable @0 space=storage size=0 align=4 binding=0,0,1
        variable @1 space=private size=16 align=4
        %f = block
          %id:32 = system_value value=local_invocation_index
          %buffer:deref = deref_resource 0:32 variable=@0
          %own:deref = deref_index %buffer %id stride=4
          %array:deref = deref_var variable=@1
          {body}
          exit to=%f
        end"
    );
    verify(text.as_bytes(), &Options::default(), 0)
}

#[test]
fn a_well_defined_shader_passes() {
    assert_eq!(verdict("store_deref %own %id align=4"), Verdict::Pass);
}

#[test]
fn a_shader_with_no_one_right_result_is_inconclusive() {
    for (body, reason) in [
        ("", "wrote nothing"),
        ("store_deref %buffer %id align=4", "race"),
        ("%x:32 = load_deref %array align=4\nstore_deref %own %x align=4", "undefined value"),
        (
            "%past:deref = deref_index %array %id stride=4 length=4\nstore_deref %past %id align=4",
            "past an array",
        ),
    ] {
        assert!(
            matches!(verdict(body), Verdict::Inconclusive(why) if why.contains(reason)),
            "{body}: {:?}",
            verdict(body)
        );
    }
}
