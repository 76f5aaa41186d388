use serde_json::json;

use crate::harness::{folder_with, realgar};

/// A file as format version 1 has it. A shader with no VGPRs did not compile.
fn results(shaders: &[(&str, u32, u32)]) -> String {
    let line = |&(file, vgprs, waves): &(&str, u32, u32)| match vgprs {
        0 => {
            json!({"format_version": 1, "file": file, "gpu": "gfx1100", "ok": false, "error": "no"})
        }
        _ => json!({"format_version": 1, "file": file, "entry": "main", "gpu": "gfx1100",
            "ok": true, "vgprs": vgprs, "waves": waves, "scratch": u32::from(vgprs > 200)}),
    };
    shaders.iter().map(|shader| line(shader).to_string() + "\n").collect()
}

fn diff(old: &str, new: &str, flags: &str) -> (i32, String, String) {
    let folder = folder_with(&[("old.json", old), ("new.json", new)]);
    realgar(folder.path(), format!("diff old.json new.json {flags}").trim())
}

fn rows(text: &str) -> Vec<String> {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn totals_count_the_helped_and_the_hurt_and_the_worst_come_first() {
    let old = results(&[("a", 100, 10), ("b", 40, 16), ("c", 20, 16), ("d", 40, 16), ("e", 1, 1)]);
    let new = results(&[("a", 110, 8), ("b", 30, 16), ("c", 30, 16), ("d", 40, 16), ("f", 1, 1)]);
    let (status, text, _) = diff(&old, &new, "");
    let expected = "3 of 4 shaders changed.

        Totals:
        figure old new change in those affected helped hurt
        vgprs 200 210 +5.00% +6.25% 1 2
        waves 58 56 -3.45% -20.00% 0 1

        Hurt most:
        figure old new change shader
        vgprs 20 30 +50.00% c
        vgprs 100 110 +10.00% a
        waves 10 8 -20.00% a

        Removed:
        shader
        e

        Added:
        shader
        f";
    assert_eq!((status, rows(&text)), (0, rows(expected)));
}

#[test]
fn the_gate_fails_only_past_its_percentage_and_in_the_bad_direction() {
    let old = results(&[("a", 100, 10), ("b", 100, 10)]);
    for (vgprs, waves, gate, status) in [
        (105, 10, "vgprs=5", 0),
        (106, 10, "vgprs=5", 1),
        (101, 10, "vgprs", 1),
        (50, 16, "vgprs --fail-on waves", 0),
        (100, 9, "waves=5%", 1),
        (201, 10, "scratch=1000", 1),
        (0, 0, "waves=99", 1),
        (100, 10, "vgpr", 2),
        (100, 10, "vgprs=NaN", 2),
    ] {
        let new = results(&[("a", vgprs, waves), ("b", 10, 10)]);
        assert_eq!(diff(&old, &new, &format!("--fail-on {gate}")).0, status, "{vgprs} {gate}");
    }
}

#[test]
fn two_checkouts_are_matched_from_their_roots_but_strangers_are_an_error() {
    let old = results(&[("before/x/a", 8, 16), ("before/b", 8, 16)]);
    let new = results(&[("work\\after\\x\\a", 16, 16), ("work\\after\\b", 8, 16)]);
    assert!(diff(&old, &new, "").1.starts_with("1 of 2 shaders changed."));
    let (one, deeper) = ([("o/hq/a", 8, 16)], [("n/hq/a", 16, 16), ("n/a", 8, 16)]);
    assert!(diff(&results(&one), &results(&deeper), "").1.starts_with("1 of 1 shaders changed."));
    for other in [results(&[("c", 8, 16)]), String::new()] {
        assert_eq!(diff(&old, &other, "").0, 1);
    }
}

#[test]
fn a_file_reads_however_it_was_saved_and_a_newer_one_is_refused() {
    let clean = results(&[("é", 8, 16), ("b", 8, 16)]);
    let saved = format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n"));
    let folder = folder_with(&[("old.json", &clean)]);
    let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [saved.into_bytes(), wide] {
        std::fs::write(folder.path().join("new.json"), bytes).unwrap();
        assert_eq!(realgar(folder.path(), "diff old.json new.json"), diff(&clean, &clean, ""));
    }
    let (status, _, errors) = diff(&clean, &clean.replace("version\":1", "version\":2"), "");
    assert!(status == 1 && errors.contains("format version 2"), "{errors}");
}

#[test]
fn a_name_stays_text_in_markdown() {
    let name = "<b>|`x`\n[a](b)";
    let [old, new] = [8, 16].map(|vgprs| results(&[(name, vgprs, 16)]));
    let text = diff(&old, &new, "--format markdown").1;
    assert!(
        text.ends_with("| `vgprs` | 8 | 16 | +100.00% | `` <b>\\|`x`\\n[a](b) `` |\n"),
        "{text}"
    );
}

#[test]
fn the_gate_fails_on_a_new_shader_that_does_not_compile_or_a_missing_figure() {
    let [old, new] = [&[("a", 8, 16)][..], &[("a", 8, 16), ("b", 0, 0)]].map(results);
    assert_eq!([diff(&old, &new, "").0, diff(&old, &new, "--fail-on vgprs").0], [0, 1]);
    assert_eq!(diff(&new, &new, "--fail-on vgprs").0, 0);
    assert!(diff(&old, &old, "--fail-on lds").2.contains("`lds`, which is missing"));
}
