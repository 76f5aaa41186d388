use std::fs;

use tempfile::TempDir;

use crate::harness::realgar;

const EXAMPLE: &str = include_str!("../../../../examples/collatz.rir");
const STEPS: [u32; 16] = [0, 1, 7, 2, 5, 8, 16, 3, 19, 6, 14, 9, 9, 17, 17, 4];

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("good.rir"), EXAMPLE).unwrap();
    fs::write(folder.path().join("bad.rir"), EXAMPLE.replace("ushr", "halve")).unwrap();
    folder
}

#[test]
fn the_example_runs_from_source_and_from_either_object() {
    let (folder, shown) = (folder(), STEPS.map(|steps| steps.to_string()).join(" ") + "\n");
    realgar(folder.path(), "compile good.rir");
    realgar(folder.path(), "compile good.rir --abi hsa --wave 64 -o good.hsaco");
    for input in ["good.rir", "good.rir --engine interpreter", "good.o", "good.hsaco"] {
        let outcome = realgar(
            folder.path(),
            &format!("run {input} --groups 1 --bind 0:0=zero:64 --show 0:0=u32"),
        );
        assert_eq!(outcome, (0, shown.clone(), String::new()), "{input}");
    }
}

#[test]
fn a_kernel_takes_arguments_and_arrays_go_round_through_numpy_files() {
    let (folder, bytes) = (folder(), STEPS.map(u32::to_le_bytes));
    assert_eq!(
        realgar(
            folder.path(),
            "run good.rir --abi hsa --kernel main --groups 1 --arg zero:64:a.npy --arg u64:64"
        )
        .0,
        0
    );
    assert_eq!(realgar(folder.path(), "run good.rir --groups 0 --bind 0:0=buf:a.npy:b.bin").0, 0);
    assert_eq!(fs::read(folder.path().join("b.bin")).unwrap(), bytes.as_flattened());
}

#[test]
fn a_bad_file_is_named_keeps_its_old_output_and_stops_no_other() {
    let folder = folder();
    fs::write(folder.path().join("bad.o"), "old").unwrap();
    let (status, _, errors) = realgar(folder.path(), "compile bad.rir good.rir");
    assert_eq!(
        (status, errors.as_str()),
        (1, "bad.rir:19:1: error: `halve` is not an operation\n")
    );
    assert_eq!(fs::read(folder.path().join("bad.o")).unwrap(), b"old");
    assert!(fs::read(folder.path().join("good.o")).unwrap().starts_with(b"\x7fELF"));
}

