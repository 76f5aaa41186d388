use serde_json::Value;

use crate::harness::{compute, folder_with, hungry, output, realgar};

fn record(source: &str, flags: &str) -> Value {
    let folder = folder_with(&[("a.comp", source)]);
    serde_json::from_str(&output(&folder, &format!("stats a.comp --format json {flags}"))).unwrap()
}

#[test]
fn the_table_has_a_row_for_each_gpu_and_says_what_would_gain_a_wave() {
    let folder = folder_with(&[("a.comp", &hungry(100))]);
    let table = output(&folder, "stats a.comp --gpu vega10,gfx1100 --gpu GFX900");
    let rows: Vec<&str> = table.lines().skip(1).collect();
    assert!(
        rows.len() == 2 && rows[0].contains("gfx900") && rows[1].contains("gfx1100"),
        "{table}"
    );
    assert!(rows[0].contains("2/10  vgprs") && rows[1].contains("12/16  vgprs"), "{table}");
    assert!(rows.iter().all(|row| row.contains("save ") && row.ends_with("VGPRs")), "{table}");
    let gpus = output(&folder, "gpus").lines().count();
    assert_eq!(output(&folder, "stats a.comp --gpu all").lines().count(), gpus);
}

#[test]
fn the_excess_vgprs_are_those_named_beyond_what_a_full_simd_allows() {
    let assembly = output(&folder_with(&[("a.comp", &hungry(100))]), "compile a.comp -S -o -");
    let number = |word: &str| word.strip_prefix('v')?.parse::<u64>().ok();
    let named = assembly.split([' ', ',', '\n']).filter_map(number).max().unwrap() + 1;
    // Sixteen waves share 1,536.
    assert_eq!(record(&hungry(100), "--wave 32")["excess_vgprs"], named - 96);
    assert_eq!(record(&hungry(10), "--wave 32")["excess_vgprs"], 0);
}

#[test]
fn to_save_the_excess_shared_memory_gains_a_wave_and_a_word_less_does_not() {
    let with = |bytes: u64| {
        let body = "tile[data[i]] = i; barrier(); data[i] = tile[i];";
        record(&compute(&format!("shared uint tile[{}];", bytes / 4), body), "--wave 64")
    };
    let before = with(20_000);
    let (excess, waves) = (before["excess_lds"].as_u64().unwrap(), before["waves"].as_u64());
    assert_eq!((&before["limited_by"], &before["excess_vgprs"]), (&"lds".into(), &0.into()));
    assert_eq!(with(20_004 - excess)["waves"].as_u64(), waves);
    assert!(with(20_000 - excess)["waves"].as_u64() > waves);
}

#[test]
fn a_name_is_no_formula_in_csv_and_reads_back_as_it_was() {
    let source = compute("", "data[i] = i;");
    let folder = folder_with(&[("=1+1,\"x\".comp", &source), ("'q.comp", &source)]);
    let stats =
        |format| output(&folder, &format!("stats =1+1,\"x\".comp 'q.comp --format {format}"));
    assert!(stats("csv").contains("\n1,\"'=1+1,\"\"x\"\".comp\",main,"), "{}", stats("csv"));
    std::fs::write(folder.path().join("a.csv"), stats("csv").replace("true", "TRUE")).unwrap();
    std::fs::write(folder.path().join("a.json"), stats("json")).unwrap();
    assert!(output(&folder, "diff a.csv a.json").starts_with("0 of 2 shaders changed."));
}

#[test]
fn a_tree_gives_the_same_output_on_any_number_of_threads() {
    let sources: Vec<_> =
        (1..7).map(|it| (format!("s/{it}/a.comp"), hungry(40 - 5 * it))).collect();
    let files: Vec<_> = sources.iter().map(|(name, text)| (&**name, &**text)).collect();
    let folder = folder_with(&files);
    assert_eq!(output(&folder, "stats s --jobs 1"), output(&folder, "stats s --jobs 4"));
    assert_eq!(output(&folder, "stats s").lines().count(), 7);
}

#[test]
fn a_fault_is_reported_once_for_all_gpus_and_an_empty_folder_is_an_error() {
    let folder = folder_with(&[("a.comp", &compute("", "oops;")), ("empty/notes.txt", "")]);
    let (status, lines, errors) =
        realgar(folder.path(), "stats a.comp --gpu gfx900,gfx803 --format json");
    assert_eq!((status, lines.lines().count(), errors.matches("error").count()), (1, 2, 1));
    assert_eq!(realgar(folder.path(), "stats empty").0, 1);
}
