//! Assembly with source, graphs, and the data of reports.

use serde_json::Value;

use crate::harness::{compute, folder_with, hungry, output, realgar};

const BRANCHY: &str = "uint x = data[i] * 77777;\n\
    if (x > 9) {\n\
    for (uint n = data[0]; n != 0; n--)\n\
    x = bitfieldReverse(x) + n;\n\
    }\n\
    data[i] = x;";

fn code(assembly: &str) -> Vec<&str> {
    let bare = assembly.lines().map(|line| line.split(';').next().unwrap().trim());
    bare.filter(|line| !line.is_empty()).collect()
}

/// The comment that the first instruction with `mnemonic` comes under.
fn source_of<'a>(assembly: &'a str, mnemonic: &str) -> &'a str {
    assembly[..assembly.find(mnemonic).unwrap()]
        .lines()
        .rfind(|line| line.starts_with(';'))
        .unwrap()
}

fn report(folder: &tempfile::TempDir, flags: &str) -> Value {
    let page = output(folder, &format!("report {flags} -o -"));
    let data = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    assert!(!data.contains('<'));
    serde_json::from_str(data).unwrap()
}

#[test]
fn lines_are_shown_above_their_code_and_change_none_of_it() {
    let folder = folder_with(&[("a.comp", &compute("", BRANCHY))]);
    for gpu in ["gfx803", "gfx1100"] {
        let assembly =
            |flags| output(&folder, &format!("compile a.comp -S -o - --gpu {gpu}{flags}"));
        let shown = assembly(" -g");
        assert_eq!(source_of(&shown, "v_mul_lo"), "; a.comp:6  uint x = data[i] * 77777;");
        assert_eq!(source_of(&shown, "v_bfrev"), "; a.comp:9  x = bitfieldReverse(x) + n;");
        assert_eq!(source_of(&shown, "buffer_store"), "; a.comp:11  data[i] = x;");
        assert_eq!(
            [code(&shown), code(&assembly(" -g --live"))],
            [code(&assembly("")), code(&shown)]
        );
    }
}

#[test]
fn spirv_carries_its_source_and_the_true_lines_of_its_files() {
    let main = compute("#include \"f.h\"\n#define TWO \\\n2\n#line 70", "data[i] = f(data[i]);");
    let header = "#line 20 \"made.h\"\nuint f(uint x) {\n  return bitfieldReverse(x);\n}";
    let folder = folder_with(&[("a.comp", &main), ("f.h", header)]);
    output(&folder, "compile -w a.comp --emit spirv -g -o a.spv");
    std::fs::remove_file(folder.path().join("f.h")).unwrap();
    let shown = output(&folder, "compile a.spv -S -g -o -");
    assert_eq!(source_of(&shown, "v_bfrev"), "; f.h:3  return bitfieldReverse(x);");
    assert_eq!(source_of(&shown, "buffer_store"), "; a.comp:9  data[i] = f(data[i]);");
}

#[test]
fn a_source_too_long_for_one_instruction_is_carried_whole() {
    let padding = format!("/* {} */", "é".repeat(200_000));
    let folder = folder_with(&[("a.comp", &compute(&padding, "data[i] = 1;"))]);
    let lines = &report(&folder, "a.comp")["files"][0][1];
    assert_eq!((&lines[3][1], &lines[5][1]), (&padding.into(), &"data[i] = 1;".into()));
}

#[test]
fn the_peak_names_the_variable_that_holds_the_registers() {
    let folder = folder_with(&[("a.comp", &hungry(50))]);
    let data = report(&folder, "a.comp");
    let (holders, code) = (data["holders"].as_array().unwrap(), data["code"].as_array().unwrap());
    assert_eq!((&holders[0]["name"], &holders[0]["vgprs"]), (&"kept".into(), &50.into()));
    let held: u64 = holders.iter().map(|holder| holder["vgprs"].as_u64().unwrap()).sum();
    let most = code.iter().map(|entry| entry[2].as_u64().unwrap()).max();
    assert_eq!([code[data["peak"].as_u64().unwrap() as usize][2].as_u64(), most], [Some(held); 2]);
    assert!(held <= data["curves"][0]["used"].as_u64().unwrap());
    assert!(output(&folder, "compile a.comp -S --live -o -").contains(" 50 v   0 s  kept\n"));
}