#[test]
fn text_gives_the_same_code_however_it_was_saved() {
    let (folder, windows) = (folder(), format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n")));
    let clean = realgar(folder.path(), "compile -S good.rir -o -");
    for bytes in
        [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        fs::write(folder.path().join("saved.rir"), bytes).unwrap();
        assert_eq!(realgar(folder.path(), "compile -S saved.rir -o -"), clean);
    }
}

#[test]
fn statistics_have_a_line_for_each_shader() {
    let (status, lines, _) = realgar(folder().path(), "stats . --format json --gpu NAVI31");
    let records: Vec<serde_json::Value> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((status, &records[0]["ok"], &records[1]["ok"]), (1, &false.into(), &true.into()));
    assert_eq!(
        (&records[1]["gpu"], &records[1]["waves"], &records[1]["vmem"]),
        (&"gfx1100".into(), &16.into(), &1.into())
    );
}

#[test]
fn bad_usage_has_its_own_status_and_loses_nothing() {
    let folder = folder();
    let (status, _, errors) = realgar(folder.path(), "compile good.rir --gpu gfxx1100");
    assert!(status == 2 && errors.contains("did you mean `gfx1100`"), "{errors}");
    assert_eq!(realgar(folder.path(), "compile good.rir bad.rir -o both.o").0, 2);
    assert_eq!(realgar(folder.path(), "compile good.rir --emit ir").0, 1);
    assert_eq!(fs::read_to_string(folder.path().join("good.rir")).unwrap(), EXAMPLE);
}

#[test]
fn a_script_passes_fails_or_is_unsupported() {
    let folder = folder();
    let script = |expected| {
        format!("#!amber\nBUFFER b DATA_TYPE uint32 DATA 7 END\nEXPECT b IDX 0 EQ {expected}\n")
    };
    for (name, text) in
        [("a.amber", script(7)), ("b.amber", script(8)), ("c.amber", script(7) + "FROBNICATE b\n")]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let (status, lines, _) = realgar(folder.path(), "test .");
    let words: Vec<&str> = lines.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!((status, &words[..3]), (1, &["PASS", "FAIL", "UNSUPPORTED"][..]));
    assert!(lines.ends_with("1 passed, 1 failed, 1 skipped\n"));
}

#[test]
fn the_glsl_example_runs_and_keeps_its_stage_in_the_names_of_outputs() {
    let (folder, shown) = (folder(), STEPS.map(|steps| steps.to_string()).join(" ") + "\n");
    fs::write(folder.path().join("a.comp"), include_str!("../../../../examples/collatz.comp"))
        .unwrap();
    realgar(folder.path(), "compile a.comp");
    realgar(folder.path(), "compile a.comp --emit spirv --target-env=vulkan1.0");
    for input in ["a.comp", "a.comp.o", "a.comp.spv"] {
        let outcome = realgar(
            folder.path(),
            &format!("run {input} --groups 1 --bind 0:0=zero:64 --show 0:0=u32"),
        );
        assert_eq!(outcome, (0, shown.clone(), String::new()), "{input}");
    }
}

#[test]
fn glslc_flags_define_include_warn_and_write_depfiles() {
    let folder = folder();
    let (path, status) = (folder.path(), |arguments| realgar(folder.path(), arguments).0);
    fs::create_dir(path.join("lib")).unwrap();
    fs::write(path.join("lib/a b.h"), "buffer B { int i; };").unwrap();
    fs::write(path.join("a.txt"), "#include <a b.h>\nvoid main() { i = N; }").unwrap();
    let text = realgar(path, "compile -E -w a.txt -Ilib -DN=4+M -D M");
    assert_eq!(text, (0, "buffer B { int i; };\nvoid main() { i = 4+1; }\n".into(), String::new()));

    assert_eq!(status("check a.txt -Ilib -DN -fauto-bind-uniforms"), 1);
    assert_eq!(status("check a.txt -Ilib -DN -fshader-stage=compute"), 1);
    assert_eq!(status("check a.txt -fshader-stage=computer"), 2);
    let flags = "a.txt -Ilib -DN -fshader-stage=compute -fauto-bind-uniforms";
    assert!(realgar(path, &format!("check {flags}")).2.starts_with("a.txt:1:1: warning:"));
    assert_eq!(realgar(path, &format!("check {flags} -Werror")).0, 1);

    assert_eq!(realgar(path, &format!("compile {flags} -MFa.txt")).0, 1);
    realgar(path, &format!("compile {flags} -MD -o b.o"));
    assert_eq!(fs::read_to_string(path.join("b.o.d")).unwrap(), "b.o: a.txt lib/a\\ b.h\n");
    assert_eq!(realgar(path, &format!("compile {flags} -M -MT all")).1, "all: a.txt lib/a\\ b.h\n");
}

#[test]
fn a_pipeline_is_linked_for_the_state_in_a_file() {
    let folder = folder();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let passing = "#version 450\nlayout(location = 0) in vec4 a; layout(location = 0) out vec4 b;";
    write(
        "a.vert",
        &format!("{passing} void main() {{ gl_Position = a; b = vec4(a.x, 1, 1, 1); }}"),
    );
    write("a.frag", &format!("{passing} void main() {{ b = a; }}"));
    let state = r#"{"color_targets": {"0": {"format": "R8G8B8A8_UNORM"}}, "vertex_buffers": [
        {"stride": 4, "attributes": [{"location": 0, "offset": 0, "format": "R8_SNORM"}]}]}"#;
    write("state.json", &format!("\u{feff}{state}"));
    assert_eq!(realgar(folder.path(), "compile -S --link --state state.json a.vert a.frag").0, 0);
    let count =
        |name, word| fs::read_to_string(folder.path().join(name)).unwrap().matches(word).count();
    assert_eq!(count("a.vert.s", "tbuffer_load_format_x "), 1);
    assert_eq!([count("a.frag.s", "lds_param_load"), count("a.frag.s", "v_cvt_pk_rtz")], [1, 1]);

    write("wrong.json", "{\"sample\": 4}");
    let (status, _, said) = realgar(folder.path(), "compile --state wrong.json a.frag");
    assert!(status == 1 && said.contains("wrong.json") && said.contains("`sample`"), "{said}");
    assert_eq!(realgar(folder.path(), "compile --link a.frag a.vert").0, 1);
}

#[test]
fn flags_that_would_do_nothing_are_bad_usage() {
    let folder = folder();
    fs::write(folder.path().join("a.comp"), "#version 450\nvoid main() {}").unwrap();
    for flags in ["--emit spirv --link", "--emit spirv --state s.json", "-S --after read"] {
        assert_eq!(realgar(folder.path(), &format!("compile a.comp {flags}")).0, 2, "{flags}");
    }
}

#[test]
fn the_last_level_of_optimisation_counts_and_needs_no_number() {
    let folder = folder();
    let code = |flags| realgar(folder.path(), &format!("compile -S -o - {flags} good.rir"));
    assert_eq!([code("-O"), code("-O0 -Os")], [code("-O1"), code("-O1")]);
    assert_eq!(code("-O -O0"), code("-O0"));
    assert_ne!(code("-O"), code("-O0"));
}

#[test]
fn the_program_tells_its_version_its_examples_and_its_completions() {
    let said = |arguments| crate::harness::output(&folder(), arguments);
    assert_eq!(said("--version"), format!("realgar {}\n", env!("CARGO_PKG_VERSION")));
    assert!(said("diff --help").contains("realgar diff old.json new.json --fail-on"));
    for arguments in ["completions bash", "completions zsh", "completions fish"] {
        assert!(said(arguments).contains("fail-on"), "{arguments}");
    }
}

#[test]
fn more_uniform_values_than_lanes_can_hold_go_to_memory() {
    let count = 1500u32;
    let made = (0..count).map(|k| format!("u = u * u + {k}u; uint v{k} = u;"));
    let used = (0..count).rev().map(|k| format!("u = u * 3 ^ v{k};"));
    let body = format!(
        "uint u = gl_NumWorkGroups.x; {} data[i] = u;",
        made.chain(used).collect::<String>()
    );
    let folder = crate::harness::folder_with(&[("a.comp", &crate::harness::compute("", &body))]);
    let mut u = 1u32;
    let values: Vec<u32> = (0..count)
        .map(|k| {
            u = u.wrapping_mul(u).wrapping_add(k);
            u
        })
        .collect();
    let expected = values.iter().rfold(u, |u, value| u.wrapping_mul(3) ^ value);
    let run = "run a.comp --stress --wave 32 --groups 1 --bind 0:0=zero:256 --show 0:0=u32";
    assert_eq!(
        crate::harness::output(&folder, run),
        vec![expected.to_string(); 64].join(" ") + "\n"
    );
}