#[test]
fn spills_waits_and_only_divergent_branches_are_marked() {
    let folder = folder_with(&[("a.comp", &compute("", BRANCHY)), ("b.comp", &hungry(300))]);
    let marked = |file, mark: &str| -> Vec<Value> {
        let code = report(&folder, file)["code"].take();
        code.as_array().unwrap().iter().filter(|entry| entry[4] == mark).cloned().collect()
    };
    let divergent = marked("a.comp", "divergent");
    assert_eq!(Vec::from_iter(divergent.iter().map(|entry| &entry[1][0])), [6], "{divergent:?}");
    let all_start = |entries: Vec<Value>, start| {
        !entries.is_empty() && entries.iter().all(|it| it[0].as_str().unwrap().starts_with(start))
    };
    assert!(
        all_start(marked("a.comp", "wait"), "s_waitcnt") && marked("a.comp", "spill").is_empty()
    );
    assert!(all_start(marked("b.comp", "spill"), "scratch_"));
}

#[test]
fn the_graph_has_the_loop_and_keeps_source_within_its_strings() {
    let source = compute("", &BRANCHY.replace("+ n;", "+ n; // \"]; <b> &lt; \\N"));
    let graph = output(&folder_with(&[("a.comp", &source)]), "compile a.comp --emit dot -g -o -");
    assert!(graph.contains(r#"+ n; // \"]; <b> &amp;lt; \\N\l""#), "{graph}");
    let edge = |line: &str| {
        let (from, to) = line.trim().strip_prefix('b')?.split_once(" -> b")?;
        Some((from.parse::<u32>().ok()?, to.split([' ', ';']).next()?.parse::<u32>().ok()?))
    };
    let edges: Vec<_> = graph.lines().filter_map(edge).collect();
    assert_eq!(edges.iter().filter(|(from, to)| to <= from).count(), 1, "{graph}");
    assert!(edges.iter().all(|(_, to)| graph.contains(&format!("  b{to} [label="))));
}

#[test]
fn a_report_keeps_markup_as_text_and_never_replaces_its_input() {
    let line = "data[i] = 1; // </script><!-- <img src=x>";
    let folder = folder_with(&[("a.comp", &compute("", line))]);
    assert_eq!(report(&folder, "a.comp")["files"][0][1][5][1], line);
    assert_eq!(realgar(folder.path(), "report a.comp -o a.comp").0, 1);
    output(&folder, "report a.comp");
    assert!(folder.path().join("a.comp.html").exists());
}

#[test]
fn the_ir_after_each_pass_is_text_and_the_default_compiles_to_the_same_code() {
    let folder = folder_with(&[("a.comp", &compute("", BRANCHY))]);
    let after = |pass| output(&folder, &format!("compile a.comp --emit ir --after {pass} -o -"));
    assert!(after("read").contains("space=private") && after("lower").contains("store_buffer"));
    output(&folder, "compile a.comp --emit ir -o a.rir");
    assert_eq!(output(&folder, "compile a.rir -S -o -"), output(&folder, "compile a.comp -S -o -"));
}

#[test]
fn a_vertex_shader_does_not_diverge_by_turning_on_its_lanes() {
    let source =
        "#version 450\nlayout(location = 0) out vec4 v; void main() { gl_Position = v = vec4(1); }";
    let listing = output(&folder_with(&[("a.vert", source)]), "compile a.vert -S --live -o -");
    assert!(listing.contains("exec") && !listing.contains("divergent"), "{listing}");
}
